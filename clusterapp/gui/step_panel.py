"""Beside the canvas during playback: the rule with its acting line, and the run's curves."""

import html

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from clusterapp.engine.trace import Trace
from clusterapp.gui.plots import Plot, pg
from clusterapp.gui.theme import with_alpha
from clusterapp.gui.widgets import STRETCH, Text, column
from clusterapp.gui.workspace import Workspace
from clusterapp.palette import color_of

_MOST_CURVES = 2
_MOST_DOTS = 80


class StepPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._player = workspace.player
        self._trace: Trace | None = None
        self._curves: dict[str, np.ndarray] = {}
        self.title = Text(bold=True)
        self.rule = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.rule.setAccessibleName("The rule")
        self.coarse = Text(muted=True, size=0.88)
        self.plots: list[Plot] = []
        self._charts = column()
        self.leave = QPushButton("Back to the Result")
        self.leave.clicked.connect(self._player.leave)
        parts = self.title, self.rule, self.coarse, (self._charts, 20), STRETCH, self.leave
        self.setLayout(column(*parts, margin=6))
        self._player.changed.connect(self._refresh)

    def set_magnification(self, magnification: float) -> None:
        self.title.set_look(magnification, bold=True)
        font = self.title.font()
        font.setBold(False)
        self.rule.setFont(font)

    def _refresh(self) -> None:
        player = self._player
        if player.run is None or player.trace is None or player.step is None:
            self._trace = None
            return
        algorithm = player.run.settings.algorithm
        self.title.setText(algorithm.title)
        self.rule.setText(self._rule(algorithm.rule, player.step.line))
        if player.trace is not self._trace:
            self._trace = player.trace
            self._curves = _curves(player.trace)
            self.coarse.say("The run is long, so a step stands for many." * player.trace.is_coarse)
            self._set_up_plots()
        for plot, values in zip(self.plots, self._curves.values(), strict=False):
            so_far = values[:, values[0] <= player.index + 1]
            line, latest = plot.listDataItems()
            line.setData(*so_far)
            latest.setData(*so_far[:, -1:])

    def _rule(self, lines: tuple[str, ...], acting: int | None) -> str:
        palette = self.palette()
        look = (
            f"background: {palette.color(QPalette.ColorRole.Highlight).name()};"
            f"color: {palette.color(QPalette.ColorRole.HighlightedText).name()}"
        )
        rows = "".join(
            f"<tr style='{look if place == acting else ''}'>"
            f"<td>{place + 1}.</td><td width='100%'>{html.escape(line)}</td></tr>"
            for place, line in enumerate(lines)
        )
        return f"<table cellspacing='0' cellpadding='3' width='100%'>{rows}</table>"

    def _set_up_plots(self) -> None:
        while len(self.plots) < len(self._curves):
            plot = Plot()
            plot.setMinimumHeight(70)
            plot.setMaximumHeight(190)
            plot.axes[0].whole_numbers = True
            plot.axes[0].setLabel("step")
            self.plots.append(plot)
            self._charts.addWidget(plot)
        for place, plot in enumerate(self.plots):
            plot.setVisible(place < len(self._curves))
        for plot, (name, values) in zip(self.plots, self._curves.items(), strict=False):
            color = color_of(0)
            dots = {"symbol": "o", "symbolSize": 4} if values.shape[1] <= _MOST_DOTS else {}
            plot.clear()
            plot.setAccessibleName(f"{name} at each step")
            plot.axes[1].setLabel(html.escape(name))
            plot.plot(
                pen=pg.mkPen(color), symbolBrush=color, symbolPen=None, **{"symbol": None} | dots
            )
            plot.plot(
                symbol="o", symbolSize=11, symbolBrush=with_alpha(color, 0.6), symbolPen=color
            )
            plot.setRange(
                xRange=(1, max(2, len(self._trace or ()))),
                yRange=(values[1].min(), values[1].max()),
                padding=0.08,
            )


def _curves(trace: Trace) -> dict[str, np.ndarray]:
    """For each curve, its step numbers and values as (2, steps)."""
    found: dict[str, list[tuple[int, float]]] = {}
    for index in range(len(trace)):
        for name, value in trace.outline(index).curve.items():
            found.setdefault(name, []).append((index + 1, value))
    return {name: np.array(pairs, float).T for name, pairs in list(found.items())[:_MOST_CURVES]}
