"""The anomalies of the run on show, kept up with the fence while someone looks at them."""

from threading import Lock

from PySide6.QtCore import QObject, Signal

from clusterapp.activity import checkpoint
from clusterapp.analysis.anomalies import Anomalies
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.analyses import anomalies_of
from clusterapp.project.runs import Run


class Scorer:
    """Lets the list and the marks, each in its own thread, share one computation."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._lock = Lock()
        self._last: Anomalies | None = None

    def at(self, fence: float) -> Anomalies:
        with self._lock:
            checkpoint()
            if self._last is None:
                self._last = anomalies_of(self.run, fence)
            elif self._last.fence != fence:
                self._last = self._last.with_fence(fence)
            _ = self._last.ranked  # Sorted here, and not in the window's thread.
            return self._last


class CurrentAnomalies(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace, self._session = workspace, workspace.session
        self.computation: Computation[tuple[Scorer, float], tuple[Run, Anomalies]] = Computation(
            self, tr("Finding anomalies"), self._take, interim=True
        )
        self.shown: tuple[Run, Anomalies] | None = None
        """During a drag it may be a run behind; compare before acting on it."""
        self._listed = False
        self._scorer: Scorer | None = None
        self._session.run_changed.connect(self._refresh)
        workspace.anomalies_changed.connect(self._refresh)

    def set_listed(self, listed: bool) -> None:
        """Whether the list is in sight."""
        self._listed = listed
        self._refresh()

    def scorer(self, run: Run) -> Scorer:
        if self._scorer is None or self._scorer.run.result is not run.result:
            self._scorer = Scorer(run)
        return self._scorer

    def of(self, run: Run | None) -> Anomalies | None:
        shown = self.shown
        return shown[1] if shown and run and shown[0].result is run.result else None

    def _refresh(self) -> None:
        run, fence = self._session.run, self._workspace.fence
        if run is None or not (self._listed or self._workspace.marks_anomalies):
            self.computation.cancel()
            self._scorer = None
            if self.shown is not None:
                self._take(None)
        else:
            scorer = self.scorer(run)
            self.computation.request((scorer, fence), lambda: (run, scorer.at(fence)))

    def _take(self, shown: tuple[Run, Anomalies] | None) -> None:
        self.shown = shown
        self.changed.emit()
