"""Beside the canvas during playback: the rule with its acting line, and the run's curves."""

import html

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from clusterapp.engine.trace import Trace
from clusterapp.gui.parts.plots import Plot
from clusterapp.gui.parts.theme import with_alpha
from clusterapp.gui.parts.widgets import STRETCH, Text, column, with_properties
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import shown, tr
from clusterapp.palette import color_of

_MOST_DOTS = 80


class StepPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._player = workspace.player
        self._trace: Trace | None = None
        self._curves: dict[str, np.ndarray] = {}
        self.title = Text(bold=True)
        self.rule = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.rule.setAccessibleName(tr("The rule"))
        self.coarse = Text(muted=True, size=0.88)
        self.plot = with_properties(
            Plot(), minimumHeight=90, maximumHeight=240, accessibleName=tr("The run's curve")
        )
        self.plot.axes[0].whole_numbers = True
        self.plot.axes[0].setLabel(tr("step"))
        self.leave = QPushButton(tr("Back to the Result"))
        self.leave.clicked.connect(self._player.leave)
        parts = self.title, self.rule, self.coarse, (self.plot, 20), STRETCH, self.leave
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
            self.coarse.say(
                tr("The run is long, so a step stands for many.") if player.trace.is_coarse else ""
            )
            self._set_up_plot(len(player.trace))
        items = self.plot.listDataItems()
        for line, latest, values in zip(
            items[::2], items[1::2], self._curves.values(), strict=True
        ):
            so_far = values[:, values[0] <= player.index + 1]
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

    def _set_up_plot(self, n_steps: int) -> None:
        plot = self.plot
        plot.clear()
        plot.setVisible(bool(self._curves))
        if not self._curves:
            return
        names = []
        for place, (name, values) in enumerate(self._curves.items()):
            color = color_of(5 * place)
            dot = "o" if values.shape[1] <= _MOST_DOTS else None
            plot.plot(pen=color, symbol=dot, symbolSize=4, symbolBrush=color, symbolPen=None)
            plot.plot(
                symbol="o", symbolSize=11, symbolBrush=with_alpha(color, 0.6), symbolPen=color
            )
            names.append(f"<span style='color: {color}'>●</span> {html.escape(shown(name))}")
        heights = np.concatenate([values[1] for values in self._curves.values()])
        plot.axes[1].whole_numbers = bool((heights % 1 == 0).all())
        plot.axes[1].setLabel(" &nbsp;".join(names))
        ranges = {"xRange": (1, max(2, n_steps)), "yRange": (heights.min(), heights.max())}
        plot.setRange(**ranges, padding=0.08)


def _curves(trace: Trace) -> dict[str, np.ndarray]:
    """For each curve, its step numbers and values as (2, steps)."""
    found: dict[str, list[tuple[int, float]]] = {}
    for index in range(len(trace)):
        for name, value in trace.outline(index).curve.items():
            found.setdefault(name, []).append((index + 1, value))
    return {name: np.array(pairs, float).T for name, pairs in found.items()}
