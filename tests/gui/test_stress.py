"""Random use of the real window. CLUSTERAPP_STRESS_ACTIONS sets how much; each seed is a window."""

import os
import random
from collections import deque

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QSlider,
)

from clusterapp import algorithms
from clusterapp.gui.canvas.view import Canvas
from clusterapp.gui.parts.plots import Plot
from clusterapp.project.runs import execute
from tests.gui.driver import LEFT, PLAIN, accept_with

ACTIONS_PER_WINDOW = 125
WINDOWS = int(os.environ.get("CLUSTERAPP_STRESS_ACTIONS", 500)) // ACTIONS_PER_WINDOW
TYPED = [
    "0",
    "1",
    "2",
    "3",
    "7",
    "0,5",
    "1e-6",
    "1e9",
    "-1",
    "",
    "x",
    "<b>=1+1",
    "1 2; 3 4",
    "x > 1",
]
KEYS = [
    "Ctrl+Z",
    "Ctrl+Z",
    "Ctrl+Y",
    "Ctrl+R",
    "Ctrl+V",
    "Esc",
    "Del",
    "PgDown",
    "PgDown",
    "PgUp",
    "Space",
    "Ctrl+E",
    "Ctrl+S",
]
TABLES = {
    "odd.csv": '<i>a</i>,"b ""q""",=c,kind\n'
    "1,2,3,<u>\n2,,1,=x\n9,8,-7,<u>\n8,9,9,\n1,1,2,=x\n9,9,8,&\n",
    "line.csv": "x\n1\n2\n2\n10\n11\n",
    "same.csv": "x;y\n1,5;2\n1,5;2\n",
    "words.csv": "a,b\nu,v\nw,z\n",
    "times.csv": "t,v\n" + "".join(f"{1_700_000_000 + i * i},{i % 7 + 1}\n" for i in range(1500)),
    "empty.csv": "",
    "mixed.csv": "lat,lon,spend,likes,town,ok,size\n"
    + "".join(
        f"{60 + i % 3 + i / 500},{(179 + i % 3 + i / 400 + 180) % 360 - 180},"
        f"{i**3 % 977 * (i % 9) ** 3},"
        f"{['Agree', 'Neutral', 'Disagree', ''][i % 4]},{'<b>uv'[i % 3]},{i % 3 > 0},"
        f"{[9999, 9999, 1e7, ''][i] if i < 4 else i % 13}\n"
        for i in range(90)
    ),
    "flags.csv": "p,q\n" + "yes,no\nno,yes\nyes,\n" * 9,
}


class Monkey:
    def __init__(self, app, folder, seed):
        self.app, self.folder, self.random = app, folder, random.Random(seed)
        self.log = deque(maxlen=12)
        self.opened = app.document.table
        app.document.opened.connect(lambda: setattr(self, "opened", app.document.table))
        for name, text in TABLES.items():
            (folder / name).write_text(text)
        self.answering = QTimer(interval=3, timeout=self.answer)
        self.answering.start()

    def pick(self, kind, root=None):
        found = (root or self.app.window).findChildren(kind)
        usable = [each for each in found if each.isVisible() and each.isEnabled()]
        chosen = self.random.choice(usable) if usable else None
        self.log.append(chosen and (type(chosen).__name__, chosen.accessibleName()))
        return chosen

    def answer(self):
        """Deal with whatever dialog is in the way."""
        if popup := QApplication.activePopupWidget():
            popup.close()
        dialog = QApplication.activeModalWidget()
        if dialog is None:
            return
        dialog.setProperty("seen", seen := (dialog.property("seen") or 0) + 1)
        if seen > 1:
            if seen % 100 == 0:  # The answer was refused, as a missing file is.
                self.log.append(f"gave up on {dialog.windowTitle()}")
                QTimer.singleShot(0, dialog, dialog.reject)
        elif isinstance(dialog, QFileDialog):
            path = self.random.choice(sorted(self.folder.glob("[!.]*")))
            if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
                path = self.folder / f"{self.random.getrandbits(48)}.{dialog.defaultSuffix()}"
            accept_with(dialog, path)
        elif isinstance(dialog, QMessageBox):
            QTimer.singleShot(0, dialog, self.random.choice(dialog.buttons()).click)
        else:
            self.choose(dialog)
            if self.random.random() < 0.7:
                QTest.keyClick(dialog, Qt.Key.Key_Return)
            QTimer.singleShot(0, dialog, dialog.reject)

    def command(self):
        entry = self.random.choice(self.app.window.menuBar().actions())
        while entry.menu() and entry.isEnabled() and entry.menu().actions():
            entry = self.random.choice(entry.menu().actions())
        self.log.append(entry.text())
        if entry.isVisible() and "Quit" not in entry.text():
            entry.trigger()

    def open(self):
        self.app.window.opening.open_path(self.random.choice(sorted(self.folder.glob("[!.]*"))))

    def key(self):
        QApplication.clipboard().setText(self.random.choice(["1\t2\n3\t4", "(5, 5)", "word", ""]))
        self.log.append(key := self.random.choice(KEYS))
        self.app.window.activateWindow()
        QTest.keySequence(QApplication.focusWidget() or self.app.window, QKeySequence(key))

    def button(self):
        if chosen := self.pick(QAbstractButton):
            self.log.append(chosen.text())
            QTest.mouseClick(chosen, LEFT)

    def choose(self, root=None):
        if (choice := self.pick(QComboBox, root)) and choice.count():
            choice.setCurrentIndex(self.random.randrange(choice.count()))
            self.log.append(choice.currentText())
            choice.activated.emit(choice.currentIndex())

    def algorithm(self):
        self.log.append(name := self.random.choice(algorithms.CLUSTERING + algorithms.CLASSIFYING))
        self.app.document.set_algorithm(name)

    def type(self):
        if field := self.pick(QLineEdit):
            field.setFocus()
            field.selectAll()
            self.log.append(text := self.random.choice(TYPED))
            QTest.keyClicks(field, text)
            QTest.keyClick(field, Qt.Key.Key_Return)

    def slide(self):
        if slider := self.pick(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def tab(self):
        self.log.append(title := self.random.choice(self.app.bench.drawer.titles))
        self.app.bench.drawer.open(title)

    def somewhere(self, widget):
        return QPoint(*(self.random.randrange(max(side, 1)) for side in widget.size().toTuple()))

    def cell(self):
        if view := self.pick(self.random.choice([QAbstractItemView, QAbstractItemView, Plot])):
            at = self.somewhere(view.viewport()) / self.random.choice([1, 3, 9])
            QTest.mouseClick(view.viewport(), LEFT, PLAIN, at)
            if self.random.random() < 0.3:
                QTest.keyClick(view, "4")

    def role(self):
        columns = self.app.bench.data.columns
        self.log.append(name := self.random.choice(self.app.document.table.names))
        columns.menu_wanted.emit(name, QPoint())
        if menu := QApplication.activePopupWidget():
            entry = self.random.choice([each for each in menu.actions() if each.isEnabled()])
            self.log.append(entry.text())
            entry.trigger()
            menu.close()

    def gesture(self):
        if not (canvas := self.pick(Canvas)):
            return
        tool = self.random.choice(
            [t for t in self.app.window.tools.tools.values() if t.isVisible()]
        )
        self.log.append(tool.text())
        tool.trigger()
        xy, at = canvas.shown.cloud.xy, self.somewhere(canvas)
        if xy.shape[1] and self.random.random() < 0.6:
            at = canvas.position_of(xy[:, self.random.randrange(xy.shape[1])])
        surface = canvas.viewport()
        QTest.mousePress(surface, LEFT, PLAIN, at if canvas.rect().contains(at) else QPoint())
        for _ in range(self.random.randrange(4)):
            QTest.mouseMove(surface, at := self.somewhere(canvas))
            if canvas is self.app.canvas:
                self.app.qtbot.wait(self.random.randrange(8))
        if canvas is self.app.canvas and self.random.random() < 0.15:
            self.key()
            QTest.mouseMove(surface, at := self.somewhere(canvas))
        QTest.mouseRelease(surface, LEFT, PLAIN, at)

    def undo_everything(self):
        self.rest()
        document = self.app.document
        edited, place = document.table, document.history.index()
        for index, table in ((0, self.opened), (place, edited)):
            document.history.setIndex(index)
            assert document.table.cells.equals(table.cells)
            assert np.array_equal(document.table.excluded, table.excluded)

    def rest(self):
        """What is shown as current must be what a fresh run gives."""
        app = self.app
        if app.player.playing:
            app.player.toggle()
        # A typed 1e9 iterations is the user's to stop.
        patience = QTimer(interval=5000, timeout=app.window.status.stop.trigger)
        patience.start()
        app.settle()
        patience.stop()
        self.clear_dialogs()
        if (run := app.session.current) is not None:
            fresh = execute(app.document.prepared, app.session.settings)
            assert np.array_equal(run.result.labels, fresh.result.labels)
        elif app.session.run is not None and app.canvas.isVisible():
            assert app.bench.stage.banner.isVisible()

    def clear_dialogs(self):
        self.app.until(lambda: not QApplication.activeModalWidget())

    def act(self):
        weights = {
            self.command: 7, self.gesture: 6, self.key: 5, self.button: 4, self.choose: 4,
            self.type: 4, self.cell: 4, self.algorithm: 2, self.tab: 2, self.slide: 2,
            self.rest: 2, self.role: 3, self.open: 2, self.undo_everything: 1,
        }  # fmt: skip
        (action,) = self.random.choices(list(weights), list(weights.values()))
        self.log.append(action.__name__)
        action()
        self.app.qtbot.wait(self.random.choice([1, 1, 10, 40]))
        self.clear_dialogs()
        app = self.app
        if app.bench.exporting.table.isEnabled():
            assert app.session.run.prepared.table is app.document.table
            assert app.session.run.prepared.preparation == app.document.preparation
            assert app.session.run.settings == app.session.settings


@pytest.mark.parametrize("seed", range(WINDOWS))
def test_random_use(ten_points, tmp_path, monkeypatch, seed):
    (folder := tmp_path / "files").mkdir()
    monkeypatch.chdir(folder)
    monkey = Monkey(ten_points, folder, seed)
    try:
        for _ in range(ACTIONS_PER_WINDOW):
            monkey.act()
        monkey.undo_everything()
        ten_points.session.request_run()
    finally:
        monkey.answering.stop()
        print("The last actions:", *monkey.log, sep="\n")
