"""Rows that sum up other rows, and would be far outliers among them."""

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Floats, Indices, Mask
from clusterapp.tables.table import Column

_SUM = r"(?i)\b(?:(?:sub)?totals?|sum|summe|gesamt|итого?|всего|сумма)\b"
_MEAN = r"(?i)^\W*(?:mean|average|avg|mittelwert|среднее)\W*$"
_SEARCHED_CELLS = 500_000  # A larger table is searched only at its ends.
_END_ROWS = 5
_MOST_ROWS = 2_000


def summary_rows(cells: pl.DataFrame, columns: list[Column]) -> Indices:
    """The rows whose label says that they are totals or means, and whose figures bear it out.

    A total may be that of all other rows, or of the group above it. The last row needs no label
    if it holds the sum of every column.
    """
    numbers = [column.values for column in columns if column.values is not None]
    labels = pl.DataFrame(
        [cells.to_series(i) for i, c in enumerate(columns) if c.values is None or len(c.strays)]
    )
    sums, means = _labelled(labels, _SUM), _labelled(labels, _MEAN)
    if cells.height < 3 or not numbers or len(sums) + len(means) > _MOST_ROWS:
        return sums[:0]
    if not len(sums) + len(means):
        unnamed = not labels.width or any(not (cell or "").strip() for cell in labels.row(-1))
        enough = cells.height > 4 and len(numbers) > 1
        bare = unnamed and enough and all(_ends_in_its_sum(values) for values in numbers)
        return np.array([cells.height - 1] if bare else [], np.int64)
    rows = np.union1d(sums, means)
    is_sum, found = np.isin(rows, sums), np.zeros(len(rows), bool)
    for values in numbers:
        activity.checkpoint()
        others = values.copy()
        others[rows] = np.nan
        with np.errstate(over="ignore", invalid="ignore"):
            running = np.nancumsum(others)
            mean = running[-1] / np.count_nonzero(~np.isnan(others))
            found |= _agree(values[rows], np.where(is_sum, running[-1], mean))
            subtotals = is_sum & _agree(values[rows], np.diff(running[rows], prepend=0))
        # One match may be chance: Total is also a name.
        if subtotals.sum() >= max(2, is_sum.sum() / 2):
            found |= subtotals
    return rows[found]


def _agree(values: Floats, wanted: Floats) -> Mask:
    return np.isclose(wanted, values, rtol=1e-3, atol=0) & (wanted != 0)


def _labelled(labels: pl.DataFrame, pattern: str) -> Indices:
    rows = np.arange(labels.height if labels.width else 0)
    if labels.height * labels.width > _SEARCHED_CELLS:
        rows = np.union1d(rows[:_END_ROWS], rows[-_END_ROWS:])
        labels = labels[rows]
    if not len(rows):
        return rows
    found = pl.concat(labels.get_columns()).str.contains(pattern).fill_null(False)
    return rows[found.to_numpy().reshape(labels.width, -1).any(axis=0)]


def _ends_in_its_sum(values: Floats) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        others = values[:-1]
        total = np.nansum(others)
        return bool(np.isclose(total, values[-1], rtol=1e-9, atol=0) and (others > 0).sum() > 3)
