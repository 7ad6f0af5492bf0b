"""Two groupings of the same rows against each other. Choosing cells selects their rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clusterapp.analysis.compare import OTHERS, CrossTable, cross_table
from clusterapp.analysis.groups import cluster_count
from clusterapp.arrays import Indices, Labels
from clusterapp.gui.parts.grid import Cell
from clusterapp.gui.parts.pick_grid import (
    Behavior,
    PickGrid,
    out_of,
    part_of,
    selected_points,
    shade,
)
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.project.runs import Run

_LEAST_WIDTH = 44


@dataclass(frozen=True, eq=False)
class Crossing:
    table: CrossTable
    points: Indices
    """The points of the run that take part."""
    cells: Indices
    """The cell of each, counted along the table's rows."""

    @classmethod
    def of(cls, down: Labels, across: Labels, points: Indices) -> "Crossing":
        """`down` and `across` label `points`. Too slow for the window's thread."""
        table = cross_table(down, across)
        rows, columns = _lines(down, table.row_labels), _lines(across, table.column_labels)
        return cls(table, points, rows * len(table.column_labels) + columns)


def _lines(labels: Labels, shown: Indices) -> Indices:
    lines = np.full(cluster_count(labels) + 1, np.argmax(shown == OTHERS) if len(shown) else 0)
    own = np.flatnonzero(shown != OTHERS)
    lines[shown[own]] = own
    return lines[labels]


class CrossGrid(PickGrid):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace.document, name, Behavior.SelectItems, widest=150)
        self._workspace = workspace
        self._shown: tuple[Run, Crossing] | None = None
        self._selected: Indices = np.zeros((0, 0), np.int64)
        self.setAlternatingRowColors(False)
        self.picked.connect(self._select)

    def show_crossing(
        self,
        run: Run,
        crossing: Crossing,
        down: Callable[[int], Cell],
        across: Callable[[int], Cell],
        corner: str = "",
    ) -> None:
        """`down` and `across` give the heading for a label from 0."""
        table, counts = crossing.table, crossing.table.counts
        sides = [_heading(label, down) for label in table.row_labels.tolist()]
        tops = [_heading(label, across) for label in table.column_labels.tolist()]
        totals = counts.sum(axis=1)
        self._shown, self._selected = (run, crossing), np.zeros_like(counts)

        def cell(row: int, place: int) -> Cell:
            if place == 0:
                return sides[row]
            rows = int(counts[row, place - 1])
            share = rows / totals[row]
            tooltip = trn(
                "{n:,} row in {top}: {share:.0%} of {side}",
                "{n:,} rows in {top}: {share:.0%} of {side}",
                rows,
                top=tops[place - 1].text,
                share=share,
                side=sides[row].text,
            )
            text = part_of(self._selected[row, place - 1], rows) if rows else "·"
            return Cell(text, None, tooltip, shade(-share), is_number=True)

        # Set to the right, a name would stand nearer to the next marker than to its own.
        headers = [replace(top, is_number=top.icon is None) for top in tops]
        self.fill([corner, *headers], len(sides), cell)
        self._widen(counts[table.row_labels != OTHERS], "{:,}".format)

    def show_selection(self) -> None:
        if self._shown is not None:
            run, crossing = self._shown
            counts = crossing.table.counts
            cells = crossing.cells[selected_points(self._document, run)[crossing.points]]
            selected = np.bincount(cells, minlength=counts.size).reshape(counts.shape)
            self._selected = selected
            partly = (selected > 0) & (selected < counts)
            self._widen(counts * partly, lambda most: out_of(most, most))
            whole = np.column_stack([(selected == counts).all(axis=1), selected > 0])
            self.mark(lambda row, place: bool(whole[row, place]))

    def _widen(self, counts: Indices, text_of: Callable[[int], str]) -> None:
        for place, most in enumerate(counts.max(axis=0, initial=0).tolist(), 1):
            room = self.fontMetrics().horizontalAdvance(text_of(most) if most else "") + 16
            self.setColumnWidth(place, max(self.columnWidth(place), room, _LEAST_WIDTH))

    def _select(self) -> None:
        if self._shown is not None:
            run, crossing = self._shown
            chosen = self.chosen_cells()
            wanted = (chosen[:, 1:] | chosen[:, :1]).ravel()
            self._workspace.select_points(run, crossing.points[wanted[crossing.cells]])


def _heading(label: int, named: Callable[[int], Cell]) -> Cell:
    return (
        named(label)
        if label >= 0
        else Cell(tr("All others") if label == OTHERS else tr("No cluster"))
    )
