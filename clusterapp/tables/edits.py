"""Changes to a table. Applying one gives the new table and the edit that undoes it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from clusterapp.arrays import Floats, Indices, Mask
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn
from clusterapp.tables.changes import cells_differ
from clusterapp.tables.notes import Unused
from clusterapp.tables.numbers import has_tail, missing_mask, number_texts, parse_numbers, units_of
from clusterapp.tables.roles import Role
from clusterapp.tables.table import Column, Table, finite_or_missing, free_name, new_row_ids

Rows = Sequence[int] | Indices


class Edit(ABC):
    @abstractmethod
    def apply(self, table: Table) -> tuple[Table, "Edit"]:
        """The edited table, and the inverse of this edit."""


@dataclass(frozen=True, eq=False)
class Cells:
    """Some cells of one column."""

    texts: pl.Series
    values: Floats | None
    stray: Mask
    edited: Mask | None = None
    """Whether each differs from the file's. None: if it changes the cell that it fills."""

    @classmethod
    def of_numbers(cls, table: Table, name: str, numbers: ArrayLike) -> "Cells":
        table.numbers(name)
        values = finite_or_missing(numbers)
        texts = number_texts(values, table.column(name).decimal)
        return cls(texts, values, np.zeros(len(values), bool))

    @classmethod
    def of_texts(cls, column: Column, typed: Sequence[str], table: Table | None = None) -> "Cells":
        """A unit is read by those that the column has in `table`."""
        texts = pl.Series([text or None for text in typed], dtype=pl.String)
        values = None
        if column.kind == "number":
            own: set[str] = set()
            if table is not None and has_tail(texts).any():
                own = units_of(table.cells[column.name], column.decimal)
            units = set(own)
            values, strays = parse_numbers(texts, column.decimal, units)
            if own and units - own:
                raise InputError(
                    tr(
                        "Column {column!r} is in {unit}, and {other} is not converted.",
                        column=column.name,
                        unit=min(own),
                        other=min(units - own),
                    )
                )
            if len(strays):
                raise InputError(
                    tr(
                        "{text!r} is not a number, and {column!r} holds numbers. Type a number, or"
                        " leave the cell empty.",
                        text=typed[strays[0]],
                        column=column.name,
                    )
                )
        return cls(texts, values, np.zeros(len(texts), bool))

    @classmethod
    def at(cls, table: Table, column: Column, rows: Indices) -> "Cells":
        texts = table.cells.get_column(column.name)
        values = None if column.values is None else column.values[rows]
        stray, edited = (_mask(each, len(texts))[rows] for each in (column.strays, column.edited))
        return cls(texts.gather(rows), values, stray, edited)

    def repeated(self, times: int) -> "Cells":
        """The first cell, as new cells."""
        first = np.zeros(times, np.int64)
        values = None if self.values is None else self.values[first]
        return Cells(self.texts.gather(first), values, self.stray[first])

    @property
    def missing(self) -> int:
        if self.values is not None:
            return int(np.isnan(self.values).sum())
        return int(missing_mask(self.texts).sum())


@dataclass(frozen=True, eq=False)
class SetCells(Edit):
    """Puts cells back exactly as they were."""

    rows: Rows
    cells: Mapping[str, Cells]

    def apply(self, table: Table) -> tuple[Table, Edit]:
        rows = _checked(self.rows, table.n_rows)
        frame, changed, before = table.cells.clone(), {}, {}
        for name, cells in self.cells.items():
            column = table.column(name)
            if len(cells.texts) != len(rows):
                raise InputError(
                    trn(
                        "{n:,} value for {rows}.",
                        "{n:,} values for {rows}.",
                        len(cells.texts),
                        rows=trn("{n:,} row", "{n:,} rows", len(rows)),
                    )
                )
            before[name] = Cells.at(table, column, rows)
            values = column.values
            if values is not None:
                values = values.copy()
                values[rows] = cells.values
            edited = cells.edited
            if edited is None:
                changes = cells_differ(cells.texts, before[name].texts)
                edited = (changes | np.asarray(before[name].edited)) & _follows_file(table, column)
            changed[name] = replace(
                column,
                values=values,
                missing=column.missing + cells.missing - before[name].missing,
                strays=_marked(column.strays, rows, cells.stray, table.n_rows),
                edited=_marked(column.edited, rows, edited, table.n_rows),
            )
            texts = frame.get_column(name).clone().scatter(rows, cells.texts)
            frame.replace_column(frame.get_column_index(name), texts)
        columns = tuple(changed.get(column.name, column) for column in table.columns)
        return replace(table, cells=frame, columns=columns), SetCells(rows, before)


@dataclass(frozen=True, eq=False)
class SetNumbers(Edit):
    rows: Rows
    values: Mapping[str, ArrayLike]

    def apply(self, table: Table) -> tuple[Table, Edit]:
        cells = {name: Cells.of_numbers(table, name, new) for name, new in self.values.items()}
        return SetCells(self.rows, cells).apply(table)


@dataclass(frozen=True, eq=False)
class SetTexts(Edit):
    rows: Rows
    texts: Mapping[str, Sequence[str]]

    def apply(self, table: Table) -> tuple[Table, Edit]:
        cells = {
            name: Cells.of_texts(table.column(name), new, table) for name, new in self.texts.items()
        }
        return SetCells(self.rows, cells).apply(table)


@dataclass(frozen=True, eq=False)
class InsertRows(Edit):
    rows: Indices
    """Where the new rows will be, ascending."""
    cells: Mapping[str, Cells]
    """A column that is not named gets empty cells."""
    excluded: Mask
    row_ids: Indices

    @classmethod
    def of_numbers(cls, table: Table, at: int, values: Mapping[str, ArrayLike]) -> "InsertRows":
        cells = {name: Cells.of_numbers(table, name, new) for name, new in values.items()}
        size = max((len(new.texts) for new in cells.values()), default=0)
        return cls(np.arange(at, at + size), cells, np.zeros(size, bool), new_row_ids(size))

    @classmethod
    def of_texts(cls, table: Table, at: int, rows: Sequence[Sequence[str]]) -> "InsertRows":
        """Each row lists its cells from the first column on, and may stop short."""
        width = max(map(len, rows), default=0)
        if width > len(table.columns):
            raise InputError(
                trn(
                    "The new rows have {width} cells, but the table has only {n:,} column.",
                    "The new rows have {width} cells, but the table has only {n:,} columns.",
                    len(table.columns),
                    width=width,
                )
            )
        cells = {
            column.name: Cells.of_texts(
                column, [row[i] if i < len(row) else "" for row in rows], table
            )
            for i, column in enumerate(table.columns[:width])
        }
        size = len(rows)
        return cls(np.arange(at, at + size), cells, np.zeros(size, bool), new_row_ids(size))

    def apply(self, table: Table) -> tuple[Table, Edit]:
        old, added = table.n_rows, len(self.rows)
        rows = _checked(self.rows, old + added)
        columns, texts = [], {}
        for column in table.columns:
            cells = self.cells.get(column.name) or Cells.of_texts(column, [""] * added)
            values = column.values
            if values is not None and cells.values is not None:
                values = np.concatenate([values, cells.values])
            strays = np.concatenate([column.strays, old + np.flatnonzero(cells.stray)])
            edited = column.edited
            if cells.edited is not None:
                edited = np.concatenate([edited, old + np.flatnonzero(cells.edited)])
            missing = column.missing + cells.missing
            columns.append(
                replace(column, values=values, strays=strays, edited=edited, missing=missing)
            )
            texts[column.name] = cells.texts
        frame = table.cells.vstack(pl.DataFrame(texts))
        excluded = np.concatenate([table.excluded, self.excluded])
        row_ids = np.concatenate([table.row_ids, self.row_ids])
        longer = Table(_compact(frame), tuple(columns), table.source, excluded, row_ids)
        if added and rows[0] != old:
            longer = _take(longer, _placing(np.arange(old, old + added), rows, old + added))
        return longer, DeleteRows(rows)


@dataclass(frozen=True, eq=False)
class DeleteRows(Edit):
    rows: Rows

    def apply(self, table: Table) -> tuple[Table, Edit]:
        rows = np.unique(_checked(self.rows, table.n_rows))
        gone = {column.name: Cells.at(table, column, rows) for column in table.columns}
        lost = {name: cells.missing for name, cells in gone.items()}
        kept = _take(table, np.delete(np.arange(table.n_rows), rows), lost)
        return kept, InsertRows(rows, gone, table.excluded[rows], table.row_ids[rows])


@dataclass(frozen=True, eq=False)
class MoveRows(Edit):
    rows: Rows
    to: int | Indices
    """The index that the first moved row will have, the others following; or one index each."""

    def apply(self, table: Table) -> tuple[Table, Edit]:
        rows = _checked(self.rows, table.n_rows)
        places = np.asarray(self.to)
        if places.ndim == 0:
            places = np.clip(places, 0, table.n_rows - len(rows)) + np.arange(len(rows))
        return _take(table, _placing(rows, places, table.n_rows)), MoveRows(places, rows)


@dataclass(frozen=True, eq=False)
class SetExcluded(Edit):
    rows: Rows
    excluded: bool | Mask

    def apply(self, table: Table) -> tuple[Table, Edit]:
        rows = _checked(self.rows, table.n_rows)
        excluded = table.excluded.copy()
        excluded[rows] = self.excluded
        return replace(table, excluded=excluded), SetExcluded(rows, table.excluded[rows])


@dataclass(frozen=True)
class AddColumn(Edit):
    """Appends an empty text column. A name that is taken gets a suffix."""

    name: str

    def apply(self, table: Table) -> tuple[Table, Edit]:
        name = free_name(self.name, table.names)
        column = Column(name, "text", None, table.n_rows, added=True)
        column = column.judged(role=Role.CLASS, unused_reason=Unused.CLASS())
        cells = table.cells.hstack([pl.Series(name, dtype=pl.String).clear(table.n_rows)])
        return replace(table, cells=cells, columns=(*table.columns, column)), _DropAddedColumn()


@dataclass(frozen=True)
class _DropAddedColumn(Edit):
    def apply(self, table: Table) -> tuple[Table, Edit]:
        cells = pl.DataFrame(table.cells.get_columns()[:-1])
        return replace(table, cells=cells, columns=table.columns[:-1]), AddColumn(table.names[-1])


@dataclass(frozen=True, eq=False)
class Batch(Edit):
    edits: Sequence[Edit]

    def apply(self, table: Table) -> tuple[Table, Edit]:
        inverses = []
        for edit in self.edits:
            table, inverse = edit.apply(table)
            inverses.append(inverse)
        return table, Batch(inverses[::-1])


def _checked(given: Rows, n_rows: int) -> Indices:
    rows = np.array(given, dtype=np.int64, ndmin=1)
    if len(rows) and not 0 <= rows.min() <= rows.max() < n_rows:
        raise InputError(
            trn(
                "That row is outside the table, which has {n:,} row.",
                "That row is outside the table, which has {n:,} rows.",
                n_rows,
            )
        )
    return rows


def _follows_file(table: Table, column: Column) -> bool:
    return not table.is_drawn and not column.added


def _mask(rows: Indices, n_rows: int) -> Mask:
    mask = np.zeros(n_rows, bool)
    mask[rows] = True
    return mask


def _marked(marked: Indices, rows: Indices, marks: Mask, n_rows: int) -> Indices:
    """The `marked` rows, once `rows` have the new `marks`."""
    if not (len(marked) or marks.any()):
        return marked
    mask = _mask(marked, n_rows)
    mask[rows] = marks
    return np.flatnonzero(mask)


def _placing(rows: Indices, places: Indices, n_rows: int) -> Indices:
    """The row order that has `rows` at `places`, and the others in their old order."""
    order = np.full(n_rows, -1)
    order[places] = rows
    order[order < 0] = np.delete(np.arange(n_rows), rows)
    return order


def _take(table: Table, order: Indices, lost: Mapping[str, int] | None = None) -> Table:
    """The rows in `order`. `lost` counts each column's missing cells among the rows left behind."""
    columns = []
    for column in table.columns:
        values = None if column.values is None else column.values[order]
        strays, edited = (
            np.flatnonzero(_mask(rows, table.n_rows)[order]) if len(rows) else rows
            for rows in (column.strays, column.edited)
        )
        missing = column.missing - (lost[column.name] if lost else 0)
        columns.append(
            replace(column, values=values, strays=strays, edited=edited, missing=missing)
        )
    return Table(
        table.cells[order],
        tuple(columns),
        table.source,
        table.excluded[order],
        table.row_ids[order],
    )


def _compact(frame: pl.DataFrame) -> pl.DataFrame:
    """Appending adds a chunk, and a brush appends on every mouse move."""
    return frame.rechunk() if frame.n_chunks() > 256 else frame
