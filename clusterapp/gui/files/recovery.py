"""Keeps a copy of unsaved work, and offers it back after a crash."""

import json
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from time import perf_counter
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from clusterapp.errors import InputError
from clusterapp.gui.files.data_folder import data_folder
from clusterapp.gui.files.opening import Opening, Request
from clusterapp.gui.files.saving import ProjectFile, Saving
from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.dialogs import Role
from clusterapp.gui.state.worker import Worker
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.project import Project
from clusterapp.project.storage import files as storage

_SOONEST_MILLISECONDS = 5_000
_REST_PER_WORK = 20
"""The wait between autosaves, as a multiple of the time that the last one took."""


class _Copy:
    """A folder with one window's unsaved work. The lock tells a live window from a dead one."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.file = folder, folder / f"work{storage.SUFFIX}"
        self._about = folder / "about.json"
        self._dropped = False
        self.lock = QLockFile(f"{folder}.lock")
        self.lock.setStaleLockTime(0)  # Only the end of its process frees it, and not its age.

    def write(self, project: Project, name: str, file: ProjectFile | None) -> None:
        try:
            self.folder.mkdir(exist_ok=True)
            about = (
                [str(file.path.absolute()), file.stamp, file.has_removed_cells] if file else [None]
            )
            self._about.write_text(json.dumps([name, *about]))
            storage.save_project(project, self.file)
        except OSError as error:
            raise InputError(
                tr("Cannot write to {path}: {cause}.", path=self.folder, cause=error.strerror)
            ) from error
        finally:
            if self._dropped:
                shutil.rmtree(self.folder, ignore_errors=True)

    def about(self) -> tuple[str, ProjectFile | None]:
        """The name of the work, and its project file."""
        with suppress(OSError, ValueError, TypeError):
            name, path, *known = json.loads(self._about.read_text())
            stamp, removed = known or ((), False)
            return str(name), path and ProjectFile(Path(path), tuple(stamp), bool(removed))
        return tr("Recovered work"), None

    def drop(self) -> None:
        self._dropped = True
        shutil.rmtree(self.folder, ignore_errors=True)
        self.lock.unlock()


class Recovery(QObject):
    def __init__(
        self, window: QWidget, workspace: Workspace, saving: Saving, opening: Opening
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._document = window, workspace, workspace.document
        self._saving, self._opening = saving, opening
        self._folder = data_folder() / "recovery"
        self._copy: _Copy | None = None
        self.worker = Worker(self, "")
        self.timer = QTimer(self, singleShot=True, interval=_SOONEST_MILLISECONDS)
        self.timer.timeout.connect(self._autosave)
        self._document.modified_changed.connect(self._changed)

    def forget(self) -> None:
        """The work is saved or given up, so its copy goes."""
        self.timer.stop()
        self.worker.cancel()
        if self._copy is not None:
            self._copy.drop()
            self._copy = None

    def keep(self) -> bool:
        """Write any unsaved work at once, for the next launch. Says whether there was some."""
        if self._document.modified:
            self._own_copy().write(self._saving.snapshot(), self._document.name, self._saving.file)
        return self._document.modified

    def offer(self) -> bool:
        """Offer the newest work that no living window holds. Says whether there is any."""
        copy = next((each for each in self._others() if each.lock.tryLock(0)), None)
        if copy is None:
            return False
        copy.lock.unlock()
        when = datetime.fromtimestamp(copy.file.stat().st_mtime)
        dialogs.offer(
            self._window,
            tr("clusterapp closed with unsaved work on {name}.", name=copy.about()[0]),
            (tr("&Recover"), Role.AcceptRole, lambda: self._recover(copy)),
            (tr("&Discard"), Role.DestructiveRole, lambda: self._discard(copy)),
            (tr("&Later"), Role.RejectRole, None),
            detail=tr("A copy was kept on {when:%Y-%m-%d} at {when:%H:%M}.", when=when),
        )
        return True

    def offer_or_say_none(self) -> None:
        if not self.offer():
            self._workspace.told.emit(tr("There is no unsaved work to recover."))

    def _others(self) -> list[_Copy]:
        dated = []
        for folder in self._folder.glob("[0-9a-f]" * 32):
            copy = _Copy(folder)
            try:
                dated.append((copy.file.stat().st_mtime, folder))
            except OSError:
                if copy.lock.tryLock(0):  # Its window died during the first write.
                    copy.drop()
        return [_Copy(folder) for _, folder in sorted(dated, reverse=True)]

    def _discard(self, copy: _Copy) -> None:
        if copy.lock.tryLock(0):
            copy.drop()
        self.offer()

    def _recover(self, copy: _Copy) -> None:
        name, file = copy.about()

        def adopt() -> None:
            # The copy stays until the work is saved, in case of a second crash.
            self._copy = copy if copy.lock.tryLock(0) else None
            self._saving.file = file
            self._document.set_modified()

        self._opening.request(Request(name, lambda: storage.open_project(copy.file), then=adopt))

    def _changed(self) -> None:
        if not self._document.modified:
            self.forget()
        elif not self.timer.isActive():
            self.timer.start()

    def _own_copy(self) -> _Copy:
        if self._copy is None:
            with suppress(OSError):  # The write will say what is wrong.
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._copy = _Copy(self._folder / uuid4().hex)
            self._copy.lock.tryLock(0)
        return self._copy

    def _autosave(self) -> None:
        if self.worker.busy or self._document.in_gesture:
            self.timer.start()
            return
        copy, started = self._own_copy(), perf_counter()
        work = self._saving.snapshot(), self._document.name, self._saving.file

        def done(_: None) -> None:
            rest = round(1000 * _REST_PER_WORK * (perf_counter() - started))
            self.timer.setInterval(max(_SOONEST_MILLISECONDS, rest))

        def failed(error: InputError) -> None:
            self._workspace.told.emit(
                tr("Autosave failed, so save your work. {error}", error=error)
            )

        self.worker.start(lambda: copy.write(*work), done, failed)
