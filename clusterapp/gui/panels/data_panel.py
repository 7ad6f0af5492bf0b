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

_SCALES = {
    "none": tr("None"),
    "zscore": tr("Z-scores"),
    "minmax": tr("0 to 1"),
    "robust": tr("Median and IQR"),
}
_AUTO_SCALES = {
    "none": tr("Auto: none"),
    "zscore": tr("Auto: z-scores"),
    "minmax": tr("Auto: 0 to 1"),
    "robust": tr("Auto: median and IQR"),
}
_MISSING = {"drop": tr("Leave the row out"), "median": tr("Fill with the median")}
_QUICK_CELLS = 500_000
_SHOWN_ELSEWHERE = (ReadingNote.SHEET, ReadingNote.TOTALS)


def _prepared(table: Table, options: dict[str, Any]) -> tuple[Preparation, Prepared | InputError]:
    preparation = choose_preparation(table, **options)
    return preparation, try_prepare(table, preparation)


class DataPanel(QWidget):
    sheet_chosen = Signal(str)
    cells_wanted = Signal(object, str)
    """Rows, and the name of the column to show."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._document = workspace, workspace.document
        self.worker = Worker(self, tr("Preparing the columns"))
        self._variance_worker = Worker(self, "")
        self._pending: dict[str, Any] = {}
        """Options that were chosen while the worker was still preparing."""
        self.name = Line()
        self.rows = Text(muted=True)
        self.notes = Line()
        self.strays, self.left_out, self.revert = Link(), Link(), Link(tr("Revert"))
        self.revert.setToolTip(tr("Go back to the file's data"))
        self.edits = Text()
        self._edits_row = panel(row((self.edits, 1), self.revert))
        self.sheet = Choice(tr("Sheet"))
        self._sheet_row = panel(row(label_for(self.sheet, tr("Sheet")), (self.sheet, 1)))
        self.about = Text(muted=True, size=0.88)
        """Why the column under the cursor is unticked."""
        self.columns = ColumnList()
        action(self.columns, tr("Tick All Number Columns"), self._tick_all)
        action(self.columns, tr("Untick All"), lambda: self._prepare(columns=()))
        self.scale = Choice(tr("Scaling"))
        self.unscale = with_properties(
            QToolButton(), text=tr("Unscaled"), toolTip=tr("Cluster the values as they are")
        )
        self.reason = Text(muted=True, size=0.88)
        self.missing = Choice(tr("Missing values"), _MISSING)
        self.target = Choice(tr("Class column"))
        self._missing_row = panel(row(label_for(self.missing, tr("Missing")), (self.missing, 1)))
        self._target_row = panel(row(label_for(self.target, tr("Classes")), (self.target, 1)))
        self.title_row = row(heading(tr("Data")), (self.name, 1))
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
                row(label_for(self.scale, tr("Scaling")), (self.scale, 1), self.unscale),
                self.reason,
                margin=6,
                spacing=4,
            )
        )
        self.columns.itemChanged.connect(self._ticked)
        self.columns.itemSelectionChanged.connect(self._show_about)
        self.columns.clicked.connect(self._show_about)
        self.strays.clicked.connect(self._show_strays)
        self.sheet.activated.connect(self._sheet_chosen)
        self.scale.activated.connect(lambda: self._prepare(scale=self.scale.value))
        self.unscale.clicked.connect(lambda: self._prepare(scale="none"))
        self.missing.activated.connect(lambda: self._prepare(missing=self.missing.value))
        self.target.activated.connect(lambda: self._prepare(target=self.target.value))
        document = self._document
        document.opened.connect(self._cancel)
        document.opened.connect(self._refresh)
        self.worker.stopped.connect(self._cancel)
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

    def _show_strays(self) -> None:
        if with_strays := [each for each in self._document.table.columns if len(each.strays)]:
            rows = np.concatenate([each.strays for each in with_strays])
            self.cells_wanted.emit(rows, with_strays[0].name)

    def _cancel(self) -> None:
        self.worker.cancel()
        self._pending = {}

    def _prepare(self, **options: Any) -> None:
        """Change the preparation; on a large table, in the background."""
        table, now = self._document.table, self._document.preparation
        present = {
            "columns": now.columns,
            "scale": "auto" if now.scale_reason else now.scale,
            "missing": now.missing,
            "log": now.log,
            "target": now.target,
        }
        self._pending |= options
        options = present | self._pending
        if table.n_rows * len(options["columns"]) <= _QUICK_CELLS:
            self.worker.cancel()
            self._apply(table, *_prepared(table, options))
        else:
            self.worker.start(
                lambda: _prepared(table, options), lambda made: self._apply(table, *made)
            )

    def _apply(
        self, table: Table, preparation: Preparation, prepared: Prepared | InputError
    ) -> None:
        self._pending = {}
        if table is self._document.table:
            self._document.set_preparation(preparation, prepared)

    def _ticked(self, item: QTreeWidgetItem, place: int) -> None:
        if place == NAME and item.text(NAME) == self._document.preparation.target:
            self._pending["target"] = None
        self._prepare(columns=self.columns.ticked(NAME), log=self.columns.ticked(LOG))

    def _tick_all(self) -> None:
        columns = self._document.table.columns
        self._prepare(columns=[each.name for each in columns if each.mean is not None])

    def _refresh(self) -> None:
        document = self._document
        table, chosen, prepared = document.table, document.preparation, document.prepared
        self.name.show_text(document.name)
        parts = [trn("{n:,} row", "{n:,} rows", table.n_rows)]
        if prepared is not None and (n := prepared.n_incomplete):
            parts.append(
                trn("{n:,} left out for missing values", "{n:,} left out for missing values", n)
            )
        if prepared is not None and (n := prepared.n_excluded) and not document.from_file:
            parts.append(trn("{n:,} excluded", "{n:,} excluded", n))
        self.rows.setText(", ".join(parts))
        if document.in_gesture or self.worker.busy:
            return
        self._show_notes(table)
        self.columns.show_columns(table, chosen)
        self._show_about()
        why = chosen.scale_reason
        automatic = _AUTO_SCALES[chosen.scale] if why else tr("Auto")
        self.scale.offer({"auto": automatic, **_SCALES}, "auto" if why else chosen.scale)
        self.unscale.setVisible(bool(why) and chosen.scale != "none")
        self.reason.say(tr("Because {reason}.", reason=why) if why else "")
        self.missing.choose(chosen.missing)
        self._missing_row.setVisible(any(table.column(name).missing for name in chosen.columns))
        self.target.offer(
            {None: tr("Choose a column…")} | {n: n for n in table.names}, chosen.target
        )
        self._target_row.setVisible(document.is_classifying)
        self._variance_worker.cancel()
        if prepared is None:
            self.columns.show_shares(chosen, None)
        else:
            self._variance_worker.start(
                prepared.variance_shares, partial(self.columns.show_shares, chosen)
            )

    def _show_notes(self, table: Table) -> None:
        source = table.source
        self.sheet.offer({name: name for name in source.sheets}, source.sheet)
        self._sheet_row.setVisible(len(source.sheets) > 1)
        notes = " ".join(note for note in source.notes if note.reason not in _SHOWN_ELSEWHERE)
        self.notes.say(notes, "warning")
        self.notes.show_text(notes)
        strays = sum(len(each.strays) for each in table.columns)
        self.strays.say(
            trn(
                "{n:,} cell is not a number: show it",
                "{n:,} cells are not numbers: show them",
                strays,
            )
        )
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
        if QApplication.mouseButtons():  # Showing the text mid-click could move the box away.
            return
        name, table = self.columns.chosen(), self._document.table
        unticked = name in table.names and name not in self._document.preparation.columns
        self.about.say(
            why_unticked(table.column(name), explained_reason(table, table.column(name)))
            if unticked
            else ""
        )
