"""What was decided about the table, each with a button that takes it back."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QScrollArea

from clusterapp.gui.disposal import discard
from clusterapp.gui.parts.widgets import STRETCH, Text, column, debounce, panel
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.document import Document
from clusterapp.messages import term, tr
from clusterapp.project.summary import preparation_list
from clusterapp.tables.decisions import Decision
from clusterapp.tables.prepared import Prepared

PREPARATION_TAB = term("Preparation")


class CurrentDecisions(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self.listed: list[Decision] = []
        self._listing: Computation[Prepared, list[Decision]] = Computation(self, "", self._take)
        debounce(self, self._refresh, document.data_changed, document.gesture_ended)

    @property
    def is_current(self) -> bool:
        return self._listing.key is self._document.prepared and not self._listing.busy

    def _refresh(self) -> None:
        if (prepared := self._document.prepared) is None:
            self._listing.cancel()
            self._take([Decision(self._document.obstacle)])
        elif not self._document.in_gesture:
            self._listing.request(prepared, lambda: preparation_list(prepared))

    def _take(self, listed: list[Decision]) -> None:
        if listed != self.listed:
            self.listed = listed
            self.changed.emit()


class DecisionsTab(QScrollArea):
    def __init__(self, decisions: CurrentDecisions, change: Callable[..., None]) -> None:
        super().__init__(widgetResizable=True)
        self._decisions, self._change = decisions, change
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName(tr("What was decided about the table"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        decisions.changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        grid.setVerticalSpacing(3)
        grid.setHorizontalSpacing(10)
        for line, decision in enumerate(self._decisions.listed):
            grid.addWidget(Text(decision.text), line, 1)
            if decision.undo:
                button = QPushButton(decision.action)
                button.setAccessibleDescription(decision.text)
                button.clicked.connect(partial(self._undo, decision))
                grid.addWidget(button, line, 0)
        if (old := self.takeWidget()) is not None:
            discard(old)
        self.setWidget(panel(column(grid, STRETCH, margin=8)))

    def _undo(self, decision: Decision, *_: object) -> None:
        if self._decisions.is_current:
            self.setFocus()  # The button is about to go.
            self._change(**decision.undo)
