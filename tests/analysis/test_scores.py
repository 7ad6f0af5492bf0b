import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from clusterapp.activity import Activity, Cancelled
from clusterapp.analysis import scores
from clusterapp.errors import InputError
from clusterapp.geometry.pool import threads


def overlapping(seed, rows=300, columns=3, clusters=5):
    random = np.random.default_rng(seed)
    labels = random.integers(0, clusters, rows).astype(np.int32)
    widths = random.uniform(0.1, 3, (clusters, 1))
    centers = random.normal(0, 3, (clusters, columns))
    return centers[labels] + widths[labels] * random.normal(size=(rows, columns)), labels


@given(st.integers(0, 999), st.integers(1, 11), st.sampled_from([2, 3, 9, 120]))
def test_scores_match_scikit_learn(seed, columns, clusters):
    points, labels = overlapping(seed, 300, columns, clusters)
    other = np.random.default_rng(seed).integers(0, 4, 300)
    expected = metrics.silhouette_samples(points, labels)
    assert scores.silhouette(points, labels) == pytest.approx(expected, abs=1e-6)
    assert scores.quick_silhouette(points, labels) == pytest.approx(expected.mean(), abs=1e-6)
    for ours, theirs in (
        (scores.calinski_harabasz, metrics.calinski_harabasz_score),
        (scores.davies_bouldin, metrics.davies_bouldin_score),
    ):
        assert ours(points, labels) == pytest.approx(theirs(points, labels), rel=1e-5)
    rand = metrics.adjusted_rand_score(labels, other)
    assert scores.adjusted_rand(labels, other) == pytest.approx(rand)


@pytest.mark.parametrize(
    "score", [scores.silhouette, scores.calinski_harabasz, scores.davies_bouldin]
)
def test_timestamps_change_nothing(score):
    points, labels = overlapping(1)
    shifted = points + 1.7e9
    assert score(shifted, labels) == pytest.approx(score(shifted - 1.7e9, labels), rel=1e-6)


def test_rows_in_no_cluster_take_no_part():
    points, labels = overlapping(2)
    labels[labels == 1] = -1
    kept = labels >= 0
    values = scores.silhouette(points, labels)
    assert np.isnan(values[~kept]).all()
    assert values[kept] == pytest.approx(metrics.silhouette_samples(points[kept], labels[kept]))
    for score in (scores.calinski_harabasz, scores.davies_bouldin):
        assert score(points, labels) == pytest.approx(score(points[kept], labels[kept]))


@pytest.mark.parametrize("label", [0, -1])
def test_scores_need_two_clusters(label):
    points, labels = overlapping(3)[0], np.full(300, label, np.int32)
    assert np.isnan(scores.silhouette(points, labels)).all()
    assert np.isnan(scores.silhouette_summary(points, labels).mean)
    for score in (scores.quick_silhouette, scores.calinski_harabasz, scores.davies_bouldin):
        assert np.isnan(score(points, labels))


def test_identical_rows_score_zero():
    assert scores.silhouette(np.ones((4, 2)), [0, 0, 1, 1]).tolist() == [0, 0, 0, 0]


def test_labels_may_be_names_or_large_numbers():
    points, labels = overlapping(4, clusters=3)
    expected = scores.silhouette(points, labels)
    for same in (np.array(["a", "b", "c"])[labels], labels * np.int64(10**12), labels * 1.0):
        assert scores.silhouette(points, same) == pytest.approx(expected)
        assert scores.adjusted_rand(labels, same) == 1
    with pytest.raises(InputError, match="each of the 300 rows"):
        scores.silhouette(points, labels[1:])


def test_summary_is_in_plot_order():
    points, labels = overlapping(5)
    summary, exact = scores.silhouette_summary(points, labels), scores.silhouette(points, labels)
    assert summary.basis == "exact, over 300 rows"
    assert summary.values.tolist() == exact[summary.rows].tolist()
    assert summary.values[summary.labels == 2].tolist() == sorted(exact[labels == 2])[::-1]
    assert summary.cluster_means[2] == pytest.approx(exact[labels == 2].mean())


def test_samples_are_labelled_and_unbiased_with_many_small_clusters():
    points = np.random.default_rng(0).uniform(0, 50, (60_000, 2))
    labels = (points.astype(np.int32) @ [50, 1]).astype(np.int32)
    exact, summary = scores.silhouette(points, labels), scores.silhouette_summary(points, labels)
    assert summary.sampled and "sample" in summary.basis
    assert summary.mean == pytest.approx(exact.mean(), abs=0.005)
    assert scores.quick_silhouette(points, labels) == pytest.approx(exact.mean(), abs=0.02)


def test_silhouette_ignores_the_thread_count_and_can_be_stopped():
    points, labels = overlapping(6, rows=2000)
    with threads(1):
        alone = scores.silhouette(points, labels)
    with threads(3):
        assert np.array_equal(alone, scores.silhouette(points, labels))
    with Activity(cancelled=True).current(), pytest.raises(Cancelled):
        scores.silhouette(points, labels)
