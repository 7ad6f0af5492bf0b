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

_ENTRIES = (
    ("S&weep a Parameter", "Sweep", ""),
    ("&Describe the Clusters", "Profiles", "In words"),
    ("&Judge the Result", "Quality", "Verdict"),
    ("Test &Stability", "Quality", "Stability"),
    ("Compare with &Labels", "Quality", "Agreement"),
    ("Compare &Runs", "Runs", ""),
)


class InsightFeature(Feature):
    def __init__(self, workspace: Workspace, stage: Stage) -> None:
        super().__init__(workspace, stage)
        self._pages: dict[str, Pages] = {}
        self.give_clusters = GiveClusters(workspace, stage)
        self.best_axes = BestAxes(workspace, stage)
        self.recent = RecentRuns(workspace)
        self.tabs = {
            "Profiles": self._profiles,
            "Quality": self._quality,
            "Sweep": self._sweep,
            "Runs": self._runs,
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
            "In words": profiles.Sentences,
            "Heat map": profiles.HeatMap,
            "Examples": examples.ExampleRows,
            "Make-up": categories.Makeup,
            "Distances": profiles.Distances,
            "Variance": profiles.Variance,
        }
        return self._pages.setdefault("Profiles", Pages(self.workspace, "Profile views", views))

    def _quality(self) -> QWidget:
        from clusterapp.gui.insight import categories, quality

        views: Views = {
            "Verdict": quality.VerdictView,
            "Stability": quality.StabilityView,
            "Agreement": categories.Agreement,
        }
        return self._pages.setdefault("Quality", Pages(self.workspace, "Quality views", views))

    def _sweep(self) -> QWidget:
        from clusterapp.gui.insight.sweep_tab import SweepTab

        return SweepTab(self.workspace)

    def _runs(self) -> QWidget:
        from clusterapp.gui.insight.runs_tab import RunsTab

        return RunsTab(self.workspace)
