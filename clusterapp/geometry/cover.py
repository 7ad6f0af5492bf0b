"""Each row's distance to the nearest of a growing set of centres.

This serves Gonzalez's farthest-first traversal (`farthest`) and the D² sampling of k-means++
(`draw`). A new centre skips each leaf whose box is too far away for any of its rows to gain.
"""

import math

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2, Norm
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import inline, lean_kernel, loose_inline
from clusterapp.geometry.distance import addend, square_of, squared_distance
from clusterapp.geometry.tree import SIZE, START, STOP, Nodes, Tree, box_distances, in_row_order

_LARGEST, _SUM = range(2)


class Cover:
    """Takes a tree that has only leaves: a `flat_tree` or a `cell_tree`."""

    def __init__(self, tree: Tree, norm: Norm = L2) -> None:
        self._tree, self._norm = tree, norm
        self._leaves, self._boxes = tree.nodes, tree.boxes
        self._squares = np.empty(len(tree.points))
        self._labels = np.empty(len(tree.points), np.int32)
        # By leaf: the largest squared distance, and their sum.
        self._summary = np.empty((2, len(self._leaves)))
        self._reached = np.empty(len(self._leaves), np.int64)
        self._count = 0
        row_cost = 2 * tree.points.shape[1] + 4
        self._chunk = pool.chunk_size(row_cost * len(tree.points) / len(self._leaves))

    def add(self, center: Floats) -> None:
        tree, at, reached = self._tree, np.array(center, ndmin=2), self._reached
        if self._count == 0:
            self._summary[_LARGEST] = np.inf
        state = at, self._count, self._squares, self._labels, self._summary, self._norm
        pool.map_chunks(
            lambda start, stop: _add(tree.points, self._leaves, reached[start:stop], *state),
            _find_reached(self._boxes, at, self._summary, reached, self._norm),
            self._chunk,
        )
        self._count += 1

    def clear(self) -> None:
        self._count = 0

    def farthest(self) -> tuple[int, float]:
        """The row farthest from its nearest centre, and that distance."""
        square = float(self._summary[_LARGEST].max())
        row = _lowest_row_at(square, self._tree.rows, self._leaves, self._squares, self._summary)
        return row, math.sqrt(square)

    def draw(self, rng: np.random.Generator) -> int | None:
        """A row with chance in proportion to its squared distance; None if all are at centres."""
        masses = self._summary[_SUM].cumsum()
        if masses[-1] == 0:
            return None
        start, stop = self._leaves[_pick(masses, rng), :SIZE]
        return int(self._tree.rows[start + _pick(self._squares[start:stop].cumsum(), rng)])

    def row_labels(self) -> Labels:
        return in_row_order(self._tree.rows, self._labels)


def _pick(running_totals: Floats, rng: np.random.Generator) -> int:
    return int((running_totals / running_totals[-1]).searchsorted(rng.random(), side="right"))


@lean_kernel
def _find_reached(
    boxes: Floats, center: Floats, summary: Floats, reached: Indices, norm: Norm
) -> int:
    """List the leaves in which a new centre may be the nearest to some row, and count them."""
    count = 0
    for leaf in range(len(boxes)):
        reached[count] = leaf
        count += box_distances(boxes, leaf, center, 0, norm)[0] < summary[_LARGEST, leaf]
    return count


@inline
def _bring_closer(
    points: Floats, center: Floats, label: int, squares: Floats, labels: Labels, norm: Norm
) -> None:
    # Two columns get a loop of their own, which the compiler can vectorise.
    if points.shape[1] == 2:
        x, y, values = center[0, 0], center[0, 1], points.flat
        for row in range(len(points)):
            across, up = values[np.uint64(2 * row)] - x, values[np.uint64(2 * row + 1)] - y
            square = square_of(addend(across, norm) + addend(up, norm), norm)
            _keep_if_closer(squares, labels, row, square, label)
    else:
        for row in range(len(points)):
            square = squared_distance(points, row, center, 0, norm)
            _keep_if_closer(squares, labels, row, square, label)


@inline
def _keep_if_closer(squares: Floats, labels: Labels, row: int, square: float, label: int) -> None:
    before, held = squares[row], labels[row]
    closer = (square < before) | (label == 0)
    squares[row], labels[row] = (square, np.int32(label)) if closer else (before, held)


@loose_inline
def _largest_and_sum(values: Floats) -> tuple[float, float]:
    # Non-negative floats sort like their bits as integers, and only an integer maximum vectorises.
    largest, total = np.int64(0), 0.0
    for index in range(len(values)):
        bits = np.float64(values[index]).view(np.int64)
        largest = bits if bits > largest else largest
        total += values[index]
    return np.int64(largest).view(np.float64), total


@lean_kernel
def _add(
    points: Floats,
    leaves: Nodes,
    reached: Indices,
    center: Floats,
    label: int,
    squares: Floats,
    labels: Labels,
    summary: Floats,
    norm: Norm,
) -> None:
    for leaf in reached:
        run = slice(leaves[leaf, START], leaves[leaf, STOP])
        _bring_closer(points[run], center, label, squares[run], labels[run], norm)
        summary[_LARGEST, leaf], summary[_SUM, leaf] = _largest_and_sum(squares[run])


@lean_kernel
def _lowest_row_at(
    square: float, rows: Labels, leaves: Nodes, squares: Floats, summary: Floats
) -> int:
    lowest = len(rows)
    for leaf in range(len(leaves)):
        if summary[_LARGEST, leaf] == square:
            for row in range(leaves[leaf, START], leaves[leaf, STOP]):
                if squares[row] == square:
                    lowest = min(lowest, rows[row])
    return lowest
