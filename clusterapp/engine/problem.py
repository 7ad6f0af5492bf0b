"""The input of a run: checked points, and the user's names for them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import Distance
from clusterapp.errors import InputError
from clusterapp.geometry import pool
from clusterapp.messages import tr
from clusterapp.wording import number

if TYPE_CHECKING:
    from clusterapp.tables.space import Space

LARGEST_COORDINATE = 1e145
"""Beyond this, sums of squared distances overflow."""

_SHOWN_COORDINATES = 4


def as_points(values: Any) -> Floats:
    """A read-only (rows, columns) float64 view or copy of an array or a data frame."""
    names = [str(name) for name in getattr(values, "columns", ())]
    try:
        # A frame of mixed types would turn its dates into microseconds.
        if names and any(map(_is_temporal, getattr(values, "dtypes", ()))):
            raise TypeError
        points = np.ascontiguousarray(_floats(values))
    except (TypeError, ValueError):
        for name, key in zip(names, getattr(values, "columns", ()), strict=True):
            column_numbers(name, values[key])
        raise InputError(tr("The points must be rows of numbers, all of one length.")) from None
    points = points[:, None] if points.ndim == 1 else points.view()
    if points.ndim != 2 or points.size == 0:
        raise InputError(tr("The points must be a table of at least one row and one column."))
    flat = points.reshape(-1)
    if not all(pool.map_chunks(lambda start, stop: _usable(flat[start:stop]), flat.size, 1 << 18)):
        row, column = np.argwhere(~(np.abs(points) <= LARGEST_COORDINATE))[0]
        raise InputError(
            tr(
                "The points hold {value} at [{row}, {column}]. Every value must be a finite number"
                " of size at most {limit:g}: NaN and infinity are not.",
                value=str(points[row, column]),
                row=row,
                column=repr(names[column]) if names else column,
                limit=LARGEST_COORDINATE,
            )
        )
    points.flags.writeable = False
    return points


def column_numbers(name: str, column: Any) -> Floats:
    """One column of a data frame, with NaN for its gaps."""
    try:
        if _is_temporal(getattr(column, "dtype", None)):
            raise TypeError
        if hasattr(column, "isna"):  # pandas has a gap of its own, which is no float.
            column = column.to_numpy(np.float64, na_value=np.nan)
        return _floats(column)
    except (TypeError, ValueError):
        raise InputError(
            tr(
                "Column {name!r} holds dates, words or something else that is not a number. Leave"
                " it out, or convert it.",
                name=name,
            )
        ) from None


def _is_temporal(dtype: Any) -> bool:
    return getattr(dtype, "kind", "") in ("m", "M") or getattr(dtype, "is_temporal", bool)()


def _floats(values: Any) -> Floats:
    array = np.asarray(values)
    if array.dtype.kind in "cmM" or array.ndim == 0:
        raise TypeError
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        array = np.where(values.mask, np.nan, array)
    return np.asarray(array, np.float64)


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
    """A name for each coordinate."""
    space: "Space | None" = None
    classes: Classes | None = None
    distance: Distance = Distance.EUCLIDEAN

    def row_number(self, index: int) -> int:
        """The number by which the user knows point `index`."""
        return int(index if self.table_rows is None else self.table_rows[index]) + 1

    def column_name(self, index: int) -> str:
        return self.columns[index] if self.columns else tr("column {number}", number=index + 1)

    def describe(self, point: Floats) -> str:
        """A point's coordinates in the user's units, for a caption."""
        values = point if self.space is None else self.space.inverse(point[None])[0]
        first = values[:_SHOWN_COORDINATES]
        texts = map(number, first) if self.space is None else self.space.texts(first)
        shown = [text.replace(",", "")[:30] for text in texts]
        return f"({', '.join(shown)}{', …' if len(values) > _SHOWN_COORDINATES else ''})"
