"""A k-d tree with bounding boxes, so that a search can pass over whole regions at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import Norm
from clusterapp.geometry import pool
from clusterapp.geometry.cells import Cells, bound, refine, sort_into_cells
from clusterapp.geometry.compiler import inline, kernel, lean_kernel
from clusterapp.geometry.distance import addend, frozen, square_of

Nodes = NDArray[np.uint32]
START, STOP, SIZE, DEPTH = range(4)
"""The fields of a node: its rows, how many nodes its subtree has (1: a leaf), and its depth."""

TREE_COLUMNS = 3
"""With more columns, boxes overlap too much to repay the sorting in most searches."""

RUN_ROWS = 1 << 16
"""No tree of a forest, and so no leaf, has more rows."""

LEAF_ROWS = 56
"""No leaf from `sorted_leaves` has more rows."""

_CACHED_VALUES = 1 << 19
_MAX_DEPTH = 64
_LEAF_ROWS = 32
_FLAT_ROWS = 256
_CELL_BITS = 12


class Tree(NamedTuple):
    """A forest of binary trees, each listed parent first, so that `node + SIZE` skips a subtree."""

    points: Floats
    """The rows in the tree's order."""
    rows: Labels
    """The original number of each of them."""
    nodes: Nodes
    boxes: Floats
    """(nodes, 2·columns) the least and the greatest value of each column, in turn."""
    roots: Indices
    """The first node of each tree, and then the number of nodes."""


def sorted_tree(points: Floats) -> Tree:
    if len(points) <= 2 * _FLAT_ROWS:
        return flat_tree(points)
    leaf_rows = _LEAF_ROWS * min(max(points.shape[1] // 2, 1), 8)
    ordered, rows, trees = _grown(points, leaf_rows)
    return _boxed(ordered, rows, np.concatenate(trees), np.cumsum([0, *map(len, trees)]))


def sorted_leaves(points: Floats) -> tuple[Floats, Labels, Indices]:
    """The rows in a tree's order, their original numbers, and the edges of its small leaves."""
    most = min(_LEAF_ROWS * (1 if points.shape[1] <= TREE_COLUMNS else 2), LEAF_ROWS)
    ordered, rows, trees = _grown(points, most)
    starts, stops = np.concatenate([nodes[nodes[:, SIZE] == 1, :SIZE] for nodes in trees]).T
    # Only a leaf of equal rows can be too long, and that may be cut anywhere.
    long = np.flatnonzero(stops - starts > most)
    cuts = [np.arange(starts[leaf] + most, stops[leaf], most) for leaf in long]
    return ordered, rows, np.sort(np.concatenate([starts, *cuts, [len(points)]], dtype=np.int64))


def _grown(points: Floats, leaf_rows: int) -> tuple[Floats, Labels, list[Nodes]]:
    most = min(RUN_ROWS, max(256, _CACHED_VALUES // points.shape[1]))
    ordered, rows, edges = sort_into_cells(points, most // 4, most)

    def grow(root: int, _: int) -> Nodes:
        start, stop = edges[root], edges[root + 1]
        run = ordered[start:stop]
        nodes = _build(frozen(run), run, rows[start:stop], leaf_rows)
        nodes[:, :SIZE] += start
        return nodes

    return ordered, rows, pool.map_chunks(grow, len(edges) - 1, 1)


def flat_tree(points: Floats) -> Tree:
    """The rows as they are, cut into leaves."""
    edges = np.append(np.arange(0, len(points), _FLAT_ROWS), len(points))
    return _leaves(points, np.arange(len(points), dtype=np.int32), edges)


def cell_tree(points: Floats) -> Tree:
    """About a thousand leaves of rows that lie together: coarse, but quick to build."""
    cell_rows = min(max(_FLAT_ROWS, len(points) // 512), RUN_ROWS // 16)
    ordered, rows, edges = sort_into_cells(points, cell_rows, 8 * cell_rows)
    return _leaves(ordered, rows, np.array(edges))


def _leaves(points: Floats, rows: Labels, edges: Indices) -> Tree:
    nodes = np.zeros((len(edges) - 1, 4), np.uint32)
    nodes[:, START], nodes[:, STOP], nodes[:, SIZE] = edges[:-1], edges[1:], 1
    return _boxed(points, rows, nodes, np.arange(len(edges)))


def _boxed(points: Floats, rows: Labels, nodes: Nodes, roots: Indices) -> Tree:
    points = frozen(points)
    boxes = np.empty((len(nodes), 2 * points.shape[1]))
    tree = Tree(points, rows, nodes, boxes, roots)
    pool.map_chunks(
        lambda first, last: _fit_boxes(points, nodes, boxes, roots[first], roots[last]),
        len(roots) - 1,
        roots_in_chunk(tree, 4 * points.shape[1] + 4),
    )
    return tree


def roots_in_chunk(tree: Tree, row_cost: float) -> int:
    """How many trees to hand to a thread at a time."""
    return pool.chunk_size(row_cost * len(tree.points) / (len(tree.roots) - 1))


def in_row_order(rows: Labels, labels: Labels) -> Labels:
    """A copy of labels that are in a tree's order, put in the order of its original `rows`."""
    restored = np.empty_like(labels)
    pool.map_chunks(
        lambda start, stop: _restore(labels[start:stop], rows[start:stop], restored),
        len(labels),
        pool.chunk_size(4),
    )
    return restored


@lean_kernel
def _restore(labels: Labels, rows: Labels, restored: Labels) -> None:
    for index in range(len(labels)):
        restored[rows[index]] = labels[index]


@inline
def box_distances(
    boxes: Floats, node: int, centers: Floats, center: int, norm: Norm
) -> tuple[float, float]:
    """The least and the greatest squared distance from a centre to a node's rows.

    Rounding is monotone and these are summed like any other distance, so they need no slack.
    """
    near = far = 0.0
    for column in range(centers.shape[1]):
        below = boxes[node, 2 * column] - centers[center, column]
        above = centers[center, column] - boxes[node, 2 * column + 1]
        outside, across = max(max(below, above), 0.0), min(below, above)
        near += addend(outside, norm)
        far += addend(across, norm)
    return square_of(near, norm), square_of(far, norm)


@lean_kernel
def _fit_boxes(points: Floats, nodes: Nodes, boxes: Floats, first: int, last: int) -> None:
    for node in range(last - 1, first - 1, -1):
        if nodes[node, SIZE] == 1:
            bound(points, nodes[node, START], nodes[node, STOP], boxes, node)
            continue
        left = node + 1
        right = left + nodes[left, SIZE]
        for side in range(0, boxes.shape[1], 2):
            boxes[node, side] = min(boxes[left, side], boxes[right, side])
            boxes[node, side + 1] = max(boxes[left, side + 1], boxes[right, side + 1])


@kernel
def _build(points: Floats, writable: Floats, rows: Labels, leaf_rows: int) -> Nodes:
    """Sort the rows in place and return one tree over them.

    A node is halved where the top bit of its rows' cell numbers changes. One whose rows share a
    cell is first sorted into a finer grid.
    """
    count = len(points)
    cells = np.empty(count, np.uint16)
    nodes = np.empty((2 * count, 4), np.uint32)
    waiting = np.empty((_MAX_DEPTH + 1, 3), np.int64)
    waiting[0, 0], waiting[0, 1], waiting[0, 2] = 0, count, 0
    cells[0] = cells[count - 1] = 0
    used, top = 0, 0
    while top >= 0:
        start, stop, depth = waiting[top, 0], waiting[top, 1], waiting[top, 2]
        top -= 1
        nodes[used, START], nodes[used, STOP] = start, stop
        nodes[used, SIZE], nodes[used, DEPTH] = 1, depth
        used += 1
        if stop - start <= leaf_rows or depth == _MAX_DEPTH - 1:
            continue
        if cells[start] == cells[stop - 1]:
            bits = 2
            while bits < _CELL_BITS and leaf_rows << bits < 8 * (stop - start):
                bits += 1
            refine(
                points[start:stop], writable[start:stop], rows[start:stop], cells[start:stop], bits
            )
        if cells[start] != cells[stop - 1]:
            middle = _first_of_upper_half(cells, start, stop)
            waiting[top + 1, 0], waiting[top + 1, 1], waiting[top + 1, 2] = middle, stop, depth + 1
            waiting[top + 2, 0], waiting[top + 2, 1], waiting[top + 2, 2] = start, middle, depth + 1
            top += 2
            nodes[used - 1, SIZE] = 0
    for node in range(used - 1, -1, -1):
        if nodes[node, SIZE] == 0:
            left = nodes[node + 1, SIZE]
            nodes[node, SIZE] = 1 + left + nodes[node + 1 + left, SIZE]
    return nodes[:used]


@inline
def _first_of_upper_half(cells: Cells, start: int, stop: int) -> int:
    low, high = start, stop - 1
    shift = 0
    while (cells[low] ^ cells[high]) >> shift > 1:
        shift += 1
    while high - low > 1:
        middle = (low + high) >> 1
        upper = (cells[middle] >> shift) & 1
        low, high = (low, middle) if upper else (middle, high)
    return high
