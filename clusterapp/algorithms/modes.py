"""Mode seeking: clusters are the hills of the density that stand out most."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from clusterapp.algorithms import common, keys, narration, trees
from clusterapp.arrays import Floats, Indices
from clusterapp.distance import Distance
from clusterapp.engine.algorithm import Algorithm, Cutting, Drafts
from clusterapp.engine.models.leaders import NearestLeader
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.shapes import Circle, Marker, Segment, Shape
from clusterapp.engine.steps import Step
from clusterapp.engine.suggestions import Audition
from clusterapp.geometry.bvh import bvh_of
from clusterapp.geometry.prominence import prominences
from clusterapp.geometry.reachability import core_distances
from clusterapp.geometry.sampling import landmark_rows
from clusterapp.geometry.spanning import spanning_tree
from clusterapp.messages import Reason, templates, tr, trn

_MEASURE, _CLIMB, _MERGE = range(3)
_LINKED = 4
"""A link longer than the way to about this many neighbours crosses a gap, and is a low pass."""
_OFFERS = (4, 10, 30)
_TOLD_HILLS = 20


class ModesNote(Reason):
    SAMPLED = templates(
        "The hills were found among a sample of {n:,} row, and each other row follows the nearest.",
        "The hills were found among a sample of {n:,} rows, and each other row follows the"
        " nearest.",
    )


@dataclass(frozen=True, kw_only=True)
class ModesParameters(Parameters):
    k: int = common.k()
    neighbours: int = parameter(
        label=tr("Neighbours"),
        symbol="m",
        help=tr(
            "The density is measured over this many neighbours. Few follow thin shapes, and many"
            " smooth out noise."
        ),
        kind="integer",
        minimum=1,
    )
    max_clusters: int = common.max_clusters()

    def check(self) -> None:
        common.check_requested(self.k, self.max_clusters, "k")


def run(problem: Problem, parameters: ModesParameters, pace: Pace) -> Drafts:
    points, norm = problem.points, problem.distance.norm
    sample = landmark_rows(points)
    groups = trees.Groups.around(problem, sample)
    weights = np.bincount(groups.of_row[sample], minlength=len(groups.leaders)).astype(np.float64)
    bvh, need = bvh_of(points[groups.leaders]), min(parameters.neighbours + 1, len(sample))

    def squared_radii(counted: Floats, need: int) -> Floats:
        return bvh.by_row(core_distances(bvh, bvh, bvh.placed(counted), need, norm))

    links = squared_radii(np.ones(len(weights)), min(_LINKED + 1, len(weights)))
    squares = squared_radii(weights, need)
    # A row repeated more than m times has its neighbours at no distance, but not infinite density.
    cores = np.maximum(np.where(squares > 0, squares, links / (_LINKED * weights)), 1e-300)
    cores = np.maximum(cores * min(np.median(links) / np.median(cores), 1), 1e-300)
    ends, levels = spanning_tree(bvh, bvh.placed(cores), norm)
    linkage = groups.linkage(ends, prominences(ends, levels, cores, weights))
    notes = (ModesNote.SAMPLED(n=len(sample)),) * (len(sample) < len(points))
    outcome = trees.first_cut(problem, groups, linkage, parameters, False, notes)
    if pace.stepping:
        radii = np.full(len(points), np.inf)
        radii[groups.leaders] = np.sqrt(squares)
        for row in dict.fromkeys(groups.leaders[[squares.argmin(), squares.argmax()]]):
            yield partial(_measured, problem, row, float(radii[row]), need - 1)
        joins = trees.Joins(
            outcome, partial(_explain, problem, radii, groups.leaders[ends]), _MERGE
        )
        hills = min(
            parameters.k + _TOLD_HILLS, max(parameters.k + 1, len(weights) // 3), len(weights)
        )
        yield partial(_climbed, joins, len(points) - hills)
        yield from joins.drafts(len(points) - hills, pace)
    return outcome


def _measured(problem: Problem, row: int, radius: float, neighbours: int) -> Step:
    point, length = problem.points[row], problem.distance.length(radius)
    return Step(
        caption=trn(
            "Row {row} at {at} has its {n:,} nearest neighbour within {length}. The smaller that"
            " ball, the higher the density.",
            "Row {row} at {at} has its {n:,} nearest neighbours within {length}. The smaller that"
            " ball, the higher the density.",
            neighbours,
            row=problem.row_number(row),
            at=problem.describe(point),
            length=length,
        ),
        line=_MEASURE,
        labels=np.full(len(problem.points), -1, np.int32),
        shapes=(Circle(point, radius, narration.short(length), "focus"), Marker(point)),
        facts={keys.ROW: problem.row_number(row), keys.RADIUS: length},
    )


def _climbed(joins: trees.Joins, made: int) -> Step:
    labels = joins.labels(made)
    caption = trn(
        "Each row links uphill to a denser neighbour. With the slightest bumps taken in, that"
        " leaves {n:,} hill.",
        "Each row links uphill to a denser neighbour. With the slightest bumps taken in, that"
        " leaves {n:,} hills.",
        len(labels) - made,
    )
    return Step(
        caption=caption, line=_CLIMB, labels=labels, n_clusters=max(int(labels.max()), 0) + 1
    )


def _explain(
    problem: Problem,
    radii: Floats,
    edges: Indices,
    larger: Indices,
    smaller: Indices,
    height: float,
) -> tuple[str, tuple[Shape, ...]]:
    caption = tr(
        "The pass between {one} and {other} has the least prominence, {height}, so they are one"
        " hill.",
        one=trees.named(problem, larger),
        other=trees.named(problem, smaller),
        height=height,
    )
    peaks = (
        Marker(problem.points[rows[radii[rows].argmin()]], tr("peak")) for rows in (larger, smaller)
    )
    start, end = problem.points[trees.edge_between(edges, larger, smaller)]
    return caption, (*peaks, Segment(start, end, tr("pass"), "accepted"))


def _suggest(audition: Audition, given: ModesParameters) -> ModesParameters:
    rows = len(audition.sample.points)
    offers = [given.neighbours] if given.neighbours else [m for m in _OFFERS if 5 * m <= rows]
    return audition.best(replace(given, neighbours=m) for m in offers or [min(2, rows)])


ALGORITHM = Algorithm(
    name="modes",
    title=tr("Mode seeking"),
    russian_title="Поиск мод плотности",
    summary=tr("Finds the k hills of density that stand out most, whatever their shape."),
    rule=(
        tr("Measure each row's density by the distance to its m-th neighbour."),
        tr("Link each row uphill, so that every peak gathers a hill."),
        tr("Merge the hill that stands least above its pass, until k are left."),
    ),
    advice=tr(
        "For groups of any shape and density, even where they touch. Every row gets a cluster,"
        " noise too. It needs a drop in density, so it cannot part groups that cross, and in many"
        " columns the density is hard to measure."
    ),
    source=tr(
        "After ToMATo: {paper}, with hills ranked by mass as well as height.",
        paper="Chazal, Guibas, Oudot and Skraba, JACM 60, 2013",  # untranslated
    ),
    parameters=ModesParameters,
    run=run,
    main_parameter="k",
    model=NearestLeader,
    suggest=_suggest,
    cutting=Cutting(parameters=("k",), cut=trees.cut_into_k, heights=tr("Prominence")),
    seconds=lambda rows, columns: common.search_seconds(rows, columns, 2_000),
    distances=tuple(Distance),
)
