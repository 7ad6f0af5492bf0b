"""The interface of every model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np

from clusterapp.arrays import Floats, Labels, Mask
from clusterapp.distance import Distance
from clusterapp.engine.problem import Problem
from clusterapp.engine.shapes import Shape
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn


@dataclass(frozen=True, eq=False)
class Assignment:
    labels: Labels
    measures: Mapping[str, Floats] = field(default_factory=dict)
    """The columns that an export adds after the label, by name."""


class Misfits(NamedTuple):
    """How badly points fit, by a model's own measure."""

    scores: Floats
    """Above 1 for a point that fits no cluster."""
    clusters: Labels
    """The cluster that each comes nearest to."""
    anchors: Labels
    """The one of the model's `points` that each was measured from."""


class Saved(Protocol):
    """A model's arrays in a file. Each is checked as it is read; a bad one raises ValueError."""

    n_clusters: int
    width: int
    distance: Distance
    names: tuple[str, ...]
    problem: Problem | None
    """The rows of the run, where the file has them."""

    def has(self, name: str) -> bool: ...
    def floats(self, name: str, *shape: int | None) -> Floats:
        """Finite numbers. None in `shape` stands for any length."""

    def labels(self, name: str, length: int | None = None) -> Labels:
        """Each is a cluster, or -1."""


class Model(ABC):
    """All points are in the clustered space."""

    kind: ClassVar[str]
    """Its code in a file."""
    holds_rows: ClassVar[bool] = False
    """It is made of the rows themselves, and not of summaries."""
    supervised: ClassVar[bool] = False
    """It learns from `Problem.classes`, and its clusters are the classes."""
    firmness: ClassVar[str] = ""
    """The detail of its result that is `Step.firmness`."""
    legend: ClassVar[str] = ""
    """How to read that on the canvas."""

    distance: Distance = Distance.EUCLIDEAN
    """That of its problem. A file keeps it with the space."""
    names: tuple[str, ...] = ()
    """The clusters' own names, if they have any."""
    centers: Floats | None = None
    """(clusters, coordinates), if there are any. Distances to them and J come with them."""
    cells: bool = False
    """Every row is in the cluster of its nearest centre."""

    @abstractmethod
    def assign(self, points: Floats) -> Labels:
        """The cluster of each new point; -1 for none."""

    def assign_in_full(self, points: Floats) -> Assignment:
        return self.describe(points, self.assign(points))

    def describe(self, points: Floats, labels: Labels) -> Assignment:
        """What to export for the rows of the run."""
        return Assignment(labels)

    def misfits(self, points: Floats) -> Misfits | None:
        """None: the clusters are compact, so the distance from their means serves."""
        return None

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return ()

    @property
    def probabilities(self) -> Floats | None:
        """(rows, clusters) for the rows of the run."""
        return None

    @property
    def caveat(self) -> str:
        """What to say when new rows are assigned."""
        return ""

    def count(self, clusters: int) -> str:
        return trn("{n:,} cluster", "{n:,} clusters", clusters)

    @property
    @abstractmethod
    def points(self) -> Floats:
        """Every point that it holds. Any of them may be a row of the table."""

    def unordered(self) -> Self:
        """For the same rows in another order."""
        return self

    def keeping(self, kept: Mask) -> Self:
        """Without some clusters, which ended with no rows."""
        return self

    @abstractmethod
    def arrays(self, beside_table: bool) -> dict[str, np.ndarray]:
        """For saving. Beside the table, what its rows give again may be left out."""

    @classmethod
    @abstractmethod
    def from_arrays(cls, saved: Saved) -> Self: ...


class LostModel(Model):
    """Stands in for a model that was not saved, because it would have given removed rows away."""

    kind = "lost"

    def assign(self, points: Floats) -> Labels:
        raise InputError(
            tr(
                "This run cannot assign new rows: its centres, neighbours or scaling came from rows"
                " that were later deleted or overwritten, and a project keeps none of those. Run"
                " it again on the present table."
            )
        )

    @property
    def points(self) -> Floats:
        return np.empty((0, 0))

    def arrays(self, beside_table: bool) -> dict[str, np.ndarray]:
        return {}

    @classmethod
    def from_arrays(cls, saved: Saved) -> Self:
        return cls()


def renumber(labels: Labels, kept: Mask) -> Labels:
    """Labels that count only the `kept` clusters; -1 for a row of any other."""
    return np.append(np.where(kept, kept.cumsum() - 1, -1), -1).astype(np.int32)[labels]
