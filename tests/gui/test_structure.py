"""The automatic choice, the tree, the curve of neighbour distances, and how firm rows look."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from clusterapp import algorithms
from clusterapp.engine.shapes import Ellipse
from clusterapp.gui.state import session
from clusterapp.project.project import Project
from clusterapp.project.storage.files import save_project
from tests.analysis.shapes import shapes

SHAPES = {name: points for name, points, _ in shapes(0)}
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def table(tmp_path):
    def write(name):
        pl.DataFrame(SHAPES[name], ["a", "b"], orient="row").write_csv(tmp_path / f"{name}.csv")
        return tmp_path / f"{name}.csv"

    return write


def drag_level(app, chart, *levels, each=lambda: None):
    pixels = [chart.pixel_of(0.5, level).toPoint() for level in levels]
    QTest.mousePress(chart.viewport(), LEFT, pos=pixels[0])
    for pixel in pixels[1:]:
        QTest.mouseMove(chart.viewport(), pixel)
        app.settle()
        each()
    QTest.mouseRelease(chart.viewport(), LEFT, pos=pixels[-1])
    app.settle()


def test_a_table_opens_on_its_own_choice_whatever_the_last_one_used(app, table):
    app.open(table("moons"))
    assert app.session.current.result.sizes.tolist() == [300, 300]
    assert "better than k-means" in app.bench.structure.runners_up.reason.text()
    assert app.bench.algorithm.choice.value == app.session.current.settings.name != "kmeans"
    assert not app.document.modified and not app.document.history.canUndo()
    app.choose(app.bench.algorithm.choice, "FOREL")
    app.open(table("small blobs"))
    assert (app.session.current.settings.name, app.session.current.result.n_clusters) == (
        "kmeans",
        3,
    )


def test_a_project_opens_on_its_saved_run(app, table, tmp_path):
    app.open(table("moons"))
    app.choose(app.bench.algorithm.choice, "FOREL")
    run = app.session.current
    save_project(
        Project(run.prepared.table, run.prepared.preparation, run.settings, (run,), 0),
        tmp_path / "p.clusterapp",
    )
    app.open(tmp_path / "p.clusterapp")
    assert app.session.current.settings == run.settings
    assert not app.bench.structure.runners_up.isVisible()


def test_a_runner_up_is_one_click_away_and_so_is_the_way_back(app, table):
    app.open(table("moons"))
    chosen, buttons = app.session.current.settings, app.bench.structure.runners_up.buttons
    offered = app.session.suggestions.choice.alternatives[0]
    app.click(buttons[0])
    assert np.array_equal(app.session.current.result.labels, offered.labels)
    app.click(buttons[0])
    assert app.session.current.settings == chosen
    app.press("Ctrl+Z", "Ctrl+Z")
    assert app.document.choices.automatic and app.session.current.settings == chosen


def test_drawn_points_get_the_choice_on_request(app):
    app.example("Where each fails", "Sequential k-means: rings")
    app.choose(app.bench.algorithm.choice, "Choose automatically")
    assert app.session.current.result.n_clusters == 2
    assert app.bench.algorithm.choice.value == app.session.current.settings.name


def test_a_large_table_shows_its_answer_unasked(app, table, monkeypatch):
    monkeypatch.setattr(session, "_LIVE_ROWS", 10)
    app.open(table("moons"))
    assert not app.session.live and app.session.current.result.n_clusters == 2


@pytest.mark.parametrize("live", [True, False])
def test_dragging_the_cut_recolours_with_no_new_run_and_undoes_at_once(app, live):
    app.example("Worked by hand", "Hierarchical")
    app.session.set_live(live)
    linkage, seen = app.session.current.result.linkage, []
    chart = app.tab("Tree").chart
    drag_level(
        app, chart, 5, 10, 12.5, 2.55, each=lambda: seen.append(app.canvas.shown.labels.max() + 1)
    )
    assert seen == [2, 1, 4] and app.entry("k").field.value == 4
    assert app.session.current.result.linkage is linkage
    app.press("Ctrl+Z")
    assert app.session.current.result.n_clusters == 3
    chart.setFocus()
    app.press("Up")
    assert app.session.current.result.n_clusters == 2


def test_the_tree_and_the_canvas_share_the_selection(app):
    app.example("Worked by hand", "Hierarchical")
    chart = app.tab("Tree").chart
    leaf = chart.tree.leaf_of_row[1]
    QTest.mouseClick(chart.viewport(), LEFT, pos=chart.pixel_of(leaf, 4).toPoint())
    app.settle()
    assert app.document.selection.tolist() == [1, 5]
    assert "Row 2" in chart.describe(leaf)
    assert sorted(chart._marks.getData()[0]) == sorted(chart.tree.leaf_of_row[[1, 5]])


def test_hdbscan_is_cut_at_a_radius_and_goes_back_to_the_lasting_clusters(app):
    app.example("Where each shines", "HDBSCAN")
    tab = app.tab("Tree")
    drag_level(app, tab.chart, 0.5, 2.3)
    assert app.session.current.settings.parameters.cut == pytest.approx(2.3, abs=0.05)
    assert app.session.current.result.n_clusters == 2
    app.click(tab.uncut)
    assert app.session.current.result.n_clusters == 3


def test_the_curve_sets_the_radius_and_cores_are_those_under_it(app):
    app.example("Where each shines", "DBSCAN")
    tab = app.tab("Density")
    drag_level(app, tab.chart, 0.7, 0.3)
    result = app.session.current.result
    assert result.parameters.radius == pytest.approx(0.3, abs=0.02)
    assert (tab.computation.value <= result.parameters.radius).sum() == result.details["core"].sum()
    assert app.canvas.shown.firmness is result.details["core"]
    assert "Cores are filled" in app.bench.stage.hint.whole


def test_under_another_algorithm_the_tab_offers_one_that_has_a_tree(ten_points):
    tab = ten_points.tab("Tree")
    ten_points.click(tab.notice.button)
    assert algorithms.find(ten_points.session.current.settings.name).cutting
    assert len(tab.chart.tree.leaves) == 10


def test_a_mixture_shows_ellipses_probabilities_and_bic(app):
    app.example("Where each shines", "Gaussian mixture")
    scene, result = app.canvas.shown, app.session.current.result
    assert [type(shape) for shape in scene.figure.shapes] == [Ellipse] * 3
    unsure = int(scene.firmness.argmin())
    assert f"probability {result.probabilities[unsure].max():.0%}" in app.canvas.describe(
        scene, unsure
    )
    shown = [title for title, plot in app.tab("Sweep").plots.items() if plot.isVisible()]
    assert shown == ["Clusters", "Silhouette", "BIC, lower is better"]
