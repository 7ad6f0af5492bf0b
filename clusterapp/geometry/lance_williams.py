"""Linkage by the nearest-neighbour chain on a triangle of all distances, updated at each join.

SciPy's own cannot be stopped and takes no weights. Ties fall as they do there.
"""

import math

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import Norm
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import frozen, squared_distance

_METHODS = ("average", "complete", "ward")
_AVERAGE, _COMPLETE, _WARD = range(3)
_VISITS = 1 << 20
"""Entries read between two chances to stop. Most of them miss the cache."""


def matrix_joins(points: Floats, weights: Floats, name: str, norm: Norm) -> tuple[Labels, Floats]:
    """(joins, 2) a row of each cluster joined, and the heights, in no order."""
    points, count, method = frozen(points), len(points), _METHODS.index(name)
    triangle = np.empty(count * (count - 1) // 2)
    pool.map_chunks(
        lambda start, stop: _measure(points, weights, method, triangle, start, stop, norm),
        count,
        pool.chunk_size(points.size + 8 * count),
    )
    ends, heights = np.empty((count - 1, 2), np.int32), np.empty(count - 1)
    left, links, weights = np.arange(count), np.empty(count + 1, np.int64), weights.copy()
    made = length = 0
    while made < count - 1:
        checkpoint()
        made, length = _advance(triangle, weights, method, left, links, ends, heights, made, length)
    return ends, heights


@inline
def _entry(one: int, other: int) -> int:
    return (max(one, other) * (max(one, other) - 1) >> 1) + min(one, other)


@lean_kernel
def _measure(
    points: Floats,
    weights: Floats,
    method: int,
    triangle: Floats,
    start: int,
    stop: int,
    norm: Norm,
) -> None:
    for row in range(start, stop):
        for other in range(row):
            square = squared_distance(points, row, points, other, norm)
            if method == _WARD:
                square *= 2 * weights[row] * weights[other] / (weights[row] + weights[other])
            triangle[_entry(row, other)] = math.sqrt(square)


@inline
def _joined(
    method: int, one: float, two: float, between: float, first: float, second: float, own: float
) -> float:
    """From a cluster of weight `own` to the join of two that were `one` and `two` away."""
    if method == _COMPLETE:
        return max(one, two)
    if method == _AVERAGE:
        joined = (first * one + second * two) / (first + second)
    else:
        share = 1 / (first + second + own)
        square = (own + first) * share * one * one + (own + second) * share * two * two
        joined = math.sqrt(max(square - own * share * between * between, 0.0))
    # Rounding must not take it below both, or the chain could meet itself.
    return max(joined, min(one, two))


@lean_kernel
def _advance(
    triangle: Floats,
    weights: Floats,
    method: int,
    left: Indices,
    links: Indices,
    ends: Labels,
    heights: Floats,
    made: int,
    length: int,
) -> tuple[int, int]:
    """`left` begins with the clusters that remain, ascending."""
    for _ in range(1 + _VISITS // len(left)):
        count = len(left) - made
        if count == 1:
            break
        if length == 0:
            links[0], length = left[0], 1
        tip = links[length - 1]
        before = nearest = links[length - 2] if length > 1 else -1
        least = triangle[_entry(tip, before)] if length > 1 else np.inf
        for other in left[:count]:
            if other != tip and triangle[_entry(tip, other)] < least:
                nearest, least = other, triangle[_entry(tip, other)]
        if nearest != before:
            links[length], length = nearest, length + 1
            continue
        gone, kept, staying = min(tip, before), max(tip, before), 0
        total = weights[gone] + weights[kept]
        for other in left[:count]:
            if other != gone and other != kept:
                one, two = triangle[_entry(gone, other)], triangle[_entry(kept, other)]
                triangle[_entry(kept, other)] = _joined(
                    method, one, two, least, weights[gone], weights[kept], weights[other]
                )
            left[staying] = other
            staying += other != gone
        ends[made, 0], ends[made, 1], heights[made], weights[kept] = gone, kept, least, total
        made, length = made + 1, length - 2
    return made, length
