import numpy as np
import pytest

import clusterapp
from clusterapp.analysis.makeup import makeup
from clusterapp.analysis.profiles import (
    best_axes,
    center_distances,
    examples,
    profiles,
    table_profiles,
)

PEOPLE = {
    "age": np.array([20.0, 22, 24, 60, 62, 64, 99]),
    "income": np.array([1e4, 2e4, 3e4, 1e4, 2e4, 3e4, 0]),
    "floor": np.ones(7),
}
LABELS = np.array([0, 0, 0, 1, 1, 1, -1], np.int32)


def test_profiles_are_in_original_units():
    found = table_profiles(clusterapp.prepare(PEOPLE, list(PEOPLE), log="income"), LABELS)
    assert found.means.tolist() == [[22, 2e4, 1], [62, 2e4, 1]]
    assert found.spreads[0, 0] == pytest.approx(np.std([20, 22, 24]))
    assert (found.between + found.within)[0] == pytest.approx(PEOPLE["age"][:6].var())
    assert found.explained == pytest.approx([400 / (400 + 8 / 3), 0, 0])
    assert found.sentence(1) == "Much higher age (62.0 against 22.0 in the other rows)."


def test_sentences_cope_with_timestamps_one_cluster_and_no_difference():
    times = 1.7e9 + PEOPLE["age"][:, None]
    assert "1,700,000,022 against 1,700,000,062" in profiles(times, LABELS).sentence(0)
    assert "only cluster" in profiles(times, LABELS * 0).sentence(0)
    assert "average" in profiles(PEOPLE["income"][:, None], LABELS).sentence(0)
    assert profiles(times, LABELS * 0 - 1).means.shape == (0, 1)


def test_typical_and_borderline_rows():
    points = np.array([[0.0], [1], [2], [3], [4], [10], [-20]])
    labels, means = np.array([0, 0, 0, 0, 0, 1, 2], np.int32), np.array([[2.0], [10], [-20]])
    found = examples(points, labels, means, 0, count=1)
    assert (found.typical, found.borderline, found.rivals) == ([2], [4], [1])
    alone = examples(points, labels, means, 1)
    assert (alone.typical.tolist(), alone.borderline.tolist()) == ([5], [])
    assert len(examples(points, labels * 0, means[:1], 0).borderline) == 0


def test_makeup_of_a_text_column():
    first, second = makeup(LABELS, np.array([1, 1, 0, -1, 0, 0, 1], np.int32), ["f", "m"])
    assert [(share.name, share.rows) for share in first] == [("m", 2), ("f", 1)]
    assert (first[0].share, first[0].overall) == pytest.approx((2 / 3, 1 / 3))
    assert [share.name for share in second] == ["f", "(empty)"]
    assert makeup(LABELS * 0 - 1, LABELS, ["f", "m"]) == []


def test_center_distances_keep_the_largest_clusters():
    found = center_distances(np.array([[0.0, 0], [3, 4], [3, 5]]), np.array([5, 1, 9]), limit=2)
    assert found.clusters.tolist() == [0, 2] and found.matrix[0, 1] == pytest.approx(34**0.5)
    assert (found.nearest.tolist(), found.nearest_distance.tolist()) == ([1, 2, 1], [5, 1, 1])


def test_best_axes_are_not_two_that_say_the_same():
    random = np.random.default_rng(0)
    labels = random.integers(0, 4, 400).astype(np.int32)
    points = random.normal(size=(400, 6))
    points[:, [1, 2]] += 20 * (labels[:, None] // 2)
    points[:, 4] += 8 * (labels % 2)
    assert best_axes(points, labels) in ((1, 4), (2, 4))
    assert len(set(best_axes(points, labels * 0 - 1))) == 2
