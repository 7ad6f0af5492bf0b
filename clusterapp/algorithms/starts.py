"""Where k-means and ISODATA put their first centres."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterapp.algorithms.narration import FEW_CENTERS, rows_named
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
from clusterapp.wording import count

CHOICES = {
    "first": "The first rows",
    "random": "Random rows",
    "maximin": "Rows far apart (maximin)",
    "kmeans++": "Random rows, spread out (k-means++)",
}
_REASONS = {
    "first": "taking distinct rows in order",
    "random": "chosen at random",
    "maximin": "each as far as can be from those before it",
    "kmeans++": "drawn at random, with better odds for rows far from those already drawn",
}


def centers() -> Any:
    return parameter(
        label="Starting centres",
        help="Your own starting centres. They replace the start, and set the number of centres.",
        kind="centers",
        blank="chosen by the start",
        advanced=True,
    )


@dataclass(frozen=True, eq=False)
class Start:
    centers: Floats
    rows: tuple[int, ...] = ()
    """Empty where the user gave the centres."""
    method: str = ""

    def step(self, problem: Problem, position: int | None = None) -> Step:
        where = "where you put them" if len(self.centers) > 1 else "where you put it"
        if self.rows:
            where = f"on {rows_named(problem, self.rows)}"
            where += f", {_REASONS[self.method]}" * (len(self.rows) > 1)
        shown = self.rows if len(self.rows) <= FEW_CENTERS else ()
        return Step(
            caption=f"Start with {count(len(self.centers), 'centre')} {where}.",
            line=0,
            centers=self.centers,
            labels=np.full(len(problem.points), -1, np.int32),
            shapes=tuple(
                Marker(problem.points[row], f"row {problem.row_number(row)}") for row in shown
            ),
            position=position,
        )


def choose_start(points: Floats, method: str, amount: int, parameters: Any) -> Start:
    """The centres that `parameters` give, or else `amount` distinct rows if there are so many."""
    if parameters.centers is not None:
        given = np.array(parameters.centers)
        if given.shape[1] != points.shape[1]:
            needed = count(points.shape[1], "coordinate")
            raise ParameterError("centers", f"Each centre needs {needed}, one for each column.")
        return Start(given)
    if method == "maximin":
        rows = _far_apart(points, amount)
    elif method == "kmeans++":
        rows = _spread_at_random(points, amount, np.random.default_rng(parameters.seed))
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


def _far_apart(points: Floats, amount: int) -> list[int]:
    cover = Cover(blocks_of(points))
    rows = [farthest_from_mean(points, cover)[0]]
    while len(rows) < amount:
        cover.add(points[rows[-1]])
        row, distance = cover.farthest()
        if distance == 0:
            break
        rows.append(row)
    return rows


def _spread_at_random(points: Floats, amount: int, rng: np.random.Generator) -> list[int]:
    # Unsorted, so that dragging one point does not change what the others' numbers draw.
    cover = Cover(flat_tree(points))
    rows = [int(rng.integers(len(points)))]
    while len(rows) < amount:
        cover.add(points[rows[-1]])
        if (row := cover.draw(rng)) is None:
            break
        rows.append(row)
    return rows
