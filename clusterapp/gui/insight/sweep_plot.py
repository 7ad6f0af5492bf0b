"""One measure of a sweep against the swept parameter."""

import html
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPalette

from clusterapp.analysis.sweep import SweepRow
from clusterapp.gui.insight.chart import Chart, ink
from clusterapp.gui.insight.cluster_view import figure
from clusterapp.gui.parts.plots import pg
from clusterapp.gui.parts.theme import signal_color, with_alpha
from clusterapp.messages import tr, trn
from clusterapp.wording import number


def _row_text(symbol: str, row: SweepRow) -> str:
    if row.n_clusters is None:
        return f"{symbol} = {number(row.value)}: {row.error}"
    lines = [
        f"{symbol} = {number(row.value)}",
        trn("{n:,} cluster", "{n:,} clusters", row.n_clusters),
        tr("silhouette ≈ {value}", value=figure(row.silhouette))
        if row.sampled
        else tr("silhouette {value}", value=figure(row.silhouette)),
    ]
    if row.sse is not None:
        lines.append(f"J = {number(row.sse)}")
    if row.bic is not None:
        lines.append(f"BIC = {number(row.bic)}")  # untranslated
    if row.left_out:
        lines.append(trn("{n:,} row in none", "{n:,} rows in none", row.left_out))
    if not row.converged:
        lines.append(tr("did not converge"))
    return "\n".join(lines)


class SweepPlot(Chart):
    chosen = Signal(object)
    """The `SweepRow` that was clicked."""

    def __init__(self, title: str, measure: str) -> None:
        super().__init__(tr("{measure} against the parameter", measure=title))
        self.setAccessibleDescription(tr("The left and right arrow keys load the next run."))
        self._measure = measure
        self._symbol = ""
        self._rows: Sequence[SweepRow] = ()
        self._best: SweepRow | None = None
        self._now: float | None = None
        self._line = pg.PlotCurveItem(antialias=True, connect="finite")
        self._points = pg.ScatterPlotItem(antialias=True, pen=None)
        self._rule = pg.InfiniteLine(angle=90)
        self.addItem(self._rule, ignoreBounds=True)
        self.addItem(self._line)
        self.addItem(self._points)
        self.axes[1].setLabel(title)
        self.axes[1].whole_numbers = measure == "n_clusters"

    def set_axis(self, symbol: str, label: str, whole: bool, values: Sequence[float]) -> None:
        """The whole range is set first, so that points do not move as others arrive."""
        self._symbol = symbol
        self.axes[0].setLabel(html.escape(label))
        self.axes[0].whole_numbers = whole
        self.box.setXRange(min(values), max(values), padding=0.06)

    def show_rows(self, rows: Sequence[SweepRow], best: SweepRow | None, now: float | None) -> None:
        self._rows, self._best, self._now = rows, best, now
        self.draw()

    def draw(self) -> None:
        x = np.array([row.value for row in self._rows], float)
        y = np.array([getattr(row, self._measure) for row in self._rows], float)
        known, accent = np.isfinite(y), ink(QPalette.ColorRole.Link)
        best = [row is self._best for row, drawn in zip(self._rows, known, strict=True) if drawn]
        self._line.setData(x[known], y[known], pen=pg.mkPen(with_alpha(accent, 0.6), width=1.5))
        self._points.setData(
            x[known],
            y[known],
            symbol=["star" if each else "o" for each in best],
            size=[17 if each else 8 for each in best],
            brush=[signal_color("good") if each else accent for each in best],
            pen=None,
        )
        self._rule.setVisible(self._now is not None)
        self._rule.setPos(self._now or 0)
        self._rule.setPen(pg.mkPen(with_alpha(ink(), 0.13), width=12))
        if known.any():
            low, high = y[known].min(), y[known].max()
            margin = 0.1 * (high - low or abs(high) or 1)
            self.box.setYRange(low - margin, high + margin, padding=0)

    def describe(self, x: float) -> str:
        return _row_text(self._symbol, self._nearest(x)) if self._rows else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._rows and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(self._nearest(self.x_at(event.position().toPoint())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step is None:
            event.ignore()
            return
        now = self._now
        runs = (row for row in self._rows[::step] if not row.error)
        if row := next((r for r in runs if now is None or step * (r.value - now) > 0), None):
            self.chosen.emit(row)

    def _nearest(self, x: float) -> SweepRow:
        return min(self._rows, key=lambda row: abs(row.value - x))
