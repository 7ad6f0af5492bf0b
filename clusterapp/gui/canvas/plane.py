"""The two-dimensional view of the clustered space."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clusterapp.analysis.projection import Components
from clusterapp.arrays import Floats, Indices
from clusterapp.messages import tr
from clusterapp.tables.preparation import Prepared
from clusterapp.tables.space import Space

_LN10 = np.log(10)


@dataclass(frozen=True, eq=False)
class Plane:
    """Plot coordinates are `points @ basis + origin`: the user's units, or their logarithm."""

    basis: Floats
    """(columns, 2)"""
    origin: Floats
    titles: tuple[str, ...]
    """One for each axis; a single column has no second."""
    columns: tuple[str, ...] = ()
    """The plotted columns; none in a projection."""
    log: tuple[bool, bool] = (False, False)

    @classmethod
    def of_columns(cls, space: Space, names: tuple[str, ...]) -> "Plane":
        basis, origin, log = np.zeros((len(space.coordinates), 2)), np.zeros(2), [False, False]
        for axis, name in enumerate(names):
            column = space.coordinates.index(name)
            log[axis] = space.numbers[name].log
            decade = _LN10 if log[axis] else 1.0
            basis[column, axis] = space.spread[column] / decade
            origin[axis] = space.offset[column] / decade
        return cls(basis, origin, names, names, (log[0], log[1]))

    @classmethod
    def of_components(cls, components: Components) -> "Plane":
        titles = tuple(
            tr(
                "Principal component {place} ({share:.0%} of the variance)",
                place=place,
                share=share,
            )
            for place, share in enumerate(components.shares, 1)
        )
        basis = components.axes.T
        return cls(basis, -components.mean @ basis, titles)

    @property
    def is_whole(self) -> bool:
        """Whether distances on the plane are the true ones."""
        return len(self.basis) <= 2

    @cached_property
    def unit(self) -> Floats:
        """The length on each axis of a distance of 1."""
        lengths = np.linalg.norm(self.basis, axis=0)
        return np.where(lengths > 0, lengths, lengths.max() or 1.0)

    def project(self, points: Floats) -> Floats:
        return points @ self.basis + self.origin

    def values_at(self, xy: Floats) -> dict[str, Floats]:
        """The plotted columns' values at plot coordinates (n, 2)."""
        return {
            name: 10 ** np.clip(xy[:, axis], -300, 300) if self.log[axis] else xy[:, axis]
            for axis, name in enumerate(self.columns)
        }

    def under(self, space: Space) -> "Plane":
        """The same axes, for points that were scaled a little differently."""
        return Plane.of_columns(space, self.columns) if self.columns else self


@dataclass(frozen=True, eq=False)
class Cloud:
    """The points as they lie on a plane."""

    prepared: Prepared | None
    plane: Plane
    xy: Floats
    """(2, points)"""

    @classmethod
    def of_columns(cls, prepared: Prepared, names: tuple[str, ...]) -> "Cloud":
        plane = Plane.of_columns(prepared.space, names)
        xy = np.zeros((2, len(prepared.rows)))
        for axis, name in enumerate(names):
            values = prepared.original(name)
            xy[axis] = np.log10(values) if plane.log[axis] else values
        return cls(prepared, plane, xy)

    @classmethod
    def of_components(cls, prepared: Prepared, components: Components) -> "Cloud":
        xy = np.ascontiguousarray(components.project(prepared.points).T)
        return cls(prepared, Plane.of_components(components), xy)

    @classmethod
    def empty(cls, names: tuple[str, ...]) -> "Cloud":
        return cls(None, Plane(np.eye(len(names), 2), np.zeros(2), names, names), np.zeros((2, 0)))

    @property
    def rows(self) -> Indices:
        """The table row of each point."""
        return np.empty(0, np.int64) if self.prepared is None else self.prepared.rows

    def points_of(self, rows: Indices) -> Indices:
        """The points of those table rows that are plotted."""
        if self.prepared is None or not len(rows):
            return rows[:0]
        chosen = np.zeros(max(self.prepared.table.n_rows, rows[-1] + 1), bool)
        chosen[rows] = True
        return np.flatnonzero(chosen[self.rows])

    def within(self, low: Floats, high: Floats) -> Indices:
        x, y = self.xy
        near = np.flatnonzero((x >= low[0]) & (x <= high[0]))
        return near[(y[near] >= low[1]) & (y[near] <= high[1])]
