import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterapp.geometry import raster
from clusterapp.gui.canvas.cells import cell_borders
from clusterapp.gui.files.opening import project_of
from clusterapp.project.lessons.generators import generate


@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=2, max_size=9))
def test_a_border_lies_between_its_two_nearest_centres(pairs):
    centers = np.array(sorted(pairs), float)
    ends = cell_borders(centers).segments(np.full(2, 3.0), 1000)
    assert len(ends) >= len(centers) - 1
    for place in (*ends.mean(axis=1), *ends.reshape(-1, 2)):
        nearest, second = np.sort(np.hypot(*(centers - place).T))[:2]
        assert second == pytest.approx(nearest)


def test_the_image_counts_every_point():
    xy = np.random.default_rng(0).random((2, 50_000)) + 1.7e9
    labels = np.zeros(50_000, np.int32)
    counted = raster.tally(xy, labels, np.array([40.0, 30.0]), np.full(2, 1.7e9), 40, 30)
    expected, _, _ = np.histogram2d(*(xy[::-1] - 1.7e9), (30, 40), ((0, 1), (0, 1)))
    assert counted.visible == 50_000
    assert np.array_equal(counted.cells[:, :, 0], expected)


def test_many_points_are_drawn_in_their_clusters_colours(app):
    app.window.opening.open("many", lambda: project_of(generate("Blobs", 15_000)))
    app.settle()
    image, run = app.canvas.grab().toImage(), app.session.current
    assert run.result.n_clusters == 4
    for mean, color in zip(run.result.means, app.canvas.shown.colors, strict=True):
        seen = image.pixelColor(app.canvas.position_of(mean + 0.35))
        assert np.abs(np.array(seen.getRgb()[:3]) - list(bytes.fromhex(color[1:]))).max() < 30


def test_circles_are_round_when_scaled_and_absent_when_untrue(app, tmp_path):
    rows = np.random.default_rng(0).normal(size=(50, 3)) * (1, 1000, 5)
    np.savetxt(path := tmp_path / "t.csv", rows[:, :2], delimiter=",", header="a,b", comments="")
    app.open(path)
    app.choose(app.bench.algorithm.choice, "FOREL")
    pixels = np.abs(app.canvas.view.scale * rows[:, :2].std(axis=0))
    assert pixels[0] == pytest.approx(pixels[1], rel=0.01)
    assert app.canvas.shown.handles.radii

    np.savetxt(path, rows, delimiter=",", header="a,b,c", comments="")
    app.open(path)
    app.choose(app.bench.algorithm.choice, "FOREL")
    assert app.session.current.result.model.radii is not None
    assert not app.canvas.shown.handles.radii
