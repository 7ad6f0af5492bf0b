"""The Tab key: where it goes, and a ring that shows where it has gone."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QLayout, QSplitter, QWidget

from clusterapp.gui.disposal import discard

_THICKNESS = 2


def move_focus(window: QWidget, forward: bool) -> bool:
    """For `focusNextPrevChild`: in the layout's order, and not that in which widgets were made."""
    stops, present = list(_tab_stops(window)), window.focusWidget()
    if present in stops:
        reached = stops[(stops.index(present) + (1 if forward else -1)) % len(stops)]
        reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
        reached.setFocus(reason)
        FocusRing(reached)
        return True
    return QWidget.focusNextPrevChild(window, forward)


class FocusRing(QWidget):
    """Lasts while its parent has the focus. Qt's own mark is faint, and charts have none."""

    def __init__(self, around: QWidget) -> None:
        super().__init__(around)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        around.installEventFilter(self)
        self._fit(around)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.hide()
            discard(self)
        elif event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self._fit(watched)
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().link())

    def _fit(self, around: QWidget) -> None:
        box = around.rect()
        self.setGeometry(box)
        inside = box.adjusted(_THICKNESS, _THICKNESS, -_THICKNESS, -_THICKNESS)
        self.setMask(QRegion(box).subtracted(QRegion(inside)))


def _tab_stops(part: QObject | None) -> Iterator[QWidget]:
    inner: Sequence[QObject | None] = ()
    if isinstance(part, QLayout) and (owner := part.parentWidget()):
        # Not by itemAt: PySide keeps an item's wrapper after Qt has deleted the item.
        held = (
            c for c in (*owner.children(), *part.children()) if isinstance(c, QWidget | QLayout)
        )
        places = {part.indexOf(each): each for each in held}
        inner = [places[place] for place in sorted(places) if place >= 0]
    elif isinstance(part, QWidget) and part.isVisible() and part.isEnabled():
        if part.focusPolicy() & Qt.FocusPolicy.TabFocus and part.focusProxy() is None:
            yield part
        if isinstance(part, QSplitter):
            inner = [part.widget(at) for at in range(part.count())]
        else:
            inner = part.children() if part.layout() is None else [part.layout()]
    for each in inner:
        yield from _tab_stops(each)
