"""DBSCAN's three searches on a k-d tree: core rows, their components, and the nearest core.

A box that lies wholly inside a ball is taken at once, so a huge radius costs no more memory.
"""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Labels, Mask
from clusterapp.distance import Norm
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import ALLOWANCE, frozen, squared_distance
from clusterapp.geometry.tree import SIZE, START, STOP, Nodes, Tree, box_distances, in_row_order

# The tree's indices are unsigned; counts and row numbers here are signed.
_signed = cast(Callable[[Any], int], np.int64)
_WIDENINGS = 8
"""A search for the nearest row doubles its reach this often, and then looks everywhere."""


def squared_reach(radius: float) -> float:
    """The greatest squared distance whose root is within `radius`."""
    limit = radius * radius
    while math.sqrt(limit) > radius:
        limit = math.nextafter(limit, 0)
    while math.sqrt(wider := math.nextafter(limit, math.inf)) <= radius:
        limit = wider
    return limit


def _chunk(tree: Tree) -> int:
    """A search reads more of the tree with each further column."""
    rows, columns = tree.points.shape
    return pool.chunk_size(columns * min(rows, 64 << min(columns, 20)))


def core_rows(tree: Tree, radius: float, least: int, norm: Norm) -> Mask:
    """The rows with at least `least` rows within `radius`, themselves included."""
    found, limit = np.empty(len(tree.points), np.int32), squared_reach(radius)

    def mark(start: int, stop: int) -> None:
        _mark_cores(tree.points, tree.nodes, tree.boxes, limit, least, start, stop, found, norm)

    pool.map_chunks(mark, len(found), _chunk(tree))
    return in_row_order(tree, found) > 0


def components(tree: Tree, radius: float, norm: Norm) -> Labels:
    """For each row, a number shared by the rows that chains of steps within `radius` reach."""
    parents = np.arange(len(tree.points), dtype=np.int32)
    joined, limit, row = np.zeros(len(tree.nodes), bool), squared_reach(radius), 0
    while row < len(parents):
        checkpoint()
        row = _join(tree.points, tree.nodes, tree.boxes, limit, row, parents, joined, norm)
    _flatten(parents)
    return in_row_order(tree, parents)


def nearest_rows(
    tree: Tree, queries: Floats, radius: float, beyond: bool, norm: Norm
) -> tuple[Labels, Floats]:
    """Each query's nearest row and its distance. Past `radius` it is -1, unless `beyond` is set."""
    rows, squares = np.empty(len(queries), np.int32), np.empty(len(queries))
    queries, limit, widenings = frozen(queries), squared_reach(radius), _WIDENINGS * beyond

    def search(start: int, stop: int) -> None:
        part = slice(start, stop)
        _nearest(*tree[:4], queries[part], limit, widenings, rows[part], squares[part], norm)

    pool.map_chunks(search, len(queries), _chunk(tree))
    return rows, np.sqrt(squares)


@lean_kernel
def _mark_cores(
    points: Floats,
    nodes: Nodes,
    boxes: Floats,
    limit: float,
    least: int,
    start: int,
    stop: int,
    found: Labels,
    norm: Norm,
) -> None:
    for query in range(start, stop):
        node = count = 0
        while node < len(nodes) and count < least:
            near, far = box_distances(boxes, node, points, query, norm)
            first, last = _signed(nodes[node, START]), _signed(nodes[node, STOP])
            if far <= limit:
                count += last - first
            elif near <= limit and nodes[node, SIZE] > 1:
                node += 1
                continue
            elif near <= limit:
                for row in range(first, last):
                    count += squared_distance(points, row, points, query, norm) <= limit
            node += _signed(nodes[node, SIZE])
        found[query] = count >= least


@inline
def _root(parents: Labels, row: int) -> int:
    """Union-find, with path halving."""
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = _signed(parents[row])
    return row


@inline
def _unite(parents: Labels, row: int, root: int) -> int:
    other = _root(parents, row)
    parents[max(root, other)] = min(root, other)
    return min(root, other)


@lean_kernel
def _join(
    points: Floats,
    nodes: Nodes,
    boxes: Floats,
    limit: float,
    start: int,
    parents: Labels,
    joined: Mask,
    norm: Norm,
) -> int:
    """Link rows from `start` on to their later neighbours, and return the row to go on from.

    A node is `joined` once all its rows are in one component, and then one link serves for all.
    """
    work = 0
    for query in range(start, len(points)):
        if work * points.shape[1] > ALLOWANCE:
            return query
        node, root = 0, _root(parents, query)
        while node < len(nodes):
            first, last = _signed(nodes[node, START]), _signed(nodes[node, STOP])
            size = _signed(nodes[node, SIZE])
            work += 4
            if last <= query or (joined[node] and _root(parents, first) == root):
                node += size
                continue
            near, far = box_distances(boxes, node, points, query, norm)
            if near <= limit < far and size > 1:
                right = node + 1 + _signed(nodes[node + 1, SIZE])
                if joined[node + 1] and joined[right]:
                    joined[node] = _root(parents, first) == _root(parents, last - 1)
                node += 1
                continue
            if near <= limit:
                whole = True
                for row in range(first, last):
                    work += 1
                    if _root(parents, row) != root:
                        if (
                            far <= limit
                            or squared_distance(points, row, points, query, norm) <= limit
                        ):
                            root = _unite(parents, row, root)
                            if joined[node]:
                                break
                        else:
                            whole = False
                joined[node] |= whole
            node += size
    return len(points)


@lean_kernel
def _flatten(parents: Labels) -> None:
    for row in range(len(parents)):
        parents[row] = parents[parents[row]]  # A parent is never a later row.


@lean_kernel
def _nearest(
    points: Floats,
    rows: Labels,
    nodes: Nodes,
    boxes: Floats,
    queries: Floats,
    limit: float,
    widenings: int,
    found: Labels,
    squares: Floats,
    norm: Norm,
) -> None:
    for query in range(len(queries)):
        best, least = -1, limit
        for widening in range(widenings + 1):
            if widening:
                least = 4 * least if widening < widenings else np.inf
            node = 0
            while node < len(nodes):
                near, _ = box_distances(boxes, node, queries, query, norm)
                if near <= least and nodes[node, SIZE] > 1:
                    node += 1
                    continue
                if near <= least:
                    for row in range(_signed(nodes[node, START]), _signed(nodes[node, STOP])):
                        squared = squared_distance(points, row, queries, query, norm)
                        if squared < least or (squared == least and not 0 <= best < rows[row]):
                            best, least = rows[row], squared
                node += _signed(nodes[node, SIZE])
            if best >= 0:
                break
        found[query], squares[query] = best, least if best >= 0 else np.inf
