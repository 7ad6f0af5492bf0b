"""Several algorithms or settings side by side, on the same points."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QGridLayout, QPushButton, QScrollArea, QWidget

from clusterapp import algorithms
from clusterapp.errors import InputError, ParameterError
from clusterapp.gui.canvas.composing import describe_point, run_scene
from clusterapp.gui.canvas.view import Canvas
from clusterapp.gui.disposal import discard, discard_when_closed
from clusterapp.gui.panels.algorithm_panel import algorithm_titles, distance_unit
from clusterapp.gui.panels.stage import Stage
from clusterapp.gui.parts.fields import NumberField
from clusterapp.gui.parts.parameter_form import ParameterForm
from clusterapp.gui.parts.widgets import (
    STRETCH,
    Choice,
    Line,
    Text,
    action,
    button,
    column,
    row,
    with_properties,
)
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.document import Choices
from clusterapp.gui.state.lineups import tried_settings
from clusterapp.gui.state.workspace import Workspace, freeing_centers
from clusterapp.messages import tr
from clusterapp.project.identity import matched
from clusterapp.project.runs import Run, Settings, execute
from clusterapp.project.summary import tally
from clusterapp.tables.prepared import Prepared

_MOST_PANES = 8
_MOST_ACROSS = 4


class Pane(QWidget):
    """One algorithm with settings of its own. It follows the points whether or not Live is on."""

    closed = Signal()
    adopted = Signal(object)
    steps_wanted = Signal()

    def __init__(self, workspace: Workspace, stage: Stage, settings: Settings) -> None:
        super().__init__()
        self._workspace, self._stage = workspace, stage
        self.settings = settings
        self.run: Run | None = None
        self.computation: Computation[tuple[Prepared, Settings], Run] = Computation(
            self, tr("Comparing"), self._finished, self._failed, interim=True
        )
        self.canvas = Canvas()
        self.canvas.is_pane = True
        self.canvas.axes[1].setWidth(56)
        self.canvas.hand = stage.toolbox
        self.canvas.describe = lambda scene, point: describe_point(scene, point, self.run)
        self.choice = Choice(tr("Algorithm"), algorithm_titles(algorithms.CLUSTERING))
        self.choice.activated.connect(self._algorithm_chosen)
        self.symbol = Text(wrap=False)
        self.outcome = Line()
        self.use = action(
            self, tr("Use This Result"), lambda: self.adopted.emit(self.run), icon="check"
        )
        self.step = action(self, tr("Step Through This Run"), self.steps_wanted.emit, icon="play")
        commands = (
            self.step,
            action(self, tr("All Parameters…"), self._show_form, icon="tune"),
            self.use,
            action(self, tr("Remove"), self.closed.emit, icon="close"),
        )
        self._field_slot = row()
        self.field: NumberField | None = None
        head = row((self.choice, 1), self.symbol, self._field_slot)
        foot = row((self.outcome, 1), *map(button, commands), spacing=0)
        self.setLayout(column(head, (self.canvas, 1), foot, spacing=2))
        self._preparation = workspace.document.preparation
        stage.points_changed.connect(self.redraw)
        workspace.document.data_changed.connect(self._data_changed)
        self.computation.busy_changed.connect(self._describe)
        self.reset(settings)

    def reset(self, settings: Settings) -> None:
        self.settings, name = settings, settings.algorithm.main_parameter
        spec = settings.parameters.specs()[name]
        if self.field is not None:
            discard(self.field)
        self.field = NumberField(spec)
        self.field.setFixedWidth(80)
        self.field.edited.connect(lambda value: self._typed({name: value}))
        self._field_slot.addWidget(self.field)
        self.symbol.setText(spec.symbol or spec.label)
        self.choice.choose(settings.name)
        self._rerun()

    def set_magnification(self, magnification: float) -> None:
        self.canvas.set_magnification(0.85 * magnification)
        self.outcome.set_look(magnification**0.5)
        for control in (self.choice, self.symbol):
            control.setFont(self.outcome.font())
        self._describe()

    def redraw(self) -> None:
        scene = run_scene(self._stage.axes.cloud, self.run)
        # Room for one pane's circles would give it a view unlike the others'.
        self.canvas.show_scene(self._stage.dressed(replace(scene, room=None)))

    def _algorithm_chosen(self) -> None:
        name = self.choice.value
        if name != self.settings.name:
            self.reset(tried_settings(self._workspace.session).get(name) or Settings.of(name, {}))
            self._workspace.document.comparison_changed.emit()

    def _change(self, values: Mapping[str, Any]) -> None:
        self.settings = self.settings.changed(**freeing_centers(self.settings, values))
        self._rerun()
        self._workspace.document.comparison_changed.emit()

    def _typed(self, values: Mapping[str, Any]) -> None:
        try:
            self._change(values)
        except ParameterError as error:
            self.computation.reject(None, error)

    def _data_changed(self) -> None:
        document = self._workspace.document
        if document.preparation != self._preparation:
            old = Choices(self._preparation, "", {}).with_settings(self.settings)
            self._preparation = document.preparation
            self.settings = old.with_preparation(self._preparation).settings
        self._rerun()

    def _rerun(self) -> None:
        prepared, settings = self._workspace.document.prepared, self.settings
        # Every pane takes its colours from the same run, so that like clusters look alike.
        model = self._workspace.session.run or self.run
        if prepared is None:
            self.computation.reject(None, InputError(self._workspace.document.obstacle))
        else:
            self.computation.expire()
            self.computation.request(
                (prepared, settings), lambda: matched(execute(prepared, settings), model)
            )

    def _finished(self, run: Run) -> None:
        self.run = run
        if not self.computation.busy:
            self.settings = run.settings
        self.redraw()

    def _failed(self, error: InputError) -> None:
        self.run = None
        self.redraw()
        self._describe()

    def _describe(self) -> None:
        run, prepared = self.run, self._workspace.document.prepared
        current = run is not None and run.settings == self.settings and run.prepared is prepared
        self.use.setEnabled(current)
        self.step.setEnabled(current)
        if self.field is not None and self.computation.error is None:
            name = self.settings.algorithm.main_parameter
            self.field.show_value(getattr(self.settings.parameters, name))
        if run is None:
            text = str(
                self.computation.error
                or (tr("Working…") if self.computation.busy else tr("Stopped."))
            )
        elif current:
            text = tally(run)
        elif self.computation.busy:
            text = tr("{result} (updating…)", result=tally(run))
        else:
            text = tr("{result} (stale)", result=tally(run))
        self.outcome.show_text(text)

    def _show_form(self) -> None:
        dialog = with_properties(QDialog(self), windowTitle=self.settings.algorithm.title)
        discard_when_closed(dialog)
        form = ParameterForm(self.settings.algorithm.parameters, self._change)
        form.show_values(self.settings.parameters, distance_unit(self._workspace), None)
        scroller = with_properties(
            QScrollArea(widgetResizable=True), frameShape=QScrollArea.Shape.NoFrame
        )
        scroller.setWidget(form)
        done = QPushButton(tr("Close"), autoDefault=False)
        done.clicked.connect(dialog.accept)
        dialog.setLayout(column(scroller, form.pinned, row(STRETCH, done), margin=10))
        dialog.resize(340, 420)
        dialog.open()


class Comparison(QWidget):
    ended = Signal()

    def __init__(self, workspace: Workspace, stage: Stage, panes: list[Settings]) -> None:
        super().__init__()
        self._workspace, self._stage = workspace, stage
        self.panes: list[Pane] = []
        self._stepped: Pane | None = None
        self.add = QPushButton(tr("Add a Pane"))
        self.add.clicked.connect(self._add_another)
        self.end = QPushButton(tr("End Comparing"))
        self.end.clicked.connect(self.ended)
        self._grid = with_properties(QGridLayout(), spacing=8)
        self.setLayout(column((self._grid, 1), row(STRETCH, self.add, self.end)))
        for settings in panes[:_MOST_PANES]:
            self._add(settings)

    @property
    def settings(self) -> list[Settings]:
        return [pane.settings for pane in self.panes]

    def resume(self) -> None:
        """Back from a pane's steps. It keeps the changes that were made on the way."""
        pane, self._stepped = self._stepped, None
        present = self._workspace.session.settings
        if pane is not None and pane.settings.name == present.name and pane.settings != present:
            pane.reset(present)

    def _step_through(self, pane: Pane) -> None:
        if pane.run is not None:
            self._workspace.session.restore(pane.run)
            self._workspace.player.rewind()
            self._stepped = pane

    def _add_another(self) -> None:
        shown = {pane.settings.name for pane in self.panes}
        fresh = [name for name in algorithms.CLUSTERING if name not in shown]
        several = len(shown) > 1 and fresh
        self._add(Settings.of(fresh[0], {}) if several else self.panes[-1].settings)
        self._workspace.document.comparison_changed.emit()

    def _add(self, settings: Settings) -> None:
        pane = Pane(self._workspace, self._stage, settings)
        pane.set_magnification(self._stage.canvas.magnification)
        pane.canvas.box.sigRangeChangedManually.connect(lambda: self._link(pane.canvas))
        pane.closed.connect(lambda: self._remove(pane))
        pane.adopted.connect(self._adopt)
        pane.steps_wanted.connect(lambda: self._step_through(pane))
        pane.redraw()
        self.panes.append(pane)
        self._lay_out()

    def _remove(self, pane: Pane) -> None:
        self.panes.remove(pane)
        pane.computation.cancel()
        pane.hide()
        discard(pane)
        self._lay_out()
        self._workspace.document.comparison_changed.emit()
        if not self.panes:
            self.ended.emit()

    def _lay_out(self) -> None:
        while self._grid.takeAt(0):
            pass
        across = max(range(1, _MOST_ACROSS + 1), key=self._plot_side)
        for place in range(_MOST_PANES):
            self._grid.setColumnStretch(place, int(place < across))
            self._grid.setRowStretch(place, int(place * across < len(self.panes)))
        for place, pane in enumerate(self.panes):
            self._grid.addWidget(pane, place // across, place % across)
            pane.canvas.fit()
        self.add.setEnabled(len(self.panes) < _MOST_PANES)

    def _plot_side(self, across: int) -> float:
        """The shorter side of a plot, with so many panes in a row."""
        room, down = self._stage.window().size(), math.ceil(len(self.panes) / across) or 1
        return min(room.width() / across - 50, (room.height() - 220) / down - 90)

    def _link(self, leader: Canvas) -> None:
        for pane in self.panes:
            if pane.canvas is not leader:
                pane.canvas.set_range(leader.box.viewRange())

    def _adopt(self, run: Run) -> None:
        self._workspace.session.restore(run)
        self.ended.emit()
