"""A file's data changes only on purpose, and every change shows."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from clusterapp.gui.files.left_out import LeftOutDialog
from clusterapp.project.report.page import report_html
from clusterapp.project.storage.files import open_project
from tests.gui.shell import PEOPLE, answer, box, edit, first_value, opened


@pytest.fixture
def people(app, tmp_path):
    opened(app, tmp_path / "people.csv")
    return app


def exported(app, path):
    app.choosing(path, app.bench.result.export.click)
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("tool", [None, "Select", "Lasso"])
def test_a_drag_on_a_selected_cluster_changes_nothing(people, tmp_path, tool):
    table = people.document.table
    if tool:
        people.tool(tool)
    people.workspace.select_clusters(people.session.current, [0, 1])
    people.drag((20, 20), (30, 40))
    assert people.document.table is table
    assert "edited" not in exported(people, tmp_path / "out.csv")[0]


@pytest.mark.parametrize("key", ["Del", "S"])
def test_a_stray_key_asks_first(people, key):
    table = people.document.table
    people.workspace.select_all()
    people.press(key)
    assert "Change the data of people.csv?" in answer(people, "Cancel")
    assert people.document.table is table and people.bench.stage.toolbox.tool.name == "Pan"
    people.press(key)
    answer(people, "Allow Changes")
    assert people.document.table.n_rows == 0 or people.bench.stage.toolbox.tool.name == "Spray"


def test_edits_are_marked_counted_exported_reported_and_reverted(people, tmp_path):
    table = people.document.table
    people.tool("Move")
    people.drag((20, 20), (25, 30))
    people.document.select(np.array([28, 29]))
    people.press("Del")
    assert people.bench.data.edits.text() == "2 cells edited, 2 rows deleted"
    model = people.tab("Table").model
    tinted = [
        model.index(0, at).data(Qt.ItemDataRole.BackgroundRole) is not None for at in (1, 2, 3)
    ]
    assert tinted == [False, True, True]
    assert [row["edited"] for row in exported(people, tmp_path / "o.csv")] == ["1"] + ["0"] * 27
    assert "differs from its file: 2 cells edited" in report_html(people.session.current)

    people.click(people.bench.data.revert)
    assert people.document.table.cells.equals(table.cells)
    assert not people.bench.data.revert.isVisible() and not people.document.editable
    people.press("Ctrl+Z")
    assert people.bench.data.edits.text() == "2 cells edited, 2 rows deleted"


def test_a_reopened_project_keeps_its_marks_and_reverts_from_the_file(people, tmp_path):
    edit(people)
    people.choosing(tmp_path / "p.clusterapp", lambda: people.menu("File", "Save Project"))
    people.open(tmp_path / "p.clusterapp")
    assert people.bench.data.edits.text() == "1 cell edited"
    (tmp_path / "people.csv").write_text(PEOPLE.replace("p5,", "q5,"))
    people.click(people.bench.data.revert)
    assert "gone or has changed" in people.dismiss()
    (tmp_path / "people.csv").write_text(PEOPLE)
    people.click(people.bench.data.revert)
    assert first_value(people) == 20


@pytest.mark.parametrize("sort", [False, True])
def test_typing_rows_over_existing_ones(ten_points, sort):
    tab = ten_points.tab("Table")
    if sort:
        tab.view.horizontalHeader().setSortIndicator(1, Qt.SortOrder.AscendingOrder)
        ten_points.settle()
    rows = tab.model.table_rows(np.arange(3))
    ten_points.click_cell(tab.view, 0, 1)
    for x, y in ("91", "82", "73"):
        for text, key in ((x, Qt.Key.Key_Tab), (y, Qt.Key.Key_Return)):
            QTest.keyClick(QApplication.focusWidget(), text)
            QTest.keyClick(QApplication.focusWidget(), key)
            ten_points.settle()
    assert ten_points.points()[rows].tolist() == [[9, 1], [8, 2], [7, 3]]


def test_lines_left_out_are_listed_and_come_back(app, tmp_path):
    opened(
        app, tmp_path / "t.csv", "Spring\nname,a,b\nAl,1,20\nBo,2,31\nTotal,3,51\n\nSee page 2\n"
    )
    assert app.bench.data.left_out.text() == "2 lines set aside, 1 row excluded: show"
    app.click(app.bench.data.left_out)
    dialog = app.window.findChild(LeftOutDialog)
    assert [dialog.grid.text(row, 2) for row in range(3)] == ["Spring", "Total,3,51", "See page 2"]
    app.click(dialog.include)
    assert not app.document.table.excluded.any()
    app.click(app.bench.data.left_out)
    app.click(QApplication.activeModalWidget().keep)
    answer(app, "Don't Save")
    assert app.document.table.n_rows == 5


def test_saving_over_a_project_that_changed_on_disk_asks(people, tmp_path):
    path = tmp_path / "p.clusterapp"
    people.choosing(path, lambda: people.menu("File", "Save Project"))
    path.write_bytes(b"a colleague's work")
    edit(people)
    people.press("Ctrl+S")
    assert "has changed on disk" in answer(people, "Cancel")
    assert path.read_bytes() == b"a colleague's work"
    people.press("Ctrl+S")
    answer(people, "Save Over It")
    assert open_project(path).table.numbers("age")[0] == 99


def test_dropping_an_older_files_removed_cells_is_asked_about_once(app, tmp_path):
    path = tmp_path / "old.clusterapp"
    shutil.copy(Path(__file__).parents[1] / "project/format1/everything.clusterapp", path)
    app.open(path)
    assert app.bench.drawer.title == "Profiles" and len(app.session.runs) == 11
    app.press("Ctrl+S")
    assert "keeps deleted rows" in answer(app, "Save Over It")
    app.press("Ctrl+S")
    assert box() is None
    app.open(path)
    app.session.restore(app.session.runs[1])
    app.settle()
    assert "edited after this run" in app.bench.result.notes.text()


def test_a_saved_model_opens_to_be_applied(people, tmp_path):
    people.choosing(tmp_path / "m", lambda: people.menu("File", "Save Model"))
    assert "Saved m.clusterapp" in people.dismiss()
    people.open(tmp_path / "m.clusterapp")
    assert "holds a model and no table" in answer(people, "Cancel")


def test_the_save_dialog_keeps_a_typed_suffix(people, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "selectedNameFilter", lambda _: "Excel workbook (*.xlsx)")
    assert len(exported(people, tmp_path / "mine.csv")) == 30
