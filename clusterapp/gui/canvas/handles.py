"""Parameters taken hold of on the canvas: radii, starting centres and the first row."""

from contextlib import suppress

import numpy as np

from clusterapp.arrays import Floats
from clusterapp.distance import Distance
from clusterapp.engine.shapes import Circle
from clusterapp.errors import InputError, ParameterError
from clusterapp.gui.canvas.placing import Placing
from clusterapp.gui.canvas.plane import Cloud
from clusterapp.gui.canvas.ruler import Ruler
from clusterapp.gui.canvas.scene import Figure, Handles, RadiusHandle
from clusterapp.gui.canvas.view import Canvas, Gesture, Pointer
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.runs import Settings
from clusterapp.wording import number, significant

_EDGE_PIXELS = 6
_START_PIXELS = 12


def start_parameter(settings: Settings) -> str | None:
    """The parameter that takes starting centres or a first row, if the algorithm has one."""
    specs = settings.parameters.specs().items()
    return next((name for name, spec in specs if spec.kind == "centers" or spec.or_row), None)


def handles_of(settings: Settings, cloud: Cloud, figure: Figure | None, drawn: bool) -> Handles:
    """With `drawn` false, as during playback, only the figure's own circles can be dragged."""
    if cloud.prepared is None:
        return Handles()
    distance = cloud.prepared.space.distance
    radii = _radii(settings, cloud, figure, drawn, distance) if cloud.plane.is_whole else ()
    return Handles(radii, _starts(settings, cloud) if drawn else None)


def _radii(
    settings: Settings, cloud: Cloud, figure: Figure | None, drawn: bool, distance: Distance
) -> tuple[RadiusHandle, ...]:
    first, circles = cloud.xy[:, 0], []
    if figure is not None and len(figure.centers):
        first = figure.plane.project(figure.centers[0])
        shapes = (shape for shape in figure.shapes[:300] if isinstance(shape, Circle))
        circles = [(shape.radius, figure.plane.project(shape.at)) for shape in shapes]
    handles = []
    for name, spec in settings.parameters.specs().items():
        length = getattr(settings.parameters, name)
        if spec.radius and length is not None:
            radius = distance.chord(length)
            anchors = [first] * drawn + [at for size, at in circles if size == radius]
            text = f"{spec.symbol or spec.label} = {number(length)}"
            if anchors:
                handles.append(RadiusHandle(name, text, radius, np.array(anchors), drawn, distance))
    return tuple(handles)


def _starts(settings: Settings, cloud: Cloud) -> Floats | None:
    name, prepared = start_parameter(settings), cloud.prepared
    value = None if name is None else getattr(settings.parameters, name)
    if isinstance(value, int):
        return cloud.xy[:, cloud.rows == value].T
    if (
        prepared is not None
        and isinstance(value, tuple)
        and len(value[0]) == len(prepared.space.columns)
    ):
        points = np.nan_to_num(prepared.space.forward(np.array(value)), posinf=0, neginf=0)
        return cloud.plane.project(points)
    return None


def radius_at(canvas: Canvas, pointer: Pointer) -> tuple[RadiusHandle, Floats] | None:
    """The handle whose edge is under the pointer, and the centre of that circle."""
    plane = canvas.shown.cloud.plane
    pixels = abs(plane.unit[0] * canvas.view.scale[0])
    found, least = None, _EDGE_PIXELS * canvas.magnification
    for handle in canvas.shown.handles.radii:
        lengths = Ruler(plane, handle.distance.norm).lengths(handle.anchors - pointer.xy)
        gaps = np.abs(lengths - handle.radius) * pixels
        if gaps.min() <= least:
            found, least = (handle, handle.anchors[gaps.argmin()]), gaps.min()
    return found


def start_at(canvas: Canvas, pointer: Pointer) -> int | None:
    starts = canvas.shown.handles.starts
    if starts is None or not len(starts):
        return None
    gaps = np.hypot(*(canvas.view.to_pixels(starts) - pointer.pixel).T)
    return int(gaps.argmin()) if gaps.min() <= _START_PIXELS * canvas.magnification else None


def drag_radius(
    workspace: Workspace, canvas: Canvas, handle: RadiusHandle, anchor: Floats
) -> Gesture:
    ruler = Ruler(canvas.shown.cloud.plane, handle.distance.norm)
    # The clusters move as the radius changes; the circle in the user's hand must not.
    canvas.anchor = anchor
    with workspace.document.gesture(tr("Drag radius")):
        while pointer := (yield):
            radius = significant(
                handle.distance.length(float(ruler.lengths(pointer.xy - anchor))), 3
            )
            # The edge stops where it would cross another, as r min would r max.
            with suppress(ParameterError):
                workspace.set_parameters({handle.name: radius})


def place_start(workspace: Workspace, canvas: Canvas, placing: Placing, start: Pointer) -> Gesture:
    settings, prepared = workspace.settings, placing.cloud.prepared
    name = start_parameter(settings)
    if canvas.is_pane:
        raise InputError(tr("Place starting centres before comparing, or type them for a pane."))
    if name is None:
        raise InputError(
            tr("{algorithm} has no starting centres to place.", algorithm=settings.algorithm.title)
        )
    if prepared is None:
        raise InputError(tr("Add some points first."))
    with workspace.document.gesture(tr("Place start")):
        center = start_at(canvas, start)
        if center is None:
            placed = getattr(settings.parameters, name)
            center = len(placed) if isinstance(placed, tuple) else 0
            _put_start(workspace, canvas, placing, center, start)
        yield from drag_start(workspace, canvas, placing, center)


def drag_start(workspace: Workspace, canvas: Canvas, placing: Placing, center: int) -> Gesture:
    with workspace.document.gesture(tr("Move start")):
        while pointer := (yield):
            _put_start(workspace, canvas, placing, center, pointer)


def remove_start(workspace: Workspace, center: int) -> None:
    name = start_parameter(workspace.settings) or ""
    placed = getattr(workspace.settings.parameters, name)
    rest = placed[:center] + placed[center + 1 :] if isinstance(placed, tuple) else ()
    workspace.set_parameters({name: rest or None}, tr("Remove start"))


def _put_start(
    workspace: Workspace, canvas: Canvas, placing: Placing, center: int, pointer: Pointer
) -> None:
    parameters, cloud = workspace.settings.parameters, placing.cloud
    name = start_parameter(workspace.settings)
    if name is None or cloud.prepared is None:
        return
    if parameters.specs()[name].or_row:
        if (point := canvas.point_at(pointer.pixel)) is not None:
            workspace.set_parameters({name: int(cloud.rows[point])})
        return
    if not cloud.plane.columns:
        raise InputError(
            tr("Centres cannot be placed in a projection. Plot two columns to place them.")
        )
    columns = cloud.prepared.space.columns
    centers = list(getattr(parameters, name) or ())
    if center < len(centers):
        values = dict(zip(columns, centers[center], strict=False))
    else:
        # The columns out of sight come from the row that is nearest on the screen.
        offsets = (cloud.xy.T - pointer.xy) * placing.view.scale
        nearest = np.einsum("ij,ij->i", offsets, offsets).argmin()
        values = {column: float(cloud.prepared.original(column)[nearest]) for column in columns}
    values |= {column: float(at[0]) for column, at in placing.values(pointer.xy[None]).items()}
    centers[center : center + 1] = [tuple(values.values())]
    workspace.set_parameters({name: centers})
