"""Numbers as people write them in cells."""

import re

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Floats, Indices, Mask

# Lower case, without surrounding space.
MISSING_MARKS = (
    *("", "na", "n/a", "n.a.", "n.a", "n/d", "n.d.", "nd", "nan", "-nan", "<na>", "null", "none"),
    *("nil", "missing", "\\n", "?", ".", "..", "...", "…", "-", "--", "---", "–", "—", "−", ":"),
    *("#n/a", "#na", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#nv", "k.a."),
    *("н/д", "н.д.", "нд", "нет данных", "#н/д", "#дел/0!", "#знач!", "#число!", "#ссылка!"),
)
_MISSING = frozenset(MISSING_MARKS)
UNIT = r"(?:[%‰\p{Sc}]|(?:US|R|A|C)\$|USD|EUR|GBP|CHF|RUB|руб\.?|р\.)"
_SAME_UNIT = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "RUB": "₽", "руб": "₽", "р": "₽"}
_GAP = "[ \u00a0\u202f\u2009'’]"
_MAYBE_NUMBER = rf"^(?:[-+−–‒(\s]|{UNIT})*[.,]?[0-9](?:[-+−–‒)0-9.,eE'’\s]|{UNIT})*$"
_SLICE = 50_000  # Rows between two chances to cancel.
_TEXT = pl.col("text")


def other_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def is_missing(texts: pl.Expr) -> pl.Expr:
    return texts.fill_null("").str.strip_chars().str.to_lowercase().is_in(MISSING_MARKS)


def missing_mask(texts: pl.Series) -> Mask:
    return texts.to_frame("text").select(is_missing(_TEXT)).to_series().to_numpy()


def could_be_number(text: str) -> bool:
    """A quick look at one cell, in which a stray quote may stand: a number, or a gap."""
    text = text.strip('" \t').lower()
    return text in _MISSING or bool(re.fullmatch(r"\W*\d[\de\W]*", text))


def bare(texts: pl.Series) -> pl.Series:
    """Without padding, currency or percent sign, and with the minus of a keyboard in front."""
    if not texts.str.contains(r"[^0-9.,+-]|-$").any():
        return texts
    return (
        texts.str.strip_chars()
        .str.replace_all("[−–‒]", "-")
        .str.replace(rf"^([-+(]?)\s*{UNIT}\s*", "${1}")
        .str.replace(rf"\s*{UNIT}(\)?)$", "${1}")
        .str.replace(r"^(?:\(([0-9].*)\)|([0-9][0-9.,]*)-)$", "-${1}${2}")
    )


def _number_of(decimal: str) -> pl.Expr:
    """The value of a `bare` text under either convention. `decimal` settles only `1,234`."""

    def value(digits: pl.Expr) -> pl.Expr:
        return digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)

    result = value(_TEXT)
    for mark in ".,":
        group = f"[{other_mark(mark)}]"
        lakhs = r"|(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
        grouped = _TEXT.str.contains(
            rf"^[-+]?[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?:{_GAP}[0-9]{{3}})+{lakhs})"
            rf"(?:[{mark}][0-9]*)?$"
        )
        if mark != decimal:
            grouped &= ~_TEXT.str.contains(rf"^[-+]?[0-9]+{group}[0-9]+$")
        digits = _TEXT.str.replace_all(f"{group}|{_GAP}", "")
        result = pl.when(grouped).then(value(digits)).otherwise(result)
    return result


def _plain_numbers(texts: pl.Series, decimal: str) -> Floats:
    """The quick reading: NaN unless a cell is just digits with the decimal mark."""
    if decimal == ".":
        return texts.cast(pl.Float64, strict=False).to_numpy()
    dotted = texts.str.contains(".", literal=True).fill_null(False).to_numpy()
    values = _plain_numbers(texts.str.replace(",", ".", literal=True), ".")
    return np.where(dotted, np.nan, values) if dotted.any() else values


def parse_numbers(
    texts: pl.Series, decimal: str, units: set[str] | None = None
) -> tuple[Floats, Indices]:
    """The values (NaN where there is none), and the rows that hold words or infinities.

    The currency and percent signs that were passed over are added to `units`.
    """
    values = _plain_numbers(texts, decimal)
    finite = np.isfinite(values)
    if finite.all():
        return values, np.empty(0, np.int64)
    values = np.where(finite, values, np.nan)
    unread = np.flatnonzero(~finite & texts.is_not_null().to_numpy())
    strays = [unread[:0]]
    for start in range(0, len(unread), _SLICE):
        activity.checkpoint()
        rows = unread[start : start + _SLICE]
        rest = texts.gather(rows)
        if len(rest) < 1000 and {text.lower() for text in rest.to_list()} <= _MISSING:
            continue  # The usual few gaps; a wide table has thousands of such columns.
        likely = rest.str.contains(_MAYBE_NUMBER)
        if likely.any():
            frame = bare(rest.filter(likely)).to_frame("text")
            found = frame.select(_number_of(decimal)).to_series().to_numpy()
            values[rows[likely.to_numpy()]] = np.where(np.isfinite(found), found, np.nan)
            if units is not None:
                signs = rest.filter(likely).str.extract(UNIT, 0).drop_nulls().unique()
                units.update(_SAME_UNIT.get(sign.rstrip("."), sign) for sign in signs)
        strays.append(rows[np.isnan(values[rows]) & ~missing_mask(rest)])
    return values, np.concatenate(strays)


def number_texts(values: Floats, decimal: str) -> pl.Series:
    """The shortest texts that read back as `values`; null for NaN."""
    texts = pl.Series(values + 0.0, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
    return texts if decimal == "." else texts.str.replace(".", decimal, literal=True)
