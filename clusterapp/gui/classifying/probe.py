"""A point to drag about, which shows who would vote on it."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from clusterapp.gui.canvas.scene import Layer, Scene
from clusterapp.gui.canvas.tools import Tool, Toolbox
from clusterapp.gui.canvas.view import Canvas, Gesture, Pointer
from clusterapp.gui.classifying.sources import voting_run
from clusterapp.gui.classifying.vote import Vote, paint_vote
from clusterapp.gui.panels.stage import Stage
from clusterapp.gui.parts.widgets import debounce
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import term, tr
from clusterapp.project.analyses import CLASSIFICATION
from clusterapp.project.runs import Run
from clusterapp.wording import number

_SNAP_PIXELS = 40

Place = tuple[tuple[str, float], ...]
"""A value of each column, in the user's units."""


def _vote(run: Run, where: Place | int) -> Vote | None:
    """On a free place, or on a table row."""
    prepared, classifier = run.prepared, CLASSIFICATION.of(run)
    if isinstance(where, int):
        point = int(np.searchsorted(prepared.rows, where))
        if point == len(prepared.rows) or prepared.rows[point] != where:
            return None
        near = classifier.neighbourhood_of_row(point)
        return Vote(run, tr("Row {row:,}", row=where + 1), prepared.points[point], near, point)
    values, space = dict(where), prepared.space
    if set(values) != set(space.columns):
        return None
    given = np.array([[values[name] for name in space.columns]])
    if not np.isfinite(at := space.forward(given)[0]).all():
        return None
    title = f"({', '.join(map(number, values.values()))})"
    return Vote(run, title, at, classifier.neighbourhood_at(at))


class Probe(QObject):
    """Where the plot hides columns, a place on it is no point, so the probe goes by rows."""

    moved = Signal()

    def __init__(self, workspace: Workspace, stage: Stage) -> None:
        super().__init__(stage)
        self._workspace, self._stage = workspace, stage
        self.tool = Tool(
            term("Probe"),
            "P",
            "target",
            tr(
                "Drag to see who votes. It snaps to rows with Shift,"
                " and with three or more columns."
            ),
            self._drag,
            supervised=True,
        )
        self.vote: Vote | None = None
        self._where: Place | int | None = None
        self._rows = 0
        # The only failure is a place too far out for distances, where there is nothing to show.
        self._voting: Computation[tuple[Run, Place | int], Vote | None] = Computation(
            self, "", self._voted, lambda _: self._voted(None), interim=True
        )
        document, session = workspace.document, workspace.session
        signals = session.current_changed, session.state_changed, document.settings_changed
        debounce(self, self._refresh, *signals, wait=15)
        document.opened.connect(self.remove)
        document.data_changed.connect(self._data_changed)
        stage.layer_makers.append(self._layer)

    @property
    def placed(self) -> bool:
        return self._where is not None

    def remove(self) -> None:
        self.put(None)

    def put(self, where: Place | int | None) -> None:
        self._where, self._rows = where, self._workspace.document.table.n_rows
        self._refresh()
        self.moved.emit()

    def _drag(self, box: Toolbox, canvas: Canvas, start: Pointer) -> Gesture:
        session = self._workspace.session
        if session.current is None and not session.busy:
            self._workspace.told.emit(
                tr("The probe needs a current result. Give classes, and Run.")
            )
            return
        self._workspace.player.leave()
        cloud, placing = canvas.shown.cloud, box.placing(canvas)
        pointer: Pointer | None = start
        while pointer:
            if cloud.plane.is_whole and not pointer.adding:
                values = placing.values(pointer.xy[None])
                self.put(tuple((name, float(value[0])) for name, value in values.items()))
            elif (point := _nearest(canvas, pointer)) is not None:
                self.put(int(cloud.rows[point]))
            elif pointer is start:
                self._workspace.told.emit(tr("Point at a row to see its neighbours."))
            pointer = yield

    def _data_changed(self) -> None:
        # Once rows have come or gone, the number may be another row's.
        if isinstance(self._where, int) and self._workspace.document.table.n_rows != self._rows:
            self.remove()

    def _refresh(self) -> None:
        run, where = voting_run(self._workspace.session), self._where
        if run is not None and where is not None:
            self._voting.request((run, where), lambda: _vote(run, where))
        else:
            self._voting.cancel()
            self._voted(None)

    def _voted(self, vote: Vote | None) -> None:
        if vote is not self.vote:
            self.vote = vote
            self._stage.canvas.setAccessibleDescription(vote.sentence if vote else "")
            self._stage.redraw()

    def _layer(self, scene: Scene) -> Layer | None:
        vote, run = self.vote, self._workspace.session.run
        if vote is None or run is None or self._workspace.player.engaged:
            return None
        now = scene.cloud.prepared
        if now is None or now.preparation != vote.run.prepared.preparation:
            return None
        # The run on show may be the same with new colours.
        looks = run if run.result is vote.run.result else vote.run
        return Layer(lambda painter, view: paint_vote(painter, view, scene.cloud, vote, looks))


def _nearest(canvas: Canvas, pointer: Pointer) -> int | None:
    # A wide search among a million points would sort a great many of them.
    for reach in (2, 10, _SNAP_PIXELS):
        if len(near := canvas.points_near(pointer.pixel, reach)):
            return int(near[0])
    return None
