"""The stages of FOREL and Pulsar: a ball rolls to the mean of its rows, which are then removed.

The rolling is mean shift with a flat kernel. It is written as a state machine, so that the kernel
can return at any point, to show a step or be cancelled, and then go on.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Labels
from clusterapp.distance import globe_chord
from clusterapp.geometry import pool
from clusterapp.geometry.balls import GONE, INSIDE, BallState, empty_ball, remove, sweep
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import ALLOWANCE, frozen, lift
from clusterapp.geometry.totals import mean_at
from clusterapp.geometry.tree import TREE_COLUMNS, Tree, flat_tree, sorted_tree


class Rule(NamedTuple):
    """On the globe its lengths are km, since they are added. A record's radius is a chord."""

    r_min: float
    r_max: float
    n_min: int
    n_max: int
    delta: float
    max_oscillations: int
    max_moves: int


_STARTING, _SEARCHING, _RESTORING, _ENDING = range(4)
"""The phases of a stage. Restoring finds the rows of the last ball that was not empty."""
_REMAINING = -2
"""The label of a row that no stage has taken yet."""
_SORTED_STAGES = 40
_RECENT_STAGES = 8
_BUILD_WORK = 1 << 18
"""What building any tree costs, before its rows are counted."""

CENTER, HELD, SEEN = range(3)
"""Rows of `Roller.places`: the centre now, when the ball last held rows, before the last move."""

RADIUS, ROWS, UNSETTLED = range(3)
"""The first fields of a stage's record. Its last ball's centre and its mean follow."""

_COUNTS = (
    *("phase", "place", "stages", "clusters", "removed", "all_moves"),  # Of the run.
    *("seed", "moves", "oscillations", "direction"),  # Of this stage.
    *("node", "changed"),  # Of this move.
    *("seen_rows", "seen_oscillations"),  # Of the last move.
    *("work", "rebuild_below"),  # Of this tree.
)
_STATE = np.dtype(
    [(name, "i8") for name in _COUNTS]
    + [(name, "f8") for name in ("radius", "held_radius", "seen_radius")]
    + [(name, "?") for name in ("settled", "rebuild")],
    align=True,
)


class Roller:
    """Runs the stages, and keeps a record of each."""

    def __init__(self, points: Floats, order: Labels, rule: Rule, sphere: float | None) -> None:
        self._points, self._order, self._rule, self._sphere = points, order, rule, sphere
        # With many columns, sorting is put off until the search has proved long.
        unsorted = points.shape[1] > TREE_COLUMNS
        self._tree = flat_tree(points) if unsorted else sorted_tree(points)
        self._held = empty_ball(self._tree)
        self._labels = np.full(len(points), _REMAINING, np.int32)
        self._records = np.empty((64, 3 + 2 * points.shape[1]))
        self._state = np.zeros(1, _STATE)
        self.state = self._state[0]
        self.state["rebuild_below"] = len(points) // (1 if unsorted else 2)
        self.places = np.empty((3, points.shape[1]))

    @property
    def finished(self) -> bool:
        return bool(self.state["removed"] == len(self._points))

    @property
    def between_stages(self) -> bool:
        """Whether the last event was the removal of a group, and not a move."""
        return bool(self.state["phase"] == _STARTING)

    @property
    def records(self) -> Floats:
        return self._records[: self.state["stages"]]

    def advance(self, budget: int) -> None:
        """Make up to `budget` moves and removals."""
        if self.between_stages and self.state["rebuild"]:
            self._rebuild()
        if self.state["stages"] == len(self._records):
            self._records = np.vstack([self._records, np.empty_like(self._records)])
        state = self._held, self._state, self.places, self._labels, self._records, self._sphere
        while _roll(budget, self._points, self._order, self._rule, self._tree, *state):
            checkpoint()
            budget = 1

    def _rebuild(self) -> None:
        """Make a tree of the remaining rows alone."""
        remaining = np.flatnonzero(self._held.rows != GONE)
        # Boxes of many columns overlap so much that sorting pays only over many stages.
        stages_left = len(remaining) / self.records[-_RECENT_STAGES:, ROWS].mean()
        sort = self._points.shape[1] <= TREE_COLUMNS or stages_left > _SORTED_STAGES
        build = sorted_tree if sort else flat_tree
        tree = build(frozen(pool.take(self._tree.points, remaining)))
        self._tree = tree._replace(rows=pool.take(self._tree.rows[remaining], tree.rows))
        self._held = empty_ball(self._tree)
        self.state["work"] = self.state["rebuild"] = 0
        self.state["rebuild_below"] = len(remaining) // (2 if sort else 1)

    def row_labels(self) -> Labels:
        """The clusters so far, with the held group as the next."""
        labels = np.maximum(self._labels, -1)
        if not self.between_stages:
            labels[self._tree.rows[self._held.rows == INSIDE]] = self.state["clusters"]
        return labels


_globe_chord = inline(globe_chord)


@inline
def _start_stage(
    state: Any, points: Floats, order: Labels, rule: Rule, places: Floats, labels: Labels
) -> None:
    while labels[order[state.place]] != _REMAINING:
        state.place += 1
    state.seed = order[state.place]
    for column in range(points.shape[1]):
        places[CENTER, column] = points[state.seed, column]
    state.radius = rule.r_min / 2 + rule.r_max / 2
    state.moves = state.oscillations = state.direction = 0
    # The seed is the held group already, so finding it in the ball is no change.
    state.changed, state.phase = -1, _SEARCHING


@inline
def _move(state: Any, rule: Rule, totals: Floats, places: Floats, reach: float) -> None:
    empty = state.phase == _RESTORING
    rows, radius = 0 if empty else int(totals[0, -1]), state.radius
    state.settled = empty or state.changed == 0
    state.seen_rows, state.seen_radius, state.seen_oscillations = rows, radius, state.oscillations
    for column in range(places.shape[1]):
        places[SEEN, column] = places[CENTER, column]
        if not empty:
            places[HELD, column], state.held_radius = places[CENTER, column], reach
            places[CENTER, column] = mean_at(totals, 0, column)

    step = rule.delta / (1 + state.oscillations)
    if rows < rule.n_min:
        state.radius = min(radius + step, rule.r_max)
    elif rows > rule.n_max and (state.oscillations < rule.max_oscillations or not state.settled):
        state.radius = max(radius - step, rule.r_min)
    if state.radius != radius:
        direction = 1 if state.radius > radius else -1
        state.oscillations += direction == -state.direction
        state.direction = direction

    state.moves += 1
    state.all_moves += 1
    ended = (state.settled and state.radius == radius) or state.moves == rule.max_moves
    state.changed, state.phase = 0, _ENDING if ended else _SEARCHING


@inline
def _record(state: Any, rows: int, places: Floats, records: Floats) -> None:
    stage, columns = state.stages, places.shape[1]
    records[stage, RADIUS], records[stage, ROWS] = state.held_radius, rows
    records[stage, UNSETTLED] = not state.settled or state.radius != state.seen_radius
    for column in range(columns):
        records[stage, 3 + column] = places[HELD, column]
        records[stage, 3 + columns + column] = places[CENTER, column]
    state.stages += 1
    state.removed += rows


@lean_kernel
def _roll(
    budget: int,
    points: Floats,
    order: Labels,
    rule: Rule,
    tree: Tree,
    held: BallState,
    states: Any,
    places: Floats,
    labels: Labels,
    records: Floats,
    sphere: float | None,
) -> bool:
    """Returns whether it had to stop in the middle of a move."""
    state, work = states[0], 0
    while budget > 0 and work < ALLOWANCE:
        if state.phase == _ENDING:
            rows = int(held.totals[0, -1])
            work += remove(tree, held, labels, state.clusters if rows >= rule.n_min else -1)
            _record(state, rows, places, records)
            state.clusters += rows >= rule.n_min
            state.phase = _STARTING
            remaining = len(points) - state.removed
            # A new tree pays once most rows have gone and searching has cost more than building.
            build_work = _BUILD_WORK + remaining * (8 * points.shape[1] + 100)
            state.rebuild = remaining < state.rebuild_below and state.work > build_work
            if remaining == 0 or state.stages == len(records) or state.rebuild:
                return False
            budget -= 1
            continue
        if state.phase == _STARTING:
            _start_stage(state, points, order, rule, places, labels)
        reach = state.radius
        if sphere is not None:
            reach = _globe_chord(reach)
        ball = (CENTER, reach) if state.phase == _SEARCHING else (HELD, state.held_radius)
        state.node, changed, spent = sweep(tree, held, places, ball[0], ball[1], state.node)
        state.changed += changed
        state.work += spent
        work += spent + 200
        if state.node < len(tree.nodes):
            return True
        state.node = 0
        if held.totals[0, -1] > 0:
            _move(state, rule, held.totals, places, reach)
            if sphere is not None:
                lift(places[CENTER], sphere)
            budget -= 1
            continue
        # An empty ball keeps its held group, so look again from where that was taken.
        state.phase = _RESTORING
    return state.phase == _RESTORING
