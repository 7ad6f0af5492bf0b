"""Lloyd's iteration for k-means: assign each row to its nearest centre, then move the centres."""

from collections.abc import Generator
from functools import partial

import numpy as np

from clusterapp.algorithms import keys, narration
from clusterapp.arrays import Floats
from clusterapp.engine.problem import Problem
from clusterapp.engine.shapes import Marker
from clusterapp.engine.steps import Draft, Step
from clusterapp.geometry.distance import as_centers
from clusterapp.geometry.search import partition_of
from clusterapp.messages import tr, trn

_ASSIGN, _MOVE, _STOP = 1, 2, 3


class Lloyd:
    def __init__(self, problem: Problem, centers: Floats, max_iter: int) -> None:
        self._problem, self._max_iter = problem, max_iter
        self.partition = partition_of(problem.points)
        self.centers = centers
        self.n_iter = 0

    def errors(self) -> Floats:
        return self.partition.errors(self.centers)

    def _means(self) -> Floats:
        return as_centers(self.partition.means(), self._problem.distance)

    def settle(self, tolerated: int = -1) -> Generator[Draft, None, bool]:
        """Iterate, and return whether the labels stopped changing.

        A search that needs only a rough answer ends once `tolerated` rows or fewer change.
        """
        for _ in range(self._max_iter):
            changed = self.partition.assign(self.centers)
            self.n_iter += 1
            converged = changed == 0 and np.array_equal(self._means(), self.centers)
            yield partial(self._assigned, changed, converged)
            if converged:
                return True
            before, taken = self.centers, self.partition.refill(self.centers)
            self.centers = self._means()
            yield partial(self._moved, before, taken)
            if changed <= tolerated:
                break
        return False

    def _assigned(self, changed: int, converged: bool) -> Step:
        labels, error = self.partition.row_labels(), float(self.errors().sum())
        return Step(
            caption=self._assignment_caption(changed, converged, error),
            line=_STOP if converged else _ASSIGN,
            centers=self.centers,
            labels=labels,
            shapes=tuple(narration.spokes(self._problem, self.centers, labels)),
            facts={keys.ITERATION: self.n_iter, keys.ROWS_CHANGED: changed, "J": error}
            | narration.by_center(keys.cluster_size, self.partition.sizes)
            | narration.distance_table(self._problem, self.centers),
            curve={"J": error},
            cells=True,
            trails=True,
        )

    def _assignment_caption(self, changed: int, converged: bool, error: float) -> str:
        values = {"iteration": self.n_iter, "error": error}
        if self.n_iter == 1:
            sizes = narration.listed_sizes(self.partition.sizes)
            return tr(
                "Iteration {iteration}: each row goes to its nearest centre; cluster sizes"
                " {sizes}. J = {error}.",
                sizes=sizes,
                **values,
            )
        if changed:
            return trn(
                "Iteration {iteration}: each row goes to its nearest centre; {n:,} row changes"
                " cluster. J = {error}.",
                "Iteration {iteration}: each row goes to its nearest centre; {n:,} rows change"
                " cluster. J = {error}.",
                changed,
                **values,
            )
        if converged:
            return tr(
                "Iteration {iteration}: each row goes to its nearest centre; no row changes"
                " cluster, so the centres have settled. J = {error}.",
                **values,
            )
        return tr(
            "Iteration {iteration}: each row goes to its nearest centre; no row changes cluster. J"
            " = {error}.",
            **values,
        )

    def _moved(self, before: Floats, taken: list[tuple[int, int]]) -> Step:
        problem, error = self._problem, float(self.errors().sum())
        lengths, shapes = narration.moves(problem, before, self.centers)
        farthest = int(np.argmax(lengths))
        values = {"iteration": self.n_iter, "error": error}
        if lengths[farthest] > 0:
            moved = tr(
                "Iteration {iteration}: each centre moves to the mean of its rows; centre {center}"
                " goes farthest, by {length}, to {point}. J = {error}.",
                center=farthest + 1,
                length=lengths[farthest],
                point=problem.describe(self.centers[farthest]),
                **values,
            )
        else:
            moved = tr(
                "Iteration {iteration}: each centre moves to the mean of its rows. J = {error}.",
                **values,
            )
        sentences = [moved]
        for cluster, row in taken[:3]:
            sentences.append(
                tr(
                    "Cluster {cluster} was empty and takes row {row}, the farthest from its own"
                    " centre.",
                    cluster=cluster + 1,
                    row=problem.row_number(row),
                )
            )
            text = tr("refills cluster {cluster}", cluster=cluster + 1)
            shapes.append(Marker(problem.points[row], text))
        return Step(
            caption=" ".join(sentences),
            line=_MOVE,
            centers=self.centers,
            labels=self.partition.row_labels(),
            shapes=tuple(shapes),
            facts={keys.ITERATION: self.n_iter, "J": error}
            | narration.by_center(keys.center_move, lengths),
            curve={"J": error},
            trails=True,
        )
