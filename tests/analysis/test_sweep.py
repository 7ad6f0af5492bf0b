import numpy as np
import pytest

from clusterapp import algorithms
from clusterapp.activity import Activity, Cancelled
from clusterapp.analysis.cluster_count import find_clusters
from clusterapp.analysis.scores import silhouette
from clusterapp.analysis.sweep import parse_vary, sweep, sweepable
from clusterapp.engine.runner import solve
from clusterapp.errors import ParameterError
from tests.analysis.samples import VARIANTS, blobs, setup

POINTS = blobs(1, clusters=5, columns=2)[0]


def test_each_row_is_the_run_that_it_loads():
    algorithm, problem, given = setup("kmeans", POINTS)
    seen = []
    found = sweep(algorithm, problem, given, "k", watch=seen.append)
    assert [row.value for row in seen] == [row.n_clusters for row in found.rows] == [*range(2, 13)]
    assert found.best.value == 5
    result = solve(algorithm, problem, found.rows[4].parameters)
    assert found.rows[4].sse == result.sse
    assert found.rows[4].silhouette == pytest.approx(silhouette(POINTS, result.labels).mean())


@pytest.mark.parametrize("name", algorithms.CLUSTERING)
def test_every_numeric_parameter_has_a_default_range(name):
    algorithm, problem, given = setup(name, POINTS[:80])
    for parameter in sweepable(algorithm):
        rows = sweep(algorithm, problem, given, parameter).rows
        assert len([row for row in rows if not row.error]) >= 3, parameter


def test_a_value_that_fails_spoils_only_its_row():
    rows = sweep(*setup("kmeans", [0, 0, 1, 2]), "k", [0, 1, 3, 4]).rows
    assert [bool(row.error) for row in rows] == [True, False, False, True]
    assert (rows[1].n_clusters, rows[1].silhouette) == (1, None)


def test_a_sweep_can_be_stopped():
    activity = Activity()
    with activity.current(), pytest.raises(Cancelled):
        sweep(*setup("kmeans", POINTS), "k", [2, 3], lambda _: setattr(activity, "cancelled", True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("k=2:5", ("k", [2, 3, 4, 5])),
        ("k = 2:9:3", ("k", [2, 5, 8])),
        ("k=7, 3", ("k", [7, 3])),
        ("split-sd=0.1:0.3:0.1", ("split_sd", [0.1, 0.2, 0.3])),
        ("split_sd=0:10", ("split_sd", [*range(11)])),
        ("k", ("k", None)),
    ],
)
def test_parse_vary(text, expected):
    assert parse_vary(algorithms.find("isodata"), text) == expected


@pytest.mark.parametrize(
    "text", ["k=", "k=a", "k=5:2", "k=1:2:0", "k=1.5", "k=1:1e9", "k=nan", "k=1:2:3:4", "start=1"]
)
def test_parse_vary_refuses(text):
    with pytest.raises(ParameterError):
        parse_vary(algorithms.find("isodata"), text)


@pytest.mark.parametrize(("name", "values"), VARIANTS)
@pytest.mark.parametrize("k", [2, 5])
def test_find_clusters(name, values, k):
    algorithm, problem, given = setup(name, POINTS, **values)
    found = find_clusters(algorithm, problem, given, k)
    assert solve(algorithm, problem, found.parameters).n_clusters == found.result.n_clusters == k


@pytest.mark.parametrize("name", ["threshold", "forel"])
def test_find_clusters_holds_on_all_rows(name):
    algorithm, problem, given = setup(name, np.random.default_rng(0).normal(size=(30_000, 2)))
    found = find_clusters(algorithm, problem, given, 9)
    assert solve(algorithm, problem, found.parameters).n_clusters == 9


def test_find_clusters_says_when_there_is_none():
    found = find_clusters(*setup("threshold", np.eye(4)), 3)
    assert found.parameters is None and "Nearest: 1 at T" in found.message
    assert "cannot make" in find_clusters(*setup("threshold", np.eye(4)), 5).message
