"""Core distances, and each query's nearest row by mutual reachability. All are squared.

The mutual reachability of two rows is the greatest of their distance and their two core distances.
Many pairs tie in it, so a pair's *key* adds a trace of the distance, and the nearer pair wins.
With no core distances a key is the squared distance itself.
"""

from typing import NamedTuple

import numpy as np

from clusterapp.arrays import Floats, Labels
from clusterapp.distance import Norm
from clusterapp.geometry.bvh import (
    TAG,
    Bvh,
    Walk,
    aim,
    begin,
    bvh_of,
    leaf_squares,
    narrowed,
    next_leaf,
    reaching,
    refit,
    search_leaves,
    tagged,
    widest_reach,
)
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.simd import (
    lowest_bit,
)
from clusterapp.geometry.tree import LEAF_ROWS

TRACE = 2.0**-40


def core_distances(queries: Bvh, bvh: Bvh, weights: Floats, need: int, norm: Norm) -> Floats:
    """For each query, how far off the rows weigh `need` together. As `Bvh.placed` gives them."""
    cores, own = np.zeros((1, queries.columns.shape[1])), queries is bvh

    def search(walk: Walk, start: int, stop: int, norm: Norm) -> None:
        heaps = np.empty((LEAF_ROWS, need + 1))
        _core_distances(queries, bvh, own, weights[0], heaps, cores[0], walk, start, stop, norm)

    search_leaves(queries, bvh, search, norm)
    return cores


@inline
def _replace_greatest(heap: Floats, value: float) -> None:
    """A max-heap whose last entry is a spare -1, so that each parent has two children."""
    parent, size = np.uint64(0), np.uint64(len(heap) - 1)
    one = np.uint64(1)
    while True:
        child = parent + parent + one
        if child >= size:
            break
        child += np.uint64(heap[child + one] > heap[child])
        if heap[child] <= value:
            break
        heap[parent], parent = heap[child], child
    heap[parent] = value


@lean_kernel
def _core_distances(
    queries: Bvh,
    bvh: Bvh,
    own: bool,
    weights: Floats,
    heaps: Floats,
    cores: Floats,
    walk: Walk,
    start: int,
    stop: int,
    norm: Norm,
) -> None:
    for leaf in range(start, stop):
        first, count = queries.edges[leaf], queries.edges[leaf + 1] - queries.edges[leaf]
        for query in range(count):
            for entry in range(heaps.shape[1]):
                heaps[query, entry] = np.inf
            heaps[query, -1], walk.reaches[0, query] = -1.0, np.inf
        aim(walk, queries, leaf, False)
        begin(bvh, walk, leaf if own else -1, norm)
        widest = widest_reach(walk, count)
        while True:
            other = next_leaf(bvh, walk, widest, norm)
            if other < 0:
                break
            near, base = reaching(queries, leaf, bvh, other, walk, norm), bvh.edges[other]
            while near:
                query = lowest_bit(near)
                near &= near - 1
                heap = heaps[query]
                found = leaf_squares(bvh, other, queries, first + query, walk, heap[0], norm)
                while found:
                    offset = lowest_bit(found)
                    found &= found - 1
                    copies = weights[base + offset]
                    while copies > 0 and walk.squares[0, offset] < heap[0]:
                        _replace_greatest(heap, walk.squares[0, offset])
                        copies -= 1
                widest = narrowed(walk, count, query, heap[0], widest)
        for query in range(count):
            cores[first + query] = heaps[query, 0]


class Search(NamedTuple):
    """What is asked and found of each query, by place. It takes no row of its own tag."""

    query_cores: Floats
    cores: Floats
    """As `Bvh.placed` gives them."""
    trace: float
    nearest: Labels
    """The place found; -1 for a query that is still to be answered."""
    keys: Floats
    """Of the row found. Until then, a lower bound."""
    groups: Labels
    limits: Floats
    """The greatest key of interest to each of the `groups`. A find lowers it for them all."""


def nearest_places(
    queries: Bvh, bvh: Bvh, limits: Floats, norm: Norm, cores: tuple[Floats, Floats] | None = None
) -> tuple[Labels, Floats]:
    """For each query, the place of the row with the least key within its limit, and that key.

    A tie goes to the lowest row. `cores` are those of the queries and those of the rows.
    """
    count, queries.tags[:] = len(queries.rows), -1
    refit(queries, tags_only=True)
    both = cores or (np.zeros((1, count)), np.zeros((1, bvh.columns.shape[1])))
    nearest, keys = np.full(count, -1, np.int32), np.zeros(count)
    groups = np.arange(count, dtype=np.int32)
    answer(queries, bvh, Search(*both, TRACE * bool(cores), nearest, keys, groups, limits), norm)
    return nearest, keys


def nearest_rows(
    points: Floats, bvh: Bvh, norm: Norm, limit: float = np.inf
) -> tuple[Labels, Floats]:
    """Each point's nearest row, or -1 past the squared `limit`, and the squared distance."""
    rows, squares = np.empty(len(points), np.int32), np.empty(len(points))
    if len(points):
        queries = bvh_of(points)
        places, found = nearest_places(queries, bvh, np.full(len(points), limit), norm)
        rows[queries.rows], squares[queries.rows] = (
            np.where(places < 0, -1, bvh.rows[places]),
            found,
        )
    return rows, squares


def answer(queries: Bvh, bvh: Bvh, search: Search, norm: Norm) -> None:
    own = queries.edges is bvh.edges

    def work(walk: Walk, start: int, stop: int, norm: Norm) -> None:
        _answer(queries, bvh, own, search, np.empty(LEAF_ROWS), walk, start, stop, norm)

    search_leaves(queries, bvh, work, norm)


@inline
def _reach(key: float, core: float, trace: float) -> float:
    """The farthest that a row can be, to have at most `key` with a query that has this core."""
    if key < core:
        return -1.0
    return min(key, (key - core) / trace + key / 1024) if trace and key < np.inf else key


@lean_kernel
def _answer(
    queries: Bvh,
    bvh: Bvh,
    own: bool,
    search: Search,
    bars: Floats,
    walk: Walk,
    start: int,
    stop: int,
    norm: Norm,
) -> None:
    """Threads share the limits. Any value there is a true bound, so they need no lock."""
    query_cores, cores, trace, nearest, keys, groups, limits = search
    for leaf in range(start, stop):
        first, count = queries.edges[leaf], queries.edges[leaf + 1] - queries.edges[leaf]
        asking = 0
        for query in range(count):
            place = first + query
            bars[query], walk.reaches[0, query] = limits[groups[place]], -1.0
            if nearest[place] < 0 and keys[place] <= bars[query]:
                walk.reaches[0, query] = _reach(bars[query], query_cores[0, place], trace)
                asking |= 1 << query
        if not asking:
            continue
        aim(walk, queries, leaf, True)
        begin(bvh, walk, leaf if own else -1, norm)
        widest = widest_reach(walk, count)
        while True:
            other = next_leaf(bvh, walk, widest, norm)
            if other < 0:
                break
            near = reaching(queries, leaf, bvh, other, walk, norm)
            while near:
                query = lowest_bit(near)
                near &= near - 1
                place = first + query
                core, tag = query_cores[0, place], queries.columns[TAG, place]
                limit = limits[groups[place]]
                if limit < bars[query]:
                    bars[query], nearest[place] = limit, -1
                reach = walk.reaches[0, query]
                found = leaf_squares(bvh, other, queries, place, walk, reach, norm)
                found &= ~tagged(bvh, other, tag, tag) if found else 0
                while found:
                    offset = lowest_bit(found)
                    found &= found - 1
                    each, square = bvh.edges[other] + offset, walk.squares[0, offset]
                    key = max(cores[0, each], core, square) + trace * square
                    earlier = nearest[place] < 0 or bvh.rows[each] < bvh.rows[nearest[place]]
                    if key < bars[query] or (key == bars[query] and earlier):
                        bars[query], nearest[place] = key, each
                if bars[query] < limit:
                    limits[groups[place]] = bars[query]
                widest = narrowed(walk, count, query, _reach(bars[query], core, trace), widest)
        while asking:
            query = lowest_bit(asking)
            asking &= asking - 1
            keys[first + query] = max(keys[first + query], bars[query])
