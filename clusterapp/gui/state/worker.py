"""Background work. Results reach the window's thread, and only those still wanted."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal, Slot
from shiboken6 import isValid

from clusterapp.activity import Activity, Cancelled
from clusterapp.errors import InputError
from clusterapp.gui.disposal import discard

_STACK_BYTES = 16 * 2**20  # The default on macOS is too small for the compiler.
_PATIENCE_SECONDS = 0.25

_threads: set["_Job"] = set()


class _Job(QThread):
    def __init__(
        self,
        worker: "Worker",
        work: Callable[[], Any],
        done: Callable[[Any], Any],
        failed: Callable[[Any], Any],
    ) -> None:
        super().__init__()
        self.setStackSize(_STACK_BYTES)
        self.activity = Activity()
        self.worker, self.work, self.done, self.failed = worker, work, done, failed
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
            self.error = InputError("There is not enough memory. Use fewer rows or columns.")
        except BaseException as error:  # Polars panics are no Exception.
            self.error = error

    def launch(self) -> None:
        self.started_at = perf_counter()
        _threads.add(self)
        self.start()

    @Slot()
    def _deliver(self) -> None:
        self.wait()
        _threads.discard(self)
        discard(self)
        value, error, done, failed = self.value, self.error, self.done, self.failed
        # These may hold a large table, and the job itself lives on until garbage is collected.
        del self.value, self.error, self.work, self.done, self.failed
        if self.activity.cancelled or not isValid(self.worker):
            return
        if error is None:
            done(value)
        else:
            failed(error)


class Worker(QObject):
    """Runs one job at a time in a QThread. A newer job replaces an older one.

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
        self._next: _Job | None = None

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
        *,
        patient: bool = False,
    ) -> None:
        """A patient job lets a young one finish first, so that a drag still gets results."""

        def fail(error: BaseException) -> None:
            if failed is None or not isinstance(error, InputError):
                self._end(lambda _: None, None)
                raise error
            self._end(failed, error)

        job = _Job(self, work, lambda value: self._end(done, value), fail)
        if patient and self.busy and self.seconds < _PATIENCE_SECONDS:
            self._next = job
            return
        self._drop()
        self._job = job
        job.launch()
        self.busy_changed.emit()

    def cancel(self) -> None:
        """Returns at once: the thread ends at its next checkpoint, and nothing is delivered."""
        if self.busy:
            self._drop()
            self.busy_changed.emit()

    def stop(self) -> None:
        if self.busy:
            self.cancel()
            self.stopped.emit()

    def _drop(self) -> None:
        if self._job is not None:
            self._job.activity.cancelled = True
        self._job = self._next = None

    def _end(self, deliver: Callable[[Any], Any], value: Any) -> None:
        self._job, self._next = self._next, None
        if self._job is not None:
            self._job.launch()
        deliver(value)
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
