"""What this package adds to the window."""

from PySide6.QtWidgets import QWidget

from clusterapp import algorithms
from clusterapp.gui.classifying.brush import Brush
from clusterapp.gui.classifying.guide import Guide
from clusterapp.gui.classifying.known import KnownClasses
from clusterapp.gui.classifying.probe import Probe
from clusterapp.gui.classifying.regions import Regions
from clusterapp.gui.classifying.sources import (
    adopt_clusters,
    obvious_class_column,
    set_class_column,
    usable_clustering,
)
from clusterapp.gui.feature import Feature
from clusterapp.gui.panels.stage import Stage
from clusterapp.gui.parts.widgets import action
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import term, tr


class ClassifyingFeature(Feature):
    def __init__(self, workspace: Workspace, stage: Stage) -> None:
        super().__init__(workspace, stage)
        document, session = workspace.document, workspace.session
        self._was_classifying = False
        document.settings_changed.connect(self._pick_class_column)
        self.classes = KnownClasses(self, workspace)
        self.classes.changed.connect(stage.redraw)
        stage.scene_changers.append(self.classes.show_classes)
        if describe := stage.canvas.describe:
            stage.canvas.describe = lambda scene, at: describe(self.classes.for_tooltip(scene), at)
        self.regions = Regions(workspace, stage)
        self.probe = Probe(workspace, stage)
        self.brush = Brush(workspace, self.classes, stage.toolbox)
        stage.top_row.insertWidget(1, self.brush)
        self.tools = [self.brush.tool, self.probe.tool]

        self._adopt = action(stage, tr("&Use Clusters as Classes"), self._adopt_clusters)
        self._give = action(stage, tr("&Paint the Selected Rows"), self._paint_selection, "Shift+B")
        self._inspect = action(
            stage, tr("Pr&obe the Selected Row"), self._probe_selection, "Shift+P"
        )
        self._remove = action(stage, tr("Remo&ve the Probe"), self.probe.remove, "Ctrl+Shift+P")
        self._shade = action(
            stage, tr("Decisio&n Regions"), self.regions.set_wanted, checkable=True
        )
        self._shade.setChecked(True)
        self.commands = [self._adopt, self._give, self._inspect, self._remove, self._shade]

        self.guide = Guide(workspace, self.classes, self._adopt)
        self.guide.paint.clicked.connect(self._take_brush)
        self.beside_result = [self.guide]
        self.tabs = {term("Classes"): self._tab}
        signals = session.current_changed, document.settings_changed, stage.points_changed
        for signal in (*signals, self.probe.moved):
            signal.connect(self._enable)
        self._enable()

    def _tab(self) -> QWidget:
        from clusterapp.gui.classifying.tab import ClassesTab

        return ClassesTab(self.workspace, self._begin)

    def _begin(self) -> None:
        self.stage.canvas.setFocus()
        self.workspace.document.set_algorithm(algorithms.CLASSIFYING[0])

    def _take_brush(self) -> None:
        self.stage.canvas.setFocus()
        self.stage.toolbox.choose(self.brush.tool)

    def _enable(self) -> None:
        document = self.workspace.document
        classifying, selected = document.is_classifying, len(document.selection)
        self._adopt.setEnabled(usable_clustering(self.workspace.session) is not None)
        self._give.setEnabled(classifying and selected > 0)
        self._inspect.setEnabled(classifying and selected == 1)
        self._remove.setEnabled(classifying and self.probe.placed)
        self._shade.setEnabled(classifying and self.stage.axes.cloud.plane.is_whole)

    def _pick_class_column(self) -> None:
        """Only as the user chooses k-NN, and within that step of the history."""
        document = self.workspace.document
        was, self._was_classifying = self._was_classifying, document.is_classifying
        chosen = document.preparation
        if was or not (self._was_classifying and document.in_gesture) or chosen.target is not None:
            return
        if name := obvious_class_column(document.table, chosen.columns):
            set_class_column(document, name)
            self.workspace.told.emit(tr("The classes are those of the column {name}.", name=name))

    def _adopt_clusters(self) -> None:
        session = self.workspace.session
        if run := usable_clustering(session):
            self.stage.canvas.setFocus()
            name = adopt_clusters(session.document, run)
            self.workspace.told.emit(
                tr("The clusters are now the classes, in the new column {name}.", name=name)
            )
            session.request_run()

    def _paint_selection(self) -> None:
        # Choose the brush first, so that the class it paints is visible.
        self._take_brush()
        self.brush.paint_selection()

    def _probe_selection(self) -> None:
        self.probe.put(int(self.workspace.document.selection[0]))
