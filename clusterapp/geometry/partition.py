"""The assignment step of Lloyd's iteration: rows follow their nearest centres as those move."""

from abc import ABC, abstractmethod

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.geometry.totals import (
    cluster_errors,
    cluster_totals,
    means_of,
    merge,
    no_totals,
    sizes_of,
)


class Partition(ABC):
    """`points` and `labels` are in whatever order suits the search."""

    def __init__(self, points: Floats) -> None:
        self.points = points
        self.labels = np.full(len(points), -1, np.int32)
        self._totals = no_totals(0, points.shape[1])

    def assign(self, centers: Floats) -> int:
        """Give each row to its nearest centre, and return how many changed cluster."""
        if (extra := len(centers) - len(self._totals)) > 0:
            self._totals = np.vstack([self._totals, no_totals(extra, centers.shape[1])])
        changed = self._assign(centers)
        self._totals = self._totals[: len(centers)]
        return changed

    @property
    def sizes(self) -> Indices:
        return sizes_of(self._totals)

    def means(self) -> Floats:
        return means_of(self._totals)

    def errors(self, centers: Floats) -> Floats:
        """Each cluster's sum of squared distances to its centre."""
        return cluster_errors(self.points, self.labels, centers)

    def refill(self, centers: Floats) -> list[tuple[int, int]]:
        """Give each empty cluster the row farthest from its centre. Returns (cluster, row)s."""
        if self._totals[:, -1].all():
            return []
        distances = np.empty(len(self.points))
        cluster_errors(self.points, self.labels, centers, distances)
        taken = []
        for cluster in np.flatnonzero(self.sizes == 0):
            while not self._totals[cluster, -1]:
                checkpoint()
                farthest = np.flatnonzero(distances == distances.max())
                rows = self._original_rows(farthest)
                index = farthest[rows.argmin()]
                distances[index] = -1
                if self._totals[self.labels[index], -1] > 1:
                    self._move(int(index), int(cluster))
                    taken.append((int(cluster), int(rows.min())))
        return taken

    def _move(self, index: int, cluster: int) -> None:
        one, clusters = slice(index, index + 1), len(self._totals)
        merge(self._totals, -cluster_totals(self.points[one], self.labels[one], clusters))
        self.labels[index] = cluster
        merge(self._totals, cluster_totals(self.points[one], self.labels[one], clusters))
        self._forget(index)

    def row_labels(self) -> Labels:
        """A copy of the labels, in the order of the original rows."""
        return self.labels.copy()

    def _original_rows(self, indices: Indices) -> np.ndarray:
        return indices

    @abstractmethod
    def _assign(self, centers: Floats) -> int:
        """Bring the labels and the totals up to date."""

    @abstractmethod
    def _forget(self, index: int) -> None:
        """Drop what is known about a row that is no longer with its nearest centre."""
