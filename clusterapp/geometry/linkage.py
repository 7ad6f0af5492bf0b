"""Trees of joins as SciPy's linkage matrix: making one, cutting it, and HDBSCAN's condensing.

Row i joins two nodes into node `rows + i`, and holds the height and the size. Lower nodes are rows.
"""

from typing import NamedTuple

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import frozen
from clusterapp.geometry.union_find import by_first_row, root_of

HEIGHT, SIZE = 2, 3
_AT_ONCE = 1 << 18


def linkage_of(
    leaders: Indices, groups: Indices, within: Floats, ends: Labels, heights: Floats, stable: bool
) -> Floats:
    """The matrix for rows that were clustered in `groups`, such as equal rows.

    Each row joins the leader of its group at that group's height `within`. `ends` pairs groups.
    With `stable`, joins that tie keep their order.
    """
    ends = leaders.astype(np.int32)[ends]
    if len(leaders) < len(groups):
        rows = np.flatnonzero(leaders[groups] != np.arange(len(groups)))
        followers = np.column_stack([leaders[groups[rows]], rows]).astype(np.int32)
        ends, heights = np.vstack([followers, ends]), np.append(within[groups[rows]], heights)
    checkpoint()
    order = np.argsort(heights, kind="stable" if stable else None)
    ends, linkage = pool.take(ends, order), np.empty((len(order), 4))
    linkage[:, HEIGHT] = pool.take(heights, order)
    parents = np.arange(len(groups), dtype=np.int32)
    roots = np.column_stack([parents, np.ones_like(parents)])
    for start in range(0, len(order), _AT_ONCE):
        checkpoint()
        _name_nodes(ends, parents, roots, linkage, start, min(start + _AT_ONCE, len(order)))
    return linkage


@lean_kernel
def _name_nodes(
    ends: Labels, parents: Labels, roots: Labels, linkage: Floats, start: int, stop: int
) -> None:
    """`roots` holds the node and the size of each set."""
    for join in range(start, stop):
        one, other = root_of(parents, ends[join, 0]), root_of(parents, ends[join, 1])
        if roots[one, 1] < roots[other, 1]:
            one, other = other, one
        first, second = roots[one, 0], roots[other, 0]
        parents[other], roots[one, 0] = one, len(parents) + join
        roots[one, 1] += roots[other, 1]
        linkage[join, 0], linkage[join, 1] = min(first, second), max(first, second)
        linkage[join, SIZE] = roots[one, 1]


def is_linkage(linkage: np.ndarray, rows: int) -> bool:
    """Whether kernels may follow it: each node but the root is joined once, after it is made."""
    if linkage.shape != (rows - 1, 4) or linkage.dtype != np.float64:
        return False
    children = linkage[:, :HEIGHT]
    return bool(
        np.array_equal(np.sort(children, axis=None), np.arange(2 * rows - 2))
        and (children.max(axis=1) < rows + np.arange(rows - 1)).all()
        and np.array_equal(sizes_of(linkage, children.astype(int)).sum(axis=1), linkage[:, SIZE])
        and np.isfinite(linkage).all()
        and (np.diff(linkage[:, HEIGHT], prepend=0) >= 0).all()
    )


def sizes_of(linkage: Floats, nodes: Indices) -> Indices:
    sizes, joins = np.ones_like(nodes), nodes - len(linkage) - 1
    sizes[joins >= 0] = linkage[joins[joins >= 0], SIZE]
    return sizes


def tops(linkage: Floats, joins: int) -> Indices:
    """The nodes that are clusters after the first `joins`."""
    children = np.append(linkage[joins:, :HEIGHT], 2 * len(linkage)).astype(np.int64)
    return children[children <= len(linkage) + joins]


def rows_under(linkage: Floats, nodes: Indices) -> Labels:
    """For each row, the place in `nodes` of the nearest one above it; -1 if there is none."""
    places = np.full(2 * len(linkage) + 1, -1, np.int32)
    places[nodes] = np.arange(len(nodes))
    _hand_down(frozen(linkage), places)
    return places[: len(linkage) + 1].copy()


def cut(linkage: Floats, joins: int) -> Labels:
    """The clusters after the first `joins`, numbered by first row."""
    return by_first_row(rows_under(linkage, tops(linkage, joins)))


@lean_kernel
def _hand_down(linkage: Floats, places: Labels) -> None:
    for join in range(len(linkage) - 1, -1, -1):
        for side in range(2):
            child = np.uint64(linkage[join, side])
            if places[child] < 0:
                places[child] = places[len(linkage) + 1 + join]


@inline
def _size(linkage: Floats, node: int) -> float:
    return linkage[node - len(linkage) - 1, SIZE] if node > len(linkage) else 1.0


class Condensed(NamedTuple):
    """The *branches*: clusters that last while the height falls, shedding only small groups.

    The first is the whole. The two that a split makes come together, and after their parent.
    """

    parents: Labels
    nodes: Labels
    """In the linkage matrix, as each is born."""
    births: Floats
    """The height of the split that made each; infinite for the first."""
    lasts: Labels
    """The node at which each splits, or falls to pieces."""
    stabilities: Floats
    """The sum over its rows of how long each stays, in units of 1/height."""

    def excess_of_mass(self) -> tuple[Indices, Floats]:
        """The branches to keep, and for each branch the most stability that its parts offer."""
        chosen, below = np.empty_like(self.parents), np.zeros(len(self.parents))
        _choose(self.parents, self.stabilities, below, chosen)
        return np.flatnonzero(chosen == np.arange(len(chosen))), below


def condense(linkage: Floats, least: int) -> Condensed:
    """A group of fewer than `least` rows is no branch."""
    rows = len(linkage) + 1
    room = 2 * (rows // least) + 1
    parents, nodes = np.full(room, -1, np.int32), np.full(room, 2 * rows - 2, np.int32)
    tree = Condensed(parents, nodes, np.full(room, np.inf), nodes.copy(), np.zeros(room))
    count = _condense(frozen(linkage), least, tree, np.zeros(2 * rows - 1, np.int32))
    return Condensed._make(each[:count] for each in tree)


@lean_kernel
def _condense(linkage: Floats, least: int, tree: Condensed, of_node: Labels) -> int:
    parents, nodes, births, lasts, stabilities = tree
    count = 1
    for join in range(len(linkage) - 1, -1, -1):
        if linkage[join, SIZE] < least:
            continue
        branch, height = of_node[len(linkage) + 1 + join], linkage[join, HEIGHT]
        left, right = int(linkage[join, 0]), int(linkage[join, 1])
        lasts[branch] = len(linkage) + 1 + join
        splits = min(_size(linkage, left), _size(linkage, right)) >= least
        for node in (left, right):
            if (splits or _size(linkage, node) < least) and height < births[branch]:
                stabilities[branch] += (1 / height - 1 / births[branch]) * _size(linkage, node)
            of_node[node] = count if splits else branch
            if splits:
                parents[count], births[count] = branch, height
                nodes[count] = lasts[count] = node
                count += 1
    return count


@lean_kernel
def _choose(parents: Labels, stabilities: Floats, below: Floats, chosen: Labels) -> None:
    chosen[0] = -1
    for branch in range(len(parents) - 1, 0, -1):
        chosen[branch] = branch if stabilities[branch] >= below[branch] else -1
        below[parents[branch]] += max(stabilities[branch], below[branch])
    for branch in range(1, len(parents)):
        if chosen[parents[branch]] >= 0:
            chosen[branch] = chosen[parents[branch]]
