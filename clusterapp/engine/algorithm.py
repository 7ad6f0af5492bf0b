"""What an algorithm declares about itself."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from clusterapp.arrays import Floats
from clusterapp.distance import L2, Distance
from clusterapp.engine.models.base import Model
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import Parameters
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.steps import Draft
from clusterapp.engine.suggestions import Audition, Recipe
from clusterapp.errors import InputError
from clusterapp.messages import tr

Drafts = Generator[Draft, None, Outcome]


@dataclass(frozen=True, kw_only=True)
class Cutting:
    """Of an algorithm that builds a tree, `Outcome.linkage`, and then cuts it into clusters."""

    parameters: tuple[str, ...]
    """Those that leave the tree as it is. The first places the cut: a count, or else a height."""
    cut: Callable[[Outcome, Any], Outcome]
    """An outcome's tree, cut by other parameters."""
    heights: str
    """What they measure."""
    least: Callable[[Any], int] = lambda parameters: 1
    """The rows in the smallest group that counts as a branch."""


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
    """Given complete parameters, yields a draft at each decision and returns the outcome.

    The lengths among them are chords (see `Distance.chord`), like all that kernels measure.
    """
    main_parameter: str
    """The numeric parameter that does most to set the number of clusters."""
    model: type[Model]
    """The kind of model in its outcome."""
    recipe: Recipe | None = None
    """For parameters that must move with the main one. Any other is suggested by its unit."""
    suggest: Callable[[Audition, Any], Parameters] | None = None
    """Completes the parameters from its own offers, in place of the general search."""
    cutting: Cutting | None = None
    thresholds: Callable[[Problem, Any], Floats] | None = None
    """For some rows, the value of the main parameter from which each counts as dense."""
    seconds: Callable[[int, int], float] | None = None
    """About how long a run on so many rows and coordinates takes. `auto` tries those that say."""
    distances: tuple[Distance, ...] = tuple(each for each in Distance if each.norm is L2)
    """Those that it takes. A rule that takes no mean of rows can take them all."""

    catalogue: ClassVar[Callable[[], Iterable["Algorithm"]]] = tuple
    """Gives every algorithm. Their package sets it, since the engine cannot import them."""

    @property
    def supervised(self) -> bool:
        return self.model.supervised

    def check_distance(self, distance: Distance) -> None:
        if distance not in self.distances:
            able = (each.name for each in Algorithm.catalogue() if distance in each.distances)
            raise InputError(
                tr(
                    "{algorithm} cannot use {distance}: its rule takes means, and by that distance"
                    " a mean is not the middle of its rows. Choose another distance, or one of"
                    " these algorithms: {names}.",
                    algorithm=self.title,
                    distance=distance.words,
                    names=", ".join(able),
                )
            )
