"""Hamerly's bounds for many columns: estimate in float32 SIMD, and measure only near ties.

With rows and centres taken about a common origin, |x|² + |z|² - 2x·z in float32 is within a known
share of |x|² + |z|² of the squared distance. A row whose two nearest centres differ by more than
that has its label; any other is searched exactly. So the labels are those of the exact search.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterapp.arrays import Floats, Labels
from clusterapp.distance import L2
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.hamerly import HamerlyPartition, due_at
from clusterapp.geometry.nearest import center_table, keep_best, nearest_in
from clusterapp.geometry.simd import SINGLE_WIDTH, fill, load, plus_product, store, transpose_four
from clusterapp.geometry.totals import gather, relabel

Singles = NDArray[np.float32]

_LARGEST, _SMALLEST = 1e30, 1e-30
"""Squares between these neither overflow nor lose precision in float32."""
_GROUP = 4
"""Centres estimated at once, which keeps the processor's multipliers busy."""
_SAMPLE = 64


class _Estimates(NamedTuple):
    """The terms of the estimate that depend only on the centres."""

    terms: Singles
    """(groups, columns + 1, centres of a group): -2z, and then |z|² less its error."""
    errors: Floats
    """How far too low each centre's term may be."""
    error: float
    """The share of a squared norm that may be lost."""


class _Scratch(NamedTuple):
    waiting: NDArray[np.uint32]
    """The rows that are due."""
    tile: Singles
    """Some of them, one to a lane."""
    found: Singles


class ScreenedPartition(HamerlyPartition):
    def __init__(self, points: Floats) -> None:
        super().__init__(points)
        self._origin = np.median(points[:: len(points) // _SAMPLE + 1], axis=0)
        # Columns are transposed four at a time. The padding columns are never used.
        self._singles = np.empty((len(points), -(-points.shape[1] // 4) * 4), np.float32)
        self._norms = np.empty(len(points))
        # Each product and sum errs by 2**-24 of at most 2(|x|² + |z|²), as does each conversion.
        self._error = (points.shape[1] + 8) * 2.0**-23

        def convert(start: int, stop: int) -> None:
            run = slice(start, stop)
            _convert(points[run], self._origin, self._singles[run], self._norms[run])

        pool.map_chunks(convert, len(points), pool.chunk_size(2 * points.shape[1]))

    def _search(self, centers: Floats) -> int:
        shifted = centers - self._origin
        norms = np.einsum("ij,ij->i", shifted, shifted)
        if norms.max() > _LARGEST:
            return super()._search(centers)
        count, columns = centers.shape
        terms = np.zeros((-(-count // _GROUP) * _GROUP, columns + 1), np.float32)
        terms[:count, :-1], terms[:count, -1] = -2 * shifted, norms * (1 - self._error)
        terms[count:, -1] = np.inf
        terms = terms.reshape(-1, _GROUP, columns + 1).transpose(0, 2, 1).copy()
        estimates = _Estimates(terms, 2 * self._error * norms, self._error)
        exact = center_table(centers)

        def chunk(start: int, stop: int, totals: Floats) -> int:
            run = slice(start, stop)
            scratch = _Scratch(
                np.empty(stop - start + SINGLE_WIDTH, np.uint32),
                np.empty((1, self._singles.shape[1], SINGLE_WIDTH), np.float32),
                np.empty((1, 3, SINGLE_WIDTH), np.float32),
            )
            state = (
                estimates,
                exact,
                self.labels[run],
                self._due[run],
                self._travel,
                totals,
                scratch,
            )
            return _search_due(self.points[run], self._singles[run], self._norms[run], *state)

        return gather(self._totals, chunk, len(self.points), pool.chunk_size(terms.size / 24 + 24))


@lean_kernel
def _convert(points: Floats, origin: Floats, singles: Singles, norms: Floats) -> None:
    for row in range(len(points)):
        norm = 0.0
        for column in range(points.shape[1]):
            value = points[row, column] - origin[column]
            singles[row, column] = value
            norm += value * value
        norms[row] = norm


@inline
def _estimate(tile: Singles, terms: Singles, found: Singles) -> None:
    """For the row in each lane: its best |z|² - 2x·z, that centre, and the next best."""
    columns, infinity = terms.shape[1] - 1, fill(np.float32(np.inf))
    ranking = (infinity, fill(np.float32(0)), infinity)
    for group in range(len(terms)):
        a, b = fill(terms[group, columns, 0]), fill(terms[group, columns, 1])
        c, d = fill(terms[group, columns, 2]), fill(terms[group, columns, 3])
        for column in range(columns):
            values = load(tile, 0, column)
            a = plus_product(a, values, fill(terms[group, column, 0]))
            b = plus_product(b, values, fill(terms[group, column, 1]))
            c = plus_product(c, values, fill(terms[group, column, 2]))
            d = plus_product(d, values, fill(terms[group, column, 3]))
        first = _GROUP * group
        ranking = keep_best(a, fill(np.float32(first)), ranking)
        ranking = keep_best(b, fill(np.float32(first + 1)), ranking)
        ranking = keep_best(c, fill(np.float32(first + 2)), ranking)
        ranking = keep_best(d, fill(np.float32(first + 3)), ranking)
    store(found, 0, 0, ranking[0])
    store(found, 0, 1, ranking[1])
    store(found, 0, 2, ranking[2])


@lean_kernel
def _search_due(
    points: Floats,
    singles: Singles,
    norms: Floats,
    estimates: _Estimates,
    exact: Floats,
    labels: Labels,
    due: Floats,
    travel: Floats,
    totals: Floats,
    scratch: _Scratch,
) -> int:
    waiting, tile, found = scratch
    count = changed = 0
    for row in range(len(points)):
        waiting[np.uint64(count)] = row
        # A label may be -1, or that of a centre now gone. Its row is due whatever the travel.
        count += due[row] <= travel[min(np.uint64(labels[row]), np.uint64(len(travel) - 1))]
    for spare in range(count, count + SINGLE_WIDTH):
        waiting[spare] = 0
    for first in range(0, count, SINGLE_WIDTH):
        for lane in range(0, SINGLE_WIDTH, 4):
            at = first + lane
            chosen = waiting[at], waiting[at + 1], waiting[at + 2], waiting[at + 3]
            for column in range(0, singles.shape[1], 4):
                transpose_four(singles, chosen, column, tile, lane)
        _estimate(tile, estimates.terms, found)
        for lane in range(min(SINGLE_WIDTH, count - first)):
            row, label = waiting[np.uint64(first + lane)], int(found[0, 1, lane])
            error = estimates.error * norms[row] + _SMALLEST
            nearest = found[0, 0, lane] + norms[row] + error + estimates.errors[label]
            second = found[0, 2, lane] + norms[row] - error
            if not (nearest < second and norms[row] < _LARGEST):
                label, nearest, second = nearest_in(exact, len(travel), points, row, L2)
            due[row] = due_at(travel[label], nearest, second)
            if label != labels[row]:
                relabel(totals, labels, points, row, label)
                changed += 1
    return changed
