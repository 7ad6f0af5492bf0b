import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from clusterapp.gui.panels.table_tab import pasted_cells
from tests.gui.driver import LEFT


def shown(tab, column):
    return [tab.model.index(row, column).data() for row in range(tab.model.rowCount())]


def type_in(app, tab, row, column, text):
    app.click_cell(tab.view, row, column)
    QTest.keyClicks(tab.view, text[0])
    QTest.keyClicks(QApplication.focusWidget(), text[1:])
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    app.settle()


def test_typing_moves_a_point_and_adds_one(ten_points):
    app, tab = ten_points, ten_points.tab("Table")
    type_in(app, tab, 2, 2, "7.25")
    assert app.points()[2].tolist() == [2, 7.25]
    assert shown(tab, 0)[2] == "Cluster 2"
    type_in(app, tab, 10, 1, "20")
    assert shown(tab, 0)[10] == "left out"
    type_in(app, tab, 10, 2, "20")
    assert [11] in app.groups()


def test_a_word_in_a_number_cell_is_refused(ten_points):
    type_in(ten_points, ten_points.tab("Table"), 0, 1, "east")
    assert "not a number" in ten_points.window.status.text.whole
    assert not ten_points.document.history.canUndo()


def test_pasting_overwrites_then_extends_as_one_undo(ten_points):
    app, tab = ten_points, ten_points.tab("Table")
    app.click_cell(tab.view, 9, 1)
    QApplication.clipboard().setText("1\t2\n3\t4\n5\t6\n")
    app.press("Ctrl+V")
    assert app.points()[8:].tolist() == [[6, 4], [1, 2], [3, 4], [5, 6]]
    app.press("Ctrl+Z")
    assert app.points()[8:].tolist() == [[6, 4], [7, 5]]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("(0,0) (3, 8)", [["0", "0"], ["3", "8"]]),
        ("(0,5; 1) (2; 3)", [["0,5", "1"], ["2", "3"]]),
        ("1.5,2\n3,4", [["1.5", "2"], ["3", "4"]]),
        ("1,2\n3,4", [["1", "2"], ["3", "4"]]),
        ("1,5 2\n3 4", [["1,5", "2"], ["3", "4"]]),
        ("1, 2", [["1", "2"]]),
        ("New York", [["New York"]]),
    ],
)
def test_coordinates_paste_as_people_write_them(text, cells):
    assert pasted_cells(text, pairs=True) == cells


def test_a_lone_comma_pasted_into_a_cell_is_decimal():
    assert pasted_cells("1,5\n2,25", pairs=False) == [["1,5"], ["2,25"]]


def test_selection_is_linked_both_ways(ten_points):
    app, tab = ten_points, ten_points.tab("Table")
    app.click_cell(tab.view, 1, 1)
    app.click_cell(tab.view, 3, 1, Qt.KeyboardModifier.ShiftModifier)
    assert app.canvas.shown.selected.tolist() == [1, 2, 3]
    app.drag((7, 5))
    marked = [tab.model.index(row, 1).data(Qt.ItemDataRole.BackgroundRole) for row in range(10)]
    assert [row for row, brush in enumerate(marked) if brush] == [9]


def test_changing_the_row_order_changes_the_result(ten_points):
    app, tab = ten_points, ten_points.tab("Table")
    app.click_cell(tab.view, 2, 1)
    app.press("Alt+Up", "Alt+Up")
    assert app.points()[:3].tolist() == [[2, 2], [0, 0], [3, 8]]
    assert app.session.current.result.centers[0].tolist() == [2, 2]


def test_sorting_and_filtering_leave_the_data_alone(app):
    app.example("Palmer penguins")
    tab, table = app.tab("Table"), app.document.table
    header = tab.view.horizontalHeader()
    for _ in range(2):
        QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionPosition(3) + 30, 8))
        app.settle()
    lengths = shown(tab, 3)
    assert (lengths[0], lengths[-1]) == ("59.6", "NA")
    app.type(tab.search, "mass >= 6000")
    assert sorted(shown(tab, 6)) == ["6000", "6000", "6050", "6300"]
    app.click_cell(tab.view, 0, 1)
    assert app.document.selection.tolist() == [185]
    app.type(tab.search, "CHINSTRAP")
    assert tab.model.rowCount() == 68
    app.type(tab.search, "")
    app.choose(tab.scope, "Cluster 2")
    assert tab.model.rowCount() == app.session.current.result.sizes[1]
    assert app.document.table is table
