"""Generic shapes with which a step shows its reason. Coordinates are in the clustered space."""

from dataclasses import dataclass
from typing import Literal

from clusterapp.arrays import Floats

Role = Literal["focus", "accepted", "refused", "guide"]
"""What is being looked at, what passed its test, what failed it, and quiet background."""


@dataclass(frozen=True, eq=False)
class Marker:
    at: Floats
    text: str = ""
    role: Role = "focus"


@dataclass(frozen=True, eq=False)
class Circle:
    at: Floats
    radius: float
    """As kernels measure: a chord on the globe, and to a diamond's corner under Manhattan."""
    text: str = ""
    role: Role = "guide"
    cluster: int | None = None
    """Draw it in this cluster's colour."""


@dataclass(frozen=True, eq=False)
class Segment:
    at: Floats
    to: Floats
    text: str = ""
    role: Role = "guide"


@dataclass(frozen=True, eq=False)
class Ellipse:
    """A Gaussian. Any flat view of it is an ellipse, so it can be drawn in a projection too."""

    at: Floats
    covariance: Floats
    cluster: int


Shape = Marker | Circle | Segment | Ellipse
