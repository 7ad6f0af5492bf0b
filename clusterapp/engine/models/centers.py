"""Models whose clusters have centres: the nearest centre, and FOREL's balls."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clusterapp.arrays import Floats, Labels, Mask
from clusterapp.distance import Distance
from clusterapp.engine.models.base import Assignment, Model, Saved, renumber
from clusterapp.engine.shapes import Circle, Shape
from clusterapp.geometry.balls import first_balls
from clusterapp.geometry.nearest import nearest_labels
from clusterapp.geometry.totals import cluster_errors
from clusterapp.messages import tr


@dataclass(frozen=True, eq=False, kw_only=True)
class _Centered(Model):
    centers: Floats
    radii: Floats | None = None
    """(clusters,) where each cluster lies in a ball of this radius about its centre."""
    distance: Distance = Distance.EUCLIDEAN

    def describe(self, points: Floats, labels: Labels) -> Assignment:
        distances = np.empty(len(points))
        cluster_errors(points, labels, self.centers, distances, self.distance.norm)
        return Assignment(labels, {"distance": self.distance.length(distances)})

    @property
    def shapes(self) -> tuple[Shape, ...]:
        radii = () if self.radii is None else self.radii
        return tuple(Circle(self.centers[c], float(r), cluster=c) for c, r in enumerate(radii))

    @property
    def points(self) -> Floats:
        return self.centers

    def keeping(self, kept: Mask) -> Self:
        radii = None if self.radii is None else self.radii[kept]
        return replace(self, centers=self.centers[kept], radii=radii)

    def arrays(self, beside_table: bool) -> dict[str, np.ndarray]:
        return {"centers": self.centers} | ({} if self.radii is None else {"radii": self.radii})


class NearestCenter(_Centered):
    """With radii, rows joined a centre within reach as they came, and not the nearest of all."""

    kind = "nearest_center"

    @property
    def cells(self) -> bool:  # type: ignore[override]
        return self.radii is None

    def assign(self, points: Floats) -> Labels:
        return nearest_labels(points, self.centers, self.distance.norm)

    @property
    def caveat(self) -> str:
        if self.cells:
            return ""
        return tr(
            "New rows go to the nearest centre. With this algorithm, that may not be the cluster"
            " that the same row joined during the run."
        )

    @classmethod
    def from_arrays(cls, saved: Saved) -> Self:
        radii = saved.floats("radii", saved.n_clusters) if saved.has("radii") else None
        centers = saved.floats("centers", saved.n_clusters, saved.width)
        return cls(centers=centers, radii=radii, distance=saved.distance)


@dataclass(frozen=True, eq=False, kw_only=True)
class Balls(_Centered):
    """The final ball of each stage, in order. A point belongs to the first that holds it."""

    kind = "balls"

    ball_centers: Floats
    ball_radii: Floats
    ball_clusters: Labels
    """-1 for a stage that made no cluster."""

    def assign(self, points: Floats) -> Labels:
        found = first_balls(points, self.ball_centers, self.ball_radii)
        return np.append(self.ball_clusters, np.int32(-1))[found]

    @property
    def points(self) -> Floats:
        return np.vstack([self.centers, self.ball_centers])

    def keeping(self, kept: Mask) -> Self:
        return replace(super().keeping(kept), ball_clusters=renumber(self.ball_clusters, kept))

    def arrays(self, beside_table: bool) -> dict[str, np.ndarray]:
        names = ("ball_centers", "ball_radii", "ball_clusters")
        return super().arrays(beside_table) | {name: getattr(self, name) for name in names}

    @classmethod
    def from_arrays(cls, saved: Saved) -> Self:
        clusters = saved.labels("ball_clusters")
        return cls(
            centers=saved.floats("centers", saved.n_clusters, saved.width),
            radii=saved.floats("radii", saved.n_clusters),
            ball_centers=saved.floats("ball_centers", len(clusters), saved.width),
            ball_radii=saved.floats("ball_radii", len(clusters)),
            ball_clusters=clusters,
            distance=saved.distance,
        )
