"""A rough partition of a small sample into any number of groups, each in about a millisecond."""

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.analysis.groups import cluster_sizes, moments
from clusterapp.arrays import Floats, Labels


def relative_distances(points: Floats, centers: Floats) -> Floats:
    """(points, centers) squared distances less the point's own square. Needs centred points."""
    squared = points @ (-2 * centers.T)
    squared += np.einsum("ij,ij->i", centers, centers)
    return squared


def polish(points: Floats, centers: Floats, rounds: int) -> Labels:
    """The groups after some rounds of Lloyd's iteration, on centred points."""
    labels = relative_distances(points, centers).argmin(axis=1).astype(np.int32)
    for _ in range(rounds):
        shape = moments(points, labels)
        moved = relative_distances(points, shape.means[shape.sizes > 0]).argmin(axis=1)
        if np.array_equal(moved, labels):
            break
        labels = moved.astype(np.int32)
    return labels


class Sketch:
    """Many small k-means clusters, merged by Ward's linkage: a good start for every count."""

    def __init__(self, points: Floats, cells: int) -> None:
        self._points = points - np.median(points, axis=0)
        labels = polish(self._points, _kmeans_plus_plus(self._points, cells), rounds=1)
        shape = moments(self._points, labels)
        held = shape.sizes > 0
        self._levels = _ward_levels(shape.means[held], shape.sizes[held].astype(np.float64))

    @property
    def most(self) -> int:
        """The largest number of groups on offer."""
        return len(self._levels)

    def labels(self, groups: int, rounds: int = 2) -> Labels:
        labels = polish(self._points, self._levels[-min(groups, self.most)], rounds)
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


def _ward_levels(means: Floats, weights: Floats) -> list[Floats]:
    """The means left after each join of the two groups whose union adds least to J."""
    alive = np.ones(len(means), bool)

    def costs_of(group: int) -> Floats:
        gaps = means - means[group]
        costs = np.einsum("ij,ij->i", gaps, gaps) / (1 / weights + 1 / weights[group])
        costs[~alive] = costs[group] = np.inf
        return costs

    costs = np.array([costs_of(group) for group in range(len(means))])
    levels = [means[alive]]
    for _ in range(len(means) - 1):
        checkpoint()
        kept, gone = divmod(int(costs.argmin()), len(means))
        weights[kept] += weights[gone]
        means[kept] += (means[gone] - means[kept]) * (weights[gone] / weights[kept])
        alive[gone] = False
        costs[gone] = costs[:, gone] = np.inf
        costs[kept] = costs[:, kept] = costs_of(kept)
        levels.append(means[alive])
    return levels
