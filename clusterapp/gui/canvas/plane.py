"""The two-dimensional view of the clustered space."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clusterapp.analysis.projection import Components
from clusterapp.arrays import Floats, Indices
from clusterapp.distance import EARTH_RADIUS, Distance
from clusterapp.gui.canvas.axes import LN10, Axis
from clusterapp.messages import tr
from clusterapp.tables.encoders import PlaceEncoder
from clusterapp.tables.prepared import Prepared
from clusterapp.tables.sampling import sample_places
from clusterapp.tables.space import Space

_KM_PER_DEGREE = np.pi * EARTH_RADIUS / 180
_FLAT_MAP = 0.03
"""How much a km east may differ between the top and the bottom of a map that counts as flat."""


@dataclass(frozen=True, eq=False)
class Plane:
    """Plot coordinates are `points @ basis + origin`, unless the plane goes through a `space`."""

    basis: Floats
    """(coordinates, 2). Through a space, it holds only near the middle of the points."""
    origin: Floats
    titles: tuple[str, ...]
    """One for each axis; a single column has no second."""
    axes: tuple[Axis, ...] = ()
    """None in a projection."""
    is_whole: bool = False
    """Whether distances on the plane are the true ones."""
    is_map: bool = False
    space: Space | None = None

    @classmethod
    def of_columns(cls, prepared: Prepared, names: tuple[str, ...]) -> "Plane":
        space = prepared.space
        axes = tuple(Axis(name, space.encoder_of[name]) for name in names)
        basis, origin = np.zeros((len(space.coordinates), 2)), np.zeros(2)
        for place, axis in enumerate(axes):
            if axis.name in space.numbers:
                at, decade = space.coordinates.index(axis.name), LN10 if axis.is_bent else 1.0
                basis[at, place], origin[place] = (
                    space.spread[at] / decade,
                    space.offset[at] / decade,
                )
        if not space.is_turned and all(name in space.numbers for name in names):
            return cls(basis, origin, names, axes, len(basis) <= 2 and not space.caps)
        plane = cls(basis, origin, names, axes, space=space)
        maps = (each for each in space.places if set(each.columns) == set(names))
        return next((plane._as_map(prepared, each) for each in maps), plane)

    def _as_map(self, prepared: Prepared, place: PlaceEncoder) -> "Plane":
        """A degree of longitude is drawn as long as it is at the latitude of the points."""
        space = prepared.space
        sample = space.inverse(prepared.points[sample_places(len(prepared.rows), 500)])
        north, east = (sample[:, space.columns.index(n)] for n in (place.latitude, place.longitude))
        north, east = np.radians(north), np.radians(place.unwrapped(east))
        up, round_ = np.clip(np.median(north), -1.4, 1.4), np.median(east)
        steps = {
            place.latitude: [
                -np.sin(up) * np.cos(round_),
                -np.sin(up) * np.sin(round_),
                np.cos(up),
            ],
            place.longitude: np.array([-np.sin(round_), np.cos(round_), 0]) / np.cos(up),
        }
        at, basis = space.owners.index(place), np.zeros_like(self.basis)
        basis[at : at + 3] = np.array([steps[name] for name in self.columns]).T
        flat = np.ptp(np.cos(north)) <= _FLAT_MAP * np.cos(up) and np.ptp(east) < 0.2
        whole = bool(flat) and space.distance is Distance.GREAT_CIRCLE and not space.caps
        return replace(
            self, basis=basis * space.spread[at] / _KM_PER_DEGREE, is_whole=whole, is_map=True
        )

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
        basis = np.zeros((len(components.mean), 2))  # A lone flag has no second component.
        basis[:, : len(titles)] = components.axes.T
        return cls(basis, -components.mean @ basis, titles)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(axis.name for axis in self.axes)

    @cached_property
    def unit(self) -> Floats:
        """The length on each axis of a distance of 1."""
        lengths = np.linalg.norm(self.basis, axis=0)
        return np.where(lengths > 0, lengths, lengths.max() or 1.0)

    def project(self, points: Floats) -> Floats:
        if self.space is None:
            return points @ self.basis + self.origin
        values = self.space.inverse(points.reshape(-1, points.shape[-1]))
        xy = np.zeros((len(values), 2))
        for place, axis in enumerate(self.axes):
            xy[:, place] = axis.plotted(values[:, self.space.columns.index(axis.name)])
        return xy.reshape(*points.shape[:-1], 2)

    def lift(self, xy: Floats) -> Floats:
        """The points of the space at (n, 2) plot coordinates, on a plane that is whole."""
        if self.space is None:
            return (xy - self.origin) / self.unit @ (self.basis / self.unit).T
        values = self.values_at(xy)
        return self.space.embed([values[name] for name in self.space.columns])

    def values_at(self, xy: Floats) -> dict[str, Floats]:
        """The plotted columns' values at plot coordinates (n, 2)."""
        return {axis.name: axis.values(xy[:, place]) for place, axis in enumerate(self.axes)}

    def under(self, prepared: Prepared) -> "Plane":
        """The same axes, for points that were scaled a little differently."""
        if not self.axes:
            return self
        theirs = Plane.of_columns(prepared, self.columns)
        if all(a.shift == b.shift for a, b in zip(self.axes, theirs.axes, strict=True)):
            return theirs
        return replace(theirs, axes=self.axes, is_whole=False, space=prepared.space)


@dataclass(frozen=True, eq=False)
class Cloud:
    """The points as they lie on a plane."""

    prepared: Prepared | None
    plane: Plane
    xy: Floats
    """(2, points)"""

    @classmethod
    def of_columns(cls, prepared: Prepared, names: tuple[str, ...]) -> "Cloud":
        plane = Plane.of_columns(prepared, names)
        xy = np.zeros((2, len(prepared.rows)))
        for place, axis in enumerate(plane.axes):
            xy[place] = axis.plotted(prepared.original(axis.name))
        return cls(prepared, plane, xy)

    @classmethod
    def of_components(cls, prepared: Prepared, components: Components) -> "Cloud":
        xy = np.zeros((2, len(prepared.rows)))
        xy[: len(components.axes)] = components.project(prepared.points).T
        return cls(prepared, Plane.of_components(components), xy)

    @classmethod
    def empty(cls, names: tuple[str, ...]) -> "Cloud":
        plane = Plane(np.eye(len(names), 2), np.zeros(2), names, tuple(map(Axis, names)), True)
        return cls(None, plane, np.zeros((2, 0)))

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
