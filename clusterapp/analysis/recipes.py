"""The other parameters that go with a value of an algorithm's main parameter."""

import math
from dataclasses import replace

from clusterapp.analysis.survey import Survey
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import DISTANCE, ROWS, Parameters, Spec
from clusterapp.engine.suggestions import GroupMeasures
from clusterapp.errors import ParameterError
from clusterapp.wording import significant


def most_clusters(given: Parameters, survey: Survey) -> int:
    return min(survey.distinct, getattr(given, "max_clusters", survey.distinct))


def completions(
    algorithm: Algorithm, survey: Survey, given: Parameters, value: float, count: int | None = None
) -> list[Parameters]:
    """Complete parameters with the main one at `value`; none if that contradicts `given`.

    They are chosen for `count` groups: by default the main parameter, where that is a count.
    """
    main, specs = algorithm.main_parameter, given.specs()
    measures = survey.measures(count or (int(value) if specs[main].kind == "integer" else None))
    measures = replace(measures, room=most_clusters(given, survey))
    known = {name: v for name, v in given.as_dict().items() if v is not None} | {main: value}
    found: list[Parameters] = []
    for offered in algorithm.recipe(known, measures) if algorithm.recipe else [{}]:
        values = {
            name: tidy(specs[name], offered.get(name, _by_unit(specs[name], measures)))
            for name in given.missing
        }
        try:
            complete = replace(given, **values | {main: value})
        except ParameterError:
            continue
        if complete not in found:
            found.append(complete)
    return found


def _by_unit(spec: Spec, measures: GroupMeasures) -> float:
    if spec.unit == DISTANCE:
        return 2 * measures.radius
    if spec.unit == ROWS:
        return measures.smallest * measures.rows / 5
    if spec.kind == "integer":
        return measures.clusters
    middle = (spec.minimum + spec.maximum) / 2
    return middle if math.isfinite(middle) else 1.0


def tidy(spec: Spec, value: float, digits: int = 2) -> float:
    """`value` with few significant digits, and within the parameter's bounds."""
    if spec.kind == "integer" and spec.unit != ROWS:
        digits = 17
    value = significant(value, digits)
    step = 1 if spec.kind == "integer" else min(1e-3, (spec.maximum - spec.minimum) / 1000)
    if value < spec.minimum or (spec.exclusive[0] and value == spec.minimum):
        value = spec.minimum + step * spec.exclusive[0]
    if value > spec.maximum or (spec.exclusive[1] and value == spec.maximum):
        value = spec.maximum - step * spec.exclusive[1]
    return round(value) if spec.kind == "integer" else value


def between(spec: Spec, low: float, high: float, most_digits: int = 4) -> float | None:
    """A short value near the middle of two others, if there is room for one."""
    middle = math.sqrt(low) * math.sqrt(high) if low > 0 else high / 2
    for digits in range(2, most_digits + 1):
        value = tidy(spec, middle, digits)
        if low < value < high and (
            spec.kind == "integer" or abs(value - middle) < (high - low) / 4
        ):
            return value
    return None
