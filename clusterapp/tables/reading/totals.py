"""Rows that sum up other rows, and would be far outliers among them.

Arithmetic decides, in any language: a match counts as far as it is unlikely to come by chance.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Floats, Indices, Mask
from clusterapp.tables.reading.body import under_blank_lines
from clusterapp.tables.table import Column

_SUM = r"(?i)\b(?:(?:sub)?totals?|totale|sum|summe|gesamt|итого?|всего|сумма)\b"
_MEAN = r"(?i)^\W*(?:mean|average|avg|mittelwert|среднее)\W*$"
_SEARCHED_CELLS = 500_000  # A larger table is searched only at the ends of its blocks.
_END_ROWS = 5
_MOST_CANDIDATES = 500
_NESTED_BLOCKS = 8
_FEWEST_ROWS = 5
_CHANCE, _CHANCE_WITH_WORD = 1e-3, 0.2
_SMALL_ROWS, _SMALL_NUMBER = 12, 100


def summary_rows(cells: pl.DataFrame, columns: list[Column], lines: Indices) -> Indices:
    """The rows that hold the sums or means of the table, or of the block above them."""
    numbers = [c.values for c in columns if c.values is not None and c.extent[0] < c.extent[1]]
    if cells.height < 3 or not numbers:
        return np.empty(0, np.int64)
    labels = [
        cells.to_series(i) for i, c in enumerate(columns) if c.values is None or len(c.strays)
    ]
    ends, inner = _block_ends(numbers, lines), np.empty(0, np.int64)
    with np.errstate(all="ignore"):
        if cells.height * cells.width <= _SEARCHED_CELLS:
            inner, searched = _outsize_rows(numbers), np.arange(cells.height)
        else:
            searched = np.union1d(ends, np.r_[:_END_ROWS, -_END_ROWS:0] % cells.height)
        sums, means = _labelled(labels, searched, _SUM), _labelled(labels, searched, _MEAN)
        # Where many rows are called Average, it is a rating.
        means = means if len(means) <= len(ends) + len(sums) else means[:0]
        search = _Search(numbers, set(sums.tolist()), set(means.tolist()))
        for row in np.unique(np.concatenate([ends, inner, sums, means])).tolist():
            activity.checkpoint()
            search.judge(row, len(ends) if row in ends else cells.height)
            if row in ends:
                search.starts.append(row + 1)
        if 0 in sums:
            search.judge_top()
    return np.array(sorted(search.found), np.int64)


def _block_ends(numbers: list[Floats], lines: Indices) -> Indices:
    """The last row with a number, and the rows above blank lines."""
    tail = np.isnan([values[-50:] for values in numbers]).min(axis=0)
    last = len(lines) - 1 - int(tail[::-1].argmin())
    ends = under_blank_lines(lines) - 1
    double_spaced = 2 * len(ends) > len(lines)
    return np.union1d(ends[: 0 if double_spaced else _MOST_CANDIDATES], [last])


def _outsize_rows(numbers: list[Floats]) -> Indices:
    """The rows that are as large as the five above them together, in most columns."""
    values = np.array(numbers)
    sizes = np.nan_to_num(np.abs(values))
    above = sum(sizes[:, i : i - _FEWEST_ROWS] for i in range(_FEWEST_ROWS))
    outsize = (sizes[:, _FEWEST_ROWS:] >= 0.999 * above) & np.greater(above, 0)
    present = (~np.isnan(values[:, _FEWEST_ROWS:])).sum(axis=0)
    return np.flatnonzero(2 * outsize.sum(axis=0) > present)[:_MOST_CANDIDATES] + _FEWEST_ROWS


def _labelled(labels: list[pl.Series], rows: Indices, pattern: str) -> Indices:
    if not labels:
        return rows[:0]
    found = pl.concat([texts.gather(rows) for texts in labels]).str.contains(pattern)
    rows = rows[found.fill_null(False).to_numpy().reshape(len(labels), -1).any(axis=0)]
    return rows[-4 * _MOST_CANDIDATES :]


@dataclass(frozen=True)
class _Match:
    rows: int
    """How many rows are summed up."""
    has_sum: bool
    in_most_columns: bool
    chance: float
    """That a row of data would agree so well."""
    small: bool
    """A few small whole numbers, as typed points are."""


class _Search:
    """Goes down the table. A block starts at the top, under a blank line or under a total."""

    def __init__(self, numbers: list[Floats], sums: set[int], means: set[int]) -> None:
        self._numbers, self._sums, self._means = numbers, sums, means
        self._units = np.array([_last_digit(values) for values in numbers])
        self.found: list[int] = []
        self.starts = [0]
        self._reached = 0
        self._running = np.zeros((2, len(numbers)))
        self._running_at = {0: self._running}
        """Each column's sum and count above a row, without the totals."""

    def judge(self, row: int, tries: int) -> None:
        """`tries` is how many rows had the same chance to match."""
        starts = [start for start in {0, *self.starts[-_NESTED_BLOCKS:]} if start < row]
        for start in sorted(starts):
            self._run_to(start)
        self._run_to(row)
        for start in starts:
            match = self._match(row, start, row, self._running - self._running_at[start])
            if match and (_suffices(match, tries) or self._word_agrees(row, match)):
                self.found.append(row)
                self._reached = row + 1
                self.starts.append(row + 1)
                return

    def judge_top(self) -> None:
        """Statistical offices put the total first."""
        end = len(self._numbers[0])
        self._run_to(end)
        own = np.array([values[0] for values in self._numbers])
        rest = self._running - [np.nan_to_num(own), ~np.isnan(own)]
        if (match := self._match(0, 1, end, rest)) and self._word_agrees(0, match):
            self.found.append(0)

    def _word_agrees(self, row: int, match: _Match) -> bool:
        worded = self._sums if match.has_sum else self._means
        limit = _CHANCE_WITH_WORD if match.in_most_columns else _CHANCE
        enough = match.in_most_columns or match.rows > 2
        return row in worded and enough and match.chance * len(worded) < limit

    def _run_to(self, row: int) -> None:
        if row > self._reached:
            parts = [values[self._reached : row] for values in self._numbers]
            self._running = self._running + np.array(list(map(_sum_and_count, parts))).T
            self._reached = row
        self._running_at.setdefault(row, self._running)

    def _match(self, row: int, start: int, stop: int, totals: Floats) -> _Match | None:
        own = np.array([values[row] for values in self._numbers])
        sums, counts = totals
        half = 0.501 * self._units
        is_sum = np.abs(own - sums) <= np.maximum(half, 1e-3 * np.abs(sums))
        is_mean = np.abs(own - sums / counts) <= half
        chances = []
        agreeing: Mask = (is_sum | is_mean) & (own != 0) & (counts > 1)
        for column in np.flatnonzero(agreeing):
            block = np.delete(
                self._numbers[column][start:stop], [r - start for r in self.found if r >= start]
            )
            error = max(abs(own[column] - sums[column]) * is_sum[column], half[column])
            chances.append(_chance(own[column], error, block[~np.isnan(block)]))
        # Near the middle of a coarse scale, any row is the mean.
        sharp = 1 if row in self._means else 0.05
        telling = np.less(chances, np.where(is_sum[agreeing], 1, sharp))
        if not telling.any():
            return None
        matched, rows = own[agreeing][telling], int(counts[agreeing].max())
        whole = (self._units[agreeing] == 1).all() and np.abs(matched).max() < _SMALL_NUMBER
        return _Match(
            rows,
            bool(is_sum[agreeing][telling].any()),
            2 * len(matched) > int(np.count_nonzero(~np.isnan(own))),
            float(np.prod(chances)),
            bool(whole) and rows <= _SMALL_ROWS,
        )


def _suffices(match: _Match, tries: int) -> bool:
    strong = match.rows >= _FEWEST_ROWS and match.in_most_columns and not match.small
    return strong and match.chance * tries < _CHANCE


def _sum_and_count(values: Floats) -> tuple[float, int]:
    if np.isnan(total := values.sum()):
        values = values[~np.isnan(values)]
        total = values.sum()
    return total, len(values)


def _chance(value: float, error: float, others: Floats) -> float:
    """Roughly, that one more value like the `others` would come this near to `value`."""
    least, most = others.min(), others.max()
    even = min(2 * error / (max(most, value) - min(least, value) + error), 1)
    if not least <= value <= most:
        return even / len(others) ** 2
    return max(even, np.count_nonzero(np.abs(others - value) <= error) / len(others))


def _last_digit(values: Floats) -> float:
    """The unit to which a column is rounded, judged from its ends."""
    sample = np.nan_to_num(np.concatenate([values[:100], values[-100:]]))
    places = (p for p in range(9) if np.allclose(np.round(sample, p), sample, 1e-14, 0))
    return 10.0 ** -next(places, 9)
