import csv

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QLineEdit

from clusterapp.engine.shapes import Circle, Segment
from clusterapp.gui.classifying.sources import obvious_class_column
from clusterapp.project.analyses import CLASSIFICATION
from clusterapp.project.summary import cluster_color, cluster_names
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.reading.opening import read_pasted
from tests.gui.driver import LEFT

KNN = "k nearest neighbours"
SHIFT = Qt.KeyboardModifier.ShiftModifier


def example(app, title):
    app.example("Classes and anomalies", f"Nearest neighbours: {title}")
    return app


@pytest.fixture
def nine(app):
    """Rows 1 to 4 are A, 5 to 8 are B, and row 9 at (4, 3) has no class; k = 3."""
    return example(app, "nine points")


def texts(app, name="class"):
    table = app.document.table
    return [table.text(row, name) for row in range(table.n_rows)]


def colors(app):
    run = app.session.current
    return {name: cluster_color(run, code) for code, name in enumerate(cluster_names(run))}


def paint(app, name, *path):
    app.tool("Paint")
    app.choose(app.bench.classifying.brush.choice, name)
    app.canvas.setFocus()
    app.drag(*path)


def name_class(app, name):
    choice = app.bench.classifying.brush.choice
    texts = [choice.itemText(place) for place in range(choice.count())]
    choice.showPopup()
    choice.view().setCurrentIndex(choice.model().index(texts.index("New class…"), 0))
    QTest.keyClick(choice.view(), Qt.Key.Key_Return)
    app.until(lambda: isinstance(QApplication.activeModalWidget(), QInputDialog))
    field = QApplication.activeModalWidget().findChild(QLineEdit)
    QTest.keyClicks(field, name)
    QTest.keyClick(field, Qt.Key.Key_Return)


def region_at(app, xy):
    """The class whose colour the decision regions have at plot coordinates."""
    drawn = app.bench.classifying.regions.map
    corners = np.reshape(drawn.request.corners, (2, 2))
    x, y = (xy - corners[0]) / (corners[1] - corners[0]) * drawn.request.size
    seen = np.array(drawn.image.pixelColor(int(x), int(y)).getRgb()[:3])
    shades = {name: QColor(color).getRgb()[:3] for name, color in colors(app).items()}
    return min(shades, key=lambda name: np.abs(seen - shades[name]).sum())


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("label", ["1", "2", "1", "2"], "label"),
        ("island\tSpecies", ["n\ta", "s\ta", "n\tb", "s\tb"], "Species"),
        ("name\tkind", ["ann\ta", "bo\ta", "cy\tb", "di\tb"], "kind"),
        ("side\tkind", ["n\ta", "s\ta", "n\tb", "s\tb"], None),
        ("name", ["ann", "bo", "cy", "di"], None),
    ],
)
def test_a_class_column_is_picked_only_when_obvious(header, cells, expected):
    rows = (f"{place * 1.5}\t{each}" for place, each in enumerate(cells))
    table = read_pasted("\n".join([f"size\t{header}", *rows]))
    assert obvious_class_column(table, choose_preparation(table).columns) == expected


def test_choosing_the_algorithm_picks_the_species_in_one_undo(app):
    app.example("Palmer penguins")
    app.choose(app.bench.algorithm.choice, KNN)
    assert cluster_names(app.session.current) == ["Adelie", "Chinstrap", "Gentoo"]
    app.press("Ctrl+Z")
    assert (app.document.preparation.target, app.session.current.settings.name) == (None, "kmeans")


def test_painting_makes_a_column_and_each_stroke_undoes(ten_points):
    app, guide = ten_points, ten_points.bench.classifying.guide
    app.click(app.tab("Classes").notice.button)
    assert "choose a class column" in app.bench.stage.banner.text()
    app.click(guide.paint)
    app.drag((0, 0), (1, 1))
    paint(app, "B", (3, 8), (4, 8))
    assert texts(app) == ["A", "B", "", "A", "", "B", "", "", "", ""]
    assert app.canvas.shown.firmness.tolist() == [bool(text) for text in texts(app)]
    assert app.canvas.shown.labels[2] == 0
    assert "6 rows without a class" in guide.words.text()

    app.drag((1, 1), modifier=SHIFT)
    assert texts(app)[3] == ""
    app.press("Ctrl+Z", "Ctrl+Z")
    assert texts(app) == ["A", "", "", "A", "", "", "", "", "", ""]
    app.press("Ctrl+Z")
    assert (app.document.table.names, app.document.preparation.target) == (("x", "y"), None)


def test_a_click_on_bare_paper_adds_a_point_to_a_drawing(nine):
    paint(nine, "C", (3, 5))
    assert texts(nine)[9:] == ["C"]
    np.testing.assert_allclose(nine.points()[9], (3, 5), atol=0.03)
    nine.press("Ctrl+Z")
    assert nine.document.table.n_rows == 9


def test_the_brush_leaves_a_column_that_is_not_the_class_column_alone(app, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("x,y,class,group\n0,0,a,n\n1,5,a,s\n5,1,b,n\n6,6,b,s\n")
    app.open(path)
    app.choose(app.bench.algorithm.choice, KNN)
    paint(app, "A", (0, 0))
    app.drag((3, 3))
    assert texts(app) == ["a", "a", "b", "b"]
    assert texts(app, "class_2") == ["A", "", "", ""]


def test_a_named_class_comes_and_goes_without_moving_the_colours(nine):
    before = colors(nine)
    nine.press("B")
    name_class(nine, "0 <b>first")
    nine.drag((4, 3))
    assert list(colors(nine)) == ["0 <b>first", "A", "B"]
    assert before.items() < colors(nine).items()
    paint(nine, "No class", (1, 1), (3, 2), (2, 3), (1, 4))
    assert "A" not in colors(nine)
    assert colors(nine)["B"] == before["B"]


def test_a_name_that_means_missing_is_refused(nine):
    nine.press("B")
    name_class(nine, "NA")
    assert "missing value" in nine.dismiss()


def test_paint_shows_before_a_run_and_works_by_keyboard(nine):
    nine.press("Ctrl+L", "B")
    nine.choose(nine.bench.classifying.brush.choice, "B")
    nine.document.select(np.array([0]))
    nine.canvas.setFocus()
    nine.press("Shift+B")
    assert nine.session.current is None
    assert nine.canvas.shown.labels.tolist() == [1, 0, 0, 0, 1, 1, 1, 1, -1]
    assert nine.bench.classifying.regions.map is None
    assert nine.document.selection.tolist() == [0]
    paint(nine, "C", (4, 3))
    assert "<td>C</td>" in nine.canvas.describe(nine.canvas.shown, 8)


def test_clusters_become_classes_with_their_names_and_colours(ten_points):
    app = ten_points
    app.session.rename(2, "Aaa")
    before, groups = colors(app), app.groups()
    app.menu("Analyse", "Use Clusters as Classes")
    app.settle()
    assert app.session.current.settings.name == "knn"
    assert (colors(app), app.groups()) == (before, groups)
    assert texts(app)[:5] == ["Cluster 1", "Cluster 2", "Cluster 1", "Cluster 1", "Aaa"]
    app.press("Ctrl+Z")
    assert (app.document.table.names, app.session.current.settings.name) == (
        ("x", "y"),
        "threshold",
    )
    app.document.history.redo()
    assert texts(app)[4] == "Aaa"


def test_rows_in_no_cluster_get_no_class_and_no_name_is_taken_for_missing(app):
    app.example("Worked by hand", "Pulsar")
    app.set("n_min", "9")
    app.session.rename(0, "n/a")
    labels = app.session.current.result.labels
    app.menu("Analyse", "Use Clusters as Classes")
    assert set(labels) == {-1, 0}
    assert texts(app) == ["Cluster 1" if label == 0 else "" for label in labels]


def test_the_probe_shows_the_vote_of_the_note_and_follows_k(nine):
    probe = nine.bench.classifying.probe
    nine.press("P", "G")
    nine.drag((7, 4), (4, 3))
    assert (probe.vote.near.rows + 1).tolist() == [8, 4, 2]
    assert probe.vote.sentence == "(4, 3) → A. A 67%, B 33%. 3 neighbours within 2."
    nine.set("k", "1")
    assert probe.vote.headline == "(4, 3) → B"
    nine.menu("Analyse", "Remove the Probe")
    assert probe.vote is None


def test_with_many_columns_the_probe_takes_rows_and_there_are_no_regions(app):
    example(app, "penguins")
    assert app.bench.classifying.regions.map is None
    app.press("P")
    app.drag((58.2, 182))
    vote, points = app.bench.classifying.probe.vote, app.session.current.prepared.points
    nearest = np.argsort(np.linalg.norm(points - points[vote.point], axis=1))
    assert vote.near.rows.tolist() == nearest[1:4].tolist()
    assert "Nearest in all 4 columns. Its own class: Chinstrap" in vote.sentence


def test_regions_follow_the_view_and_a_dragged_point(nine):
    assert [region_at(nine, xy) for xy in ((2, 5), (7, 2))] == ["A", "B"]
    nine.canvas.zoom(0.1)
    nine.settle()
    assert [region_at(nine, xy) for xy in ((-20, 3), (30, 3))] == ["A", "B"]
    nine.press("F")
    nine.set("k", "1")
    nine.drag((1, 1), (7, 1.5))
    assert region_at(nine, (7, 2)) == "A"
    nine.menu("Analyse", "Decision Regions")
    assert nine.bench.classifying.regions.map is None


def test_regions_are_true_under_scaling_a_logarithm_and_swapped_axes(app):
    example(app, "penguins")
    columns = "bill_length_mm", "body_mass_g"
    app.document.set_preparation(
        choose_preparation(app.document.table, columns, "zscore", log=columns[1:], target="species")
    )
    app.bench.stage.axes.plot(columns[::-1])
    app.settle()
    run = app.session.current
    values = np.random.default_rng(0).uniform((34, 2900), (58, 6000), (200, 2))
    expected = CLASSIFICATION.of(run).predict(
        dict(zip(run.prepared.space.columns, values.T, strict=True))
    )
    drawn = [region_at(app, (np.log10(mass), length)) for length, mass in values]
    assert (expected == drawn).mean() > 0.96


def test_the_curve_sets_k_by_mouse_and_by_keys(app):
    tab = example(app, "a curved border").tab("Classes")
    assert tab.score.whole == "k = 9: 87.5% right by leave-one-out"
    at = tab.curve.mapFromScene(tab.curve.box.mapViewToScene(QPointF(20, 82)))
    QTest.mouseClick(tab.curve.viewport(), LEFT, pos=at)
    app.settle()
    assert app.entry("k").field.value == 20
    tab.curve.setFocus()
    app.press("Right")
    assert (CLASSIFICATION.of(app.session.current).k, app.player.engaged) == (21, False)
    app.click(tab.best)
    assert CLASSIFICATION.of(app.session.current).k == 9


def test_the_confusion_matrix_selects_its_rows(app):
    tab = example(app, "penguins").tab("Classes")
    assert [tab.matrix.text(1, place) for place in range(4)] == ["Chinstrap", "3", "65", "·"]
    app.click_cell(tab.matrix, 1, 1)
    assert [texts(app, "species")[row] for row in app.document.selection] == ["Chinstrap"] * 3
    app.click(tab.mistakes)
    assert len(app.document.selection) == 4
    assert tab.warning.isHidden()


def test_few_rows_are_warned_of_and_too_large_a_k_is_refused(nine):
    tab = nine.tab("Classes")
    assert tab.warning.text().startswith("Only 8 rows with a class for 2 columns")
    nine.set("k", "9")
    assert "above the 8 rows with a class" in tab.notice.words.text()
    assert nine.bench.classifying.regions.map is None


def test_playback_shows_the_neighbourhood_behind_a_vote(nine):
    nine.press("Right", "Right")
    figure = nine.canvas.shown.figure
    assert nine.player.step.caption.startswith("Row 9 has 3 neighbours within 2: 2 for A, 1 for B.")
    assert [shape.radius for shape in figure.shapes if isinstance(shape, Circle)] == [2]
    assert sum(isinstance(shape, Segment) for shape in figure.shapes) == 3
    assert not len(figure.centers)
    nine.press("End")
    assert nine.player.step.caption.startswith("2 classes.")


def test_the_export_has_the_vote(nine, tmp_path):
    nine.choosing(tmp_path / "out.csv", lambda: nine.menu("File", "Export Table"))
    *_, last = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (last["class"], last["predicted"]) == ("", "A")
    assert float(last["probability_A"]) == pytest.approx(2 / 3)


def test_a_large_table_is_painted_once_a_stroke(app, tmp_path):
    points = np.random.default_rng(0).random((25_000, 2)).round(4)
    pl.DataFrame(points, ["x", "y"]).write_csv(tmp_path / "large.csv")
    app.open(tmp_path / "large.csv")
    app.choose(app.bench.algorithm.choice, KNN)
    paint(app, "B", (0.2, 0.5), (0.8, 0.5))
    painted = app.canvas.shown.firmness
    assert painted[(np.abs(points - 0.5) < (0.29, 0.01)).all(axis=1)].all()
    assert not painted[np.abs(points[:, 1] - 0.5) > 0.1].any()
    app.press("Ctrl+Z")
    assert app.document.table.names == ("x", "y")


def test_one_column_of_timestamps_with_numbers_for_classes(app, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("t,label\n1700000000.5,7\n1700000001,7\n1700000004,\n1700000009,10\n")
    app.open(path)
    app.choose(app.bench.algorithm.choice, KNN)
    assert [region_at(app, (1.7e9 + t, 0)) for t in (4.8, 5.2)] == ["7", "10"]
    app.press("P")
    app.drag((1.7e9 + 7, 0.5))
    assert app.bench.classifying.probe.vote.headline.endswith("→ 10")
    paint(app, "10", (1.7e9 + 4, 0))
    assert app.document.table.numbers("label").tolist() == [7, 7, 10, 10]
    name_class(app, "word")
    assert "holds numbers" in app.dismiss()


def test_painted_classes_come_back_from_a_project(nine, tmp_path):
    paint(nine, "C", (4, 3))
    nine.set("k", "1")
    before = colors(nine)
    nine.choosing(tmp_path / "p.clusterapp", lambda: nine.menu("File", "Save"))
    nine.example("Palmer penguins")
    nine.open(tmp_path / "p.clusterapp")
    assert (colors(nine), region_at(nine, (3.9, 3.5))) == (before, "C")
