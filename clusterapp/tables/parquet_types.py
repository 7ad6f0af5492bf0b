"""A Parquet file's typed cells as text, and back again for an export."""

import base64
import io
import json
import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress

import polars as pl

from clusterapp import activity
from clusterapp.tables.source import Source

# Without it, polars panics at a zone such as +05:30.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")

_OFFSET = re.compile(r"([-+])(\d\d):?(\d\d)")
_ARROW_SCHEMA = "ARROW:schema"
_ORDERED = 1
_DIGITS = {"ms": 3, "us": 6, "ns": 9}
_MOMENT = "%Y-%m-%d %H:%M:%S%.f"


def encoded_schema(types: Mapping[str, pl.DataType], metadata: Mapping[str, str]) -> str:
    """For `Source.schema`. pandas keeps its index and its own types in the metadata."""
    empty = io.BytesIO()
    kept = {key: metadata[key] for key in ("pandas",) if key in metadata}
    pl.DataFrame(schema=types).write_parquet(empty, metadata=kept)
    return base64.b64encode(empty.getvalue()).decode()


def original_types(source: Source) -> dict[str, pl.DataType]:
    if not source.schema:
        return {}
    return dict(pl.read_parquet_schema(io.BytesIO(base64.b64decode(source.schema))))


def index_columns(source: Source) -> list[str]:
    """The columns that hold the index of a pandas data frame."""
    with suppress(KeyError, TypeError, ValueError):
        listed = json.loads(_metadata(source)["pandas"])["index_columns"]
        return [name for name in listed if isinstance(name, str)]
    return []


def ordered_dictionaries(metadata: Mapping[str, str]) -> list[str]:
    """The columns that pandas or R wrote as ordered categories. polars forgets the order."""
    import nanoarrow  # Few files need it.

    with suppress(KeyError, ValueError, RuntimeError):
        stream = nanoarrow.ArrayStream.from_readable(base64.b64decode(metadata[_ARROW_SCHEMA]))
        return [c.name for c in nanoarrow.c_schema(stream.schema).children if c.flags & _ORDERED]
    return []


def export_metadata(source: Source, schema: pl.Schema, retyped: Collection[str]) -> dict[str, str]:
    """The file's own, less what it says of the columns that no longer have their type."""
    with suppress(KeyError, TypeError, ValueError):
        about = json.loads(_metadata(source)["pandas"])
        for column in about["columns"]:
            if column["field_name"] in retyped:
                column.update(pandas_type="object", numpy_type="object", metadata=None)
        kept = {"pandas": json.dumps(about)}
        # pandas looks for its metadata inside the Arrow schema, where polars does not put it.
        return {**kept, _ARROW_SCHEMA: _arrow_schema(schema, kept)}
    return {}


def _arrow_schema(schema: pl.Schema, metadata: Mapping[str, str]) -> str:
    import nanoarrow  # Few files need it.

    empty = io.BytesIO()
    pl.DataFrame(schema=schema).write_parquet(empty)
    plain = base64.b64decode(pl.read_parquet_metadata(io.BytesIO(empty.getvalue()))[_ARROW_SCHEMA])
    described = nanoarrow.c_schema(nanoarrow.ArrayStream.from_readable(plain).schema)
    return base64.b64encode(
        nanoarrow.Schema(described.modify(metadata=metadata)).serialize()
    ).decode()


def _metadata(source: Source) -> dict[str, str]:
    if not source.schema:
        return {}
    return pl.read_parquet_metadata(io.BytesIO(base64.b64decode(source.schema)))


def as_texts(series: pl.Series) -> pl.Series:
    activity.checkpoint()
    dtype = series.dtype
    if isinstance(dtype, pl.BaseExtension):
        return as_texts(series.ext.storage())
    if isinstance(dtype, pl.Datetime) and (minutes := _offset_minutes(dtype)) is not None:
        utc = series.to_physical().cast(pl.Datetime(dtype.time_unit))
        return utc.dt.offset_by(f"{minutes}m").dt.to_string(_MOMENT) + dtype.time_zone
    if dtype == pl.Binary:
        return series.bin.encode("hex")
    if isinstance(dtype, pl.Duration):
        return _duration_texts(series, dtype)
    if dtype == pl.Time:
        return series.dt.to_string("%H:%M:%S%.f")
    if dtype.is_nested():
        plain = series.cast(_fit_for_json(dtype)).to_frame("v")
        wrapped = plain.select(pl.struct("v").struct.json_encode()).to_series()
        return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}").set(series.is_null(), None)
    return series.cast(pl.String)


def _duration_texts(series: pl.Series, dtype: pl.Duration) -> pl.Series:
    """As a spreadsheet shows them: 30:00:00."""
    digits, ticks = _DIGITS[dtype.time_unit], pl.first().to_physical()
    seconds, fraction = ticks.abs() // 10**digits, ticks.abs() % 10**digits
    parts = (seconds // 3600, seconds // 60 % 60, seconds % 60)
    text = pl.format(
        "{}{}:{}:{}.{}",
        pl.when(ticks < 0).then(pl.lit("-")).otherwise(pl.lit("")),
        *(part.cast(pl.String).str.zfill(2) for part in parts),
        fraction.cast(pl.String).str.zfill(digits).str.strip_chars_end("0"),
    )
    return series.to_frame().select(text.str.strip_suffix(".")).to_series()


def _durations(texts: pl.Series, dtype: pl.Duration) -> pl.Series:
    digits = _DIGITS[dtype.time_unit]
    parts = texts.str.extract_groups(rf"^-?(\d+):(\d\d):(\d\d)\.?(\d{{0,{digits}}})$")
    *clock, fraction = parts.struct.unnest()
    hours, minutes, seconds = (part.cast(pl.Int64) for part in clock)
    ticks = ((hours * 60 + minutes) * 60 + seconds) * 10**digits
    ticks += fraction.str.pad_end(digits, "0").cast(pl.Int64)
    return (-ticks).zip_with(texts.str.starts_with("-"), ticks).cast(dtype)


def _offset_minutes(dtype: pl.Datetime) -> int | None:
    """polars can carry a zone such as +05:30, but cannot compute with it."""
    found = _OFFSET.fullmatch(dtype.time_zone or "")
    return found and int(found[1] + "1") * (60 * int(found[2]) + int(found[3]))


def _fit_for_json(dtype: pl.DataType) -> pl.DataType:
    """The same structure, with numbers for the parts that JSON would not give back."""
    if isinstance(dtype, pl.List | pl.Array):
        return pl.List(_fit_for_json(dtype.inner))  # type: ignore[arg-type]
    if isinstance(dtype, pl.Struct):
        return pl.Struct({f.name: _fit_for_json(f.dtype) for f in dtype.fields})  # type: ignore[arg-type]
    if dtype == pl.Binary:
        return pl.List(pl.UInt8)
    zoned = isinstance(dtype, pl.Datetime) and dtype.time_zone
    return pl.Int64() if zoned or dtype in (pl.Duration, pl.Time) else dtype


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
    if isinstance(dtype, pl.BaseExtension):
        return _from_texts(texts, dtype.ext_storage()).ext.to(dtype)  # type: ignore[arg-type]
    if dtype == pl.Binary:
        return texts.str.decode("hex")
    if dtype == pl.Boolean:
        return texts.replace_strict({"true": True, "false": False}, return_dtype=pl.Boolean)
    if dtype == pl.Date:
        return texts.str.to_date("%Y-%m-%d")
    if dtype == pl.Time:
        return texts.str.to_time("%H:%M:%S%.f")
    if isinstance(dtype, pl.Duration):
        return _durations(texts, dtype)
    if isinstance(dtype, pl.Datetime):
        form = _MOMENT + ("%:z" if dtype.time_zone else "")
        return texts.str.to_datetime(form, time_unit=dtype.time_unit).cast(dtype)
    if dtype.is_nested():
        return texts.str.json_decode(_fit_for_json(dtype)).cast(dtype)
    return texts.cast(dtype)
