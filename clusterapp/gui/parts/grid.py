"""A read-only table whose cells are asked for only when they are seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from clusterapp.arrays import Indices
from clusterapp.gui.parts.widgets import tip
from clusterapp.tables.writing.formats import text_for_clipboard

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

_MEASURED_COLUMNS = 40


@dataclass(frozen=True)
class Cell:
    text: str
    icon: QIcon | None = None
    tooltip: str = ""
    background: QColor | None = None
    is_number: bool = False
    editable: bool = False


class _Model(QAbstractTableModel):
    edited = Signal(int, int, str)

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.headers: Sequence[Cell] = ()
        self.size = 0
        self.cell: Callable[[int, int], Cell] = lambda row, column: Cell("")

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.size

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headers)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _PARTS:
            return None
        return _PARTS[role](self.cell(index.row(), index.column()))

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in _PARTS or side != Qt.Orientation.Horizontal or section >= len(self.headers):
            return None
        part = _PARTS[role](self.headers[section])
        # Headers have no padding, so a right-aligned one would run into the next.
        return f" {part} " if role == Role.DisplayRole else part

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        editable = index.isValid() and self.cell(index.row(), index.column()).editable
        return flags | Qt.ItemFlag.ItemIsEditable if editable else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index):
            self.edited.emit(index.row(), index.column(), value)
        return True


_PARTS: dict[int, Callable[[Cell], Any]] = {
    Role.DisplayRole: lambda cell: cell.text,
    Role.EditRole: lambda cell: cell.text,
    Role.DecorationRole: lambda cell: cell.icon,
    Role.ToolTipRole: lambda cell: tip(cell.tooltip or cell.text),
    Role.BackgroundRole: lambda cell: cell.background,
    Role.TextAlignmentRole: lambda cell: RIGHT if cell.is_number else None,
}


class _Spaced(QStyledItemDelegate):
    """Keeps a number from running into the text on its right."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if option.displayAlignment == RIGHT:
            option.text += "\N{NO-BREAK SPACE}"


def compact(view: QTableView) -> None:
    """The look that all tables share."""
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.verticalHeader().setMinimumSectionSize(4)
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 7)
    header = view.horizontalHeader()
    header.setHighlightSections(False)
    # Sharing the view's, a header would ask of every cell whether its column is selected.
    header.setSelectionModel(QItemSelectionModel(view.model(), view))
    header.setTextElideMode(Qt.TextElideMode.ElideRight)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setResizeContentsPrecision(30)


def chosen_rows(view: QTableView) -> Indices:
    """From the selection's spans: asking Qt for the rows would visit every cell."""
    selection = view.selectionModel().selection()
    chosen = np.zeros(view.model().rowCount(), bool)
    for span in map(selection.at, range(selection.count())):
        chosen[span.top() : span.bottom() + 1] = True
    return np.flatnonzero(chosen)


class Grid(QTableView):
    def __init__(self, name: str, widest: int = 260) -> None:
        super().__init__()
        self._model = _Model(self)
        self._widest = widest
        self.edited = self._model.edited
        """Row, column and new text of an editable cell."""
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setItemDelegate(_Spaced(self))
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        compact(self)

    def fill(
        self, headers: Sequence[str | Cell], size: int, cell: Callable[[int, int], Cell]
    ) -> None:
        """Show `size` rows. `cell(row, column)` must not depend on state that will change."""
        model = self._model
        model.beginResetModel()
        model.headers = [Cell(each) if isinstance(each, str) else each for each in headers]
        model.size, model.cell = size, cell
        model.endResetModel()
        self._fit_columns()

    def empty(self) -> None:
        self.fill([], 0, lambda row, column: Cell(""))

    def text(self, row: int, column: int) -> str:
        return self._model.cell(row, column).text

    def chosen_rows(self) -> list[int]:
        return chosen_rows(self).tolist()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(self._as_text())
        else:
            super().keyPressEvent(event)

    def _as_text(self) -> str:
        rows, headers = self.chosen_rows() or range(self._model.size), self._model.headers
        cells = [[self.text(row, at) for at in range(len(headers))] for row in rows]
        return text_for_clipboard([[header.text for header in headers], *cells])

    def _fit_columns(self) -> None:
        """By measuring a few texts: Qt's own fitting asks for every role of every cell."""
        model, measure = self._model, self.fontMetrics().horizontalAdvance
        rows = {*range(min(model.size, 12)), *range(max(model.size - 2, 0), model.size)}
        for column, header in enumerate(model.headers[:_MEASURED_COLUMNS]):
            cells = [header, *(model.cell(row, column) for row in rows)]
            width = max(measure(cell.text) + (36 if cell.icon else 16) for cell in cells)
            self.setColumnWidth(column, min(width, self._widest))
