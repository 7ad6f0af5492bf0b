"""The real window: following a drag, drawing a million points, stalls and memory."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import polars as pl
from PySide6.QtCore import QEventLoop, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from clusterapp import algorithms
from clusterapp.gui.canvas.plane import Cloud
from clusterapp.gui.canvas.scene import Scene
from clusterapp.gui.canvas.view import Canvas
from clusterapp.gui.files.opening import project_of
from clusterapp.gui.launch import set_up
from clusterapp.gui.parts.plots import pg
from clusterapp.gui.state.worker import busy_workers, finish_all
from clusterapp.gui.window import MainWindow
from clusterapp.palette import color_of
from clusterapp.project.lessons.generators import generate
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.prepared import prepare
from tests.benchmarks.harness import compare
from tests.gui.driver import LEFT, PLAIN, answer_file_dialog

MILLION = 1_000_000


def wait(condition=lambda: True, at_least=0.0):
    """Run the real event loop, and return the longest gap between two ticks of a 2 ms timer."""
    loop, ticks = QEventLoop(), [perf_counter()]

    def tick():
        ticks.append(perf_counter())
        if ticks[-1] - ticks[0] >= at_least and condition():
            loop.quit()

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=tick)
    timer.start()
    loop.exec()
    return np.diff(ticks).max()


def settle():
    quiet_since = perf_counter()

    def quiet():
        nonlocal quiet_since
        quiet_since = perf_counter() if busy_workers() else quiet_since
        return perf_counter() - quiet_since > 0.3

    return wait(quiet)


def follow_a_drag(window):
    """From a mouse move to the new result being painted, among 5,000 points."""
    window.opening.open("blobs", lambda: project_of(generate("Blobs", 5000, 1.6, seed=11)))
    settle()
    document, session = window.workspace.document, window.workspace.session
    canvas = window.bench.stage.canvas
    for name in algorithms.CLUSTERING:
        document.set_algorithm(name)
        settle()
        start, delays = canvas.position_of(canvas.shown.cloud.xy[:, 7]), []
        QTest.mousePress(canvas.viewport(), LEFT, PLAIN, start)
        for move in range(1, 41):
            began = perf_counter()
            QTest.mouseMove(canvas.viewport(), start + QPoint(4 * move, 0))
            wait(lambda: session.current)
            canvas.viewport().repaint()
            delays.append(perf_counter() - began)
        QTest.mouseRelease(canvas.viewport(), LEFT, PLAIN, start)
        document.history.undo()
        print(f"drag, 5,000 points, {name}: {median(delays) * 1e3:.0f} ms (target 50)", flush=True)


def draw_a_million():
    table = generate("Blobs", MILLION, 2.0)
    cloud = Cloud.of_columns(prepare(table, choose_preparation(table)), ("x", "y"))
    styles = tuple(range(20))
    colors = tuple(map(color_of, styles))
    brushes = np.array([pg.mkBrush(color) for color in colors])
    labels = (cloud.xy[0] * 2 % 20).astype(np.int32)
    ours, theirs = Canvas(), pg.PlotWidget()
    scatter = pg.ScatterPlotItem(*cloud.xy, size=2, pen=None)
    theirs.addItem(scatter)
    ours.show_scene(Scene(cloud))
    for view in (ours, theirs):
        view.resize(900, 600)
        view.show()
    wait(at_least=0.5)
    ours.fit()
    theirs.setRange(xRange=ours.box.viewRange()[0], yRange=ours.box.viewRange()[1])

    def painting(view, act):
        return lambda: (act(), view.viewport().repaint())

    for title, target, mine, peer in (
        (
            "recolour",
            100,
            lambda: ours.show_scene(Scene(cloud, labels.view(), styles, colors)),
            lambda: scatter.setBrush(brushes[labels]),
        ),
        (
            "pan",
            10,
            lambda: ours.box.translateBy(x=0.01),
            lambda: theirs.getViewBox().translateBy(x=0.01),
        ),
    ):
        peers = {"ScatterPlotItem": painting(theirs, peer)}
        compare(f"canvas, 1M points, {title}", painting(ours, mine), peers, target=target)


def use_a_million(window, path):
    workspace, bench = window.workspace, window.bench
    canvas, document = bench.stage.canvas, workspace.document

    def timed(title, act, saving_to=None):
        answering = saving_to and answer_file_dialog(path.with_name(saving_to))  # noqa: F841
        began = perf_counter()
        QTimer.singleShot(0, act)
        stall = settle()
        took = perf_counter() - began - 0.3
        print(
            f"1M×8, {title}: {took:.2f} s; longest stall {stall * 1e3:.0f} ms (target 100)",
            flush=True,
        )

    def lasso():
        window.tools.tools["Lasso"].trigger()
        QTest.mousePress(canvas.viewport(), LEFT, PLAIN, QPoint(90, 20))
        for corner in (QPoint(600, 30), QPoint(620, 420), QPoint(100, 300)):
            QTest.mouseMove(canvas.viewport(), corner)
        QTest.mouseRelease(canvas.viewport(), LEFT, PLAIN, corner)

    def page(title):
        return bench.drawer.page(title)

    timed("open", lambda: window.opening.open_path(path))
    timed("run k-means", bench.algorithm.run.trigger)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"1M×8, peak memory with a finished run: {peak:,.0f} MB (target 1,000)")
    timed("select with the lasso", lasso)
    timed("show the table", lambda: bench.drawer.open("Table"))
    timed(
        "sort",
        lambda: (
            page("Table").view.horizontalHeader().setSortIndicator(3, Qt.SortOrder.AscendingOrder)
        ),
    )
    timed("filter", lambda: page("Table").search.setText("0.12"))
    timed("select all", workspace.select_all)
    timed("principal components", lambda: bench.stage.axes.plot(()))
    timed("export CSV", bench.exporting.table.trigger, "out.csv")
    timed("save the project", window.saving.save_as.trigger, "out.clusterapp")
    for title in bench.drawer.titles[1:]:
        timed(f"the {title} tab", lambda title=title: bench.drawer.open(title))
    bench.drawer.close_page()
    workspace.player.leave()
    for name in algorithms.CLUSTERING[1:]:
        timed(
            f"suggest and run {name}",
            lambda name=name: (document.set_algorithm(name), bench.algorithm.run.trigger()),
        )


def write_a_million(path):
    random = np.random.default_rng(5)
    points = random.normal(size=(12, 8))[random.integers(12, size=MILLION)] * 2.5
    points += random.normal(size=points.shape)
    pl.DataFrame(points, list("abcdefgh")).write_csv(path, float_precision=6)


def in_a_window(part, folder):
    application = QApplication([])
    application.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    set_up(application)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    window = MainWindow()
    window.show()
    settle()
    if part == "drag":
        follow_a_drag(window)
    elif part == "canvas":
        draw_a_million()
    else:
        use_a_million(window, Path(folder) / "million.csv")
    finish_all()


def main():
    """Each part has a process of its own, so that the peak memory is its alone."""
    with tempfile.TemporaryDirectory() as folder:
        write_a_million(Path(folder) / "million.csv")
        screen = {} if "DISPLAY" in os.environ else {"QT_QPA_PLATFORM": "offscreen"}
        environment = os.environ | screen | {"CLUSTERAPP_HOME": folder}
        for part in ("drag", "canvas", "million"):
            subprocess.run(
                [sys.executable, "-m", __name__, part, folder], env=environment, check=True
            )


if __name__ == "__main__":
    in_a_window(*sys.argv[1:])
