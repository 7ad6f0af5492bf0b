"""The user's table as Qt sees it, with the cluster of each row in front."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication

from clusterapp.arrays import Indices, Labels
from clusterapp.errors import InputError
from clusterapp.gui.panels.result_panel import cluster_cell
from clusterapp.gui.parts.grid import RIGHT, ROOT, Index, Role
from clusterapp.gui.parts.theme import signal_color, with_alpha
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.project.runs import Run
from clusterapp.project.summary import table_labels
from clusterapp.tables.edits import Batch, InsertRows, SetTexts
from clusterapp.tables.table import Table

CLUSTER = 0


class TableModel(QAbstractTableModel):
    """An empty last row takes new points. `order` lists the table rows on show, if not all."""

    refused = Signal(str)

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._document, self._session = workspace.document, workspace.session
        self.table = self._document.table
        self.run: Run | None = None
        self.labels: Labels | None = None
        self.order: Indices | None = None
        self.written: Table | None = None
        """The table as typing or pasting here left it."""

    def catch_up(self, order: Indices | None) -> None:
        """Show the document as it is now, keeping the current cell and the scroll position."""
        table, run = self._document.table, self._session.run
        if run is not None and not (run.prepared.table is table and self._session.current):
            run = self.run if self._session.busy and table.n_rows == self.table.n_rows else None
        if run is not self.run:
            self.run, self.labels = run, None if run is None else table_labels(run)
        before, after = self.rowCount(), table.n_rows + 1 if order is None else len(order)
        if table.names != self.table.names or order is not self.order:
            self.beginResetModel()
            self.table, self.order = table, order
            self.endResetModel()
        elif after > before:
            self.beginInsertRows(ROOT, before, after - 1)
            self.table = table
            self.endInsertRows()
        elif after < before:
            self.beginRemoveRows(ROOT, after, before - 1)
            self.table = table
            self.endRemoveRows()
        self.table = table

    def table_rows(self, shown: Indices) -> Indices:
        return shown[shown < self.table.n_rows] if self.order is None else self.order[shown]

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.table.n_rows + 1 if self.order is None else len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.columns) + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags if index.column() == CLUSTER else flags | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole and side == Qt.Orientation.Horizontal and section:
            return RIGHT if self.table.columns[section - 1].kind == "number" else None
        if role != Role.DisplayRole:
            return None
        if side == Qt.Orientation.Horizontal:
            return tr("Cluster") if section == CLUSTER else self.table.columns[section - 1].name
        row = self._row(section)
        return tr("new") if row == self.table.n_rows else str(row + 1)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES or (row := self._row(index.row())) >= self.table.n_rows:
            return None
        edited = index.column() != CLUSTER and self._is_edited(row, index.column() - 1)
        if role == Role.ToolTipRole:
            return tr("Edited: this is not the file's value") if edited else None
        if role == Role.BackgroundRole and edited:
            return with_alpha(signal_color("warning"), 0.3)
        if role == Role.BackgroundRole:
            selected = _holds(self._document.selection, row)
            return (
                with_alpha(QApplication.palette().highlight().color(), 0.22) if selected else None
            )
        if index.column() == CLUSTER:
            return self._cluster(row, role)
        column = self.table.columns[index.column() - 1]
        if role in (Role.DisplayRole, Role.EditRole):
            return self.table.text(row, column.name)
        if role == Role.TextAlignmentRole and column.kind == "number":
            return RIGHT
        if role == Role.ForegroundRole and self.table.excluded[row]:
            return QApplication.palette().color(
                QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text
            )
        if role == Role.ForegroundRole and _holds(column.strays, row):
            return signal_color("bad")
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != (self.data(index, Role.EditRole) or ""):
            self.write(index.row(), index.column(), [[value]], tr("Type a value"))
        return True

    def write(self, top: int, left: int, cells: Sequence[Sequence[str]], text: str) -> None:
        """Put texts in from a cell on. Rows past the end are added."""
        document, table = self._document, self._document.table
        left, width = max(left - 1, 0), max(map(len, cells))
        cells = [[*each, *[""] * (width - len(each))] for each in cells]
        rows = self.table_rows(np.arange(top, min(top + len(cells), self.rowCount())))
        names = table.names[left : left + width]
        try:
            if len(names) < width:
                room = trn("{n:,} column", "{n:,} columns", len(names))
                raise InputError(
                    trn(
                        "There is {n} cell in a row, and only {room} from here on.",
                        "There are {n} cells in a row, and only {room} from here on.",
                        width,
                        room=room,
                    )
                )
            texts = {n: [each[i] for each in cells[: len(rows)]] for i, n in enumerate(names)}
            added = [[""] * left + list(each) for each in cells[len(rows) :]]
            edits = [SetTexts(rows, texts), InsertRows.of_texts(table, table.n_rows, added)]
            document.edit(Batch(edits) if added else edits[0], text)
            self.written = document.table
        except InputError as error:
            self.refused.emit(str(error))

    def _row(self, shown: int) -> int:
        return shown if self.order is None else int(self.order[shown])

    def _is_edited(self, row: int, place: int) -> bool:
        added = self._document.from_file and self.table.row_ids[row] < 0
        return bool(added) or _holds(self.table.columns[place].edited, row)

    def _cluster(self, row: int, role: int) -> Any:
        if self.run is not None and self.labels is not None and self.labels[row] >= 0:
            cell = cluster_cell(self.run, int(self.labels[row]))
            return {Role.DisplayRole: cell.text, Role.DecorationRole: cell.icon}.get(Role(role))
        if role == Role.ForegroundRole:
            return QApplication.palette().placeholderText()
        if role != Role.DisplayRole:
            return None
        if self.table.excluded[row]:
            return tr("excluded")
        if self.run is None:
            return ""
        return tr("none") if _holds(self.run.prepared.rows, row) else tr("left out")


_ROLES = frozenset(
    (
        Role.DisplayRole,
        Role.EditRole,
        Role.DecorationRole,
        Role.BackgroundRole,
        Role.ToolTipRole,
        Role.ForegroundRole,
        Role.TextAlignmentRole,
    )
)


def _holds(ascending: Indices, row: int) -> bool:
    place = ascending.searchsorted(row)
    return bool(place < len(ascending) and ascending[place] == row)
