"""The curve of neighbour distances, on which the radius is a level to drag."""

from collections.abc import Callable, Hashable

import numpy as np

from clusterapp.arrays import Floats
from clusterapp.engine.algorithm import Algorithm
from clusterapp.gui.insight.chart import ink
from clusterapp.gui.parts.plots import pg
from clusterapp.gui.state.workspace import Workspace
from clusterapp.gui.structure.level import LevelChart, LevelTab
from clusterapp.messages import tr
from clusterapp.project.runs import Run, problem_of
from clusterapp.wording import number, significant

_STEP = 1.1


class DensityTab(LevelTab[Floats]):
    def __init__(self, workspace: Workspace) -> None:
        chart = LevelChart(tr("Distances to the m-th neighbour"))
        super().__init__(workspace, chart, tr("Measuring neighbours"))
        self._curve = pg.PlotCurveItem(antialias=True)
        chart.addItem(self._curve)
        chart.axes[0].setLabel(tr("Rows, from the densest (%)"))
        chart.axes[1].setLabel(tr("To the m-th row"))

    def offered_by(self, algorithm: Algorithm) -> bool:
        return algorithm.thresholds is not None

    def lacking(self, titles: str) -> str:
        return tr(
            "The curve of neighbour distances helps to choose the radius of {titles}.",
            titles=titles,
        )

    def job(self, run: Run) -> tuple[Hashable, Callable[[], Floats]] | None:
        algorithm, parameters = run.settings.algorithm, run.settings.parameters
        if (thresholds := algorithm.thresholds) is None:
            return None
        others = repr(vars(parameters) | {algorithm.main_parameter: None})
        return (run.prepared, others), lambda: thresholds(problem_of(run.prepared), parameters)

    def present(self, run: Run, value: Floats) -> None:
        name = run.settings.algorithm.main_parameter
        level = getattr(self.workspace.session.settings.parameters, name) or 0.0
        self._curve.setData(np.linspace(0, 100, len(value)), value, pen=pg.mkPen(ink(), width=2))
        if not self.chart.dragging:  # A few far rows would flatten the knee.
            top = max(min(value[-1], 2 * np.quantile(value, 0.98)), 1.25 * level) or 1.0
            self.chart.box.setRange(xRange=(0, 100), yRange=(0, top), padding=0.02)
        self.chart.show_level(
            level, f"{run.settings.parameters.specs()[name].symbol} = {number(level)}"
        )
        self.remark.show_text(
            tr(
                "Rows under the line are cores: {share:.0%}. Drag it to the knee, where the curve"
                " turns up into the noise.",
                share=np.mean(value <= level),
            )
        )

    def values_at(self, level: float) -> dict[str, float]:
        return {self.workspace.settings.algorithm.main_parameter: significant(level, 3)}

    def step(self, up: int) -> None:
        settings = self.workspace.settings
        if level := getattr(settings.parameters, settings.algorithm.main_parameter):
            self.state(self.values_at(level * _STEP**up))
            self.workspace.session.ensure_current()
