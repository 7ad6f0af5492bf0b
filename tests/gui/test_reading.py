from pathlib import Path

import pytest
import xlsxwriter
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from clusterapp.gui.files.preview import Preview
from clusterapp.gui.files.reading import Reading
from tests.gui.driver import LEFT, PLAIN
from tests.gui.shell import PEOPLE, answer, box, first_value, hold, opened

AMBIGUOUS = "a;b\n1,234;2,345\n3,456;4,567\n5,678;6,789\n"


def preview(app):
    app.settle()
    shown = QApplication.activeModalWidget()
    assert isinstance(shown, Preview)
    return shown


def accept(app, shown):
    app.click(shown.buttons.button(QDialogButtonBox.StandardButton.Open))


def test_the_preview_overrules_the_header_and_a_kind(app, tmp_path):
    opened(app, tmp_path / "t.csv", "a,b,c\n" + "".join(f"{i},{i * i},{i % 3}\n" for i in range(9)))
    app.click(app.bench.data.preview)
    shown = preview(app)
    assert shown.choices["separator"].currentText() == "Auto: Comma"
    assert not shown.choices["sheet"].isVisible()
    app.choose(shown.choices["header_row"], "Row 2")
    assert shown.summary.text() == "8 rows, 3 columns"
    app.choose(shown.choices["header_row"], "Row 1")
    app.choose(shown.column, "c")
    app.choose(shown.kind, "Text")
    accept(app, shown)
    assert app.document.table.column("c").kind == "text"
    app.menu("File", "How the File Is Read")
    assert preview(app).reading.options.kinds == {"c": "text"}
    preview(app).reject()


def test_a_file_can_be_previewed_before_it_is_opened(app, tmp_path):
    path = tmp_path / "t.txt"
    path.write_bytes("рост:вес\n1,5:2,5\n3,5:4,5\n".encode("koi8-r"))
    app.choosing(path, lambda: app.menu("File", "Open with Preview"))
    shown = preview(app)
    app.choose(shown.choices["encoding"], "Cyrillic (KOI8-R)")
    app.choose(shown.choices["separator"], "Colon")
    app.choose(shown.choices["decimal"], "Comma")
    assert shown.grid.text(1, 1) == "4.5" and not app.document.name
    accept(app, shown)
    assert app.document.table.names == ("рост", "вес")


@pytest.mark.parametrize("name", ["weka.arff", "survey.sav", "survey.dta", "one_csv.zip"])
def test_other_formats_are_previewed_and_opened(app, name):
    path = Path(__file__).parents[1] / "tables" / "faults" / name
    app.choosing(path, lambda: app.menu("File", "Open with Preview"))
    shown = preview(app)
    assert shown.summary.text() == "60 rows, 3 columns"
    assert shown.choices["encoding"].isVisible()
    accept(app, shown)
    assert app.document.table.numbers("a")[0] == 20


def test_an_ambiguous_number_is_a_two_way_question(app, tmp_path):
    for choice, value in (("Thousands", 1234), ("Decimals", 1.234)):
        opened(app, tmp_path / "t.csv", AMBIGUOUS)
        question = answer(app, choice)
        assert "1234 or 1.234" in question and "--" not in question
        assert first_value(app) == value


def test_the_preview_of_an_ambiguous_number_names_no_flag(app, tmp_path):
    opened(app, tmp_path / "t.csv", AMBIGUOUS)
    answer(app, "Preview…")
    shown = preview(app)
    assert shown.notes.text().endswith("1234 or 1.234. Choose the decimal mark.")
    shown.reject()


def test_a_failed_reading_keeps_the_work_and_offers_the_preview(ten_points, tmp_path):
    app, table = ten_points, ten_points.document.table
    opened(app, tmp_path / "page.csv", "<html><body>no</body></html>")
    assert "web page" in answer(app, "Choose How to Read It…")
    shown = preview(app)
    assert "web page" in shown.notes.text()
    assert not shown.buttons.button(QDialogButtonBox.StandardButton.Open).isEnabled()
    shown.reject()
    assert app.document.table is table and app.session.current is not None


def test_a_load_can_be_stopped(ten_points, tmp_path, monkeypatch):
    app, table = ten_points, ten_points.document.table
    hold(monkeypatch, Reading, "table")
    app.window.opening.open_path(tmp_path / "t.csv")
    app.press("Esc")
    assert app.document.table is table and box() is None


def test_another_sheet_is_chosen_in_the_data_panel(app, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for sheet, names in (("one", "ab"), ("two", "cd")):
            page = book.add_worksheet(sheet)
            for place, cells in enumerate([names, [1, 5], [4, 2], [9, 7]]):
                page.write_row(place, 0, cells)
    app.open(tmp_path / "book.xlsx")
    sheet = app.bench.data.sheet
    assert sheet.isVisible() and sheet.currentText() == "one"
    app.activate()
    sheet.setFocus()
    app.press("Down")
    assert app.document.table.names == ("c", "d") and sheet.currentText() == "two"


def test_stray_cells_are_counted_and_shown(app, tmp_path):
    opened(app, tmp_path / "t.csv", PEOPLE + "x,old,21\ny,22,23\nz,23,lots\n")
    strays = app.bench.data.strays
    assert strays.isVisible() and strays.text().startswith("2 cells")
    app.click(strays)
    assert app.document.selection.tolist() == [30, 32]
    assert app.tab("Table").model.order.tolist() == [30, 32]
    app.menu("Edit", "Delete Rows")
    answer(app, "Allow Changes")
    assert not strays.isVisible()


def test_an_unticked_column_says_why(app, tmp_path):
    opened(app, tmp_path / "t.csv", "cluster,who,a,b\n1,x,2,3\n2,y,5,1\n1,z,9,4\n")
    panel = app.bench.data
    assert panel.columns.topLevelItem(0).text(1) == "class"
    app.activate()
    panel.columns.setFocus(Qt.FocusReason.TabFocusReason)
    app.settle()
    assert not panel.about.isVisible()
    app.click_cell(panel.columns, 0, 2)
    assert "named like a class" in panel.about.text()
    app.press("Down")
    assert "no value repeats" in panel.about.text()
    app.press("Down", "Right", "Space")
    assert app.document.preparation.log == ("a",)


def test_pasted_cells_open_and_can_be_read_again(app):
    QApplication.clipboard().setText("a\tb\n1\t2\n3\t5\n8\t1\n")
    app.press("Ctrl+V")
    assert (app.document.name, app.document.table.n_rows) == ("Pasted cells", 3)
    app.menu("File", "How the File Is Read")
    shown = preview(app)
    app.choose(shown.choices["header_row"], "None")
    accept(app, shown)
    assert app.document.table.n_rows == 4


def test_dropped_files_join_the_recent_ones(app, tmp_path):
    opened(app, tmp_path / "R&D.csv")
    (other := tmp_path / "other.csv").write_text(PEOPLE)
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(other)])
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, PLAIN))
    app.settle()
    entries = app.window.opening.recent.actions()
    assert [entry.text() for entry in entries[:2]] == ["other.csv", "R&&D.csv"]
    entries[1].trigger()
    app.settle()
    assert app.document.name == "R&D.csv"
    other.unlink()
    app.menu("File", "Open Recent", "other.csv")
    assert "other.csv" in app.dismiss()
