"""The nearest centre of a point by brute force, eight centres at a time with SIMD.

Centres are kept in a *table*: an array (blocks, columns, lanes) whose spare places are infinite.
"""

from typing import Any

import numpy as np

from clusterapp.arrays import Floats, Labels
from clusterapp.distance import L2, Norm
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import addend, frozen, square_of
from clusterapp.geometry.simd import WIDTH, fill, if_less, least, load, minus, plus, positions


def center_table(centers: Floats, capacity: int = 0) -> Floats:
    """A table of `centers`, with room to `append` as many as `capacity`."""
    count, columns = centers.shape
    blocks = -(-count // WIDTH)
    padded = np.full((blocks * WIDTH, columns), np.inf)
    padded[:count] = centers
    table = np.empty((max(blocks, -(-capacity // WIDTH)), columns, WIDTH))
    table[:blocks] = padded.reshape(blocks, WIDTH, columns).transpose(0, 2, 1)
    return table


def table_centers(table: Floats, count: int) -> Floats:
    """A copy of the first `count` centres, one to a row."""
    used = table[: -(-count // WIDTH)].transpose(0, 2, 1)
    return used.reshape(-1, table.shape[1])[:count].copy()


@inline
def append(table: Floats, count: int, points: Floats, row: int) -> None:
    """Make a row the centre that follows the `count` in the table."""
    for column in range(points.shape[1]):
        for lane in range(count % WIDTH, WIDTH):
            table[count // WIDTH, column, lane] = np.inf
        table[count // WIDTH, column, count % WIDTH] = points[row, column]


@inline
def keep_best(values: Any, places: Any, ranking: Any) -> Any:
    """A ranking (least value, its place, second least; each by lane) updated with `values`."""
    best, place, second = ranking
    beaten = if_less(best, values, values, best)
    return (
        if_less(values, best, values, best),
        if_less(values, best, places, place),
        if_less(beaten, second, beaten, second),
    )


@inline
def winner(ranking: Any, infinity: Any) -> tuple[int, float, float]:
    """Reduce a ranking over its lanes: the first place of the least value, it, and the next."""
    best, place, second = ranking
    smallest = least(best)
    place = if_less(fill(smallest), best, infinity, place)
    first = least(place)
    return int(first), smallest, least(if_less(fill(first), place, best, second))


@inline
def nearest_in(
    table: Floats, count: int, points: Floats, row: int, norm: Norm
) -> tuple[int, float, float]:
    """The nearest of `count` centres, its squared distance, and that of the next nearest."""
    infinity = fill(np.inf)
    places = positions(infinity)
    ranking = (infinity, places, infinity)
    for block in range((count + WIDTH - 1) // WIDTH):
        totals = fill(0.0)
        for column in range(points.shape[1]):
            gaps = minus(fill(points[row, column]), load(table, block, column))
            totals = plus(totals, addend(gaps, norm))
        ranking = keep_best(square_of(totals, norm), places, ranking)
        places = plus(places, fill(float(WIDTH)))
    return winner(ranking, infinity)


@inline
def search_cost(count: int, columns: int) -> int:
    """What `nearest_in` costs, counted in scalar multiply-adds."""
    return (count // 4 + 4) * (columns + 2)


@lean_kernel
def _label(points: Floats, table: Floats, count: int, labels: Labels, norm: Norm) -> None:
    for row in range(len(points)):
        labels[row] = nearest_in(table, count, points, row, norm)[0]


def search_chunk(centers: Floats) -> int:
    """How many rows to hand to a thread at a time when each is compared with all `centers`."""
    return pool.chunk_size((len(centers) / 8 + 2) * (centers.shape[1] + 2))


def nearest_labels(points: Floats, centers: Floats, norm: Norm = L2) -> Labels:
    """The nearest centre of each point; a tie goes to the lowest."""
    points, table = frozen(points), center_table(centers)
    labels = np.empty(len(points), np.int32)

    def chunk(start: int, stop: int) -> None:
        _label(points[start:stop], table, len(centers), labels[start:stop], norm)

    pool.map_chunks(chunk, len(points), search_chunk(centers))
    return labels
