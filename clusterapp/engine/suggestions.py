"""What an algorithm is told when it suggests values for its own parameters."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from clusterapp.engine.parameters import Parameters
from clusterapp.engine.problem import Problem

Offer = TypeVar("Offer", bound=Parameters)

Values = dict[str, Any]
"""The parameters known so far, by name; those still to be suggested are absent."""


@dataclass(frozen=True)
class GroupMeasures:
    """The measures of a rough partition of the data."""

    clusters: int
    """Tiny ones included; the other fields are about real ones."""
    groups: int
    radius: float
    """The root mean square distance to the mean, in a typical group."""
    widest_sd: float
    """The largest SD of any group along any column."""
    nearest: float
    loneliest: float
    """The least and the greatest distance from a group's mean to the next one."""
    smallest: float
    largest: float
    """Shares of the rows."""
    rows: int
    room: int
    """How many clusters there can be at most."""


Recipe = Callable[[Values, GroupMeasures], list[Values]]
"""Offers a few sets of values to go with the main parameter's, for a search to choose from."""


class Audition(Protocol):
    """Runs an algorithm on a sample with the parameters that it offers, and judges the results."""

    sample: Problem
    rows: int
    """In the whole table."""

    def counts(self) -> list[int]:
        """The likeliest few numbers of compact groups, the best first."""

    def best(self, offers: Iterable[Offer]) -> Offer:
        """Of several that are as good in a row, the middle one.

        An offer that leaves out the count of a tree's clusters gets the best count too.
        """
