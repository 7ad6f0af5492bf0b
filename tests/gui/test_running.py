import csv
import gzip

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip
from shiboken6 import delete

import clusterapp
from clusterapp import algorithms
from clusterapp.gui.parts.dialogs import confirm
from tests.gui.driver import LEFT, PLAIN
from tests.gui.shell import answering, box


def column_item(app, name):
    return app.bench.data.columns.findItems(name, Qt.MatchFlag.MatchExactly)[0]


def tick(app, name, place=0):
    tree = app.bench.data.columns
    box = tree.visualRect(tree.indexFromItem(column_item(app, name), place))
    QTest.mouseClick(
        tree.viewport(), LEFT, pos=box.center() - QPointF(box.width() / 2 - 10, 0).toPoint()
    )
    app.settle()


@pytest.fixture
def noise(app, tmp_path):
    """Enough rows without structure that Live is off and k-means takes long."""
    path = tmp_path / "noise.csv"
    points = np.random.default_rng(0).random((60_000, 6))
    np.savetxt(path, points, "%.4f", ",", header="a,b,c,d,e,f", comments="")
    app.open(path)
    assert not app.session.live
    return app


def test_penguins_from_opening_to_export(app, shared_data, tmp_path):
    app.open(shared_data / "real" / "penguins.csv")
    assert app.window.windowTitle().startswith("penguins.csv")
    assert app.bench.data.rows.text() == "344 rows, 2 left out for missing values"
    assert column_item(app, "species").text(1) == "class"
    for name in reversed(algorithms.CLUSTERING):  # The first leaves no row as noise.
        app.choose(app.bench.algorithm.choice, algorithms.find(name).title)
        app.click(app.bench.algorithm.run_button)
        assert app.session.current.result.n_clusters >= 2

    app.tool("Move")
    app.drag((59.6, 17), (57, 14))
    out = tmp_path / "out.csv"
    app.choosing(out, app.bench.result.export.click)
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert len(rows) == 344
    assert [place for place, row in enumerate(rows) if not row["cluster"]] == [3, 271]
    moved = rows[185]
    assert float(moved["bill_length_mm"]) == pytest.approx(57, abs=0.1)
    assert float(moved["bill_depth_mm"]) == pytest.approx(14, abs=0.1)
    assert (moved["flipper_length_mm"], moved["body_mass_g"]) == ("230", "6050")


def test_a_dropped_gzipped_file_opens(app, tmp_path):
    path = tmp_path / "points.csv.gz"
    path.write_bytes(gzip.compress(b"id,x,y,one\n1,0,0,1\n2,0,1,1\n3,9,9,1\n4,9,8,1\n"))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    details = Qt.DropAction.CopyAction, data, LEFT, PLAIN
    QApplication.sendEvent(app.window, QDragEnterEvent(QPointF(9, 9), *details))
    QApplication.sendEvent(app.window, QDropEvent(QPointF(9, 9), *details))
    app.settle()
    assert app.groups() == [[1, 2], [3, 4]]
    assert "identifier" in column_item(app, "id").text(1)
    assert "constant" in column_item(app, "one").text(1)


def test_a_bad_file_leaves_the_work_open(ten_points, tmp_path):
    app, path = ten_points, tmp_path / "empty.csv"
    path.touch()
    run = app.session.current
    app.open(path)
    assert "empty" in app.dismiss()
    assert app.session.current is run


@pytest.mark.parametrize(
    "text", ["x,y\n1,2\n", "x,y\n1,2\n1,2\n1,2\n", "a,b\nu,v\nw,z\n", "x\n1\ninf\n3\n"]
)
def test_degenerate_tables_give_a_result_or_a_message(app, tmp_path, text):
    (path := tmp_path / "odd.csv").write_text(text)
    app.open(path)
    for name in algorithms.CLUSTERING:
        app.choose(app.bench.algorithm.choice, algorithms.find(name).title)
        assert app.session.current is not None or app.bench.stage.banner.isVisible()
        assert not app.window.grab().isNull()


def test_live_follows_the_form_and_fields_take_any_size(ten_points):
    app = ten_points
    app.set("threshold", "2,0")
    assert app.groups() == [[1, 4], [2, 6], [3], [5, 7, 8, 9], [10]]
    app.set("threshold", "1e-6")
    assert len(app.groups()) == 10
    app.set("threshold", "1e9")
    assert app.bench.result.headline.text() == "1 cluster"
    assert [app.bench.result.clusters.text(0, place) for place in (1, 2, 3)] == ["10", "3.9", "3.8"]


def test_an_invalid_combination_shows_beside_the_field(app):
    app.example("Worked by hand", "Pulsar: a growing")
    app.set("r_min", "5")
    assert app.entry("r_min").error.isVisible()
    assert not app.bench.algorithm.run_button.isEnabled()
    assert not app.bench.result.export.isEnabled()
    app.set("r_max", "6")
    assert not app.entry("r_min").error.isVisible()
    used = app.session.current.result.parameters
    assert (used.r_min, used.r_max) == (5, 6)


def test_k_above_the_distinct_rows_is_explained(app):
    app.example("Worked by hand", "k-means")
    app.set("k", "21")
    assert "20 distinct rows" in app.entry("k").error.text()
    assert app.session.current is None


def test_a_stale_result_is_marked_and_cannot_be_exported(ten_points):
    app = ten_points
    app.click(app.bench.algorithm.live_box)
    app.drag((0, 0), (1, 6))
    assert "stale" in app.bench.stage.banner.text()
    assert not app.bench.result.export.isEnabled()
    app.press("Ctrl+Z")
    assert app.bench.result.export.isEnabled()
    app.set("threshold", "2")
    assert not app.bench.result.export.isEnabled()
    app.press("Ctrl+R")
    assert len(app.groups()) == 5
    assert not app.bench.stage.banner.isVisible()


def test_columns_and_scaling_change_the_space(app):
    app.example("Palmer penguins")
    app.choose(app.bench.algorithm.choice, "FOREL")
    app.set("radius", "2")
    assert app.entry("radius").unit.text() == "SD"
    app.click(app.bench.data.unscale)
    assert app.session.current.result.parameters.radius > 50
    assert column_item(app, "body_mass_g").text(2) == "100%"
    tick(app, "body_mass_g")
    tick(app, "bill_depth_mm", place=3)
    prepared = app.session.current.prepared
    assert prepared.points.shape == (342, 3)
    assert prepared.preparation.log == ("bill_depth_mm",)
    app.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert app.session.current.result.parameters.radius == 2


def test_forgetting_other_runs_drops_deleted_rows(ten_points):
    app = ten_points
    app.press("Ctrl+R")
    app.drag((7, 5))
    app.press("Del")
    assert [run.prepared.table.n_rows for run in app.session.runs] == [10, 9]
    with answering("Yes"):
        app.menu("Run", "Forget Other Runs")
    assert [run.prepared.table.n_rows for run in app.window.saving.snapshot().runs] == [9]


def test_the_window_gives_the_labels_of_python(app):
    app.example("Where each shines", "k-means")
    app.choose(app.entry("start").field.choice, "Search for the best")
    assert (
        app.session.current.result.labels == clusterapp.cluster(app.points(), "kmeans", k=4).labels
    ).all()


def test_hovering_names_the_row(ten_points):
    app = ten_points
    app.activate()
    QTest.mouseMove(app.canvas.viewport(), app.canvas.position_of((7, 5)))
    app.until(lambda: "Row 10 · Cluster 3" in QToolTip.text())
    at = app.canvas.position_of((7, 5))
    asking = QHelpEvent(QEvent.Type.ToolTip, at, app.canvas.mapToGlobal(at))
    QApplication.sendEvent(app.canvas.viewport(), asking)
    app.qtbot.wait(400)
    assert QToolTip.isVisible()


def test_a_long_run_shows_frames_pans_and_stops(noise):
    app, first = noise, noise.session.run
    app.set("k", "400")
    QTest.mouseClick(app.bench.algorithm.run_button, LEFT)
    app.until(lambda: app.session.frame)
    assert len(app.canvas.shown.figure.centers) >= 400
    before = app.canvas.view.corner
    app.canvas.pan(np.array([30.0, 0.0]))
    assert app.canvas.view.corner[0] < before[0]
    QTest.mouseClick(app.bench.algorithm.stop_button, LEFT)
    assert not app.session.busy
    app.settle()
    assert app.session.run is first


def test_closing_mid_run_leaves_no_thread(noise):
    noise.set("k", "400")
    QTest.mouseClick(noise.bench.algorithm.run_button, LEFT)
    noise.until(lambda: noise.session.frame)
    assert noise.window.close()


def test_an_unwritable_export_is_explained(ten_points, tmp_path):
    ten_points.choosing(tmp_path / "out.ods", ten_points.bench.result.export.click)
    assert "out.ods" in ten_points.dismiss()


def test_a_yes_counts_even_if_its_box_is_deleted_at_once(app):
    def agree():
        asked = box()
        asked.button(asked.StandardButton.Yes).click()
        delete(asked)

    QTimer.singleShot(20, agree)
    assert confirm(app.window, "Go on?")
