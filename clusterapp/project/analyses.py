"""What can be found out about a run. Each says which runs it applies to, and gives one value that
the window, the command line and the report all show."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from clusterapp.analysis.anomalies import Anomalies, Spreads
from clusterapp.analysis.classification import Classifier
from clusterapp.analysis.profiles import CenterDistances, center_distances, table_profiles
from clusterapp.analysis.scores import Scores
from clusterapp.analysis.stability import stability
from clusterapp.analysis.verdict import verdict
from clusterapp.engine.models.neighbours import Neighbours
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.project.runs import Run, problem_of

Value = TypeVar("Value")


@dataclass(frozen=True)
class Analysis(Generic[Value]):
    compute: Callable[[Run], Value]
    obstacle: Callable[[Run], str] = lambda run: ""
    """Why it does not apply to a run; empty if it does."""

    def applies_to(self, run: Run) -> bool:
        return not self.obstacle(run)

    def of(self, run: Run) -> Value:
        if obstacle := self.obstacle(run):
            raise InputError(obstacle)
        return self.compute(run)


@dataclass(frozen=True)
class ScoreReading:
    """How one of the `Scores` is named, read and written."""

    key: str
    """Its name in JSON."""
    title: str
    reading: str
    value: Callable[[Scores], float]
    form: str = "z.2f"
    """Its number format in the window and the report."""
    terminal_form: str = "z.3f"


SCORE_READINGS = (
    ScoreReading(
        "silhouette",
        tr("Silhouette"),
        tr("higher is better, up to 1"),
        lambda scores: scores.silhouette.mean,
    ),
    ScoreReading(
        "calinski_harabasz",
        tr("Calinski–Harabasz"),
        tr("higher is better"),
        lambda scores: scores.calinski_harabasz,
        form=",.1f",
        terminal_form=".1f",
    ),
    ScoreReading(
        "davies_bouldin",
        tr("Davies–Bouldin"),
        tr("lower is better"),
        lambda scores: scores.davies_bouldin,
    ),
)


def _why_no_stability(run: Run) -> str:
    # Resampling runs the algorithm again, so it decides, even where the run's model was lost.
    if run.settings.algorithm.supervised:
        return tr("Classes are given, not found, so they have no stability. See their accuracy.")
    return ""


def _why_no_classification(run: Run) -> str:
    if isinstance(run.result.model, Neighbours):
        return ""
    return tr("This run has no rows of known class to vote.")


def _why_no_distances(run: Run) -> str:
    if run.result.n_clusters < 2:
        return tr("Distances need at least two clusters.")
    return ""


def _distances(run: Run) -> CenterDistances:
    """Between the centres or, where the model has none, between the means."""
    result = run.result
    return center_distances(
        result.means if result.centers is None else result.centers, result.sizes, result.distance
    )


def anomalies_of(run: Run, fence: float) -> Anomalies:
    """Wild values count in full here, though they did not in the clustering."""
    return Spreads.of(run.prepared.points, run.result).score(run.prepared.uncapped, fence)


VERDICT = Analysis(
    lambda run: verdict(run.prepared.points, run.result.labels, run.result.distance.norm)
)
SCORES = Analysis(
    lambda run: Scores.of(run.prepared.points, run.result.labels, run.result.distance.norm)
)
PROFILES = Analysis(lambda run: table_profiles(run.prepared, run.result.labels))
STABILITY = Analysis(
    lambda run: stability(run.settings.algorithm, problem_of(run.prepared), run.result),
    _why_no_stability,
)
DISTANCES = Analysis(_distances, _why_no_distances)
CLASSIFICATION = Analysis(lambda run: Classifier.of(run.result), _why_no_classification)
