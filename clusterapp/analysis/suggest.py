"""Starting values for the parameters that the user left out.

A survey of a sample says roughly what groups there are. The algorithm then runs on that sample
along a ladder of values of its main parameter, and the best is checked on more rows.
"""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from clusterapp.analysis.audition import SampleAudition
from clusterapp.analysis.judge import Judge
from clusterapp.analysis.recipes import between, completions, most_clusters, tidy
from clusterapp.analysis.survey import Survey
from clusterapp.analysis.trials import AS_GOOD, Trial, Trials
from clusterapp.arrays import Indices
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import DISTANCE, ROWS, Parameters
from clusterapp.engine.problem import Problem
from clusterapp.geometry.sampling import sample_rows

_CHECK_CELLS, _CHECK_ROWS = 2_000_000, (3_000, 20_000)
_FEW_OUTERMOST = 15
_RUNGS = 14
_FRACTIONS = (0.95, 0.85, 0.75, 0.65, 0.55, 0.45, 0.37, 0.3, 0.24, 0.19, 0.15, 0.11, 0.08, 0.055)
_REFINEMENTS = 4


def suggest(algorithm: Algorithm, problem: Problem, given: Parameters) -> Parameters:
    """`given`, with a value for each of `given.missing`. The same input gives the same values."""
    return Suggester(problem).suggest(algorithm, given)[0]


class Suggester:
    """Keeps what the searches on one problem share."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._known: dict[str, tuple[Parameters, Trial | None]] = {}

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.problem.points, self.problem.distance.norm)

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.problem.points, self.problem.distance, self.judge)

    def suggest(self, algorithm: Algorithm, given: Parameters) -> tuple[Parameters, Trial | None]:
        """The complete parameters, and the trial that chose them if there was a choice."""
        if (key := repr(given)) not in self._known:
            self._known[key] = self._search(algorithm, given)
        return self._known[key]

    def _search(self, algorithm: Algorithm, given: Parameters) -> tuple[Parameters, Trial | None]:
        algorithm.check_distance(self.problem.distance)
        if not given.missing:
            return given, None
        if algorithm.suggest is not None:
            audition = SampleAudition(
                algorithm, self.problem, lambda: self.judge, lambda: self.survey
            )
            return algorithm.suggest(audition, given), audition.winner
        survey, value = self.survey, getattr(given, algorithm.main_parameter)
        counted = given.specs()[algorithm.main_parameter].is_count
        trials = self.trials(algorithm, given, value if counted else None)
        if value is not None:
            if len(options := trials.offers(value)) == 1:
                return options[0], None
            trials.at(value)
            value = trials.best()
        else:
            value = _best_count(trials) if counted else best_size(trials)
        # A count of clusters alone means the same on any number of rows.
        alone = counted and given.missing == [algorithm.main_parameter]
        if len(survey.rows) < len(survey.points) and not alone:
            trials, value = _checked(trials, value)
        return trials.tried[value].parameters, trials.tried[value]

    def trials(self, algorithm: Algorithm, given: Parameters, count: int | None) -> Trials:
        def offers(value: float) -> list[Parameters]:
            if algorithm.suggest is None:
                return completions(algorithm, self.survey, given, value, count)
            return [self.suggest(algorithm, replace(given, **{algorithm.main_parameter: value}))[0]]

        return Trials(algorithm, self.problem, given, self.survey, self.survey.rows, offers, count)


def _best_count(trials: Trials) -> float:
    survey = trials.survey
    most = most_clusters(trials.given, survey)
    first = trials.at(min(survey.count, most))
    if first is None or first.score < survey.scores[survey.count] - AS_GOOD or first.score < 1:
        for count in list(survey.scores)[:3]:
            trials.at(min(count, most))
        for _ in range(_REFINEMENTS):
            best = trials.best()
            for value in (best - 1, best + 1):
                if 2 <= value <= most:
                    trials.at(value)
    return trials.best()


def best_size(trials: Trials) -> float:
    """The best value of a parameter, such as a radius, that gives fewer clusters as it grows."""
    too_many = min(trials.most, 3 * trials.measures.clusters + 20)
    for value in _ladder(trials):
        trial = trials.at(value)
        if trial is not None and (trial.clusters > too_many or trial.left_out > 0.6):
            break
    _refine(trials, _REFINEMENTS)
    return _middle_of_best(trials)


def _ladder(trials: Trials) -> list[float]:
    """Descending values, from about one cluster to many."""
    spec, measures = trials.spec, trials.measures
    if spec.unit == DISTANCE:
        top = max(4 * measures.radius, 1.5 * measures.loneliest)
        rungs = np.geomspace(top, min(measures.radius / 2, measures.nearest / 4), _RUNGS).tolist()
        # A length that the user gave may bound this one, and lie far from the data's own.
        specs = trials.given.specs().items()
        lengths = [getattr(trials.given, name) for name, each in specs if each.unit == DISTANCE]
        rungs += [length * times for length in lengths if length for times in (1.1, 1.5, 2)]
    elif spec.unit == ROWS:
        rungs = np.geomspace(measures.rows / 2, 2, 2 * _RUNGS).tolist()
    else:
        top = spec.maximum if np.isfinite(spec.maximum) else 100.0
        rungs = [top * rung for rung in (*_FRACTIONS, *np.geomspace(0.035, 1e-7, 20).tolist())]
    return sorted({tidy(spec, rung) for rung in rungs}, reverse=True)


def _refine(trials: Trials, rounds: int) -> None:
    """Try values beside the best, and where the result turns from too coarse to fine."""
    for _ in range(rounds):
        best = trials.best()
        for low, high in pairwise(sorted(trials.tried)):
            finer, coarser = trials.tried[low], trials.tried[high]
            beside = best in (low, high) and abs(finer.score - coarser.score) > AS_GOOD
            turning = trials.is_coarse(coarser) and not trials.is_coarse(finer)
            if (beside and high > 1.04 * low) or (turning and high > 1.005 * low):
                value = between(trials.spec, low, high)
                if value is not None:
                    trials.at(value)


def _plateau(trials: Trials) -> list[float]:
    """The unbroken run of values that are as good as the best, ascending."""
    values = sorted(trials.tried)
    first = last = values.index(trials.best())
    least = trials.tried[values[first]].score - AS_GOOD
    while first > 0 and trials.tried[values[first - 1]].score >= least:
        first -= 1
    while last + 1 < len(values) and trials.tried[values[last + 1]].score >= least:
        last += 1
    return values[first : last + 1]


def _middle_of_best(trials: Trials) -> float:
    """The middle of the plateau, which is least sensitive to small changes in the data."""
    values = _plateau(trials)
    middle = np.sqrt(values[0]) * np.sqrt(values[-1])
    return min(values, key=lambda value: abs(value - middle))


def _checked(first: Trials, value: float) -> tuple[Trials, float]:
    """Search again around `value` on more rows, where longer tails may make more clusters."""
    counted = first.spec.is_count
    # Many far rows would pass for clusters of their own, which they are not among all the rows.
    rows = _check_rows(first.survey, _FEW_OUTERMOST if counted else None)
    trials = first.on_rows(rows)
    runners_up = sorted(first.tried, key=lambda each: -first.tried[each].score)[:3]
    for each in (value, *runners_up):
        trials.at(each)
    if counted or first.algorithm.main_parameter not in first.given.missing:
        return trials, trials.best()
    for growth in 1.07 ** np.arange(1, 30):
        trial = trials.at(tidy(trials.spec, value * growth))
        if growth > 1.2 and (trial is None or trials.is_coarse(trial)):
            break
    _refine(trials, _REFINEMENTS // 2)
    return trials, _middle_of_best(trials)


def _check_rows(survey: Survey, outermost: int | None) -> Indices:
    """A larger sample, with the rows that start a run and those that lie farthest out."""
    (total, columns), (least, most) = survey.points.shape, _CHECK_ROWS
    size = min(max(_CHECK_CELLS // columns, least), most)
    if total <= size:
        return np.arange(total)
    more, ends = (
        sample_rows(total, max(size - len(survey.rows), least), seed=1),
        np.arange(size // 200),
    )
    parts = [survey.rows, more, survey.outermost[0][:outermost], ends, total - 1 - ends]
    return np.unique(np.concatenate(parts))
