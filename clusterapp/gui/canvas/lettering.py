"""Short texts on the canvas, kept clear of one another."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from clusterapp.gui.canvas.scene import Viewport
from clusterapp.gui.parts.theme import with_alpha

_SIDES = ((1, -1), (1, 1), (-1, -1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))
_MOST_COVERED = 0.15
_FONT_PIXELS = 12


class Lettering:
    """Collects texts while the rest is drawn, then writes them on top, earliest first."""

    def __init__(self, view: Viewport) -> None:
        self._view = view
        self._taken: list[QRectF] = []
        self._waiting: list[tuple[QPointF, str, QColor, float, bool]] = []

    def avoid(self, at: QPointF, radius: float) -> None:
        self._taken.append(QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius))

    def add(
        self, at: QPointF, text: str, color: QColor, gap: float = 0, quiet: bool = False
    ) -> None:
        """Text beside `at`, `gap` pixels away; with no gap, on it if there is room."""
        if text and self._view.rect.contains(at):
            self._waiting.append((at, text, color, gap, quiet))

    def write(self, painter: QPainter) -> None:
        font = QFont(painter.font())
        for at, text, color, gap, quiet in self._waiting:
            font.setPixelSize(round((_FONT_PIXELS - quiet) * self._view.size))
            font.setBold(not quiet)
            metrics = QFontMetricsF(font)
            width = metrics.horizontalAdvance(text) + (2 if quiet else 7)
            box, covered = self._place(at, width, metrics.height() - 2 * quiet, gap, quiet)
            if quiet and covered > _MOST_COVERED:
                continue
            self._taken.append(box)
            if not quiet:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(with_alpha(self._view.paper, 0.85))
                painter.drawRoundedRect(box, 3, 3)
            painter.setFont(font)
            painter.setPen(color)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)

    def _place(
        self, at: QPointF, width: float, height: float, gap: float, close: bool
    ) -> tuple[QRectF, float]:
        """The freest box about `at`, and the share of it that is covered."""
        radius = gap + width + height + 12 * self._view.size
        around = QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius)
        near = list(filter(around.intersects, self._taken))
        extras = (2,) if close else (2, 10 * self._view.size)
        best, least = QRectF(), float("inf")
        places = [(gap + more, side) for more in extras for side in _SIDES]
        for away, (dx, dy) in places if gap else [(0, (0, 0)), *places]:
            reach = away * (0.72 if dx and dy else 1.0)
            box = QRectF(0, 0, width, height)
            box.moveCenter(at + QPointF(dx * (reach + width / 2), dy * (reach + height / 2)))
            covered = [box & other for other in filter(box.intersects, near)]
            cost = sum(part.width() * part.height() for part in covered)
            cost += 0 if self._view.rect.contains(box) else 2 * width * height
            if cost < least:
                best, least = box, cost
            if not cost:
                break
        return best, least / (width * height)
