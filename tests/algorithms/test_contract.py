"""What holds for every clustering algorithm."""

import copy
import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clusterapp
from clusterapp import algorithms
from clusterapp.activity import Activity, Cancelled
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.runner import walk
from clusterapp.errors import InputError, ParameterError
from clusterapp.geometry import pool
from clusterapp.tables.space import NumberEncoder, Space
from tests.algorithms.samples import (
    AT_LEAST_ONE,
    ONE_POINT,
    SETTINGS,
    A,
    as_if_large,
    assert_same,
    blobs,
    essence,
    run,
    steps,
)

pytestmark = pytest.mark.parametrize("name", [*algorithms.CLUSTERING, "boxes"])


@pytest.mark.parametrize("budget", [1, 7, 10**9])
def test_stepping_gives_the_result_of_a_fast_run(name, budget):
    last = steps(name, blobs(), budget, **SETTINGS[name])[-1]
    assert_same(last.result, run(name, blobs(), **SETTINGS[name]))


@pytest.mark.parametrize("columns", [2, 9])
def test_threads_change_nothing(name, columns):
    points = np.random.default_rng(1).normal(size=(300, columns)) * 4 / columns**0.5
    with as_if_large():
        several = run(name, points, **SETTINGS[name])
        with pool.threads(1):
            assert_same(several, run(name, points, **SETTINGS[name]))


def test_steps_are_the_same_on_the_fast_paths(name):
    # The search of k-means may number its clusters otherwise, and a mixture starts from it.
    values = SETTINGS[name] | {"kmeans": {"start": "first"}, "mixture": {"k": 1}}.get(name, {})
    plain = steps(name, blobs(60), **values)
    with as_if_large():
        fast = steps(name, blobs(60), **values)
    assert list(map(essence, fast)) == list(map(essence, plain))


def test_the_input_is_untouched_and_unshared(name):
    points = blobs()
    with as_if_large():
        result = run(name, points, **SETTINGS[name])
    assert_array_equal(points, blobs())
    assert points.flags.writeable
    assert not np.shares_memory(result.model.points, points)


def test_the_measures_are_those_of_the_labels(name):
    points = blobs(columns=3)
    result = run(name, points, **SETTINGS[name])
    members = [points[result.labels == each] for each in range(result.n_clusters)]
    assert result.labels.dtype == np.int32
    assert result.sizes.tolist() == [len(rows) for rows in members]
    assert_allclose(result.means, [rows.mean(axis=0) for rows in members])
    if not result.model.caveat:
        assert_array_equal(result.predict(points), result.labels)


@pytest.mark.parametrize("columns", [2, 6])
def test_a_timestamp_column_changes_nothing(name, columns):
    points = blobs(columns=columns)
    shifted = points + np.eye(columns)[0] * 1.7e9
    plain = run(name, points, **SETTINGS[name])
    assert_array_equal(run(name, shifted, **SETTINGS[name]).labels, plain.labels)


@pytest.mark.parametrize("points", ONE_POINT.values(), ids=ONE_POINT)
def test_rows_that_are_all_one_point_make_one_cluster(name, points):
    values = SETTINGS[name] | AT_LEAST_ONE.get(name, {})
    for result in (run(name, points, **values), steps(name, points, 100, **values)[-1].result):
        assert result.sizes.tolist() == [len(points)]


@pytest.mark.parametrize("scale", [1e-150, 1e140])
def test_extreme_scales_give_finite_results(name, scale):
    with as_if_large():
        result = run(name, blobs(columns=5) * scale, **SETTINGS[name])
    assert np.isfinite([*result.means.ravel(), *result.model.points.ravel()]).all()


def test_the_cluster_limit_names_a_parameter(name):
    with pytest.raises(ParameterError, match="max_clusters") as raised:
        run(name, blobs(), **SETTINGS[name], max_clusters=2)
    assert raised.value.name in SETTINGS[name]
    assert raised.value.name in str(raised.value)


def test_predict_refuses_other_columns(name):
    with pytest.raises(InputError, match="3 columns"):
        run(name, blobs(), **SETTINGS[name]).predict(np.zeros((2, 3)))


def test_cancelling_stops_a_run_at_any_point(name):
    class Countdown(Activity):
        checks = 0

        def __getattribute__(self, field):
            if field != "cancelled":
                return super().__getattribute__(field)
            self.checks += 1
            return self.checks > allowed

    allowed = np.inf
    with as_if_large(), pool.threads(1):
        with (whole := Countdown()).current():
            run(name, blobs(), **SETTINGS[name])
        assert whole.checks > 10
        for allowed in range(0, whole.checks // 2, whole.checks // 10):  # noqa: B007
            with Countdown().current(), pytest.raises(Cancelled):
                run(name, blobs(), **SETTINGS[name])


@pytest.mark.parametrize("points", [A, blobs(), blobs(40, 1), blobs(200, 6)], ids=len)
def test_steps_are_well_formed_and_stay_as_they_were(name, points):
    algorithm = algorithms.find(name)
    problem = Problem(as_points(points))
    taken, copies = [], []
    for step in walk(algorithm, problem, algorithm.parameters.build(SETTINGS[name])):
        taken.append(step)
        copies.append(copy.deepcopy(replace(step, result=None)))
    for step, then in zip(taken[:-1], copies, strict=False):
        assert essence(step) == essence(then)
        assert [shape.at.tolist() for shape in step.shapes] == [s.at.tolist() for s in then.shapes]
        assert 0 <= step.line < len(algorithm.rule)
        assert step.caption.endswith(".") and "nan" not in step.caption
        assert step.labels.dtype == np.int32 and step.labels.shape == (len(points),)
        assert -1 <= step.labels.min() <= step.labels.max() < step.n_clusters
        assert len(step.shapes) <= 40
        assert all(shape.at.shape == problem.points[0].shape for shape in step.shapes)
        json.dumps([dict(step.facts), dict(step.curve), step.progress, step.position])


def test_steps_speak_in_the_users_rows_and_units(name):
    algorithm = algorithms.find(name)
    problem = Problem(
        as_points(A),
        np.arange(500, 510),
        ("mass", "age"),
        Space(tuple(NumberEncoder((n,)) for n in ("mass", "age")), np.full(2, 7000), np.ones(2)),
    )
    values = SETTINGS[name] | ({"n_min": 2} if name == "pulsar" else {})
    text = " ".join(s.caption for s in walk(algorithm, problem, algorithm.parameters(**values)))
    assert "ow 50" in text or "ows 50" in text
    assert "(700" in text or "along mass" in text or "along age" in text


def test_the_declaration_is_complete(name):
    algorithm = algorithms.find(name)
    specs = algorithm.parameters.specs()
    assert 3 <= len(algorithm.rule) <= 6
    assert specs[algorithm.main_parameter].numeric
    assert set(algorithm.parameters().missing) == set(SETTINGS[name])
    assert "max_clusters" in specs and ("order" not in specs or "seed" in specs)
    assert isinstance(run(name, blobs(), **SETTINGS[name]).model, algorithm.model)


def test_values_are_suggested_for_whatever_is_left_out(name):
    points = [[1, 1], [1.2, 1.1], [1.1, 1.3], [9, 9], [9.1, 9.3], [9.2, 9.1]]
    assert clusterapp.cluster(points, name).labels.tolist() in (
        [0] * 3 + [1] * 3,
        [1] * 3 + [0] * 3,
    )
