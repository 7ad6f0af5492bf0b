import pytest

from clusterapp.algorithms import CLUSTERING
from clusterapp.project.lessons.examples import examples
from clusterapp.project.lessons.generators import GENERATORS, generate
from clusterapp.project.runs import execute
from clusterapp.tables.prepared import prepare


def result_of(title, **changes):
    project = next(each for each in examples() if each.title.startswith(title)).project()
    prepared = prepare(project.table, project.preparation)
    return execute(prepared, project.settings.changed(**changes)).result


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.title)
def test_every_example_runs(example):
    assert result_of(example.title).n_clusters >= 1


def test_the_notes_say_what_happens():
    for title in ("Threshold: tight", "Maximin: counts", "ISODATA: corrects", "Pulsar: groups"):
        assert result_of(title).n_clusters == 4
    assert result_of("Threshold: the order").n_clusters == 1
    assert result_of("Threshold: the order", order="reverse").n_clusters == 2
    assert "cycle" in result_of("ISODATA: splits and merges").stopped
    assert result_of("ISODATA: splits and merges", split_sd=0.9).converged
    assert 1 in result_of("Maximin: outliers").sizes


@pytest.mark.parametrize("shape", GENERATORS)
def test_a_generator_obeys_its_size_and_seed(shape):
    assert generate(shape, 1).n_rows == 1
    assert generate(shape, 77, seed=3).cells.equals(generate(shape, 77, seed=3).cells)
    assert not generate(shape, 77, seed=3).cells.equals(generate(shape, 77, seed=4).cells)


def test_the_notes_on_shapes_say_what_happens():
    counts = {"DBSCAN: rings": 2, "HDBSCAN: groups of unequal": 3, "Hierarchical: every": 4}
    assert {title: result_of(title).n_clusters for title in counts} == counts
    assert abs(result_of("Mode seeking: moons").sizes - 300).max() < 20
    assert result_of("DBSCAN: unequal").n_clusters > 5
    assert result_of("DBSCAN: unequal", radius=1.1).n_clusters == 1
    assert (result_of("HDBSCAN: groups that touch").labels < 0).mean() > 0.4
    assert sorted(result_of("Hierarchical: outliers").sizes)[-2] <= 2
    assert result_of("Hierarchical: outliers", linkage="ward").sizes.min() > 30


@pytest.mark.parametrize("group", ["Where each shines", "Where each fails"])
def test_every_algorithm_has_an_example_of_each_kind(group):
    assert {each.algorithm for each in examples() if each.group == group} == set(CLUSTERING)
