import csv
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PIL import Image

import clusterapp
from clusterapp import algorithms


def picture(app):
    app.until(lambda: not app.canvas.gliding)
    return app.canvas.grab().toImage(), app.bench.stage.playback.caption.text()


@pytest.mark.parametrize("name", algorithms.CLUSTERING)
def test_back_shows_what_forward_showed_and_the_end_is_the_result(app, name):
    title = algorithms.find(name).title
    if name in ("hdbscan", "modes", "mixture"):  # It has no worked example of its own.
        app.example("Worked by hand", "Threshold")
        app.choose(app.bench.algorithm.choice, title)
    else:
        app.example("Worked by hand", title)
    app.choose(app.bench.stage.playback.speed, "500×")
    forward = []
    while not forward or app.player.step.result is None:
        app.press("PgDown")
        forward.append(picture(app))
    result = app.session.current.result
    assert np.array_equal(app.canvas.shown.labels, result.labels)
    if result.centers is None:
        assert not len(app.canvas.shown.figure.centers)
    else:
        assert np.array_equal(app.canvas.shown.figure.centers, result.centers)
    assert len({caption for _, caption in forward}) == len(forward) > 3
    for seen in forward[-2::-1]:
        app.press("PgUp")
        assert picture(app) == seen


def test_play_runs_to_the_end_and_the_scrubber_goes_back(ten_points):
    app, bar = ten_points, ten_points.bench.stage.playback
    app.choose(bar.speed, "100×")
    app.canvas.setFocus()
    app.press("Space")
    app.until(lambda: app.player.step and not app.player.playing)
    assert bar.counter.text() == "11 / 11"
    bar.scrubber.setValue(2)
    assert "2.8284" in bar.caption.text()
    app.press("Esc")
    assert app.bench.result.isVisible()


def test_the_step_stays_while_a_point_is_dragged(ten_points):
    app = ten_points
    app.press("PgDown", "PgDown", "PgDown", "G")
    app.drag((2, 2), (0, 2))
    assert app.bench.stage.playback.caption.text().startswith("Row 3 is 2 from centre 1")


@pytest.mark.parametrize(
    ("example", "steps", "name", "value"),
    [("ISODATA: a split", 6, "split_sd", 0.1), ("Sequential", 4, "max_distance", 0.5)],
)
def test_a_change_while_paused_continues_from_there(app, example, steps, name, value):
    app.example("Worked by hand", example)
    app.press(*["PgDown"] * steps)
    before, start = (
        [step.caption for step in app.player.trace],
        app.session.current.result.parameters,
    )
    app.set(name, str(value))
    after, used = [step.caption for step in app.player.trace], app.session.current.result.parameters
    assert after[:steps] == before[:steps]
    assert after != before
    assert getattr(used, name) == getattr(start, name)
    assert [change.values for change in used.changes] == [{name: value}]
    replayed = clusterapp.cluster(app.points(), app.session.settings.name, **used.as_dict())
    assert np.array_equal(replayed.labels, app.session.current.result.labels)
    app.click(app.entry("changes").field.clear)
    assert [step.caption for step in app.player.trace] == before


def test_the_steps_tab_picks_a_step_and_exports(ten_points, tmp_path):
    app, tab = ten_points, ten_points.tab("Steps")
    app.click_cell(tab.grid, 4)
    assert app.bench.stage.playback.caption.text() == tab.grid.text(4, 1)
    app.choosing(path := tmp_path / "steps.csv", tab.export.click)
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert len(rows) == 11
    assert float(rows[4]["centre 3 x"]) == 5


def test_pictures(ten_points, tmp_path):
    app = ten_points
    for suffix in ("png", "svg", "pdf"):
        app.choosing(tmp_path / f"plot.{suffix}", app.bench.exporting.picture.trigger)
    with Image.open(tmp_path / "plot.png") as image:
        colors = {color for _, color in image.convert("RGB").getcolors(1 << 20)}
    assert {(0, 114, 178), (230, 159, 0), (0, 158, 115)} <= colors
    assert "T = 3" in "".join(ET.parse(tmp_path / "plot.svg").getroot().itertext())
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")


def test_the_gif_has_every_step(app, tmp_path):
    app.example("Worked by hand", "Maximin")
    app.choosing(tmp_path / "run.gif", app.bench.exporting.film.trigger)
    with Image.open(tmp_path / "run.gif") as film:
        assert film.n_frames >= 5


def test_presentation_mode_is_large_and_leaves_on_escape(ten_points):
    app, caption = ten_points, ten_points.bench.stage.playback.caption
    usual = caption.font().pointSizeF()
    app.press("F5", "PgDown")
    assert caption.font().pointSizeF() > 1.5 * usual
    assert app.canvas.view.size > 1.5
    assert not app.bench.data.isVisible()
    app.press("Esc")
    assert app.bench.data.isVisible()
    assert caption.font().pointSizeF() == usual
