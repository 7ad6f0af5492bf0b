"""The distances that a user can choose."""

from enum import Enum

from clusterapp.messages import tr

EARTH_RADIUS = 6371.0088
"""The mean radius, in km."""


class Distance(Enum):
    """All but Manhattan are Euclidean between the points that the space makes."""

    EUCLIDEAN = "euclidean"
    MANHATTAN = "manhattan"
    COSINE = "cosine"
    MAHALANOBIS = "mahalanobis"
    GREAT_CIRCLE = "great_circle"
    """The points are places on a sphere of `EARTH_RADIUS` about the origin."""

    @property
    def words(self) -> str:
        return {
            Distance.EUCLIDEAN: tr("Euclidean distance"),
            Distance.MANHATTAN: tr("Manhattan distance"),
            Distance.COSINE: tr("cosine distance"),
            Distance.MAHALANOBIS: tr("Mahalanobis distance"),
            Distance.GREAT_CIRCLE: tr("distance along the globe"),
        }[self]
