"""Starts the application."""

import gc
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from clusterapp.gui.theme import apply_theme
from clusterapp.gui.worker import finish_all

_COLLECT_MILLISECONDS = 500


def set_up(application: QApplication) -> None:
    application.setApplicationName("clusterapp")
    application.setOrganizationName("clusterapp")
    application.setStyle("Fusion")
    apply_theme("system")
    # A worker that returns from a kernel should not wait the default 5 ms for the window.
    sys.setswitchinterval(0.001)
    # A collection in a worker could destroy Qt objects there, so only this thread collects.
    gc.disable()
    collector = QTimer(application, interval=_COLLECT_MILLISECONDS)
    collector.timeout.connect(_collect)
    collector.start()


def _collect() -> None:
    gc.collect(1)


def main(path: Path | None = None) -> int:
    application = QApplication(sys.argv[:1])
    set_up(application)
    from clusterapp.gui.window import MainWindow

    window = MainWindow()
    window.show()
    if path is not None:
        window.opening.open_path(path)
    status = application.exec()
    finish_all()
    return status
