"""A plot that is clicked, dragged across and asked for tooltips, along its horizontal axis."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPalette
from PySide6.QtWidgets import QApplication, QToolTip

from clusterapp.gui.parts.plots import Plot
from clusterapp.gui.parts.widgets import tip


def ink(role: QPalette.ColorRole = QPalette.ColorRole.Text) -> QColor:
    return QApplication.palette().color(role)


class Chart(Plot):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def draw(self) -> None:
        """Bring the items up to date, in the theme's colours."""

    def describe(self, x: float) -> str:
        return ""

    def point_at(self, position: QPoint) -> QPointF:
        return self.box.mapSceneToView(self.mapToScene(position))

    def x_at(self, position: QPoint) -> float:
        return self.point_at(position).x()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tip(self.describe(self.x_at(event.pos()))), self)
            return True
        return super().viewportEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.draw()

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        self.draw()
