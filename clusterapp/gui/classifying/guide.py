"""Beside the result: how to get classes while there are none, and then how to read the plot."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QWidget

from clusterapp.gui.classifying.known import KnownClasses
from clusterapp.gui.classifying.sources import usable_clustering
from clusterapp.gui.parts.widgets import Text, column, debounce
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn


class Guide(QWidget):
    def __init__(self, workspace: Workspace, classes: KnownClasses, adopt: QAction) -> None:
        super().__init__()
        self._workspace, self._classes = workspace, classes
        self.words = Text()
        self.paint = QPushButton(tr("Paint Classes"))
        self.adopt = QPushButton()
        self.adopt.clicked.connect(adopt.trigger)
        self.setLayout(column(self.words, self.paint, self.adopt, spacing=4))
        self.hide()
        debounce(self, self._refresh, classes.changed, workspace.session.current_changed)

    def _refresh(self) -> None:
        known, session = self._classes.known, self._workspace.session
        self.setVisible(known is not None and known.n_unknown > 0)
        if known is None:
            return
        run = None if known.names else usable_clustering(session)
        self.paint.setVisible(not known.names)
        self.adopt.setVisible(run is not None)
        if run is not None:
            self.adopt.setText(
                trn(
                    "Use the {n:,} Cluster as Classes",
                    "Use the {n:,} Clusters as Classes",
                    run.result.n_clusters,
                )
            )
        if known.names:
            self.words.say(
                trn(
                    "Hollow or pale: {n:,} row without a class.",
                    "Hollow or pale: {n:,} rows without a class.",
                    known.n_unknown,
                )
            )
        else:
            self.words.say(tr("Choose a column under Data ▸ Classes, on the left, or:"))
