"""The Edit menu's commands."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QTextEdit, QWidget

from clusterapp.arrays import Indices
from clusterapp.gui.files.opening import Opening
from clusterapp.gui.files.reading import Reading
from clusterapp.gui.panels.table_tab import TableTab
from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.grid import Grid
from clusterapp.gui.parts.theme import set_icon
from clusterapp.gui.parts.widgets import action
from clusterapp.gui.state.document import NO_ROWS
from clusterapp.gui.state.worker import Worker
from clusterapp.gui.state.workspace import Workspace
from clusterapp.gui.workbench import TABLE_TAB, Workbench
from clusterapp.messages import tr, trn
from clusterapp.project.export.tables import run_as_text
from clusterapp.tables.writing.formats import as_text

Key = QKeySequence.StandardKey

_MOST_COPIED_CELLS = 1_000_000


class Editing(QObject):
    def __init__(
        self, window: QWidget, workspace: Workspace, bench: Workbench, opening: Opening
    ) -> None:
        super().__init__(window)
        self._window = window
        self._copier = Worker(self, tr("Copying the rows"))
        self._workspace, self._bench, self._opening = workspace, bench, opening
        document = self._document = workspace.document
        self.undo = document.history.createUndoAction(window, tr("&Undo"))
        self.undo.setShortcuts(Key.Undo)
        self.redo = document.history.createRedoAction(window, tr("&Redo"))
        self.redo.setShortcuts(list({*QKeySequence.keyBindings(Key.Redo), QKeySequence("Ctrl+Y")}))
        for command, icon, words in (
            (self.undo, "undo", tr("Undo")),
            (self.redo, "redo", tr("Redo")),
        ):
            set_icon(command, icon)
            command.setIconText(words)
            command.setIconVisibleInMenu(False)
            window.addAction(command)
        self.copy = action(window, tr("&Copy"), self._copy, Key.Copy)
        self.paste = action(window, tr("&Paste"), self._paste, Key.Paste)
        self.paste_table = action(
            window, tr("Paste as a New &Table"), self._paste_table, "Ctrl+Shift+V"
        )
        self.select_all = action(window, tr("Select &All"), workspace.select_all, Key.SelectAll)
        self.select_none = action(
            window, tr("Select &None"), lambda: document.select(NO_ROWS), "Ctrl+Shift+A"
        )
        self.delete = action(
            window, tr("&Delete Rows"), workspace.delete_selection, "Del", "Backspace"
        )
        self.exclude = action(
            window, tr("E&xclude Rows"), lambda: workspace.exclude(document.selection), "Ctrl+K"
        )
        self.include = action(window, tr("&Include Rows Again"), self._include, "Ctrl+Shift+K")
        document.selection_changed.connect(self._enable)
        document.data_changed.connect(self._enable)
        self._enable()

    def show_cells(self, rows: Indices, name: str) -> None:
        """Select `rows`, and bring the first one's cell of column `name` into view."""
        self._document.select(rows)
        self._bench.drawer.open(TABLE_TAB)
        tab = self._table_tab()
        tab.search.clear()
        tab.scope.choose("selected")
        tab.scope.activated.emit(tab.scope.currentIndex())
        tab.view.scrollTo(tab.model.index(0, self._document.table.names.index(name) + 1))

    def _table_tab(self) -> TableTab:
        tab = self._bench.drawer.page(TABLE_TAB)
        assert isinstance(tab, TableTab)
        return tab

    def _enable(self) -> None:
        for command in (self.delete, self.exclude, self.select_none):
            command.setEnabled(len(self._document.selection) > 0)
        for command in (self.copy, self.select_all):
            command.setEnabled(self._document.table.n_rows > 0)
        self.include.setEnabled(bool(self._document.table.excluded.any()))

    def _include(self) -> None:
        """The selected rows that are excluded; if there are none, all that are."""
        excluded, selection = self._document.table.excluded, self._document.selection
        rows = selection[excluded[selection]]
        self._workspace.exclude(rows if len(rows) else np.flatnonzero(excluded), excluded=False)

    def _copy(self) -> None:
        """Whatever has the focus, if it holds text of its own, and otherwise the table's rows."""
        focus = QApplication.focusWidget()
        if isinstance(focus, QLineEdit | QTextEdit):
            focus.copy()
        elif isinstance(focus, QLabel) and focus.hasSelectedText():
            QApplication.clipboard().setText(focus.selectedText())
        elif isinstance(focus, Grid):
            control = Qt.KeyboardModifier.ControlModifier
            focus.keyPressEvent(QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_C, control))
        else:
            self._copy_rows()

    def _copy_rows(self) -> None:
        """The selected rows, or else all, with their result if it is current."""
        table, selection = self._document.table, self._document.selection
        run, fence = self._workspace.session.current, self._workspace.export_fence
        rows, size = (selection, len(selection)) if len(selection) else (None, table.n_rows)
        if size * len(table.columns) > _MOST_COPIED_CELLS:
            dialogs.complain(
                self._window,
                trn(
                    "The clipboard takes {n:,} cell at most."
                    " Select fewer rows, or export the table.",
                    "The clipboard takes {n:,} cells at most."
                    " Select fewer rows, or export the table.",
                    _MOST_COPIED_CELLS,
                ),
            )
            return

        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._workspace.told.emit(
                trn("Copied {n:,} row with the result.", "Copied {n:,} rows with the result.", size)
                if run
                else trn("Copied {n:,} row.", "Copied {n:,} rows.", size)
            )

        self._copier.start(
            lambda: run_as_text(run, rows, fence) if run else as_text(table, rows=rows),
            done,
            lambda error: dialogs.complain(self._window, error),
        )

    def _paste(self) -> None:
        """Into the table's current cell if it has the focus, and otherwise after the last row."""
        if not self._document.name:
            self._paste_table()
            return
        self._table_tab().paste()
        self._bench.stage.canvas.refit()

    def _paste_table(self) -> None:
        self._opening.read(Reading(QApplication.clipboard().text()))
