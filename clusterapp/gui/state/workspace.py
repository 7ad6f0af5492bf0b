"""The models that every panel shares."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from clusterapp.arrays import Indices
from clusterapp.gui.state.document import Document
from clusterapp.gui.state.player import Player
from clusterapp.gui.state.session import Session
from clusterapp.messages import tr, trn
from clusterapp.project.runs import Run, Settings
from clusterapp.tables.edits import DeleteRows, SetExcluded


def freeing_centers(settings: Settings, values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Placed centres decide their own number, so asking for another number gives them up."""
    tried = settings.changed(**values).parameters
    specs = tried.specs()
    if any(specs[n].numeric and v not in (None, getattr(tried, n)) for n, v in values.items()):
        return {**values, **{n: None for n, spec in specs.items() if spec.kind == "centers"}}
    return values


class Workspace(QObject):
    told = Signal(str)
    """A passing message for the status bar."""
    anomalies_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document = Document(self)
        self.session = Session(self, self.document)
        self.player = Player(self, self.session)
        self.player.failed.connect(self.told)
        self.fence = 3.0
        self.marks_anomalies = False
        """Whether anomalies are marked on the canvas, and so added to exports and reports."""

    def set_anomalies(self, fence: float, marked: bool) -> None:
        self.fence, self.marks_anomalies = fence, marked
        self.anomalies_changed.emit()

    @property
    def export_fence(self) -> float | None:
        return self.fence if self.marks_anomalies else None

    @property
    def settings(self) -> Settings:
        """The settings in force: at the step on show, if the user is stepping."""
        settings, step = self.session.settings, self.player.step
        if step is None or step.position is None or not settings.parameters.recorded_changes:
            return settings
        now = settings.parameters.at(step.position)
        changed = {n for change in settings.parameters.recorded_changes for n in change.values}
        try:
            return settings.changed(**{name: getattr(now, name) for name in changed})
        except ValueError:
            return settings

    def set_parameters(self, values: Mapping[str, Any], text: str = "") -> None:
        """State new values, or raise `ParameterError`.

        In a paused run, adjustable values take effect from that step, and the run goes on.
        """
        session = self.session
        specs = session.settings.parameters.specs()
        midway = self.player.position is not None and all(
            specs[name].adjustable and value is not None for name, value in values.items()
        )
        if midway:
            values = {"changes": self.player.changes_with(dict(values))}
        values = freeing_centers(session.settings, values)
        self.document.set_settings(
            self.document.choices.settings.changed(**values), text or tr("Change parameter")
        )
        if self.player.engaged and not session.live:
            session.request_run()

    def select_clusters(self, run: Run, clusters: list[int]) -> None:
        chosen = np.zeros(run.result.n_clusters + 1, bool)
        chosen[clusters] = True
        self.select_points(run, np.flatnonzero(chosen[run.result.labels]))

    def select_points(self, run: Run, points: Indices) -> None:
        """Select rows by their place in a run, unless the table has been edited since."""
        if run.prepared.table is self.document.table:
            self.document.select(run.prepared.rows[points])

    def select_all(self) -> None:
        self.document.select(np.arange(self.document.table.n_rows))

    def delete_selection(self) -> None:
        if len(rows := self.document.selection):
            self.document.edit(
                DeleteRows(rows), trn("Delete {n:,} row", "Delete {n:,} rows", len(rows))
            )

    def exclude(self, rows: Indices, excluded: bool = True) -> None:
        if len(rows):
            if excluded:
                text = trn("Exclude {n:,} row", "Exclude {n:,} rows", len(rows))
            else:
                text = trn("Include {n:,} row", "Include {n:,} rows", len(rows))
            self.document.edit(SetExcluded(rows, excluded), text)
