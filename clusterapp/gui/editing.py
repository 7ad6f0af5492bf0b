"""The Edit menu's commands."""

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from clusterapp.gui.document import NO_ROWS
from clusterapp.gui.opening import Opening, project_of
from clusterapp.gui.table_tab import TableTab
from clusterapp.gui.theme import set_icon
from clusterapp.gui.widgets import action
from clusterapp.gui.workbench import Workbench
from clusterapp.gui.workspace import Workspace
from clusterapp.tables.reading import read_pasted

Key = QKeySequence.StandardKey


class Editing(QObject):
    def __init__(
        self, window: QWidget, workspace: Workspace, bench: Workbench, opening: Opening
    ) -> None:
        super().__init__(window)
        self._workspace, self._bench, self._opening = workspace, bench, opening
        document = self._document = workspace.document
        self.undo = document.history.createUndoAction(window, "&Undo")
        self.undo.setShortcuts(Key.Undo)
        self.redo = document.history.createRedoAction(window, "&Redo")
        self.redo.setShortcuts(list({*QKeySequence.keyBindings(Key.Redo), QKeySequence("Ctrl+Y")}))
        for command, name in ((self.undo, "undo"), (self.redo, "redo")):
            set_icon(command, name)
            command.setIconText(name.title())
            command.setIconVisibleInMenu(False)
            window.addAction(command)
        self.paste = action(window, "&Paste", self._paste, Key.Paste)
        self.paste_table = action(
            window, "Paste as a New &Table", self._paste_table, "Ctrl+Shift+V"
        )
        self.select_all = action(window, "Select &All", workspace.select_all, Key.SelectAll)
        self.select_none = action(
            window, "Select &None", lambda: document.select(NO_ROWS), "Ctrl+Shift+A"
        )
        self.delete = action(
            window, "&Delete Rows", workspace.delete_selection, Key.Delete, "Backspace"
        )
        self.exclude = action(
            window, "E&xclude Rows", lambda: workspace.exclude(document.selection), "Ctrl+K"
        )
        self.include = action(window, "&Include Rows Again", self._include, "Ctrl+Shift+K")
        document.selection_changed.connect(self._enable)
        document.data_changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for command in (self.delete, self.exclude, self.select_none):
            command.setEnabled(len(self._document.selection) > 0)
        self.select_all.setEnabled(self._document.table.n_rows > 0)
        self.include.setEnabled(bool(self._document.table.excluded.any()))

    def _include(self) -> None:
        """The selected rows that are excluded; if there are none, all that are."""
        excluded, selection = self._document.table.excluded, self._document.selection
        rows = selection[excluded[selection]]
        self._workspace.exclude(rows if len(rows) else np.flatnonzero(excluded), excluded=False)

    def _paste(self) -> None:
        """Into the table's current cell if it has the focus, and otherwise after the last row."""
        if not self._document.name:
            self._paste_table()
            return
        tab = self._bench.drawer.page("Table")
        assert isinstance(tab, TableTab)
        tab.paste()
        self._bench.stage.canvas.refit()

    def _paste_table(self) -> None:
        text = QApplication.clipboard().text()
        self._opening.open("Pasted cells", lambda: project_of(read_pasted(text)))
