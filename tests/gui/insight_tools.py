"""A small table with known groups, and ways to use the analysis tabs."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from clusterapp.project.project import Project
from clusterapp.project.storage.files import save_project
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.reading.opening import read_table
from tests.gui.driver import LEFT

KINDS = {"<b>ant</b>": (10, 10, 30), "bee": (20, 40, 20), "cat": (40, 15, 10)}
"""The mean length, the mean mass and the number of rows of each kind."""


def open_animals(app, folder):
    """Three groups that `noise` does not tell apart. Row 1 has two gaps, and is left out."""
    random = np.random.default_rng(0)
    lines = ["name,kind,noise,length,mass", "lost,bee,,20,"]
    for kind, (length, mass, rows) in KINDS.items():
        for a, b, c in random.normal(size=(rows, 3)):
            lines.append(f"n{len(lines)},{kind},{3 * a:.2f},{length + b:.2f},{mass + c:.1f}")
    path = folder / "animals.csv"
    path.write_text("\n".join(lines))
    table = read_table(path)
    save_project(
        Project(table, choose_preparation(table, scale="none")), folder / "animals.clusterapp"
    )
    app.open(folder / "animals.clusterapp")
    return app


def page(app, tab, title):
    pages = app.tab(tab)
    item = pages.list.item(pages.titles.index(title))
    QTest.mouseClick(pages.list.viewport(), LEFT, pos=pages.list.visualItemRect(item).center())
    app.settle()
    return pages.view


def texts(grid):
    model = grid.model()
    return [[grid.text(r, c) for c in range(model.columnCount())] for r in range(model.rowCount())]


def place_in(plot, x):
    middle = sum(plot.box.viewRange()[1]) / 2
    return plot.mapFromScene(plot.box.mapViewToScene(QPointF(x, middle)))


def click_plot(app, plot, x):
    QTest.mouseClick(plot.viewport(), LEFT, pos=place_in(plot, x))
    app.settle()


def rows_of(run, cluster):
    return run.prepared.rows[run.result.labels == cluster].tolist()


def cluster_of_size(run, size):
    return run.result.sizes.tolist().index(size)


def told(view):
    """The notice that stands in place of the view."""
    assert view.notice.isVisible()
    return view.notice.words.text()
