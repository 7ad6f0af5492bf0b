"""A table's points in a space."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn
from clusterapp.runtime import load_polars
from clusterapp.tables.encoders import Encoder, PlaceEncoder
from clusterapp.tables.fitting import encoders_for, fitted_space
from clusterapp.tables.levels import GAP_WORDS, level_key, levels_of
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.roles import Role
from clusterapp.tables.scaling import moments
from clusterapp.tables.space import Space, gap_counts
from clusterapp.tables.table import Table
from clusterapp.tables.threads import side_by_side

LARGEST = 1e140  # Sums of squared distances must stay finite.


@dataclass(frozen=True, eq=False)
class Prepared:
    table: Table
    preparation: Preparation
    space: Space
    points: Floats
    """(n, d), in C order, read-only."""
    rows: Indices
    """The table row of each point, ascending."""
    n_incomplete: int
    """Rows left out for missing values."""
    n_excluded: int
    filled: Indices | None = None
    """For each point, how many of its values are estimates; None if none is."""

    @property
    def transform(self) -> Space:
        """The manual's name for the space."""
        return self.space

    @cached_property
    def classes(self) -> tuple[Labels, tuple[str, ...]] | None:
        """Each point's class (-1: unknown) and the sorted class names, if there is a target."""
        if self.preparation.target is None:
            return None
        load_polars()
        column = self.table.column(self.preparation.target)
        codes = self.preparation.codes(column.name)
        if column.values is not None and not len(column.strays):
            values = column.known(codes)[self.rows]
            levels = np.unique(values[~np.isnan(values)])
            places = np.where(np.isnan(values), -1, np.searchsorted(levels, values))
            # A class keeps its spelling, such as 01.
            first = np.zeros(len(levels) + 1, np.int64)
            first[places[::-1]] = self.rows[::-1]
            names = self.table.cells.get_column(column.name).gather(first[:-1]).str.strip_chars()
            return places.astype(np.int32), tuple(names)
        texts = self.table.cells.get_column(column.name).gather(self.rows).str.strip_chars()
        names = texts.drop_nulls().unique().sort()
        gaps = GAP_WORDS - {"-" if "+" in names else None} | set(map(level_key, codes))
        names = names.filter(~names.str.to_lowercase().is_in(gaps))
        ranks = texts.cast(pl.Enum(names), strict=False).to_physical().cast(pl.Int32).fill_null(-1)
        return ranks.to_numpy(), tuple(names)

    def observed(self, name: str) -> Floats:
        """A column at the clustered rows, in the user's units; NaN for a gap that was estimated."""
        if (encoder := self.space.encoder_of.get(name)) is None:
            self.table.numbers(name)
            values = self.table.column(name).known(self.preparation.codes(name))
        else:
            values = encoder.filled(encoder.read(self.table, name))
        return values[self.rows] if len(self.rows) < len(values) else values

    def original(self, name: str, points: Indices | slice = slice(None)) -> Floats:
        """`observed` at these points, with the estimates that were clustered."""
        values = self.observed(name)[points]
        if self.filled is None or name not in self.space.encoder_of:
            return values
        gaps, values = np.isnan(values), values.copy()
        estimates = self.space.inverse(self.points[points][gaps])
        values[gaps] = estimates[:, self.space.columns.index(name)]
        return values

    def levels(self, name: str) -> tuple[Labels, tuple[str, ...]]:
        """A column as a category: each point's level (-1: a gap), and the levels' names."""
        levels = levels_of(self.table, name)
        return levels.known(self.preparation.codes(name))[self.rows], levels.shown

    def straightened(self, name: str, values: Floats) -> Floats:
        """A quantity's values as the distance sees them, apart from their scale."""
        encoder = self.space.encoder_of[name]
        if isinstance(encoder, PlaceEncoder):
            return encoder.unwrapped(values) if name == encoder.longitude else values
        return encoder.encode([values])[0]

    @cached_property
    def uncapped(self) -> Floats:
        """The points with their wild values where they really are, for finding anomalies."""
        if not self.space.caps:
            return self.points
        points = self.space.embed([self.observed(name) for name in self.space.columns], False)
        points.clip(-LARGEST, LARGEST, out=points).flags.writeable = False
        return points

    def variance_shares(self) -> Floats:
        """Each column's share of the total variance after scaling."""
        variances = dict.fromkeys(self.space.columns, 0.0)
        for encoder, coordinate in zip(self.space.owners, self.points.T, strict=True):
            activity.checkpoint()
            for name in encoder.columns:
                variances[name] += moments(coordinate)[1] ** 2 / len(encoder.columns)
        return np.array(list(variances.values())) / (sum(variances.values()) or 1.0)


def prepare(table: Table, preparation: Preparation, space: Space | None = None) -> Prepared:
    """The table's points, in `space` or else in a space that is fitted to them."""
    if not preparation.columns:
        raise InputError(_why_no_columns(table))
    encoders = space.encoders if space else encoders_for(table, preparation)
    readers = [(encoder, name) for encoder in encoders for name in encoder.columns]
    values = side_by_side(lambda pair: pair[0].read(table, pair[1]), readers, table.n_rows)
    usable = ~table.excluded
    n_included = int(np.count_nonzero(usable))
    # Under the median rule a row is lost only with its place, as a median place means nothing.
    lacking = [
        column
        for (encoder, name), column in zip(readers, values, strict=True)
        if (preparation.missing != "median" or isinstance(encoder, PlaceEncoder))
        and np.isnan(column.min(initial=0))
    ]
    filled = gap_counts(lacking) if lacking else None
    if filled is not None:
        usable &= filled <= (len(values) // 3 if preparation.missing == "fill" else 0)
    rows = np.flatnonzero(usable)
    if not len(rows):
        raise InputError(_why_no_rows(table, preparation.columns, values, n_included))
    if len(rows) < table.n_rows:
        values = side_by_side(lambda column: column[usable], values, table.n_rows)
        filled = None if filled is None else filled[rows]
    for (encoder, name), column in zip(readers, values, strict=True):
        _check_values(table, name, encoder, column, rows, name in preparation.log)
    space = space or fitted_space(table, preparation, encoders, values)
    points = space.embed(values)
    points.flags.writeable = False
    filled = filled if filled is not None and filled.any() else None
    n_left_out = n_included - len(rows), table.n_rows - n_included
    return Prepared(table, preparation, space, points, rows, *n_left_out, filled)


def _check_values(
    table: Table, name: str, encoder: Encoder, values: Floats, rows: Indices, log: bool
) -> None:
    size = max(map(abs, table.column(name).extent))
    if isinstance(encoder, PlaceEncoder) and name == encoder.latitude and (abs(values) > 90).any():
        raise InputError(
            tr(
                "Column {name!r} is beyond ±90 in row {row:,}, so that is no latitude. Exclude the"
                " row, or give the column another role.",
                name=name,
                row=rows[np.nanargmax(abs(values))] + 1,
            )
        )
    if not log and size > LARGEST and (abs(values) > LARGEST).any():
        raise InputError(
            tr(
                "Column {name!r} has a number beyond ±{limit:g} in row {row:,}, too large for"
                " distances. Exclude that row.",
                name=name,
                limit=LARGEST,
                row=rows[np.nanargmax(abs(values))] + 1,
            )
        )


def _why_no_columns(table: Table) -> str:
    usable = [c for c in table.columns if c.kind == "number" or c.role is Role.CATEGORY]
    if not usable and all(column.role is not Role.ORDINAL for column in table.columns):
        return tr(
            "The table has no column of numbers or of repeated words. Check the separator and the"
            " header row."
        )
    if not (reasons := [f"{c.name}: {c.unused_reason}" for c in usable[:3] if c.unused_reason]):
        return tr("No column is chosen. Choose at least one.")
    return tr("No column is chosen ({reasons}). Choose at least one.", reasons="; ".join(reasons))


def _why_no_rows(
    table: Table, names: tuple[str, ...], values: list[Floats], n_included: int
) -> str:
    if not table.n_rows:
        return tr("The table has no rows.")
    if not n_included:
        return tr("Every row is excluded. Include some rows again.")
    gaps = [int(np.isnan(column).sum()) for column in values]
    return trn(
        "Every row has a missing value; {column!r} lacks {n:,} number. Leave that column out, or"
        " fill missing values with the median.",
        "Every row has a missing value; {column!r} lacks {n:,} numbers. Leave that column out, or"
        " fill missing values with the median.",
        max(gaps),
        column=names[int(np.argmax(gaps))],
    )
