"""Background work. Results reach the window's thread, and only those still wanted."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal, Slot
from shiboken6 import isValid

from clusterapp.activity import Activity, Cancelled
from clusterapp.errors import InputError
from clusterapp.gui.disposal import discard
from clusterapp.messages import tr

_STACK_BYTES = 16 * 2**20  # The default on macOS is too small for the compiler.

_Ended = Callable[[Any, BaseException | None], None]
"""Takes a job's value and its error."""

_threads: set["_Job"] = set()


class _Job(QThread):
    def __init__(self, worker: "Worker", work: Callable[[], Any], ended: _Ended) -> None:
        super().__init__()
        self.setStackSize(_STACK_BYTES)
        self.activity = Activity()
        self.worker, self.work, self.ended = worker, work, ended
        self.value: Any = None
        self.error: BaseException | None = None
        self.started_at = perf_counter()
        self.finished.connect(self._deliver)

    def run(self) -> None:
        try:
            with self.activity.current():
                self.value = self.work()
        except Cancelled:
            pass
        except MemoryError:
            self.error = InputError(tr("There is not enough memory. Use fewer rows or columns."))
        except BaseException as error:  # Polars panics are no Exception.
            self.error = error

    @Slot()
    def _deliver(self) -> None:
        self.wait()
        _threads.discard(self)
        discard(self)
        value, error, ended = self.value, self.error, self.ended
        # These may hold a large table, and the job itself lives on until garbage is collected.
        del self.value, self.error, self.work, self.ended
        if not self.activity.cancelled and isValid(self.worker):
            self.worker._end(ended, value, error)


class Worker(QObject):
    """Runs one job at a time in a QThread. A newer job replaces an older one.

    For one-off jobs. A value that follows its inputs is a `Computation`.

    `work` gets no arguments and must touch only immutable values. An `InputError` goes to
    `failed`; any other error is raised in the window's thread, as a fault of the program.
    """

    busy_changed = Signal()
    stopped = Signal()
    """The user stopped the job."""

    def __init__(self, parent: QObject, title: str) -> None:
        super().__init__(parent)
        self.title = title
        self._job: _Job | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    @property
    def activity(self) -> Activity | None:
        return None if self._job is None else self._job.activity

    @property
    def seconds(self) -> float:
        """How long the present job has been going."""
        return 0.0 if self._job is None else perf_counter() - self._job.started_at

    def start(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], Any],
        failed: Callable[[InputError], Any] | None = None,
    ) -> None:
        def ended(value: Any, error: BaseException | None) -> None:
            if error is None:
                done(value)
            elif failed is not None and isinstance(error, InputError):
                failed(error)
            else:
                raise error

        self._launch(work, ended)

    def cancel(self) -> None:
        """Returns at once: the thread ends at its next checkpoint, and nothing is delivered."""
        if self.busy:
            self._drop()
            self.busy_changed.emit()

    def stop(self) -> None:
        if self.busy:
            self.cancel()
            self.stopped.emit()

    def _launch(self, work: Callable[[], Any], ended: _Ended) -> None:
        self._drop()
        self._job = _Job(self, work, ended)
        _threads.add(self._job)
        self._job.start()
        self.busy_changed.emit()

    def _drop(self) -> None:
        if self._job is not None:
            self._job.activity.cancelled = True
        self._job = None

    def _end(self, ended: _Ended, value: Any, error: BaseException | None) -> None:
        self._job = None
        try:
            ended(value, error)
        finally:
            self.busy_changed.emit()


def busy_workers() -> list[Worker]:
    """The longest at work first."""
    wanted = (job for job in _threads if not job.activity.cancelled and isValid(job.worker))
    return [job.worker for job in sorted(wanted, key=lambda job: job.started_at)]


def finish_all() -> None:
    """Cancel every job and wait for its thread, as Qt requires before exit."""
    for job in _threads:
        job.activity.cancelled = True
    for job in _threads:
        job.wait()
