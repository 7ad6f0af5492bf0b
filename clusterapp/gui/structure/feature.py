"""What this package adds to the window."""

from PySide6.QtWidgets import QWidget

from clusterapp import algorithms
from clusterapp.gui.feature import Feature
from clusterapp.gui.panels.stage import Stage
from clusterapp.gui.parts.widgets import action
from clusterapp.gui.state.workspace import Workspace
from clusterapp.gui.structure.runners_up import RunnersUp
from clusterapp.messages import term, tr

_TREE, _DENSITY = term("Tree"), term("Density")


class StructureFeature(Feature):
    def __init__(self, workspace: Workspace, stage: Stage) -> None:
        super().__init__(workspace, stage)
        self.runners_up = RunnersUp(workspace, stage.axes)
        self.tabs = {_TREE: self._tree, _DENSITY: self._density}
        self.commands = [
            action(stage, tr("Choose the Algorit&hm"), self._choose),
        ]
        self.beside_result = [self.runners_up]

    def _choose(self) -> None:
        self.workspace.document.set_algorithm(algorithms.AUTO)
        self.workspace.session.ensure_current()

    def _tree(self) -> QWidget:
        from clusterapp.gui.structure.tree_tab import TreeTab

        return TreeTab(self.workspace)

    def _density(self) -> QWidget:
        from clusterapp.gui.structure.density_tab import DensityTab

        return DensityTab(self.workspace)
