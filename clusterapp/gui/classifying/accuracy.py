"""The leave-one-out accuracy of each k. Clicking sets k."""

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPalette

from clusterapp.arrays import Floats, Indices
from clusterapp.gui.insight.chart import Chart, ink
from clusterapp.gui.parts.plots import pg
from clusterapp.gui.parts.theme import signal_color, with_alpha
from clusterapp.messages import tr

_STEPS = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}
_LEAST_SPAN = 2.0
"""In percent, so that a flat curve looks flat."""


class AccuracyCurve(Chart):
    chosen = Signal(int)

    def __init__(self) -> None:
        self._ks: Indices = np.empty(0, np.int64)
        self._percents: Floats = np.empty(0)
        self._k = 0
        super().__init__(tr("Leave-one-out accuracy against k"))
        self.setAccessibleDescription(tr("The left and right arrow keys change k."))
        self._curve = pg.PlotDataItem(antialias=True)
        self._rule = pg.InfiniteLine(angle=90)
        self.addItem(self._rule, ignoreBounds=True)
        self.addItem(self._curve)
        self.axes[0].setLabel(tr("k (click to set; the star is the best)"))
        self.axes[0].whole_numbers = True
        self.axes[1].setLabel(tr("Right, %"))

    def show_curve(self, ks: Indices, accuracies: Floats, k: int) -> None:
        self._ks, self._percents, self._k = ks, 100 * accuracies, k
        self.draw()

    def draw(self) -> None:
        if not len(self._ks):
            return
        ks, percents, accent = self._ks, self._percents, ink(QPalette.ColorRole.Link)
        best = np.arange(len(ks)) == percents.argmax()
        self._curve.setData(
            ks,
            percents,
            # A stated k beyond the search stands alone.
            connect=np.append(np.diff(ks) == 1, False),
            pen=pg.mkPen(with_alpha(accent, 0.6), width=1.5),
            symbol=["star" if each else "o" for each in best],
            symbolSize=np.where(best, 17, 6),
            symbolBrush=[signal_color("good") if each else accent for each in best],
            symbolPen=None,
        )
        self._rule.setPos(self._k)
        self._rule.setPen(pg.mkPen(with_alpha(ink(), 0.16), width=10))
        low, high = min(percents.min(), percents.max() - _LEAST_SPAN), percents.max()
        self.box.setXRange(0.5, ks[-1] + 0.5, padding=0.015)
        self.box.setYRange(low, high, padding=0.09)

    def describe(self, x: float) -> str:
        place = self._nearest(x)
        return tr(
            "k = {k:,}: {percent:.1f}% right", k=self._ks[place], percent=self._percents[place]
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose(self._nearest(self.x_at(event.position().toPoint())))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def event(self, event: QEvent) -> bool:
        # While the curve has the focus, the arrows are its own and not playback's.
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and event.key() in _STEPS:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(event.key()):
            self._choose(min(max(self._nearest(self._k) + step, 0), len(self._ks) - 1))
        else:
            event.ignore()

    def _choose(self, place: int) -> None:
        self._k = int(self._ks[place])
        self._rule.setPos(self._k)
        self.chosen.emit(self._k)

    def _nearest(self, x: float) -> int:
        return int(np.abs(self._ks - x).argmin())
