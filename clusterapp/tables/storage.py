"""A table as a data frame and a JSON value, for project files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.tables.numbers import missing_mask, parse_numbers
from clusterapp.tables.table import Column, Source, Table

_SAVED = ("name", "kind", "unused_reason", "header", "decimal")


def table_to_parts(table: Table) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The cells' texts in columns "0", "1"... followed by "excluded"; and all else, as JSON."""
    texts = [series.alias(str(i)) for i, series in enumerate(table.cells)]
    columns = [{key: getattr(column, key) for key in _SAVED} for column in table.columns]
    frame = pl.DataFrame([*texts, pl.Series("excluded", table.excluded)])
    return frame, {"columns": columns, "source": table.source.as_dict()}


def table_from_parts(frame: pl.DataFrame, saved: Mapping[str, Any]) -> Table:
    """The inverse of `table_to_parts`. Parts that do not fit raise KeyError or ValueError."""
    wanted = {str(i): pl.String for i in range(len(saved["columns"]))} | {"excluded": pl.Boolean}
    if dict(frame.schema) != wanted or frame["excluded"].has_nulls():
        raise ValueError("the cells do not match the columns")
    cells, columns = {}, []
    for i, entry in enumerate(saved["columns"]):
        activity.checkpoint()
        column, texts = Column(**{key: entry[key] for key in _SAVED}), frame[str(i)]
        if column.name in cells or column.decimal not in (".", ","):
            raise ValueError(f"column {column.name!r} is described wrongly")
        if column.kind == "number":
            values, strays = parse_numbers(texts, column.decimal)
            missing = int(np.isnan(values).sum())
            columns.append(replace(column, values=values, strays=strays, missing=missing))
        else:
            columns.append(replace(column, missing=int(missing_mask(texts).sum())))
        cells[column.name] = texts
    source = Source.from_dict(saved["source"])
    return Table(pl.DataFrame(cells), tuple(columns), source, frame["excluded"].to_numpy())
