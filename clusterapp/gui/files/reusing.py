"""Takes the current result beyond the window: to another file, a command or a script."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from clusterapp.errors import InputError
from clusterapp.gui.files.exporting import Exporting
from clusterapp.gui.files.opening import Opening
from clusterapp.gui.files.read_errors import show_read_error
from clusterapp.gui.files.reading import Reading
from clusterapp.gui.files.saving import Saving
from clusterapp.gui.files.writes import Write
from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.dialogs import Role
from clusterapp.gui.parts.widgets import action
from clusterapp.gui.state.worker import Worker
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.project.apply import Applied, apply_to_file
from clusterapp.project.export.commands import NeedsProject, as_command, as_python
from clusterapp.project.export.shells import SHELLS, Shell
from clusterapp.project.predictor import Predictor, disclosure
from clusterapp.project.runs import Run
from clusterapp.project.storage.files import SUFFIX, open_saved, save_model
from clusterapp.tables.reading.opening import SUFFIXES

_LISTED_CLUSTERS = 12
Reproduce = Callable[[Run, Path | None], str]
_INFORMATION = QMessageBox.Icon.Information


def _shell_name(shell: Shell) -> str:
    return tr("bash or zsh") if shell is Shell.POSIX else shell.value


def _command_title(shell: Shell) -> str:
    if shell is SHELLS[0]:
        return tr("Copy as Co&mmand ({shell})", shell=_shell_name(shell))
    return tr("Copy as Command ({shell})", shell=_shell_name(shell))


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
        self.worker = Worker(self, tr("Checking that the file gives the same rows"))
        self.apply = action(window, tr("Apply Result to Another &File…"), self._apply_current)
        self.save_model = action(window, tr("Save Mode&l…"), self._save_model)
        self.commands = [
            action(window, _command_title(shell), partial(self._copy_command, shell))
            for shell in SHELLS
        ]
        self.python = action(window, tr("Copy as P&ython"), self._copy_script)
        exporting.need_result(self.apply, self.save_model, *self.commands, self.python)

    def offer_model(self, model: Path) -> None:
        choose = partial(self._choose_files, partial(open_saved, model), model)
        dialogs.offer(
            self._window,
            tr(
                "{name} holds a model and no table. It can assign the rows of a file.",
                name=model.name,
            ),
            (tr("&Apply to a File…"), Role.AcceptRole, choose),
            dialogs.CANCEL,
        )

    def _save_model(self) -> None:
        run, fence = self._workspace.session.current, self._workspace.fence
        stem = f"{dialogs.stem_of(self._workspace.document.name)}-model"
        kinds = {tr("clusterapp model"): SUFFIX}
        if run is None or not (
            path := dialogs.file_to_save(self._window, tr("Save Model"), stem, kinds)
        ):
            return
        if path == self._saving.path:
            refusal = tr("{name} is the open project. Give the model another name.", name=path.name)
            dialogs.complain(self._window, refusal)
            return

        def save() -> str:
            save_model(Predictor.of(run, fence), path)
            return disclosure(run)

        def saved(holds: str) -> None:
            said = tr("Saved {name}.", name=path.name)
            dialogs.offer(self._window, said, dialogs.CLOSE, detail=holds, icon=_INFORMATION)

        Write(self._window, path, save, saved)

    def _apply_current(self) -> None:
        if (run := self._workspace.session.current) is not None:
            self._choose_files(partial(Predictor.of, run, self._workspace.fence))

    def _choose_files(self, learn: Callable[[], Any], *inputs: Path) -> None:
        source = dialogs.file_to_open(
            self._window, tr("Choose the New Rows"), {tr("Tables"): SUFFIXES}
        )
        if source is None:
            return
        stem = f"{dialogs.stem_of(source.name)}-assigned"
        title = tr("Save the New Rows with Their Result")
        if path := self._exporting.table_path(title, stem, source, *inputs):
            self._apply(learn, source, path, Reading(source))

    def _apply(self, learn: Callable[[], Any], source: Path, path: Path, reading: Reading) -> None:
        options, verbatim = reading.options, not self._exporting.guard.isChecked()
        retry = partial(self._apply, learn, source, path)
        Write(
            self._window,
            path,
            lambda: apply_to_file(learn(), source, path, options, verbatim=verbatim, force=True),
            partial(self._applied, path),
            lambda error: show_read_error(self._window, reading, error, retry),
        )

    def _applied(self, path: Path, applied: Applied) -> None:
        sizes = zip(applied.names, applied.sizes.tolist(), strict=True)
        lines = [
            trn("{name}: {n:,} row", "{name}: {n:,} rows", size, name=name[:60])
            for name, size in sizes
            if size
        ]
        if len(lines) > _LISTED_CLUSTERS:
            lines[_LISTED_CLUSTERS:] = ["…"]
        dialogs.offer(
            self._window,
            " ".join([tr("Saved {name}.", name=path.name), applied.summary]),
            (tr("&Open as a New Table"), Role.ActionRole, lambda: self._opening.open_path(path)),
            dialogs.CLOSE,
            detail="\n\n".join(filter(None, ["\n".join(lines), *applied.notes])),
            icon=_INFORMATION,
        )

    def _copy_command(self, shell: Shell) -> None:
        said = tr(
            "Copied a command for {shell} that gives this result again.", shell=_shell_name(shell)
        )
        self._copy(partial(as_command, shell=shell), said)

    def _copy_script(self) -> None:
        self._copy(as_python, tr("Copied a script that gives this result again."))

    def _copy(self, reproduce: Reproduce, said: str) -> None:
        run, project_path = self._workspace.session.current, self._saving.path
        if run is None:
            return

        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._workspace.told.emit(said)

        def failed(error: InputError) -> None:
            if not isinstance(error, NeedsProject):
                dialogs.complain(self._window, error)
                return
            save = partial(self._saving.save_then, partial(self._copy, reproduce, said))
            dialogs.offer(
                self._window,
                tr(
                    "What you copy needs a file to read, and none holds these rows as they are now."
                ),
                (tr("&Save Project and Copy"), Role.AcceptRole, save),
                dialogs.CANCEL,
            )

        self.worker.start(lambda: reproduce(run, project_path), done, failed)
