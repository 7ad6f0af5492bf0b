"""A finished k-nearest-neighbours run, as something to ask about new points."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clusterapp.algorithms import knn
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.engine.inputs import NewPoints, new_points
from clusterapp.engine.models.neighbours import Neighbours
from clusterapp.engine.problem import Classes, Problem, as_points
from clusterapp.engine.result import Result
from clusterapp.engine.runner import solve
from clusterapp.errors import InputError
from clusterapp.geometry.voting import Neighbourhood
from clusterapp.messages import tr, trn

_COARSE_STEP = 4


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """A class's code is its place in `classes`."""

    classes: np.ndarray
    """The classes as the user gave them, in order."""
    result: Result
    model: Neighbours

    @classmethod
    def of(cls, result: Result, classes: np.ndarray | None = None) -> "Classifier":
        """Wrap a finished run, without computing anything again."""
        model = result.model
        assert isinstance(model, Neighbours)
        return cls(np.array(model.names) if classes is None else classes, result, model)

    @property
    def points(self) -> Floats:
        return self.model.points

    @property
    def codes(self) -> Labels:
        """(rows,) the known class of each row; -1 where there is none."""
        return self.model.codes

    def __repr__(self) -> str:
        classes = self.model.count(len(self.classes))
        return f"<Classifier: {classes}, k={self.k}, accuracy={self.accuracy:.4g}>"  # untranslated

    @property
    def k(self) -> int:
        return self.model.k

    @property
    def ks(self) -> Indices:
        """The values of k that were scored, ascending."""
        return self.result.details["ks"]

    @property
    def accuracies(self) -> Floats:
        """The leave-one-out accuracy of each of `ks`; NaN if only one row has a class."""
        return self.result.details["accuracies"]

    @property
    def accuracy(self) -> float:
        return float(self.accuracies[np.searchsorted(self.ks, self.k)])

    @property
    def predicted(self) -> Labels:
        """(rows,) the code that each row is voted; a row of known class does not vote on itself."""
        return self.result.details["predicted"]

    @property
    def confusion(self) -> Indices:
        """(known class, class voted by leave-one-out) counts of rows."""
        known, size = self.codes >= 0, len(self.classes)
        cells = self.codes[known].astype(np.int64) * size + self.predicted[known]
        return np.bincount(cells, minlength=size * size).reshape(size, size)

    def confused(self, known: int, voted: int) -> Indices:
        """The points in one cell of `confusion`."""
        return np.flatnonzero((self.codes == known) & (self.predicted == voted))

    @property
    def warning(self) -> str:
        """Empty unless there are very few rows for the number of columns."""
        return knn.few_rows_warning(int((self.codes >= 0).sum()), self.points.shape[1])

    def predict(self, points: Any) -> np.ndarray:
        """The class of each new point. After `prepare`, a row with a gap gets None."""
        new = self._new(points)
        classes = self.classes[self.model.assign(new.points)]
        complete = new.usable is None or new.usable.all()
        return new.spread(classes if complete else classes.astype(object), None)

    def probabilities(self, points: Any) -> Floats:
        """(points, classes) each class's share of the neighbourhood."""
        new = self._new(points)
        return new.spread(self.model.vote(new.points)[1], np.nan)

    def neighbourhood(self, point: Any) -> Neighbourhood:
        """The rows that vote on one point, and their vote. After `prepare`, give a dict."""
        one = {name: [point[name]] for name in point} if isinstance(point, Mapping) else [point]
        return self.neighbourhood_at(self._new(one).points[:1])

    def neighbourhood_at(self, point: Floats) -> Neighbourhood:
        """`neighbourhood` for a point of the clustered space."""
        return self.model.voters.neighbourhood(as_points(np.atleast_2d(point))[0], self.k)

    def neighbourhood_of_row(self, row: int) -> Neighbourhood:
        """The rows behind `predicted[row]`."""
        voters = self.model.voters
        without = row if self.codes[row] >= 0 and len(voters.rows) > 1 else None
        return voters.neighbourhood(self.points[row], self.k, without)

    def regions(
        self, first: Floats, across: Floats, down: Floats, width: int, height: int
    ) -> Labels:
        """(height, width) the code voted at `first + column * across + row * down`.

        A coarse grid is voted on first, and then only the cells near a change of class, so an
        island that falls between the coarse places can be missed.
        """

        def voted(rows: Indices, columns: Indices) -> Labels:
            places = first + columns[:, None] * across + rows[:, None] * down
            return self.model.assign(as_points(places))

        step = _COARSE_STEP
        rows, columns = np.mgrid[0:height:step, 0:width:step]
        codes = voted(rows.ravel(), columns.ravel()).reshape(rows.shape)
        while step > 1:
            step //= 2
            below = np.pad(codes, ((0, 1), (0, 1)), mode="edge")
            mixed = (codes != below[1:, :-1]) | (codes != below[:-1, 1:]) | (codes != below[1:, 1:])
            shape = np.s_[: -(-height // step), : -(-width // step)]
            codes, unsure = (a.repeat(2, axis=0).repeat(2, axis=1)[shape] for a in (codes, mixed))
            unsure[::2, ::2] = False
            rows, columns = np.nonzero(unsure)
            if len(rows):
                codes[rows, columns] = voted(rows * step, columns * step)
        return np.ascontiguousarray(codes)

    def _new(self, points: Any) -> NewPoints:
        return new_points(points, self.result.columns, self.points.shape[1], self.result.space)


def classify(points: Any, classes: Any, k: int | None = None) -> Classifier:
    """Learn from the rows that have a class; None, NaN, "" and a mask mean that a row has none.

    `classes` may also be a clustering result. Without `k`, leave-one-out chooses it.
    """
    problem = points if isinstance(points, Problem) else Problem(as_points(points))
    codes, values = encode_classes(classes, len(problem.points))
    # The search index is built later, by when the caller may have changed the array.
    own = as_points(problem.points.copy())
    problem = replace(problem, points=own, classes=Classes(codes, tuple(map(str, values))))
    return Classifier.of(solve(knn.ALGORITHM, problem, knn.KnnParameters(k=k)), values)


def encode_classes(classes: Any, rows: int) -> tuple[Labels, np.ndarray]:
    """Each row's code (-1 for none), and the sorted distinct classes."""
    if isinstance(classes, Result):
        values, known = classes.labels, classes.labels >= 0
    else:
        # NumPy would turn the NaN of a list of words into the word "nan".
        values = np.asarray(classes, dtype=object if isinstance(classes, list | tuple) else None)
        known = _known(values.ravel())
        if isinstance(classes, np.ma.MaskedArray):
            known &= ~np.ma.getmaskarray(classes).ravel()
    if values.shape != (rows,):
        raise InputError(
            trn(
                "The classes must be one value for each of the {n:,} row.",
                "The classes must be one value for each of the {n:,} rows.",
                rows,
            )
        )
    present = np.array(values[known].tolist()) if values.dtype == object else values[known]
    try:
        distinct, places = np.unique(present, return_inverse=True)
    except TypeError:
        raise InputError(tr("The classes must be words or numbers.")) from None
    codes = np.full(rows, -1, np.int32)
    codes[known] = places
    return codes, distinct


def _known(values: np.ndarray) -> np.ndarray:
    if values.dtype == object:
        return np.fromiter(map(_is_class, values), bool, len(values))
    return values != "" if values.dtype.kind in "UT" else values == values


def _is_class(value: Any) -> bool:
    try:
        return bool(value is not None and value == value and value != "")
    except TypeError:  # pandas' NA is neither equal nor unequal to anything.
        return False
