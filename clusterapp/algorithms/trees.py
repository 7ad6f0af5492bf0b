"""What the algorithms that cut a tree of joins into k clusters share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from clusterapp.algorithms import common, keys, narration
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.engine.models.leaders import NearestLeader
from clusterapp.engine.pace import Pace
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.shapes import Shape
from clusterapp.engine.steps import Draft, Step
from clusterapp.errors import ParameterError
from clusterapp.geometry import pool
from clusterapp.geometry.bvh import bvh_of
from clusterapp.geometry.duplicates import duplicates
from clusterapp.geometry.linkage import HEIGHT, cut, linkage_of, rows_under, sizes_of, tops
from clusterapp.geometry.reachability import nearest_rows
from clusterapp.messages import Message, Reason, template, tr, trn

_LAST_JOINS = 30
"""However coarse the playback, each of these is a step."""
_PASSING_COLORS = 72


class TreeStop(Reason):
    CUT = template("The tree is cut between the heights {below} and {above}.")
    WHOLE = template("Every row is joined by the height {below}.")


@dataclass(frozen=True, eq=False)
class Groups:
    """The rows in groups that are never parted, each with a leader."""

    leaders: Indices
    of_row: Indices

    @classmethod
    def of_equal_rows(cls, points: Floats) -> "Groups":
        return cls(*duplicates(points))

    @classmethod
    def around(cls, problem: Problem, rows: Indices) -> "Groups":
        """Each row goes to the nearest of `rows`."""
        leaders = rows[duplicates(problem.points[rows])[0]]
        bvh = bvh_of(problem.points[leaders])
        of_row = nearest_rows(problem.points, bvh, problem.distance.norm)[0].astype(np.int64)
        of_row[leaders] = np.arange(len(leaders))  # A distance may round to 0.
        return cls(leaders, of_row)

    @cached_property
    def weights(self) -> Floats:
        return np.bincount(self.of_row).astype(np.float64)

    def linkage(self, ends: Labels, heights: Floats) -> Floats:
        within = np.zeros(len(self.leaders))
        return linkage_of(self.leaders, self.of_row, within, ends, heights, stable=True)


def first_cut(
    problem: Problem,
    groups: Groups,
    linkage: Floats,
    parameters: Any,
    compact: bool,
    notes: tuple[Message, ...],
) -> Outcome:
    whole = np.zeros(len(problem.points), np.int32)
    model = NearestLeader(
        leaders=pool.take(problem.points, groups.leaders),
        rows=groups.leaders,
        clusters=whole[: len(groups.leaders)],
        distance=problem.distance,
        compact=compact,
    )
    stopped, details = TreeStop.WHOLE(below=0), {"linkage": linkage}
    tree = Outcome(
        labels=whole, model=model, n_iter=1, stopped=stopped, notes=notes, details=details
    )
    return cut_into_k(tree, parameters)


def cut_into_k(tree: Outcome, parameters: Any) -> Outcome:
    linkage, model, k = tree.details["linkage"], tree.model, parameters.k
    assert isinstance(model, NearestLeader)
    if tree.notes and k > len(model.rows):
        message = trn(
            "k is {k:,}, but the rows were gathered into {n:,} group. Lower k.",
            "k is {k:,}, but the rows were gathered into {n:,} groups. Lower k.",
            len(model.rows),
            k=k,
        )
        raise ParameterError("k", message)
    common.check_distinct(k, len(model.rows))
    joins = len(linkage) + 1 - k
    labels, below = cut(linkage, joins), float(linkage[joins - 1, HEIGHT]) if joins else 0.0
    stopped = TreeStop.WHOLE(below=below)
    if k > 1:
        stopped = TreeStop.CUT(below=below, above=float(linkage[joins, HEIGHT]))
    return Outcome(
        labels=labels,
        model=replace(model, clusters=labels[model.rows]),
        n_iter=1,
        stopped=stopped,
        notes=tree.notes,
        details=tree.details,
    )


Explain = Callable[[Indices, Indices, float], tuple[str, tuple[Shape, ...]]]
"""A join's caption and shapes, from the rows of its larger and smaller side, and its height."""


@dataclass(frozen=True, eq=False)
class Joins:
    """Tells a finished tree from below."""

    outcome: Outcome
    explain: Explain
    line: int

    @property
    def total(self) -> int:
        return len(self.outcome.labels) - int(self.outcome.labels.max()) - 1

    def drafts(self, first: int, pace: Pace) -> Iterator[Draft]:
        last = max(first, self.total - _LAST_JOINS)
        for part in pace.slices(last - first):
            yield partial(self._step, first + part.stop - 1)
        for join in range(last, self.total):
            yield partial(self._step, join)

    def labels(self, joins: int) -> Labels:
        """A cluster has the colour that it will end with, unless a larger one will take it in."""
        linkage = self.outcome.details["linkage"]
        nodes = tops(linkage, joins)
        nodes = nodes[nodes > len(linkage)]
        return np.append(self._colors[nodes], np.int32(-1))[rows_under(linkage, nodes)]

    @cached_property
    def _colors(self) -> Labels:
        linkage, final = self.outcome.details["linkage"], self.outcome.labels
        children = linkage[:, :HEIGHT].astype(np.int64)
        larger = children[np.arange(len(children)), sizes_of(linkage, children).argmax(axis=1)]
        heirs = np.append(np.arange(len(final)), larger)
        while heirs.max() >= len(final):  # Pointer jumping, down to a row.
            heirs = heirs[heirs]
        colors = final.max() + 1 + np.arange(len(final), dtype=np.int32) % _PASSING_COLORS
        lasting = heirs[tops(linkage, self.total)]
        colors[lasting] = final[lasting]
        return colors[heirs]

    def _step(self, join: int) -> Step:
        linkage = self.outcome.details["linkage"]
        sides = rows_under(linkage, linkage[join, :HEIGHT].astype(np.int64))
        larger, smaller = sorted(
            (np.flatnonzero(sides == s) for s in (0, 1)), key=len, reverse=True
        )
        height, labels = float(linkage[join, HEIGHT]), self.labels(join + 1)
        caption, shapes = self.explain(larger, smaller, height)
        left = len(linkage) - join
        return Step(
            caption=" ".join(
                [caption, trn("{n:,} cluster is left.", "{n:,} clusters are left.", left)]
            ),
            line=self.line,
            labels=labels,
            n_clusters=int(labels.max()) + 1,
            shapes=shapes,
            facts={keys.HEIGHT: height, keys.ROWS: len(larger) + len(smaller), keys.CLUSTERS: left},
            curve={keys.HEIGHT: height},
            progress=join / self.total,
        )


def named(problem: Problem, rows: Indices) -> str:
    """Such as "row 3 at (2, 2)", or "rows 1 and 4 around (0.5, 0.5)"."""
    at = problem.describe(problem.points[rows].mean(axis=0))
    if len(rows) == 1:
        return tr("row {row} at {at}", row=problem.row_number(rows[0]), at=at)
    if len(rows) <= 4:
        return tr("rows {rows} around {at}", rows=narration.listed_rows(problem, rows), at=at)
    return trn("{n:,} row around {at}", "{n:,} rows around {at}", len(rows), at=at)


def edge_between(edges: np.ndarray, one: Indices, other: Indices) -> Indices:
    """The rows at the ends of the one edge of a spanning tree that links two sets of rows."""
    crossing = np.isin(edges, one).any(axis=1) & np.isin(edges, other).any(axis=1)
    return edges[crossing.argmax()] if crossing.any() else np.array([one[0], other[0]])
