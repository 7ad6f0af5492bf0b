import sys
from types import ModuleType

import clusterapp
from clusterapp import algorithms
from tests.cli.test_manual import blocks


def test_the_sample_algorithm_works_once_registered(monkeypatch):
    module = ModuleType("clusterapp.algorithms.boxes")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(blocks("architecture.md", "python")[0], vars(module))
    monkeypatch.setattr(algorithms, "CLUSTERING", (*algorithms.CLUSTERING, "boxes"))
    points = [[1, 1], [1.2, 1.1], [1.1, 1.3], [9, 9], [9.1, 9.3], [9.2, 9.1]]
    assert clusterapp.cluster(points, "boxes").labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert next(clusterapp.steps(points, "boxes", side=5)).caption == "The rows fall into 2 boxes."
