"""The anomalies in order of score, with the fence that decides them."""

from collections.abc import Callable
from functools import lru_cache, partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QPushButton, QSlider

from clusterapp.analysis.anomalies import Anomalies
from clusterapp.gui.anomalies.current import CurrentAnomalies
from clusterapp.gui.panels.result_panel import cluster_cell
from clusterapp.gui.parts.grid import Cell, chosen_rows
from clusterapp.gui.parts.pick_grid import PickGrid, selected_points
from clusterapp.gui.parts.result_tab import ResultTab
from clusterapp.gui.parts.widgets import (
    STRETCH,
    Text,
    column,
    label_for,
    panel,
    row,
    tip,
    with_properties,
)
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.project.runs import Run
from clusterapp.project.summary import anomaly_reason
from clusterapp.tables.notes import Unused
from clusterapp.wording import number

_TICKS = 10
"""Of the slider, for each unit of the fence."""
_WIDEST_FENCE = 10
_SIDE_WIDTH = 270
_FENCE = tr(
    "A cluster reaches Q3 + fence × (Q3 − Q1) of its rows' distances to its mean."
    " A higher fence finds fewer anomalies."
)
_SCORE = tr("The distance to the mean of a large cluster, divided by that cluster's reach.")
_OWN_SCORE = tr("How badly the row fits, by the algorithm's own measure. Above 1 is an anomaly.")
_KEEP = tr(
    "Keeps the marks when this tab is closed, and adds the anomalies to exports and reports."
)


class AnomaliesTab(ResultTab[Anomalies]):
    def __init__(self, workspace: Workspace, anomalies: CurrentAnomalies) -> None:
        super().__init__(workspace, tr("Finding anomalies"))
        self._anomalies = anomalies
        self._listed: tuple[Run, Anomalies] | None = None
        self.summary = Text(bold=True)
        self.slider = with_properties(
            QSlider(Qt.Orientation.Horizontal), accessibleName=tr("Fence"), toolTip=tip(_FENCE)
        )
        self.slider.setRange(0, _TICKS * _WIDEST_FENCE)
        self.fence = Text(wrap=False)
        self.fence.setMinimumWidth(self.fontMetrics().horizontalAdvance("00.0"))
        self.keep = with_properties(QCheckBox(tr("Keep marked, and export")), toolTip=tip(_KEEP))
        self.exported = Text(muted=True, size=0.92)
        self.select = QPushButton(tr("Select These"))
        self.exclude = QPushButton(tr("Exclude These and Run Again"))
        self.list = PickGrid(workspace.document, tr("Anomalies, highest score first"), widest=170)
        self.list.horizontalHeader().setStretchLastSection(True)
        self._fence_row = panel(
            row(label_for(self.slider, tr("Fence")), (self.slider, 1), self.fence)
        )
        parts = (
            self._fence_row,
            self.summary,
            STRETCH,
            self.keep,
            self.exported,
            self.select,
            self.exclude,
        )
        side = panel(column(*parts, spacing=4))
        side.setFixedWidth(max(_SIDE_WIDTH, self.exclude.sizeHint().width()))
        self.body.setLayout(row(side, (self.list, 1), margin=5, spacing=10))
        self._show_state()
        self.slider.valueChanged.connect(
            lambda ticks: workspace.set_anomalies(ticks / _TICKS, workspace.marks_anomalies)
        )
        self.keep.clicked.connect(lambda kept: workspace.set_anomalies(workspace.fence, kept))
        self.select.clicked.connect(self._select_all)
        self.exclude.clicked.connect(self._exclude)
        self.list.picked.connect(self._select_chosen)
        workspace.anomalies_changed.connect(self._show_state)
        anomalies.changed.connect(self._found)

    def job(self, run: Run) -> Callable[[], Anomalies]:
        return partial(self._anomalies.scorer(run).at, self.workspace.fence)

    def present(self, run: Run, value: Anomalies) -> None:
        found = self._anomalies.of(run) or value
        self._listed, ranked = (run, found), found.ranked
        among = trn(
            "{anomalies} among {n:,} row",
            "{anomalies} among {n:,} rows",
            len(found.scores),
            anomalies=trn("{n:,} anomaly", "{n:,} anomalies", len(ranked)),
        )
        self.summary.say(among if found.scored else found.summary)
        for command in (self.select, self.exclude):
            command.setEnabled(len(ranked) > 0)
        reason = lru_cache(200)(partial(anomaly_reason, run, found))
        naming = _naming_column(run)

        def cell(place: int, part: int) -> Cell:
            point = int(ranked[place])
            table_row = int(run.prepared.rows[point])
            if part == 0:
                return Cell(f"{table_row + 1:,}", is_number=True)
            if part == 1:
                return Cell(_score(found.scores[point]), is_number=True)
            if part == 2:
                return cluster_cell(run, int(found.nearest[point]))
            if part == 3 and naming:
                return Cell(run.prepared.table.text(table_row, naming[0]))
            return Cell(reason(point))

        fenced = found.anchors is None
        self._fence_row.setVisible(fenced)
        meaning = _SCORE if fenced else _OWN_SCORE
        numbers = Cell(tr("Row"), is_number=True), Cell(tr("Score"), None, meaning, is_number=True)
        self.list.fill(
            [*numbers, tr("Nearest"), *naming, tr("Columns responsible")], len(ranked), cell
        )

    def show_selection(self, run: Run, value: Anomalies) -> None:
        assert self._listed is not None
        chosen = selected_points(self.workspace.document, run)[self._listed[1].ranked]
        self.list.mark(lambda place, _: bool(chosen[place]))
        if chosen.any() and not self.list.selectionModel().hasSelection():
            self.list.scrollTo(self.list.model().index(int(chosen.argmax()), 0))

    def showEvent(self, event: QShowEvent) -> None:
        self._anomalies.set_listed(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._anomalies.set_listed(False)

    def _found(self) -> None:
        run = self.run
        found = self._anomalies.of(run)
        if run and found and self.isVisible() and self._listed != (run, found):
            self.present(run, found)
            self.show_selection(run, found)

    def _show_state(self) -> None:
        fence, kept = self.workspace.fence, self.workspace.marks_anomalies
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(min(fence, _WIDEST_FENCE) * _TICKS))
        self.fence.setText(number(fence))
        self.keep.setChecked(kept)
        self.exported.say(
            tr("Exports have anomaly and anomaly_score.")
            if kept
            else tr("Exports leave anomalies out.")
        )

    def _current(self) -> tuple[Run, Anomalies] | None:
        """The list stays in sight for a moment after its result has gone stale."""
        listed = self._listed
        return listed if listed and listed[0] is self.workspace.session.current else None

    def _select_chosen(self) -> None:
        if listed := self._current():
            self.workspace.select_points(listed[0], listed[1].ranked[chosen_rows(self.list)])

    def _select_all(self) -> None:
        if listed := self._current():
            self.workspace.select_points(listed[0], listed[1].flagged.nonzero()[0])

    def _exclude(self) -> None:
        if listed := self._current():
            rows = listed[0].prepared.rows[listed[1].flagged]
            self.workspace.exclude(rows)
            self.workspace.session.request_run()
            self.workspace.told.emit(
                trn(
                    "Excluded {n:,} row. Undo brings them back.",
                    "Excluded {n:,} rows. Undo brings them back.",
                    len(rows),
                )
            )


def _score(score: float) -> str:
    return f"{score:.2f}" if score < 1000 else f"{score:,.0f}"


def _naming_column(run: Run) -> list[str]:
    """The column, if any, by which a person would know a row."""
    columns = run.prepared.table.columns
    return [
        c.name for c in columns if c.kind == "text" or c.unused_reason.reason is Unused.IDENTIFIER
    ][:1]
