"""Rings round the anomalies on the canvas."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from clusterapp.analysis.anomalies import Anomalies
from clusterapp.gui.anomalies.current import CurrentAnomalies
from clusterapp.gui.canvas.plane import Cloud
from clusterapp.gui.canvas.points import MOST_SHAPES, PointPainter
from clusterapp.gui.canvas.ruler import Ruler
from clusterapp.gui.canvas.scene import Layer, Scene, Viewport
from clusterapp.gui.parts.theme import pen, signal_color, with_alpha
from clusterapp.gui.state.workspace import Workspace

_MOST_LARGE_RINGS = 150
_MOST_REACHES = 60


class Marks:
    def __init__(self, workspace: Workspace, anomalies: CurrentAnomalies) -> None:
        self._workspace, self._anomalies = workspace, anomalies
        self._dots = PointPainter()
        self._labels = np.zeros(0, np.int32)
        self._sources: tuple[Cloud, Anomalies] | None = None
        self.flagged: Cloud | None = None
        """The points that are marked."""

    def layer(self, scene: Scene) -> Layer | None:
        shown, cloud = self._anomalies.shown, scene.cloud
        session, step = self._workspace.session, self._workspace.player.step
        midway = session.frame is not None or (step is not None and step.result is None)
        stale = session.stale and not session.catching_up
        if shown is None or cloud.prepared is None or midway or stale or scene.faded:
            self._sources = self.flagged = None
            return None
        run, found = shown
        was, now = run.prepared, cloud.prepared
        if self._sources != (cloud, found):
            # While a live run catches up with a drag, the rows are still the same ones.
            same = was is now or np.array_equal(was.rows, now.rows)
            if not same or was.preparation != now.preparation:
                self._sources = self.flagged = None
                return None
            self._sources = cloud, found
            self.flagged = Cloud(now, cloud.plane, cloud.xy.take(found.ranked, axis=1))
            self._labels = np.zeros(len(found.ranked), np.int32)
        flagged, labels, plane = self.flagged, self._labels, cloud.plane.under(was)
        assert flagged is not None
        ruler = Ruler(plane, found.spreads.model.distance.norm)

        def paint(painter: QPainter, view: Viewport) -> None:
            color = signal_color("bad", view.paper)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            large = np.flatnonzero(~np.isnan(found.reaches))
            painter.setPen(pen(with_alpha(color, 0.55), view.size, dashed=True))
            for cluster in large if plane.is_whole and len(large) <= _MOST_REACHES else ():
                middle = view.point(plane.project(found.spreads.means[cluster]))
                ruler.draw_ball(painter, view, middle, found.reaches[cluster])
            seen = flagged.within(*view.bounds)
            if len(seen) > MOST_SHAPES:
                dots = Scene(flagged, labels, (0,), (color.name(),))
                self._dots.paint(painter, view, dots, painter.device().devicePixelRatio())
                return
            radius, width = (10, 1.8) if len(seen) <= _MOST_LARGE_RINGS else (5, 1.0)
            painter.setPen(pen(color, width * view.size))
            for x, y in view.to_pixels(flagged.xy[:, seen].T).tolist():
                painter.drawEllipse(QPointF(x, y), radius * view.size, radius * view.size)

        return Layer(paint)
