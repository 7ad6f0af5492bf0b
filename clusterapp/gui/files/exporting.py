"""Writes the current result, its steps and its pictures to files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, QRectF
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMessageBox, QWidget

from clusterapp.errors import InputError
from clusterapp.gui.canvas.composing import traced_scene
from clusterapp.gui.canvas.pictures import Film, Sheet, save_picture
from clusterapp.gui.files.writes import Write
from clusterapp.gui.panels.comparison import Pane
from clusterapp.gui.panels.stage import Stage
from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.widgets import action
from clusterapp.gui.state.player import record_run
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.project.export.tables import (
    OverwritesInput,
    export_centers,
    export_run,
    export_steps,
    protect,
)
from clusterapp.project.identity import styles_of
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_color, cluster_names, headline
from clusterapp.tables.writing.formats import Written

_TABLES = {tr("CSV"): ".csv", tr("Excel workbook"): ".xlsx", tr("Parquet"): ".parquet"}
# The last two cannot be written. Accepting them gives an error, not a file named out.ods.csv.
_ALSO_TABLES = (".tsv", ".tab", ".txt", ".dat", ".gz", ".xls", ".ods")
_PICTURES = {tr("PNG image"): ".png", tr("SVG drawing"): ".svg", tr("PDF document"): ".pdf"}
_MOST_IN_LEGEND = 24


class Exporting(QObject):
    """Only a current result is exported: the commands are off while it is stale."""

    def __init__(self, window: QWidget, workspace: Workspace, stage: Stage) -> None:
        super().__init__(window)
        self._window, self._workspace, self._stage = window, workspace, stage
        self.table = action(window, tr("&Export Table…"), self._export_table, "Ctrl+E")
        self.steps = action(window, tr("&Steps as a Table…"), self._export_steps)
        self.picture = action(
            window, tr("&Picture (PNG, SVG, PDF)…"), self._export_picture, "Ctrl+Shift+E"
        )
        self.film = action(window, tr("Run as an Animated &GIF…"), self._export_film)
        self.centers = action(window, tr("&Centres…"), self._export_centers)
        self.report = action(
            window, tr("Export Re&port (HTML)…"), self._export_report, "Ctrl+Shift+R"
        )
        self.guard = action(window, tr("Guard &Formulas in CSV Files"), checkable=True)
        self.guard.setChecked(True)
        self.guard.setToolTip(tr("Put an apostrophe before text that a spreadsheet would run"))
        self._needing_result: list[QAction] = []
        self.need_result(self.table, self.steps, self.film, self.centers, self.report)
        workspace.session.current_changed.connect(self._enable)
        workspace.document.data_changed.connect(self._enable)

    def need_result(self, *commands: QAction) -> None:
        self._needing_result += commands
        self._enable()

    def table_path(self, title: str, stem: str, *inputs: Path) -> Path | None:
        """Ask where to write a table, and again if that is the open file or one of `inputs`."""
        path = dialogs.file_to_save(self._window, title, stem, _TABLES, _ALSO_TABLES)
        return self._confirmed(path, *inputs)

    def _confirmed(self, path: Path | None, *inputs: Path) -> Path | None:
        if path is None:
            return None
        try:
            protect(path, self._workspace.document.table.source.path, *inputs)
        except OverwritesInput:
            question = tr(
                "{name} is the file that the data comes from. Whatever else it holds, such"
                " as other sheets, titles and formatting, would be lost. Overwrite it?",
                name=path.name,
            )
            return path if dialogs.confirm(self._window, question) else None
        return path

    def _enable(self) -> None:
        session = self._workspace.session
        for command in self._needing_result:
            command.setEnabled(session.current is not None)
        self.picture.setEnabled(session.document.prepared is not None and not session.stale)

    def _stem(self, ending: str) -> str:
        return f"{dialogs.stem_of(self._workspace.document.name)}-{ending}"

    def _ask(self, title: str, ending: str, kinds: dict[str, str]) -> Path | None:
        return self._confirmed(dialogs.file_to_save(self._window, title, self._stem(ending), kinds))

    def _write(
        self, title: str, ending: str, kinds: dict[str, str], write: Callable[[Run, Path], str]
    ) -> None:
        run = self._workspace.session.current
        if run is not None and (path := self._ask(title, ending, kinds)):
            Write(self._window, path, lambda: write(run, path), self._workspace.told.emit)

    def _write_table(self, title: str, ending: str, export: Callable[..., Written]) -> None:
        run = self._workspace.session.current
        if run is not None and (path := self.table_path(title, self._stem(ending))):
            write = partial(export, run, path, force=True)
            self._start_table(path, write, verbatim=not self.guard.isChecked())

    def _start_table(self, path: Path, write: Callable[..., Written], verbatim: bool) -> None:
        def done(written: Written) -> None:
            said = " ".join([tr("Saved {name}.", name=path.name), *written.notes])
            self._workspace.told.emit(said)
            if written.guarded:
                again = partial(self._start_table, path, write, verbatim=True)
                dialogs.offer(
                    self._window,
                    said,
                    (tr("Export &Without Apostrophes"), dialogs.Role.ActionRole, again),
                    dialogs.CLOSE,
                    icon=QMessageBox.Icon.Information,
                )

        Write(self._window, path, partial(write, verbatim=verbatim), done)

    def _export_table(self) -> None:
        export = partial(export_run, anomaly_fence=self._workspace.export_fence)
        self._write_table(tr("Export Table"), "clusters", export)

    def _export_centers(self) -> None:
        self._write_table(tr("Export Centres"), "centres", export_centers)

    def _export_steps(self) -> None:
        def export(run: Run, path: Path, **options: bool) -> Written:
            return export_steps(run, record_run(run)[0], path, **options)

        self._write_table(tr("Export Steps"), "steps", export)

    def _export_report(self) -> None:
        from clusterapp.project.report.page import write_report

        fence = self._workspace.export_fence

        def write(run: Run, path: Path) -> str:
            write_report(run, path, anomaly_fence=fence, force=True)
            return tr("Saved {name}. Any web browser opens it.", name=path.name)

        self._write(tr("Export Report"), "report", {tr("Web page"): ".html"}, write)

    def _export_film(self) -> None:
        film, cloud = Film.of(self._stage.canvas), self._stage.axes.cloud

        def write(run: Run, path: Path) -> str:
            trace, styles = record_run(run)
            frames = film.save(
                path,
                len(trace),
                lambda i: (traced_scene(cloud, run, trace, i, styles[i]), trace.outline(i).caption),
            )
            return trn(
                "Saved {name}, with {frames:,} of {n:,} step.",
                "Saved {name}, with {frames:,} of {n:,} steps.",
                len(trace),
                name=path.name,
                frames=frames,
            )

        self._write(tr("Export Animation"), "run", {tr("Animated GIF"): ".gif"}, write)

    def _export_picture(self) -> None:
        if path := self._ask(tr("Export Picture"), "plot", _PICTURES):
            try:
                save_picture(self._sheet(), path)
                self._workspace.told.emit(tr("Saved {name}.", name=path.name))
            except InputError as error:
                dialogs.complain(self._window, error)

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
