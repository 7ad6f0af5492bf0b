"""Initial centres for k-means and ISODATA: first or random rows, farthest-first, k-means++."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterapp.algorithms.narration import FEW_CENTERS, listed_rows
from clusterapp.arrays import Floats
from clusterapp.engine.parameters import parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.shapes import Marker
from clusterapp.engine.steps import Step
from clusterapp.errors import ParameterError
from clusterapp.geometry.cover import Cover
from clusterapp.geometry.leaders import distinct_rows
from clusterapp.geometry.ordering import row_order
from clusterapp.geometry.search import blocks_of
from clusterapp.geometry.totals import cluster_totals, means_of
from clusterapp.geometry.tree import flat_tree
from clusterapp.messages import tr, trn

CHOICES = {
    "first": tr("The first rows"),
    "random": tr("Random rows"),
    "maximin": tr("Rows far apart (maximin)"),
    "kmeans++": tr("Random rows, spread out (k-means++)"),
}


def centers() -> Any:
    return parameter(
        label=tr("Starting centres"),
        help=tr(
            "Your own starting centres. They replace the start, and set the number of centres."
        ),
        kind="centers",
        blank=tr("chosen by the start"),
        advanced=True,
    )


@dataclass(frozen=True, eq=False)
class Start:
    centers: Floats
    rows: tuple[int, ...] = ()
    """Empty where the user gave the centres."""
    method: str = ""

    def step(self, problem: Problem, position: int | None = None) -> Step:
        marked = self.rows if len(self.rows) <= FEW_CENTERS else ()
        return Step(
            caption=self._caption(problem),
            line=0,
            centers=self.centers,
            labels=np.full(len(problem.points), -1, np.int32),
            shapes=tuple(
                Marker(problem.points[row], tr("row {row}", row=problem.row_number(row)))
                for row in marked
            ),
            position=position,
        )

    def _caption(self, problem: Problem) -> str:
        amount, rows = len(self.centers), listed_rows(problem, self.rows)
        if not self.rows:
            return trn(
                "Start with {n:,} centre where you put it.",
                "Start with {n:,} centres where you put them.",
                amount,
            )
        if amount == 1:
            return tr("Start with 1 centre on row {row}.", row=rows)
        if self.method == "first":
            return trn(
                "Start with {n:,} centre on row {rows}, taking distinct rows in order.",
                "Start with {n:,} centres on rows {rows}, taking distinct rows in order.",
                amount,
                rows=rows,
            )
        if self.method == "random":
            return trn(
                "Start with {n:,} centre on row {rows}, chosen at random.",
                "Start with {n:,} centres on rows {rows}, chosen at random.",
                amount,
                rows=rows,
            )
        if self.method == "maximin":
            return trn(
                "Start with {n:,} centre on row {rows}, each as far as can be from those before"
                " it.",
                "Start with {n:,} centres on rows {rows}, each as far as can be from those before"
                " it.",
                amount,
                rows=rows,
            )
        return trn(
            "Start with {n:,} centre on row {rows}, drawn at random, with better odds for rows far"
            " from those already drawn.",
            "Start with {n:,} centres on rows {rows}, drawn at random, with better odds for rows"
            " far from those already drawn.",
            amount,
            rows=rows,
        )


def choose_start(points: Floats, method: str, amount: int, parameters: Any) -> Start:
    """The centres that `parameters` give, or else `amount` distinct rows if there are so many."""
    if parameters.centers is not None:
        given = np.array(parameters.centers)
        if given.shape[1] != points.shape[1]:
            message = trn(
                "Each centre needs {n:,} coordinate, one for each column.",
                "Each centre needs {n:,} coordinates, one for each column.",
                points.shape[1],
            )
            raise ParameterError("centers", message)
        return Start(given)
    if method == "maximin":
        rows = _farthest_first(points, amount)
    elif method == "kmeans++":
        rows = _kmeans_plus_plus(points, amount, np.random.default_rng(parameters.seed))
    else:
        order = "shuffle" if method == "random" else parameters.order
        rows = distinct_rows(
            points, amount, row_order(len(points), order, parameters.seed)
        ).tolist()
    return Start(points[rows], tuple(rows), method)


def farthest_from_mean(points: Floats, cover: Cover) -> tuple[int, Floats]:
    """That row, and the mean. The cover is left empty."""
    mean = means_of(cluster_totals(points, np.zeros(len(points), np.int32), 1))[0]
    cover.add(mean)
    row, _ = cover.farthest()
    cover.clear()
    return row, mean


def _farthest_first(points: Floats, amount: int) -> list[int]:
    cover = Cover(blocks_of(points))
    rows = [farthest_from_mean(points, cover)[0]]
    while len(rows) < amount:
        cover.add(points[rows[-1]])
        row, distance = cover.farthest()
        if distance == 0:
            break
        rows.append(row)
    return rows


def _kmeans_plus_plus(points: Floats, amount: int, rng: np.random.Generator) -> list[int]:
    # Rows stay in file order, so that after a point is dragged the seed draws much the same rows.
    cover = Cover(flat_tree(points))
    rows = [int(rng.integers(len(points)))]
    while len(rows) < amount:
        cover.add(points[rows[-1]])
        if (row := cover.draw(rng)) is None:
            break
        rows.append(row)
    return rows
