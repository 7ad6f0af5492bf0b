"""Several views in one tab, chosen from a list at its side."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QStackedWidget, QWidget

from clusterapp.gui.parts.widgets import row
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import shown, tr

Views = Mapping[str, Callable[[Workspace], QWidget]]
"""Builders by title, which is a `term`."""


class Pages(QWidget):
    """The drawer is wide and low, so the list takes width, not height."""

    def __init__(self, workspace: Workspace, name: str, views: Views) -> None:
        super().__init__()
        self._workspace, self._views = workspace, views
        self.titles = tuple(views)
        self._built: dict[str, QWidget] = {}
        self.list = QListWidget()
        self.list.setAccessibleName(name)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.viewport().setAutoFillBackground(False)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        metrics = self.fontMetrics()
        # The longest title of any tab, so that the lists of all tabs are equally wide.
        widest = max(map(metrics.horizontalAdvance, [tr("Agreement"), *map(shown, views)]))
        self.list.setFixedWidth(max(widest + 26, 90))
        for title in views:
            QListWidgetItem(shown(title), self.list).setSizeHint(QSize(0, metrics.height() + 12))
        self._stack = QStackedWidget()
        self.setLayout(row(self.list, (self._stack, 1), margin=4))
        self.list.currentRowChanged.connect(self._show_view)
        self.list.setCurrentRow(0)

    @property
    def view(self) -> QWidget:
        return self._built[self.titles[self.list.currentRow()]]

    def open(self, title: str) -> None:
        self.list.setCurrentRow(self.titles.index(title))

    def _show_view(self, place: int) -> None:
        title = self.titles[place]
        if title not in self._built:
            self._built[title] = self._views[title](self._workspace)
            self._stack.addWidget(self._built[title])
        self._stack.setCurrentWidget(self._built[title])
