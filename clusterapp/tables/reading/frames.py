"""Reading a data frame. Neither pandas nor pyarrow is imported here."""

import datetime as dt
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables.parquet_types import as_texts
from clusterapp.tables.reading.body import column_names
from clusterapp.tables.reading.typed import NUMBERS, TypedBuilder, as_cells
from clusterapp.tables.roles import Declared, Role
from clusterapp.tables.source import ReadOptions, Source
from clusterapp.tables.table import Table

# A datetime is also a date, and a bool an int, so the order matters.
_PLAIN_TYPES: tuple[tuple[Any, Any], ...] = (
    (str, pl.String),
    (bool | np.bool_, pl.Boolean),
    (dt.datetime, pl.Datetime),
    (dt.date, pl.Date),
    (dt.time, pl.Time),
    (dt.timedelta, pl.Duration),
    (float | np.floating | Decimal, pl.Float64),
)


def is_frame(given: object) -> bool:
    """Whether `table_of` takes it."""
    return isinstance(given, Mapping | pl.DataFrame | pl.LazyFrame) or _of_pandas(
        given, "DataFrame"
    )


def table_of(frame: Any) -> Table:
    """The table of a pandas or polars frame, or of a dict of columns. An index is left out."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    given = list((frame.to_dict() if isinstance(frame, pl.DataFrame) else frame).items())
    headers = [_header(key) for key, _ in given]
    columns, declared = [], {}
    for name, (_, values) in zip(column_names(headers), given, strict=True):
        if isinstance(values, str | bytes | Mapping) or not _is_flat(values):
            raise InputError(tr("Column {name!r} must be a sequence of cells.", name=name))
        if _of_pandas(getattr(values, "dtype", None), "CategoricalDtype"):
            series, declared[name] = _categorical(sys.modules["pandas"].Categorical(values))
        else:
            series = _series(values)
        columns.append(series.alias(name))
    if len({len(series) for series in columns}) > 1:
        raise InputError(tr("The columns must all have the same length."))
    if not columns or not len(columns[0]):
        raise InputError(tr("The table has no rows."))
    typed = pl.DataFrame(columns)
    builder = TypedBuilder(typed.schema, headers, Source(format="frame"), ReadOptions(), declared)
    return builder.build(typed.select(NUMBERS), as_cells(typed))


def _of_pandas(given: object, kind: str) -> bool:
    pandas = sys.modules.get("pandas")
    return bool(pandas) and isinstance(given, getattr(pandas, kind))


def _is_flat(values: object) -> bool:
    return isinstance(values, Iterable) and getattr(values, "ndim", 1) == 1


def _header(key: object) -> str:
    """The levels of a pandas MultiIndex are joined, as two header rows are."""
    parts = key if isinstance(key, tuple) else (key,)
    return " ".join(str(part) for part in parts if part not in (None, ""))


def _categorical(values: Any) -> tuple[pl.Series, Declared]:
    levels = _series(values.categories)
    words: tuple[str, ...] = ()
    if not levels.dtype.is_numeric():
        words = tuple(dict.fromkeys(as_texts(levels)))
        levels = as_texts(levels).cast(pl.Enum(words))
    codes = pl.Series(values.codes)
    series = levels.gather(codes.set(codes < 0, None))
    return series, Declared(Role.ORDINAL, words) if values.ordered else Declared(Role.CATEGORY)


def _series(values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return _of_objects(values.to_list()) if values.dtype == pl.Object else values
    if hasattr(values, "isna"):
        return _of_pandas_column(sys.modules["pandas"].Series(values))
    if isinstance(values, np.ma.MaskedArray):
        return _of_array(values.data).scatter(np.flatnonzero(np.ma.getmaskarray(values)), None)
    return _of_array(values) if isinstance(values, np.ndarray) else _of_objects(list(values))


def _of_pandas_column(values: Any) -> pl.Series:
    if getattr(values.dtype, "tz", None):
        values = values.dt.tz_localize(None)
    if isinstance(values.dtype, np.dtype) and values.dtype != object:
        return _of_array(values.to_numpy())
    plain = getattr(values.dtype, "numpy_dtype", np.dtype(object))
    if plain.kind in "biuf":
        filled = _of_array(values.to_numpy(plain, na_value=plain.type(0)))
        return filled.scatter(np.flatnonzero(values.isna()), None)
    return _of_objects(values.astype(object).where(values.notna(), None).tolist())


def _of_array(values: np.ndarray) -> pl.Series:
    kind = values.dtype.kind
    if kind not in "biufmM":
        return _of_objects(values.tolist())
    if kind in "mM" and np.datetime_data(values.dtype)[0] not in ("ms", "us", "ns"):
        wanted = f"{kind}8[ms]"
    elif kind == "f":
        wanted = "f4" if values.itemsize <= 4 else "f8"
    else:
        wanted = values.dtype.newbyteorder("=").str
    # A copy, as the table must not change with the frame.
    return pl.Series(values.astype(wanted), nan_to_null=True)


def _of_objects(cells: list[Any]) -> pl.Series:
    """Cells of one plain type keep it. Others are read from their texts."""
    types = set(map(type, cells)) - {type(None)}
    dtypes = {next((to for of, to in _PLAIN_TYPES if issubclass(t, of)), None) for t in types}
    if dtypes == {pl.Float64}:
        return _of_array(np.array(cells, np.float64))
    if len(dtypes) == 1 and None not in dtypes:
        series = pl.Series(cells, dtype=dtypes.pop(), strict=False)
        if series.null_count() == cells.count(None):
            return series
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
