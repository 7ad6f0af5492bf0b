"""Brings a table or a project into the window."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from clusterapp import algorithms
from clusterapp.errors import InputError
from clusterapp.geometry import raster
from clusterapp.gui import dialogs
from clusterapp.gui.canvas.points import MOST_SHAPES
from clusterapp.gui.document import Choices, try_prepare
from clusterapp.gui.worker import Worker
from clusterapp.gui.workspace import Workspace
from clusterapp.project import storage
from clusterapp.project.project import Project
from clusterapp.tables.preparation import Prepared, choose_preparation
from clusterapp.tables.reading import SUFFIXES, read_table
from clusterapp.tables.table import Table


def project_of(table: Table) -> Project:
    return Project(table, choose_preparation(table))


@dataclass(frozen=True)
class Loaded:
    name: str
    project: Project
    prepared: Prepared | InputError


def _load(name: str, make: Callable[[], Project]) -> Loaded:
    project = make()
    ready = (run.prepared for run in project.runs if run.prepared.table is project.table)
    prepared = next((each for each in ready if each.preparation == project.preparation), None)
    if project.table.n_rows > MOST_SHAPES:
        raster.warm_up()
    return Loaded(name, project, prepared or try_prepare(project.table, project.preparation))


class Opening(QObject):
    """Loads in the background; the open work stays as it is unless the load succeeds."""

    opened = Signal(object)
    """The `Project`, once the document holds it."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self.worker = Worker(self, "Opening")

    def choose_file(self) -> None:
        kinds = {"Tables and projects": (*SUFFIXES, storage.SUFFIX)}
        if path := dialogs.file_to_open(self._window, "Open", kinds):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        if storage.is_project(path):
            self.open(path.name, lambda: storage.open_project(path))
        else:
            self.open(path.name, lambda: project_of(read_table(path)))

    def draw_points(self) -> None:
        self.open("Drawn points", lambda: project_of(Table.from_numbers({"x": [], "y": []})))

    def open(self, name: str, make: Callable[[], Project]) -> None:
        self.worker.start(
            lambda: _load(name, make),
            self._show,
            lambda error: dialogs.complain(self._window, error),
        )

    def _show(self, loaded: Loaded) -> None:
        project, workspace = loaded.project, self._workspace
        present = workspace.document.choices.algorithm
        name = present if present in algorithms.CLUSTERING else algorithms.CLUSTERING[0]
        choices = Choices(project.preparation, name, {})
        if project.settings is not None:
            choices = choices.with_settings(project.settings)
        workspace.document.open(loaded.name, project.table, choices, loaded.prepared, project.note)
        shown = None if project.current is None else project.runs[project.current]
        workspace.session.adopt(project.runs, shown)
        self.opened.emit(project)
