"""FOREL and Pulsar."""

import pytest

from clusterapp.errors import ParameterError
from tests.algorithms.samples import SETTINGS, A, groups, run, steps


def test_new_rows_go_to_the_first_ball_that_holds_them():
    result = run("forel", [0, 3], radius=2)
    assert result.predict([2, 2.01, 5, 5.01]).tolist() == [0, 1, 1, -1]


def test_a_ball_holds_its_boundary_however_its_square_rounds():
    assert run("forel", [(0, 0), (2, 3)], radius=13**0.5).n_clusters == 1
    assert run("forel", [(0, 0), (2, 3)], radius=13**0.5 * (1 - 2e-16)).n_clusters == 2


def test_an_empty_ball_keeps_its_held_group():
    given = {"r_min": 0.1, "r_max": 5, "n_min": 1, "n_max": 1, "delta": 9, "max_oscillations": 1}
    taken = steps("pulsar", [0, 2], **given)
    assert "is empty" in taken[1].caption
    assert taken[1].labels.tolist() == [0, 0]
    result = taken[-1].result
    assert groups(result) == [[1, 2]]
    assert result.notes == ("Kept with more than 1 row (n_max): cluster 1.",)


def test_pulsar_may_make_no_cluster():
    result = run("pulsar", A, **SETTINGS["pulsar"] | {"n_min": 11})
    assert (result.centers.shape, result.sse) == ((0, 2), 0)
    assert set(result.labels) == set(result.predict(A)) == {-1}


def test_the_move_limit_is_not_convergence():
    result = run("pulsar", [0], **SETTINGS["pulsar"] | {"delta": 1e-6})
    assert (result.converged, result.n_iter) == (False, 1000)
    assert "limit of 1,000 moves" in result.stopped


@pytest.mark.parametrize("name", ["r_min", "n_min"])
def test_bounds_must_be_in_order(name):
    with pytest.raises(ParameterError, match="must not be above") as raised:
        run("pulsar", A, **SETTINGS["pulsar"] | {name: 99})
    assert raised.value.name == name
