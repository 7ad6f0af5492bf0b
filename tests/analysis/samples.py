"""Data with known groups, and runs with suggested parameters."""

import numpy as np

from clusterapp import algorithms
from clusterapp.analysis.suggest import suggest
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.runner import solve

VARIANTS = [(name, {}) for name in algorithms.CLUSTERING] + [("maximin", {"rule": "history"})]


def blobs(seed, *, clusters=None, columns=None, rows=None):
    """Unit Gaussians of unequal sizes at least 10 apart, at any scale; sorted for even seeds."""
    random = np.random.default_rng(seed)
    clusters = clusters or int(random.integers(2, 13))
    columns = columns or int(random.integers(2, 11))
    box, centers = 15 * clusters ** (1 / columns), []
    while len(centers) < clusters:
        center, box = random.uniform(0, box, columns), box * 1.002
        if all(np.linalg.norm(center - other) >= 10 for other in centers):
            centers.append(center)
    weights = random.uniform(1, 4, clusters)
    sizes = (weights / weights.sum() * (rows or 60 * clusters)).astype(int)
    labels = np.repeat(np.arange(clusters, dtype=np.int32), sizes)
    if seed % 2:
        random.shuffle(labels)
    points = np.array(centers)[labels] + random.normal(size=(len(labels), columns))
    return as_points(points * 10 ** random.uniform(-6, 9)), labels


def benchmark(shared_data, name):
    table = np.loadtxt(shared_data / "benchmark" / f"{name}.csv", delimiter=",", skiprows=1)
    return as_points(table[:, :-1]), table[:, -1].astype(np.int32)


def setup(name, points, **values):
    algorithm = algorithms.find(name)
    return algorithm, Problem(as_points(points)), algorithm.parameters.build(values)


def run(name, points, **values):
    algorithm, problem, given = setup(name, points, **values)
    return solve(algorithm, problem, suggest(algorithm, problem, given))
