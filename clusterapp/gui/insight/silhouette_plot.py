"""The silhouette plot, on its side: rows go across, cluster by cluster, from best to worst."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent

from clusterapp.analysis.scores import Silhouette
from clusterapp.arrays import Mask
from clusterapp.gui.insight.chart import Chart, ink
from clusterapp.gui.parts.plots import pg
from clusterapp.gui.parts.theme import pen, with_alpha
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_color, cluster_name

_BARS, _LEVELS = 1000, 300
_FAINT = 60
_CLICK_PIXELS = 4


class SilhouettePlot(Chart):
    """Drawn as one image, whose cost does not grow with the rows or the clusters."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Silhouette plot"))
        self.setAccessibleDescription(tr("The left and right arrow keys select a cluster."))
        self._workspace = workspace
        self._shown: tuple[Run, Silhouette] | None = None
        self._selected: Mask | None = None
        self._pressed_at = 0, 0
        self._cluster = -1
        self._image = pg.ImageItem(axisOrder="col-major")
        self._mean = pg.InfiniteLine(angle=0)
        self.addItem(self._image)
        self.addItem(self._mean)
        self.axes[1].setLabel(tr("Silhouette"))
        self.axes[0].setStyle(tickLength=0)
        self.axes[0].setHeight(2 * self.fontMetrics().height() + 4)
        self.box.sigResized.connect(self._name_clusters)

    def show_silhouette(self, run: Run, summary: Silhouette, selected: Mask) -> None:
        self._shown = (run, summary) if len(summary.rows) else None
        self._selected = selected[summary.rows] if selected.any() else None
        self.draw()

    def draw(self) -> None:
        if self._shown is None:
            return
        run, summary = self._shown
        rows = len(summary.rows)
        firsts = np.linspace(0, rows, min(rows, _BARS), endpoint=False).astype(int)
        # A bar of several rows shows its last, so that a cluster's worst rows are not lost.
        shown = np.append(firsts[1:], rows) - 1
        values, low = summary.values[shown, None], min(float(summary.values.min()), 0.0)
        levels = low + (np.arange(_LEVELS) + 0.5) * (1 - low) / _LEVELS
        filled = (levels >= np.minimum(values, 0)) & (levels <= np.maximum(values, 0))
        clusters, places = np.unique(summary.labels[shown], return_inverse=True)
        colors = np.array([QColor(cluster_color(run, c)).getRgb() for c in clusters.tolist()])
        bars = colors.astype(np.uint8)[places]
        if self._selected is not None:
            bars[~np.logical_or.reduceat(self._selected, firsts), 3] = _FAINT
        self._image.setImage(bars[:, None] * filled[..., None], autoLevels=False, levels=None)
        self._image.setRect(QRectF(0, low, rows, 1 - low))
        self._mean.setPos(summary.mean)
        line = pen(with_alpha(ink(), 0.8), 1.5, dashed=True)
        line.setCosmetic(True)
        self._mean.setPen(line)
        self.box.setRange(xRange=(0, rows), yRange=(low - 0.03, 1.03), padding=0)
        self._name_clusters()

    def describe(self, x: float) -> str:
        if self._shown is None:
            return ""
        (run, summary), at = self._shown, self._place(x)
        cluster = int(summary.labels[at])
        return tr(
            "Row {row:,}: {value:z.2f}\n{cluster}: mean {mean:z.2f}\n"
            "Click to select the cluster, or drag across rows.",
            row=run.prepared.rows[summary.rows[at]] + 1,
            value=summary.values[at],
            cluster=cluster_name(run, cluster),
            mean=summary.cluster_means[cluster],
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        self._pressed_at = position.x(), self._place(self.x_at(position))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and self._is_drag(event):
            self._select_span(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._shown is None:
            return
        if self._is_drag(event):
            self._select_span(event)
        else:
            self._select_cluster(int(self._shown[1].labels[self._pressed_at[1]]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step is None or self._shown is None:
            event.ignore()
        else:
            self._select_cluster((self._cluster + step) % self._shown[0].result.n_clusters)

    def _is_drag(self, event: QMouseEvent) -> bool:
        return abs(event.position().x() - self._pressed_at[0]) > _CLICK_PIXELS

    def _place(self, x: float) -> int:
        return int(np.clip(x, 0, len(self._shown[1].rows) - 1)) if self._shown else 0

    def _select_cluster(self, cluster: int) -> None:
        if self._shown is not None:
            self._cluster = cluster
            self._workspace.select_clusters(self._shown[0], [cluster])

    def _select_span(self, event: QMouseEvent) -> None:
        if self._shown is not None:
            run, summary = self._shown
            ends = self._pressed_at[1], self._place(self.x_at(event.position().toPoint()))
            self._workspace.select_points(run, summary.rows[min(ends) : max(ends) + 1])

    def _name_clusters(self) -> None:
        """Under each cluster, its name and mean, as far as there is room."""
        if self._shown is None:
            return
        run, summary = self._shown
        sizes, measure = np.bincount(summary.labels), self.fontMetrics().horizontalAdvance
        widths, middles = sizes * self.box.width() / sizes.sum(), np.cumsum(sizes) - sizes / 2
        ticks = []
        for cluster in np.flatnonzero(widths > measure("00")).tolist():
            name, mean = cluster_name(run, cluster), f"{summary.cluster_means[cluster]:z.2f}"
            room = int(widths[cluster]) - 2
            name = name if measure(name) < room else str(cluster + 1)
            ticks.append((middles[cluster], f"{name}\n{mean * (measure(mean) < room)}"))
        self.axes[0].setTicks([ticks])
