"""A bounding volume hierarchy, eight boxes wide, and the walk over it from near leaves to far.

A search takes a whole leaf of queries at a time. Rows and boxes are stored column by column, so
that SIMD measures eight at once, and a set of a leaf's rows is a bit mask.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import Norm
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import addend, frozen, square_of
from clusterapp.geometry.simd import (
    WIDTH,
    at_most,
    fill,
    greater,
    if_less,
    least,
    lesser,
    load_at,
    lowest_bit,
    minus,
    over,
    plus,
    store_at,
)
from clusterapp.geometry.tree import LEAF_ROWS, sorted_leaves

TAG = -1
"""The row of `columns`, `lows` and `highs` that follows the coordinates."""


class Bvh(NamedTuple):
    """A *place* is a row's position here. Node i of a level bounds nodes 8i to 8i+7 below it."""

    columns: Floats
    """(coordinates + 1, places + 16). The last is a *tag*, such as a component. NaN hides a row."""
    rows: Labels
    """The original row at each place."""
    edges: Indices
    """The first place of each leaf, and then the number of places."""
    lows: Floats
    highs: Floats
    """(coordinates + 1, nodes) the boxes, leaves first."""
    levels: Indices
    """The first node of each level."""

    @property
    def tags(self) -> Floats:
        return self.columns[TAG, : len(self.rows)]

    def by_row(self, table: Floats) -> Floats:
        """The reverse of `placed`."""
        values = np.empty(len(self.rows))
        values[self.rows] = table[0, : len(self.rows)]
        return values

    def placed(self, values: np.ndarray) -> Floats:
        """A value for each original row, as one padded row that kernels can load from."""
        table = np.zeros((1, self.columns.shape[1]))
        table[0, : len(self.rows)] = pool.take(values, self.rows)
        return table


class Walk(NamedTuple):
    """One thread's room for a search."""

    box: Floats
    """(2, coordinates + 1) the least and the greatest values among the queries."""
    gaps: Floats
    """(levels, 8) the squared distances to the open nodes; infinite for those that are done."""
    firsts: Indices
    """The first open node of each level, counted within it."""
    reaches: Floats
    """(1, LEAF_ROWS) the squared distance within which each query still looks."""
    squares: Floats
    """(1, 64) the squared distances from one query to the rows of one leaf."""
    counts: Indices
    """(LEAF_ROWS,) a tally for each query."""
    weight: Floats
    """(1,) If above 0, the tags are weights too, and a gap is the least cost of a join by Ward."""


def bvh_of(points: Floats) -> Bvh:
    """Every tag starts as 0."""
    ordered, rows, edges = sorted_leaves(frozen(points))
    columns = np.empty((points.shape[1] + 1, len(points) + 2 * WIDTH))
    columns[:, len(points) :] = np.nan

    def turn(start: int, stop: int) -> None:
        columns[:TAG, start:stop], columns[TAG, start:stop] = ordered[start:stop].T, 0

    pool.map_chunks(turn, len(points), pool.chunk_size(8 * len(columns) + 32))
    groups = [-(-(len(edges) - 1) // WIDTH)]
    while groups[-1] > 1:
        groups.append(-(-groups[-1] // WIDTH))
    levels = WIDTH * np.cumsum([0, *groups], dtype=np.int64)
    lows = np.full((len(columns), levels[-1]), np.inf)
    bvh = Bvh(columns, rows, edges, lows, -lows, levels[:-1])
    refit(bvh)
    return bvh


def refit(bvh: Bvh, tags_only: bool = False) -> None:
    """Bring the boxes up to date with `columns`."""
    width = len(bvh.columns)
    first, leaves = (width - 1) * tags_only, len(bvh.edges) - 1
    size = pool.chunk_size(4 * LEAF_ROWS * (width - first))
    pool.map_chunks(lambda start, stop: _fit_leaves(bvh, first, start, stop), leaves, size)
    for level in range(1, len(bvh.levels)):
        below, start = slice(*bvh.levels[level - 1 : level + 1]), bvh.levels[level]
        for boxes, bound in ((bvh.lows[first:], np.minimum), (bvh.highs[first:], np.maximum)):
            bounds = bound.reduceat(boxes[:, below], range(0, start - below.start, WIDTH), axis=1)
            boxes[:, start : start + bounds.shape[1]] = bounds


def search_leaves(
    queries: Bvh, bvh: Bvh, search: Callable[[Walk, int, int, Norm], object], norm: Norm
) -> None:
    """`search(walk, start, stop, norm)` for runs of the leaves of `queries`, on all threads."""
    width = len(bvh.columns) - 1
    # A search reads more of the tree with each further column.
    cost = LEAF_ROWS * width * min(len(bvh.rows), 64 << min(width, 20)) / WIDTH
    pool.map_chunks(
        lambda start, stop: search(new_walk(bvh), start, stop, norm),
        len(queries.edges) - 1,
        pool.chunk_size(cost / 2),
    )


def new_walk(bvh: Bvh) -> Walk:
    depth = len(bvh.levels)
    box, firsts = np.empty((2, len(bvh.columns))), np.zeros(depth, np.int64)
    reaches, counts = np.zeros((1, LEAF_ROWS)), np.zeros(LEAF_ROWS, np.int64)
    return Walk(
        box, np.empty((depth, WIDTH)), firsts, reaches, np.empty((1, 64)), counts, np.zeros(1)
    )


@inline
def fit_leaf(bvh: Bvh, leaf: int, column: int) -> None:
    low, high = np.inf, -np.inf
    for place in range(bvh.edges[leaf], bvh.edges[leaf + 1]):
        value = bvh.columns[column, np.uint64(place)]
        low, high = value if value < low else low, value if value > high else high
    bvh.lows[column, leaf], bvh.highs[column, leaf] = low, high


@lean_kernel
def _fit_leaves(bvh: Bvh, first: int, start: int, stop: int) -> None:
    for column in range(first, len(bvh.columns)):
        for leaf in range(start, stop):
            fit_leaf(bvh, leaf, column)


@inline
def aim(walk: Walk, queries: Bvh, leaf: int, apart: bool) -> None:
    """Search for a leaf's rows. With `apart`, pass over nodes that have only their one tag."""
    for column in range(len(queries.columns)):
        walk.box[0, column] = queries.lows[column, leaf]
        walk.box[1, column] = queries.highs[column, leaf]
    if not apart:
        walk.box[0, TAG] = -np.inf


@inline
def _outside(below: Any, above: Any, norm: Norm) -> Any:
    return addend(greater(greater(below, above), fill(0.0)), norm)


@inline
def _open(bvh: Bvh, walk: Walk, level: int, first: int, norm: Norm) -> None:
    node, tag, total = bvh.levels[level] + first, len(bvh.columns) - 1, fill(0.0)
    for column in range(tag):
        below = minus(load_at(bvh.lows, column, node), fill(walk.box[1, column]))
        above = minus(fill(walk.box[0, column]), load_at(bvh.highs, column, node))
        total = plus(total, _outside(below, above, norm))
    lows, total, infinity = load_at(bvh.lows, tag, node), square_of(total, norm), fill(np.inf)
    if walk.weight[0] > 0:
        total = over(total, plus(over(fill(1.0), lows), fill(1 / walk.weight[0])))
        total = if_less(lows, infinity, total, infinity)
    else:
        high = greater(load_at(bvh.highs, tag, node), fill(walk.box[1, tag]))
        total = if_less(lesser(lows, fill(walk.box[0, tag])), high, total, infinity)
    store_at(walk.gaps, level, 0, total)
    walk.firsts[level] = first


@inline
def begin(bvh: Bvh, walk: Walk, home: int, norm: Norm) -> None:
    """Start at the leaf `home` and widen from there, or at the top if it is -1."""
    top = len(bvh.levels) - 1
    for level in range(top + 1):
        if home < 0 and level < top:
            store_at(walk.gaps, level, 0, fill(np.inf))
            continue
        node = max(home, 0) >> (3 * level)
        _open(bvh, walk, level, node - node % WIDTH, norm)
        if home >= 0 and walk.gaps[level, node % WIDTH] < np.inf:
            walk.gaps[level, node % WIDTH] = np.inf if level else -1.0


@inline
def next_leaf(bvh: Bvh, walk: Walk, reach: float, norm: Norm) -> int:
    """Another leaf within the squared distance `reach`, which must not grow; -1 at the end."""
    level = 0
    while level < len(bvh.levels):
        gaps = load_at(walk.gaps, level, 0)
        gap = least(gaps)
        if gap > reach or gap == np.inf:
            level += 1
            continue
        lane = lowest_bit(at_most(gaps, fill(gap)))
        walk.gaps[level, lane] = np.inf
        node = walk.firsts[level] + lane
        if level == 0:
            return node
        level -= 1
        _open(bvh, walk, level, WIDTH * node, norm)
    return -1


@inline
def all_rows(bvh: Bvh, leaf: int) -> int:
    return (1 << (bvh.edges[leaf + 1] - bvh.edges[leaf])) - 1


@inline
def reaching(queries: Bvh, leaf: int, bvh: Bvh, other: int, walk: Walk, norm: Norm) -> int:
    """The rows of a leaf of queries that have the box of leaf `other` within their reach.

    Rounding is monotone and these are summed like any other distance, so they need no slack.
    """
    start, found = queries.edges[leaf], 0
    for offset in range(0, queries.edges[leaf + 1] - start, WIDTH):
        total = fill(0.0)
        for column in range(len(bvh.columns) - 1):
            values = load_at(queries.columns, column, start + offset)
            below = minus(fill(bvh.lows[column, other]), values)
            total = plus(
                total, _outside(below, minus(values, fill(bvh.highs[column, other])), norm)
            )
        found |= at_most(square_of(total, norm), load_at(walk.reaches, 0, offset)) << offset
    return found & all_rows(queries, leaf)


@inline
def squares_at(bvh: Bvh, place: int, queries: Bvh, query: int, norm: Norm) -> Any:
    """The squared distances from a query to eight rows from `place` on."""
    total = fill(0.0)
    for column in range(len(bvh.columns) - 1):
        value = fill(queries.columns[np.uint64(column), np.uint64(query)])
        total = plus(total, addend(minus(load_at(bvh.columns, column, place), value), norm))
    return square_of(total, norm)


@inline
def leaf_squares(
    bvh: Bvh, leaf: int, queries: Bvh, query: int, walk: Walk, reach: float, norm: Norm
) -> int:
    """The rows of a leaf within `reach` of a query. `walk.squares` gets their squared distances."""
    start, found = bvh.edges[leaf], 0
    for offset in range(0, bvh.edges[leaf + 1] - start, 2 * WIDTH):
        first = second = fill(0.0)  # Two sums at once keep the processor busy.
        for column in range(len(bvh.columns) - 1):
            value = fill(queries.columns[np.uint64(column), np.uint64(query)])
            gaps = minus(load_at(bvh.columns, column, start + offset), value)
            first = plus(first, addend(gaps, norm))
            gaps = minus(load_at(bvh.columns, column, start + offset + WIDTH), value)
            second = plus(second, addend(gaps, norm))
        first, second = square_of(first, norm), square_of(second, norm)
        store_at(walk.squares, 0, offset, first)
        store_at(walk.squares, 0, offset + WIDTH, second)
        found |= (at_most(first, fill(reach)) | at_most(second, fill(reach)) << WIDTH) << offset
    return found & all_rows(bvh, leaf)


@inline
def widest_reach(walk: Walk, count: int) -> float:
    widest = -1.0
    for query in range(count):
        widest = max(widest, walk.reaches[0, query])
    return widest


@inline
def narrowed(walk: Walk, count: int, query: int, reach: float, widest: float) -> float:
    """Lower a query's reach, and return the widest that is left."""
    before, walk.reaches[0, query] = walk.reaches[0, query], reach
    return widest_reach(walk, count) if reach < before == widest else widest


@inline
def tagged(bvh: Bvh, leaf: int, low: float, high: float) -> int:
    """The rows of a leaf whose tags are from `low` to `high`."""
    start, found = bvh.edges[leaf], 0
    for offset in range(0, bvh.edges[leaf + 1] - start, WIDTH):
        tags = load_at(bvh.columns, len(bvh.columns) - 1, start + offset)
        found |= (at_most(fill(low), tags) & at_most(tags, fill(high))) << offset
    return found & all_rows(bvh, leaf)
