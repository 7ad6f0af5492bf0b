"""DBSCAN: clusters are the connected regions in which rows lie densely."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from clusterapp.algorithms import common, keys, narration
from clusterapp.arrays import Floats, Indices, Labels, Mask
from clusterapp.distance import Distance, Norm
from clusterapp.engine.algorithm import Algorithm, Drafts
from clusterapp.engine.models.base import Misfits, Model, Saved, renumber
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import DISTANCE, ROWS, Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.shapes import Circle, Marker, Role, Segment, Shape
from clusterapp.engine.steps import Step
from clusterapp.geometry import density
from clusterapp.geometry.distance import distances_to
from clusterapp.geometry.neighbours import Sites
from clusterapp.geometry.tree import Tree, sorted_tree
from clusterapp.messages import Reason, templates, tr, trn
from clusterapp.wording import significant

_TEST, _LINK, _BORDER = range(3)
_SAMPLE_CELLS = 20_000
_RUNGS, _RUNG_RATIO = 30, 1.2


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


@dataclass(frozen=True, eq=False)
class Density(Model):
    """The core rows. A point joins the nearest one within the radius."""

    kind = "density"
    holds_rows = True

    cores: Floats
    clusters: Labels
    radius: float
    distance: Distance = Distance.EUCLIDEAN

    @cached_property
    def tree(self) -> Tree:
        return sorted_tree(self.cores)

    def nearest(self, points: Floats, beyond: bool = False) -> tuple[Labels, Floats]:
        if not len(self.cores):
            return np.full(len(points), -1, np.int32), np.full(len(points), np.nan)
        rows, chords = density.nearest_rows(
            self.tree, points, self.radius, beyond, self.distance.norm
        )
        return rows, self.distance.length(chords)

    def assign(self, points: Floats) -> Labels:
        return np.append(self.clusters, np.int32(-1))[self.nearest(points)[0]]

    def misfits(self, points: Floats) -> Misfits:
        """The distance to the nearest core, in radii."""
        cores, distances = self.nearest(points, beyond=True)
        with np.errstate(over="ignore"):
            scores = distances / max(self.distance.length(self.radius), 1e-300)
        return Misfits(scores, np.append(self.clusters, np.int32(-1))[cores], cores)

    @property
    def points(self) -> Floats:
        return self.cores

    def keeping(self, kept: Mask) -> Self:
        return replace(self, clusters=renumber(self.clusters, kept))

    def arrays(self, beside_table: bool) -> dict[str, np.ndarray]:
        return {"cores": self.cores, "clusters": self.clusters, "radius": np.array(self.radius)}

    @classmethod
    def from_arrays(cls, saved: Saved) -> Self:
        clusters = saved.labels("clusters")
        cores = saved.floats("cores", len(clusters), saved.width)
        return cls(cores, clusters, abs(float(saved.floats("radius"))), saved.distance)


def _cluster(
    points: Floats, tree: Tree, radius: float, least: int, norm: Norm
) -> tuple[Labels, Mask]:
    """Each row's cluster, numbered by first row, and whether it is a core."""
    core = density.core_rows(tree, radius, least, norm)
    labels = np.full(len(points), -1, np.int32)
    if core.any():
        cores = tree if core.all() else sorted_tree(points[core])
        labels[core] = roots = density.components(cores, radius, norm)
        nearest, _ = density.nearest_rows(cores, points[~core], radius, beyond=False, norm=norm)
        labels[~core] = np.append(roots, np.int32(-1))[nearest]
        first_rows = np.full(len(roots) + 1, len(points))
        first_rows[labels[::-1]] = np.arange(len(points))[::-1]
        found = np.flatnonzero(first_rows[:-1] < len(points))
        numbers = np.full(len(roots) + 1, -1, np.int32)
        numbers[found[first_rows[found].argsort()]] = np.arange(len(found))
        labels = numbers[labels]
    return labels, core


def run(problem: Problem, parameters: DbscanParameters, pace: Pace) -> Drafts:
    points, radius, distance = problem.points, parameters.radius, problem.distance
    labels, core = _cluster(
        points, sorted_tree(points), radius, parameters.min_points, distance.norm
    )
    clusters = int(labels.max()) + 1
    common.check_limit(clusters, parameters.max_clusters, "radius")
    model = Density(points[core], labels[core], radius, distance)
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


def _suggest(problem: Problem, given: DbscanParameters) -> DbscanParameters:
    points, distance = problem.points, problem.distance
    rows, columns = points.shape
    least = given.min_points or max(1, min(max(2 * columns, rows.bit_length() - 2), 20, rows // 3))
    if given.radius is not None:
        return replace(given, min_points=least)
    size = min(rows, max(_SAMPLE_CELLS // columns, 1000))
    sample = points[np.sort(np.random.default_rng(0).choice(rows, size, replace=False))]
    radius = distance.length(_steady_radius(sample, min(least, size), distance.norm))
    # Among more rows, as many lie within a smaller ball. Half of that is left as a margin.
    radius *= (size / rows) ** (0.5 / (2 if distance.sphere else columns))
    return replace(given, min_points=least, radius=significant(radius, 3))


def _steady_radius(sample: Floats, least: int, norm: Norm) -> float:
    """A radius amid the widest range of them that all give the same number of real clusters."""
    found = Sites(sample, norm).search(sample[:: 1 + len(sample) // 500], least)
    reaches = np.sqrt(found.squared[found.starts[1:] - 1])
    if not reaches.any():  # Every row is repeated, so any radius under the gaps serves.
        return 0.0
    radii = np.quantile(reaches[reaches > 0], 0.2) * _RUNG_RATIO ** np.arange(_RUNGS)
    tree, runs = sorted_tree(sample), list[tuple[int, list[float], list[float]]]()
    for radius in radii.tolist():
        sizes: Indices = np.bincount(_cluster(sample, tree, radius, least, norm)[0] + 1)[1:]
        real = sizes[sizes >= min(max(least, 0.01 * len(sample)), sizes.max(initial=0))]
        if not runs or runs[-1][0] != len(real):
            runs.append((len(real), [], []))
        runs[-1][1].append(radius)
        runs[-1][2].append(real.sum() / len(sample))
        if len(real) == 1 and real[0] > 0.9 * len(sample):
            break
    several = [each for each in runs if each[0] > 1]
    if not several:
        return float(np.median(reaches[reaches > 0]))
    # Groups that are unevenly far apart stay merged for longer than they stay apart.
    plain = [each for each in several if sum(share > 0.9 for share in each[2]) > 1]
    _, radii_of_best, _ = plain[0] if plain else max(several, key=lambda each: math.fsum(each[2]))
    return radii_of_best[2 * len(radii_of_best) // 3]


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
    distances=tuple(Distance),
)
