from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from sklearn import metrics

from clusterapp.project.runs import Settings
from tests.gui.driver import LEFT
from tests.gui.insight_tools import (
    click_plot,
    cluster_of_size,
    open_animals,
    page,
    place_in,
    rows_of,
    texts,
    told,
)

VIEWS = {
    "Profiles": ("In words", "Heat map", "Examples", "Make-up", "Distances", "Variance"),
    "Quality": ("Verdict", "Stability", "Agreement"),
}


@pytest.fixture
def animals(app, tmp_path):
    open_animals(app, tmp_path)
    assert sorted(app.session.current.result.sizes) == [10, 20, 30]
    return app


def test_sentences_select_clusters_and_show_a_selection_made_elsewhere(animals):
    app, run = animals, animals.session.current
    grid, bees = page(app, "Profiles", "In words").grid, cluster_of_size(run, 20)
    assert texts(grid)[bees][1:3] == ["20", "33.3%"]
    assert grid.text(bees, 3).startswith("Much higher mass")
    app.click_cell(grid, bees)
    assert app.document.selection.tolist() == rows_of(run, bees) == list(range(31, 51))
    assert [grid.marked(c, 0) for c in range(3)] == [c == bees for c in range(3)]

    app.document.select(np.arange(35, 40))
    app.settle()
    assert grid.text(bees, 1) == "5 of 20"
    assert not grid.marked(bees, 0)
    app.click_cell(grid, bees)
    assert len(app.document.selection) == 20

    app.session.rename(bees, "<i>Heavy</i>")
    app.settle()
    assert grid.text(bees, 0) == "<i>Heavy</i>"
    assert len(app.document.selection) == 20


def test_means_variance_and_distances_are_those_of_the_table(animals):
    app, run = animals, animals.session.current
    bees, mass = cluster_of_size(run, 20), app.document.table.numbers("mass")
    grid = page(app, "Profiles", "Heat map").grid
    lines = {line[0]: line for line in texts(grid)}
    assert list(lines)[-1] == "noise"
    assert lines["mass"][bees + 2] == f"{mass[31:51].mean():.1f} ± {mass[31:51].std():.1f}"
    app.click_cell(grid, 1, bees + 2)
    assert app.document.selection.tolist() == rows_of(run, bees)

    lines = {line[0]: line for line in texts(page(app, "Profiles", "Variance").grid)}
    between, within, total = map(float, lines["mass"][2:])
    assert between + within == pytest.approx(total, 1e-3) == pytest.approx(np.nanvar(mass), 1e-3)
    assert lines["mass"][1] == f"{between / total:.0%}"

    grid = page(app, "Profiles", "Distances").grid
    apart = np.linalg.norm(run.result.centers[0] - run.result.centers[2])
    assert float(grid.text(0, 5)) == pytest.approx(apart, 0.01)


def test_examples_are_rows_of_the_table(animals):
    app, run = animals, animals.session.current
    view, cats = page(app, "Profiles", "Examples"), cluster_of_size(run, 10)
    app.click_cell(view.clusters, cats)
    lines = texts(view.grid)
    assert [line[0].split(",")[0] for line in lines] == ["Typical"] * 4 + ["Borderline"] * 4
    assert all(line[2:4] == [f"n{line[1]}", "cat"] for line in lines)
    app.click_cell(view.grid, 5)
    assert app.document.selection.tolist() == [int(lines[5][1]) - 1]


def test_makeup_and_agreement_find_the_label_column(animals):
    app = animals
    app.set("k", "2")
    run = app.session.current
    mixed = cluster_of_size(run, 40)
    view = page(app, "Profiles", "Make-up")
    assert view.choice.currentText() == "kind"
    assert texts(view.grid)[mixed][2:] == ["75%  <b>ant</b>", "25%  cat"]
    app.click_cell(view.grid, mixed, 3)
    assert app.document.selection.tolist() == list(range(51, 61))

    view = page(app, "Quality", "Agreement")
    expected = metrics.adjusted_rand_score(run.result.labels, [0] * 30 + [1] * 20 + [2] * 10)
    assert view.summary.whole.startswith(f"Adjusted Rand {expected:.2f}")
    assert texts(view.grid)[mixed][1:] == ["30", "·", "10"]
    assert [view.grid.marked(mixed, place) for place in range(4)] == [False, False, False, True]
    app.click_cell(view.grid, mixed, 1)
    assert app.document.selection.tolist() == list(range(1, 31))
    app.click_cell(view.grid, mixed, 0)
    assert app.document.selection.tolist() == rows_of(run, mixed)
    app.choose(view.choice, "name")
    assert view.grid.model().columnCount() == 61


def test_verdict_scores_and_silhouette_plot(animals):
    app, run = animals, animals.session.current
    app.menu("Analyse", "Judge")
    view = app.tab("Quality").view
    given = run.prepared.points, run.result.labels
    assert view.headline.text() == "Clear groups"
    assert [label.text() for label in view.scores.values()] == [
        f"{metrics.silhouette_score(*given):.2f}",
        f"{metrics.calinski_harabasz_score(*given):,.1f}",
        f"{metrics.davies_bouldin_score(*given):.2f}",
    ]
    click_plot(app, view.plot, 59.5)
    assert app.document.selection.tolist() == rows_of(run, 2)

    QTest.mousePress(view.plot.viewport(), LEFT, pos=place_in(view.plot, 0.5))
    QTest.mouseRelease(view.plot.viewport(), LEFT, pos=place_in(view.plot, 4.5))
    values = np.where(run.result.labels == 0, metrics.silhouette_samples(*given), -1)
    assert set(app.document.selection) == set(run.prepared.rows[np.argsort(-values)[:5]])
    QTest.keyClick(view.plot, Qt.Key.Key_Left)
    assert app.document.selection.tolist() == rows_of(run, 1)

    app.menu("Analyse", "Test Stability")
    assert [line[3] for line in texts(app.tab("Quality").view.grid)] == ["stable"] * 3


def test_a_stale_or_stopped_view_says_so_and_offers_the_way_on(animals):
    app = animals
    view = page(app, "Quality", "Stability")
    app.click(app.bench.algorithm.live_box)
    app.set("k", "2")
    assert told(view) == "The result is stale: the settings have changed."
    assert not view.grid.isVisible()
    app.click(view.notice.button)
    assert len(texts(view.grid)) == 2

    view.recompute()
    app.menu("Run", "Stop")
    app.settle()
    assert told(view) == "Stopped."
    app.click(view.notice.button)
    assert view.grid.isVisible()


def test_a_hidden_view_computes_nothing_and_never_shows_an_old_run(animals):
    app = animals
    view = page(app, "Profiles", "In words")
    app.tab("Table")
    starts = []
    view.computation.busy_changed.connect(lambda: starts.append(view.computation.busy))
    app.set("k", "2")
    assert not starts
    app.bench.drawer.open("Profiles")
    assert not view.grid.isVisible()
    app.settle()
    assert len(texts(view.grid)) == 2


@pytest.mark.parametrize("case", ["one cluster", "one row each", "rows in none", "classes"])
def test_every_view_copes(animals, case):
    app = animals
    if case == "classes":
        app.document.set_preparation(replace(app.document.preparation, target="kind"))
        app.document.set_algorithm("knn")
    elif case == "rows in none":
        app.document.set_settings(Settings.of("pulsar", {"r_max": 9, "n_min": 15}), "")
    else:
        app.set("k", "1" if case == "one cluster" else "60")
    app.settle()
    assert (app.session.current.result.labels < 0).any() == (case == "rows in none")
    app.workspace.select_all()
    silent = set()
    for tab, titles in VIEWS.items():
        for title in titles:
            view = page(app, tab, title)
            assert not view.grab().isNull()
            if not view.body.isVisible():
                assert told(view)
                silent.add(title)
    expected = {"one cluster": {"Distances"}, "rows in none": set()}
    assert silent == expected.get(case, {"Stability"})
