"""The Examples menu: prepared lessons, and generated points."""

from functools import partial

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QMenu,
    QWidget,
)

from clusterapp.engine.parameters import Spec
from clusterapp.errors import ParameterError
from clusterapp.gui.disposal import discard_when_closed
from clusterapp.gui.files.opening import Opening, project_of
from clusterapp.gui.parts.fields import NumberField
from clusterapp.gui.parts.widgets import Choice, Text, action, tip, with_properties
from clusterapp.project.lessons.examples import examples
from clusterapp.project.lessons.generators import GENERATORS, generate

_OPTIONS = {
    "size": Spec(label="Points", help="", kind="integer", minimum=1, maximum=1e7, default=300),
    "noise": Spec(label="Noise", help="", kind="number", minimum=0, maximum=100, default=1.0),
    "seed": Spec(label="Seed", help="", kind="integer", minimum=0, default=0),
}


def examples_menu(window: QWidget, opening: Opening) -> QMenu:
    menu = QMenu("E&xamples", window)
    groups: dict[str, QMenu] = {"": menu}
    for example in examples():
        if example.group not in groups:
            groups[example.group] = menu.addMenu(example.group)
            groups[example.group].setToolTipsVisible(True)
        entry = action(
            groups[example.group],
            example.title,
            partial(opening.open, example.title, example.project),
        )
        entry.setToolTip(tip(example.note))
    menu.addSeparator()
    action(
        menu, "&Generate Points…", lambda: GeneratorDialog(window, opening).open(), "Ctrl+Shift+N"
    )
    return menu


class GeneratorDialog(QDialog):
    def __init__(self, window: QWidget, opening: Opening) -> None:
        super().__init__(window)
        with_properties(self, windowTitle="Generate Points")
        discard_when_closed(self)
        self._opening = opening
        self.shape = Choice("Shape", {name: name for name in GENERATORS})
        self.shape.setMinimumContentsLength(20)
        self.fields = {name: NumberField(spec) for name, spec in _OPTIONS.items()}
        self.error = Text()
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self._generate)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("S&hape", self.shape)
        for name, field in self.fields.items():
            field.show_value(_OPTIONS[name].default)
            form.addRow(f"&{_OPTIONS[name].label}", field)
        form.addRow(
            Text("Noise 1 is the usual scatter. The same seed gives the same points.", muted=True)
        )
        form.addRow(self.error)
        form.addRow(self.buttons)
        self.error.hide()

    def _generate(self) -> None:
        try:
            options = {
                n: spec.clean(spec.label, self.fields[n].value) for n, spec in _OPTIONS.items()
            }
        except ParameterError as error:
            self.error.say(str(error), "bad")
            return
        shape = self.shape.value
        self.accept()
        self._opening.open(shape, lambda: project_of(generate(shape, **options)))
