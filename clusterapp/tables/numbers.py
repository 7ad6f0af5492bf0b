"""Numbers as people write them in cells."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from clusterapp.arrays import Floats, Indices

# Lower case, without surrounding space.
MISSING_MARKS = (
    *("", "na", "n/a", "n.a.", "n.a", "n/d", "n.d.", "nd", "nan", "-nan", "<na>", "null", "none"),
    *("nil", "missing", "\\n", "?", ".", "..", "...", "…", "-", "--", "---", "–", "—", "−"),
    *("#n/a", "#na", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#nv", "k.a."),
    *("н/д", "н.д.", "нд", "нет данных", "#н/д", "#дел/0!", "#знач!", "#число!", "#ссылка!"),
)
_UNIT = r"(?:[%‰\p{Sc}]|(?:US|R|A|C)\$|USD|EUR|GBP|CHF|RUB|руб\.?|р\.)"
_SPACE_GROUP = r"[\s'’]"


def other_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def is_missing(texts: pl.Expr) -> pl.Expr:
    return texts.fill_null("").str.strip_chars().str.to_lowercase().is_in(MISSING_MARKS)


def bare(texts: pl.Expr) -> pl.Expr:
    """Without padding, currency or percent sign, and with the minus of a keyboard in front."""
    return (
        texts.str.strip_chars()
        .str.replace_all("[−–‒]", "-")
        .str.replace(rf"^([-+(]?)\s*{_UNIT}\s*", "${1}")
        .str.replace(rf"\s*{_UNIT}(\)?)$", "${1}")
        .str.replace(r"^(?:\((\d.*)\)|(\d[\d.,]*)-)$", "-${1}${2}")
    )


def number_of(texts: pl.Expr, decimal: str) -> pl.Expr:
    """The value of each `bare` text, or null. `decimal` settles `1,234` and `1.234`."""
    result = texts.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    for mark in ".,":
        other = f"[{other_mark(mark)}]"
        # Under the other convention, only what cannot be a plain decimal is a grouped number.
        sure = "" if mark == decimal else rf"|^[-+]?\d+{other}\d+$"
        grouped = texts.str.contains(
            rf"^[-+]?[1-9]\d{{0,2}}(?:(?:{other}\d{{3}})+|(?:{_SPACE_GROUP}\d{{3}})+"
            rf"|(?:{other}\d\d)+{other}\d{{3}})(?:[{mark}]\d*)?$"
        ) & ~texts.str.contains(f"^${sure}")
        digits = texts.str.replace_all(f"{other}|{_SPACE_GROUP}", "")
        value = digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        result = pl.when(grouped).then(value).otherwise(result)
    return result


def plain_numbers(texts: pl.Series, decimal: str) -> pl.Series:
    """The quick reading: null unless a cell is just digits with the decimal mark."""
    if decimal == ",":
        dotted = texts.str.contains(".", literal=True)
        texts = texts.str.replace(",", ".", literal=True)
        if dotted.any():
            texts = texts.set(dotted.fill_null(False), None)
    return texts.cast(pl.Float64, strict=False)


def parse_numbers(
    texts: pl.Series, decimal: str, plain: pl.Series | None = None
) -> tuple[Floats, Indices]:
    """The values (NaN where there is none), and the rows that hold words or infinities.

    `plain` is `plain_numbers(texts, decimal)`, for a caller that already has it.
    """
    values = (plain_numbers(texts, decimal) if plain is None else plain).to_numpy()
    finite = np.isfinite(values)
    if finite.all():
        return values, np.empty(0, np.int64)
    rows = np.flatnonzero(~finite)
    values = np.where(finite, values, np.nan)
    rows = rows[texts.gather(rows).is_not_null().to_numpy()]
    if not len(rows):
        return values, rows
    text = pl.col("text")
    rest = (
        pl.LazyFrame({"text": texts.gather(rows), "row": rows})
        .filter(~is_missing(text))
        .with_columns(bare(text))
        .select("row", value=number_of(text, decimal))
        .collect()
    )
    rows, found = rest["row"].to_numpy(), rest["value"].to_numpy()
    usable = np.isfinite(found)
    values[rows[usable]] = found[usable]
    return values, rows[~usable]


def number_texts(values: Iterable[float], decimal: str) -> list[str | None]:
    """The shortest texts that read back as `values`; None for NaN."""
    return [
        None
        if value != value
        else repr(float(value) + 0.0).removesuffix(".0").replace(".", decimal)
        for value in values
    ]
