"""The panels of an open table, laid out, with the two modes that rearrange them."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from clusterapp import algorithms
from clusterapp.gui.anomalies.feature import AnomaliesFeature
from clusterapp.gui.canvas.view import Canvas
from clusterapp.gui.classifying.feature import ClassifyingFeature
from clusterapp.gui.disposal import discard
from clusterapp.gui.files.exporting import Exporting
from clusterapp.gui.insight.feature import InsightFeature
from clusterapp.gui.panels.algorithm_panel import AlgorithmPanel
from clusterapp.gui.panels.comparison import Comparison
from clusterapp.gui.panels.data_panel import DataPanel
from clusterapp.gui.panels.decisions import PREPARATION_TAB, DecisionsTab
from clusterapp.gui.panels.drawer import Drawer
from clusterapp.gui.panels.presenter_bar import PresenterBar
from clusterapp.gui.panels.result_panel import ResultPanel
from clusterapp.gui.panels.stage import Stage
from clusterapp.gui.panels.step_panel import StepPanel
from clusterapp.gui.panels.steps_tab import StepsTab
from clusterapp.gui.panels.table_tab import TableTab
from clusterapp.gui.parts.widgets import column, with_properties
from clusterapp.gui.state.lineups import (
    other_algorithms,
    other_settings,
    read_settings,
    tried_settings,
)
from clusterapp.gui.state.worker import Worker
from clusterapp.gui.state.workspace import Workspace
from clusterapp.gui.structure.feature import StructureFeature
from clusterapp.messages import term, tr
from clusterapp.project.runs import Settings
from clusterapp.project.storage.runs import settings_entry

TABLE_TAB = term("Table")

_LEFT_WIDTH, _RIGHT_WIDTH = 300, 310
_LISTED_COLUMNS = 10
_PRESENTATION_SCALE = 1.7


def _splitter(name: str, direction: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Each part comes with its share of any extra room."""
    splitter = with_properties(QSplitter(direction, childrenCollapsible=False), objectName=name)
    for place, (part, stretch) in enumerate(parts):
        splitter.addWidget(part)
        splitter.setStretchFactor(place, stretch)
    return splitter


class Workbench(QWidget):
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._workspace = workspace
        self.presenting = False
        self.comparison: Comparison | None = None
        self._last_comparison: tuple[tuple[object, ...], list[Settings]] = (), []
        self.stage = Stage(workspace)
        self.presenter = with_properties(
            PresenterBar(workspace, _PRESENTATION_SCALE**0.5), visible=False
        )
        self.exporting = Exporting(window, workspace, self.stage)
        self.data = DataPanel(workspace)
        self.algorithm = AlgorithmPanel(workspace)
        self.insight = InsightFeature(workspace, self.stage)
        self.anomalies = AnomaliesFeature(workspace, self.stage)
        self.classifying = ClassifyingFeature(workspace, self.stage)
        self.structure = StructureFeature(workspace, self.stage)
        self.features = self.insight, self.anomalies, self.classifying, self.structure
        self.stage.top_row.insertWidget(0, self.presenter, 8)
        extras = [panel for feature in self.features for panel in feature.beside_result]
        self.result = ResultPanel(workspace, self.exporting.table, extras)
        self.steps = StepPanel(workspace)
        self.drawer = Drawer(self._tabs())
        self.side = with_properties(QStackedWidget(), minimumWidth=220)
        self.side.addWidget(self.result)
        self.side.addWidget(self.steps)

        down, across = Qt.Orientation.Vertical, Qt.Orientation.Horizontal
        self.left = _splitter("left", down, (self.data, 2), (self.algorithm, 3))
        self.left.setMinimumWidth(260)
        self._top = _splitter("top", across, (self.stage, 1), (self.side, 0))
        right = _splitter("right", down, (self._top, 1), (self.drawer, 0))
        self._whole = _splitter("whole", across, (self.left, 0), (right, 1))
        self.setLayout(column(self._whole))
        self.reset_layout()
        for feature in self.features:
            feature.tab_wanted.connect(self.drawer.open)
        self.data.decided.clicked.connect(lambda: self.drawer.open(PREPARATION_TAB))
        workspace.player.changed.connect(self._arrange)
        self.presenter.parameters.toggled.connect(self._arrange)
        self.presenter.parameters.clicked.connect(lambda: self.stage.canvas.setFocus())
        self.presenter.choice.activated.connect(lambda: self.stage.canvas.setFocus())
        workspace.document.opened.connect(self._forget_comparison)
        workspace.document.opened.connect(lambda: QTimer.singleShot(0, self, self._fit_column_list))

    def _tabs(self) -> dict[str, Callable[[], QWidget]]:
        workspace = self._workspace
        return {
            TABLE_TAB: lambda: TableTab(workspace),
            PREPARATION_TAB: lambda: DecisionsTab(self.data.decisions, self.data.change),
            term("Steps"): lambda: StepsTab(workspace, self.exporting.steps),
            **{title: build for each in self.features for title, build in each.tabs.items()},
        }

    def reset_layout(self) -> None:
        self.drawer.close_page()
        self.left.setSizes([310, 340])
        self._whole.setSizes([_LEFT_WIDTH, 1280 - _LEFT_WIDTH])
        self._top.setSizes([1280 - _LEFT_WIDTH - _RIGHT_WIDTH, _RIGHT_WIDTH])

    @property
    def view(self) -> dict[str, Any]:
        """What a project file keeps of the window."""
        stage, panes = self.stage, self.comparison.settings if self.comparison else []
        return {
            "axes": list(stage.axes.plotted),
            "range": stage.canvas.chosen_range,
            "snap": stage.toolbox.snap,
            "tab": self.drawer.code,
            "settings": list(map(settings_entry, tried_settings(self._workspace.session).values())),
            "comparison": list(map(settings_entry, panes)),
        }

    def show_view(self, view: Mapping[str, Any]) -> None:
        """A file may hold anything here, so what does not fit is passed over."""
        stage = self.stage
        match view.get("axes"):
            case [] | [str()] | [str(), str()] as axes:
                stage.axes.plot(tuple(axes))
        match view.get("range"):
            case [[float(a), float(b)], [float(c), float(d)]] if 0 < min(b - a, d - c) < 1e200:
                stage.canvas.set_range([[a, b], [c, d]])
        stage.toolbox.set_snap(view.get("snap") is True)
        self.drawer.open_code(view.get("tab"))
        self._workspace.document.recall(read_settings(view.get("settings")))
        panes = read_settings(view.get("comparison"))
        if panes := [each for each in panes if each.name in algorithms.CLUSTERING]:
            self._show_comparison(panes)

    def compare_algorithms(self) -> None:
        """With the panes as they were left, unless something else has been chosen since."""
        self.end_comparing()
        chosen, panes = self._last_comparison
        resumable = chosen == self._chosen() and len({pane.name for pane in panes}) > 1
        self._compare(panes if resumable else other_algorithms(self._workspace.session))

    def compare_settings(self) -> None:
        self._compare(other_settings(self._workspace.session))

    def end_comparing(self) -> None:
        if self.comparison is not None:
            self._last_comparison = self._chosen(), self.comparison.settings
            self._close_comparison()
            self._workspace.document.comparison_changed.emit()

    def back(self) -> None:
        """Out of the steps, or else out of the comparison."""
        if self._workspace.player.engaged:
            self._workspace.player.leave()
        else:
            self.end_comparing()

    def present(self, presenting: bool) -> None:
        self.presenting = presenting
        magnification = _PRESENTATION_SCALE if presenting else 1.0
        self.stage.set_magnification(magnification)
        for pane in self.comparison.panes if self.comparison else ():
            pane.set_magnification(magnification)
        self.steps.set_magnification(magnification**0.75)
        self.side.setMinimumWidth(350 if presenting else 220)
        self._arrange()
        if not presenting:
            self._top.setSizes([self._top.width() - _RIGHT_WIDTH, _RIGHT_WIDTH])
        self.stage.canvas.setFocus()

    def _fit_column_list(self) -> None:
        """A short list of columns leaves the room to the parameters."""
        listed = self.data.columns
        rows = min(len(self._workspace.document.table.columns), _LISTED_COLUMNS)
        wanted = (
            (rows + 2) * max(listed.sizeHintForRow(0), 14) + self.data.height() - listed.height()
        )
        self.left.setSizes([wanted, self.left.height() - wanted])

    def _chosen(self) -> tuple[object, ...]:
        choices = self._workspace.document.choices
        return choices.preparation, choices.algorithm, choices.stated

    def _forget_comparison(self) -> None:
        self._last_comparison = (), []
        self._close_comparison()

    def _close_comparison(self) -> None:
        comparison, self.comparison = self.comparison, None
        if comparison is not None:
            for worker in comparison.findChildren(Worker):
                worker.cancel()
            self.stage.views.setCurrentWidget(self.stage.canvas)
            discard(comparison)
            self.stage.canvas.setFocus()
            self._arrange()

    def _compare(self, panes: list[Settings]) -> None:
        self._show_comparison(panes)
        self._workspace.document.comparison_changed.emit()

    def _show_comparison(self, panes: list[Settings]) -> None:
        self._close_comparison()
        self._workspace.player.leave()
        self.comparison = Comparison(self._workspace, self.stage, panes)
        self.comparison.ended.connect(self.end_comparing)
        self.stage.views.addWidget(self.comparison)
        self._arrange()

    def _arrange(self) -> None:
        """A comparison waits out of sight while one run is stepped through."""
        stepping = self._workspace.player.engaged
        comparison = None if stepping else self.comparison
        comparing = comparison is not None
        if comparison is not None:
            comparison.resume()
        view = comparison or self.stage.canvas
        if view is not self.stage.views.currentWidget():
            self.stage.views.setCurrentWidget(view)
            (view.findChild(Canvas) or view).setFocus()
        self.steps.leave.setText(
            tr("Back to the Comparison") if self.comparison else tr("Back to the Result")
        )
        self.presenter.setVisible(self.presenting and not comparing)
        self.presenter.refresh()
        many_columns = len(self._workspace.document.preparation.columns) > 2
        self.stage.axes.setVisible(many_columns or not self.presenting)
        self.data.setVisible(not self.presenting)
        self.side.setCurrentWidget(self.steps if stepping else self.result)
        self.side.setVisible(not comparing and (stepping or not self.presenting))
        asked = self.presenter.parameters.isChecked()
        self.left.setVisible(not comparing and (asked or not self.presenting))
        self.drawer.setVisible(not self.presenting)
        self.stage.playback.setVisible(not comparing)
        self.stage.redraw()
