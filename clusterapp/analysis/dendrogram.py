"""The top of a tree of joins, laid out to be read at any number of rows."""

import heapq
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.geometry.linkage import HEIGHT, condense, rows_under, sizes_of

MOST_LEAVES = 48


class Branch(NamedTuple):
    """It rises at `x` from `low` to `high`, and there reaches across to `parent_x`."""

    x: float
    low: float
    high: float
    parent_x: float
    leaves: range
    node: int
    """Its top, in the linkage matrix."""
    rows: int


@dataclass(frozen=True, eq=False)
class Dendrogram:
    branches: tuple[Branch, ...]
    """Parents first."""
    leaves: tuple[Branch, ...]
    """From left to right, at x = 0, 1, 2 and so on. One may stand for many rows."""
    leaf_of_row: Labels
    """-1 for a row that was shed above the leaves."""
    examples: Indices
    """For each leaf, a row that stays in it to the end."""


def dendrogram(linkage: Floats, least: int = 1) -> Dendrogram:
    """The highest splits in which both sides have `least` rows. Smaller groups are just shed."""
    rows, root = len(linkage) + 1, 2 * len(linkage)
    ends: dict[int, int] = {}
    if least > 1:
        condensed = condense(linkage, least)
        ends = dict(zip(condensed.nodes.tolist(), condensed.lasts.tolist(), strict=True))

    def height(node: int) -> float:
        end = ends.get(node, node)
        return float(linkage[end - rows, HEIGHT]) if end >= rows else 0.0

    def sides(node: int) -> list[int]:
        end = ends.get(node, node)
        both = (
            linkage[end - rows, :HEIGHT].astype(np.int64) if end >= rows else np.empty(0, np.int64)
        )
        sizes = sizes_of(linkage, both)
        return both[np.argsort(-sizes, kind="stable")].tolist() if (sizes >= least).all() else []

    split: dict[int, list[int]] = {}
    waiting = [(-ends.get(root, root), root)]
    while waiting and len(split) + 1 < MOST_LEAVES:
        _, node = heapq.heappop(waiting)
        if (both := sides(node)) and (height(node) > 0 or rows <= MOST_LEAVES):
            split[node] = both
            for side in both:
                heapq.heappush(waiting, (-ends.get(side, side), side))

    def lay_out(node: int, high: float, first: int) -> list[Branch]:
        size = int(sizes_of(linkage, np.array([node]))[0])
        if node not in split:
            low = height(node) if least > 1 and not sides(node) else 0.0
            return [Branch(first, low, high, first, range(first, first + 1), node, size)]
        left = lay_out(split[node][0], height(node), first)
        right = lay_out(split[node][1], height(node), left[0].leaves.stop)
        x, leaves = (left[0].x + right[0].x) / 2, range(first, right[0].leaves.stop)
        left[0], right[0] = left[0]._replace(parent_x=x), right[0]._replace(parent_x=x)
        return [Branch(x, height(node), high, x, leaves, node, size), *left, *right]

    branches = lay_out(root, height(root), 0)
    leaves = tuple(branch for branch in branches if branch.node not in split)
    nodes = np.array([leaf.node for leaf in leaves])
    return Dendrogram(
        tuple(branches),
        leaves,
        rows_under(linkage, nodes),
        np.array([_a_row_under(linkage, ends.get(leaf.node, leaf.node)) for leaf in leaves]),
    )


def _a_row_under(linkage: Floats, node: int) -> int:
    while node > len(linkage):  # The smaller side is the short way down.
        both = linkage[node - len(linkage) - 1, :HEIGHT].astype(np.int64)
        node = int(both[sizes_of(linkage, both).argmin()])
    return node
