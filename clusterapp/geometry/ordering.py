"""The order in which rows are taken."""

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Labels
from clusterapp.geometry.compiler import lean_kernel

_AT_ONCE = 1 << 18


def row_order(count: int, order: str, seed: int) -> Labels:
    """`order` is "file", "reverse" or "shuffle"."""
    if order == "reverse":
        return np.arange(count - 1, -1, -1, dtype=np.int32)
    rows = np.arange(count, dtype=np.int32)
    if order == "shuffle":
        # NumPy's own shuffle of ten million rows could not be stopped in time.
        rng = np.random.default_rng(seed)
        for start in range(0, count, _AT_ONCE):
            checkpoint()
            _shuffle_front(rows[start:], rng.random(min(_AT_ONCE, count - start)))
    return rows


@lean_kernel
def _shuffle_front(rows: Labels, chances: Floats) -> None:
    """The first steps of Fisher and Yates's shuffle."""
    for index in range(len(chances)):
        other = index + int(chances[index] * (len(rows) - index))
        rows[index], rows[other] = rows[other], rows[index]
