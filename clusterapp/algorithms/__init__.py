"""The algorithms: one module each, named here, and holding an `ALGORITHM`."""

from importlib import import_module
from typing import TYPE_CHECKING

from clusterapp.errors import InputError

if TYPE_CHECKING:
    from clusterapp.engine.algorithm import Algorithm

CLUSTERING = ("kmeans", "threshold", "maximin", "isodata", "forel", "pulsar", "sequential")
CLASSIFYING = ("knn",)


def find(name: str) -> "Algorithm":
    if name not in CLUSTERING + CLASSIFYING:
        raise InputError(f"There is no algorithm {name!r}. Use: {', '.join(CLUSTERING)}.")
    return import_module(f"{__name__}.{name}").ALGORITHM
