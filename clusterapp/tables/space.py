"""The fitted map from a table's columns to the points that are clustered, and back.

Training, new rows, dragging and the report all go through it, so they cannot disagree.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from clusterapp import activity
from clusterapp.arrays import Floats
from clusterapp.distance import Distance
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn
from clusterapp.tables.numbers import parse_numbers
from clusterapp.tables.scaling import SCALES, unit_of
from clusterapp.tables.table import Table
from clusterapp.wording import first_few

_BLOCK_CELLS = 32_768  # Columns are interleaved in blocks that stay in the processor's cache.


class Encoder:
    """Turns some columns into coordinates, before scaling. A cell's value is one float."""

    kind: ClassVar[str]
    """Its code in a file."""
    columns: tuple[str, ...]

    @property
    def coordinates(self) -> tuple[str, ...]:
        """A name for each coordinate that it gives."""
        return self.columns

    def read(self, table: Table, name: str) -> Floats:
        """The values of one of its columns, which `table` calls `name`; NaN for a gap."""
        raise NotImplementedError

    def encode(self, values: Sequence[Floats]) -> Sequence[Floats]:
        """An array for each coordinate, from one for each column. NaN: the row has no point."""
        raise NotImplementedError

    def decode(self, coordinates: Sequence[Floats]) -> Sequence[Floats]:
        raise NotImplementedError


@dataclass(frozen=True)
class NumberEncoder(Encoder):
    kind = "number"

    columns: tuple[str]
    fill: float | None = None
    """What a gap counts as, in the user's units."""
    log: bool = False

    def read(self, table: Table, name: str) -> Floats:
        if (values := table.column(name).values) is not None:
            return values
        # A short table may have so many gaps or stray words that the column was read as text.
        values, strays = parse_numbers(table.cells.get_column(name), table.source.dialect.decimal)
        if len(strays) and np.isnan(values).all():
            raise InputError(
                tr("Column {name!r} of the new table holds text, and must hold numbers.", name=name)
            )
        return values

    def filled(self, values: Floats) -> Floats:
        if self.fill is None or not (gaps := np.isnan(values)).any():
            return values
        return np.where(gaps, self.fill, values)

    def encode(self, values: Sequence[Floats]) -> Sequence[Floats]:
        filled = self.filled(values[0])
        return [np.log(np.where(filled > 0, filled, np.nan)) if self.log else filled]

    def decode(self, coordinates: Sequence[Floats]) -> Sequence[Floats]:
        return [np.exp(np.minimum(coordinates[0], 709))] if self.log else coordinates


@dataclass(frozen=True, eq=False)
class Space:
    """point = (the encoders' coordinates - offset) / spread"""

    encoders: tuple[Encoder, ...]
    offset: Floats
    spread: Floats
    scale: str = "none"
    """How the offset and the spread were fitted."""
    distance: Distance = Distance.EUCLIDEAN

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for encoder in self.encoders for name in encoder.columns)

    @cached_property
    def coordinates(self) -> tuple[str, ...]:
        """A number column's coordinate has the column's name."""
        return tuple(name for encoder in self.encoders for name in encoder.coordinates)

    @cached_property
    def numbers(self) -> dict[str, NumberEncoder]:
        """The columns that give one coordinate each, and so can be plotted and dragged."""
        return {e.columns[0]: e for e in self.encoders if isinstance(e, NumberEncoder)}

    @property
    def unit(self) -> str:
        """What a distance between points is measured in."""
        return unit_of(self.scale)

    @cached_property
    def _only_scales(self) -> bool:
        plain = (e.fill is None and not e.log for e in self.numbers.values())
        return len(self.numbers) == len(self.encoders) and all(plain)

    @property
    def is_identity(self) -> bool:
        return self.scale == "none" and self._only_scales

    def embed(self, values: Sequence[Floats]) -> Floats:
        """(rows, coordinates) from an array for each column. NaN: a gap, or no logarithm."""
        rest = iter(values)
        parts = (e.encode([next(rest) for _ in e.columns]) for e in self.encoders)
        coordinates = values if self._only_scales else [each for part in parts for each in part]
        points = np.empty((len(coordinates[0]), len(coordinates)))
        step = max(_BLOCK_CELLS // len(coordinates), 512)
        for start in range(0, len(points), step):
            activity.checkpoint()
            block = np.array([each[start : start + step] for each in coordinates], np.float64)
            if self.scale != "none":
                with np.errstate(over="ignore"):
                    block -= self.offset[:, None]
                    block /= self.spread[:, None]
            points[start : start + step] = block.T
        return points

    def points_of(self, table: Table) -> Floats:
        """A point for each row of any table that has these columns, in whatever letter case."""
        own = {name: _counterpart(name, table, self.columns) for name in self.columns}
        if absent := [repr(name) for name in self.columns if not own[name]]:
            raise InputError(
                trn(
                    "The result needs the column {names}, which the new table lacks.",
                    "The result needs the columns {names}, which the new table lacks.",
                    len(absent),
                    names=first_few(absent, 12),
                )
            )
        return self.embed([e.read(table, own[name]) for e in self.encoders for name in e.columns])

    def forward(self, values: Floats) -> Floats:
        """(rows, columns) values as points."""
        rows = np.asarray(values, np.float64)
        return self.embed(list(np.atleast_2d(rows).T))[0 if rows.ndim == 1 else slice(None)]

    def inverse(self, points: Floats) -> Floats:
        """(rows, coordinates) points as values in the user's units."""
        unscaled = np.asarray(points, np.float64) * self.spread + self.offset
        if self._only_scales:
            return unscaled
        rest = iter(unscaled.T)
        parts = (e.decode([next(rest) for _ in e.coordinates]) for e in self.encoders)
        return np.array([each for part in parts for each in part]).T

    def as_dict(self) -> dict[str, Any]:
        return {
            "distance": self.distance.value,
            "scale": self.scale,
            "encoders": [{"kind": e.kind, **asdict(e)} for e in self.encoders],  # type: ignore[call-overload]
            "offset": self.offset.tolist(),
            "spread": self.spread.tolist(),
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Space":
        """Raises ValueError, TypeError or KeyError for what makes no sense."""
        kinds: dict[str, Any] = {each.kind: each for each in Encoder.__subclasses__()}
        encoders = tuple(
            kinds[entry["kind"]](
                **{
                    k: tuple(v) if isinstance(v, list) else v
                    for k, v in entry.items()
                    if k != "kind"
                }
            )
            for entry in saved["encoders"]
        )
        offset, spread = (np.array(saved[key], float) for key in ("offset", "spread"))
        distance = Distance(saved.get("distance", "euclidean"))
        space = cls(encoders, offset, spread, saved["scale"], distance)
        fills = [encoder.fill or 0.0 for encoder in space.numbers.values()]
        if not (
            space.scale in SCALES
            and all(isinstance(name, str) for name in space.columns)
            and offset.shape == spread.shape == (len(space.coordinates) or -1,)
            and np.isfinite([*offset, *spread, *fills]).all()
            and (spread > 0).all()
        ):
            raise ValueError("a run's scaling makes no sense")
        return space


def _counterpart(name: str, table: Table, wanted: tuple[str, ...]) -> str:
    """The column of that name, or the only one that differs from it just in letter case."""
    if name in table.names:
        return name
    alike = [n for n in table.names if n.casefold() == name.casefold() and n not in wanted]
    return alike[0] if len(alike) == 1 else ""
