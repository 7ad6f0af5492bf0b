"""The stages that FOREL and Pulsar share, and the steps that show them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from clusterapp.algorithms import common, narration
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
from clusterapp.messages import Reason, templates
from clusterapp.wording import count, number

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
    curve: str
    """The fact to plot."""
    amend: Callable[[Step, Roller, Rule], Step] = lambda step, roller, rule: step
    """Adds to the step of a move what is particular to the algorithm."""

    def run(self, parameters: Any, pace: Pace) -> Drafts:
        points, limit = self.problem.points, parameters.max_clusters
        roller = Roller(
            points, row_order(len(points), parameters.order, parameters.seed), self.rule
        )
        while not roller.finished:
            roller.advance(pace.budget())
            common.check_limit(roller.state["clusters"], limit, self.radius_name, "Raise")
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
            ),
            n_iter=int(roller.state["all_moves"]),
            stopped=stopped,
            converged=not unsettled,
            notes=tuple(notes),
        )

    def _scene(self, roller: Roller) -> tuple[Floats, list[Shape]]:
        """The clusters so far, and the balls of the latest."""
        means, radii = self._clusters(roller)
        latest = range(len(means))[-narration.MOST_SHAPES :]
        return means, [Circle(means[each], float(radii[each]), cluster=each) for each in latest]

    def _move(self, roller: Roller) -> Step:
        problem, state = self.problem, roller.state
        center, seen = roller.places[CENTER].copy(), roller.places[SEEN].copy()
        rows, radius = int(state["seen_rows"]), float(state["seen_radius"])
        shift = float(distances_to(center[None], seen)[0])
        stage, first = int(state["stages"]) + 1, state["moves"] == 1
        means, shapes = self._scene(roller)
        labels = roller.row_labels()
        shapes.append(Circle(seen, radius, count(rows, "row"), "focus"))

        caption = f"Stage {stage:,}: the ball at {problem.describe(seen)}"
        if first:
            seed = problem.row_number(state["seed"])
            caption = f"Stage {stage:,}: a ball of radius {number(radius)} on row {seed}"
            shapes.append(Marker(seen, f"row {seed}"))
        if rows == 0:
            caption += " is empty."
        elif not state["settled"]:
            caption += f" holds {count(rows, 'row')}, and moves {number(shift)} to their mean."
            shapes.append(Segment(seen, center, narration.short(shift), "focus"))
        elif rows == 1:
            caption += " holds only that row." if first else " holds the same row."
        else:
            caption += f" holds the same {rows:,} rows."
        step = Step(
            caption=caption,
            line=_START if first else _MOVE,
            centers=np.vstack([means, center]),
            labels=labels,
            shapes=tuple(shapes),
            facts=narration.Facts(stage=stage, move=int(state["moves"]), radius=radius, rows=rows)
            | narration.Facts(ball=problem.describe(seen), shift=shift)
            | self._distances(seen, labels, len(means)),
            trails=not first,
            progress=state["removed"] / len(problem.points),
        )
        return self.amend(step, roller, self.rule)

    def _distances(self, center: Floats, labels: Labels, held: int) -> narration.Facts:
        """On a small run, from the ball's centre to each row that is in no earlier cluster."""
        if len(labels) > narration.FEW_ROWS:
            return {}
        distances = distances_to(self.problem.points, center)
        return {
            f"distance to row {self.problem.row_number(row)}": float(distances[row])
            for row in np.flatnonzero((labels < 0) | (labels == held)).tolist()
        }

    def _removal(self, roller: Roller) -> Step:
        state, total = roller.state, len(self.problem.points)
        rows, radius = int(roller.records[-1, ROWS]), float(roller.records[-1, RADIUS])
        means, shapes = self._scene(roller)
        ball, remaining = roller.places[HELD].copy(), total - int(state["removed"])
        caption = f"Stage {state['stages']:,} ends"
        if roller.records[-1, UNSETTLED]:
            caption += f" at the limit of {self.rule.max_moves:,} moves"
        if rows >= self.rule.n_min:
            caption += (
                f": cluster {len(means):,} has {count(rows, 'row')}, around"
                f" {self.problem.describe(means[-1])}."
            )
            shapes[-1] = Circle(ball, radius, f"cluster {len(means)}", "accepted")
        else:
            caption += (
                f" with {count(rows, 'row')}, fewer than {self.rule.n_min:,}: no cluster is made."
            )
            shapes.append(Circle(ball, radius, "too few rows", "refused"))
        return Step(
            caption=f"{caption} {count(remaining, 'row remains', 'rows remain')}.",
            line=self.removal_line,
            centers=means,
            labels=roller.row_labels(),
            shapes=tuple(shapes),
            facts={"stage": int(state["stages"]), "radius": radius, "rows": rows},
            progress=1 - remaining / total,
        )
