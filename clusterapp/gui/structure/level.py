"""What the tree and the curve share: a level to drag, which sets a parameter."""

from collections.abc import Callable, Hashable
from contextlib import ExitStack, suppress
from typing import Generic, TypeVar

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QMouseEvent, QPalette, QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from clusterapp import algorithms
from clusterapp.engine.algorithm import Algorithm
from clusterapp.errors import ParameterError
from clusterapp.gui.insight.chart import Chart, ink
from clusterapp.gui.parts.plots import pg
from clusterapp.gui.parts.result_tab import Notice
from clusterapp.gui.parts.widgets import Line, column, debounce, panel, row
from clusterapp.gui.state.computation import Computation, Outcome
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.runs import Run

Value = TypeVar("Value")

_GRIP_PIXELS, _DRAG_PIXELS = 7, 4


class LevelChart(Chart):
    dragged = Signal(float)
    released = Signal()
    stepped = Signal(int)
    """Up or down, by a key."""
    clicked = Signal(QPointF)
    """With no drag, in the chart's coordinates."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setAccessibleDescription(tr("The up and down arrow keys move the dashed line."))
        self.viewport().setMouseTracking(True)
        self._line = pg.InfiniteLine(angle=0)
        self._label = pg.InfLineLabel(self._line, "", position=0.005, anchors=[(0, 1), (0, 1)])
        self._line.setZValue(10)
        self.addItem(self._line, ignoreBounds=True)
        self._pressed: QPointF | None = None
        self.dragging = False

    def show_level(self, level: float | None, text: str) -> None:
        """While it is dragged, the line stays under the pointer."""
        accent = ink(QPalette.ColorRole.Link)
        self._line.setVisible(level is not None)
        self._line.setPen(pg.mkPen(accent, width=2, style=Qt.PenStyle.DashLine))
        if not self.dragging:
            self._line.setPos(level or 0)
        self._label.setColor(accent)
        self._label.fill = pg.mkBrush(ink(QPalette.ColorRole.Base))
        self._label.setText(text)

    def pixel_of(self, x: float, y: float) -> QPointF:
        return QPointF(self.mapFromScene(self.box.mapViewToScene(QPointF(x, y))))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position() if event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        near = (
            self._line.isVisible()
            and abs(self.pixel_of(0, self._line.value()).y() - at.y()) < _GRIP_PIXELS
        )
        if self._pressed is not None and abs(at.y() - self._pressed.y()) >= _DRAG_PIXELS:
            self.dragging = True
        shapes = Qt.CursorShape
        self.viewport().setCursor(
            shapes.SizeVerCursor if near or self.dragging else shapes.PointingHandCursor
        )
        if self.dragging:
            level = min(max(self.point_at(at.toPoint()).y(), 0.0), self.box.viewRange()[1][1])
            self._line.setPos(level)
            self.dragged.emit(level)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and not self.dragging:
            self.clicked.emit(self.point_at(event.position().toPoint()))
        self.let_go()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.let_go()

    def let_go(self) -> None:
        dragged, self.dragging, self._pressed = self.dragging, False, None
        if dragged:
            self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Down: -1, Qt.Key.Key_Up: 1}.get(Qt.Key(event.key())):
            self.stepped.emit(step)
        else:
            event.ignore()


class LevelTab(QWidget, Generic[Value]):
    """Unlike a `ResultTab`, it stays up while its own level makes the run on show stale."""

    def __init__(self, workspace: Workspace, chart: LevelChart, doing: str) -> None:
        super().__init__()
        self.workspace, self.chart = workspace, chart
        self.computation: Computation[Hashable, Value] = Computation(
            self, doing, lambda _: self.refresh(), lambda _: self.refresh()
        )
        self.run: Run | None = None
        self.notice, self.remark = Notice(), Line(muted=True)
        self.controls = row((self.remark, 1))
        self._body = panel(column((chart, 1), self.controls, margin=4, spacing=2))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.notice)
        self._pages.addWidget(self._body)
        self._gesture = ExitStack()
        chart.dragged.connect(self._dragged)
        chart.released.connect(self._released)
        chart.stepped.connect(self.step)
        document, session = workspace.document, workspace.session
        signals = session.current_changed, session.settings_changed, session.state_changed
        debounce(
            self,
            self.refresh,
            *signals,
            document.gesture_ended,
            document.selection_changed,
            wait=15,
        )
        document.opened.connect(self.computation.cancel)
        self.computation.stopped.connect(self.refresh)

    def offered_by(self, algorithm: Algorithm) -> bool:
        raise NotImplementedError

    def lacking(self, titles: str) -> str:
        """What to say under any other algorithm."""
        raise NotImplementedError

    def job(self, run: Run) -> tuple[Hashable, Callable[[], Value]] | None:
        """What the chart depends on, and what works it out in another thread."""
        raise NotImplementedError

    def present(self, run: Run, value: Value) -> None:
        raise NotImplementedError

    def values_at(self, level: float) -> dict[str, float]:
        raise NotImplementedError

    def step(self, up: int) -> None:
        raise NotImplementedError

    def state(self, values: dict[str, float] | dict[str, None]) -> None:
        if self.run is not None and self.run.settings.name == self.workspace.settings.name:
            with suppress(ParameterError):
                self.workspace.set_parameters(values)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.chart.let_go()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        session, computation = self.workspace.session, self.computation
        run, algorithm = session.run, session.settings.algorithm
        fresh = run and run.settings.name == algorithm.name and (session.busy or not session.stale)
        if not self.offered_by(algorithm):
            able = [each for each in algorithms.catalogue() if self.offered_by(each)]
            text = self.lacking(", ".join(each.title for each in able))
            offer = tr("Run {algorithm}", algorithm=able[-1].title)
            self._tell(text, offer, lambda: self._switch(able[-1].name))
        elif run is None or not (fresh or self.chart.dragging) or (job := self.job(run)) is None:
            idle = session.can_run and not session.busy
            text = (
                tr("Waiting for the result…") if session.busy else tr("There is no current result.")
            )
            self._tell(str(session.error or text), tr("Run") if idle else "", session.request_run)
        elif computation.key != job[0]:
            if not self.workspace.document.in_gesture or session.live:
                computation.request(*job)
        elif computation.value is not None:
            self.run = run
            self.present(run, computation.value)
            self._pages.setCurrentWidget(self._body)
        elif computation.outcome is not Outcome.NONE:
            self._tell(str(computation.error or tr("Stopped.")), tr("Compute Again"), self._again)

    def _tell(self, text: str, offer: str, act: Callable[[], object]) -> None:
        self.run = None
        self.notice.say(text, offer, act)
        self._pages.setCurrentWidget(self.notice)

    def _again(self) -> None:
        self.computation.cancel()
        self.refresh()

    def _switch(self, name: str) -> None:
        self.workspace.document.set_algorithm(name)
        self.workspace.session.ensure_current()

    def _dragged(self, level: float) -> None:
        if self.run is not None:
            if not self.workspace.document.in_gesture:
                self._gesture.enter_context(self.workspace.document.gesture(tr("Drag the level")))
            self.state(self.values_at(level))

    def _released(self) -> None:
        self._gesture.close()
        self.workspace.session.ensure_current()
        self.refresh()
