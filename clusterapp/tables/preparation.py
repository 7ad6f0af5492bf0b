"""From a table to the points that are clustered: columns, missing values, logarithms, scaling."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.errors import InputError
from clusterapp.messages import NO_MESSAGE, Message, Reason, template, tr, trn
from clusterapp.runtime import load_polars
from clusterapp.tables.numbers import is_missing
from clusterapp.tables.scaling import SCALES, moments, offset_and_spread
from clusterapp.tables.space import NumberEncoder, Space
from clusterapp.tables.table import COORDINATE_NAME, Column, Table

MISSING_RULES = ("drop", "median")
_ALSO_CLASSES = ("None", "none", "NONE", "Nil", "nil", "ND")  # untranslated
"""Beside numbers these mark a gap. Beside Mild and Severe, or NY and TX, they do not."""
_AUTO_RATIO = 5
LARGEST = 1e140  # Sums of squared distances must stay finite.


class ScaleReason(Reason):
    """Why `auto` chose a scale. Each follows the word "because"."""

    DRAWN = template("drawn points keep their own units")
    COORDINATES = template("the columns are coordinates")
    ONE_VARIES = template("fewer than two columns vary")
    UNEQUAL = template("{wide} varies {times} times as widely as {narrow}")
    EQUAL = template("the columns vary about equally widely")


@dataclass(frozen=True)
class Preparation:
    columns: tuple[str, ...]
    scale: str = "none"
    scale_reason: Message = field(default=NO_MESSAGE, compare=False)
    """Why `auto` chose the scale; empty if the user did."""
    missing: str = "drop"
    log: tuple[str, ...] = ()
    target: str | None = None
    """The class column, which is never a feature."""

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise InputError(
                tr(
                    "Unknown scale {scale!r}. Use auto, {scales}.",
                    scale=self.scale,
                    scales=", ".join(SCALES),
                )
            )
        if self.missing not in MISSING_RULES:
            raise InputError(
                tr("Missing values take drop or median, not {missing!r}.", missing=self.missing)
            )

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "scale_reason": self.scale_reason.as_dict()}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Preparation":
        fields = {**saved, "columns": tuple(saved["columns"]), "log": tuple(saved["log"])}
        fields["scale_reason"] = Message.from_dict(saved["scale_reason"])
        return cls(**fields)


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
    """Rows left out for a missing value."""
    n_excluded: int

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
        if column.values is not None and not len(column.strays):
            values = column.values[self.rows]
            levels = np.unique(values[~np.isnan(values)])
            codes = np.where(np.isnan(values), -1, np.searchsorted(levels, values))
            # A class keeps its spelling, such as 01.
            first = np.zeros(len(levels) + 1, np.int64)
            first[codes[::-1]] = self.rows[::-1]
            names = self.table.cells.get_column(column.name).gather(first[:-1]).str.strip_chars()
            return codes.astype(np.int32), tuple(names)
        texts = pl.lit(self.table.cells.get_column(column.name).gather(self.rows))
        bare = texts.str.strip_chars()
        has_class = ~is_missing(texts) | bare.is_in(_ALSO_CLASSES)
        known = pl.select(pl.when(has_class).then(bare)).to_series()
        names = known.drop_nulls().unique().sort()
        ranks = known.cast(pl.Enum(names)).to_physical().cast(pl.Int32).fill_null(-1)
        return ranks.to_numpy(), tuple(names)

    def original(self, name: str) -> Floats:
        """A number column at the clustered rows, in the user's units, filled as for clustering."""
        values = self.table.numbers(name)
        if len(self.rows) < len(values):
            values = values[self.rows]
        encoder = self.space.numbers.get(name)
        return values if encoder is None else encoder.filled(values)

    def variance_shares(self) -> Floats:
        """Each column's share of the total variance after scaling."""
        variances = np.array([moments(column)[1] ** 2 for column in self.points.T])
        return variances / (variances.sum() or 1.0)


def choose_preparation(
    table: Table,
    columns: Iterable[str] | None = None,
    scale: str = "auto",
    missing: str = "drop",
    log: Iterable[str] = (),
    target: str | None = None,
) -> Preparation:
    """Check the user's choices, and decide the columns and the scale where they are left open."""
    if target is not None:
        table.column(target)
    if columns is None:
        columns = (column.name for column in table.columns if not column.unused_reason)
    chosen = tuple(name for name in dict.fromkeys(columns) if name != target)
    wanted = tuple(log)
    for name in (*chosen, *wanted):
        table.numbers(name)
    logged = tuple(name for name in chosen if name in wanted)
    reason = NO_MESSAGE
    if scale == "auto":
        scale, reason = _auto_scale(table, chosen, logged)
    return Preparation(chosen, scale, reason, missing, logged, target)


def _auto_scale(table: Table, names: tuple[str, ...], log: tuple[str, ...]) -> tuple[str, Message]:
    if table.source.format == "drawn":
        return "none", ScaleReason.DRAWN()
    if 0 < len(names) <= 3 and all(map(COORDINATE_NAME.fullmatch, names)):
        return "none", ScaleReason.COORDINATES()
    deviations = {}
    for name in names:
        activity.checkpoint()
        values = table.numbers(name)
        if table.column(name).missing or table.excluded.any():
            values = values[~(np.isnan(values) | table.excluded)]
        if name in log:
            values = np.log(values[values > 0])
        if len(values) and max(map(abs, table.column(name).extent)) <= LARGEST:
            deviations[name] = moments(values)[1]
    varying = sorted((deviation, name) for name, deviation in deviations.items() if deviation)
    if len(varying) < 2:
        return "none", ScaleReason.ONE_VARIES()
    (least, narrow), (most, wide) = varying[0], varying[-1]
    if most > _AUTO_RATIO * least:
        times = round(most / least, 1 if most < 10 * least else 0)
        return "zscore", ScaleReason.UNEQUAL(wide=wide, times=times, narrow=narrow)
    return "none", ScaleReason.EQUAL()


def prepare(table: Table, preparation: Preparation, space: Space | None = None) -> Prepared:
    """The table's points, in `space` or else in a space that is fitted to them."""
    names = preparation.columns
    if not names:
        raise InputError(_why_no_columns(table))
    usable = ~table.excluded
    n_included = int(np.count_nonzero(usable))
    for name in names:
        values = table.numbers(name)
        if preparation.missing == "drop" and table.column(name).missing:
            usable &= ~np.isnan(values)
    rows = np.flatnonzero(usable)
    if not len(rows):
        raise InputError(_why_no_rows(table, names, n_included))
    columns = []
    for name in names:
        activity.checkpoint()
        columns.append(table.numbers(name)[rows if len(rows) < table.n_rows else slice(None)])
        _check_values(table.column(name), columns[-1], rows, name in preparation.log)
    space = space or _fitted_space(preparation, columns)
    points = space.embed(columns)
    points.flags.writeable = False
    n_excluded = table.n_rows - n_included
    return Prepared(table, preparation, space, points, rows, n_included - len(rows), n_excluded)


def _fitted_space(preparation: Preparation, columns: list[Floats]) -> Space:
    encoders, scalings = [], []
    for name, values in zip(preparation.columns, columns, strict=True):
        activity.checkpoint()
        fill = _median(name, values) if preparation.missing == "median" else None
        encoders.append(NumberEncoder((name,), fill, name in preparation.log))
        coordinates = encoders[-1].encode([values])
        scalings += [offset_and_spread(each, preparation.scale) for each in coordinates]
    offset, spread = np.array(scalings).T.copy()
    return Space(tuple(encoders), offset, spread, preparation.scale)


def _check_values(column: Column, values: Floats, rows: Indices, log: bool) -> None:
    if log and column.extent[0] <= 0 and (values <= 0).any():
        least = np.nanargmin(values)
        raise InputError(
            tr(
                "Column {name!r} has {value} in row {row:,}, which has no logarithm. Turn the"
                " logarithm off, or exclude the rows that are not positive.",
                name=column.name,
                value=values[least],
                row=rows[least] + 1,
            )
        )
    if not log and max(map(abs, column.extent)) > LARGEST and (abs(values) > LARGEST).any():
        raise InputError(
            tr(
                "Column {name!r} has a number beyond ±{limit:g} in row {row:,}, too large for"
                " distances. Exclude that row.",
                name=column.name,
                limit=LARGEST,
                row=rows[np.nanargmax(abs(values))] + 1,
            )
        )


def _median(name: str, values: Floats) -> float:
    present = values[~np.isnan(values)]
    if not len(present):
        raise InputError(
            tr("Column {name!r} has no numbers to take a median of. Leave it out.", name=name)
        )
    return float(np.median(present, overwrite_input=True))


def _why_no_columns(table: Table) -> str:
    numeric = [column for column in table.columns if column.kind == "number"]
    if not numeric:
        return tr("The table has no column of numbers. Check the separator and the header row.")
    reasons = [f"{c.name}: {c.unused_reason}" for c in numeric[:3] if c.unused_reason]
    if not reasons:
        return tr("No column is chosen. Choose at least one column of numbers.")
    return tr(
        "No column is chosen ({reasons}). Choose at least one column of numbers.",
        reasons="; ".join(reasons),
    )


def _why_no_rows(table: Table, names: tuple[str, ...], n_included: int) -> str:
    if not table.n_rows:
        return tr("The table has no rows.")
    if not n_included:
        return tr("Every row is excluded. Include some rows again.")
    worst = max((table.column(name) for name in names), key=lambda column: column.missing)
    return trn(
        "Every row has a missing value; {column!r} lacks {n:,} number. Leave that column out, or"
        " fill missing values with the median.",
        "Every row has a missing value; {column!r} lacks {n:,} numbers. Leave that column out, or"
        " fill missing values with the median.",
        worst.missing,
        column=worst.name,
    )
