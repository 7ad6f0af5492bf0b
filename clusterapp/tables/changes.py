"""How a table differs from the file that it was read from, and the way back."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from clusterapp.arrays import Indices, Mask
from clusterapp.messages import tr, trn
from clusterapp.tables.numbers import missing_mask
from clusterapp.tables.table import Table


@dataclass(frozen=True)
class Changes:
    """Excluding a row or adding a column is no change: the file's cells are all still there."""

    cells: int = 0
    added: int = 0
    deleted: int = 0
    reordered: bool = False

    @classmethod
    def of(cls, table: Table) -> "Changes":
        if table.is_drawn:
            return cls()
        own = table.row_ids > 0
        ids = table.row_ids if own.all() else table.row_ids[own]
        cells = sum(int(own[column.edited].sum()) for column in table.columns)
        reordered = bool((ids[1:] < ids[:-1]).any())
        return cls(cells, table.n_rows - len(ids), table.source.rows - len(ids), reordered)

    def __bool__(self) -> bool:
        return self != Changes()

    @property
    def summary(self) -> str:
        parts = (
            self.cells and trn("{n:,} cell edited", "{n:,} cells edited", self.cells),
            self.added and trn("{n:,} row added", "{n:,} rows added", self.added),
            self.deleted and trn("{n:,} row deleted", "{n:,} rows deleted", self.deleted),
            self.reordered and tr("rows reordered"),
        )
        return ", ".join(part for part in parts if isinstance(part, str))

    @property
    def sentence(self) -> str:
        return tr("The table differs from its file: {changes}.", changes=self.summary)


def same_data(table: Table, other: Table) -> bool:
    """Whether two states of a table differ at most in exclusions and in added columns."""
    own, others = ([c for c in each.columns if not c.added] for each in (table, other))
    return table.row_ids is other.row_ids and own == others


def cells_differ(texts: pl.Series, others: pl.Series) -> Mask:
    """An empty cell may be null or "". `fill_null` would take longer than the rest of a drag."""
    if texts.has_nulls() or others.has_nulls():
        texts, others = texts.fill_null(""), others.fill_null("")
    return (texts != others).to_numpy()


def edited_rows(table: Table) -> Mask:
    """The rows that were added, or that have an edited cell."""
    edited = table.row_ids < 0
    for column in table.columns:
        edited[column.edited] = True
    return edited


def same_rows(table: Table, other: Table) -> Indices:
    """Where each row of `table` is in `other`; -1 if it is not there."""
    if np.array_equal(table.row_ids, other.row_ids):
        return np.arange(table.n_rows)
    if not other.n_rows:
        return np.full(table.n_rows, -1)
    order = np.argsort(other.row_ids, kind="stable")
    places = order[np.minimum(np.searchsorted(other.row_ids[order], table.row_ids), len(order) - 1)]
    return np.where(other.row_ids[places] == table.row_ids, places, -1)


def reverted(table: Table, original: Table) -> Table:
    """`original`, with the exclusions and the added columns that its rows have in `table`."""
    places = same_rows(original, table)
    excluded = original.excluded.copy()
    excluded[places >= 0] = table.excluded[places[places >= 0]]
    own = [column for column in original.columns if not column.added]
    columns, cells = list(own), [original.cells.get_column(column.name) for column in own]
    for column in (each for each in table.columns if each.added):
        cells.append(
            table.cells.get_column(column.name).gather(pl.Series(places).replace(-1, None))
        )
        columns.append(replace(column, missing=int(missing_mask(cells[-1]).sum())))
    return replace(original, cells=pl.DataFrame(cells), columns=tuple(columns), excluded=excluded)
