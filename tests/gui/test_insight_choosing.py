import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from clusterapp import algorithms
from clusterapp.analysis.sweep import sweepable
from clusterapp.project.runs import Settings
from clusterapp.tables.edits import DeleteRows
from tests.gui.insight_tools import click_plot, open_animals, texts, told


@pytest.fixture
def animals(app, tmp_path):
    return open_animals(app, tmp_path)


def give_me(app, clusters):
    app.menu("Analyse", "Give Me k Clusters")
    dialog = QApplication.activeModalWidget()
    dialog.setIntValue(clusters)
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    app.settle()


@pytest.mark.parametrize("name", algorithms.CLUSTERING)
def test_a_clicked_point_loads_that_very_run_and_keeps_the_sweep(animals, name):
    app = animals
    app.choose(app.bench.algorithm.choice, algorithms.find(name).title)
    tab = app.tab("Sweep")
    trial = tab.trial
    assert tab.parameter.count() == len(sweepable(algorithms.find(name)))
    assert len(trial.rows) == len(trial.values) > 5
    made = [row for row in trial.rows if not row.error]
    for row in made[0], made[-1]:
        click_plot(app, tab.plots["Silhouette"], row.value)
        result = app.session.current.result
        assert (result.n_clusters, result.sse) == (row.n_clusters, row.sse)
    QTest.keyClick(tab.plots["Clusters"], Qt.Key.Key_Left)
    app.settle()
    assert app.session.current.result.sse == made[-2].sse
    assert tab.trial is trial


def test_a_sweep_shows_j_only_where_there_are_centres(animals):
    app = animals
    tab = app.tab("Sweep")
    for name, has_j in ("dbscan", False), ("kmeans", True):
        app.choose(app.bench.algorithm.choice, algorithms.find(name).title)
        tooltip = tab.plots["Clusters"].describe(tab.trial.values[-1])
        assert "cluster" in tooltip and ("J =" in tooltip) == has_j
        assert tab.plots["J, sum of squares"].isVisible() == has_j


def test_sweep_takes_a_range_another_parameter_and_new_data(animals):
    app = animals
    app.set("k", "7")
    tab = app.tab("Sweep")
    app.click(tab.best)
    assert app.session.current.result.n_clusters == 3
    app.type(tab.ends[1], "5")
    assert [row.n_clusters for row in tab.trial.rows] == [2, 3, 4, 5]
    app.type(tab.ends[0], "9")
    assert "must go upward" in told(tab)
    app.type(tab.ends[0], "4")
    app.document.set_editable(True)
    app.document.edit(DeleteRows(np.arange(40)), "Delete")
    app.settle()
    assert (len(tab.trial.prepared.rows), tab.trial.values) == (21, [4, 5])

    app.choose(tab.parameter, tab.parameter.itemText(1))
    assert {row.n_clusters for row in tab.trial.rows if not row.error} == {3}
    tab.start()
    app.menu("Run", "Stop")
    app.settle()
    assert tab.again.isVisible() or tab.notice.button.isVisible()


def test_placed_centres_give_way_to_a_sweep_and_to_a_wanted_count(animals):
    app = animals
    placed = Settings.of("kmeans", {"centers": [[0, 10, 10], [0, 20, 40]]})
    app.document.set_settings(placed, "Place")
    assert [row.n_clusters for row in app.tab("Sweep").trial.rows] == list(range(2, 13))
    give_me(app, 4)
    assert app.session.current.result.n_clusters == 4


@pytest.mark.parametrize("name", ["threshold", "pulsar", "isodata"])
def test_give_me_k_clusters_again_and_again(animals, name):
    app = animals
    app.choose(app.bench.algorithm.choice, algorithms.find(name).title)
    for clusters in (2, 6):
        give_me(app, clusters)
        assert app.session.current.result.n_clusters == clusters
    found = app.groups()
    app.click(app.bench.algorithm.run_button)
    assert app.groups() == found


def test_asking_for_a_run_already_made_returns_to_it_with_its_names(animals):
    app = animals
    app.session.rename(0, "First")
    give_me(app, 3)
    assert app.session.runs == [app.session.current]
    assert app.session.current.names == {0: "First"}


def test_give_me_k_clusters_says_when_there_is_no_such_value(animals):
    app = animals
    app.choose(app.bench.algorithm.choice, "Maximin")
    before = app.session.current
    give_me(app, 1)
    assert app.dismiss().startswith("No value of μ was found that gives 1 cluster.")
    assert app.session.current is before


def test_best_axes_leave_out_the_noise(animals):
    app, button = animals, animals.bench.insight.best_axes.button
    assert "noise" in app.bench.stage.axes.plotted
    app.click(button)
    assert set(app.bench.stage.axes.plotted) == {"length", "mass"}
    app.example("Worked by hand", "Threshold")
    assert not button.isVisible()


def test_runs_are_listed_compared_and_restored(animals):
    app, first, recent = animals, animals.session.current, animals.bench.insight.recent
    tab = app.tab("Runs")
    assert "the two runs are compared here" in told(tab.difference)
    assert not recent.isVisible()
    app.set("k", "2")
    lines = texts(tab.list)
    assert [line[:2] for line in lines] == [["2. k-means, k = 2", "2"], ["1. k-means, k = 3", "3"]]
    assert float(lines[1][2]) > float(lines[0][2]) > 0
    assert tab.difference.changed.text() == "Select 10 Changed"
    app.click(tab.difference.changed)
    assert app.document.selection.tolist() == list(range(51, 61))

    app.click_cell(tab.list, 1)
    assert app.session.current is first
    assert app.entry("k").field.text() == "3"
    assert len(texts(tab.difference.grid)) == 3
    app.choose(recent.choice, "2. k-means, k = 2")
    assert app.session.current.result.n_clusters == 2
    assert tab.list.chosen_rows() == [0]


def test_runs_on_other_rows_are_compared_on_those_they_share(animals):
    app = animals
    app.click(app.bench.algorithm.run_button)
    app.set("k", "3")
    app.workspace.exclude(np.arange(1, 6))
    view = app.tab("Runs").difference
    assert "the same grouping. Over the 55 rows in both runs." in view.summary.whole
    assert not view.changed.isEnabled()
    app.document.set_editable(True)
    app.document.edit(DeleteRows(np.arange(3)), "Delete")
    app.settle()
    assert "Rows were added or deleted" in told(view)
