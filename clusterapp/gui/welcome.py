"""The empty window, and the three ways out of it."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from clusterapp.gui.theme import set_icon
from clusterapp.gui.widgets import STRETCH, Text, column, having, row


class Welcome(QWidget):
    def __init__(
        self, open_file: Callable[[], None], draw: Callable[[], None], examples: QMenu
    ) -> None:
        super().__init__()
        self.open = _way("Open a file", "folder-open-outline")
        self.open.clicked.connect(open_file)
        self.draw = _way("Draw points", "gesture-tap")
        self.draw.clicked.connect(draw)
        self.examples = _way("Try an example", "school-outline")
        self.examples.clicked.connect(
            lambda: examples.popup(self.examples.mapToGlobal(self.examples.rect().topRight()))
        )
        title = Text("Find the groups in your data", bold=True, size=1.9)
        hint = Text(
            "Drop a CSV, Excel, ODS or Parquet file here, or paste cells from a spreadsheet.",
            muted=True,
            size=1.1,
        )
        for text in (title, hint):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        ways = row(STRETCH, self.open, self.draw, self.examples, STRETCH, spacing=16)
        self.setLayout(column(STRETCH, title, ways, hint, STRETCH, margin=24, spacing=26))


def _way(text: str, icon: str) -> QToolButton:
    way = having(QToolButton(), text=text, iconSize=QSize(44, 44), minimumSize=QSize(170, 112))
    way.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    way.setStyleSheet("padding-top: 14px")
    set_icon(way, icon)
    return way
