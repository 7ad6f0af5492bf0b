"""Decision regions: the class that each place in view would be voted."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, QRectF
from PySide6.QtGui import QImage, QPainter

from clusterapp.gui.canvas.plane import Plane
from clusterapp.gui.canvas.scene import Layer, Scene, Viewport
from clusterapp.gui.classifying.sources import voting_run
from clusterapp.gui.panels.stage import Stage
from clusterapp.gui.parts.widgets import debounce
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.workspace import Workspace
from clusterapp.project.analyses import CLASSIFICATION
from clusterapp.project.identity import colors_of, styles_of
from clusterapp.project.runs import Run

_FILL_OPACITY, _BORDER_OPACITY = 40, 130
_MARGIN = 0.08
"""Of the view, on each side, so that a pan does not at once uncover bare paper."""
_MOST_PIXELS = 600_000
_DRAFT_PIXELS = 60_000
_LARGEST_ZOOM = 50


@dataclass(frozen=True)
class _Request:
    run: Run
    columns: tuple[str, ...]
    corners: tuple[float, ...]
    """Left, top, right and bottom, in plot coordinates."""
    size: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Map:
    request: _Request
    image: QImage

    def paint(self, painter: QPainter, view: Viewport) -> None:
        (left, top), (right, bottom) = view.to_pixels(np.reshape(self.request.corners, (2, 2)))
        if right - left < _LARGEST_ZOOM * view.width:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(left, top, right - left, bottom - top), self.image)


def _draw(request: _Request) -> Map:
    (left, top, right, bottom), (width, height) = request.corners, request.size
    plane = Plane.of_columns(request.run.prepared, request.columns)
    pixel = np.diag([(right - left) / width, (bottom - top) / height])
    [first] = plane.lift(np.array([[left, top]]) + pixel.sum(axis=0) / 2)
    across, down = pixel / plane.unit @ (plane.basis / plane.unit).T
    codes = CLASSIFICATION.of(request.run).regions(first, across, down, width, height)
    border = np.zeros(codes.shape, bool)
    for codes_along, border_along in ((codes, border), (codes.T, border.T)):
        differs = codes_along[1:] != codes_along[:-1]
        border_along[1:] |= differs
        border_along[:-1] |= differs
    colors = colors_of(request.run, styles_of(request.run))
    tints = np.array([int(color[1:], 16) for color in colors], np.uint32)
    opacity = np.where(border, np.uint32(_BORDER_OPACITY << 24), np.uint32(_FILL_OPACITY << 24))
    pixels = tints[codes] | opacity
    image = QImage(pixels.data, width, height, QImage.Format.Format_ARGB32)
    return Map(request, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))


class Regions(QObject):
    """Drawn only where the plotted columns are the whole space."""

    def __init__(self, workspace: Workspace, stage: Stage) -> None:
        super().__init__(stage)
        self._workspace, self._stage = workspace, stage
        self.wanted = True
        self.map: Map | None = None
        # The only failure is a view too far out for distances, where there is nothing to show.
        self._drawing: Computation[_Request, Map] = Computation(
            self, "", self._drawn, lambda _: self._drawn(None), interim=True
        )
        box, session = stage.canvas.box, workspace.session
        signals = box.sigRangeChanged, box.sigResized, stage.axes.cloud_changed
        changes = session.current_changed, session.state_changed, workspace.document.gesture_ended
        debounce(self, self._refresh, *signals, *changes, wait=25)
        workspace.document.opened.connect(self._withdraw)
        stage.layer_makers.append(self._layer)

    def set_wanted(self, wanted: bool) -> None:
        self.wanted = wanted
        self._refresh()

    def _refresh(self) -> None:
        run, document = voting_run(self._workspace.session), self._workspace.document
        plane = self._stage.axes.cloud.plane
        if not (run and self.wanted and plane.is_whole):
            self._withdraw()
            return
        was, now = run.prepared.preparation, document.preparation
        if was.axes != now.axes or document.prepared is None:
            self._withdraw()
            return
        view = self._stage.canvas.view
        size = np.array([view.width, view.height])
        corners = view.to_plot(np.array([-_MARGIN * size, (1 + _MARGIN) * size]))
        size = size * (1 + 2 * _MARGIN)
        most = _DRAFT_PIXELS if document.in_gesture else _MOST_PIXELS
        width, height = np.ceil(size * min(1.0, np.sqrt(most / size.prod()))).astype(int).tolist()
        request = _Request(run, plane.columns, tuple(corners.ravel()), (width, height))
        self._drawing.request(request, lambda: _draw(request))

    def _withdraw(self) -> None:
        self._drawing.cancel()
        if self.map is not None:
            self._drawn(None)

    def _drawn(self, drawn: Map | None) -> None:
        self.map = drawn
        self._stage.redraw()

    def _layer(self, scene: Scene) -> Layer | None:
        step = self._workspace.player.step
        # In the middle of playback the regions would give the answers away.
        if self.map is None or (step is not None and step.result is None):
            return None
        fits = scene.cloud.plane.is_whole and self.map.request.columns == scene.cloud.plane.columns
        return Layer(self.map.paint, beneath=True) if fits else None
