"""One pass of EM over the rows: their probabilities, and the sums that give the next mixture.

Rows are taken a tile at a time and transposed, so that every inner loop runs on vectors.
"""

import math
from typing import NamedTuple

import numpy as np

from clusterapp.arrays import Floats, Labels
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import inline, kernel, loose_inline
from clusterapp.geometry.distance import frozen

_TILE = 128
_NEGLIGIBLE = -40.0
"""The logarithm of a probability that is lost in rounding beside 1."""
_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_SUMS_AT_ONCE = 1 << 22


class Gaussians(NamedTuple):
    means: Floats
    whiteners: Floats
    """(clusters, columns, columns) the inverse of each covariance's Cholesky factor."""
    peaks: Floats
    """The logarithm of each weight times its density at the mean."""
    full: bool
    """Else the whiteners are diagonal."""


class Memberships(NamedTuple):
    labels: Labels
    """The most probable cluster of each row."""
    probabilities: Floats
    """(rows, 1) of that cluster, or (rows, clusters) of all."""
    logs: Floats
    """The logarithm of that cluster's weighted density there."""
    log_likelihood: float
    """The mean over the rows."""


_UNWANTED = Memberships(np.empty(0, np.int32), np.empty((0, 0)), np.empty(0), 0.0)


def _chunk(gaussians: Gaussians) -> int:
    clusters, columns = gaussians.means.shape
    cost = clusters * (columns * (columns if gaussians.full else 2) + 32) / 8
    return _TILE * pool.chunk_size(_TILE * cost)


def memberships(points: Floats, gaussians: Gaussians, of_all: bool = False) -> Memberships:
    points, labels = frozen(points), np.empty(len(points), np.int32)
    table = np.empty((len(points), len(gaussians.means) if of_all else 1))
    logs, no_sums = np.empty(len(points)), np.empty((0, 0, 0))

    def work(start: int, stop: int) -> float:
        found = Memberships(labels[start:stop], table[start:stop], logs[start:stop], 0.0)
        return _pass(points[start:stop], gaussians, _UNWANTED.labels, no_sums, found)

    total = pool.sum_chunks(work, len(points), _chunk(gaussians))
    return Memberships(labels, table, logs, total / max(len(points), 1))


def weighted_sums(
    points: Floats, gaussians: Gaussians, labels: Labels | None = None
) -> tuple[Floats, float]:
    """The sums for the M step, and the mean log-likelihood. `labels` replace the probabilities.

    Each cluster has the lower triangle of Σ p·z·zᵀ, where z is a row less the mean, and then 1.
    """
    clusters, columns = gaussians.means.shape
    points, sums, total = frozen(points), np.zeros((clusters, columns + 1, columns + 1)), 0.0

    def work(start: int, stop: int) -> tuple[Floats, float]:
        part, rows = np.zeros(sums.shape), slice(first + start, first + stop)
        given = _UNWANTED.labels if labels is None else labels[rows]
        return part, _pass(points[rows], gaussians, given, part, _UNWANTED)

    # In waves, so that the parts in memory stay few.
    size = _chunk(gaussians)
    wave = size * max(4, _SUMS_AT_ONCE // sums.size)
    for first in range(0, len(points), wave):
        for part, likelihood in pool.map_chunks(work, min(wave, len(points) - first), size):
            sums += part
            total += likelihood
    return sums, total / len(points)


@loose_inline
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for row in range(len(one)):
        total += one[row] * other[row]
    return total


@loose_inline
def _exp(value: float) -> float:
    """For a value up to 0, right to 13 digits. Unlike the library's, it runs on vectors."""
    small, total = max(value, _NEGLIGIBLE) / 128, 0.0
    for term in _SERIES:
        total = total * small + term
    for _ in range(7):
        total *= total
    return total if value > _NEGLIGIBLE else 0.0


@inline
def _offsets(tile: Floats, mean: Floats, offsets: Floats) -> None:
    for column in range(len(mean)):
        middle = mean[column]
        for row in range(tile.shape[1]):
            offsets[column, row] = tile[column, row] - middle


@loose_inline
def _log_density(
    offsets: Floats, whitener: Floats, full: bool, peak: float, white: Floats, logs: Floats
) -> None:
    for row in range(len(logs)):
        logs[row] = peak
    for column in range(len(whitener)):
        factor = whitener[column, column]
        for row in range(len(logs)):
            white[row] = factor * offsets[column, row]
        for other in range(column * full):
            factor = whitener[column, other]
            for row in range(len(logs)):
                white[row] += factor * offsets[other, row]
        for row in range(len(logs)):
            logs[row] -= 0.5 * white[row] * white[row]


@kernel
def _pass(
    points: Floats, gaussians: Gaussians, given: Labels, sums: Floats, found: Memberships
) -> float:
    """Fills `sums` and `found`, unless they are empty. Returns Σ log-likelihood."""
    means, whiteners, peaks, full = gaussians
    clusters, columns = means.shape
    labels, table = found.labels, found.probabilities
    tile, offsets = np.zeros((columns, _TILE)), np.ones((columns + 1, _TILE))
    shares, work = np.empty((clusters, _TILE)), np.empty((3, _TILE))
    top, scale, spare, likelihood = work[0], work[1], work[2], 0.0
    for start in range(0, len(points), _TILE):
        count = min(_TILE, len(points) - start)
        for row in range(count):
            for column in range(columns):
                tile[column, row] = points[start + row, column]
        for row in range(len(top)):
            top[row], scale[row] = -np.inf, 0.0
        for cluster in range(clusters):
            logs = shares[cluster]
            if len(given):
                for row in range(len(logs)):
                    logs[row] = 0.0 if row < count and given[start + row] == cluster else -1e9
            else:
                _offsets(tile, means[cluster], offsets)
                _log_density(offsets, whiteners[cluster], full, peaks[cluster], spare, logs)
            for row in range(len(logs)):
                logs[row] = logs[row] if logs[row] > -1e300 else -1e300  # A far row overflows.
                top[row] = max(top[row], logs[row])
        for row in range(count if len(labels) else 0):
            labels[start + row], found.logs[start + row] = 0, top[row]
            while shares[labels[start + row], row] < top[row]:
                labels[start + row] += 1
        for cluster in range(clusters):
            for row in range(len(top)):
                shares[cluster, row] = _exp(shares[cluster, row] - top[row])
                scale[row] += shares[cluster, row]
        for row in range(len(top)):
            likelihood += top[row] + math.log(scale[row]) if row < count else 0.0
            scale[row] = 1 / scale[row] if row < count else 0.0
        for row in range(count if len(labels) else 0):
            for cluster in range(table.shape[1]):
                own = cluster if table.shape[1] > 1 else labels[start + row]
                table[start + row, cluster] = shares[own, row] * scale[row]
        for cluster in range(len(sums)):
            _offsets(tile, means[cluster], offsets)
            for column in range(columns + 1):
                for row in range(len(spare)):
                    spare[row] = shares[cluster, row] * scale[row] * offsets[column, row]
                for other in range(0 if full or column == columns else column, column + 1):
                    sums[cluster, column, other] += _dot(spare, offsets[other])
    return likelihood
