"""Starting values for the parameters that the user left out.

A survey of a sample says roughly what groups there are. The algorithm then runs on that sample
along a ladder of values of its main parameter, and the best is checked on more rows.
"""

from itertools import pairwise

import numpy as np

from clusterapp.analysis.groups import sample_rows
from clusterapp.analysis.recipes import between, completions, most_clusters, tidy
from clusterapp.analysis.survey import Survey
from clusterapp.analysis.trials import Trials
from clusterapp.arrays import Indices
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import DISTANCE, Parameters
from clusterapp.engine.problem import Problem

_CHECK_TIMES = 10
"""The check uses this many times the rows of the sample."""
_FEW_OUTERMOST = 15
_RUNGS = 14
_FRACTIONS = (0.95, 0.85, 0.75, 0.65, 0.55, 0.45, 0.37, 0.3, 0.24, 0.19, 0.15, 0.11, 0.08, 0.055)
_REFINEMENTS = 4
_AS_GOOD = 0.004


def suggest(
    algorithm: Algorithm, problem: Problem, given: Parameters, survey: Survey | None = None
) -> Parameters:
    """`given`, with a value for each of `given.missing`. The same input gives the same values."""
    algorithm.check_distance(problem.distance)
    if not given.missing:
        return given
    if algorithm.suggest is not None:
        return algorithm.suggest(problem, given)
    if "k" in given.missing and (centers := getattr(given, "centers", None)) is not None:
        return suggest(
            algorithm, problem, given.build(given.as_dict() | {"k": len(centers)}), survey
        )
    survey = survey or Survey(problem.points, problem.distance)
    value = getattr(given, algorithm.main_parameter)
    counted = given.specs()[algorithm.main_parameter].kind == "integer"
    trials = Trials(algorithm, problem, given, survey, survey.rows, value if counted else None)
    if value is not None:
        options = completions(algorithm, survey, given, value)
        if len(options) == 1:
            return options[0]
        trials.at(value)
        value = trials.best()
    elif counted:
        value = _best_count(trials)
    else:
        value = best_size(trials)
    # A count of clusters alone means the same on any number of rows.
    alone = counted and given.missing == [algorithm.main_parameter]
    if len(survey.rows) < len(problem.points) and not alone:
        trials, value = _checked(trials, value)
    return trials.tried[value].parameters


def _best_count(trials: Trials) -> float:
    survey = trials.survey
    most = most_clusters(trials.given, survey)
    first = trials.at(min(survey.count, most))
    if not survey.clear or first is None or first.coarse:
        for count in survey.ranking[:3]:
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
            beside = best in (low, high) and abs(finer.score - coarser.score) > _AS_GOOD
            turning = coarser.coarse and not finer.coarse
            if (beside and high > 1.04 * low) or (turning and high > 1.005 * low):
                value = between(trials.spec, low, high)
                if value is not None:
                    trials.at(value)


def _plateau(trials: Trials) -> list[float]:
    """The unbroken run of values that are as good as the best, ascending."""
    values = sorted(trials.tried)
    first = last = values.index(trials.best())
    least = trials.tried[values[first]].score - _AS_GOOD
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
    counted = first.spec.kind == "integer"
    # Many far rows would pass for clusters of their own, which they are not among all the rows.
    rows = _check_rows(first.survey, _FEW_OUTERMOST if counted else None)
    trials = Trials(first.algorithm, first.problem, first.given, first.survey, rows, first.count)
    runners_up = sorted(first.tried, key=lambda each: -first.tried[each].score)[:3]
    for each in (value, *runners_up):
        trials.at(each)
    if counted or first.algorithm.main_parameter not in first.given.missing:
        return trials, trials.best()
    for growth in 1.07 ** np.arange(1, 30):
        trial = trials.at(tidy(trials.spec, value * growth))
        if growth > 1.2 and (trial is None or trial.coarse):
            break
    _refine(trials, _REFINEMENTS // 2)
    return trials, _middle_of_best(trials)


def _check_rows(survey: Survey, outermost: int | None) -> Indices:
    """A larger sample, with the rows that start a run and those that lie farthest out."""
    total, ends = len(survey.points), np.arange(len(survey.rows) // 20)
    if total <= _CHECK_TIMES * len(survey.rows):
        return np.arange(total)
    more = sample_rows(total, (_CHECK_TIMES - 2) * len(survey.rows), seed=1)
    parts = [survey.rows, more, survey.outermost[0][:outermost], ends, total - 1 - ends]
    return np.unique(np.concatenate(parts))
