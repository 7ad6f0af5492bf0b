"""Compensated summation of rows, and the means and errors of clusters.

The *totals* of a cluster are one row: each column's sum, each sum's rounding error, and the count.
Carrying the error lets rows join and leave in any order without drift, even among timestamps.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2, Norm
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import frozen, squared_distance

_SPLITTER = 2.0**27 + 1


def no_totals(clusters: int, columns: int) -> Floats:
    return np.zeros((clusters, 2 * columns + 1))


def sizes_of(totals: Floats) -> Indices:
    return totals[:, -1].astype(np.int64)


@inline
def _add(totals: Floats, cluster: int, column: int, columns: int, value: float) -> None:
    """Knuth's two-sum."""
    before = totals[cluster, column]
    after = before + value
    taken = after - before
    totals[cluster, column] = after
    totals[cluster, np.uint64(columns + column)] += (before - (after - taken)) + (value - taken)


@inline
def add_row(totals: Floats, cluster: int, points: Floats, row: int, sign: float) -> None:
    """Let a row join (`sign` 1) or leave (-1) a cluster."""
    columns = points.shape[1]
    if columns == 2:
        _add(totals, cluster, 0, 2, sign * points[row, 0])
        _add(totals, cluster, 1, 2, sign * points[row, 1])
    else:
        for column in range(columns):
            _add(totals, cluster, column, columns, sign * points[row, column])
    totals[cluster, 2 * columns] += sign


@inline
def relabel(totals: Floats, labels: Labels, points: Floats, row: int, label: int) -> None:
    if labels[row] >= 0:
        add_row(totals, labels[row], points, row, -1.0)
    add_row(totals, label, points, row, 1.0)
    labels[row] = label


@inline
def _halves(value: float) -> tuple[float, float]:
    """Veltkamp's splitting: two parts so short that their products are exact."""
    scaled = _SPLITTER * value
    high = scaled - (scaled - value)
    return high, value - high


@inline
def mean_at(totals: Floats, cluster: int, column: int) -> float:
    """Correctly rounded, so that equal rows have themselves as their mean."""
    columns = totals.shape[1] // 2
    total, error = totals[cluster, column], totals[cluster, columns + column]
    count = totals[cluster, 2 * columns]
    mean = (total + error) / count
    # Dekker's product gives the remainder of that division exactly.
    product = mean * count
    (a, b), (c, d) = _halves(mean), _halves(count)
    remainder = (total - product) + error - (((a * c - product) + a * d + b * c) + b * d)
    return mean + remainder / count


@lean_kernel
def _divide(totals: Floats, means: Floats) -> None:
    for cluster in range(len(means)):
        for column in range(means.shape[1]):
            means[cluster, column] = mean_at(totals, cluster, column)


def means_of(totals: Floats) -> Floats:
    """(clusters, columns); NaN for an empty cluster."""
    means = np.empty((len(totals), totals.shape[1] // 2))
    _divide(totals, means)
    return means


@lean_kernel
def merge(totals: Floats, more: Floats) -> None:
    columns = totals.shape[1] // 2
    for cluster in range(len(more)):
        for column in range(columns):
            _add(totals, cluster, column, columns, more[cluster, column])
        for column in range(columns, 2 * columns + 1):
            totals[cluster, column] += more[cluster, column]


def gather(
    totals: Floats, work: Callable[[int, int, Floats], int | None], total: int, size: int
) -> int:
    """Add to `totals` what `work(start, stop, part)` puts in `part`, and sum what it returns."""
    if total <= size:
        return pool.map_chunks(lambda start, stop: work(start, stop, totals), total, size)[0] or 0

    def chunk(first: int, start: int, stop: int) -> tuple[Floats, int]:
        part = np.zeros(totals.shape)
        return part, work(first + start, first + stop, part) or 0

    # In waves, so that the parts in memory stay few when there are many clusters.
    wave = size * max(8, (1 << 22) // max(totals.size, 1))
    returned = 0
    for first in range(0, total, wave):
        for part, amount in pool.map_chunks(partial(chunk, first), min(wave, total - first), size):
            merge(totals, part)
            returned += amount
    return returned


def _pass_chunk(points: Floats) -> int:
    return pool.chunk_size(2 * points.shape[1] + 12)


@lean_kernel
def _add_rows(points: Floats, labels: Labels, totals: Floats) -> None:
    for row in range(len(points)):
        if labels[row] >= 0:
            add_row(totals, labels[row], points, row, 1.0)


def cluster_totals(points: Floats, labels: Labels, clusters: int) -> Floats:
    points, totals = frozen(points), no_totals(clusters, points.shape[1])
    gather(
        totals,
        lambda start, stop, part: _add_rows(points[start:stop], labels[start:stop], part),
        len(points),
        _pass_chunk(points),
    )
    return totals


@lean_kernel
def _measure(
    points: Floats, labels: Labels, centers: Floats, distances: Floats, errors: Floats, norm: Norm
) -> None:
    for row in range(len(points)):
        label, square = labels[row], np.nan
        if label >= 0:
            square = squared_distance(points, row, centers, label, norm)
            errors[label] += square
        if len(distances):
            distances[row] = square
    for row in range(len(distances)):
        distances[row] = math.sqrt(distances[row])


def cluster_errors(
    points: Floats,
    labels: Labels,
    centers: Floats,
    distances: Floats | None = None,
    norm: Norm = L2,
) -> Floats:
    """Each cluster's sum of squared distances to its centre. Fills `distances`, row by row."""
    points, centers = frozen(points), frozen(centers)
    wanted = np.empty(0) if distances is None else distances

    def chunk(start: int, stop: int) -> Floats:
        errors = np.zeros(len(centers))
        _measure(points[start:stop], labels[start:stop], centers, wanted[start:stop], errors, norm)
        return errors

    return pool.sum_chunks(chunk, len(points), _pass_chunk(points))


@lean_kernel
def _add_spreads(
    points: Floats, labels: Labels, centers: Floats, terms: Floats, totals: Floats
) -> None:
    columns = points.shape[1]
    for row in range(len(points)):
        label, square = labels[row], 0.0
        for column in range(columns):
            gap = points[row, column] - centers[label, column]
            terms[0, column] = gap * gap
            square += gap * gap
        terms[0, columns] = math.sqrt(square)
        add_row(totals, label, terms, 0, 1.0)


def cluster_spreads(points: Floats, labels: Labels, means: Floats) -> tuple[Floats, Floats]:
    """Each cluster's standard deviation in each column, and its mean distance to its mean."""
    width = points.shape[1] + 1
    totals = no_totals(len(means), width)

    def chunk(start: int, stop: int, part: Floats) -> None:
        _add_spreads(points[start:stop], labels[start:stop], means, np.empty((1, width)), part)

    gather(totals, chunk, len(points), _pass_chunk(points))
    spreads = means_of(totals)
    return np.sqrt(spreads[:, :-1]), spreads[:, -1]
