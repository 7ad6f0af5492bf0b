"""Manhattan distance, against the literal rules and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_samples, silhouette_score
from sklearn.neighbors import KNeighborsClassifier

from clusterapp import algorithms, anomalies
from clusterapp.analysis import suggest as suggesting
from clusterapp.analysis.classification import classify
from clusterapp.analysis.cluster_count import find_clusters
from clusterapp.analysis.profiles import center_distances
from clusterapp.analysis.scores import adjusted_rand, silhouette
from clusterapp.analysis.stability import stability
from clusterapp.analysis.sweep import sweep
from clusterapp.distance import L1, Distance
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.runner import solve
from clusterapp.errors import InputError
from tests.algorithms import literal
from tests.algorithms.samples import SETTINGS, A, assert_same, blobs, run, steps
from tests.algorithms.test_literal import check, make, tables

MANHATTAN = Distance.MANHATTAN
ABLE = ["threshold", "maximin", "dbscan"]
lengths = st.sampled_from([0, 0.3, 1, 2, 3, 5, 7.3, 15])


def task(name, points, **values):
    algorithm = algorithms.find(name)
    problem = Problem(as_points(points), distance=MANHATTAN)
    return algorithm, problem, algorithm.parameters.build(values)


@given(tables, lengths)
def test_threshold(points, threshold):
    expected = literal.threshold(points, threshold, literal.manhattan)
    check("threshold", points, expected, threshold=threshold, distance=MANHATTAN)


@given(
    tables,
    st.sampled_from([0.07, 0.21, 0.37, 0.61]),
    st.sampled_from(["pairwise", "history"]),
    st.sampled_from(["farthest", "first"]),
)
def test_maximin(points, mu, rule, start):
    expected = literal.maximin(points, mu, rule, start, apart=literal.manhattan)
    values = {"mu": mu, "rule": rule, "start": start, "distance": MANHATTAN}
    check("maximin", points, expected, **values)
    assert_array_equal(run("maximin", points, **values).predict(points), expected)


@given(tables, lengths, st.integers(1, 9))
def test_dbscan(points, radius, least):
    expected = literal.dbscan(points, radius, least, literal.manhattan)
    values = {"radius": radius, "min_points": least, "distance": MANHATTAN}
    check("dbscan", points, expected, **values)
    result = run("dbscan", points, **values)
    assert_array_equal(result.predict(points), expected)
    if result.n_clusters:
        assert_array_equal(anomalies(points, result).flagged, result.labels < 0)


@pytest.mark.parametrize("kind", ["grid", "normal", "timestamps", "duplicates"])
@pytest.mark.parametrize("columns", [1, 2, 7, 18])
@pytest.mark.parametrize("k", [1, 4, 30])
def test_knn(kind, columns, k):
    points = make(kind, 400, columns, k)
    codes = np.random.default_rng(0).integers(0, 3, 350)
    known, new = points[:350], points[350:]
    knn = classify(Problem(as_points(known), distance=MANHATTAN), codes, k)
    for point, predicted in zip(new, knn.predict(new), strict=True):
        voters, winner = literal.knn(known, codes, point, k, literal.manhattan)
        near = knn.neighbourhood(point)
        assert (sorted(near.rows), near.winner, predicted) == (voters.tolist(), winner, winner)
        assert_allclose(near.distances, literal.manhattan(known[near.rows], point))


@pytest.mark.parametrize(("columns", "radius"), [(2, 0.05), (5, 1.1)])
def test_scikit_learn_agrees(columns, radius):
    random = np.random.default_rng(0)
    points = random.normal(size=(12_000, columns))
    ours = run("dbscan", points, radius=radius, min_points=8, distance=MANHATTAN)
    theirs = DBSCAN(radius, min_samples=8, metric="manhattan").fit(points)
    assert_array_equal(np.flatnonzero(core := ours.details["core"]), theirs.core_sample_indices_)
    assert_array_equal(ours.labels < 0, theirs.labels_ < 0)
    assert adjusted_rand(ours.labels[core], theirs.labels_[core]) == 1

    codes, new = random.integers(0, 3, len(points)), random.normal(size=(500, columns))
    knn = classify(Problem(as_points(points), distance=MANHATTAN), codes, 9)
    peer = KNeighborsClassifier(9, metric="manhattan").fit(points, codes)
    assert_allclose(knn.probabilities(new), peer.predict_proba(new))

    labels = run("maximin", some := points[:900], mu=0.3, distance=MANHATTAN).labels
    expected = silhouette_samples(some, labels, metric="manhattan")
    assert_allclose(silhouette(some, labels, L1), expected, atol=1e-12)


def test_distances_are_manhattan_and_j_stays_euclidean():
    result = run("threshold", points := blobs(), threshold=5, distance=MANHATTAN)
    expected = np.abs(points - result.centers[result.labels]).sum(axis=1)
    assert_array_equal(result.distances, expected)
    assert_array_equal(result.model.describe(points, result.labels).measures["distance"], expected)
    assert result.sse == pytest.approx(((points - result.means[result.labels]) ** 2).sum())
    between = center_distances(result.centers, result.sizes, MANHATTAN).matrix
    assert_allclose(between, cdist(result.centers, result.centers, "cityblock"))


def test_j_is_euclidean_where_the_centre_is_the_mean():
    assert run("threshold", [(0, 0), (1, 1), (-1, -1)], threshold=2, distance=MANHATTAN).sse == 4


@pytest.mark.parametrize("name", ABLE)
def test_stepping_gives_the_result_of_a_fast_run(name):
    values = SETTINGS[name] | {"distance": MANHATTAN}
    assert_same(steps(name, blobs(), **values)[-1].result, run(name, blobs(), **values))


def test_steps_give_manhattan_figures():
    assert steps("threshold", A, threshold=3, distance=MANHATTAN)[1].facts["distance"] == 11
    assert steps("maximin", A, mu=0.5, distance=MANHATTAN)[1].facts["d"] == 12
    assert steps("dbscan", A, radius=1.5, min_points=2, distance=MANHATTAN)[3].facts["rows"] == 1


def test_an_anomaly_lies_outside_the_diamond():
    points = np.random.default_rng(0).normal(size=(300, 2))
    result = run("threshold", points, threshold=99, distance=MANHATTAN)
    apart = literal.manhattan(points, points.mean(axis=0))
    first, third = np.quantile(apart, (0.25, 0.75))
    assert_allclose(anomalies(points, result, 1).scores, apart / (2 * third - first))


@pytest.mark.parametrize("name", ABLE)
@pytest.mark.parametrize(("rows", "columns"), [(400, 2), (3_000, 30), (400, 150)])
def test_suggestions_and_searches_find_clear_groups(name, rows, columns):
    centers = 8 * np.random.default_rng(3).normal(size=(4, columns))
    points, truth = make_blobs(rows, centers=centers, cluster_std=0.4, random_state=0)
    algorithm, problem, empty = task(name, points)
    result = solve(algorithm, problem, suggesting.suggest(algorithm, problem, empty))
    assert adjusted_rand(result.labels, truth) > 0.95
    # The result says which distance to resample with.
    euclidean = replace(problem, distance=Distance.EUCLIDEAN)
    assert stability(algorithm, euclidean, result, resamples=3).jaccard.min() > 0.8
    found = find_clusters(algorithm, problem, empty, 4).result
    assert (found.n_clusters, found.distance) == (4, MANHATTAN)


def test_a_sweep_scores_by_manhattan_distance():
    (row,) = sweep(*task("threshold", points := blobs()), "threshold", [6]).rows
    labels = literal.threshold(points, 6, literal.manhattan)
    assert row.silhouette == pytest.approx(silhouette_score(points, labels, metric="manhattan"))


@pytest.mark.parametrize(
    "name", sorted(set(SETTINGS) - {*ABLE, "hdbscan", "modes", "hierarchical"})
)
def test_a_rule_that_takes_means_refuses_before_any_suggestion(name, monkeypatch):
    monkeypatch.setattr(suggesting.Survey, "__init__", None)
    given = task(name, blobs())
    for attempt in (
        lambda: solve(*task(name, blobs(), **SETTINGS[name])),
        lambda: suggesting.suggest(*given),
        lambda: find_clusters(*given, 3),
        lambda: sweep(*given, given[0].main_parameter, [1, 2]),
    ):
        with pytest.raises(InputError, match="threshold, maximin, dbscan, hdbscan, modes"):
            attempt()
