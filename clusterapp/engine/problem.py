"""The input of a run: checked points, and the user's names for them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.errors import InputError
from clusterapp.geometry import pool
from clusterapp.wording import number

LARGEST_COORDINATE = 1e145
"""Beyond this, sums of squared distances overflow."""

_SHOWN_COORDINATES = 4


def as_points(values: Any) -> Floats:
    """A read-only (rows, columns) float64 view or copy of an array or a data frame."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM" or array.ndim == 0:
            raise TypeError
        if isinstance(values, np.ndarray) and hasattr(values, "mask"):
            array = np.where(values.mask, np.nan, array)
        points = np.ascontiguousarray(array, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("The points must be rows of numbers, all of one length.") from None
    points = points[:, None] if points.ndim == 1 else points.view()
    if points.ndim != 2 or points.size == 0:
        raise InputError("The points must be a table of at least one row and one column.")
    flat = points.reshape(-1)
    if not all(pool.map_chunks(lambda start, stop: _usable(flat[start:stop]), flat.size, 1 << 18)):
        row, column = np.argwhere(~(np.abs(points) <= LARGEST_COORDINATE))[0]
        raise InputError(
            f"The points hold {points[row, column]} at [{row}, {column}]. Every value must be"
            f" a finite number of size at most {LARGEST_COORDINATE:g}: NaN and infinity are not."
        )
    points.flags.writeable = False
    return points


def by_name(points: Any, names: tuple[str, ...]) -> Any:
    """Those columns of a data frame, in that order. Anything else is taken by position."""
    own = {str(name): name for name in getattr(points, "columns", ())}
    if len(set(names)) < len(names) or own.keys().isdisjoint(names):
        return points
    if absent := [name for name in names if name not in own]:
        raise InputError(f"The new points lack the column {absent[0]!r}.")
    return points[[own[name] for name in names]]


def _usable(values: Floats) -> bool:
    return bool(values.min() >= -LARGEST_COORDINATE and values.max() <= LARGEST_COORDINATE)


@dataclass(frozen=True, eq=False)
class Classes:
    """The known class of each row, for algorithms that learn from one."""

    codes: Labels
    """(rows,) indices into `names`; -1 where the class is unknown."""
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Problem:
    points: Floats
    """As `as_points` returns them, after any scaling."""
    table_rows: Indices | None = None
    """The table row of each point, where rows were left out."""
    columns: tuple[str, ...] = ()
    unscale: Callable[[Floats], Floats] | None = None
    """Takes (rows, columns) points back to the user's units."""
    classes: Classes | None = None

    def row_number(self, index: int) -> int:
        """The number by which the user knows point `index`."""
        return int(index if self.table_rows is None else self.table_rows[index]) + 1

    def column_name(self, index: int) -> str:
        return self.columns[index] if self.columns else f"column {index + 1}"

    def describe(self, point: Floats) -> str:
        """A point's coordinates in the user's units, for a caption."""
        values = point if self.unscale is None else self.unscale(point[None])[0]
        shown = [number(value).replace(",", "") for value in values[:_SHOWN_COORDINATES]]
        return f"({', '.join(shown)}{', …' if len(values) > _SHOWN_COORDINATES else ''})"
