"""The values that fill the fields which the user has left alone."""

from typing import Any

from PySide6.QtCore import QObject, Signal

from clusterapp.errors import InputError, ParameterError
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.document import Document
from clusterapp.messages import tr
from clusterapp.project.runs import Settings, complete

_GROWTH = 1.25

_Variant = tuple[Any, ...]
"""The preparation, the algorithm and those of its choices that need other suggestions."""


class Suggestions(QObject):
    """Suggested values hold still through edits, so that one change shows one effect.

    They are sought again for another space or variant, or once the table has grown or shrunk.
    """

    changed = Signal()

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self._known: dict[_Variant, dict[str, Any]] = {}
        self._latest: tuple[Settings, dict[str, Any], Settings] | None = None
        self._rows = 0
        self.search: Computation[tuple[_Variant, Settings], tuple[_Variant, dict[str, Any]]] = (
            Computation(self, tr("Finding starting values"), self._found, self._failed)
        )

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
        self.search.cancel()

    def seek(self) -> None:
        """Start looking for whatever is missing."""
        prepared = self._document.prepared
        if prepared is None:
            self.forget()
            return
        rows = len(prepared.rows)
        if not (self._document.in_gesture or self._rows / _GROWTH < rows < self._rows * _GROWTH):
            self.forget()
            self._rows = rows
        stated, settings = self._document.choices.settings, self.settings
        variant, missing = self._variant(stated), settings.parameters.missing
        if not missing:
            self.search.cancel()
            return

        def find() -> tuple[_Variant, dict[str, Any]]:
            full = complete(prepared, settings).parameters
            return variant, {name: getattr(full, name) for name in missing}

        # The cells are not in the key: an edit lets a search go on, but may mend one that failed.
        self.search.expire()
        self.search.request((variant, stated), find)

    def _filling(self, stated: Settings) -> dict[str, Any]:
        known = self._known.get(self._variant(stated), {})
        return {name: known[name] for name in stated.parameters.missing if name in known}

    def _variant(self, stated: Settings) -> _Variant:
        parameters = stated.parameters
        variants = (
            getattr(parameters, name)
            for name, spec in parameters.specs().items()
            if spec.kind == "choice" and spec.variant
        )
        return self._document.preparation, stated.name, *variants

    def _found(self, found: tuple[_Variant, dict[str, Any]]) -> None:
        variant, values = found
        self._known.setdefault(variant, {}).update(values)
        self.changed.emit()

    def _failed(self, error: InputError) -> None:
        self.changed.emit()
