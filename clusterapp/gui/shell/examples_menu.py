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
from clusterapp.gui.shell.menu_titles import EXAMPLES
from clusterapp.messages import shown, tr
from clusterapp.project.lessons.examples import examples
from clusterapp.project.lessons.generators import GENERATORS, generate

_OPTIONS = {
    "size": Spec(label=tr("Points"), help="", kind="integer", minimum=1, maximum=1e7, default=300),
    "noise": Spec(label=tr("Noise"), help="", kind="number", minimum=0, maximum=100, default=1.0),
    "seed": Spec(label=tr("Seed"), help="", kind="integer", minimum=0, default=0),
}


def examples_menu(window: QWidget, opening: Opening) -> QMenu:
    menu = QMenu(EXAMPLES, window)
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
        menu,
        tr("&Generate Points…"),
        lambda: GeneratorDialog(window, opening).open(),
        "Ctrl+Shift+N",
    )
    return menu


class GeneratorDialog(QDialog):
    def __init__(self, window: QWidget, opening: Opening) -> None:
        super().__init__(window)
        with_properties(self, windowTitle=tr("Generate Points"))
        discard_when_closed(self)
        self._opening = opening
        self.shape = Choice(tr("Shape"), {name: shown(name) for name in GENERATORS})
        self.shape.setMinimumContentsLength(20)
        self.fields = {name: NumberField(spec) for name, spec in _OPTIONS.items()}
        self.error = Text()
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self._generate)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(tr("S&hape"), self.shape)
        labels = {"size": tr("&Points"), "noise": tr("&Noise"), "seed": tr("&Seed")}
        for name, field in self.fields.items():
            field.show_value(_OPTIONS[name].default)
            form.addRow(labels[name], field)
        form.addRow(
            Text(
                tr("Noise 1 is the usual scatter. The same seed gives the same points."), muted=True
            )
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
        self._opening.open(shown(shape), lambda: project_of(generate(shape, **options)))
