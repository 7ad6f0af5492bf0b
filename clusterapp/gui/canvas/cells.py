"""The borders between the cells of centres in a plane."""

from dataclasses import dataclass

import numpy as np

from clusterapp.arrays import Floats

_MOST_CENTERS = 120


@dataclass(frozen=True, eq=False)
class Borders:
    """Each border is `middle + t * direction` for t from `start` to `stop`, maybe infinite."""

    middles: Floats
    directions: Floats
    starts: Floats
    stops: Floats

    def segments(self, around: Floats, reach: float) -> Floats:
        """(borders, 2 ends, 2): the parts that come within `reach` of a point."""
        nearest = ((around - self.middles) * self.directions).sum(axis=1)
        ends = np.column_stack([self.starts, self.stops])
        ends = np.clip(ends, nearest[:, None] - reach, nearest[:, None] + reach)
        return self.middles[:, None] + ends[:, :, None] * self.directions[:, None]


def cell_borders(centers: Floats) -> Borders | None:
    """Each pair's bisector, cut where a third centre is nearer. None if there are too many.

    Unlike a Voronoi routine, this takes two centres, or centres on one line.
    """
    centers = np.unique(centers, axis=0)
    if not 2 <= len(centers) <= _MOST_CENTERS:
        return None
    first, second = np.triu_indices(len(centers), 1)
    middles = (centers[first] + centers[second]) / 2
    across = centers[second] - centers[first]
    directions = across[:, ::-1] * (1, -1) / np.hypot(*across.T)[:, None]
    dx, dy = centers[:, 0] - middles[:, :1], centers[:, 1] - middles[:, 1:]
    # A third centre is farther while slope * t <= room.
    slope = 2 * (dx * directions[:, :1] + dy * directions[:, 1:])
    room = dx**2 + dy**2 - (across**2).sum(axis=1)[:, None] / 4
    pairs = np.arange(len(first))
    slope[pairs, first] = slope[pairs, second] = room[pairs, first] = room[pairs, second] = 0
    limits = room / np.where(slope == 0, 1, slope)
    starts = np.where(slope < 0, limits, -np.inf).max(axis=1)
    stops = np.where(slope > 0, limits, np.inf).min(axis=1)
    real = (starts < stops) & ~((slope == 0) & (room < 0)).any(axis=1)
    return Borders(middles[real], directions[real], starts[real], stops[real])
