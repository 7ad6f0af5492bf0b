"""Numbers that stand for a gap, such as 9999 or -200."""

import re

import numpy as np

from clusterapp import activity
from clusterapp.arrays import Floats
from clusterapp.tables.roles import Code
from clusterapp.tables.sampling import distinct, included_sample, sorted_numbers
from clusterapp.tables.table import Column, Table
from clusterapp.tables.threads import side_by_side

_NINES = re.compile(r"-?9+(?:\.9+)?")
_ROUND_NEGATIVE = re.compile(r"-(?:[1-9]0*|9+(?:\.9+)?|([78])\1+)")
_MOST_CODES = 4
_FEW_VALUES = 7
_LEAST_ROWS = 12


def find_missing_codes(table: Table) -> dict[str, tuple[Code, ...]]:
    """For each column, the codes that its file declares and those that its values show."""
    rows = included_sample(table.excluded)
    numbers = [c for c in table.columns if c.values is not None and c.missing < table.n_rows]
    own = dict(side_by_side(lambda c: (c.name, _own_codes(c, rows)), numbers, table.n_rows))
    known = {code for codes in own.values() for code in codes}
    found: dict[str, tuple[Code, ...]] = {c.name: c.declared.missing_codes for c in table.columns}
    for column in numbers:
        codes = own[column.name]
        for code in sorted(known - {*codes}, key=abs, reverse=True):
            if _lies_outside(code, column, codes, rows):
                codes.append(code)
        found[column.name] = tuple(dict.fromkeys([*found[column.name], *sorted(codes)]))
    return found


def _looks_like(pattern: re.Pattern[str], value: float) -> bool:
    return bool(pattern.fullmatch(f"{value:.15g}"))


def _rest(column: Column, codes: list[float], rows: np.ndarray) -> Floats:
    """A sorted sample of the other values, with the least and the greatest of them all."""
    activity.checkpoint()
    assert column.values is not None
    other = np.isin(column.values, codes, invert=True)
    low = np.fmin.reduce(column.values, where=other, initial=np.nan)
    high = np.fmax.reduce(column.values, where=other, initial=np.nan)
    return sorted_numbers(np.append(column.values[rows][other[rows]], [low, high]))


def _own_codes(column: Column, rows: np.ndarray) -> list[float]:
    """Only an end of the range can be one, so most columns are never searched."""
    assert column.values is not None
    values, codes = column.values, list[float]()
    low, high = column.extent
    if _looks_like(_ROUND_NEGATIVE, low):
        codes += _round_negatives(column, rows)
    for end, side in ((high, -1), (low, 0)):
        while _looks_like(_NINES, end) and end not in codes and len(codes) < _MOST_CODES:
            # Surveys put Refused and Don't know just under the nines: 97 and 98, or 77 and 88.
            kin = (end - 1, end - 2, end / 9 * 8, end / 9 * 7) if end % 1 == 0 and end > 0 else ()
            counts = {code: np.count_nonzero(values == code) for code in (end, *kin)}
            group = [code for code, count in counts.items() if count]
            rest = _rest(column, [*codes, *group], rows)
            if max(counts.values()) < 2 or not _far_beyond(min(group), rest):
                break
            codes += group
            end = float(rest[side])
    return codes


def _round_negatives(column: Column, rows: np.ndarray) -> list[float]:
    """The negative values, if they are a few round ones that the others do not run down to."""
    assert column.values is not None
    if len(np.unique(column.values[rows].clip(max=0), equal_nan=True)) > _MOST_CODES + 2:
        return []
    negatives, counts = np.unique(column.values[column.values < 0], return_counts=True)
    codes = negatives.tolist()
    if len(codes) > _MOST_CODES or not all(_looks_like(_ROUND_NEGATIVE, code) for code in codes):
        return []
    rest = _rest(column, codes, rows)
    steps = distinct(rest)
    if len(steps) < 2 or -codes[0] == rest[-1]:  # A scale from -2 to 2 is not outside itself.
        return []
    if _may_be_a_level(codes[0], rest):
        return []
    lowest_share = np.searchsorted(rest, steps[0], "right") / len(rows)
    heaped = counts[-1] >= 10 and counts[-1] / len(column.values) > 3 * lowest_share
    return negatives[counts > 1].tolist() if heaped or _apart(codes[-1], steps) else []


def _may_be_a_level(code: float, rest: Floats) -> bool:
    """Beside a handful of points, or a few tariffs or time zones, a short number is one more."""
    if abs(code) >= 1_000:
        return False
    steps = distinct(rest)
    if len(steps) > min(_FEW_VALUES, len(rest) / 3):
        return len(rest) < _LEAST_ROWS and abs(code) < 100
    like_answers = steps[-1] <= 11 and (steps[0] >= 1 or (np.diff(steps) == 1).all())
    return not like_answers or len(rest) < _LEAST_ROWS


def _apart(code: float, steps: Floats) -> bool:
    """Whether it lies beyond the distinct values, and is not just the next of them."""
    if len(steps) < 2 or steps[0] <= code <= steps[-1]:
        return False
    near = steps[:6] if code < steps[0] else steps[-6:]
    return bool(np.abs(near - code).min() >= 2 * np.median(np.diff(near)))


def _far_beyond(code: float, rest: Floats) -> bool:
    steps = distinct(rest)
    if not _apart(code, steps):
        return False
    if _may_be_a_level(code, rest):
        return False
    # Prices end in nines too.
    if np.isin((np.abs(steps) * 100).round() % 1000 // 10, (90, 99)).mean() > 0.5 or (
        np.isclose(steps % 1, 0.99).mean() > 0.5
    ):
        return False
    # A 9 is a code beside many answers from 1 to 5, but not in the thin tail of a count.
    if abs(code) < 10 and (len(rest) < 20 or len(steps) > 6 or (rest == rest[-1]).mean() < 0.05):
        return False
    return bool(max(code - rest[-1], rest[0] - code) >= 0.75 * (rest[-1] - rest[0]))


def _lies_outside(code: float, column: Column, codes: list[float], rows: np.ndarray) -> bool:
    """Whether a code of another column is one here too."""
    assert column.values is not None
    if not (code in column.extent or (codes and (column.values == code).any())):
        return False
    steps = distinct(_rest(column, [*codes, code], rows))
    below_counts = len(steps) > 1 and code < 0 <= steps[0] and steps[-1] != -code
    return bool(below_counts) or _apart(code, steps)
