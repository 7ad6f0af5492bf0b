"""Numbers as people write them in cells."""

import re

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Floats, Indices, Mask
from clusterapp.tables import durations
from clusterapp.tables.durations import DURATION, SECONDS
from clusterapp.tables.units import FOOTNOTE, SIGN, unit_name, units_of_tails

# Lower case, without surrounding space.
MISSING_MARKS = (
    *("", "na", "n/a", "n.a.", "n.a", "n/d", "n.d.", "nd", "nan", "-nan", "<na>", "null", "none"),
    *("nil", "missing", "\\n", "?", ".", "..", "...", "…", "-", "--", "---", "–", "—", "−", ":"),
    *("#n/a", "#na", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#nv", "k.a."),
    *("н/д", "н.д.", "нд", "нет данных", "#н/д", "#дел/0!", "#знач!", "#число!", "#ссылка!"),
)
_MISSING = frozenset(MISSING_MARKS)
NOTED_GAP = r":\s*(?:[a-z]{1,4}|@C)|\.[a-z]"
"""A gap that says why: Eurostat's `: c`, or Stata's `.a`."""
_ANY_GAP = rf"^\s*(?:(?i:{'|'.join(map(pl.escape_regex, MISSING_MARKS))})|{NOTED_GAP})\s*$"
_GAP = "[ \u00a0\u202f\u2009'’]"
_OTHER_DIGITS = dict(
    zip(
        "０１２３４５６７８９٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹．，－＋％：٫٬",
        "0123456789" * 3 + ".,-+%:.'",
        strict=True,
    )
)
_LEAD = rf"^(?:[-+−–‒(*\s]|{SIGN})*[.,]?"
_MAYBE_NUMBER = rf"^(?:[-+−–‒－＋(*.,．\s]|{SIGN}|PT?)*\d"
_SIGNED = rf"{_LEAD}[0-9](?:[-+−–‒)0-9.,'’\s]|[eE][-+−]?[0-9]|{SIGN})*$"
_HEAD = rf"{_LEAD}[0-9](?:[0-9.,'’\s]*[0-9])?(?:[eE][-+]?[0-9]+)?\)?"
_TAIL = r"\s*(?:[\p{L}\p{Sc}%‰°℃℉][\p{L}\p{Sc}°/.·^]{0,14}[23]?(?:\s\p{L}{1,4}\.?)?)?"
_TAILED = rf"{_HEAD}{_TAIL}(?:\s|{FOOTNOTE})*$"
_MOST_TAILS = 300
_SLICE = 50_000  # Rows between two chances to cancel.
_TEXT = pl.col("text")


def other_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def missing_mask(texts: pl.Series) -> Mask:
    return texts.fill_null("").str.contains(_ANY_GAP).to_numpy()


def could_be_number(text: str) -> bool:
    """A quick look at one cell, in which a stray quote may stand: a number, or a gap."""
    text = text.strip('" \t').lower()
    return text in _MISSING or bool(
        re.fullmatch(r"\W*+\d[\de\W]*+(?:[^\W\d]{1,5}+[\d\W]*+){0,3}", text)
    )


def more_than_numbers(texts: pl.Series) -> Mask:
    """The cells with anything besides a number's own digits and marks."""
    pattern = r"[^-+−–‒()0-9.,eE'’\s]|[eE](?:[^-+−0-9]|$)"
    return texts.str.contains(pattern).fill_null(False).to_numpy()


def has_tail(texts: pl.Series) -> Mask:
    """Of the cells that are numbers, those with a unit, a footnote mark or the colons of a time."""
    return ~_with_usual_digits(texts).str.contains(_SIGNED).fill_null(True).to_numpy()


def _with_usual_digits(texts: pl.Series) -> pl.Series:
    other = texts.str.contains(f"[{''.join(_OTHER_DIGITS)}]").any()
    return texts.str.replace_many(_OTHER_DIGITS) if other else texts


def bare(texts: pl.Series) -> pl.Series:
    """Without padding, sign, unit or footnote, and with the minus of a keyboard in front."""
    if not texts.str.contains(r"[^0-9.,+-]|-$").any():
        return texts
    texts = _with_usual_digits(texts)
    tailed = texts.str.contains(_TAILED) & ~texts.str.contains(_SIGNED)
    return _unsigned(texts.str.extract(_HEAD, 0).zip_with(tailed.fill_null(False), texts))


def _unsigned(texts: pl.Series) -> pl.Series:
    if not texts.str.contains(r"[^0-9.,+-]|-$").any():
        return texts
    return (
        texts.str.strip_chars()
        .str.strip_chars_start("*")
        .str.replace_all("[−–‒]", "-")
        .str.replace(rf"^([-+(]?)\s*{SIGN}\s*", "${1}")
        .str.replace(rf"\s*{SIGN}(\)?)$", "${1}")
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

    `texts` are cells of one column. `units` holds the units that its other cells have, and gains
    those of these. Nothing is converted, except that times in several units become seconds.
    """
    values = _plain_numbers(texts, decimal)
    finite = np.isfinite(values)
    if finite.all():
        return values, np.empty(0, np.int64)
    values = np.where(finite, values, np.nan)
    unread = np.flatnonzero(~finite & texts.is_not_null().to_numpy())
    reader = _CellReader(values, decimal, set() if units is None else units)
    words = [unread[:0]]
    for start in range(0, len(unread), _SLICE):
        activity.checkpoint()
        rows = unread[start : start + _SLICE]
        rest = texts.gather(rows)
        if len(rest) < 1000 and {text.lower() for text in rest.to_list()} <= _MISSING:
            continue  # The usual few gaps; a wide table has thousands of such columns.
        reader.read(rows, rest)
        words.append(rows[np.isnan(values[rows]) & ~missing_mask(rest)])
    with np.errstate(over="ignore", invalid="ignore"):
        reader.finish()
    values[np.isinf(values)] = np.nan
    strays = np.concatenate(words)
    return values, strays[np.isnan(values[strays])]


def units_of(texts: pl.Series, decimal: str) -> set[str]:
    """The units of a column, by which `parse_numbers` reads further cells of it."""
    units: set[str] = set()
    parse_numbers(texts.drop_nulls()[:5_000], decimal, units)
    return units


class _CellReader:
    """Fills in `values` for the cells that are not just digits.

    What a tail or a colon means depends on the whole column, so those wait for `finish`.
    """

    def __init__(self, values: Floats, decimal: str, units: set[str]) -> None:
        self._values, self._decimal, self._units = values, decimal, units
        self._tailed: list[pl.DataFrame] = []
        self._timed: list[tuple[Indices, Floats]] = []

    def read(self, rows: Indices, texts: pl.Series) -> None:
        likely = texts.str.contains(_MAYBE_NUMBER)
        if not likely.any():
            return
        rows, texts = rows[likely.to_numpy()], _with_usual_digits(texts.filter(likely))
        signed = texts.str.contains(_SIGNED)
        if signed.any():
            self._values[rows[signed.to_numpy()]] = self._numbers(texts.filter(signed))
            rows, texts = rows[~signed.to_numpy()], texts.filter(~signed)
        texts = texts.str.strip_chars()
        if (timed := texts.str.contains(durations.PATTERN)).any():
            self._timed.append((rows[timed.to_numpy()], durations.seconds(texts.filter(timed))))
        # 10⁵ has no footnote.
        tailed = texts.str.contains(_TAILED) & ~timed & ~texts.str.contains("^10[²³⁴-⁹]")
        if tailed.any():
            texts = texts.filter(tailed)
            heads = texts.str.extract(_HEAD, 0)
            found = {"row": rows[tailed.to_numpy()], "tail": texts.str.strip_prefix(heads)}
            self._tailed.append(pl.DataFrame(found | {"value": self._numbers(heads)}))

    def _numbers(self, texts: pl.Series) -> Floats:
        digits = _unsigned(texts)
        found = _plain_numbers(digits, self._decimal).copy()
        if (rest := np.isnan(found)).any():
            frame = digits.filter(rest).to_frame("text")
            found[rest] = frame.select(_number_of(self._decimal)).to_series().to_numpy()
        if digits is not texts:
            signs = texts.filter(np.isfinite(found)).str.extract(SIGN, 0).drop_nulls().unique()
            self._units.update(unit_name(sign) for sign in signs)
        return np.where(np.isfinite(found), found, np.nan)

    def finish(self) -> None:
        if not (self._tailed or self._timed):
            return
        plain = self._values[np.abs(self._values) > 0]
        timed = sum(len(rows) for rows, _ in self._timed)
        # Among plain numbers 12:30 is a slip, unless they are the times of under a minute.
        if not self._units & {DURATION, *SECONDS} and len(plain) > timed and plain.max() >= 60:
            self._timed = []
        rows, names = self._read_tails(plain)
        found = set(names.unique()) - {""} | ({DURATION} if self._timed else set())
        times = (found | self._units) & {DURATION, *SECONDS}
        one = 1.0
        if len(times) > 1:
            target = min(self._units & times, default=DURATION)
            one, found = SECONDS.get(target, 1), found - times | {target}
            factors = {name: SECONDS[name] / one for name in times - {DURATION}}
            self._values[rows] *= names.replace_strict(
                factors, default=1.0, return_dtype=pl.Float64
            ).to_numpy()
        for rows, seconds in self._timed:
            self._values[rows] = seconds / one
        self._units |= found

    def _read_tails(self, plain: Floats) -> tuple[Indices, pl.Series]:
        """The rows whose tail leaves them numbers, and the unit of each."""
        if not self._tailed:
            return np.empty(0, np.int64), pl.Series(dtype=pl.String)
        cells = pl.concat(self._tailed).filter(pl.col("value").is_not_nan())
        counts = cells.group_by("tail").len().sort("len", "tail", descending=True)
        values = np.append(plain, cells["value"].to_numpy())
        fractions, large = bool((values % 1).any()), bool((values >= 10_000).any())
        tails = dict(counts.head(_MOST_TAILS).iter_rows())
        # Beside durations, `20 s` and `2 d` are no flags.
        known = self._units | ({DURATION} if self._timed else set())
        names = units_of_tails(tails, known, bare=len(plain), fractions=fractions, large=large)
        cells = cells.filter(pl.col("tail").is_in(list(names)))
        rows = cells["row"].to_numpy()
        self._values[rows] = cells["value"].to_numpy()
        return rows, cells["tail"].replace(names)


def number_texts(values: Floats, decimal: str) -> pl.Series:
    """The shortest texts that read back as `values`; null for NaN."""
    texts = pl.Series(values + 0.0, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
    return texts if decimal == "." else texts.str.replace(".", decimal, literal=True)
