"""Finds the value of an algorithm's main parameter that gives a wanted number of clusters."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from clusterapp.activity import report
from clusterapp.analysis.recipes import between, tidy
from clusterapp.analysis.suggest import Suggester, best_size
from clusterapp.analysis.trials import Trials, capped
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import Parameters, Spec
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Result
from clusterapp.engine.runner import solve_after
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn

_RUNS = (24, 250)
_RUN_CELLS = 10_000_000
"""The search reads about this many cells, within the least and the most `_RUNS`."""
_DIGITS = 8

Counts = dict[float, float]
"""The number of clusters at each value tried: infinite for too many, NaN for a bad value."""


@dataclass(frozen=True, eq=False)
class CountSearch:
    parameters: Parameters | None
    """Complete; None if the search found nothing."""
    result: Result | None
    """The run on all the rows that proves it."""
    message: str


def find_clusters(algorithm: Algorithm, problem: Problem, given: Parameters, k: int) -> CountSearch:
    """Vary the main parameter, whatever `given` says of it, until there are exactly `k` clusters.

    The other given parameters are held, and those left out follow the main one.
    """
    if algorithm.supervised:
        raise InputError(tr("{title} takes its groups from a class column.", title=algorithm.title))
    algorithm.check_distance(problem.distance)
    if k != int(k) or k < 1:
        raise InputError(
            tr("The number of clusters must be a whole number from 1, not {k}.", k=str(k))
        )
    k, rows, name = int(k), len(problem.points), algorithm.main_parameter
    if k > rows:
        message = trn(
            "{n:,} row cannot make {clusters}.",
            "{n:,} rows cannot make {clusters}.",
            rows,
            clusters=trn("{n:,} cluster", "{n:,} clusters", k),
        )
        return CountSearch(None, None, message)
    spec = given.specs()[name]
    given = replace(given, **{name: None}) if spec.suggested else given
    trials = Suggester(problem).trials(algorithm, given, k)
    budget = min(max(_RUN_CELLS // problem.points.size, _RUNS[0]), _RUNS[1])
    counts: Counts = {}
    result: Result | None = None
    symbol = spec.symbol or name
    if spec.is_count:
        values = _counts_around(spec, k)
    else:
        values = _candidate_values(spec, k, counts, _likely_values(trials, k))
    for value in values:
        report(
            len(counts) / budget, tr("Trying {symbol} = {value}", symbol=symbol, value=str(value))
        )
        counts[value] = math.nan
        for parameters in trials.offers(value):
            try:
                result = solve_after(algorithm, problem, capped(parameters, trials.most), result)
            except InputError:
                counts[value] = math.inf
                continue
            if result.n_clusters == k:
                message = trn(
                    "{setting} gives {n:,} cluster.",
                    "{setting} gives {n:,} clusters.",
                    k,
                    setting=_setting(symbol, value),
                )
                return CountSearch(parameters, replace(result, parameters=parameters), message)
            counts[value] = result.n_clusters
        if len(counts) >= budget:
            break
    return CountSearch(None, None, _nearest_misses(symbol, k, counts))


def _counts_around(spec: Spec, k: int) -> Iterator[float]:
    near = sorted(range(max(1, k - 3), k + 7), key=lambda value: abs(value - k))
    return iter(dict.fromkeys(tidy(spec, value) for value in near))


def _likely_values(trials: Trials, k: int) -> list[float]:
    """Values that give `k` clusters on the sample, the best first; or else the nearest miss."""
    best_size(trials)
    tried = trials.tried
    counts: Counts = {value: trial.clusters for value, trial in tried.items()}
    for _, value in zip(range(12), _candidate_values(trials.spec, k, counts, []), strict=False):
        trial = trials.at(value)
        counts[value] = math.nan if trial is None else trial.clusters
    ranked = sorted(tried, key=lambda value: (abs(tried[value].clusters - k), -tried[value].score))
    return [value for value in ranked[:3] if tried[value].clusters == k] or ranked[:1]


def _candidate_values(spec: Spec, k: int, counts: Counts, first: list[float]) -> Iterator[float]:
    """Values to try. The caller enters each one's count in `counts` before asking for another."""
    yield from first
    yield from _outward(spec, counts, min, 1 / 1.1, lambda: any(c >= k for c in counts.values()))
    yield from _outward(spec, counts, max, 1.1, lambda: any(c <= k for c in counts.values()))
    # The count is not monotone, so gaps between near misses are worth a look too, as are both ends.
    for widened in range(1000):
        offers = [
            (math.log(high / low) * _priority(counts[low] - k, counts[high] - k), middle)
            for low, high in pairwise(sorted(counts))
            if low > 0 and (middle := between(spec, low, high, _DIGITS)) is not None
        ]
        for end, step in ((min(counts), 1 / 1.1), (max(counts), 1.1)):
            if (beyond := tidy(spec, end * step, 3)) not in counts:
                miss = counts[end] - k
                offers.append((0.1 * _priority(miss, miss) / (1 + widened / 10), beyond))
        priority, value = max(offers, default=(0.0, 0.0))
        if priority <= 0:
            return
        yield value


def _outward(
    spec: Spec, counts: Counts, end: Callable[..., float], step: float, done: Callable[[], bool]
) -> Iterator[float]:
    """Ever longer steps beyond one end of the values tried, until `done`."""
    for _ in range(10):
        value = tidy(spec, end(counts) * step, 3)
        if done() or value in counts or not 0 < value < math.inf:
            return
        yield value
        if math.isnan(counts[value]):
            return
        step *= step


def _priority(one: float, other: float) -> float:
    """How likely a hit is between two values that miss by these numbers of clusters."""
    if one * other < 0:
        return 30.0
    misses = [abs(miss) for miss in (one, other) if math.isfinite(miss)]
    return 1 / max(min(misses), 1) ** 2 if misses else 0.0


def _nearest_misses(symbol: str, k: int, counts: Counts) -> str:
    by_count = {int(c): value for value, c in reversed(counts.items()) if math.isfinite(c)}
    nearest = (
        max((c for c in by_count if c < k), default=None),
        min((c for c in by_count if c > k), default=None),
    )
    misses = [
        tr("{clusters:,} at {setting}", clusters=c, setting=_setting(symbol, by_count[c]))
        for c in nearest
        if c is not None
    ]
    sentences = [
        trn(
            "No value of {symbol} was found that gives {n:,} cluster.",
            "No value of {symbol} was found that gives {n:,} clusters.",
            k,
            symbol=symbol,
        )
    ]
    if len(misses) == 2:
        sentences.append(tr("Nearest: {fewer} and {more}.", fewer=misses[0], more=misses[1]))
    elif misses:
        sentences.append(tr("Nearest: {miss}.", miss=misses[0]))
    return " ".join(sentences)


def _setting(symbol: str, value: float) -> str:
    return f"{symbol} = {value:.{_DIGITS}g}"
