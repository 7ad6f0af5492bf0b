"""New points for a finished result, in any form that a Python user has them."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from clusterapp.arrays import Floats, Mask
from clusterapp.engine.problem import LARGEST_COORDINATE, as_points
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn
from clusterapp.runtime import load_polars

if TYPE_CHECKING:
    from clusterapp.tables.space import Space


@dataclass(frozen=True, eq=False)
class NewPoints:
    points: Floats
    usable: Mask | None = None
    """Which of the given rows became points, unless all did."""

    @classmethod
    def usable_of(cls, points: Floats, wanted: Mask | bool = True) -> "NewPoints":
        """Without the rows that have a gap, or a value too large for distances."""
        usable = np.asarray((np.abs(points) <= LARGEST_COORDINATE).all(axis=1) & wanted)
        kept = points if usable.all() else points[usable]
        kept.flags.writeable = False
        return cls(kept, usable)

    def spread(self, values: np.ndarray, left_out: object) -> np.ndarray:
        """One value for each point, as one for each row that was given."""
        if self.usable is None or self.usable.all():
            return values
        spread = np.full((len(self.usable), *values.shape[1:]), left_out, values.dtype)
        spread[self.usable] = values
        return spread


def is_prepared(points: Any) -> bool:
    """Checks without importing `tables`, so that work on plain arrays starts quickly."""
    module = sys.modules.get("clusterapp.tables.prepared")
    return module is not None and isinstance(points, module.Prepared)


def is_table(points: Any) -> bool:
    return type(points).__module__ == "clusterapp.tables.table"


def new_points(
    given: Any, columns: tuple[str, ...], width: int, space: "Space | None"
) -> NewPoints:
    """Named columns are in the user's units, and what `prepare` gave is taken as it is."""
    if is_prepared(given):
        if columns and given.space.coordinates != columns:
            wanted = ", ".join(columns)
            raise InputError(tr("Prepare the new rows with the columns {names}.", names=wanted))
        return NewPoints(_of_width(given.points, width))
    if space is not None and is_table(given):
        return NewPoints.usable_of(space.points_of(given), ~given.excluded)
    named = _by_name(given, space.columns if space else columns)
    if space is not None and named is not None:
        return NewPoints.usable_of(space.embed(_values(space, named)))
    if space is not None and not space.takes_bare_numbers:
        raise InputError(
            tr(
                "The result was made from prepared columns, and bare numbers may or may not be"
                " scaled already. Give a data frame or a dict with the columns {names}, in the"
                " file's units.",
                names=", ".join(space.columns),
            )
        )
    if named is not None and not isinstance(given, Mapping):
        given = given[[own for name in columns for own in given.columns if str(own) == name]]
    points = _of_width(as_points(given), width)
    return NewPoints(as_points(space.forward(points)) if space and space.is_turned else points)


def _values(space: "Space", named: dict[str, Any]) -> list[Floats]:
    """Cells are read as a file's are, so that words, units and missing codes mean the same."""
    load_polars()
    from clusterapp.tables.reading.frames import table_of

    return space.values_of(table_of(named))


def _by_name(given: Any, names: tuple[str, ...]) -> dict[str, Any] | None:
    """Those columns of a data frame or a dict. None: the points go by position."""
    keys = given if isinstance(given, Mapping) else getattr(given, "columns", ())
    own = {str(key): key for key in keys}
    if len(set(names)) < len(names) or own.keys().isdisjoint(names):
        return None
    if absent := [name for name in names if name not in own]:
        raise InputError(tr("The new points lack the column {name!r}.", name=absent[0]))
    return {name: given[own[name]] for name in names}


def _of_width(points: Floats, width: int) -> Floats:
    if points.shape[1] != width:
        raise InputError(
            trn(
                "The new points have {n:,} column, but the result was made from {width:,}.",
                "The new points have {n:,} columns, but the result was made from {width:,}.",
                points.shape[1],
                width=width,
            )
        )
    return points
