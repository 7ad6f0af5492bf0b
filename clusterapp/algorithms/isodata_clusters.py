"""What ISODATA measures of its clusters to decide on splits."""

import math
from functools import cached_property

from clusterapp.arrays import Floats, Indices, Labels, Mask
from clusterapp.distance import Distance
from clusterapp.engine.result import renumber
from clusterapp.geometry.distance import as_centers
from clusterapp.geometry.partition import Partition
from clusterapp.geometry.totals import cluster_spreads


class ClusterMeasures:
    """The clusters kept in one iteration. Their spreads cost a pass, and are found on demand."""

    def __init__(self, partition: Partition, kept: Mask, distance: Distance) -> None:
        self._partition, self._kept, self._distance = partition, kept, distance
        self._all_means = as_centers(partition.means(), distance)
        self.means, self.sizes = self._all_means[kept], partition.sizes[kept]

    @cached_property
    def _measures(self) -> tuple[Floats, Floats]:
        partition = self._partition
        deviations, spreads = cluster_spreads(partition.points, partition.labels, self._all_means)
        return deviations[self._kept], self._distance.length(spreads[self._kept])

    @property
    def widest(self) -> Floats:
        """s: each cluster's largest standard deviation in one column."""
        return self._measures[0].max(axis=1)

    @property
    def axes(self) -> Indices:
        """The column in which each cluster is widest."""
        return self._measures[0].argmax(axis=1)

    @property
    def spreads(self) -> Floats:
        """Dj: each cluster's mean distance to its centre."""
        return self._measures[1]

    @property
    def mean_spread(self) -> float:
        """D: the mean of the Dj, weighted by size."""
        # Summing differences from one Dj makes D exact where all are equal, so none is above it.
        base = self.spreads[0]
        return float(base + math.fsum(self.sizes * (self.spreads - base)) / self.sizes.sum())

    def row_labels(self) -> Labels:
        return renumber(self._partition.row_labels(), self._kept)
