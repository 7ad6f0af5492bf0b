"""The fitted map from a table's columns to the points that are clustered, and back.

Training, new rows, dragging and the report all go through it, so they cannot disagree.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from clusterapp.arrays import Floats, Indices, Mask
from clusterapp.distance import Distance
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn
from clusterapp.tables.encoders import KINDS, CategoryEncoder, Encoder, NumberEncoder, PlaceEncoder
from clusterapp.tables.filling import Filler
from clusterapp.tables.scaling import SCALES, unit_of
from clusterapp.tables.table import Column, Table
from clusterapp.tables.threads import side_by_side
from clusterapp.wording import first_few

_BLOCK_CELLS = 262_144  # Columns are interleaved in blocks that stay in the processor's cache.


def gap_counts(values: Sequence[Floats]) -> Indices:
    """For each row, how many of these columns it lacks."""
    counts: Any = np.zeros(len(values[0]), np.int16)
    for column in values:
        counts += np.isnan(column)
    return counts


def fillable(gaps: Indices, columns: int) -> Mask:
    """Rows with some of their values missing, and at most a third."""
    return (gaps > 0) & (gaps <= columns // 3)


@dataclass(frozen=True, eq=False)
class Space:
    """Cells are encoded, scaled, filled, and then turned so that the distance is Euclidean."""

    encoders: tuple[Encoder, ...]
    offset: Floats
    spread: Floats
    """A coordinate is (the encoder's - offset) / spread. A column's weight is in the spread."""
    scale: str = "none"
    """How the offset and the spread were fitted."""
    distance: Distance = Distance.EUCLIDEAN
    filler: Filler | None = None
    whitening: Floats | None = None
    """For Mahalanobis distance: (2, coordinates, coordinates), the matrix and the way back."""
    length: float = 1.0
    """For cosine distance: the typical length of a row, which its point has lost."""

    @cached_property
    def encoder_of(self) -> dict[str, Encoder]:
        return {name: encoder for encoder in self.encoders for name in encoder.columns}

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.encoder_of)

    @cached_property
    def coordinates(self) -> tuple[str, ...]:
        """A number column's coordinate has the column's name."""
        return tuple(name for encoder in self.encoders for name in encoder.coordinates)

    @cached_property
    def owners(self) -> tuple[Encoder, ...]:
        """The encoder of each coordinate."""
        return tuple(encoder for encoder in self.encoders for _ in encoder.coordinates)

    @cached_property
    def numbers(self) -> dict[str, NumberEncoder]:
        """The columns that give one coordinate each."""
        return {e.columns[0]: e for e in self.encoders if isinstance(e, NumberEncoder)}

    @cached_property
    def categories(self) -> dict[str, CategoryEncoder]:
        return {e.columns[0]: e for e in self.encoders if isinstance(e, CategoryEncoder)}

    @cached_property
    def places(self) -> tuple[PlaceEncoder, ...]:
        return tuple(encoder for encoder in self.encoders if isinstance(encoder, PlaceEncoder))

    @cached_property
    def quantities(self) -> tuple[str, ...]:
        """The columns that have means, and can go on an axis: all but the categories."""
        return tuple(name for name in self.columns if name not in self.categories)

    @cached_property
    def caps(self) -> tuple[Encoder, ...]:
        """The encoders that pull wild values in."""
        return tuple(
            e for e in (*self.numbers.values(), *self.places) if getattr(e, "limits", None)
        )

    @property
    def is_turned(self) -> bool:
        """Whether a point's coordinate depends on the other columns too."""
        return self.distance in (Distance.COSINE, Distance.MAHALANOBIS)

    @property
    def unit(self) -> str:
        """What a distance between points is measured in."""
        own = {
            Distance.GREAT_CIRCLE: tr("km"),
            Distance.COSINE: tr("chords"),
            Distance.MAHALANOBIS: tr("SD"),
        }
        return own.get(self.distance) or unit_of(self.scale)

    @property
    def has_own_unit(self) -> bool:
        """False where distances are in the units of the table."""
        return self.scale != "none" or self.is_turned or bool(self.places)

    @cached_property
    def _only_scales(self) -> bool:
        return all(isinstance(e, NumberEncoder) and e.is_plain for e in self.encoders)

    @cached_property
    def _scaled_parts(self) -> list[slice]:
        """The runs of coordinates that scaling changes, which a category's are not."""
        changed = (self.offset != 0) | (self.spread != 1)
        edges = np.flatnonzero(np.diff(changed, prepend=False, append=False))
        return [slice(*each) for each in edges.reshape(-1, 2).tolist()]

    @property
    def takes_bare_numbers(self) -> bool:
        """Whether there is no doubt that numbers without names are in the user's units."""
        return self._only_scales and not self._scaled_parts

    def scaled(self, values: Sequence[Floats], capped: bool = True) -> Floats:
        """(rows, coordinates) from an array for each column, with the gaps still NaN."""
        if not self._only_scales:
            rest = iter(values)
            parts = (e.encode([next(rest) for _ in e.columns], capped) for e in self.encoders)
            values = [coordinate for part in parts for coordinate in part]
        block = np.array(values, np.float64)
        with np.errstate(over="ignore"):
            for part in self._scaled_parts:
                block[part] -= self.offset[part, None]
                block[part] /= self.spread[part, None]
        return block.T

    def embed(self, values: Sequence[Floats], capped: bool = True) -> Floats:
        """The points. One that is not finite has too many gaps, or a value with no logarithm."""
        points = np.empty((len(values[0]), len(self.offset)))
        step = max(_BLOCK_CELLS // len(self.offset), 1_024)

        def make(start: int) -> None:
            part, block = (
                [each[start : start + step] for each in values],
                points[start : start + step],
            )
            block[:] = self.scaled(part, capped)
            with np.errstate(all="ignore"):
                self._finish(block, part)

        side_by_side(make, range(0, len(points), step), len(points))
        return points

    def _finish(self, points: Floats, values: Sequence[Floats]) -> None:
        if self.filler is not None and any(np.isnan(each.min()) for each in values):
            rows = np.flatnonzero(fillable(gap_counts(values), len(values)))
            points[rows] = self.filler.fill(points[rows])
        if self.whitening is not None:
            # Not a BLAS product, whose last digits depend on the rows that come along.
            points[:] = np.einsum("ij,jk->ik", points, self.whitening[0])
        if self.distance is Distance.COSINE:
            lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
            points /= np.where(lengths == 0, 1, lengths)[:, None]

    def columns_in(self, table: Table) -> dict[str, Column]:
        """Its columns in any table that has them, in whatever letter case."""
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
        return {name: table.column(theirs) for name, theirs in own.items()}

    def values_of(self, table: Table) -> list[Floats]:
        own = self.columns_in(table)
        return [encoder.read(table, own[name].name) for name, encoder in self.encoder_of.items()]

    def points_of(self, table: Table) -> Floats:
        return self.embed(self.values_of(table))

    def forward(self, values: Floats) -> Floats:
        """(rows, columns) values as points."""
        rows = np.asarray(values, np.float64)
        return self.embed(list(np.atleast_2d(rows).T))[0 if rows.ndim == 1 else slice(None)]

    def inverse(self, points: Floats) -> Floats:
        """(rows, coordinates) points as (rows, columns) values in the user's units."""
        points = np.asarray(points, np.float64)
        unturned = points * self.length if self.whitening is None else points @ self.whitening[1]
        unscaled = unturned * self.spread + self.offset
        if self._only_scales:
            return unscaled
        rest = iter(unscaled.T)
        parts = (e.decode([next(rest) for _ in e.coordinates]) for e in self.encoders)
        return np.array([each for part in parts for each in part]).T

    def texts(self, values: Floats) -> list[str]:
        """A value of each column, or of the first few, as the user would write it."""
        return [e.text(v) for e, v in zip(self.encoder_of.values(), values.tolist(), strict=False)]

    def as_dict(self) -> dict[str, Any]:
        filler = self.filler and {k: np.asarray(v).tolist() for k, v in vars(self.filler).items()}
        return {
            "distance": self.distance.value,
            "scale": self.scale,
            "encoders": [{"kind": e.kind, **asdict(e)} for e in self.encoders],
            "offset": self.offset.tolist(),
            "spread": self.spread.tolist(),
            "filler": filler,
            "whitening": None if self.whitening is None else self.whitening.tolist(),
            "length": self.length,
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Space":
        """Raises ValueError, TypeError or KeyError for what makes no sense."""
        filler, whitening = saved.get("filler"), saved.get("whitening")
        if filler is not None:
            prototypes, sizes = (np.array(filler[key], float) for key in ("prototypes", "sizes"))
            filler = Filler(prototypes, sizes, float(filler["deviation"]))
        space = cls(
            tuple(map(_encoder_of, saved["encoders"])),
            np.array(saved["offset"], float),
            np.array(saved["spread"], float),
            saved["scale"],
            Distance(saved["distance"]),
            filler,
            None if whitening is None else np.array(whitening, float),
            float(saved.get("length", 1)),
        )
        if not space._makes_sense():
            raise ValueError("a run's scaling makes no sense")
        return space

    def _makes_sense(self) -> bool:
        width, ones = len(self.coordinates), np.ones((2, len(self.columns)))
        ones[1, ::3] = np.nan
        return (
            self.scale in SCALES
            and all(isinstance(name, str) for name in self.columns)
            and self.offset.shape == self.spread.shape == (width or -1,)
            and bool(np.isfinite([*self.offset, *self.spread]).all() and (self.spread > 0).all())
            # Arrays of the wrong shape and figures of the wrong type fail on the way.
            and self.forward(ones).shape == (2, width)
            and bool(np.isfinite(self.inverse(self.forward(ones[:1]))).all())
        )


def _encoder_of(entry: Mapping[str, Any]) -> Encoder:
    fields: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in entry.items()}
    encoder = KINDS[fields.pop("kind")](**fields)
    texts = (*fields.get("levels", ()), *fields.get("order", ()))
    figures = [fields.get(key) or 0 for key in ("fill", "shift", "floor")]
    if not (all(isinstance(text, str) for text in texts) and np.isfinite(figures).all()):
        raise ValueError("a column's encoding makes no sense")
    list(map(float, (code for code in encoder.codes if not isinstance(code, str))))
    return encoder


def _counterpart(name: str, table: Table, wanted: tuple[str, ...]) -> str:
    """The column of that name, or the only one that differs from it just in letter case."""
    if name in table.names:
        return name
    alike = [n for n in table.names if n.casefold() == name.casefold() and n not in wanted]
    return alike[0] if len(alike) == 1 else ""
