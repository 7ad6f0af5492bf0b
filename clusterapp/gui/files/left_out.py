"""Lists the lines that were set aside and the rows that are excluded, and brings them back."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from clusterapp.gui.disposal import discard_when_closed
from clusterapp.gui.parts.grid import Cell, Grid
from clusterapp.gui.parts.widgets import Text, column
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.tables.reading.aside import left_out_lines
from clusterapp.tables.source import MOST_SET_ASIDE

Role = QDialogButtonBox.ButtonRole


class LeftOutDialog(QDialog):
    def __init__(
        self, window: QWidget, workspace: Workspace, keep_lines: Callable[[], None] | None
    ) -> None:
        """`keep_lines` reads the file again with nothing set aside, if the file is to be had."""
        super().__init__(window)
        self.setWindowTitle(tr("Lines That Are Not Clustered"))
        discard_when_closed(self)
        self.resize(760, 420)
        table = workspace.document.table
        aside, excluded = table.source.n_set_aside, np.flatnonzero(table.excluded)
        lines = left_out_lines(table, MOST_SET_ASIDE)
        self.grid = Grid(tr("Lines that are not clustered"), widest=420)
        self.grid.horizontalHeader().setStretchLastSection(True)
        self.grid.fill(
            [Cell(tr("Line"), is_number=True), tr("Why"), tr("Text")],
            len(lines),
            lambda row, place: Cell(str(lines[row][place]), is_number=not place),
        )
        about = [tr("An excluded row is exported, with no cluster.")] if len(excluded) else []
        about += [tr("A line that is set aside is not exported.")] if aside else []
        if len(lines) < aside + len(excluded):
            about.append(tr("Only the first are listed."))

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        words = trn("Make a &Row of {n:,} Line", "Make &Rows of {n:,} Lines", aside)
        self.keep = buttons.addButton(words, Role.AcceptRole)
        self.keep.setVisible(aside > 0)
        self.keep.setEnabled(keep_lines is not None)
        words = trn("&Include {n:,} Excluded Row", "&Include {n:,} Excluded Rows", len(excluded))
        self.include = buttons.addButton(words, Role.AcceptRole)
        self.include.setVisible(len(excluded) > 0)
        buttons.button(QDialogButtonBox.StandardButton.Close).setDefault(True)
        parts = (self.grid, 1), Text(" ".join(about), muted=True), buttons
        self.setLayout(column(*parts, margin=12, spacing=8))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.keep.clicked.connect(lambda: keep_lines and keep_lines())
        self.include.clicked.connect(lambda: workspace.exclude(excluded, excluded=False))
