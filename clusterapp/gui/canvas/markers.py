"""The marker shapes that go with the cluster colours."""

from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPainterPath, QPixmap, QPolygonF

from clusterapp.arrays import Floats

N_SHAPES = 7
"""Shares no factor with the twelve colours, so a pairing repeats only after 84 clusters."""

# Corners, first angle in degrees, and the radii that the corners take in turn.
_POLYGONS = (
    (4, 45, (1.25,)),
    (3, -90, (1.45,)),
    (4, 0, (1.3,)),
    (3, 90, (1.45,)),
    (10, -90, (1.5, 0.72)),
    (8, 45, (1.55, 0.62)),
)


@lru_cache(maxsize=256)
def marker(style: int, radius: float) -> QPainterPath:
    """A shape about the origin, with roughly the area of a disc of `radius`."""
    path = QPainterPath()
    if style % N_SHAPES == 0:
        path.addEllipse(QPointF(), radius, radius)
        return path
    corners, first, radii = _POLYGONS[style % N_SHAPES - 1]
    turns = np.exp(1j * np.radians(first + 360 * np.arange(corners) / corners))
    outline = radius * np.resize(radii, corners) * turns
    path.addPolygon(QPolygonF([QPointF(corner.real, corner.imag) for corner in outline]))
    path.closeSubpath()
    return path


@cache
def sprites(side: int) -> Floats:
    """(shapes, side, side) coverage of each marker."""
    coverage = np.ones((N_SHAPES, side, side))
    for style in range(N_SHAPES if side > 2 else 0):
        image = _drawn(style if side > 5 else 0, "black", side, side / (2.6 if side > 5 else 2.1))
        alpha = np.frombuffer(image.constBits(), np.uint32).reshape(side, side) >> 24
        coverage[style] = alpha / 255
    return coverage


@lru_cache(maxsize=512)
def marker_icon(style: int, color: str) -> QIcon:
    """The marker of a cluster, for lists and legends."""
    pixmap = QPixmap.fromImage(_drawn(style, color, 48, 14))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def _drawn(style: int, color: str, side: int, radius: float) -> QImage:
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(marker(style, radius).translated(side / 2, side / 2), QColor(color))
    return image
