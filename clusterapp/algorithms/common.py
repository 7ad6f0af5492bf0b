"""The parameters that every clustering algorithm takes, and their checks."""

from typing import Any

from clusterapp import algorithms
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import parameter
from clusterapp.errors import ParameterError
from clusterapp.messages import Term, tr, trn

Algorithm.catalogue = algorithms.catalogue

TOU_GONZALEZ = "Tou and Gonzalez, Pattern Recognition Principles"  # untranslated
AIVAZYAN = (
    "Aivazyan, Buchstaber, Enyukov and Meshalkin, Applied Statistics: Classification and Reduction"
    " of Dimensionality, section 7.3"  # untranslated
)


def k() -> Any:
    return parameter(
        label=tr("Clusters"),
        symbol="k",
        help=tr("How many clusters to make."),
        kind="integer",
        minimum=1,
    )


def order(advanced: bool = False) -> Any:
    return parameter(
        label=tr("Row order"),
        help=tr("The order in which rows are taken, which decides what counts as the first row."),
        kind="choice",
        choices={
            "file": tr("As in the table"),
            "reverse": tr("Last row first"),
            "shuffle": tr("Shuffled"),
        },
        default="file",
        advanced=advanced,
    )


def seed() -> Any:
    return parameter(
        label=tr("Random seed"),
        help=tr("Decides every random choice. The same seed gives the same result."),
        kind="integer",
        minimum=0,
        default=0,
        advanced=True,
    )


def max_clusters() -> Any:
    return parameter(
        label=tr("Cluster limit"),
        help=tr("A run that would make more clusters than this stops with a message."),
        kind="integer",
        minimum=1,
        default=10_000,
        advanced=True,
    )


def changes(unit: Term) -> Any:
    return parameter(
        label=tr("Changes during the run"),
        help=tr(
            "New values that take effect part of the way through, set while the run was paused."
        ),
        kind="changes",
        unit=unit,
        default=(),
        advanced=True,
    )


def check_limit(clusters: int, limit: int, name: str) -> None:
    """Stop a run that has made too many clusters. Raising parameter `name` would make fewer."""
    if clusters > limit:
        message = trn(
            "There would be more than {n:,} cluster. Raise {name}, or raise {limit}.",
            "There would be more than {n:,} clusters. Raise {name}, or raise {limit}.",
            limit,
            name=name,
            limit="max_clusters",
        )
        raise ParameterError(name, message)


def check_requested(clusters: int | None, limit: int, name: str) -> None:
    """Refuse a parameter `name` that asks for too many clusters."""
    if clusters is not None and clusters > limit:
        message = trn(
            "There would be more than {n:,} cluster. Lower {name}, or raise {limit}.",
            "There would be more than {n:,} clusters. Lower {name}, or raise {limit}.",
            limit,
            name=name,
            limit="max_clusters",
        )
        raise ParameterError(name, message)


def check_distinct(clusters: int, distinct: int) -> None:
    if distinct < clusters:
        message = trn(
            "k is {k:,}, but the data have only {n:,} distinct row. Lower k.",
            "k is {k:,}, but the data have only {n:,} distinct rows. Lower k.",
            distinct,
            k=clusters,
        )
        raise ParameterError("k", message)


def search_seconds(rows: int, columns: int, among: int | None = None) -> float:
    """For a search around every row, which reads more of the others with each further column."""
    return 1e-10 * rows * (columns + 8) * min(among or rows, 200 << min(columns, 20))
