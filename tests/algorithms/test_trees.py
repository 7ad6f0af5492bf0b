"""Hierarchical clustering against SciPy, HDBSCAN against scikit-learn, and mode seeking."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist, squareform
from sklearn.cluster import HDBSCAN
from sklearn.datasets import make_moons

import clusterapp
from clusterapp import ParameterError, algorithms
from clusterapp.algorithms import hierarchical
from clusterapp.analysis.dendrogram import MOST_LEAVES, dendrogram
from clusterapp.distance import Distance
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.runner import solve_after
from clusterapp.geometry.linkage import is_linkage
from tests.algorithms.samples import (
    SETTINGS,
    A,
    as_if_large,
    assert_same,
    blobs,
    groups,
    run,
    steps,
)

LINKAGES = ["ward", "average", "complete", "single"]
each_linkage = pytest.mark.parametrize("linkage", LINKAGES)
grids = st.builds(
    lambda seed, rows, columns: np.random.default_rng(seed).integers(0, 7, (rows, columns)) * 1.0,
    st.integers(0, 10**6),
    st.integers(2, 120),
    st.integers(1, 3),
)


def scattered(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    centers = random.uniform(-9, 9, (6, columns))
    return centers[random.integers(6, size=rows)] + random.normal(size=(rows, columns))


@each_linkage
def test_the_worked_example(linkage):
    result = run("hierarchical", A, k=3, linkage=linkage)
    assert groups(result) == [[1, 3, 4], [2, 6], [5, 7, 8, 9, 10]]
    heights = {"ward": [8.0941, 11.8019], "single": [3.1623, 4.1231]}.get(linkage)
    assert_allclose(result.linkage[-2:, 2], heights or hierarchy.linkage(A, linkage)[-2:, 2], 1e-4)


@each_linkage
@pytest.mark.parametrize("columns", [1, 2, 9, 40])
def test_the_matrix_is_scipys(linkage, columns):
    points = scattered(1500, columns)
    result, theirs = (
        run("hierarchical", points, k=7, linkage=linkage),
        hierarchy.linkage(points, linkage),
    )
    assert_allclose(result.linkage, theirs, rtol=1e-7)
    assert clusterapp.adjusted_rand(result.labels, hierarchy.fcluster(theirs, 7, "maxclust")) == 1


@each_linkage
def test_duplicates_give_scipys_heights(linkage):
    points = scattered(200, 3)[np.random.default_rng(1).integers(200, size=700)]
    result = run("hierarchical", points, k=5, linkage=linkage)
    assert_allclose(result.linkage[:, 2], hierarchy.linkage(points, linkage)[:, 2], atol=1e-7)
    assert hierarchy.is_valid_linkage(result.linkage)


@given(grids, st.sampled_from(LINKAGES))
def test_among_ties_every_join_is_of_a_nearest_pair(points, linkage):
    with as_if_large():
        matrix = run("hierarchical", points[:40], k=1, linkage=linkage).linkage
    assert is_linkage(matrix, len(points[:40]))
    clusters = {row: point[None] for row, point in enumerate(points[:40])}

    def apart(one, other):
        if linkage == "ward":
            gap = np.linalg.norm(one.mean(axis=0) - other.mean(axis=0))
            return gap * np.sqrt(2 / (1 / len(one) + 1 / len(other)))
        return {"average": np.mean, "complete": np.max, "single": np.min}[linkage](
            cdist(one, other)
        )

    for node, (one, other, height, _) in enumerate(matrix, len(clusters)):
        joined = clusters.pop(one), clusters.pop(other)
        assert apart(*joined) == pytest.approx(height, abs=1e-7)
        assert all(
            apart(side, rest) >= height - 1e-7 for side in joined for rest in clusters.values()
        )
        clusters[node] = np.vstack(joined)


@pytest.mark.parametrize("linkage", LINKAGES[1:])
def test_manhattan_heights(linkage):
    points = scattered(300, 4)
    result = run("hierarchical", points, k=3, linkage=linkage, distance=Distance.MANHATTAN)
    assert_allclose(result.linkage[:, 2], hierarchy.linkage(points, linkage, "cityblock")[:, 2])


def test_ward_names_the_linkages_that_take_manhattan():
    with pytest.raises(ParameterError, match="average, complete or single"):
        clusterapp.cluster(A, "hierarchical", distance="manhattan")


@each_linkage
def test_a_large_table_is_gathered_and_says_so(linkage, monkeypatch):
    for name, limit in {"_EXACT_ROWS": 100, "_EXACT_CELLS": 100, "_GROUPS": 80}.items():
        monkeypatch.setattr(hierarchical, name, limit)
    points = scattered(2000, 8)
    result = run("hierarchical", points, k=6, linkage=linkage)
    assert "gathered into 80 small groups" in result.notes[0]
    assert is_linkage(result.linkage, 2000)
    assert_array_equal(result.labels, run("hierarchical", points[:, ::-1], k=6).labels)
    assert_array_equal(result.predict(points), result.labels)
    with pytest.raises(ParameterError, match="gathered into 80"):
        run("hierarchical", points, k=81, linkage=linkage)


@pytest.mark.parametrize("name", ["hierarchical", "modes", "mixture"])
def test_k_above_the_distinct_rows_is_an_error(name):
    with pytest.raises(ParameterError, match="only 2 distinct rows"):
        run(name, [[0], [1]] * 5, **SETTINGS[name])


@pytest.mark.parametrize(
    ("columns", "size", "least"), [(2, 15, 1), (2, 40, 5), (6, 5, 5), (20, 30, 12)]
)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_hdbscan_gives_the_partition_of_scikit_learn(columns, size, least, metric):
    points = np.vstack(
        [scattered(2000, columns), np.random.default_rng(2).uniform(-12, 12, (200, columns))]
    )
    points = np.vstack([points, points[:100]])
    ours = clusterapp.cluster(points, "hdbscan", min_size=size, min_points=least, distance=metric)
    theirs = HDBSCAN(size, least, metric=metric, copy=True).fit_predict(points)
    assert clusterapp.adjusted_rand(ours.labels, theirs) >= (1 if least == 1 else 0.99)
    assert_array_equal(ours.predict(points), ours.labels)
    assert_array_equal(clusterapp.anomalies(points, ours).flagged, ours.labels < 0)


@given(grids, st.integers(1, 6), st.sampled_from([0, 1, 2**0.5, 2]))
def test_hdbscan_on_grids_full_of_ties_follows_mutual_reachability(points, least, height):
    apart = cdist(points, points)
    cores = np.sort(apart)[:, min(least, len(points)) - 1]
    reach = np.maximum(apart, np.maximum.outer(cores, cores))
    with as_if_large():
        result = run("hdbscan", points, min_size=3, min_points=least, cut=height)
    heights = hierarchy.linkage(squareform(reach, checks=False), "single")[:, 2]
    assert_allclose(result.linkage[:, 2], heights, atol=1e-9)
    parts = connected_components(reach <= height)[1]
    if len(np.unique(points, axis=0)) > 1:
        expected = np.where(np.bincount(parts)[parts] >= 3, parts, -1)
        assert_array_equal(result.labels < 0, expected < 0)
        assert clusterapp.adjusted_rand(result.labels, expected) == 1


def test_a_new_row_joins_hdbscan_only_where_the_cluster_existed():
    result = run("hdbscan", blobs(400), min_size=30, min_points=5)
    assert result.predict([*result.means, (99, 99)]).tolist() == [*range(result.n_clusters), -1]


def test_mode_seeking_parts_moons_that_single_linkage_chains():
    points, truth = make_moons(1500, noise=0.11, random_state=0)
    assert clusterapp.adjusted_rand(run("modes", points, k=2, neighbours=20).labels, truth) > 0.95
    assert run("hierarchical", points, k=2, linkage="single").sizes.min() < 10


def test_mode_seeking_on_a_sample_labels_every_row_and_finds_far_ones():
    points, truth = make_moons(30_000, noise=0.06, random_state=0)
    points[17] = 0.5, 1.6  # Near enough to a mean, but far from any row.
    result = run("modes", points, k=2, neighbours=10)
    assert "sample of 10,000" in result.notes[0]
    assert clusterapp.adjusted_rand(result.labels, truth) > 0.99
    found = clusterapp.anomalies(points, result)
    assert found.ranked[0] == 17 and len(found.ranked) < 0.01 * len(points)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("hierarchical", {"k": 9}),
        ("modes", {"k": 2}),
        ("hdbscan", {"cut": 0.8}),
        ("hdbscan", {"min_size": 40}),
    ],
)
def test_another_cut_keeps_the_tree_and_equals_a_fresh_run(name, change):
    algorithm, first = algorithms.find(name), run(name, blobs(300), **SETTINGS[name])
    parameters = algorithm.parameters.build(SETTINGS[name] | change)
    again = solve_after(algorithm, Problem(as_points(blobs(300))), parameters, first)
    assert again.linkage is first.linkage
    assert_same(again, run(name, blobs(300), **SETTINGS[name] | change))
    assert_array_equal(again.predict(blobs(300)), again.labels)


def test_playback_gives_each_join_its_reason_and_ends_in_the_results_colours():
    *told, last = steps("hierarchical", A, k=3, linkage="single")
    assert [step.facts["height"] for step in told[1:]] == last.result.linkage[:7, 2].tolist()
    assert "their closest rows are 1 apart. 9 clusters are left." in told[1].caption
    assert_array_equal(told[-1].labels, last.labels)


def test_playback_of_hdbscan_shows_the_splits_and_the_choice():
    *told, last = steps("hdbscan", blobs(400), min_size=12, min_points=4)
    radii = [step.facts["radius"] for step in told if step.line == 2]
    assert len(radii) >= last.result.n_clusters - 1 and radii == sorted(radii, reverse=True)
    assert any("the whole is better" in step.caption for step in told)


def test_a_small_tree_has_a_leaf_for_each_row_and_a_large_one_stays_readable():
    small = dendrogram(run("hierarchical", A, k=1).linkage)
    assert sorted(small.examples) == [*range(10)] and len(small.branches) == 19
    large = dendrogram(run("hierarchical", scattered(50_000, 2), k=1).linkage)
    assert len(large.leaves) == MOST_LEAVES
    assert np.bincount(large.leaf_of_row).tolist() == [leaf.rows for leaf in large.leaves]


@pytest.mark.parametrize("shape", [np.exp, np.sort, np.negative], ids=lambda shape: shape.__name__)
def test_ward_on_many_rows_of_any_spread_is_scipys(shape):
    points = shape(scattered(5000, 2).T).T
    assert_allclose(
        run("hierarchical", points, k=2).linkage, hierarchy.linkage(points, "ward"), 1e-6, 1e-9
    )


@each_linkage
@pytest.mark.parametrize("seed", range(5))
def test_ties_on_a_grid_fall_as_in_scipy(linkage, seed):
    cells = np.random.default_rng(seed).choice(100, 40, replace=False)
    points = np.column_stack(divmod(cells, 10)) * 1.0
    heights = run("hierarchical", points, k=1, linkage=linkage).linkage[:, 2]
    assert_allclose(heights, hierarchy.linkage(points, linkage)[:, 2])
