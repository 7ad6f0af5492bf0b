"""Every fast path gives the labels of the literal rule."""

from contextlib import nullcontext

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from clusterapp.errors import ParameterError
from clusterapp.geometry import rolling
from clusterapp.geometry.tree import sorted_tree
from tests.algorithms import literal
from tests.algorithms.samples import as_if_large, run

KINDS = ("grid", "grid", "decimals", "normal", "timestamps", "outlier", "duplicates", "sorted")


def make(kind, rows, columns, seed):
    """Points a few units apart. The grids are full of ties."""
    rng = np.random.default_rng(seed)
    grid = rng.integers(0, 3 + 16 // columns, (rows, columns)).astype(float)
    normal = rng.normal(size=(rows, columns)) * 4 / columns**0.5
    return {
        "grid": grid,
        "decimals": np.round(normal, 1),
        "normal": normal,
        "timestamps": grid + 1.7e9,
        "outlier": np.vstack([normal, np.full(columns, 1e12)]),
        "duplicates": normal[rng.geometric(0.4, rows) % rows],
        "sorted": grid[np.argsort(grid[:, 0])],
    }[kind]


seeds = st.integers(0, 10**6)
tables = st.builds(
    make,
    st.sampled_from(KINDS),
    st.integers(30, 160),
    st.sampled_from([1, 2, 2, 3, 4, 7, 18]),
    seeds,
)
lengths = st.sampled_from([0, 1, 2**0.5, 2, 5**0.5, 3, 13**0.5, 5, 7.3])


def check(name, points, expected, **values):
    for path in (nullcontext(), as_if_large()):
        with path:
            assert_array_equal(run(name, points, **values).labels, expected)


@given(tables, lengths)
def test_threshold(points, threshold):
    check("threshold", points, literal.threshold(points, threshold), threshold=threshold)


@given(
    tables,
    st.sampled_from([0.07, 0.21, 0.37, 0.61]),
    st.sampled_from(["pairwise", "history"]),
    st.sampled_from(["farthest", "first"]),
)
def test_maximin(points, mu, rule, start):
    check(
        "maximin", points, literal.maximin(points, mu, rule, start), mu=mu, rule=rule, start=start
    )


@given(tables, st.integers(1, 35), st.sampled_from([1, 3, 300]), st.sampled_from([0, 0, 9]))
def test_kmeans(points, k, max_iter, shift):
    """Repeated and far-off starting centres make empty clusters."""
    centers = points[: min(k, len(np.unique(points, axis=0)))] + shift
    expected = literal.kmeans(points, centers, max_iter)
    check("kmeans", points, expected, centers=centers, max_iter=max_iter)


def changes_of(values, last):
    change = st.fixed_dictionaries({"at": st.integers(0, last), "values": values})
    return st.lists(change, max_size=2).map(lambda found: sorted(found, key=lambda c: c["at"]))


isodata_values = st.fixed_dictionaries(
    {
        "k": st.integers(1, 12),
        "min_size": st.sampled_from([1, 4, 12, 500]),
        "split_sd": st.sampled_from([0.3, 1, 2]),
        "merge_distance": lengths,
        "max_merges": st.integers(0, 4),
        "iterations": st.integers(1, 9),
        "gamma": st.sampled_from([0.5, 1]),
    }
)


@given(tables, st.integers(1, 20), isodata_values, changes_of(isodata_values, 8))
def test_isodata(points, start, values, changes):
    values = values | {"centers": points[:start], "changes": changes}
    check("isodata", points, literal.isodata(points, **values), **values)


@given(tables, lengths)
def test_forel(points, radius):
    check("forel", points, literal.forel(points, radius), radius=radius)


@given(tables, lengths, lengths, lengths, st.integers(1, 12), st.integers(0, 9), st.integers(0, 4))
def test_pulsar(points, one, other, delta, n_min, extra, oscillations):
    values = {"r_min": min(one, other), "r_max": max(one, other), "delta": delta}
    values |= {"n_min": n_min, "n_max": n_min + extra, "max_oscillations": oscillations}
    expected = literal.pulsar(points, **values)
    check("pulsar", points, expected, **values)
    assert_array_equal(run("pulsar", points, **values).predict(points), expected)


sequential_values = st.fixed_dictionaries({"merge_distance": lengths, "max_distance": lengths})


@given(
    tables,
    st.sampled_from([1, 3, 20, 500]),
    st.sampled_from([None, None, 0, 25]),
    sequential_values,
    changes_of(sequential_values, 40),
)
def test_sequential(points, start, cycles, values, changes):
    values = values | {"start_clusters": start, "cycles": cycles, "changes": changes}
    check("sequential", points, literal.sequential(points, **values), **values)


@pytest.mark.parametrize(
    ("rows", "columns", "top"), [(70_000, 2, 300), (25_000, 3, 9), (6_000, 24, 4)]
)
def test_large_grids_with_nothing_patched(rows, columns, top):
    points = np.random.default_rng(0).integers(0, top, (rows, columns)).astype(float)
    reach = top * columns**0.5 / 2.5
    centers = points[:21]
    assert_array_equal(
        run("kmeans", points, centers=centers, max_iter=6).labels,
        literal.kmeans(points, centers, 6),
    )
    assert_array_equal(run("maximin", points, mu=0.8).labels, literal.maximin(points, 0.8))
    assert_array_equal(run("forel", points, radius=reach).labels, literal.forel(points, reach))


def test_a_move_too_long_for_one_call_is_resumed():
    points = np.random.default_rng(0).integers(0, 3, (9_000, 1_000)).astype(float)
    points[::2] += 3
    assert_array_equal(run("forel", points, radius=40).labels, np.arange(9_000) % 2)


@pytest.mark.parametrize("mu", [1e-6, 0.004, 0.02, 0.05])
def test_maximin_fails_early_only_if_it_would_pass_the_limit(mu):
    points = np.random.default_rng(0).random((900, 2))
    clusters = literal.maximin(points, mu, "history").max() + 1
    given = {"mu": mu, "rule": "history"}
    assert run("maximin", points, **given, max_clusters=clusters).n_clusters == clusters > 300
    with pytest.raises(ParameterError, match="Raise mu"):
        run("maximin", points, **given, max_clusters=clusters - 1)


def test_balls_keep_their_labels_when_the_tree_is_rebuilt(monkeypatch):
    built = []
    monkeypatch.setattr(rolling, "sorted_tree", lambda p: built.append(len(p)) or sorted_tree(p))
    points = np.random.default_rng(0).integers(0, 5, (5_000, 6)).astype(float)
    values = {"r_min": 1, "r_max": 3, "n_min": 20, "n_max": 60, "delta": 1, "max_oscillations": 2}
    result = run("pulsar", points, **values)
    assert len(built) > 1
    assert_array_equal(result.labels, literal.pulsar(points, **values))
    assert_array_equal(result.predict(points), result.labels)
