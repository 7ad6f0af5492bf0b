"""The table under the canvas: type, paste, reorder, sort, filter and select."""

import csv
import io
import re

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QLineEdit, QTableView, QWidget

from clusterapp.arrays import Indices
from clusterapp.gui.panels.table_model import CLUSTER, TableModel
from clusterapp.gui.parts.grid import Index, chosen_rows, compact
from clusterapp.gui.parts.widgets import (
    Choice,
    Line,
    action,
    button,
    column,
    debounce,
    row,
    with_properties,
)
from clusterapp.gui.state.worker import Worker
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.project.arranging import Arrangement, arrange
from clusterapp.project.summary import cluster_names
from clusterapp.tables.edits import MoveRows

Move = QTableView.CursorAction
Hint = QAbstractItemDelegate.EndEditHint
_ALL, _SELECTED, _OUTSIDE = "all", "selected", -1
_COMMANDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
_LISTED_CLUSTERS = 200


def pasted_cells(text: str, pairs: bool) -> list[list[str]]:
    """Cells from a spreadsheet, or coordinates as a textbook prints them.

    `pairs` says that whole points are expected, so that `1,2` is two numbers and not one.
    """
    if "\t" in text:
        return [cells for cells in csv.reader(io.StringIO(text, None), "excel-tab") if any(cells)]
    lines = re.findall(r"\(([-+−\d\s.,;e]*[,; ][-+−\d\s.,;e]*)\)", text)
    if lines:
        return [re.split(r"\s*;\s*" if ";" in each else r"[,\s]+", each.strip()) for each in lines]
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if not all(re.fullmatch(r"[-+−\d\s.,;eE]+", line) for line in lines):
        return [[line] for line in lines]
    spaced = any(re.search(r"[\s;]", line) for line in lines)
    gap = r"\s*;\s*|,?\s+" if spaced or not (pairs or re.search(r"\.|,.*,", text)) else ","
    return [re.split(gap, line) for line in lines]


class _View(QTableView):
    _row_start: int | None = None
    """The column in which the present run of Tabs began."""

    def event(self, event: QEvent) -> bool:
        # Letters and paging keys are the window's shortcuts everywhere but here.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            paging = event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
            letter = event.text().isalpha() and not event.modifiers() & _COMMANDING
            if paging or letter:
                event.accept()
        return super().event(event)

    def moveCursor(self, move: QTableView.CursorAction, held: Qt.KeyboardModifier) -> QModelIndex:
        """Tab passes over the cluster, which cannot be typed into."""
        to, model = super().moveCursor(move, held), self.model()
        if to.column() == CLUSTER and move == Move.MoveNext:
            return to.siblingAtColumn(CLUSTER + 1)
        if to.column() == CLUSTER and move == Move.MovePrevious:
            return model.index((to.row() - 1) % model.rowCount(), model.columnCount() - 1)
        return to

    def currentChanged(self, current: Index, previous: Index) -> None:
        self._row_start = None
        super().currentChanged(current, previous)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state() == QTableView.State.EditingState:  # The editor passes its Enter on.
            super().keyPressEvent(event)
        elif event.key() == Qt.Key.Key_Tab and self.currentIndex().isValid():
            self._tab_on()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._row_start is not None:
            self._go_down(self.currentIndex(), self._row_start)
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        """As in a spreadsheet: Tab goes on, and Enter goes down to where the Tabs began."""
        at, start = self.currentIndex(), self._row_start
        super().closeEditor(editor, Hint.NoHint if hint == Hint.EditNextItem else hint)
        if hint == Hint.EditNextItem:
            self._tab_on()
        elif hint == Hint.SubmitModelCache:
            self._go_down(at, start)

    def _tab_on(self) -> None:
        at, to = self.currentIndex(), self.moveCursor(Move.MoveNext, Qt.KeyboardModifier.NoModifier)
        start = self._row_start or max(at.column(), CLUSTER + 1)
        self.setCurrentIndex(to)
        self._row_start = start if to.row() == at.row() else None

    def _go_down(self, at: QModelIndex, start: int | None) -> None:
        below = at.siblingAtRow(at.row() + 1)
        if below.isValid():
            row_done = at.column() == self.model().columnCount() - 1
            new = below.data(Qt.ItemDataRole.EditRole) is None
            first = CLUSTER + 1 if row_done and new else at.column()
            self.setCurrentIndex(below.siblingAtColumn(start or first))


class TableTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._document = workspace, workspace.document
        self.worker = Worker(self, tr("Sorting the table"))
        self.model = TableModel(self, workspace)
        self.view = with_properties(_View(), accessibleName=tr("The table"))
        self.view.setModel(self.model)
        compact(self.view)
        self.view.setTabKeyNavigation(True)
        self.view.setCornerButtonEnabled(False)
        header = self.view.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setDefaultSectionSize(120)
        # A click on a header sorts; Qt would also select the column, cell by cell.
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        self.search = QLineEdit(
            placeholderText=tr("Filter: text, or mass > 4000"), clearButtonEnabled=True
        )
        self.search.setAccessibleName(tr("Filter the rows"))
        self.scope = Choice(tr("Rows to show"))
        self.scope.setMinimumContentsLength(13)
        self.message = Line(muted=True)
        self.up = action(
            self, tr("Move Rows Up"), lambda: self._move(-1), "Alt+Up", icon="arrow-up"
        )
        self.down = action(
            self, tr("Move Rows Down"), lambda: self._move(1), "Alt+Down", icon="arrow-down"
        )
        tools = self.scope, (self.search, 1), (self.message, 1), button(self.up), button(self.down)
        self.setLayout(column(row(*tools), (self.view, 1), margin=4, spacing=3))

        self._arranged: tuple[object, ...] = ()
        self._selecting = False
        document, session = workspace.document, workspace.session
        self.model.refused.connect(workspace.told)
        self.view.selectionModel().selectionChanged.connect(self._selected_here)
        document.selection_changed.connect(self._selected_elsewhere)
        document.opened.connect(self._reset)
        document.data_changed.connect(self._table_changed)
        signals = session.current_changed, session.state_changed, document.data_changed
        debounce(self, self._refresh, *signals, document.selection_changed)
        debounce(self, self._refresh, self.scope.activated, header.sortIndicatorChanged, wait=0)
        debounce(self, self._refresh, self.search.textChanged, wait=200)

    def paste(self) -> None:
        """At the current cell if the table has the focus, and otherwise as new rows."""
        at = self.view.currentIndex()
        in_place = self.view.hasFocus() and at.isValid()
        appending = not in_place or not len(self.model.table_rows(np.array([at.row()])))
        if not (cells := pasted_cells(QApplication.clipboard().text(), pairs=appending)):
            return
        if in_place:
            self.model.write(at.row(), at.column(), cells, tr("Paste"))
        else:
            self._arranged = ()
            self._catch_up(None)
            self.model.write(self.model.table.n_rows, 0, cells, tr("Paste"))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _reset(self) -> None:
        self.search.clear()
        self.scope.choose(_ALL)
        self.view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._arranged = ()
        self._catch_up(None)

    def _table_changed(self) -> None:
        # An order of the old rows would point at others, or past the end.
        if self.isVisible():
            same_size = self._document.table.n_rows == self.model.table.n_rows
            self._catch_up(self.model.order if same_size else None)

    def _catch_up(self, order: Indices | None) -> None:
        self._selecting = True
        self.model.catch_up(order)
        self._selecting = False
        self.view.viewport().update()
        for command in (self.up, self.down):
            command.setEnabled(order is None and len(self._document.selection) > 0)
        total = self.model.table.n_rows
        if order is None:
            counts = [trn("{n:,} row", "{n:,} rows", total)]
        else:
            counts = [
                trn("{some:,} of {n:,} row", "{some:,} of {n:,} rows", total, some=len(order))
            ]
        if chosen := len(self._document.selection):
            counts.append(trn("{n:,} selected", "{n:,} selected", chosen))
        self.message.show_text(", ".join(counts))

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        self._table_changed()
        model, header = self.model, self.view.horizontalHeader()
        scopes: dict[object, str] = {_ALL: tr("All rows"), _SELECTED: tr("Selected rows")}
        if model.run is not None:
            scopes |= dict(enumerate(cluster_names(model.run)[:_LISTED_CLUSTERS]))
            scopes[_OUTSIDE] = tr("In no cluster")
        scope = self.scope.value if self.scope.value in scopes else _ALL
        self.scope.offer(scopes, scope)
        section = header.sortIndicatorSection()
        by_column = CLUSTER < section < model.columnCount()
        wanted = Arrangement(
            self.search.text().strip(),
            scope if isinstance(scope, int) else None,
            model.table.names[section - 1] if by_column else None,
            section == CLUSTER and model.labels is not None,
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        # Picking among the selected rows must not make the others vanish under the pointer.
        among = self._document.selection if scope == _SELECTED else None
        labels = model.labels if wanted.uses_labels else None
        sources = (wanted, scope, model.table, model.run if wanted.uses_labels else None)
        # Sorting again while a row is being typed would put its next cell in another row.
        typed = model.table is model.written and model.order is not None
        if sources == self._arranged or (typed and sources[:2] == self._arranged[:2]):
            return
        self._arranged, table = sources, model.table
        if wanted.is_plain and among is None:
            self.worker.cancel()
            self._catch_up(None)
        else:
            self.worker.start(
                lambda: arrange(table, wanted, labels, among),
                lambda order: self._catch_up(order) if table is self._document.table else None,
                lambda error: self.message.show_text(str(error)),
            )

    def _selected_here(self) -> None:
        if self._selecting:
            return
        self._selecting = True
        self._document.select(self.model.table_rows(chosen_rows(self.view)))
        self._selecting = False
        self.view.viewport().update()

    def _selected_elsewhere(self) -> None:
        if self._selecting:
            return
        self._selecting = True
        self.view.clearSelection()
        self._selecting = False
        if self.scope.value == _SELECTED:
            self._arranged = ()
        QTimer.singleShot(0, self, self._reveal)

    def _reveal(self) -> None:
        rows, order = self._document.selection, self.model.order
        if len(rows) and self.isVisible():
            places = rows[:1] if order is None else np.flatnonzero(order == rows[0])
            if len(places):
                left = max(self.view.columnAt(0), 0)
                self.view.scrollTo(self.model.index(int(places[0]), left))

    def _move(self, by: int) -> None:
        rows = self._document.selection
        if len(rows) and rows[0] + by >= 0 and rows[-1] + by < self._document.table.n_rows:
            self._document.edit(MoveRows(rows, rows + by), tr("Reorder rows"))
            self._document.select(rows + by)
            current: Index = self.model.index(int(rows[0] + by), self.view.currentIndex().column())
            keep = QItemSelectionModel.SelectionFlag.NoUpdate
            self.view.selectionModel().setCurrentIndex(current, keep)
