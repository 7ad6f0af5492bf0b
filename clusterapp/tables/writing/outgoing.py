"""The columns of an export, as text or with types."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from clusterapp.arrays import Indices
from clusterapp.tables.numbers import missing_mask, more_than_numbers, number_texts, parse_numbers
from clusterapp.tables.table import Column, Table, free_name

_FORMULA = r"^\s*[-+=@]"
# A number would lose leading zeros, and digits past the fifteenth.
_CODE = r"^\s*[-+]?(?:0[0-9]|[0-9]{16,}\s*$)"


@dataclass(frozen=True)
class Outgoing:
    name: str
    """Unique."""
    header: str
    data: pl.Series
    column: Column | None = None
    """The table's column, whose texts `data` holds; None for a computed one."""

    def texts(self, decimal: str) -> pl.Series:
        if self.data.dtype.is_float():
            return number_texts(self.data.cast(pl.Float64).to_numpy(), decimal)
        return self.data.cast(pl.String)

    def formula_rows(self) -> Indices:
        """The cells that a spreadsheet would run."""
        if self.data.dtype.is_numeric():
            return np.empty(0, np.int64)
        if self.column is not None and self.column.kind == "number":
            strays = self.column.strays
            return strays[formula_rows(self.data.gather(strays))] if len(strays) else strays
        return formula_rows(self.data.cast(pl.String))

    def numbers(self) -> pl.Series:
        """A number for each cell that is one and nothing more; null for the others."""
        if self.data.dtype.is_numeric():
            values = self.data.cast(pl.Float64).to_numpy()
        elif self.column is None or self.column.values is None:
            values = np.full(len(self.data), np.nan)
        else:
            more = self.data.str.contains(_CODE).fill_null(False).to_numpy()
            more = more | more_than_numbers(self.data)
            values = np.where(more, np.nan, self.column.values)
        return pl.Series(np.where(np.isfinite(values), values, np.nan), nan_to_null=True)


def formula_rows(texts: pl.Series) -> Indices:
    rows = texts.str.contains(_FORMULA).arg_true().to_numpy().astype(np.int64)
    if not len(rows):
        return rows
    suspects = texts.gather(rows)
    return rows[np.isnan(parse_numbers(suspects, ".")[0]) & ~missing_mask(suspects)]


def of_table(table: Table, extra: Mapping[str, pl.Series]) -> list[Outgoing]:
    """The table's columns, then the extra ones. A name that is taken gets a suffix."""
    columns = [
        Outgoing(c.name, c.name if c.header is None else c.header, texts, c)
        for c, texts in zip(table.columns, table.cells, strict=True)
    ]
    taken = set(table.names)
    for wanted, data in extra.items():
        if len(data) != table.n_rows:
            raise ValueError(f"{wanted!r} has {len(data)} values for {table.n_rows} rows")
        name = free_name(wanted, taken | set(extra) - {wanted})
        taken.add(name)
        columns.append(Outgoing(name, name, data))
    return columns


def of_frame(frame: pl.DataFrame) -> list[Outgoing]:
    return [Outgoing(series.name, series.name, series) for series in frame]
