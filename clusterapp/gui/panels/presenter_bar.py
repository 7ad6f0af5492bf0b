"""What a presenter needs of the panels that presentation mode hides."""

from PySide6.QtWidgets import QPushButton, QWidget

from clusterapp.gui.panels.algorithm_panel import algorithm_choice
from clusterapp.gui.parts.widgets import Line, row, with_properties
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.summary import headline


class PresenterBar(QWidget):
    def __init__(self, workspace: Workspace, size: float) -> None:
        super().__init__()
        self._workspace = workspace
        self.outcome = Line(size=size)
        self.choice = algorithm_choice(workspace.document)
        self.choice.setMinimumContentsLength(13)
        self.parameters = with_properties(QPushButton(tr("&Parameters")), checkable=True)
        for control in (self.choice, self.parameters):
            control.setFont(self.outcome.font())
        self.setLayout(row(self.choice, self.parameters, (self.outcome, 1), spacing=10))
        session = workspace.session
        # Run is out of sight, and Live may be off.
        self.choice.activated.connect(session.ensure_current)
        for signal in (session.settings_changed, session.current_changed, workspace.player.changed):
            signal.connect(self.refresh)

    def refresh(self) -> None:
        if self.isVisible():
            session = self._workspace.session
            self.choice.choose(session.settings.name)
            # The steps must not give away how they end.
            run = None if self._workspace.player.engaged else session.current
            self.outcome.show_text(headline(run) if run else "")
