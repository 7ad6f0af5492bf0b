"""The threshold, or leader, algorithm."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from clusterapp.algorithms import common, narration
from clusterapp.engine.algorithm import Algorithm, Drafts
from clusterapp.engine.models.centers import NearestCenter
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import DISTANCE, Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.shapes import Circle, Marker, Shape
from clusterapp.engine.steps import Step
from clusterapp.geometry.distance import distances_to
from clusterapp.geometry.leaders import Leaders
from clusterapp.geometry.ordering import row_order
from clusterapp.messages import Reason, template
from clusterapp.wording import number

_FIRST, _FOUND, _JOIN = range(3)


class ThresholdStop(Reason):
    PLACED = template("Every row has been placed, in one pass.")


@dataclass(frozen=True, kw_only=True)
class ThresholdParameters(Parameters):
    threshold: float = parameter(
        label="Threshold",
        symbol="T",
        help="A row farther than this from every centre starts a new cluster. Smaller values give"
        " more clusters.",
        kind="number",
        unit=DISTANCE,
        minimum=0,
        radius=True,
    )
    order: str = common.order()
    seed: int = common.seed()
    max_clusters: int = common.max_clusters()


def run(problem: Problem, parameters: ThresholdParameters, pace: Pace) -> Drafts:
    points, threshold = problem.points, parameters.threshold
    order = row_order(len(points), parameters.order, parameters.seed)
    leaders = Leaders(points, order, threshold, parameters.max_clusters + 1)
    while not leaders.finished:
        leaders.advance(pace.budget())
        common.check_limit(len(leaders.rows), parameters.max_clusters, "threshold", "Raise")
        yield partial(_step, problem, leaders, int(order[leaders.seen - 1]), threshold)
    return Outcome(
        labels=leaders.labels,
        model=NearestCenter(
            centers=points[leaders.rows], radii=np.full(len(leaders.rows), threshold)
        ),
        n_iter=len(points),
        stopped=ThresholdStop.PLACED(),
        details={"center_rows": leaders.rows.copy()},
    )


def _step(problem: Problem, leaders: Leaders, row: int, threshold: float) -> Step:
    point, centers = problem.points[row], problem.points[leaders.rows]
    cluster, founded = int(leaders.labels[row]), bool(leaders.rows[-1] == row)
    distances = distances_to(centers, point)
    name, bar = f"Row {problem.row_number(row)}", f"T = {number(threshold)}"
    facts: narration.Facts = {"row": problem.row_number(row), "cluster": cluster + 1}
    closest = np.argsort(distances, kind="stable")[: narration.MOST_SHAPES].tolist()
    shapes: list[Shape] = [
        Circle(centers[each], threshold, bar * (each == cluster), cluster=each) for each in closest
    ]
    if leaders.seen == 1:
        line = _FIRST
        caption = f"{name} comes first, so it is centre 1, at {problem.describe(point)}."
    else:
        distances = distances[: len(distances) - founded]
        nearest = int(distances.argmin())
        line = _FOUND if founded else _JOIN
        caption = f"{name} is {number(distances[nearest])} from centre {nearest + 1}, the nearest, "
        caption += f"beyond {bar}: it founds" if founded else f"within {bar}: it joins"
        caption += f" cluster {cluster + 1}."
        shapes += narration.links_to_centers(point, centers, distances, near=not founded)
        facts |= {"nearest centre": nearest + 1, "distance": float(distances[nearest])}
        facts |= narration.by_center("distance to centre {}", distances)
    return Step(
        caption=caption,
        line=line,
        centers=centers,
        labels=leaders.labels.copy(),
        shapes=(*shapes, Marker(point, name.lower())),
        facts=facts,
        curve={"clusters": len(centers)},
        progress=leaders.seen / len(problem.points),
    )


ALGORITHM = Algorithm(
    name="threshold",
    title="Threshold",
    russian_title="Простой алгоритм выделения кластеров",
    summary="One pass: a row farther than T from every centre starts a new cluster.",
    rule=(
        "The first row is the first centre.",
        "A row farther than T from every centre becomes a new centre.",
        "Any other row joins its nearest centre. Centres never move.",
    ),
    advice="A quick look at groups that lie much farther apart than they are wide, or a way to thin"
    " a large table. The result depends on the row order. A row keeps the cluster it got on"
    " arrival, even if a later centre is nearer; new rows go to the nearest centre, so applying the"
    " result to the same rows can change some labels.",
    source=common.TOU_GONZALEZ + ".",
    parameters=ThresholdParameters,
    run=run,
    main_parameter="threshold",
    model=NearestCenter,
)
