"""Incremental range search: which rows a moving ball holds.

Only those nodes of the k-d tree are opened that the ball's edge cuts or has crossed. Within a leaf,
as with Hamerly's bounds, a row is measured again only once the ball has moved or changed its radius
by as much as the row's last distance from the edge.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Labels
from clusterapp.distance import L2
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import (
    ALLOWANCE,
    SLACK,
    frozen,
    rough_squared_distance,
    squared_distance,
)
from clusterapp.geometry.totals import add_row, no_totals
from clusterapp.geometry.tree import RUN_ROWS, SIZE, START, STOP, Tree, box_distances, sorted_tree

OUTSIDE, INSIDE, GONE, CUT = range(4)
"""Where a row or a node is. GONE: an earlier ball took it. Only a node can be CUT by the edge."""


class BallState(NamedTuple):
    """The ball, and what it holds."""

    nodes: NDArray[np.int8]
    """Where each node is: OUTSIDE, INSIDE, GONE or CUT."""
    rows: NDArray[np.int8]
    """Likewise for each row, in the tree's order."""
    totals: Floats
    due: Floats
    """For each row, the travel at which the ball's edge may have reached it; NaN once gone."""
    center: Floats
    """(1, columns)"""
    ball: Floats
    """Its radius, and its *travel*: all the moves of its centre and radius, added up."""
    waiting: NDArray[np.uint32]
    """Scratch space for the due rows of a leaf."""


def empty_ball(tree: Tree) -> BallState:
    return BallState(
        np.full(len(tree.nodes), OUTSIDE, np.int8),
        np.full(len(tree.points), OUTSIDE, np.int8),
        no_totals(1, tree.points.shape[1]),
        np.zeros(len(tree.points)),
        np.zeros((1, tree.points.shape[1])),
        np.zeros(2),
        np.empty(min(len(tree.points), RUN_ROWS), np.uint32),
    )


@inline
def _test_rows(points: Floats, start: int, stop: int, held: BallState) -> int:
    """Test the rows that are due, and count those that come or go."""
    radius, travel = held.ball[0], held.ball[1]
    count = changed = 0
    for row in range(np.uint64(start), np.uint64(stop)):
        held.waiting[np.uint64(count)] = row
        count += held.due[row] <= travel
    # Measured first, in a loop without branches, so that many rows are fetched at once.
    for index in range(np.uint64(count)):
        row = held.waiting[index]
        held.due[row] = rough_squared_distance(points, row, held.center, 0)
    for index in range(np.uint64(count)):
        row = held.waiting[index]
        distance = math.sqrt(held.due[row])
        margin = abs(distance - radius) - SLACK * (travel + distance + radius)
        if not margin > 0:
            distance, margin = math.sqrt(squared_distance(points, row, held.center, 0, L2)), 0.0
        inside, held.due[row] = distance <= radius, travel + margin
        if inside != held.rows[row]:
            held.rows[row] = inside
            add_row(held.totals, 0, points, row, 1.0 if inside else -1.0)
            changed += 1
    return changed


@inline
def sweep(
    tree: Tree, held: BallState, centers: Floats, center: int, radius: float, node: int
) -> tuple[int, int, int]:
    """Bring `held` up to date with a ball, from `node` on, until `ALLOWANCE` is spent.

    Returns the node to go on from, how many rows came or went, and the work done.
    """
    points, nodes, columns = tree.points, tree.nodes, tree.points.shape[1]
    if node == 0:
        move = math.sqrt(squared_distance(held.center, 0, centers, center, L2))
        held.ball[1] = (held.ball[1] + move + abs(radius - held.ball[0])) * (1 + SLACK)
        held.ball[0] = radius
        for column in range(columns):
            held.center[0, column] = centers[center, column]
    changed = work = 0
    while node < len(nodes) and work < ALLOWANCE:
        side = held.nodes[node]
        if side != GONE:
            near, far = box_distances(tree.boxes, node, centers, center, L2)
            side = (
                OUTSIDE if math.sqrt(near) > radius else INSIDE if math.sqrt(far) <= radius else CUT
            )
            work += 4 * columns + 8
        if side == held.nodes[node] and side != CUT:
            node += nodes[node, SIZE]
            continue
        held.nodes[node] = side
        if nodes[node, SIZE] == 1:
            changed += _test_rows(points, nodes[node, START], nodes[node, STOP], held)
            work += (nodes[node, STOP] - nodes[node, START]) * (2 * columns + 2)
        node += 1
    return node, changed, work


@inline
def remove(tree: Tree, held: BallState, labels: Labels, label: int) -> int:
    """Label the rows in the ball, and mark them GONE. Returns the work done."""
    nodes, node, work = tree.nodes, 0, 0
    while node < len(nodes):
        side = held.nodes[node]
        if side == OUTSIDE or side == GONE:  # noqa: SIM109 (numba compiles this faster)
            node += nodes[node, SIZE]
            continue
        emptied = side == INSIDE
        if emptied or nodes[node, SIZE] == 1:
            emptied = True
            for row in range(np.uint64(nodes[node, START]), np.uint64(nodes[node, STOP])):
                if held.rows[row] == INSIDE:
                    held.rows[row], labels[tree.rows[row]] = GONE, label
                    held.due[row] = math.nan
                emptied &= held.rows[row] == GONE
            work += 2 * (nodes[node, STOP] - nodes[node, START])
        held.nodes[node] = GONE if emptied else OUTSIDE
        node += nodes[node, SIZE] if emptied else 1
    for column in range(held.totals.shape[1]):
        held.totals[0, column] = 0
    return work


@lean_kernel
def _label_by_balls(
    tree: Tree, held: BallState, centers: Floats, radii: Floats, found: Labels, ball: int, node: int
) -> tuple[int, int]:
    work = 0
    while ball < len(centers) and work < ALLOWANCE:
        node, _, spent = sweep(tree, held, centers, ball, radii[ball], node)
        work += spent
        if node == len(tree.nodes):
            work += remove(tree, held, found, ball)
            ball, node = ball + 1, 0
    return ball, node


def first_balls(points: Floats, centers: Floats, radii: Floats) -> Labels:
    """The first ball that holds each point; -1 if none does."""
    tree, found = sorted_tree(frozen(points)), np.full(len(points), -1, np.int32)
    held, centers, radii = empty_ball(tree), np.array(centers, float), np.array(radii, float)
    ball = node = 0
    while ball < len(centers):
        checkpoint()
        ball, node = _label_by_balls(tree, held, centers, radii, found, ball, node)
    return found
