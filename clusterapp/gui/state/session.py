"""Keeps a result for what the document holds: runs, Live, staleness and the history."""

from collections import deque
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from clusterapp.activity import report
from clusterapp.engine.steps import Step
from clusterapp.errors import InputError
from clusterapp.gui.state.document import Document
from clusterapp.gui.state.relabel import Relabel
from clusterapp.gui.state.suggestions import Suggestions
from clusterapp.gui.state.worker import Worker
from clusterapp.project.identity import restyled
from clusterapp.project.runs import Run, Settings, execute
from clusterapp.tables.preparation import Prepared

_LIVE_ROWS = 20_000
_LIVE_CELLS = 250_000
_FRAME_MILLISECONDS = 40
_FIRST_LOOK_MILLISECONDS = 150
_MOST_RUNS = 50
_HISTORY_BYTES = 300 * 2**20


def is_quick(prepared: Prepared | None) -> bool:
    """Whether runs on these points can keep up with a drag."""
    if prepared is None:
        return True
    return len(prepared.points) <= _LIVE_ROWS and prepared.points.size <= _LIVE_CELLS


class Session(QObject):
    run_changed = Signal()
    """Another run is on show, or its names or colours changed."""
    state_changed = Signal()
    """Any of: the settings, the run, staleness, being busy, the error, Live."""
    frame_changed = Signal()

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self.document = document
        self.suggestions = Suggestions(self, document)
        self.worker = Worker(self, "Clustering")
        self.runs: list[Run] = []
        self.run: Run | None = None
        """The run on show, which may be stale. Export `current` instead."""
        self.frame: Step | None = None
        """How far the run in progress has come."""
        self.error: InputError | None = None
        self.live = True
        self.was_stopped = False
        self._form_valid = True
        self._requested = False
        self._passing = False
        self._underway: tuple[Prepared, Settings] | None = None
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
        for worker in (self.worker, self.suggestions.worker):
            worker.busy_changed.connect(self._busy_changed)
            worker.stopped.connect(self._stopped)

    @property
    def settings(self) -> Settings:
        """What the form shows and the next run uses."""
        return self.suggestions.settings

    @property
    def busy(self) -> bool:
        return self.worker.busy or (self.suggestions.worker.busy and (self.live or self._requested))

    @property
    def source(self) -> Prepared | None:
        """The points of the run in progress."""
        return self._underway[0] if self._underway else None

    @property
    def can_run(self) -> bool:
        return self.document.prepared is not None and self._form_valid

    @property
    def staleness(self) -> str:
        """What has changed since the run on show; empty if nothing has."""
        if self.run is None:
            return ""
        if not _same_points(self.run.prepared, self.document.prepared):
            return "the data has changed"
        if self.run.settings != self.settings or not self._form_valid:
            return "the settings have changed"
        return ""

    @property
    def current(self) -> Run | None:
        """The run on show, if it matches the data and the form."""
        return None if self.staleness else self.run

    def request_run(self) -> None:
        if self.can_run:
            self._requested = True
            self.error, self.was_stopped = None, False
            self.suggestions.seek()
            self._advance()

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
        self.runs, self._passing = list(runs), False
        self.live = is_quick(self.document.prepared)
        self._show(shown)
        self._advance()

    def restore(self, run: Run) -> None:
        """Show `run`, from the history or from elsewhere, with its table and settings."""
        self.worker.cancel()
        if run not in self.runs:
            run = self._remember(restyled(run, self.run))
        self.run, self._passing = run, False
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
        self.document.history.push(Relabel(self, "Rename cluster", "names", cluster, name.strip()))

    def recolor(self, cluster: int, color: str) -> None:
        self.document.history.push(Relabel(self, "Colour cluster", "colors", cluster, color))

    def _reset(self) -> None:
        self.worker.cancel()
        self.suggestions.forget()
        self.runs, self._requested = [], False
        # Off until `adopt`, or it would repeat a run that the project already holds.
        self.live = False
        if not is_quick(self.document.prepared):
            self._first_look.start()
        self._show(None)

    def _input_changed(self) -> None:
        self.error, self.was_stopped = None, False
        if not self._first_look.isActive():
            self.suggestions.seek()
        self._advance()

    def _gesture_ended(self) -> None:
        if not self.was_stopped:
            self.suggestions.seek()
            self._advance()

    def _advance(self) -> None:
        """Start, keep or drop the run in progress, to suit the input as it now is."""
        prepared, settings = self.document.prepared, self.settings
        self.error = self.suggestions.error or self.error
        underway = self._underway
        if prepared is None or not self._form_valid or self.suggestions.error:
            self._requested = False
            self.worker.cancel()
        elif underway and _same_points(underway[0], prepared) and underway[1] == settings:
            pass
        elif settings.parameters.missing:
            self.worker.cancel()
        elif self._requested and not underway:
            self._start(prepared, settings)
        elif self.live and self.current is None and not (self.error or self.was_stopped):
            self._requested = False
            self._start(prepared, settings)
        else:
            self._requested = False
            self.worker.cancel()
        self.state_changed.emit()

    def _start(self, prepared: Prepared, settings: Settings) -> None:
        frames = self._frames = deque(maxlen=1)
        following = self.document.in_gesture and is_quick(prepared)

        def watch(step: Step) -> None:
            report(step.progress)
            if not following:
                frames.append(step)

        previous = self.run
        self._underway = prepared, settings
        self.worker.start(
            lambda: restyled(execute(prepared, settings, watch), previous),
            self._finished,
            self._failed,
            patient=True,
        )

    def _finished(self, run: Run) -> None:
        asked, self._requested = self._requested, False
        last = self.runs[-1] if self.runs else None
        # A drag passes through many runs, and the history wants only where it ended.
        if last is not None and self._passing:
            edited = last.prepared.table is not run.prepared.table
            inherited = len(last.names) <= len(run.names) and len(last.colors) <= len(run.colors)
            if (edited or self.document.in_gesture) and inherited:
                self.runs.pop()
        kept = self._remember(run)
        self._passing = kept is run and not asked
        if asked:
            self.document.set_modified()
        self._show(kept)

    def _remember(self, run: Run) -> Run:
        """Add `run` to the history, or return its twin from there."""
        for twin in self.runs:
            same = _same_points(twin.prepared, run.prepared) and twin.settings == run.settings
            if same and not twin.carried_over:
                return twin
        unnamed = [each for each in self.runs if not (each.names or each.colors)]
        self.runs.append(run)
        while unnamed and (len(self.runs) > _MOST_RUNS or _weight(self.runs) > _HISTORY_BYTES):
            self.runs.remove(unnamed.pop(0))
        return run

    def _failed(self, error: InputError) -> None:
        self._requested = False
        if not self.worker.busy:
            self.error = error

    def _stopped(self) -> None:
        self._requested, self.was_stopped = False, True
        self.state_changed.emit()

    def _show(self, run: Run | None) -> None:
        self.run, self.frame = run, None
        self.run_changed.emit()
        self.state_changed.emit()

    def _busy_changed(self) -> None:
        if self.worker.busy:
            self._clock.start()
        else:
            self._clock.stop()
            self._underway = None
        if self.frame is not None:
            self.frame = None
            self.frame_changed.emit()
        self.state_changed.emit()

    def _take_frame(self) -> None:
        if self._frames:
            self.frame = self._frames.pop()
            self.frame_changed.emit()


def _same_points(one: Prepared, other: Prepared | None) -> bool:
    return other is not None and one.table is other.table and one.preparation == other.preparation


def _weight(runs: list[Run]) -> int:
    """The memory that the earlier runs hold beyond what the newest needs anyway."""
    others = {run.prepared for run in runs} - {runs[-1].prepared}
    results = sum(3 * run.result.labels.nbytes for run in runs[:-1])  # With their distances.
    return results + sum(prepared.points.nbytes for prepared in others)
