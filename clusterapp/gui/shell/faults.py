"""An error in the program is logged and shown, and the work stays open."""

import logging
import platform
import sys
import threading
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from time import monotonic
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, Slot, qVersion
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from clusterapp.gui.files.data_folder import data_folder
from clusterapp.gui.parts import dialogs
from clusterapp.messages import tr
from clusterapp.version import VERSION

_LOG_BYTES = 2**20
_QUIET_SECONDS = 60


def log_path() -> Path:
    return data_folder() / "clusterapp.log"


def versions() -> str:  # untranslated
    return (
        f"clusterapp {VERSION}, Python {platform.python_version()}, Qt {qVersion()},"
        f" {platform.platform()}"
    )


class Faults(QObject):
    """One dialog at a time. An error in painting recurs at once, so a repeat only emits `told`."""

    told = Signal(str)
    _caught = Signal(str, str, str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._showing = False
        self._last_seen: dict[str, float] = {}
        # The error may have come in another thread, or in the middle of painting.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.catch
        threading.excepthook = lambda raised: self.catch(*raised[:3])

    def catch(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        place = f"{kind.__name__} {traceback.format_tb(trace)[-1:]}"
        self._caught.emit(place, f"{kind.__name__}: {error}"[:200], f"{versions()}\n{details}")

    @Slot(str, str, str)
    def _show(self, place: str, summary: str, details: str) -> None:
        last, self._last_seen[place] = self._last_seen.get(place), monotonic()
        if last is not None and monotonic() - last < _QUIET_SECONDS:
            self.told.emit(tr("The same error came again ({summary}).", summary=summary))
            return
        _log(details)
        if self._showing:
            return
        self._showing = True
        box = dialogs.message(
            self._window,
            tr(
                "Something went wrong in clusterapp. Your work is still open, and you can save it."
                "\n\n{summary}\n\nThe details are also in {path}",
                summary=summary,
                path=log_path(),
            ),
            QMessageBox.Icon.Critical,
            dialogs.Button.Close,
        )
        box.setDetailedText(details)
        copy = box.addButton(tr("&Copy Details"), dialogs.Role.ActionRole)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
        box.setEscapeButton(dialogs.Button.Close)
        box.finished.connect(self._closed)
        box.open()

    def _closed(self) -> None:
        self._showing = False


def _log(details: str) -> None:
    logger = logging.Logger("clusterapp")
    logger.addHandler(logging.StreamHandler() if sys.stderr else logging.NullHandler())
    with suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
        file = RotatingFileHandler(log_path(), "a", _LOG_BYTES, 1, "utf-8", errors="replace")
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logger.addHandler(file)
    logger.error("%s", details)
    for handler in logger.handlers:
        handler.close()
