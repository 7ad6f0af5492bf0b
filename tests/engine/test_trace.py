import numpy as np
import pytest

from clusterapp import algorithms
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.runner import solve, walk
from clusterapp.engine.trace import record


def setting(name, rows, **values):
    algorithm = algorithms.find(name)
    problem = Problem(as_points(np.random.default_rng(1).random((rows, 2))))
    return algorithm, problem, algorithm.parameters.build(values)


@pytest.mark.parametrize(
    ("name", "values"),
    [("threshold", {"threshold": 0.04}), ("kmeans", {"k": 7}), ("forel", {"radius": 0.2})],
)
def test_a_trace_gives_back_each_step_in_any_order(name, values):
    given = setting(name, 300, **values)
    trace, steps = record(*given), list(walk(*given))
    assert [step.caption for step in trace] == [step.caption for step in steps]
    for index in np.random.default_rng(0).permutation(len(steps)):
        assert np.array_equal(trace[index].labels, steps[index].labels)


def test_a_trace_thins_out_to_stay_under_its_cap():
    given = setting("threshold", 1000, threshold=0.2)
    trace, steps = record(*given, memory_cap=400_000), list(walk(*given))
    assert trace.is_coarse
    assert trace.nbytes <= 400_000
    for kept, step in zip(trace[:-1], steps[: -1 : trace.stride], strict=True):
        assert kept.caption == step.caption
        assert np.array_equal(kept.labels, step.labels)
    assert np.array_equal(trace[-1].labels, solve(*given).labels)
