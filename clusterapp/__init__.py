"""Cluster analysis: the classical methods, in a window, on the command line and in Python."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clusterapp import runtime  # noqa: F401 (it must be here to notice a fork)
from clusterapp.errors import InputError, ParameterError
from clusterapp.version import VERSION as __version__

if TYPE_CHECKING:
    from clusterapp.api import (
        adjusted_rand,
        anomalies,
        classify,
        cluster,
        find_k,
        open_project,
        prepare,
        profiles,
        read_table,
        silhouette,
        stability,
        steps,
        sweep,
        verdict,
    )

__all__ = [
    "InputError",
    "ParameterError",
    "__version__",
    "adjusted_rand",
    "anomalies",
    "classify",
    "cluster",
    "find_k",
    "open_project",
    "prepare",
    "profiles",
    "read_table",
    "silhouette",
    "stability",
    "steps",
    "sweep",
    "verdict",
]


def __getattr__(name: str) -> Any:
    """Load the interface on first use, so that the command line starts at once."""
    if name in __all__:
        return getattr(import_module("clusterapp.api"), name)
    raise AttributeError(f"module 'clusterapp' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
