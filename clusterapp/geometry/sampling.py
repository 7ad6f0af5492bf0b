"""Samples of rows that are the same on every call."""

import math

import numpy as np

from clusterapp.arrays import Floats, Indices

_NARROW_LANDMARKS = 10_000
_WIDE_LANDMARKS = (1_500, 4_000)
_LANDMARK_WORK = 2.5e8
"""In many columns a search compares every pair."""


def sample_rows(total: int, size: int, seed: int = 0) -> Indices:
    """At most `size` of `range(total)`, ascending."""
    if total <= size:
        return np.arange(total)
    return np.sort(np.random.default_rng(seed).choice(total, size, replace=False, shuffle=False))


def landmark_rows(points: Floats) -> Indices:
    """As many rows as can all be searched for their neighbours in a moment."""
    rows, columns = points.shape
    fitting = int(math.sqrt(_LANDMARK_WORK / (columns + 8)))
    wide = min(max(fitting, _WIDE_LANDMARKS[0]), _WIDE_LANDMARKS[1])
    return sample_rows(rows, _NARROW_LANDMARKS if columns <= 3 else wide)
