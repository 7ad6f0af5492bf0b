"""Between places, every length that goes in or comes out is in km along the globe."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from clusterapp import algorithms
from clusterapp.algorithms import keys
from clusterapp.analysis.classification import classify
from clusterapp.analysis.profiles import center_distances
from clusterapp.analysis.scores import adjusted_rand
from clusterapp.analysis.suggest import suggest
from clusterapp.distance import EARTH_RADIUS, Distance
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.runner import solve
from clusterapp.engine.shapes import Circle
from tests.algorithms import literal, samples
from tests.algorithms.literal import haversine

GLOBE = Distance.GREAT_CIRCLE
LONDON, NEW_YORK = (51.5074, -0.1278), (40.7128, -74.006)
run, steps = partial(samples.run, distance=GLOBE), partial(samples.steps, distance=GLOBE)
SETTINGS = {
    "kmeans": {"k": 5},
    "threshold": {"threshold": 5000},
    "maximin": {"mu": 0.5},
    "isodata": {"k": 6, "start_clusters": 2, "min_size": 3, "split_sd": 1500}
    | {"merge_distance": 4000, "max_merges": 2, "iterations": 8},
    "forel": {"radius": 5000},
    "pulsar": {"r_min": 2000, "r_max": 6000, "n_min": 1, "n_max": 40, "delta": 900}
    | {"max_oscillations": 3},
    "sequential": {"start_clusters": 5, "merge_distance": 4000, "max_distance": 6000},
}


def points_of(places):
    lat, lon = np.radians(places).T
    parts = [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
    return EARTH_RADIUS * np.array(parts).T


def places_of(points):
    x, y, z = points.T
    return np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T


def place_above_mean(places):
    return places_of(points_of(places).mean(axis=0))


def anywhere(rows=200, seed=0):
    return places_of(np.random.default_rng(seed).normal(size=(rows, 3)))


@given(st.integers(0, 19_000_000))
def test_a_typed_length_comes_back_as_typed(metres):
    assert GLOBE.length(GLOBE.chord(metres / 1000)) == metres / 1000


@pytest.mark.parametrize(
    ("name", "parameter", "others"),
    [
        ("threshold", "threshold", {}),
        ("forel", "radius", {}),
        ("dbscan", "radius", {"min_points": 1}),
        ("sequential", "max_distance", {"start_clusters": 1, "merge_distance": 0}),
    ],
)
def test_a_radius_reaches_as_far_as_it_says(name, parameter, others):
    def clusters(places, length):
        result = run(name, points_of(places), **{parameter: length}, **others)
        assert getattr(result.parameters, parameter) == length
        return result.n_clusters

    exactly = haversine([LONDON], NEW_YORK)[0]
    # The chord is 5,395 km.
    assert [clusters([LONDON, NEW_YORK], km) for km in (5500, exactly, 5600)] == [2, 1, 1]
    assert [clusters([(0, 0), (0, 180)], km) for km in (20_000, 20_016, 1e300)] == [2, 1, 1]
    assert clusters([LONDON] * 3, 0) == 1


def test_a_change_during_a_run_is_in_km_too():
    values = {"start_clusters": 1, "merge_distance": 0, "max_distance": 9000}
    changes = [{"at": 0, "values": {"max_distance": 5500}}]
    assert (
        run("sequential", points_of([LONDON, NEW_YORK]), **values, changes=changes).n_clusters == 2
    )


@pytest.mark.parametrize("seed", range(5))
def test_labels_are_those_of_the_literal_rules_by_haversine(seed):
    points = points_of(places := anywhere(seed=seed))
    mean, pulsar = place_above_mean, SETTINGS["pulsar"] | {"n_min": 20, "n_max": 26}
    for name, values, expected in [
        ("threshold", {"threshold": 6000}, literal.threshold(places, 6000, haversine)),
        ("maximin", {"mu": 0.4}, literal.maximin(places, 0.4, mean=mean, apart=haversine)),
        ("forel", {"radius": 4000}, literal.forel(places, 4000, mean, haversine)),
        ("pulsar", pulsar, literal.pulsar(places, **pulsar, mean=mean, apart=haversine)),
        ("dbscan", {"radius": 1200, "min_points": 4}, literal.dbscan(places, 1200, 4, haversine)),
    ]:
        assert_array_equal(run(name, points, **values).labels, expected, name)


@pytest.mark.parametrize("name", SETTINGS)
def test_a_row_is_measured_from_the_reported_centre(name):
    result = run(name, points := points_of(places := anywhere()), **SETTINGS[name])
    centers = places_of(result.centers)
    table = np.array([haversine(centers, place) for place in places])
    expected = table[np.arange(len(places)), result.labels]
    assert_allclose(result.distances, expected, atol=1e-6)
    exported = result.model.describe(points, result.labels).measures["distance"]
    assert_array_equal(exported, result.distances)
    if result.model.cells:
        assert_array_equal(result.labels, table.argmin(axis=1))
    assert result.sse == pytest.approx(((points - result.means[result.labels]) ** 2).sum())
    samples.assert_same(steps(name, points, **SETTINGS[name])[-1].result, result)


def test_means_are_as_far_apart_as_the_places_above_them():
    result = run("kmeans", points_of(anywhere()), k=4)
    places = places_of(result.means)
    found = center_distances(result.means, result.sizes, GLOBE)
    assert_allclose(found.matrix, [haversine(places, place) for place in places], atol=1e-6)
    assert_array_equal(found.nearest_distance, np.sort(found.matrix)[:, 1])


def test_steps_speak_in_km_and_draw_chords():
    points, apart = points_of([LONDON, NEW_YORK]), haversine([LONDON], NEW_YORK)[0]

    def facts(name, key, **values):
        return [step.facts[key] for step in steps(name, points, **values) if key in step.facts]

    step = steps("threshold", points, threshold=5500)[1]
    assert "5570.2" in step.caption and "5500" in step.caption
    assert {s.radius for s in step.shapes if isinstance(s, Circle)} == {GLOBE.chord(5500)}
    assert "5500" in steps("dbscan", points, radius=5500, min_points=2)[0].caption
    assert facts("maximin", "d", mu=0.5) == [pytest.approx(apart)]
    assert set(facts("forel", keys.RADIUS, radius=5600)) == {5600}
    assert facts("forel", keys.SHIFT, radius=5600)[0] == pytest.approx(apart / 2)
    growing = SETTINGS["pulsar"] | {"n_min": 2}
    assert facts("pulsar", keys.NEXT_RADIUS, **growing)[:2] == [4900, 5800]
    assert facts("kmeans", keys.center_move(1), k=1)[0] == pytest.approx(apart / 2)
    values = {"start_clusters": 2, "merge_distance": 5600}
    assert facts("sequential", keys.DISTANCE, **values, max_distance=1) == [pytest.approx(apart)]
    values = SETTINGS["isodata"] | values | {"min_size": 1, "iterations": 1}
    assert facts("isodata", keys.CLOSEST_PAIR, **values) == [pytest.approx(apart)]


def test_neighbours_are_at_their_haversine_distances():
    places = anywhere()
    knn = classify(Problem(as_points(points_of(places)), distance=GLOBE), np.arange(200) % 3, 60)
    near = knn.neighbourhood(points_of(LONDON))
    assert_allclose(near.distances, np.sort(haversine(places, LONDON))[:60])


@pytest.mark.parametrize("name", [*SETTINGS, "dbscan"])
@pytest.mark.parametrize("spread", [0.01, 4])
def test_suggestions_find_groups_across_the_180th_meridian(name, spread):
    truth, algorithm = np.arange(300) % 3, algorithms.find(name)
    middles = (0, 180) + spread * np.array([(0, 0), (12, 14), (-12, -15)])
    places = middles[truth] + spread * np.random.default_rng(0).normal(size=(300, 2))
    problem = Problem(as_points(points_of(places)), distance=GLOBE)
    result = solve(algorithm, problem, suggest(algorithm, problem, algorithm.parameters()))
    assert adjusted_rand(result.labels, truth) > 0.95
