"""Whether the clusters are groups in the data, or only the pieces that any algorithm cuts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from clusterapp.algorithms.narration import listed
from clusterapp.analysis.groups import cluster_count, moments, square_distances
from clusterapp.analysis.judge import FEW_ROWS, MOST_CLUSTERS, Judge, Judgement, Split
from clusterapp.arrays import Floats, Labels
from clusterapp.distance import L2, Norm
from clusterapp.messages import tr, trn

Level = Literal["clear", "weak", "none", "unknown"]

_HEADLINES = {
    "clear": tr("Clear groups"),
    "weak": tr("Weak groups"),
    "none": tr("No clear groups"),
    "unknown": tr("Too few rows to judge"),
}
_DEEP = 0.3
"""The density between clear groups is at most this share of that inside them."""
_SURE = 0.15
"""The strength of such a drop, which chance must not come near."""
_CLEAR_SHARE, _WEAK_SHARE = 0.85, 0.25
"""Of the information in the labels, how much must come from deep splits, or from real ones."""
_NEAREST_CLUSTERS = 60


@dataclass(frozen=True)
class Verdict:
    level: Level
    reason: str
    advice: str = ""
    """What to do next."""

    @property
    def headline(self) -> str:
        return _HEADLINES[self.level]

    @property
    def text(self) -> str:
        return f"{self.headline}. {self.reason} {self.advice}".strip()


def verdict(points: Floats, labels: Labels, norm: Norm = L2) -> Verdict:
    if cluster_count(labels) > MOST_CLUSTERS:
        points, labels = _near_the_largest(points, labels)
    judge = Judge(points, norm)
    return verdict_of(judge(labels[judge.rows]))


def verdict_of(judgement: Judgement) -> Verdict:
    if judgement.rows < FEW_ROWS:
        reason = trn(
            "With only {n:,} row, any pattern could be chance.",
            "With only {n:,} rows, any pattern could be chance.",
            judgement.rows,
        )
        return Verdict("unknown", reason, tr("Trust the picture, or add rows."))
    if len(judgement.sizes) < 2:
        return Verdict(
            "none",
            tr(
                "This result has fewer than two clusters of any size, so there is nothing to tell"
                " apart."
            ),
            tr("Try other parameters, or let the algorithm be chosen automatically."),
        )
    splits = judgement.splits
    total = sum(split.information for split in splits)
    real = [split for split in splits if split.strength > 0]
    deep = [split for split in real if split.level <= _DEEP and split.strength >= _SURE]
    if deep and sum(split.information for split in deep) >= _CLEAR_SHARE * total:
        level: Level = "clear"
    elif judgement.real or (real and sum(s.information for s in real) >= _WEAK_SHARE * total):
        level = "weak"
    else:
        level = "none"
    sentences = [_evidence(splits, real)]
    if judgement.left_out >= 0.05:
        share = judgement.left_out
        sentences.append(
            tr("{share:.0%} of the rows are in tiny clusters or in none.", share=share)
        )
    return Verdict(level, " ".join(sentences), _advice(level, len(splits), len(real)))


def _evidence(splits: tuple[Split, ...], real: list[Split]) -> str:
    if not real:
        return tr(
            "Between the clusters the density drops no more than it does by chance, so they are"
            " slices of one cloud."
        )
    highest = max(split.level for split in real)
    level = tr("under 1%") if highest < 0.01 else f"{highest:.0%}"
    if len(real) == len(splits):
        return tr(
            "Wherever the clusters meet, the density drops to {level} of that inside them or"
            " lower.",
            level=level,
        )
    slices = sorted(split.cluster + 1 for split in splits if split.strength <= 0)
    apart = trn(
        "The density drops between {n:,} group, to {level} of that inside it or lower.",
        "The density drops between {n:,} groups, to {level} of that inside them or lower.",
        len(real) + 1,
        level=level,
    )
    touching = trn(
        "Cluster {clusters} runs into a neighbour.",
        "Clusters {clusters} run into their neighbours.",
        len(slices),
        clusters=listed(slices),
    )
    return f"{apart} {touching}"


def _advice(level: Level, splits: int, real: int) -> str:
    if not real:
        return tr(
            "Slices can still be useful segments. For real groups, let the algorithm be chosen"
            " automatically, or try other columns."
        )
    if real < splits:
        return trn(
            "For groups that all stand apart, try {n:,} cluster.",
            "For groups that all stand apart, try {n:,} clusters.",
            real + 1,
        )
    if level == "weak":
        return tr("Rows near a border could go either way, so check the stability.")
    return tr("See the profiles for what sets each apart.")


def _near_the_largest(points: Floats, labels: Labels) -> tuple[Floats, Labels]:
    """A sample of all would hold too few rows of each cluster."""
    shape = moments(points, labels)
    middle = shape.means[[shape.sizes.argmax()]]
    apart = np.where(shape.sizes > 0, square_distances(shape.means, middle)[:, 0], np.inf)
    near = np.argsort(apart, kind="stable")[:_NEAREST_CLUSTERS]
    inside = np.isin(labels, near)
    loose = np.flatnonzero(labels < 0)
    inside[loose] = square_distances(points[loose], middle)[:, 0] <= apart[near].max()
    return (points[inside], labels[inside]) if inside.sum() >= FEW_ROWS else (points, labels)
