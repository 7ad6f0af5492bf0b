"""Leader clustering: each row joins the nearest leader within a radius, or becomes a leader."""

import math

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats, Labels
from clusterapp.distance import L2, Norm
from clusterapp.geometry.compiler import lean_kernel
from clusterapp.geometry.distance import ALLOWANCE
from clusterapp.geometry.nearest import append, center_table, nearest_in, search_cost


class Leaders:
    """Takes rows in `order`, until they run out or there are `most` leaders."""

    def __init__(self, points: Floats, order: Labels, radius: float, most: int, norm: Norm) -> None:
        self._points, self._order, self._radius, self._norm = points, order, radius, norm
        self._rows = np.empty(min(most, len(points)), np.int32)
        self._table = center_table(points[:0], len(self._rows))
        self._count = 0
        self.labels = np.full(len(points), -1, np.int32)
        self.seen = 0

    @property
    def rows(self) -> Labels:
        return self._rows[: self._count]

    @property
    def finished(self) -> bool:
        return self.seen == len(self._order) or self._count == len(self._rows)

    def advance(self, budget: int) -> None:
        coming = self._order[self.seen : self.seen + budget]
        state = self._table, self._rows, self._count, self.labels, self._norm
        taken, self._count = _assign_or_found(self._points, coming, self._radius, *state)
        self.seen += taken


def distinct_rows(
    points: Floats, most: int, order: Labels | None = None, apart: float = 0.0, norm: Norm = L2
) -> Labels:
    """The first `most` rows that are more than `apart` from each other, or all there are."""
    order = np.arange(len(points), dtype=np.int32) if order is None else order
    leaders = Leaders(points, order, apart, most, norm)
    while not leaders.finished:
        checkpoint()
        leaders.advance(len(order))
    return leaders.rows


@lean_kernel
def _assign_or_found(
    points: Floats,
    coming: Labels,
    radius: float,
    table: Floats,
    leaders: Labels,
    count: int,
    labels: Labels,
    norm: Norm,
) -> tuple[int, int]:
    taken = work = 0
    while taken < len(coming) and count < len(leaders) and work < ALLOWANCE:
        row = coming[taken]
        label, square, _ = nearest_in(table, count, points, row, norm)
        if math.sqrt(square) > radius:
            append(table, count, points, row)
            leaders[count], label = row, count
            count += 1
        labels[row] = label
        taken += 1
        work += search_cost(count, points.shape[1])
    return taken, count
