"""The Help window, with the manual's page for each algorithm, and About."""

from collections.abc import Iterator
from html import escape

from PySide6.QtGui import QKeySequence, QPalette, QTextTable, QTextTableFormat
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QMainWindow,
    QMenu,
    QMessageBox,
    QTextBrowser,
    QWidget,
)

from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.widgets import column, row, with_properties
from clusterapp.gui.shell.faults import versions
from clusterapp.messages import tr
from clusterapp.project.lessons.reference import topics

SHORTCUTS = "shortcuts"
# Few keyboards have the keys named after a command, such as Copy, or any past F12.
_RARE_KEYS = {  # untranslated
    *("Copy", "Paste", "Undo", "Redo", "Open", "New", "Save", "Help", "Zoom In", "Zoom Out"),
    *(f"F{n}" for n in range(13, 36)),
}


class Help(QDialog):
    """Stays open beside the work."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        with_properties(self, windowTitle=tr("Help"))
        self.resize(960, 620)
        self._window, self._topics = window, topics()
        self._names = [*self._topics, SHORTCUTS]
        self.contents = with_properties(QListWidget(), accessibleName=tr("Topics"), spacing=2)
        self.contents.addItems(
            [*(t.title for t in self._topics.values()), tr("Keyboard shortcuts")]
        )
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 30)
        self.page = with_properties(QTextBrowser(), accessibleName=tr("Help text"))
        self.page.document().setDocumentMargin(14)
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.close)
        self.setLayout(column(row(self.contents, (self.page, 1)), close, margin=10, spacing=8))
        self.contents.currentRowChanged.connect(self._show_page)

    @classmethod
    def show_topic(cls, window: QMainWindow, name: str) -> None:
        dialog = window.findChild(cls) or cls(window)
        dialog.contents.setCurrentRow(dialog._names.index(name))
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()

    def _show_page(self, place: int) -> None:
        if (name := self._names[place]) == SHORTCUTS:
            self.page.setHtml(_shortcuts(self._window))
            return
        self.page.setMarkdown(self._topics[name].markdown)
        for table in self.page.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setBorderBrush(self.palette().brush(QPalette.ColorRole.Mid))
                look.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
                look.setCellPadding(5)
                table.setFormat(look)


def _shortcuts(window: QMainWindow) -> str:
    rows = []
    for title in window.menuBar().actions():
        if commands := list(_shortcut_rows(title.menu())):
            rows += [_heading(title.iconText()), *commands]
    rows += [_heading(tr("Anywhere")), _row(tr("Stop, leave a mode, or select nothing"), "Esc")]
    heading = escape(tr("Keyboard shortcuts"))
    return f"<h2>{heading}</h2><table cellpadding=2>{''.join(rows)}</table>"


def _shortcut_rows(menu: object) -> Iterator[str]:
    for entry in menu.actions() if isinstance(menu, QMenu) else ():
        yield from _shortcut_rows(entry.menu())
        usual = [key for key in entry.shortcuts() if key.toString() not in _RARE_KEYS]
        if keys := [key.toString(QKeySequence.SequenceFormat.NativeText) for key in usual]:
            either = tr("{key} or {other}", key=keys[0], other=keys[1]) if keys[1:] else keys[0]
            yield _row(entry.text().replace("&", "").rstrip("…"), either)


def _heading(text: str) -> str:
    return f"<tr><td colspan=2><h3><br>{escape(text)}</h3></td></tr>"


def _row(command: str, keys: str) -> str:
    return f"<tr><td width=300>{escape(command)}</td><td><b>{escape(keys)}</b></td></tr>"


def about(window: QWidget) -> None:
    box = dialogs.message(
        window,
        tr(
            "clusterapp finds the groups in a table, and shows how it found them."
            "\n\n{versions}\n\n"
            "Built on Qt for Python (under the LGPL), pyqtgraph, NumPy, Numba, SciPy and Polars,"
            " with Material Design Icons.",
            versions=versions(),
        ),
        QMessageBox.Icon.NoIcon,
    )
    box.setWindowTitle(tr("About clusterapp"))
    box.setIconPixmap(window.windowIcon().pixmap(64))
    box.open()
