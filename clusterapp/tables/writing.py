"""Exporting a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from clusterapp.arrays import Indices
from clusterapp.tables.files import atomic_write
from clusterapp.tables.table import Dialect, Table, free_name


@dataclass(frozen=True)
class Written:
    path: Path
    rows: int
    guarded: int = 0
    notes: tuple[str, ...] = ()


def _joined(table: Table, extra: Mapping[str, pl.Series]) -> pl.DataFrame:
    return table.cells.hstack([s.alias(free_name(name, table.names)) for name, s in extra.items()])


def write_table(
    path: Path | str,
    table: Table,
    extra: Mapping[str, pl.Series],
    *,
    verbatim: bool = False,
    sheets: Mapping[str, pl.DataFrame] | None = None,
) -> Written:
    return write_frame(path, _joined(table, extra), table.source.dialect)


def write_frame(
    path: Path | str, frame: pl.DataFrame, dialect: Dialect = Dialect(), *, verbatim: bool = False
) -> Written:
    with atomic_write(path) as temporary:
        frame.write_csv(temporary, separator=dialect.separator)
    return Written(Path(path), frame.height)


def as_text(table: Table, extra: Mapping[str, pl.Series], rows: Indices | None = None) -> str:
    frame = _joined(table, extra)
    return (frame if rows is None else frame[rows]).write_csv(separator="\t")
