"""Two searches that end in a change to the window: a number of clusters, and the best axes."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QSpinBox

from clusterapp.analysis.profiles import best_columns
from clusterapp.errors import InputError
from clusterapp.gui.disposal import discard_when_closed
from clusterapp.gui.insight.varying import unpinned
from clusterapp.gui.panels.stage import Stage
from clusterapp.gui.parts.dialogs import complain
from clusterapp.gui.parts.widgets import action, button, debounce, tip
from clusterapp.gui.state.worker import Worker
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.project.runs import Run, Settings, execute_for
from clusterapp.project.summary import short_title
from clusterapp.tables.prepared import Prepared


def _search(prepared: Prepared, stated: Settings, clusters: int) -> tuple[Run, list[str]]:
    """The run, and the labels of any other stated parameters that had to give way."""
    main = stated.algorithm.main_parameter
    settings = unpinned(stated, main)
    try:
        return execute_for(prepared, settings, clusters), []
    except InputError:
        # Restoring a run states all its values, and they suited another number of clusters.
        given = settings.parameters
        held = {
            name: spec.label
            for name, spec in given.specs().items()
            if spec.suggested and name != main and name not in given.missing
        }
        if not held:
            raise
    freed = settings.changed(**dict.fromkeys(held))
    return execute_for(prepared, freed, clusters), list(held.values())


class GiveClusters(QObject):
    def __init__(self, workspace: Workspace, stage: Stage) -> None:
        super().__init__(stage)
        self._workspace, self._stage = workspace, stage
        self.worker = Worker(self, tr("Looking for that many clusters"))
        self.action = action(stage, tr("&Give Me k Clusters…"), self._ask, "Ctrl+Shift+G")
        document = workspace.document
        for signal in (document.data_changed, document.settings_changed):
            # Restoring a late answer would undo what the user has done since.
            signal.connect(self.worker.cancel)
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        document = self._workspace.document
        ready = document.prepared is not None
        self.action.setEnabled(ready and not document.is_classifying)

    def _ask(self) -> None:
        session, prepared = self._workspace.session, self._workspace.document.prepared
        if prepared is None:
            return
        algorithm = session.settings.algorithm
        dialog = QInputDialog(self._stage)
        discard_when_closed(dialog)
        dialog.setWindowTitle(tr("Give Me k Clusters"))
        dialog.setLabelText(
            tr("How many clusters should {algorithm} find?", algorithm=algorithm.title)
        )
        dialog.setOkButtonText(tr("Find"))
        dialog.setIntRange(1, len(prepared.rows))
        dialog.setIntValue(min(max(session.run.result.n_clusters, 2), 20) if session.run else 3)
        for field in dialog.findChildren(QSpinBox):
            field.setAccessibleName(tr("Number of clusters"))
        dialog.intValueSelected.connect(self._find)
        dialog.open()

    def _find(self, clusters: int) -> None:
        document = self._workspace.document
        prepared, stated = document.prepared, document.choices.settings
        if prepared is not None:
            self.worker.start(
                lambda: _search(prepared, stated, clusters), self._found, self._failed
            )

    def _found(self, found: tuple[Run, list[str]]) -> None:
        run, freed = found
        self._workspace.session.restore(run)
        said = [
            trn(
                "{settings} gives {n:,} cluster.",
                "{settings} gives {n:,} clusters.",
                run.result.n_clusters,
                settings=short_title(run.settings),
            )
        ]
        if freed:
            said.append(tr("Also suggested anew: {parameters}.", parameters=", ".join(freed)))
        self._workspace.told.emit(" ".join(said))

    def _failed(self, error: InputError) -> None:
        complain(self._stage, error)


class BestAxes(QObject):
    def __init__(self, workspace: Workspace, stage: Stage) -> None:
        super().__init__(stage)
        self._workspace, self._stage = workspace, stage
        self.worker = Worker(self, tr("Finding the best axes"))
        self.action = action(stage, tr("&Best Axes"), self._find, icon="auto-fix")
        self.action.setToolTip(tip(tr("Plot the two columns that best separate the clusters")))
        self.button = button(self.action, with_text=True)
        stage.top_row.insertWidget(1, self.button)
        workspace.document.data_changed.connect(self.worker.cancel)
        debounce(
            self, self._refresh, workspace.session.current_changed, workspace.document.data_changed
        )
        self._refresh()

    def _refresh(self) -> None:
        run = self._workspace.session.current
        prepared = self._workspace.document.prepared
        many = prepared is not None and len(prepared.space.quantities) > 2
        self.button.setVisible(many)
        self.action.setEnabled(many and run is not None and run.result.n_clusters > 1)

    def _find(self) -> None:
        if (run := self._workspace.session.current) is not None:
            self.worker.start(lambda: best_columns(run.prepared, run.result.labels), self._plot)

    def _plot(self, names: tuple[str, ...]) -> None:
        self._stage.axes.plot(names)
        x, y = names
        self._workspace.told.emit(tr("These clusters stand most apart in {x} and {y}.", x=x, y=y))
