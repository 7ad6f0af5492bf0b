"""What the mouse does on a canvas. Each gesture is a generator, and one entry to undo."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QPainter, QPolygonF

from clusterapp.arrays import Floats, Indices
from clusterapp.errors import InputError
from clusterapp.gui.canvas import handles
from clusterapp.gui.canvas.placing import Placing, inside_polygon
from clusterapp.gui.canvas.scene import Layer, Viewport
from clusterapp.gui.canvas.view import Canvas, Gesture, Pointer
from clusterapp.gui.parts.theme import pen, with_alpha
from clusterapp.gui.state.document import NO_ROWS
from clusterapp.gui.state.session import is_quick
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import term, tr
from clusterapp.tables.edits import DeleteRows, SetNumbers

Cursor = Qt.CursorShape

_CLICK_PIXELS = 3
_BRUSH_PIXELS = 16
_BRUSH_POINTS = 3
_ERASER_PIXELS = 14


@dataclass(frozen=True)
class Tool:
    name: str
    """A `term`: the toolbar keeps its buttons by it."""
    key: str
    icon: str
    hint: str
    press: Callable[["Toolbox", Canvas, Pointer], Gesture | None]
    cursor: Cursor = Cursor.CrossCursor
    places: bool = False
    """Sets coordinates, which a projection cannot give back."""
    edits: bool = False
    """Changes cells or rows, so choosing it allows changes to a file's data."""
    supervised: bool = False
    """Offered only with an algorithm that learns from classes, and then instead of Centres."""


class Toolbox(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self.workspace, self.document = workspace, workspace.document
        self.tool = MOVE
        self.snap = False
        self.random = np.random.default_rng()
        self.document.opened.connect(self.choose_first)
        self.document.editable_changed.connect(self._editable_changed)
        self.document.settings_changed.connect(self._algorithm_changed)

    def offers(self, tool: Tool) -> bool:
        supervised = self.document.is_classifying
        return not supervised if tool.press is _centers else supervised or not tool.supervised

    def choose(self, tool: Tool) -> None:
        self.tool = tool
        if tool.edits and not self.document.editable:
            self.document.set_editable(True)
        self.changed.emit()

    def choose_first(self) -> None:
        """In a file's table, or where points cover the canvas, a drag must only pan."""
        document = self.document
        free = not document.from_file and is_quick(document.prepared)
        self.choose(PAN if not free else MOVE if document.table.n_rows else ADD)

    def set_snap(self, snap: bool) -> None:
        self.snap = snap
        self.changed.emit()

    def placing(self, canvas: Canvas) -> Placing:
        return Placing(canvas.shown.cloud, canvas.view, self.snap)

    def press(self, canvas: Canvas, pointer: Pointer) -> Gesture | None:
        cloud = canvas.shown.cloud
        if cloud.prepared is not self.document.prepared:
            return None
        if self.tool.places and not cloud.plane.columns:
            return None
        gesture = self.tool.press(self, canvas, pointer)
        return None if gesture is None else self._guarded(gesture)

    def cursor(self, canvas: Canvas, pointer: Pointer) -> Cursor:
        if self.tool.places and not canvas.shown.cloud.plane.columns:
            return Cursor.ForbiddenCursor
        if self.tool is MOVE or (self.tool is PAN and is_quick(self.document.prepared)):
            few = len(canvas.shown.cloud.rows) <= 100_000
            if handles.start_at(canvas, pointer) is not None:
                return Cursor.SizeAllCursor
            if self.tool is MOVE and few and canvas.point_at(pointer.pixel) is not None:
                return Cursor.PointingHandCursor
            if handles.radius_at(canvas, pointer) is not None:
                return Cursor.SizeBDiagCursor
        return self.tool.cursor

    def _algorithm_changed(self) -> None:
        if self.offers(self.tool):
            self.changed.emit()
        else:
            self.choose(PAN if self.document.from_file else MOVE)

    def _editable_changed(self) -> None:
        if self.tool.edits and not self.document.editable:
            self.choose(PAN)

    def _guarded(self, gesture: Gesture) -> Gesture:
        jumps, pointer = self.document.jumps, None
        try:
            while self.document.jumps == jumps:
                gesture.send(pointer)
                pointer = yield
        except StopIteration:
            pass
        except InputError as error:
            self.workspace.told.emit(str(error))
        finally:
            gesture.close()


def _pan(box: Toolbox, canvas: Canvas, start: Pointer) -> Gesture:
    # Handles change only parameters, but among many points a pan would often catch one.
    if is_quick(box.document.prepared):
        return _move(box, canvas, start, points=False)
    return _pan_or_pick(box, canvas, start)


def _move(box: Toolbox, canvas: Canvas, start: Pointer, points: bool = True) -> Gesture:
    if (center := handles.start_at(canvas, start)) is not None:
        return handles.drag_start(box.workspace, canvas, box.placing(canvas), center)
    if (point := canvas.point_at(start.pixel)) is not None and points:
        return _drag_points(box, canvas, start, point)
    if point is None and (grip := handles.radius_at(canvas, start)) is not None:
        return handles.drag_radius(box.workspace, canvas, *grip)
    return _pan_or_pick(box, canvas, start)


def _pan_or_pick(box: Toolbox, canvas: Canvas, start: Pointer) -> Gesture:
    last, dragged = start, False
    while pointer := (yield):
        dragged = dragged or not _is_click(start, pointer)
        canvas.pan(pointer.pixel - last.pixel)
        last = pointer
    if not dragged:
        point = canvas.point_at(start.pixel)
        rows = NO_ROWS if point is None else canvas.shown.cloud.rows[point : point + 1]
        box.document.select(np.setxor1d(box.document.selection, rows) if start.adding else rows)


def _is_click(start: Pointer, pointer: Pointer) -> bool:
    return bool(np.hypot(*(pointer.pixel - start.pixel)) < _CLICK_PIXELS)


def _drag_points(box: Toolbox, canvas: Canvas, start: Pointer, point: int) -> Gesture:
    document, cloud, placing = box.document, canvas.shown.cloud, box.placing(canvas)
    grabbed = cloud.rows[point : point + 1]
    if start.adding:
        document.select(np.setxor1d(document.selection, grabbed))
        return
    if grabbed[0] not in document.selection:
        document.select(grabbed)
    points = cloud.points_of(document.selection)
    while (pointer := (yield)) and _is_click(start, pointer):
        pass
    if pointer and not cloud.plane.columns:
        raise InputError(
            tr("Points cannot be moved in a projection. Plot two columns to move them.")
        )
    with document.gesture(tr("Move point") if len(points) == 1 else tr("Move points")):
        while pointer:
            values = placing.shifted(points, point, pointer.xy - start.xy)
            document.edit(SetNumbers(cloud.rows[points], values), "", repeats=True)
            pointer = yield


def _append(box: Toolbox, placing: Placing, xy: Floats) -> None:
    box.document.edit(placing.new_rows(box.document.table, xy), "")


def _add(box: Toolbox, canvas: Canvas, start: Pointer) -> Gesture:
    placing, row = box.placing(canvas), box.document.table.n_rows
    with box.document.gesture(tr("Add point")):
        _append(box, placing, start.xy[None])
        while pointer := (yield):
            moved = SetNumbers([row], placing.values(pointer.xy[None]))
            box.document.edit(moved, "", repeats=True)


def _spray(box: Toolbox, canvas: Canvas, start: Pointer) -> Gesture:
    placing, view = box.placing(canvas), canvas.view
    pointer: Pointer | None = start
    with box.document.gesture(tr("Spray points")):
        while pointer:
            scatter = box.random.normal(0, _BRUSH_PIXELS, (_BRUSH_POINTS, 2))
            _append(box, placing, view.to_plot(pointer.pixel + scatter))
            canvas.sketch = ring(pointer.pixel, 2 * _BRUSH_PIXELS)
            last = pointer
            while (pointer := (yield)) and _is_click(last, pointer):
                pass


def stroke(canvas: Canvas, start: Pointer, reach: float, act: Callable[[Indices], None]) -> Gesture:
    """Calls `act` with the table rows that a round brush passes over."""
    last = start
    pointer: Pointer | None = start
    while pointer:
        # A quick hand leaves gaps between mouse events.
        stops = 1 + int(np.hypot(*(pointer.pixel - last.pixel)) / reach)
        path = np.linspace(pointer.pixel, last.pixel, stops, endpoint=False)
        points = np.unique(np.concatenate([canvas.points_near(pixel, reach) for pixel in path]))
        if len(points):
            act(canvas.shown.cloud.rows[points])
        canvas.sketch = ring(pointer.pixel, reach)
        last = pointer
        pointer = yield


def _erase(box: Toolbox, canvas: Canvas, start: Pointer) -> Gesture:
    def erase(rows: Indices) -> None:
        # A projection of many rows lags behind the table, and would name the wrong ones.
        if canvas.shown.cloud.prepared is box.document.prepared:
            box.document.edit(DeleteRows(rows), "")

    if (center := handles.start_at(canvas, start)) is not None:
        handles.remove_start(box.workspace, center)
        return
    with box.document.gesture(tr("Erase points")):
        yield from stroke(canvas, start, _ERASER_PIXELS, erase)


def _selecting(trace: Callable[[list[Floats]], Floats]) -> Callable[..., Gesture]:
    """A tool that selects inside the outline which `trace` makes of the pointer's path."""

    def select(box: Toolbox, canvas: Canvas, start: Pointer) -> Gesture:
        document, cloud = box.document, canvas.shown.cloud
        point = canvas.point_at(start.pixel)
        if point is not None and not document.from_file and cloud.rows[point] in document.selection:
            yield from _drag_points(box, canvas, start, point)
            return
        path = [start.xy]
        while pointer := (yield):
            if len(path) > 1 or not _is_click(start, pointer):
                path.append(pointer.xy)
                canvas.sketch = _outline(trace(path))
        if len(path) > 1:
            rows = cloud.rows[inside_polygon(cloud, canvas.view, trace(path))]
        else:
            rows = NO_ROWS if point is None else cloud.rows[point : point + 1]
        document.select(np.concatenate([document.selection, rows]) if start.adding else rows)

    return select


def _rectangle(path: list[Floats]) -> Floats:
    (x0, y0), (x1, y1) = path[0], path[-1]
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])


def _centers(box: Toolbox, canvas: Canvas, start: Pointer) -> Gesture:
    return handles.place_start(box.workspace, canvas, box.placing(canvas), start)


def ring(pixel: Floats, radius: float) -> Layer:
    def paint(painter: QPainter, view: Viewport) -> None:
        painter.setPen(pen(view.ink, 1, dashed=True))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(*pixel), radius, radius)

    return Layer(paint)


def _outline(corners: Floats) -> Layer:
    def paint(painter: QPainter, view: Viewport) -> None:
        painter.setPen(pen(view.ink, 1.2, dashed=True))
        painter.setBrush(with_alpha(view.ink, 0.07))
        painter.drawPolygon(QPolygonF([QPointF(*at) for at in view.to_pixels(corners).tolist()]))

    return Layer(paint)


_SELECTING = tr("Shift adds. In a drawing, drag a selected point to move them all.")

MOVE = Tool(
    term("Move"),
    "M",
    "cursor-default-outline",
    tr(
        "Drag a point, a starting centre or a circle's edge. Drag elsewhere to pan; scroll to zoom."
    ),
    _move,
    Cursor.ArrowCursor,
    edits=True,
)
ADD = Tool(
    term("Add"),
    "A",
    "plus-circle-outline",
    tr("Click to add a point."),
    _add,
    places=True,
    edits=True,
)
PAN = Tool(
    term("Pan"),
    "H",
    "hand-back-right-outline",
    tr(
        "Drag to pan; scroll to zoom; click a point to select it. This tool never changes the data."
    ),
    _pan,
    Cursor.OpenHandCursor,
)
TOOLS = (
    PAN,
    MOVE,
    ADD,
    Tool(term("Spray"), "S", "spray", tr("Drag to spray points."), _spray, places=True, edits=True),
    Tool(
        term("Erase"),
        "E",
        "eraser",
        tr("Drag over points to delete them, or click a starting centre."),
        _erase,
        edits=True,
    ),
    Tool(
        term("Select"),
        "R",
        "select",
        " ".join([tr("Drag a rectangle."), _SELECTING]),
        _selecting(_rectangle),
    ),
    Tool(
        term("Lasso"),
        "L",
        "lasso",
        " ".join([tr("Draw round the points."), _SELECTING]),
        _selecting(np.array),
    ),
    Tool(
        term("Centres"),
        "C",
        "crosshairs",
        tr("Click to place a starting centre, or to choose the first row. Drag one to move it."),
        _centers,
    ),
)
