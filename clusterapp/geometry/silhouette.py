"""The silhouette's a and b, in linear memory: mean distances to a row's own and next cluster."""

import numpy as np

from clusterapp.arrays import Floats, Indices
from clusterapp.distance import L2, Norm
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import addend, square_of
from clusterapp.geometry.pool import map_chunks

_TILE_WORK = 1 << 26
_TILE_ROWS = (16, 256)


def mean_distances(
    points: Floats, starts: Indices, means: Floats, variances: Floats, queries: Indices, norm: Norm
) -> tuple[Floats, Floats]:
    """For each of the rows `queries`: to the rest of its cluster, and to the nearest other one.

    Cluster c is `points[starts[c]:starts[c + 1]]`, never empty, and `variances[c]` are those of
    its columns. A row alone in its cluster gets NaN for the first.
    """
    spreads = (variances if norm is L2 else np.sqrt(variances)).sum(axis=1)
    owners = np.searchsorted(starts, queries, side="right") - 1
    own, other = np.empty(len(queries)), np.full(len(queries), np.inf)

    def work(start: int, stop: int) -> None:
        part = slice(start, stop)
        tile = np.ascontiguousarray(points[queries[part]].T)
        room = np.empty((len(tile) + 3, stop - start))
        chosen = np.empty(stop - start, np.int64)
        _measure(
            points, starts, means, spreads, tile, owners[part], own[part], other[part],
            room[3:], room[0], room[1], room[2], chosen, norm,
        )  # fmt: skip

    fitting = _TILE_WORK // (points.size + 4 * len(points))
    map_chunks(work, len(queries), min(max(fitting, _TILE_ROWS[0]), _TILE_ROWS[1]))
    return own, other


@inline
def _sum_addends(
    tile: Floats, held: int, points: Floats, row: int, totals: Floats, norm: Norm
) -> None:
    """From `points[row]` to the first `held` points of a (columns, points) tile."""
    width = len(tile)
    for place in range(held):
        totals[place] = 0.0
    # Four columns at a time keeps the sums in registers.
    for column in range(0, width - 3, 4):
        p, q = points[row, column], points[row, column + 1]
        r, s = points[row, column + 2], points[row, column + 3]
        for place in range(held):
            a, b = addend(tile[column, place] - p, norm), addend(tile[column + 1, place] - q, norm)
            c = addend(tile[column + 2, place] - r, norm)
            totals[place] += (a + b) + (c + addend(tile[column + 3, place] - s, norm))
    for column in range(width - width % 4, width):
        p = points[row, column]
        for place in range(held):
            totals[place] += addend(tile[column, place] - p, norm)


@lean_kernel
def _measure(
    points: Floats,
    starts: Indices,
    means: Floats,
    spreads: Floats,
    tile: Floats,
    owners: Indices,
    own: Floats,
    other: Floats,
    packed: Floats,
    totals: Floats,
    ceiling: Floats,
    sums: Floats,
    chosen: Indices,
    norm: Norm,
) -> None:
    """Fill `own` and `other` for a tile. The arrays after those are scratch space.

    At distance d from a cluster's mean, the mean distance to its rows lies between d and
    sqrt(d² + variance), or under L1 d + the columns' SDs. So most clusters cannot be the nearest,
    and their rows are never read.
    """
    width, size = tile.shape
    for place in range(size):
        ceiling[place] = np.inf
    for cluster in range(len(means)):
        _sum_addends(tile, size, means, cluster, totals, norm)
        for place in range(size):
            if owners[place] != cluster:
                ceiling[place] = min(ceiling[place], totals[place] + spreads[cluster])
    for cluster in range(len(means)):
        _sum_addends(tile, size, means, cluster, totals, norm)
        held = 0
        for place in range(size):
            if owners[place] == cluster or totals[place] <= ceiling[place]:
                for column in range(width):
                    packed[column, held] = tile[column, place]
                chosen[held] = place
                sums[held] = 0.0
                held += 1
        if held == 0:
            continue
        for row in range(starts[cluster], starts[cluster + 1]):
            _sum_addends(packed, held, points, row, totals, norm)
            for slot in range(held):
                sums[slot] += np.sqrt(square_of(totals[slot], norm))
        members = starts[cluster + 1] - starts[cluster]
        for slot in range(held):
            place = chosen[slot]
            if owners[place] == cluster:
                own[place] = sums[slot] / (members - 1)
            else:
                other[place] = min(other[place], sums[slot] / members)
