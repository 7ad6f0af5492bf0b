"""Which rows are equal."""

import numpy as np
from numpy.typing import NDArray

from clusterapp.arrays import Floats, Indices
from clusterapp.geometry.compiler import inline, kernel
from clusterapp.geometry.distance import frozen

_MINUS_ZERO = np.uint64(1 << 63)


def duplicates(points: Floats) -> tuple[Indices, Indices]:
    """The first row of each distinct point, ascending, and which of those each row equals."""
    return _distinct(frozen(points).view(np.uint64))


@inline
def _plain(bits: np.uint64) -> np.uint64:
    return np.uint64(0) if np.uint64(bits) == _MINUS_ZERO else np.uint64(bits)


@kernel
def _distinct(bits: NDArray[np.uint64]) -> tuple[Indices, Indices]:
    """A hash table of the rows' bit patterns."""
    rows, width = bits.shape
    size = 4
    while size < 2 * rows:
        size *= 2
    slots = np.full(size, -1, np.int32)
    firsts = np.empty(rows, np.int64)
    patterns = np.empty(rows, np.int64)
    total = 0
    for row in range(rows):
        digest = np.uint64(0)
        for j in range(width):
            digest ^= _plain(bits[row, j])
            digest = (digest ^ (digest >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(digest >> np.uint64(32)) & (size - 1)
        while slots[slot] >= 0:
            other, j = firsts[slots[slot]], 0
            while j < width and _plain(bits[other, j]) == _plain(bits[row, j]):
                j += 1
            if j == width:
                break
            slot = (slot + 1) & (size - 1)
        if slots[slot] < 0:
            slots[slot] = total
            firsts[total] = row
            total += 1
        patterns[row] = slots[slot]
    return firsts[:total], patterns
