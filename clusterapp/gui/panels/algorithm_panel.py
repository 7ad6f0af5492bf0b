"""The algorithm, its parameters, and Run."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QPushButton, QScrollArea, QWidget

from clusterapp import algorithms
from clusterapp.gui.disposal import discard
from clusterapp.gui.parts.parameter_form import ParameterForm
from clusterapp.gui.parts.theme import set_icon
from clusterapp.gui.parts.widgets import (
    Choice,
    Text,
    action,
    button,
    column,
    heading,
    panel,
    row,
    tip,
    with_properties,
)
from clusterapp.gui.state.document import Document
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr

_LIVE = tr("Run again by itself whenever a point or a parameter changes.")


def algorithm_titles(names: tuple[str, ...]) -> dict[str, str]:
    return {name: algorithms.find(name).title for name in names}


def algorithm_choice(document: Document) -> Choice:
    titles = algorithm_titles(algorithms.CLUSTERING + algorithms.CLASSIFYING)
    choice = Choice(tr("Algorithm"), {algorithms.AUTO: tr("Choose automatically")} | titles)
    choice.setMaxVisibleItems(choice.count())
    choice.activated.connect(lambda: document.set_algorithm(choice.value))
    return choice


def distance_unit(workspace: Workspace) -> str:
    prepared = workspace.document.prepared
    if prepared is None:
        return ""
    # The usual "data units" is too long to stand beside a field.
    return prepared.space.unit if prepared.space.has_own_unit else tr("units")


class AlgorithmPanel(QWidget):
    form: ParameterForm

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        document, session = workspace.document, workspace.session
        self._name = ""
        self.choice = algorithm_choice(document)
        self.choice.activated.connect(self._show_settings)
        self.summary = Text(muted=True)
        self.midway = Text()
        self.run = action(self, tr("&Run"), self._run, "Ctrl+R", "Ctrl+Return")
        self.live = action(self, tr("Li&ve"), session.set_live, "Ctrl+L", checkable=True)
        self.suggest = action(self, tr("Su&ggest Values"), self._suggest, "Ctrl+G", icon="auto-fix")
        self.run_button = with_properties(
            QPushButton(tr("Run"), default=True), toolTip=self.run.toolTip()
        )
        set_icon(self.run_button, "play")
        self.run_button.clicked.connect(self.run.trigger)
        self.stop_button = with_properties(QPushButton(tr("Stop")), toolTip=tr("Stop (Esc)"))
        set_icon(self.stop_button, "stop")
        self.stop_button.clicked.connect(session.stop)
        self.live_box = with_properties(QCheckBox(tr("Live")), toolTip=tip(_LIVE))
        self.live_box.clicked.connect(self.live.trigger)
        self._body = column(self.summary, self.midway)
        self._pinned = column()
        self._body.setContentsMargins(0, 0, 4, 0)
        scroller = with_properties(
            QScrollArea(widgetResizable=True), frameShape=QFrame.Shape.NoFrame
        )
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setWidget(panel(self._body))
        self.title_row = row(
            heading(tr("Algorithm")), (self.choice, 1), button(self.suggest), spacing=4
        )
        buttons = row((self.run_button, 1), (self.stop_button, 1), self.live_box)
        self.setLayout(column(self.title_row, (scroller, 1), self._pinned, buttons, margin=6))
        document.opened.connect(lambda: self.form.withdraw())
        # The document's signal refills an emptied field, though the suggestion is its old value.
        values = session.settings_changed, document.settings_changed, workspace.player.changed
        state = session.state_changed, session.can_run_changed, document.data_changed
        for signal in (*values, *state):
            signal.connect(self._show_settings)
        for signal in (*state, session.live_changed, document.gesture_ended):
            signal.connect(self._enable)
        self._show_settings()
        self._enable()

    def _show_settings(self) -> None:
        workspace, session = self._workspace, self._workspace.session
        settings = workspace.settings
        if settings.name != self._name:
            self._replace_form()
        choosing = workspace.document.choices.automatic and settings.parameters.missing
        self.choice.choose(algorithms.AUTO if choosing else settings.name)
        self.form.show_values(settings.parameters, distance_unit(workspace), session.error)
        specs = settings.parameters.specs().values()
        adjustable = [spec.symbol or spec.label for spec in specs if spec.adjustable]
        paused = workspace.player.position is not None and adjustable
        hint = tr("Paused. Change {names} to continue from this step.", names=", ".join(adjustable))
        self.midway.say(hint if paused else "", "good")

    def _enable(self) -> None:
        workspace, session = self._workspace, self._workspace.session
        self.run.setEnabled(session.can_run)
        self.run_button.setEnabled(session.can_run)
        self.stop_button.setEnabled(session.busy and not workspace.document.in_gesture)
        self.live.setChecked(session.live)
        self.live_box.setChecked(session.live)

    def _replace_form(self) -> None:
        workspace = self._workspace
        algorithm = workspace.settings.algorithm
        if self._name:
            self.form.validity_changed.disconnect()
            for entry in self.form.entries.values():
                entry.field.blockSignals(True)
            for part in (self.form, self.form.pinned):
                part.hide()
                discard(part)
        self._name = algorithm.name
        self.form = ParameterForm(algorithm.parameters, workspace.set_parameters)
        self.form.validity_changed.connect(workspace.session.set_form_valid)
        self._body.addWidget(self.form, 1)
        self._pinned.addWidget(self.form.pinned)
        self.summary.setText(algorithm.summary)
        self.form.withdraw()

    def _run(self) -> None:
        self.form.commit()
        self._workspace.player.leave()
        self._workspace.session.request_run()

    def _suggest(self) -> None:
        document, session = self._workspace.document, self._workspace.session
        stated = document.choices.settings
        names = [name for name, spec in stated.parameters.specs().items() if spec.suggested]
        self.form.withdraw()
        document.set_settings(stated.changed(**dict.fromkeys(names)), tr("Suggest values"))
        session.suggest_again()
