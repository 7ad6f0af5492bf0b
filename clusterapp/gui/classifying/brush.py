"""The class brush, and the choice of what it paints."""

from string import ascii_uppercase

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QWidget

from clusterapp.arrays import Indices
from clusterapp.errors import InputError
from clusterapp.gui.canvas.markers import marker_icon
from clusterapp.gui.canvas.placing import Placing
from clusterapp.gui.canvas.tools import Tool, Toolbox, stroke
from clusterapp.gui.canvas.view import Canvas, Gesture, Pointer
from clusterapp.gui.classifying.known import KnownClasses
from clusterapp.gui.classifying.sources import give_class
from clusterapp.gui.disposal import discard_when_closed
from clusterapp.gui.parts.dialogs import complain
from clusterapp.gui.parts.widgets import Choice, label_for, row, tip
from clusterapp.gui.state.session import is_quick
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import term, tr
from clusterapp.tables.edits import Cells
from clusterapp.tables.table import Column

_REACH_PIXELS = 16
_STARTERS = tuple(ascii_uppercase[:3])
_NO_CLASS, _NEW = "", None


class Brush(QWidget):
    """Shown above the canvas while its tool is in hand."""

    def __init__(self, workspace: Workspace, classes: KnownClasses, toolbox: Toolbox) -> None:
        super().__init__()
        self._workspace, self._document, self._classes = workspace, workspace.document, classes
        self.tool = Tool(
            term("Paint"),
            "B",
            "brush",
            tr(
                "Drag over points to give them the class above; Shift removes it."
                " In a drawing, a click adds a point."
            ),
            self._paint,
            edits=True,
            supervised=True,
        )
        self.name = _STARTERS[0]
        """The class that is painted; empty to take classes away."""
        self._picked = False
        self._named: list[str] = []
        self.choice = Choice(tr("Class to paint"))
        self.choice.setMinimumContentsLength(10)
        self.setLayout(row(label_for(self.choice, " " + tr("Paint")), self.choice))
        self.hide()
        self.choice.activated.connect(self._chosen)
        toolbox.changed.connect(lambda: self.setVisible(toolbox.tool is self.tool))
        for signal in (toolbox.changed, classes.changed, workspace.session.run_changed):
            signal.connect(self._refresh)
        self._document.opened.connect(self._reset)

    def paint_selection(self) -> None:
        try:
            give_class(self._document, self._document.selection, self.name)
            self._picked = True
        except InputError as error:
            self._workspace.told.emit(str(error))

    def _paint(self, box: Toolbox, canvas: Canvas, start: Pointer) -> Gesture:
        document, name = self._document, _NO_CLASS if start.adding else self.name
        self._picked = True
        reach = _REACH_PIXELS * canvas.magnification
        drawn = document.table.is_drawn and canvas.shown.cloud.plane.columns
        if name and drawn and not len(canvas.points_near(start.pixel, reach)):
            while (pointer := (yield)) and np.hypot(*(pointer.pixel - start.pixel)) < reach / 4:
                pass
            if pointer is None:
                self._add_point(box.placing(canvas), start)
                return
            start = pointer
        passed: list[Indices] = []
        # A large table is edited once, when the stroke ends.
        at_once = is_quick(document.prepared)

        def touch(rows: Indices) -> None:
            if at_once:
                give_class(document, rows, name)
            else:
                passed.append(rows)

        with document.gesture(tr("Paint classes") if name else tr("Remove classes")):
            yield from stroke(canvas, start, reach, touch)
            if passed:
                touched = np.zeros(document.table.n_rows, bool)
                touched[np.concatenate(passed)] = True
                give_class(document, np.flatnonzero(touched), name)

    def _add_point(self, placing: Placing, at: Pointer) -> None:
        document, last = self._document, self._document.table.n_rows
        with document.gesture(tr("Add point")):
            document.edit(placing.new_rows(document.table, at.xy[None]), "")
            give_class(document, np.array([last]), self.name)

    def _reset(self) -> None:
        self._named, self._picked = [], False

    def _refresh(self) -> None:
        if self.isHidden() or self.choice.view().isVisible():
            return
        known, target = self._classes.known, self._document.preparation.target
        present = known.names if known else ()
        spare = _STARTERS if set(present) <= set(_STARTERS) else ()
        names = sorted({*self._named, *spare} - set(present))
        names = sorted([*present, *names]) if spare else [*present, *names]
        if not self._picked or self.name not in (*names, _NO_CLASS):
            self.name = names[0]
        options = {name: name for name in names} | {
            _NEW: tr("New class…"),
            _NO_CLASS: tr("No class"),
        }
        self.choice.offer(options, self.name)
        icons = dict(zip(present, map(marker_icon, *self._classes.looks(present)), strict=True))
        for place, name in enumerate(names):
            self.choice.setItemData(place, icons.get(name), Qt.ItemDataRole.DecorationRole)
        if target:
            where = tr("The brush writes this class into the column {name}.", name=target)
        else:
            where = tr("The brush writes this class into a new column.")
        self.choice.setToolTip(tip(where))

    def _chosen(self) -> None:
        if self.choice.value is not _NEW:
            self.name, self._picked = self.choice.value, True
            return
        self.choice.choose(self.name)
        dialog = QInputDialog(self)
        dialog.setWindowTitle(tr("New Class"))
        dialog.setLabelText(tr("Name of the class:"))
        discard_when_closed(dialog)
        dialog.textValueSelected.connect(self._add)
        dialog.open()

    def _add(self, typed: str) -> None:
        if not (name := " ".join(typed.split())):
            return
        table, target = self._document.table, self._document.preparation.target
        try:
            column = table.column(target) if target else Column("", "text")
            if Cells.of_texts(column, [name]).missing:
                raise InputError(
                    tr("{name!r} is read as a missing value. Choose another name.", name=name)
                )
        except InputError as error:
            complain(self, error)
            return
        self._named.append(name)
        self.name, self._picked = name, True
        self._refresh()
