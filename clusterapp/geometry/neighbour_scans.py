"""The kernels behind `neighbours.Sites.search`: a k-d tree search, and a screened linear scan."""

import numpy as np
from numpy.typing import NDArray

from clusterapp.arrays import Floats, Indices
from clusterapp.distance import Norm
from clusterapp.geometry.compiler import kernel
from clusterapp.geometry.distance import addend, square_of

TIED = 1 + 1e-11
"""Squared distances within this factor tie, so that rounding in the scaling breaks no tie."""

LEAF = 48
"""The most sites in a leaf of the tree."""

_BLOCK = 32
"""Bounds are tested this many at a time, by vector instructions."""


@kernel
def _keep_nearest(
    sites: Indices, squared: Floats, held: int, weights: Indices, need: int, tally: Indices
) -> tuple[int, float]:
    """Sort the `held` candidates and drop those not needed. The arrays must hold 2 × `held`.

    Returns how many stay, and the squared distance beyond which no site is needed.
    """
    largest = 1e-290
    for i in range(held):
        largest = max(largest, squared[i])
        sites[held + i], squared[held + i] = sites[i], squared[i]
    # A counting sort leaves the Shell sort below little to do.
    buckets = 2 * held
    scale = (buckets - 1) / largest
    for i in range(buckets + 1):
        tally[i] = 0
    for i in range(held):
        tally[int(squared[i] * scale) + 1] += 1
    fullest = 0
    for i in range(buckets):
        fullest = max(fullest, tally[i + 1])
        tally[i + 1] += tally[i]
    for i in range(held, 2 * held):
        bucket = int(squared[i] * scale)
        sites[tally[bucket]], squared[tally[bucket]] = sites[i], squared[i]
        tally[bucket] += 1
    gap = 1
    while 16 * gap < fullest:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, held):
            site, value, j = sites[i], squared[i], i
            while j >= gap and squared[j - gap] > value:
                sites[j], squared[j] = sites[j - gap], squared[j - gap]
                j -= gap
            sites[j], squared[j] = site, value
        gap //= 3
    kept, weight, limit = 0, 0, np.inf
    while kept < held and squared[kept] <= limit:
        if weight < need <= weight + weights[sites[kept]]:
            limit = squared[kept] * TIED
        weight += weights[sites[kept]]
        kept += 1
    return kept, limit


@kernel
def _scan_tree(
    columns: Floats,
    weights: Indices,
    boxes: Floats,
    query: Floats,
    need: int,
    limit: float,
    sites: Indices,
    squared: Floats,
    tally: Indices,
    stack: Indices,
    sums: Floats,
    norm: Norm,
) -> int:
    """Gather the sites within `limit`, which tightens as they come. Returns their number."""
    width, total = columns.shape
    leaves = len(boxes) // 2
    held, room = 0, 3 * need + 16
    stack[0], sums[LEAF] = 1, 0.0
    top = 1
    while top:
        top -= 1
        node = stack[top]
        if sums[LEAF + top] > limit:
            continue
        if node < leaves:
            left, right = 2 * node, 2 * node + 1
            first = second = 0.0
            for j in range(width):
                x = query[j]
                first += addend(max(boxes[left, 0, j] - x, x - boxes[left, 1, j], 0.0), norm)
                second += addend(max(boxes[right, 0, j] - x, x - boxes[right, 1, j], 0.0), norm)
            first, second = square_of(first, norm), square_of(second, norm)
            nearer = np.int64(second < first)
            stack[top], sums[LEAF + top] = right - nearer, max(first, second)
            stack[top + 1], sums[LEAF + top + 1] = left + nearer, min(first, second)
            top += 2
            continue
        # Unsigned indices let the loops below use vector instructions.
        low = np.uint64((node - leaves) * total // leaves)
        size = np.uint64((node - leaves + 1) * total // leaves) - low
        for i in range(size):
            sums[i] = 0.0
        for j in range(width):
            x = query[j]
            for i in range(size):
                sums[i] += addend(columns[j, low + np.uint64(i)] - x, norm)
        for i in range(size):
            value = square_of(sums[i], norm)
            sites[np.uint64(held)], squared[np.uint64(held)] = low + np.uint64(i), value
            held += value <= limit
        if held > room:
            held, tighter = _keep_nearest(sites, squared, held, weights, need, tally)
            limit, room = min(limit, tighter), max(room, 2 * held)
    return held


@kernel
def _scan_screened(
    points: Floats,
    weights: Indices,
    bounds: NDArray[np.float32],
    unit: float,
    query: Floats,
    need: int,
    limit: float,
    sites: Indices,
    squared: Floats,
    tally: Indices,
) -> int:
    """As `_scan_tree`, under L2, measuring only the sites whose lower bound is within the limit."""
    held, room = 0, 2 * need + 16
    bar = limit / unit
    for start in range(0, len(points), _BLOCK):
        low, high = np.uint64(start), np.uint64(min(start + _BLOCK, len(points)))
        near = False
        for site in range(low, high):
            near |= bounds[site] <= bar
        for site in range(low, high if near else low):
            if bounds[site] <= bar:
                value = 0.0
                for j in range(len(query)):
                    value += (points[site, j] - query[j]) ** 2
                sites[held], squared[held] = site, value
                held += value <= limit
        if held > room:
            held, tighter = _keep_nearest(sites, squared, held, weights, need, tally)
            limit, room = min(limit, tighter), max(room, 2 * held)
            bar = limit / unit
    return held


@kernel
def search(
    points: Floats,
    columns: Floats,
    weights: Indices,
    boxes: Floats,
    queries: Floats,
    bounds: NDArray[np.float32],
    unit: float,
    guesses: Floats,
    need: int,
    norm: Norm,
) -> tuple[Indices, Indices, Floats]:
    room = 2 * len(points) + 2
    sites, squared, tally = np.empty(room, np.int64), np.empty(room), np.empty(room, np.int64)
    stack, sums = np.empty(64, np.int64), np.empty(LEAF + 64)
    starts = np.zeros(len(queries) + 1, np.int64)
    all_sites = np.empty(len(queries) * min(need, len(points)), np.int64)
    all_squared = np.empty(len(all_sites))
    guess = np.inf
    for q in range(len(queries)):
        # Start from a guessed radius, which spares most of the sorting; retry if it is too small.
        guess = guesses[q] if len(guesses) else guess
        while True:
            query = queries[q]
            if len(bounds):
                held = _scan_screened(
                    points, weights, bounds[q], unit, query, need, guess, sites, squared, tally
                )
            else:
                held = _scan_tree(
                    columns, weights, boxes, query, need, guess, sites, squared, tally, stack, sums,
                    norm,
                )  # fmt: skip
            held, limit = _keep_nearest(sites, squared, held, weights, need, tally)
            if limit <= guess:
                break
            guess = np.inf
        guess = limit * (1.25 + 2 / need)
        end = starts[q]
        if end + held > len(all_sites):
            more_sites = np.empty(2 * (end + held), np.int64)
            more_squared = np.empty(len(more_sites))
            for i in range(end):
                more_sites[i], more_squared[i] = all_sites[i], all_squared[i]
            all_sites, all_squared = more_sites, more_squared
        level = -1.0
        for i in range(held):
            if squared[i] > level * TIED:
                level = squared[i]
            all_sites[end + i], all_squared[end + i] = sites[i], level
        starts[q + 1] = end + held
    return starts, all_sites[: starts[-1]], all_squared[: starts[-1]]
