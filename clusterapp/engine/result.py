"""The one result object that every view and export reads: a labelling and a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2, Distance
from clusterapp.engine.inputs import new_points
from clusterapp.engine.models.base import Model, renumber
from clusterapp.engine.parameters import Parameters
from clusterapp.engine.problem import Problem
from clusterapp.geometry.totals import cluster_errors, cluster_totals, means_of, sizes_of
from clusterapp.messages import Message

if TYPE_CHECKING:
    from clusterapp.tables.space import Space


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    """What an algorithm returns."""

    labels: Labels
    """(rows,) clusters from 0; -1 for a row in none."""
    model: Model
    n_iter: int
    stopped: Message
    """Why the run ended, in a sentence."""
    converged: bool = True
    """False if a limit ended the run."""
    notes: tuple[Message, ...] = ()
    details: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Further arrays particular to the algorithm."""

    @property
    def linkage(self) -> Floats | None:
        """The tree of joins as SciPy's matrix, where the algorithm builds one."""
        return self.details.get("linkage")

    @property
    def log_likelihood(self) -> float | None:
        """The mean over the rows, where the model is a distribution."""
        found = self.details.get("log_likelihood")
        return None if found is None else float(found)

    @property
    def bic(self) -> float | None:
        """The Bayesian information criterion of such a model. Lower is better."""
        found = self.details.get("bic")
        return None if found is None else float(found)

    @property
    def probabilities(self) -> Floats | None:
        """(rows, clusters) under such a model."""
        return self.model.probabilities


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(Outcome):
    """An outcome without empty clusters, and with its measures, all in the clustered space."""

    algorithm: str
    parameters: Parameters
    """As used, suggestions included."""
    sizes: Indices
    means: Floats
    distances: Floats | None
    """(rows,) to the centre of the row's cluster; NaN for a row in none."""
    sse: float | None
    """J: the sum of squared distances to the cluster means, always Euclidean. It needs centres."""
    distance: Distance = Distance.EUCLIDEAN
    """The one by which the rows were clustered, and `distances` are measured."""
    columns: tuple[str, ...] = ()
    """Where the points had names, a data frame given to `predict` is matched by them."""
    space: "Space | None" = None
    """Where the points came from a table, the way from its columns to them."""

    @property
    def n_clusters(self) -> int:
        return len(self.sizes)

    @property
    def centers(self) -> Floats | None:
        return self.model.centers

    def __repr__(self) -> str:
        quality = "" if self.sse is None else f", sse={self.sse:g}"
        return f"<Result of {self.algorithm}: {self.n_clusters} clusters{quality}>"  # untranslated

    def predict(self, points: Any) -> Labels:
        """The cluster of each new point; -1 for none. After `prepare`, give named columns."""
        new = new_points(points, self.columns, self.means.shape[1], self.space)
        return new.spread(self.model.assign(new.points), -1)


def conclude(algorithm: str, parameters: Parameters, problem: Problem, outcome: Outcome) -> Result:
    """Remove the clusters that have no rows, and measure the rest."""
    points, centers = problem.points, outcome.model.centers
    clusters = int(outcome.labels.max()) + 1 if centers is None else len(centers)
    totals = cluster_totals(points, outcome.labels, clusters)
    kept = sizes_of(totals) > 0
    if not kept.all():
        labels, model = renumber(outcome.labels, kept), outcome.model.keeping(kept)
        outcome, totals, centers = (
            replace(outcome, labels=labels, model=model),
            totals[kept],
            model.centers,
        )
    means, distances, sse, distance = means_of(totals), None, None, problem.distance
    if centers is not None:
        distances = np.empty(len(points))
        errors = cluster_errors(points, outcome.labels, centers, distances, distance.norm)
        distances = distance.length(distances)
        if distance.norm is not L2 or not np.array_equal(means, centers):
            errors = cluster_errors(points, outcome.labels, means)
        sse = float(errors.sum())
    return Result(
        **vars(outcome),
        algorithm=algorithm,
        parameters=parameters,
        sizes=sizes_of(totals),
        means=means,
        distances=distances,
        sse=sse,
        distance=distance,
        columns=problem.columns,
        space=problem.space,
    )
