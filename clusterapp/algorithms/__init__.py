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
)
CLASSIFYING = ("knn",)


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
