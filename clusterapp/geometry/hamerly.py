"""Hamerly's bounds (2010): k-means skips the rows whose nearest centre cannot have changed.

A row's *margin* is how much farther its second centre is than its first. Each cluster keeps a
running total, its *travel*, of how much any of its rows' margins can have shrunk. A row is *due*
for a new search when the travel has grown by its margin. So one number for each row stands for
Hamerly's upper and lower bounds, and it needs no update while the row is skipped.
"""

import math

import numpy as np

from clusterapp.arrays import Floats, Labels
from clusterapp.distance import L2
from clusterapp.geometry.compiler import inline, lean_kernel
from clusterapp.geometry.distance import SLACK, squared_distance
from clusterapp.geometry.nearest import center_table, nearest_in, search_chunk
from clusterapp.geometry.partition import Partition
from clusterapp.geometry.totals import gather, relabel


class HamerlyPartition(Partition):
    def __init__(self, points: Floats) -> None:
        super().__init__(points)
        self._due = np.zeros(len(points))
        self._centers = np.empty((0, points.shape[1]))
        self._travel = np.empty(0)

    def _assign(self, centers: Floats) -> int:
        if len(centers) == len(self._centers):
            _add_travel(self._centers, centers, self._travel)
        else:
            self._due[:] = 0
            self._travel = np.zeros(len(centers))
        self._centers = centers.copy()
        return self._search(centers)

    def _search(self, centers: Floats) -> int:
        table = center_table(centers)

        def chunk(start: int, stop: int, totals: Floats) -> int:
            run = slice(start, stop)
            points, labels, due = self.points[run], self.labels[run], self._due[run]
            return _search_due(points, labels, due, self._travel, table, totals)

        return gather(self._totals, chunk, len(self.points), search_chunk(centers))

    def _forget(self, index: int) -> None:
        self._due[index] = 0


@lean_kernel
def _add_travel(before: Floats, after: Floats, travel: Floats) -> None:
    """A margin shrinks by at most the move of its own centre plus the largest move of another."""
    largest = second = 0.0
    for center in range(len(after)):
        move = squared_distance(before, center, after, center, L2)
        largest, second = max(largest, move), max(second, min(largest, move))
    for center in range(len(after)):
        move = squared_distance(before, center, after, center, L2)
        other = second if move == largest else largest
        travel[center] = (travel[center] + math.sqrt(move) + math.sqrt(other)) * (1 + SLACK)


@inline
def due_at(travel: float, nearest: float, second: float) -> float:
    """The travel at which a row is next due, from its two least squared distances."""
    return (travel + math.sqrt(second)) * (1 - SLACK) - math.sqrt(nearest) * (1 + SLACK)


@lean_kernel
def _search_due(
    points: Floats, labels: Labels, due: Floats, travel: Floats, table: Floats, totals: Floats
) -> int:
    changed = 0
    for row in range(len(points)):
        if due[row] > 0 and due[row] > travel[labels[row]]:
            continue
        label, nearest, second = nearest_in(table, len(travel), points, row, L2)
        due[row] = due_at(travel[label], nearest, second)
        if label != labels[row]:
            relabel(totals, labels, points, row, label)
            changed += 1
    return changed
