"""The stages that FOREL and Pulsar share, and the steps that show them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from clusterapp.algorithms import common, keys, narration
from clusterapp.arrays import Floats, Labels
from clusterapp.engine.algorithm import Drafts
from clusterapp.engine.models.centers import Balls
from clusterapp.engine.pace import Pace
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.shapes import Circle, Marker, Segment, Shape
from clusterapp.engine.steps import Step
from clusterapp.geometry.distance import distances_to
from clusterapp.geometry.ordering import row_order
from clusterapp.geometry.rolling import CENTER, HELD, RADIUS, ROWS, SEEN, UNSETTLED, Roller, Rule
from clusterapp.messages import Reason, Term, templates, tr, trn

_START, _MOVE = 0, 1


class StagesStop(Reason):
    DONE = templates("No rows remain after {n:,} stage.", "No rows remain after {n:,} stages.")
    UNSETTLED = templates(
        "No rows remain after stage {last:,}. {n:,} stage reached the limit of {moves:,} moves"
        " without settling.",
        "No rows remain after stage {last:,}. {n:,} stages reached the limit of {moves:,} moves"
        " without settling.",
    )


class StagesNote(Reason):
    LEFT_OUT = templates(
        "{n:,} row is in no cluster, from groups of fewer than {least:,} rows (n_min).",
        "{n:,} rows are in no cluster, from groups of fewer than {least:,} rows (n_min).",
    )
    CLUSTERS = templates("cluster {numbers}", "clusters {numbers}")
    LARGE = templates(
        "Kept with more than {n:,} row (n_max): {clusters}.",
        "Kept with more than {n:,} rows (n_max): {clusters}.",
    )


@dataclass(frozen=True)
class Stages:
    problem: Problem
    rule: Rule
    radius_name: str
    """The parameter to raise when there are too many clusters."""
    removal_line: int
    curve: Term
    """The fact to plot."""
    amend: Callable[[Step, Roller], Step] = lambda step, roller: step
    """Adds to the step of a move what is particular to the algorithm."""

    def run(self, parameters: Any, pace: Pace) -> Drafts:
        points, limit = self.problem.points, parameters.max_clusters
        order = row_order(len(points), parameters.order, parameters.seed)
        roller = Roller(points, order, self.rule, self.problem.distance.sphere)
        while not roller.finished:
            roller.advance(pace.budget())
            common.check_limit(roller.state["clusters"], limit, self.radius_name)
            yield partial(self._step, roller)
        return self._outcome(roller)

    def _step(self, roller: Roller) -> Step:
        step = self._removal(roller) if roller.between_stages else self._move(roller)
        return replace(step, curve={self.curve: float(step.facts[self.curve])})

    def _clusters(self, roller: Roller) -> tuple[Floats, Floats]:
        """The mean of each cluster so far, and the radius about it within which its rows lie."""
        records = roller.records[roller.records[:, ROWS] >= self.rule.n_min]
        balls, means = np.hsplit(records[:, 3:], 2)
        return means.copy(), records[:, RADIUS] + np.linalg.norm(means - balls, axis=1)

    def _outcome(self, roller: Roller) -> Outcome:
        records, rule = roller.records, self.rule
        means, radii = self._clusters(roller)
        made = records[:, ROWS] >= rule.n_min
        unsettled = int(records[:, UNSETTLED].sum())
        stopped = StagesStop.DONE(n=len(records))
        if unsettled:
            stopped = StagesStop.UNSETTLED(n=unsettled, last=len(records), moves=rule.max_moves)
        notes = []
        if left_out := int(records[~made, ROWS].sum()):
            notes.append(StagesNote.LEFT_OUT(n=left_out, least=rule.n_min))
        if large := (np.flatnonzero(records[made, ROWS] > rule.n_max) + 1).tolist():
            clusters = StagesNote.CLUSTERS(n=len(large), numbers=narration.listed(large))
            notes.append(StagesNote.LARGE(n=rule.n_max, clusters=clusters))
        return Outcome(
            labels=roller.row_labels(),
            model=Balls(
                centers=means,
                radii=radii,
                ball_centers=np.hsplit(records[:, 3:], 2)[0].copy(),
                ball_radii=records[:, RADIUS].copy(),
                ball_clusters=np.where(made, made.cumsum() - 1, -1).astype(np.int32),
                distance=self.problem.distance,
            ),
            n_iter=int(roller.state["all_moves"]),
            stopped=stopped,
            converged=not unsettled,
            notes=tuple(notes),
        )

    def _finished_balls(self, roller: Roller) -> tuple[Floats, list[Shape]]:
        """The clusters so far, and the balls of the latest."""
        means, radii = self._clusters(roller)
        latest = range(len(means))[-narration.MOST_SHAPES :]
        return means, [Circle(means[each], float(radii[each]), cluster=each) for each in latest]

    def _move(self, roller: Roller) -> Step:
        problem, state = self.problem, roller.state
        center, seen = roller.places[CENTER].copy(), roller.places[SEEN].copy()
        rows, radius = int(state["seen_rows"]), float(state["seen_radius"])
        chord = problem.distance.chord(radius)
        shift = float(distances_to(center[None], seen, problem.distance)[0])
        stage, first = int(state["stages"]) + 1, state["moves"] == 1
        means, shapes = self._finished_balls(roller)
        labels = roller.row_labels()
        shapes.append(Circle(seen, chord, trn("{n:,} row", "{n:,} rows", rows), "focus"))
        ball, moving = problem.describe(seen), rows > 0 and not state["settled"]
        values = {"stage": stage, "radius": radius, "ball": ball, "shift": shift}
        if first:
            seed = problem.row_number(state["seed"])
            caption = _first_move_caption(rows, moving, row=seed, **values)
            shapes.append(Marker(seen, tr("row {row}", row=seed)))
        else:
            caption = _later_move_caption(rows, moving, **values)
        if moving:
            shapes.append(Segment(seen, center, narration.short(shift), "focus"))
        facts: narration.Facts = {keys.STAGE: stage, keys.MOVE: int(state["moves"])}
        facts |= {keys.RADIUS: radius, keys.ROWS: rows, keys.BALL: ball, keys.SHIFT: shift}
        step = Step(
            caption=caption,
            line=_START if first else _MOVE,
            centers=np.vstack([means, center]),
            labels=labels,
            shapes=tuple(shapes),
            facts=facts | self._distances(seen, labels, len(means)),
            trails=not first,
            progress=state["removed"] / len(problem.points),
        )
        return self.amend(step, roller)

    def _distances(self, center: Floats, labels: Labels, held: int) -> narration.Facts:
        """On a small run, from the ball's centre to each row that is in no earlier cluster."""
        if len(labels) > narration.FEW_ROWS:
            return {}
        distances = distances_to(self.problem.points, center, self.problem.distance)
        return {
            keys.row_distance(self.problem.row_number(row)): float(distances[row])
            for row in np.flatnonzero((labels < 0) | (labels == held)).tolist()
        }

    def _removal(self, roller: Roller) -> Step:
        state, total = roller.state, len(self.problem.points)
        rows, radius = int(roller.records[-1, ROWS]), float(roller.records[-1, RADIUS])
        means, shapes = self._finished_balls(roller)
        ball, remaining = roller.places[HELD].copy(), total - int(state["removed"])
        stage, at_limit = int(state["stages"]), bool(roller.records[-1, UNSETTLED])
        values = {"stage": stage, "moves": trn("{n:,} move", "{n:,} moves", self.rule.max_moves)}
        if rows >= self.rule.n_min:
            point = self.problem.describe(means[-1])
            ending = _cluster_caption(rows, at_limit, cluster=len(means), point=point, **values)
            text = tr("cluster {cluster}", cluster=len(means))
            shapes[-1] = Circle(ball, radius, text, "accepted")
        else:
            ending = _no_cluster_caption(rows, at_limit, least=self.rule.n_min, **values)
            shapes.append(Circle(ball, radius, tr("too few rows"), "refused"))
        rest = trn("{n:,} row remains.", "{n:,} rows remain.", remaining)
        return Step(
            caption=f"{ending} {rest}",
            line=self.removal_line,
            centers=means,
            labels=roller.row_labels(),
            shapes=tuple(shapes),
            facts={
                keys.STAGE: stage,
                keys.RADIUS: self.problem.distance.length(radius),
                keys.ROWS: rows,
            },
            progress=1 - remaining / total,
        )


def _first_move_caption(rows: int, moving: bool, **values: object) -> str:
    if moving:
        return trn(
            "Stage {stage:,}: a ball of radius {radius} on row {row} holds {n:,} row, and moves"
            " {shift} to their mean.",
            "Stage {stage:,}: a ball of radius {radius} on row {row} holds {n:,} rows, and moves"
            " {shift} to their mean.",
            rows,
            **values,
        )
    return tr(
        "Stage {stage:,}: a ball of radius {radius} on row {row} holds only that row.", **values
    )


def _later_move_caption(rows: int, moving: bool, **values: object) -> str:
    if moving:
        return trn(
            "Stage {stage:,}: the ball at {ball} holds {n:,} row, and moves {shift} to their mean.",
            "Stage {stage:,}: the ball at {ball} holds {n:,} rows, and moves {shift} to their"
            " mean.",
            rows,
            **values,
        )
    if rows == 0:
        return tr("Stage {stage:,}: the ball at {ball} is empty.", **values)
    return trn(
        "Stage {stage:,}: the ball at {ball} holds the same row.",
        "Stage {stage:,}: the ball at {ball} holds the same {n:,} rows.",
        rows,
        **values,
    )


def _cluster_caption(rows: int, at_limit: bool, **values: object) -> str:
    if at_limit:
        return trn(
            "Stage {stage:,} ends at the limit of {moves}: cluster {cluster:,} has {n:,} row,"
            " around {point}.",
            "Stage {stage:,} ends at the limit of {moves}: cluster {cluster:,} has {n:,} rows,"
            " around {point}.",
            rows,
            **values,
        )
    return trn(
        "Stage {stage:,} ends: cluster {cluster:,} has {n:,} row, around {point}.",
        "Stage {stage:,} ends: cluster {cluster:,} has {n:,} rows, around {point}.",
        rows,
        **values,
    )


def _no_cluster_caption(rows: int, at_limit: bool, **values: object) -> str:
    if at_limit:
        return trn(
            "Stage {stage:,} ends at the limit of {moves} with {n:,} row, fewer than {least:,}: no"
            " cluster is made.",
            "Stage {stage:,} ends at the limit of {moves} with {n:,} rows, fewer than {least:,}:"
            " no cluster is made.",
            rows,
            **values,
        )
    return trn(
        "Stage {stage:,} ends with {n:,} row, fewer than {least:,}: no cluster is made.",
        "Stage {stage:,} ends with {n:,} rows, fewer than {least:,}: no cluster is made.",
        rows,
        **values,
    )
