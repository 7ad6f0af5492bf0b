"""All that a canvas draws, as one value."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import L2, Distance, Norm
from clusterapp.engine.shapes import Circle, Shape
from clusterapp.gui.canvas.cells import Borders, cell_borders
from clusterapp.gui.canvas.plane import Cloud, Plane
from clusterapp.project.identity import Styles

_FAR_PIXELS = 1e6
LARGEST_RADIUS = 1e5
"""In pixels. Larger circles are not drawn."""


@dataclass(frozen=True, eq=False)
class Viewport:
    """Where plot coordinates fall on the screen, and the look of what is drawn there."""

    corner: Floats
    """The plot coordinates of the top left pixel."""
    scale: Floats
    """Pixels per plot unit; negative in y."""
    width: float
    height: float
    size: float
    """How much larger than usual markers and text are."""
    ink: QColor
    paper: QColor

    @property
    def rect(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest plot coordinates in view."""
        corners = self.to_plot(np.array([[0, 0], [self.width, self.height]]))
        return corners.min(axis=0), corners.max(axis=0)

    def to_pixels(self, xy: Floats) -> Floats:
        return (xy - self.corner) * self.scale

    def to_plot(self, pixels: Floats) -> Floats:
        return pixels / self.scale + self.corner

    def point(self, xy: Floats) -> QPointF:
        pixel = self.to_pixels(xy)
        # Qt's painter misdraws far beyond the screen; shrinking keeps the direction.
        return QPointF(*(pixel / max(1.0, np.abs(pixel).max() / _FAR_PIXELS)))


@dataclass(frozen=True, eq=False)
class Figure:
    """The geometry of a step or a result, in the clustered space."""

    plane: Plane
    centers: Floats
    shapes: tuple[Shape, ...] = ()
    cells: bool = False
    norm: Norm = L2
    trails: tuple[Floats, ...] = ()
    """The centres at earlier steps, oldest first."""

    @cached_property
    def borders(self) -> Borders | None:
        # Under Manhattan distance the borders are not the straight bisectors.
        if not (self.cells and self.plane.is_whole and self.norm is L2):
            return None
        return cell_borders(self.plane.project(self.centers) / self.plane.unit)

    def gliding_from(self, earlier: "Figure", share: float) -> "Figure":
        """This figure with its centres and balls only `share` of the way from `earlier`."""
        centers = self.centers.copy()
        if centers.shape == earlier.centers.shape:
            centers += (1 - share) * (earlier.centers - centers)
        shapes = list(self.shapes)
        was = [shape for shape in earlier.shapes if _is_moving_ball(shape)]
        now = [place for place, shape in enumerate(shapes) if _is_moving_ball(shape)]
        if len(was) == len(now) == 1 and centers.shape[1] == earlier.centers.shape[1]:
            old, new = was[0], shapes[now[0]]
            assert isinstance(old, Circle) and isinstance(new, Circle)
            shapes[now[0]] = replace(
                new,
                at=old.at + share * (new.at - old.at),
                radius=old.radius + share * (new.radius - old.radius),
            )
        return replace(self, centers=centers, shapes=tuple(shapes))


def _is_moving_ball(shape: Shape) -> bool:
    return isinstance(shape, Circle) and shape.role == "focus"


@dataclass(frozen=True, eq=False)
class RadiusHandle:
    name: str
    text: str
    radius: float
    """Like that of a `Circle`."""
    anchors: Floats
    """(circles, 2) plot coordinates of the circles whose edge sets it."""
    drawn: bool
    """Whether to draw the first circle, with a grip."""
    distance: Distance


@dataclass(frozen=True, eq=False)
class Handles:
    """The parameters that can be taken hold of on the canvas."""

    radii: tuple[RadiusHandle, ...] = ()
    starts: Floats | None = None
    """(centres, 2) plot coordinates of the starting centres, or of the first row."""


@dataclass(frozen=True)
class Layer:
    """Extra drawing, beneath the points or over them."""

    paint: Callable[[QPainter, Viewport], None]
    beneath: bool = False


@dataclass(frozen=True, eq=False)
class Scene:
    cloud: Cloud
    labels: Labels | None = None
    styles: Styles = ()
    colors: tuple[str, ...] = ()
    figure: Figure | None = None
    firmness: np.ndarray | None = None
    """As in a `Step`. The least firm points are outlines, or pale if too small for that."""
    room: Floats | None = None
    """The lowest and the highest corner of what is worth seeing besides the points."""
    faded: bool = False
    selected: Indices | None = None
    """Points, not table rows."""
    handles: Handles = Handles()
    layers: tuple[Layer, ...] = ()
