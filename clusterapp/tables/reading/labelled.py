"""Reading SPSS and Stata files, whose variables have labels, levels and codes for gaps."""

import datetime as dt
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal

import polars as pl

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables import limits
from clusterapp.tables.parquet_types import encoded_schema
from clusterapp.tables.reading.body import column_names
from clusterapp.tables.reading.isolation import ReaderFailed, isolated
from clusterapp.tables.reading.typed import NUMBERS, TypedBuilder, as_cells, code_text
from clusterapp.tables.roles import Declared, Role
from clusterapp.tables.source import Dialect, Kind, ReadOptions, Source
from clusterapp.tables.table import Table

Package = Literal["spss", "stata"]

_STATA = re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00")
_SPSS_EPOCH, _STATA_EPOCH = dt.datetime(1582, 10, 14), dt.datetime(1960, 1, 1)
_DAY = 86_400_000
_YEARS_1_TO_9999 = (-719_162 * _DAY, 2_932_897 * _DAY - 1)
_PERIODS = {"w": 52, "m": 12, "q": 4, "h": 2}
_LEVELS = {"nominal": Role.CATEGORY, "ordinal": Role.ORDINAL}
_MOST_LEVELS = 24
"""Beyond this many values, SPSS itself takes numbers for a scale."""
_DAMAGED = tr(
    "The SPSS or Stata file is damaged, cut short, or has its text in another encoding than it"
    " says. Choose the encoding, or save it again."
)


def package_of(start: bytes) -> Package | None:
    if start.startswith((b"$FL2", b"$FL3")):
        return "spss"
    return "stata" if _STATA.match(start) else None


def read_labelled(file: IO[bytes], path: Path, package: Package, options: ReadOptions) -> Table:
    activity.report(None, tr("Reading the file"))
    limits.check_size(unpacked=file.seek(0, io.SEEK_END))
    file.seek(0)
    try:
        return isolated(_read, file.read(), Source(path, package), options.picklable())
    except ReaderFailed as error:
        raise InputError(_DAMAGED) from error


@dataclass(frozen=True)
class _Variable:
    values: pl.Series
    """With the codes of a user's missing values still in it."""
    gaps: pl.Series
    """Which of them are such codes."""
    labels: dict[Any, str]
    level: str
    tags: pl.Series | None
    """Stata's missing values .a to .z, where `values` is null."""


def _read(content: bytes, source: Source, options: ReadOptions) -> Table:
    import pyreadstat

    limits.cap_memory()
    read = partial(
        pyreadstat.read_sav if source.format == "spss" else pyreadstat.read_dta,
        output_format="dict",
        encoding=options.encoding,
        user_missing=True,
        disable_datetime_conversion=True,  # It cuts a duration to 24 hours, and fails after 9999.
    )
    about = read(io.BytesIO(content), metadataonly=True)[1]
    width = len(about.column_names)
    # A file need not say how many rows it has.
    most = min(options.max_rows or limits.MAX_ROWS + 1, limits.MAX_SHEET_CELLS // max(width, 1) + 1)
    limits.check_size(min(about.number_rows or 0, most), width, sheet=True)
    data, about = read(io.BytesIO(content), row_limit=most)
    height = len(next(iter(data.values()), ()))
    limits.check_size(height, width, sheet=True)
    if not height:
        raise InputError(tr("The file holds no table: it has no rows."))

    headers = [header or "" for header in data]
    has_scale = "scale" in about.variable_measure.values()
    columns, declared = [], {}
    kinds: dict[str, Kind] = {}
    for name, header in zip(column_names(headers), list(data), strict=True):
        variable = _variable(data.pop(header), header, about)
        form = about.original_variable_types.get(header) or ""
        if (times := _times(variable, form)) is not None:
            series, said = times, Declared(None if times.dtype == pl.Duration else Role.DATE)
        elif options.kinds.get(name) != "number" and _is_labelled(variable):
            (series, said), kinds[name] = _as_labels(variable), "text"
        else:
            series, said = _as_values(variable, has_scale)
        columns.append(series.alias(name))
        declared[name] = replace(said, label=about.column_names_to_labels.get(header) or "")

    frame = pl.DataFrame(columns)
    timed = {name: dtype for name, dtype in frame.schema.items() if dtype.is_temporal()}
    dialect = Dialect(encoding=options.encoding or "utf-8")
    source = replace(source, dialect=dialect, schema=encoded_schema(timed, {}) if timed else "")
    options = replace(options, kinds={**kinds, **options.kinds})
    cells = as_cells(frame).with_columns(
        pl.col(name).str.strip_suffix(".000") for name in timed if timed[name] == pl.Datetime
    )
    builder = TypedBuilder(frame.schema, headers, source, options, declared)
    return builder.build(frame.select(NUMBERS), cells)


def _variable(cells: list[Any], name: str, about: Any) -> _Variable:
    stored, tags = about.readstat_variable_types[name], None
    if stored == "string":
        values = pl.Series([cell or None for cell in cells], dtype=pl.String)
    else:
        if about.missing_user_values.get(name):
            tags = pl.Series(
                [f".{c}" if isinstance(c, str) else None for c in cells], dtype=pl.String
            )
            cells = [None if isinstance(cell, str) else cell for cell in cells]
        values = pl.Series(cells, dtype=pl.Float64).fill_nan(None)
    gaps = pl.repeat(False, len(values), eager=True)
    labels = dict(about.variable_value_labels.get(name, {}))
    for each in about.missing_ranges.get(name, ()):
        low, high = each["lo"], each["hi"]
        gaps |= values.is_between(pl.lit(low), pl.lit(high)).fill_null(False)
        present = set(values.filter(gaps).unique())
        labels = {c: text for c, text in labels.items() if c in present or not low <= c <= high}
    if stored != "string" and ((values == values.round()) & (values.abs() < 2**53)).all():
        values = values.cast(pl.Int64)
    elif stored == "float":
        values = values.cast(pl.Float32)
    labels = {code: text.strip() for code, text in labels.items() if text and text.strip()}
    return _Variable(values, gaps, labels, about.variable_measure.get(name, ""), tags)


def _times(variable: _Variable, form: str) -> pl.Series | None:
    """Dates and durations are numbers that only their display format tells apart."""
    if variable.values.dtype == pl.String:
        return None
    values = variable.values.set(variable.gaps, None).cast(pl.Float64)

    def since(epoch: dt.datetime, milliseconds: int) -> pl.Series:
        moments = (
            length(milliseconds).cast(pl.Int64) + (epoch - dt.datetime(1970, 1, 1)).days * _DAY
        )
        return moments.set(~moments.is_between(*_YEARS_1_TO_9999), None).cast(pl.Datetime("ms"))

    def length(milliseconds: int) -> pl.Series:
        return (values * milliseconds).round().cast(pl.Int64, strict=False).cast(pl.Duration("ms"))

    if re.match(r"[DM]?TIME\d", form):
        return length(1000)
    if re.match("DATETIME|YMDHMS", form):
        return since(_SPSS_EPOCH, 1000)
    if re.match("[AEJS]?DATE|QYR|MOYR|WKYR", form):
        return since(_SPSS_EPOCH, 1000).dt.date()
    if re.fullmatch("%-?t[cC][HhMmSs:._]+", form):
        return length(1)
    if re.match("%-?t[cC]", form):
        return since(_STATA_EPOCH, 1)
    if re.match("%-?t?d", form):
        return since(_STATA_EPOCH, _DAY).dt.date()
    if period := re.match("%-?t([wmqh])", form):
        count, per_year = pl.lit(values).floor().cast(pl.Int32, strict=False), _PERIODS[period[1]]
        year, part = (1960 + count // per_year).clip(1, 9999), count % per_year
        if period[1] == "w":
            return pl.select(pl.date(year, 1, 1) + pl.duration(weeks=part)).to_series()
        return pl.select(pl.date(year, 1 + part * (12 // per_year), 1)).to_series()
    return None


def _is_labelled(variable: _Variable) -> bool:
    if not variable.labels:
        return False
    valid = variable.values.filter(~variable.gaps).drop_nulls().unique()
    return len(valid) > 0 and all(code in variable.labels for code in valid)


def _as_labels(variable: _Variable) -> tuple[pl.Series, Declared]:
    values, tags = variable.values, variable.tags
    missing = values.filter(variable.gaps).unique().sort().to_list()
    # Two codes with one label stay two levels.
    uses = Counter(variable.labels.values())
    texts = {code: code_text(code) for code in missing} | {
        code: label if uses[label] == 1 else f"{label} ({code_text(code)})"
        for code, label in variable.labels.items()
    }
    numeric = values.dtype != pl.String
    valid = sorted(c for c in texts if c not in missing and isinstance(c, str) != numeric)
    used = values.drop_nulls().unique()
    cells = values.replace_strict(used, [texts[code] for code in used], return_dtype=pl.String)
    codes = [texts[code] for code in missing]
    if tags is not None:
        tags = tags.replace({f".{c}": text for c, text in texts.items() if isinstance(c, str)})
        cells, codes = cells.fill_null(tags), tags.drop_nulls().unique().sort().to_list()
    role = Role.ORDINAL if variable.level == "ordinal" else Role.CATEGORY
    return cells, Declared(role, tuple(texts[code] for code in valid), tuple(codes))


def _as_values(variable: _Variable, has_scale: bool) -> tuple[pl.Series, Declared]:
    """`has_scale`: the file calls some variable a scale, so its writer knew the difference."""
    values = variable.values
    valid = values.filter(~variable.gaps).drop_nulls()
    missing = values.filter(variable.gaps).unique().sort().cast(pl.String)
    role, levels = _LEVELS.get(variable.level), valid.unique().sort()
    few = len(levels) <= _MOST_LEVELS or (has_scale and 2 * len(levels) <= len(valid))
    if values.dtype == pl.String:
        # A string cannot be a scale, so nominal says nothing of it.
        if role is Role.ORDINAL and few:
            return values, Declared(role, tuple(levels), tuple(missing))
        return values, Declared(missing_codes=tuple(missing))
    if not few or (levels != levels.round()).any():
        role = None
    if variable.tags is not None:
        values = values.cast(pl.String).fill_null(variable.tags)
    return values, Declared(role, missing_codes=tuple(map(float, missing)))
