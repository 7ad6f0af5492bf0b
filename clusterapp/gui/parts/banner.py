"""A message that floats over the canvas, so that showing it moves nothing."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QSizePolicy

from clusterapp.gui.parts.theme import Tone, pen, with_alpha
from clusterapp.gui.parts.widgets import Text

_WIDEST = 520
_PADDING = 12


class Banner(Text):
    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setContentsMargins(_PADDING, 14, _PADDING, 6)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.hide()

    def say(self, text: str, tone: Tone | None = None) -> None:
        if text != self.text():
            super().say(text, tone)
            width = min(_WIDEST, self.fontMetrics().horizontalAdvance(text) + 2 * _PADDING + 8)
            self.setMinimumSize(0, 0)
            self.setFixedSize(width, max(0, self.heightForWidth(width)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(with_alpha(self.palette().color(self.foregroundRole()), 0.6), 1))
            painter.setBrush(self.palette().color(QPalette.ColorRole.Window))
            painter.drawRoundedRect(self.rect().adjusted(1, 8, -1, -1), 5, 5)
        super().paintEvent(event)
