"""The page that shows until something is opened."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QToolButton, QWidget

from clusterapp.gui.files.recent import recent_files
from clusterapp.gui.parts.link import Link
from clusterapp.gui.parts.theme import set_icon
from clusterapp.gui.parts.widgets import STRETCH, Text, column, row, tip, with_properties
from clusterapp.messages import tr

_RECENT = 4


class Welcome(QWidget):
    path_chosen = Signal(Path)

    def __init__(self) -> None:
        super().__init__()
        self.open = _big_button(tr("Open a file"), "folder-open-outline")
        self.draw = _big_button(tr("Draw points"), "gesture-tap")
        self.examples = _big_button(tr("Try an example"), "school-outline")
        title = Text(tr("Find the groups in your data"), bold=True, size=1.9)
        hint = Text(
            tr("Drop a CSV, Excel, SPSS or other table here, or paste cells from a spreadsheet."),
            muted=True,
            size=1.1,
        )
        for text in (title, hint):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(STRETCH, self.open, self.draw, self.examples, STRETCH, spacing=16)
        self.recent = [self._link(path) for path in recent_files()[:_RECENT]]
        label = Text(tr("Recent:") if self.recent else "", muted=True, wrap=False)
        recent = row(STRETCH, label, *self.recent, STRETCH, spacing=14)
        self.setLayout(
            column(STRETCH, title, buttons, hint, recent, STRETCH, margin=24, spacing=26)
        )

    def _link(self, path: Path) -> Link:
        link = Link(self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 190))
        link.setToolTip(tip(str(path)))
        link.clicked.connect(partial(self._chosen, path))
        return link

    def _chosen(self, path: Path, *_: bool) -> None:
        self.path_chosen.emit(path)


def _big_button(text: str, icon: str) -> QToolButton:
    button = with_properties(
        QToolButton(), text=text, iconSize=QSize(60, 60), minimumSize=QSize(170, 104)
    )
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    set_icon(button, icon)
    return button
