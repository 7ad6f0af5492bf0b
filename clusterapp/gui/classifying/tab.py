"""How well the classes can be told apart: the accuracy of each k, and what is confused."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QPushButton

from clusterapp.analysis.classification import Classifier
from clusterapp.arrays import Indices
from clusterapp.gui.classifying.accuracy import AccuracyCurve
from clusterapp.gui.panels.result_panel import cluster_cell
from clusterapp.gui.parts.cross_table import CrossGrid, Crossing
from clusterapp.gui.parts.result_tab import ResultTab
from clusterapp.gui.parts.widgets import Line, Text, column, row, with_properties
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.project.analyses import CLASSIFICATION
from clusterapp.project.runs import Run


@dataclass(frozen=True, eq=False)
class Confusion:
    classifier: Classifier
    crossing: Crossing
    mistakes: Indices
    warning: str

    @classmethod
    def of(cls, run: Run) -> "Confusion":
        knn = CLASSIFICATION.of(run)
        known = np.flatnonzero(knn.codes >= 0)
        actual, voted = knn.codes[known], knn.predicted[known]
        return cls(knn, Crossing.of(actual, voted, known), known[actual != voted], knn.warning)


class ClassesTab(ResultTab[Confusion]):
    def __init__(self, workspace: Workspace, begin: Callable[[], None]) -> None:
        super().__init__(workspace, tr("Comparing the votes with the classes"))
        self._begin = begin
        self.score = Line(bold=True)
        self.best = with_properties(
            QPushButton(tr("Best k")), toolTip=tr("Let leave-one-out choose k")
        )
        self.curve = AccuracyCurve()
        self.mistakes = QPushButton()
        self.matrix = CrossGrid(workspace, tr("Confusion matrix"))
        self.warning = Text()
        key = Line(tr("Known class down, vote across. Click to select."), muted=True)
        left = column(row((self.score, 1), self.best), (self.curve, 1), spacing=3)
        right = column(row((key, 1), self.mistakes), (self.matrix, 1), spacing=3)
        halves = row((left, 1), (right, 1), spacing=10)
        self.body.setLayout(column((halves, 1), self.warning, margin=4, spacing=3))
        self.curve.chosen.connect(self._set_k)
        self.best.clicked.connect(lambda: self._set_k(None))
        self.mistakes.clicked.connect(self._select_mistakes)

    def refresh(self) -> None:
        if self.workspace.document.is_classifying:
            super().refresh()
        else:
            self._tell(
                tr(
                    "Rows that have a class can vote on the rest. The classes may come from a"
                    " column, from the brush, or from the clusters."
                ),
                tr("Classify by Nearest Neighbours"),
                self._begin,
            )

    def obstacle(self, run: Run) -> str:
        if obstacle := CLASSIFICATION.obstacle(run):
            return obstacle
        if np.isnan(CLASSIFICATION.of(run).accuracy):
            return tr("Only one row has a class, so there is no accuracy to measure.")
        return ""

    def job(self, run: Run) -> Callable[[], Confusion]:
        return partial(Confusion.of, run)

    def present(self, run: Run, value: Confusion) -> None:
        knn, wrong = value.classifier, len(value.mistakes)
        self.score.show_text(
            tr("k = {k:,}: {share:.1%} right by leave-one-out", k=knn.k, share=knn.accuracy)
        )
        self.best.setEnabled(run.settings.parameters.as_dict()["k"] is not None)
        self.curve.show_curve(knn.ks, knn.accuracies, knn.k)
        select = trn("Select {n:,} Mistake", "Select {n:,} Mistakes", wrong)
        self.mistakes.setText(select if wrong else tr("No Mistakes"))
        self.mistakes.setEnabled(wrong > 0)
        named = partial(cluster_cell, run)
        self.matrix.show_crossing(run, value.crossing, named, named, tr("Known class"))
        self.warning.say(value.warning, "warning")

    def show_selection(self, run: Run, value: Confusion) -> None:
        self.matrix.show_selection()

    def _set_k(self, k: int | None) -> None:
        session = self.workspace.session
        if not self.workspace.document.is_classifying:
            return  # The last curve stays on show for a moment after another algorithm is chosen.
        self.workspace.set_parameters({"k": k}, tr("Set k"))
        if not session.live:
            session.ensure_current()

    def _select_mistakes(self) -> None:
        if self.run is not None and self.value is not None:
            self.workspace.select_points(self.run, self.value.mistakes)
