import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clusterapp
from clusterapp import anomalies
from clusterapp.errors import InputError


def literal_scores(points, labels, fence):
    sizes = np.bincount(labels[labels >= 0])
    typical = np.median(sizes[labels[labels >= 0]])
    reaches, means = {}, {}
    for cluster in np.flatnonzero(sizes >= max(3, 0.02 * typical)):
        means[cluster] = points[labels == cluster].mean(axis=0)
        own = np.linalg.norm(points[labels == cluster] - means[cluster], axis=1)
        first, third = np.quantile(own, [0.25, 0.75])
        reaches[cluster] = third + fence * (third - first)
    usual = np.median([reaches[label] for label in labels if label in reaches])
    large = [c for c in reaches if not (sizes[c] < typical / 4 and reaches[c] > 5 * usual)]
    return np.min([np.linalg.norm(points - means[c], axis=1) / reaches[c] for c in large], axis=0)


@given(seed=st.integers(0, 10**6), k=st.integers(1, 12), fence=st.floats(0, 6))
def test_scores_follow_the_literal_rule(seed, k, fence):
    points = np.random.default_rng(seed).standard_t(1.5, (400, 3))
    result = clusterapp.cluster(points, "kmeans", k=k, start="random")
    found = anomalies(points, result).with_fence(fence)
    np.testing.assert_allclose(found.scores, literal_scores(points, result.labels, fence))


@pytest.mark.parametrize("columns", [2, 8])
@pytest.mark.parametrize(
    ("algorithm", "values"),
    [
        ("kmeans", {"k": 4}),
        ("kmeans", {"k": 7}),
        ("forel", {"radius": 6}),
        ("kmeans", {}),
        ("forel", {}),
    ],
)
def test_planted_far_points_are_found(columns, algorithm, values):
    random = np.random.default_rng(columns)
    middles = np.zeros((4, columns))
    middles[:, :2] = [(-9, -9), (-9, 9), (9, -9), (9, 9)]
    far = random.normal(size=(20, columns))
    far *= random.uniform(30, 200, (20, 1)) / np.linalg.norm(far, axis=1, keepdims=True)
    points = np.vstack([middles.repeat(750, axis=0) + random.normal(size=(3000, columns)), far])
    found = anomalies(points, clusterapp.cluster(points, algorithm, **values))
    assert found.flagged[3000:].sum() >= 19
    assert found.flagged[:3000].mean() < 0.005


def test_the_ranking_and_the_columns_responsible():
    points = np.random.default_rng(0).normal(size=(200, 4))
    points[5, 2], points[9, :2] = 30, (40, -50)
    found = anomalies(points, clusterapp.cluster(points, "kmeans", k=1))
    assert found.ranked.tolist() == [9, 5]
    assert [column for column, _ in found.responsible(9)] == [1, 0]
    assert [column for column, _ in found.responsible(5)] == [2]


def test_identical_rows_score_zero_and_a_row_apart_from_them_is_flagged():
    points = np.array([[0.1, 0.7]] * 30 + [[5.0, 5.0]])
    found = anomalies(points, clusterapp.cluster(points, "threshold", threshold=1))
    assert np.isfinite(found.scores).all()
    assert found.ranked.tolist() == [30]


def test_without_a_large_cluster_nothing_is_scored():
    found = anomalies([0, 5, 10], clusterapp.cluster([0, 5, 10], "threshold", threshold=1))
    assert "No cluster is large" in found.summary
    assert not found.flagged.any()
    assert found.responsible(0) == []


def test_mistakes_are_named():
    result = clusterapp.cluster([0, 1, 2, 3], "kmeans", k=1)
    with pytest.raises(InputError, match="fence"):
        anomalies([0, 1, 2, 3], result, fence=-1)
    with pytest.raises(InputError, match="made from"):
        anomalies([0, 1], result)
