"""The one result object that every view and export reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.engine.parameters import Parameters


@dataclass(frozen=True, eq=False)
class Balls:
    """The final ball of each stage, in order. A point belongs to the first that holds it."""

    centers: Floats
    radii: Floats
    clusters: Labels
    """The cluster of each ball; -1 for a stage that made none."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    """What an algorithm returns."""

    labels: Labels
    """(rows,) clusters from 0; -1 for a row in none."""
    centers: Floats
    """(clusters, columns)"""
    n_iter: int
    stopped: str
    """Why the run ended, in a sentence."""
    converged: bool = True
    """False if a limit ended the run."""
    notes: tuple[str, ...] = ()
    radii: Floats | None = None
    """(clusters,) where each cluster lies in a ball of this radius about its centre."""
    balls: Balls | None = None
    """Where set, new points go by these and not to the nearest centre."""
    cells: bool = False
    """Every row is in the cluster of its nearest centre."""
    details: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Further arrays particular to the algorithm."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(Outcome):
    """An outcome without empty clusters, and with its measures, all in the clustered space."""

    algorithm: str
    parameters: Parameters
    """As used, suggestions included."""
    sizes: Indices
    means: Floats
    distances: Floats
    """(rows,) to the centre of the row's cluster; NaN for a row in none."""
    sse: float
    """J: the sum of squared distances to the cluster means."""

    @property
    def n_clusters(self) -> int:
        return len(self.centers)

    def __repr__(self) -> str:
        return f"<Result of {self.algorithm}: {self.n_clusters} clusters, sse={self.sse:g}>"

    def predict(self, points: Any) -> Labels:
        raise NotImplementedError


def conclude(algorithm: str, parameters: Parameters, points: Floats, outcome: Outcome) -> Result:
    raise NotImplementedError
