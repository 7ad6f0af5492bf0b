"""Shows how a file is read, and lets the user overrule each decision."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QGridLayout, QWidget

from clusterapp.errors import InputError
from clusterapp.gui.disposal import discard_when_closed
from clusterapp.gui.files.reading import Reading, Retry
from clusterapp.gui.parts.grid import Cell, Grid
from clusterapp.gui.parts.theme import signal_color, with_alpha
from clusterapp.gui.parts.widgets import Choice, Text, column, label_for, row, with_properties
from clusterapp.gui.state.worker import Worker
from clusterapp.messages import tr, trn
from clusterapp.tables.reading.opening import AmbiguousNumbers
from clusterapp.tables.table import Table

_WHOLE_BYTES = 20 * 2**20
_TOP_ROWS = 2_000
_KINDS = {"number": tr("Numbers"), "text": tr("Text")}
_KINDS_IN_HEADER = {"number": tr("numbers"), "text": tr("text")}
_OPTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": (tr("&Sheet"), {}),
    "separator": (
        tr("Se&parator"),
        {
            ",": tr("Comma"),
            ";": tr("Semicolon"),
            "\t": tr("Tab"),
            " ": tr("Spaces"),
            "|": tr("Bar"),
            ":": tr("Colon"),
        },
    ),
    "decimal": (tr("&Decimal mark"), {".": tr("Point"), ",": tr("Comma")}),
    "encoding": (
        tr("&Encoding"),
        {
            "utf-8": "UTF-8",
            "utf-16-le": "UTF-16",
            "utf-16-be": tr("UTF-16 (big-endian)"),
            "cp1251": tr("Cyrillic (cp1251)"),
            "koi8-r": tr("Cyrillic (KOI8-R)"),
            "koi8-u": tr("Cyrillic (KOI8-U)"),
            "cp866": tr("Cyrillic (cp866)"),
            "cp1252": tr("Western (cp1252)"),
            "mac-roman": tr("Western (Mac)"),
            "cp1250": tr("Central European (cp1250)"),
            "cp1253": tr("Greek (cp1253)"),
            "cp1254": tr("Turkish (cp1254)"),
            "cp1255": tr("Hebrew (cp1255)"),
            "cp1256": tr("Arabic (cp1256)"),
            "cp1257": tr("Baltic (cp1257)"),
            "gb18030": tr("Chinese (GB18030)"),
            "big5": tr("Chinese (Big5)"),
            "cp932": tr("Japanese (Shift JIS)"),
            "cp949": tr("Korean (cp949)"),
        },
    ),
    "header_row": (
        tr("&Header"),
        {0: tr("None")} | {n: tr("Row {row}", row=n) for n in range(1, 201)},
    ),
}
_APPLICABLE = {
    "text": {"separator", "decimal", "encoding", "header_row"},
    "workbook": {"sheet", "decimal", "header_row"},
    "parquet": {"decimal"},
    "arff": {"encoding"},
    "spss": {"encoding"},
    "stata": {"encoding"},
}
Button = QDialogButtonBox.StandardButton


class Preview(QDialog):
    def __init__(self, window: QWidget, reading: Reading, accepted: Retry) -> None:
        super().__init__(window)
        with_properties(self, windowTitle=tr("How to Read {name}", name=reading.name))
        discard_when_closed(self)
        self.resize(860, 540)
        self.reading = reading
        self._whole = reading.size <= _WHOLE_BYTES
        self._table: Table | None = None
        self.worker = Worker(self, tr("Reading the file"))
        self.choices: dict[str, Choice] = {}
        self._labels: dict[str, Text] = {}
        options = QGridLayout()
        for place, (name, (words, _)) in enumerate(_OPTIONS.items()):
            choice = self.choices[name] = Choice(words.replace("&", ""))
            choice.setMinimumContentsLength(17)
            choice.activated.connect(partial(self._chosen, name))
            self._labels[name] = label_for(choice, words)
            options.addWidget(self._labels[name], 0, place)
            options.addWidget(choice, 1, place)
        options.setColumnStretch(len(_OPTIONS), 1)
        self.grid = Grid(tr("The table as it is read"))
        self.grid.setSelectionBehavior(Grid.SelectionBehavior.SelectItems)
        self.grid.setSelectionMode(Grid.SelectionMode.SingleSelection)
        self.column, self.kind = Choice(tr("Column")), Choice(tr("What the column holds"))
        self.column.setMinimumContentsLength(22)
        self.kind.setMinimumContentsLength(15)
        self.summary, self.notes = Text(muted=True), Text()
        self.summary.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.keep_lines = QCheckBox(tr("&Keep every line as a row"))
        self.keep_lines.setChecked(reading.options.keep_lines)
        self.keep_lines.clicked.connect(self._keep_chosen)
        self.buttons = QDialogButtonBox(Button.Open | Button.Cancel)
        kinds = row(
            *(label_for(self.column, tr("&Column")), self.column),
            *(label_for(self.kind, tr("ho&lds")), self.kind, self.keep_lines, (self.summary, 1)),
        )
        self.setLayout(
            column(options, (self.grid, 1), kinds, self.notes, self.buttons, margin=12, spacing=8)
        )
        self.grid.selectionModel().currentColumnChanged.connect(self._cell_chosen)
        self.grid.horizontalHeader().sectionClicked.connect(self.column.setCurrentIndex)
        self.column.currentIndexChanged.connect(self._show_kind)
        self.kind.activated.connect(self._kind_chosen)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self.worker.cancel)
        self.accepted.connect(lambda: accepted(self.reading))
        self._show_options()
        self._read()

    def _chosen(self, name: str, *_: object) -> None:
        # Any choice but the decimal mark may give the columns other names.
        kinds = self.reading.options.kinds if name == "decimal" else {}
        self.reading = self.reading.changed(**{name: self.choices[name].value}, kinds=kinds)
        self._read()

    def _keep_chosen(self, keep: bool) -> None:
        self.reading = self.reading.changed(keep_lines=keep)
        self._read()

    def _kind_chosen(self) -> None:
        kinds = {**self.reading.options.kinds, self.column.value: self.kind.value}
        self.reading = self.reading.changed(kinds={n: kind for n, kind in kinds.items() if kind})
        self._read()

    def _cell_chosen(self, index: QModelIndex) -> None:
        if index.isValid():
            self.column.setCurrentIndex(index.column())

    def _read(self) -> None:
        self.summary.setText(tr("Reading…"))
        self.buttons.button(Button.Open).setEnabled(True)
        reading = self.reading if self._whole else self.reading.changed(max_rows=_TOP_ROWS)
        self.worker.start(reading.table, self._show, self._failed)

    def _failed(self, error: InputError) -> None:
        self.grid.empty()
        self.summary.setText("")
        problem = str(error)
        if isinstance(error, AmbiguousNumbers):  # Its own advice names flags of the command line.
            problem = tr("{doubt} Choose the decimal mark.", doubt=error.doubt)
        self.notes.say(problem, "bad")
        # The rest of a long file may settle what its top leaves open.
        self.buttons.button(Button.Open).setEnabled(not self._whole)

    def _show(self, table: Table) -> None:
        self._table = table
        self._show_options()
        headers = [
            Cell(f"{each.name}\n{_KINDS_IN_HEADER[each.kind]}", is_number=each.kind == "number")
            for each in table.columns
        ]
        across = self.grid.horizontalScrollBar().value()
        self.grid.fill(headers, table.n_rows, partial(_cell, table))
        self.grid.horizontalScrollBar().setValue(across)
        chosen = self.column.value if self.column.value in table.names else table.names[0]
        self.column.offer({name: name for name in table.names}, chosen)
        self._show_kind()
        rows = trn("{n:,} row", "{n:,} rows", table.n_rows)
        columns = trn("{n:,} column", "{n:,} columns", len(table.columns))
        size = f"{rows}, {columns}"
        self.summary.setText(size if self._whole else tr("The top of the file: {size}", size=size))
        self.notes.say("\n".join(table.notes[:8]), "warning")

    def _show_options(self) -> None:
        source = self._table.source if self._table else None
        found: dict[str, Any] = {}
        if source is not None:
            found = {**vars(source.dialect), "sheet": source.sheet, "header_row": source.header_row}
        shown = set(_APPLICABLE[source.format if source else "text"])
        if isinstance(self.reading.origin, str):
            shown.remove("encoding")
        for name, choice in self.choices.items():
            known = _OPTIONS[name][1] or {s: s for s in (source.sheets if source else ())}
            given = getattr(self.reading.options, name)
            automatic = tr("Auto")
            if given is None and found.get(name) is not None:
                automatic = tr("Auto: {choice}", choice=known.get(found[name], found[name]))
            extra = {} if given is None or given in known else {given: str(given)}
            choice.offer({None: automatic, **known, **extra}, given)
            choice.setVisible(name in shown)
            self._labels[name].setVisible(name in shown)

    def _show_kind(self) -> None:
        if self._table is not None and (name := self.column.value) in self._table.names:
            given = self.reading.options.kinds.get(name)
            found = _KINDS[self._table.column(name).kind]
            automatic = tr("Auto") if given else tr("Auto: {choice}", choice=found)
            self.kind.offer({None: automatic, **_KINDS}, given)


def open_preview(window: QWidget, reading: Reading, accepted: Retry) -> None:
    Preview(window, reading, accepted).open()


def _cell(table: Table, row: int, place: int) -> Cell:
    """A number is shown as it was understood, so that a wrong decimal mark is plain to see."""
    shown = table.columns[place]
    text = table.text(row, shown.name)
    if shown.values is None:
        return Cell(text)
    if not np.isnan(value := shown.values[row]):
        tooltip = tr("{text} is read as {value}", text=text, value=value)
        return Cell(f"{value:.15g}", tooltip=tooltip, is_number=True)
    if row in shown.strays:
        tint = with_alpha(signal_color("warning"), 0.25)
        tooltip = tr("{text} is not a number, so it counts as missing", text=text)
        return Cell(text, None, tooltip, tint, True)
    return Cell("", tooltip=tr("Missing"), is_number=True)
