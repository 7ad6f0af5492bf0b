"""A grid whose cells stand for rows of the table: it selects them, and shows the selection."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from clusterapp.arrays import Mask
from clusterapp.gui.parts.grid import Cell, Grid, Index
from clusterapp.gui.parts.theme import pen, with_alpha
from clusterapp.gui.state.document import Document
from clusterapp.messages import tr
from clusterapp.project.runs import Run

Behavior = QAbstractItemView.SelectionBehavior

_ABOVE, _BELOW = "#e0700f", "#2384d0"
_PADDING = 3


@dataclass(frozen=True)
class Bar(Cell):
    """A cell with a bar of `share` of its room, after its text."""

    share: float = 0.0
    color: str = _BELOW


def shade(strength: float) -> QColor:
    """A background that is orange towards 1 and blue towards -1, in either theme."""
    return with_alpha(_ABOVE if strength > 0 else _BELOW, 0.6 * min(abs(strength), 1))


def out_of(selected: int, total: int) -> str:
    return tr("{selected:,} of {total:,}", selected=selected, total=total)


def part_of(selected: int, total: int) -> str:
    """A number of rows, with how many of them are selected if only some are."""
    return out_of(selected, total) if 0 < selected < total else f"{total:,}"


def selected_points(document: Document, run: Run) -> Mask:
    """Which of the run's points are selected; none if the table has been edited since."""
    chosen = np.zeros(run.prepared.table.n_rows, bool)
    if run.prepared.table is document.table:
        chosen[document.selection] = True
    return chosen if len(chosen) == len(run.prepared.rows) else chosen[run.prepared.rows]


class _Painter(QStyledItemDelegate):
    def __init__(self, grid: "PickGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.backgroundBrush = QBrush()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        grid, place = self._grid, (index.row(), index.column())
        cell, marked = grid.cell(*place), grid.marked(*place)
        # The usual highlight would hide the shades and bars.
        option = QStyleOptionViewItem(option)
        option.state &= ~QStyle.StateFlag.State_Selected
        accent, box = option.palette.highlight().color(), QRectF(option.rect)
        painter.save()
        striped = option.features & QStyleOptionViewItem.ViewItemFeature.Alternate
        painter.fillRect(box, option.palette.alternateBase() if striped else option.palette.base())
        if marked and cell.background is None:
            painter.fillRect(box, with_alpha(accent, 0.25))
        if cell.background is not None:
            painter.fillRect(box, cell.background)
        option.rect = option.rect.adjusted(_PADDING, 0, -_PADDING, 0)
        super().paint(painter, option, index)
        if marked and cell.background is not None:
            painter.setPen(pen(option.palette.link().color(), 1))
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        if isinstance(cell, Bar):
            room = box.adjusted(option.fontMetrics.horizontalAdvance("−0.000") + 8, 6, -10, -6)
            painter.fillRect(room, with_alpha(option.palette.text().color(), 0.08))
            room.setWidth(room.width() * min(max(cell.share, 0), 1))
            painter.fillRect(room, QColor(cell.color))
        painter.restore()


class PickGrid(Grid):
    picked = Signal()
    """The user chose other cells. Select their rows in the document."""

    def __init__(
        self, document: Document, name: str, by: Behavior = Behavior.SelectRows, widest: int = 260
    ) -> None:
        super().__init__(name, widest)
        self._document = document
        self._made = document.selection
        self._following = False
        self.marked: Callable[[int, int], bool] = lambda row, column: False
        self.setSelectionBehavior(by)
        self.setItemDelegate(_Painter(self))
        self.horizontalHeader().setSectionsClickable(by != Behavior.SelectRows)
        self.setVerticalScrollMode(Grid.ScrollMode.ScrollPerPixel)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.selectionModel().selectionChanged.connect(self._changed)

    def cell(self, row: int, column: int) -> Cell:
        return self._model.cell(row, column)

    def fill(
        self, headers: Sequence[str | Cell], size: int, cell: Callable[[int, int], Cell]
    ) -> None:
        self.mark(lambda row, column: False)
        super().fill(headers, size, cell)

    def chosen_cells(self) -> Mask:
        """(rows, columns)"""
        selection = self.selectionModel().selection()
        chosen = np.zeros((self._model.size, len(self._model.headers)), bool)
        for span in map(selection.at, range(selection.count())):
            chosen[span.top() : span.bottom() + 1, span.left() : span.right() + 1] = True
        return chosen

    def mark(self, marked: Callable[[int, int], bool]) -> None:
        """Show which cells' rows are selected, wherever they were selected."""
        self.marked = marked
        if self._document.selection is not self._made:
            self._following = True
            self.clearSelection()
            self._following = False
        self.viewport().update()

    def _changed(self) -> None:
        if not self._following:
            self.picked.emit()
            self._made = self._document.selection
