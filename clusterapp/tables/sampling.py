"""The rows that decisions about a large table are made on."""

from functools import lru_cache

import numpy as np

from clusterapp.arrays import Floats, Indices, Mask

SAMPLE_ROWS = 5_000


@lru_cache(8)
def sample_places(size: int, most: int = SAMPLE_ROWS) -> Indices:
    """Ascending, and always the same: one from each of `most` equal stretches."""
    if size <= most:
        return np.arange(size)
    edges = np.arange(most + 1) * size // most
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def included_sample(excluded: Mask, most: int = SAMPLE_ROWS) -> Indices:
    if not excluded.any():
        return sample_places(len(excluded), most)
    rows = np.flatnonzero(~excluded)
    return rows[sample_places(len(rows), most)]


def sorted_numbers(values: Floats) -> Floats:
    """Without the gaps."""
    ordered = np.sort(values)
    return ordered[: np.searchsorted(ordered, np.nan)]


def distinct(ordered: Floats) -> Floats:
    return ordered[np.append(True, ordered[1:] != ordered[:-1])] if len(ordered) else ordered
