"""Why the algorithm was chosen, and the other results that were tried, as small pictures."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from clusterapp.analysis.auto import Candidate
from clusterapp.analysis.compare import inherit_styles, match_clusters
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.gui.panels.axes_bar import AxesBar
from clusterapp.gui.parts.theme import pen
from clusterapp.gui.parts.widgets import Text, column, debounce, row, tip
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.palette import UNCLUSTERED
from clusterapp.project.identity import colors_of, resized, styles_of
from clusterapp.project.runs import Run, Settings
from clusterapp.project.summary import short_title

_SHOWN = 3
_PICTURE = QSize(84, 46)
_MOST_DOTS = 2_000


class RunnersUp(QWidget):
    def __init__(self, workspace: Workspace, axes: AxesBar) -> None:
        super().__init__()
        self._workspace, self._axes = workspace, axes
        self._offers: list[Candidate] = []
        self.reason = Text()
        self.buttons = [QToolButton(autoRaise=True) for _ in range(_SHOWN)]
        for place, button in enumerate(self.buttons):
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.setIconSize(_PICTURE)
            button.setFont(Text(size=0.85).font())
            button.clicked.connect(partial(self._load, place))
        self.setLayout(
            column(self.reason, row(*((b, 1) for b in self.buttons), spacing=0), spacing=2)
        )
        self.hide()
        session = workspace.session
        signals = session.suggestions.changed, session.current_changed, axes.cloud_changed
        debounce(self, self._refresh, *signals, workspace.document.gesture_ended)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._refresh()

    def resizeEvent(self, event: QEvent) -> None:
        self._write_titles()

    def _refresh(self) -> None:
        document, session, cloud = (
            self._workspace.document,
            self._workspace.session,
            self._axes.cloud,
        )
        choice = None if document.is_classifying else session.suggestions.choice
        if choice is None or cloud.prepared is not document.prepared:
            self.setVisible(choice is not None and self.isVisible())
            return
        if document.in_gesture:
            return
        others = [
            e
            for e in (choice.best, *choice.alternatives)
            if Settings.offered(e) != session.settings
        ]
        self._offers = others[:_SHOWN]
        if choice.best in others:
            self.reason.say(tr("The automatic choice, and the runners-up:"))
        else:
            self.reason.say(" ".join([choice.reason, tr("Runners-up:") if others else ""]))
        some = slice(None, None, 1 + len(choice.rows) // _MOST_DOTS)
        xy = cloud.xy[:, choice.rows[some]]
        for place, button in enumerate(self.buttons):
            button.setVisible(place < len(self._offers))
        for button, offer in zip(self.buttons, self._offers, strict=False):
            clusters = trn("{n:,} cluster", "{n:,} clusters", offer.clusters)
            words = f"{short_title(Settings.offered(offer))}: {clusters}. {offer.verdict.headline}."
            colors = _colors(offer.labels, session.current, choice.rows)
            button.setIcon(QIcon(self._picture(xy, offer.labels[some], colors)))
            button.setToolTip(tip(words))
            button.setAccessibleName(words)
        self._write_titles()
        self.show()

    def _write_titles(self) -> None:
        room = self.width() // max(len(self._offers), 1) - 4
        for button, offer in zip(self.buttons, self._offers, strict=False):
            title = button.fontMetrics().elidedText(
                offer.algorithm.title, Qt.TextElideMode.ElideRight, room
            )
            button.setText(
                "\n".join([title, trn("{n:,} cluster", "{n:,} clusters", offer.clusters)])
            )

    def _picture(self, xy: Floats, labels: Labels, colors: tuple[str, ...]) -> QPixmap:
        ratio = self.devicePixelRatioF()
        picture = QPixmap(_PICTURE * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(self.palette().color(QPalette.ColorRole.Base))
        low, high = np.quantile(xy, (0.002, 0.998), axis=1)[:, :, None]
        shares = np.where(high > low, (xy - low) / np.where(high > low, high - low, 1), 0.5).clip(
            -1, 2
        )
        x, y = 3 + shares[0] * (_PICTURE.width() - 6), 3 + (1 - shares[1]) * (_PICTURE.height() - 6)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for label in np.unique(labels).tolist():
                color = QColor(UNCLUSTERED if label < 0 else colors[label])
                painter.setPen(pen(color, 3 if len(labels) < 100 else 1.6))
                painter.drawPointsNp(x[labels == label], y[labels == label])
        return picture

    def _load(self, place: int) -> None:
        if place < len(self._offers):
            settings = Settings.offered(self._offers[place])
            self._workspace.document.set_settings(settings, tr("Load runner-up"))
            self._workspace.session.ensure_current()


def _colors(labels: Labels, shown: Run | None, rows: Indices) -> tuple[str, ...]:
    """Those that the clusters would inherit from the run on show."""
    if shown is None:
        return colors_of(None, resized((), int(labels.max()) + 1))
    matches = match_clusters(shown.result.labels[rows], labels)
    return colors_of(None, inherit_styles(matches, styles_of(shown)))
