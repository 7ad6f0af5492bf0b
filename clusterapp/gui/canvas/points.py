"""Draws the points: as shapes when few are in view, and as an image when many are."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.geometry import raster
from clusterapp.gui.canvas.markers import N_SHAPES, marker, sprites
from clusterapp.gui.canvas.scene import Scene, Viewport
from clusterapp.gui.parts.theme import pen
from clusterapp.palette import UNCLUSTERED
from clusterapp.project.identity import Styles

MOST_SHAPES = 1000
FEW = 40
"""Up to this many points in view are numbered."""
# Up to so many points in view: the side of a sprite, and the opacity of a lone point.
_DOTS = ((6_000, 7, 0.85), (20_000, 5, 0.7), (60_000, 3, 0.55), (300_000, 2, 0.4))
_FINEST_DOT = 1, 0.45
_FILL_BARS, _FILLS = (0.6, 0.8, 0.95), (0.4, 0.55, 0.75, 1.0)
"""The firmness that each fuller fill needs, and how much of its colour a dot has at each."""


def marker_radius(visible: int, view: Viewport) -> float:
    return view.size * (5.5 if visible <= FEW else 4.0 if visible <= 400 else 3.2)


class _Raster:
    """An image of points, drawn again only when they or the view change."""

    def __init__(self) -> None:
        self._sources: tuple[object, ...] = ()
        self._look: tuple[object, ...] = ()
        self.image: QImage | None = None
        """None if so few are in view that shapes serve better."""

    def is_of(self, sources: tuple[object, ...], look: tuple[object, ...]) -> bool:
        same = look == self._look and all(a is b for a, b in zip(sources, self._sources))  # noqa: B905
        self._sources, self._look = sources, look
        return same

    def draw(
        self,
        xy: Floats,
        labels: Labels,
        styles: Styles,
        colors: tuple[str, ...],
        view: Viewport,
        ratio: float,
    ) -> None:
        width, height = max(1, round(view.width * ratio)), max(1, round(view.height * ratio))
        counted = raster.tally(xy, labels, view.scale * ratio, view.corner, width, height)
        self.image = None
        if counted.visible <= MOST_SHAPES:
            return
        side, faintest = next((dot[1:] for dot in _DOTS if counted.visible <= dot[0]), _FINEST_DOT)
        opaque = [0xFF000000 | int(color[1:], 16) for color in (*colors, UNCLUSTERED)]
        shapes = np.array([*styles, 0], np.int32) % N_SHAPES
        stamps = sprites(round(side * ratio * view.size))
        self._pixels = raster.shade(counted, np.array(opaque, np.uint32), shapes, stamps, faintest)
        premultiplied = QImage.Format.Format_ARGB32_Premultiplied
        self.image = QImage(self._pixels.data, width, height, premultiplied)


class PointPainter:
    def __init__(self) -> None:
        self._points, self._selected = _Raster(), _Raster()

    def paint(self, painter: QPainter, view: Viewport, scene: Scene, ratio: float) -> Indices:
        """Returns the points that were drawn as shapes. `ratio` is device pixels per pixel."""
        cloud, chosen = scene.cloud, scene.selected
        any_chosen = chosen is not None and len(chosen) > 0
        labels = np.full(len(cloud.rows), -1, np.int32) if scene.labels is None else scene.labels
        look = (*view.corner, *view.scale, view.rect, view.size, view.paper, ratio, scene.colors)
        many = len(labels) > MOST_SHAPES
        if many and not self._points.is_of((cloud, scene.labels, scene.firmness), look):
            self._points.draw(cloud.xy, *_paled(scene, labels, view), view, ratio)
        image = self._points.image if many else None
        shaped = np.empty(0, np.int64) if image else cloud.within(*view.bounds)
        radius = marker_radius(MOST_SHAPES if image else len(shaped), view)

        # Everything else steps back while something is selected.
        painter.setOpacity(0.3 if any_chosen and image else 0.45 if scene.faded else 1.0)
        if image:
            painter.drawImage(view.rect, image)
        _paint_shapes(painter, view, scene, shaped, labels, radius)
        painter.setOpacity(1.0)
        if chosen is None or not any_chosen:
            return shaped

        if len(chosen) > MOST_SHAPES:
            if not self._selected.is_of((cloud, scene.labels, chosen), look):
                xy = cloud.xy.take(chosen, axis=1)
                self._selected.draw(xy, labels[chosen], scene.styles, scene.colors, view, ratio)
            if self._selected.image:
                painter.drawImage(view.rect, self._selected.image)
                return shaped
            chosen = np.intersect1d(chosen, cloud.within(*view.bounds), assume_unique=True)
        _paint_shapes(painter, view, scene, chosen, labels, radius, pen(view.ink, 1.8 * view.size))
        return shaped


def _fills(firmness: np.ndarray) -> Labels:
    """Places in `_FILLS`."""
    return np.add.reduce([firmness > bar for bar in _FILL_BARS], dtype=np.int32)


def _mixed(color: str, paper: QColor, share: float) -> str:
    own, other = (np.array(bytearray.fromhex(each[1:])) for each in (color, paper.name()))
    return "#" + (share * own + (1 - share) * other).astype(np.uint8).tobytes().hex()


def _paled(scene: Scene, labels: Labels, view: Viewport) -> tuple[Labels, Styles, tuple[str, ...]]:
    """Labels, styles and colours in which each fill has its own copy of every cluster."""
    if scene.firmness is None:
        return labels, scene.styles, scene.colors
    colors = tuple(_mixed(color, view.paper, share) for share in _FILLS for color in scene.colors)
    shifted = labels + _fills(scene.firmness) * (labels >= 0) * np.int32(len(scene.colors))
    return shifted, scene.styles * len(_FILLS), colors


def _paint_shapes(
    painter: QPainter,
    view: Viewport,
    scene: Scene,
    points: Indices,
    labels: Labels,
    radius: float,
    outline: QPen | None = None,
) -> None:
    radius += 1 if outline else 0
    points = points[np.argsort(labels[points], kind="stable")]
    pixels = view.to_pixels(scene.cloud.xy[:, points].T).tolist()
    firmness = np.ones(len(points)) if scene.firmness is None else scene.firmness[points]
    drawing = None
    for (x, y), label, fill in zip(
        pixels, labels[points].tolist(), _fills(firmness).tolist(), strict=True
    ):
        if (label, fill) != drawing:
            drawing = label, fill
            shape = marker(scene.styles[label] if label >= 0 else 0, radius)
            color, whole = (
                scene.colors[label] if label >= 0 else UNCLUSTERED,
                fill == len(_FILL_BARS),
            )
            painter.setPen(
                outline or (pen(view.paper, 0.7) if whole else pen(QColor(color), 1.6 - 0.3 * fill))
            )
            painter.setBrush(
                QColor(_mixed(color, view.paper, _FILLS[fill] ** 2)) if fill else view.paper
            )
        painter.drawPath(shape.translated(x, y))


def row_numbers(view: Viewport, scene: Scene, shaped: Indices) -> list[tuple[QPointF, str]]:
    """Where few points are in view, the number of each; coinciding rows share one label."""
    if len(shaped) > FEW:
        return []
    numbers: dict[tuple[float, float], list[str]] = {}
    for point in shaped:
        x, y = view.to_pixels(scene.cloud.xy[:, point]).round()
        numbers.setdefault((x, y), []).append(str(scene.cloud.rows[point] + 1))
    return [
        (QPointF(*at), ", ".join(rows[:3]) + ("…" if len(rows) > 3 else ""))
        for at, rows in numbers.items()
    ]
