"""The table's columns, each with its ticks and its share of the variance or its reason."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTreeWidget, QTreeWidgetItem

from clusterapp.arrays import Floats
from clusterapp.gui.parts.theme import ClearCheckBoxes
from clusterapp.gui.parts.widgets import tip, with_properties
from clusterapp.messages import Reason, tr, trn
from clusterapp.tables.notes import Unused
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.table import Column, Table

NAME, NOTE, LOG = range(3)
Check = Qt.CheckState

_SHORT_REASONS: dict[Reason, str] = {
    Unused.CLASS: tr("a class"),
    Unused.RESULT: tr("a result"),
    Unused.IDENTIFIER: tr("identifier"),
}
_SHOWN_STRAYS = 8
_TEXT_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_NUMBER_FLAGS = _TEXT_FLAGS | Qt.ItemFlag.ItemIsUserCheckable


class ColumnList(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        with_properties(self, rootIsDecorated=False, uniformRowHeights=True, minimumHeight=110)
        self.setAccessibleName(tr("Columns to cluster"))
        # By cell, so that the arrow keys reach the Log box.
        self.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        self.setItemDelegate(ClearCheckBoxes(self))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setHeaderLabels([tr("Column"), tr("Variance"), tr("Log")])
        self.headerItem().setToolTip(NOTE, tr("Each column's share of the variance after scaling"))
        self.headerItem().setToolTip(LOG, tr("Cluster the logarithm of a skewed column"))
        header = self.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(20)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(NOTE, self.fontMetrics().horizontalAdvance(Unused.MOSTLY_EMPTY()) + 10)
        header.resizeSection(LOG, self.fontMetrics().horizontalAdvance(tr("Log")) + 12)

    def ticked(self, place: int) -> tuple[str, ...]:
        return tuple(i.text(NAME) for i in self._items() if i.checkState(place) == Check.Checked)

    def chosen(self) -> str:
        """The column that the user went to. Focus alone makes one current, with nothing to see."""
        item = self.currentItem()
        return item.text(NAME) if item and self.selectionModel().hasSelection() else ""

    def show_columns(self, table: Table, chosen: Preparation) -> None:
        self.blockSignals(True)
        if tuple(item.text(NAME) for item in self._items()) != table.names:
            self.clear()
            self.addTopLevelItems([QTreeWidgetItem([name]) for name in table.names])
        muted = QApplication.palette().color(QPalette.ColorRole.PlaceholderText)
        used = set(chosen.columns)
        for item, each in zip(self._items(), table.columns, strict=True):
            is_text = each.kind == "text"
            item.setFlags(_TEXT_FLAGS if is_text else _NUMBER_FLAGS)
            item.setCheckState(NAME, Check.Checked if each.name in used else Check.Unchecked)
            logged = Check.Checked if each.name in chosen.log else Check.Unchecked
            item.setData(LOG, Qt.ItemDataRole.CheckStateRole, logged if each.name in used else None)
            item.setData(NAME, Qt.ItemDataRole.ForegroundRole, muted if is_text else None)
            item.setForeground(NOTE, muted)
            if each.name not in used:
                short = _SHORT_REASONS.get(each.unused_reason.reason, each.unused_reason)
                item.setText(NOTE, tr("classes") if each.name == chosen.target else short)
            for place in (NAME, NOTE):
                item.setToolTip(place, tip(_about(table, each)))
        self.blockSignals(False)

    def show_shares(self, chosen: Preparation, shares: Floats | None) -> None:
        texts = [""] * len(chosen.columns) if shares is None else [f"{s:.0%}" for s in shares]
        text_of = dict(zip(chosen.columns, texts, strict=True))
        self.blockSignals(True)
        for item in self._items():
            if item.text(NAME) in text_of:
                item.setText(NOTE, text_of[item.text(NAME)])
        self.blockSignals(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.hasFocus():
            self.scrollTo(self.currentIndex())

    def _items(self) -> list[QTreeWidgetItem]:
        items = map(self.topLevelItem, range(self.topLevelItemCount()))
        return [item for item in items if item is not None]


def why_unticked(column: Column, reason: str) -> str:
    if column.kind == "text":
        return tr("Only numbers can be clustered, and this is {reason}.", reason=reason)
    return tr("Starts unticked, as it is {reason}.", reason=reason) if reason else ""


def _about(table: Table, column: Column) -> str:
    lines = [column.name]
    if column.unused_reason:
        lines.append(why_unticked(column, column.unused_reason))
    if column.missing:
        lines.append(trn("{n:,} value missing.", "{n:,} values missing.", column.missing))
    for stray in column.strays[:_SHOWN_STRAYS]:
        text = table.text(stray, column.name)[:40]
        lines.append(tr("Row {row:,} is not a number: {text}", row=stray + 1, text=text))
    return "\n".join(lines)
