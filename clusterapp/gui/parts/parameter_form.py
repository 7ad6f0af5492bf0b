"""A form generated from an algorithm's parameter declarations."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QToolButton, QWidget

from clusterapp.engine.parameters import DISTANCE, Parameters, Spec
from clusterapp.errors import InputError, ParameterError
from clusterapp.gui.parts.fields import FIELDS, ChangesField
from clusterapp.gui.parts.theme import set_icon
from clusterapp.gui.parts.widgets import STRETCH, Text, column, panel, row, tip, with_properties
from clusterapp.messages import shown, tr

_SHORT_CHOICE = 21


class _Entry(QWidget):
    """A parameter's label, field, unit, explanation and error."""

    def __init__(self, name: str, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self.field = FIELDS[spec.kind](spec)
        self.field.setAccessibleDescription(spec.help)
        label = Text(f"{spec.label} {spec.symbol}".strip())
        label.setBuddy(self.field)
        self.unit = Text(muted=True, size=0.9, wrap=False)
        self.error = Text()
        self.error.hide()
        head: QLayout
        if spec.numeric:
            self.field.setFixedWidth(170 if len(spec.blank) > 10 else 96)
            head = row((label, 1), self.unit, self.field, spacing=4)
        elif spec.kind == "choice" and max(map(len, spec.choices.values())) <= _SHORT_CHOICE:
            head = row((label, 2), (self.field, 4))
        else:
            head = column(label, self.field, spacing=2)
        self.setLayout(column(head, self.error, Text(spec.help, muted=True, size=0.88), spacing=1))
        self.setToolTip(tip(f"{name}: {spec.allowed}"))


class ParameterForm(QWidget):
    """`submit` is given the edited values, and raises `ParameterError` to refuse them."""

    validity_changed = Signal(bool)

    def __init__(
        self, declared: type[Parameters], submit: Callable[[Mapping[str, Any]], None]
    ) -> None:
        super().__init__()
        self._submit = submit
        self._refused: dict[str, Any] = {}
        self._refusal: ParameterError | None = None
        self._shown: Parameters | None = None
        self._in_use: set[str] = set()
        self._symbols = {name: spec.symbol or spec.label for name, spec in declared.specs().items()}
        self.entries = {name: _Entry(name, spec) for name, spec in declared.specs().items()}
        self.more = with_properties(QToolButton(autoRaise=True), text=tr("More"), checkable=True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.toggled.connect(self._fold)
        common = [entry for entry in self.entries.values() if not entry.spec.advanced]
        changes = [entry for entry in self.entries.values() if entry.spec.kind == "changes"]
        rare = [e for e in self.entries.values() if e.spec.advanced and e not in changes]
        self.pinned = panel(column(*changes))
        """For the owner to place. Changes overrule the fields, so must not scroll out of sight."""
        self.setLayout(column(*common, row(self.more, STRETCH), *rare, STRETCH, spacing=7))
        self.more.setVisible(bool(rare))
        for name, entry in self.entries.items():
            entry.field.edited.connect(lambda value, name=name: self._edited(name, value))
            if isinstance(entry.field, ChangesField):
                entry.field.symbols = self._symbols
        self._fold()

    def show_values(
        self, parameters: Parameters, distance_unit: str, error: InputError | None
    ) -> None:
        """`error` is what a run said of these values."""
        if self._shown is not None and any(
            getattr(parameters, name) != getattr(self._shown, name) for name in self._refused
        ):
            self.withdraw()
        self._shown = parameters
        error = self._refusal or error
        for name, entry in self.entries.items():
            if name not in self._refused:
                entry.field.show_value(getattr(parameters, name))
            if entry.spec.numeric:
                unit = entry.spec.unit
                entry.unit.say(shown(distance_unit if unit == DISTANCE else unit))
        self._show_error(error)

    def commit(self) -> None:
        """Take what is still being typed."""
        for entry in self.entries.values():
            entry.field.commit()

    def withdraw(self) -> None:
        """Forget the refused values."""
        self._refused, self._refusal = {}, None
        self.validity_changed.emit(True)

    def _edited(self, name: str, value: Any) -> None:
        # Refused values are offered again, since a second edit may put a combination right.
        values, self._refused, self._refusal = {**self._refused, name: value}, {}, None
        try:
            self._submit(values)
        except ParameterError as error:
            self._refused, self._refusal = values, error
        self._show_error(self._refusal)
        self.validity_changed.emit(not self._refused)

    def _show_error(self, error: InputError | None) -> None:
        faulty = error.name if isinstance(error, ParameterError) else None
        if self._refused and faulty not in self._refused:
            faulty = list(self._refused)[-1]
        in_use = set()
        for name, entry in self.entries.items():
            entry.error.say(self._describe(error) if error and name == faulty else "", "bad")
            value = getattr(self._shown, name, None)
            if name == faulty or not (entry.spec.suggested or value == entry.spec.default):
                in_use.add(name)
        if in_use != self._in_use:
            self._in_use = in_use
            self._fold()

    def _describe(self, error: InputError) -> str:
        """The message, with the form's symbols for the names that Python and the shell use."""
        if isinstance(error, ParameterError) and (name := error.name) in self._refused:
            try:
                self.entries[name].spec.clean(self._symbols[name], self._refused[name])
            except ParameterError as out_of_range:
                return str(out_of_range)
        # A name with an underscore is a code in any language. Any other may be a mere word.
        return re.sub(r"\w+_\w+", lambda code: self._symbols.get(code[0], code[0]), str(error))

    def _fold(self) -> None:
        """A rare parameter stays in sight while it is not at its default."""
        set_icon(self.more, "chevron-down" if self.more.isChecked() else "chevron-right")
        for name, entry in self.entries.items():
            unfolded = self.more.isChecked() and entry.spec.kind != "changes"
            entry.setVisible(not entry.spec.advanced or unfolded or name in self._in_use)
