import pytest

from tests.algorithms.samples import SETTINGS, A, blobs, essence, run, steps


@pytest.mark.parametrize("budget", [1, 7])
@pytest.mark.parametrize("values", [{"merge_distance": 6}, {"max_distance": 0.5}])
def test_a_change_leaves_the_steps_already_seen(values, budget):
    points, given = blobs(30), SETTINGS["sequential"]
    before = steps("sequential", points, budget, **given)
    for seen, step in enumerate(before, 1):
        if step.position is not None:
            changed = given | {"changes": [{"at": step.position, "values": values}]}
            after = steps("sequential", points, budget, **changed)
            assert list(map(essence, after[:seen])) == list(map(essence, before[:seen]))
            assert (after[-1].centers == run("sequential", points, **changed).centers).all()


def test_a_larger_merge_distance_takes_effect_at_once():
    changes = [{"at": 7, "values": {"merge_distance": 99}}]
    given = {"start_clusters": 3, "merge_distance": 3, "max_distance": 3, "changes": changes}
    assert run("sequential", A, **given).details["weights"].tolist() == [10]


def test_steps_show_each_row_in_the_centre_that_absorbed_it():
    for step in steps("sequential", blobs(60), **SETTINGS["sequential"])[:-2]:
        weights = [step.facts[f"weight of centre {c + 1}"] for c in range(len(step.centers))]
        assert weights == [(step.labels == c).sum() for c in range(len(step.centers))]
        assert [s.text for s in step.shapes if s.text.startswith("w = ")]


def test_cycles_limits_the_learning_but_every_row_is_placed():
    result = run("sequential", A, start_clusters=2, merge_distance=0, max_distance=3, cycles=1)
    assert result.centers.tolist() == [[1, 1], [3, 8]]
    assert result.sizes.sum() == 10
    assert "the first 3 rows" in result.stopped
