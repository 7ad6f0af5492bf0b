"""Trial runs of an algorithm on part of the rows, each with a score."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clusterapp.analysis.groups import addends, without_tiny_clusters
from clusterapp.analysis.merit import LOPSIDED, merit, narrowed
from clusterapp.analysis.recipes import completions, tidy
from clusterapp.analysis.scores import adjusted_rand
from clusterapp.analysis.survey import Survey
from clusterapp.arrays import Indices
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import ROWS, Parameters
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.result import Result
from clusterapp.engine.runner import solve
from clusterapp.errors import InputError, ParameterError
from clusterapp.messages import tr

_EVEN_ENOUGH = 0.7


def solve_on_rows(
    algorithm: Algorithm, problem: Problem, parameters: Parameters, rows: Indices
) -> Result:
    """Run on some rows (ascending), with parameters that were meant for all of them.

    Counts of rows shrink in proportion, and a named row gives way to the nearest one present.
    """
    if len(rows) == len(problem.points):
        return solve(algorithm, problem, parameters)
    points, share = as_points(problem.points[rows]), len(rows) / len(problem.points)
    values: dict[str, Any] = {}
    for name, spec in parameters.specs().items():
        value = getattr(parameters, name)
        if spec.unit == ROWS and value is not None:
            values[name] = tidy(spec, value * share, digits=17)
        elif spec.or_row and isinstance(value, int) and value < len(problem.points):
            gaps = points - problem.points[value]
            values[name] = int(addends(gaps, problem.distance.norm).sum(axis=1).argmin())
    if parameters.recorded_changes:
        values["changes"] = ()
    classes = problem.classes and replace(problem.classes, codes=problem.classes.codes[rows])
    part = Problem(points, classes=classes, distance=problem.distance)
    return solve(algorithm, part, replace(parameters, **values))


def capped(parameters: Parameters, most: int) -> Parameters:
    """Parameters with which a run gives up early, once it has more than `most` clusters."""
    values: dict[str, Any] = {"max_clusters": most + getattr(parameters, "start_clusters", 0)}
    lower = values["max_clusters"] < getattr(parameters, "max_clusters", 0)
    return replace(parameters, **values) if lower else parameters


@dataclass(frozen=True)
class Trial:
    parameters: Parameters
    """For all the rows."""
    clusters: float = math.inf
    """Infinite where the run failed, as it does on making too many."""
    score: float = -math.inf
    coarse: bool = False
    """It has fewer real groups than the survey found, or nearly all rows in one."""
    left_out: float = 0.0


class Trials:
    """The best trial at each value of the main parameter, on the rows `rows`.

    Every trial is scored on the survey's sample, which `rows` must include.
    """

    def __init__(
        self,
        algorithm: Algorithm,
        problem: Problem,
        given: Parameters,
        survey: Survey,
        rows: Indices,
        count: int | None = None,
    ) -> None:
        self.algorithm, self.problem, self.given, self.survey = algorithm, problem, given, survey
        self.spec = given.specs()[algorithm.main_parameter]
        self.rows, self.count = rows, count
        self.measures = survey.measures(count)
        self.most = 2 * (count or self.measures.clusters) + 40
        self.tried: dict[float, Trial] = {}
        self._scored = np.searchsorted(rows, survey.rows)
        self._narrow = narrowed(survey.sample, problem.distance.norm)
        self._merits: dict[bytes, tuple[float, bool]] = {}

    def at(self, value: float) -> Trial | None:
        """None where `value` contradicts the given parameters."""
        if value not in self.tried:
            for parameters in completions(
                self.algorithm, self.survey, self.given, value, self.count
            ):
                trial = self._run(parameters, value)
                if value not in self.tried or trial.score > self.tried[value].score + 0.002:
                    self.tried[value] = trial
        return self.tried.get(value)

    def best(self) -> float:
        """The value with the best score; among equals, the first tried."""
        if not self.tried:
            name = self.algorithm.main_parameter
            raise ParameterError(
                name, tr("No {name} suits the other parameters. Leave some out.", name=name)
            )
        return max(self.tried, key=lambda value: self.tried[value].score)

    def _run(self, parameters: Parameters, value: float) -> Trial:
        counted = self.spec.kind == "integer"
        limited = parameters if counted else capped(parameters, self.most)
        try:
            result = solve_on_rows(self.algorithm, self.problem, limited, self.rows)
        except InputError:
            return Trial(parameters)
        labels, clusters = result.labels[self._scored], result.n_clusters
        key = labels.tobytes() + clusters.to_bytes(8)
        if key not in self._merits:
            self._merits[key] = self._score(labels, clusters)
        score, coarse = self._merits[key]
        if counted:
            score -= 0.3 * abs(math.log(max(clusters, 1) / (self.count or value)))
        score -= 0.01 * (not result.converged)
        return Trial(parameters, clusters, score, coarse, float(np.mean(labels < 0)))

    def _score(self, labels: np.ndarray, clusters: int) -> tuple[float, bool]:
        survey, found = self.survey, merit(self._narrow, labels, self.problem.distance.norm)
        lopsided = max(LOPSIDED, self.measures.largest + 0.02) if survey.clear else LOPSIDED
        score = found.score(clusters, survey.distinct, lopsided)
        if survey.clear:
            # Groups with gaps all round are the answer, though a coarser split may score higher.
            groups = without_tiny_clusters(survey.labels(self.count or survey.count))
            score += adjusted_rand(groups, without_tiny_clusters(labels))
        else:
            # Without gaps the silhouette is a poor guide, so favour even splits and few clusters.
            score -= 0.6 * max(found.largest - _EVEN_ENOUGH, 0.0)
            score -= 0.03 * math.log(max(clusters / self.measures.clusters, 1))
        return score, found.groups < self.measures.groups or found.largest > lopsided
