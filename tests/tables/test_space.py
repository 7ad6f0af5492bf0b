"""Logarithms, wild values, gaps, categories, places and distances."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import pdist

import clusterapp
from clusterapp import algorithms
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.decisions import decisions
from clusterapp.tables.prepared import prepare
from clusterapp.tables.space import Space
from tests.tables.made_up import GROUPS, ROWS, agreement, random, three_groups


def money(seed, zeros=0.0, refunds=0.0):
    amounts = np.exp(3 + 2 * ((GROUPS + seed) % 3) + random(seed).normal(0, 0.4, ROWS))
    luck = random(seed + 9).random(ROWS)
    return np.where(luck < zeros, 0, np.where(luck > 1 - refunds, -amounts / 50, amounts))


@pytest.mark.parametrize("odd", [{}, {"zeros": 0.03}, {"zeros": 0.02, "refunds": 0.02}])
def test_skewed_amounts_are_logged_alike_in_any_unit(odd):
    dollars = {name: money(seed, **odd) for seed, name in enumerate("pqr")}
    prepared = clusterapp.prepare(dollars)
    assert prepared.preparation.log == ("p", "q", "r") and agreement(prepared) > 0.9
    thousands = clusterapp.prepare({name: each / 1000 for name, each in dollars.items()})
    np.testing.assert_allclose(thousands.points, prepared.points, atol=1e-9)
    np.testing.assert_allclose(
        prepared.space.inverse(prepared.uncapped), np.column_stack([*dollars.values()]), atol=1e-7
    )


@pytest.mark.parametrize("signs", [(1, 1, 1, -1), (1, -1), (-1,)])
def test_gains_and_debts_are_logged_and_noise_about_zero_is_not(signs):
    amounts = random().lognormal(8, 1.3, ROWS) * random(1).choice(signs, ROWS)
    table = {"amount": amounts, "noise": random(2).standard_t(6, ROWS)}
    assert clusterapp.prepare(table).preparation.log == ("amount",)


@pytest.mark.parametrize("beside", [{}, {"depth": 5.0 * GROUPS + random(5).normal(size=ROWS)}])
def test_a_mistyped_place_flattens_nothing(beside):
    north, east = (np.array(list(three_groups().values())) / 300 + [[40.5], [-74]]).copy()
    north[0], east[1] = 4.07, 0
    prepared = clusterapp.prepare({"lat": north, "lon": east, **beside})
    result = clusterapp.cluster(prepared, k=3)
    assert clusterapp.adjusted_rand(result.labels[2:], GROUPS[2:]) == 1
    assert sorted(clusterapp.anomalies(prepared, result).ranked[:2]) == [0, 1]


def test_a_stated_logarithm_is_the_natural_one():
    prepared = clusterapp.prepare({"p": money(0)}, scale="none", log="p")
    np.testing.assert_array_equal(prepared.points[:, 0], np.log(money(0)))
    assert not clusterapp.prepare({"p": money(0), "q": money(1)}, log="none").preparation.log


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("spreads", [(2, 2, 2), (1, 8, 8), (3, 5, 5), (8, 8, 8)])
def test_groups_that_lie_far_apart_are_no_skew(seed, spreads):
    groups = np.repeat([0, 1, 2], [800, 100, 100])
    values = random(seed).normal(np.array([10, 100, 150])[groups], np.array(spreads)[groups])
    prepared = clusterapp.prepare({"amount": values.round(seed % 2)})
    assert not prepared.preparation.log and not prepared.space.caps
    assert agreement(prepared, groups) > 0.99


@pytest.mark.parametrize(
    ("rows", "wild"), [(21, [1e5]), (45, [1e5, 2e5, 7e4]), (60, [-4321, 8e3]), (3_000, [1e9] * 6)]
)
@pytest.mark.parametrize("names", ["ab", "xy"])
def test_wild_values_flatten_nothing_and_show_as_anomalies(rows, wild, names):
    table = dict(zip(names, three_groups(rows).values(), strict=True))
    table[names[0]][: len(wild)] = wild
    prepared = clusterapp.prepare(table)
    result, rest = clusterapp.cluster(prepared, k=3), slice(len(wild), None)
    assert clusterapp.adjusted_rand(result.labels[rest], (np.arange(rows) % 3)[rest]) == 1
    found = clusterapp.anomalies(prepared, result)
    assert sorted(found.ranked[: len(wild)]) == list(range(len(wild)))
    assert found.scores[: len(wild)].min() > 100
    assert not clusterapp.prepare(table, scale="zscore").space.caps


def test_a_lone_negative_where_there_can_be_none_is_an_anomaly():
    tenure = random().integers(0, 72, ROWS)
    tenure[5] = -10
    prepared = clusterapp.prepare(three_groups(tenure=tenure, gain=random().normal(2.5, 1, ROWS)))
    found = clusterapp.anomalies(prepared, clusterapp.cluster(prepared, k=3))
    assert found.ranked.tolist() == [5] and found.responsible(5)[0][0] == 2


def test_columns_on_one_scale_keep_their_units():
    pixels = {f"p{n}": random(n).normal(8, 2 + 3 * n, ROWS).clip(0, 16).round() for n in range(6)}
    years = {str(2010 + n): random(n).normal(50, 5 + n, ROWS) for n in range(5)}
    anonymous = {f"V{n}": random(n).normal(50 * n, 1 + 9 * n, ROWS) for n in range(5)}
    scales = [clusterapp.prepare(each).preparation.scale for each in (pixels, years, anonymous)]
    assert scales == ["none", "none", "zscore"]


def test_a_weight_stretches_its_column():
    plain, heavy = (clusterapp.prepare(three_groups(), weights=w) for w in ({}, {"b": 3}))
    np.testing.assert_allclose(heavy.points, plain.points * [1, 3])
    assert heavy.variance_shares() == pytest.approx([0.1, 0.9])


def gappy():
    table = three_groups(c=np.array([0.0, 40, 15])[GROUPS] + random(3).normal(size=ROWS))
    for place, name in enumerate("abc"):
        table[name][place::7] = np.nan
    table["a"][1] = np.nan
    return table


def test_a_row_that_lacks_at_most_a_third_is_filled_from_its_likes():
    prepared = clusterapp.prepare(gappy())
    assert np.setdiff1d(np.arange(ROWS), prepared.rows).tolist() == [1]
    assert agreement(prepared) == 1
    estimates = prepared.original("c")[np.isnan(prepared.observed("c"))]
    assert np.abs(estimates[:, None] - [0, 40, 15]).min(axis=1).max() < 2 < estimates.std()
    result = clusterapp.cluster(prepared, k=3)
    assert result.predict(gappy()).tolist() == np.insert(result.labels, 1, -1).tolist()
    assert len(clusterapp.prepare(gappy(), missing="drop").rows) == np.sum(np.arange(ROWS) % 7 > 2)
    means = clusterapp.profiles(prepared, result.labels).means[:, 2]
    observed = gappy()["c"][prepared.rows]
    assert means == pytest.approx([np.nanmean(observed[result.labels == c]) for c in range(3)])


def test_filling_ignores_the_order_of_the_rows():
    backwards = clusterapp.prepare({name: each[::-1] for name, each in gappy().items()})
    np.testing.assert_allclose(
        backwards.points[::-1], clusterapp.prepare(gappy()).points, atol=1e-9
    )


WORDS = {
    "colour": np.array(["red", "green", "blue"])[GROUPS],
    "shape": np.array(["round", "flat", "long"])[GROUPS],
    "soft": np.array(["yes", "no", "No"])[GROUPS],
}


@pytest.mark.parametrize("algorithm", algorithms.CLUSTERING)
def test_every_algorithm_clusters_categories(algorithm):
    prepared = clusterapp.prepare(pl.DataFrame(WORDS))
    assert clusterapp.adjusted_rand(clusterapp.cluster(prepared, algorithm).labels, GROUPS) == 1


def test_neighbours_vote_by_categories_and_an_unseen_level_favours_none():
    frame = pd.DataFrame({**WORDS, "fruit": np.array(["cherry", "lime", "plum"])[GROUPS]})
    prepared = clusterapp.prepare(frame, target="fruit")
    new = {"colour": ["GREEN", "pink"], "shape": ["flat", "long"], "soft": ["no", "maybe"]}
    assert clusterapp.classify(prepared).predict(pd.DataFrame(new)).tolist() == ["lime", "plum"]


def test_a_cluster_shows_a_category_as_its_commonest_value():
    prepared = clusterapp.prepare(WORDS)
    found = clusterapp.profiles(prepared, np.minimum(GROUPS, 1))
    assert found.columns == tuple(WORDS)
    assert [found.cell(1, column) for column in range(3)] == [
        ("blue", "(50%)"),
        ("flat", "(50%)"),
        ("no", "(100%)"),
    ]
    assert found.sentence(0).startswith("colour is red in 100% (against 0% of the other rows)")


def test_many_and_rare_levels_are_bounded():
    rows = 30_000
    towns = np.where(np.arange(rows) % 3, random().integers(0, 10_000, rows), 0)
    table = three_groups(rows, town=[f"t{town}" for town in towns])
    assert "town" not in clusterapp.prepare(table).space.columns
    prepared = clusterapp.prepare(table, list(table))
    assert prepared.space.coordinates == ("a", "b", "town = t0")
    even = clusterapp.prepare({"town": [f"t{row % 100}" for row in range(rows)]}, "town")
    assert even.points.shape == (rows, 30)


@pytest.mark.parametrize("last", ["u", "late"])
def test_a_long_category_is_read_whole(last):
    words = [*np.array(["u", "v", None])[np.arange(30_000) % 3], last]
    codes, names = clusterapp.prepare({"w": words}, "w", missing="median").levels("w")
    assert [names[code] if code >= 0 else None for code in codes] == words


def test_a_flag_that_is_not_scaled_stays_as_it_is():
    table = three_groups(flag=GROUPS % 2)
    points = clusterapp.prepare(table, list(table), scale="none").points
    np.testing.assert_array_equal(points, np.column_stack([*table.values()]))


def test_places_are_in_km_across_the_180th_meridian():
    east = np.array([179.9, -179.9, 170.0])[GROUPS] + random().normal(0, 0.01, ROWS)
    prepared = clusterapp.prepare({"Lng": east, "Широта": random(1).normal(-17, 0.01, ROWS)})
    near, far = (clusterapp.cluster(prepared, "threshold", threshold=t) for t in (12, 40))
    assert (near.n_clusters, far.n_clusters) == (3, 2)
    assert abs(prepared.space.inverse(far.means)[0, 0]) == pytest.approx(180, abs=0.01)
    assert abs(clusterapp.profiles(prepared, far.labels).means[0, 0]) == pytest.approx(
        180, abs=0.01
    )


def test_cosine_and_mahalanobis_agree_with_scipy():
    values = random().normal(size=(50, 3)) @ [[1, 2, 0], [0, 50, 3], [0, 0, 0.1]] + 5
    table = dict(zip("pqr", values.T, strict=True))
    cosine, whitened = (clusterapp.prepare(table, distance=d) for d in ("cosine", "mahalanobis"))
    np.testing.assert_allclose(pdist(cosine.points) ** 2 / 2, pdist(values, "cosine"), atol=1e-12)
    np.testing.assert_allclose(pdist(whitened.points), pdist(values, "mahalanobis"))
    np.testing.assert_allclose(whitened.space.inverse(whitened.points), values)


@pytest.mark.parametrize("algorithm", algorithms.CLUSTERING)
@pytest.mark.parametrize("distance", ["cosine", "mahalanobis"])
def test_every_algorithm_takes_them_on_a_bare_array(algorithm, distance):
    points = np.column_stack([*three_groups().values()])
    if distance == "cosine":
        points *= random().uniform(1, 50, (ROWS, 1))
    else:
        points = points @ [[1, 30], [0, 0.5]]
    result = clusterapp.cluster(points, algorithm, distance=distance)
    assert clusterapp.adjusted_rand(result.labels, GROUPS) > 0.8
    assert (result.predict(points) == result.labels).mean() > 0.99
    assert clusterapp.anomalies(points, result).scores.shape == (ROWS,)


def messy():
    table = {
        **gappy(),
        "p": money(0, zeros=0.1),
        "twin": gappy()["c"] * 2.54,
        "id": np.arange(ROWS),
    }
    table["b"][5:9], table["c"][3] = 9999, 1e6
    place = {"lat": 50.0 + GROUPS + random().random(ROWS), "lon": random(1).uniform(3, 9, ROWS)}
    likes = np.array(["Disagree", "Agree", "Strongly agree"])[GROUPS]
    return {**table, **place, "likes": likes, **WORDS}


@pytest.mark.parametrize("distance", ["euclidean", "cosine", "mahalanobis"])
def test_a_saved_space_gives_the_same_points(distance):
    prepared = clusterapp.prepare(messy(), list(messy()), distance=distance)
    space = Space.from_dict(json.loads(json.dumps(prepared.space.as_dict())))
    np.testing.assert_array_equal(space.points_of(prepared.table)[prepared.rows], prepared.points)


def test_each_decision_can_be_undone():
    prepared = clusterapp.prepare(
        messy(), [name for name in messy() if name not in ("id", "shape")]
    )
    listed, table = decisions(prepared), prepared.table
    assert len(listed) == 11
    for decision in listed:
        undone = choose_preparation(table, **prepared.preparation.options | decision.undo)
        assert decision.text not in [each.text for each in decisions(prepare(table, undone))]
