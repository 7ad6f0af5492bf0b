"""The model of k nearest neighbours: the rows that have a class."""

from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np

from clusterapp.arrays import Floats, Labels
from clusterapp.distance import Distance
from clusterapp.engine.models.base import Assignment, Model, Saved
from clusterapp.engine.pace import Pace
from clusterapp.engine.problem import Classes, as_points
from clusterapp.geometry.voting import Voters, Winners
from clusterapp.messages import trn


class Neighbours(Model):
    kind = "neighbours"
    holds_rows = supervised = True

    def __init__(self, points: Floats, classes: Classes, k: int, distance: Distance) -> None:
        self._points, self.codes, self.names, self.k = points, classes.codes, classes.names, k
        self.distance = distance

    @cached_property
    def voters(self) -> Voters:
        """The search index. It is as large as the points, so it is built only when needed."""
        return Voters(self._points, self.codes, self.distance)

    def vote(self, points: Floats, shares: bool = True) -> tuple[Labels, Floats]:
        """The winning codes and each class's share of the vote, from one search."""
        if not len(points):
            return np.empty(0, np.int32), np.empty((0, len(self.names)))
        ks = np.array([self.k])
        return _in_slices(len(points), lambda s: self.voters.vote(points[s], ks, shares=shares))

    def leave_one_out(self) -> tuple[Labels, Floats]:
        """`vote` for the model's own rows, of which none votes on itself."""
        voters, ks = self.voters, np.array([self.k])
        codes = np.empty(len(self._points), np.int32)
        shares = np.empty((len(codes), voters.n_classes))
        of_blocs = _in_slices(len(voters.bloc_sizes), lambda s: voters.vote_on_blocs(s, ks, True))
        codes[voters.rows], shares[voters.rows] = (each[voters.bloc_of_row] for each in of_blocs)
        if len(unknown := np.flatnonzero(self.codes < 0)):
            codes[unknown], shares[unknown] = self.vote(self._points[unknown])
        return codes, shares

    def assign(self, points: Floats) -> Labels:
        return self.vote(points, shares=False)[0]

    def assign_in_full(self, points: Floats) -> Assignment:
        return self._assignment(*self.vote(points))

    def describe(self, points: Floats, labels: Labels) -> Assignment:
        return self._assignment(*self.leave_one_out())

    def _assignment(self, codes: Labels, shares: Floats) -> Assignment:
        named = zip(self.names, shares.T, strict=True)
        return Assignment(codes, {f"probability_{name}": values for name, values in named})

    def count(self, clusters: int) -> str:
        return trn("{n:,} class", "{n:,} classes", clusters)

    @property
    def points(self) -> Floats:
        return self._points

    def arrays(self, beside_table: bool) -> dict[str, np.ndarray]:
        arrays: dict[str, np.ndarray] = {"k": np.array(float(self.k))}
        if beside_table:
            return arrays
        known = self.codes >= 0
        return arrays | {"points": self._points[known], "codes": self.codes[known]}

    @classmethod
    def from_arrays(cls, saved: Saved) -> Self:
        if saved.problem is None:
            classes: Classes | None = Classes(saved.labels("codes"), saved.names)
            points = as_points(saved.floats("points", len(saved.labels("codes")), saved.width))
        else:
            classes, points = saved.problem.classes, saved.problem.points
        k = int(saved.floats("k"))
        if classes is None or not len(classes.names) == saved.n_clusters == classes.codes.max() + 1:
            raise ValueError("a classification does not fit its classes")
        if not 1 <= k <= np.count_nonzero(classes.codes >= 0):
            raise ValueError("k is out of range")
        return cls(points, classes, k, saved.distance)


def _in_slices(
    total: int, vote: Callable[[slice], tuple[Winners, Floats]]
) -> tuple[Labels, Floats]:
    winners, shares = zip(*map(vote, Pace().slices(total)), strict=True)
    return np.concatenate(winners)[:, 0].astype(np.int32), np.concatenate(shares)
