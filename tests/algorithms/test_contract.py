"""What holds for every clustering algorithm."""

import copy
import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clusterapp import algorithms
from clusterapp.activity import Activity, Cancelled
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.runner import walk
from clusterapp.errors import InputError, ParameterError
from clusterapp.geometry import pool
from clusterapp.tables.space import NumberEncoder, Space
from tests.algorithms.samples import SETTINGS, A, as_if_large, blobs, essence, run, steps

pytestmark = pytest.mark.parametrize("name", algorithms.CLUSTERING)


def assert_same(first, second):
    for field in ("labels", "centers", "means", "distances", "sse", "n_iter", "stopped"):
        assert_array_equal(getattr(first, field), getattr(second, field), field)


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
    values = SETTINGS[name] | ({"start": "first"} if name == "kmeans" else {})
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
    assert not np.shares_memory(result.centers, points)


def test_the_measures_are_those_of_the_labels(name):
    points = blobs(columns=3)
    result = run(name, points, **SETTINGS[name])
    members = [points[result.labels == each] for each in range(result.n_clusters)]
    assert result.labels.dtype == np.int32
    assert result.sizes.tolist() == [len(rows) for rows in members]
    assert_allclose(result.means, [rows.mean(axis=0) for rows in members])
    assert result.sse == pytest.approx(sum(rows.var(axis=0).sum() * len(rows) for rows in members))
    placed = result.labels >= 0
    gaps = points[placed] - result.centers[result.labels[placed]]
    assert_allclose(result.distances[placed], np.linalg.norm(gaps, axis=1))
    if result.model.radii is not None:
        assert (result.distances[placed] <= result.model.radii[result.labels[placed]]).all()
    if name != "threshold":
        assert_array_equal(result.predict(points), result.labels)


@pytest.mark.parametrize("columns", [2, 6])
def test_a_timestamp_column_changes_nothing(name, columns):
    points = blobs(columns=columns)
    shifted = points + np.eye(columns)[0] * 1.7e9
    plain = run(name, points, **SETTINGS[name])
    assert_array_equal(run(name, shifted, **SETTINGS[name]).labels, plain.labels)
    with as_if_large():
        result = run(name, shifted, **SETTINGS[name])
    assert result.sse == pytest.approx(run(name, points, **SETTINGS[name]).sse, rel=1e-2)


def test_reverse_order_is_the_reversed_table(name):
    values = SETTINGS[name]
    if "start" in algorithms.find(name).parameters.specs():
        values = values | {"start": "first"}
    backwards = run(name, blobs(), order="reverse", **values)
    assert_array_equal(backwards.labels, run(name, blobs()[::-1], **values).labels[::-1])
    shuffled = [run(name, blobs(), order="shuffle", seed=s, **values) for s in (1, 1, 2)]
    assert_same(shuffled[0], shuffled[1])
    assert not np.array_equal(shuffled[0].centers, shuffled[2].centers)


@pytest.mark.parametrize(
    "points",
    [[[3.0, 4.0]], np.full((700, 3), 0.1), np.full((9, 1), 1e145), np.zeros((5, 40))],
    ids=["one row", "identical", "huge", "wide"],
)
def test_rows_that_are_all_one_point_make_one_cluster(name, points):
    values = SETTINGS[name] | {"kmeans": {"k": 1}, "pulsar": {"n_min": 1}}.get(name, {})
    for result in (run(name, points, **values), steps(name, points, 100, **values)[-1].result):
        assert result.sizes.tolist() == [len(points)]
        assert_array_equal(result.centers, points[:1])
        assert result.sse == 0


@pytest.mark.parametrize("scale", [1e-150, 1e140])
def test_extreme_scales_give_finite_results(name, scale):
    with as_if_large():
        result = run(name, blobs(columns=5) * scale, **SETTINGS[name])
    assert np.isfinite([result.sse, *result.centers.ravel()]).all()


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
        assert -1 <= step.labels.min() <= step.labels.max() < len(step.centers)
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
    assert {"order", "seed", "max_clusters"} <= set(specs)
