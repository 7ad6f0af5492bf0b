"""The other parameters that go with a value of an algorithm's main parameter.

Declarations give every parameter a value. Only an algorithm whose parameters must move together
has a recipe, which offers a few sets of values for the search to choose from.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from clusterapp.analysis.survey import Layout, Survey
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import DISTANCE, ROWS, Parameters, Spec
from clusterapp.errors import ParameterError
from clusterapp.wording import significant

Values = dict[str, Any]
"""The parameters known so far, by name; those still to be suggested are absent."""


def most_clusters(given: Parameters, survey: Survey) -> int:
    return min(survey.distinct, getattr(given, "max_clusters", survey.distinct))


def _isodata(known: Values, layout: Layout, rows: int) -> list[Values]:
    k, small = known["k"], layout.smallest * rows / 5
    # Outliers take starting centres. They may keep them, or spare centres or splits make up.
    return [
        {
            "start_clusters": min(start, known["room"]),
            "min_size": least,
            "split_sd": split * layout.widest_sd,
            "merge_distance": merge * layout.nearest,
            "max_merges": max(2, start // 4),
            "iterations": 20,
        }
        for start, least, split, merge in (
            (k, 1 if layout.clusters > layout.groups else small, 1.3, 0.5),
            (2 * k, small, 1.3, 0.8),
            (k, small, 0.7, 0.7),
            (2 * k + 4, small, 0.25, 0.5),
        )
    ]


def _pulsar(known: Values, layout: Layout, rows: int) -> list[Values]:
    r_max = known["r_max"]
    r_min = known.get("r_min", r_max / 2)
    n_min = known.get("n_min", max(min(2, rows // 3), layout.smallest * rows / 4))
    n_max = known.get("n_max", max(n_min * 1.1, min(rows, 1.3 * layout.largest * rows)))
    delta = (r_max - r_min) / 4 or r_max / 8 or layout.radius
    values = {"r_min": r_min, "n_min": min(n_min, n_max // 2), "n_max": n_max}
    return [values | {"delta": delta, "max_oscillations": 3}]


def _sequential(known: Values, layout: Layout, rows: int) -> list[Values]:
    start = min(layout.groups, known["room"])
    return [{"start_clusters": start, "merge_distance": 0.8 * known["max_distance"]}]


_RECIPES: dict[str, Callable[[Values, Layout, int], list[Values]]] = {
    "isodata": _isodata,
    "pulsar": _pulsar,
    "sequential": _sequential,
}


def completions(
    algorithm: Algorithm, survey: Survey, given: Parameters, value: float, count: int | None = None
) -> list[Parameters]:
    """Complete parameters with the main one at `value`; none if that contradicts `given`.

    They are cut to fit `count` groups: by default the main parameter, where that is a count.
    """
    main, specs, rows = algorithm.main_parameter, given.specs(), len(survey.points)
    layout = survey.layout(count or (int(value) if specs[main].kind == "integer" else None))
    known = {name: v for name, v in given.as_dict().items() if v is not None}
    known |= {main: value, "room": most_clusters(given, survey)}
    recipe = _RECIPES.get(algorithm.name)
    found: list[Parameters] = []
    for offered in recipe(known, layout, rows) if recipe else [{}]:
        values = {
            name: tidy(specs[name], offered.get(name, _by_unit(specs[name], layout, rows)))
            for name in given.missing
        }
        try:
            complete = replace(given, **values | {main: value})
        except ParameterError:
            continue
        if complete not in found:
            found.append(complete)
    return found


def _by_unit(spec: Spec, layout: Layout, rows: int) -> float:
    if spec.unit == DISTANCE:
        return 2 * layout.radius
    if spec.unit == ROWS:
        return layout.smallest * rows / 5
    if spec.kind == "integer":
        return layout.clusters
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
