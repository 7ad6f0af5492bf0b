"""The classes that the table holds now, which may be ahead of the run on show."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from clusterapp.arrays import Labels, Mask
from clusterapp.geometry.voting import MAX_CLASSES
from clusterapp.gui.canvas.scene import Scene
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.session import is_quick
from clusterapp.gui.state.workspace import Workspace
from clusterapp.palette import color_of
from clusterapp.project.analyses import CLASSIFICATION
from clusterapp.project.identity import Styles, class_looks
from clusterapp.tables.prepared import Prepared


@dataclass(frozen=True, eq=False)
class Known:
    prepared: Prepared
    codes: Labels
    names: tuple[str, ...]
    painted: Mask
    n_unknown: int

    @classmethod
    def of(cls, prepared: Prepared) -> "Known":
        classes = prepared.classes
        if classes is None or len(classes[1]) > MAX_CLASSES:
            classes = np.full(len(prepared.rows), -1, np.int32), ()
        painted = classes[0] >= 0
        return cls(prepared, *classes, painted, int(np.count_nonzero(~painted)))


class KnownClasses(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace, self._document = workspace, workspace.document
        self._computation: Computation[Prepared, Known] = Computation(self, "", self._take)
        self.known: Known | None = None
        """None unless the algorithm learns from classes."""
        self._document.data_changed.connect(self._refresh)
        self._document.settings_changed.connect(self._refresh)

    def looks(self, names: tuple[str, ...]) -> tuple[Styles, tuple[str, ...]]:
        """The styles and colours that the next run will give these classes."""
        styles, chosen = class_looks(names, self._workspace.session.run)
        return styles, tuple(chosen.get(code) or color_of(s) for code, s in enumerate(styles))

    def show_classes(self, scene: Scene) -> Scene:
        """Hollow points for rows without a class, and paint as soon as it is on."""
        session, player, known = self._workspace.session, self._workspace.player, self.known
        run = player.run or session.run
        voted = run is not None and CLASSIFICATION.applies_to(run)
        if known is None or known.prepared is not scene.cloud.prepared or not known.names:
            return scene
        scene = replace(scene, firmness=known.painted if known.n_unknown else None)
        if player.step is not None or session.current is not None:
            return scene
        # Votes stay while the next are on their way, or every stroke would make them blink.
        held = run.prepared.classes if run and voted and not scene.faded else None
        votes = scene.labels if session.frame is None and held else None
        styles, colors = self.looks(known.names)
        labels = known.codes if votes is None or not held else _filled(known, votes, held[1])
        return replace(scene, labels=labels, styles=styles, colors=colors, figure=None, faded=False)

    def for_tooltip(self, scene: Scene) -> Scene:
        """Without labels that a tooltip would name by the classes of an older run."""
        settled = self._workspace.session.current is not None and not self._workspace.player.engaged
        return scene if self.known is None or settled else replace(scene, labels=None)

    def _refresh(self) -> None:
        prepared = self._document.prepared if self._document.is_classifying else None
        if prepared is (self.known and self.known.prepared):
            self._computation.cancel()
        elif prepared is None or is_quick(prepared):
            self._computation.cancel()
            self._take(None if prepared is None else Known.of(prepared))
        else:
            self._computation.request(prepared, lambda: Known.of(prepared))

    def _take(self, known: Known | None) -> None:
        self.known = known
        self.changed.emit()


def _filled(known: Known, votes: Labels, voted_names: tuple[str, ...]) -> Labels:
    """The known classes, with older votes for the rest."""
    if not known.n_unknown:
        return known.codes
    code_of = {name: code for code, name in enumerate(known.names)}
    recoded = np.array([*(code_of.get(name, -1) for name in voted_names), -1], np.int32)
    return np.where(known.painted, known.codes, recoded[votes])
