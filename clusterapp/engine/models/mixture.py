"""A mixture of Gaussians."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np

from clusterapp.arrays import Floats, Labels, Mask
from clusterapp.engine.models.base import Assignment, Misfits, Model, Saved
from clusterapp.engine.shapes import Ellipse, Shape
from clusterapp.geometry.gaussians import Gaussians, memberships
from clusterapp.messages import tr

_UNUSUAL = 1e-5
"""The share of a Gaussian's own rows that score as anomalies."""
_TINY = 0.02
"""A cluster with less than this share of a typical one's weight is only outliers."""
_MOST_COLUMNS = 30
"""With more clusters than this, an export has only the probability of each row's own."""


@dataclass(frozen=True, eq=False)
class Mixture(Model):
    """A point's cluster is its most probable one."""

    kind = "mixture"
    firmness = "probability"
    legend = tr("Paler rows are less sure of their cluster. An ellipse holds 95% of its Gaussian.")

    weights: Floats
    means: Floats
    covariances: Floats
    """(clusters, coordinates, coordinates)"""
    rows: Floats | None = None
    """Those of the run, which are not saved."""

    @cached_property
    def gaussians(self) -> Gaussians:
        columns = self.means.shape[1]
        # Columns may differ in size by more than the factorisation bears, so it gets correlations.
        spreads = np.sqrt(np.einsum("kii->ki", self.covariances))
        correlations = self.covariances / spreads[:, :, None] / spreads[:, None]
        full = np.count_nonzero(correlations) > spreads.size
        inverses = np.linalg.inv(np.linalg.cholesky(correlations)) if full else correlations
        whiteners = np.ascontiguousarray(inverses / spreads[:, None])
        peaks = np.log(np.einsum("kii->ki", whiteners)).sum(axis=1) + np.log(self.weights)
        return Gaussians(self.means, whiteners, peaks - columns / 2 * math.log(2 * math.pi), full)

    @cached_property
    def probabilities(self) -> Floats | None:
        if self.rows is None:
            return None
        return memberships(self.rows, self.gaussians, of_all=True).probabilities

    def assign(self, points: Floats) -> Labels:
        return memberships(points, self.gaussians).labels

    def assign_in_full(self, points: Floats) -> Assignment:
        each = len(self.weights) <= _MOST_COLUMNS
        found = memberships(points, self.gaussians, of_all=each)
        columns = enumerate(found.probabilities.T if each else (), 1)
        own = {"probability": found.probabilities.max(axis=1)}
        return Assignment(found.labels, own | {f"probability_{n}": p for n, p in columns})

    def describe(self, points: Floats, labels: Labels) -> Assignment:
        return Assignment(labels, self.assign_in_full(points).measures)

    def misfits(self, points: Floats) -> Misfits:
        """The least Mahalanobis distance to a cluster, over one that its own rows rarely pass."""
        large = np.flatnonzero(self.weights >= _TINY * (self.weights @ self.weights))
        means, whiteners, _, full = self.gaussians
        level = Gaussians(means[large], whiteners[large], np.zeros(len(large)), full)
        found, columns = memberships(points, level), means.shape[1]
        # Wilson and Hilferty's approximation to the quantile of chi-squared.
        variance = 2 / (9 * columns)
        root = 1 - variance + NormalDist().inv_cdf(1 - _UNUSUAL) * math.sqrt(variance)
        clusters = large[found.labels].astype(np.int32)
        return Misfits(np.sqrt(np.abs(2 * found.logs) / (columns * root**3)), clusters, clusters)

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return tuple(map(Ellipse, self.means, self.covariances, range(len(self.means))))

    @property
    def points(self) -> Floats:
        return self.means

    def unordered(self) -> Self:
        return replace(self, rows=None)

    def keeping(self, kept: Mask) -> Self:
        weights = self.weights[kept] / self.weights[kept].sum()
        return replace(
            self, weights=weights, means=self.means[kept], covariances=self.covariances[kept]
        )

    def arrays(self, beside_table: bool) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in ("weights", "means", "covariances")}

    @classmethod
    def from_arrays(cls, saved: Saved) -> Self:
        clusters, width = saved.n_clusters, saved.width
        model = cls(
            saved.floats("weights", clusters),
            np.ascontiguousarray(saved.floats("means", clusters, width)),
            saved.floats("covariances", clusters, width, width),
            saved.problem.points if saved.problem else None,
        )
        with np.errstate(all="ignore"):  # NumPy's LinAlgError is a ValueError too.
            if (
                not clusters
                or model.weights.max() > 1
                or not np.isfinite(model.gaussians.peaks).all()
            ):
                raise ValueError("a weight or a covariance is not positive")
        return model
