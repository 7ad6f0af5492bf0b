"""The parameters that every clustering algorithm takes, and their checks."""

from typing import Any

from clusterapp.engine.parameters import parameter
from clusterapp.errors import ParameterError

TOU_GONZALEZ = "Tou and Gonzalez, Pattern Recognition Principles"
AIVAZYAN = (
    "Aivazyan, Buchstaber, Enyukov and Meshalkin, Applied Statistics: Classification and Reduction"
    " of Dimensionality, section 7.3"
)


def order(advanced: bool = False) -> Any:
    return parameter(
        label="Row order",
        help="The order in which rows are taken, which decides what counts as the first row.",
        kind="choice",
        choices={"file": "As in the table", "reverse": "Last row first", "shuffle": "Shuffled"},
        default="file",
        advanced=advanced,
    )


def seed() -> Any:
    return parameter(
        label="Random seed",
        help="Decides every random choice. The same seed gives the same result.",
        kind="integer",
        minimum=0,
        default=0,
        advanced=True,
    )


def max_clusters() -> Any:
    return parameter(
        label="Cluster limit",
        help="A run that would make more clusters than this stops with a message.",
        kind="integer",
        minimum=1,
        default=10_000,
        advanced=True,
    )


def changes(unit: str) -> Any:
    return parameter(
        label="Changes during the run",
        help="New values that take effect part of the way through, set while the run was paused.",
        kind="changes",
        unit=unit,
        default=(),
        advanced=True,
    )


def check_limit(clusters: int | None, limit: int, name: str, direction: str) -> None:
    """Refuse too many clusters. `direction` says whether to "Raise" or "Lower" parameter `name`."""
    if clusters is not None and clusters > limit:
        raise ParameterError(
            name,
            f"There would be more than {limit:,} clusters."
            f" {direction} {name}, or raise max_clusters.",
        )
