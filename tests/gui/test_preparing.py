"""Roles, categories, places and the list of decisions, through the window."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QMenu, QPushButton

from clusterapp.gui.panels.column_menu import OrderList
from clusterapp.gui.parts.widgets import Text
from tests.gui.driver import LEFT
from tests.gui.insight_tools import page, texts
from tests.gui.test_insight_explaining import VIEWS
from tests.gui.test_running import column_item, tick
from tests.tables.made_up import GROUPS, ROWS, random
from tests.tables.test_space import WORDS, messy, money

FAULTS = Path(__file__).parents[1] / "tables" / "faults"


@pytest.fixture
def open_table(app, tmp_path):
    def open_table(columns):
        pl.DataFrame(columns, nan_to_null=True).write_csv(tmp_path / "t.csv")
        app.open(tmp_path / "t.csv")
        return app

    return open_table


def from_role_menu(app, name, entry):
    app.click_cell(app.bench.data.columns, app.document.table.names.index(name), 1)
    menu = QApplication.activePopupWidget()
    assert isinstance(menu, QMenu)
    chosen = next(a for a in menu.actions() if a.text().replace("&", "").startswith(entry))
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(chosen).center())
    app.settle()
    return QApplication.activeModalWidget()


def answer(app, dialog, typed=""):
    if typed:
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClicks(dialog.focusWidget(), typed)
    assert isinstance(dialog, QDialog)
    app.click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok))


def test_a_role_is_shown_with_its_reason_and_changed_from_its_cell(app):
    app.open(FAULTS / "region_code.csv")
    assert column_item(app, "Region").text(1) == "category"
    from_role_menu(app, "Region", "Measure")
    assert app.session.current.prepared.space.coordinates == ("Region", "age", "spend")
    assert "because you chose so" in app.bench.data.about.text()
    from_role_menu(app, "age", "Identifier")
    assert app.document.preparation.columns == ("Region", "spend")
    app.press("Ctrl+Z", "Ctrl+Z")
    assert (app.document.preparation.columns, app.document.preparation.roles) == (
        ("age", "spend"),
        {},
    )


def test_weight_missing_codes_and_order_are_asked_for(app):
    app.open(FAULTS / "sentinel_9999.csv")
    answer(app, from_role_menu(app, "b", "Weight"), "3")
    assert column_item(app, "b").text(2) == "90%"
    answer(app, from_role_menu(app, "a", "Missing Codes"), "20; 50.9")
    assert app.document.preparation.missing_codes == {"a": (20, 50.9)}

    app.open(FAULTS / "likert_words.csv")
    dialog = from_role_menu(app, "Q2", "Order of Values")
    app.click(next(b for b in dialog.findChildren(QPushButton) if b.text() == "Move &Down"))
    order = tuple(dialog.findChild(OrderList).order)
    answer(app, dialog)
    assert order[:2] == ("Disagree", "Strongly disagree")
    assert {e.order for e in app.session.current.prepared.space.encoders} == {order}


def test_a_role_that_cannot_be_had_is_refused_and_changes_nothing(app):
    app.open(FAULTS / "region_code.csv")
    before = app.document.preparation
    from_role_menu(app, "site", "Ordinal")
    assert "too many to put in order" in app.dismiss()
    assert app.document.preparation == before


def test_decisions_are_listed_and_undone(app):
    app.open(FAULTS / "sentinel_9999.csv")
    app.click(app.bench.data.decided)
    tab = app.bench.drawer.page("Preparation")
    assert tab.isVisible() and "4 decisions" in app.bench.data.decided.text()
    undo = next(b for b in tab.findChildren(QPushButton) if "9999" in b.accessibleDescription())
    app.click(undo)
    assert len(app.session.current.prepared.rows) == 60
    assert not any("9999" in line.text() for line in tab.widget().findChildren(Text))
    app.press("Ctrl+Z")
    assert len(app.session.current.prepared.rows) == 55


def test_a_table_of_categories_opens_on_its_clusters(open_table):
    app = open_table({**WORDS, "<b>note</b>": np.array(["<i>a</i>", "b", "c"])[GROUPS]})
    assert sorted(app.session.current.result.sizes) == [100] * 3
    assert not app.canvas.shown.cloud.plane.columns
    assert sorted(texts(app.bench.result.means)[0][1:]) == [
        "blue (100%)",
        "green (100%)",
        "red (100%)",
    ]
    assert any("red (100%)" in line for line in texts(page(app, "Profiles", "Heat map").grid))
    for name in ("colour", "shape", "<b>note</b>"):
        tick(app, name)
    assert app.session.current.prepared.space.columns == ("soft",)
    assert len(set(app.canvas.shown.cloud.xy[0])) == 2


@pytest.mark.parametrize("distance", ["Euclidean", "Cosine", "Mahalanobis"])
def test_every_view_copes_with_every_kind_of_column(open_table, distance):
    app = open_table(messy())
    for name in WORDS:
        tick(app, name)
    app.choose(app.bench.data.distance, distance)
    run = app.session.current
    assert run.prepared.space.categories and run.prepared.space.places
    for tab, titles in VIEWS.items():
        for title in titles:
            view = page(app, tab, title)
            assert view.run is run or title in ("Make-up", "Agreement", "Stability")
    assert app.tab("Anomalies").run is run
    app.document.set_editable(True)
    app.tool("Add")
    app.drag(app.canvas.shown.cloud.xy.mean(axis=1))
    assert len(app.session.current.prepared.rows) == len(run.prepared.rows) + 1


def test_a_column_with_zeros_gets_a_log_axis_in_its_own_units(open_table):
    app = open_table({"p": money(0, zeros=0.1), "q": money(1, zeros=0.1)})
    plane = app.canvas.shown.cloud.plane
    ticks = plane.axes[0].ticks(*app.canvas.box.viewRange()[0], 8)
    assert ticks[0] == "0" and {"100", "1,000"} <= {*ticks.values()}
    run = app.session.current
    np.testing.assert_allclose(
        plane.project(run.prepared.points).T, app.canvas.shown.cloud.xy, atol=1e-9
    )


def test_places_are_a_map_with_true_proportions_across_the_meridian(open_table):
    east = np.array([179.7, -179.7, 179.0])[GROUPS] + random().normal(0, 0.02, ROWS)
    app = open_table({"lat": random(1).normal(60, 0.01, ROWS), "lon": east})
    app.choose(app.bench.algorithm.choice, "FOREL")
    app.set("radius", "10")
    assert app.entry("radius").unit.text() == "km" and len(app.groups()) == 3
    cloud, scale = app.canvas.shown.cloud, app.canvas.view.scale
    assert cloud.plane.columns == ("lon", "lat") and np.ptp(cloud.xy[0]) < 2
    assert abs(scale[0] / scale[1]) == pytest.approx(0.5, abs=0.01)
    assert cloud.plane.is_whole and cloud.plane.unit[1] == pytest.approx(1 / 111.2, rel=1e-3)
