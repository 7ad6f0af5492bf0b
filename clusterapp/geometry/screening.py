"""Assignment for many columns: estimate in float32, and measure only when the call is close.

With rows and centres taken about a common origin, |x|² + |z|² - 2x·z in float32 is within a known
share of |x|² + |z|² of the squared distance. A row whose two nearest centres differ by more than
that has its label; any other is searched exactly. So the labels are those of the exact search.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterapp.arrays import Floats, Labels
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.lanes import SINGLE_WIDTH, fill, load, plus, plus_product, positions
from clusterapp.geometry.margins import MarginPartition, due_at
from clusterapp.geometry.nearest import center_table, keep_best, nearest_in, winner
from clusterapp.geometry.totals import gather, relabel

Singles = NDArray[np.float32]

_LARGEST, _SMALLEST = 1e30, 1e-30
"""Squares between these neither overflow nor lose precision in float32."""
_TOGETHER = 4
"""Rows estimated at once, which keeps the processor's multipliers busy."""
_SAMPLE = 64


class _Estimates(NamedTuple):
    """The centres' side of an estimate."""

    table: Singles
    """-2z, with one more column for |z|², less its error."""
    norms: Floats
    error: float


class ScreenedPartition(MarginPartition):
    def __init__(self, points: Floats) -> None:
        super().__init__(points)
        self._origin = np.median(points[:: len(points) // _SAMPLE + 1], axis=0)
        self._singles, self._norms = np.empty(points.shape, np.float32), np.empty(len(points))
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
        terms = np.zeros((-(-count // SINGLE_WIDTH) * SINGLE_WIDTH, columns + 1), np.float32)
        terms[:count, :-1], terms[:count, -1] = -2 * shifted, norms * (1 - self._error)
        terms[count:, -1] = np.inf
        table = terms.reshape(-1, SINGLE_WIDTH, columns + 1).transpose(0, 2, 1).copy()
        estimates, exact = _Estimates(table, norms, self._error), center_table(centers)

        def chunk(start: int, stop: int, totals: Floats) -> int:
            run = slice(start, stop)
            rows = self.points[run], self._singles[run], self._norms[run]
            waiting = np.empty(stop - start + _TOGETHER, np.uint32)
            state = self.labels[run], self._due[run], self._travel, totals, waiting
            return _search_due(*rows, estimates, exact, *state)

        size = pool.chunk_size(table.size / 64 + 16)
        return gather(self._totals, chunk, len(self.points), size)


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
def _estimate(singles: Singles, a: int, b: int, c: int, d: int, table: Singles) -> Any:
    """For each of four rows: its best centre, and |z|² - 2x·z for that one and for the next."""
    columns, infinity = singles.shape[1], fill(np.float32(np.inf))
    places = positions(infinity)
    rank_a = rank_b = rank_c = rank_d = (infinity, places, infinity)
    for block in range(len(table)):
        sum_a = sum_b = sum_c = sum_d = load(table, block, columns)
        for column in range(columns):
            terms = load(table, block, column)
            sum_a = plus_product(sum_a, fill(singles[a, column]), terms)
            sum_b = plus_product(sum_b, fill(singles[b, column]), terms)
            sum_c = plus_product(sum_c, fill(singles[c, column]), terms)
            sum_d = plus_product(sum_d, fill(singles[d, column]), terms)
        rank_a, rank_b = keep_best(sum_a, places, rank_a), keep_best(sum_b, places, rank_b)
        rank_c, rank_d = keep_best(sum_c, places, rank_c), keep_best(sum_d, places, rank_d)
        places = plus(places, fill(np.float32(SINGLE_WIDTH)))
    return (
        winner(rank_a, infinity),
        winner(rank_b, infinity),
        winner(rank_c, infinity),
        winner(rank_d, infinity),
    )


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
    waiting: NDArray[np.uint32],
) -> int:
    count = changed = 0
    for row in range(len(points)):
        waiting[np.uint64(count)] = row
        count += due[row] <= travel[np.uint64(max(labels[row], 0))]
    for spare in range(count, count + _TOGETHER):
        waiting[spare] = 0
    for first in range(0, count, _TOGETHER):
        rows = waiting[first], waiting[first + 1], waiting[first + 2], waiting[first + 3]
        found = _estimate(singles, rows[0], rows[1], rows[2], rows[3], estimates.table)
        for index in range(min(_TOGETHER, count - first)):
            row, (label, best, next_best) = rows[index], found[index]
            nearest = second = 0.0
            if norms[row] < _LARGEST:
                error = estimates.error * norms[row] + _SMALLEST
                nearest = best + norms[row] + error + 2 * estimates.error * estimates.norms[label]
                second = next_best + norms[row] - error
            if not nearest < second:
                label, nearest, second = nearest_in(exact, len(travel), points, row)
            due[row] = due_at(travel[label], nearest, second)
            if label != labels[row]:
                relabel(totals, labels, points, row, label)
                changed += 1
    return changed
