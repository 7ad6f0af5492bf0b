"""What the views that list clusters have in common."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from clusterapp.analysis.groups import cluster_sizes
from clusterapp.arrays import Indices
from clusterapp.gui.panels.result_panel import cluster_cell
from clusterapp.gui.parts.grid import Cell
from clusterapp.gui.parts.pick_grid import Behavior, PickGrid, out_of, part_of, selected_points
from clusterapp.gui.parts.result_tab import ResultTab
from clusterapp.gui.parts.widgets import Line, column
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr
from clusterapp.project.runs import Run

Value = TypeVar("Value")

NO_CLUSTER = tr("No row is in a cluster. Try other parameters, or Run ▸ Suggest Values.")


def figure(value: float | None, form: str = "z.2f") -> str:
    return "–" if value is None or not math.isfinite(value) else format(value, form)


def numeric(text: str, tooltip: str = "") -> Cell:
    return Cell(text, None, tooltip, is_number=True)


class ClusterView(ResultTab[Value]):
    """A grid with a line for each cluster, and a remark under it."""

    def __init__(
        self, workspace: Workspace, doing: str, name: str, by: Behavior = Behavior.SelectRows
    ) -> None:
        super().__init__(workspace, doing)
        self.grid = PickGrid(workspace.document, name, by, widest=190)
        self.remark = Line(muted=True)
        self.selected: Indices = np.zeros(0, np.int64)
        """How many rows of each cluster are selected."""
        self.body.setLayout(column((self.grid, 1), self.remark, spacing=3))
        self.grid.picked.connect(lambda: self.pick(self.run) if self.run else None)

    def obstacle(self, run: Run) -> str:
        return "" if run.result.n_clusters else NO_CLUSTER

    def list_clusters(
        self, run: Run, headers: Sequence[str | Cell], cell: Callable[[int, int], Cell]
    ) -> None:
        """Each cluster's name and size, then `cell(cluster, place)` under `headers`."""

        def listed(cluster: int, place: int) -> Cell:
            if place > 1:
                return cell(cluster, place - 2)
            return self.size_cell(run, cluster) if place else cluster_cell(run, cluster)

        sizes = run.result.sizes
        self.selected = np.zeros_like(sizes)
        noun = tr("Class") if run.result.model.names else tr("Cluster")
        self.grid.fill([noun, numeric(tr("Rows")), *headers], len(sizes), listed)
        widest = out_of(sizes.max(), sizes.max())
        self.grid.setColumnWidth(1, self.fontMetrics().horizontalAdvance(widest) + 16)

    def size_cell(self, run: Run, cluster: int) -> Cell:
        size = int(run.result.sizes[cluster])
        share = tr("{share:.1%} of the rows", share=size / len(run.result.labels))
        return numeric(part_of(self.selected[cluster], size), share)

    def pick(self, run: Run) -> None:
        self.workspace.select_clusters(run, self.grid.chosen_rows())

    def show_selection(self, run: Run, value: Value) -> None:
        labels = run.result.labels[selected_points(self.workspace.document, run)]
        self.selected = cluster_sizes(labels, run.result.n_clusters)
        self.mark(run, value, self.selected == run.result.sizes)

    def mark(self, run: Run, value: Value, whole: np.ndarray) -> None:
        """`whole` says of each cluster whether all its rows are selected."""
        self.grid.mark(lambda cluster, _: bool(whole[cluster]))
