"""The algorithms: one module each, named here, and holding an `ALGORITHM`."""

from importlib import import_module
from typing import TYPE_CHECKING

from clusterapp.errors import InputError
from clusterapp.messages import tr

if TYPE_CHECKING:
    from clusterapp.engine.algorithm import Algorithm

CLUSTERING = (
    "kmeans",
    "threshold",
    "maximin",
    "isodata",
    "forel",
    "pulsar",
    "sequential",
    "dbscan",
    "hdbscan",
    "modes",
    "hierarchical",
    "mixture",
)
CLASSIFYING = ("knn",)
AUTO = "auto"
"""Stands for the clustering algorithm that suits the data, wherever one is to be run."""


def find(name: str) -> "Algorithm":
    if name not in CLUSTERING + CLASSIFYING:
        raise InputError(
            tr(
                "There is no algorithm {name!r}. Use: {known}.",
                name=name,
                known=", ".join(CLUSTERING),
            )
        )
    return import_module(f"{__name__}.{name}").ALGORITHM


def catalogue() -> list["Algorithm"]:
    return [find(name) for name in CLUSTERING + CLASSIFYING]
