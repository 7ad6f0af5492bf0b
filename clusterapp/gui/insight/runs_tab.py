"""The history with its scores, and the run on show against another."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QSplitter, QWidget

from clusterapp.analysis.compare import changed_rows
from clusterapp.analysis.scores import GLANCE_ROWS, adjusted_rand, quick_silhouette
from clusterapp.arrays import Indices
from clusterapp.engine.result import Result
from clusterapp.errors import InputError
from clusterapp.gui.insight.categories import rand_sentence
from clusterapp.gui.insight.cluster_view import figure, numeric
from clusterapp.gui.insight.history import numbered_titles
from clusterapp.gui.panels.result_panel import cluster_cell
from clusterapp.gui.parts.cross_table import CrossGrid, Crossing
from clusterapp.gui.parts.grid import Cell, Grid
from clusterapp.gui.parts.result_tab import ResultTab
from clusterapp.gui.parts.widgets import Choice, Line, column, debounce, label_for, row
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.project.runs import Run
from clusterapp.project.summary import (
    by_table_row,
    parameter_text,
)
from clusterapp.tables.decisions import scaling_sentence
from clusterapp.wording import first_few, number

_NAMED_COLUMNS = 12
_SCALES = {
    "none": tr("unscaled"),
    "zscore": tr("z-scores"),
    "minmax": tr("0 to 1"),
    "robust": tr("robust"),
}
_HEADERS = (
    tr("Run"),
    numeric(tr("Clusters")),
    numeric(tr("Silhouette")),
    numeric("J"),
    tr("Data"),
    tr("Parameters"),
)


class RunList(Grid):
    """The line chosen is the run on show, so choosing another restores it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Runs"), widest=210)
        self._workspace = workspace
        self._runs: list[Run] = []
        self._table: object = None
        self._silhouettes: WeakKeyDictionary[Result, float] = WeakKeyDictionary()
        self._scoring: Computation[Result, tuple[Result, float]] = Computation(
            self, tr("Scoring the runs"), self._scored
        )
        self.setSelectionMode(Grid.SelectionMode.SingleSelection)
        self.selectionModel().selectionChanged.connect(self._restore)
        self.horizontalHeader().setStretchLastSection(True)
        self._following = False
        session = workspace.session
        debounce(self, self._refresh, session.current_changed, workspace.document.gesture_ended)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        session, document = self._workspace.session, self._workspace.document
        if not self.isVisible() or document.in_gesture:
            return
        self._following = True
        if session.runs[::-1] != self._runs or document.table is not self._table:
            self._runs, self._table = session.runs[::-1], document.table
            self._list()
            self._score()
        if session.current in self._runs:
            self.selectRow(self._runs.index(session.current))
        else:
            self.clearSelection()
        self._following = False

    def _list(self) -> None:
        runs, table = self._runs, self._table
        titles = numbered_titles(runs[::-1])

        def cell(line: int, place: int) -> Cell:
            run = runs[line]
            result, chosen = run.result, run.prepared.preparation
            match place:
                case 0:
                    return Cell(
                        titles[run], None, f"{parameter_text(run.settings)}\n{result.stopped}"
                    )
                case 1:
                    return numeric(f"{result.n_clusters:,}")
                case 2 if result in self._silhouettes:
                    about = "≈ " if len(result.labels) > GLANCE_ROWS else ""
                    return numeric(about + figure(self._silhouettes[result]))
                case 2:
                    return numeric("")
                case 3:
                    return numeric("" if result.sse is None else number(result.sse))
                case 4:
                    columns = trn("{n:,} column", "{n:,} columns", len(chosen.columns))
                    edits = [] if run.prepared.table is table else [tr("other edits")]
                    text = ", ".join([columns, _SCALES[chosen.scale], *edits])
                    return Cell(text, None, _data_of(run))
            return Cell(parameter_text(run.settings))

        self.fill(_HEADERS, len(runs), cell)
        self.setColumnWidth(
            len(_HEADERS) - 1, self.fontMetrics().horizontalAdvance(tr("Parameters")) + 8
        )

    def _score(self) -> None:
        """One run at a time, so that each score shows as it comes."""
        run = next((each for each in self._runs if each.result not in self._silhouettes), None)
        self.viewport().update()
        if run is None:
            self._scoring.cancel()
            return
        points, result = run.prepared.points, run.result
        self._scoring.expire()
        self._scoring.request(
            result,
            lambda: (
                result,
                quick_silhouette(points, result.labels, GLANCE_ROWS, result.distance.norm),
            ),
        )

    def _scored(self, scored: tuple[Result, float]) -> None:
        result, silhouette = scored
        self._silhouettes[result] = silhouette
        self._score()

    def _restore(self) -> None:
        session = self._workspace.session
        if not self._following and (lines := self.chosen_rows()):
            session.restore(self._runs[lines[0]])


def _data_of(run: Run) -> str:
    chosen = run.prepared.preparation
    named = first_few(chosen.columns, _NAMED_COLUMNS)
    rows = trn(
        "{n:,} row of {columns}.", "{n:,} rows of {columns}.", len(run.prepared.rows), columns=named
    )
    lines = [rows, scaling_sentence(chosen.scale, chosen.scale_reason)]
    if chosen.log:
        lines.append(tr("Logarithm of: {columns}.", columns=first_few(chosen.log, _NAMED_COLUMNS)))
    lines.append(tr("Rows are compared by {distance}.", distance=run.prepared.space.distance.words))
    return "\n".join(lines)


@dataclass(frozen=True, eq=False)
class _Difference:
    crossing: Crossing
    adjusted_rand: float
    changed: Indices
    """Points of the run on show."""


def _difference(run: Run, other: Run) -> _Difference:
    """Over the rows that both runs clustered."""
    absent = -2
    theirs = by_table_row(other.prepared, other.result.labels, absent)[run.prepared.rows]
    shared = np.flatnonzero(theirs != absent)
    if not len(shared):
        raise InputError(tr("These two runs have no row in common."))
    mine, theirs = run.result.labels[shared], theirs[shared]
    return _Difference(
        Crossing.of(mine, theirs, shared),
        adjusted_rand(mine, theirs),
        shared[changed_rows(theirs, mine)],
    )


class Difference(ResultTab[_Difference]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Comparing the runs"))
        self._chosen: Result | None = None
        self._compared: Result | None = None
        self.choice = Choice(tr("Run to compare with"))
        self.controls.addWidget(label_for(self.choice, tr("Compare with")))
        self.controls.addWidget(self.choice, 1)
        self.grid = CrossGrid(workspace, tr("This run against the other"))
        self.summary, self.changed = Line(), QPushButton()
        self.body.setLayout(column((self.grid, 1), row((self.summary, 1), self.changed), spacing=3))
        self.choice.activated.connect(self._choose)
        self.changed.clicked.connect(self._select_changed)

    def offer(self, run: Run) -> None:
        """The user's choice, or else the run before this one."""
        runs = self.workspace.session.runs
        titles = {each: title for each, title in numbered_titles(runs).items() if each is not run}
        earlier = runs[: runs.index(run)] if run in runs else []
        liked = [each for each in titles if each.result is self._chosen]
        other = next(iter([*liked, *earlier[::-1], *titles]), None)
        self.choice.offer(titles, other)
        self.choice.setEnabled(bool(titles))
        if (result := other.result if other else None) is not self._compared:
            self._compared = result
            self.forget()

    def obstacle(self, run: Run) -> str:
        if (other := self.choice.value) is None:
            return tr("Change a parameter or the algorithm, and the two runs are compared here.")
        if other.prepared.table.n_rows != run.prepared.table.n_rows:
            return tr("Rows were added or deleted between these two runs. Choose another run.")
        return ""

    def job(self, run: Run) -> Callable[[], _Difference]:
        other = self.choice.value
        return lambda: _difference(run, other)

    def present(self, run: Run, value: _Difference) -> None:
        other = self.choice.value

        def across(cluster: int) -> Cell:
            named = cluster in other.names or other.result.model.names
            return cluster_cell(other, cluster, None if named else str(cluster + 1))

        down = partial(cluster_cell, run)
        self.grid.show_crossing(run, value.crossing, down, across, tr("This \\ other"))
        remarks = [rand_sentence(value.adjusted_rand)]
        if (shared := len(value.crossing.points)) < max(
            len(each.prepared.rows) for each in (run, other)
        ):
            remarks.append(
                trn("Over the {n:,} row in both runs.", "Over the {n:,} rows in both runs.", shared)
            )
        if other.prepared.table is not run.prepared.table:
            remarks.append(tr("The table was edited, so rows are matched by their number."))
        self.summary.show_text(" ".join(remarks))
        changed = len(value.changed)
        select = trn("Select {n:,} Changed", "Select {n:,} Changed", changed)
        self.changed.setText(select if changed else tr("No Row Changed"))
        self.changed.setEnabled(changed > 0)

    def show_selection(self, run: Run, value: _Difference) -> None:
        self.grid.show_selection()

    def _choose(self) -> None:
        self._chosen = self.choice.value.result
        self.refresh()

    def _select_changed(self) -> None:
        if self.run is not None and self.value is not None:
            self.workspace.select_points(self.run, self.value.changed)


class RunsTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.list, self.difference = RunList(workspace), Difference(workspace)
        halves = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
        halves.addWidget(self.list)
        halves.addWidget(self.difference)
        halves.setSizes([585, 385])
        self.setLayout(column(halves, margin=4))
