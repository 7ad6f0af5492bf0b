"""A first look at the data, whatever the algorithm: how many groups, how wide, how far apart."""

from functools import cached_property

import numpy as np

from clusterapp.analysis.counts import ranked_counts
from clusterapp.analysis.groups import (
    cluster_count,
    cluster_sizes,
    moments,
    square_distances,
    without_tiny_clusters,
)
from clusterapp.analysis.judge import Judge
from clusterapp.analysis.sketch import Sketch, relative_distances
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2, Distance
from clusterapp.engine.suggestions import GroupMeasures
from clusterapp.geometry.distance import as_centers
from clusterapp.geometry.pool import chunk_size, map_chunks

_CELLS = 200
_USUAL_COUNTS = (*range(2, 11), 12, 15, 20, 30)
_MOST_STRAYS, _MOST_OUTERMOST = 20, 1_000
_SCAN_WORK = 2e8


class Survey:
    """Sketches the judge's sample at many counts of compact groups, and ranks the counts.

    The groups are found by Euclidean distance, and then measured by `distance`.
    """

    def __init__(self, points: Floats, distance: Distance, judge: Judge) -> None:
        self.points, self.distance, self.judge = points, distance, judge
        self._use_sample(judge.rows)
        if len(self.rows) < len(points):
            # An extreme outlier gets its own centre in the full run, so the sample needs it.
            rows, squared = self.outermost
            radius = self._measure(self.count, Distance.EUCLIDEAN).radius
            far = squared > 0.2 * len(points) * radius**2
            strays = np.setdiff1d(rows[far][:_MOST_STRAYS], self.rows)
            if len(strays):
                self._use_sample(np.union1d(self.rows, strays))

    def _use_sample(self, rows: Indices) -> None:
        self.rows, self.sample = rows, self.points[rows]
        self.distinct = self.judge.distinct + len(rows) - len(self.judge.rows)
        self._sketch = Sketch(self.sample, _CELLS)
        self._labels: dict[int, Labels] = {}
        self._measures: dict[int, GroupMeasures] = {}
        judged, most = (
            np.searchsorted(rows, self.judge.rows),
            min(self._sketch.most, self.judge.most),
        )

        def score(count: int) -> float:
            return self.judge(self.labels(count)[judged]).score

        self.scores = ranked_counts(score, self._sketch.linkage, _USUAL_COUNTS, most)
        """Of the counts that were tried, from the best down."""
        self.count = next(iter(self.scores))

    def labels(self, count: int) -> Labels:
        """The sample in `count` groups, or in as many as the sketch has."""
        if count not in self._labels:
            self._labels[count] = self._sketch.labels(count)
        return self._labels[count]

    def measures(self, count: int | None = None) -> GroupMeasures:
        count = count or self.count
        if count not in self._measures:
            self._measures[count] = self._measure(count, self.distance)
        return self._measures[count]

    def _measure(self, count: int, distance: Distance) -> GroupMeasures:
        return _measure(self.sample, self.labels(count), len(self.points), self.distinct, distance)

    @cached_property
    def means(self) -> Floats:
        """The means of the groups that are not tiny."""
        return moments(self.sample, _without_tiny(self.labels(self.count))).means

    @cached_property
    def outermost(self) -> tuple[Indices, Floats]:
        """The rows farthest from the groups' means, farthest first, and their squared distances."""
        origin = self.means[0]
        centers = self.means - origin
        cost = centers.size // 8 + 4 * sum(centers.shape)
        step = 1 + int(len(self.points) * cost / _SCAN_WORK)
        scanned = self.points[::step]

        def block(start: int, stop: int) -> Floats:
            centred = scanned[start:stop] - origin
            nearest = np.ascontiguousarray(relative_distances(centred, centers).T).min(axis=0)
            return nearest + np.einsum("ij,ij->i", centred, centred)

        squared = np.concatenate(map_chunks(block, len(scanned), chunk_size(4 * cost)))
        few = min(len(self.rows) // 2, _MOST_OUTERMOST, len(scanned) - 1)
        rows = np.argpartition(-squared, few)[:few]
        rows = rows[np.lexsort((rows, -squared[rows]))]
        return rows * step, squared[rows]


def _without_tiny(labels: Labels) -> Labels:
    """Without the tiny clusters, unless there is nothing else."""
    real = without_tiny_clusters(labels)
    return real if cluster_count(real) else labels


def _measure(
    points: Floats, labels: Labels, rows: int, room: int, distance: Distance
) -> GroupMeasures:
    real = _without_tiny(labels)
    shape = moments(points, real)
    squared = (
        shape.variances.sum(axis=1)
        if distance.norm is L2
        else np.sqrt(shape.variances).sum(axis=1) ** 2
    )
    radius = distance.length(float(np.sqrt(np.median(squared))))
    means = shape.means if len(shape.means) > 1 else moments(points, labels).means
    centers = as_centers(means, distance)
    apart = distance.length(np.sqrt(square_distances(centers, centers, distance.norm)))
    np.fill_diagonal(apart, np.inf)
    nearest = apart.min(axis=1) if len(means) > 1 else np.zeros(1)
    # Duplicate rows can make the radius, or every distance, zero; lengths must be positive.
    least = float(nearest.min()) or 4 * radius or 1.0
    radius = radius or least / 4
    sizes = cluster_sizes(real) / len(labels)
    return GroupMeasures(
        clusters=cluster_count(labels),
        groups=len(sizes),
        radius=radius,
        widest_sd=distance.length(float(np.sqrt(shape.variances.max()))) or radius,
        nearest=least,
        loneliest=max(float(nearest.max()), least),
        smallest=float(sizes.min()),
        largest=float(sizes.max()),
        rows=rows,
        room=room,
    )
