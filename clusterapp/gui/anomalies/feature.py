"""What this package adds to the window."""

from PySide6.QtWidgets import QWidget

from clusterapp.gui.anomalies.current import CurrentAnomalies
from clusterapp.gui.anomalies.marks import Marks
from clusterapp.gui.feature import Feature
from clusterapp.gui.panels.stage import Stage
from clusterapp.gui.parts.widgets import Text, action, debounce
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import term, tr, trn

_TITLE = term("Anomalies")


class AnomaliesFeature(Feature):
    def __init__(self, workspace: Workspace, stage: Stage) -> None:
        super().__init__(workspace, stage)
        self.anomalies = CurrentAnomalies(self, workspace)
        self.marks = Marks(workspace, self.anomalies)
        stage.layer_makers.append(self.marks.layer)
        self.anomalies.changed.connect(stage.redraw)
        self.note = Text(muted=True)
        self._keep = action(stage, tr("&Mark and Export Anomalies"), self._set_kept, checkable=True)
        find = action(stage, tr("Find &Anomalies"), lambda: self.tab_wanted.emit(_TITLE))
        self.commands = [find, self._keep]
        self.beside_result = [self.note]
        self.tabs = {_TITLE: self._tab}
        session = workspace.session
        signals = workspace.anomalies_changed, session.current_changed, session.state_changed
        debounce(self, self._refresh, self.anomalies.changed, *signals)
        self._refresh()

    def _tab(self) -> QWidget:
        from clusterapp.gui.anomalies.tab import AnomaliesTab

        return AnomaliesTab(self.workspace, self.anomalies)

    def _set_kept(self, kept: bool) -> None:
        self.workspace.set_anomalies(self.workspace.fence, kept)

    def _refresh(self) -> None:
        kept, session = self.workspace.marks_anomalies, self.workspace.session
        self._keep.setChecked(kept)
        found = self.anomalies.of(session.current)
        if kept and found is not None:
            marked = trn("{n:,} anomaly marked.", "{n:,} anomalies marked.", len(found.ranked))
            self.note.say(" ".join([marked, tr("Exports add anomaly and anomaly_score.")]))
        elif not (kept and session.live and (session.busy or self.anomalies.computation.busy)):
            self.note.say("")
