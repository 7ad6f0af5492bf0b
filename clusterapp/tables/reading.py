"""Opening a table."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from clusterapp.errors import InputError
from clusterapp.tables.columns import unused_reason
from clusterapp.tables.numbers import parse_numbers
from clusterapp.tables.source import ReadOptions, Source
from clusterapp.tables.table import Column, Table

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".gz", ".xlsx", ".xls", ".ods", ".parquet")


class AmbiguousNumbers(InputError):
    """`1,234` that nothing in the file settles. `ReadOptions.decimal` answers it."""


def read_table(path: Path | str, options: ReadOptions = ReadOptions()) -> Table:
    try:
        cells = pl.read_csv(Path(path).read_bytes(), infer_schema=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"Cannot read {path}: {str(error).splitlines()[0]}") from error
    return _table(cells, Source(Path(path), "text"))


def read_pasted(text: str) -> Table:
    return _table(
        pl.read_csv(text.encode(), separator="\t", infer_schema=False), Source(None, "text")
    )


def _table(cells: pl.DataFrame, source: Source) -> Table:
    columns = []
    for texts in cells:
        values, strays = parse_numbers(texts, ".")
        column = Column(texts.name, "text")
        if 5 * len(strays) <= len(values):
            column = Column(texts.name, "number", values, int(np.isnan(values).sum()), strays)
        columns.append(replace(column, unused_reason=unused_reason(column, cells.columns)))
    return Table(cells, tuple(columns), source, np.zeros(cells.height, bool))
