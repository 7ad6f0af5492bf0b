"""Sorting and filtering the rows of a table, for viewing only."""

import operator
import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from clusterapp.activity import checkpoint
from clusterapp.arrays import Indices, Labels, Mask
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables.numbers import parse_numbers
from clusterapp.tables.table import Table

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}


@dataclass(frozen=True)
class Arrangement:
    filter: str = ""
    """Text to find in any cell, or a comparison such as `mass > 4000`."""
    cluster: int | None = None
    sort_column: str | None = None
    sort_by_cluster: bool = False
    descending: bool = False

    @property
    def uses_labels(self) -> bool:
        return self.cluster is not None or self.sort_by_cluster

    @property
    def is_plain(self) -> bool:
        return not (self.filter or self.sort_column or self.uses_labels)


def arrange(
    table: Table, wanted: Arrangement, labels: Labels | None = None, among: Indices | None = None
) -> Indices:
    """The rows to show, in order. Missing values sort last, and ties keep the table's order."""
    kept = _matching(table, wanted.filter) if wanted.filter else np.ones(table.n_rows, bool)
    if wanted.cluster is not None and labels is not None:
        kept = kept & (labels == wanted.cluster)
    rows = np.flatnonzero(kept) if among is None else among[kept[among]]
    if wanted.sort_by_cluster and labels is not None:
        keys = pl.Series(labels).replace(-1, None)
    elif wanted.sort_column is None:
        return rows
    elif (values := table.column(wanted.sort_column).values) is not None:
        keys = pl.Series(values, nan_to_null=True)
    else:
        keys = table.cells.get_column(wanted.sort_column).str.to_lowercase()
    frame = pl.DataFrame({"key": keys.gather(rows), "row": rows})
    frame = frame.sort("key", descending=wanted.descending, nulls_last=True, maintain_order=True)
    return frame.get_column("row").to_numpy()


def _matching(table: Table, query: str) -> Mask:
    parts = re.fullmatch(rf"(.+?)\s*({'|'.join(_COMPARISONS)})\s*(.+)", query)
    if parts:
        wanted = parts[1].casefold()
        names = [name for name in table.names if name.casefold() == wanted]
        names = names or [name for name in table.names if wanted in name.casefold()]
        if len(names) > 1:
            raise InputError(
                tr(
                    "{typed!r} may mean {first!r} or {second!r}.",
                    typed=parts[1],
                    first=names[0],
                    second=names[1],
                )
            )
        if names:
            return _compared(table, names[0], parts[2], parts[3])
    found = np.zeros(table.n_rows, bool)
    for texts in table.cells:
        checkpoint()
        found |= texts.str.contains(f"(?i){pl.escape_regex(query)}").fill_null(False).to_numpy()
    return found


def _compared(table: Table, name: str, sign: str, typed: str) -> Mask:
    column, compare = table.column(name), _COMPARISONS[sign]
    if column.values is None:
        texts = table.cells.get_column(name).str.strip_chars().str.to_lowercase()
        return compare(texts, typed.lower()).fill_null(False).to_numpy()
    (value,), _ = parse_numbers(pl.Series([typed]), column.decimal)
    if np.isnan(value):
        raise InputError(
            tr("{typed!r} is not a number, and {name!r} holds numbers.", typed=typed, name=name)
        )
    return compare(column.values, value) & ~np.isnan(column.values)
