"""A new name or colour for a cluster, as an entry to undo."""

import weakref
from typing import Any, Literal, Protocol

from PySide6.QtGui import QUndoCommand

from clusterapp.project.identity import styles_of
from clusterapp.project.runs import Run


class RunHolder(Protocol):
    """What `Relabel` needs of the session."""

    run: Run | None

    def revise(self, **looks: Any) -> None: ...


class Relabel(QUndoCommand):
    """The cluster is known by its style, which outlasts the reruns that later undos cause."""

    def __init__(
        self,
        session: RunHolder,
        text: str,
        look: Literal["names", "colors"],
        cluster: int,
        value: str,
    ) -> None:
        super().__init__(text)
        self._session, self._look, self._value = weakref.ref(session), look, value
        self._style = None if session.run is None else styles_of(session.run)[cluster]

    def redo(self) -> None:
        """Swaps the held value with the cluster's, so doing it again undoes it."""
        session = self._session()
        if session is None or session.run is None or self._style not in styles_of(session.run):
            return
        cluster = styles_of(session.run).index(self._style)
        looks = dict(getattr(session.run, self._look))
        value, self._value = self._value, looks.pop(cluster, "")
        session.revise(**{self._look: looks | ({cluster: value} if value else {})})

    def undo(self) -> None:
        self.redo()
