"""The table's columns, each with its ticks, its role and its share of the variance."""

from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTreeWidget, QTreeWidgetItem

from clusterapp.arrays import Floats
from clusterapp.gui.parts.theme import ClearCheckBoxes
from clusterapp.gui.parts.widgets import tip, with_properties
from clusterapp.messages import tr, trn
from clusterapp.tables.auto_scale import loggable
from clusterapp.tables.decisions import why_unused
from clusterapp.tables.meaning.ticking import why_role_is_unused
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.reading.columns import explained_reason
from clusterapp.tables.roles import Role
from clusterapp.tables.table import Column, Table

NAME, ROLE, SHARE, LOG = range(4)
Check = Qt.CheckState

_SHOWN_STRAYS = 8
_MENU_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2)


class ColumnList(QTreeWidget):
    menu_wanted = Signal(str, QPoint)
    """A column's name, and where on the screen to offer its roles."""

    def __init__(self) -> None:
        super().__init__()
        with_properties(self, rootIsDecorated=False, uniformRowHeights=True, minimumHeight=110)
        self.setAccessibleName(tr("Columns to cluster"))
        # By cell, so that the arrow keys reach the Log box.
        self.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        self.setItemDelegate(ClearCheckBoxes(self))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setHeaderLabels([tr("Column"), tr("Role"), tr("Share"), tr("Log")])
        self.headerItem().setToolTip(ROLE, tr("What the column means. Click one to change it"))
        self.headerItem().setToolTip(SHARE, tr("Each column's share of the variance after scaling"))
        self.headerItem().setToolTip(LOG, tr("Cluster the logarithm of a skewed column"))
        header, width = self.header(), self.fontMetrics().horizontalAdvance
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(20)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(ROLE, max(width(role.word) for role in Role) + 10)
        header.resizeSection(SHARE, width(tr("Share")) + 10)
        header.resizeSection(LOG, width(tr("Log")) + 10)
        self.clicked.connect(lambda at: self._offer_menu(at) if at.column() == ROLE else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.currentColumn() in (ROLE, SHARE) and event.key() in _MENU_KEYS:
            self._offer_menu(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _offer_menu(self, index: QModelIndex) -> None:
        corner = self.viewport().mapToGlobal(self.visualRect(index).bottomLeft())
        self.menu_wanted.emit(index.siblingAtColumn(NAME).data(), corner)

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
        muted, link = (
            QApplication.palette().color(role)
            for role in (QPalette.ColorRole.PlaceholderText, QPalette.ColorRole.Link)
        )
        used, amounts, logged = map(set, (chosen.columns, loggable(table, chosen), chosen.log))
        for item, each in zip(self._items(), table.columns, strict=True):
            name, role = each.name, Role.CLASS if each.name == chosen.target else chosen.role(each)
            item.setCheckState(NAME, Check.Checked if name in used else Check.Unchecked)
            log = Check.Checked if name in logged else Check.Unchecked
            item.setData(LOG, Qt.ItemDataRole.CheckStateRole, log if name in amounts else None)
            item.setText(ROLE, role.word)
            item.setForeground(ROLE, link)
            item.setForeground(SHARE, muted)
            if name not in used:
                item.setText(SHARE, "")
            about = tip(_about(table, each, chosen))
            for place in (NAME, ROLE, SHARE):
                item.setToolTip(place, about)
        self.blockSignals(False)

    def show_shares(self, chosen: Preparation, shares: Floats | None) -> None:
        texts = [""] * len(chosen.columns) if shares is None else [f"{s:.0%}" for s in shares]
        text_of = dict(zip(chosen.columns, texts, strict=True))
        self.blockSignals(True)
        for item in self._items():
            if (name := item.text(NAME)) in text_of:
                item.setText(SHARE, text_of[name])
                font = item.font(SHARE)
                font.setBold(name in chosen.weights)
                item.setFont(SHARE, font)
        self.blockSignals(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.hasFocus():
            self.scrollTo(self.currentIndex())

    def _items(self) -> list[QTreeWidgetItem]:
        items = map(self.topLevelItem, range(self.topLevelItemCount()))
        return [item for item in items if item is not None]


def meaning(table: Table, column: Column, chosen: Preparation, blame: bool = True) -> str:
    """Its role and the reason, and why it starts unticked if the role does not say so."""
    role, why = chosen.role(column), why_unused(column, chosen)
    reason = chosen.role_reason(column)
    sentences = [tr("Role: {role}, because {reason}.", role=role.word, reason=reason)]
    detail = explained_reason(table, column) if blame and why is column.unused_reason else why
    if why and (detail != why or not why_role_is_unused(role)):
        sentences.append(tr("Starts unticked, as it is {reason}.", reason=detail))
    if column.name in chosen.weights:
        sentences.append(tr("Its weight is {weight}.", weight=chosen.weights[column.name]))
    return " ".join(sentences)


def _about(table: Table, column: Column, chosen: Preparation) -> str:
    lines = [column.name, column.declared.label] if column.declared.label else [column.name]
    lines.append(meaning(table, column, chosen, blame=False))
    if column.missing:
        lines.append(trn("{n:,} value missing.", "{n:,} values missing.", column.missing))
    for stray in column.strays[:_SHOWN_STRAYS]:
        text = table.text(stray, column.name)[:40]
        lines.append(tr("Row {row:,} is not a number: {text}", row=stray + 1, text=text))
    return "\n".join(lines)
