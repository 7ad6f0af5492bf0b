"""Which rows and columns are clustered, and how they are scaled."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QApplication,
    QToolButton,
    QTreeWidgetItem,
    QWidget,
)

from clusterapp.errors import InputError
from clusterapp.gui.panels.column_list import LOG, NAME, ColumnList, why_unticked
from clusterapp.gui.parts.link import Link
from clusterapp.gui.parts.widgets import (
    Choice,
    Line,
    Text,
    action,
    button,
    column,
    debounce,
    heading,
    label_for,
    panel,
    row,
    with_properties,
)
from clusterapp.gui.state.document import try_prepare
from clusterapp.gui.state.worker import Worker
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.tables.changes import Changes
from clusterapp.tables.notes import ReadingNote
from clusterapp.tables.preparation import Preparation, Prepared, choose_preparation
from clusterapp.tables.reading.columns import explained_reason
from clusterapp.tables.table import Table
from clusterapp.wording import count

_SCALES = {"none": "none", "zscore": "z-scores", "minmax": "0 to 1", "robust": "median and IQR"}
_MISSING = {"drop": "Leave the row out", "median": "Fill with the median"}
_QUICK_CELLS = 500_000
_SHOWN_ELSEWHERE = (ReadingNote.SHEET, ReadingNote.TOTALS)


def _prepared(table: Table, wishes: dict[str, Any]) -> tuple[Preparation, Prepared | InputError]:
    preparation = choose_preparation(table, **wishes)
    return preparation, try_prepare(table, preparation)


class DataPanel(QWidget):
    sheet_chosen = Signal(str)
    cells_wanted = Signal(object, str)
    """Rows, and the name of the column to show."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._document = workspace, workspace.document
        self.worker = Worker(self, "Preparing the columns")
        self._sharer = Worker(self, "")
        self._wishes: dict[str, Any] = {}
        self.name = Line()
        self.rows = Text(muted=True)
        self.notes = Line()
        self.strays, self.left_out, self.revert = Link(), Link(), Link(tr("Revert"))
        self.revert.setToolTip(tr("Go back to the file's data"))
        self.edits = Text()
        self._edits_row = panel(row((self.edits, 1), self.revert))
        self.sheet = Choice("Sheet")
        self._sheet_row = panel(row(label_for(self.sheet, "Sheet"), (self.sheet, 1)))
        self.about = Text(muted=True, size=0.88)
        """Why the column under the cursor is unticked."""
        self.columns = ColumnList()
        action(self.columns, "Tick All Number Columns", self._tick_all)
        action(self.columns, "Untick All", lambda: self._wish(columns=()))
        self.scale = Choice("Scaling")
        self.unscale = with_properties(
            QToolButton(), text="Unscaled", toolTip="Cluster the values as they are"
        )
        self.reason = Text(muted=True, size=0.88)
        self.missing = Choice("Missing values", _MISSING)
        self.target = Choice("Class column")
        self._missing_row = panel(row(label_for(self.missing, "Missing"), (self.missing, 1)))
        self._target_row = panel(row(label_for(self.target, "Classes"), (self.target, 1)))
        self.title_row = row(heading("Data"), (self.name, 1))
        self.setLayout(
            column(
                self.title_row,
                self._sheet_row,
                self.rows,
                self.notes,
                self.left_out,
                self.strays,
                self._edits_row,
                (self.columns, 1),
                self.about,
                self._target_row,
                self._missing_row,
                row(label_for(self.scale, "Scaling"), (self.scale, 1), self.unscale),
                self.reason,
                margin=6,
                spacing=4,
            )
        )
        self.columns.itemChanged.connect(self._ticked)
        self.columns.itemSelectionChanged.connect(self._show_about)
        self.columns.clicked.connect(self._show_about)
        self.strays.clicked.connect(self._want_strays)
        self.sheet.activated.connect(self._sheet_chosen)
        self.scale.activated.connect(lambda: self._wish(scale=self.scale.value))
        self.unscale.clicked.connect(lambda: self._wish(scale="none"))
        self.missing.activated.connect(lambda: self._wish(missing=self.missing.value))
        self.target.activated.connect(lambda: self._wish(target=self.target.value))
        document = self._document
        document.opened.connect(self._abandon)
        document.opened.connect(self._refresh)
        self.worker.stopped.connect(self._abandon)
        signals = document.data_changed, document.settings_changed, document.gesture_ended
        debounce(self, self._refresh, *signals, document.modified_changed, self.worker.busy_changed)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._refresh()

    def offer_preview(self, command: QAction) -> None:
        self.preview = button(command)
        self.title_row.addWidget(self.preview)

    def _sheet_chosen(self) -> None:
        wanted, present = self.sheet.value, self._document.table.source.sheet
        self.sheet.choose(present)  # Until the other sheet has really been opened.
        if wanted != present:
            self.sheet_chosen.emit(wanted)

    def _want_strays(self) -> None:
        if having_some := [each for each in self._document.table.columns if len(each.strays)]:
            rows = np.concatenate([each.strays for each in having_some])
            self.cells_wanted.emit(rows, having_some[0].name)

    def _abandon(self) -> None:
        self.worker.cancel()
        self._wishes = {}

    def _wish(self, **wishes: Any) -> None:
        """Change the preparation; on a large table, in the background."""
        table, now = self._document.table, self._document.preparation
        standing = {
            "columns": now.columns,
            "scale": "auto" if now.scale_reason else now.scale,
            "missing": now.missing,
            "log": now.log,
            "target": now.target,
        }
        self._wishes |= wishes
        wishes = standing | self._wishes
        if table.n_rows * len(wishes["columns"]) <= _QUICK_CELLS:
            self.worker.cancel()
            self._take(table, *_prepared(table, wishes))
        else:
            self.worker.start(
                lambda: _prepared(table, wishes), lambda made: self._take(table, *made)
            )

    def _take(
        self, table: Table, preparation: Preparation, prepared: Prepared | InputError
    ) -> None:
        self._wishes = {}
        if table is self._document.table:
            self._document.set_preparation(preparation, prepared)

    def _ticked(self, item: QTreeWidgetItem, place: int) -> None:
        if place == NAME and item.text(NAME) == self._document.preparation.target:
            self._wishes["target"] = None
        self._wish(columns=self.columns.ticked(NAME), log=self.columns.ticked(LOG))

    def _tick_all(self) -> None:
        columns = self._document.table.columns
        self._wish(columns=[each.name for each in columns if each.mean is not None])

    def _refresh(self) -> None:
        document = self._document
        table, chosen, prepared = document.table, document.preparation, document.prepared
        self.name.show_text(document.name)
        parts = [count(table.n_rows, "row")]
        if prepared is not None and prepared.n_incomplete:
            parts.append(f"{prepared.n_incomplete:,} left out for missing values")
        if prepared is not None and prepared.n_excluded and not document.from_file:
            parts.append(f"{prepared.n_excluded:,} excluded")
        self.rows.setText(", ".join(parts))
        if document.in_gesture or self.worker.busy:
            return
        self._show_notes(table)
        self.columns.show_columns(table, chosen)
        self._show_about()
        automatic = f"Auto: {_SCALES[chosen.scale]}" if chosen.scale_reason else "Auto"
        named = {scale: words[0].upper() + words[1:] for scale, words in _SCALES.items()}
        self.scale.offer(
            {"auto": automatic, **named}, "auto" if chosen.scale_reason else chosen.scale
        )
        self.unscale.setVisible(bool(chosen.scale_reason) and chosen.scale != "none")
        self.reason.say(f"Because {chosen.scale_reason}." if chosen.scale_reason else "")
        self.missing.choose(chosen.missing)
        self._missing_row.setVisible(any(table.column(name).missing for name in chosen.columns))
        self.target.offer({None: "Choose a column…"} | {n: n for n in table.names}, chosen.target)
        self._target_row.setVisible(document.choices.settings.algorithm.supervised)
        self._sharer.cancel()
        if prepared is None:
            self.columns.show_shares(chosen, None)
        else:
            self._sharer.start(prepared.variance_shares, partial(self.columns.show_shares, chosen))

    def _show_notes(self, table: Table) -> None:
        source = table.source
        self.sheet.offer({name: name for name in source.sheets}, source.sheet)
        self._sheet_row.setVisible(len(source.sheets) > 1)
        notes = " ".join(note for note in source.notes if note.reason not in _SHOWN_ELSEWHERE)
        self.notes.say(notes, "warning")
        self.notes.show_text(notes)
        strays = sum(len(each.strays) for each in table.columns)
        verb = "is not a number: show it" if strays == 1 else "are not numbers: show them"
        self.strays.say(f"{count(strays, 'cell')} {verb}")
        self.strays.setVisible(strays > 0)
        aside, excluded = source.n_set_aside, int(np.count_nonzero(table.excluded))
        parts = [trn("{n:,} line set aside", "{n:,} lines set aside", aside)] if aside else []
        parts += [trn("{n:,} row excluded", "{n:,} rows excluded", excluded)] if excluded else []
        self.left_out.say(tr("{what}: show", what=", ".join(parts)))
        self.left_out.setVisible(bool(parts) and self._document.from_file)
        changes = Changes.of(table)
        self.edits.say(changes.summary, "warning")
        self._edits_row.setVisible(bool(changes))

    def _show_about(self) -> None:
        if QApplication.mouseButtons():  # The line may scroll the list, and spoil a click on a box.
            return
        name, table = self.columns.chosen(), self._document.table
        unticked = name in table.names and name not in self._document.preparation.columns
        self.about.say(
            why_unticked(table.column(name), explained_reason(table, table.column(name)))
            if unticked
            else ""
        )
