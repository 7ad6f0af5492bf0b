"""The one judge of clusterings, behind suggestions, the sweep's star, `auto` and the verdict.

It takes the clusters apart split by split. A split earns the information that it adds if the
density drops there, and loses it if not. Where nothing is earned, clusters are judged as segments.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clusterapp.analysis.blur import blurred
from clusterapp.analysis.groups import cluster_count, cluster_sizes, without_tiny_clusters
from clusterapp.analysis.landscape import Landscape
from clusterapp.analysis.scores import quick_silhouette
from clusterapp.analysis.valleys import Valleys, are_solid, valleys
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import Norm
from clusterapp.engine.models.base import renumber
from clusterapp.geometry.duplicates import duplicates
from clusterapp.geometry.sampling import landmark_rows

FEW_ROWS = 30
"""With fewer, any pattern could be chance."""
MOST_CLUSTERS, _MOST_SOUGHT = 200, 125
LOPSIDED = 0.86
"""With more than this share of the rows in one cluster, segments hardly divide them."""

_REAL = 0.05
"""The least worth of real groups, in nats. One group of 2% beside the rest has about that."""
_DOUBT, _MOST_TRUST = 0.5, 0.55
"""A split of this strength earns half of its information. Beyond that, strength hardly counts."""
_OVERSHADOWED = 0.13
"""The share of the strongest split's strength that a thin one must pass."""
_FALSE_SPLIT, _CROSSING, _TINY_CLUSTER = 0.05, 0.1, 0.01
"""Prices: of a false split, of borders that part all neighbours, and of a doubling by outliers."""
_DETAIL = 0.012
"""Beside a cluster of nearly all the rows, a split that adds less than this is a mere detail."""
_SEGMENT = 0.04
"""The silhouette that segments must gain to be e times as many."""
_EVEN_ENOUGH = 0.7
_FEW_PATTERNS = 12
_SCORED_ROWS = 500


class Split(NamedTuple):
    cluster: int
    """The side with the lower peak, by its number among the labels that were judged."""
    strength: float
    level: float
    """As in `valleys`."""
    information: float
    thin: bool
    """That side is a curve or a sheet."""


@dataclass(frozen=True, eq=False)
class Judgement:
    rows: int
    """In the sample."""
    sizes: Indices
    """Of the clusters that are not tiny, among the sample's rows."""
    splits: tuple[Split, ...] = ()
    """From the weakest on."""
    cut: float = 0.0
    """The share of the links between neighbours that cross a border."""
    worth: float = -math.inf
    as_segments: float = -math.inf
    """Left out for real groups."""

    @property
    def left_out(self) -> float:
        """The share of the rows in a tiny cluster or in none."""
        return 1 - self.sizes.sum() / self.rows

    @property
    def real(self) -> bool:
        return self.worth >= _REAL

    @property
    def score(self) -> float:
        """Higher is better. It is above 1 for real groups, and below for any others."""
        return 1 + self.worth if self.real else self.as_segments

    @property
    def largest(self) -> float:
        """As a share of the sample."""
        return self.sizes.max(initial=0) / self.rows


class Judge:
    """Judges labellings of `rows`, a sample of the points."""

    def __init__(self, points: Floats, norm: Norm) -> None:
        self.rows, self._norm = landmark_rows(points), norm
        self.sample = points[self.rows]
        self.distinct = len(duplicates(self.sample)[0])
        rows = len(self.rows)
        self.most = min(self.distinct, max(rows // 2, 2), max(rows // 20, 40), _MOST_SOUGHT)
        """The most clusters that are worth looking for."""
        self._seen, self._blurred = blurred(self.sample, norm)
        self._known: dict[bytes, Judgement] = {}

    @cached_property
    def _landscape(self) -> Landscape | None:
        return Landscape(self._blurred, self._norm) if len(self._seen) >= FEW_ROWS else None

    def __call__(self, labels: Labels) -> Judgement:
        if (key := labels.tobytes()) not in self._known:
            self._known[key] = self._judge(labels)
        return self._known[key]

    def _judge(self, labels: Labels) -> Judgement:
        real = without_tiny_clusters(labels)
        sizes, clusters = cluster_sizes(real), int(np.count_nonzero(cluster_sizes(labels)))
        left_out = 1 - sizes.sum() / len(labels)
        if len(sizes) < 2:
            score = -3 - left_out - (left_out < 1 - LOPSIDED) - clusters / self.distinct
            return Judgement(len(labels), sizes, as_segments=score - (not len(sizes)))
        splits, cut = self._splits(labels, real)
        worth = _worth(splits) - _CROSSING * cut - _TINY_CLUSTER * math.log2(clusters / len(sizes))
        worth -= _DETAIL * sizes.max() / len(labels) * (len(sizes) - 2)
        worth *= (1 - left_out) ** 2 if worth > 0 else 1
        if worth >= _REAL:
            return Judgement(len(labels), sizes, splits, cut, worth)
        return Judgement(len(labels), sizes, splits, cut, worth, self._as_segments(real, clusters))

    def _splits(self, labels: Labels, real: Labels) -> tuple[tuple[Split, ...], float]:
        seen, landscape = real[self._seen], self._landscape
        seen = renumber(seen, cluster_sizes(seen) > 0)
        if landscape is None or not 2 <= (clusters := cluster_count(seen)) <= MOST_CLUSTERS:
            return (), 0.0
        numbers = np.zeros(clusters + 1, np.int32)
        numbers[seen] = labels[self._seen]
        seen = landscape.filled(seen)
        relief = landscape.relief(seen, clusters)
        found = valleys(landscape, relief, self._blurred, seen)
        peaks, shares = relief.peaks[landscape.gap_scale], cluster_sizes(seen) / len(seen)
        solid = are_solid(landscape, relief)
        splits = tuple(
            Split(int(numbers[gone]), strength, level, information, not solid[gone])
            for gone, strength, level, information in _taken_apart(found, peaks, shares.tolist())
        )
        return splits, landscape.cut(seen)

    def _as_segments(self, real: Labels, clusters: int) -> float:
        """The silhouette, less penalties. `clusters` counts the tiny ones too."""
        few = self.distinct <= _FEW_PATTERNS or len(self._seen) < FEW_ROWS
        points, labels = (self.sample, real) if few else (self._blurred, real[self._seen])
        score = quick_silhouette(points, labels, _SCORED_ROWS, self._norm)
        score = -1.0 if math.isnan(score) else score
        largest = cluster_sizes(real).max() / len(real)
        score -= np.mean(real < 0) * (score + 0.5) + _SEGMENT * math.log(clusters)
        # Groups of a few rows each score well by chance.
        score -= 0.5 * clusters / len(real) + 0.6 * max(largest - _EVEN_ENOUGH, 0.0)
        return float(score - (largest > LOPSIDED) * largest)


def _taken_apart(
    found: Valleys, peaks: Floats, shares: list[float]
) -> Iterator[tuple[int, float, float, float]]:
    """Merge the least distinct pair again and again. The higher peak stands for both."""
    strengths = found.strengths + np.diag(np.full(len(peaks), np.inf))
    for _ in range(len(peaks) - 1):
        kept, gone = sorted(divmod(int(strengths.argmin()), len(peaks)), key=peaks.__getitem__)
        both = shares[kept] + shares[gone]
        information = sum(each * math.log(both / each) for each in (shares[kept], shares[gone]))
        strength, level = float(strengths[kept, gone]), float(found.levels[kept, gone])
        yield gone, strength, level, information
        shares[kept], strengths[gone], strengths[:, gone] = both, np.inf, np.inf


def _worth(splits: tuple[Split, ...]) -> float:
    if not splits:
        return -math.inf
    _, strengths, _, informations, thin = np.array(splits).T
    # Thin curves have chance gaps, which are faint beside the real ones between the curves.
    strengths = strengths - thin * _OVERSHADOWED * strengths.max().clip(0, 2.3)
    trust = np.minimum(strengths / (np.abs(strengths) + _DOUBT), _MOST_TRUST)
    return float(trust @ (informations + _FALSE_SPLIT * (trust < 0)))
