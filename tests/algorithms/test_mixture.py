"""Gaussian mixtures against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.mixture import GaussianMixture

import clusterapp
from tests.algorithms.samples import blobs, run, steps

KINDS = {"full": "full", "diagonal": "diag", "spherical": "spherical"}


def overlapping(columns):
    random = np.random.default_rng(3)
    parts = [
        random.normal(size=(size, columns)) @ random.normal(size=(columns, columns))
        for size in (500, 300, 201)
    ]
    return np.vstack([part / columns**0.5 + 2.5 * shift for shift, part in enumerate(parts)])


@pytest.mark.parametrize("covariance", KINDS)
@pytest.mark.parametrize("columns", [1, 2, 7])
def test_it_reaches_the_optimum_of_scikit_learn(covariance, columns):
    points = overlapping(columns)
    ours = run("mixture", points, k=3, covariance=covariance, tolerance=1e-11, max_iter=5000)
    theirs = GaussianMixture(3, covariance_type=KINDS[covariance], tol=1e-11, max_iter=5000)
    theirs.set_params(
        means_init=ours.means, reg_covar=1e-6 * points.var(axis=0).mean(), random_state=0
    )
    theirs.fit(points)
    assert ours.converged and ours.log_likelihood == pytest.approx(theirs.score(points), abs=1e-4)
    assert ours.bic == pytest.approx(theirs.bic(points), abs=0.2)
    assert_allclose(ours.probabilities, theirs.predict_proba(points), atol=0.01)
    assert_array_equal(ours.labels, ours.probabilities.argmax(axis=1))
    assert_allclose(ours.probabilities.sum(axis=1), 1)


def test_the_likelihood_never_falls_and_a_limit_is_no_convergence():
    *told, last = steps("mixture", overlapping(2), k=3, max_iter=4, tolerance=0)
    curve = [step.curve["log-likelihood"] for step in told]
    assert curve == sorted(curve) and curve[-1] == pytest.approx(last.result.log_likelihood)
    assert (last.result.n_iter, last.result.converged) == (4, False)


@pytest.mark.parametrize("covariance", KINDS)
def test_duplicates_and_a_constant_column_collapse_nothing(covariance):
    points = np.column_stack([np.vstack([blobs(), np.full((60, 2), 30.0)]), np.ones(180)])
    result = run("mixture", points, k=5, covariance=covariance)
    assert np.isfinite(result.log_likelihood) and result.sizes[result.labels[-1]] == 60


def test_the_floor_follows_the_scale_of_the_data():
    plain, tiny = (run("mixture", overlapping(2) * scale, k=3) for scale in (1, 2.0**-40))
    assert_array_equal(tiny.labels, plain.labels)
    assert tiny.log_likelihood == pytest.approx(plain.log_likelihood + 80 * np.log(2))


def test_probabilities_are_those_of_the_points_as_they_were():
    points = overlapping(2)
    result = run("mixture", points, k=3)
    points[:] = 0
    assert_array_equal(result.probabilities.argmax(axis=1), result.labels)


def test_an_anomaly_is_far_by_the_clusters_own_shape():
    points = np.random.default_rng(0).normal(size=(2000, 2)) * (10, 0.1)
    points[:2] = (25, 0), (0, 1)
    assert clusterapp.anomalies(points, run("mixture", points, k=1)).ranked.tolist() == [1]


def test_a_sweep_has_the_lowest_bic_at_the_true_count():
    rows = clusterapp.sweep(overlapping(2), "mixture", values=range(1, 7)).rows
    assert min(rows, key=lambda row: row.bic).value == 3


def test_too_many_entries_are_refused_at_once():
    with pytest.raises(clusterapp.ParameterError, match="too many to fit"):
        run("mixture", np.eye(3000), k=2)
