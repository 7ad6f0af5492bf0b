import gc
import os
import signal
import subprocess
import sys
import threading
import weakref
from collections import Counter

import pytest
from PySide6.QtCore import QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSplitter

from clusterapp import algorithms
from clusterapp.gui.disposal import discard
from clusterapp.gui.launch import Startup
from clusterapp.gui.parts.theme import apply_theme
from clusterapp.gui.shell import display, menu_titles
from clusterapp.gui.shell.faults import Faults, log_path
from clusterapp.gui.shell.garbage import Collector
from clusterapp.gui.shell.help import Help
from clusterapp.gui.window import MainWindow
from clusterapp.project.storage import files as storage
from tests.gui.driver import LEFT, Driver
from tests.gui.shell import PEOPLE, answer, box, edit, first_value, opened

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="X11 and POSIX signals")


@pytest.fixture
def another(app, qtbot):
    """Makes a further window, as the next launch would."""
    made = []

    def make(**options):
        made.append(MainWindow(**options))
        made[-1].show()
        return Driver(qtbot, made[-1])

    yield make
    for window in made:
        window.close()
        discard(window)


def is_dark():
    return QApplication.palette().window().color().lightness() < 128


def test_f1_explains_the_chosen_algorithm(ten_points):
    ten_points.press("F1")
    shown, algorithm = ten_points.window.findChild(Help), algorithms.find("threshold")
    text = shown.page.toPlainText()
    for part in (algorithm.russian_title, algorithm.advice, algorithm.source, *algorithm.rule):
        assert part in text
    ten_points.menu("Help", "Keyboard")
    assert "Save Project\nCtrl+S" in shown.page.toPlainText()
    shown.close()
    ten_points.menu("Help", "About")
    assert "Qt" in ten_points.dismiss()


def test_no_key_has_two_commands(ten_points):
    def commands(holder):
        for entry in holder.actions():
            yield from commands(entry.menu()) if entry.menu() else [entry]

    bar = ten_points.window.menuBar()
    keys = Counter(key.toString() for entry in set(commands(bar)) for key in entry.shortcuts())
    assert [key for key, uses in keys.items() if uses > 1] == []
    assert tuple(entry.text() for entry in bar.actions()) == menu_titles.TITLES


def test_the_theme_follows_the_system_until_one_is_chosen(app):
    changed = QApplication.styleHints().colorSchemeChanged
    changed.emit(Qt.ColorScheme.Dark)
    assert is_dark()
    app.menu("View", "Theme", "Light")
    changed.emit(Qt.ColorScheme.Dark)
    assert not is_dark() and QSettings().value("theme") == "light"
    apply_theme("system")


def drag_divider(app, name, by):
    splitter = app.window.findChild(QSplitter, name)
    handle = splitter.handle(1)
    QTest.mousePress(handle, LEFT, pos=QPoint(2, 50))
    QTest.mouseMove(handle, QPoint(2 + by, 50))
    QTest.mouseRelease(handle, LEFT, pos=QPoint(2, 50))
    app.settle()


def test_the_dragged_layout_is_remembered_and_a_modes_is_not(ten_points, another):
    app, usual = ten_points, ten_points.bench.left.width()
    drag_divider(app, "whole", 60)
    assert app.bench.left.width() == usual + 60
    app.menu("Run", "Compare Algorithms")
    drag_divider(app, "whole", 40)
    app.press("Esc")
    app.window.resize(app.window.width(), 700)
    app.press("F5")
    app.window.close()

    app = another()
    app.example("Worked by hand", "Threshold")
    assert not app.window.isFullScreen() and app.window.height() == 700
    app.window.resize(1280, 700)
    app.example("Worked by hand", "Threshold")
    assert app.bench.left.width() == usual + 60
    app.menu("View", "Reset the Layout")
    app.example("Worked by hand", "Threshold")
    assert (app.bench.left.width(), app.window.height()) == (usual, 720)


@pytest.mark.qt_no_exception_capture
def test_a_fault_is_shown_once_and_logged_and_the_work_can_be_saved(app, tmp_path, monkeypatch):
    opened(app, tmp_path / "people.csv")
    edit(app)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    Faults(app.window).install()
    for _ in range(3):
        QTimer.singleShot(0, lambda: {}["<b>lost</b>"])
    assert "KeyError: '<b>lost</b>'" in answer(app, "Copy Details")
    assert box() is None and "Traceback" in QApplication.clipboard().text()
    assert log_path().read_text().count("KeyError") == 1
    app.choosing(tmp_path / "w.clusterapp", lambda: app.menu("File", "Save Project"))
    assert storage.open_project(tmp_path / "w.clusterapp").table.numbers("age")[0] == 99


def test_old_cycles_are_freed(application, qtbot):
    class Knot:
        pass

    collector = application.findChild(Collector)
    collector.timer.stop()
    gc.freeze()
    knot = Knot()
    knot.itself, watched = knot, weakref.ref(knot)
    gc.collect()
    del knot
    for _ in range(20):
        collector.timer.timeout.emit()
    collector.timer.start()
    assert watched() is None


def test_the_welcome_page_works_before_the_rest_is_built(another):
    app = another(built=False)
    assert not app.window.built
    app.click(app.window.welcome.draw)
    assert app.document.name == "Drawn points"


def test_a_launch_opens_its_file_and_the_next_offers_it(another, tmp_path, qtbot):
    (path := tmp_path / "people.csv").write_text(PEOPLE)
    app = another(built=False)
    with qtbot.waitSignal(Startup(app.window, path).finished, timeout=60_000):
        pass
    app.settle()
    assert app.session.current is not None
    app = another(built=False)
    app.click(app.window.welcome.recent[0])
    assert app.document.name == "people.csv"


def test_the_first_screen_needs_no_heavy_library():
    code = "import sys, clusterapp.gui.launch; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "polars", "pyqtgraph", "numba"} & set(loaded)


@linux_only
def test_no_display_is_one_plain_line():
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE")
    names = {n: v for n, v in os.environ.items() if n not in unset} | {"QT_QPA_PLATFORM": "xcb"}
    command = [sys.executable, "-m", "clusterapp"]
    ended = subprocess.run(command, env=names, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 2
    assert ended.stderr.startswith("clusterapp: There is no display")


@linux_only
def test_a_missing_cursor_library_is_named(monkeypatch):
    def absent(name):
        raise OSError(name)

    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setattr(display.ctypes, "CDLL", absent)
    assert "apt install libxcb-cursor0" in display.obstacle([])


EDIT_AND_WAIT = """
import sys
from pathlib import Path
from clusterapp.gui import launch
from clusterapp.tables.edits import SetNumbers

def edit(window):
    window.workspace.document.set_editable(True)
    window.workspace.document.edit(SetNumbers([0], {"age": [99]}), "Edit")
    if sys.argv[2] == "SIGKILL":
        window.recovery.keep()
    print("edited", flush=True)

class Startup(launch.Startup):
    def __init__(self, window, path):
        super().__init__(window, path)
        self.finished.connect(lambda: window.opening.opened.connect(lambda: edit(window)))

launch.Startup = Startup
sys.exit(launch.main(Path(sys.argv[1])))
"""


@linux_only
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_work_outlives_an_interrupt_and_a_crash(app, tmp_path, name, status):
    (path := tmp_path / "people.csv").write_text(PEOPLE)
    command = [sys.executable, "-c", EDIT_AND_WAIT, path, name]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "edited\n"
        assert not app.window.recovery.offer()
        child.send_signal(getattr(signal, name))
        assert child.wait(120) == status
    app.menu("File", "Recover")
    answer(app, "Recover")
    assert first_value(app) == 99 and app.document.table.source.path == path
