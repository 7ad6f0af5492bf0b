"""Answering the window's messages, and holding its background work."""

import threading
from contextlib import contextmanager

from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from clusterapp.activity import checkpoint
from clusterapp.tables.edits import SetNumbers
from tests.gui.driver import LEFT

PEOPLE = "name,age,income\n" + "".join(
    f"p{i},{20 + 30 * (i % 2) + i % 5},{20 + 40 * (i % 2) + i % 7}\n" for i in range(30)
)


def box():
    shown = QApplication.activeModalWidget()
    return shown if isinstance(shown, QMessageBox) else None


def _press(shown, words):
    text = shown.text()
    QTest.mouseClick(next(b for b in shown.buttons() if b.text().replace("&", "") == words), LEFT)
    return text


def answer(app, words, settle=True):
    """Press a button of the message on show, and return the message."""
    app.until(box)
    text = _press(box(), words)
    if settle:
        app.settle()
    return text


@contextmanager
def answering(*answers):
    """Answer the messages that block inside the block, and give their texts."""
    waiting, texts = list(answers), []

    def look():
        if box() and waiting:
            texts.append(_press(box(), waiting.pop(0)))

    timer = QTimer(interval=5, timeout=look)
    timer.start()
    yield texts
    timer.stop()
    assert not waiting


def hold(monkeypatch, owner, name):
    """Make a function that runs in a worker wait until the returned event is set."""
    gate, real = threading.Event(), getattr(owner, name)

    def held(*arguments, **options):
        while not gate.wait(0.005):
            checkpoint()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, held)
    return gate


def opened(app, path, text=PEOPLE):
    path.write_text(text, encoding="utf-8")
    app.open(path)
    return path


def edit(app, value=99.0):
    name = app.document.preparation.columns[0]
    app.document.set_editable(True)
    app.document.edit(SetNumbers([0], {name: [value]}), "Edit")


def first_value(app):
    return app.document.table.numbers(app.document.preparation.columns[0])[0]
