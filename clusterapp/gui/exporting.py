"""Writes the current result, its steps and its pictures to files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QPoint, QRectF
from PySide6.QtWidgets import QWidget

from clusterapp.errors import InputError
from clusterapp.gui import dialogs
from clusterapp.gui.canvas.composing import traced_scene
from clusterapp.gui.canvas.pictures import Film, Sheet, save_picture
from clusterapp.gui.comparison import Pane
from clusterapp.gui.player import record_run
from clusterapp.gui.stage import Stage
from clusterapp.gui.styles import styles_of
from clusterapp.gui.widgets import action
from clusterapp.gui.worker import Worker
from clusterapp.gui.workspace import Workspace
from clusterapp.project.export import export_run, export_steps
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_color, cluster_names, headline
from clusterapp.tables.writing import Written
from clusterapp.wording import count

_TABLES = {"CSV": ".csv", "Excel workbook": ".xlsx", "Parquet": ".parquet"}
_PICTURES = {"PNG image": ".png", "SVG drawing": ".svg", "PDF document": ".pdf"}
_MOST_IN_LEGEND = 24


class Exporting(QObject):
    """Only a current result is exported: the commands are off while it is stale."""

    def __init__(self, window: QWidget, workspace: Workspace, stage: Stage) -> None:
        super().__init__(window)
        self._window, self._workspace, self._stage = window, workspace, stage
        self.table = action(window, "&Export Table…", self._export_table, "Ctrl+E")
        self.steps = action(window, "&Steps as a Table…", self._export_steps)
        self.picture = action(
            window, "&Picture (PNG, SVG, PDF)…", self._export_picture, "Ctrl+Shift+E"
        )
        self.film = action(window, "Run as an Animated &GIF…", self._export_film)
        workspace.session.state_changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        session = self._workspace.session
        for command in (self.table, self.steps, self.film):
            command.setEnabled(session.current is not None)
        self.picture.setEnabled(session.document.prepared is not None and not session.staleness)

    def _ask(self, title: str, ending: str, kinds: dict[str, str]) -> Path | None:
        stem = self._workspace.document.name.split(".")[0]
        return dialogs.file_to_save(self._window, title, f"{stem}-{ending}", kinds)

    def _write(
        self, title: str, ending: str, kinds: dict[str, str], write: Callable[[Run, Path], str]
    ) -> None:
        """Each export has a worker of its own, so that a second never cancels the first."""
        run = self._workspace.session.current
        if run is not None and (path := self._ask(title, ending, kinds)):
            worker = Worker(self, f"Writing {path.name}")
            worker.start(lambda: write(run, path), self._workspace.told.emit, self._complain)
            worker.busy_changed.connect(worker.deleteLater)

    def _complain(self, error: Any) -> None:
        dialogs.complain(self._window, error)

    def _export_table(self) -> None:
        # The dialog has already asked before replacing a file, the input included.
        self._write(
            "Export Table",
            "clusters",
            _TABLES,
            lambda run, path: _said(export_run(run, path, force=True)),
        )

    def _export_steps(self) -> None:
        def write(run: Run, path: Path) -> str:
            return _said(export_steps(run, record_run(run)[0], path, force=True))

        self._write("Export Steps", "steps", _TABLES, write)

    def _export_film(self) -> None:
        film, cloud = Film.of(self._stage.canvas), self._stage.axes.cloud

        def write(run: Run, path: Path) -> str:
            trace, styles = record_run(run)
            shown = film.save(
                path,
                len(trace),
                lambda i: (traced_scene(cloud, run, trace, i, styles[i]), trace.outline(i).caption),
            )
            return f"Saved {path.name}, with {shown:,} of {count(len(trace), 'step')}."

        self._write("Export Animation", "run", {"Animated GIF": ".gif"}, write)

    def _export_picture(self) -> None:
        if path := self._ask("Export Picture", "plot", _PICTURES):
            try:
                save_picture(self._sheet(), path)
                self._workspace.told.emit(f"Saved {path.name}.")
            except InputError as error:
                self._complain(error)

    def _sheet(self) -> Sheet:
        views, canvas = self._stage.views, self._stage.canvas
        if panes := [pane for pane in views.findChildren(Pane) if pane.isVisible()]:
            corner = panes[0].canvas.mapTo(views, QPoint())
            return Sheet(
                [
                    (
                        pane.canvas,
                        QRectF(pane.canvas.mapTo(views, QPoint()) - corner, pane.canvas.size()),
                        headline(pane.run) if pane.run else "",
                    )
                    for pane in panes
                ]
            )
        run, step = self._workspace.session.current, self._workspace.player.step
        place = QRectF(canvas.rect())
        if run is None or step is not None:
            return Sheet([(canvas, place, step.caption if step else "")])
        named = enumerate(cluster_names(run) if run.result.n_clusters <= _MOST_IN_LEGEND else ())
        legend = [(styles_of(run)[c], cluster_color(run, c), name) for c, name in named]
        return Sheet([(canvas, place, headline(run))], legend)


def _said(written: Written) -> str:
    return " ".join([f"Saved {written.path.name}.", *written.notes])
