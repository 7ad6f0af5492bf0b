"""A view of the current run that is computed in the background, and only while it is seen."""

from collections.abc import Callable
from typing import Generic, TypeVar, cast

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QStackedLayout, QWidget

from clusterapp.engine.result import Result
from clusterapp.gui.parts.grid import Grid
from clusterapp.gui.parts.theme import Tone
from clusterapp.gui.parts.widgets import STRETCH, Text, column, debounce, row
from clusterapp.gui.state.computation import Computation, Outcome
from clusterapp.gui.state.session import Staleness
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.runs import Run

Value = TypeVar("Value")

_GRACE_MILLISECONDS = 300
_NO_CURRENT_RESULT = {
    Staleness.NONE: tr("No result yet."),
    Staleness.DATA: tr("The result is stale: the data has changed."),
    Staleness.SETTINGS: tr("The result is stale: the settings have changed."),
}


class Notice(QWidget):
    """A sentence in place of a view, with the one thing to do about it."""

    def __init__(self) -> None:
        super().__init__()
        self.words = Text(muted=True)
        self.words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = QPushButton()
        self._act: Callable[[], object] | None = None
        self.button.clicked.connect(lambda: self._act and self._act())
        middle = row(STRETCH, self.button, STRETCH)
        self.setLayout(column(STRETCH, self.words, middle, STRETCH, margin=8, spacing=8))

    def say(
        self,
        text: str,
        offer: str = "",
        act: Callable[[], object] | None = None,
        tone: Tone | None = None,
    ) -> None:
        self.words.say(text, tone)
        self.button.setText(offer)
        self.button.setVisible(bool(offer))
        self._act = act


class ResultTab(QWidget, Generic[Value]):
    """A subclass lays out `body`, and defines `job` and `present`. Views may be nested.

    Whenever there is no value for the current run, `notice` says why in place of `body`.
    """

    def __init__(self, workspace: Workspace, doing: str) -> None:
        """`doing` names the work in the status bar, as in "Finding anomalies"."""
        super().__init__()
        self.workspace = workspace
        self.computation: Computation[Result, Value] = Computation(
            self, doing, lambda _: self.refresh(), lambda _: self.refresh()
        )
        self.body, self.notice = QWidget(), Notice()
        self.run: Run | None = None
        """The run that `body` shows; None while it shows nothing current."""
        self.value: Value | None = None
        self.controls = row()
        """Above `body`, and there even while `notice` is."""
        self._pages = QStackedLayout()
        self.setLayout(column(self.controls, (self._pages, 1), spacing=4))
        self._pages.addWidget(self.notice)
        self._pages.addWidget(self.body)
        # Most values arrive at once, and a notice in between would only flicker.
        self._grace = QTimer(self, singleShot=True, interval=_GRACE_MILLISECONDS)
        self._grace.timeout.connect(lambda: self._pages.setCurrentWidget(self.notice))
        self.computation.stopped.connect(self.refresh)
        document, session = workspace.document, workspace.session
        signals = session.current_changed, session.state_changed, session.can_run_changed
        debounce(self, self.refresh, *signals, document.gesture_ended, wait=20)
        document.opened.connect(self._release)
        debounce(self, self._mark, document.selection_changed, wait=20)

    def offer(self, run: Run) -> None:
        """Fit `controls` to `run`. Called often, before all that follows."""

    def obstacle(self, run: Run) -> str:
        """Why this view has nothing to show for `run`, and what to do; empty if it has."""
        return ""

    def job(self, run: Run) -> Callable[[], Value]:
        """Read the controls here. What is returned runs in another thread."""
        raise NotImplementedError

    def present(self, run: Run, value: Value) -> None:
        """Fill `body`. Called again, with the same value, when names or colours change."""
        raise NotImplementedError

    def show_selection(self, run: Run, value: Value) -> None:
        """Mark the document's selection. Called after `present`, and when it changes."""

    def recompute(self) -> None:
        """Ask for the value again, as after a change of the view's own controls."""
        self.forget()
        self.refresh()

    def forget(self) -> None:
        """Drop the value, as `offer` must if it changes what is asked for."""
        self.computation.cancel()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        run, computation = self.workspace.session.current, self.computation
        if run is None:
            # A finished value is kept, since an undo may make its run current again.
            if computation.outcome is not Outcome.DONE:
                self.forget()
            self._explain_absence()
            return
        if run.result is not computation.key:
            self.forget()
        self.offer(run)
        if obstacle := self.obstacle(run):
            self._tell(obstacle)
        elif computation.outcome is Outcome.FAILED:
            self._tell(str(computation.error), tone="bad")
        elif computation.outcome is Outcome.DONE:
            self._display(run, cast(Value, computation.value))
        elif self.workspace.document.in_gesture:
            self._tell(tr("This is updated when you let go."), passing=True)
        elif computation.outcome is Outcome.STOPPED:
            self._tell(tr("Stopped."), tr("Compute Again"), self.recompute)
        else:
            if not computation.busy:
                computation.request(run.result, self.job(run))
            self._tell(f"{computation.title}…", tr("Stop"), computation.stop, passing=True)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        if self.run is None:
            self._pages.setCurrentWidget(self.notice)
        self._mark()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.computation.busy and not event.spontaneous():
            self.forget()

    def _release(self) -> None:
        """A hidden view must not keep the last table in memory."""
        self.forget()
        self._tell(tr("No result yet."))
        for grid in self.body.findChildren(Grid):
            grid.empty()

    def _explain_absence(self) -> None:
        session = self.workspace.session
        if session.busy:
            self._tell(tr("Waiting for the result…"), passing=True)
        elif reason := self.workspace.document.obstacle or session.error:
            self._tell(str(reason))
        else:
            offer = tr("Run") if session.can_run else ""
            self._tell(_NO_CURRENT_RESULT[session.staleness], offer, session.request_run)

    def _tell(
        self,
        text: str,
        offer: str = "",
        act: Callable[[], object] | None = None,
        tone: Tone | None = None,
        passing: bool = False,
    ) -> None:
        self.run = self.value = None
        self.notice.say(text, offer, act, tone)
        if not passing:
            self._pages.setCurrentWidget(self.notice)
        elif not self._grace.isActive():
            self._grace.start()

    def _display(self, run: Run, value: Value) -> None:
        self._grace.stop()
        if run is not self.run or value is not self.value:
            self.run, self.value = run, value
            self.present(run, value)
            self._pages.setCurrentWidget(self.body)
            self._mark()

    def _mark(self) -> None:
        if self.isVisible() and self.run is not None and self.value is not None:
            self.show_selection(self.run, self.value)
