"""Keeps a result for what the document holds: runs, Live, staleness and the history."""

from collections import deque
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import compress
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from clusterapp.activity import report
from clusterapp.engine.result import Result
from clusterapp.engine.runner import cuts_again
from clusterapp.engine.steps import Step
from clusterapp.errors import InputError
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.document import Document
from clusterapp.gui.state.relabel import Relabel
from clusterapp.gui.state.run_limits import append_within_limits
from clusterapp.gui.state.suggestions import Suggestions
from clusterapp.messages import tr
from clusterapp.project.identity import restyled
from clusterapp.project.runs import Run, Settings, execute
from clusterapp.project.summary import original_means, typical_values
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.prepared import Prepared
from clusterapp.tables.table import Table

_LIVE_ROWS = 20_000
_LIVE_CELLS = 250_000
_FRAME_MILLISECONDS = 40
_FIRST_LOOK_MILLISECONDS = 150


def is_quick(prepared: Prepared | None) -> bool:
    """Whether runs on these points can keep up with a drag."""
    if prepared is None:
        return True
    rows, columns = len(prepared.points), len(prepared.space.columns)
    # The levels of categories are cheap, up to a point: their runs end in few iterations.
    return rows <= _LIVE_ROWS and max(rows * columns, prepared.points.size / 4) <= _LIVE_CELLS


class State(Enum):
    IDLE = auto()
    UPDATING = auto()
    """Live is making a run, or waiting for the suggested values that it needs."""
    REQUESTED = auto()
    """The same, for a run that the user asked for. The history keeps such a run."""
    STOPPED = auto()
    """Nothing runs until the input changes or the user asks."""
    FAILED = auto()
    """As `STOPPED`, and `Session.error` says why."""


class Staleness(Enum):
    """What has changed since the run on show was made."""

    NONE = auto()
    DATA = auto()
    SETTINGS = auto()


@dataclass(frozen=True)
class _Inputs:
    """Equal for runs that give the same result. An undo prepares the same points anew."""

    table: Table
    preparation: Preparation
    settings: Settings
    prepared: Prepared = field(compare=False)

    @classmethod
    def of(cls, prepared: Prepared, settings: Settings) -> "_Inputs":
        return cls(prepared.table, prepared.preparation, settings, prepared)


class Session(QObject):
    """Each signal comes only after a change of what it names, when all else is up to date."""

    run_changed = Signal()
    """Another run is on show, its names or colours changed, or the history did."""
    current_changed = Signal()
    """`run_changed`, or a change of `staleness`: all that `current` depends on."""
    settings_changed = Signal()
    """Unlike the document's, it also comes when suggested values arrive."""
    state_changed = Signal()
    """`state`, and with it `busy` and `error`."""
    can_run_changed = Signal()
    live_changed = Signal()
    frame_changed = Signal()

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self.document = document
        self.suggestions = Suggestions(self, document)
        self.state = State.IDLE
        self.error: InputError | None = None
        self.live = True
        self.runs: list[Run] = []
        self.run: Run | None = None
        """The run on show, which may be stale. Export `current` instead."""
        self.frame: Step | None = None
        """How far the run in progress has come."""
        self._form_valid = True
        self._provisional: Result | None = None
        """Live's last result, which the next may replace in the history."""
        self._clustering: Computation[_Inputs, Run] = Computation(
            self, tr("Clustering"), self._finished, self._failed, interim=True
        )
        self._announced = self._observed()
        self._frames: deque[Step] = deque(maxlen=1)
        self._clock = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._clock.timeout.connect(self._take_frame)
        # The first painting of a large table should not share the processor with a search.
        self._first_look = QTimer(self, singleShot=True, interval=_FIRST_LOOK_MILLISECONDS)
        self._first_look.setObjectName("debounce")
        self._first_look.timeout.connect(self._gesture_ended)
        document.opened.connect(self._reset)
        document.data_changed.connect(self._input_changed)
        document.settings_changed.connect(self._input_changed)
        document.gesture_ended.connect(self._gesture_ended)
        self.suggestions.changed.connect(self._advance)
        self.suggestions.search.stopped.connect(self._stopped)
        self._clustering.stopped.connect(self._stopped)
        self._clustering.busy_changed.connect(self._reset_frames)

    @property
    def settings(self) -> Settings:
        """What the form shows and the next run uses."""
        return self.suggestions.settings

    @property
    def busy(self) -> bool:
        return self.state in (State.UPDATING, State.REQUESTED)

    @property
    def source(self) -> Prepared | None:
        """The points of the run in progress."""
        inputs = self._clustering.key
        return inputs.prepared if inputs and self._clustering.busy else None

    @property
    def can_run(self) -> bool:
        return self.document.prepared is not None and self._form_valid

    @property
    def staleness(self) -> Staleness:
        if self.run is None:
            return Staleness.NONE
        if not _same_points(self.run.prepared, self.document.prepared):
            return Staleness.DATA
        if self.run.settings != self.settings or not self._form_valid:
            return Staleness.SETTINGS
        return Staleness.NONE

    @property
    def stale(self) -> bool:
        return self.staleness is not Staleness.NONE

    @property
    def catching_up(self) -> bool:
        """Live is about to replace the run on show, so views need not call it stale."""
        return self.busy and (self.live or self._only_cuts())

    @property
    def current(self) -> Run | None:
        """The run on show, if it matches the data and the form."""
        return None if self.stale else self.run

    def request_run(self) -> None:
        if self.can_run:
            self._enter(State.REQUESTED)
            self.suggestions.seek()
            self._advance()

    def ensure_current(self) -> None:
        """Run, unless the run on show is current."""
        if self.current is None:
            self.request_run()

    def stop(self) -> None:
        self.suggestions.search.stop()
        self._clustering.stop()

    def suggest_again(self) -> None:
        self.suggestions.forget()
        self._input_changed()

    def set_live(self, live: bool) -> None:
        self.live = live
        self._advance()

    def set_form_valid(self, valid: bool) -> None:
        if valid != self._form_valid:
            self._form_valid = valid
            self._advance()

    def adopt(self, runs: tuple[Run, ...], shown: Run | None) -> None:
        """Take over the history of a project that has just been opened."""
        self.runs, self._provisional = list(runs), None
        self.live = is_quick(self.document.prepared)
        self._show(shown)
        self._advance()

    def restore(self, run: Run) -> None:
        """Show `run`, from the history or from elsewhere, with its table and settings."""
        if self.busy:
            self._enter(State.IDLE)
        if run not in self.runs:
            run = self._remember(restyled(run, self.run))
        self.run, self._provisional = run, None
        self.document.restore(run)
        self._show(run)

    def forget_other_runs(self) -> None:
        self.runs = [run for run in self.runs if run is self.current]
        self.document.set_modified()
        self._show(self.current)

    def revise(self, **looks: Any) -> None:
        """Give the run on show other `names` or `colors`."""
        if self.run is not None:
            revised = replace(self.run, **looks)
            self.runs = [revised if each is self.run else each for each in self.runs]
            self.document.set_modified()
            self._show(revised)

    def rename(self, cluster: int, name: str) -> None:
        self.document.history.push(
            Relabel(self, tr("Rename cluster"), "names", cluster, name.strip())
        )

    def recolor(self, cluster: int, color: str) -> None:
        self.document.history.push(Relabel(self, tr("Colour cluster"), "colors", cluster, color))

    def _reset(self) -> None:
        self._enter(State.IDLE)
        self.suggestions.forget()
        self.runs, self._provisional = [], None
        # Off until `adopt`, or it would repeat a run that the project already holds.
        self.live = False
        if not is_quick(self.document.prepared):
            self._first_look.start()
        self._show(None)

    def _input_changed(self) -> None:
        if not self.busy:
            self._enter(State.IDLE)
        if not self._first_look.isActive():
            self.suggestions.seek()
        self._advance()

    def _gesture_ended(self) -> None:
        if self.state is not State.STOPPED:
            self.suggestions.seek()
            self._advance()

    def _advance(self) -> None:
        """Start, keep or drop the run in progress, to suit the input as it now is."""
        prepared, settings = self.document.prepared, self.settings
        inputs = None if prepared is None else _Inputs.of(prepared, settings)
        self._enter(self._next_state(inputs), self.suggestions.search.error or self.error)
        if inputs is not None and self.busy and not settings.parameters.missing:
            self._start(inputs)
        else:
            self._clustering.cancel()
        self._announce()

    def _next_state(self, inputs: _Inputs | None) -> State:
        search, running = self.suggestions.search, self._clustering.busy
        if search.error:
            return State.FAILED
        if self.state in (State.STOPPED, State.FAILED):
            return self.state
        if inputs is None or not self._form_valid:
            return State.IDLE
        suggesting = bool(inputs.settings.parameters.missing)
        if suggesting and not search.busy:
            return State.IDLE
        if running and inputs == self._clustering.key:
            return self.state
        # A request waits for suggested values, but is dropped once its run has been overtaken.
        if self.state is State.REQUESTED and (suggesting or not running):
            return State.REQUESTED
        opening = self.run is None and self.document.choices.automatic
        follows = self.current is None and (self.live or opening or self._only_cuts())
        return State.UPDATING if follows else State.IDLE

    def _only_cuts(self) -> bool:
        """Whether the form asks only for another cut of the tree on show, which is no new run."""
        run, settings = self.run, self.settings
        if run is None or not _same_points(run.prepared, self.document.prepared):
            return False
        return cuts_again(settings.algorithm, settings.parameters, run.result)

    def _enter(self, state: State, error: InputError | None = None) -> None:
        self.state, self.error = state, error if state is State.FAILED else None
        if not self.busy:
            self._clustering.cancel()

    def _start(self, inputs: _Inputs) -> None:
        if inputs == self._clustering.key:
            return
        prepared, previous = inputs.prepared, self.run
        earlier = previous.result if previous and self._only_cuts() else None
        frames = self._frames = deque(maxlen=1)
        dragging = self.document.in_gesture and is_quick(prepared)

        def watch(step: Step) -> None:
            report(step.progress)
            if not dragging:
                frames.append(step)

        def cluster() -> Run:
            run = restyled(execute(prepared, inputs.settings, watch, earlier), previous)
            typical_values(run, original_means(run))  # Here, and not in the window's thread.
            return run

        self._clustering.request(inputs, cluster)

    def _finished(self, run: Run) -> None:
        final = not self._clustering.busy
        requested = final and self.state is State.REQUESTED
        if final:
            self._enter(State.IDLE)
        last = self.runs[-1] if self.runs else None
        # A drag passes through many runs, and the history wants only where it ended.
        if last is not None and last.result is self._provisional:
            edited = last.prepared.table is not run.prepared.table
            inherited = len(last.names) <= len(run.names) and len(last.colors) <= len(run.colors)
            if (edited or self.document.in_gesture) and inherited:
                self.runs.pop()
        kept = self._remember(run)
        self._provisional = run.result if kept is run and not requested else None
        if requested:
            self.document.set_modified()
        self._show(kept)

    def _remember(self, run: Run) -> Run:
        """Add `run` to the history, or return its twin from there."""
        for twin in self.runs:
            same = _same_points(twin.prepared, run.prepared) and twin.settings == run.settings
            if same and not twin.carried_over:
                return twin
        append_within_limits(self.runs, run)
        return run

    def _failed(self, error: InputError) -> None:
        self._enter(State.FAILED, error)
        self._announce()

    def _stopped(self) -> None:
        self._enter(State.STOPPED)
        self._announce()

    def _show(self, run: Run | None) -> None:
        self.run, self.frame = run, None
        self.run_changed.emit()
        self._announce(run_changed=True)

    def _observed(self) -> tuple[object, ...]:
        return self.staleness, self.settings, (self.state, self.error), self.can_run, self.live

    def _announce(self, run_changed: bool = False) -> None:
        before, self._announced = self._announced, self._observed()
        changed = [old != new for old, new in zip(before, self._announced, strict=True)]
        changed[0] |= run_changed
        signals = (
            self.current_changed,
            self.settings_changed,
            self.state_changed,
            self.can_run_changed,
            self.live_changed,
        )
        for signal in compress(signals, changed):
            signal.emit()

    def _reset_frames(self) -> None:
        if self._clustering.busy:
            self._clock.start()
        else:
            self._clock.stop()
        if self.frame is not None:
            self.frame = None
            self.frame_changed.emit()

    def _take_frame(self) -> None:
        if self._frames:
            self.frame = self._frames.pop()
            self.frame_changed.emit()


def _same_points(one: Prepared, other: Prepared | None) -> bool:
    return other is not None and one.table is other.table and one.preparation == other.preparation
