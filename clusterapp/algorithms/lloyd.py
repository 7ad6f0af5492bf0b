"""The k-means iteration: assign, then move."""

from collections.abc import Generator
from functools import partial

import numpy as np

from clusterapp.algorithms import narration
from clusterapp.arrays import Floats
from clusterapp.engine.problem import Problem
from clusterapp.engine.shapes import Marker
from clusterapp.engine.steps import Draft, Step
from clusterapp.geometry.search import partition_of
from clusterapp.wording import count, number

_ASSIGN, _MOVE, _STOP = 1, 2, 3


class Lloyd:
    def __init__(self, problem: Problem, centers: Floats, max_iter: int) -> None:
        self._problem, self._max_iter = problem, max_iter
        self.partition = partition_of(problem.points)
        self.centers = centers
        self.n_iter = 0

    def errors(self) -> Floats:
        return self.partition.errors(self.centers)

    def settle(self, tolerated: int = -1) -> Generator[Draft, None, bool]:
        """Iterate, and return whether the labels stopped changing.

        A search that needs only a rough answer ends once `tolerated` rows or fewer change.
        """
        for _ in range(self._max_iter):
            changed = self.partition.assign(self.centers)
            self.n_iter += 1
            converged = changed == 0 and np.array_equal(self.partition.means(), self.centers)
            yield partial(self._assigned, changed, converged)
            if converged:
                return True
            before, taken = self.centers, self.partition.refill(self.centers)
            self.centers = self.partition.means()
            yield partial(self._moved, before, taken)
            if changed <= tolerated:
                break
        return False

    def _assigned(self, changed: int, converged: bool) -> Step:
        labels, error = self.partition.row_labels(), float(self.errors().sum())
        if self.n_iter == 1:
            outcome = f"cluster sizes {narration.listed([f'{n:,}' for n in self.partition.sizes])}"
        elif changed:
            outcome = f"{count(changed, 'row changes', 'rows change')} cluster"
        else:
            outcome = "no row changes cluster" + ", so the centres have settled" * converged
        return Step(
            caption=f"Iteration {self.n_iter}: each row goes to its nearest centre; {outcome}."
            f" J = {number(error)}.",
            line=_STOP if converged else _ASSIGN,
            centers=self.centers,
            labels=labels,
            shapes=tuple(narration.spokes(self._problem, self.centers, labels)),
            facts={"iteration": self.n_iter, "rows changed": changed, "J": error}
            | narration.by_center("size of cluster {}", self.partition.sizes)
            | narration.distance_table(self._problem, self.centers),
            curve={"J": error},
            cells=True,
            trails=True,
        )

    def _moved(self, before: Floats, taken: list[tuple[int, int]]) -> Step:
        problem, error = self._problem, float(self.errors().sum())
        lengths, shapes = narration.moves(before, self.centers)
        farthest = int(np.argmax(lengths))
        caption = f"Iteration {self.n_iter}: each centre moves to the mean of its rows"
        if lengths[farthest] > 0:
            caption += (
                f"; centre {farthest + 1} goes farthest, by {number(lengths[farthest])},"
                f" to {problem.describe(self.centers[farthest])}"
            )
        caption += f". J = {number(error)}."
        for cluster, row in taken[:3]:
            caption += (
                f" Cluster {cluster + 1} was empty and takes row {problem.row_number(row)},"
                " the farthest from its own centre."
            )
            shapes.append(Marker(problem.points[row], f"refills cluster {cluster + 1}"))
        return Step(
            caption=caption,
            line=_MOVE,
            centers=self.centers,
            labels=self.partition.row_labels(),
            shapes=tuple(shapes),
            facts={"iteration": self.n_iter, "J": error}
            | narration.by_center("move of centre {}", lengths),
            curve={"J": error},
            trails=True,
        )
