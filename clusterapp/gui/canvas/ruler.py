"""Distances on a plane that is whole, and the edge of a ball there: a circle or a diamond."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPolygonF

from clusterapp.arrays import Floats
from clusterapp.distance import L2, Norm
from clusterapp.gui.canvas.plane import Plane
from clusterapp.gui.canvas.scene import LARGEST_RADIUS, Viewport


@dataclass(frozen=True, eq=False)
class Ruler:
    plane: Plane
    norm: Norm

    @cached_property
    def _axes(self) -> Floats:
        """(2, 2) where a step of 1 along each coordinate leads. A projection turns them."""
        basis, unit = self.plane.basis, self.plane.unit
        return basis if np.linalg.matrix_rank(basis / unit) == 2 else np.diag(unit)

    def lengths(self, offsets: Floats) -> Floats:
        """Of steps that are given in plot coordinates."""
        steps = offsets / self.plane.unit
        if self.norm is L2:
            return np.hypot(*steps.T)
        return np.abs(steps @ (self._axes / self.plane.unit).T).sum(axis=-1)

    def edge(self, view: Viewport, at: QPointF, radius: float, angles: Floats) -> list[QPointF]:
        """The pixels on a ball's edge at these angles, counted anticlockwise from the right."""
        steps = np.column_stack([np.cos(angles), np.sin(angles)]) * self.plane.unit
        offsets = steps * (radius / self.lengths(steps))[:, None] * view.scale
        return [at + QPointF(x, y) for x, y in offsets.tolist()]

    def draw_ball(self, painter: QPainter, view: Viewport, at: QPointF, radius: float) -> None:
        radii = np.abs(radius * self.plane.unit * view.scale)
        if not radii.max() < LARGEST_RADIUS:
            return
        if self.norm is L2:
            painter.drawEllipse(at, *radii)
        else:
            corners = np.vstack([self._axes, -self._axes]) * radius * view.scale
            painter.drawPolygon(QPolygonF([at + QPointF(x, y) for x, y in corners.tolist()]))
