"""From places on the screen to the values and the rows that the user means."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF

from clusterapp.arrays import Floats, Indices
from clusterapp.gui.canvas.plane import Cloud
from clusterapp.gui.canvas.scene import Layer, Viewport
from clusterapp.gui.parts.theme import pen, with_alpha
from clusterapp.tables.edits import Cells, InsertRows
from clusterapp.tables.table import Table
from clusterapp.wording import significant

_LEAST_GRID_PIXELS = 18
_DIGITS_ON_LOG_AXIS = 4


def grid_steps(view: Viewport) -> Floats:
    """On each axis, the least 1, 2 or 5 times a power of ten that is easy to hit."""
    least = _LEAST_GRID_PIXELS / np.abs(view.scale)
    steps = 10 ** np.floor(np.log10(least))[:, None] * (1, 2, 5, 10)
    return np.where(steps >= least[:, None], steps, np.inf).min(axis=1)


def _paint_grid(painter: QPainter, view: Viewport) -> None:
    steps, (low, high) = grid_steps(view), view.bounds
    xs, ys = (
        (np.arange(math.ceil(low[a] / steps[a]), high[a] / steps[a]) * steps[a] - view.corner[a])
        * view.scale[a]
        for a in (0, 1)
    )
    painter.setPen(pen(with_alpha(view.ink, 0.1), 1))
    painter.drawLines([QLineF(x, 0, x, view.height) for x in xs])
    painter.drawLines([QLineF(0, y, view.width, y) for y in ys])


GRID = Layer(_paint_grid, beneath=True)


@dataclass(frozen=True, eq=False)
class Placing:
    """Gives values with no more digits than the hand can mean."""

    cloud: Cloud
    view: Viewport
    snap: bool

    def values(self, xy: Floats) -> dict[str, Floats]:
        """The plotted columns at (n, 2) plot coordinates."""
        plane, steps = self.cloud.plane, grid_steps(self.view)
        values = plane.values_at(np.round(xy / steps) * steps if self.snap else xy)
        for axis, name in enumerate(plane.columns):
            decimals = math.ceil(math.log10(abs(self.view.scale[axis])))
            if plane.axes[axis].is_bent:
                values[name] = np.array([significant(v, _DIGITS_ON_LOG_AXIS) for v in values[name]])
            else:
                values[name] = np.array([round(v, decimals) + 0.0 for v in values[name].tolist()])
        return values

    def shifted(self, points: Indices, grabbed: int, shift: Floats) -> dict[str, Floats]:
        """`points` moved as one, so that the grabbed point lands on a round value."""
        plane, xy = self.cloud.plane, self.cloud.xy
        landed = self.values(xy[None, :, grabbed] + shift)
        values = plane.values_at(xy[:, points].T)
        start = plane.values_at(xy[None, :, grabbed])
        for axis, name in enumerate(plane.columns):
            if plane.axes[axis].log:
                moved = values[name] * (landed[name] / start[name])
            else:
                moved = values[name] - start[name] + landed[name]
            # Rounding drops the binary dust of the sum, as in 0.1 + 0.2.
            size = max(np.abs(moved).max(), abs(start[name][0]), 1e-290)
            values[name] = moved.round(13 - math.ceil(math.log10(size)))
        return values

    def new_rows(self, table: Table, xy: Floats) -> InsertRows:
        """Each chosen column that is not on an axis gets its median, or its commonest value."""
        rows = InsertRows.of_numbers(table, table.n_rows, self.values(xy))
        others = {name: one.repeated(len(xy)) for name, one in self._typical.items()}
        return replace(rows, cells={**others, **rows.cells})

    @cached_property
    def _typical(self) -> dict[str, Cells]:
        prepared, cells = self.cloud.prepared, {}
        if prepared is None:
            return {}
        for name in set(prepared.space.columns) - set(self.cloud.plane.columns):
            values = prepared.observed(name)
            if not len(known := np.flatnonzero(~np.isnan(values))):
                continue
            if category := prepared.space.categories.get(name):
                wanted = category.commonest(values[known])
            else:
                wanted = np.quantile(values[known], 0.5, method="lower")
            like = prepared.rows[[np.argmax(values == wanted)]]
            cells[name] = Cells.at(prepared.table, prepared.table.column(name), like)
        return cells


def inside_polygon(cloud: Cloud, view: Viewport, corners: Floats) -> Indices:
    """The points inside an outline. Filling it into a mask costs the same for any outline."""
    low, high = corners.min(axis=0), corners.max(axis=0)
    near = cloud.within(low, high)
    if not len(near) or (high <= low).any():
        return near[:0]
    width, height = np.clip((high - low) * np.abs(view.scale) * 2, 1, 3000).astype(int)
    scale = (width, height) / (high - low)
    mask = QImage(width + 1, height + 1, QImage.Format.Format_Grayscale8)
    mask.fill(0)
    with QPainter(mask) as painter:
        painter.setPen(Qt.GlobalColor.white)
        painter.setBrush(Qt.GlobalColor.white)
        outline = QPolygonF([QPointF(*at) for at in ((corners - low) * scale).tolist()])
        painter.drawPolygon(outline, Qt.FillRule.WindingFill)
    x, y = (((cloud.xy[a].take(near) - low[a]) * scale[a]).astype(np.int32) for a in (0, 1))
    return near[np.frombuffer(mask.constBits(), np.uint8).take(y * mask.bytesPerLine() + x) > 0]
