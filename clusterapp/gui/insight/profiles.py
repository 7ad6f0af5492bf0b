"""What each cluster is like: in words, as a heat map, and against the others."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRect, Qt

from clusterapp.analysis.profiles import CenterDistances, Profiles
from clusterapp.gui.insight.cluster_view import ClusterView, numeric
from clusterapp.gui.panels.result_panel import cluster_cell
from clusterapp.gui.parts.grid import Cell
from clusterapp.gui.parts.pick_grid import Bar, Behavior, shade
from clusterapp.gui.parts.widgets import debounce
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import shown, tr
from clusterapp.project.analyses import DISTANCES, PROFILES
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_name
from clusterapp.wording import number, significant

_DEEPEST_SDS = 2
_SENTENCE = 3
"""Its place among the grid's columns."""
_MEASURED_SENTENCES = 20
_MOST_LINES = 5
_PARTS = tr("Between"), tr("Within"), tr("Total")


class _ProfileView(ClusterView[Profiles]):
    def __init__(self, workspace: Workspace, name: str, by: Behavior = Behavior.SelectRows) -> None:
        super().__init__(workspace, tr("Describing the clusters"), name, by)

    def job(self, run: Run) -> Callable[[], Profiles]:
        return lambda: PROFILES.of(run)


class Sentences(_ProfileView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("What sets each cluster apart"))
        self.grid.horizontalHeader().setStretchLastSection(True)
        self.grid.setWordWrap(True)
        self.remark.hide()
        debounce(self, self._fit_lines, self.grid.horizontalHeader().sectionResized, wait=20)

    def present(self, run: Run, value: Profiles) -> None:
        sentence, rows = lru_cache(200)(value.sentence), len(run.result.labels)

        def cell(cluster: int, place: int) -> Cell:
            share = value.sizes[cluster] / rows
            return Cell(sentence(cluster)) if place else numeric(f"{share:.1%}")

        self.list_clusters(run, [numeric(tr("Share")), tr("What sets it apart")], cell)
        self._fit_lines()

    def _fit_lines(self) -> None:
        """Rows as high as the longest of the first sentences needs."""
        grid, metrics = self.grid, self.fontMetrics()
        room = QRect(0, 0, grid.columnWidth(_SENTENCE) - 16, 0)
        heights = (
            metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, grid.text(at, _SENTENCE)).height()
            for at in range(min(grid.model().rowCount(), _MEASURED_SENTENCES))
        )
        height = min(max(heights, default=0), _MOST_LINES * metrics.lineSpacing())
        grid.verticalHeader().setDefaultSectionSize(height + 8)


def _deviation(column: str, cluster: str, mean: float, gap: float) -> str:
    values = {"column": column, "cluster": cluster, "mean": mean, "gap": abs(gap)}
    if gap > 0:
        return tr(
            "{column} in {cluster}: mean {mean}, {gap:.1f} SD above the overall mean", **values
        )
    return tr("{column} in {cluster}: mean {mean}, {gap:.1f} SD below the overall mean", **values)


class HeatMap(_ProfileView):
    """Clusters go across, after the column's name and all rows together."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Means and spreads"), Behavior.SelectColumns)
        self.grid.setAlternatingRowColors(False)
        self.remark.show_text(
            tr(
                "Mean ± standard deviation, or commonest value. Orange is above all rows and blue"
                " below. The most telling columns come first."
            )
        )

    def present(self, run: Run, value: Profiles) -> None:
        order = value.most_telling

        def cell(line: int, place: int) -> Cell:
            cluster = place - 2
            if line == 0:
                overall = numeric(f"{value.sizes.sum():,}") if place else Cell(tr("Rows"))
                return overall if cluster < 0 else self.size_cell(run, cluster)
            at = order[line - 1]
            if place == 0:
                return Cell(value.columns[at])
            if place == 1:
                return numeric(" ".join(value.cell(None, at)))
            mean, gap = value.means[cluster, at], value.deviations[cluster, at]
            tooltip = _deviation(value.columns[at], cluster_name(run, cluster), mean, gap)
            if shares := value.categories.get(at):
                tooltip = tr(
                    "The commonest value here. In all the clusters its share is {share:.0%}.",
                    share=shares.overall[cluster],
                )
            text = " ".join(value.cell(cluster, at))
            return Cell(text, None, tooltip, shade(gap / _DEEPEST_SDS), is_number=True)

        self.selected = np.zeros_like(value.sizes)
        self.grid.fill(
            [tr("Column"), numeric(tr("All")), *cluster_headings(run, range(len(value.sizes)))],
            len(order) + 1,
            cell,
        )
        line = self.fontMetrics().height()
        self.grid.verticalHeader().setDefaultSectionSize(2 * line if len(order) < 6 else line + 7)

    def pick(self, run: Run) -> None:
        selection = self.grid.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        clusters = [at - 2 for span in spans for at in range(max(span.left(), 2), span.right() + 1)]
        self.workspace.select_clusters(run, clusters)

    def mark(self, run: Run, value: Profiles, whole: np.ndarray) -> None:
        self.grid.mark(lambda _, place: place > 1 and bool(whole[place - 2]))


def cluster_headings(run: Run, clusters: range) -> list[Cell]:
    """Markers are drawn only for the first, since thousands would take seconds."""
    return [cluster_cell(run, c) if c < 200 else Cell(cluster_name(run, c)) for c in clusters]


class Variance(_ProfileView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Variance between and within clusters"))
        self.grid.viewport().unsetCursor()
        self.grid.setSelectionMode(self.grid.SelectionMode.NoSelection)
        self.remark.show_text(
            tr("A column whose variance lies mostly between the clusters drives the clustering.")
        )

    def present(self, run: Run, value: Profiles) -> None:
        order, explained = value.most_telling, value.explained

        def cell(line: int, place: int) -> Cell:
            at = order[line]
            if place == 1:
                return Bar(f"{explained[at]:.0%}", share=explained[at])
            parts = value.between[at], value.within[at], value.between[at] + value.within[at]
            return numeric(number(parts[place - 2])) if place else Cell(value.columns[at])

        parts = (numeric(each, tr("Variance, in the column's units squared")) for each in _PARTS)
        self.grid.fill([tr("Column"), tr("Share between clusters"), *parts], len(order), cell)
        for place, width in enumerate((300, 100, 100, 100), 1):
            self.grid.setColumnWidth(place, max(width, self.grid.columnWidth(place)))

    def show_selection(self, run: Run, value: Profiles) -> None:
        """These lines are columns, so they stand for no rows."""


class Distances(ClusterView[CenterDistances]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace, tr("Measuring between centres"), tr("Distances between centres")
        )

    def obstacle(self, run: Run) -> str:
        return DISTANCES.obstacle(run)

    def job(self, run: Run) -> Callable[[], CenterDistances]:
        return lambda: DISTANCES.of(run)

    def present(self, run: Run, value: CenterDistances) -> None:
        total, matrix = run.result.n_clusters, value.matrix
        whole = len(value.clusters) == total
        nearest, farthest = value.nearest_distance.min(), matrix.max()

        def cell(cluster: int, place: int) -> Cell:
            if place == 0:
                return cluster_cell(run, int(value.nearest[cluster]))
            if not whole:
                return numeric(number(value.nearest_distance[cluster]))
            if place - 1 == cluster:
                return numeric("·")
            distance = matrix[cluster, place - 1]
            closeness = (farthest - distance) / (farthest - nearest or 1)
            text = number(significant(distance, 3))
            return Cell(text, None, number(distance), shade(-0.8 * closeness), is_number=True)

        headers = cluster_headings(run, range(total)) if whole else [numeric(tr("Distance"))]
        self.list_clusters(run, [tr("Nearest"), *headers], cell)
        if unit := shown(run.prepared.space.unit):
            remarks = [tr("Distances between centres, in {unit}.", unit=unit)]
        else:
            remarks = [tr("Distances between centres.")]
        if whole:
            remarks.append(tr("The deeper the blue, the nearer."))
        self.remark.show_text(" ".join(remarks))
