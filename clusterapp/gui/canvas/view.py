"""The plot widget: axes, zoom and pan, with a scene on it and a tool for the mouse."""

import html
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QPoint, QRectF, Qt, QTimer, QVariantAnimation
from PySide6.QtGui import QFocusEvent, QFont, QMouseEvent, QPainter, QPalette
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from clusterapp.arrays import Floats
from clusterapp.gui.canvas.painting import paint_scene
from clusterapp.gui.canvas.plane import Cloud, Plane
from clusterapp.gui.canvas.points import FEW, PointPainter
from clusterapp.gui.canvas.scene import Figure, Handles, Layer, Scene, Viewport
from clusterapp.gui.parts.plots import Plot, pg
from clusterapp.messages import tr

_REACH_PIXELS = 9
_TIP_MILLISECONDS = 160
_BLANK_RANGE = (0.0, 10.0)


@dataclass(frozen=True, eq=False)
class Pointer:
    pixel: Floats
    xy: Floats
    adding: bool
    """Shift or Ctrl is held."""


Gesture = Generator[None, Pointer | None, None]
"""Runs on the press, is sent each move, and is sent None on the release."""


class Hand(Protocol):
    def press(self, canvas: "Canvas", pointer: Pointer) -> Gesture | None:
        """None leaves the drag to pan the view."""

    def cursor(self, canvas: "Canvas", pointer: Pointer) -> Qt.CursorShape: ...


class _SceneItem(pg.GraphicsObject):
    """Covers the view box and paints in its pixels, where huge offsets cannot hurt."""

    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(canvas.box)
        self._paint = canvas.paint_contents
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        canvas.box.sigResized.connect(self.prepareGeometryChange)

    def boundingRect(self) -> QRectF:
        box = self.parentItem()
        return QRectF() if box is None else box.rect()

    def paint(self, painter: QPainter, *_: Any) -> None:
        self._paint(painter)


class Canvas(Plot):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent, interactive=True)
        self.setAccessibleName(tr("Plot of the points"))
        self.setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 120)
        self.shown = Scene(Cloud.empty(("x", "y")))
        self.hand: Hand | None = None
        self.describe: Callable[[Scene, int], str] | None = None
        """Gives the hover tip of a point, as rich text."""
        self.magnification = 1.0
        self.is_pane = False
        """It shows other settings than the form's."""
        self.sketch: Layer | None = None
        """What the gesture in progress draws, such as a lasso."""
        self.anchor: Floats | None = None
        """The centre of the circle that is being dragged."""
        self._gesture: Gesture | None = None
        self._points = PointPainter()
        self._item = _SceneItem(self)
        self._framed: tuple[Any, ...] = ()
        self._aspect: float | None = None
        self._fitted = True
        self._glide_start: Figure | None = None
        self._glide = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._glide.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._glide.valueChanged.connect(self.redraw)
        self._hover_at = QPoint()
        self._tip_timer = QTimer(self, singleShot=True, interval=_TIP_MILLISECONDS)
        self._tip_timer.timeout.connect(self._show_tip)
        self.box.disableAutoRange()
        self.box.sigRangeChanged.connect(self.redraw)
        self.box.sigRangeChangedManually.connect(self.keep_range)
        self.box.sigResized.connect(self.refit)

    @property
    def view(self) -> Viewport:
        (left, right), (bottom, top) = self.box.viewRange()
        width, height = max(self.box.width(), 1), max(self.box.height(), 1)
        scale = np.array([width / (right - left or 1), height / (bottom - top or -1)])
        palette = QApplication.palette()
        ink, paper = palette.color(QPalette.ColorRole.Text), palette.color(QPalette.ColorRole.Base)
        return Viewport(np.array([left, top]), scale, width, height, self.magnification, ink, paper)

    @property
    def chosen_range(self) -> list[list[float]] | None:
        """The x and y ranges, if the user chose them."""
        return None if self._fitted else np.array(self.box.viewRange(), float).tolist()

    @property
    def gliding(self) -> bool:
        return self._glide.state() == QVariantAnimation.State.Running

    def show_scene(self, scene: Scene, glide_milliseconds: int = 0) -> None:
        self._glide.stop()
        self._glide_start = self.shown.figure
        self.shown = scene
        if self._gesture is None:
            self._frame(scene.cloud.plane)
        if glide_milliseconds:
            self._glide.setDuration(glide_milliseconds)
            self._glide.start()
        self.redraw()

    def redraw(self, *_: Any) -> None:
        self._item.update()

    def set_magnification(self, magnification: float) -> None:
        self.magnification = magnification
        font = QFont(QApplication.font())
        font.setPointSizeF(font.pointSizeF() * magnification**0.7)
        for axis in self.axes:
            axis.setTickFont(font)
            axis.label.setFont(font)
        self.redraw()

    def fit(self) -> None:
        """Bring every point into view, and as much of the circles as leaves them room."""
        xy = self.shown.cloud.xy
        if not xy.shape[1]:
            self.set_range([_BLANK_RANGE, _BLANK_RANGE], fitted=True)
            return
        low, high = xy.min(axis=1), xy.max(axis=1)
        lone = np.maximum(np.abs(high) * 1e-9, self.shown.cloud.plane.unit)
        span = np.where(high > low, high - low, 0 if (high > low).any() and self._aspect else lone)
        margin = span * (0.09 if xy.shape[1] <= FEW else 0.05)
        for place, axis in enumerate(self.shown.cloud.plane.axes):
            margin[place] = max(margin[place], axis.margin)
        if (room := self.shown.room) is not None:
            spare = 0.4 * (span / self.shown.cloud.plane.unit).max() * self.shown.cloud.plane.unit
            low, high = (
                np.clip(room[0] + 0.7 * margin, low - spare, low),
                np.clip(room[1] - 0.7 * margin, high, high + spare),
            )
        margin = np.where(margin > 0, margin, margin.max() * 1e-3)
        self.set_range(np.column_stack([low - margin, high + margin]).tolist(), fitted=True)

    def set_range(self, ranges: list[Any], fitted: bool = False) -> None:
        self.box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        self._fitted = fitted

    def keep_range(self, *_: Any) -> None:
        """The view is now the user's, so resizing no longer fits it to the points."""
        self._fitted = False

    def zoom(self, factor: float) -> None:
        self.box.scaleBy((1 / factor, 1 / factor))
        self.box.sigRangeChangedManually.emit([True, True])

    def pan(self, pixels: Floats) -> None:
        self.box.translateBy(tuple(-pixels / self.view.scale))
        self.box.sigRangeChangedManually.emit([True, True])

    def point_at(self, pixel: Floats) -> int | None:
        near = self.points_near(pixel, _REACH_PIXELS * self.magnification)
        return int(near[0]) if len(near) else None

    def points_near(self, pixel: Floats, reach: float) -> np.ndarray:
        """The points within `reach` pixels, nearest first."""
        view, cloud = self.view, self.shown.cloud
        corners = view.to_plot(np.array([pixel - reach, pixel + reach]))
        near = cloud.within(corners.min(axis=0), corners.max(axis=0))
        distances = np.hypot(*(view.to_pixels(cloud.xy[:, near].T) - pixel).T)
        order = np.argsort(distances, kind="stable")
        return near[order[distances[order] <= reach]]

    def position_of(self, xy: Any) -> QPoint:
        """The place in the widget of a pair of plot coordinates."""
        return self.mapFromScene(self.box.mapToScene(self.view.point(np.asarray(xy, float))))

    def end_gesture(self) -> None:
        gesture, self._gesture, self.sketch, self.anchor = self._gesture, None, None, None
        if gesture is not None:
            _resume(gesture, None)
            self.show_scene(self.shown)

    def paint_contents(self, painter: QPainter) -> None:
        scene = self.shown
        if self.gliding and scene.figure is not None and self._glide_start is not None:
            figure = scene.figure.gliding_from(self._glide_start, self._glide.currentValue())
            scene = replace(scene, figure=figure)
        if self.sketch is not None:
            scene = replace(scene, layers=(*scene.layers, self.sketch))
        if self.anchor is not None:
            held = (replace(r, anchors=self.anchor[None], drawn=True) for r in scene.handles.radii)
            scene = replace(scene, handles=Handles(tuple(held)))
        ratio = min(3.0, max(1.0, abs(painter.deviceTransform().m11())))
        painter.setClipRect(self.box.rect(), Qt.ClipOperation.IntersectClip)
        paint_scene(painter, self.view, scene, self._points, ratio)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._tip_timer.stop()
        if self._gesture is not None:
            return
        pointer = self._pointer(event)
        inside = self.view.rect.contains(*pointer.pixel)
        if event.button() == Qt.MouseButton.LeftButton and self.hand is not None and inside:
            self._gesture = self.hand.press(self, pointer)
        if self._gesture is None:
            super().mousePressEvent(event)
        else:
            self.keep_range()
            self._continue(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None:
            self._continue(self._pointer(event))
            return
        super().mouseMoveEvent(event)
        if event.buttons() == Qt.MouseButton.NoButton:
            self._hover_at = event.position().toPoint()
            self._tip_timer.start()
            if self.hand is not None:
                self.viewport().setCursor(self.hand.cursor(self, self._pointer(event)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture is None:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self.end_gesture()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        # A dialog that opens in the middle of a drag swallows the release.
        self.end_gesture()
        super().focusOutEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        # Qt would look for an item's tooltip, find none, and hide the row's.
        return event.type() == QEvent.Type.ToolTip or super().viewportEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._tip_timer.stop()
        super().leaveEvent(event)

    def _continue(self, pointer: Pointer | None) -> None:
        gesture = self._gesture
        if gesture is not None and not gesture.gi_running and not _resume(gesture, pointer):  # type: ignore[attr-defined]
            self._gesture = self.sketch = self.anchor = None
        self.redraw()

    def _pointer(self, event: QMouseEvent) -> Pointer:
        pixel = self._pixel(event.position().toPoint())
        held = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
        return Pointer(pixel, self.view.to_plot(pixel), bool(event.modifiers() & held))

    def _pixel(self, position: QPoint) -> Floats:
        return np.array(self.box.mapFromScene(self.mapToScene(position)).toTuple())

    def _show_tip(self) -> None:
        point = self.point_at(self._pixel(self._hover_at))
        if point is None or self.describe is None:
            QToolTip.hideText()
        else:
            tip = self.describe(self.shown, point)
            QToolTip.showText(self.mapToGlobal(self._hover_at), tip, self)

    def _frame(self, plane: Plane) -> None:
        """Set up the axes. Equal scales keep a circle round, and a projection undistorted."""
        equal = plane.is_whole or plane.is_map or not plane.columns
        aspect = float(plane.unit[1] / plane.unit[0]) if equal else None
        if aspect != self._aspect:
            self._aspect = aspect
            self.box.setAspectLocked(aspect is not None, aspect or 1)
        marked = [(axis.is_bent, axis.log) for axis in plane.axes]
        for place, shown in enumerate(self.axes):
            shown.set_ticker(plane.axes[place].ticks if place < len(plane.axes) else None)
        framed = (plane.columns, marked, equal, plane.titles)
        if framed != self._framed:
            self.showAxis("left", len(plane.titles) > 1)
            for place, title in enumerate(plane.titles):
                self.axes[place].setLabel(html.escape(title))
                self.axes[place].setLogMode(bool(plane.axes) and plane.axes[place].log)
            if framed[:3] != self._framed[:3]:
                self.fit()
            self._framed = framed

    def refit(self, *_: Any) -> None:
        """Fit again, unless the user has chosen the view."""
        if self._fitted:
            self.fit()


def _resume(gesture: Gesture, pointer: Pointer | None) -> bool:
    """Whether the gesture goes on."""
    try:
        gesture.send(pointer)
    except StopIteration:
        return False
    return True
