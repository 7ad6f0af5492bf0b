"""A value that is recomputed in the background whenever its inputs change."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, QTimer

from clusterapp.errors import InputError
from clusterapp.gui.state.worker import Worker

Key = TypeVar("Key")
Value = TypeVar("Value")

_LEAST_PATIENCE_SECONDS = 0.25
_MOST_PATIENCE_SECONDS = 4.0


class Outcome(Enum):
    """What has come of the newest request."""

    NONE = auto()
    """Nothing is requested, or it is still being computed."""
    DONE = auto()
    FAILED = auto()
    STOPPED = auto()
    """By the user, or by a fault of the program."""


class Computation(Worker, Generic[Key, Value]):
    """A computation keyed by its inputs. The newest key wins, and repeating it does nothing.

    With `interim`, `done` also gets the values of keys that have been overtaken, so that a drag
    shows results as it goes. A young job may then finish while only the newest request waits.
    If it runs out of time, its successor gets twice as long, so a slow job, such as building a
    search index, is not thrown away on every move. Without `interim`, a new key cancels at once.

    `failed` gets only the newest key's `InputError`. Any other error is raised, as by `Worker`.
    """

    def __init__(
        self,
        parent: QObject,
        title: str,
        done: Callable[[Value], Any],
        failed: Callable[[InputError], Any] | None = None,
        *,
        interim: bool = False,
    ) -> None:
        super().__init__(parent, title)
        self._done, self._failed, self._interim = done, failed, interim
        self.key: Key | None = None
        """The newest. `outcome`, `value` and `error` belong to it."""
        self.outcome = Outcome.NONE
        self.value: Value | None = None
        self.error: InputError | None = None
        self._running: Key | None = None
        self._waiting: Callable[[], Value] | None = None
        self._patience = _LEAST_PATIENCE_SECONDS
        self._deadline = QTimer(self, singleShot=True)
        self._deadline.timeout.connect(self._cut_off)

    def request(self, key: Key, work: Callable[[], Value]) -> None:
        """`work` runs in another thread, and must depend on nothing that `key` leaves out."""
        if key == self.key:
            return
        self._set_key(key)
        if self.busy and key == self._running:
            return
        if self._interim and self.busy and (left := self._patience - self.seconds) > 0:
            self._waiting = work
            self._deadline.start(round(1000 * left))
        else:
            self._patience = _LEAST_PATIENCE_SECONDS
            self._run(work)

    def reject(self, key: Key | None, error: InputError) -> None:
        """Fail at once, for inputs that are known to be wrong."""
        self._set_key(key)
        self.outcome, self.error = Outcome.FAILED, error
        super().cancel()
        self._report(error)

    def expire(self) -> None:
        """Forget an outcome, so that the same key is computed again. A job in progress goes on."""
        if not self.busy:
            self.cancel()

    def cancel(self) -> None:
        self._set_key(None)
        self._running = None
        super().cancel()

    def stop(self) -> None:
        """Keeps the key, so that the next request for it does not undo the user's Stop."""
        if self.busy:
            self._set_key(self.key)
            self.outcome, self._running = Outcome.STOPPED, None
            super().cancel()
            self.stopped.emit()

    def _set_key(self, key: Key | None) -> None:
        self.key, self.outcome = key, Outcome.NONE
        self.value = self.error = self._waiting = None
        self._deadline.stop()

    def _run(self, work: Callable[[], Value]) -> None:
        self._running, self._waiting = self.key, None
        self._deadline.stop()
        self._launch(work, self._ended)

    def _cut_off(self) -> None:
        # After `finish_all` the job is cancelled, and no thread may follow it.
        if self._waiting and self.activity and not self.activity.cancelled:
            self._patience = min(2 * self._patience, _MOST_PATIENCE_SECONDS)
            self._run(self._waiting)

    def _ended(self, value: Value, error: BaseException | None) -> None:
        waiting, self._running = self._waiting, None
        if waiting is not None:
            self._run(waiting)
        if error is None:
            if waiting is None:
                self.outcome, self.value = Outcome.DONE, value
            self._done(value)
        elif not isinstance(error, InputError):
            if waiting is None:
                self.outcome = Outcome.STOPPED
                self.stopped.emit()
            raise error
        elif waiting is None:
            self.outcome, self.error = Outcome.FAILED, error
            self._report(error)

    def _report(self, error: InputError) -> None:
        if self._failed is None:
            raise error
        self._failed(error)
