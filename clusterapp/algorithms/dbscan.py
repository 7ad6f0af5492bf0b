"""DBSCAN: clusters are the connected regions in which rows lie densely."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from clusterapp.algorithms import common, keys, narration
from clusterapp.arrays import Floats, Labels, Mask
from clusterapp.distance import Distance
from clusterapp.engine.algorithm import Algorithm, Drafts
from clusterapp.engine.models.density import Density
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import DISTANCE, ROWS, Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.shapes import Circle, Marker, Role, Segment, Shape
from clusterapp.engine.steps import Step
from clusterapp.engine.suggestions import Audition
from clusterapp.geometry.bvh import bvh_of
from clusterapp.geometry.density import dbscan
from clusterapp.geometry.distance import distances_to
from clusterapp.geometry.reachability import core_distances
from clusterapp.geometry.sampling import sample_rows
from clusterapp.messages import Reason, templates, tr, trn
from clusterapp.wording import significant

_TEST, _LINK, _BORDER = range(3)
_CURVE_ROWS = 1_000
_RUNGS = 14


class DbscanStop(Reason):
    DONE = templates(
        "Every row has been tested. {n:,} is noise, in no cluster.",
        "Every row has been tested. {n:,} are noise, in no cluster.",
    )


@dataclass(frozen=True, kw_only=True)
class DbscanParameters(Parameters):
    radius: float = parameter(
        label=tr("Radius"),
        symbol="ε",
        help=tr("Rows this near are neighbours. Smaller values give more clusters and more noise."),
        kind="number",
        unit=DISTANCE,
        minimum=0,
        radius=True,
    )
    min_points: int = parameter(
        label=tr("Rows for a core"),
        symbol="m",
        help=tr("A row is a core if this many rows, itself included, lie within ε."),
        kind="integer",
        unit=ROWS,
        minimum=1,
    )
    max_clusters: int = common.max_clusters()


def run(problem: Problem, parameters: DbscanParameters, pace: Pace) -> Drafts:
    points, radius, distance = problem.points, parameters.radius, problem.distance
    labels, core = dbscan(bvh_of(points), radius, parameters.min_points, distance.norm)
    clusters = int(labels.max()) + 1
    common.check_limit(clusters, parameters.max_clusters, "radius")
    model = Density(points.compress(core, axis=0), labels[core], radius, distance)
    if pace.stepping:
        steps = _StepBuilder(problem, parameters, model, labels, core)
        for part in pace.slices(len(points)):
            yield partial(steps.test, part.stop - 1)
        for part in pace.slices(clusters):
            yield partial(steps.link, part.stop - 1)
        others = np.flatnonzero(~core)
        for part in pace.slices(len(others)):
            yield partial(steps.border, int(others[part.stop - 1]))
    return Outcome(
        labels=labels,
        model=model,
        n_iter=1,
        stopped=DbscanStop.DONE(n=int(np.count_nonzero(labels < 0))),
        details={"core": core},
    )


@dataclass(frozen=True)
class _StepBuilder:
    """Tells a finished run in the order of the rule, which the fast search does not keep."""

    problem: Problem
    parameters: DbscanParameters
    model: Density
    labels: Labels
    core: Mask

    def _step(self, line: int, caption: str, shown: Mask, *shapes: Shape, **facts: float) -> Step:
        labels = np.where(shown, self.labels, -1).astype(np.int32)
        names = {"row": keys.ROW, "rows": keys.ROWS, "cluster": keys.CLUSTER}
        return Step(
            caption=caption,
            line=line,
            labels=labels,
            n_clusters=int(labels.max()) + 1,
            firmness=None if line == _TEST else self.core,
            shapes=shapes,
            facts={names[name]: value for name, value in facts.items()},
        )

    def test(self, row: int) -> Step:
        point, distance = self.problem.points[row], self.problem.distance
        radius = distance.length(self.model.radius)
        rows = int(np.count_nonzero(distances_to(self.problem.points, point, distance) <= radius))
        number = self.problem.row_number(row)
        values = {"row": number, "at": self.problem.describe(point), "radius": radius}
        if self.core[row]:
            caption = trn(
                "Row {row} at {at} has {n:,} row within ε = {radius}, itself included: a core.",
                "Row {row} at {at} has {n:,} rows within ε = {radius}, itself included: a core.",
                rows,
                **values,
            )
        else:
            caption = trn(
                "Row {row} at {at} has {n:,} row within ε = {radius}, under m = {m:,}: no core.",
                "Row {row} at {at} has {n:,} rows within ε = {radius}, under m = {m:,}: no core.",
                rows,
                m=self.parameters.min_points,
                **values,
            )
        role: Role = "accepted" if self.core[row] else "refused"
        ball = Circle(point, self.model.radius, f"{rows:,}", role)
        nothing = np.zeros(len(self.core), bool)
        return self._step(_TEST, caption, nothing, ball, Marker(point), row=number, rows=rows)

    def link(self, cluster: int) -> Step:
        own = self.model.cores[self.model.clusters == cluster]
        caption = trn(
            "{n:,} core has no other within ε, and makes cluster {cluster}.",
            "{n:,} cores are linked by steps within ε, and make cluster {cluster}.",
            len(own),
            cluster=cluster + 1,
        )
        some = own[:: 1 + len(own) // narration.MOST_SHAPES]
        balls = (Circle(at, self.model.radius, cluster=cluster) for at in some)
        shown = self.core & (self.labels <= cluster)
        return self._step(_LINK, caption, shown, *balls, cluster=cluster + 1, rows=len(own))

    def border(self, row: int) -> Step:
        point, number = self.problem.points[row], self.problem.row_number(row)
        shown = self.core | (np.arange(len(self.core)) <= row)
        (core,), (distance,) = self.model.nearest(point[None])
        if core < 0:
            caption = tr("Row {row} has no core within ε, so it is noise.", row=number)
            ball = Circle(point, self.model.radius, role="refused")
            return self._step(_BORDER, caption, shown, ball, Marker(point), row=number)
        cluster = int(self.labels[row]) + 1
        caption = tr(
            "Row {row} is {distance} from its nearest core, within ε: it joins cluster {cluster}.",
            row=number,
            distance=distance,
            cluster=cluster,
        )
        link = Segment(point, self.model.cores[core], narration.short(distance), "accepted")
        return self._step(_BORDER, caption, shown, link, Marker(point), row=number, cluster=cluster)


def _thresholds(problem: Problem, parameters: DbscanParameters) -> Floats:
    """The distance from each of some rows to its m-th nearest: the ε that makes it a core."""
    points, distance = problem.points, problem.distance
    bvh, some = bvh_of(points), bvh_of(points[sample_rows(len(points), _CURVE_ROWS)])
    need = min(parameters.min_points, len(points))
    cores = core_distances(some, bvh, bvh.placed(np.ones(len(points))), need, distance.norm)
    return distance.length(np.sqrt(np.sort(some.by_row(cores))))


def _suggest(audition: Audition, given: DbscanParameters) -> DbscanParameters:
    sample, rows = audition.sample, audition.rows
    size, columns = sample.points.shape
    least = given.min_points or max(1, min(max(2 * columns, rows.bit_length() - 2), 20, rows // 3))
    given = replace(given, min_points=least)
    if given.radius is not None:
        return given
    trying = replace(given, min_points=min(least, size))
    reaches = _thresholds(sample, trying)
    if not reaches.any():  # Every row is repeated, so any radius under the gaps serves.
        return replace(given, radius=0.0)
    low, high = np.quantile(reaches[reaches > 0], (0.15, 0.97))
    radii = dict.fromkeys(significant(each, 3) for each in np.geomspace(low, 2.5 * high, _RUNGS))
    radius = audition.best(replace(trying, radius=each) for each in radii).radius
    # Among more rows, as many lie within a smaller ball. Half of that is left as a margin.
    radius *= (size / rows) ** (0.5 / (2 if sample.distance.sphere else columns))
    return replace(given, radius=significant(radius, 3))


ALGORITHM = Algorithm(
    name="dbscan",
    title="DBSCAN",
    russian_title="Плотностная кластеризация DBSCAN",
    summary=tr("Links rows that lie densely into clusters of any shape, and leaves out the rest."),
    rule=(
        tr("A row is a core if at least m rows, itself included, lie within ε."),
        tr("Cores within ε of each other share a cluster."),
        tr("Any other row joins its nearest core within ε, or else is noise."),
    ),
    advice=tr(
        "For rings, bands and other shapes, parted by empty space or by scattered noise. One radius"
        " cannot suit groups of very different density, and groups that touch become one."
    ),
    source="Ester, Kriegel, Sander and Xu, KDD 1996.",  # untranslated
    parameters=DbscanParameters,
    run=run,
    main_parameter="radius",
    model=Density,
    suggest=_suggest,
    thresholds=_thresholds,
    seconds=common.search_seconds,
    distances=tuple(Distance),
)
