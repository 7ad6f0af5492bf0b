import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans

from clusterapp.algorithms.kmeans import KMeansParameters
from clusterapp.errors import ParameterError
from tests.algorithms import literal
from tests.algorithms.samples import A, B, groups, run, steps

STARTS = list(KMeansParameters.specs()["start"].choices)


@pytest.mark.parametrize("max_iter", [4, 300])
@pytest.mark.parametrize(("rows", "columns", "k"), [(500, 2, 7), (30_000, 2, 12), (4_000, 20, 18)])
def test_matches_scikit_learn_from_the_same_start(rows, columns, k, max_iter):
    points = np.random.default_rng(0).normal(size=(rows, columns))
    ours = run("kmeans", points, k=k, start="first", max_iter=max_iter)
    theirs = KMeans(k, init=points[:k], n_init=1, tol=0, max_iter=max_iter).fit(points)
    assert_array_equal(ours.labels, theirs.labels_)
    assert_allclose(ours.centers, theirs.cluster_centers_, atol=1e-12)
    assert ours.n_iter == theirs.n_iter_


@pytest.mark.parametrize("start", STARTS)
def test_k_may_equal_the_distinct_rows_but_not_pass_them(start):
    points = np.repeat(A[:4], 5, axis=0)
    result = run("kmeans", points, k=4, start=start)
    assert (result.sizes.tolist(), result.sse) == ([5] * 4, 0)
    with pytest.raises(ParameterError, match="only 4 distinct rows"):
        run("kmeans", points, k=5, start=start)


def test_given_centres_set_k_and_are_checked():
    assert run("kmeans", A, centers=[(0, 0), (6, 6)]).parameters.k == 2
    with pytest.raises(ParameterError, match="2 coordinates"):
        run("kmeans", A, centers=[(0, 0, 0)])
    with pytest.raises(ParameterError, match="only 1 distinct row"):
        run("kmeans", [(1, 1)] * 3, centers=[(0, 0), (6, 6)])


def test_an_emptied_cluster_takes_the_farthest_row():
    taken = steps("kmeans", [0, 1, 2, 9], centers=[1, 100])
    assert "Cluster 2 was empty and takes row 4" in taken[2].caption
    assert groups(taken[-1].result) == [[1, 2, 3], [4]]


def test_the_iteration_limit_is_not_convergence():
    result = run("kmeans", B, k=2, start="first", max_iter=1)
    assert not result.converged
    assert "max_iter" in result.stopped


def test_j_never_rises_and_homework_distances_are_given():
    taken = steps("kmeans", B, k=3, start="first")
    curve = [step.curve["J"] for step in taken[1:-1]]
    assert curve == sorted(curve, reverse=True)
    assert taken[1].facts["row 4 to each centre"] == "1.4142; 1; 1"


def test_kmeans_plus_plus_draws_by_squared_distance():
    starts = (steps("kmeans", [0, 1, 3], k=2, start="kmeans++", seed=s)[0] for s in range(600))
    seconds = [step.centers[1, 0] for step in starts if step.centers[0, 0] == 0]
    assert np.mean(np.equal(seconds, 3)) == pytest.approx(0.9, abs=0.06)


def test_the_search_leaves_local_minima():
    rng = np.random.default_rng(0)
    means = np.mgrid[:7, :7].reshape(2, -1).T * 6.0
    points = np.repeat(means, 30, axis=0) + rng.normal(size=(49 * 30, 2))
    for seed in range(5):
        best = run("kmeans", points, k=49, seed=seed)
        assert len(set(literal.nearest(means, best.centers))) == 49
        assert best.converged
        assert best.sse < 0.9 * run("kmeans", points, k=49, start="kmeans++", seed=seed).sse


@pytest.mark.parametrize("name", ["s1", "s3", "a3", "unbalance"])
def test_the_search_finds_every_cluster_of_the_public_sets(shared_data, name):
    table = np.loadtxt(shared_data / "benchmark" / f"{name}.csv", delimiter=",", skiprows=1)
    points, classes = table[:, :-1], table[:, -1]
    means = np.array([points[classes == each].mean(axis=0) for each in np.unique(classes)])
    for seed in range(5):
        centers = run("kmeans", points, k=len(means), seed=seed).centers
        assert len(set(literal.nearest(means, centers))) == len(means)
        assert len(set(literal.nearest(centers, means))) == len(means)
