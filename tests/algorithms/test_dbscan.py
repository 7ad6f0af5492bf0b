"""DBSCAN against its rule and against scikit-learn, and on shapes that have no centre."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_circles, make_moons

import clusterapp
from tests.algorithms import literal
from tests.algorithms.samples import A, as_if_large, groups, run


def test_the_worked_example():
    result = run("dbscan", A, radius=1.5, min_points=3)
    assert groups(result) == [[1, 3, 4], [5, 7, 8, 9, 10]]
    assert (np.flatnonzero(result.details["core"]) + 1).tolist() == [4, 5, 7, 8, 9]
    assert (result.centers, result.distances, result.sse) == (None, None, None)


@given(
    st.integers(0, 10**6),
    st.integers(1, 150),
    st.integers(1, 4),
    st.sampled_from([0, 1, 2**0.5, 2, 3.5, 100]),
    st.integers(1, 9),
)
def test_it_follows_the_literal_rule_on_grids_full_of_ties(seed, rows, columns, radius, least):
    points = np.random.default_rng(seed).integers(0, 14, (rows, columns)).astype(float)
    expected = literal.dbscan(points, radius, least)
    assert run("dbscan", points, radius=radius, min_points=least).labels.tolist() == expected
    with as_if_large():
        result = run("dbscan", points, radius=radius, min_points=least)
        assert result.labels.tolist() == result.predict(points).tolist() == expected


@pytest.mark.parametrize(("columns", "radius"), [(2, 0.04), (5, 0.6)])
def test_cores_and_noise_are_those_of_scikit_learn(columns, radius):
    points = np.random.default_rng(0).normal(size=(20_000, columns))
    ours, theirs = run("dbscan", points, radius=radius, min_points=8), DBSCAN(radius, min_samples=8)
    labels = theirs.fit_predict(points)
    assert (
        np.flatnonzero(core := ours.details["core"]).tolist()
        == theirs.core_sample_indices_.tolist()
    )
    assert np.array_equal(ours.labels < 0, labels < 0)
    assert clusterapp.adjusted_rand(ours.labels[core], labels[core]) == 1


@pytest.mark.parametrize(
    "shape",
    [
        make_moons(600, noise=0.05, random_state=0),
        make_circles(900, noise=0.04, factor=0.4, random_state=0),
    ],
    ids=["moons", "rings"],
)
def test_suggested_values_find_shapes_and_the_model_predicts_them(shape):
    points, truth = shape
    result = clusterapp.cluster(points, "dbscan")
    assert clusterapp.adjusted_rand(result.labels, truth) > 0.97
    assert np.array_equal(result.predict(points), result.labels)
    assert np.array_equal(clusterapp.anomalies(points, result).flagged, result.labels < 0)


def test_when_all_is_noise_no_new_row_joins_a_cluster():
    result = run("dbscan", A, radius=0.5, min_points=2)
    assert (result.n_clusters, result.predict(A).tolist()) == (0, [-1] * 10)
    assert not clusterapp.anomalies(A, result).scored
