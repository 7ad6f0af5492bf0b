"""What this package adds to the window."""

from functools import partial

from PySide6.QtWidgets import QWidget

from clusterapp.gui.feature import Feature
from clusterapp.gui.insight.commands import BestAxes, GiveClusters
from clusterapp.gui.insight.history import RecentRuns
from clusterapp.gui.insight.pages import Pages, Views
from clusterapp.gui.panels.stage import Stage
from clusterapp.gui.parts.widgets import action
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import term, tr

_PROFILES, _QUALITY, _SWEEP, _RUNS = term("Profiles"), term("Quality"), term("Sweep"), term("Runs")
_IN_WORDS, _VERDICT = term("In words"), term("Verdict")
_STABILITY, _AGREEMENT = term("Stability"), term("Agreement")
_ENTRIES = (
    (tr("S&weep a Parameter"), _SWEEP, ""),
    (tr("&Describe the Clusters"), _PROFILES, _IN_WORDS),
    (tr("&Judge the Result"), _QUALITY, _VERDICT),
    (tr("Test &Stability"), _QUALITY, _STABILITY),
    (tr("Compare with &Labels"), _QUALITY, _AGREEMENT),
    (tr("Compare &Runs"), _RUNS, ""),
)
"""Each command, with the tab and the view that it opens."""


class InsightFeature(Feature):
    def __init__(self, workspace: Workspace, stage: Stage) -> None:
        super().__init__(workspace, stage)
        self._pages: dict[str, Pages] = {}
        self.give_clusters = GiveClusters(workspace, stage)
        self.best_axes = BestAxes(workspace, stage)
        self.recent = RecentRuns(workspace)
        self.tabs = {
            _PROFILES: self._profiles,
            _QUALITY: self._quality,
            _SWEEP: self._sweep,
            _RUNS: self._runs,
        }
        self.commands = [
            self.give_clusters.action,
            *(action(stage, text, partial(self._open, *place)) for text, *place in _ENTRIES),
            self.best_axes.action,
        ]
        self.beside_result = [self.recent]

    def _open(self, tab: str, page: str) -> None:
        self.tab_wanted.emit(tab)
        if page:
            self._pages[tab].open(page)

    def _profiles(self) -> QWidget:
        from clusterapp.gui.insight import categories, examples, profiles

        views: Views = {
            _IN_WORDS: profiles.Sentences,
            term("Heat map"): profiles.HeatMap,
            term("Examples"): examples.ExampleRows,
            term("Make-up"): categories.Makeup,
            term("Distances"): profiles.Distances,
            term("Variance"): profiles.Variance,
        }
        return self._pages.setdefault(_PROFILES, Pages(self.workspace, tr("Profile views"), views))

    def _quality(self) -> QWidget:
        from clusterapp.gui.insight import categories, quality

        views: Views = {
            _VERDICT: quality.VerdictView,
            _STABILITY: quality.StabilityView,
            _AGREEMENT: categories.Agreement,
        }
        return self._pages.setdefault(_QUALITY, Pages(self.workspace, tr("Quality views"), views))

    def _sweep(self) -> QWidget:
        from clusterapp.gui.insight.sweep_tab import SweepTab

        return SweepTab(self.workspace)

    def _runs(self) -> QWidget:
        from clusterapp.gui.insight.runs_tab import RunsTab

        return RunsTab(self.workspace)
