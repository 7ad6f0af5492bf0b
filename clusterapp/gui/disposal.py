"""Deleting Qt objects safely."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog
from shiboken6 import isValid

_dying: list[list[QObject]] = []


def discard(target: QObject) -> None:
    """In place of `deleteLater`.

    If destroying an object drops the last reference to its Python wrapper, PySide may go on to use
    that wrapper and crash. So the wrappers are held until their objects have gone.
    """
    _dying[:] = [family for family in _dying if isValid(family[0])]
    _dying.append([target, *target.findChildren(QObject)])
    target.deleteLater()


def discard_when_closed(dialog: QDialog) -> None:
    dialog.finished.connect(lambda: discard(dialog))
