"""MacQueen's sequential k-means, with coarsening."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from clusterapp.algorithms import common, keys, narration
from clusterapp.arrays import Labels
from clusterapp.engine.algorithm import Algorithm, Drafts
from clusterapp.engine.models.centers import NearestCenter
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import DISTANCE, ROWS, Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.shapes import Circle, Marker, Segment, Shape
from clusterapp.engine.steps import Draft, Step
from clusterapp.engine.suggestions import GroupMeasures, Values
from clusterapp.geometry.distance import distances_to
from clusterapp.geometry.macqueen import FOUNDED, MERGED, MacQueen
from clusterapp.geometry.nearest import nearest_labels
from clusterapp.geometry.ordering import row_order
from clusterapp.geometry.pairs import ClosePairs
from clusterapp.messages import Reason, templates, term, tr, trn
from clusterapp.wording import number

_START, _FOUND, _JOIN, _MERGE, _ASSIGN = range(5)


class SequentialStop(Reason):
    ALL = templates(
        "Learnt from all {n:,} row, in one pass.", "Learnt from all {n:,} rows, in one pass."
    )
    FIRST = templates(
        "Learnt from the first {n:,} row, in one pass.",
        "Learnt from the first {n:,} rows, in one pass.",
    )


@dataclass(frozen=True, kw_only=True)
class SequentialParameters(Parameters):
    start_clusters: int = parameter(
        label=tr("Starting centres"),
        symbol="k₀",
        help=tr("This many of the first rows are the first centres."),
        kind="integer",
        minimum=1,
    )
    merge_distance: float = parameter(
        label=tr("Merge distance"),
        symbol="φ",
        help=tr("Two centres nearer than this become one."),
        kind="number",
        unit=DISTANCE,
        minimum=0,
        adjustable=True,
    )
    max_distance: float = parameter(
        label=tr("New-centre distance"),
        symbol="ψ",
        help=tr(
            "A row farther than this from every centre becomes a centre. Smaller values give more"
            " clusters."
        ),
        kind="number",
        unit=DISTANCE,
        minimum=0,
        radius=True,
        adjustable=True,
    )
    cycles: int | None = parameter(
        label=tr("Rows to learn from"),
        help=tr(
            "How many rows after the starting ones may move the centres. All rows get a cluster."
        ),
        kind="integer",
        unit=ROWS,
        minimum=0,
        blank=tr("all rows"),
        advanced=True,
    )
    order: str = common.order()
    seed: int = common.seed()
    max_clusters: int = common.max_clusters()
    changes: tuple = common.changes(term("cycle"))

    def check(self) -> None:
        common.check_requested(self.start_clusters, self.max_clusters, "start_clusters")


def run(problem: Problem, parameters: SequentialParameters, pace: Pace) -> Drafts:
    points = problem.points
    order = row_order(len(points), parameters.order, parameters.seed)
    start = min(parameters.start_clusters, len(points))
    cycles = len(points) - start
    cycles = cycles if parameters.cycles is None else min(cycles, parameters.cycles)
    learner = MacQueen(points, order, start, parameters.max_clusters, problem.distance.sphere)
    steps = _StepBuilder(problem, learner, order, start, cycles)
    yield steps.start
    yield from _coarsen(learner, steps, parameters)

    # The parameters hold still between one change and the next.
    changes = sorted({change.at for change in parameters.recorded_changes if change.at <= cycles})
    now = parameters
    for index, position in enumerate([*changes, cycles]):
        while learner.busy(start + position):
            learner.advance(pace.budget(), start + position, now.merge_distance, now.max_distance)
            if not learner.busy(0):
                common.check_limit(learner.state["count"], now.max_clusters, "max_distance")
            yield partial(steps.event, now)
        if index < len(changes):
            now = parameters.at(position)
            yield from _coarsen(learner, steps, now)

    centers = learner.centers
    labels = nearest_labels(points, centers)
    yield partial(steps.assignment, labels)
    used = np.zeros(len(centers), bool)
    used[labels] = True
    learnt = SequentialStop.ALL if start + cycles == len(points) else SequentialStop.FIRST
    return Outcome(
        labels=labels,
        model=NearestCenter(centers=centers, distance=problem.distance),
        n_iter=cycles,
        stopped=learnt(n=start + cycles),
        details={"weights": learner.weights[used]},
    )


def _coarsen(
    learner: MacQueen, steps: "_StepBuilder", now: SequentialParameters
) -> Iterator[Draft]:
    """Merge wherever centres are too close, and not only around the one that moved last."""
    pairs = ClosePairs(learner.centers)
    remaining = list(range(learner.state["count"]))
    while (closest := pairs.closest())[2] < now.merge_distance:
        kept, gone = (remaining.index(center) for center in closest[:2])
        learner.merge(kept, gone)
        pairs.remove(remaining.pop(gone))
        pairs.move(closest[0], learner.centers[kept])
        yield partial(steps.event, now)


@dataclass(frozen=True, eq=False)
class _StepBuilder:
    problem: Problem
    learner: MacQueen
    order: Labels
    first_rows: int
    cycles: int

    def start(self) -> Step:
        rows = narration.listed_rows(self.problem, self.order[: self.first_rows])
        if self.first_rows == 1:
            caption = tr("Start with a centre of weight 1 on row {row}.", row=rows)
        else:
            caption = tr("Start with a centre of weight 1 on rows {rows}.", rows=rows)
        return self._step(caption, _START, [], {})

    def event(self, now: SequentialParameters) -> Step:
        if self.learner.state["event"] == MERGED:
            return self._merge(now.merge_distance)
        return self._row(now.max_distance)

    def assignment(self, labels: Labels) -> Step:
        centers = self.learner.centers
        return Step(
            caption=trn(
                "Learning is over: each row goes to the nearest of the {n:,} final centre.",
                "Learning is over: each row goes to the nearest of the {n:,} final centres.",
                len(centers),
            ),
            line=_ASSIGN,
            centers=centers,
            labels=labels,
            shapes=tuple(narration.spokes(self.problem, centers, labels)),
            facts=narration.distance_table(self.problem, centers),
            cells=True,
            progress=1.0,
        )

    def _row(self, max_distance: float) -> Step:
        problem, learner = self.problem, self.learner
        row, center = self.order[learner.state["seen"] - 1], int(learner.state["center"])
        point, name = problem.points[row], problem.row_number(row)
        founded, moved_to = learner.state["event"] == FOUNDED, learner.centers[center]
        before = learner.centers[:-1] if founded else learner.centers
        if not founded:
            before[center] = learner.before[0]
        distances = distances_to(before, point, problem.distance)
        psi = problem.distance.length(max_distance)
        nearest, bar = int(distances.argmin()), f"ψ = {number(psi)}"
        values = {"row": name, "distance": distances[nearest], "center": nearest + 1}
        values["psi"] = psi
        shapes: list[Shape] = [
            Circle(before[nearest], max_distance, bar, cluster=nearest),
            *narration.links_to_centers(point, before, distances, near=not founded),
            Marker(point, tr("row {row}", row=name)),
        ]
        if founded:
            caption = tr(
                "Row {row} is {distance} from centre {center}, the nearest, beyond ψ = {psi}: it"
                " becomes centre {new}, of weight 1.",
                new=center + 1,
                **values,
            )
        else:
            caption = tr(
                "Row {row} is {distance} from centre {center}, the nearest, within ψ = {psi}: the"
                " centre moves 1/{weight:,} of the way to it, to {point}, and now weighs"
                " {weight:,}.",
                weight=learner.weights[center],
                point=problem.describe(moved_to),
                **values,
            )
            shapes.append(Segment(before[center], moved_to, role="focus"))
        facts: narration.Facts = {keys.ROW: name, keys.NEAREST_CENTRE: nearest + 1}
        facts[keys.DISTANCE] = float(distances[nearest])
        facts |= narration.by_center(keys.center_distance, distances)
        return self._step(caption, _FOUND if founded else _JOIN, shapes, facts)

    def _merge(self, merge_distance: float) -> Step:
        learner, state = self.learner, self.learner.state
        kept, gone = int(state["center"]), int(state["absorbed"])
        first, second = learner.before[:2].copy()
        distance = float(distances_to(first[None], second, self.problem.distance)[0])
        bar = number(self.problem.distance.length(merge_distance))
        weight, added = learner.weights[kept], state["absorbed_weight"]
        caption = tr(
            "Centres {first} and {second}, of weights {first_weight:,} and {second_weight:,}, are"
            " {distance} apart, nearer than φ = {phi}: they merge at {point}, with weight"
            " {weight:,}.",
            first=kept + 1,
            second=gone + 1,
            first_weight=weight - added,
            second_weight=added,
            distance=distance,
            phi=bar,
            point=self.problem.describe(learner.centers[kept]),
            weight=weight,
        )
        shapes: list[Shape] = [
            Circle(first, merge_distance, f"φ = {bar}"),
            Segment(first, second, narration.short(distance), "accepted"),
            Marker(first, tr("was {center}", center=kept + 1)),
            Marker(second, tr("was {center}", center=gone + 1)),
        ]
        facts: narration.Facts = {
            keys.MERGED: narration.listed_fact([kept + 1, gone + 1]),
            keys.DISTANCE: distance,
        }
        return self._step(caption, _MERGE, shapes, facts)

    def _step(self, caption: str, line: int, shapes: list[Shape], facts: narration.Facts) -> Step:
        centers, weights = self.learner.centers, self.learner.weights
        learnt = int(self.learner.state["seen"]) - self.first_rows
        heaviest = np.argsort(-weights, kind="stable")[: narration.MOST_SHAPES]
        marks = [Marker(centers[each], f"w = {weights[each]:,}", "guide") for each in heaviest]
        return Step(
            caption=caption,
            line=line,
            centers=centers,
            labels=self.learner.row_labels(),
            shapes=(*marks, *shapes),
            facts=facts | narration.by_center(keys.center_weight, weights),
            curve={keys.CENTRES: len(centers)},
            trails=line == _JOIN,
            progress=learnt / max(self.cycles, 1),
            position=learnt,
        )


def _recipe(known: Values, found: GroupMeasures) -> list[Values]:
    start = min(found.groups, found.room)
    return [{"start_clusters": start, "merge_distance": 0.8 * known["max_distance"]}]


ALGORITHM = Algorithm(
    name="sequential",
    title=tr("Sequential k-means"),
    russian_title="Последовательный алгоритм k-средних",
    summary=tr(
        "One pass: each row pulls its nearest centre or starts a new one; close centres merge."
    ),
    rule=(
        tr("The first k₀ rows are centres of weight 1."),
        tr("A row farther than ψ from every centre becomes a new centre."),
        tr("Any other row pulls its nearest centre, which gains weight 1."),
        tr("While two centres are nearer than φ, merge them by weight."),
        tr("At the end, give each row to its nearest centre."),
    ),
    advice=tr(
        "For long tables and an unknown number of round groups. Its centres end near the means"
        " after a single pass. The result depends on the row order, so shuffle a sorted table;"
        " outliers become clusters of their own."
    ),
    source=tr("MacQueen's procedure, as in {book}.", book=common.AIVAZYAN),
    parameters=SequentialParameters,
    run=run,
    main_parameter="max_distance",
    model=NearestCenter,
    recipe=_recipe,
)
