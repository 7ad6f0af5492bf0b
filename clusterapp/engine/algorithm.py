"""What an algorithm declares about itself."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from clusterapp.arrays import Floats
from clusterapp.engine.models.base import Model
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import Parameters
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.steps import Draft
from clusterapp.engine.suggestions import Recipe

Drafts = Generator[Draft, None, Outcome]


@dataclass(frozen=True, kw_only=True, eq=False)
class Algorithm:
    name: str
    title: str
    russian_title: str
    summary: str
    """One line, shown under the algorithm's name."""
    rule: tuple[str, ...]
    """The rule in a few short lines; each step points at one."""
    advice: str
    """When to use it, and when it fails."""
    source: str
    parameters: type[Parameters]
    run: Callable[[Problem, Any, Pace], Drafts]
    """Given complete parameters, yields a draft at each decision and returns the outcome."""
    main_parameter: str
    """The numeric parameter that does most to set the number of clusters."""
    model: type[Model]
    """The kind of model in its outcome."""
    recipe: Recipe | None = None
    """For parameters that must move with the main one. Any other is suggested by its unit."""
    suggest: Callable[[Floats, Any], Parameters] | None = None
    """Completes the parameters from the points, in place of the search for compact clusters."""

    @property
    def supervised(self) -> bool:
        return self.model.supervised
