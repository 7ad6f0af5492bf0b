"""From a table to the points that are clustered: columns, missing values, logarithms, scaling."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.errors import InputError
from clusterapp.tables.numbers import is_missing
from clusterapp.tables.scaling import UNITS, Transform, moments, offset_and_spread
from clusterapp.tables.table import COORDINATE_NAME, Table
from clusterapp.wording import count, number

SCALES = tuple(UNITS)
MISSING_RULES = ("drop", "median")
_ALSO_CLASSES = ("None", "none", "NONE", "Nil", "nil", "ND")
"""Beside numbers these mark a gap. Beside Mild and Severe, or NY and TX, they do not."""
_AUTO_RATIO = 5
_LARGEST = 1e140  # Sums of squared distances must stay finite.
_BLOCK_CELLS = 32_768  # Columns are interleaved in blocks that stay in the processor's cache.


@dataclass(frozen=True)
class Preparation:
    columns: tuple[str, ...]
    scale: str = "none"
    scale_reason: str = field(default="", compare=False)
    """Why `auto` chose the scale; empty if the user did."""
    missing: str = "drop"
    log: tuple[str, ...] = ()
    target: str | None = None
    """The class column, which is never a feature."""

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise InputError(f"Unknown scale {self.scale!r}. Use auto, {', '.join(SCALES)}.")
        if self.missing not in MISSING_RULES:
            raise InputError(f"Missing values take drop or median, not {self.missing!r}.")

    def as_dict(self) -> dict[str, Any]:
        return {**asdict(self), "columns": list(self.columns), "log": list(self.log)}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Preparation":
        fields = {**saved, "columns": tuple(saved["columns"]), "log": tuple(saved["log"])}
        return cls(**fields)


@dataclass(frozen=True, eq=False)
class Prepared:
    table: Table
    preparation: Preparation
    transform: Transform
    points: Floats
    """(n, d), in C order, read-only."""
    rows: Indices
    """The table row of each point, ascending."""
    n_incomplete: int
    """Rows left out for a missing value."""
    n_excluded: int

    @cached_property
    def classes(self) -> tuple[Labels, tuple[str, ...]] | None:
        """Each point's class (-1: unknown) and the sorted class names, if there is a target."""
        if self.preparation.target is None:
            return None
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
        if self.transform.fill is not None and name in self.transform.columns:
            return _filled(values, self.transform.fill[self.transform.columns.index(name)])
        return values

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
    reason = ""
    if scale == "auto":
        scale, reason = _auto_scale(table, chosen, logged)
    return Preparation(chosen, scale, reason, missing, logged, target)


def _auto_scale(table: Table, names: tuple[str, ...], log: tuple[str, ...]) -> tuple[str, str]:
    if table.source.format == "drawn":
        return "none", "drawn points keep their own units"
    if 0 < len(names) <= 3 and all(map(COORDINATE_NAME.fullmatch, names)):
        return "none", "the columns are coordinates"
    deviations = {}
    for name in names:
        activity.checkpoint()
        values = table.numbers(name)
        if table.column(name).missing or table.excluded.any():
            values = values[~(np.isnan(values) | table.excluded)]
        if name in log:
            values = np.log(values[values > 0])
        if len(values) and max(map(abs, table.column(name).extent)) <= _LARGEST:
            deviations[name] = moments(values)[1]
    varying = sorted((deviation, name) for name, deviation in deviations.items() if deviation)
    if len(varying) < 2:
        return "none", "fewer than two columns vary"
    (least, narrow), (most, wide) = varying[0], varying[-1]
    if most > _AUTO_RATIO * least:
        times = number(round(most / least, 1 if most < 10 * least else 0))
        return "zscore", f"{wide} varies {times} times as widely as {narrow}"
    return "none", "the columns vary about equally widely"


def prepare(table: Table, preparation: Preparation) -> Prepared:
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

    features, fills, scalings = [], [], []
    for name in names:
        activity.checkpoint()
        values = table.numbers(name)
        if len(rows) < table.n_rows:
            values = values[rows]
        if preparation.missing == "median":
            fills.append(_median(name, values))
            values = _filled(values, fills[-1])
        if name in preparation.log:
            values = _logarithm(name, values, rows)
        elif max(map(abs, table.column(name).extent)) > _LARGEST and abs(values).max() > _LARGEST:
            raise InputError(
                f"Column {name!r} has a number beyond ±{_LARGEST:g} in row "
                f"{rows[abs(values).argmax()] + 1:,}, too large for distances. Exclude that row."
            )
        features.append(values)
        scalings.append(offset_and_spread(values, preparation.scale))

    offset, spread = np.array(scalings).T.copy()
    log = np.array([name in preparation.log for name in names])
    fill = np.array(fills) if fills else None
    transform = Transform(names, log, fill, offset, spread, UNITS[preparation.scale])
    points = _interleave(features, None if preparation.scale == "none" else transform)
    n_excluded = table.n_rows - n_included
    return Prepared(table, preparation, transform, points, rows, n_included - len(rows), n_excluded)


def _interleave(features: list[Floats], transform: Transform | None) -> Floats:
    points = np.empty((len(features[0]), len(features)))
    step = max(_BLOCK_CELLS // len(features), 512)
    for start in range(0, len(points), step):
        activity.checkpoint()
        block = np.array([values[start : start + step] for values in features])
        if transform is not None:
            block -= transform.offset[:, None]
            block /= transform.spread[:, None]
        points[start : start + step] = block.T
    points.flags.writeable = False
    return points


def _filled(values: Floats, fill: float) -> Floats:
    gaps = np.isnan(values)
    return np.where(gaps, fill, values) if gaps.any() else values


def _median(name: str, values: Floats) -> float:
    present = values[~np.isnan(values)]
    if not len(present):
        raise InputError(f"Column {name!r} has no numbers to take a median of. Leave it out.")
    return float(np.median(present, overwrite_input=True))


def _logarithm(name: str, values: Floats, rows: Indices) -> Floats:
    least = values.argmin()
    if values[least] <= 0:
        raise InputError(
            f"Column {name!r} has {number(values[least])} in row {rows[least] + 1:,}, which has "
            "no logarithm. Turn the logarithm off, or exclude the rows that are not positive."
        )
    return np.log(values)


def _why_no_columns(table: Table) -> str:
    numeric = [column for column in table.columns if column.kind == "number"]
    if not numeric:
        return "The table has no column of numbers. Check the separator and the header row."
    reasons = [f"{c.name}: {c.unused_reason}" for c in numeric[:3] if c.unused_reason]
    detail = f" ({'; '.join(reasons)})" if reasons else ""
    return f"No column is chosen{detail}. Choose at least one column of numbers."


def _why_no_rows(table: Table, names: tuple[str, ...], n_included: int) -> str:
    if not table.n_rows:
        return "The table has no rows."
    if not n_included:
        return "Every row is excluded. Include some rows again."
    worst = max((table.column(name) for name in names), key=lambda column: column.missing)
    return (
        f"Every row has a missing value; {worst.name!r} lacks {count(worst.missing, 'number')}. "
        "Leave that column out, or fill missing values with the median."
    )
