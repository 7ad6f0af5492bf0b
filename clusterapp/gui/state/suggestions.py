"""The values that fill the fields which the user has left alone, the algorithm among them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from clusterapp.analysis.auto import Choice, choose
from clusterapp.errors import InputError, ParameterError
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.document import Document
from clusterapp.messages import tr
from clusterapp.project.runs import Settings, complete, problem_of
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.prepared import Prepared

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
        self._chosen: dict[Preparation, tuple[Choice, int]] = {}
        """With the number of points that each was made for."""
        self._latest: tuple[Settings, dict[str, Any], Settings] | None = None
        self._rows = 0
        self.search: Computation[object, Callable[[], None]] = Computation(
            self, tr("Finding starting values"), self._found, self._failed
        )
        """Its value takes in what it found."""

    @property
    def settings(self) -> Settings:
        """The stated settings, with the suggestions that are ready."""
        stated = self._document.choices.settings
        filling = self._filling(stated)
        # Every panel asks on every move of a drag, and validating is the slow part.
        if self._latest is None or self._latest[:2] != (stated, filling):
            self._latest = stated, filling, self.filled(stated)
        return self._latest[2]

    @property
    def choice(self) -> Choice | None:
        """What `auto` made of the present points."""
        prepared = self._document.prepared
        choice, rows = self._chosen.get(self._document.preparation, (None, 0))
        return choice if prepared is not None and len(prepared.rows) == rows else None

    def filled(self, stated: Settings) -> Settings:
        try:
            return stated.changed(**self._filling(stated))
        except ParameterError:
            return stated

    def forget(self) -> None:
        self._known.clear()
        self._chosen.clear()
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
        if self._document.choices.automatic:
            if prepared.preparation not in self._chosen:
                self.search.expire()
                self.search.request(prepared.preparation, lambda: self._choose(prepared))
                return
            self._document.take_choice(self._chosen[prepared.preparation][0].best.algorithm.name)
        stated, settings = self._document.choices.settings, self.settings
        variant, missing = self._variant(stated), settings.parameters.missing
        if not missing:
            self.search.cancel()
            return

        def find() -> Callable[[], None]:
            return partial(self._learn, variant, complete(prepared, settings), missing)

        # The cells are not in the key: an edit lets a search go on, but may mend one that failed.
        self.search.expire()
        self.search.request((variant, stated), find)

    def _choose(self, prepared: Prepared) -> Callable[[], None]:
        choice = choose(problem_of(prepared))

        def take() -> None:
            self._chosen[prepared.preparation] = choice, len(prepared.rows)
            for each in (choice.best, *choice.alternatives):
                blank = Settings.of(each.algorithm.name, {})
                self._learn(self._variant(blank), Settings.offered(each), blank.parameters.missing)
            self.seek()

        return take

    def _learn(self, variant: _Variant, full: Settings, names: list[str]) -> None:
        values = {name: getattr(full.parameters, name) for name in names}
        self._known.setdefault(variant, {}).update(values)

    def _filling(self, stated: Settings) -> dict[str, Any]:
        if self._document.choices.automatic and self._document.preparation not in self._chosen:
            return {}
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

    def _found(self, take: Callable[[], None]) -> None:
        take()
        self.changed.emit()

    def _failed(self, error: InputError) -> None:
        self.changed.emit()
