"""Validity indices: silhouette, Calinski-Harabasz, Davies-Bouldin and the adjusted Rand index.

Rows labelled -1 are in no cluster.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterapp.analysis.groups import (
    cluster_count,
    cluster_sizes,
    moments,
    rows_by_cluster,
    square_distances,
)
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2, Norm
from clusterapp.engine.problem import as_points
from clusterapp.engine.result import renumber
from clusterapp.errors import InputError
from clusterapp.geometry.pool import chunk_size, map_chunks
from clusterapp.geometry.sampling import sample_rows
from clusterapp.geometry.silhouette import mean_distances
from clusterapp.messages import tr, trn

EXACT_ROWS = 50_000
"""Up to this many clustered rows, `silhouette_summary` is exact."""

_SAMPLED_ROWS, _SAMPLED_MEMBERS = 20_000, 4_000
_QUICK_ROWS, _QUICK_MEMBERS = 1_000, 250
GLANCE_ROWS = 2_000
"""Up to this many rows, the silhouette shown beside a run is exact."""
_MEMBER_CLUSTERS, _LEAST_MEMBERS = 40, 20
"""Past this many clusters, fewer rows are sampled from each, so that the work stays bounded."""


@dataclass(frozen=True, eq=False)
class Silhouette:
    mean: float
    """NaN with fewer than two clusters."""
    cluster_means: Floats
    """NaN for a cluster of which no row was measured."""
    rows: Indices
    """The rows measured, as the plot shows them: by cluster, and from the best to the worst."""
    labels: Labels
    values: Floats
    """`labels` and `values` go with `rows`."""
    sampled: bool

    @property
    def basis(self) -> str:
        """What the figures rest on, in words."""
        rows = len(self.rows)
        if self.sampled:
            return trn(
                "estimated from a sample of {n:,} row",
                "estimated from a sample of {n:,} rows",
                rows,
            )
        return trn("exact, over {n:,} row", "exact, over {n:,} rows", rows)


def as_labels(values: Any, rows: int | None = None) -> Labels:
    """Cluster numbers from whole numbers (a negative one, or NaN, is none) or from names."""
    array = np.asarray(values)
    if rows is not None and array.shape != (rows,):
        raise InputError(
            trn(
                "Give one label for each of the {n:,} row, in a flat list.",
                "Give one label for each of the {n:,} rows, in a flat list.",
                rows,
            )
        )
    if array.ndim != 1:
        raise InputError(tr("Give one label for each row, in a flat list."))
    if array.dtype.kind in "iub" and array.max(initial=0) <= max(len(array), 1 << 16):
        return np.maximum(array.astype(np.int64, copy=False), -1).astype(np.int32)
    known = array >= 0 if array.dtype.kind in "iuf" else np.ones(len(array), bool)
    labels = np.full(len(array), -1, np.int32)
    try:
        labels[known] = np.unique(array[known], return_inverse=True)[1]
    except TypeError:
        raise InputError(
            tr("The labels must be all numbers or all text, with none missing.")
        ) from None
    return labels


def silhouette(points: Any, labels: Any, norm: Norm = L2) -> Floats:
    """Each row's exact silhouette: 0 alone in a cluster, NaN in none or with no second cluster."""
    points = as_points(points)
    labels = as_labels(labels, len(points))
    values = np.full(len(points), np.nan)
    rows, measured = _silhouettes(points, labels, len(points), len(points), norm)
    values[rows] = measured
    return values


def silhouette_summary(points: Floats, labels: Labels, norm: Norm = L2) -> Silhouette:
    """The means and the plot's data: exact up to `EXACT_ROWS` rows, and sampled beyond."""
    sampled = bool(np.count_nonzero(labels >= 0) > EXACT_ROWS)
    limits = (_SAMPLED_ROWS, _SAMPLED_MEMBERS) if sampled else (EXACT_ROWS, EXACT_ROWS)
    rows, values = _silhouettes(points, labels, *limits, norm)
    order = np.lexsort((-values, labels[rows]))
    rows, values, clusters = rows[order], values[order], cluster_count(labels)
    owners = labels[rows]
    with np.errstate(invalid="ignore"):
        means = np.bincount(owners, values, clusters) / np.bincount(owners, minlength=clusters)
    return Silhouette(_mean(values), means, rows, owners, values, sampled)


def quick_silhouette(
    points: Floats, labels: Labels, rows: int = _QUICK_ROWS, norm: Norm = L2
) -> float:
    """The mean in milliseconds: exact up to `rows` rows, and beyond that within about 0.02."""
    return _mean(_silhouettes(points, labels, rows, _QUICK_MEMBERS, norm)[1])


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan


def _silhouettes(
    points: Floats, labels: Labels, limit: int, members: int, norm: Norm
) -> tuple[Indices, Floats]:
    """At most `limit` clustered rows, and their silhouettes.

    Where that is a sample, distances are measured to about `members` rows of a large cluster, and
    to all of a small one. Thinning all alike would leave small clusters with too few rows.
    """
    sizes = cluster_sizes(labels)
    if np.count_nonzero(sizes) < 2:
        return np.empty(0, np.int64), np.empty(0)
    rows = np.flatnonzero(labels >= 0)
    asked = np.zeros(len(rows), bool)
    asked[sample_rows(len(rows), limit)] = True
    if len(rows) > limit:
        share = _MEMBER_CLUSTERS / np.count_nonzero(sizes)
        chances = max(members * min(share, 1.0), _LEAST_MEMBERS) / np.maximum(sizes, 1)
        kept = asked | (np.random.default_rng(1).random(len(rows)) < chances[labels[rows]])
        rows, asked = rows[kept], asked[kept]
    order = rows_by_cluster(labels[rows])
    rows, queries = rows[order], np.flatnonzero(asked[order])
    grouped = np.asarray(points[rows], np.float64)
    shape = moments(grouped, renumber(labels[rows], cluster_sizes(labels[rows]) > 0))
    starts = np.concatenate([[0], np.cumsum(shape.sizes)])
    own, other = mean_distances(grouped, starts, shape.means, shape.variances, queries, norm)
    with np.errstate(invalid="ignore"):
        values = (other - own) / np.maximum(own, other)
    return rows[queries], np.where(np.isnan(values), 0.0, values)


def calinski_harabasz(points: Floats, labels: Labels) -> float:
    """Between- over within-cluster variance; higher is better. NaN where it is undefined."""
    shape = moments(points, labels)
    clusters, rows = np.count_nonzero(shape.sizes), shape.sizes.sum()
    if not 1 < clusters < rows:
        return math.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = shape.between.sum() / shape.within.sum()
    return float(ratio * (rows - clusters) / (clusters - 1))


def davies_bouldin(points: Floats, labels: Labels) -> float:
    """How like its most similar neighbour a cluster is, on average; lower is better."""
    labels = renumber(labels, cluster_sizes(labels) > 0)
    shape = moments(points, labels)
    means, width = shape.means, points.shape[1]
    if len(means) < 2:
        return math.nan

    def to_means(start: int, stop: int) -> Floats:
        gaps = points[start:stop] - means[labels[start:stop]]
        return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))

    distances = np.concatenate(map_chunks(to_means, len(points), chunk_size(8 * width)))
    scatter = np.bincount(labels + 1, distances)[1:] / shape.sizes

    def worst_ratios(start: int, stop: int) -> Floats:
        apart = np.sqrt(square_distances(means[start:stop], means))
        apart[apart == 0] = np.inf
        return ((scatter[start:stop, None] + scatter) / apart).max(axis=1)

    ratios = map_chunks(worst_ratios, len(means), chunk_size(4 * means.size))
    return float(np.concatenate(ratios).mean())


def overlaps(first: Labels, second: Labels) -> tuple[Indices, Indices, Indices]:
    """The non-empty cells of the cross table: a label of each (maybe -1), and their shared rows."""
    width = cluster_count(second) + 1
    cells = (first.astype(np.int64) + 1) * width + second + 1
    if (cluster_count(first) + 1) * width <= 4 * len(cells):
        tally = np.bincount(cells)
        cells = np.flatnonzero(tally)
        shared = tally[cells]
    else:
        cells, shared = np.unique(cells, return_counts=True)
    return cells // width - 1, cells % width - 1, shared


def adjusted_rand(first: Any, second: Any) -> float:
    """1 for the same grouping and about 0 for chance. The rows in no cluster count as one group."""
    first = as_labels(first)
    second = as_labels(second, len(first))

    def pairs(sizes: Indices) -> int:
        return int(sizes @ (sizes - 1)) // 2

    both = pairs(overlaps(first, second)[2])
    a, b = pairs(np.bincount(first + 1)), pairs(np.bincount(second + 1))
    if a == b == both:
        return 1.0
    total = len(first) * (len(first) - 1) // 2
    return 2 * (both * total - a * b) / ((a + b) * total - 2 * a * b)


@dataclass(frozen=True, eq=False)
class Scores:
    silhouette: Silhouette
    calinski_harabasz: float
    davies_bouldin: float

    @classmethod
    def of(cls, points: Floats, labels: Labels, norm: Norm = L2) -> "Scores":
        """Only the silhouette follows `norm`: the other two are defined by means."""
        given, silhouettes = (points, labels), silhouette_summary(points, labels, norm)
        return cls(silhouettes, calinski_harabasz(*given), davies_bouldin(*given))
