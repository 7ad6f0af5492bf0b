"""From columns that have types, as in Parquet or a data frame, to a table."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from clusterapp.tables.parquet_types import as_texts
from clusterapp.tables.reading.builder import finished
from clusterapp.tables.reading.columns import ColumnReader
from clusterapp.tables.roles import Declared, Role
from clusterapp.tables.source import Kind, ReadOptions, Source
from clusterapp.tables.table import Column, Table
from clusterapp.tables.threads import side_by_side

NUMBERS = pl.selectors.numeric() | pl.selectors.duration()


class TypedBuilder:
    """Builds the table, or its batches in order. A String column is read as in a text file."""

    def __init__(
        self,
        types: Mapping[str, pl.DataType],
        headers: list[str],
        source: Source,
        options: ReadOptions,
        declared: Mapping[str, Declared],
        index: Collection[str] = (),
        separator: str = "\t",
    ) -> None:
        """`types` go by the table's names, and `headers` are the file's."""
        self._headers = dict(zip(types, headers, strict=True))
        self._source, self._kinds, self._index = source, options.kinds, index
        self._declared = {name: declared.get(name) or _implied(types[name]) for name in types}
        words: dict[str, Kind] = {
            name: "text"
            for name, dtype in types.items()
            if not (dtype.is_numeric() or dtype in (pl.String, pl.Duration))
        }
        self._reader = ColumnReader(separator, replace(options, kinds={**words, **options.kinds}))

    def build(self, numbers: pl.DataFrame, cells: pl.DataFrame, start: int = 0) -> Table:
        """`numbers` are the `NUMBERS` of a frame, and `cells` all of it `as_cells`."""
        lines = np.arange(cells.height) + start + 1
        found = {
            series.name: _number_column(series, cells[series.name])
            for series in numbers
            if self._kinds.get(series.name) != "text"
        }
        if others := [texts for texts in cells if texts.name not in found]:
            found |= {c.name: c for c in self._reader.read(pl.DataFrame(others), lines)[1]}
        columns = []
        for name, header in self._headers.items():
            column = _with_declared(found[name], self._declared[name])
            if name != header:
                column = replace(column, header=header)
            if name in self._index:
                column = replace(column, declared=Declared(Role.IDENTIFIER))
            columns.append(column)
        excluded = np.zeros(cells.height, bool)
        return finished(cells, columns, self._source, self._kinds, excluded, lines)


def as_cells(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(side_by_side(lambda s: as_texts(s).alias(s.name), frame, frame.height))


def code_text(code: float | str) -> str:
    return code if isinstance(code, str) else str(code).removesuffix(".0")


def _with_declared(column: Column, declared: Declared) -> Column:
    """Codes for gaps are numbers or texts, as the column has turned out to be."""
    if not declared.missing_codes:
        return replace(column, declared=declared)
    texts = pl.Series([code_text(code) for code in declared.missing_codes])
    codes = texts if column.kind == "text" else texts.cast(pl.Float64, strict=False).drop_nulls()
    return replace(column, declared=replace(declared, missing_codes=tuple(codes)))


def _implied(dtype: pl.DataType) -> Declared:
    if isinstance(dtype, pl.Enum):
        return Declared(Role.ORDINAL, tuple(dtype.categories))
    if dtype == pl.Categorical:
        return Declared(Role.CATEGORY)
    return Declared(Role.DATE if dtype in (pl.Date, pl.Datetime, pl.Time) else None)


def _number_column(series: pl.Series, texts: pl.Series) -> Column:
    if series.dtype == pl.Duration:
        series = series.dt.total_seconds(fractional=True)
    # Through the text, a 32-bit 5.1 is 5.1 and not 5.099999904632568.
    values = (texts if series.dtype == pl.Float32 else series).cast(pl.Float64).to_numpy()
    strays = np.flatnonzero(np.isinf(values))
    if len(strays):
        values = np.where(np.isinf(values), np.nan, values)
    return Column(series.name, "number", values, int(np.isnan(values).sum()), strays)
