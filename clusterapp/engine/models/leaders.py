"""Models of trees of joins. They hold the *leaders*: the rows that stand for all in the tree."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels, Mask
from clusterapp.distance import Distance
from clusterapp.engine.models.base import Misfits, Model, Saved, renumber
from clusterapp.geometry.bvh import Bvh, bvh_of
from clusterapp.geometry.reachability import core_distances, nearest_places, nearest_rows

_NEIGHBOURS = 6
"""A leader counts as one of its own."""
_LEAST_LEADERS = 12
_FENCE_ROWS = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class _Led(Model):
    holds_rows = True

    leaders: Floats
    rows: Indices
    """Which rows of the run they are. A model saved without its table has none."""
    clusters: Labels
    distance: Distance

    @cached_property
    def _index(self) -> Bvh:
        return bvh_of(self.leaders)

    @property
    def points(self) -> Floats:
        return self.leaders

    def unordered(self) -> Self:
        return replace(self, rows=self.rows[:0])

    def keeping(self, kept: Mask) -> Self:
        return replace(self, clusters=renumber(self.clusters, kept))

    def arrays(self, beside_table: bool) -> dict[str, np.ndarray]:
        held = {"rows": self.rows} if beside_table and len(self.rows) else {"leaders": self.leaders}
        return {"clusters": self.clusters, **held}

    @staticmethod
    def _fields(saved: Saved) -> dict[str, Any]:
        clusters = saved.labels("clusters")
        if not len(clusters):
            raise ValueError("a tree has no rows")
        if saved.problem is None or saved.has("leaders"):
            rows = np.empty(0, np.int64)
            leaders = saved.floats("leaders", len(clusters), saved.width)
        else:
            found = saved.floats("rows", len(clusters))
            if found.min() < 0 or found.max() >= len(saved.problem.points):
                raise ValueError("a leader is no row")
            rows = found.astype(np.int64)
            leaders = saved.problem.points[rows]
        return {"leaders": leaders, "rows": rows, "clusters": clusters, "distance": saved.distance}


@dataclass(frozen=True, eq=False, kw_only=True)
class NearestLeader(_Led):
    """A point joins the cluster of the nearest leader."""

    kind = "nearest_leader"

    compact: bool
    """Else a cluster may have any shape, and its mean says nothing of what is unusual."""

    def assign(self, points: Floats) -> Labels:
        return self.clusters[nearest_rows(points, self._index, self.distance.norm)[0]]

    def misfits(self, points: Floats) -> Misfits | None:
        """How far a point is from its neighbours, against the fence of that in its cluster."""
        if self.compact or len(self.leaders) < _LEAST_LEADERS:
            return None
        anchors = nearest_rows(points, self._index, self.distance.norm)[0]
        clusters = self.clusters[anchors]
        with np.errstate(over="ignore"):
            return Misfits(self._spacings(points) / self._fences[clusters], clusters, anchors)

    def _spacings(self, points: Floats) -> Floats:
        if not len(points):
            return np.empty(0)
        queries, ones = bvh_of(points), self._index.placed(np.ones(len(self.leaders)))
        cores = core_distances(queries, self._index, ones, _NEIGHBOURS, self.distance.norm)
        return np.maximum(np.sqrt(queries.by_row(cores)), 1e-150)

    @cached_property
    def _fences(self) -> Floats:
        """Tukey's outer fence on the logarithms. A small cluster takes that of all the rows."""
        some = slice(None, None, 1 + len(self.leaders) // _FENCE_ROWS)
        spacings, clusters = self._spacings(self.leaders[some]), self.clusters[some]

        def fence(values: Floats) -> float:
            first, third = np.quantile(values, (0.25, 0.75))
            return third * max(min(third / first, 10) ** 3, 2)

        fences = np.full(self.clusters.max() + 1, fence(spacings))
        for cluster in np.flatnonzero(np.bincount(clusters) >= _LEAST_LEADERS):
            fences[cluster] = fence(spacings[clusters == cluster])
        return fences

    def arrays(self, beside_table: bool) -> dict[str, np.ndarray]:
        return super().arrays(beside_table) | {"compact": np.array(float(self.compact))}

    @classmethod
    def from_arrays(cls, saved: Saved) -> Self:
        model = cls(**cls._fields(saved), compact=bool(saved.floats("compact")))
        if model.clusters.min() < 0:
            raise ValueError("a leader is in no cluster")
        return model


@dataclass(frozen=True, eq=False, kw_only=True)
class Reachable(_Led):
    """A point joins the clustered leader that is nearest by mutual reachability, if near enough."""

    kind = "reachable"

    weights: Floats
    """The rows equal to each leader."""
    cores: Floats
    """Their squared core distances, from `need` rows."""
    need: int
    limits: Floats
    """(clusters,) the greatest key (see `geometry.reachability`) at which each exists."""

    @cached_property
    def _clustered(self) -> tuple[Indices, Bvh, Floats]:
        members = np.flatnonzero(self.clusters >= 0)
        bvh = bvh_of(self.leaders[members])
        return members, bvh, bvh.placed(self.cores[members])

    def assign(self, points: Floats) -> Labels:
        found = self.misfits(points)
        return np.where(found.scores <= 1, found.clusters, np.int32(-1))

    def misfits(self, points: Floats) -> Misfits:
        """That reachability, over the one at which the cluster ceases to exist."""
        anchors, keys = np.full(len(points), -1, np.int32), np.empty(len(points))
        if not (len(points) and len(self.limits)):
            return Misfits(np.full(len(points), np.nan), anchors, anchors)
        queries, norm, (members, bvh, cores) = bvh_of(points), self.distance.norm, self._clustered
        own = core_distances(
            queries, self._index, self._index.placed(self.weights), self.need, norm
        )
        places, found = nearest_places(
            queries, bvh, np.full(len(points), np.inf), norm, (own, cores)
        )
        anchors[queries.rows], keys[queries.rows] = members[bvh.rows[places]], found
        limits = self.limits[self.clusters[anchors]]
        with np.errstate(over="ignore"):
            scores = np.sqrt(keys / np.maximum(limits, 1e-300))
        scores[keys > limits] = np.maximum(scores[keys > limits], np.nextafter(1, 2))
        return Misfits(scores, self.clusters[anchors], anchors)

    def keeping(self, kept: Mask) -> Self:
        return replace(super().keeping(kept), limits=self.limits[kept])

    def arrays(self, beside_table: bool) -> dict[str, np.ndarray]:
        names = ("weights", "cores", "need", "limits")
        return super().arrays(beside_table) | {n: np.asarray(getattr(self, n)) for n in names}

    @classmethod
    def from_arrays(cls, saved: Saved) -> Self:
        fields = cls._fields(saved)
        weights, cores = (saved.floats(n, len(fields["clusters"])) for n in ("weights", "cores"))
        need, limits = int(saved.floats("need")), saved.floats("limits", saved.n_clusters)
        if not 1 <= need <= weights.sum() < 2**31 or min(weights.min() - 1, cores.min()) < 0:
            raise ValueError("the core distances do not fit their rows")
        if fields["clusters"].max() + 1 != saved.n_clusters:
            raise ValueError("a cluster has no leader")
        return cls(**fields, weights=weights, cores=cores, need=need, limits=limits)
