"""The maximin algorithm: Gonzalez's farthest-first traversal, with a rule for when to stop."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from clusterapp.algorithms import common, keys, narration
from clusterapp.algorithms.starts import farthest_from_mean
from clusterapp.arrays import Floats
from clusterapp.distance import Distance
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
from clusterapp.geometry.distance import as_centers, distances_to
from clusterapp.geometry.leaders import distinct_rows
from clusterapp.geometry.ordering import row_order
from clusterapp.geometry.search import blocks_of
from clusterapp.messages import Reason, template, term, tr, trn

_FIRST, _CANDIDATE, _ACCEPT, _STOP = range(4)
_EARLY_CHECK_CENTERS = 300


class MaximinStop(Reason):
    COVERED = template("Every row lies on a centre.")
    REFUSED = template("The farthest row is {distance} from its centre, which does not pass {bar}.")


@dataclass(frozen=True, kw_only=True)
class MaximinParameters(Parameters):
    mu: float = parameter(
        label=tr("Fraction"),
        symbol="μ",
        help=tr(
            "A new centre must be this fraction of the typical distance between centres away from"
            " all of them. Smaller values give more clusters."
        ),
        kind="number",
        minimum=0,
        maximum=1,
        exclusive=(True, True),
    )
    start: str | int = parameter(
        label=tr("First centre"),
        help=tr("The row on which the first centre is put."),
        kind="choice",
        choices={"farthest": tr("The row farthest from the mean"), "first": tr("The first row")},
        or_row=True,
        default="farthest",
    )
    rule: str = parameter(
        label=tr("Typical distance"),
        help=tr(
            "The mean distance over all pairs of centres, or the mean of the distances at which"
            " centres were accepted, as Tou and Gonzalez have it."
        ),
        kind="choice",
        choices={
            "pairwise": tr("Mean over pairs of centres"),
            "history": tr("Mean of accepted distances"),
        },
        default="pairwise",
        variant=True,
    )
    order: str = common.order(advanced=True)
    seed: int = common.seed()
    max_clusters: int = common.max_clusters()


@dataclass(frozen=True)
class _Candidate:
    """The row farthest from the centres, and the bar that its distance must pass."""

    row: int
    distance: float
    typical: float
    bar: float
    accepted: bool


def run(problem: Problem, parameters: MaximinParameters, pace: Pace) -> Drafts:
    points, pairwise = problem.points, parameters.rule == "pairwise"
    cover = Cover(blocks_of(points), problem.distance.norm)
    first, mean = _first_center(problem, parameters, cover)
    rows, centers, total, terms = [first], points[[first]], 0.0, 0
    cover.add(points[first])
    yield partial(_first_step, problem, first, mean, parameters)

    while True:
        row, chord = cover.farthest()
        if (distance := problem.distance.length(chord)) == 0:
            stopped = MaximinStop.COVERED()
            break
        typical = total / max(terms, 1)
        bar = parameters.mu * typical
        candidate = _Candidate(
            row, distance, typical, bar, distance > bar if pairwise else distance >= bar
        )
        if candidate.accepted:
            common.check_limit(len(rows) + 1, parameters.max_clusters, "mu")
            if len(rows) == _EARLY_CHECK_CENTERS:
                _fail_early(problem, centers, parameters)
            lengths = (
                distances_to(centers, points[row], problem.distance)
                if pairwise
                else np.array([distance])
            )
            total, terms = total + float(lengths.sum()), terms + len(lengths)
            rows.append(row)
            centers = np.concatenate([centers, points[row, None]])
            cover.add(points[row])
        yield partial(_candidate_step, problem, cover, centers, candidate, parameters)
        if not candidate.accepted:
            stopped = MaximinStop.REFUSED(distance=float(distance), bar=float(bar))
            break
    return Outcome(
        labels=cover.row_labels(),
        model=NearestCenter(centers=centers, distance=problem.distance),
        n_iter=len(rows),
        stopped=stopped,
        details={"center_rows": np.array(rows)},
    )


def _fail_early(problem: Problem, centers: Floats, parameters: MaximinParameters) -> None:
    """Spare the wait for the cluster limit where it is sure to be reached.

    No two rows are farther apart than twice the first two centres, which bounds the bar. Rows over
    twice that bound from each other each need a centre of their own.
    """
    distance = problem.distance
    highest_bar = parameters.mu * 2 * float(distances_to(centers[:1], centers[1], distance)[0])
    apart, most = distance.chord(2.01 * highest_bar), parameters.max_clusters + 1
    needed = distinct_rows(problem.points, most, apart=apart, norm=distance.norm)
    common.check_limit(len(needed), parameters.max_clusters, "mu")


def _first_center(
    problem: Problem, parameters: MaximinParameters, cover: Cover
) -> tuple[int, Floats | None]:
    """The row, and the mean of all rows if that chose it."""
    points = problem.points
    if isinstance(parameters.start, int):
        if parameters.start >= len(points):
            message = trn(
                "start names a row past the end: there are {n:,} row.",
                "start names a row past the end: there are {n:,} rows.",
                len(points),
            )
            raise ParameterError("start", message)
        return parameters.start, None
    if parameters.start == "first":
        return int(row_order(len(points), parameters.order, parameters.seed)[0]), None
    row, mean = farthest_from_mean(points, cover)
    return row, as_centers(mean[None], problem.distance)[0]


def _first_step(
    problem: Problem, row: int, mean: Floats | None, parameters: MaximinParameters
) -> Step:
    point, name = problem.points[row], problem.row_number(row)
    shapes: list[Shape] = [Marker(point, tr("row {row}", row=name), "accepted")]
    values = {"row": name, "point": problem.describe(point)}
    if mean is not None:
        distance = float(distances_to(mean[None], point, problem.distance)[0])
        caption = tr(
            "Row {row} is the farthest from the mean of all rows, at {distance}: it is centre 1,"
            " at {point}.",
            distance=distance,
            **values,
        )
        shapes += [
            Segment(mean, point, narration.short(distance)),
            Marker(mean, tr("mean"), "guide"),
        ]
    elif parameters.start == "first":
        caption = tr("Row {row} comes first: it is centre 1, at {point}.", **values)
    else:
        caption = tr("Row {row} is the one chosen: it is centre 1, at {point}.", **values)
    return Step(
        caption=caption,
        line=_FIRST,
        centers=problem.points[[row]],
        labels=np.zeros(len(problem.points), np.int32),
        shapes=tuple(shapes),
        facts={keys.ROW: name},
    )


def _candidate_step(
    problem: Problem,
    cover: Cover,
    centers: Floats,
    candidate: _Candidate,
    parameters: MaximinParameters,
) -> Step:
    point, name = problem.points[candidate.row], problem.row_number(candidate.row)
    earlier = centers[: len(centers) - candidate.accepted]
    distances = distances_to(earlier, point, problem.distance)
    nearest = int(distances.argmin())
    role: Role = "accepted" if candidate.accepted else "refused"
    shapes: list[Shape] = [
        Segment(centers[nearest], point, f"d = {narration.short(candidate.distance)}", role),
        Marker(point, tr("row {row}", row=name), role),
    ]
    facts: narration.Facts = {
        keys.ROW: name,
        keys.NEAREST_CENTRE: nearest + 1,
        "d": candidate.distance,
    }
    curve = {"d": candidate.distance}
    values = {"row": name, "distance": candidate.distance, "center": nearest + 1}
    if len(earlier) == 1:
        caption = tr(
            "Row {row} is the farthest from the centres: {distance} from centre {center}. The"
            " second centre is always accepted.",
            **values,
        )
    else:
        values |= {"mu": parameters.mu, "typical": candidate.typical, "bar": candidate.bar}
        caption = _decision(candidate.accepted, parameters.rule, new=len(centers), **values)
        text = tr("bar {bar}", bar=narration.short(candidate.bar))
        shapes.insert(0, Circle(centers[nearest], problem.distance.chord(candidate.bar), text))
        facts |= {keys.TYPICAL_DISTANCE: candidate.typical, keys.BAR: candidate.bar}
        curve[keys.BAR] = candidate.bar
    return Step(
        caption=caption,
        line=_CANDIDATE if len(earlier) == 1 else _ACCEPT if candidate.accepted else _STOP,
        centers=centers,
        labels=cover.row_labels(),
        shapes=tuple(shapes),
        facts=facts
        | {keys.ACCEPTED: term("yes") if candidate.accepted else term("no")}
        | narration.by_center(keys.center_distance, distances)
        | narration.distance_table(problem, earlier),
        curve=curve,
        cells=not candidate.accepted,
    )


def _decision(accepted: bool, rule: str, **values: float) -> str:
    if accepted and rule == "pairwise":
        return tr(
            "Row {row} is the farthest from the centres: {distance} from centre {center}, above"
            " the bar of {mu} × {typical} = {bar}. It becomes centre {new}.",
            **values,
        )
    if accepted:
        return tr(
            "Row {row} is the farthest from the centres: {distance} from centre {center}, at least"
            " the bar of {mu} × {typical} = {bar}. It becomes centre {new}.",
            **values,
        )
    if rule == "pairwise":
        return tr(
            "Row {row} is the farthest from the centres: {distance} from centre {center}, not"
            " above the bar of {mu} × {typical} = {bar}. Stop.",
            **values,
        )
    return tr(
        "Row {row} is the farthest from the centres: {distance} from centre {center}, below the"
        " bar of {mu} × {typical} = {bar}. Stop.",
        **values,
    )


ALGORITHM = Algorithm(
    name="maximin",
    title=tr("Maximin"),
    russian_title="Алгоритм максиминного расстояния",
    summary=tr("Keeps making the farthest row a centre, while it is far enough from the others."),
    rule=(
        tr("Choose a row as the first centre."),
        tr("The candidate is the row farthest from its nearest centre, at distance d."),
        tr("If d passes the bar, μ × the typical distance, it becomes a centre. Repeat."),
        tr("Otherwise stop. Each row joins its nearest centre."),
    ),
    advice=tr(
        "Finds how many well-separated groups there are, with no distance to guess. Its centres"
        " are rows at the edges of their groups, so read the means instead. Every outlier tends to"
        " become a cluster, and a small μ can give hundreds."
    ),
    source=common.TOU_GONZALEZ + ".",
    parameters=MaximinParameters,
    run=run,
    main_parameter="mu",
    model=NearestCenter,
    distances=tuple(Distance),
)
