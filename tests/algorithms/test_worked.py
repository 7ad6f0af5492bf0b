"""Values worked by hand from the rules."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.algorithms.samples import A, B, C, D, groups, run, steps

THREE_GROUPS = [[1, 3, 4], [2, 6], [5, 7, 8, 9, 10]]
THREE_MEANS = [(1, 1), (3.5, 8), (5.8, 3.8)]


def close(expected):
    return pytest.approx(expected, abs=5e-5)


def test_threshold():
    assert groups(run("threshold", A, threshold=3)) == THREE_GROUPS
    assert groups(run("threshold", A, threshold=2)) == [[1, 4], [2, 6], [3], [5, 7, 8, 9], [10]]


def test_threshold_keeps_the_label_of_arrival_but_predicts_the_nearest():
    result = run("threshold", [0, 3, 4], threshold=3)
    assert result.labels.tolist() == [0, 0, 1]
    assert result.predict([0, 3, 4]).tolist() == [0, 1, 1]


@pytest.mark.parametrize(("rule", "bar"), [("pairwise", 3.5063), ("history", 3.5824)])
def test_maximin(rule, bar):
    *taken, last = steps("maximin", A, mu=0.5, rule=rule)
    assert [step.facts["row"] for step in taken] == [1, 6, 7, 3]
    assert [step.facts["d"] for step in taken[1:]] == close([8.9443, 5.3852, 2.8284])
    assert (taken[-1].facts["accepted"], taken[-1].facts["bar"]) == ("no", close(bar))
    assert groups(last.result) == THREE_GROUPS
    assert_allclose(last.result.means, THREE_MEANS)


def test_maximin_rules_differ_on_the_bar_itself():
    assert run("maximin", [0, 4, 2], mu=0.5, rule="pairwise").n_clusters == 2
    assert run("maximin", [0, 4, 2], mu=0.5, rule="history").n_clusters == 3


@pytest.mark.parametrize(
    ("given", "row"), [({"start": 4}, 4), ({"start": "first", "order": "reverse"}, 9)]
)
def test_maximin_first_row(given, row):
    assert run("maximin", A, mu=0.5, **given).centers[0].tolist() == list(A[row])


def test_kmeans():
    *taken, last = steps("kmeans", B, k=2, start="first")
    assert [step.line for step in taken] == [0, 1, 2, 1, 2, 3]
    assert_allclose(taken[2].centers, [(0, 0.5), (5.6667, 5.3333)], atol=5e-5)
    assert_allclose(taken[4].centers, [(1.25, 1.125), (7.6667, 7.3333)], atol=5e-5)
    assert (last.result.n_iter, last.result.sse) == (3, close(37.7083))


def test_isodata_split():
    limits = {"min_size": 1, "split_sd": 1, "merge_distance": 4, "max_merges": 0, "iterations": 4}
    taken = steps("isodata", C, k=2, start_clusters=1, start="first", **limits)
    _, _, moved, split, _, moved_again, not_merged = taken[:7]
    assert_allclose(moved.centers, [(3.375, 2.75)])
    assert (split.facts["D"], split.facts["s of cluster 1"]) == close((2.2615, 1.9961))
    assert_allclose(split.centers, [(4.3730, 2.75), (2.3770, 2.75)], atol=5e-5)
    assert moved_again.facts["D"] == close(0.9486)
    assert not_merged.facts["closest pair"] == close(4.7202)
    result = taken[-1].result
    assert groups(result) == [[4, 5, 6, 7, 8], [1, 2, 3]]
    assert_allclose(result.centers, [(4.8, 3.8), (1, 1)])
    assert result.converged


def test_isodata_merge():
    rows = [0, 1, 2.1, 10, 11.5]
    limits = {"min_size": 1, "split_sd": 1, "merge_distance": 2, "max_merges": 2, "iterations": 1}
    assert groups(run("isodata", rows, k=2, centers=rows, **limits)) == [[1, 2], [3], [4, 5]]


def test_forel():
    assert groups(run("forel", A, radius=3)) == THREE_GROUPS


def seen_in(taken, stage):
    moves = [step.facts for step in taken if "move" in step.facts and step.facts["stage"] == stage]
    return [(round(facts["radius"], 4), facts["rows"]) for facts in moves]


def test_pulsar_growing():
    taken = steps("pulsar", B, r_min=1, r_max=3, n_min=6, n_max=12, delta=1, max_oscillations=3)
    assert seen_in(taken, 1) == [(2, 4), (3, 8), (3, 8)]
    assert seen_in(taken, 2) == [(2, 5), (3, 11), (3, 12), (3, 12)]
    assert groups(taken[-1].result) == [list(range(1, 9)), list(range(9, 21))]


def test_pulsar_oscillating():
    taken = steps("pulsar", D, r_min=0.5, r_max=6, n_min=4, n_max=4, delta=4, max_oscillations=3)
    radii, sizes = zip(*seen_in(taken, 1), strict=True)
    assert radii == (3.25, 6, 2, 2, 4, 4, 2.6667, 2.6667)
    assert sizes == (2, 5, 4, 3, 4, 5, 4, 4)
    result = taken[-1].result
    assert result.labels.tolist() == [-1, 0, 0, 0, -1, -1, 0, -1]
    assert np.isnan(result.distances[0])
    assert "4 rows are in no cluster" in result.notes[0]


def test_sequential():
    result = run("sequential", A, start_clusters=3, max_distance=3, merge_distance=3)
    assert_allclose(result.centers, THREE_MEANS)
    assert result.details["weights"].tolist() == [3, 2, 5]
    result = run("sequential", A, start_clusters=3, max_distance=3, merge_distance=2)
    assert groups(result) == [[1, 4], [2, 6], [3], [5, 7, 8, 9, 10]]
