"""Takes the current result beyond the window: to another file, a command or a script."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from clusterapp.errors import InputError
from clusterapp.gui.files.exporting import Exporting
from clusterapp.gui.files.opening import Opening
from clusterapp.gui.files.reading import Reading, explain
from clusterapp.gui.files.saving import Saving
from clusterapp.gui.files.writes import Write
from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.dialogs import Role
from clusterapp.gui.parts.widgets import action
from clusterapp.gui.state.worker import Worker
from clusterapp.gui.state.workspace import Workspace
from clusterapp.project.apply import Applied, apply_to_file
from clusterapp.project.reproduce import NeedsProject, as_command, as_python
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_names
from clusterapp.tables.reading import SUFFIXES
from clusterapp.wording import count

_LISTED_CLUSTERS = 12
Reproduce = Callable[[Run, Path | None], str]


class Reusing(QObject):
    def __init__(
        self,
        window: QWidget,
        workspace: Workspace,
        exporting: Exporting,
        saving: Saving,
        opening: Opening,
    ) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._exporting, self._saving, self._opening = exporting, saving, opening
        self.worker = Worker(self, "Checking that the file gives the same rows")
        self.apply = action(window, "Apply Result to Another &File…", self._choose_files)
        self.command = action(window, "Copy as Co&mmand", lambda: self._copy(as_command, "command"))
        self.python = action(window, "Copy as P&ython", lambda: self._copy(as_python, "script"))
        exporting.need_result(self.apply, self.command, self.python)

    def _choose_files(self) -> None:
        run = self._workspace.session.current
        if run is None:
            return
        source = dialogs.file_to_open(self._window, "Choose the New Rows", {"Tables": SUFFIXES})
        if source is None:
            return
        ending = "classified" if run.settings.algorithm.supervised else "assigned"
        stem = f"{dialogs.stem_of(source.name)}-{ending}"
        if path := self._exporting.table_path("Save the New Rows with Their Result", stem, source):
            self._apply(run, source, path, Reading(source))

    def _apply(self, run: Run, source: Path, path: Path, reading: Reading) -> None:
        fence, verbatim = self._workspace.fence, not self._exporting.guard.isChecked()
        retry = partial(self._apply, run, source, path)
        Write(
            self._window,
            path,
            lambda: apply_to_file(
                run, source, path, reading.options, fence=fence, verbatim=verbatim, force=True
            ),
            partial(self._applied, run, path),
            lambda error: explain(self._window, reading, error, retry),
        )

    def _applied(self, run: Run, path: Path, applied: Applied) -> None:
        sizes = zip(cluster_names(run), applied.sizes.tolist(), strict=True)
        lines = [f"{name[:60]}: {count(size, 'row')}" for name, size in sizes if size]
        if len(lines) > _LISTED_CLUSTERS:
            lines[_LISTED_CLUSTERS:] = ["…"]
        dialogs.offer(
            self._window,
            f"Saved {path.name}. {applied.summary}",
            ("&Open as a New Table", Role.ActionRole, lambda: self._opening.open_path(path)),
            dialogs.CLOSE,
            detail="\n\n".join(filter(None, ["\n".join(lines), *applied.notes])),
            icon=QMessageBox.Icon.Information,
        )

    def _copy(self, reproduce: Reproduce, what: str) -> None:
        run, project_path = self._workspace.session.current, self._saving.path
        if run is None:
            return

        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._workspace.told.emit(f"Copied a {what} that gives this result again.")

        def failed(error: InputError) -> None:
            if not isinstance(error, NeedsProject):
                dialogs.complain(self._window, error)
                return
            save = partial(self._saving.save_then, partial(self._copy, reproduce, what))
            dialogs.offer(
                self._window,
                f"The {what} needs a file to read, and none holds these rows as they are now.",
                ("&Save Project and Copy", Role.AcceptRole, save),
                dialogs.CANCEL,
            )

        self.worker.start(lambda: reproduce(run, project_path), done, failed)
