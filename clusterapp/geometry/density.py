"""DBSCAN's three searches: core rows, their components, and the nearest core of any other row.

No list of neighbours is kept, and regions known to be linked are passed over, so a huge radius
costs no more than a small one.
"""

import math
from functools import partial

import numpy as np

from clusterapp.arrays import Labels, Mask
from clusterapp.distance import Norm
from clusterapp.geometry import pool
from clusterapp.geometry.bvh import (
    TAG,
    Bvh,
    Walk,
    aim,
    all_rows,
    begin,
    leaf_squares,
    next_leaf,
    reaching,
    refit,
    search_leaves,
    tagged,
)
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import addend, square_of
from clusterapp.geometry.reachability import nearest_places
from clusterapp.geometry.simd import bit_count, lowest_bit
from clusterapp.geometry.tree import in_row_order
from clusterapp.geometry.union_find import by_first_row, flatten, root_of, unite

_PATIENCE = 12
"""A leaf that meets this many which are already linked to it waits for the tags to be renewed."""


def squared_reach(radius: float) -> float:
    """The greatest squared distance whose root is within `radius`."""
    limit = radius * radius
    while math.sqrt(limit) > radius:
        limit = math.nextafter(limit, 0)
    while math.sqrt(wider := math.nextafter(limit, math.inf)) <= radius:
        limit = wider
    return limit


def dbscan(bvh: Bvh, radius: float, least: int, norm: Norm) -> tuple[Labels, Mask]:
    """Each row's cluster, numbered by first row, and whether it is a core."""
    limit, core = squared_reach(radius), np.empty(len(bvh.rows), bool)
    search_leaves(bvh, bvh, partial(_mark_cores, bvh, limit, least, core), norm)
    cores = Bvh(
        pool.copy(bvh.columns), bvh.rows, bvh.edges, bvh.lows.copy(), bvh.highs.copy(), bvh.levels
    )
    others = np.flatnonzero(~core)
    cores.tags[:], cores.columns[:, others] = 0, np.nan
    refit(cores)
    roots = _components(cores, limit, norm)
    if len(others):
        nearest = nearest_places(bvh, cores, np.where(core, -1.0, limit), norm)[0][others]
        roots[others] = np.where(nearest < 0, -1, roots[nearest])
    is_core = np.ones(len(core), bool)
    is_core[bvh.rows[others]] = False
    return by_first_row(in_row_order(bvh.rows, roots)), is_core


def _components(bvh: Bvh, limit: float, norm: Norm) -> Labels:
    """For each place, the lowest that a chain of short steps reaches."""
    parents, done = np.arange(len(bvh.rows), dtype=np.int32), np.zeros(len(bvh.edges) - 1, bool)
    search_leaves(bvh, bvh, partial(_link_within, bvh, limit, parents), norm)
    while not done.all():
        np.copyto(bvh.tags, parents, where=bvh.tags >= 0)
        refit(bvh, tags_only=True)
        search_leaves(bvh, bvh, partial(_link_across, bvh, limit, parents, done), norm)
        flatten(parents)
    return parents


@inline
def _span(bvh: Bvh, leaf: int, other: int, norm: Norm) -> float:
    """The greatest squared distance between the boxes of two leaves."""
    total = 0.0
    for column in range(len(bvh.columns) - 1):
        up = bvh.highs[column, other] - bvh.lows[column, leaf]
        total += addend(max(up, bvh.highs[column, leaf] - bvh.lows[column, other]), norm)
    return square_of(total, norm)


@lean_kernel
def _mark_cores(
    bvh: Bvh, limit: float, least: int, core: Mask, walk: Walk, start: int, stop: int, norm: Norm
) -> None:
    counts = walk.counts
    walk.reaches[:] = limit
    for leaf in range(start, stop):
        first, waiting, shared = bvh.edges[leaf], all_rows(bvh, leaf), 0
        for query in range(len(counts)):
            counts[query] = 0
        aim(walk, bvh, leaf, False)
        begin(bvh, walk, leaf, norm)
        while waiting and shared < least:
            other = next_leaf(bvh, walk, limit, norm)
            if other < 0:
                break
            if _span(bvh, leaf, other, norm) <= limit:
                shared += bvh.edges[other + 1] - bvh.edges[other]
                continue
            near = reaching(bvh, leaf, bvh, other, walk, norm) & waiting
            while near:
                query = lowest_bit(near)
                near &= near - 1
                counts[query] += bit_count(
                    leaf_squares(bvh, other, bvh, first + query, walk, limit, norm)
                )
                waiting &= ~((counts[query] + shared >= least) << query)
        for place in range(first, bvh.edges[leaf + 1]):
            core[place] = counts[place - first] + shared >= least


@lean_kernel
def _link_within(
    bvh: Bvh, limit: float, parents: Labels, walk: Walk, start: int, stop: int, norm: Norm
) -> None:
    """Flood each leaf from its first row that is not yet reached."""
    for leaf in range(start, stop):
        first, left = bvh.edges[leaf], tagged(bvh, leaf, 0.0, np.inf)
        while left:
            seed = lowest_bit(left)
            front, left = 1 << seed, left & (left - 1)
            while front:
                place = first + lowest_bit(front)
                parents[place] = first + seed
                reached = (
                    leaf_squares(bvh, leaf, bvh, place, walk, limit, norm) & left if left else 0
                )
                front, left = front & (front - 1) | reached, left & ~reached


@lean_kernel
def _link_across(
    bvh: Bvh,
    limit: float,
    parents: Labels,
    done: Mask,
    walk: Walk,
    start: int,
    stop: int,
    norm: Norm,
) -> None:
    """Link each leaf to those around it, but for any that is `done` with linking to all."""
    lows, highs, tags = bvh.lows[TAG], bvh.highs[TAG], bvh.columns[TAG]
    walk.reaches[:] = limit
    for leaf in range(start, stop):
        if done[leaf]:
            continue
        aim(walk, bvh, leaf, True)
        begin(bvh, walk, leaf, norm)
        patience = _PATIENCE
        while patience:
            other = next_leaf(bvh, walk, limit, norm)
            if other < 0:
                done[leaf] = True
                break
            if other == leaf or done[other]:
                continue
            # Between two leaves that are each of one component, one link serves for all.
            whole = lows[leaf] == highs[leaf] and lows[other] == highs[other]
            if whole and root_of(parents, int(lows[leaf])) == root_of(parents, int(lows[other])):
                patience -= 1
                continue
            near = reaching(bvh, leaf, bvh, other, walk, norm)
            while near:
                query = bvh.edges[leaf] + lowest_bit(near)
                near &= near - 1
                reached = leaf_squares(bvh, other, bvh, query, walk, limit, norm)
                while reached:
                    place = bvh.edges[other] + lowest_bit(reached)
                    unite(parents, query, place)
                    reached &= ~tagged(bvh, other, tags[place], tags[place])
                    near *= not whole
