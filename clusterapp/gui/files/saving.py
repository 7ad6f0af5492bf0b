"""Saves the open work as a project, and asks before it is lost."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from clusterapp.gui.files import writes
from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.dialogs import Role
from clusterapp.gui.parts.widgets import action
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.project import Project
from clusterapp.project.storage import files as storage

Then = Callable[[], Any]
MARKS_ANOMALIES = "anomalies"
"""A key of a project's view."""


@dataclass(frozen=True)
class ProjectFile:
    """A project's file, as it was when the window last read or wrote it."""

    path: Path
    stamp: tuple[int, ...] = ()
    has_removed_cells: bool = False
    """An older version saved it, with cells that the table no longer has."""

    @classmethod
    def at(cls, path: Path) -> "ProjectFile":
        try:
            status = path.stat()
        except OSError:
            return cls(path)
        return cls(path, (status.st_mtime_ns, status.st_size))

    @property
    def changed(self) -> bool:
        return self.at(self.path).stamp not in (self.stamp, ())


class Saving(QObject):
    saved = Signal(Path)

    def __init__(
        self, window: QWidget, workspace: Workspace, view: Callable[[], dict[str, Any]]
    ) -> None:
        """`view` gives what a project keeps of the window."""
        super().__init__(window)
        self._window, self._workspace, self._view = window, workspace, view
        self._document = workspace.document
        self.file: ProjectFile | None = None
        self.revision = 0
        """Grows with each change, so that a slow job can tell whether one has come since."""
        self._openings = 0
        self.save = action(
            window, tr("&Save Project"), self.save_then, QKeySequence.StandardKey.Save
        )
        self.save_as = action(window, tr("Save Project &As…"), self._save_as, "Ctrl+Shift+S")
        self._document.opened.connect(self._opened)
        self._document.modified_changed.connect(self._changed)
        self._document.settings_changed.connect(self._settings_changed)
        self._document.data_changed.connect(self._settings_changed)
        self._document.comparison_changed.connect(self._settings_changed)
        workspace.anomalies_changed.connect(self._settings_changed)

    @property
    def path(self) -> Path | None:
        return None if self.file is None else self.file.path

    def snapshot(self) -> Project:
        workspace, document = self._workspace, self._document
        runs, shown = tuple(workspace.session.runs), workspace.session.run
        if shown is not None and shown not in runs:
            runs += (shown,)
        return Project(
            document.table,
            document.preparation,
            # With the suggested values filled in, the run on show is still current when reopened.
            workspace.session.settings,
            runs,
            None if shown is None else runs.index(shown),
            workspace.fence,
            document.note,
            {**self._view(), MARKS_ANOMALIES: workspace.marks_anomalies},
        )

    def before_discarding(self, then: Then) -> None:
        """Call `then` once the work is saved or the user has given it up."""
        if saves := self._saves():
            writes.after(saves, lambda: self.before_discarding(then))
        elif not self._document.modified:
            then()
        else:
            dialogs.offer(
                self._window,
                tr("Save your work on {name}?", name=self._document.name),
                # Changes made during the save are asked about in their turn.
                (tr("&Save"), Role.AcceptRole, lambda: self.save_then(self._asking_again(then))),
                (tr("&Don't Save"), Role.DestructiveRole, then),
                dialogs.CANCEL,
                detail=tr(
                    "A project keeps the table with your edits, the runs and the cluster names."
                ),
            )

    def save_then(self, then: Then = lambda: None) -> None:
        if saves := self._saves():  # Until they end, the file's stamp is not known.
            writes.after(saves, lambda: self.save_then(then))
        elif self.file is None:
            self._save_as(then)
        else:
            self._save_over(self.file, then, self.file.changed)

    def _save_over(self, file: ProjectFile, then: Then, changed: bool) -> None:
        if changed:
            question = tr("{name} has changed on disk since you opened it.", name=file.path.name)
            detail = tr("Saving over it would lose what was changed there.")
        elif file.has_removed_cells:
            question = tr(
                "{name} keeps deleted rows and overwritten values for its earlier runs.",
                name=file.path.name,
            )
            detail = tr(
                "Saving over it drops them for good. The runs keep their settings, their names and"
                " the labels of the remaining rows."
            )
        else:
            self._write(file.path, then)
            return
        dialogs.offer(
            self._window,
            question,
            (tr("Save &As…"), Role.AcceptRole, lambda: self._save_as(then)),
            (tr("Save &Over It"), Role.DestructiveRole, lambda: self._write(file.path, then)),
            dialogs.CANCEL,
            detail=detail,
        )

    def _asking_again(self, then: Then) -> Then:
        return lambda: self.before_discarding(then)

    def _save_as(self, then: Then = lambda: None) -> None:
        kinds = {tr("clusterapp project"): storage.SUFFIX}
        stem = dialogs.stem_of(self._document.name)
        if path := dialogs.file_to_save(self._window, tr("Save Project"), stem, kinds):
            same = self.file if self.path == path else None
            self._save_over(same or ProjectFile(path), then, changed=False)

    def _saves(self) -> list[writes.Write]:
        return [each for each in writes.under_way(self._window) if storage.is_project(each.path)]

    def _write(self, path: Path, then: Then) -> None:
        if saves := self._saves():  # An older save must not land on top of a newer one.
            writes.after(saves, lambda: self._write(path, then))
            return
        project, revision, opening = self.snapshot(), self.revision, self._openings

        def save() -> ProjectFile:
            storage.save_project(project, path)
            return ProjectFile.at(path)

        def done(file: ProjectFile) -> None:
            if opening == self._openings:
                self.file, self._document.name = file, path.name
                self._document.set_modified(revision != self.revision)
            self._workspace.told.emit(tr("Saved {name}.", name=path.name))
            self.saved.emit(path)
            then()

        writes.Write(self._window, path, save, done)

    def _opened(self) -> None:
        self.file = None
        self._openings += 1

    def _settings_changed(self) -> None:
        """Trying settings on a table is no work to lose, but in a saved project it is a change."""
        if self.path is not None:
            self._document.set_modified()

    def _changed(self) -> None:
        self.revision += self._document.modified
