"""HDBSCAN: DBSCAN at every radius at once, keeping the clusters that last longest."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from clusterapp.algorithms import common, keys, narration, trees
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import Distance
from clusterapp.engine.algorithm import Algorithm, Cutting, Drafts
from clusterapp.engine.models.leaders import Reachable
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import DISTANCE, ROWS, Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.shapes import Circle, Marker, Segment
from clusterapp.engine.steps import Draft, Step
from clusterapp.engine.suggestions import Audition
from clusterapp.geometry import pool
from clusterapp.geometry.bvh import bvh_of
from clusterapp.geometry.linkage import HEIGHT, condense, linkage_of, rows_under, sizes_of, tops
from clusterapp.geometry.reachability import TRACE, core_distances
from clusterapp.geometry.spanning import spanning_tree
from clusterapp.geometry.union_find import by_first_row
from clusterapp.messages import Reason, templates, tr, trn
from clusterapp.wording import significant

_CORE, _SPLIT, _KEEP = 0, 2, 3
_RUNGS = 7
_MOST_POINTS = 10
_TOLD_SPLITS = 100


class HdbscanStop(Reason):
    LASTING = templates(
        "The clusters that last longest are kept. {n:,} row is noise, in no cluster.",
        "The clusters that last longest are kept. {n:,} rows are noise, in no cluster.",
    )
    CUT = templates(
        "The tree is cut at {height}. {n:,} row is noise, in no cluster.",
        "The tree is cut at {height}. {n:,} rows are noise, in no cluster.",
    )


@dataclass(frozen=True, kw_only=True)
class HdbscanParameters(Parameters):
    min_size: int = parameter(
        label=tr("Smallest cluster"),
        help=tr("A group with fewer rows than this is no cluster. Larger values give fewer."),
        kind="integer",
        unit=ROWS,
        minimum=2,
    )
    min_points: int = parameter(
        label=tr("Rows for a core"),
        symbol="m",
        help=tr(
            "A row's core distance is the radius that holds this many rows, itself included."
            " Larger values leave more rows as noise."
        ),
        kind="integer",
        minimum=1,
    )
    cut: float | None = parameter(
        label=tr("Cut at"),
        symbol="ε",
        help=tr(
            "Take the clusters that exist at this one radius, and not those that last longest."
        ),
        kind="number",
        unit=DISTANCE,
        minimum=0,
        blank=tr("longest lasting"),
    )
    max_clusters: int = common.max_clusters()


def run(problem: Problem, parameters: HdbscanParameters, pace: Pace) -> Drafts:
    points, norm = problem.points, problem.distance.norm
    groups, need = trees.Groups.of_equal_rows(points), min(parameters.min_points, len(points))
    leaders = pool.take(points, groups.leaders)
    bvh = bvh_of(leaders)
    placed = core_distances(bvh, bvh, bvh.placed(groups.weights), need, norm)
    ends, levels = spanning_tree(bvh, placed, norm)
    cores = bvh.by_row(placed)
    del bvh, placed
    linkage = linkage_of(
        groups.leaders, groups.of_row, np.sqrt(cores), ends, np.sqrt(levels), False
    )
    noise = np.full(len(points), -1, np.int32)
    model = Reachable(
        leaders=leaders,
        rows=groups.leaders,
        clusters=noise[: len(leaders)],
        distance=problem.distance,
        weights=groups.weights,
        cores=cores,
        need=need,
        limits=np.empty(0),
    )
    stopped, details = HdbscanStop.LASTING(n=len(points)), {"linkage": linkage}
    tree = Outcome(labels=noise, model=model, n_iter=1, stopped=stopped, details=details)
    outcome = _select(tree, parameters)
    if pace.stepping:
        radii, edges = np.sqrt(cores)[groups.of_row], groups.leaders[ends]
        yield from _StepBuilder(problem, parameters, outcome, radii, edges).drafts()
    return outcome


def _select(tree: Outcome, parameters: HdbscanParameters) -> Outcome:
    linkage, model = tree.details["linkage"], tree.model
    assert isinstance(model, Reachable)
    if len(model.rows) == 1:  # Its density is infinite, though it never splits.
        nodes, limits = tops(linkage, len(linkage)), np.zeros(1)
    elif parameters.cut is None:
        branches = condense(linkage, parameters.min_size)
        kept, _ = branches.excess_of_mass()
        nodes = branches.nodes[kept].astype(np.int64)
        limits = branches.births[kept] ** 2 * (1 - 2.0**-50)  # Just under the split.
    else:
        height = min(parameters.cut, 1e150) * (1 + TRACE)
        nodes = tops(linkage, int(linkage[:, HEIGHT].searchsorted(height, "right")))
        nodes = nodes[sizes_of(linkage, nodes) >= parameters.min_size]
        limits = np.full(len(nodes), height**2)
    common.check_limit(len(nodes), parameters.max_clusters, "min_size")
    places = rows_under(linkage, nodes)
    labels, ordered = by_first_row(places.copy()), np.append(limits, 0.0)
    ordered[labels] = ordered[places]
    noise = int(np.count_nonzero(labels < 0))
    stopped = HdbscanStop.LASTING(n=noise)
    if parameters.cut is not None:
        stopped = HdbscanStop.CUT(n=noise, height=model.distance.length(parameters.cut))
    model = replace(model, clusters=labels[model.rows], limits=ordered[:-1])
    return Outcome(labels=labels, model=model, n_iter=1, stopped=stopped, details=tree.details)


class _StepBuilder:
    """Tells a finished run from the top of the tree down."""

    def __init__(
        self,
        problem: Problem,
        parameters: HdbscanParameters,
        outcome: Outcome,
        radii: Floats,
        edges: Indices,
    ) -> None:
        self.problem, self.parameters, self.radii, self.edges = problem, parameters, radii, edges
        self.linkage, self.final = outcome.details["linkage"], outcome.labels
        self.branches = condense(self.linkage, parameters.min_size)
        self.kept, self.below = self.branches.excess_of_mass()

    def drafts(self) -> Iterator[Draft]:
        rows = np.arange(len(self.radii))
        if len(rows) > narration.FEW_ROWS:
            rows = np.argsort(self.radii, kind="stable")[[0, len(rows) // 2, -1]]
        for row in rows:
            yield partial(self._core, int(row))
        firsts = range(1, min(len(self.branches.parents), 2 * _TOLD_SPLITS), 2)
        for first in firsts:
            if self.branches.births[first] > (self.parameters.cut or 0):
                yield partial(self._split, first)
        for first in reversed(firsts[1:] if self.parameters.cut is None else ()):
            yield partial(self._weigh, first)

    def _labels(self, branches: Indices, nodes: Indices) -> Labels:
        """A branch that will be kept has its final colour, and any other a passing one."""
        places = rows_under(self.linkage, nodes)
        colors = np.append(self.final.max() + 1 + branches, -1).astype(np.int32)[places]
        lasting = np.append(np.isin(branches, self.kept) & (self.parameters.cut is None), False)
        return np.where(lasting[places], self.final, colors)

    def _core(self, row: int) -> Step:
        problem, point, radius = self.problem, self.problem.points[row], float(self.radii[row])
        length = problem.distance.length(radius)
        return Step(
            caption=trn(
                "Row {row} at {at} has {n:,} row within {length}, itself included: its core"
                " distance.",
                "Row {row} at {at} has {n:,} rows within {length}, itself included: its core"
                " distance.",
                min(self.parameters.min_points, len(self.radii)),
                row=problem.row_number(row),
                at=problem.describe(point),
                length=length,
            ),
            line=_CORE,
            labels=np.full(len(self.radii), -1, np.int32),
            n_clusters=1,
            shapes=(Circle(point, radius, narration.short(length), "focus"), Marker(point)),
            facts={keys.ROW: problem.row_number(row), keys.CORE_DISTANCE: length},
        )

    def _split(self, first: int) -> Step:
        branches, linkage, problem = self.branches, self.linkage, self.problem
        node = int(branches.lasts[branches.parents[first]])
        nodes = tops(linkage, node - len(linkage) - 1)
        nodes = nodes[sizes_of(linkage, nodes) >= self.parameters.min_size]
        owners = rows_under(linkage, branches.nodes[: first + 2].astype(np.int64))
        places = rows_under(linkage, nodes)
        of_node = np.zeros(len(nodes) + 1, np.int64)
        of_node[places] = owners
        labels = self._labels(of_node[:-1], nodes)
        sides = rows_under(linkage, branches.nodes[first : first + 2].astype(np.int64))
        one, other = (np.flatnonzero(sides == side) for side in (0, 1))
        start, end = problem.points[trees.edge_between(self.edges, one, other)]
        length = problem.distance.length(float(branches.births[first]))
        return Step(
            caption=tr(
                "Under ε = {length} the last link breaks between {one} and {other}. Both are large"
                " enough to be clusters.",
                length=length,
                one=trees.named(problem, one),
                other=trees.named(problem, other),
            ),
            line=_SPLIT,
            labels=labels,
            n_clusters=int(labels.max()) + 1,
            shapes=(Segment(start, end, narration.short(length), "refused"),),
            facts={keys.RADIUS: length, keys.CLUSTERS: len(nodes)},
            curve={keys.RADIUS: length},
        )

    def _weigh(self, first: int) -> Step:
        parent = int(self.branches.parents[first])
        own, parts = float(self.branches.stabilities[parent]), float(self.below[parent])
        shown = np.array([parent] if own >= parts else [first, first + 1])
        labels = self._labels(shown, self.branches.nodes[shown].astype(np.int64))
        rows = rows_under(self.linkage, self.branches.nodes[[parent]].astype(np.int64)) >= 0
        values = {
            "whole": trees.named(self.problem, np.flatnonzero(rows)),
            "own": own,
            "parts": parts,
        }
        if own >= parts:
            caption = tr(
                "As one cluster, {whole} have a stability of {own}, and their parts only {parts}:"
                " the whole is better.",
                **values,
            )
        else:
            caption = tr(
                "As one cluster, {whole} have a stability of {own}, and their parts {parts}: the"
                " parts are better.",
                **values,
            )
        facts: narration.Facts = {keys.STABILITY: min(own, 1e300), keys.ROWS: int(rows.sum())}
        return Step(
            caption=caption,
            line=_KEEP,
            labels=labels,
            n_clusters=int(labels.max()) + 1,
            facts=facts,
        )


def _suggest(audition: Audition, given: HdbscanParameters) -> HdbscanParameters:
    if given.min_size is not None:
        return replace(given, min_points=min(given.min_size, _MOST_POINTS))
    rows = len(audition.sample.points)
    least = given.min_points or min(max(rows.bit_length() - 4, 2), _MOST_POINTS)
    sizes = np.geomspace(max(rows // 6, 3), min(max(rows // 500, 5), max(rows // 6, 2)), _RUNGS)
    offers = dict.fromkeys(round(significant(size, 2)) for size in sizes)
    best = audition.best(replace(given, min_size=size, min_points=least) for size in offers)
    return replace(best, min_size=round(significant(best.min_size * audition.rows / rows, 2)))


ALGORITHM = Algorithm(
    name="hdbscan",
    title="HDBSCAN",
    russian_title="Иерархическая плотностная кластеризация HDBSCAN",
    summary=tr("Finds dense clusters of any shape, each at its own radius, and leaves out noise."),
    rule=(
        tr("A row's core distance is the radius that holds m rows."),
        tr("Two rows are linked at ε if it covers their distance and both core distances."),
        tr("Lower ε. A cluster sheds rows, and splits where two parts are large enough."),
        tr("Keep the clusters whose rows stay longest: their stability beats their parts'."),
    ),
    advice=tr(
        "For shapes of differing density amid noise, with no radius to choose. Groups that touch"
        " lose many rows to noise, and a single cloud has no cluster at all."
    ),
    source="Campello, Moulavi and Sander, PAKDD 2013.",  # untranslated
    parameters=HdbscanParameters,
    run=run,
    main_parameter="min_size",
    model=Reachable,
    suggest=_suggest,
    cutting=Cutting(
        parameters=("cut", "min_size"),
        cut=_select,
        heights=tr("Radius ε"),
        least=lambda parameters: parameters.min_size,
    ),
    seconds=lambda rows, columns: 2 * common.search_seconds(rows, columns),
    distances=tuple(Distance),
)
