"""Steps through the run on show, on a clock of its own."""

from PySide6.QtCore import QObject, QTimer, Signal

from clusterapp.engine.parameters import Change
from clusterapp.engine.steps import Step
from clusterapp.engine.trace import Trace, record
from clusterapp.errors import InputError
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.session import Session
from clusterapp.messages import tr
from clusterapp.project.identity import Styles, step_styles, styles_of
from clusterapp.project.runs import Run, engine_parameters, problem_of

_STEP_MILLISECONDS = 1200
_SHORTEST_MILLISECONDS = 30


def record_run(run: Run) -> tuple[Trace, list[Styles]]:
    if run.carried_over:
        raise InputError(tr("The rows of this run were edited later, so its steps are lost."))
    parameters = engine_parameters(run.prepared, run.settings)
    trace = record(run.settings.algorithm, problem_of(run.prepared), parameters)
    return trace, step_styles(trace, styles_of(run))


class Player(QObject):
    """The steps are recorded when first asked for, and again whenever the run changes."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._recording: Computation[Run, tuple[Run, Trace, list[Styles]]] = Computation(
            self, tr("Recording the steps"), self._recorded, self._failed, interim=True
        )
        self.engaged = False
        """The user is looking at steps, and not at the result."""
        self.run: Run | None = None
        """The run that `trace` belongs to."""
        self.trace: Trace | None = None
        self.step: Step | None = None
        self.index = 0
        self._styles: list[Styles] = []
        self._stay_at_end = False
        self._speed = 1.0
        self._clock = QTimer(self, interval=_STEP_MILLISECONDS)
        self._clock.timeout.connect(self._tick)
        self._recording.stopped.connect(self.leave)
        session.document.opened.connect(self.leave)
        session.run_changed.connect(self._run_changed)
        session.current_changed.connect(self._leave_if_abandoned)
        session.state_changed.connect(self._leave_if_abandoned)

    @property
    def playing(self) -> bool:
        return self._clock.isActive()

    @property
    def styles(self) -> Styles:
        return self._styles[self.index]

    @property
    def glide_milliseconds(self) -> int:
        return min(450, int(0.6 * _STEP_MILLISECONDS / self._speed))

    @property
    def position(self) -> int | None:
        """Where a parameter change would take effect, if the run is paused part of the way."""
        return None if self.step is None or self.playing else self.step.position

    def go_to(self, index: int) -> None:
        """Show a step; -1 is the last."""
        if self._session.run is None and not self._session.can_run:
            return
        self.index, self._stay_at_end = max(index, 0), index < 0
        if not self.engaged:
            self.engaged = True
            if self._session.current is None:
                self._session.request_run()
            else:
                self._record(self._session.current)
        self._load()

    def forward(self) -> None:
        self._clock.stop()
        self.go_to(self.index + 1 if self.step else 0)

    def back(self) -> None:
        self._clock.stop()
        self.go_to(max(self.index - 1, 0) if self.engaged else -1)

    def rewind(self) -> None:
        self.scrub(0)

    def to_end(self) -> None:
        self.scrub(-1)

    def scrub(self, index: int) -> None:
        self._clock.stop()
        self.go_to(index)

    def toggle(self) -> None:
        if self.playing:
            self._clock.stop()
            self.changed.emit()
        elif self._session.run is not None or self._session.can_run:
            self._clock.start()
            self.go_to(self.index if self.step and self.step.result is None else 0)

    def set_speed(self, speed: float) -> None:
        self._speed = speed
        self._clock.setInterval(max(_SHORTEST_MILLISECONDS, int(_STEP_MILLISECONDS / speed)))

    def leave(self) -> None:
        """Back to the result."""
        self._clock.stop()
        self._recording.cancel()
        self.engaged, self.index = False, 0
        self.run = self.trace = self.step = None
        self.changed.emit()

    def changes_with(self, values: dict[str, object]) -> tuple[Change, ...]:
        """The run's recorded changes, plus `values` from the paused step on."""
        at = self.position or 0
        changes = self._session.settings.parameters.recorded_changes
        here = {n: v for change in changes if change.at == at for n, v in change.values.items()}
        return (*(change for change in changes if change.at != at), Change(at, here | values))

    def _run_changed(self) -> None:
        run = self._session.run
        if run is None:
            self.leave()
        elif self.run is not None and run.result is self.run.result:
            self.run = run
            self._recording.cancel()
        elif self.engaged:
            if self.run is not None and self.run.settings.name != run.settings.name:
                self.index, self._stay_at_end = 0, False
            self._record(run)

    def _leave_if_abandoned(self) -> None:
        # Later, because a run that is about to start has not made the session busy yet.
        if self.engaged:
            QTimer.singleShot(0, self, self._leave_unless_wanted)

    def _leave_unless_wanted(self) -> None:
        if self.engaged and self._session.current is None and not self._session.busy:
            self.leave()

    def _record(self, run: Run) -> None:
        self._recording.request(run, lambda: (run, *record_run(run)))

    def _recorded(self, recorded: tuple[Run, Trace, list[Styles]]) -> None:
        self.run, self.trace, self._styles = recorded
        self._load()

    def _failed(self, error: InputError) -> None:
        self.leave()
        self.failed.emit(str(error))

    def _load(self) -> None:
        if self.trace is not None:
            last = len(self.trace) - 1
            self.index = last if self._stay_at_end else min(self.index, last)
            self.step = self.trace[self.index]
            if self.index == last:
                self._clock.stop()
        self.changed.emit()

    def _tick(self) -> None:
        if self.trace is not None:
            # Past the screen's rate, a higher speed skips steps.
            stride = round(self._clock.interval() * self._speed / _STEP_MILLISECONDS)
            self.go_to(self.index + max(1, stride))
