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
from clusterapp.project.lessons.reference import topics

SHORTCUTS = "shortcuts"


class Help(QDialog):
    """Stays open beside the work."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        with_properties(self, windowTitle="Help")
        self.resize(960, 620)
        self._window, self._topics = window, topics()
        self._names = [*self._topics, SHORTCUTS]
        self.contents = with_properties(QListWidget(), accessibleName="Topics", spacing=2)
        self.contents.addItems([*(t.title for t in self._topics.values()), "Keyboard shortcuts"])
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 30)
        self.page = with_properties(QTextBrowser(), accessibleName="Help text")
        self.page.document().setDocumentMargin(14)
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.close)
        self.setLayout(column(row(self.contents, (self.page, 1)), close, margin=10, spacing=8))
        self.contents.currentRowChanged.connect(self._turn_to)

    @classmethod
    def show_topic(cls, window: QMainWindow, name: str) -> None:
        shown = window.findChild(cls) or cls(window)
        shown.contents.setCurrentRow(shown._names.index(name))
        shown.show()
        shown.raise_()
        shown.activateWindow()

    def _turn_to(self, place: int) -> None:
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
        if keyed := list(_keyed(title.menu())):
            rows += [f"<tr><td colspan=2><h3><br>{escape(title.iconText())}</h3></td></tr>", *keyed]
    rows.append("<tr><td colspan=2><h3><br>Anywhere</h3></td></tr>")
    rows.append(_row("Stop, leave a mode, or select nothing", "Esc"))
    return f"<h2>Keyboard shortcuts</h2><table cellpadding=2>{''.join(rows)}</table>"


def _keyed(menu: object) -> Iterator[str]:
    for entry in menu.actions() if isinstance(menu, QMenu) else ():
        yield from _keyed(entry.menu())
        keys = [key.toString(QKeySequence.SequenceFormat.NativeText) for key in entry.shortcuts()]
        # Few keyboards have the keys named after a command, such as Copy, or any past F12.
        usual = [k for k in keys if k not in _RARE_KEYS]
        if usual:
            yield _row(entry.text().replace("&", "").rstrip("…"), " or ".join(usual[:2]))


_RARE_KEYS = {
    *("Copy", "Paste", "Undo", "Redo", "Open", "New", "Save", "Help", "Zoom In", "Zoom Out"),
    *(f"F{n}" for n in range(13, 36)),
}


def _row(command: str, keys: str) -> str:
    return f"<tr><td width=300>{escape(command)}</td><td><b>{escape(keys)}</b></td></tr>"


def about(window: QWidget) -> None:
    box = dialogs.message(
        window,
        "clusterapp finds the groups in a table, and shows how it found them."
        f"\n\n{versions()}\n\n"
        "Built on Qt for Python (under the LGPL), pyqtgraph, NumPy, Numba, SciPy and Polars,"
        " with Material Design Icons.",
        QMessageBox.Icon.NoIcon,
    )
    box.setWindowTitle("About clusterapp")
    box.setIconPixmap(window.windowIcon().pixmap(64))
    box.open()
