"""Brings a table or a project into the window."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from clusterapp import algorithms
from clusterapp.errors import InputError
from clusterapp.geometry import raster
from clusterapp.gui.canvas.points import MOST_SHAPES
from clusterapp.gui.files.left_out import LeftOutDialog
from clusterapp.gui.files.preview import open_preview
from clusterapp.gui.files.read_errors import show_read_error
from clusterapp.gui.files.reading import Reading
from clusterapp.gui.files.recent import RecentMenu
from clusterapp.gui.files.saving import MARKS_ANOMALIES, ProjectFile, Saving
from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.widgets import action
from clusterapp.gui.state.document import Choices, try_prepare
from clusterapp.gui.state.worker import Worker
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.project import Project
from clusterapp.project.storage import files as storage
from clusterapp.project.storage.carrying import holds_removed_cells
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.prepared import Prepared
from clusterapp.tables.reading.opening import SUFFIXES, ReadOptions
from clusterapp.tables.table import Table


def project_of(table: Table) -> Project:
    return Project(table, choose_preparation(table))


@dataclass(frozen=True)
class Request:
    name: str
    make: Callable[[], Project]
    reading: Reading | None = None
    project_path: Path | None = None
    then: Callable[[], None] = lambda: None

    @classmethod
    def to_read(cls, reading: Reading) -> "Request":
        return cls(reading.name, lambda: project_of(reading.table()), reading)


class Loaded(NamedTuple):
    project: Project
    prepared: Prepared | InputError
    file: ProjectFile | None


def _load(request: Request) -> Loaded:
    file = None if request.project_path is None else ProjectFile.at(request.project_path)
    project = request.make()
    if file is not None:
        file = replace(file, has_removed_cells=holds_removed_cells(project))
    ready = (run.prepared for run in project.runs if run.prepared.table is project.table)
    prepared = next((each for each in ready if each.preparation == project.preparation), None)
    if project.table.n_rows > MOST_SHAPES:
        raster.warm_up()
    return Loaded(project, prepared or try_prepare(project.table, project.preparation), file)


class Opening(QObject):
    """Loads in the background; the open work stays as it is unless the load succeeds."""

    opened = Signal(object)
    """The `Project`, once the document holds it."""
    model_chosen = Signal(Path)

    def __init__(self, window: QWidget, workspace: Workspace, saving: Saving) -> None:
        super().__init__(window)
        self._window, self._workspace, self._saving = window, workspace, saving
        self._reading: Reading | None = None
        self.worker = Worker(self, tr("Opening"))
        self.recent = RecentMenu(window, self.open_path)
        self.reread = action(
            window, tr("&How the File Is Read…"), self._preview, "Ctrl+I", icon="table-cog"
        )
        self.reread.setEnabled(False)
        saving.saved.connect(self.recent.remember)

    def choose_file(self) -> None:
        kinds = {tr("Tables and projects"): (*SUFFIXES, storage.SUFFIX)}
        if path := dialogs.file_to_open(self._window, tr("Open"), kinds):
            self.open_path(path)

    def choose_file_to_preview(self) -> None:
        if path := dialogs.file_to_open(
            self._window, tr("Open with Preview"), {tr("Tables"): SUFFIXES}
        ):
            open_preview(self._window, Reading(path), self.read)

    def open_path(self, path: Path) -> None:
        path = path.absolute()
        if storage.is_project(path):
            self.request(Request(path.name, lambda: storage.open_project(path), project_path=path))
        else:
            self.read(Reading(path))

    def open_sheet(self, sheet: str) -> None:
        if self._reading is not None:
            self.read(Reading(self._reading.origin, ReadOptions(sheet=sheet)))

    def read(self, reading: Reading) -> None:
        self.request(Request.to_read(reading))

    def draw_points(self) -> None:
        self.open(tr("Drawn points"), lambda: project_of(Table.from_numbers({"x": [], "y": []})))

    def open(self, name: str, make: Callable[[], Project]) -> None:
        self.request(Request(name, make))

    def request(self, request: Request) -> None:
        self._saving.before_discarding(lambda: self._start(request, self._saving.revision))

    def _preview(self) -> None:
        if self._reading is not None:
            open_preview(self._window, self._reading, self.read)

    def show_left_out(self) -> None:
        reading = self._reading
        readable = reading is not None and reading.size > 0
        keep = (
            partial(self.read, reading.changed(keep_lines=True)) if reading and readable else None
        )
        LeftOutDialog(self._window, self._workspace, keep).open()

    def _start(self, request: Request, discarded: int) -> None:
        """`discarded` is the revision of the open work that the user has agreed to lose."""
        self.worker.start(
            lambda: _load(request),
            partial(self._loaded, request, discarded),
            partial(self._failed, request, discarded),
        )

    def _failed(self, request: Request, discarded: int, error: InputError) -> None:
        if isinstance(error, storage.OnlyAModel):
            self.model_chosen.emit(request.project_path)
        elif request.reading is None:
            dialogs.complain(self._window, error)
        else:
            show_read_error(
                self._window,
                request.reading,
                error,
                lambda reading: self._start(Request.to_read(reading), discarded),
            )

    def _loaded(self, request: Request, discarded: int, loaded: Loaded) -> None:
        if self._saving.revision == discarded:
            self._show(request, *loaded)
        elif request.project_path is None:
            self._saving.before_discarding(lambda: self._show(request, *loaded))
        else:  # Saving the changes may rewrite this very file.
            self.request(request)

    def _show(
        self,
        request: Request,
        project: Project,
        prepared: Prepared | InputError,
        file: ProjectFile | None,
    ) -> None:
        document, session = self._workspace.document, self._workspace.session
        # A lesson on drawn points keeps its algorithm, and a table gets the one that suits it.
        present, drawn = document.choices.algorithm, project.table.is_drawn
        name = present if drawn and present in algorithms.CLUSTERING else algorithms.CLUSTERING[0]
        choices = Choices(project.preparation, name, {}, automatic=not drawn)
        if project.settings is not None:
            choices = choices.with_settings(project.settings)
        document.open(request.name, project.table, choices, prepared, project.note)
        shown = None if project.current is None else project.runs[project.current]
        session.adopt(project.runs, shown)
        marked = project.view.get(MARKS_ANOMALIES) is True
        self._workspace.set_anomalies(project.anomaly_fence, marked)
        self._saving.file = file
        self._note_origin(request, project.table)
        self.opened.emit(project)
        request.then()

    def _note_origin(self, request: Request, table: Table) -> None:
        source = table.source
        self._reading = request.reading
        if request.reading is None and source.path is not None:
            self._reading = Reading(
                source.path, ReadOptions(sheet=source.sheet, keep_lines=source.keep_lines)
            )
        self.reread.setEnabled(self._reading is not None)
        if path := request.project_path or (request.reading and source.path):
            self.recent.remember(path)
