"""Which rows and columns are clustered, and how they are scaled."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QApplication,
    QToolButton,
    QTreeWidgetItem,
    QWidget,
)

from clusterapp.distance import Distance
from clusterapp.errors import InputError
from clusterapp.gui.panels.column_list import LOG, NAME, ColumnList, meaning
from clusterapp.gui.panels.column_menu import ColumnMenu
from clusterapp.gui.panels.decisions import CurrentDecisions
from clusterapp.gui.parts.dialogs import complain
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
    tip,
    with_properties,
)
from clusterapp.gui.state.document import try_prepare
from clusterapp.gui.state.worker import Worker
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.tables.changes import Changes
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.decisions import scaling_sentence
from clusterapp.tables.notes import ReadingNote
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.prepared import Prepared
from clusterapp.tables.table import Table

_SCALES = {
    "none": tr("None"),
    "zscore": tr("Z-scores"),
    "minmax": tr("0 to 1"),
    "robust": tr("Median and IQR"),
}
_AUTO_SCALES = {"none": tr("Auto: none"), "zscore": tr("Auto: z-scores")}
_DISTANCES = {
    Distance.EUCLIDEAN: tr("Euclidean"),
    Distance.MANHATTAN: tr("Manhattan"),
    Distance.COSINE: tr("Cosine"),
    Distance.MAHALANOBIS: tr("Mahalanobis"),
}
_MISSING = {
    "fill": tr("Fill from similar rows"),
    "drop": tr("Leave the row out"),
    "median": tr("Fill with the median"),
}
_QUICK_CELLS = 500_000
_SHOWN_ELSEWHERE = (ReadingNote.SHEET, ReadingNote.TOTALS)


_Made = tuple[Preparation, Prepared | InputError] | InputError


def _prepared(table: Table, options: dict[str, Any]) -> _Made:
    try:
        preparation = choose_preparation(table, **options)
    except InputError as error:
        return error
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
        """What the column under the cursor means."""
        self.columns = ColumnList()
        action(self.columns, tr("Tick All Number Columns"), self._tick_all)
        action(self.columns, tr("Untick All"), lambda: self.change(columns=()))
        action(self.columns, tr("Tick the Suggested Columns"), lambda: self.change(columns=None))
        self.scale = Choice(tr("Scaling"))
        self.unscale = with_properties(
            QToolButton(), text=tr("Unscaled"), toolTip=tr("Cluster the values as they are")
        )
        self.distance = Choice(tr("Distance"), _DISTANCES)
        self.decisions, self.decided = CurrentDecisions(self, self._document), Link()
        self.missing = Choice(tr("Missing values"), _MISSING)
        self.target = Choice(tr("Class column"))
        titles = tr("Classes"), tr("Missing"), tr("Scaling"), tr("Distance")
        choices = self.target, self.missing, self.scale, self.distance
        rows = []
        for title, choice in zip(titles, choices, strict=True):
            label = label_for(choice, title)
            label.setMinimumWidth(max(map(label.fontMetrics().horizontalAdvance, titles)))
            rows.append(row(label, (choice, 1)))
        rows[2].addWidget(self.unscale)
        self._target_row, self._missing_row = map(panel, rows[:2])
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
                *rows[2:],
                self.decided,
                margin=6,
                spacing=4,
            )
        )
        self.columns.itemChanged.connect(self._ticked)
        self.columns.itemSelectionChanged.connect(self._show_about)
        self.columns.clicked.connect(self._show_about)
        self.columns.menu_wanted.connect(self._show_menu)
        self.columns.customContextMenuRequested.connect(self._show_context_menu)
        self.distance.activated.connect(lambda: self.change(distance=self.distance.value))
        self.decisions.changed.connect(self._show_decided)
        self.strays.clicked.connect(self._show_strays)
        self.sheet.activated.connect(self._sheet_chosen)
        self.scale.activated.connect(lambda: self.change(scale=self.scale.value))
        self.unscale.clicked.connect(lambda: self.change(scale="none"))
        self.missing.activated.connect(lambda: self.change(missing=self.missing.value))
        self.target.activated.connect(lambda: self.change(target=self.target.value))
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

    def change(self, **options: Any) -> None:
        """Change options of `choose_preparation`; on a large table, in the background."""
        table, now = self._document.table, self._document.preparation
        self._pending |= options
        options = now.options | self._pending
        if table.n_rows * len(options["columns"] or table.names) <= _QUICK_CELLS:
            self.worker.cancel()
            self._apply(table, _prepared(table, options))
        else:
            self.worker.start(lambda: _prepared(table, options), partial(self._apply, table))

    def _apply(self, table: Table, made: _Made) -> None:
        self._pending = {}
        if isinstance(made, InputError):
            complain(self, made)
            self._refresh()
        elif table is self._document.table:
            self._document.set_preparation(*made)

    def _ticked(self, item: QTreeWidgetItem, place: int) -> None:
        if place == LOG:
            self.change(log=self.columns.ticked(LOG))
            return
        if item.text(NAME) == self._document.preparation.target:
            self._pending["target"] = None
        self.change(columns=self.columns.ticked(NAME))

    def _tick_all(self) -> None:
        table = self._document.table
        numbers = (c for c in table.columns if c.kind == "number" and c.missing < table.n_rows)
        self.change(columns=[each.name for each in numbers])

    def _show_menu(self, name: str, at: QPoint) -> None:
        menu = ColumnMenu(self, self._document, name, self.change)
        menu.addSeparator()
        menu.addActions(self.columns.actions())
        menu.show_at(at)

    def _show_context_menu(self, at: QPoint) -> None:
        if item := self.columns.itemAt(at) or self.columns.topLevelItem(0):
            self._show_menu(item.text(NAME), self.columns.viewport().mapToGlobal(at))

    def _show_decided(self) -> None:
        listed = self.decisions.listed
        count = len(listed)
        self.decided.say(
            trn(
                "{n:,} decision about this table: show",
                "{n:,} decisions about this table: show",
                count,
            )
        )
        self.decided.setToolTip(tip("\n".join(each.text for each in listed)))
        self.decided.setVisible(self._document.from_file and self._document.prepared is not None)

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
        self.scale.setToolTip(tip(scaling_sentence(chosen.scale, why)))
        globe = (
            {Distance.EUCLIDEAN: tr("Along the globe")}
            if chosen.places(table) and len(chosen.columns) == 2
            else {}
        )
        self.distance.offer(_DISTANCES | globe, chosen.distance)
        self._show_decided()
        self.missing.choose(chosen.missing)
        self._missing_row.setVisible(
            any(table.column(name).missing or chosen.codes(name) for name in chosen.columns)
        )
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
        known = name in table.names and self._document.from_file
        self.about.say(
            meaning(table, table.column(name), self._document.preparation) if known else ""
        )
