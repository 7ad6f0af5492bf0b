"""Which columns go with others, by the G-test on their cross-tables."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from clusterapp import activity
from clusterapp.arrays import Floats, Labels, Mask
from clusterapp.tables.threads import product

_FALSE_DISCOVERIES = 0.01
_CHANCE = 0.05
_MOST_PARTNERS = 64
_STRONG = 0.5


class Associations(NamedTuple):
    likely: Mask
    """For each column: its closest link with another would seldom arise by chance."""
    real: Mask
    """Chance is no explanation, even with all the pairs that were tried."""
    strong: Mask
    """That link is also as close as a correlation of 0.5."""


def bin_count(rows: int) -> int:
    """As many as leave about five rows in a cell of a cross-table."""
    return int(np.clip(np.sqrt(rows / 5), 2, 8))


def by_size(values: Floats, bins: int) -> Labels:
    """About equally many rows in each bin; -1 for a gap."""
    known = np.sort(values[~np.isnan(values)])
    if not len(known):
        return np.full(len(values), -1, np.int32)
    # By mid-rank, so that a value that most rows have gets a bin to itself.
    ranks = np.searchsorted(known, values) + np.searchsorted(known, values, "right")
    return np.where(np.isnan(values), -1, ranks * bins // (2 * len(known))).astype(np.int32)


def by_frequency(codes: Labels, bins: int) -> Labels:
    """The commonest levels, and one bin for the rest; -1 for a gap."""
    counts = np.bincount(codes[codes >= 0], minlength=1)
    places = np.argsort(np.argsort(-counts, kind="stable")).clip(max=bins - 1)
    return np.append(places, -1).astype(np.int32)[codes]


def associations(binned: Sequence[Labels], tested: int, bins: int) -> Associations:
    """For the first `tested` columns, each against the others."""
    partners = np.unique(np.linspace(0, len(binned) - 1, _MOST_PARTNERS).round().astype(int))
    others = _indicators([binned[place] for place in partners], bins)
    scores, closeness = np.empty((2, tested, len(partners)))
    for start in range(0, tested, _MOST_PARTNERS):
        activity.checkpoint()
        part = slice(start, min(start + _MOST_PARTNERS, tested))
        counts = product(_indicators(binned[part], bins).T, others).astype(np.float64)
        scores[part], closeness[part] = _g_tests(counts.reshape(-1, bins, len(partners), bins))
    scores[partners[partners < tested], np.flatnonzero(partners < tested)] = -np.inf
    real = scores >= _least_score(scores[np.isfinite(scores)])
    likely = real | (scores >= -NormalDist().inv_cdf(_CHANCE / len(partners)))
    strong = real & (closeness >= _STRONG)
    return Associations(*np.any([likely, real, strong], axis=2))


def _indicators(binned: Sequence[Labels], bins: int) -> np.ndarray:
    """Sums of these are whole numbers, and so exact in any order."""
    marks = np.column_stack(binned)[:, :, None] == np.arange(bins)
    return marks.reshape(len(marks), -1).astype(np.float32)


def _g_tests(counts: Floats) -> tuple[Floats, Floats]:
    """Of (column, bin, partner, bin) counts: each pair's normal score, and its correlation."""
    across, down = counts.sum(axis=3, keepdims=True), counts.sum(axis=1, keepdims=True)
    total = down.sum(axis=3, keepdims=True).clip(1)
    ratios = np.divide(counts * total, across * down, out=np.ones(counts.shape), where=counts > 0)
    g = 2 * (counts * np.log(ratios)).sum(axis=(1, 3)).clip(0)
    freedom = ((across > 0).sum(axis=(1, 3)) - 1).clip(0) * ((down > 0).sum(axis=(1, 3)) - 1)
    variance = 2 / (9 * freedom.clip(1))
    # Wilson and Hilferty's cube root makes chi-squared nearly normal.
    scores = (np.cbrt(g / freedom.clip(1)) - 1 + variance) / np.sqrt(variance)
    closeness = np.sqrt(1 - np.exp(-(g - freedom).clip(0) / total[:, 0, :, 0]))
    return np.where(freedom > 0, scores, -np.inf), closeness


def _least_score(scores: Floats) -> float:
    """Benjamini and Hochberg's bound: lenient where many links are real, strict where none is."""
    ordered, least = np.sort(scores), -np.inf
    for _ in range(20):
        if not (passed := len(ordered) - np.searchsorted(ordered, least)):
            return np.inf
        least = -NormalDist().inv_cdf(_FALSE_DISCOVERIES * passed / len(ordered))
    return least
