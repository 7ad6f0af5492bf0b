"""The search for an algorithm that makes its own offers of parameters."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from clusterapp.analysis.counts import ranked_counts
from clusterapp.analysis.judge import Judge
from clusterapp.analysis.survey import Survey
from clusterapp.analysis.trials import AS_GOOD, Trial
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.result import Result
from clusterapp.engine.runner import solve_after
from clusterapp.engine.suggestions import Offer
from clusterapp.errors import InputError
from clusterapp.geometry.sampling import landmark_rows

_USUAL_COUNTS = (2, 3, 4, 6, 9)


class SampleAudition:
    """An `Audition` on the judge's sample."""

    def __init__(
        self,
        algorithm: Algorithm,
        problem: Problem,
        judge: Callable[[], Judge],
        survey: Callable[[], Survey],
    ) -> None:
        self._algorithm, self._judge, self._survey = algorithm, judge, survey
        self.rows = len(problem.points)
        self.sample = Problem(
            as_points(problem.points[landmark_rows(problem.points)]), distance=problem.distance
        )
        self.winner: Trial | None = None
        """The trial behind the last answer of `best`."""
        self._last: Result | None = None
        self._error: InputError | None = None

    def counts(self) -> list[int]:
        return list(self._survey().scores)

    def best(self, offers: Iterable[Offer]) -> Offer:
        name = self._algorithm.main_parameter
        trials = [self._best_cut(o) if name in o.missing else self._trial(o) for o in offers]
        best = max(trials, key=lambda trial: trial.score)
        if best.judgement is None and self._error is not None:
            raise self._error
        runs = groupby(trials, key=lambda trial: trial.score >= best.score - AS_GOOD)
        plateau = next(run for run in (list(run) for _, run in runs) if best in run)
        self.winner = plateau[(len(plateau) - 1) // 2]
        winning: Any = self.winner.parameters
        return winning

    def _trial(self, parameters: Any) -> Trial:
        try:
            self._last = solve_after(self._algorithm, self.sample, parameters, self._last)
        except InputError as error:
            self._error = error
            return Trial(parameters)
        return Trial.judged(parameters, self._last, self._last.labels, self._judge())

    def _best_cut(self, offer: Any) -> Trial:
        name, trials = self._algorithm.main_parameter, dict[int, Trial]()
        most = min(self._judge().most, offer.max_clusters)

        def score(count: int) -> float:
            if count not in trials:
                trials[count] = self._trial(replace(offer, **{name: count}))
            return trials[count].score

        if score(min(2, most)) > -np.inf and self._last and self._last.linkage is not None:
            ranked_counts(score, self._last.linkage, _USUAL_COUNTS, most)
        return trials[max(trials, key=score)]
