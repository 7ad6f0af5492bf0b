from dataclasses import dataclass, replace

import numpy as np
import pytest

from clusterapp import algorithms
from clusterapp.activity import Activity, Cancelled
from clusterapp.analysis.scores import adjusted_rand
from clusterapp.analysis.suggest import suggest
from clusterapp.engine.parameters import DISTANCE, Parameters, parameter
from clusterapp.engine.runner import solve
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.prepared import prepare
from clusterapp.tables.reading.opening import read_table
from tests.analysis.samples import VARIANTS, benchmark, blobs, run, setup

each_algorithm = pytest.mark.parametrize(("name", "values"), VARIANTS)


@each_algorithm
@pytest.mark.parametrize("seed", range(4))
def test_blobs_of_any_scale(name, values, seed):
    points, truth = blobs(seed)
    assert adjusted_rand(run(name, points, **values).labels, truth) >= 0.9


@each_algorithm
def test_values_from_a_sample_suit_all_rows(name, values):
    points, truth = blobs(5, clusters=6, columns=4, rows=60_000)
    result = run(name, points, **values)
    assert adjusted_rand(result.labels, truth) >= 0.9 and result.n_clusters <= 12


@each_algorithm
def test_many_columns_of_noise_do_not_explode(name, values):
    points = np.random.default_rng(0).normal(size=(30_000, 12))
    assert run(name, points, **values).n_clusters < 100


@each_algorithm
def test_hepta(shared_data, name, values):
    points, truth = benchmark(shared_data, "hepta")
    assert adjusted_rand(run(name, points, **values).labels, truth) >= 0.9


@pytest.mark.parametrize(("file", "k"), [("s1", 15), ("r15", 15), ("a3", 50), ("unbalance", 8)])
def test_k_of_public_sets(shared_data, file, k):
    assert suggest(*setup("kmeans", benchmark(shared_data, file)[0])).k == k


# HDBSCAN takes what the tree offers, and one cloud offers only a lump with a bump.
@pytest.mark.parametrize(("name", "values"), [each for each in VARIANTS if each[0] != "hdbscan"])
@pytest.mark.parametrize("file", ["winequality-red", "Mall_Customers", "penguins"])
def test_real_tables_are_not_one_lump(shared_data, file, name, values):
    table = read_table(shared_data / "real" / f"{file}.csv")
    points = prepare(table, choose_preparation(table)).points
    assert run(name, points, **values).sizes.max() <= 0.9 * len(points)


@each_algorithm
@pytest.mark.parametrize(
    ("points", "clusters"),
    [([[1, 2]], 1), ([[3, 3]] * 50, 1), ([[0], [1]] * 2000, 2), ([[0], [5], [20]] * 9, 3)],
)
def test_degenerate_data(name, values, points, clusters):
    assert run(name, points, **values).n_clusters == clusters


@each_algorithm
def test_a_far_typo_outside_the_sample_does_not_hide_the_groups(name, values):
    points, truth = blobs(7, clusters=3, columns=2, rows=10_000)
    points = points.copy()
    points[4321] *= 1000
    assert adjusted_rand(run(name, points, **values).labels, truth) >= 0.9


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("pulsar", {"r_max": 1e-9}),
        ("pulsar", {"r_min": 1e15}),
        ("pulsar", {"r_min": 1.2345, "r_max": 1.2345}),
        ("pulsar", {"n_min": 12_345}),
        ("pulsar", {"n_max": 1}),
        ("isodata", {"k": 3}),
        ("isodata", {"k": 100_000}),
        ("isodata", {"start_clusters": 1}),
        ("sequential", {"merge_distance": 0.0}),
        ("sequential", {"max_distance": 0.0}),
        ("threshold", {"max_clusters": 1}),
        ("maximin", {"start": 17}),
    ],
)
def test_given_values_are_kept(name, values):
    found = suggest(*setup(name, blobs(2, rows=3000)[0], **values))
    assert not found.missing and found.as_dict().items() >= values.items()


def test_given_centres_set_k():
    assert suggest(*setup("kmeans", np.arange(9), centers=[1, 2, 3, 4])).k == 4


def test_isodata_makes_the_k_that_was_asked_for():
    assert run("isodata", blobs(1, clusters=6, columns=2)[0], k=3).n_clusters == 3


@each_algorithm
def test_values_are_short_and_repeatable(name, values):
    arguments = setup(name, blobs(9, rows=3000)[0], **values)
    found = suggest(*arguments)
    assert found == suggest(*arguments)
    for missing in arguments[2].missing:
        assert getattr(found, missing) == float(f"{getattr(found, missing):.4g}")


def test_a_new_algorithm_needs_only_its_declaration():
    @dataclass(frozen=True, kw_only=True)
    class Width(Parameters):
        width: float = parameter(label="", help="", kind="number", unit=DISTANCE, minimum=0)

    points, truth = blobs(4)
    leader, problem, given = setup("threshold", points)

    def halved(problem, parameters, pace):
        return leader.run(problem, replace(given, threshold=parameters.width / 2), pace)

    new = replace(leader, name="new", parameters=Width, run=halved, main_parameter="width")
    assert adjusted_rand(solve(new, problem, suggest(new, problem, Width())).labels, truth) >= 0.9


def test_a_classifier_chooses_for_itself():
    algorithm, problem, given = setup(algorithms.CLASSIFYING[0], np.arange(5))
    assert suggest(algorithm, problem, given) is given


def test_the_search_can_be_stopped():
    with Activity(cancelled=True).current(), pytest.raises(Cancelled):
        suggest(*setup("forel", blobs(0)[0]))
