"""The density of a sample at several scales, and its lowest passes between clusters.

At scale K a row's density is told by the distance to its K-th neighbour. The *pass* between two
clusters is the sparsest place on the densest path from one to the other.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import Norm
from clusterapp.geometry import pool
from clusterapp.geometry.bvh import bvh_of
from clusterapp.geometry.compiler import lean_kernel
from clusterapp.geometry.neighbours import Sites
from clusterapp.geometry.spanning import spanning_tree
from clusterapp.geometry.union_find import root_of, unite

_SCALES = (4, 8, 16, 32, 64, 128)
_NEAR = 8
"""The neighbours to which a row is linked, and which vote on its cluster."""
_FAR, _SHORE = 32, 1.3**2
"""A row faces a gap if, among so many neighbours, one of the other side is nearly as close."""
_MAJORITY = 0.7
_PEAK_SHARE = 0.2
"""A cluster's peak is the density that this share of its rows reach."""
_MOST_REGULAR = 0.3


class Paths(NamedTuple):
    """A spanning tree, from its lowest edge up. It holds the best path between any two rows."""

    edges: Indices
    """Their places among those that it was chosen from."""
    ends: Labels
    levels: Floats

    @classmethod
    def of(cls, ends: Labels, levels: Floats, rows: int) -> "Paths":
        order = np.argsort(levels)
        kept = np.empty(len(order), bool)
        _kruskal(ends, order, np.arange(rows, dtype=np.int32), kept)
        return cls(order[kept], ends[order[kept]], levels[order[kept]])

    def passes(self, labels: Labels, clusters: int) -> Indices:
        """(clusters, clusters) the highest of `ends` on the best path between each two."""
        found = np.zeros((clusters, clusters), np.int64)
        _passes(self.ends, labels, np.arange(clusters), found)
        return found

    def pass_levels(self, labels: Labels, clusters: int) -> Floats:
        return self.levels[self.passes(labels, clusters)]


@dataclass(frozen=True, eq=False)
class Relief:
    """Some clusters in a landscape. The first axis of each array is the scale."""

    sizes: Indices
    peaks: Floats
    """(scales, clusters) squared radii, like `passes`."""
    passes: Floats
    dimensions: Floats
    """(scales, clusters) how the count of rows in a ball grows with its radius."""
    gaps: Floats
    """(clusters, clusters) the longest step on the best path over the radius around it, squared."""
    shores: Indices
    """(clusters, clusters) the rows that face each other across about that step."""


class Landscape:
    """Of at least 12 distinct points."""

    def __init__(self, points: Floats, norm: Norm) -> None:
        self.scales = np.array([scale for scale in _SCALES if 3 * scale <= len(points)])
        self.gap_scale = min(1, len(self.scales) - 1)
        neighbours, squares = _neighbours(points, max(self.scales[-1], _NEAR), norm)
        self._near = np.ascontiguousarray(neighbours[:, : _NEAR + 1])
        self._radii = np.ascontiguousarray(squares.T[self.scales])
        self._orders = np.argsort(self._radii, axis=1)
        self._growths = np.log(self._radii / squares.T[self.scales // 2]) / 2
        self.columns = points.shape[1]

        # The spanning tree bridges the gaps that no neighbour does.
        bridges, lengths = spanning_tree(bvh_of(points), None, norm)
        rows = np.arange(len(points), dtype=np.int32)
        ends = np.vstack(
            [bridges, np.column_stack([rows.repeat(_NEAR), self._near[:, 1:].ravel()])]
        )
        lengths = np.append(lengths, squares[:, 1 : _NEAR + 1])
        spacings = np.sqrt(np.exp(np.log(self._radii[self.gap_scale])[self._near].mean(axis=1)))

        def paths(scale: int, _: int) -> Paths:
            if scale == len(self.scales):
                return Paths.of(
                    ends, lengths / spacings[ends[:, 0]] / spacings[ends[:, 1]], len(rows)
                )
            sparser = np.maximum(self._radii[scale][ends[:, 0]], self._radii[scale][ends[:, 1]])
            return Paths.of(ends, np.maximum(sparser, lengths), len(rows))

        *self._paths, self._gaps = pool.map_chunks(paths, len(self.scales) + 1, 1)
        self.bridges, self._gap_lengths = bridges, lengths[self._gaps.edges]
        self._far, self._far_squares = neighbours[:, :_FAR].copy(), squares[:, :_FAR].copy()
        self.dispersions = self._dispersions()
        """By scale, the variance of counts against that of random rows. Drawn ones have less."""

    def _dispersions(self) -> Floats:
        low, middle, high = np.quantile(self._growths, (0.25, 0.5, 0.75), axis=1)
        # Among random rows, dimension × growth is a sum of exponentials with these means.
        means = [1 / np.arange(scale // 2, scale) for scale in self.scales]
        by_chance = np.array([np.linalg.norm(each) / each.sum() for each in means])
        seen = (high - low) / 1.349 / np.maximum(middle, 1e-12)
        error = 1.5 / np.sqrt(len(self._near))
        return np.minimum.accumulate((seen / by_chance) ** 2 + error).clip(_MOST_REGULAR, 1)

    def filled(self, labels: Labels) -> Labels:
        """With a cluster for every row, since leaving rows out would cut gaps into any cloud."""
        filled = labels.copy()
        if labels.min() < 0:
            _fill(self._paths[self.gap_scale].ends, np.arange(len(labels), dtype=np.int32), filled)
        return filled

    def cut(self, labels: Labels) -> float:
        """The share of the links between neighbours that cross a border."""
        return float(np.mean(labels[self._near[:, 1:]] != labels[:, None]))

    def relief(self, labels: Labels, clusters: int) -> Relief:
        checkpoint()
        voted = labels.copy()  # One stray label deep in a cluster would be a perfect pass.
        _vote(self._near, labels, voted, np.zeros(clusters, np.int32))
        sizes = np.bincount(voted, minlength=clusters)
        peaks, growths = np.full((2, len(self.scales), clusters), np.inf)
        for scale, (order, radii) in enumerate(zip(self._orders, self._radii, strict=True)):
            _peaks(order, radii, voted, np.maximum(_PEAK_SHARE * sizes, 1), peaks[scale])
            growths[scale] = np.bincount(voted, self._growths[scale], clusters)
        dimensions = (np.log(2) * sizes / np.maximum(growths, 1e-12)).clip(1, self.columns)
        passes = np.array([paths.pass_levels(voted, clusters) for paths in self._paths])
        steps = self._gaps.passes(voted, clusters)
        one, other = voted[self._gaps.ends[steps]].transpose(2, 0, 1)
        reaches, shores = np.zeros((clusters, clusters)), np.zeros((clusters, clusters), np.int64)
        reaches[one, other] = reaches[other, one] = _SHORE * self._gap_lengths[steps]
        _count_shores(self._far, self._far_squares, voted, reaches, shores)
        shores = (shores + shores.T)[one, other]
        return Relief(sizes, peaks, passes, dimensions, self._gaps.levels[steps], shores)


def _neighbours(points: Floats, count: int, norm: Norm) -> tuple[Labels, Floats]:
    """(rows, count + 1) each row itself and its nearest, and their squared distances."""
    sites = Sites(points, norm)
    rows = np.argsort(sites.of_row).astype(np.int32)
    neighbours, squares = (
        np.empty((len(rows), count + 1), np.int32),
        np.empty((len(rows), count + 1)),
    )

    def search(start: int, stop: int) -> None:
        found = sites.search(sites.points[start:stop], count + 1)
        first = found.starts[:-1, None] + np.arange(count + 1)
        neighbours[rows[start:stop]] = rows[found.sites[first]]
        squares[rows[start:stop]] = np.maximum(found.squared[first], 1e-200)

    pool.map_chunks(search, len(rows), min(sites.batch, 256))
    return neighbours, squares


@lean_kernel
def _kruskal(ends: Labels, order: Indices, parents: Labels, kept: np.ndarray) -> None:
    for place, edge in enumerate(order):
        kept[place] = unite(parents, ends[edge, 0], ends[edge, 1])


@lean_kernel
def _passes(ends: Labels, labels: Labels, sides: Indices, found: Indices) -> None:
    for edge in range(len(ends)):
        one, other = sides[labels[ends[edge, 0]]], sides[labels[ends[edge, 1]]]
        if one == other:
            continue
        for first in range(len(sides)):
            for second in range(len(sides) * (sides[first] == one)):
                if sides[second] == other:
                    found[first, second] = found[second, first] = edge
        for cluster in range(len(sides)):
            sides[cluster] = one if sides[cluster] == other else sides[cluster]


@lean_kernel
def _fill(ends: Labels, parents: Labels, labels: Labels) -> None:
    """Rows in no cluster take the first one that they are linked to, from the densest link on."""
    for edge in range(len(ends)):
        one, other = root_of(parents, ends[edge, 0]), root_of(parents, ends[edge, 1])
        if labels[one] < 0:
            parents[one] = other
        elif labels[other] < 0:
            parents[other] = one
    for row in range(len(labels)):
        labels[row] = labels[root_of(parents, row)]


@lean_kernel
def _vote(near: Labels, labels: Labels, voted: Labels, tally: Labels) -> None:
    for row in range(len(near)):
        for place in range(near.shape[1]):
            tally[labels[near[row, place]]] += 1
        for place in range(near.shape[1]):
            cluster = labels[near[row, place]]
            if tally[cluster] >= _MAJORITY * near.shape[1]:
                voted[row] = cluster
            tally[cluster] = 0


@lean_kernel
def _peaks(order: Indices, radii: Floats, labels: Labels, wanted: Floats, peaks: Floats) -> None:
    for row in order:
        wanted[labels[row]] -= 1
        if wanted[labels[row]] >= 0:
            peaks[labels[row]] = radii[row]


@lean_kernel
def _count_shores(
    neighbours: Labels, squares: Floats, labels: Labels, reaches: Floats, shores: Indices
) -> None:
    for row in range(len(labels)):
        for place in range(neighbours.shape[1]):
            own, other = labels[row], labels[neighbours[row, place]]
            if other != own:
                shores[own, other] += squares[row, place] <= reaches[own, other]
                break
