"""Exact nearest neighbours among weighted sites, with all that tie with the last one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Indices
from clusterapp.geometry.compiler import kernel

TIED = 1 + 1e-11
"""Squared distances within this factor tie, so that rounding in the scaling breaks no tie."""

_LEAF = 48
_TREE_COLUMNS = 12
"""With more columns a tree rules out little, and a matrix product screens the sites instead."""
_SCREEN_QUERIES = 32
_SERIAL_PRODUCT = 1 << 18
"""BLAS does a product this small on the calling thread, and so does not compete with the pool."""
_GLANCE = 32
_NO_SCREEN = np.empty((0, 0), np.float32), 1.0, np.empty(0)


class Found(NamedTuple):
    """Query q's neighbours are `sites[starts[q]:starts[q + 1]]`, nearest first."""

    starts: Indices
    sites: Indices
    squared: Floats
    """Squared distances; those that tie are exactly equal."""


class Sites:
    """The distinct rows of some points, indexed for search. Near sites have near numbers."""

    def __init__(self, points: Floats) -> None:
        firsts, site_of = _distinct(points.view(np.uint64))
        self.points = points[firsts]
        order = np.arange(len(firsts))
        self._screened = points.shape[1] > _TREE_COLUMNS
        depth = 0 if self._screened else ((len(firsts) - 1) // _LEAF).bit_length()
        self._boxes = np.empty((2 << depth, 2, points.shape[1]))
        for level in range(depth + 1):
            checkpoint()
            _split(self.points, order, self._boxes, level, level < depth)
        numbers = np.empty_like(order)
        numbers[order] = np.arange(len(order))
        self.of_row: Indices = numbers[site_of]
        self.weights: Indices = np.bincount(self.of_row)
        self._columns = np.ascontiguousarray(self.points[: 0 if self._screened else None].T)
        self._screen = _Screen(self.points) if self._screened else None

    @property
    def batch(self) -> int:
        """How many queries one search should be given at most, to bound its memory."""
        return _SCREEN_QUERIES if self._screened else 1024

    def search(self, queries: Floats, need: int) -> Found:
        """For each query, the nearest sites that weigh `need` together, and those that tie."""
        index = (self.points, self._columns, self.weights, self._boxes)
        need = min(need, len(self.of_row))
        screened = self._screen.apply(queries, need) if self._screen else _NO_SCREEN
        return Found(*_search(*index, np.array(queries, order="C"), *screened, need))


class _Screen:
    """Lower bounds on squared distances, from one single-precision matrix product."""

    def __init__(self, sites: Floats) -> None:
        self._middle = np.median(sites[:: 1 + len(sites) // 1000], axis=0)
        self._unit = max(float(np.abs(sites - self._middle).max()), 1e-140)
        self._slack = 1 - 4 * (sites.shape[1] + 8) * float(np.finfo(np.float32).eps)
        self._total = len(sites)
        extended = self._extend(sites, -2.0, -1)
        width = extended.shape[1]
        tile = max(16, _SERIAL_PRODUCT // (_SCREEN_QUERIES * width) // 16 * 16)
        padded = np.pad(extended, ((0, -len(sites) % tile), (0, 0)))
        self._tiles = np.ascontiguousarray(padded.reshape(-1, tile, width).transpose(0, 2, 1))

    def apply(self, queries: Floats, need: int) -> tuple[NDArray[np.float32], float, Floats]:
        """(queries, padded sites) bounds, their unit, and a guess at each query's reach."""
        bounds = np.empty((len(queries), len(self._tiles), self._tiles.shape[2]), np.float32)
        with np.errstate(under="ignore"):
            np.matmul(self._extend(queries, 1.0, -2), self._tiles, out=bounds.transpose(1, 0, 2))
        flat, guesses = bounds.reshape(len(queries), -1), np.full(len(queries), np.inf)
        if rounds := self._total // (stripes := 4 * need + 64):
            # The nearest sites mostly lie in different stripes, so these minima rank like them.
            least = flat[:, : rounds * stripes].reshape(-1, rounds, stripes).min(axis=1)
            guesses[:] = 1.002 * np.partition(least, need - 1, axis=1)[:, need - 1]
        with np.errstate(over="ignore"):
            return flat, self._unit**2, guesses * self._unit**2

    def _extend(self, points: Floats, factor: float, norm_column: int) -> NDArray[np.float32]:
        # Clipping keeps single precision from overflowing, and only shortens distances.
        scaled = np.clip((points - self._middle) / self._unit, -1e9, 1e9)
        extended = np.ones((len(points), points.shape[1] + 2), np.float32)
        extended[:, :-2] = factor * scaled
        extended[:, norm_column] = self._slack * np.einsum("ij,ij->i", scaled, scaled) - 1e-30
        return extended


@kernel
def _distinct(bits: NDArray[np.uint64]) -> tuple[Indices, Indices]:
    """The first row of each distinct pattern, and the pattern of each row."""
    rows, width = bits.shape
    size = 4
    while size < 2 * rows:
        size *= 2
    slots = np.full(size, -1, np.int32)
    firsts = np.empty(rows, np.int64)
    patterns = np.empty(rows, np.int64)
    total = 0
    for row in range(rows):
        digest = np.uint64(0)
        for j in range(width):
            digest ^= bits[row, j]
            digest = (digest ^ (digest >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(digest >> np.uint64(32)) & (size - 1)
        while slots[slot] >= 0:
            other, j = firsts[slots[slot]], 0
            while j < width and bits[other, j] == bits[row, j]:
                j += 1
            if j == width:
                break
            slot = (slot + 1) & (size - 1)
        if slots[slot] < 0:
            slots[slot] = total
            firsts[total] = row
            total += 1
        patterns[row] = slots[slot]
    return firsts[:total], patterns


@kernel
def _split(sites: Floats, order: Indices, boxes: Floats, level: int, halve: bool) -> None:
    """Box each node of a level, and halve it along its widest column.

    Node 1 is the root, node i has children 2i and 2i+1, and a level shares the sites evenly.
    """
    total, width = sites.shape
    for place in range(1 << level):
        low, high = (place * total) >> level, (((place + 1) * total) >> level) - 1
        node = (1 << level) + place
        widest, span = 0, -1.0
        for j in range(width):
            least, most = np.inf, -np.inf
            for i in range(low, high + 1):
                least, most = min(least, sites[i, j]), max(most, sites[i, j])
            boxes[node, 0, j], boxes[node, 1, j] = least, most
            if most - least > span:
                widest, span = j, most - least
        middle = ((2 * place + 1) * total) >> (level + 1)
        while halve and low < high:
            pivot = sites[low + (high * 2654435761 + low) % (high - low + 1), widest]
            left, right = low, high
            while left <= right:
                while sites[left, widest] < pivot:
                    left += 1
                while sites[right, widest] > pivot:
                    right -= 1
                if left <= right:
                    order[left], order[right] = order[right], order[left]
                    for j in range(width):
                        sites[left, j], sites[right, j] = sites[right, j], sites[left, j]
                    left += 1
                    right -= 1
            if right < middle:
                low = left
            if middle < left:
                high = right


@kernel
def _keep_nearest(
    sites: Indices, squared: Floats, held: int, weights: Indices, need: int, tally: Indices
) -> tuple[int, float]:
    """Sort the `held` candidates and drop those not needed, using as much room again after them.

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
) -> int:
    """Gather the sites within `limit`, which tightens as they come. Returns their number."""
    width, total = columns.shape
    leaves = len(boxes) // 2
    held, room = 0, 3 * need + 16
    stack[0], sums[_LEAF] = 1, 0.0
    top = 1
    while top:
        top -= 1
        node = stack[top]
        if sums[_LEAF + top] > limit:
            continue
        if node < leaves:
            first = second = 0.0
            for j in range(width):
                x = query[j]
                first += max(boxes[2 * node, 0, j] - x, x - boxes[2 * node, 1, j], 0.0) ** 2
                second += (
                    max(boxes[2 * node + 1, 0, j] - x, x - boxes[2 * node + 1, 1, j], 0.0) ** 2
                )
            nearer = np.int64(second < first)
            stack[top], sums[_LEAF + top] = 2 * node + 1 - nearer, max(first, second)
            stack[top + 1], sums[_LEAF + top + 1] = 2 * node + nearer, min(first, second)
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
                sums[i] += (columns[j, low + np.uint64(i)] - x) ** 2
        for i in range(size):
            sites[np.uint64(held)], squared[np.uint64(held)] = low + np.uint64(i), sums[i]
            held += sums[i] <= limit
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
    """As `_scan_tree`, measuring only the sites whose lower bound is within the limit."""
    held, room = 0, 2 * need + 16
    bar = limit / unit
    for start in range(0, len(points), _GLANCE):
        low, high = np.uint64(start), np.uint64(min(start + _GLANCE, len(points)))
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
def _search(
    points: Floats,
    columns: Floats,
    weights: Indices,
    boxes: Floats,
    queries: Floats,
    bounds: NDArray[np.float32],
    unit: float,
    guesses: Floats,
    need: int,
) -> tuple[Indices, Indices, Floats]:
    room = 2 * len(points) + 2
    sites, squared, tally = np.empty(room, np.int64), np.empty(room), np.empty(room, np.int64)
    stack, sums = np.empty(64, np.int64), np.empty(_LEAF + 64)
    starts = np.zeros(len(queries) + 1, np.int64)
    all_sites = np.empty(len(queries) * min(need, len(points)), np.int64)
    all_squared = np.empty(len(all_sites))
    guess = np.inf
    for q in range(len(queries)):
        # A guess, or the last query's reach, usually serves and spares most of the sorting.
        guess = guesses[q] if len(guesses) else guess
        while True:
            query = queries[q]
            if len(bounds):
                held = _scan_screened(
                    points, weights, bounds[q], unit, query, need, guess, sites, squared, tally
                )
            else:
                held = _scan_tree(
                    columns, weights, boxes, query, need, guess, sites, squared, tally, stack, sums
                )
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
