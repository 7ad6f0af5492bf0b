import numpy as np
import pytest

from clusterapp.algorithms.knn import ALGORITHM, KnnParameters
from clusterapp.engine.problem import Classes, Problem, as_points
from clusterapp.engine.runner import solve, walk
from clusterapp.engine.shapes import Segment
from clusterapp.errors import InputError

POINTS = as_points([(0, 0), (1, 0), (0, 1), (6, 6), (7, 6), (1, 1), (6, 7)])


def problem(codes):
    return Problem(POINTS, classes=Classes(np.array(codes, np.int32), ("low", "top")))


def test_each_unknown_row_is_a_step_with_its_links_and_vote():
    steps = list(walk(ALGORITHM, problem([0, 0, 0, 1, 1, -1, -1]), KnnParameters(k=3)))
    first, second = steps[1:3]
    assert first.labels.tolist() == [0, 0, 0, 1, 1, 0, -1]
    assert second.caption == (
        "Row 7 has 3 neighbours within 8.4853: 2 for top, 1 for low. The vote goes to top."
    )
    links = [shape.role for shape in second.shapes if isinstance(shape, Segment)]
    assert links == ["accepted", "accepted", "refused"]
    assert steps[-1].labels.tolist() == [0, 0, 0, 1, 1, 0, 1]


def test_with_no_unknown_rows_the_steps_leave_each_row_out():
    steps = list(walk(ALGORITHM, problem([0, 0, 0, 1, 1, 1, 1]), KnnParameters(k=1)))
    assert [step.facts["row"] for step in steps[1:-1]] == list(range(1, 8))
    assert steps[6].caption.endswith("2 for low. The vote goes to low. It is top.")


@pytest.mark.parametrize("budget", [1, 7])
def test_stepping_gives_the_result_of_a_fast_run(budget):
    random = np.random.default_rng(0)
    codes = random.integers(-1, 2, 200).astype(np.int32)
    given = Problem(as_points(random.integers(0, 6, (200, 2))), classes=Classes(codes, ("a", "b")))
    *_, last = walk(ALGORITHM, given, KnnParameters(), budget)
    assert (last.labels == solve(ALGORITHM, given, KnnParameters()).labels).all()


def test_classes_are_needed():
    with pytest.raises(InputError, match="choose a class column"):
        solve(ALGORITHM, Problem(POINTS), KnnParameters())
