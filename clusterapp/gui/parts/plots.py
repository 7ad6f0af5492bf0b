"""A pyqtgraph plot in the application's colours, with ticks that read as plain numbers."""

import math
from collections.abc import Callable
from typing import Any

# Imported first, so that pyqtgraph takes PySide6 even where PyQt is installed.
from PySide6.QtCore import QEvent
from PySide6.QtGui import QPainter, QPalette
from PySide6.QtWidgets import QApplication, QWidget

import pyqtgraph as pg  # isort: skip

from clusterapp.gui.parts.theme import with_alpha

__all__ = ["Plot", "pg"]  # untranslated

_MOST_DECADES = 300
Ticker = Callable[[float, float, int], dict[float, str] | None]
"""Gives at most so many labels for a range, or None for the usual ones."""


class _Axis(pg.AxisItem):
    whole_numbers = False
    _ticker: Ticker | None = None
    _labels: dict[float, str] | None = None

    def set_ticker(self, ticker: Ticker | None) -> None:
        if ticker != self._ticker:
            self._ticker, self.picture = ticker, None
            self.update()

    def tickValues(self, low: float, high: float, size: float) -> list[Any]:
        room = max(2, int(size / (70 if self.orientation == "bottom" else 36)))
        self._labels = self._ticker and self._ticker(min(low, high), max(low, high), room)
        if self._labels is None:
            return super().tickValues(low, high, size)
        return [(1.0, sorted(self._labels))]

    def paint(self, painter: QPainter, option: Any, widget: QWidget | None) -> None:
        if widget is not None:
            super().paint(painter, option, widget)
            return
        # An export. Replayed into an SVG, the cached picture keeps the clip of the item before it.
        painter.setClipRect(self.boundingRect().adjusted(-2, -2, 2, 2))
        if specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)

    def tickSpacing(self, low: float, high: float, size: float) -> list[Any]:
        levels = super().tickSpacing(low, high, size)[:2]
        if self.whole_numbers:
            return [level for level in levels if level[0] % 1 == 0] or [(1, 0)]
        return levels

    def logTickValues(self, low: float, high: float, size: float, levels: Any) -> list[Any]:
        """Within one decade, its whole multiples are too few to read a value by."""
        if not (0 < high - low < 1 and abs(low) < _MOST_DECADES):
            return super().logTickValues(low, high, size, levels)
        start, end = 10**low, 10**high
        return [
            (
                step,
                [math.log10(n * step) for n in range(math.ceil(start / step), int(end / step) + 1)],
            )
            for step, _ in self.tickSpacing(start, end, size)[:1]
        ]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self._labels is not None:
            return [self._labels.get(value, "") for value in values]
        if self.logMode:
            return list(map(_power_of_ten, values))
        if 1e-6 <= spacing <= 1e11:
            decimals = max(0, math.ceil(-math.log10(spacing) - 1e-9))
            decimals += round(spacing, decimals) != round(spacing, decimals + 1)
            group = "," if max(map(abs, values), default=0) >= 1e4 else ""
            return [f"{value:z{group}.{decimals}f}" for value in values]
        return [f"{value:z.12g}" for value in values]


def _power_of_ten(exponent: float) -> str:
    value = 10 ** max(min(exponent, _MOST_DECADES), -_MOST_DECADES)
    plain, short = f"{value:,.12g}", f"{value:.0e}"
    return short if value >= 1e6 and math.isclose(float(short), value, rel_tol=1e-12) else plain


class Plot(pg.PlotWidget):
    """`axes` are the bottom and the left one. Their labels are rich text: escape users' words."""

    def __init__(self, parent: QWidget | None = None, interactive: bool = False) -> None:
        axes = {side: _Axis(side) for side in ("bottom", "left")}
        super().__init__(parent, axisItems=axes, enableMenu=False)
        self.axes = tuple(axes.values())
        self.box = self.getPlotItem().getViewBox()
        self.box.setMouseEnabled(interactive, interactive)
        self.hideButtons()
        self.getPlotItem().setContentsMargins(2, 8, 10, 2)
        for axis in self.axes:
            axis.enableAutoSIPrefix(False)
        self._follow_theme()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "axes" in vars(self):
            self._follow_theme()

    def _follow_theme(self) -> None:
        palette = QApplication.palette()
        ink = palette.color(QPalette.ColorRole.Text)
        self.setBackground(palette.color(QPalette.ColorRole.Base))
        for axis in self.axes:
            axis.setPen(with_alpha(ink, 0.45))
            axis.setTextPen(with_alpha(ink, 0.9))
