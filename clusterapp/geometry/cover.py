"""Each row's distance to the nearest of a growing set of centres."""

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import lean_kernel
from clusterapp.geometry.distance import squared_distance
from clusterapp.geometry.tree import SIZE, START, STOP, Nodes, Tree, box_distances, in_row_order

_WORST, _WORST_ROW, _MASS = range(3)


class Cover:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        leaves = tree.nodes[:, SIZE] == 1
        self._leaves, self._boxes = tree.nodes[leaves], tree.boxes[leaves]
        self._squares = np.empty(len(tree.points))
        self._labels = np.empty(len(tree.points), np.int32)
        # By leaf: the largest squared distance, the lowest row that has it, and their sum.
        self._summary = np.empty((3, len(self._leaves)))
        self._reached = np.empty(len(self._leaves), np.int64)
        self._count = 0
        row_cost = 2 * tree.points.shape[1] + 12
        self._chunk = pool.chunk_size(row_cost * len(tree.points) / len(self._leaves))

    def add(self, center: Floats) -> None:
        tree, at, reached = self._tree, np.array(center, ndmin=2), self._reached
        if self._count == 0:
            self._summary[_WORST] = np.inf
        state = at, self._count, self._squares, self._labels, self._summary
        pool.map_chunks(
            lambda start, stop: _add(
                tree.points, tree.rows, self._leaves, reached[start:stop], *state
            ),
            _find_reached(self._boxes, at, self._summary, reached),
            self._chunk,
        )
        self._count += 1

    def clear(self) -> None:
        self._count = 0

    def farthest(self) -> tuple[int, float]:
        """The row farthest from its nearest centre, and that distance."""
        worst = self._summary[_WORST]
        square = worst.max()
        return int(self._summary[_WORST_ROW][worst == square].min()), float(np.sqrt(square))

    def draw(self, rng: np.random.Generator) -> int | None:
        """A row with chance in proportion to its squared distance; None if all are at centres."""
        masses = self._summary[_MASS].cumsum()
        if masses[-1] == 0:
            return None
        start, stop = self._leaves[_pick(masses, rng), :SIZE]
        return int(self._tree.rows[start + _pick(self._squares[start:stop].cumsum(), rng)])

    def row_labels(self) -> Labels:
        return in_row_order(self._tree, self._labels)


def _pick(running_totals: Floats, rng: np.random.Generator) -> int:
    return int((running_totals / running_totals[-1]).searchsorted(rng.random(), side="right"))


@lean_kernel
def _find_reached(boxes: Floats, center: Floats, summary: Floats, reached: Indices) -> int:
    """List the leaves in which a new centre may be the nearest to some row, and count them."""
    count = 0
    for leaf in range(len(boxes)):
        reached[count] = leaf
        count += box_distances(boxes, leaf, center, 0)[0] < summary[_WORST, leaf]
    return count


@lean_kernel
def _add(
    points: Floats,
    rows: Labels,
    leaves: Nodes,
    reached: Indices,
    center: Floats,
    label: int,
    squares: Floats,
    labels: Labels,
    summary: Floats,
) -> None:
    for leaf in reached:
        worst, worst_row, mass = -1.0, 0, 0.0
        for row in range(leaves[leaf, START], leaves[leaf, STOP]):
            square = squared_distance(points, row, center, 0)
            before = squares[row] if label else np.inf
            # Arithmetic, since a branch here would be guessed wrongly half of the time.
            labels[row] += (square < before) * (label - labels[row])
            squares[row] = square = min(square, before)
            mass += square
            if square >= worst and (square > worst or rows[row] < worst_row):
                worst, worst_row = square, rows[row]
        summary[_WORST, leaf], summary[_MASS, leaf] = worst, mass
        summary[_WORST_ROW, leaf] = worst_row
