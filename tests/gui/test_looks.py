"""What can be seen, and reached by keyboard."""

import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from clusterapp.gui.parts.theme import apply_theme
from clusterapp.gui.shell.tabbing import FocusRing
from tests.gui.shell import PEOPLE, opened


@pytest.fixture
def people(app, tmp_path):
    opened(app, tmp_path / "people.csv")
    yield app
    apply_theme("system")


def test_no_letter_marks_two_entries_of_a_menu(people):
    for menu in people.window.findChildren(QMenu):
        keys = [QKeySequence.mnemonic(entry.text()).toString() for entry in menu.actions()]
        assert not {key for key in keys if key and keys.count(key) > 1}, menu.title()


def test_tab_follows_the_layout_and_rings_each_stop(people):
    bench = people.bench
    people.activate()
    bench.data.columns.setFocus()
    stops = []
    while (stop := QApplication.focusWidget()) not in stops:
        stops.append(stop)
        people.press("Tab")
        rings = [ring for ring in bench.findChildren(FocusRing) if ring.isVisible()]
        assert [ring.parent() for ring in rings] == [QApplication.focusWidget()]
    wanted = people.entry("k").field, bench.algorithm.live_box, people.canvas, bench.result.export
    places = [stops.index(each) for each in wanted]
    assert places == sorted(places) and stop is bench.data.columns


def test_a_switch_to_dark_keeps_boxes_and_muted_text_visible(people):
    keep = people.tab("Anomalies").keep
    apply_theme("dark")
    people.settle()
    box = keep.grab().toImage()
    edge = [box.pixelColor(x, box.height() // 2).lightness() for x in range(16)]
    assert max(edge) - min(edge) > 60
    note = people.bench.data.columns.topLevelItem(0).foreground(2).color()
    assert note == QApplication.palette().placeholderText().color()


def test_renaming_is_for_the_highlighted_cluster_and_keeps_the_place(ten_points):
    app, grid = ten_points, ten_points.bench.result.clusters
    app.workspace.select_clusters(app.session.run, [2])
    app.settle()
    app.menu("Edit", "Rename Cluster")
    app.type(grid.findChild(QLineEdit), "last")
    app.click_cell(grid, 1)
    app.press("F2")
    app.type(QApplication.focusWidget(), "middle")
    assert app.session.run.names == {2: "last", 1: "middle"}
    assert grid.currentIndex().row() == 1


def test_long_sentences_get_more_lines(people, tmp_path):
    if not people.window.fontMetrics().inFont("a"):
        pytest.skip("On Windows, Qt's offscreen platform has no text fonts.")

    def height():
        return people.tab("Profiles").view.grid.rowHeight(0)

    short = height()
    opened(people, tmp_path / "long.csv", PEOPLE.replace("income", "income of the household " * 8))
    assert height() > short
