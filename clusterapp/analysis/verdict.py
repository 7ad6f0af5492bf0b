"""Whether the clusters are groups in the data, or only the pieces that any algorithm cuts."""

import math
from dataclasses import dataclass
from typing import Literal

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
from clusterapp.analysis.merit import CLEAR_GAP, chance_gap, clearances, narrowed
from clusterapp.analysis.scores import quick_silhouette
from clusterapp.analysis.sketch import Sketch
from clusterapp.arrays import Floats, Labels
from clusterapp.engine.models.base import renumber
from clusterapp.messages import tr, trn

Level = Literal["clear", "weak", "none"]

_HEADLINES = {"clear": tr("Clear groups"), "weak": tr("Weak groups"), "none": tr("No clear groups")}
_ROWS = 1_500
_MOST_GROUPS = 60
_OUTLYING_SHARE = 0.03
_LEAST_MARGIN = 0.035
_BOX_GAP = 1.7
"""The gap between the halves of a uniform box, as `clearances` measures it."""
_DOMINANT_SHARE = 0.75
_CHANCE_SDS = 3.5


@dataclass(frozen=True)
class Verdict:
    level: Level
    reason: str
    silhouette: float = math.nan
    reference: float = math.nan
    """The silhouettes compared: of the sample judged, and of data without groups."""

    @property
    def headline(self) -> str:
        return _HEADLINES[self.level]

    @property
    def text(self) -> str:
        return f"{self.headline}. {self.reason}"


def verdict(points: Floats, labels: Labels) -> Verdict:
    """Judge a clustering against uniform and Gaussian data of the same size and shape."""
    real = without_tiny_clusters(labels)
    sample, groups = _sample_to_judge(points, real) if cluster_count(real) > 1 else (points, real)
    if (clusters := cluster_count(groups)) < 2:
        return Verdict(
            "none",
            tr(
                "This result has fewer than two clusters of any size, so there is nothing to tell"
                " apart. Other parameters may find more."
            ),
        )
    silhouette, gaps = _measures(sample, groups)
    usual, spread = _null_reference(sample, clusters)
    by_chance = usual + _CHANCE_SDS * spread
    sizes = cluster_sizes(groups)
    # A gap is only as certain as its smaller side, so sizes are capped at the second largest.
    lucky = _BOX_GAP + chance_gap(np.minimum(sizes, np.sort(sizes)[-2]), sample.shape[1])
    apart = gaps >= np.maximum(lucky, max(CLEAR_GAP, by_chance[1]))
    share_apart = sizes[apart].sum() / len(groups)
    # One skewed cloud has a high silhouette too, but no thinning between its slices.
    thinning = np.median(gaps[groups]) > usual[1]
    margin = _LEAST_MARGIN + 0.5 / math.sqrt(len(sample))
    above_chance = thinning and silhouette > max(by_chance[0], usual[0] + margin)
    # A cloud with its fringes cut off beats the reference's even slices, and means nothing.
    fringes = sizes.max() > _DOMINANT_SHARE * len(groups) and not apart[sizes.argmax()]
    level: Level
    if share_apart >= 0.7 and silhouette > usual[0]:
        level, reason = "clear", tr("There are gaps between the clusters.")
    elif fringes:
        level = "none"
        reason = tr("Most rows are in one cluster, and the others are its fringes.")
    elif above_chance or share_apart >= 0.25:
        level = "weak"
        reason = (
            tr("Some clusters stand apart, but others run into each other.")
            if apart.any()
            else tr("The clusters are more distinct than slices of noise, but run into each other.")
        )
    elif len(sample) < 10 * clusters and silhouette > usual[0] + _LEAST_MARGIN:
        level = "none"
        reason = trn(
            "With only {n:,} row, this could be chance.",
            "With only {n:,} rows, this could be chance.",
            len(sample),
        )
    elif silhouette > usual[0] + _LEAST_MARGIN and not thinning:
        level = "none"
        reason = tr("The clusters look like slices of one uneven cloud, with no gaps.")
    else:
        level, reason = "none", tr("Slicing noise could give clusters as distinct as these.")
    reference = tr(
        "Data of the same shape without groups gives a silhouette near {silhouette:z.2f}.",
        silhouette=usual[0],
    )
    sentences = [reason, reference]
    if (left_out := np.count_nonzero(real < 0)) >= 0.05 * len(real):
        share = left_out / len(real)
        sentences.append(
            tr("{share:.0%} of the rows are in tiny clusters or in none.", share=share)
        )
    return Verdict(level, " ".join(sentences), silhouette, float(usual[0]))


def _sample_to_judge(points: Floats, labels: Labels) -> tuple[Floats, Labels]:
    """A sample with every row in a cluster: dropping rows would cut gaps into any cloud."""
    rows = np.arange(len(points))
    if cluster_count(labels) > _MOST_GROUPS:
        # A sample would hold too few rows of each, so judge only those near the largest.
        shape = moments(points, labels)
        middle = shape.means[[shape.sizes.argmax()]]
        apart = square_distances(shape.means, middle)[:, 0]
        near = np.zeros(len(apart), bool)
        near[np.argsort(apart, kind="stable")[:_MOST_GROUPS]] = True
        inside, loose = renumber(labels, near), np.flatnonzero(labels < 0)
        among = square_distances(points[loose], middle)[:, 0] <= apart[near].max()
        rows, labels = np.union1d(np.flatnonzero(inside >= 0), loose[among]), inside
    rows = rows[sample_rows(len(rows), _ROWS)]
    sample, labels = narrowed(points[rows]), labels[rows]
    labels = renumber(labels, cluster_sizes(labels) >= 2)
    if len(loose := np.flatnonzero(labels < 0)) and cluster_count(labels):
        squared = square_distances(sample, moments(sample, labels).means)
        nearest = squared.min(axis=1)
        outlying = loose[nearest[loose] > 4 * nearest[labels >= 0].max()]
        labels[loose] = squared[loose].argmin(axis=1)
        most = math.ceil(_OUTLYING_SHARE * len(sample))
        labels[outlying[np.argsort(-nearest[outlying])[:most]]] = -1
    return sample[labels >= 0], labels[labels >= 0]


def _measures(points: Floats, labels: Labels) -> tuple[float, Floats]:
    return quick_silhouette(points, labels, _ROWS // 2), clearances(points, labels)


def _null_reference(points: Floats, clusters: int) -> tuple[Floats, Floats]:
    """The mean and SD of the silhouette and of the typical gap that k-means gets from noise.

    k-means scores about as well on noise as anything does, so it stands in for every algorithm.
    Of the two kinds of noise, the harder one to beat counts.
    """
    rows = len(points)
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    spreads = spreads / spreads[0] if spreads[0] > 0 else np.ones(1)
    random, shape = np.random.default_rng(0), (rows, len(spreads))
    draws = min(max(4000 // rows, 5), 24)
    found = np.empty((2, draws, 2))
    for draw in range(draws):
        for kind, noise in enumerate((random.random(shape), random.standard_normal(shape))):
            checkpoint()
            noise *= spreads
            labels = Sketch(noise, 2 * clusters + 6).labels(clusters, rounds=10)
            silhouette, gaps = _measures(noise, labels)
            found[kind, draw] = silhouette, min(np.median(gaps[labels]), 100.0)
    return found.mean(axis=1).max(axis=0), found.std(axis=1, ddof=1).max(axis=0)
