"""`auto`, and the judge that it shares with suggestions, sweeps and the verdict."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clusterapp
from clusterapp.activity import Activity, Cancelled
from clusterapp.analysis import auto
from clusterapp.engine.problem import Problem, as_points
from clusterapp.geometry import pool
from tests.algorithms.samples import ONE_POINT, A
from tests.analysis.samples import blobs
from tests.analysis.shapes import clouds, shapes

SHAPES = {name: (points, truth) for name, points, truth in shapes(0)}


def choose(points):
    return auto.choose(Problem(as_points(points)))


@pytest.mark.parametrize("name", SHAPES)
def test_groups_of_any_shape_are_found_and_called_real(name):
    points, truth = SHAPES[name]
    found = clusterapp.cluster(points, "auto").labels
    assert clusterapp.adjusted_rand(found[truth >= 0], truth[truth >= 0]) > 0.9
    assert clusterapp.verdict(points, truth).level in ("clear", "weak")


def test_noise_gets_a_few_segments_that_are_called_so():
    choices = [choose(points) for _, points in clouds(0, (150, 700), (1, 2, 5, 20))]
    segments = [each for each in choices if each.best.verdict.level == "none"]
    assert len(segments) >= len(choices) - 1
    for each in segments:
        assert each.best.algorithm.name == "kmeans" and 2 <= each.best.clusters <= 8
        assert "only a convenience" in each.reason


@pytest.mark.parametrize("values", [2, 3, 5, 9])
@pytest.mark.parametrize("others", [0, 1, 3])
def test_a_column_of_few_values_makes_no_groups(values, others):
    random = np.random.default_rng(values)
    codes = random.integers(values, size=900)
    points = np.column_stack([codes * 3.0, random.normal(size=(900, others))])
    assert clusterapp.verdict(points, codes).level == "none"
    assert choose(points).best.verdict.level == "none"


def test_the_levels_of_a_category_make_no_groups_but_columns_that_agree_do():
    random = np.random.default_rng(0)
    codes = random.integers(3, size=900)
    assert clusterapp.verdict(np.eye(3)[codes], codes).level == "none"
    answers = (codes[:, None] > 0) ^ (random.random((900, 14)) < 0.05)
    assert clusterapp.verdict(answers * 1.0, codes > 0).level == "clear"


def test_copies_of_rows_are_no_evidence():
    points = np.random.default_rng(0).normal(size=(150, 2)).repeat(12, axis=0)
    assert choose(points).best.verdict.level == "none"


def test_compact_groups_go_to_the_plainest_method():
    assert choose(blobs(3)[0]).best.algorithm.name == "kmeans"


def test_the_choice_is_repeatable_and_its_run_can_be_named():
    points = SHAPES["moons"][0]
    result = clusterapp.cluster(points, "auto")
    with pool.threads(1):
        assert clusterapp.cluster(points, "auto").parameters == result.parameters
    again = clusterapp.cluster(points, result.algorithm, **result.parameters.as_dict())
    assert_array_equal(again.labels, result.labels)
    for each in choose(points).alternatives:
        assert not each.parameters.missing and each.algorithm.name != result.algorithm


def test_a_choice_made_on_a_sample_holds_on_all_rows():
    turns = np.random.default_rng(0).uniform(0, 2 * np.pi, 60_000)
    truth = np.arange(60_000) % 2
    radii = 1 + truth + np.random.default_rng(1).normal(0, 0.08, 60_000)
    points = radii[:, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    assert clusterapp.adjusted_rand(clusterapp.cluster(points, "auto").labels, truth) > 0.99


def test_a_method_that_would_take_minutes_is_not_tried():
    choice = choose(blobs(1, clusters=3, columns=12, rows=400_000)[0])
    assert not {"dbscan", "hdbscan"} & {each.algorithm.name for each in choice.alternatives}


@pytest.mark.parametrize("points", [*ONE_POINT.values(), [[0], [1]], A], ids=len)
@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_any_points_get_an_answer(points, distance):
    result = clusterapp.cluster(points, "auto", distance=distance)
    assert result.n_clusters >= min(len(np.unique(points, axis=0)), 2)


def test_auto_takes_no_parameter_and_can_be_stopped():
    with pytest.raises(clusterapp.InputError, match="auto chooses k itself"):
        clusterapp.cluster(A, "auto", k=2)
    with Activity(cancelled=True).current(), pytest.raises(Cancelled):
        clusterapp.cluster(A, "auto")


@pytest.mark.parametrize(
    "name", ["kmeans", "hierarchical", "modes", "mixture", "dbscan", "hdbscan"]
)
@pytest.mark.parametrize("points", [SHAPES["sheared"][0], next(clouds(1, [400], [3]))[1]], ids=len)
def test_the_sweep_stars_the_suggested_run(name, points):
    best, result = clusterapp.sweep(points, name).best, clusterapp.cluster(points, name)
    assert result.n_clusters < 2 or best.parameters == result.parameters


def test_only_under_thirty_rows_are_too_few_to_judge():
    points, truth = SHAPES["small blobs"]
    assert clusterapp.verdict(A, clusterapp.cluster(A, k=3)).headline == "Too few rows to judge"
    assert clusterapp.verdict(points[:29], truth[:29]).level == "unknown"
    assert clusterapp.verdict(points[:30], truth[:30]).level != "unknown"
    assert clusterapp.verdict(np.zeros((30, 2)), truth[:30]).level == "none"


def test_the_verdict_names_the_slice_and_the_count_to_try():
    points, truth = SHAPES["one column"]
    found = clusterapp.verdict(points, np.where(points[:, 0] > 13.2, 3, truth))
    assert found.level == "weak" and "between 3 groups" in found.reason
    assert "Cluster 4 runs into" in found.reason or "Cluster 3 runs into" in found.reason
    assert "try 3 clusters" in found.advice


def test_pickups_are_manhattan_and_the_airports(shared_data):
    table = clusterapp.read_table(shared_data / "analyst" / "pickups.csv.gz")
    result = clusterapp.cluster(clusterapp.prepare(table), "auto")
    manhattan = [(40.711, -74.008), (40.755, -73.985), (40.776, -73.955), (40.787, -73.975)]
    airports = [(40.645, -73.782), (40.774, -73.872), (40.695, -74.178)]
    found = result.predict(
        dict(zip(("Lat", "Lon"), np.transpose(manhattan + airports), strict=True))
    )
    assert len(set(found[:4])) == 1 and len(set(found)) == 4 and result.n_clusters <= 6
