"""What a group of related views adds to the window."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from clusterapp.gui.canvas.tools import Tool
from clusterapp.gui.panels.stage import Stage
from clusterapp.gui.state.workspace import Workspace


class Feature(QObject):
    """A subclass fills the collections in its constructor, and the window places them."""

    tab_wanted = Signal(str)
    """Asks the window to open the tab with this title."""

    def __init__(self, workspace: Workspace, stage: Stage) -> None:
        super().__init__(stage)
        self.workspace, self.stage = workspace, stage
        self.tabs: dict[str, Callable[[], QWidget]] = {}
        """Builders of the tabs under the canvas, by title, which is a `term`."""
        self.commands: list[QAction] = []
        """For the Analyse menu."""
        self.tools: list[Tool] = []
        self.beside_result: list[QWidget] = []
        """Small panels for the result's column."""
