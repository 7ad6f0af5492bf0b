"""How good a trial clustering of a sample is, as a search for parameters sees it."""

import math
from dataclasses import dataclass

import numpy as np

from clusterapp.analysis.groups import (
    cluster_sizes,
    moments,
    square_distances,
    without_tiny_clusters,
)
from clusterapp.analysis.scores import quick_silhouette
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2, Norm

CLEAR_GAP = 2.1
LOPSIDED = 0.86
"""With more than this share of a sample in one cluster, a result hardly divides the rows."""

_LEFT_OUT_VALUE = -0.5
_SCORED_ROWS = 500
_NARROW_COLUMNS = 48


@dataclass(frozen=True)
class Merit:
    silhouette: float
    """Over the rows of real clusters; 0 with fewer than two."""
    groups: int
    """Real clusters: tiny ones do not count, and their rows are left out."""
    left_out: float
    largest: float
    """`left_out` and `largest` are shares of all the rows."""

    def score(self, clusters: int, distinct: int, lopsided: float = LOPSIDED) -> float:
        """The silhouette, less penalties. `clusters` counts the tiny ones too."""
        if self.groups < 2:
            return -3 - self.left_out - clusters / distinct
        score = self.silhouette + self.left_out * (_LEFT_OUT_VALUE - self.silhouette)
        # Groups of a few values each score well by chance, so each cluster has a price.
        score -= 0.5 * clusters / distinct + 0.008 * math.log(clusters)
        return score - (self.largest > lopsided) * self.largest


def merit(points: Floats, labels: Labels, norm: Norm = L2) -> Merit:
    real = without_tiny_clusters(labels)
    sizes = cluster_sizes(real)
    silhouette = quick_silhouette(points, real, _SCORED_ROWS, norm) if len(sizes) > 1 else 0.0
    rows = len(labels)
    return Merit(silhouette, len(sizes), 1 - sizes.sum() / rows, sizes.max(initial=0) / rows)


def clearances(points: Floats, labels: Labels) -> Floats:
    """For each of a sample's clusters, the least gap to another.

    A gap is the distance between two means over the sum of the two SDs along the line that joins
    them. Halves of a Gaussian have 1.3, halves of a uniform box 1.7, and blobs 6 SD apart have 3.
    """
    points, labels = points[labels >= 0], labels[labels >= 0]
    means = moments(points, labels).means
    squared = square_distances(points, means)
    # The variance of squares is a fourth power, which would leave the range of floats.
    unit = squared.max() or 1.0
    squared /= unit
    # This difference is the position along the line, times twice the line's length.
    along = squared - squared[np.arange(len(points)), labels][:, None]
    spreads = np.sqrt(moments(along, labels).variances)
    with np.errstate(divide="ignore", invalid="ignore"):
        gaps = 2 * square_distances(means, means) / unit / (spreads + spreads.T)
    np.fill_diagonal(gaps, np.inf)
    return np.where(np.isnan(gaps), 0.0, gaps).min(axis=1)


def stand_apart(points: Floats, labels: Labels) -> bool:
    """Whether there is a gap around every cluster, wider than chance gives so few rows."""
    needed = CLEAR_GAP + chance_gap(cluster_sizes(labels), points.shape[1])
    return bool((clearances(points, labels) >= needed).all())


def chance_gap(sizes: Indices, columns: int) -> Floats:
    """How much wider a gap can look around so few rows, with so many directions to look in."""
    return (2 + math.sqrt(columns)) / np.sqrt(sizes)


def narrowed(points: Floats, norm: Norm = L2) -> Floats:
    """A random projection (Johnson-Lindenstrauss): about the same distances, in fewer columns."""
    # It would not keep Manhattan distances.
    if (width := points.shape[1]) <= 2 * _NARROW_COLUMNS or norm is not L2:
        return points
    mixing = np.random.default_rng(0).standard_normal((width, _NARROW_COLUMNS))
    return (points - points[0]) @ mixing / math.sqrt(_NARROW_COLUMNS)
