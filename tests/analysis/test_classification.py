import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

from clusterapp.activity import Activity, Cancelled
from clusterapp.analysis.classification import classify
from clusterapp.errors import InputError
from clusterapp.geometry.pool import threads


def literal_vote(points, codes, query, k, n_classes):
    squared = ((points - query) ** 2).sum(axis=1)
    inside = squared <= np.sort(squared)[min(k, len(points)) - 1]
    votes = np.bincount(codes[inside], minlength=n_classes)
    tied = np.flatnonzero(votes == votes.max())
    return min(tied, key=lambda code: squared[codes == code].min()), votes / votes.sum()


@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(2, 160),
    columns=st.sampled_from([1, 2, 3, 6, 15]),
    levels=st.sampled_from([2, 3, 9, 1000]),
    k=st.integers(1, 70),
)
def test_votes_follow_the_literal_rule_on_grids_full_of_ties(seed, rows, columns, levels, k):
    random = np.random.default_rng(seed)
    points = random.integers(0, levels, (rows, columns)).astype(float)
    codes = np.unique(random.integers(0, 3, rows), return_inverse=True)[1]
    k, n_classes = min(k, rows), codes.max() + 1
    knn = classify(points, codes, k)

    def left_out(k):
        return [
            literal_vote(np.delete(points, i, 0), np.delete(codes, i), points[i], k, n_classes)
            for i in range(rows)
        ]

    winners, shares = zip(*left_out(k), strict=True)
    assert knn.predicted.tolist() == list(winners)
    np.testing.assert_allclose(knn.model.leave_one_out()[1], shares)
    for place in (0, len(knn.ks) // 2):
        expected = np.mean([winner for winner, _ in left_out(knn.ks[place])] == codes)
        assert knn.accuracies[place] == pytest.approx(expected)

    queries = random.integers(-1, levels + 1, (20, columns)).astype(float)
    winners, shares = zip(*(literal_vote(points, codes, q, k, n_classes) for q in queries))  # noqa: B905
    assert knn.predict(queries).tolist() == list(winners)
    np.testing.assert_allclose(knn.probabilities(queries), shares)
    near = knn.neighbourhood(queries[0])
    assert near.winner == winners[0]
    np.testing.assert_allclose(near.probabilities, shares[0])
    np.testing.assert_allclose(
        near.distances, np.linalg.norm(points[near.rows] - queries[0], axis=1)
    )


@pytest.mark.parametrize("columns", [2, 5, 40])
@pytest.mark.parametrize(("size", "shift"), [(1, 0), (1, 1.7e9), (1e-60, 0), (1e100, 0)])
def test_probabilities_equal_those_of_scikit_learn(columns, size, shift):
    random = np.random.default_rng(columns)
    points = random.normal(size=(3200, columns)) * size + shift
    points[7] += 1e6 * size
    points, queries = points[:3000], points[3000:]
    classes = np.array(["a", "b"])[random.integers(0, 2, 3000)]
    peer = KNeighborsClassifier(9, algorithm="ball_tree").fit(points, classes)
    knn = classify(points, classes, 9)
    np.testing.assert_allclose(knn.probabilities(queries), peer.predict_proba(queries))
    assert (knn.predict(queries) == peer.predict(queries)).all()


def test_row_order_threads_and_scaling_change_nothing_on_survey_data():
    random = np.random.default_rng(0)
    answers = random.integers(1, 6, (30_000, 4)).astype(float)
    classes = (answers.sum(axis=1) + random.normal(0, 2, len(answers)) > 12).astype(int)
    order = random.permutation(len(answers))
    with threads(1):
        plain = classify(answers, classes)
    shuffled = classify((answers[order] - 0.1) / 0.7, classes[order])
    assert (plain.accuracies == shuffled.accuracies).all()
    assert (plain.predicted[order] == shuffled.predicted).all()


def test_the_smallest_best_k_is_chosen_and_the_confusion_matrix_adds_up():
    random = np.random.default_rng(1)
    classes = random.integers(0, 3, 300)
    knn = classify(random.normal(size=(300, 2)) + classes[:, None], classes)
    assert knn.ks.tolist() == list(range(1, 51))
    assert knn.k == 1 + np.flatnonzero(knn.accuracies == knn.accuracies.max())[0]
    assert np.trace(knn.confusion) / 300 == knn.accuracy
    assert len(knn.confused(0, 1)) == knn.confusion[0, 1] > 0
    assert not knn.warning


@pytest.mark.parametrize(
    "classes",
    [
        ["a", "a", None, "b", "b", ""],
        ["a", "a", float("nan"), "b", "b", float("nan")],
        pd.Series(["a", "a", pd.NA, "b", "b", pd.NA], dtype="string"),
    ],
)
def test_rows_without_a_class_are_classified(classes):
    knn = classify([0, 1, 2, 10, 11, 12], classes)
    assert knn.classes[knn.result.labels].tolist() == list("aaabbb")
    assert "Only 4 rows" in knn.warning


def test_one_class_and_a_class_of_one_row():
    assert classify([0, 1, 2], ["a", "a", "a"]).predict([9]).tolist() == ["a"]
    assert np.isnan(classify([0, 1], ["a", None]).accuracy)
    knn = classify([0, 1, 9], ["a", "a", "b"])
    assert knn.predict([8]).tolist() == ["b"]
    assert any("Class b has only one row" in note for note in knn.result.notes)


@pytest.mark.parametrize(
    ("classes", "k", "message"),
    [
        (["a", "b", "a"], 4, "above the 3 rows"),
        (["a", "b", "a"], 0, "at least 1"),
        (["a", "b"], 1, "each of the 3 rows"),
        ([None] * 3, None, "No row has a class"),
    ],
)
def test_mistakes_are_named(classes, k, message):
    with pytest.raises(InputError, match=message):
        classify([0, 1, 2], classes, k)


def test_it_can_be_cancelled():
    knn = classify([0, 1, 2], [0, 0, 1])
    with Activity(cancelled=True).current(), pytest.raises(Cancelled):
        knn.predict([1.5])


@pytest.mark.parametrize(("width", "height"), [(1, 1), (37, 22), (120, 81)])
def test_regions_agree_with_a_vote_at_every_place(width, height):
    points = np.random.default_rng(0).random((60, 2))
    knn = classify(points, (3 * points[:, 0] + points[:, 1]).astype(int), k=3)
    steps = np.diag([1 / 120, 1 / 81])
    places = np.mgrid[:height, :width][::-1].reshape(2, -1).T @ steps
    regions = knn.regions(np.zeros(2), *steps, width, height)
    assert regions.shape == (height, width)
    assert (regions.ravel() == knn.predict(places)).mean() > 0.995
