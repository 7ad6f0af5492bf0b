"""The result in brief: how many clusters, how good, how large, and where."""

import math

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QAction, QColor, QResizeEvent
from PySide6.QtWidgets import QColorDialog, QHeaderView, QMenu, QPushButton, QWidget

from clusterapp.analysis.scores import GLANCE_ROWS, quick_silhouette
from clusterapp.engine.result import Result
from clusterapp.gui.canvas.markers import marker_icon
from clusterapp.gui.disposal import discard, discard_when_closed
from clusterapp.gui.parts.grid import Cell, Grid
from clusterapp.gui.parts.pick_grid import PickGrid, selected_points
from clusterapp.gui.parts.widgets import STRETCH, Text, action, column, debounce, heading, row, tip
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.session import State
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.identity import styles_of
from clusterapp.project.runs import Run
from clusterapp.project.summary import category_shares, cluster_color, cluster_name, original_means
from clusterapp.wording import number, significant

_WIDEST_TITLE = 66
_ROOM_FOR_MEANS = 420
_MEASURES = tr(
    "J is the sum of squared distances to the cluster means: lower is tighter.\n"
    "The silhouette runs from −1 to 1: above 0.5 the clusters are well apart."
)


def cluster_cell(run: Run, cluster: int, text: str | None = None, editable: bool = False) -> Cell:
    """A cluster's marker, with its name unless another `text` is given."""
    icon = marker_icon(styles_of(run)[cluster], cluster_color(run, cluster))
    name = cluster_name(run, cluster)
    return Cell(name if text is None else text, icon, name, editable=editable)


class ResultPanel(QWidget):
    def __init__(self, workspace: Workspace, export: QAction, extras: list[QWidget]) -> None:
        super().__init__()
        self._workspace = workspace
        self._run: Run | None = None
        self._silhouette: Computation[Result, float] = Computation(
            self, "", lambda _: self._show_measures()
        )
        self._has_means = False
        self.headline = Text(bold=True, size=1.25)
        self.state = Text(wrap=False)
        self.reason = Text(muted=True)
        self.measures = Text()
        self.measures.setToolTip(tip(_MEASURES))
        self.notes = Text()
        self.clusters = PickGrid(workspace.document, tr("Clusters"), widest=130)
        self.means_title = Text(tr("Means"), muted=True)
        self.means = Grid(tr("Cluster means"), widest=104)
        self.export = QPushButton(tr("Export CSV…"))
        self.export.clicked.connect(export.trigger)
        export.enabledChanged.connect(self.export.setEnabled)
        self.export.setEnabled(export.isEnabled())
        self.setLayout(
            column(
                row(heading(tr("Result")), STRETCH, self.state),
                self.headline,
                self.reason,
                self.measures,
                self.notes,
                (self.clusters, 1),
                self.means_title,
                (self.means, 1),
                *extras,
                self.export,
                margin=6,
                spacing=4,
            )
        )
        self.clusters.edited.connect(lambda cluster, _, name: self._rename(cluster, name))
        self.clusters.picked.connect(self._select)
        debounce(self, self._mark, workspace.document.selection_changed, wait=20)
        self.clusters.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.clusters.customContextMenuRequested.connect(self._show_menu)
        self.rename = action(self, tr("Rename Clu&ster"), self._begin_rename)
        self.recolor = action(self, tr("Cluster C&olour…"), self._choose_color)
        session = workspace.session
        signals = session.current_changed, session.state_changed, session.can_run_changed
        debounce(self, self._refresh, *signals, workspace.document.gesture_ended)
        self._refresh()

    def _refresh(self) -> None:
        session = self._workspace.session
        run, stale = session.run, session.stale
        if session.busy:
            self.state.say(tr("updating…") if run else "", None)
        elif stale:
            self.state.say(tr("stale"), "warning")
        else:
            self.state.say(tr("stopped") if session.state is State.STOPPED else "", "warning")
        for part in (self.headline, self.measures, self.clusters, self.means):
            part.setEnabled(not stale or session.catching_up)
        some = run is not None and run.result.n_clusters > 0
        self.recolor.setEnabled(some)
        self.rename.setEnabled(some and run is not None and not run.result.model.names)
        if run is None:
            self._show_nothing()
        elif run is not self._run:
            self._show(run)
        if run is not self._run:
            self._run = run
            self._mark()
        if run is not None:
            self._score(run)

    def _show_nothing(self) -> None:
        session = self._workspace.session
        self._silhouette.cancel()
        self.headline.say(tr("Working…") if session.busy else tr("No result yet"))
        self.reason.say(tr("Press Run.") if session.can_run and not session.busy else "")
        self.clusters.empty()
        self.means.empty()
        self.measures.hide()
        self.notes.hide()
        self._has_means = False
        self._place_means()

    def _show(self, run: Run) -> None:
        result, columns = run.result, run.prepared.space.columns
        self.headline.say(result.model.count(result.n_clusters))
        self.reason.say(result.stopped, None if result.converged else "warning")
        self.notes.say(" ".join(result.notes), "warning")

        means, shares = original_means(run), category_shares(run)
        beside = columns if len(columns) <= 2 and not shares else ()
        self.means_title.setText(tr("Means and commonest values") if shares else tr("Means"))

        def mean(cluster: int, place: int) -> Cell:
            if own := shares.get(columns[place]):
                return Cell(own.text(cluster), None, own.text(cluster))
            value = means[cluster, place]
            if columns[place] not in run.prepared.space.numbers:  # A place needs more digits.
                return Cell(
                    run.prepared.space.encoder_of[columns[place]].text(value),
                    None,
                    f"{value:.12g}",
                    is_number=True,
                )
            return Cell(
                number(significant(value, 4) if abs(value) < 1e3 else value),
                None,
                f"{value:.12g}",
                is_number=not shares,  # Among words, a number far to the right gets lost.
            )

        def listed(cluster: int, place: int) -> Cell:
            if place == 0:
                return cluster_cell(run, cluster, editable=not result.model.names)
            if place == 1:
                share = tr(
                    "{share:.1%} of the rows", share=result.sizes[cluster] / len(result.labels)
                )
                return Cell(f"{result.sizes[cluster]:,}", None, share, is_number=True)
            return mean(cluster, place - 2)

        def fit(name: str) -> str:
            return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _WIDEST_TITLE)

        headers = [
            Cell(fit(name), None, tr("Mean of {column}", column=name), is_number=True)
            for name in beside
        ]
        header = self.clusters.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        at = self.clusters.currentIndex().row()
        self.clusters.fill(
            [tr("Name"), Cell(tr("Rows"), is_number=True), *headers], len(means), listed
        )
        if (
            self._run is not None and self._run.result is result
        ):  # A rename keeps the keyboard's place.
            self.clusters.selectionModel().setCurrentIndex(
                self.clusters.model().index(at, 0), QItemSelectionModel.SelectionFlag.NoUpdate
            )
        self._has_means = not beside
        self._place_means()
        if not beside:
            header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            self.means.fill(
                [
                    tr("Column"),
                    *(cluster_cell(run, c, str(c + 1)) for c in range(min(len(means), 500))),
                ],
                len(columns),
                lambda place, at: mean(at - 1, place) if at else Cell(columns[place]),
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_means()

    def _place_means(self) -> None:
        """Where there is room for only one table, it is the list of clusters."""
        for part in (self.means_title, self.means):
            part.setVisible(self._has_means and self.height() >= _ROOM_FOR_MEANS)

    def _score(self, run: Run) -> None:
        points, result = run.prepared.points, run.result
        if result is not self._silhouette.key:
            self._silhouette.cancel()
        if not (result.model.names or self._workspace.document.in_gesture):
            self._silhouette.request(
                result,
                lambda: quick_silhouette(points, result.labels, GLANCE_ROWS, result.distance.norm),
            )
        self._show_measures()

    def _show_measures(self) -> None:
        if self._run is None or self._run.result.model.names:
            self.measures.hide()
            return
        result, silhouette = self._run.result, self._silhouette.value
        measures = [] if result.sse is None else [f"J = {number(result.sse)}"]
        if silhouette is not None and not math.isnan(silhouette):
            if len(result.labels) <= GLANCE_ROWS:
                measures.append(tr("silhouette = {value:.2f}", value=silhouette))
            else:
                measures.append(tr("silhouette ≈ {value:.2f}", value=silhouette))
        self.measures.say("    ".join(measures))

    def _mark(self) -> None:
        """Show which clusters hold a selected row."""
        run, document, held = self._run, self._workspace.document, set()
        if run is not None and len(document.selection):
            labels = run.result.labels[selected_points(document, run)]
            held = set(np.flatnonzero(np.bincount(labels + 1)) - 1)
        self.clusters.mark(lambda cluster, _: cluster in held)

    def _select(self) -> None:
        if self._run is not None:
            self._workspace.select_clusters(self._run, self.clusters.chosen_rows())

    def _rename(self, cluster: int, name: str) -> None:
        if self._run is self._workspace.session.run:
            self._workspace.session.rename(cluster, name)

    def _begin_rename(self) -> None:
        self.clusters.edit(self.clusters.model().index(self._chosen_cluster(), 0))

    def _chosen_cluster(self) -> int:
        """The cluster that a command is for: one that is highlighted, wherever that was done."""
        grid = self.clusters
        near = max(grid.currentIndex().row(), 0)
        return next((c for c in (near, *range(grid.model().rowCount())) if grid.marked(c, 0)), near)

    def _choose_color(self) -> None:
        run, session = self._run, self._workspace.session
        if run is None:
            return
        cluster = self._chosen_cluster()
        dialog = QColorDialog(QColor(cluster_color(run, cluster)), self)
        discard_when_closed(dialog)
        dialog.colorSelected.connect(
            lambda color: session.recolor(cluster, color.name()) if session.run is run else None
        )
        dialog.open()

    def _show_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(lambda: discard(menu))
        menu.addActions([self.rename, self.recolor])
        menu.popup(self.clusters.viewport().mapToGlobal(at))
