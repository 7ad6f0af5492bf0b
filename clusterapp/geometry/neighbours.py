"""Exact k nearest neighbours, with all that tie with the last one.

A *site* is a distinct row, and its weight is the number of rows equal to it. With few columns the
sites are in a k-d tree; with many they are scanned, skipping those that a float32 bound rules out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Indices
from clusterapp.distance import L2, Norm
from clusterapp.geometry.compiler import kernel
from clusterapp.geometry.duplicates import duplicates
from clusterapp.geometry.neighbour_scans import LEAF, search

_TREE_COLUMNS = 12
"""With more columns a tree rules out little, and a matrix product screens the sites instead."""
_SCREEN_QUERIES = 32
_SERIAL_PRODUCT = 1 << 18
"""BLAS does a product this small on the calling thread, and so does not compete with the pool."""
_NO_SCREEN = np.empty((0, 0), np.float32), 1.0, np.empty(0)


class NearestSites(NamedTuple):
    """Query q's neighbours are `sites[starts[q]:starts[q + 1]]`, nearest first."""

    starts: Indices
    sites: Indices
    squared: Floats
    """Squared distances; those that tie are exactly equal."""


class Sites:
    """The distinct rows of some points, indexed for search. They are numbered in tree order."""

    def __init__(self, points: Floats, norm: Norm = L2) -> None:
        firsts, site_of = duplicates(points)
        self.points = points[firsts]
        order = np.arange(len(firsts))
        self._norm, self._wide = norm, points.shape[1] > _TREE_COLUMNS
        # The screen's bounds are Euclidean, and lie too far below Manhattan distances to help.
        self._screened = self._wide and norm is L2
        depth = 0 if self._screened else ((len(firsts) - 1) // LEAF).bit_length()
        self._boxes = np.empty((2 << depth, 2, points.shape[1]))
        for level in range(depth + 1):
            checkpoint()
            _split(self.points, order, self._boxes, level, level < depth)
        numbers = np.empty_like(order)
        numbers[order] = np.arange(len(order))
        self.of_row: Indices = numbers[site_of]
        self.weights: Indices = np.bincount(self.of_row)
        self._columns = np.ascontiguousarray(self.points[: 0 if self._screened else None].T)
        self._screen = _Screen(self.points) if self._screened else None

    @property
    def batch(self) -> int:
        """How many queries one search should be given at most, to bound its memory."""
        return _SCREEN_QUERIES if self._wide else 1024

    def search(self, queries: Floats, need: int) -> NearestSites:
        """For each query, the nearest sites that weigh `need` together, and those that tie."""
        index = (self.points, self._columns, self.weights, self._boxes)
        need = min(need, len(self.of_row))
        screened = self._screen.apply(queries, need) if self._screen else _NO_SCREEN
        return NearestSites(
            *search(*index, np.array(queries, order="C"), *screened, need, self._norm)
        )


class _Screen:
    """Lower bounds on squared distances, from one single-precision matrix product."""

    def __init__(self, sites: Floats) -> None:
        self._middle = np.median(sites[:: 1 + len(sites) // 1000], axis=0)
        self._unit = max(float(np.abs(sites - self._middle).max()), 1e-140)
        self._slack = 1 - 4 * (sites.shape[1] + 8) * float(np.finfo(np.float32).eps)
        self._total = len(sites)
        extended = self._extend(sites, -2.0, -1)
        width = extended.shape[1]
        tile = max(16, _SERIAL_PRODUCT // (_SCREEN_QUERIES * width) // 16 * 16)
        padded = np.pad(extended, ((0, -len(sites) % tile), (0, 0)))
        self._tiles = np.ascontiguousarray(padded.reshape(-1, tile, width).transpose(0, 2, 1))

    def apply(self, queries: Floats, need: int) -> tuple[NDArray[np.float32], float, Floats]:
        """(queries, padded sites) bounds, their unit, and a guess at each query's reach."""
        bounds = np.empty((len(queries), len(self._tiles), self._tiles.shape[2]), np.float32)
        with np.errstate(under="ignore"):
            np.matmul(self._extend(queries, 1.0, -2), self._tiles, out=bounds.transpose(1, 0, 2))
        flat, guesses = bounds.reshape(len(queries), -1), np.full(len(queries), np.inf)
        if rounds := self._total // (stripes := 4 * need + 64):
            # The nearest sites mostly lie in different stripes, so these minima rank like them.
            least = flat[:, : rounds * stripes].reshape(-1, rounds, stripes).min(axis=1)
            guesses[:] = 1.002 * np.partition(least, need - 1, axis=1)[:, need - 1]
        with np.errstate(over="ignore"):
            return flat, self._unit**2, guesses * self._unit**2

    def _extend(self, points: Floats, factor: float, norm_column: int) -> NDArray[np.float32]:
        # Clipping keeps single precision from overflowing, and only shortens distances.
        scaled = np.clip((points - self._middle) / self._unit, -1e9, 1e9)
        extended = np.ones((len(points), points.shape[1] + 2), np.float32)
        extended[:, :-2] = factor * scaled
        extended[:, norm_column] = self._slack * np.einsum("ij,ij->i", scaled, scaled) - 1e-30
        return extended


@kernel
def _split(sites: Floats, order: Indices, boxes: Floats, level: int, halve: bool) -> None:
    """Box each node of a level, and halve it at the median of its widest column (quickselect).

    Node 1 is the root, node i has children 2i and 2i+1, and a level shares the sites evenly.
    """
    total, width = sites.shape
    for place in range(1 << level):
        low, high = (place * total) >> level, (((place + 1) * total) >> level) - 1
        node = (1 << level) + place
        widest, span = 0, -1.0
        for j in range(width):
            least, most = np.inf, -np.inf
            for i in range(low, high + 1):
                least, most = min(least, sites[i, j]), max(most, sites[i, j])
            boxes[node, 0, j], boxes[node, 1, j] = least, most
            if most - least > span:
                widest, span = j, most - least
        middle = ((2 * place + 1) * total) >> (level + 1)
        while halve and low < high:
            pivot = sites[low + (high * 2654435761 + low) % (high - low + 1), widest]
            left, right = low, high
            while left <= right:
                while sites[left, widest] < pivot:
                    left += 1
                while sites[right, widest] > pivot:
                    right -= 1
                if left <= right:
                    order[left], order[right] = order[right], order[left]
                    for j in range(width):
                        sites[left, j], sites[right, j] = sites[right, j], sites[left, j]
                    left += 1
                    right -= 1
            if right < middle:
                low = left
            if middle < left:
                high = right
