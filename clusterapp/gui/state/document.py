"""What the user has open, and every undoable change to it."""

import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from clusterapp import algorithms
from clusterapp.arrays import Indices
from clusterapp.engine.parameters import DISTANCE
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.project.runs import Run, Settings
from clusterapp.tables.changes import Changes, reverted, same_data
from clusterapp.tables.edits import Batch, Edit, SetExcluded, SetNumbers, SetTexts
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.prepared import Prepared, prepare
from clusterapp.tables.table import Table

NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Choices:
    """All that the user has chosen, apart from the table's cells."""

    preparation: Preparation
    algorithm: str
    stated: Mapping[str, Settings]
    """For each algorithm, the values that the user gave. The rest are suggested."""
    note: str = ""
    automatic: bool = False
    """The algorithm is left to be chosen too, and `algorithm` is the latest such choice."""

    @cached_property
    def settings(self) -> Settings:
        stated = None if self.automatic else self.stated.get(self.algorithm)
        return stated or Settings.of(self.algorithm, {})

    def with_settings(self, settings: Settings) -> "Choices":
        stated = {**self.stated, settings.name: settings}
        return replace(self, algorithm=settings.name, stated=stated, automatic=False)

    def with_preparation(self, preparation: Preparation) -> "Choices":
        """Distances and centres mean nothing in another space, so they are suggested anew."""
        old, new = self.preparation, preparation
        if old.metric == new.metric:
            return replace(self, preparation=new)
        stated = {}
        for name, settings in self.stated.items():
            void = [
                each
                for each, spec in settings.parameters.specs().items()
                if spec.unit == DISTANCE
                or spec.kind == "changes"
                or (spec.kind == "centers" and (old.columns, old.roles) != (new.columns, new.roles))
            ]
            stated[name] = settings.changed(**dict.fromkeys(void))
        return replace(self, preparation=new, stated=stated)


@dataclass(frozen=True, eq=False)
class _ReplaceTable(Edit):
    table: Table

    def apply(self, table: Table) -> tuple[Table, Edit]:
        return self.table, _ReplaceTable(table)


def _weakly(prepared: Prepared | None) -> Callable[[], Prepared | None]:
    """While a run holds the points, an undo need not make them again."""
    return (lambda: None) if prepared is None else weakref.ref(prepared)


class _Gesture(QUndoCommand):
    """One undo step. It holds the edits that reverse its last undo or redo."""

    def __init__(self, document: "Document", text: str) -> None:
        super().__init__(text)
        self.edits: list[Edit] = []
        self.choices = document.choices
        # If a run still holds that very table, returning to it makes the run current again.
        self.table = weakref.ref(document.table)
        self.prepared = _weakly(document.prepared)
        self._swap = weakref.WeakMethod(document._swap)
        self._applied = True

    def undo(self) -> None:
        self._set_applied(applied=False)

    def redo(self) -> None:
        self._set_applied(applied=True)

    def _set_applied(self, applied: bool) -> None:
        if applied != self._applied and (swap := self._swap()):
            self._applied = applied
            swap(self)


def try_prepare(table: Table, preparation: Preparation) -> Prepared | InputError:
    try:
        return prepare(table, preparation)
    except InputError as error:
        return error


class Document(QObject):
    opened = Signal()
    """Another table took the place of the last. Comes before `data_changed`."""
    data_changed = Signal()
    settings_changed = Signal()
    note_changed = Signal()
    comparison_changed = Signal()
    """The user has changed the panes, which a project keeps too."""
    selection_changed = Signal()
    gesture_ended = Signal()
    modified_changed = Signal()
    editable_changed = Signal()
    edit_held = Signal(object)
    """An edit needs the user's permission to change a file's data. Gives a function to retry it."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.table = Table.from_numbers({"x": [], "y": []})
        self.choices = Choices(Preparation(("x", "y")), algorithms.CLUSTERING[0], {})
        self.prepared: Prepared | None = None
        self.obstacle = ""
        """Why nothing is prepared."""
        self.selection: Indices = NO_ROWS
        """Table rows, ascending."""
        self.name = ""
        """Empty until something is opened."""
        self.modified = False
        self.editable = True
        self.original: Table | None = None
        """The table as its file has it, unless it came from a project already edited."""
        self.jumps = 0
        """Counts undos, redos and openings, after which a drag in progress means nothing."""
        self._gesture_text: str | None = None
        self._gesture: _Gesture | None = None

    @property
    def preparation(self) -> Preparation:
        return self.choices.preparation

    @property
    def note(self) -> str:
        return self.choices.note

    @property
    def from_file(self) -> bool:
        return not self.table.is_drawn

    @property
    def is_classifying(self) -> bool:
        """Whether the chosen algorithm needs a column of classes."""
        return self.choices.settings.algorithm.supervised

    @property
    def in_gesture(self) -> bool:
        return self._gesture_text is not None

    def open(
        self,
        name: str,
        table: Table,
        choices: Choices,
        prepared: Prepared | InputError,
        note: str = "",
    ) -> None:
        self.name, self.table, self.choices = name, table, replace(choices, note=note)
        self.selection = NO_ROWS
        self._gesture = None
        self.jumps += 1
        self._take(prepared)
        self.history.clear()
        self.original = None if Changes.of(table) else table
        self.set_editable(not self.from_file)
        self.opened.emit()
        self.data_changed.emit()
        self.settings_changed.emit()
        self.note_changed.emit()
        self.selection_changed.emit()
        self.set_modified(False)

    def set_modified(self, modified: bool = True) -> None:
        self.modified = modified
        self.modified_changed.emit()

    def set_editable(self, editable: bool) -> None:
        self.editable = editable
        self.editable_changed.emit()

    def revert(self, original: Table) -> None:
        """Take back every change to the file's data, as one step to undo."""
        self.original, self.editable = original, True
        self.edit(_ReplaceTable(reverted(self.table, original)), tr("Revert to the file's data"))
        self.set_editable(False)

    def select(self, rows: Indices) -> None:
        self.selection = rows if np.all(rows[1:] > rows[:-1]) else np.unique(rows)
        self.selection_changed.emit()

    @contextmanager
    def gesture(self, text: str) -> Iterator[None]:
        """Changes made inside the block undo together."""
        if self.in_gesture:
            yield
            return
        self._gesture_text = text
        try:
            yield
        finally:
            self._gesture_text = self._gesture = None
            self.gesture_ended.emit()

    def edit(self, edit: Edit, text: str, *, repeats: bool = False) -> None:
        """Apply `edit`, or raise `InputError` and change nothing.

        `repeats` says that it writes the same cells as the edit before it in this gesture.
        """
        table, inverse = edit.apply(self.table)
        if not self.editable and not same_data(table, self.table):
            asked_of = self.table
            self.edit_held.emit(lambda: self.edit(edit, text) if self.table is asked_of else None)
            return
        with self.gesture(text):
            edits = self._recording().edits
            if not (repeats and edits):
                edits.insert(0, inverse)
            if not isinstance(edit, SetNumbers | SetTexts | SetExcluded):
                self.select(NO_ROWS)
            self._become(table, self.choices)
            self.set_modified()

    def set_settings(self, settings: Settings, text: str) -> None:
        self._choose(self.choices.with_settings(settings), text)

    def recall(self, others: list[Settings]) -> None:
        """Take the settings that a project just opened has for its other algorithms."""
        stated = {each.name: each for each in others if each.name != self.choices.algorithm}
        self.choices = replace(self.choices, stated={**stated, **self.choices.stated})

    def set_note(self, note: str) -> None:
        self._choose(replace(self.choices, note=note), tr("Write note"))

    def set_algorithm(self, name: str) -> None:
        automatic = name == algorithms.AUTO
        name = algorithms.CLUSTERING[0] if automatic else name
        choices = replace(self.choices, algorithm=name, automatic=automatic)
        self._choose(choices, tr("Choose algorithm"))

    def take_choice(self, name: str) -> None:
        """The algorithm that was chosen automatically. It is nothing to undo."""
        self._become(self.table, replace(self.choices, algorithm=name))

    def set_preparation(
        self, preparation: Preparation, prepared: Prepared | InputError | None = None
    ) -> None:
        """`prepared` saves preparing a large table in the window's thread."""
        self._choose(self.choices.with_preparation(preparation), tr("Prepare columns"), prepared)

    def restore(self, run: Run) -> None:
        """Return to the table and the choices that `run` was made with."""
        prepared = run.prepared
        choices = self.choices.with_preparation(prepared.preparation).with_settings(run.settings)
        with self.gesture(tr("Restore run")):
            recording = self._recording()
            if prepared.table is not self.table:
                recording.edits.insert(0, _ReplaceTable(self.table))
                self.select(NO_ROWS)
                self.set_modified()
            self._become(prepared.table, choices, prepared)

    def _choose(
        self, choices: Choices, text: str, prepared: Prepared | InputError | None = None
    ) -> None:
        if choices != self.choices:
            with self.gesture(text):
                self._recording()
                self._become(self.table, choices, prepared)

    def _recording(self) -> _Gesture:
        if self._gesture is None:
            self._gesture = _Gesture(self, self._gesture_text or "")
            self.history.push(self._gesture)
        return self._gesture

    def _swap(self, gesture: _Gesture) -> None:
        table, choices = self.table, gesture.choices
        self.jumps += 1
        self._gesture = None
        if gesture.edits:
            table, inverse = Batch(tuple(gesture.edits)).apply(table)
            table = gesture.table() or table
            gesture.edits, gesture.table = [inverse], weakref.ref(self.table)
            self.select(NO_ROWS)
            self.set_modified()
        earlier = gesture.prepared()
        gesture.choices, gesture.prepared = self.choices, _weakly(self.prepared)
        fits = earlier and earlier.table is table and earlier.preparation == choices.preparation
        self._become(table, choices, earlier if fits else None)
        self.gesture_ended.emit()

    def _become(
        self, table: Table, choices: Choices, prepared: Prepared | InputError | None = None
    ) -> None:
        changes: list[Callable[[], None]] = []
        if table is not self.table or choices.preparation != self.preparation:
            self._take(prepared or try_prepare(table, choices.preparation))
            changes.append(self.data_changed.emit)
        if (choices.settings, choices.automatic) != (self.choices.settings, self.choices.automatic):
            changes.append(self.settings_changed.emit)
        if choices.note != self.note:
            changes += self.note_changed.emit, self.set_modified
        self.table, self.choices = table, choices
        for announce in changes:
            announce()

    def _take(self, prepared: Prepared | InputError) -> None:
        self.prepared = prepared if isinstance(prepared, Prepared) else None
        self.obstacle = "" if self.prepared else str(prepared)
