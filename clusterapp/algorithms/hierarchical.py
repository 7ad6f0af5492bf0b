"""Agglomerative clustering: join the two nearest clusters until one is left, and cut the tree."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from clusterapp.algorithms import common, narration, trees
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2, Distance
from clusterapp.engine.algorithm import Algorithm, Cutting, Drafts
from clusterapp.engine.models.leaders import NearestLeader
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.shapes import Segment, Shape
from clusterapp.engine.steps import Step
from clusterapp.errors import ParameterError
from clusterapp.geometry.bvh import bvh_of
from clusterapp.geometry.distance import distances_to
from clusterapp.geometry.lance_williams import matrix_joins
from clusterapp.geometry.sampling import sample_rows
from clusterapp.geometry.spanning import spanning_tree
from clusterapp.geometry.totals import cluster_totals, means_of
from clusterapp.geometry.tree import TREE_COLUMNS
from clusterapp.geometry.ward import ward_joins
from clusterapp.messages import Reason, templates, tr, trn

_START, _JOIN = 0, 1
_EXACT_ROWS = 10_000
"""Distinct rows. Average and complete linkage then hold 400 MB of distances."""
_EXACT_CELLS = 1_000_000
_GROUPS = 4_000
_DRAWN_PAIRS = 40_000


class HierarchicalNote(Reason):
    GATHERED = templates(
        "The table is large for this linkage, so its rows were first gathered into {n:,} small"
        " group.",
        "The table is large for this linkage, so its rows were first gathered into {n:,} small"
        " groups.",
    )


@dataclass(frozen=True, kw_only=True)
class HierarchicalParameters(Parameters):
    k: int = common.k()
    linkage: str = parameter(
        label=tr("Linkage"),
        help=tr(
            "How near two clusters are. Ward's gives compact clusters of like size, and single"
            " linkage follows chains of any shape."
        ),
        kind="choice",
        choices={
            "ward": tr("Ward: least rise in J"),
            "average": tr("Average distance"),
            "complete": tr("Complete: farthest rows"),
            "single": tr("Single: nearest rows"),
        },
        default="ward",
        variant=True,
    )
    max_clusters: int = common.max_clusters()

    def check(self) -> None:
        common.check_requested(self.k, self.max_clusters, "k")


def _is_exact(linkage: str, rows: int, columns: int) -> bool:
    searched = columns <= TREE_COLUMNS or rows * columns <= _EXACT_CELLS
    return rows <= _EXACT_ROWS or (searched and linkage in ("ward", "single"))


def run(problem: Problem, parameters: HierarchicalParameters, pace: Pace) -> Drafts:
    points, method, distance = problem.points, parameters.linkage, problem.distance
    if method == "ward" and distance.norm is not L2:
        message = tr(
            "Ward's linkage takes means, so it cannot use {distance}. Set linkage to average,"
            " complete or single.",
            distance=distance.words,
        )
        raise ParameterError("linkage", message)
    groups = trees.Groups.of_equal_rows(points)
    common.check_distinct(parameters.k, len(groups.leaders))
    if exact := _is_exact(method, len(groups.leaders), points.shape[1]):
        if method != "single":  # SciPy knows a cluster by its last row, and ties fall by that.
            groups = _led_by_last_rows(groups)
        means = points.take(groups.leaders, axis=0)
    else:
        groups = trees.Groups.around(
            problem, groups.leaders[sample_rows(len(groups.leaders), _GROUPS)]
        )
        means = means_of(
            cluster_totals(points, groups.of_row.astype(np.int32), len(groups.leaders))
        )
    linkage = groups.linkage(*_joins(means, groups.weights, method, distance))
    notes = () if exact else (HierarchicalNote.GATHERED(n=len(groups.leaders)),)
    outcome = trees.first_cut(problem, groups, linkage, parameters, method != "single", notes)
    if pace.stepping:
        joins = trees.Joins(outcome, partial(_explain, problem, method), _JOIN)
        first = len(points) - len(groups.leaders)
        yield partial(_start, joins, first)
        yield from joins.drafts(first, pace)
    return outcome


def _led_by_last_rows(groups: trees.Groups) -> trees.Groups:
    if len(groups.leaders) == len(groups.of_row):
        return groups
    last = np.zeros_like(groups.leaders)
    np.maximum.at(last, groups.of_row, np.arange(len(groups.of_row)))
    order = np.argsort(last)
    return replace(groups, leaders=last[order], of_row=np.argsort(order)[groups.of_row])


def _joins(
    means: Floats, weights: Floats, method: str, distance: Distance
) -> tuple[Labels, Floats]:
    if method == "ward":
        return ward_joins(means, weights)
    if method == "single":
        ends, squares = spanning_tree(bvh_of(means), None, distance.norm)
        return ends, np.sqrt(squares)
    return matrix_joins(means, weights, method, distance.norm)


def _start(joins: trees.Joins, first: int) -> Step:
    labels = joins.labels(first)
    if first:
        caption = trn(
            "Start with {n:,} cluster, each of rows that are equal or were gathered together.",
            "Start with {n:,} clusters, each of rows that are equal or were gathered together.",
            len(labels) - first,
        )
    else:
        caption = tr("Start with each row as a cluster of its own.")
    return Step(
        caption=caption, line=_START, labels=labels, n_clusters=max(int(labels.max()), 0) + 1
    )


def _explain(
    problem: Problem, method: str, larger: Indices, smaller: Indices, height: float
) -> tuple[str, tuple[Shape, ...]]:
    one, other, distance = problem.points[larger], problem.points[smaller], problem.distance
    ends = one.mean(axis=0), other.mean(axis=0)
    if method in ("single", "complete") and len(one) * len(other) <= _DRAWN_PAIRS:
        lengths = np.array([distances_to(one, point, distance) for point in other])
        far, near = divmod(
            int(lengths.argmin() if method == "single" else lengths.argmax()), len(one)
        )
        ends = one[near], other[far]
    names = {"one": trees.named(problem, larger), "other": trees.named(problem, smaller)}
    length = height if method == "ward" else distance.length(height)
    if method == "ward":
        caption = tr(
            "Joining {one} and {other} adds least to J: {rise}, so the height √(2·{rise}) is"
            " {length}.",
            rise=height**2 / 2,
            length=length,
            **names,
        )
    elif method == "average":
        caption = tr(
            "Nearest are {one} and {other}: their rows are {length} apart on average.",
            length=length,
            **names,
        )
    elif method == "complete":
        caption = tr(
            "Nearest are {one} and {other}: their farthest rows are {length} apart.",
            length=length,
            **names,
        )
    else:
        caption = tr(
            "Nearest are {one} and {other}: their closest rows are {length} apart.",
            length=length,
            **names,
        )
    return caption, (Segment(*ends, narration.short(length), "accepted"),)


ALGORITHM = Algorithm(
    name="hierarchical",
    title=tr("Hierarchical"),
    russian_title="Иерархическая агломеративная кластеризация",
    summary=tr("Joins the nearest clusters into a tree, which is cut where there are k."),
    rule=(
        tr("Start with each row as a cluster."),
        tr("Join the two clusters that are nearest by the linkage."),
        tr("Repeat until one is left, and cut the tree where there are k."),
    ),
    advice=tr(
        "For groups within groups, and to see every k at once. A join is never undone. Ward's"
        " linkage cuts across long shapes, as k-means does; single linkage follows them, but a few"
        " stray rows chain its clusters together."
    ),
    source="Ward, JASA 58, 1963; Müllner, arXiv:1109.2378.",  # untranslated
    parameters=HierarchicalParameters,
    run=run,
    main_parameter="k",
    model=NearestLeader,
    suggest=lambda audition, given: audition.best([given]),
    cutting=Cutting(parameters=("k",), cut=trees.cut_into_k, heights=tr("Height of the join")),
    seconds=lambda rows, columns: 3e-6 * rows + common.search_seconds(rows, columns, _GROUPS),
    distances=tuple(Distance),
)
