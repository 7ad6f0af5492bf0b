"""A cluster's typical and borderline rows, as the table has them."""

from collections.abc import Callable

import numpy as np

from clusterapp.analysis.profiles import Examples, examples
from clusterapp.gui.insight.cluster_view import NO_CLUSTER, numeric
from clusterapp.gui.panels.result_panel import cluster_cell
from clusterapp.gui.parts.grid import Cell, Grid
from clusterapp.gui.parts.pick_grid import PickGrid, selected_points
from clusterapp.gui.parts.result_tab import ResultTab
from clusterapp.gui.parts.widgets import row
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_name

_EACH_KIND = 4


def _points(found: Examples) -> np.ndarray:
    return np.concatenate([found.typical, found.borderline])


class ExampleRows(ResultTab[Examples]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Finding typical rows"))
        self._cluster = 0
        self._listed: Run | None = None
        self.clusters = Grid(tr("Cluster to show examples of"))
        self.clusters.setSelectionMode(Grid.SelectionMode.SingleSelection)
        self.clusters.horizontalHeader().setStretchLastSection(True)
        self.clusters.setFixedWidth(130)
        self.grid = PickGrid(workspace.document, tr("Typical and borderline rows"), widest=190)
        self.body.setLayout(row(self.clusters, (self.grid, 1)))
        self.clusters.selectionModel().currentRowChanged.connect(self._cluster_chosen)
        self.grid.picked.connect(self._select)

    def obstacle(self, run: Run) -> str:
        return "" if run.result.n_clusters else NO_CLUSTER

    def job(self, run: Run) -> Callable[[], Examples]:
        result = run.result
        cluster = self._cluster = min(self._cluster, result.n_clusters - 1)
        points = run.prepared.points
        return lambda: examples(points, result.labels, result.means, cluster, _EACH_KIND)

    def present(self, run: Run, value: Examples) -> None:
        if run is not self._listed:
            self._listed = run
            self.clusters.fill(
                [tr("Show")], run.result.n_clusters, lambda c, _: cluster_cell(run, c)
            )
            self.clusters.setColumnWidth(0, 60)
            self.clusters.selectRow(self._cluster)
        table, rows = run.prepared.table, run.prepared.rows[_points(value)].tolist()
        kinds = [Cell(tr("Typical"), None, tr("Nearest to the cluster's mean"))] * len(
            value.typical
        )
        kinds += [
            Cell(tr("Borderline, near {cluster}", cluster=cluster_name(run, rival)))
            for rival in value.rivals.tolist()
        ]

        def cell(line: int, place: int) -> Cell:
            if place < 2:
                return numeric(f"{rows[line] + 1:,}") if place else kinds[line]
            shown = table.columns[place - 2]
            return Cell(table.text(rows[line], shown.name), is_number=shown.kind == "number")

        headers = (Cell(each.name, is_number=each.kind == "number") for each in table.columns)
        self.grid.fill([tr("Kind"), numeric(tr("Row")), *headers], len(rows), cell)

    def show_selection(self, run: Run, value: Examples) -> None:
        selected = selected_points(self.workspace.document, run)[_points(value)]
        self.grid.mark(lambda line, _: bool(selected[line]))

    def _cluster_chosen(self) -> None:
        cluster = self.clusters.currentIndex().row()
        if cluster not in (-1, self._cluster):
            self._cluster = cluster
            self.recompute()

    def _select(self) -> None:
        if self.run is not None and self.value is not None:
            self.workspace.select_points(self.run, _points(self.value)[self.grid.chosen_rows()])
