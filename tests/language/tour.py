"""Visits the window's tabs, modes and dialogs, and prints every text with where it was seen.

It runs as a program of its own, since the language is fixed at start.
"""

import html
import json
import re
import sys
from pathlib import Path

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QTabBar,
    QTextEdit,
    QWidget,
)

from clusterapp import algorithms
from clusterapp.gui.insight.chart import Chart
from clusterapp.gui.insight.pages import Pages
from clusterapp.gui.launch import set_up
from clusterapp.gui.parts.plots import Plot
from clusterapp.gui.parts.widgets import Line
from clusterapp.gui.shell.help import Help
from clusterapp.gui.state.worker import busy_workers, finish_all
from clusterapp.gui.window import MainWindow
from tests.language.catalogue import PSEUDO_LETTER, english, pseudo

Role = Qt.ItemDataRole
ROLES = Role.DisplayRole, Role.ToolTipRole
MOST_CELLS = 40

_MARKUP = re.compile(r"</?\w+[^<>]*>")
_PARAMETER = "|".join(
    name
    for algorithm in algorithms.CLUSTERING + algorithms.CLASSIFYING
    for name in algorithms.find(algorithm).parameters.specs()
)
_ALLOWED = re.compile(
    rf"""(Ctrl|Shift|Alt)\+\S* | \b(Esc|Del|Backspace|Space|Home|End|PgUp|PgDown|Left|Right)\b
    | \*\.[\w.]+ | \b[a-z]+(_[a-z]+)+\b(\ =\ \S+)?  # suffixes and codes
    | \b({_PARAMETER})\ =\ \S+ | ^({_PARAMETER}):\ .*  # a parameter, with its values' codes
    | \b[rn]\ (min|max)\b | UTF-\d+ | Python\ 3.* | clusterapp | DBSCAN
    | Windows\ PowerShell | cmd\.exe""",
    re.VERBOSE,
)


def english_words(text):
    """Words of two letters or more that the pseudo-language would have changed."""
    plain = _ALLOWED.sub(" ", html.unescape(_MARKUP.sub(" ", text)).strip()).replace("&", "")
    words = re.findall(r"[^\W\d_]{2,}", plain)
    return [w for w in words if w.isascii() and pseudo(w) != w and not PSEUDO_LETTER.search(w)]


def model_texts(model):
    rows, columns = min(model.rowCount(), MOST_CELLS), 1
    if not model.inherits("QAbstractListModel"):
        columns = min(model.columnCount(), MOST_CELLS)
    for role in ROLES:
        for column in range(columns):
            yield model.headerData(column, Qt.Orientation.Horizontal, role)
            yield from (model.index(row, column).data(role) for row in range(rows))
        yield from (model.headerData(row, Qt.Orientation.Vertical, role) for row in range(rows))


def is_qts_own(widget):
    """The arrows of a tab bar, and a dialog's standard buttons."""
    if not isinstance(widget, QAbstractButton):
        return False
    owner = widget.parent()
    if isinstance(owner, QDialogButtonBox):
        return owner.standardButton(widget) != QDialogButtonBox.StandardButton.NoButton
    return isinstance(owner, QTabBar)


def widget_texts(widget):
    if is_qts_own(widget):
        return
    yield from (widget.toolTip(), widget.accessibleName(), widget.accessibleDescription())
    yield widget.windowTitle()
    match widget:
        case Line():
            yield widget.whole
        case QLabel() | QAbstractButton():
            yield widget.text()
        case QLineEdit():
            yield from (widget.text(), widget.placeholderText())
        case QTextEdit():
            yield from widget.toPlainText().splitlines()
        case QComboBox():
            yield from (widget.placeholderText(), *map(widget.itemText, range(widget.count())))
        case QTabBar():
            yield from map(widget.tabText, range(widget.count()))
        case QAbstractItemView() if widget.model() is not None:
            yield from model_texts(widget.model())
        case Plot():
            yield from (axis.labelText for axis in widget.axes)
            if isinstance(widget, Chart) and widget.isVisible():
                yield widget.describe(widget.x_at(QPoint(widget.width() // 2, 0)))


class Tour:
    def __init__(self, window):
        self.window, self.bench, self.workspace = window, window.bench, window.workspace
        self.texts = {}
        self.workspace.told.connect(lambda text: self.note([text], "the status bar"))
        # A dialog that blocks can be read and closed only from a timer.
        self.timer = QTimer(interval=20, timeout=self.close_dialog)
        self.timer.start()

    def note(self, texts, place):
        for text in texts:
            if isinstance(text, str):
                self.texts.setdefault(text, place)

    def read(self, root):
        for widget in (root, *root.findChildren(QWidget)):
            owner = type(widget.parent()).__name__
            self.note(widget_texts(widget), f"{type(widget).__name__} in {owner}")
        for entry in root.findChildren(QAction):
            if isinstance(entry.parent(), QWidget) or entry.associatedObjects():  # Not pyqtgraph's.
                self.note((entry.text(), entry.iconText(), entry.toolTip()), "an action")

    def close_dialog(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog):  # The rest of it is Qt's.
            self.note((dialog.windowTitle(), *dialog.nameFilters()), "a file dialog")
            dialog.reject()
        elif isinstance(dialog, QDialog) and not busy_workers():
            self.read(dialog)
            dialog.reject()

    def look(self):
        """Wait for the background work and the dialogs, and read the window."""
        while True:
            loop = QEventLoop()
            QTimer.singleShot(10, loop.quit)
            loop.exec()
            workers = busy_workers()
            self.note([worker.title for worker in workers], "a worker")
            waiting = any(each.isActive() for each in self.window.findChildren(QTimer, "debounce"))
            if not (workers or waiting or QApplication.activeModalWidget()):
                return self.read(self.window)

    def command(self, title):
        entries = self.window.findChildren(QAction)
        next(e for e in entries if english(e.text()).replace("&", "") == title).trigger()
        self.look()

    def open(self, path, text):
        path.write_text(text, encoding="utf-8")
        self.window.opening.open_path(path)
        self.look()

    def tabs(self):
        drawer = self.bench.drawer
        for title in drawer.titles:
            drawer.open(title)
            self.look()
            if isinstance(pages := drawer.page(title), Pages):
                for view in pages.titles:
                    pages.open(view)
                    self.look()
        drawer.close_page()
        self.workspace.player.leave()

    def run(self, algorithm):
        document = self.workspace.document
        with document.gesture(""):
            document.set_algorithm(algorithm)
        self.workspace.session.request_run()
        self.look()
        assert self.workspace.session.current is not None, algorithm

    def playback(self):
        player = self.workspace.player
        player.to_end()
        self.look()
        for index in (0, len(player.trace) // 2):
            player.scrub(index)
            self.look()
        self.bench.drawer.open("Steps")
        self.look()
        self.bench.drawer.close_page()
        player.leave()


def table():
    """Three groups, with a title line, a class, a gap and a cell that is not a number."""
    lines = ["Замеры", "имя,вид,рост,вес,возраст"]
    for n in range(45):
        group = n % 3
        kind = ("кот", "пёс", "ёж")[group] if n else ""
        lines.append(f"№{n},{kind},{20 * group + n % 5},{30 * (group % 2) + n % 7},{n % 4 + 0.5}")
    return "\n".join([*lines, "№45,кот,,3,1", "№46,кот,2,много,1"])


DIALOGS = (
    *("Open…", "How the File Is Read…", "Save Project", "Save Model…", "Generate Points…"),
    *("Apply Result to Another File…", "Lesson Note…", "Forget Other Runs…", "About clusterapp"),
)


def main(folder):
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    set_up(QApplication([]))
    errors = []
    sys.excepthook = lambda *raised: (errors.append(raised), sys.__excepthook__(*raised))
    window = MainWindow()
    window.show()
    tour = Tour(window)
    tour.look()
    tour.open(folder / "1", "а;б\n1,234;2,345\n3,456;4,567\n")
    tour.open(folder / "2", table())
    for algorithm in reversed(algorithms.CLUSTERING):
        tour.run(algorithm)
        tour.playback()
    tour.tabs()
    canvas, exporting = tour.bench.stage.canvas, tour.bench.exporting
    tour.note([canvas.describe(canvas.shown, 0)], "a point's tip")
    for title in DIALOGS:
        tour.command(title)
    for entry in (exporting.table, exporting.report, exporting.centers, exporting.picture):
        entry.trigger()
        tour.look()
    window.opening.show_left_out()
    for title in ("Select All", "Delete Rows", "Select None", "Compare Algorithms", "Back"):
        tour.command(title)
    for title in ("Presentation Mode", "Back", "Keyboard Shortcuts"):
        tour.command(title)
    window.findChild(Help).close()
    tour.run(algorithms.CLASSIFYING[0])
    tour.playback()
    tour.tabs()
    tour.workspace.document.set_modified()
    tour.command("New Drawing")
    finish_all()
    print(json.dumps({text.replace(str(folder), ""): place for text, place in tour.texts.items()}))
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
