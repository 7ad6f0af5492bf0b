"""The middle of the window: the canvas, with what belongs above and below it."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from clusterapp.arrays import Indices
from clusterapp.gui.canvas.composing import describe_point, run_scene, step_scene, traced_scene
from clusterapp.gui.canvas.handles import handles_of
from clusterapp.gui.canvas.placing import GRID
from clusterapp.gui.canvas.scene import Layer, Scene
from clusterapp.gui.canvas.tools import MOVE, PAN, Toolbox
from clusterapp.gui.canvas.view import Canvas
from clusterapp.gui.panels.axes_bar import AxesBar
from clusterapp.gui.panels.note import Note
from clusterapp.gui.panels.playback_bar import PlaybackBar
from clusterapp.gui.parts.banner import Banner
from clusterapp.gui.parts.widgets import STRETCH, Line, action, button, column, row
from clusterapp.gui.state.session import Staleness
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn

_STALE_GRACE_MILLISECONDS = 350
_STALE = {
    Staleness.DATA: tr("This result is stale: the data has changed."),
    Staleness.SETTINGS: tr("This result is stale: the settings have changed."),
}


class Stage(QWidget):
    points_changed = Signal()
    """The cloud, the selection or the grid has changed, for every canvas that shows them."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        document, session, player = workspace.document, workspace.session, workspace.player
        self.toolbox = Toolbox(self, workspace)
        self.axes = AxesBar(document)
        self.canvas = Canvas()
        self.canvas.hand = self.toolbox
        self.canvas.describe = self._describe
        self.layer_makers: list[Callable[[Scene], Layer | None]] = []
        """Each may add drawing to the main canvas. Call `redraw` when one has something new."""
        self.scene_changers: list[Callable[[Scene], Scene]] = []
        """Each may alter the main canvas's scene before the layers are made."""
        self.fit_action = action(
            self, tr("&Fit to Points"), self.fit, "Ctrl+0", "F", icon="fit-to-page-outline"
        )
        self.note = Note(self, document)
        self.hint = Line(muted=True)
        self.banner = Banner()
        self.playback = PlaybackBar(workspace, self.canvas)
        self.views = QStackedWidget()
        """The main canvas, or what stands in for it."""
        self.views.addWidget(self.canvas)
        self.top_row = row(
            (self.axes, 4), STRETCH, button(self.note.edit, True), button(self.fit_action)
        )
        overlaid = QGridLayout()
        overlaid.addWidget(self.views, 0, 0)
        top = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter
        overlaid.addWidget(self.banner, 0, 0, top)
        parts = self.top_row, self.note, (overlaid, 1), self.hint, self.playback
        self.setLayout(column(*parts, margin=4, spacing=4))

        self._selected: Indices | None = None
        self._base = Scene(self.axes.cloud)
        self._sources: tuple[object, ...] = ()
        self._fit_due = False
        self._subject: object = None
        # A live run is stale for a moment on every move of a drag; saying so would only flicker.
        self._grace = QTimer(self, singleShot=True, interval=_STALE_GRACE_MILLISECONDS)
        self._grace.timeout.connect(self._grace_ended)
        self._overdue = False
        document.opened.connect(self._opened)
        for signal in (self.axes.cloud_changed, document.selection_changed, self.toolbox.changed):
            signal.connect(self._points_changed)
        for signal in (
            session.current_changed,
            session.settings_changed,
            session.state_changed,
            session.can_run_changed,
            session.live_changed,
            session.frame_changed,
            player.changed,
        ):
            signal.connect(self.redraw)
        session.run_changed.connect(self._reset_grace)

    def dressed(self, scene: Scene) -> Scene:
        """`scene` with the selection and the grid."""
        return replace(scene, selected=self._selected, layers=(GRID,) * self.toolbox.snap)

    def fit(self) -> None:
        for canvas in self.views.findChildren(Canvas):
            canvas.fit()

    def zoom(self, factor: float) -> None:
        next(each for each in self.views.findChildren(Canvas) if each.isVisible()).zoom(factor)

    def set_magnification(self, magnification: float) -> None:
        self.canvas.set_magnification(magnification)
        self.playback.set_magnification(magnification)
        self.note.set_look(magnification**0.6)

    def redraw(self) -> None:
        session, player = self._workspace.session, self._workspace.player
        cloud = self.axes.cloud
        step = player.step or session.frame
        sources = (cloud, player.run or session.run, step)
        glide = 0
        if any(a is not b for a, b in zip(sources, self._sources or (0, 0, 0), strict=True)):
            stepped = player.step is not None and self._sources[:1] == (cloud,)
            glide = player.glide_milliseconds if stepped else 0
            self._sources, self._base = sources, self._compose()
        self._say_state()
        self.hint.show_text(session.frame.caption if session.frame else self._hint())
        scene = self.dressed(self._base)
        handles = handles_of(self._workspace.settings, cloud, scene.figure, drawn=step is None)
        scene = replace(scene, handles=handles, faded=self._shows_stale())
        for change in self.scene_changers:
            scene = change(scene)
        layers = filter(None, (make(scene) for make in self.layer_makers))
        self.canvas.show_scene(replace(scene, layers=(*scene.layers, *layers)), glide)
        if self._fit_due and cloud.prepared is self._workspace.document.prepared:
            self._fit_due = False
            self.fit()
        # Each algorithm's circles get their room once; an edit of a radius must not zoom.
        subject = session.run and session.run.settings.name, player.step is None
        if subject != self._subject:
            self._subject = subject
            self.canvas.refit()

    def _compose(self) -> Scene:
        session, player, cloud = self._workspace.session, self._workspace.player, self.axes.cloud
        if player.run is not None and player.trace is not None:
            return traced_scene(cloud, player.run, player.trace, player.index, player.styles)
        if session.frame is not None and session.source is not None:
            return step_scene(cloud, session.source, session.frame)
        return run_scene(cloud, session.run)

    def _shows_stale(self) -> bool:
        session = self._workspace.session
        waiting = session.catching_up and not self._overdue
        return session.stale and session.frame is None and not waiting

    def _say_state(self) -> None:
        document, session = self._workspace.document, self._workspace.session
        if not (session.stale and session.busy):
            self._reset_grace()
        elif not (self._grace.isActive() or self._overdue):
            self._grace.start()
        if self.views.currentWidget() is not self.canvas:
            self.banner.say("")
        elif not document.table.n_rows:
            self.banner.say(tr("Click to add points, spray them, or paste coordinates."))
        elif document.obstacle or session.error:
            self.banner.say(document.obstacle or str(session.error), "bad")
        elif self._shows_stale():
            then = tr("Updating…") if session.busy else tr("Run again to update it.")
            self.banner.say(f"{_STALE[session.staleness]} {then}", "warning")
        else:
            self.banner.say("")

    def _grace_ended(self) -> None:
        self._overdue = True
        self.redraw()

    def _reset_grace(self) -> None:
        self._grace.stop()
        self._overdue = False

    def _opened(self) -> None:
        self._fit_due = True
        self.canvas.end_gesture()

    def _points_changed(self) -> None:
        self._selected = self.axes.cloud.points_of(self._workspace.document.selection)
        self.redraw()
        self.points_changed.emit()

    def _hint(self) -> str:
        tool, plane = self.toolbox.tool, self.axes.cloud.plane
        columns = len(self._workspace.document.preparation.columns)
        hidden = columns > len(plane.columns)
        if self._workspace.player.engaged and not (plane.is_whole or tool.places):
            if not hidden:
                return tr("Distances are not those on the screen, so no circles are drawn.")
            return trn(
                "Distances use {n:,} column, so no circles are drawn.",
                "Distances use all {n:,} columns, so no circles are drawn.",
                columns,
            )
        run, plain = self._workspace.session.run, self.views.currentWidget() is self.canvas
        if tool in (MOVE, PAN) and plain and run and self._base.firmness is not None:
            return run.result.model.legend
        if not plane.columns and (tool.places or tool is MOVE):
            return tr("This is a projection: plot two columns to add or move points.")
        if tool.places and hidden:
            return " ".join([tool.hint, tr("The other chosen columns get their medians.")])
        if tool is MOVE and not plain:
            return tr("Drag a point in any pane, and all follow. ▶ steps through a pane's run.")
        if tool is MOVE and hidden:
            return tr(
                "Drag a point to change these two columns. Drag elsewhere to pan; scroll to zoom."
            )
        return tool.hint

    def _describe(self, scene: Scene, point: int) -> str:
        session = self._workspace.session
        midway = self._workspace.player.step or session.frame
        return describe_point(scene, point, None if midway else session.run)
