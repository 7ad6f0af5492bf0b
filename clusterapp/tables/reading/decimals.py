"""Deciding whether a comma is a decimal mark or groups thousands."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Indices
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables.numbers import bare, other_mark

EITHER = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_SHOWS = {
    mark: rf"^[-+]?(?:[0-9][0-9\s'’{other}]*)?[{mark}][0-9]+(?:[eE][-+]?[0-9]+)?$"
    rf"|^[-+]?[0-9]{{1,3}}(?:[{other}][0-9]{{2,3}})+[{other}][0-9]{{3}}$"
    for mark, other in (".,", ",.")
}
_SAMPLE_CELLS = 8_000


class AmbiguousNumbers(InputError):
    """A number such as `1,234` that nothing in the file settles. `ReadOptions.decimal` does."""

    def __init__(self, doubt: str, value: str) -> None:
        advice = tr("Choose the decimal mark (--decimal . or --decimal ,).")
        super().__init__(f"{doubt} {advice}")
        self.doubt = doubt
        """The sentence that says where `value` is and what it can mean."""
        self.value = value

    def __reduce__(self) -> tuple[type["AmbiguousNumbers"], tuple[str, str]]:
        return type(self), (self.doubt, self.value)


@dataclass(frozen=True)
class Clues:
    """What one column says about its decimal mark."""

    dots: int = 0
    commas: int = 0
    """Cells that make sense only with that mark."""
    doubtful: int | None = None
    """The first row that makes sense with either."""

    @property
    def mark(self) -> str:
        return "" if not (self.dots or self.commas) else "," if self.commas > self.dots else "."


def true_numbers(texts: pl.Series) -> pl.Series:
    """Which cells of a workbook may be stored as numbers, and so say nothing about its locale."""
    plain = texts.cast(pl.Float64, strict=False).is_not_null()
    return plain & ~texts.str.contains(EITHER).fill_null(False)


def _clues(texts: pl.Series, n_columns: int, typed: bool) -> list[Clues]:
    """`texts` holds the columns one after another. In a `typed` file, a plain 1.5 shows nothing."""
    texts = bare(texts)
    if typed:
        texts = texts.set(true_numbers(texts), None)

    def matching(pattern: str) -> np.ndarray:
        return texts.str.contains(pattern).fill_null(False).to_numpy().reshape(n_columns, -1)

    either = matching(EITHER)
    dots, commas = ((matching(_SHOWS[mark]) & ~either).sum(axis=1) for mark in ".,")
    return [
        Clues(int(dot), int(comma), int(rows.argmax()) if rows.any() else None)
        for dot, comma, rows in zip(dots, commas, either, strict=True)
    ]


def top_clues(cells: pl.DataFrame, typed: bool) -> dict[str, Clues]:
    """From the top rows alone, which settle nearly every column."""
    top = cells[: max(_SAMPLE_CELLS // cells.width, 20)]
    clues = _clues(pl.concat(top.get_columns()), cells.width, typed)
    return dict(zip(cells.columns, clues, strict=True))


def all_clues(texts: pl.Series, typed: bool) -> Clues:
    rows = np.flatnonzero(texts.str.contains("[.,]").fill_null(False).to_numpy())
    doubtful = None
    for start in range(0, len(rows), 50_000):
        activity.checkpoint()
        some = rows[start : start + 50_000]
        [found] = _clues(texts.gather(some), 1, typed)
        if doubtful is None and found.doubtful is not None:
            doubtful = int(some[found.doubtful])
        if found.mark:
            return Clues(found.dots, found.commas, doubtful)
    return Clues(doubtful=doubtful)


def file_mark(marks: Iterable[str]) -> str:
    """The mark that all columns with a clue agree on, or ""."""
    found = set(marks) - {""}
    return found.pop() if len(found) == 1 else ""


def settle(texts: pl.Series, clues: Clues, elsewhere: str, separator: str, lines: Indices) -> str:
    """The mark of a column that has a doubtful cell. `elsewhere` is that of the other columns."""
    assert clues.doubtful is not None
    value = str(texts[clues.doubtful]).strip()
    digits = bare(texts[clues.doubtful : clues.doubtful + 1])[0]
    sign = digits[-4]
    if not (clues.dots and clues.commas):
        if clues.mark:
            return clues.mark
        if sign == "." and separator == ",":
            return "."
        sample = bare(texts.drop_nulls()[:50_000])
        # No number format drops the decimals of 950 and yet keeps the zeros of 1,200.
        hundreds = sample.str.contains("^[-+]?[1-9][0-9]{2}$").any()
        if hundreds and sample.str.contains("[.,][0-9]{2}0$").any():
            return other_mark(sign)
        if elsewhere:
            return elsewhere
        if sign == "." and separator != ";":
            return "."
        # Commas between cells go with decimal points, unless all values look like 1,234.
        if separator == "," and not sample.str.contains("^[-+]?[0-9],").all():
            return "."
    doubt = tr(
        "{value!r} in line {line} (column {column!r}) can mean {whole} or {fraction}.",
        value=value,
        line=lines[clues.doubtful],
        column=texts.name,
        whole=digits.replace(sign, ""),
        fraction=digits.replace(",", "."),
    )
    raise AmbiguousNumbers(doubt, value)
