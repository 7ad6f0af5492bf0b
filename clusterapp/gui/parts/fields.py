"""One editor for each kind of parameter."""

import math
import re
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QPushButton, QWidget

from clusterapp.engine.parameters import Change, Spec
from clusterapp.gui.parts.widgets import Choice, Text, row, with_properties
from clusterapp.messages import shown, tr

_TYPING_MILLISECONDS = 450
_BY_ROW = object()


def parse_number(text: str, whole: bool = False) -> float | str | None:
    """With a decimal comma or point. Other text comes back as it is, to be refused by name."""
    bare = re.sub(r"\s", "", text).replace("−", "-")
    if whole and re.fullmatch(r"\d{1,3}(,\d{3})+", bare):
        bare = bare.replace(",", "")
    try:
        return int(bare) if bare.isdecimal() else float(bare.replace(",", "."))
    except ValueError:
        return text.strip() or None


def format_number(value: float) -> str:
    return repr(value).removesuffix(".0")


class NumberField(QAbstractSpinBox):
    """Takes 1e-6 as well as 1e9. The arrows step the second digit, whatever the size."""

    edited = Signal(object)

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self._spec = spec
        self._value: Any = None
        self.setAccessibleName(spec.label)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(80)
        self.lineEdit().setPlaceholderText(spec.blank or tr("suggested"))
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._pause.timeout.connect(self._paused)
        self.lineEdit().textEdited.connect(lambda: self._pause.start())
        self.editingFinished.connect(self.commit)

    @property
    def value(self) -> Any:
        return parse_number(self.text(), self._spec.kind == "integer")

    def show_value(self, value: Any) -> None:
        typing = self.hasFocus() and self.lineEdit().isModified()
        if not (typing and value == self._value):
            self._pause.stop()
            self.lineEdit().setText("" if value is None else format_number(value))
        self._value = value

    def commit(self) -> None:
        self._pause.stop()
        self.lineEdit().setModified(False)
        self._announce()

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        value = self.value
        if not isinstance(value, int | float) or not math.isfinite(value):
            value = max(self._spec.minimum, 1) - steps if value is None else None
        if value is None:
            return
        if self._spec.kind == "integer":
            stepped: float = int(value) + steps
        else:
            size = abs(value) * (1 if steps > 0 else 0.999) or 1
            decimals = 1 - math.floor(math.log10(size))
            stepped = round(value + steps * 10.0**-decimals, decimals)
        try:
            self._spec.clean("", stepped)
        except ValueError:
            return
        self.lineEdit().setText(format_number(stepped))
        self.commit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def _paused(self) -> None:
        # An emptied field is usually about to be typed into.
        if self.value is not None:
            self._announce()

    def _announce(self) -> None:
        if self.value != self._value:
            self._value = self.value
            self.edited.emit(self._value)


class ChoiceField(QWidget):
    edited = Signal(object)

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        options: dict[Any, str] = {**spec.choices}
        if spec.or_row:
            options[_BY_ROW] = tr("Row…")
        self.choice = Choice(spec.label, options)
        self.row = NumberField(Spec(label=tr("Row number"), help="", kind="integer", minimum=1))
        self.row.setMinimumWidth(56)
        self.setLayout(row((self.choice, 1), self.row, spacing=3))
        self.setFocusProxy(self.choice)
        self.choice.activated.connect(self._chosen)
        self.row.edited.connect(self._chosen)

    def show_value(self, value: Any) -> None:
        by_row = isinstance(value, int)
        self.choice.choose(_BY_ROW if by_row else value)
        self.choice.setToolTip(self.choice.currentText())
        self.row.setVisible(by_row)
        self.row.show_value(value + 1 if by_row else 1)

    def commit(self) -> None:
        self.row.commit()

    def _chosen(self) -> None:
        typed = self.row.value
        if self.choice.value is not _BY_ROW:
            self.edited.emit(self.choice.value)
        else:
            self.edited.emit(typed - 1 if isinstance(typed, int) and typed else str(typed))


class CentersField(QLineEdit):
    edited = Signal(object)

    def __init__(self, spec: Spec) -> None:
        super().__init__(clearButtonEnabled=True)
        with_properties(self, accessibleName=spec.label)
        self._shown = ""
        self.setPlaceholderText("x y; x y")  # untranslated
        self.editingFinished.connect(self.commit)
        self.textEdited.connect(lambda text: None if text else self.commit())

    def show_value(self, value: Any) -> None:
        text = "; ".join(" ".join(map(format_number, center)) for center in value or ())
        if text != self._shown or not self.isModified():
            self._shown = text
            self.setText(text)

    def commit(self) -> None:
        self.setModified(False)
        if self.text() != self._shown:
            self._shown = self.text()
            parts = filter(str.strip, re.split(r"[;()]", self.text()))
            centers = [list(map(parse_number, re.split(r",?\s+", part.strip()))) for part in parts]
            self.edited.emit(centers or None)


class ChangesField(QWidget):
    """Lists the changes made part of the way through the run."""

    edited = Signal(object)

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.list = Text()
        self._unit = shown(spec.unit)
        self.symbols: dict[str, str] = {}
        """What the form calls each parameter."""
        self.clear = QPushButton(tr("Clear"))
        self.clear.clicked.connect(lambda: self.edited.emit(()))
        self.setLayout(row((self.list, 1), self.clear))

    def show_value(self, value: tuple[Change, ...]) -> None:
        lines = (
            tr(
                "From {unit} {at:,}: {name} = {value}",
                unit=self._unit,
                at=change.at,
                name=self.symbols.get(name, name),
                value=format_number(new),
            )
            for change in value
            for name, new in change.values.items()
        )
        self.list.setText("\n".join(lines) or tr("None"))
        self.clear.setVisible(bool(value))

    def commit(self) -> None:
        """Nothing is typed here."""


Field = NumberField | ChoiceField | CentersField | ChangesField

FIELDS: dict[str, type[Field]] = {
    "integer": NumberField,
    "number": NumberField,
    "choice": ChoiceField,
    "centers": CentersField,
    "changes": ChangesField,
}
