"""Writing files in the background. Closing the window waits for these, and cancels the rest."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from clusterapp.errors import InputError
from clusterapp.gui.disposal import discard
from clusterapp.gui.parts import dialogs
from clusterapp.gui.state.worker import Worker
from clusterapp.messages import tr


class Write(Worker):
    """One file being written. Each has a worker of its own, so a second never cancels the first."""

    succeeded = Signal()

    def __init__(
        self,
        window: QWidget,
        path: Path,
        work: Callable[[], Any],
        done: Callable[[Any], Any],
        failed: Callable[[InputError], Any] | None = None,
    ) -> None:
        super().__init__(window, tr("Writing {name}", name=path.name))
        self.path = path

        def finish(value: Any) -> None:
            done(value)
            self.succeeded.emit()

        self.start(work, finish, failed or partial(dialogs.complain, window))
        self.busy_changed.connect(lambda: discard(self))


def under_way(window: QWidget) -> list[Write]:
    return [each for each in window.findChildren(Write) if each.busy]


def after(writes: list[Write], then: Callable[[], Any]) -> None:
    """Call `then` once all of `writes` have succeeded; never, if one fails or is stopped."""
    waiting = set(writes)

    def tick_off(write: Write) -> None:
        waiting.remove(write)
        if not waiting:
            then()

    for write in writes:
        write.succeeded.connect(partial(tick_off, write))
    if not writes:
        then()
