"""A rough partition of a small sample into any number of groups, each in about a millisecond."""

import numpy as np

from clusterapp.analysis.groups import cluster_sizes, moments
from clusterapp.arrays import Floats, Labels
from clusterapp.geometry.linkage import cut, linkage_of
from clusterapp.geometry.nearest import nearest_labels
from clusterapp.geometry.ward import ward_joins


def relative_distances(points: Floats, centers: Floats) -> Floats:
    """(points, centers) squared distances less the point's own square. Needs centred points."""
    squared = points @ (-2 * centers.T)
    squared += np.einsum("ij,ij->i", centers, centers)
    return squared


def polish(points: Floats, centers: Floats, rounds: int) -> Labels:
    """The groups after some rounds of Lloyd's iteration."""
    labels = nearest_labels(points, centers)
    for _ in range(rounds):
        shape = moments(points, labels)
        moved = nearest_labels(points, shape.means[shape.sizes > 0])
        if np.array_equal(moved, labels):
            break
        labels = moved
    return labels


class Sketch:
    """Many small k-means clusters, merged by Ward's linkage: a good start for every count."""

    def __init__(self, points: Floats, cells: int) -> None:
        self._points = points - np.median(points, axis=0)
        labels = polish(self._points, _kmeans_plus_plus(self._points, cells), rounds=1)
        shape = moments(self._points, labels)
        self._means, self._sizes = (
            shape.means[shape.sizes > 0],
            shape.sizes[shape.sizes > 0].astype(np.float64),
        )
        self.most = len(self._sizes)
        """The largest number of groups on offer."""
        each, joins = np.arange(self.most), ward_joins(self._means, self._sizes)
        self.linkage = linkage_of(each, each, np.zeros(self.most), *joins, stable=True)

    def labels(self, groups: int) -> Labels:
        of_cell = cut(self.linkage, max(self.most - groups, 0))
        sums = np.zeros((of_cell.max() + 1, self._means.shape[1]))
        np.add.at(sums, of_cell, self._means * self._sizes[:, None])
        labels = polish(self._points, sums / np.bincount(of_cell, self._sizes)[:, None], rounds=3)
        return (np.cumsum(cluster_sizes(labels) > 0) - 1).astype(np.int32)[labels]


def _kmeans_plus_plus(points: Floats, wanted: int) -> Floats:
    """Distinct rows, each drawn with a chance that grows with its distance from those before."""
    columns = np.ascontiguousarray(points.T)
    seeds, nearest = [0], np.full(len(points), np.inf)
    for draw in np.random.default_rng(0).random(wanted - 1):
        gaps = columns - points[seeds[-1], :, None]
        np.minimum(nearest, np.einsum("ij,ij->j", gaps, gaps), out=nearest)
        running = nearest.cumsum()
        if running[-1] == 0:
            break
        seeds.append(int(running.searchsorted(draw * running[-1])))
    return points[seeds]
