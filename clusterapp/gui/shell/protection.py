"""A file's data changes only by a deliberate choice, and one command takes every change back."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.widgets import action, debounce
from clusterapp.gui.state.document import Document
from clusterapp.gui.state.worker import Worker
from clusterapp.messages import tr
from clusterapp.tables.changes import Changes
from clusterapp.tables.reading.rereading import original_of


class Protection(QObject):
    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self._worker = Worker(self, tr("Reading the file again"))
        self.allow = action(
            window, tr("Allo&w Changes to the Data"), document.set_editable, checkable=True
        )
        self.revert = action(window, tr("Re&vert to the File's Data"), self._revert)
        document.edit_held.connect(self._ask)
        document.opened.connect(self._worker.cancel)
        document.editable_changed.connect(self._enable)
        debounce(self, self._enable, document.data_changed)
        self._enable()

    def _enable(self) -> None:
        self.allow.setEnabled(self._document.from_file)
        self.allow.setChecked(self._document.editable)
        self.revert.setEnabled(bool(Changes.of(self._document.table)))

    def _ask(self, go_on: Callable[[], None]) -> None:
        def allow() -> None:
            self._document.set_editable(True)
            go_on()

        dialogs.offer(
            self._window,
            tr("Change the data of {name}?", name=self._document.name),
            (tr("&Allow Changes"), dialogs.Role.DestructiveRole, allow),
            dialogs.CANCEL,
            detail=tr(
                "Results, exports and reports would use the changed data. Changes are marked and"
                " can be reverted, and the file itself stays as it is."
            ),
        )

    def _revert(self) -> None:
        document = self._document
        if document.original is not None:
            document.revert(document.original)
            return
        complain = partial(dialogs.complain, self._window)
        self._worker.start(partial(original_of, document.table), document.revert, complain)
