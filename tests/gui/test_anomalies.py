import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt

import clusterapp
from clusterapp.palette import DISTINCT


@pytest.fixture
def blobs(app):
    app.example("Classes and anomalies", "Anomalies")
    return app


def listed(app):
    grid = app.tab("Anomalies").list
    return [int(grid.text(row, 0).replace(",", "")) - 1 for row in range(grid.model().rowCount())]


def marked(app):
    flagged = app.bench.anomalies.marks.flagged
    return [] if flagged is None else flagged.xy.T.tolist()


def exported(app, path):
    app.choosing(path, lambda: app.menu("File", "Export Table"))
    return pl.read_csv(path)


def test_the_list_and_the_marks_are_the_planted_rows_and_follow_the_fence(blobs):
    points, tab = blobs.points(), blobs.tab("Anomalies")
    planted = np.flatnonzero(np.hypot(*(points - 5).T) > 6.9)
    assert sorted(listed(blobs)) == planted.tolist()
    assert tab.summary.text() == "10 anomalies among 400 rows"

    tab.slider.setFocus()
    blobs.press(*["Left"] * 16)
    found = clusterapp.anomalies(points, blobs.session.current.result, 1.4)
    assert tab.fence.text() == "1.4"
    assert len(found.ranked) > 10
    assert listed(blobs) == found.ranked.tolist()
    assert marked(blobs) == points[found.ranked].tolist()


def test_the_list_and_the_selection_follow_each_other(blobs):
    tab, rows = blobs.tab("Anomalies"), listed(blobs)
    blobs.click_cell(tab.list, 1)
    blobs.click_cell(tab.list, 3, modifier=Qt.KeyboardModifier.ControlModifier)
    assert blobs.document.selection.tolist() == sorted([rows[1], rows[3]])
    blobs.drag(blobs.points()[rows[0]])
    assert [place for place in range(10) if tab.list.marked(place, 0)] == [0]
    blobs.click(tab.select)
    assert blobs.document.selection.tolist() == sorted(rows)


def test_excluding_runs_again_without_live_and_undoes_at_once(blobs):
    rows, before = listed(blobs), blobs.session.current.result.sse
    blobs.press("Ctrl+L")
    blobs.click(blobs.tab("Anomalies").exclude)
    assert np.flatnonzero(blobs.document.table.excluded).tolist() == sorted(rows)
    assert blobs.session.current.result.sse < before / 2
    assert not set(rows) & set(listed(blobs))
    blobs.press("Ctrl+Z")
    assert not blobs.document.table.excluded.any()
    assert not marked(blobs)


def test_kept_marks_outlast_the_tab_and_reach_the_export(blobs, tmp_path):
    rows = listed(blobs)
    assert "anomaly" not in exported(blobs, tmp_path / "plain.csv").columns
    blobs.tab("Table")
    assert not marked(blobs)
    blobs.menu("Analyse", "Mark and Export Anomalies")
    blobs.settle()
    assert len(marked(blobs)) == 10
    assert blobs.bench.anomalies.note.text().startswith("10 anomalies marked.")
    assert blobs.tab("Anomalies").keep.isChecked()
    table = exported(blobs, tmp_path / "marked.csv")
    assert np.flatnonzero(table["anomaly"]).tolist() == sorted(rows)
    assert table["anomaly_score"].arg_max() == rows[0]


def test_a_stale_result_has_no_list_and_no_marks(blobs):
    blobs.press("Ctrl+L")
    blobs.set("k", "3")
    tab = blobs.tab("Anomalies")
    assert not marked(blobs)
    assert not tab.exclude.isVisible()
    blobs.click(tab.notice.button)
    assert len(marked(blobs)) == len(listed(blobs)) > 0


def test_rows_are_named_in_the_users_terms(app, tmp_path):
    random = np.random.default_rng(0)
    table = pl.DataFrame(
        {
            "who": [f"<b>{row}" for row in range(200)],
            "age": [None, *random.uniform(30, 50, 199).round(1)],
            "income": [*random.uniform(40_000, 60_000, 199).round(), 900_000],
        }
    )
    table.write_csv(tmp_path / "people.csv")
    app.open(tmp_path / "people.csv")
    app.choose(app.bench.algorithm.choice, "k-means")
    app.set("k", "1")
    grid = app.tab("Anomalies").list
    assert (grid.text(0, 0), grid.text(0, 3)) == ("200", "<b>199")
    assert grid.text(0, 4).startswith("income 900,000 (usually 5")


def test_without_a_large_cluster_it_says_so(ten_points):
    ten_points.set("threshold", "0.5")
    tab = ten_points.tab("Anomalies")
    assert tab.summary.text().startswith("No cluster is large enough")
    assert not tab.exclude.isEnabled()


def test_a_model_with_its_own_measure_has_no_fence(app, tmp_path):
    angles = np.linspace(0, 2 * np.pi, 150, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    points = np.vstack([ring * 2, ring * 5, [[0, 0]]])
    pl.DataFrame(points, ["x", "y"], orient="row").write_csv(tmp_path / "rings.csv")
    app.open(tmp_path / "rings.csv")
    app.choose(app.bench.algorithm.choice, "k-means")
    app.set("k", "30")
    assert app.tab("Anomalies").slider.isVisible()
    app.choose(app.bench.algorithm.choice, "DBSCAN")
    assert listed(app) == [300]
    assert not app.tab("Anomalies").slider.isVisible()
    assert max(app.session.current.styles) < DISTINCT
