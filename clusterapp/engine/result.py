"""The one result object that every view and export reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels, Mask
from clusterapp.engine.parameters import Parameters
from clusterapp.engine.problem import Problem, as_points, by_name
from clusterapp.errors import InputError
from clusterapp.geometry.balls import first_balls
from clusterapp.geometry.nearest import nearest_labels
from clusterapp.geometry.totals import cluster_errors, cluster_totals, means_of, sizes_of
from clusterapp.wording import count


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
    columns: tuple[str, ...] = ()
    """Where the points had names, a data frame given to `predict` is matched by them."""

    @property
    def n_clusters(self) -> int:
        return len(self.centers)

    def __repr__(self) -> str:
        return f"<Result of {self.algorithm}: {self.n_clusters} clusters, sse={self.sse:g}>"

    def predict(self, points: Any) -> Labels:
        """The cluster of each new point: by the first ball that holds it, or the nearest centre."""
        width = self.centers.shape[1]
        points = as_points(by_name(points, self.columns))
        if points.shape[1] != width:
            raise InputError(
                f"The new points have {count(points.shape[1], 'column')}, but the result was"
                f" made from {width}. Give one row of {count(width, 'number')} for each point."
            )
        if self.balls is None:
            return nearest_labels(points, self.centers)
        found = first_balls(points, self.balls.centers, self.balls.radii)
        return np.append(self.balls.clusters, np.int32(-1))[found]


def conclude(algorithm: str, parameters: Parameters, problem: Problem, outcome: Outcome) -> Result:
    """Remove the clusters that have no rows, and measure the rest."""
    points = problem.points
    totals = cluster_totals(points, outcome.labels, len(outcome.centers))
    kept = sizes_of(totals) > 0
    if not kept.all():
        outcome, totals = _with_only(outcome, kept), totals[kept]
    means, distances = means_of(totals), np.empty(len(points))
    errors = cluster_errors(points, outcome.labels, outcome.centers, distances)
    if not np.array_equal(means, outcome.centers):
        errors = cluster_errors(points, outcome.labels, means)
    return Result(
        **vars(outcome),
        algorithm=algorithm,
        parameters=parameters,
        sizes=sizes_of(totals),
        means=means,
        distances=distances,
        sse=float(errors.sum()),
        columns=problem.columns,
    )


def _with_only(outcome: Outcome, kept: Mask) -> Outcome:
    balls = outcome.balls
    return replace(
        outcome,
        labels=renumber(outcome.labels, kept),
        centers=outcome.centers[kept],
        radii=None if outcome.radii is None else outcome.radii[kept],
        balls=balls and replace(balls, clusters=renumber(balls.clusters, kept)),
    )


def renumber(labels: Labels, kept: Mask) -> Labels:
    """Labels that count only the `kept` clusters; -1 for a row of any other."""
    return np.append(np.where(kept, kept.cumsum() - 1, -1), -1).astype(np.int32)[labels]
