"""Columns whose cells read as numbers, and are codes or lists of answers."""

import re

import polars as pl

from clusterapp.tables.numbers import missing_mask
from clusterapp.tables.table import Column

_EXPONENT = "^[0-9]+[Ee][0-9]+$"
_LIST = r"^\s*[0-9]{1,2}(?:[,;|] ?[0-9]{1,2})*\s*$"
_NUMBERED_ANSWER = r"^\s*[0-9]{1,2} ?[-–=.:)] ?\p{L}{2}"
_SAMPLE = 5_000
_MOST_OPTIONS = 30


def are_codes(texts: pl.Series, column: Column) -> bool:
    """`4E07` beside `1D03`, house numbers with 12A and 7b, or a scale with words at its ends."""
    top = texts.head(_SAMPLE)
    if not len(column.strays):
        like_wells = column.extent[1] >= 10 and "E" in (top[0] or "")
        return (
            like_wells
            and top.str.contains("^[0-9]+E[0-9]{2}$").all()
            and top.str.contains("E0", literal=True).any()
        )
    assert column.values is not None
    if column.extent[0] < 0 or (column.values[:_SAMPLE] % 1 > 0).any():
        return False
    strays = texts.gather(column.strays[:_SAMPLE])
    if column.extent[1] <= 10 and strays.str.contains(_NUMBERED_ANSWER).all():
        return True
    if top.str.contains(_EXPONENT).any():
        return strays.str.contains("^[0-9]+[A-Za-z][0-9A-Za-z]+$").any()
    # One such cell is a slip of the finger. A series of letters starts at A.
    lettered = strays.filter(strays.str.contains(r"^[0-9]+ ?\p{L}$"))
    several = lettered.n_unique() > 1 and 100 * len(lettered) >= min(len(texts), _SAMPLE)
    return several and lettered.str.contains("[AaАа]$").any()


def are_lists(texts: pl.Series, points_elsewhere: bool) -> bool:
    """Whether `1,2` means the answers 1 and 2. Options count from 1, and none is chosen twice."""
    given = texts.head(_SAMPLE)
    top = given.filter(given.str.contains(_LIST))
    if len(top) < 0.9 * (~missing_mask(given)).sum() or top.str.contains("[,;|]0[0-9]").any():
        return False
    answers = [tuple(map(int, re.findall("[0-9]+", text))) for text in top]
    lists = [each for each in answers if len(each) > 1]
    if not lists or any(len(set(each)) < len(each) for each in lists):
        return False
    if top.filter(top.str.contains(",.*,|[;|]|, ")).n_unique() > 1:
        return True  # No numbers are written so.
    chosen = {option for each in lists for option in each}
    alone = {each[0] for each in answers if len(each) == 1}
    last = max(chosen | alone)
    if 0 in chosen or last > _MOST_OPTIONS or len(chosen | alone) < 0.75 * last:
        return False
    if len(lists) < 4 or {each[-1] for each in lists} == {5}:  # Marks in steps of a half.
        return False
    ascending = all(each == tuple(sorted(each)) for each in lists)
    # Of true tenths, one in ten is whole, and the digits after the comma do not come alone.
    singles = 1 - len(lists) / len(answers)
    later_alone = sum(each[-1] in alone for each in lists) / len(lists)
    if singles >= 0.25 and later_alone >= 0.5 and (ascending or len(lists) >= 12):
        return True
    firsts = len({each[0] for each in lists})
    varied = firsts > 2 and len(set(lists)) > 5 and later_alone >= 0.5
    return ascending and (varied or (points_elsewhere and firsts > 1))
