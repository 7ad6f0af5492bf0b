"""Every step of the run as a row. Choosing a row shows that step."""

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from clusterapp.engine.trace import Trace
from clusterapp.gui.parts.grid import Cell, Grid
from clusterapp.gui.parts.widgets import Line, column, row
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import shown, tr, trn
from clusterapp.wording import number

_MOST_FACTS = 60


class StepsTab(QWidget):
    def __init__(self, workspace: Workspace, export: QAction) -> None:
        super().__init__()
        self._player = workspace.player
        self._trace: Trace | None = None
        self.grid = Grid(tr("Steps"), widest=560)
        self.message = Line(muted=True)
        self.start = QPushButton(tr("Step Through the Run"))
        self.start.clicked.connect(self._player.rewind)
        self.export = QPushButton(tr("Export Steps…"))
        self.export.clicked.connect(export.trigger)
        export.enabledChanged.connect(self.export.setEnabled)
        self.export.setEnabled(export.isEnabled())
        tools = row(self.start, (self.message, 1), self.export)
        self.setLayout(column(tools, (self.grid, 1), margin=4, spacing=3))
        self.grid.selectionModel().currentRowChanged.connect(self._chosen)
        self._player.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self._player.engaged:
            self._player.to_end()
        self._refresh()

    def _chosen(self) -> None:
        index = self.grid.currentIndex().row()
        if index not in (-1, self._player.index):
            self._player.scrub(index)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        trace = self._player.trace
        self.start.setVisible(not self._player.engaged)
        self.message.show_text(
            "" if trace is None else trn("{n:,} step", "{n:,} steps", len(trace))
        )
        if trace is not self._trace:
            self._trace = trace
            self._fill(trace or Trace())
        if trace is not None and self.grid.currentIndex().row() != self._player.index:
            self.grid.selectRow(self._player.index)

    def _fill(self, trace: Trace) -> None:
        names = (name for index in range(len(trace)) for name in trace.outline(index).facts)
        facts = list(dict.fromkeys(names))[:_MOST_FACTS]

        def cell(index: int, place: int) -> Cell:
            step = trace.outline(index)
            if place < 2:
                return Cell(step.caption if place else str(index + 1), is_number=not place)
            fact = step.facts.get(facts[place - 2], "")
            return (
                Cell(shown(fact)) if isinstance(fact, str) else Cell(number(fact), is_number=True)
            )

        self.grid.fill([tr("Step"), tr("What happened"), *map(shown, facts)], len(trace), cell)
