"""How a column becomes coordinates, by its role."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from clusterapp.arrays import Floats, Mask
from clusterapp.distance import EARTH_RADIUS
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables.levels import level_key, levels_of
from clusterapp.tables.numbers import parse_numbers
from clusterapp.tables.roles import Code
from clusterapp.tables.table import Table, without_codes
from clusterapp.tables.tails import shifted_exp, shifted_log
from clusterapp.wording import number

MOST_LEVELS = 30
_IMPOSSIBLY_FAR = 5
OTHER = -1.0
"""The value of a category's rare and unseen levels."""


@dataclass(frozen=True)
class Encoder:
    """Turns some columns into coordinates, before scaling. A cell's value is one float."""

    kind: ClassVar[str]
    """Its code in a file."""
    columns: tuple[str, ...]
    fill: float | None = None
    """What a gap counts as, if that is the same in every row."""
    codes: tuple[Code, ...] = ()
    """Values that stand for a gap."""

    @property
    def coordinates(self) -> tuple[str, ...]:
        """A name for each coordinate that it gives."""
        return self.columns

    def read(self, table: Table, name: str) -> Floats:
        """The values of one of its columns, which `table` calls `name`; NaN for a gap."""
        if (values := table.column(name).values) is None:
            # A short table may have so many gaps or stray words that the column was read as text.
            texts = table.cells.get_column(name)
            values, strays = parse_numbers(texts, table.source.dialect.decimal)
            if len(strays) and np.isnan(values).all():
                raise InputError(
                    tr("Column {name!r} holds text, and must hold numbers.", name=name)
                )
        return without_codes(values, self.codes)

    def filled(self, values: Floats) -> Floats:
        if self.fill is None or not (gaps := np.isnan(values)).any():
            return values
        return np.where(gaps, self.fill, values)

    def encode(self, values: Sequence[Floats], capped: bool = True) -> Sequence[Floats]:
        """An array for each coordinate, from one for each column. NaN: a gap. ±inf: no point."""
        raise NotImplementedError

    def decode(self, coordinates: Sequence[Floats]) -> Sequence[Floats]:
        raise NotImplementedError

    def is_wild(self, values: Sequence[Floats]) -> Mask:
        """Which rows are capped."""
        ours, true = (np.array(self.encode(values, capped)) for capped in (True, False))
        return np.asarray((np.abs(ours - true) > 1e-9 * np.abs(true)).any(axis=0))

    def text(self, value: float) -> str:
        return number(value)


@dataclass(frozen=True)
class NumberEncoder(Encoder):
    kind = "number"

    log: bool = False
    shift: float | None = None
    """For a column with zeros or negatives, the logarithm is ±ln(1 + |x| / shift)."""
    floor: float | None = None
    """The logarithm that a new row gets for a value that has none."""
    limits: tuple[float, float] | None = None
    """After the logarithm, a value beyond these is wild, and counts as if it lay on them."""
    never_negative: bool = False
    """The few negative values are impossible, and so far out however small they are."""

    @property
    def is_plain(self) -> bool:
        return self == NumberEncoder(self.columns)

    def logged(self, values: Floats) -> Floats:
        if not self.log:
            return values
        if self.shift is not None:
            return shifted_log(values, self.shift)
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(values)
        logs[values <= 0] = -np.inf if self.floor is None else self.floor
        return logs

    def encode(self, values: Sequence[Floats], capped: bool = True) -> Sequence[Floats]:
        logged = self.logged(self.filled(values[0]))
        if self.limits is None:
            return [logged]
        if not capped and self.never_negative:
            return [logged - _IMPOSSIBLY_FAR * self.limits[1] * (logged < 0)]
        return [logged.clip(*self.limits) if capped else logged]

    def decode(self, coordinates: Sequence[Floats]) -> Sequence[Floats]:
        if self.shift is not None:
            return [shifted_exp(coordinates[0], self.shift)]
        return [np.exp(np.minimum(coordinates[0], 709))] if self.log else coordinates


def _looked_up(
    table: Table, name: str, levels: Sequence[str], codes: Sequence[Code], unknown: float
) -> Floats:
    """Each cell's place among `levels`."""
    found, places = levels_of(table, name), {level_key(text): i for i, text in enumerate(levels)}
    values = [
        places.get(key, np.nan if gap else unknown)
        for key, gap in zip(found.keys, found.gaps(codes), strict=True)
    ]
    return np.array(values, np.float64).take(found.codes)


@dataclass(frozen=True)
class OrdinalEncoder(NumberEncoder):
    """Words as their ranks, from 1. Any other word, such as "Don't know", is a gap."""

    kind = "ordinal"

    order: tuple[str, ...] = ()

    def read(self, table: Table, name: str) -> Floats:
        return _looked_up(table, name, self.order, self.codes, np.nan) + 1


@dataclass(frozen=True)
class CategoryEncoder(Encoder):
    """A value is the place of the cell's level. Each level has a coordinate that is 1 or 0."""

    kind = "category"

    levels: tuple[str, ...] = ()
    pooled: bool = False
    """Some levels were too rare for a coordinate."""

    @property
    def is_flag(self) -> bool:
        """The second coordinate would only mirror the first, so there is none."""
        return len(self.levels) == 2 and not self.pooled

    @cached_property
    def coordinates(self) -> tuple[str, ...]:
        return tuple(f"{self.columns[0]} = {level}" for level in self.levels[self.is_flag :])

    def read(self, table: Table, name: str) -> Floats:
        return _looked_up(table, name, self.levels, self.codes, OTHER)

    def encode(self, values: Sequence[Floats], capped: bool = True) -> Sequence[Floats]:
        places = self.filled(values[0])
        marks = places == np.arange(self.is_flag, len(self.levels))[:, None]
        if places.min(initial=0) >= 0:
            return list(marks)
        # Any other level is as far from one of a flag's as from the other.
        unmarked = np.where(np.isnan(places), np.nan, 0.5 * self.is_flag * (places == OTHER))
        return list(marks + unmarked)

    def decode(self, coordinates: Sequence[Floats]) -> Sequence[Floats]:
        """The commonest level of the rows that a mean was taken of."""
        shares = np.array([1 - np.sum(coordinates, axis=0), *coordinates])
        return [shares.argmax(axis=0) + (0.0 if self.is_flag else OTHER)]

    @staticmethod
    def commonest(values: Floats) -> float:
        """Of values with no gaps. The rare levels count as one."""
        return float(np.bincount(values.astype(int) - int(OTHER)).argmax() + OTHER)

    def text(self, value: float) -> str:
        return (self.levels[int(value)] or tr("(empty)")) if value >= 0 else tr("(other)")


@dataclass(frozen=True)
class PlaceEncoder(Encoder):
    """A latitude and a longitude as a point on the globe, in km from its centre."""

    kind = "place"

    latitude_first: bool = True
    west: float = -180.0
    """The least longitude, as the table counts them: -180 or 0."""
    crossing: bool = False
    """The places lie on both sides of that meridian, so a map must not be cut there."""
    limits: tuple[float, float, float, float] | None = None
    """South, north, west and east. A place beyond them is wild, and counts as lying on them."""

    @property
    def latitude(self) -> str:
        return self.columns[not self.latitude_first]

    @property
    def longitude(self) -> str:
        return self.columns[self.latitude_first]

    @cached_property
    def coordinates(self) -> tuple[str, ...]:
        return tuple(f"{self.latitude}, {self.longitude} ({axis})" for axis in "xyz")

    def encode(self, values: Sequence[Floats], capped: bool = True) -> Sequence[Floats]:
        latitude, longitude = (values[not self.latitude_first], values[self.latitude_first])
        if capped and self.limits:
            latitude = latitude.clip(*self.limits[:2])
            longitude = self.unwrapped(longitude).clip(*self.limits[2:])
        north, east = np.radians(latitude), np.radians(longitude)
        ring, height = EARTH_RADIUS * np.cos(north), EARTH_RADIUS * np.sin(north)
        height[np.isnan(east)] = np.nan
        height[np.abs(latitude) > 90] = np.inf
        return [ring * np.cos(east), ring * np.sin(east), height]

    def decode(self, coordinates: Sequence[Floats]) -> Sequence[Floats]:
        """A mean lies under the surface, and stands for the place above it."""
        x, y, z = coordinates
        latitude = np.degrees(np.arctan2(z, np.hypot(x, y)))
        longitude = (np.degrees(np.arctan2(y, x)) - self.west) % 360 + self.west
        return [latitude, longitude] if self.latitude_first else [longitude, latitude]

    def unwrapped(self, longitudes: Floats) -> Floats:
        """Counted on past the edge of the map, so that neighbours have neighbouring numbers."""
        return longitudes + 360 * (longitudes < self.west + 180) if self.crossing else longitudes

    def wrapped(self, longitudes: Floats) -> Floats:
        return longitudes - 360 * np.ceil((longitudes - self.west) / 360 - 1).clip(0)

    def text(self, value: float) -> str:
        return f"{value:z.4f}"


KINDS: dict[str, type[Encoder]] = {
    each.kind: each for each in (NumberEncoder, OrdinalEncoder, CategoryEncoder, PlaceEncoder)
}
