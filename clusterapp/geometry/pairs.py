"""The closest pair of centres, again and again as centres move or go, in linear memory."""

import math

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Indices
from clusterapp.distance import L2
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import lean_kernel
from clusterapp.geometry.distance import squared_distance


def nearest_later(centers: Floats) -> tuple[Indices, Floats]:
    """For each centre, the nearest with a higher number, and their squared distance."""
    partners, squares = np.empty(len(centers), np.int64), np.empty(len(centers))
    pool.map_chunks(
        lambda start, stop: _nearest_later(centers, start, stop, squares, partners),
        len(centers),
        pool.chunk_size(centers.size),
    )
    return partners, squares


class ClosePairs:
    """Each centre keeps a lower bound on its distance to those with higher numbers.

    Only the least bound is recomputed, until it proves exact.
    """

    def __init__(self, centers: Floats) -> None:
        self._centers = centers.copy()
        self._partners, self._bounds = nearest_later(self._centers)

    def closest(self) -> tuple[int, int, float]:
        """The two centres, lower first, and their distance: infinite if no pair is left."""
        while True:
            checkpoint()
            first = int(self._bounds.argmin())
            bound = self._bounds[first]
            _nearest_later(self._centers, first, first + 1, self._bounds, self._partners)
            if self._bounds[first] == bound:
                return first, int(self._partners[first]), math.sqrt(bound)

    def remove(self, center: int) -> None:
        self._centers[center] = self._bounds[center] = np.inf

    def move(self, center: int, to: Floats) -> None:
        self._centers[center] = to
        squares = np.square(self._centers[:center] - to).cumsum(axis=1)[:, -1]
        np.minimum(self._bounds[:center], squares, out=self._bounds[:center])
        self._bounds[center] = 0


@lean_kernel
def _nearest_later(
    centers: Floats, start: int, stop: int, bounds: Floats, partners: Indices
) -> None:
    for center in range(start, stop):
        least, partner = np.inf, center
        for other in range(center + 1, len(centers)):
            square = squared_distance(centers, center, centers, other, L2)
            if square < least:
                least, partner = square, other
        bounds[center], partners[center] = least, partner
