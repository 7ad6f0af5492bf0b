"""The search for the best number of clusters among the cuts of a tree."""

from collections.abc import Callable, Iterable

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats
from clusterapp.geometry.linkage import HEIGHT

_LEAPS = 4
_CLIMBS = 6


def ranked_counts(
    score_of: Callable[[int], float], linkage: Floats, usual: Iterable[int], most: int
) -> dict[int, float]:
    """The scores of the `usual` counts, of those that the tree hints at, and of some near the best.

    They come from the best down.
    """
    scores: dict[int, float] = {}

    def score(count: int) -> float:
        if count not in scores:
            checkpoint()
            scores[count] = score_of(count)
        return scores[count]

    count = max([*(min(each, most) for each in usual), *_at_leaps(linkage, most)], key=score)
    stride = max(1, count // 12)
    for _ in range(_CLIMBS):
        around = [c for c in (count, count - stride, count + stride) if min(2, most) <= c <= most]
        if (best := max(around, key=score)) == count and not (stride := stride // 2):
            break
        count = best
    return dict(sorted(scores.items(), key=lambda each: -each[1]))


def _at_leaps(linkage: Floats, most: int) -> list[int]:
    """The counts at which the heights leap most, allowing for the larger leaps of the top few."""
    heights = np.append(linkage[::-1, HEIGHT][:most], 0.0)[:most]
    with np.errstate(divide="ignore", invalid="ignore"):
        leaps = np.nan_to_num(np.log(heights[:-1] / heights[1:]) * np.sqrt(np.arange(2, most + 1)))
    return (2 + np.argsort(-leaps, kind="stable")[:_LEAPS]).tolist()
