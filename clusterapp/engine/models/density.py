"""DBSCAN's model: the core rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from clusterapp.arrays import Floats, Labels, Mask
from clusterapp.distance import Distance
from clusterapp.engine.models.base import Misfits, Model, Saved, renumber
from clusterapp.geometry.bvh import Bvh, bvh_of
from clusterapp.geometry.density import squared_reach
from clusterapp.geometry.duplicates import duplicates
from clusterapp.geometry.reachability import nearest_rows
from clusterapp.messages import tr


@dataclass(frozen=True, eq=False)
class Density(Model):
    """A point joins the nearest core within the radius."""

    kind = "density"
    holds_rows = True
    firmness = "core"
    legend = tr("Cores are filled, border rows are hollow, and noise is grey.")

    cores: Floats
    clusters: Labels
    radius: float
    distance: Distance = Distance.EUCLIDEAN

    @cached_property
    def _index(self) -> tuple[Labels, Bvh]:
        """Of the first of each set of equal cores, since a search visits all that tie."""
        firsts = duplicates(self.cores)[0]
        return np.append(firsts, -1).astype(np.int32), bvh_of(self.cores.take(firsts, axis=0))

    def nearest(self, points: Floats, beyond: bool = False) -> tuple[Labels, Floats]:
        """Each point's nearest core and its distance. Past the radius it is -1, unless `beyond`."""
        if not len(self.cores):
            return np.full(len(points), -1, np.int32), np.full(len(points), np.nan)
        limit = np.inf if beyond else squared_reach(self.radius)
        firsts, bvh = self._index
        rows, squares = nearest_rows(points, bvh, self.distance.norm, limit)
        return firsts[rows], self.distance.length(np.sqrt(squares))

    def assign(self, points: Floats) -> Labels:
        return np.append(self.clusters, np.int32(-1))[self.nearest(points)[0]]

    def misfits(self, points: Floats) -> Misfits:
        """The distance to the nearest core, in radii."""
        cores, distances = self.nearest(points, beyond=True)
        with np.errstate(over="ignore"):
            scores = distances / max(self.distance.length(self.radius), 1e-300)
        return Misfits(scores, np.append(self.clusters, np.int32(-1))[cores], cores)

    @property
    def points(self) -> Floats:
        return self.cores

    def keeping(self, kept: Mask) -> Self:
        return replace(self, clusters=renumber(self.clusters, kept))

    def arrays(self, beside_table: bool) -> dict[str, np.ndarray]:
        return {"cores": self.cores, "clusters": self.clusters, "radius": np.array(self.radius)}

    @classmethod
    def from_arrays(cls, saved: Saved) -> Self:
        clusters = saved.labels("clusters")
        cores = saved.floats("cores", len(clusters), saved.width)
        return cls(cores, clusters, abs(float(saved.floats("radius"))), saved.distance)
