"""What holds for the algorithms of one kind of model, or for those that take rows in order."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clusterapp
from clusterapp import algorithms
from tests.algorithms.samples import (
    AT_LEAST_ONE,
    ONE_POINT,
    SETTINGS,
    as_if_large,
    assert_same,
    blobs,
    run,
    steps,
)


def each_with(*kinds):
    """The sample of the architecture page is registered only during a test."""
    names = [name for name in algorithms.CLUSTERING if algorithms.find(name).model.kind in kinds]
    return pytest.mark.parametrize("name", names + ["boxes"] * ("nearest_center" in kinds))


with_centers = each_with("nearest_center", "balls")


@with_centers
def test_j_and_the_distances_are_those_of_the_labels(name):
    points = blobs(columns=3)
    result = run(name, points, **SETTINGS[name])
    members = [points[result.labels == each] for each in range(result.n_clusters)]
    assert result.sse == pytest.approx(sum(rows.var(axis=0).sum() * len(rows) for rows in members))
    placed = result.labels >= 0
    gaps = points[placed] - result.centers[result.labels[placed]]
    assert_allclose(result.distances[placed], np.linalg.norm(gaps, axis=1))
    if result.model.radii is not None:
        assert (result.distances[placed] <= result.model.radii[result.labels[placed]]).all()


@with_centers
@pytest.mark.parametrize("columns", [2, 6])
def test_a_timestamp_column_leaves_j_alone(name, columns):
    points = blobs(columns=columns)
    with as_if_large():
        result = run(name, points + np.eye(columns)[0] * 1.7e9, **SETTINGS[name])
    assert result.sse == pytest.approx(run(name, points, **SETTINGS[name]).sse, rel=1e-2)


@with_centers
@pytest.mark.parametrize("points", ONE_POINT.values(), ids=ONE_POINT)
def test_rows_that_are_all_one_point_have_it_for_their_centre(name, points):
    values = SETTINGS[name] | AT_LEAST_ONE.get(name, {})
    for result in (run(name, points, **values), steps(name, points, 100, **values)[-1].result):
        assert_array_equal(result.centers, points[:1])
        assert result.sse == 0


@with_centers
@pytest.mark.parametrize("scale", [1e-150, 1e140])
def test_extreme_scales_give_finite_centres(name, scale):
    with as_if_large():
        result = run(name, blobs(columns=5) * scale, **SETTINGS[name])
    assert np.isfinite([result.sse, *result.centers.ravel()]).all()


@each_with("nearest_center")
def test_a_new_row_goes_to_the_nearest_centre(name):
    result, new = run(name, blobs(), **SETTINGS[name]), blobs(seed=1) + 1e-4
    nearest = np.linalg.norm(new[:, None] - result.centers, axis=2).argmin(axis=1)
    assert_array_equal(result.predict(new), nearest)


@each_with("balls", "density")
def test_a_far_row_joins_no_cluster(name):
    assert run(name, blobs(), **SETTINGS[name]).predict([(99, 99)]).tolist() == [-1]


@each_with("density")
def test_there_are_no_centres_and_noise_is_what_fits_badly(name):
    result = run(name, blobs(), **SETTINGS[name])
    assert (result.centers, result.distances, result.sse) == (None, None, None)
    assert_array_equal(clusterapp.anomalies(blobs(), result).flagged, result.labels < 0)


@pytest.mark.parametrize(
    "name", [n for n in algorithms.CLUSTERING if "order" in algorithms.find(n).parameters.specs()]
)
def test_reverse_order_is_the_reversed_table(name):
    values = SETTINGS[name]
    if "start" in algorithms.find(name).parameters.specs():
        values = values | {"start": "first"}
    backwards = run(name, blobs(), order="reverse", **values)
    assert_array_equal(backwards.labels, run(name, blobs()[::-1], **values).labels[::-1])
    shuffled = [run(name, blobs(), order="shuffle", seed=s, **values) for s in (1, 1, 2)]
    assert_same(shuffled[0], shuffled[1])
    assert not np.array_equal(shuffled[0].centers, shuffled[2].centers)
