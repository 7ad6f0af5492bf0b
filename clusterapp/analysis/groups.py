"""What the analyses share: the rows and moments of each cluster, and distances."""

from dataclasses import dataclass

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2, Norm
from clusterapp.engine.models.base import renumber
from clusterapp.geometry.compiler import kernel

_SLICE_CELLS = 1 << 22


@dataclass(frozen=True, eq=False)
class Moments:
    sizes: Indices
    means: Floats
    """(clusters, columns); zeros for an empty cluster."""
    variances: Floats
    """(clusters, columns), divided by the size."""

    @property
    def overall_mean(self) -> Floats:
        """Of the rows that are in a cluster."""
        if not self.sizes.any():
            return np.zeros(self.means.shape[1])
        origin = self.means[self.sizes.argmax()]
        return origin + self.sizes @ (self.means - origin) / self.sizes.sum()

    @property
    def within(self) -> Floats:
        """Each column's sum of squares about the cluster means."""
        return self.sizes @ self.variances

    @property
    def between(self) -> Floats:
        """Each column's sum of squares of the cluster means about the overall mean."""
        return self.sizes @ (self.means - self.overall_mean) ** 2


def cluster_count(labels: Labels) -> int:
    return int(labels.max(initial=-1)) + 1


def cluster_sizes(labels: Labels, clusters: int = 0) -> Indices:
    """For `clusters` at least, though the last ones may have no rows."""
    return np.bincount(labels + 1, minlength=clusters + 1)[1:]


def moments(points: Floats, labels: Labels) -> Moments:
    """Sizes, means and variances, which a large offset in a column does not spoil."""
    points, labels = np.ascontiguousarray(points, np.float64).view(), labels.astype(np.int32)
    points.flags.writeable = False  # one array type, so one compilation
    sizes = np.zeros(cluster_count(labels), np.int64)
    anchors, sums, squares = np.zeros((3, len(sizes), points.shape[1]))
    step = max(1, _SLICE_CELLS // points.shape[1])
    for start in range(0, len(points), step):
        checkpoint()
        part = slice(start, start + step)
        _accumulate(points[part], labels[part], sizes, anchors, sums, squares)
    divisors = np.maximum(sizes, 1)[:, None]
    shifts = sums / divisors
    return Moments(sizes, anchors + shifts, np.maximum(squares / divisors - shifts**2, 0.0))


@kernel
def _accumulate(
    points: Floats, labels: Labels, sizes: Indices, anchors: Floats, sums: Floats, squares: Floats
) -> None:
    """Sum the offsets of each cluster's rows from its first row."""
    for row in range(len(points)):
        cluster = labels[row]
        if cluster < 0:
            continue
        for column in range(points.shape[1]):
            if sizes[cluster] == 0:
                anchors[cluster, column] = points[row, column]
            offset = points[row, column] - anchors[cluster, column]
            sums[cluster, column] += offset
            squares[cluster, column] += offset * offset
        sizes[cluster] += 1


def rows_by_cluster(labels: Labels) -> Indices:
    """The rows that are in a cluster, cluster by cluster, each in file order."""
    # NumPy sorts 16-bit keys by radix, many times faster.
    keys = labels.astype(np.int16) if cluster_count(labels) < 1 << 15 else labels
    return np.argsort(keys, kind="stable")[np.count_nonzero(labels < 0) :]


def without_tiny_clusters(labels: Labels) -> Labels:
    """A sample's labels, with tiny clusters left out: they are outliers, and no groups."""
    sizes = cluster_sizes(labels)
    if not sizes.any():
        return labels
    ascending = np.sort(sizes)
    typical = ascending[np.searchsorted(np.cumsum(ascending), sizes.sum() / 2)]
    return renumber(labels, sizes >= max(2 if len(labels) <= 40 else 3, min(0.02 * typical, 30)))


def square_distances(points: Floats, others: Floats, norm: Norm = L2) -> Floats:
    """(points, others), from differences, so offsets do no harm. For small sets and for blocks."""
    if norm is L2 and points.shape[1] > len(others):
        rows = [np.einsum("ij,ij->i", gap := points - other, gap) for other in others]
        return np.array(rows).reshape(len(others), len(points)).T
    totals = np.zeros((len(points), len(others)))
    for column in range(points.shape[1]):
        totals += addends(np.subtract.outer(points[:, column], others[:, column]), norm)
    return totals if norm is L2 else totals**2


def addends(gaps: Floats, norm: Norm) -> Floats:
    """Turn gaps, in place, into what each adds to a distance."""
    return np.square(gaps, out=gaps) if norm is L2 else np.abs(gaps, out=gaps)
