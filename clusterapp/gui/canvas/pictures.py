"""The canvas as a PNG, SVG or PDF picture, and a run as an animated GIF."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFontInfo, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from clusterapp.activity import report
from clusterapp.errors import InputError
from clusterapp.gui.canvas.markers import marker
from clusterapp.gui.canvas.painting import paint_scene
from clusterapp.gui.canvas.points import PointPainter
from clusterapp.gui.canvas.scene import Scene, Viewport
from clusterapp.gui.canvas.view import Canvas
from clusterapp.messages import tr
from clusterapp.tables.writing.atomic import atomic_write

_SHARPNESS = 2
_PAD = 10
_LINE = 19
_CAPTION_LINES = 3
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop
_MOST_STEPS = 150
_GLIDED_STEPS = 40
_GLIDE = (0.15, 0.5, 0.85)
_GLIDE_MILLISECONDS = 70


@dataclass(frozen=True)
class Sheet:
    """Canvases where they stand in the window, each with a line below it, and a legend."""

    canvases: Sequence[tuple[Canvas, QRectF, str]]
    legend: Sequence[tuple[int, str, str]] = ()
    """The style, colour and name of each cluster."""

    @property
    def size(self) -> QSize:
        right = max(place.right() for _, place, _ in self.canvases)
        bottom = max(self._caption_box(place, text).bottom() for _, place, text in self.canvases)
        return QSize(round(right), round(bottom + _PAD + self._legend_places(right)[1]))

    def paint(self, painter: QPainter) -> None:
        size, view = self.size, self.canvases[0][0].view
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(0, 0, size.width(), size.height()), view.paper)
        for canvas, place, caption in self.canvases:
            canvas.scene().render(painter, place, canvas.sceneRect())
            _write(painter, self._caption_box(place, caption), caption, view)
        boxes, height = self._legend_places(size.width())
        for box, (style, color, name) in zip(boxes, self.legend, strict=True):
            box.translate(0, size.height() - height - _PAD / 2)
            shape = marker(style, 5).translated(box.left() + 6, box.top() + 8)
            painter.fillPath(shape, QColor(color))
            _write(painter, box.adjusted(17, 0, 0, 0), name, view)

    def _caption_box(self, place: QRectF, text: str) -> QRectF:
        box = QRectF(place.left() + _PAD, place.bottom() + 4, place.width() - 2 * _PAD, 1000)
        metrics = self.canvases[0][0].fontMetrics()
        box.setHeight(metrics.boundingRect(box.toRect(), _WRAPPED, text).height() + 4)
        return box

    def _legend_places(self, width: float) -> tuple[list[QRectF], float]:
        boxes, x, y = [], float(_PAD), 0.0
        for _, _, name in self.legend:
            length = self.canvases[0][0].fontMetrics().horizontalAdvance(name) + 40
            if x + length > width and x > _PAD:
                x, y = _PAD, y + _LINE
            boxes.append(QRectF(x, y, length, _LINE))
            x += length
        return boxes, y + _LINE * bool(boxes)


def _write(painter: QPainter, box: QRectF, text: str, view: Viewport) -> None:
    font = QApplication.font()
    font.setPixelSize(12)
    painter.setFont(font)
    painter.setPen(view.ink)
    painter.drawText(box, _WRAPPED, text)


def save_picture(sheet: Sheet, path: Path) -> None:
    """The format goes by the suffix."""
    size, suffix, buffer = sheet.size, path.suffix.lower(), QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    dpi = sheet.canvases[0][0].logicalDpiX()
    device: QImage | QSvgGenerator | QPdfWriter
    if suffix == ".png":
        device = QImage(size * _SHARPNESS, QImage.Format.Format_RGB32)
        device.setDevicePixelRatio(_SHARPNESS)
    elif suffix == ".svg":
        device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        device.setOutputDevice(buffer)
        device.setSize(size)
        device.setViewBox(QRectF(0, 0, size.width(), size.height()))
        device.setResolution(dpi)
        device.setTitle(path.stem)
    elif suffix == ".pdf":
        device = QPdfWriter(buffer)
        device.setResolution(dpi)
        device.setPageSize(
            QPageSize(
                QSizeF(size) / dpi, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch
            )
        )
        device.setPageMargins(QMarginsF())
    else:
        raise InputError(
            tr(
                "Cannot save a picture as {name}. End the name in .png, .svg or .pdf.",
                name=path.name,
            )
        )
    with QPainter(device) as painter:
        sheet.paint(painter)
    if isinstance(device, QImage):
        device.save(buffer, "PNG")  # type: ignore[call-overload]
    content = bytes(buffer.data().data())
    if isinstance(device, QSvgGenerator):
        # Qt names only its own font, and a viewer without it would use a serif, or none.
        family = html.escape(QFontInfo(QApplication.font()).family())
        fonts = f"font-family=\"'{family}', sans-serif\"".encode()
        content = re.sub(rb'font-family="[^"]*"', lambda _: fonts, content)
    with atomic_write(path) as temporary:
        temporary.write_bytes(content)


@dataclass(frozen=True)
class Film:
    """What a worker needs to draw frames like the canvas, without touching the widget."""

    backdrop: QImage
    box: QRectF
    view: Viewport

    @classmethod
    def of(cls, canvas: Canvas) -> "Film":
        """The axes are drawn once, here."""
        size = canvas.size()
        backdrop = QImage(
            size.width(), size.height() + _CAPTION_LINES * _LINE, QImage.Format.Format_RGB32
        )
        backdrop.fill(canvas.view.paper)
        with QPainter(backdrop) as painter:
            canvas.scene().render(painter, QRectF(canvas.rect()), canvas.sceneRect())
            box = canvas.box.mapRectToScene(canvas.box.rect())
            painter.fillRect(box, canvas.view.paper)
        return cls(backdrop, box, canvas.view)

    def save(self, path: Path, n_steps: int, step: Callable[[int], tuple[Scene, str]]) -> int:
        """Write the scenes and captions that `step` gives. Returns how many steps it shows."""
        from PIL import Image

        chosen = np.unique(np.linspace(0, n_steps - 1, min(n_steps, _MOST_STEPS)).round())
        hold = int(np.clip(30_000 / len(chosen), 200, 2000))
        frames, durations, earlier, points = [], [], None, PointPainter()

        def shoot(scene: Scene, caption: str, milliseconds: int) -> None:
            image = self._frame(scene, caption, points)
            size = image.width(), image.height()
            frame = Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX")
            frames.append(
                frame.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
            )
            durations.append(milliseconds)

        for done, index in enumerate(chosen.astype(int).tolist()):
            report(done / len(chosen), tr("Drawing the frames"))
            scene, caption = step(index)
            caption = f"{index + 1:,} / {n_steps:,}.  {caption}"
            figure = scene.figure
            if earlier is not None and figure is not None and n_steps <= _GLIDED_STEPS:
                for share in _GLIDE:
                    between = replace(scene, figure=figure.gliding_from(earlier, share))
                    shoot(between, caption, _GLIDE_MILLISECONDS)
            shoot(scene, caption, hold if index < n_steps - 1 else 4000)
            earlier = figure
        report(None, tr("Writing the GIF"))
        with atomic_write(path) as temporary:
            frames[0].save(
                temporary,
                "GIF",
                save_all=True,
                append_images=frames[1:],
                duration=durations,
                loop=0,
            )
        return len(chosen)

    def _frame(self, scene: Scene, caption: str, points: PointPainter) -> QImage:
        image = self.backdrop.copy()
        top = image.height() - _CAPTION_LINES * _LINE
        with QPainter(image) as painter:
            box = QRectF(_PAD, top, image.width() - 2 * _PAD, _CAPTION_LINES * _LINE)
            _write(painter, box, caption, self.view)
            painter.setClipRect(self.box)
            painter.translate(self.box.topLeft())
            paint_scene(painter, self.view, scene, points, 1.0)
        return image
