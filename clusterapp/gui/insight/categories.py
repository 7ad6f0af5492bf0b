"""The clusters against a column of categories: their make-up, and their agreement with it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clusterapp.analysis.makeup import Share, makeup
from clusterapp.analysis.scores import adjusted_rand
from clusterapp.arrays import Labels
from clusterapp.errors import InputError
from clusterapp.gui.insight.cluster_view import ClusterView
from clusterapp.gui.panels.result_panel import cluster_cell
from clusterapp.gui.parts.cross_table import CrossGrid, Crossing
from clusterapp.gui.parts.grid import Cell
from clusterapp.gui.parts.pick_grid import Behavior, selected_points, shade
from clusterapp.gui.parts.result_tab import ResultTab
from clusterapp.gui.parts.widgets import Choice, Line, column, label_for
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.project.runs import Run
from clusterapp.project.summary import column_codes
from clusterapp.tables.categories import category_columns
from clusterapp.tables.table import Table

_MOST_VALUES = 100_000
_COMMONEST = 8


def likely_labels(run: Run) -> str | None:
    """The column that looks most like categories: of few values, and best not clustered on."""
    table, chosen = run.prepared.table, run.prepared.preparation
    unused_first = sorted(table.columns, key=lambda c: (c.name in chosen.columns, c.kind != "text"))
    names = (each.name for each in unused_first if each.name != chosen.target)
    return next(category_columns(table, names), chosen.target)


def _codes(run: Run, name: str) -> tuple[Labels, tuple[str, ...]]:
    if (values := run.prepared.table.cells.get_column(name).n_unique()) > _MOST_VALUES:
        raise InputError(
            trn(
                "{name} has {n:,} different value. Choose a column of categories, with at most"
                " {most:,}.",
                "{name} has {n:,} different values. Choose a column of categories, with at most"
                " {most:,}.",
                values,
                name=name,
                most=_MOST_VALUES,
            )
        )
    return column_codes(run.prepared, name)


class _ColumnChoice(Choice):
    """Keeps the user's choice for as long as the table has that column."""

    def __init__(self, view: ResultTab, words: str) -> None:
        super().__init__(words)
        self._table: Table | None = None
        self.setPlaceholderText(tr("Choose a column"))
        self.setMinimumWidth(170)
        self.activated.connect(view.recompute)
        view.controls.addWidget(label_for(self, words))
        view.controls.addWidget(self)

    def follow(self, run: Run, default: Callable[[Run], str | None]) -> None:
        if (table := run.prepared.table) is not self._table:
            self._table = table
            kept = self.value if self.value in table.names else default(run)
            self.offer({name: name for name in table.names}, kept)


@dataclass(frozen=True, eq=False)
class _Shares:
    commonest: list[tuple[Share, ...]]
    places: Labels
    """For each point, the place of its value among its cluster's commonest; -1 if it has none."""


def _shares(run: Run, name: str) -> _Shares:
    labels, (codes, names) = run.result.labels, _codes(run, name)
    commonest = makeup(labels, codes, names, _COMMONEST)
    wanted = {share.name for shares in commonest for share in shares}
    code_of = {name: code for code, name in enumerate(names) if name in wanted}
    listed = np.full((len(commonest) + 1, _COMMONEST), -2)
    for cluster, shares in enumerate(commonest):
        listed[cluster, : len(shares)] = [code_of.get(share.name, -1) for share in shares]
    places = np.full(len(labels), -1, np.int32)
    for place in range(_COMMONEST):
        places[listed[labels, place] == codes] = place
    return _Shares(commonest, places)


class Makeup(ClusterView[_Shares]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace, tr("Counting values"), tr("Commonest values"), Behavior.SelectItems
        )
        self.choice = _ColumnChoice(self, tr("Values of"))
        self.controls.addStretch(1)
        self.remark.show_text(
            tr("Orange is commoner in this cluster than in all of them, and blue is rarer.")
        )

    def offer(self, run: Run) -> None:
        texts = (each.name for each in run.prepared.table.columns if each.kind == "text")
        self.choice.follow(run, lambda run: likely_labels(run) or next(texts, None))

    def obstacle(self, run: Run) -> str:
        unchosen = tr("This table has no text column. Choose any column above to count its values.")
        return super().obstacle(run) or (unchosen if self.choice.value is None else "")

    def job(self, run: Run) -> Callable[[], _Shares]:
        name = self.choice.value
        return lambda: _shares(run, name)

    def present(self, run: Run, value: _Shares) -> None:
        # Names, each on one row, have no shares worth reading.
        all_different = all(shares[0].rows == 1 for shares in value.commonest)

        def cell(cluster: int, place: int) -> Cell:
            if place >= len(value.commonest[cluster]):
                return Cell("")
            share = value.commonest[cluster][place]
            if all_different:
                return Cell(share.name)
            tooltip = trn(
                "{name}: {n:,} row, {share:.1%} of this cluster against {overall:.1%} of all",
                "{name}: {n:,} rows, {share:.1%} of this cluster against {overall:.1%} of all",
                share.rows,
                name=share.name,
                share=share.share,
                overall=share.overall,
            )
            strength = 2 * (share.share - share.overall)
            return Cell(f"{share.share:.0%}  {share.name}", None, tooltip, shade(strength))

        width = max(map(len, value.commonest))
        first, later = (tr("Some values"), "") if all_different else (tr("Commonest"), tr("then"))
        self.list_clusters(run, [first, *[later] * (width - 1)], cell)
        self.remark.setVisible(not all_different)

    def pick(self, run: Run) -> None:
        if self.value is not None:
            chosen = self.grid.chosen_cells()
            # The extra line is for rows in no cluster, and the extra place for rarer values.
            wanted = np.pad(chosen[:, 2:], ((0, 1), (0, 1)))
            wanted[:-1] |= chosen[:, :2].any(axis=1, keepdims=True)
            points = np.flatnonzero(wanted[run.result.labels, self.value.places])
            self.workspace.select_points(run, points)

    def mark(self, run: Run, value: _Shares, whole: np.ndarray) -> None:
        selected = selected_points(self.workspace.document, run)
        touched = np.zeros((len(whole) + 1, _COMMONEST + 1), bool)
        touched[run.result.labels[selected], value.places[selected]] = True
        self.grid.mark(lambda c, place: bool(touched[c, place - 2] if place > 1 else whole[c]))


@dataclass(frozen=True, eq=False)
class _Contingency:
    crossing: Crossing
    names: tuple[str, ...]
    adjusted_rand: float


def _contingency(run: Run, name: str) -> _Contingency:
    codes, names = _codes(run, name)
    known = np.flatnonzero(codes >= 0)
    if not len(known):
        raise InputError(
            tr("{name} is empty in every row that was clustered. Choose another column.", name=name)
        )
    labels, codes = run.result.labels[known], codes[known]
    return _Contingency(Crossing.of(labels, codes, known), names, adjusted_rand(labels, codes))


def rand_sentence(value: float) -> str:
    if value >= 1:
        return tr("Adjusted Rand {value:z.2f}: the same grouping.", value=value)
    if value >= 0.8:
        return tr("Adjusted Rand {value:z.2f}: close agreement.", value=value)
    if value >= 0.4:
        return tr("Adjusted Rand {value:z.2f}: partial agreement.", value=value)
    if value >= 0.05:
        return tr("Adjusted Rand {value:z.2f}: slight agreement.", value=value)
    return tr("Adjusted Rand {value:z.2f}: about what chance gives.", value=value)


class Agreement(ResultTab[_Contingency]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Comparing with the labels"))
        self.choice = _ColumnChoice(self, tr("Label column"))
        self.controls.addStretch(1)
        self.summary = Line(bold=True)
        self.grid = CrossGrid(workspace, tr("Clusters against labels"))
        self.body.setLayout(column((self.grid, 1), self.summary, spacing=3))

    def offer(self, run: Run) -> None:
        self.choice.follow(run, likely_labels)

    def obstacle(self, run: Run) -> str:
        unchosen = tr(
            "Choose a column of known labels above, to see how well the clusters match it."
        )
        return unchosen if self.choice.value is None else ""

    def job(self, run: Run) -> Callable[[], _Contingency]:
        name = self.choice.value
        return lambda: _contingency(run, name)

    def present(self, run: Run, value: _Contingency) -> None:
        self.grid.show_crossing(
            run, value.crossing, lambda c: cluster_cell(run, c), lambda c: Cell(value.names[c])
        )
        remarks = [rand_sentence(value.adjusted_rand)]
        if unknown := len(run.result.labels) - len(value.crossing.points):
            remarks.append(
                trn("Without a label: {n:,} row.", "Without a label: {n:,} rows.", unknown)
            )
        chosen = run.prepared.preparation
        if self.choice.value in chosen.columns:
            remarks.append(tr("This column was itself clustered on."))
        elif self.choice.value == chosen.target and run.result.model.names:
            remarks.append(tr("These are the classes that were given."))
        self.summary.show_text(" ".join(remarks))

    def show_selection(self, run: Run, value: _Contingency) -> None:
        self.grid.show_selection()
