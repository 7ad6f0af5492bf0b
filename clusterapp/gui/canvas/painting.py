"""Draws a scene, in pixels, with any painter: the screen's, an image's or a document's."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from clusterapp.arrays import Floats
from clusterapp.engine.shapes import Circle, Ellipse, Marker, Role, Segment
from clusterapp.gui.canvas.lettering import Lettering
from clusterapp.gui.canvas.markers import marker
from clusterapp.gui.canvas.points import FEW, PointPainter, marker_radius, row_numbers
from clusterapp.gui.canvas.ruler import Ruler
from clusterapp.gui.canvas.scene import Figure, Scene, Viewport
from clusterapp.gui.parts.theme import pen, signal_color, with_alpha
from clusterapp.messages import tr
from clusterapp.palette import UNCLUSTERED

_MOST_CENTERS = 1500
_MOST_NUMBERED_CENTERS = 30
_LEAST_NUMBERED_AREA = 125_000
_MOST_CIRCLES = 300
_GRIP_TURN = 0.9
_ELLIPSE_RADIUS = 2.448
"""In standard deviations. On a plane it holds 95% of a Gaussian."""


def paint_scene(
    painter: QPainter, view: Viewport, scene: Scene, points: PointPainter, ratio: float
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    drawing = _Drawing(painter, view, scene)
    figure = scene.figure
    drawing.layers(beneath=True)
    if figure is not None:
        drawing.borders(figure)
        drawing.circles(figure)
    shaped = points.paint(painter, view, scene, ratio)
    if figure is not None:
        drawing.ellipses(figure)
        drawing.trails(figure)
        drawing.segments(figure)
        drawing.centers(figure, crowded=len(shaped) > FEW or not len(shaped))
        drawing.markers(figure)
    drawing.handles()
    radius = marker_radius(len(shaped), view)
    for at, text in row_numbers(view, scene, shaped):
        ringed = any((at - ring).manhattanLength() < 8 for ring in drawing.rings)
        drawing.texts.avoid(at, radius * 0.8)
        drawing.texts.add(
            at, text, with_alpha(view.ink, 0.7), radius + 1 + 7 * view.size * ringed, quiet=True
        )
    drawing.texts.write(painter)
    drawing.layers(beneath=False)


class _Drawing:
    def __init__(self, painter: QPainter, view: Viewport, scene: Scene) -> None:
        self.painter, self.view, self.scene = painter, view, scene
        self.texts = Lettering(view)
        self.rings: list[QPointF] = []

    def layers(self, beneath: bool) -> None:
        for layer in self.scene.layers:
            if layer.beneath == beneath:
                self.painter.save()
                layer.paint(self.painter, self.view)
                self.painter.restore()

    def borders(self, figure: Figure) -> None:
        if figure.borders is None:
            return
        unit = figure.plane.unit
        low, high = self.view.bounds
        reach = float(np.hypot(*(high - low) / unit))
        ends = self.view.to_pixels(figure.borders.segments((low + high) / 2 / unit, reach) * unit)
        self.painter.setPen(pen(with_alpha(self.view.ink, 0.3), self.view.size))
        self.painter.drawLines([QLineF(*line) for line in ends.reshape(-1, 4).tolist()])

    def circles(self, figure: Figure) -> None:
        circles = [shape for shape in figure.shapes if isinstance(shape, Circle)]
        if not figure.plane.is_whole:
            # The edge would be untrue here, but what the ball holds is not.
            for ball in (circle for circle in circles if circle.role == "focus"):
                at = self._pixel(figure, ball.at)
                self.texts.add(at, ball.text, self.view.ink, 12 * self.view.size)
            return
        ruler = Ruler(figure.plane, figure.norm)
        for circle in circles[-_MOST_CIRCLES:]:
            own = circle.role == "guide" and circle.cluster is not None
            color = self._cluster_color(circle.cluster) if own else self._role_color(circle.role)
            strong = circle.role != "guide"
            self.painter.setPen(pen(color, (2.0 if strong else 1.1) * self.view.size))
            self.painter.setBrush(with_alpha(color, 0.06 if len(circles) < 40 else 0))
            at = self._pixel(figure, circle.at)
            ruler.draw_ball(self.painter, self.view, at, circle.radius)
            if circle.text:
                self.texts.add(
                    self._on_edge(ruler, at, circle.radius, np.pi / 2), circle.text, color
                )

    def ellipses(self, figure: Figure) -> None:
        plane, size = figure.plane, self.view.size
        if plane.space is not None and not plane.is_map:  # The view is bent or turned.
            return
        turns = np.linspace(0, 2 * np.pi, 90, endpoint=False)
        circle = _ELLIPSE_RADIUS * np.column_stack([np.cos(turns), np.sin(turns)])
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        for shape in [each for each in figure.shapes if isinstance(each, Ellipse)][:_MOST_CIRCLES]:
            variances, axes = np.linalg.eigh(plane.basis.T @ shape.covariance @ plane.basis)
            edge = plane.project(shape.at) + circle * np.sqrt(variances.clip(0)) @ axes.T
            outline = QPolygonF([self.view.point(xy) for xy in edge])
            halo, color = with_alpha(self.view.paper, 0.7), self._cluster_color(shape.cluster)
            for stroke in (pen(halo, 3.6 * size), pen(color, 1.8 * size)):
                self.painter.setPen(stroke)
                self.painter.drawPolygon(outline)

    def trails(self, figure: Figure) -> None:
        if not figure.trails or len(figure.centers) > _MOST_CIRCLES:
            return
        paths = self.view.to_pixels(
            figure.plane.project(np.stack([*figure.trails, figure.centers]))
        )
        for cluster, path in enumerate(paths.transpose(1, 0, 2).tolist()):
            corners = [QPointF(x, y) for x, y in path]
            self.painter.setPen(pen(with_alpha(self.view.ink, 0.75), 1.6 * self.view.size))
            self.painter.drawPolyline(QPolygonF(corners))
            self.painter.setBrush(self._cluster_color(cluster))
            for corner in corners[:-1] if len(figure.centers) <= _MOST_NUMBERED_CENTERS else ():
                self.painter.drawEllipse(corner, 2.5 * self.view.size, 2.5 * self.view.size)

    def segments(self, figure: Figure) -> None:
        segments = (shape for shape in figure.shapes if isinstance(shape, Segment))
        for segment in sorted(segments, key=lambda each: each.role == "guide"):
            color, strong = self._role_color(segment.role), segment.role != "guide"
            line = QLineF(self._pixel(figure, segment.at), self._pixel(figure, segment.to))
            self.painter.setPen(pen(color, (2.2 if strong else 1.1) * self.view.size, not strong))
            self.painter.drawLine(line)
            self.texts.add(line.center(), segment.text, color, 0 if line.length() > 70 else 10)

    def centers(self, figure: Figure, crowded: bool) -> None:
        """Numbered where few. Among few points they are rings, which hide no point."""
        pixels = self.view.to_pixels(figure.plane.project(figure.centers))
        inside = ((pixels > -20) & (pixels < (self.view.width + 20, self.view.height + 20))).all(1)
        shown = np.flatnonzero(inside)
        if len(shown) > _MOST_CENTERS:
            return
        roomy = self.view.width * self.view.height > _LEAST_NUMBERED_AREA or not crowded
        numbered = roomy and len(shown) <= _MOST_NUMBERED_CENTERS
        radius = self.view.size * (9 if numbered else 4 if len(shown) < 200 else 2.5)
        font = self.painter.font()
        font.setBold(True)
        font.setPixelSize(round(10 * self.view.size))
        self.painter.setFont(font)
        for cluster in shown.tolist():
            at, color = QPointF(*pixels[cluster]), self._cluster_color(cluster)
            if not numbered:
                self.painter.setPen(pen(self.view.paper, 4 * self.view.size))
                self.painter.drawEllipse(at, radius, radius)
                self.painter.setPen(pen(self.view.ink, 1.8 * self.view.size))
                self.painter.setBrush(color)
                self.painter.drawEllipse(at, radius, radius)
            elif crowded:
                self._badge(at, radius, color, str(cluster + 1))
            else:
                self._crosshair(at, radius + 1, color, cluster)

    def markers(self, figure: Figure) -> None:
        for shape in figure.shapes:
            if isinstance(shape, Marker):
                at, color = self._pixel(figure, shape.at), self._role_color(shape.role)
                radius = 13 * self.view.size
                if shape.role != "guide":
                    self.painter.setPen(pen(color, 2.4 * self.view.size))
                    self.painter.setBrush(Qt.BrushStyle.NoBrush)
                    self.painter.drawEllipse(at, radius, radius)
                    self.texts.avoid(at, radius * 0.75)
                    self.rings.append(at)
                self.texts.add(at, shape.text, color, radius + 1)

    def handles(self) -> None:
        handles, size, ink = self.scene.handles, self.view.size, self.view.ink
        for place, handle in enumerate(each for each in handles.radii if each.drawn):
            self.painter.setPen(pen(with_alpha(ink, 0.8), 1.4 * size, dashed=True))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            at = self.view.point(handle.anchors[0])
            ruler = Ruler(self.scene.cloud.plane, handle.distance.norm)
            ruler.draw_ball(self.painter, self.view, at, handle.radius)
            grip = self._on_edge(ruler, at, handle.radius, np.pi - _GRIP_TURN * (1 - place))
            self.painter.setPen(pen(ink, 1.5 * size))
            self.painter.setBrush(self.view.paper)
            self.painter.drawPath(marker(1, 4 * size).translated(grip))
            self.texts.avoid(grip, 5 * size)
            self.texts.add(grip, handle.text, ink, 7 * size)
        starts = () if handles.starts is None else handles.starts[:_MOST_CIRCLES]
        for place, xy in enumerate(starts, 1):
            at = self.view.point(xy)
            self.painter.setPen(pen(ink, 1.8 * size))
            self.painter.setBrush(with_alpha(self.view.paper, 0.35))
            self.painter.drawPath(marker(3, 9 * size).translated(at))
            text = tr("start {place}", place=place) if len(starts) > 1 else tr("start")
            self.texts.add(at, text, ink, 12 * size)

    def _badge(self, at: QPointF, radius: float, color: QColor, text: str) -> None:
        self.painter.setPen(pen(self.view.ink, 1.2 * self.view.size))
        self.painter.setBrush(color)
        self.painter.drawEllipse(at, radius + 1.5, radius + 1.5)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(self.view.paper)
        self.painter.drawEllipse(at, radius - 1.5, radius - 1.5)
        self.painter.setPen(self.view.ink)
        box = marker(0, 2 * radius).translated(at).boundingRect()
        self.painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        self.texts.avoid(at, radius)

    def _crosshair(self, at: QPointF, radius: float, color: QColor, cluster: int) -> None:
        self.painter.setPen(pen(color, 2.4 * self.view.size))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawEllipse(at, radius, radius)
        self.painter.setPen(pen(self.view.ink, 1.3 * self.view.size))
        for arm in (QPointF(radius * 0.5, 0), QPointF(0, radius * 0.5)):
            self.painter.drawLine(at - arm, at + arm)
        self.texts.avoid(at, radius * 0.75)
        self.rings.append(at)
        self.texts.add(at, f"z{cluster + 1}", color, radius + 1)

    def _on_edge(self, ruler: Ruler, at: QPointF, radius: float, angle: float) -> QPointF:
        """The first place on a ball's edge, going round from `angle`, that is well in view."""
        roomy = self.view.rect.adjusted(30, 12, -30, -12)
        places = ruler.edge(self.view, at, radius, angle + np.arange(12) * np.pi / 6)
        return next(filter(roomy.contains, places), places[0])

    def _pixel(self, figure: Figure, point: Floats) -> QPointF:
        return self.view.point(figure.plane.project(point))

    def _cluster_color(self, cluster: int | None) -> QColor:
        known = cluster is not None and 0 <= cluster < len(self.scene.colors)
        return QColor(self.scene.colors[cluster or 0] if known else UNCLUSTERED)

    def _role_color(self, role: Role) -> QColor:
        if role in ("accepted", "refused"):
            return signal_color("good" if role == "accepted" else "bad", self.view.paper)
        return self.view.ink if role == "focus" else with_alpha(self.view.ink, 0.62)
