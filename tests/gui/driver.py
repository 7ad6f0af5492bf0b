"""Uses the window as a person does: through real mouse and key events."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from clusterapp.gui.state.worker import busy_workers

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
PATIENCE = 180_000  # Kernels may have to be compiled first.


def accept_with(dialog, path):
    name = dialog.findChild(QLineEdit, "fileNameEdit")
    name.setFocus()
    name.setText(str(path))
    QTimer.singleShot(0, dialog, dialog.accept)


def answer_file_dialog(path):
    """Returns a timer that waits for a file dialog, types `path` into it, and stops."""

    def answer():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog):
            timer.stop()
            accept_with(dialog, path)

    timer = QTimer(interval=5, timeout=answer)
    timer.start()
    return timer


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    workspace = property(lambda self: self.window.workspace)
    document = property(lambda self: self.workspace.document)
    session = property(lambda self: self.workspace.session)
    player = property(lambda self: self.workspace.player)
    bench = property(lambda self: self.window.bench)
    canvas = property(lambda self: self.bench.stage.canvas)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        """Wait for all background work, and for the panels that refresh a moment later."""
        while True:
            self.until(lambda: not busy_workers())
            self.qtbot.wait(5)
            timers = self.window.findChildren(QTimer, "debounce")
            if not busy_workers() and not any(timer.isActive() for timer in timers):
                return

    def menu(self, *titles):
        """Trigger the entry at a path of menu titles."""
        entries = self.window.menuBar().actions()
        for title in titles:
            entry = next(a for a in entries if a.text().replace("&", "").startswith(title))
            assert entry.isEnabled(), f"{title} is disabled"
            entries = entry.menu().actions() if entry.menu() else []
        entry.trigger()

    def open(self, path):
        self.choosing(path, lambda: self.menu("File", "Open…"))

    def example(self, *titles):
        self.menu("Examples", *titles)
        self.settle()

    def choosing(self, path, act):
        """Do `act`, and type `path` into the file dialog that it opens."""
        timer = answer_file_dialog(path)
        act()
        self.until(lambda: not timer.isActive())
        self.settle()

    def dismiss(self):
        """Close the message on show, and return its text."""
        self.until(lambda: isinstance(QApplication.activeModalWidget(), QMessageBox))
        box = QApplication.activeModalWidget()
        text = box.text()
        box.close()
        return text

    def activate(self):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    def press(self, *keys):
        self.activate()
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            self.settle()

    def tool(self, name):
        tools = self.window.tools
        self.click(tools.widgetForAction(tools.tools[name]))

    def click(self, widget):
        QTest.mouseClick(widget, LEFT)
        self.settle()

    def choose(self, choice, text):
        """Pick from a drop-down list."""
        texts = [choice.itemText(place) for place in range(choice.count())]
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(texts.index(text), 0))
        QTest.keyClick(choice.view(), Qt.Key.Key_Return)
        assert choice.currentText() == text
        self.settle()

    def type(self, field, text):
        self.activate()
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def entry(self, name):
        return self.bench.algorithm.form.entries[name]

    def set(self, name, text):
        self.type(self.entry(name).field, text)

    def click_cell(self, view, row, column=0, modifier=PLAIN):
        self.activate()
        index = view.model().index(row, column)
        view.scrollTo(index)
        QTest.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(index).center())
        self.settle()

    def tab(self, title):
        drawer = self.bench.drawer
        if drawer.title != title:
            place = drawer.bar.tabRect(drawer.titles.index(title)).center()
            QTest.mouseClick(drawer.bar, LEFT, pos=place)
        self.settle()
        return drawer.page(title)

    def drag(self, *path, canvas=None, modifier=PLAIN, each=None):
        """Press at the first plot coordinates, move through the rest, and release."""
        canvas = canvas or self.canvas
        places = np.array([canvas.position_of(xy).toTuple() for xy in path])
        QTest.mousePress(canvas.viewport(), LEFT, modifier, QPoint(*places[0]))
        for start, stop in pairwise(places):
            for x, y in np.linspace(start, stop, 5)[1:].round().astype(int).tolist():
                QTest.mouseMove(canvas.viewport(), QPoint(x, y))
                self.qtbot.wait(1)
            if each is not None:
                each()
        QTest.mouseRelease(canvas.viewport(), LEFT, modifier, QPoint(*places[-1]))
        self.settle()

    def groups(self, run=None):
        """The current clusters, as sorted lists of row numbers from 1."""
        run = run or self.session.current
        rows, labels = run.prepared.rows + 1, run.result.labels
        return sorted(rows[labels == cluster].tolist() for cluster in range(run.result.n_clusters))

    def points(self):
        return np.column_stack([self.document.table.numbers(name) for name in "xy"])
