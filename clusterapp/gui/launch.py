"""Starts the application: the welcome page first, and the rest while it is on show."""

import gc
import signal
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from clusterapp.errors import InputError
from clusterapp.gui.files import writes
from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.theme import apply_theme
from clusterapp.gui.shell import display
from clusterapp.gui.shell.faults import Faults
from clusterapp.gui.shell.garbage import Collector
from clusterapp.gui.shell.preferences import chosen_theme, follow_system, keep_settings_with_data
from clusterapp.gui.state.worker import Worker, finish_all
from clusterapp.gui.window import MainWindow
from clusterapp.messages import tr
from clusterapp.runtime import load_polars

_FAILED, _INTERRUPTED = 2, 130
_FIRST_PAINT_MILLISECONDS = 30
# Modules that make Qt objects must load in the window's thread, so they load a few at a time.
_QT_MODULES = ("pyqtgraph", "clusterapp.gui.panels.stage", "clusterapp.gui.workbench")


def set_up(application: QApplication) -> None:
    application.setApplicationName("clusterapp")
    application.setOrganizationName("clusterapp")
    application.setDesktopFileName("clusterapp")
    keep_settings_with_data()
    application.setWindowIcon(QIcon(str(files("clusterapp.resources") / "icons/clusterapp.svg")))
    application.setStyle("Fusion")  # untranslated
    apply_theme("system")
    application.styleHints().colorSchemeChanged.connect(follow_system)
    # A worker that returns from a kernel should not wait the default 5 ms for the window.
    sys.setswitchinterval(0.001)
    Collector(application)


def _import_without_qt() -> None:
    load_polars()
    from clusterapp import algorithms
    from clusterapp.project.lessons.examples import examples

    examples()
    for name in algorithms.CLUSTERING + algorithms.CLASSIFYING:
        algorithms.find(name)
    for name in ("apply", "export.commands"):
        import_module(f"clusterapp.project.{name}")


def _warm_up() -> None:
    from clusterapp.geometry import raster

    raster.warm_up()


class Startup(QObject):
    """Builds the rest of the window behind the welcome page, in steps too short to notice."""

    finished = Signal()

    def __init__(self, window: MainWindow, path: Path | None) -> None:
        super().__init__(window)
        self._window, self._path = window, path
        self._worker = Worker(self, "")
        self._steps: list[Callable[[], object]] = [partial(import_module, n) for n in _QT_MODULES]
        self._steps += [window.build_next] * len(window.unbuilt) + [self._finish]
        QTimer.singleShot(_FIRST_PAINT_MILLISECONDS, self, self._begin)

    def _begin(self) -> None:
        self._worker.start(_import_without_qt, lambda _: self._step(), self._give_up)

    def _give_up(self, error: InputError) -> None:
        dialogs.message(self._window, str(error), QMessageBox.Icon.Critical).exec()
        QApplication.exit(_FAILED)

    def _step(self) -> None:
        if self._window.isVisible():
            self._steps.pop(0)()
            gc.freeze()
            if self._steps:
                QTimer.singleShot(1, self, self._step)

    def _finish(self) -> None:
        if self._path is not None:
            self._window.opening.open_path(self._path)
        self._window.recovery.offer()
        self._worker.start(_warm_up, lambda _: None)
        self.finished.emit()


def _leave_on_interrupt(window: MainWindow) -> None:
    """Ctrl-C lets files being written finish; a second one does not."""

    def leave() -> None:
        writes.after(writes.under_way(window), partial(QApplication.exit, _INTERRUPTED))

    def interrupted(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        QTimer.singleShot(0, window, leave)

    signal.signal(signal.SIGINT, interrupted)


def main(path: Path | None = None) -> int:
    application = display.connect()
    set_up(application)
    apply_theme(chosen_theme())
    window = MainWindow(built=False)
    faults = Faults(window)
    faults.told.connect(window.status.tell)
    faults.install()
    _leave_on_interrupt(window)
    window.show()
    Startup(window, path)
    status = application.exec()
    sys.excepthook = sys.__excepthook__
    finish_all()
    if status == _INTERRUPTED and window.built and window.recovery.keep():
        print("clusterapp:", tr("The next launch will offer your unsaved work."), file=sys.stderr)
    return status
