"""Kanungo's filtering algorithm (2002): k-means assigns whole boxes of a k-d tree at once.

Going down the tree, centres that cannot be nearest anywhere in a box drop out. A box left with one
centre, which owned it last time too, needs no work.
"""

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import SLACK, squared_distance
from clusterapp.geometry.partition import Partition
from clusterapp.geometry.totals import gather, relabel
from clusterapp.geometry.tree import (
    DEPTH,
    SIZE,
    START,
    STOP,
    Nodes,
    Tree,
    in_row_order,
    roots_in_chunk,
)


class TreePartition(Partition):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree.points)
        self._tree = tree
        self._owners = np.full(len(tree.nodes), -1, np.int32)
        self._levels = int(tree.nodes[:, DEPTH].max()) + 2

    def _assign(self, centers: Floats) -> int:
        points, _, nodes, boxes, roots = self._tree

        def chunk(first: int, last: int, totals: Floats) -> int:
            candidates = np.empty((self._levels, len(centers) + 1), np.uint32)
            state = centers, candidates, self._owners, self.labels, totals
            return _filter(points, nodes, boxes, roots[first], roots[last], *state)

        size = roots_in_chunk(self._tree, 4 * points.shape[1])
        return gather(self._totals, chunk, len(roots) - 1, size)

    def row_labels(self) -> Labels:
        return in_row_order(self._tree.rows, self.labels)

    def _original_rows(self, indices: Indices) -> np.ndarray:
        return self._tree.rows[indices]

    def _forget(self, index: int) -> None:
        self._owners[:] = -1


@inline
def _prune(
    boxes: Floats, node: int, centers: Floats, columns: int, candidates: Nodes, level: int
) -> int:
    """Copy to the next level of `candidates` those that may be nearest somewhere in the box.

    A level holds its count and then its centres, in ascending order.
    """
    count = candidates[level, 0]
    closest, least, diagonal = candidates[level, 1], np.inf, 0.0
    for index in range(count):
        center, square = candidates[level, index + 1], 0.0
        for column in range(columns):
            middle = 0.5 * (boxes[node, 2 * column] + boxes[node, 2 * column + 1])
            square += (middle - centers[center, column]) * (middle - centers[center, column])
        closest, least = (center, square) if square < least else (closest, least)
    for column in range(columns):
        side = boxes[node, 2 * column + 1] - boxes[node, 2 * column]
        diagonal += side * side
    kept = 0
    for index in range(count):
        center = candidates[level, index + 1]
        # The corner that most favours this centre over the one closest to the box's middle.
        to_center = to_closest = 0.0
        for column in range(columns):
            ours, theirs = centers[center, column], centers[closest, column]
            corner = boxes[node, 2 * column + (ours > theirs)]
            to_center += (corner - ours) * (corner - ours)
            to_closest += (corner - theirs) * (corner - theirs)
        candidates[level + 1, np.uint64(kept + 1)] = center
        kept += to_center - to_closest <= SLACK * (to_center + diagonal)
    candidates[level + 1, 0] = kept
    return kept


@inline
def _label(
    points: Floats,
    start: int,
    stop: int,
    centers: Floats,
    candidates: Nodes,
    level: int,
    labels: Labels,
    totals: Floats,
) -> int:
    """Give each row to the nearest of a level's candidates, and count those that change."""
    count, changed = candidates[level, 0], 0
    first, last = candidates[level, 1], candidates[level, count]
    for row in range(start, stop):
        label = first
        if count > 1:
            least = squared_distance(points, row, centers, first, L2)
            for index in range(2, count):
                square = squared_distance(points, row, centers, candidates[level, index], L2)
                label = candidates[level, index] if square < least else label
                least = min(least, square)
            label = last if squared_distance(points, row, centers, last, L2) < least else label
        if label != labels[row]:
            relabel(totals, labels, points, row, label)
            changed += 1
    return changed


@lean_kernel
def _filter(
    points: Floats,
    nodes: Nodes,
    boxes: Floats,
    first: int,
    last: int,
    centers: Floats,
    candidates: Nodes,
    owners: Labels,
    labels: Labels,
    totals: Floats,
) -> int:
    candidates[0, 0] = len(centers)
    for center in range(len(centers)):
        candidates[0, center + 1] = center
    changed, node = 0, first
    while 0 <= node < last:  # `0 <=` lets numba drop its checks for negative indices.
        level = nodes[node, DEPTH]
        if centers.shape[1] == 2:  # A constant lets the compiler unroll the commonest case.
            count = _prune(boxes, node, centers, 2, candidates, level)
        else:
            count = _prune(boxes, node, centers, centers.shape[1], candidates, level)
        owner = np.int32(candidates[level + 1, 1] if count == 1 else -1)
        if count == 1 and owners[node] == owner:
            node += nodes[node, SIZE]
            continue
        if count == 1 or nodes[node, SIZE] == 1:
            start, stop = nodes[node, START], nodes[node, STOP]
            changed += _label(points, start, stop, centers, candidates, level + 1, labels, totals)
        settled = nodes[node, SIZE] if count == 1 else 1
        for each in range(settled):
            owners[node + each] = owner
        node += settled
    return changed
