"""A teacher prepares a lesson, gives it, and hands it out."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from clusterapp.gui.parts.plots import Plot
from clusterapp.project.storage.files import save_project

NOTE = "Maximin keeps <b>rows</b> as centres & ISODATA moves them."


def write_note(app, text):
    app.bench.stage.note.edit.trigger()
    dialog = QApplication.activeModalWidget()
    editor = dialog.findChild(QPlainTextEdit)
    editor.selectAll()
    QTest.keyClicks(editor, text)
    dialog.accept()
    app.settle()


def maximin_beside_isodata(app):
    app.example("Worked by hand", "Maximin")
    app.set("mu", "0.3")
    app.choose(app.bench.algorithm.choice, "ISODATA")
    app.set("k", "3")
    app.press("Ctrl+D")
    for pane in app.bench.comparison.panes[2:]:
        pane.closed.emit()
    return app.bench.comparison.panes


def test_a_note_is_unsaved_work_and_undoes(ten_points):
    app, before = ten_points, ten_points.document.note
    write_note(app, NOTE)
    assert app.bench.stage.note.text() == NOTE
    assert app.document.modified and app.session.current
    app.press("Ctrl+Z")
    assert app.bench.stage.note.text() == before


def test_the_student_gets_the_note_the_comparison_and_each_algorithms_settings(app, tmp_path):
    panes = maximin_beside_isodata(app)
    assert [pane.settings.name for pane in panes] == ["isodata", "maximin"]
    app.type(panes[1].field, "0.9")
    write_note(app, NOTE)
    given, path = app.bench.comparison.settings, tmp_path / "lesson.clusterapp"
    app.choosing(path, lambda: app.menu("File", "Save Project"))
    app.example("Palmer")
    assert app.bench.comparison is None

    app.open(path)
    assert app.bench.stage.note.text() == NOTE
    assert [pane.run.settings for pane in app.bench.comparison.panes] == given
    assert not app.document.modified and not app.document.history.canUndo()
    app.click(app.bench.comparison.end)
    app.choose(app.bench.algorithm.choice, "Maximin")
    assert app.entry("mu").field.text() == "0.3"


def test_what_does_not_fit_in_a_saved_view_is_passed_over(ten_points, tmp_path):
    app, path = ten_points, tmp_path / "odd.clusterapp"
    good = {"algorithm": "maximin", "parameters": {"mu": 0.3}}
    odd = [
        None,
        {"algorithm": "none such", "parameters": {}},
        {"algorithm": "maximin", "parameters": {"mu": [], "self": 1}},
        {"algorithm": "isodata", "parameters": {"changes": [{"at": "x"}]}},
        {"algorithm": "knn", "parameters": {}},
    ]
    view = {"settings": {"a": 1}, "comparison": odd + [good] * 100}
    save_project(replace(app.window.saving.snapshot(), view=view), path)
    app.open(path)
    assert [pane.field.value for pane in app.bench.comparison.panes] == [0.3] * 8


def test_a_pane_is_stepped_through_and_keeps_a_change_made_on_the_way(app):
    isodata, maximin = maximin_beside_isodata(app)
    maximin.step.trigger()
    app.settle()
    assert app.player.run.settings == maximin.settings and app.canvas.isVisible()
    app.click(app.bench.steps.leave)
    assert maximin.isVisible()

    isodata.step.trigger()
    app.settle()
    app.press("PgDown")
    app.set("merge_distance", "5")
    assert app.entry("changes").field.list.text().endswith("2: θC = 5")
    app.click(app.bench.steps.leave)
    assert isodata.run.result.n_clusters == 2


def test_a_comparison_comes_back_as_it_was_left(app):
    app.type(maximin_beside_isodata(app)[1].field, "0.9")
    left = app.bench.comparison.settings
    app.press("Esc")
    assert app.bench.comparison is None
    app.press("Ctrl+D")
    assert app.bench.comparison.settings == left


def test_panes_share_colours_that_the_main_result_does_not_have(app):
    app.example("Where each shines", "Maximin")
    app.choose(app.bench.algorithm.choice, "k-means")
    app.set("k", "1")
    app.press("Ctrl+D")
    scenes = [pane.canvas.shown for pane in app.bench.comparison.panes[1:]]
    assert [len(scene.colors) for scene in scenes] == [4, 4, 4]
    assert len({tuple(np.array(scene.colors)[scene.labels]) for scene in scenes}) == 1


def test_a_presenter_switches_algorithm_and_reaches_the_parameters(ten_points):
    app, bar = ten_points, ten_points.bench.presenter
    app.press("Ctrl+L", "F5")
    app.choose(bar.choice, "Maximin")
    assert app.session.current.settings.name == "maximin"
    assert bar.outcome.whole.startswith("Maximin")
    app.click(bar.parameters)
    assert app.entry("mu").isVisible() and not app.bench.data.isVisible()
    app.press("F5")
    assert app.bench.data.isVisible() and not bar.isVisible()


def test_space_presses_the_button_that_has_the_focus(ten_points):
    app = ten_points
    app.press("Ctrl+D")
    app.bench.comparison.add.setFocus()
    app.press("Space")
    assert len(app.bench.comparison.panes) == 5 and not app.player.engaged


def test_an_svg_names_a_font_that_any_viewer_has(ten_points, tmp_path):
    ten_points.choosing(tmp_path / "plot.svg", ten_points.bench.exporting.picture.trigger)
    fonts = {each.get("font-family") for each in ElementTree.parse(tmp_path / "plot.svg").iter()}
    assert {font.split(", ")[-1] for font in fonts if font} == {"sans-serif"}


def test_points_are_typed_one_after_another(app):
    app.menu("File", "New Drawing")
    app.settle()
    app.click_cell(app.tab("Table").view, 0, 1)
    for key in "1\t2\r3\t4\t5\t6\r":
        QTest.keyClick(QApplication.focusWidget(), key)
        app.settle()
    assert app.points().tolist() == [[1, 2], [3, 4], [5, 6]]


def test_closing_the_tabs_gives_the_canvas_its_room_back(ten_points):
    app, height = ten_points, ten_points.canvas.height()
    app.press("Ctrl+T")
    assert app.canvas.height() < height
    app.press("Ctrl+T")
    assert app.canvas.height() == height


def test_rows_keep_their_colour_through_a_split(app):
    app.example("Where each shines", "ISODATA")
    app.press("PgDown")
    trace = app.player.trace
    splits = [i for i in range(len(trace)) if ": split." in trace.outline(i).caption]
    assert splits
    for index in splits:
        colors = []
        for step in (index - 1, index):
            app.player.go_to(step)
            colors.append(np.array(app.canvas.shown.colors)[app.canvas.shown.labels].tolist())
        assert colors[0] == colors[1]


def test_a_log_axis_is_readable_over_a_narrow_range_and_a_wide_one(application):
    plot = Plot()
    axis = plot.axes[0]
    axis.setLogMode(True)
    [(spacing, ticks)] = axis.tickValues(*np.log10([1001, 1019]), 300)
    assert axis.tickStrings(ticks, 1, spacing) == ["1,005", "1,010", "1,015"]
    assert axis.tickStrings([3, 10], 1, 1) == ["1,000", "1e+10"]
