"""A run of an algorithm on the user's table, in the user's terms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from clusterapp import algorithms
from clusterapp.analysis.auto import Candidate
from clusterapp.analysis.cluster_count import find_clusters
from clusterapp.analysis.suggest import suggest
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import Parameters
from clusterapp.engine.problem import Classes, Problem, as_points
from clusterapp.engine.result import Result
from clusterapp.engine.runner import solve_after
from clusterapp.engine.steps import Step
from clusterapp.errors import InputError, ParameterError
from clusterapp.messages import tr, trn
from clusterapp.tables.prepared import Prepared


@dataclass(frozen=True)
class Settings:
    """An algorithm and its parameters as the user states them.

    Centres are in the user's units, and a row is a table row, from 0. Distances are in the
    clustered space.
    """

    name: str
    parameters: Parameters

    @classmethod
    def of(cls, name: str, values: Mapping[str, Any]) -> "Settings":
        return cls(name, algorithms.find(name).parameters.build(values))

    @classmethod
    def offered(cls, candidate: Candidate) -> "Settings":
        """Suggested values are never centres or rows, so they are the user's as they are."""
        return cls(candidate.algorithm.name, candidate.parameters)

    @property
    def algorithm(self) -> Algorithm:
        return algorithms.find(self.name)

    def changed(self, **values: Any) -> "Settings":
        return Settings(self.name, replace(self.parameters, **values))


@dataclass(frozen=True, eq=False)
class Run:
    """A result with all that it came from. It stays valid whatever is edited later."""

    prepared: Prepared
    settings: Settings
    """Complete: suggestions are filled in."""
    result: Result
    names: Mapping[int, str] = field(default_factory=dict)
    """The names that the user gave to clusters."""
    colors: Mapping[int, str] = field(default_factory=dict)
    """The colours, as #rrggbb, that the user gave to clusters."""
    styles: tuple[int, ...] = ()
    """Each cluster's place in the palette; its own number where empty."""
    carried_over: bool = False
    """It was saved after its rows were edited, so running it again gives another result."""


def problem_of(prepared: Prepared) -> Problem:
    classes = None if prepared.classes is None else Classes(*prepared.classes)
    space = prepared.space
    points = as_points(prepared.points)
    return Problem(points, prepared.rows, space.coordinates, space, classes, space.distance)


def engine_parameters(prepared: Prepared, settings: Settings) -> Parameters:
    """The user's parameters with centres scaled and table rows turned into point indices."""
    values: dict[str, Any] = {}
    for name, spec in settings.parameters.specs().items():
        value = getattr(settings.parameters, name)
        if spec.kind == "centers" and value is not None:
            if len(value[0]) != (width := len(prepared.space.columns)):
                raise ParameterError(
                    name,
                    trn(
                        "Each centre needs {n:,} coordinate.",
                        "Each centre needs {n:,} coordinates.",
                        width,
                    ),
                )
            values[name] = prepared.space.forward(np.array(value))
        elif spec.or_row and isinstance(value, int):
            index = int(np.searchsorted(prepared.rows, value))
            if index == len(prepared.rows) or prepared.rows[index] != value:
                raise ParameterError(
                    name, tr("Row {row} is not among the rows clustered.", row=value + 1)
                )
            values[name] = index
    return replace(settings.parameters, **values)


def complete(prepared: Prepared, settings: Settings) -> Settings:
    """`settings` with a suggestion for each parameter that was left out."""
    missing = settings.parameters.missing
    if not missing:
        return settings
    given = engine_parameters(prepared, settings)
    full = suggest(settings.algorithm, problem_of(prepared), given)
    return settings.changed(**{name: getattr(full, name) for name in missing})


def execute(
    prepared: Prepared,
    settings: Settings,
    watch: Callable[[Step], None] | None = None,
    earlier: Result | None = None,
) -> Run:
    """`earlier`, a result on the same points, may spare building its tree again."""
    settings = complete(prepared, settings)
    parameters = engine_parameters(prepared, settings)
    result = solve_after(settings.algorithm, problem_of(prepared), parameters, earlier, watch)
    return Run(prepared, settings, result)


def execute_for(prepared: Prepared, settings: Settings, clusters: int) -> Run:
    """A run whose main parameter is set to give that many clusters, or an `InputError`."""
    given = engine_parameters(prepared, settings)
    found = find_clusters(settings.algorithm, problem_of(prepared), given, clusters)
    if found.parameters is None or found.result is None:
        raise InputError(found.message)
    numeric = (name for name, spec in given.specs().items() if spec.numeric)
    values = {name: getattr(found.parameters, name) for name in (*numeric, *given.missing)}
    return Run(prepared, settings.changed(**values), found.result)
