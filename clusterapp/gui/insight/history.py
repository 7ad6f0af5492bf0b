"""The runs made so far, in words, and as a short list for the result's column."""

from PySide6.QtWidgets import QWidget

from clusterapp.gui.parts.widgets import Choice, debounce, label_for, row
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.runs import Run
from clusterapp.project.summary import short_title


def numbered_titles(runs: list[Run]) -> dict[Run, str]:
    """The newest first."""
    titles = [(run, f"{at}. {short_title(run.settings)}") for at, run in enumerate(runs, 1)]
    return dict(reversed(titles))


class RecentRuns(QWidget):
    """One line, and only once there is another run to go back to."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._session = workspace.session
        self.choice = Choice(tr("Run on show"))
        self.setLayout(row(label_for(self.choice, tr("History")), (self.choice, 1)))
        self.hide()
        self.choice.activated.connect(lambda: self._session.restore(self.choice.value))
        debounce(self, self._refresh, self._session.run_changed)

    def _refresh(self) -> None:
        self.choice.offer(numbered_titles(self._session.runs), self._session.run)
        self.setVisible(len(self._session.runs) > 1)
