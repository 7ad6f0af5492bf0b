"""Which rows a moving ball holds. Only boxes that its edge cuts, or has crossed, are opened."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Labels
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
"""Where a row or a node is. Only a node can be cut by the ball's edge."""


class Catch(NamedTuple):
    """What the ball holds."""

    nodes: NDArray[np.int8]
    rows: NDArray[np.int8]
    """In the tree's order."""
    totals: Floats
    due: Floats
    """For each row, the travel at which the ball's edge may have reached it; NaN once gone."""
    center: Floats
    """(1, columns)"""
    ball: Floats
    """Its radius, and its *travel*: all the moves of its centre and radius, added up."""
    waiting: NDArray[np.uint32]
    """Room to list the rows of a leaf."""


def empty_catch(tree: Tree) -> Catch:
    return Catch(
        np.full(len(tree.nodes), OUTSIDE, np.int8),
        np.full(len(tree.points), OUTSIDE, np.int8),
        no_totals(1, tree.points.shape[1]),
        np.zeros(len(tree.points)),
        np.zeros((1, tree.points.shape[1])),
        np.zeros(2),
        np.empty(min(len(tree.points), RUN_ROWS), np.uint32),
    )


@inline
def _test_rows(points: Floats, start: int, stop: int, catch: Catch) -> int:
    """Test the rows that are due, and count those that come or go."""
    radius, travel = catch.ball[0], catch.ball[1]
    count = changed = 0
    for row in range(np.uint64(start), np.uint64(stop)):
        catch.waiting[np.uint64(count)] = row
        count += catch.due[row] <= travel
    # Measured first, in a loop without branches, so that many rows are fetched at once.
    for index in range(np.uint64(count)):
        row = catch.waiting[index]
        catch.due[row] = rough_squared_distance(points, row, catch.center, 0)
    for index in range(np.uint64(count)):
        row = catch.waiting[index]
        distance = math.sqrt(catch.due[row])
        margin = abs(distance - radius) - SLACK * (travel + distance + radius)
        if not margin > 0:
            distance, margin = math.sqrt(squared_distance(points, row, catch.center, 0)), 0.0
        inside, catch.due[row] = distance <= radius, travel + margin
        if inside != catch.rows[row]:
            catch.rows[row] = inside
            add_row(catch.totals, 0, points, row, 1.0 if inside else -1.0)
            changed += 1
    return changed


@inline
def sweep(
    tree: Tree, catch: Catch, centers: Floats, center: int, radius: float, node: int
) -> tuple[int, int, int]:
    """Bring the catch up to date with a ball, from `node` on, until the allowance is spent.

    Returns the node to go on from, how many rows came or went, and the work done.
    """
    points, nodes, columns = tree.points, tree.nodes, tree.points.shape[1]
    if node == 0:
        move = math.sqrt(squared_distance(catch.center, 0, centers, center))
        catch.ball[1] = (catch.ball[1] + move + abs(radius - catch.ball[0])) * (1 + SLACK)
        catch.ball[0] = radius
        for column in range(columns):
            catch.center[0, column] = centers[center, column]
    changed = work = 0
    while node < len(nodes) and work < ALLOWANCE:
        side = catch.nodes[node]
        if side != GONE:
            near, far = box_distances(tree.boxes, node, centers, center)
            side = (
                OUTSIDE if math.sqrt(near) > radius else INSIDE if math.sqrt(far) <= radius else CUT
            )
            work += 4 * columns + 8
        if side == catch.nodes[node] and side != CUT:
            node += nodes[node, SIZE]
            continue
        catch.nodes[node] = side
        if nodes[node, SIZE] == 1:
            changed += _test_rows(points, nodes[node, START], nodes[node, STOP], catch)
            work += (nodes[node, STOP] - nodes[node, START]) * (2 * columns + 2)
        node += 1
    return node, changed, work


@inline
def remove(tree: Tree, catch: Catch, labels: Labels, label: int) -> int:
    """Take the rows held out of play, and label them. Returns the work done."""
    nodes, node, work = tree.nodes, 0, 0
    while node < len(nodes):
        side = catch.nodes[node]
        if side == OUTSIDE or side == GONE:  # noqa: SIM109 (numba compiles this faster)
            node += nodes[node, SIZE]
            continue
        emptied = side == INSIDE
        if emptied or nodes[node, SIZE] == 1:
            emptied = True
            for row in range(np.uint64(nodes[node, START]), np.uint64(nodes[node, STOP])):
                if catch.rows[row] == INSIDE:
                    catch.rows[row], labels[tree.rows[row]] = GONE, label
                    catch.due[row] = math.nan
                emptied &= catch.rows[row] == GONE
            work += 2 * (nodes[node, STOP] - nodes[node, START])
        catch.nodes[node] = GONE if emptied else OUTSIDE
        node += nodes[node, SIZE] if emptied else 1
    for column in range(catch.totals.shape[1]):
        catch.totals[0, column] = 0
    return work


@lean_kernel
def _capture(
    tree: Tree, catch: Catch, centers: Floats, radii: Floats, found: Labels, ball: int, node: int
) -> tuple[int, int]:
    work = 0
    while ball < len(centers) and work < ALLOWANCE:
        node, _, spent = sweep(tree, catch, centers, ball, radii[ball], node)
        work += spent
        if node == len(tree.nodes):
            work += remove(tree, catch, found, ball)
            ball, node = ball + 1, 0
    return ball, node


def first_balls(points: Floats, centers: Floats, radii: Floats) -> Labels:
    """The first ball that holds each point; -1 if none does."""
    tree, found = sorted_tree(frozen(points)), np.full(len(points), -1, np.int32)
    catch, centers, radii = empty_catch(tree), np.array(centers, float), np.array(radii, float)
    ball = node = 0
    while ball < len(centers):
        checkpoint()
        ball, node = _capture(tree, catch, centers, radii, found, ball, node)
    return found
