"""Whether to trust the result: the verdict, the scores behind it, and stability."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea

from clusterapp.analysis.scores import Scores, Silhouette
from clusterapp.analysis.stability import Stability
from clusterapp.analysis.verdict import Verdict
from clusterapp.gui.insight.cluster_view import ClusterView, figure
from clusterapp.gui.insight.silhouette_plot import SilhouettePlot
from clusterapp.gui.parts.grid import Cell
from clusterapp.gui.parts.pick_grid import Bar, selected_points
from clusterapp.gui.parts.result_tab import ResultTab
from clusterapp.gui.parts.theme import Tone
from clusterapp.gui.parts.widgets import STRETCH, Line, Text, column, panel, row
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr, trn
from clusterapp.project.analyses import SCORE_READINGS, SCORES, STABILITY, VERDICT
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_color

_TONES: dict[str, Tone] = {"clear": "good", "weak": "warning", "none": "bad"}

_Quality = tuple[Verdict, Scores]


def _basis(summary: Silhouette) -> str:
    rows = len(summary.rows)
    if summary.sampled:
        return trn(
            "Estimated from a sample of {n:,} row.", "Estimated from a sample of {n:,} rows.", rows
        )
    return trn("Exact, over {n:,} row.", "Exact, over {n:,} rows.", rows)


class VerdictView(ResultTab[_Quality]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Judging the clusters"))
        self.headline, self.reason = Text(bold=True, size=1.3), Text()
        self.advice = Text(muted=True)
        self.scores = {score.title: Text(bold=True, wrap=False) for score in SCORE_READINGS}
        listed = QGridLayout()
        listed.setHorizontalSpacing(12)
        listed.setVerticalSpacing(2)
        listed.setColumnStretch(2, 1)
        for line, score in enumerate(SCORE_READINGS):
            name = Text(score.title, wrap=False)
            parts = name, self.scores[score.title], Line(score.reading, muted=True)
            for place, part in enumerate(parts):
                listed.addWidget(part, line, place)
        words = QScrollArea(widgetResizable=True)
        words.setAccessibleName(tr("Verdict"))
        words.setFrameShape(QFrame.Shape.NoFrame)
        said = self.headline, self.reason, self.advice
        words.setWidget(panel(column(*said, STRETCH, listed, margin=4)))
        self.plot, self.basis = SilhouettePlot(workspace), Line(muted=True)
        self.body.setLayout(row((words, 4), (column((self.plot, 1), self.basis, spacing=3), 5)))

    def job(self, run: Run) -> Callable[[], _Quality]:
        return lambda: (VERDICT.of(run), SCORES.of(run))

    def present(self, run: Run, value: _Quality) -> None:
        verdict, scores = value
        summary = scores.silhouette
        self.headline.say(verdict.headline, _TONES.get(verdict.level))
        self.reason.say(verdict.reason)
        if run.result.model.names:
            self.advice.say(tr("The classes are judged here as if they were clusters."))
        else:
            self.advice.say(verdict.advice)
        for score in SCORE_READINGS:
            sign = "≈ " if score.key == "silhouette" and summary.sampled else ""
            self.scores[score.title].say(sign + figure(score.value(scores), score.form))
        for part in (self.plot, self.basis):
            part.setVisible(len(summary.rows) > 0)
        self.basis.show_text(" ".join([_basis(summary), tr("The dashed line is the mean.")]))

    def show_selection(self, run: Run, value: _Quality) -> None:
        selected = selected_points(self.workspace.document, run)
        self.plot.show_silhouette(run, value[1].silhouette, selected)


class StabilityView(ClusterView[Stability]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Clustering resamples"), tr("Stability of each cluster"))

    def obstacle(self, run: Run) -> str:
        return STABILITY.obstacle(run) or super().obstacle(run)

    def job(self, run: Run) -> Callable[[], Stability]:
        return lambda: STABILITY.of(run)

    def present(self, run: Run, value: Stability) -> None:
        def cell(cluster: int, place: int) -> Cell:
            if place:
                return Cell(value.word(cluster))
            overlap = value.jaccard[cluster]
            share = overlap if overlap > 0 else 0
            return Bar(figure(overlap), share=share, color=cluster_color(run, cluster))

        tooltip = tr("The mean Jaccard overlap of the cluster with its best match in each resample")
        self.list_clusters(
            run, [Cell(tr("Overlap when clustered again"), None, tooltip), tr("Reading")], cell
        )
        self.grid.setColumnWidth(2, 360)
        self.grid.setColumnWidth(3, 110)
        self.remark.show_text(value.text)
