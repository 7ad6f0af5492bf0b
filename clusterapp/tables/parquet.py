"""Reading Parquet, and giving its columns their types back on export."""

import base64
import io
import mmap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.tables import limits
from clusterapp.tables.body import column_names
from clusterapp.tables.builder import finished
from clusterapp.tables.columns import ColumnReader, column_notes
from clusterapp.tables.parquet_pages import unpacked_sizes
from clusterapp.tables.source import Kind, ReadOptions, Source
from clusterapp.tables.table import Column, Table

_BATCH_CELLS = 2_000_000


class ParquetFile:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._options = options
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as view:
            self._group_sizes = unpacked_sizes(view)
        limits.check_size(unpacked=max(self._group_sizes, default=0))
        self._scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        schema = self._scan.collect_schema()
        limits.check_size(columns=len(schema))
        self._height = int(self._scan.select(pl.len()).collect().item()) if schema else 0
        if not self._height:
            raise InputError("The file holds no table: it has no rows.")
        self._headers = dict(zip(column_names(schema.names()), schema.names(), strict=True))
        empty = io.BytesIO()
        pl.DataFrame(schema=dict(zip(self._headers, schema.dtypes(), strict=True))).write_parquet(
            empty
        )
        self._source = Source(path, "parquet", schema=base64.b64encode(empty.getvalue()).decode())
        words: dict[str, Kind] = {
            name: "text"
            for name, dtype in zip(self._headers, schema.dtypes(), strict=True)
            if not (dtype.is_numeric() or dtype == pl.String)
        }
        # A String column is read like the cells of a text file.
        self._reader = ColumnReader("\t", options.decimal, {**words, **options.kinds})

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
            activity.report(start / height, "Reading the file")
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
        source = replace(self._source, notes=tuple(column_notes(cells, columns, lines)))
        return finished(cells, columns, source, self._options.kinds, np.zeros(cells.height, bool))


def _number_column(series: pl.Series, texts: pl.Series) -> Column:
    # Through the text, a 32-bit 5.1 is 5.1 and not 5.099999904632568.
    values = (texts if series.dtype == pl.Float32 else series).cast(pl.Float64).to_numpy()
    strays = np.flatnonzero(np.isinf(values))
    if len(strays):
        values = np.where(np.isinf(values), np.nan, values)
    return Column(series.name, "number", values, int(np.isnan(values).sum()), strays)


def _as_cells(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([_as_texts(series).alias(series.name) for series in frame])


def _as_texts(series: pl.Series) -> pl.Series:
    activity.checkpoint()
    if series.dtype == pl.Binary:
        return series.bin.encode("hex")
    if isinstance(series.dtype, pl.Duration):
        return series.to_physical().cast(pl.String) + series.dtype.time_unit
    if series.dtype == pl.Time:
        return series.dt.to_string("%H:%M:%S%.f")
    if series.dtype.is_nested():
        wrapped = series.to_frame("v").select(pl.struct("v").struct.json_encode()).to_series()
        return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}").set(series.is_null(), None)
    return series.cast(pl.String)


def original_types(source: Source) -> dict[str, pl.DataType]:
    if not source.schema:
        return {}
    return dict(pl.read_parquet_schema(io.BytesIO(base64.b64decode(source.schema))))


def restored(texts: pl.Series, dtype: pl.DataType) -> pl.Series | None:
    """The cells in their original type, or None if an edit no longer fits it."""
    try:
        series = _from_texts(texts, dtype)
    except pl.exceptions.PolarsError:
        return None
    # A whole-number or decimal type would round an edited value without a word.
    if dtype.is_decimal() and not series.cast(pl.String).cast(pl.Float64).equals(
        texts.cast(pl.Float64)
    ):
        return None
    return series if series.null_count() == texts.null_count() else None


def _from_texts(texts: pl.Series, dtype: pl.DataType) -> pl.Series:
    if dtype == pl.Binary:
        return texts.str.decode("hex")
    if dtype == pl.Boolean:
        return texts.replace_strict({"true": True, "false": False}, return_dtype=pl.Boolean)
    if dtype == pl.Date:
        return texts.str.to_date("%Y-%m-%d")
    if dtype == pl.Time:
        return texts.str.to_time("%H:%M:%S%.f")
    if isinstance(dtype, pl.Duration):
        return texts.str.strip_suffix(dtype.time_unit).cast(pl.Int64).cast(dtype)
    if isinstance(dtype, pl.Datetime):
        form = "%Y-%m-%d %H:%M:%S%.f" + ("%:z" if dtype.time_zone else "")
        return texts.str.to_datetime(form, time_unit=dtype.time_unit, time_zone=dtype.time_zone)
    if isinstance(dtype, pl.Array):
        return texts.str.json_decode(pl.List(dtype.inner)).cast(dtype)
    if dtype.is_nested():
        return texts.str.json_decode(dtype)
    return texts.cast(dtype)
