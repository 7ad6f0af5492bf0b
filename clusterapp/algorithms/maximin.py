"""The maximin, or farthest point, algorithm."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from clusterapp.algorithms import common, narration
from clusterapp.algorithms.starts import farthest_from_mean
from clusterapp.arrays import Floats
from clusterapp.engine.algorithm import Algorithm, Drafts
from clusterapp.engine.models.centers import NearestCenter
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.shapes import Circle, Marker, Role, Segment, Shape
from clusterapp.engine.steps import Step
from clusterapp.errors import ParameterError
from clusterapp.geometry.cover import Cover
from clusterapp.geometry.distance import distances_to
from clusterapp.geometry.leaders import distinct_rows
from clusterapp.geometry.ordering import row_order
from clusterapp.geometry.search import blocks_of
from clusterapp.messages import Reason, template
from clusterapp.wording import count, number

_FIRST, _CANDIDATE, _ACCEPT, _STOP = range(4)
_MANY = 300


class MaximinStop(Reason):
    COVERED = template("Every row lies on a centre.")
    REFUSED = template("The farthest row is {distance} from its centre, which does not pass {bar}.")


@dataclass(frozen=True, kw_only=True)
class MaximinParameters(Parameters):
    mu: float = parameter(
        label="Fraction",
        symbol="μ",
        help="A new centre must be this fraction of the typical distance between centres away from"
        " all of them. Smaller values give more clusters.",
        kind="number",
        minimum=0,
        maximum=1,
        exclusive=(True, True),
    )
    start: str | int = parameter(
        label="First centre",
        help="The row on which the first centre is put.",
        kind="choice",
        choices={"farthest": "The row farthest from the mean", "first": "The first row"},
        or_row=True,
        default="farthest",
    )
    rule: str = parameter(
        label="Typical distance",
        help="The mean distance over all pairs of centres, or the mean of the distances at which"
        " centres were accepted, as Tou and Gonzalez have it.",
        kind="choice",
        choices={"pairwise": "Mean over pairs of centres", "history": "Mean of accepted distances"},
        default="pairwise",
        variant=True,
    )
    order: str = common.order(advanced=True)
    seed: int = common.seed()
    max_clusters: int = common.max_clusters()


@dataclass(frozen=True)
class _Trial:
    """A candidate, and the bar that it must pass."""

    row: int
    distance: float
    typical: float
    bar: float
    accepted: bool


def run(problem: Problem, parameters: MaximinParameters, pace: Pace) -> Drafts:
    points, pairwise = problem.points, parameters.rule == "pairwise"
    cover = Cover(blocks_of(points))
    first, mean = _first_center(points, parameters, cover)
    rows, centers, total, terms = [first], points[[first]], 0.0, 0
    cover.add(points[first])
    yield partial(_first_step, problem, first, mean, parameters)

    while True:
        row, distance = cover.farthest()
        if distance == 0:
            stopped = MaximinStop.COVERED()
            break
        typical = total / max(terms, 1)
        bar = parameters.mu * typical
        trial = _Trial(row, distance, typical, bar, distance > bar if pairwise else distance >= bar)
        if trial.accepted:
            common.check_limit(len(rows) + 1, parameters.max_clusters, "mu", "Raise")
            if len(rows) == _MANY:
                _fail_early(points, centers, parameters)
            lengths = distances_to(centers, points[row]) if pairwise else np.array([distance])
            total, terms = total + float(lengths.sum()), terms + len(lengths)
            rows.append(row)
            centers = np.concatenate([centers, points[row, None]])
            cover.add(points[row])
        yield partial(_trial_step, problem, cover, centers, trial, parameters)
        if not trial.accepted:
            stopped = MaximinStop.REFUSED(distance=float(distance), bar=float(bar))
            break
    return Outcome(
        labels=cover.row_labels(),
        model=NearestCenter(centers=centers),
        n_iter=len(rows),
        stopped=stopped,
        details={"center_rows": np.array(rows)},
    )


def _fail_early(points: Floats, centers: Floats, parameters: MaximinParameters) -> None:
    """Spare the wait for the cluster limit where it is sure to be reached.

    No two rows are farther apart than twice the first two centres, which bounds the bar. Rows over
    twice that bound from each other each need a centre of their own.
    """
    highest_bar = parameters.mu * 2 * float(distances_to(centers[:1], centers[1])[0])
    needed = distinct_rows(points, parameters.max_clusters + 1, apart=2.01 * highest_bar)
    common.check_limit(len(needed), parameters.max_clusters, "mu", "Raise")


def _first_center(
    points: Floats, parameters: MaximinParameters, cover: Cover
) -> tuple[int, Floats | None]:
    """The row, and the mean of all rows if that chose it."""
    if isinstance(parameters.start, int):
        if parameters.start >= len(points):
            rows = count(len(points), "row")
            raise ParameterError("start", f"start names a row past the end: there are {rows}.")
        return parameters.start, None
    if parameters.start == "first":
        return int(row_order(len(points), parameters.order, parameters.seed)[0]), None
    return farthest_from_mean(points, cover)


def _first_step(
    problem: Problem, row: int, mean: Floats | None, parameters: MaximinParameters
) -> Step:
    point, name = problem.points[row], problem.row_number(row)
    shapes: list[Shape] = [Marker(point, f"row {name}", "accepted")]
    reason = "comes first" if parameters.start == "first" else "is the one chosen"
    if mean is not None:
        distance = float(distances_to(mean[None], point)[0])
        reason = f"is the farthest from the mean of all rows, at {number(distance)}"
        shapes += [Segment(mean, point, narration.short(distance)), Marker(mean, "mean", "guide")]
    return Step(
        caption=f"Row {name} {reason}: it is centre 1, at {problem.describe(point)}.",
        line=_FIRST,
        centers=problem.points[[row]],
        labels=np.zeros(len(problem.points), np.int32),
        shapes=tuple(shapes),
        facts={"row": name},
    )


def _trial_step(
    problem: Problem, cover: Cover, centers: Floats, trial: _Trial, parameters: MaximinParameters
) -> Step:
    point, name = problem.points[trial.row], problem.row_number(trial.row)
    earlier = centers[: len(centers) - trial.accepted]
    distances = distances_to(earlier, point)
    nearest = int(distances.argmin())
    role: Role = "accepted" if trial.accepted else "refused"
    shapes: list[Shape] = [
        Segment(centers[nearest], point, f"d = {narration.short(trial.distance)}", role),
        Marker(point, f"row {name}", role),
    ]
    caption = (
        f"Row {name} is the farthest from the centres: {number(trial.distance)} from centre"
        f" {nearest + 1}"
    )
    facts: narration.Facts = {"row": name, "nearest centre": nearest + 1, "d": trial.distance}
    curve = {"d": trial.distance}
    if len(earlier) == 1:
        caption += ". The second centre is always accepted."
    else:
        signs = ("not above", "above") if parameters.rule == "pairwise" else ("below", "at least")
        caption += (
            f", {signs[trial.accepted]} the bar of {number(parameters.mu)} ×"
            f" {number(trial.typical)} = {number(trial.bar)}."
            f" {f'It becomes centre {len(centers)}' if trial.accepted else 'Stop'}."
        )
        shapes.insert(0, Circle(centers[nearest], trial.bar, f"bar {narration.short(trial.bar)}"))
        facts |= {"typical distance": trial.typical, "bar": trial.bar}
        curve["bar"] = trial.bar
    return Step(
        caption=caption,
        line=_CANDIDATE if len(earlier) == 1 else _ACCEPT if trial.accepted else _STOP,
        centers=centers,
        labels=cover.row_labels(),
        shapes=tuple(shapes),
        facts=facts
        | {"accepted": "yes" if trial.accepted else "no"}
        | narration.by_center("distance to centre {}", distances)
        | narration.distance_table(problem, earlier),
        curve=curve,
        cells=not trial.accepted,
    )


ALGORITHM = Algorithm(
    name="maximin",
    title="Maximin",
    russian_title="Алгоритм максиминного расстояния",
    summary="Keeps making the farthest row a centre, while it is far enough from the others.",
    rule=(
        "Choose a row as the first centre.",
        "The candidate is the row farthest from its nearest centre, at distance d.",
        "If d passes the bar, μ × the typical distance, it becomes a centre. Repeat.",
        "Otherwise stop. Each row joins its nearest centre.",
    ),
    advice="Finds how many well-separated groups there are, with no distance to guess. Its centres"
    " are rows at the edges of their groups, so read the means instead. Every outlier tends to"
    " become a cluster, and a small μ can give hundreds.",
    source=common.TOU_GONZALEZ + ".",
    parameters=MaximinParameters,
    run=run,
    main_parameter="mu",
    model=NearestCenter,
)
