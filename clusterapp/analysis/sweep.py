"""One run for each value of a parameter."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from clusterapp.activity import report
from clusterapp.analysis.judge import Judge
from clusterapp.analysis.recipes import tidy
from clusterapp.analysis.scores import silhouette_summary
from clusterapp.analysis.suggest import Suggester
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import DISTANCE, ROWS, Parameters, Spec
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Result
from clusterapp.engine.runner import solve_after
from clusterapp.errors import InputError, ParameterError
from clusterapp.messages import tr, trn
from clusterapp.wording import significant

MOST_VALUES = 500
_STEPS = 12


@dataclass(frozen=True)
class SweepRow:
    value: float
    parameters: Parameters | None = None
    """Complete, to repeat the run with. None, like the measures, where the run failed."""
    n_clusters: int | None = None
    silhouette: float | None = None
    """Also None with fewer than two clusters."""
    sse: float | None = None
    left_out: int | None = None
    """Rows in no cluster."""
    converged: bool = True
    sampled: bool = False
    """The silhouette is an estimate from a sample."""
    score: float | None = None
    """The judge's: above 1 for real groups. None with fewer than two clusters of any size."""
    bic: float | None = None
    suggested: bool = False
    """It is the run that suggested values give."""
    error: str = ""


@dataclass(frozen=True)
class Sweep:
    name: str
    rows: tuple[SweepRow, ...]

    @property
    def best(self) -> SweepRow | None:
        """The row to recommend, if any has two real clusters."""
        scored = (row for row in self.rows if row.score is not None)
        # The suggestion is the judge's choice on its sample, and gives way only to real groups.
        return max(scored, key=lambda r: ((r.score or 0) > 1, r.suggested, r.score), default=None)


def sweepable(algorithm: Algorithm) -> list[str]:
    """The numeric parameters, the main one first."""
    names = [name for name, spec in algorithm.parameters.specs().items() if spec.numeric]
    return sorted(names, key=lambda name: name != algorithm.main_parameter)


def _spec(algorithm: Algorithm, name: str) -> Spec:
    if name not in (names := sweepable(algorithm)):
        raise ParameterError(
            name, tr("{name!r} cannot be swept. Use: {names}.", name=name, names=", ".join(names))
        )
    return algorithm.parameters.specs()[name]


def sweep(
    algorithm: Algorithm,
    problem: Problem,
    given: Parameters,
    name: str,
    values: Sequence[float] | None = None,
    watch: Callable[[SweepRow], None] | None = None,
    suggester: Suggester | None = None,
) -> Sweep:
    """Run on all rows at each of `values`, and hand each row to `watch` as it is made.

    Left-out parameters follow the main one as they would in a single run. While any other is
    swept, they are suggested once and held.
    """
    algorithm.check_distance(problem.distance)
    spec = _spec(algorithm, name)
    suggester = suggester or Suggester(problem)
    if values is None:
        values = default_values(algorithm, suggester, given, name)
    if not 0 < len(values) <= MOST_VALUES:
        raise ParameterError(
            name,
            trn(
                "A sweep takes from 1 to {n} value.",
                "A sweep takes from 1 to {n} values.",
                MOST_VALUES,
            ),
        )
    suggested = None
    if name != algorithm.main_parameter:
        given = suggester.suggest(algorithm, given)[0]
    else:
        with suppress(InputError):
            suggested = suggester.suggest(algorithm, replace(given, **{name: None}))[0]
    rows, result = [], None
    for done, value in enumerate(np.asarray(values).tolist()):
        report(done / len(values), f"{spec.symbol or name} = {value}")
        try:
            if suggested is not None and algorithm.suggest is not None:
                parameters = replace(suggested, **{name: value})  # So that one tree serves for all.
            elif suggested is not None and value == getattr(suggested, name):
                parameters = suggested
            else:
                parameters = suggester.suggest(algorithm, replace(given, **{name: value}))[0]
            result = solve_after(algorithm, problem, parameters, result)
            row = _row(problem, result, suggester.judge, getattr(parameters, name))
            rows.append(replace(row, suggested=parameters == suggested))
        except InputError as error:
            rows.append(SweepRow(value, error=str(error)))
        if watch is not None:
            watch(rows[-1])
    return Sweep(name, tuple(rows))


def _row(problem: Problem, result: Result, judge: Judge, value: float) -> SweepRow:
    summary = silhouette_summary(problem.points, result.labels, problem.distance.norm)
    judgement = judge(result.labels[judge.rows])
    return SweepRow(
        value,
        result.parameters,
        result.n_clusters,
        None if math.isnan(summary.mean) else summary.mean,
        result.sse,
        len(problem.points) - int(result.sizes.sum()),
        result.converged,
        summary.sampled,
        judgement.score if len(judgement.sizes) > 1 else None,
        result.bic,
    )


def default_values(
    algorithm: Algorithm, suggester: Suggester, given: Parameters, name: str
) -> list[float]:
    """About a dozen ascending values around the present one, or around the suggested one."""
    spec, (rows, columns) = _spec(algorithm, name), suggester.problem.points.shape
    now = getattr(given, name)
    if now is None:
        now = getattr(suggester.suggest(algorithm, given)[0], name)
    if now is None:
        now = rows if spec.unit == ROWS else int(spec.unit != DISTANCE)
    if spec.kind == "integer":
        counted = name == algorithm.main_parameter
        if now <= (16 if counted else 6):
            values = np.arange(2 if counted else 0, max(12, now + 4) + 1)
        else:
            values = np.append(np.linspace(now / 6, 2 * now, _STEPS), now)
        if counted or spec.unit == ROWS:
            values = np.minimum(values, rows)
    elif spec.unit != DISTANCE and math.isfinite(spec.maximum):
        values = np.linspace(min(0.7 * now, 0.3 * spec.maximum), 0.95 * spec.maximum, _STEPS)
    else:
        # Distances are narrower in many columns, where a small step down makes many clusters.
        reach = 1 + 2.5 / math.sqrt(columns)
        middle = now or suggester.survey.measures().radius
        values = middle * reach ** np.linspace(-1, 1, _STEPS + 1)
    chosen = {tidy(spec, value) for value in values.tolist()}
    if spec.kind == "number":
        chosen = (chosen - {tidy(spec, now)}) | {now}
    return [value for value in sorted(chosen) if _allowed(given, name, value)] or [now]


def _allowed(given: Parameters, name: str, value: float) -> bool:
    try:
        replace(given, **{name: value})
    except ParameterError:
        return False
    return True


def parse_vary(algorithm: Algorithm, text: str) -> tuple[str, list[float] | None]:
    """The name and values in `k=2:12`. A name alone leaves the values to `default_values`."""
    name, equals, values = text.partition("=")
    name = name.strip().lstrip("-").replace("-", "_")
    spec = _spec(algorithm, name)
    return name, parse_values(name, spec, values) if equals else None


def parse_values(name: str, spec: Spec, text: str) -> list[float]:
    """`2,3,5`, `from:to` or `from:to:step`, with both ends included.

    Without a step, whole numbers go up by one, and others in ten even steps.
    """
    try:
        numbers = [float(part) for part in text.split(":" if ":" in text else ",")]
        if not all(map(math.isfinite, numbers)) or (":" in text and len(numbers) > 3):
            raise ValueError
    except ValueError:
        raise ParameterError(
            name,
            tr(
                "Give the values of {name} as 2:12, 0.5:3:0.25 or 2,3,5, not {text!r}.",
                name=name,
                text=text,
            ),
        ) from None
    whole = spec.kind == "integer"
    if whole and not all(number.is_integer() for number in numbers):
        raise ParameterError(
            name, tr("{name} takes whole numbers, not {text!r}.", name=name, text=text)
        )
    if ":" in text:
        first, last = numbers[:2]
        step = numbers[2] if len(numbers) > 2 else 1 if whole else (last - first) / 10 or 1
        if last < first or step <= 0:
            raise ParameterError(
                name, tr("The range of {name} must go upward, not {text!r}.", name=name, text=text)
            )
        steps = (last - first) / step + 1e-9
        if not steps < MOST_VALUES:
            raise ParameterError(
                name,
                trn(
                    "{text!r} is more than {n} value. Give a larger step.",
                    "{text!r} is more than {n} values. Give a larger step.",
                    MOST_VALUES,
                    text=text,
                ),
            )
        numbers = [significant(first + step * place, 14) for place in range(int(steps) + 1)]
    return [int(number) if whole else number for number in dict.fromkeys(numbers)]
