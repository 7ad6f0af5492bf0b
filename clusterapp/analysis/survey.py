"""A first look at the data, whatever the algorithm: how many groups, how wide, how far apart."""

from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.analysis.groups import (
    cluster_count,
    cluster_sizes,
    moments,
    sample_rows,
    square_distances,
    without_tiny_clusters,
)
from clusterapp.analysis.merit import LOPSIDED, Merit, merit, narrowed, stand_apart
from clusterapp.analysis.sketch import Sketch, relative_distances
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2, Distance
from clusterapp.engine.suggestions import GroupMeasures
from clusterapp.geometry.distance import as_centers
from clusterapp.geometry.pool import chunk_size, map_chunks

_SAMPLE_CELLS = 200_000
_SAMPLE_ROWS = (300, 2_000)
_CELLS = 200
_COUNTS = (*range(2, 13), 14, 17, 20, 24, 29, 35, 42, 50, 60, 72, 86, 104, 125)
_MOST_STRAYS = 20
_MANY_FLAGS, _BLUR = 4, 0.27
_SCAN_WORK = 2e8


class Survey:
    """Sketches a sample at many counts of groups, and picks the count that suits it.

    The groups are found by Euclidean distance, and then measured by `distance`.
    """

    def __init__(self, points: Floats, distance: Distance) -> None:
        self.points, self.distance = points, distance
        fitting = _SAMPLE_CELLS // points.shape[1]
        self._use_sample(
            sample_rows(len(points), min(max(fitting, _SAMPLE_ROWS[0]), _SAMPLE_ROWS[1]))
        )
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
        self.distinct = len({row.tobytes() for row in self.sample + 0.0})
        self._narrow = narrowed(_blurred(self.sample))
        self._sketch = Sketch(self._narrow, _CELLS)
        self._labels: dict[int, Labels] = {}
        self._measures: dict[int, GroupMeasures] = {}
        self._choose_count()

    def _choose_count(self) -> None:
        most = min(self._sketch.most, _COUNTS[-1], max(2, len(self.rows) // 2))
        merits: dict[int, Merit] = {}

        def score(count: int) -> float:
            if count not in merits:
                checkpoint()
                merits[count] = merit(self._narrow, self.labels(count))
            return merits[count].score(count, self.distinct)

        @cache
        def well_separated(count: int) -> bool:
            found = merits[count]
            return (
                2 <= found.groups <= max(12, self.distinct // 4)
                and found.silhouette > 0.3
                and found.left_out < 0.05
                and stand_apart(self._narrow, without_tiny_clusters(self.labels(count)))
            )

        counts = [count for count in _COUNTS if count < most] + [most]
        # Above 12 only some counts are tried, so also search around the best of those.
        for start in {max(counts, key=score), max(counts[10:] or counts, key=score)}:
            _hill_climb(score, start, most)
        self.ranking = sorted(merits, key=score, reverse=True)
        # The silhouette favours a coarse split where groups are unevenly far apart.
        finest = sorted(self.ranking, key=lambda count: -merits[count].groups)
        enough = merits[self.ranking[0]].groups
        apart = next((c for c in finest if merits[c].groups >= enough and well_separated(c)), None)
        if apart is None and enough > 2:
            lopsided = (c for c in finest if merits[c].largest > LOPSIDED)
            apart = next((c for c in lopsided if well_separated(c)), None)
        self.clear = apart is not None
        self.count = apart or self.ranking[0]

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
        few = min(len(self.rows) // 2, len(scanned) - 1)
        rows = np.argpartition(-squared, few)[:few]
        rows = rows[np.lexsort((rows, -squared[rows]))]
        return rows * step, squared[rows]


def _blurred(sample: Floats) -> Floats:
    """Among many flags, the few rows that differ in just one would look like a perfect group."""
    low, high = sample.min(axis=0), sample.max(axis=0)
    flags = ((sample == low) | (sample == high)).mean(axis=0) > 0.8
    if np.count_nonzero(flags & (high > low)) < _MANY_FLAGS:
        return sample
    patterns = np.array(list(Counter(row.tobytes() for row in sample[:, flags] + 0.0).values()))
    if 50 * patterns.min() > len(sample):
        return sample
    return sample + _BLUR * (high - low) * flags * np.random.default_rng(0).normal(
        size=sample.shape
    )


def _hill_climb(score: Callable[[int], float], count: int, most: int) -> None:
    """Score the counts around `count`, in shrinking strides, up to a local best."""
    stride = max(1, count // 10)
    while stride:
        around = [c for c in (count, count - stride, count + stride) if min(2, most) <= c <= most]
        if (best := max(around, key=score)) == count:
            stride //= 2
        count = best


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
