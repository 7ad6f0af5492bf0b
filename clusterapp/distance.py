"""The distances that a user can choose."""

import math
from enum import Enum
from typing import TYPE_CHECKING, Final, Literal, TypeVar

from clusterapp.errors import InputError
from clusterapp.messages import tr

if TYPE_CHECKING:
    from clusterapp.arrays import Floats

Lengths = TypeVar("Lengths", float, "Floats")

Norm = Literal[1] | None
"""How kernels add up the columns. The two values differ in type, so each is compiled apart."""
L1: Final = 1
L2: Final = None

EARTH_RADIUS = 6371.0088
"""The mean radius, in km."""
CHOICES = ("euclidean", "manhattan", "cosine", "mahalanobis")

_DIAMETER = 2 * EARTH_RADIUS
_KM_DECIMALS, _KM_SLACK = 9, 4e-10
"""Arcs are kept to a micrometre, so a typed length comes back as typed and holds its boundary."""


def globe_chord(km: float) -> float:
    """Past the antipode it grows as `km` does, so that every length has a chord of its own."""
    reach = km + _KM_SLACK if km else 0.0
    arc = min(reach, math.pi * EARTH_RADIUS)
    return _DIAMETER * math.sin(arc / _DIAMETER) + (reach - arc)


class Distance(Enum):
    """All but Manhattan are Euclidean between the points that the space makes."""

    EUCLIDEAN = "euclidean"
    MANHATTAN = "manhattan"
    COSINE = "cosine"
    MAHALANOBIS = "mahalanobis"
    GREAT_CIRCLE = "great_circle"
    """The points are places on a sphere of `EARTH_RADIUS` about the origin."""

    @classmethod
    def named(cls, name: "str | Distance") -> "Distance":
        """One that the user can choose. Places get theirs by themselves."""
        if (known := getattr(name, "value", name)) not in CHOICES:
            raise InputError(
                tr(
                    "There is no distance {name!r}. Use: {names}.",
                    name=known,
                    names=", ".join(CHOICES),
                )
            )
        return cls(known)

    @property
    def words(self) -> str:
        return {
            Distance.EUCLIDEAN: tr("Euclidean distance"),
            Distance.MANHATTAN: tr("Manhattan distance"),
            Distance.COSINE: tr("cosine distance"),
            Distance.MAHALANOBIS: tr("Mahalanobis distance"),
            Distance.GREAT_CIRCLE: tr("distance along the globe"),
        }[self]

    @property
    def norm(self) -> Norm:
        return L1 if self is Distance.MANHATTAN else L2

    @property
    def sphere(self) -> float | None:
        """The radius of the sphere on which rows and centres lie, if they do."""
        return EARTH_RADIUS if self is Distance.GREAT_CIRCLE else None

    def chord(self, length: float) -> float:
        """A length as the user states it, as kernels measure it: through the globe."""
        return length if self.sphere is None else globe_chord(length)

    def length(self, chords: Lengths) -> Lengths:
        """What kernels measured, as the user sees it: along the globe."""
        if self.sphere is None:
            return chords
        import numpy as np  # The command line starts without it.

        within = np.minimum(chords, _DIAMETER)
        arcs = np.round(_DIAMETER * np.arcsin(within / _DIAMETER), _KM_DECIMALS) + (chords - within)
        return arcs if isinstance(chords, np.ndarray) else float(arcs)
