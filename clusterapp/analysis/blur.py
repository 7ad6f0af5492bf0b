"""The rows as the judge sees them: with no gaps that only come from how values are recorded."""

import math

import numpy as np

from clusterapp.arrays import Floats, Indices
from clusterapp.distance import L2, Norm
from clusterapp.geometry.duplicates import duplicates

_WIDEST_STEP = 3
"""Times the usual step between a column's values. A wider gap is real."""
_FEW_ROWS = 30
_NARROW_COLUMNS = 48


def blurred(points: Floats, norm: Norm) -> tuple[Indices, Floats]:
    """The rows that tell of the density, and their points, distinct, centred and of unit size."""
    points = points - np.median(points, axis=0)
    points /= np.abs(points).max() or 1.0
    columns = [np.unique(each, return_inverse=True) for each in points.T]
    counts = [len(values) for values, _ in columns]
    rows = duplicates(points)[0]
    # Equal rows are chance among few values, and copies where one column alone tells rows apart.
    copies = len(columns) > 1 and 2 * max(counts) >= len(rows)
    if not copies or len(rows) < _FEW_ROWS:
        rows = np.arange(len(points))
    noise = np.random.default_rng(0).standard_normal((len(columns), len(rows)))
    widths = _widths(points, counts)
    points = points[rows]
    for column, (values, places) in enumerate(columns):
        if len(values) > 1:
            spreads = _half_steps(values) * (np.bincount(places[rows]) > 1)
            points[:, column] += noise[column] * spreads[places[rows]] * widths[column]
    points = _narrowed(points, norm)
    distinct = duplicates(points)[0]
    return rows[distinct], points[distinct]


def _half_steps(values: Floats) -> Floats:
    """Gaussians this wide about each value add up to a density with no dip between values."""
    steps = np.diff(values)
    steps = np.minimum(steps, _WIDEST_STEP * np.quantile(steps, 0.5, method="lower"))
    return (np.append(steps[0], steps) + np.append(steps, steps[-1])) / 4


def _widths(points: Floats, counts: list[int]) -> Floats:
    """Two levels of a category differ in two of its flags, so their step is √2 times as long."""
    flags, widths = np.flatnonzero(np.equal(counts, 2)), np.ones(len(counts))
    raised = (points[:, flags] == points[:, flags].max(axis=0)).astype(np.float32)
    widths[flags[(raised.T @ raised == 0).any(axis=1)]] = math.sqrt(2)
    return widths


def _narrowed(points: Floats, norm: Norm) -> Floats:
    """A random projection (Johnson-Lindenstrauss): about the same distances, in fewer columns."""
    # It would not keep Manhattan distances.
    if (width := points.shape[1]) <= 2 * _NARROW_COLUMNS or norm is not L2:
        return points
    return points @ np.random.default_rng(0).standard_normal((width, _NARROW_COLUMNS))
