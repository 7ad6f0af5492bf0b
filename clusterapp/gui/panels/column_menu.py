"""What can be changed about one column: its role, weight, order and missing codes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QWidget,
)

from clusterapp.gui.disposal import discard, discard_when_closed
from clusterapp.gui.parts.widgets import STRETCH, Part, Text, column, row, with_properties
from clusterapp.gui.state.document import Document
from clusterapp.messages import tr
from clusterapp.tables.decisions import code_text
from clusterapp.tables.encoders import MOST_LEVELS
from clusterapp.tables.fitting import ordinal_order
from clusterapp.tables.levels import level_key, levels_of
from clusterapp.tables.preparation import WEIGHTS
from clusterapp.tables.roles import Role

_MEANINGS = {
    Role.MEASURE: tr("Measure: an amount"),
    Role.ORDINAL: tr("Ordinal: a few values in order"),
    Role.CATEGORY: tr("Category: values with no order"),
    Role.LATITUDE: tr("Latitude"),
    Role.LONGITUDE: tr("Longitude"),
    Role.DATE: tr("Date"),
    Role.IDENTIFIER: tr("Identifier"),
    Role.CLASS: tr("Class: a known answer"),
    Role.CONSTANT: tr("Constant"),
    Role.TEXT: tr("Text"),
}
_NEED_NUMBERS = (Role.MEASURE, Role.LATITUDE, Role.LONGITUDE)


class ColumnMenu(QMenu):
    """`change` takes options of `choose_preparation`."""

    def __init__(
        self, parent: QWidget, document: Document, name: str, change: Callable[..., None]
    ) -> None:
        super().__init__(parent)
        self._owner, self._name, self._change = parent, name, change
        self._table, self._chosen = table, chosen = document.table, document.preparation
        present, group = chosen.role(table.column(name)), QActionGroup(self)
        for role, words in _MEANINGS.items():
            entry = with_properties(self.addAction(words), checkable=True, checked=role is present)
            entry.setEnabled(role not in _NEED_NUMBERS or table.column(name).kind == "number")
            entry.triggered.connect(lambda _, role=role: self._set_role(role))
            group.addAction(entry)
        self.addSeparator()
        self.addAction(tr("&Weight…"), self._ask_weight).setEnabled(name in chosen.columns)
        ordered = present is Role.ORDINAL and table.column(name).kind == "text"
        self.addAction(tr("&Order of Values…"), self._ask_order).setEnabled(ordered)
        self.addAction(tr("&Missing Codes…"), self._ask_codes)
        self.aboutToHide.connect(lambda: discard(self))

    def show_at(self, place: QPoint) -> None:
        self.popup(place)
        self.setActiveAction(next(each for each in self.actions() if each.isChecked()))

    def _set_role(self, role: Role) -> None:
        name, chosen = self._name, self._chosen
        ticked = set(role.ticking(chosen.columns, name))
        columns = [each for each in self._table.names if each in ticked]
        target = None if name == chosen.target and name in ticked else chosen.target
        self._change(roles={**chosen.roles, name: role}, columns=columns, target=target)

    def _ask(self, title: str, about: str, field: Part, options: Callable[[], Any]) -> None:
        dialog = QDialog(self._owner)
        dialog.setWindowTitle(title)
        dialog.setMinimumWidth(380)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        dialog.setLayout(column(Text(about), field, buttons, margin=12, spacing=8))
        buttons.accepted.connect(dialog.accept)
        buttons.rejected.connect(dialog.reject)
        change = self._change  # The menu is gone by then.
        dialog.accepted.connect(lambda: change(**options()))
        discard_when_closed(dialog)
        dialog.open()

    def _ask_weight(self) -> None:
        name, weights = self._name, self._chosen.weights
        box = QDoubleSpinBox(decimals=3, minimum=WEIGHTS[0], maximum=WEIGHTS[1], singleStep=0.5)
        with_properties(box, value=weights.get(name, 1.0), accessibleName=tr("Weight")).selectAll()
        about = tr("A difference in {column} counts this many times as far.", column=name)
        self._ask(tr("Weight"), about, box, lambda: {"weights": {**weights, name: box.value()}})

    def _ask_codes(self) -> None:
        name, codes = self._name, self._chosen.missing_codes
        line = QLineEdit("; ".join(map(code_text, codes.get(name, ()))))
        with_properties(line, placeholderText="9999; -200", accessibleName=tr("Missing codes"))
        decimal = self._table.column(name).decimal

        def options() -> dict[str, Any]:
            typed = line.text().replace(decimal, ".").replace(",", ";").split(";")
            return {"missing_codes": {**codes, name: [code for code in typed if code.strip()]}}

        about = tr(
            "The values of {column} that mean missing, with semicolons between them. The cells"
            " stay as they are.",
            column=name,
        )
        self._ask(tr("Missing codes"), about, line, options)

    def _ask_order(self) -> None:
        table, chosen, name = self._table, self._chosen, self._name
        order, levels = ordinal_order(table, chosen, name), levels_of(table, name)
        ranked = set(map(level_key, order))
        others = (
            text
            for key, text, gap in zip(levels.keys, levels.names, levels.gaps(), strict=True)
            if key not in ranked and not gap
        )
        words = OrderList(order, list(others)[:MOST_LEVELS])
        up, down = QPushButton(tr("Move &Up")), QPushButton(tr("Move &Down"))
        for button, step in ((up, -1), (down, 1)):
            button.setAutoDefault(False)
            button.clicked.connect(partial(words.move_current, step))
        alike = [c.name for c in table.columns if c.name == name or chosen.order(c) == order]
        about = tr(
            "The values of {column}, lowest first. One that is unticked counts as missing. Columns"
            " on the same scale change with it.",
            column=name,
        )
        self._ask(
            tr("Order of values"),
            about,
            row((words, 1), column(up, down, STRETCH)),
            lambda: {"orders": {**chosen.orders, **dict.fromkeys(alike, words.order)}},
        )


class OrderList(QListWidget):
    def __init__(self, ranked: tuple[str, ...], others: list[str]) -> None:
        super().__init__()
        self.setAccessibleName(tr("Order of values"))
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        for word in (*ranked, *others):
            state = Qt.CheckState.Checked if word in ranked else Qt.CheckState.Unchecked
            QListWidgetItem(word, self).setCheckState(state)
        self.setCurrentRow(0)

    @property
    def order(self) -> list[str]:
        items = map(self.item, range(self.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]

    def move_current(self, step: int, *_: object) -> None:
        if 0 <= (to := self.currentRow() + step) < self.count():
            self.insertItem(to, self.takeItem(to - step))
            self.setCurrentRow(to)
