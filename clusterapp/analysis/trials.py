"""Trial runs of an algorithm on part of the rows, each with a score."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clusterapp.analysis.groups import addends
from clusterapp.analysis.judge import LOPSIDED, Judge, Judgement
from clusterapp.analysis.recipes import tidy
from clusterapp.analysis.survey import Survey
from clusterapp.arrays import Indices, Labels
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import ROWS, Parameters
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.result import Result
from clusterapp.engine.runner import solve
from clusterapp.errors import InputError, ParameterError
from clusterapp.messages import tr

AS_GOOD = 0.004
"""Scores that differ by less are equal."""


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


@dataclass(frozen=True, eq=False)
class Trial:
    parameters: Parameters
    clusters: float = math.inf
    """Infinite where the run failed, as it does on making too many."""
    score: float = -math.inf
    labels: Labels | None = None
    """Of the judge's sample."""
    judgement: Judgement | None = None

    @classmethod
    def judged(
        cls, parameters: Parameters, result: Result, labels: Labels, judge: Judge
    ) -> "Trial":
        judgement = judge(labels)
        score = judgement.score - 0.01 * (not result.converged)
        return cls(parameters, result.n_clusters, score, labels, judgement)

    @property
    def left_out(self) -> float:
        return 0.0 if self.labels is None else float(np.mean(self.labels < 0))


class Trials:
    """The best trial at each value of the main parameter, on the rows `rows`.

    Every trial is scored on the judge's sample, which `rows` must include.
    """

    def __init__(
        self,
        algorithm: Algorithm,
        problem: Problem,
        given: Parameters,
        survey: Survey,
        rows: Indices,
        offers: Callable[[float], list[Parameters]],
        count: int | None = None,
    ) -> None:
        """`offers` completes the parameters, with the main one at a value, in a few ways."""
        self.algorithm, self.problem, self.given, self.survey = algorithm, problem, given, survey
        self.spec = given.specs()[algorithm.main_parameter]
        self.rows, self.offers, self.count = rows, offers, count
        self.measures = survey.measures(count)
        self.most = 2 * (count or self.measures.clusters) + 40
        self.tried: dict[float, Trial] = {}
        self._scored = np.searchsorted(rows, survey.judge.rows)

    def on_rows(self, rows: Indices) -> "Trials":
        task = self.algorithm, self.problem, self.given, self.survey
        return Trials(*task, rows, self.offers, self.count)

    def at(self, value: float) -> Trial | None:
        """None where `value` contradicts the given parameters."""
        if value not in self.tried:
            for parameters in self.offers(value):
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

    def is_coarse(self, trial: Trial) -> bool:
        """It has fewer real groups than the survey found, or nearly all rows in one."""
        found, lopsided = trial.judgement, max(LOPSIDED, self.measures.largest + 0.02)
        if found is None:
            return False
        return len(found.sizes) < self.measures.groups or found.largest > lopsided

    def _run(self, parameters: Parameters, value: float) -> Trial:
        limited = parameters if self.spec.is_count else capped(parameters, self.most)
        try:
            result = solve_on_rows(self.algorithm, self.problem, limited, self.rows)
        except InputError:
            return Trial(parameters)
        trial = Trial.judged(parameters, result, result.labels[self._scored], self.survey.judge)
        if self.spec.is_count:
            # A count that the user asked for outweighs better groups at another.
            miss = (10 if self.count else 0.3) * abs(
                math.log(max(trial.clusters, 1) / (self.count or value))
            )
        else:  # Outliers that are not in the judge's sample may have made clusters too.
            miss = 0.03 * math.log(max(trial.clusters / self.measures.clusters, 1))
        return replace(trial, score=trial.score - miss)
