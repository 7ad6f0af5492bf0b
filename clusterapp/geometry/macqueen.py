"""MacQueen's update for sequential (online) k-means, with coarsening.

Each row moves its nearest centre to their weighted mean, or founds a new centre. Centres that come
too close merge.
"""

import math
from typing import Any

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import ALLOWANCE, lift
from clusterapp.geometry.nearest import append, center_table, nearest_in, search_cost, table_centers
from clusterapp.geometry.simd import WIDTH

FOUNDED, JOINED, MERGED = range(3)

_STATE = np.dtype(
    [
        ("count", "i8"),
        ("seen", "i8"),
        ("partner", "i8"),  # The centre with which `center` must merge next, or -1.
        # The last event:
        ("event", "i8"),
        ("center", "i8"),
        ("absorbed", "i8"),
        ("absorbed_weight", "i8"),
    ]
)
_WEIGHT, _FOUNDER = range(2)


class MacQueen:
    """Starts with the first `start` rows of `order` as centres, and halts above `most`."""

    def __init__(
        self, points: Floats, order: Labels, start: int, most: int, sphere: float | None
    ) -> None:
        self._points, self._order, self._most, self._sphere = points, order, most, sphere
        capacity = min(most + 1, len(points))
        self._table = center_table(points[order[:start]], capacity)
        self._members = np.ones((capacity, 2), np.int64)
        self._members[:start, _FOUNDER] = order[:start]
        # A union-find forest. A row points to the row that founded its centre, and the founder of
        # an absorbed centre to the founder of the one that absorbed it.
        self._parents = np.full(len(points), -1, np.int32)
        self._parents[order[:start]] = order[:start]
        self._state = np.zeros(1, _STATE)
        self.state = self._state[0]
        self.state["count"], self.state["seen"], self.state["partner"] = start, start, -1
        # The last event's centre before it moved, the point that it absorbed, and scratch space.
        self.before = np.zeros((3, points.shape[1]))

    @property
    def centers(self) -> Floats:
        return table_centers(self._table, self.state["count"])

    @property
    def weights(self) -> Indices:
        return self._members[: self.state["count"], _WEIGHT].copy()

    def busy(self, until: int) -> bool:
        return bool(self.state["seen"] < until or self.state["partner"] >= 0)

    def advance(self, budget: int, until: int, merge_distance: float, max_distance: float) -> None:
        """Learn rows, up to place `until` in the order, and merge: `budget` events in all."""
        state = self._state, self._table, self._members, self._parents, self.before, self._sphere
        rows = self._order[:until]
        _learn(self._points, rows, budget, merge_distance, max_distance, self._most, *state)

    def merge(self, first: int, second: int) -> None:
        self.state["center"], self.state["partner"] = first, second
        self.advance(1, 0, 0.0, 0.0)

    def row_labels(self) -> Labels:
        """The centre that each row has gone into; -1 for a row still to come."""
        founders = self._members[: self.state["count"], _FOUNDER]
        roots = np.append(self._parents, np.int32(-1))
        while not np.array_equal(higher := roots[roots], roots):
            checkpoint()
            roots = higher
        labels = np.full(len(roots), -1, np.int32)
        labels[founders] = np.arange(len(founders))
        return labels[roots[:-1]]


@inline
def _read(table: Floats, center: int, into: Floats, row: int) -> None:
    for column in range(table.shape[1]):
        into[row, column] = table[center // WIDTH, column, center % WIDTH]


@inline
def _absorb(table: Floats, members: Indices, center: int, before: Floats, weight: int) -> None:
    """Move a centre to its weighted mean with the point `before[1]`."""
    _read(table, center, before, 0)
    own = members[center, _WEIGHT]
    for column in range(table.shape[1]):
        ours, theirs = before[0, column], before[1, column]
        if ours != theirs:
            mean = (own * ours + weight * theirs) / (own + weight)
            table[center // WIDTH, column, center % WIDTH] = mean
    members[center, _WEIGHT] = own + weight


@inline
def _merge(state: Any, table: Floats, members: Indices, parents: Labels, before: Floats) -> None:
    low, high = min(state.center, state.partner), max(state.center, state.partner)
    state.event, state.center, state.absorbed = MERGED, low, high
    state.absorbed_weight = members[high, _WEIGHT]
    _read(table, high, before, 1)
    _absorb(table, members, low, before, state.absorbed_weight)
    parents[members[high, _FOUNDER]] = members[low, _FOUNDER]
    state.count -= 1
    for center in range(high, state.count):
        for field in range(2):
            members[center, field] = members[center + 1, field]
        for column in range(table.shape[1]):
            following = table[(center + 1) // WIDTH, column, (center + 1) % WIDTH]
            table[center // WIDTH, column, center % WIDTH] = following
    for column in range(table.shape[1]):
        table[state.count // WIDTH, column, state.count % WIDTH] = np.inf


@inline
def _too_close(table: Floats, count: int, center: int, spare: Floats, distance: float) -> int:
    """The nearest other centre if it is nearer than `distance`, or else -1."""
    _read(table, center, spare, 2)
    table[center // WIDTH, 0, center % WIDTH] = np.inf
    other, square, _ = nearest_in(table, count, spare, 2, L2)
    table[center // WIDTH, 0, center % WIDTH] = spare[2, 0]
    return other if math.sqrt(square) < distance else -1


@lean_kernel
def _learn(
    points: Floats,
    order: Labels,
    budget: int,
    merge_distance: float,
    max_distance: float,
    most: int,
    states: Any,
    table: Floats,
    members: Indices,
    parents: Labels,
    before: Floats,
    sphere: float | None,
) -> None:
    state, work = states[0], 0
    for _ in range(budget):
        if state.partner >= 0:
            _merge(state, table, members, parents, before)
            work += 4 * (state.count - state.absorbed) * points.shape[1]
        elif state.seen < len(order) and state.count <= most:
            row = order[state.seen]
            state.seen += 1
            for column in range(points.shape[1]):
                before[1, column] = points[row, column]
            center, square, _ = nearest_in(table, state.count, before, 1, L2)
            if math.sqrt(square) > max_distance:
                state.event, center = FOUNDED, state.count
                append(table, center, before, 1)
                members[center, _WEIGHT], members[center, _FOUNDER] = 1, row
                state.count += 1
            else:
                state.event = JOINED
                _absorb(table, members, center, before, 1)
            state.center, parents[row] = center, members[center, _FOUNDER]
        else:
            return
        if sphere is not None:
            lift(table[state.center // WIDTH, :, state.center % WIDTH], sphere)
        # Only the centre that has just moved or appeared can be too close to another.
        state.partner = _too_close(table, state.count, state.center, before, merge_distance)
        work += 3 * search_cost(state.count, points.shape[1])
        if work > ALLOWANCE:
            return
