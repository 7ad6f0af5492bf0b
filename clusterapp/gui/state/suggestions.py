"""The values that fill the fields which the user has left alone."""

from typing import Any

from PySide6.QtCore import QObject, Signal

from clusterapp.errors import InputError, ParameterError
from clusterapp.gui.state.document import Document
from clusterapp.gui.state.worker import Worker
from clusterapp.project.runs import Settings, complete

_GROWTH = 1.25


class Suggestions(QObject):
    """Suggested values hold still through edits, so that one change shows one effect.

    They are sought again for another space or variant, or once the table has grown or shrunk.
    """

    changed = Signal()

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self._known: dict[tuple[Any, ...], dict[str, Any]] = {}
        self._latest: tuple[Settings, dict[str, Any], Settings] | None = None
        self._rows = 0
        self._sought: tuple[Any, ...] | None = None
        self.error: InputError | None = None
        self.worker = Worker(self, "Finding starting values")

    @property
    def settings(self) -> Settings:
        """The stated settings, with the suggestions that are ready."""
        stated = self._document.choices.settings
        filling = self._filling(stated)
        # Every panel asks on every move of a drag, and validating is the slow part.
        if self._latest is None or self._latest[:2] != (stated, filling):
            self._latest = stated, filling, self.filled(stated)
        return self._latest[2]

    def filled(self, stated: Settings) -> Settings:
        try:
            return stated.changed(**self._filling(stated))
        except ParameterError:
            return stated

    def forget(self) -> None:
        self._known.clear()
        self._sought = self.error = None
        self.worker.cancel()

    def seek(self) -> None:
        """Start looking for whatever is missing."""
        prepared, key = self._document.prepared, self._key(self._document.choices.settings)
        if prepared is None:
            self.forget()
            return
        rows = len(prepared.rows)
        if not (self._document.in_gesture or self._rows / _GROWTH < rows < self._rows * _GROWTH):
            self.forget()
            self._rows = rows
        self.error = None
        stated, settings = self._document.choices.settings, self.settings
        if not settings.parameters.missing:
            self.worker.cancel()
        elif not (self.worker.busy and self._sought == (key, stated)):
            self._sought = key, stated
            self.worker.start(
                lambda: complete(prepared, settings),
                lambda full: self._found(key, full, settings.parameters.missing),
                self._failed,
            )

    def _filling(self, stated: Settings) -> dict[str, Any]:
        known = self._known.get(self._key(stated), {})
        return {name: known[name] for name in stated.parameters.missing if name in known}

    def _key(self, stated: Settings) -> tuple[Any, ...]:
        parameters = stated.parameters
        variants = (
            getattr(parameters, name)
            for name, spec in parameters.specs().items()
            if spec.kind == "choice" and spec.variant
        )
        return self._document.preparation, stated.name, *variants

    def _found(self, key: tuple[Any, ...], full: Settings, names: list[str]) -> None:
        self._known.setdefault(key, {}).update({n: getattr(full.parameters, n) for n in names})
        self.changed.emit()

    def _failed(self, error: InputError) -> None:
        self.error = error
        self.changed.emit()
