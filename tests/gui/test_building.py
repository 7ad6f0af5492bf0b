import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from clusterapp.project.lessons.generators import generate

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def blank(app):
    app.click(app.window.welcome.draw)
    return app


def test_drawn_points_cluster_and_undo_one_at_a_time(blank):
    app = blank
    app.press("G")
    clicked = [(1, 1), (2, 1), (1, 2), (8, 8), (9, 8), (8, 9)]
    for x, y in clicked:
        app.drag((x + 0.1, y - 0.1))
    assert app.points().tolist() == [list(each) for each in clicked]
    assert app.groups() == [[1, 2, 3], [4, 5, 6]]
    app.press(*["Ctrl+Z"] * 6)
    assert app.document.table.n_rows == 0
    app.press(*["Ctrl+Y"] * 4)
    assert app.points().tolist() == [list(each) for each in clicked[:4]]


def test_spraying_and_erasing_are_one_undo_each(blank):
    app = blank
    app.press("S")
    app.drag((2, 5), (8, 5))
    sprayed = app.points()
    assert len(sprayed) >= 12
    assert np.abs(sprayed[:, 1] - 5).max() < 2.5
    app.press("E")
    app.drag(*sprayed[:6])
    assert app.document.table.n_rows <= len(sprayed) - 6
    app.press("Ctrl+Z")
    assert np.array_equal(app.points(), sprayed)
    app.press("Ctrl+Z")
    assert app.document.table.n_rows == 0


def test_clusters_follow_a_drag_before_the_release(ten_points):
    app, seen = ten_points, []

    def look():
        app.settle()
        seen.append(app.groups())

    app.drag((2, 2), (3, 7), (6, 5), each=look)
    assert [2, 3, 6] in seen[0]
    assert [3, 5, 7, 8, 9, 10] in seen[1]
    assert len(app.session.runs) == 1
    app.press("Ctrl+Z")
    assert app.points()[2].tolist() == [2, 2]
    assert not app.document.history.canUndo()


def test_an_undo_in_the_middle_of_a_drag_ends_it(ten_points):
    app, undos = ten_points, ["Ctrl+Z"]
    app.press("A")
    app.drag((3, 5), (4, 6), (5, 7), each=lambda: undos and app.press(undos.pop()))
    assert app.document.table.n_rows == 10
    assert not app.document.in_gesture
    assert not app.window.status.text.whole


def test_selecting_moving_and_deleting(ten_points):
    app = ten_points
    app.press("R")
    app.drag((-0.5, -0.5), (2.5, 2.5))
    assert app.document.selection.tolist() == [0, 2, 3]
    app.press("L", "G")
    app.drag((2, 7), (2, 9), (3.5, 9), (3.5, 7), modifier=SHIFT)
    assert app.document.selection.tolist() == [0, 1, 2, 3]
    app.drag((1, 1), (2, 0))
    assert app.points()[:5].tolist() == [[1, -1], [4, 7], [3, 1], [2, 0], [5, 3]]
    app.press("Del")
    assert app.document.table.n_rows == 6


def test_a_lasso_leaves_out_its_hollow(ten_points):
    ten_points.press("L")
    ten_points.drag((4.5, 2.5), (4.5, 4.5), (5.5, 4.5), (5.5, 3.5), (6.5, 3.5), (6.5, 2.5))
    assert ten_points.document.selection.tolist() == [4, 6, 7]


def test_a_projection_takes_no_edits(app):
    app.example("Palmer penguins")
    app.choose(app.bench.stage.axes.choices[0], "Principal component 1")
    assert "69% of the variance" in app.canvas.axes[0].labelText
    table, at = app.document.table, app.canvas.shown.cloud.xy[:, 0]
    app.drag(at, at + 1)
    app.press("A")
    app.drag(at + 1)
    assert app.document.table is table


def test_a_point_added_to_a_wide_table_is_complete(app):
    app.example("Palmer penguins")
    app.tool("Add")
    app.drag((55, 180))
    assert app.session.current.prepared.rows[-1] == 344
    assert app.document.table.text(344, "body_mass_g") == "4050"


def test_dragging_a_circles_edge_sets_the_field(ten_points):
    app = ten_points
    app.drag((0, 3), (0, 2.1))
    assert app.entry("threshold").field.value == pytest.approx(2.1, abs=0.06)
    assert len(app.groups()) == 5
    app.press("Ctrl+Z")
    assert app.entry("threshold").field.text() == "3"


def test_one_pulsar_radius_stops_at_the_other(app):
    app.example("Worked by hand", "Pulsar: a growing")
    center = app.session.current.result.centers[0]
    app.drag(center - (0.707, -0.707), center - (3, -3))
    used = app.session.current.result.parameters
    assert 2 < used.r_min <= used.r_max == 3


def test_placing_dragging_and_removing_starting_centres(app):
    app.example("Worked by hand", "k-means")
    app.press("C", "G")
    for at in [(0, 4), (5, 5), (9, 4)]:
        app.drag(at)
    assert app.entry("k").field.text() == "3"
    app.drag((9, 4), (10, 9))
    assert app.entry("centers").field.text() == "0 4; 5 5; 10 9"
    assert app.session.current.result.parameters.centers == ((0, 4), (5, 5), (10, 9))
    app.press("E")
    app.drag((5, 5))
    assert app.session.current.result.n_clusters == 2
    app.set("k", "4")
    assert app.session.current.result.n_clusters == 4


def test_clicking_maximins_first_row(app):
    app.example("Worked by hand", "Maximin")
    app.press("C")
    app.drag((7, 5))
    assert app.entry("start").field.row.text() == "10"
    assert app.session.current.result.centers[0].tolist() == [7, 5]


def test_a_named_cluster_keeps_name_and_colour_through_a_drag(app):
    app.example("Where each shines", "k-means")
    clusters = app.bench.result.clusters
    app.click_cell(clusters, 1)
    assert len(app.document.selection) == app.session.current.result.sizes[1]
    app.menu("Edit", "Rename Cluster")
    app.type(QApplication.focusWidget(), "<b>rich</b>")
    before = app.session.current
    app.press("Esc")
    app.drag(app.points()[0], (5, 5))
    after = app.session.current
    (heir,) = after.names
    assert after is not before
    assert np.allclose(after.result.means[heir], before.result.means[1], atol=0.3)
    assert clusters.text(heir, 0) == "<b>rich</b>"
    app.press("Ctrl+Z")
    assert list(app.session.current.names.values()) == ["<b>rich</b>"]
    app.press("Ctrl+Z")
    assert not app.session.current.names


def test_generating_points(app):
    app.menu("Examples", "Generate")
    dialog = QApplication.activeModalWidget()
    app.choose(dialog.shape, "Moons")
    for name, text in {"size": "50", "noise": "0,5", "seed": "7"}.items():
        dialog.fields[name].lineEdit().setText(text)
    app.click(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok))
    assert app.document.table.cells.equals(generate("Moons", 50, 0.5, 7).cells)
