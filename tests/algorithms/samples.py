"""Point sets, settings and ways to run, shared by the algorithms' tests."""

from contextlib import contextmanager

import numpy as np
import pytest

from clusterapp import algorithms
from clusterapp.distance import Distance
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.runner import solve, walk
from clusterapp.geometry import pool, search, tree, ward

A = [(0, 0), (3, 8), (2, 2), (1, 1), (5, 3), (4, 8), (6, 3), (5, 4), (6, 4), (7, 5)]
B = [
    *((0, 0), (1, 0), (0, 1), (1, 1), (2, 1), (1, 2), (2, 2), (3, 2), (6, 6), (7, 6)),
    *((8, 6), (6, 7), (7, 7), (8, 7), (9, 7), (7, 8), (8, 8), (9, 8), (8, 9), (9, 9)),
]
C = [(0, 0), (1, 1), (2, 2), (4, 3), (5, 3), (4, 4), (5, 4), (6, 5)]
D = [(8, 6), (11, 9), (9, 7), (12, 7), (0, 3), (1, 8), (11, 9), (2, 5)]

SETTINGS = {
    "kmeans": {"k": 4},
    "threshold": {"threshold": 3},
    "maximin": {"mu": 0.4},
    "isodata": {"k": 4, "start_clusters": 2, "min_size": 3, "split_sd": 1.2}
    | {"merge_distance": 2.5, "max_merges": 2, "iterations": 8},
    "forel": {"radius": 3},
    "pulsar": {"r_min": 1, "r_max": 4, "n_min": 5, "n_max": 30, "delta": 1, "max_oscillations": 3},
    "sequential": {"start_clusters": 5, "merge_distance": 2, "max_distance": 3},
    "dbscan": {"radius": 0.9, "min_points": 4},
    "hdbscan": {"min_size": 8, "min_points": 4},
    "modes": {"k": 4, "neighbours": 6},
    "hierarchical": {"k": 4},
    "mixture": {"k": 4},
    "boxes": {"side": 3.001},
}
"""Values that suit `blobs`."""
AT_LEAST_ONE = {"pulsar": {"n_min": 1}, "dbscan": {"min_points": 1}} | {
    name: {"k": 1} for name in ("kmeans", "modes", "hierarchical", "mixture")
}
"""What it takes for a single row to make a cluster."""
ONE_POINT = {
    "one row": [[3.0, 4.0]],
    "identical": np.full((700, 3), 0.1),
    "huge": np.full((9, 1), 1e145),
    "wide": np.zeros((5, 40)),
}


def blobs(rows=120, columns=2, seed=0):
    """Multiples of 1/1024, which stay exact when a timestamp is added."""
    rng = np.random.default_rng(seed)
    centers = rng.uniform(-8, 8, (4, columns))
    points = centers[rng.integers(4, size=rows)] + rng.normal(size=(rows, columns))
    return np.round(points * 1024) / 1024


def _task(name, points, values):
    algorithm = algorithms.find(name)
    problem = Problem(as_points(points), distance=values.pop("distance", Distance.EUCLIDEAN))
    return algorithm, problem, algorithm.parameters.build(values)


def run(name, points, **values):
    return solve(*_task(name, points, values))


def steps(name, points, budget=1, **values):
    return list(walk(*_task(name, points, values), budget))


def assert_same(first, second):
    for field in ("labels", "centers", "means", "distances", "sse", "n_iter", "stopped"):
        np.testing.assert_array_equal(getattr(first, field), getattr(second, field), field)


def groups(result):
    """Each cluster's rows, counted from 1."""
    return [(np.flatnonzero(result.labels == c) + 1).tolist() for c in range(result.n_clusters)]


def essence(step):
    return step.caption, step.position, np.asarray(step.centers).tolist(), step.labels.tolist()


@contextmanager
def as_if_large():
    """Send small inputs down the paths of large ones: trees, screening, many chunks, threads."""
    with pytest.MonkeyPatch.context() as patch, pool.threads(2):
        patch.setattr(search, "_TREE_ROWS", 0)
        patch.setattr(search, "_SCREEN_VALUES", 0)
        patch.setattr(tree, "_FLAT_ROWS", 4)
        patch.setattr(tree, "_LEAF_ROWS", 3)
        patch.setattr(tree, "RUN_ROWS", 40)
        patch.setattr(ward, "_SMALL", 1)
        patch.setattr(pool, "_CHUNK_WORK", 500)
        yield
