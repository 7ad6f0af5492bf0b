"""Ward's linkage by the nearest-neighbour chain, on the clusters' means and sizes alone.

A cluster is named by its last row. A tie goes to the one before in the chain, then to the lowest.
"""

from typing import NamedTuple

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2
from clusterapp.geometry.bvh import (
    TAG,
    Bvh,
    Walk,
    begin,
    bvh_of,
    fit_leaf,
    new_walk,
    next_leaf,
    refit,
    squares_at,
)
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import ALLOWANCE, SLACK
from clusterapp.geometry.lance_williams import matrix_joins
from clusterapp.geometry.simd import (
    WIDTH,
    at_most,
    fill,
    least,
    lesser,
    load_at,
    lowest_bit,
    over,
    plus,
    times,
)

_MADE, _LENGTH, _FIRST = range(3)
_SMALL = 500
"""Up to so many rows a matrix is as quick, and rounds as SciPy does, so that ties fall alike."""


class _Chain(NamedTuple):
    links: Labels
    """Names, each the nearest of the one before."""
    state: Indices
    """How many joins are made, how many links there are, and the next place to start one from."""
    heaviest: float
    """Chains start only from clusters up to this weight. Giants must search far and wide."""
    places: Labels
    """By name; -1 once it is gone."""
    names: Labels
    leaves: Labels
    """By place."""
    ends: Labels
    costs: Floats


def ward_joins(points: Floats, weights: Floats) -> tuple[Labels, Floats]:
    """(joins, 2) a row of each cluster joined, and the heights, in no order."""
    if (count := len(points)) <= _SMALL:
        return matrix_joins(points, weights, "ward", L2)
    means, names = points - points[0], np.arange(count, dtype=np.int32)
    links, places, state = (
        np.empty(count + 1, np.int32),
        np.empty_like(names),
        np.zeros(3, np.int64),
    )
    ends, costs = np.empty((count - 1, 2), np.int32), np.empty(count - 1)
    while len(names) > 1:
        # Joins leave holes and stretch boxes, so the index is made anew as the clusters halve.
        bvh = bvh_of(means)
        names, bvh.tags[:] = names[bvh.rows], weights[bvh.rows]
        refit(bvh, tags_only=True)
        places[names] = np.arange(len(names))
        leaves = np.arange(len(bvh.edges) - 1, dtype=np.int32).repeat(np.diff(bvh.edges))
        chain = _Chain(links, state, float(np.median(weights)), places, names, leaves, ends, costs)
        walk, state[_FIRST] = new_walk(bvh), 0
        goal = count - (len(names) // 2 if len(names) > 256 else 1)
        while state[_MADE] < goal and state[_FIRST] < len(names):
            checkpoint()
            _advance(bvh, walk, chain, goal)
        left = np.flatnonzero(bvh.tags > 0)
        means, weights, names = bvh.columns[:TAG, left].T, bvh.tags[left], names[left]
    return ends, np.sqrt(2 * costs)


@inline
def _nearest(bvh: Bvh, walk: Walk, chain: _Chain, place: int) -> tuple[int, float, int]:
    """The place whose join with `place` adds least to J, that cost, and the work done."""
    tag_row, work = len(bvh.columns) - 1, 0
    weight = bvh.columns[tag_row, place]
    for column in range(tag_row):
        walk.box[0, column] = walk.box[1, column] = bvh.columns[column, place]
    walk.weight[0] = weight
    length, best, cost = chain.state[_LENGTH], -1, np.inf
    before = chain.places[chain.links[length - 2]] if length > 1 else -1
    bvh.columns[tag_row, place] = np.nan  # It is not its own neighbour.
    begin(bvh, walk, chain.leaves[place], L2)
    while True:
        leaf = next_leaf(bvh, walk, cost * (1 + SLACK), L2)
        if leaf < 0:
            break
        for base in range(bvh.edges[leaf], bvh.edges[leaf + 1], WIDTH):
            work += 1
            others, own = load_at(bvh.columns, tag_row, base), fill(weight)
            factors = over(times(others, own), plus(others, own))
            costs = times(squares_at(bvh, base, bvh, place, L2), factors)
            if not at_most(costs, fill(cost)):
                continue
            lowest = least(lesser(costs, fill(np.inf)))
            if lowest < cost:
                best, cost = -1, lowest
            tied = at_most(costs, fill(cost))
            while tied:
                each = base + lowest_bit(tied)
                tied &= tied - 1
                earlier = best != before and chain.names[each] < chain.names[best]
                if best < 0 or each == before or earlier:
                    best = each
    bvh.columns[tag_row, place] = weight
    return best, cost, work


@inline
def _reweigh(bvh: Bvh, leaf: int) -> None:
    """Bring the least weights up to date, from a leaf upward."""
    tag_row = len(bvh.columns) - 1
    fit_leaf(bvh, leaf, tag_row)
    for level in range(1, len(bvh.levels)):
        node = leaf >> (3 * level)
        below = load_at(bvh.lows, tag_row, bvh.levels[level - 1] + WIDTH * node)
        bvh.lows[tag_row, bvh.levels[level] + node] = least(below)


@inline
def _merge(bvh: Bvh, chain: _Chain, kept: int, gone: int) -> None:
    columns, name = bvh.columns, max(chain.names[kept], chain.names[gone])
    columns[TAG, kept] += columns[TAG, gone]
    share = columns[TAG, gone] / columns[TAG, kept]
    for column in range(len(columns) - 1):
        value = columns[column, kept] + (columns[column, gone] - columns[column, kept]) * share
        columns[column, kept] = value
        for level in range(len(bvh.levels)):
            node = bvh.levels[level] + (chain.leaves[kept] >> (3 * level))
            bvh.lows[column, node] = min(bvh.lows[column, node], value)
            bvh.highs[column, node] = max(bvh.highs[column, node], value)
    columns[TAG, gone] = np.nan
    _reweigh(bvh, chain.leaves[kept])
    if chain.leaves[gone] != chain.leaves[kept]:
        _reweigh(bvh, chain.leaves[gone])
    chain.places[min(chain.names[kept], chain.names[gone])] = -1
    chain.names[kept], chain.places[name] = name, kept


@lean_kernel
def _advance(bvh: Bvh, walk: Walk, chain: _Chain, goal: int) -> None:
    """Lengthen the chain until its last two are each other's nearest, join them, and go on."""
    links, state, work = chain.links, chain.state, 0
    while state[_MADE] < goal and work * 2 * (len(bvh.columns) + 8) < ALLOWANCE:
        # Rounding can lead a chain back on itself, and leave a link to a cluster that is gone.
        for link in range(max(state[_LENGTH] - 2, 0), state[_LENGTH]):
            if chain.places[links[link]] < 0 or link == len(links) - 1:
                state[_LENGTH] = 0
        while state[_LENGTH] == 0:
            if state[_FIRST] == len(chain.names):
                return
            links[0] = chain.names[state[_FIRST]]
            state[_LENGTH] = bvh.columns[TAG, state[_FIRST]] <= chain.heaviest
            state[_FIRST] += state[_LENGTH] == 0
        length = state[_LENGTH]
        place = chain.places[links[length - 1]]
        other, cost, spent = _nearest(bvh, walk, chain, place)
        work += spent
        if length == 1 or chain.names[other] != links[length - 2]:
            links[length], state[_LENGTH] = chain.names[other], length + 1
            continue
        made = state[_MADE]
        chain.ends[made, 0], chain.ends[made, 1] = links[length - 1], links[length - 2]
        chain.costs[made], state[_MADE], state[_LENGTH] = cost, made + 1, length - 2
        heavier = bvh.columns[TAG, place] >= bvh.columns[TAG, other]
        _merge(bvh, chain, place if heavier else other, other if heavier else place)
