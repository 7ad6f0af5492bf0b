"""The threshold, or leader, algorithm."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from clusterapp.algorithms import common, keys, narration
from clusterapp.distance import Distance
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
from clusterapp.messages import Reason, template, tr
from clusterapp.wording import number

_FIRST, _FOUND, _JOIN = range(3)


class ThresholdStop(Reason):
    PLACED = template("Every row has been placed, in one pass.")


@dataclass(frozen=True, kw_only=True)
class ThresholdParameters(Parameters):
    threshold: float = parameter(
        label=tr("Threshold"),
        symbol="T",
        help=tr(
            "A row farther than this from every centre starts a new cluster. Smaller values give"
            " more clusters."
        ),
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
    leaders = Leaders(points, order, threshold, parameters.max_clusters + 1, problem.distance.norm)
    while not leaders.finished:
        leaders.advance(pace.budget())
        common.check_limit(len(leaders.rows), parameters.max_clusters, "threshold")
        yield partial(_step, problem, leaders, int(order[leaders.seen - 1]), threshold)
    return Outcome(
        labels=leaders.labels,
        model=NearestCenter(
            centers=points[leaders.rows],
            radii=np.full(len(leaders.rows), threshold),
            distance=problem.distance,
        ),
        n_iter=len(points),
        stopped=ThresholdStop.PLACED(),
        details={"center_rows": leaders.rows.copy()},
    )


def _step(problem: Problem, leaders: Leaders, row: int, radius: float) -> Step:
    threshold = problem.distance.length(radius)
    point, centers = problem.points[row], problem.points[leaders.rows]
    cluster, founded = int(leaders.labels[row]), bool(leaders.rows[-1] == row)
    distances = distances_to(centers, point, problem.distance)
    name, bar = problem.row_number(row), f"T = {number(threshold)}"
    facts: narration.Facts = {keys.ROW: name, keys.CLUSTER: cluster + 1}
    closest = np.argsort(distances, kind="stable")[: narration.MOST_SHAPES].tolist()
    shapes: list[Shape] = [
        Circle(centers[each], radius, bar if each == cluster else "", cluster=each)
        for each in closest
    ]
    if leaders.seen == 1:
        line = _FIRST
        caption = tr(
            "Row {row} comes first, so it is centre 1, at {point}.",
            row=name,
            point=problem.describe(point),
        )
    else:
        distances = distances[: len(distances) - founded]
        nearest = int(distances.argmin())
        line = _FOUND if founded else _JOIN
        values = {"row": name, "distance": distances[nearest], "center": nearest + 1}
        values |= {"threshold": threshold, "cluster": cluster + 1}
        if founded:
            caption = tr(
                "Row {row} is {distance} from centre {center}, the nearest, beyond T ="
                " {threshold}: it founds cluster {cluster}.",
                **values,
            )
        else:
            caption = tr(
                "Row {row} is {distance} from centre {center}, the nearest, within T ="
                " {threshold}: it joins cluster {cluster}.",
                **values,
            )
        shapes += narration.links_to_centers(point, centers, distances, near=not founded)
        facts |= {keys.NEAREST_CENTRE: nearest + 1, keys.DISTANCE: float(distances[nearest])}
        facts |= narration.by_center(keys.center_distance, distances)
    return Step(
        caption=caption,
        line=line,
        centers=centers,
        labels=leaders.labels.copy(),
        shapes=(*shapes, Marker(point, tr("row {row}", row=name))),
        facts=facts,
        curve={keys.CLUSTERS: len(centers)},
        progress=leaders.seen / len(problem.points),
    )


ALGORITHM = Algorithm(
    name="threshold",
    title=tr("Threshold"),
    russian_title="Простой алгоритм выделения кластеров",
    summary=tr("One pass: a row farther than T from every centre starts a new cluster."),
    rule=(
        tr("The first row is the first centre."),
        tr("A row farther than T from every centre becomes a new centre."),
        tr("Any other row joins its nearest centre. Centres never move."),
    ),
    advice=tr(
        "A quick look at groups that lie much farther apart than they are wide, or a way to thin a"
        " large table. The result depends on the row order. A row keeps the cluster it got on"
        " arrival, even if a later centre is nearer; new rows go to the nearest centre, so"
        " applying the result to the same rows can change some labels."
    ),
    source=common.TOU_GONZALEZ + ".",
    parameters=ThresholdParameters,
    run=run,
    main_parameter="threshold",
    model=NearestCenter,
    distances=tuple(Distance),
)
