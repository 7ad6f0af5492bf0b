"""Reading Parquet."""

import mmap
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables import limits
from clusterapp.tables.parquet_pages import dictionary_file, int96_columns, unpacked_sizes
from clusterapp.tables.parquet_types import encoded_schema, index_columns, ordered_dictionaries
from clusterapp.tables.reading.body import column_names
from clusterapp.tables.reading.typed import NUMBERS, TypedBuilder, as_cells
from clusterapp.tables.roles import Declared, Role
from clusterapp.tables.source import ReadOptions, Source
from clusterapp.tables.table import Table

_BATCH_CELLS = 2_000_000


class ParquetFile:
    def __init__(self, path: Path, shown: Path, options: ReadOptions) -> None:
        """`shown` is the file that the user opened: `path` itself, or the archive it came from."""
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
        self._names = column_names(schema.names())
        types = dict(zip(self._names, schema.dtypes(), strict=True))
        with path.open("rb") as file:
            metadata = pl.read_parquet_metadata(file)
        source = Source(shown, "parquet", schema=encoded_schema(types, metadata))
        levels = _levels(path, schema, metadata) if pl.Categorical in schema.dtypes() else {}
        declared = {
            name: Declared(Role.ORDINAL, levels[header])
            for name, header in zip(self._names, schema, strict=True)
            if header in levels
        }
        self._builder = TypedBuilder(
            types, schema.names(), source, options, declared, index_columns(source)
        )

    def table(self) -> Table:
        height = min(self._height, self._options.max_rows or self._height)
        unpacked = sum(self._group_sizes) * height // self._height
        limits.check_size(height, len(self._names), unpacked)
        frames, texts, size = [], [], 0
        for frame in self._frames(height):
            texts.append(as_cells(frame))
            frames.append(frame.select(NUMBERS))
            size += int(
                texts[-1]
                .select(pl.sum_horizontal(pl.all().str.len_bytes().cast(pl.Int64).sum()))
                .item()
            )
            limits.check_size(unpacked=size)
        limits.check_memory(cells=height * len(self._names))
        return self._builder.build(pl.concat(frames), pl.concat(texts))

    def batches(self) -> Iterator[Table]:
        start = 0
        for frame in self._frames(self._height):
            yield self._builder.build(frame.select(NUMBERS), as_cells(frame), start)
            start += frame.height

    def _frames(self, height: int) -> Iterator[pl.DataFrame]:
        step = _BATCH_CELLS // max(len(self._names), 8)
        for start in range(0, height, step):
            activity.report(start / height, tr("Reading the file"))
            limits.check_memory(2 * max(self._group_sizes, default=0))
            frame = self._scan.slice(start, min(step, height - start)).collect()
            frame.columns = self._names
            yield frame


def _levels(path: Path, schema: pl.Schema, metadata: dict[str, str]) -> dict[str, tuple[str, ...]]:
    """Of each column of ordered categories."""
    names = [name for name in ordered_dictionaries(metadata) if schema.get(name) == pl.Categorical]
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as view:
        files = {name: dictionary_file(view, name) for name in names}
    return {name: tuple(pl.read_parquet(each).to_series()) for name, each in files.items() if each}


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
