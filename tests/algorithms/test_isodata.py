import numpy as np
import pytest

from tests.algorithms.samples import SETTINGS, blobs, essence, groups, run, steps

CALM = {
    "k": 2,
    "min_size": 1,
    "split_sd": 99,
    "merge_distance": 0,
    "max_merges": 1,
    "iterations": 6,
}
TIGHT, WIDE = [0, 0.1, 0.2, 0.3, 0.4, 0.5], [20, 21, 22, 28, 29, 30]


def test_a_small_cluster_is_dropped_and_its_rows_sit_out():
    taken = steps("isodata", [0, 1, 2, 50], centers=[1, 50], **CALM | {"min_size": 2})
    dropped, moved = taken[2:4]
    assert "drop cluster 2, of size 1, below θN = 2" in dropped.caption
    assert dropped.labels.tolist() == [0, 0, 0, -1]
    assert moved.centers.tolist() == [[1]]
    assert groups(taken[-1].result) == [[1, 2, 3, 4]]


def test_the_largest_cluster_is_kept_if_all_are_small():
    taken = steps("isodata", [0, 10, 11], centers=[0, 10], **CALM | {"min_size": 9})
    assert taken[2].centers.tolist() == [[10]]


def test_a_cluster_looser_than_the_rest_splits_if_it_is_large_enough():
    values = CALM | {"centers": [0, 25], "split_sd": 2}
    taken = steps("isodata", TIGHT + WIDE, **values)
    assert "Dj = 4 above D = 2.075, and 6 rows > 2(θN+1) = 4" in taken[3].caption
    assert groups(taken[-1].result) == [[1, 2, 3, 4, 5, 6], [10, 11, 12], [7, 8, 9]]
    taken = steps("isodata", TIGHT + WIDE, **values | {"min_size": 2})
    assert "only 6 rows, not above 2(θN+1) = 6" in taken[3].caption
    assert taken[-1].result.n_clusters == 2


def test_equally_loose_clusters_do_not_split():
    points = np.concatenate([np.array([0, 1, 1, 2, 7, 3, 7]) + 64 * each for each in range(3)])
    assert run("isodata", points, centers=[3, 67, 131], **CALM | {"split_sd": 0}).n_clusters == 3


def test_it_ends_early_only_when_converged():
    result = run("isodata", TIGHT + WIDE, centers=[0, 25], **CALM | {"iterations": 10**9})
    assert (result.converged, result.n_iter) == (True, 3)
    result = run("isodata", TIGHT + WIDE, centers=[0, 25], **CALM | {"iterations": 2})
    assert not result.converged
    assert "limit of 2 iterations" in result.stopped


def test_a_cycle_is_named():
    result = run("isodata", WIDE, centers=[25], **CALM | {"split_sd": 2, "merge_distance": 10})
    assert not result.converged
    assert "cycle" in result.stopped


@pytest.mark.parametrize(
    "values", [{"split_sd": 0.4, "k": 9}, {"iterations": 12}, {"iterations": 1}]
)
def test_a_change_leaves_the_steps_already_seen(values):
    before = steps("isodata", blobs(), **SETTINGS["isodata"])
    for seen, step in enumerate(before, 1):
        if step.position is not None:
            changes = [{"at": step.position, "values": values}]
            after = steps("isodata", blobs(), **SETTINGS["isodata"], changes=changes)
            assert list(map(essence, after[:seen])) == list(map(essence, before[:seen]))


@pytest.mark.parametrize(("iterations", "done"), [(9, 9), (1, 2)])
def test_a_change_can_extend_or_shorten_the_run(iterations, done):
    values = CALM | {"centers": [25], "split_sd": 2, "merge_distance": 10}
    changes = [{"at": 3, "values": {"iterations": iterations}}]
    assert run("isodata", WIDE, **values, changes=changes).n_iter == done


def test_a_converged_run_waits_for_a_later_change():
    changes = [{"at": 5, "values": {"split_sd": 2, "iterations": 20}}]
    result = run("isodata", TIGHT + WIDE, centers=[0, 25], **CALM, changes=changes)
    assert (result.n_clusters, result.converged) == (3, True)
