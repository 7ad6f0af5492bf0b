"""Reading Parquet."""

import mmap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables import limits
from clusterapp.tables.notes import Unused
from clusterapp.tables.parquet_pages import int96_columns, unpacked_sizes
from clusterapp.tables.parquet_types import as_texts, encoded_schema, index_columns
from clusterapp.tables.reading.body import column_names
from clusterapp.tables.reading.builder import finished
from clusterapp.tables.reading.columns import ColumnReader
from clusterapp.tables.source import Kind, ReadOptions, Source
from clusterapp.tables.table import Column, Table

_BATCH_CELLS = 2_000_000


class ParquetFile:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._options = options
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as view:
            self._group_sizes = unpacked_sizes(view)
            legacy = int96_columns(view)
        limits.check_size(unpacked=max(self._group_sizes, default=0))
        self._scan = _scan(path.absolute(), legacy)
        schema = self._scan.collect_schema()
        limits.check_size(columns=len(schema))
        self._height = int(self._scan.select(pl.len()).collect().item()) if schema else 0
        if not self._height:
            raise InputError(tr("The file holds no table: it has no rows."))
        self._headers = dict(zip(column_names(schema.names()), schema.names(), strict=True))
        types = dict(zip(self._headers, schema.dtypes(), strict=True))
        with path.open("rb") as file:
            encoded = encoded_schema(types, pl.read_parquet_metadata(file))
        self._source = Source(path, "parquet", schema=encoded)
        words: dict[str, Kind] = {
            name: "text"
            for name, dtype in types.items()
            if not (dtype.is_numeric() or dtype == pl.String)
        }
        # A String column is read like the cells of a text file.
        self._reader = ColumnReader("\t", replace(options, kinds={**words, **options.kinds}))

    def table(self) -> Table:
        height = min(self._height, self._options.max_rows or self._height)
        unpacked = sum(self._group_sizes) * height // self._height
        limits.check_size(height, len(self._headers), unpacked)
        frames, texts, size = [], [], 0
        for frame in self._frames(height):
            texts.append(_as_cells(frame))
            frames.append(frame.select(pl.selectors.numeric()))
            size += int(
                texts[-1]
                .select(pl.sum_horizontal(pl.all().str.len_bytes().cast(pl.Int64).sum()))
                .item()
            )
            limits.check_size(unpacked=size)
        limits.check_memory(cells=height * len(self._headers))
        return self._table(pl.concat(frames), pl.concat(texts), 0)

    def batches(self) -> Iterator[Table]:
        start = 0
        for frame in self._frames(self._height):
            yield self._table(frame.select(pl.selectors.numeric()), _as_cells(frame), start)
            start += frame.height

    def _frames(self, height: int) -> Iterator[pl.DataFrame]:
        step = _BATCH_CELLS // max(len(self._headers), 8)
        for start in range(0, height, step):
            activity.report(start / height, tr("Reading the file"))
            limits.check_memory(2 * max(self._group_sizes, default=0))
            frame = self._scan.slice(start, min(step, height - start)).collect()
            frame.columns = list(self._headers)
            yield frame

    def _table(self, numbers: pl.DataFrame, cells: pl.DataFrame, start: int) -> Table:
        lines = np.arange(cells.height) + start + 1
        found = {
            series.name: _number_column(series, cells[series.name])
            for series in numbers
            if self._options.kinds.get(series.name) != "text"
        }
        if others := [texts for texts in cells if texts.name not in found]:
            found |= {c.name: c for c in self._reader.read(pl.DataFrame(others), lines)[1]}
        columns = [
            found[name] if name == header else replace(found[name], header=header)
            for name, header in self._headers.items()
        ]
        index = index_columns(self._source)
        columns = [
            replace(column, unused_reason=Unused.IDENTIFIER()) if column.name in index else column
            for column in columns
        ]
        excluded = np.zeros(cells.height, bool)
        return finished(cells, columns, self._source, self._options.kinds, excluded, lines)


def _scan(path: Path, legacy: list[str]) -> pl.LazyFrame:
    """`legacy` columns hold timestamps that may lie beyond the reach of nanoseconds."""

    def scan(schema: dict[str, pl.DataType] | None = None) -> pl.LazyFrame:
        return pl.scan_parquet(path, glob=False, hive_partitioning=False, schema=schema)

    types = dict(scan().collect_schema())
    for name in (name for name in legacy if types.get(name) == pl.Datetime("ns")):
        coarse = {**types, name: pl.Datetime("us")}
        year = pl.nth(list(types).index(name)).dt.year()
        if not scan(coarse).select(year.is_between(1678, 2261).all()).collect().item():
            types = coarse
    return scan(types if legacy else None)


def _number_column(series: pl.Series, texts: pl.Series) -> Column:
    # Through the text, a 32-bit 5.1 is 5.1 and not 5.099999904632568.
    values = (texts if series.dtype == pl.Float32 else series).cast(pl.Float64).to_numpy()
    strays = np.flatnonzero(np.isinf(values))
    if len(strays):
        values = np.where(np.isinf(values), np.nan, values)
    return Column(series.name, "number", values, int(np.isnan(values).sum()), strays)


def _as_cells(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([as_texts(series).alias(series.name) for series in frame])
