"""Whether the columns keep their units, or are logged and scaled."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from clusterapp import activity
from clusterapp.arrays import Floats
from clusterapp.distance import Distance
from clusterapp.messages import Message
from clusterapp.tables import tails
from clusterapp.tables.fitting import encoder_for, is_categorical
from clusterapp.tables.meaning import names as hints
from clusterapp.tables.preparation import Preparation, ScaleReason
from clusterapp.tables.prepared import LARGEST
from clusterapp.tables.roles import Role
from clusterapp.tables.sampling import included_sample, sorted_numbers
from clusterapp.tables.table import COORDINATE_NAME, Table

_COORDINATES = hints.Hint(r"[xyz]|easting|northing")


def with_scale(
    table: Table, chosen: Preparation, scale: str, log: Iterable[str] | None
) -> Preparation:
    """`chosen` with its logarithms and its scale, decided where they are None and "auto"."""
    amounts = loggable(table, chosen)
    if log is not None:
        wanted = {table.column(name).name for name in log}
        chosen = replace(chosen, log=tuple(name for name in amounts if name in wanted))
    if why := _why_own_units(table, chosen, amounts):
        return replace(chosen, scale_reason=why) if scale == "auto" else chosen
    if scale != "auto" and (log is not None or scale == "none"):
        return chosen
    samples = _samples(table, chosen)
    standardized = _standardized(samples)
    one_scale = standardized or _on_one_scale(table, chosen, samples)
    if log is None:
        measures = (name for name in amounts if chosen.role(table.column(name)) is Role.MEASURE)
        skewed = tuple(name for name in measures if tails.is_skewed(samples[name]))
        # Where a few pixels of an image are skewed, it is still an image.
        if standardized or (one_scale and 2 * len(skewed) <= len(samples)):
            skewed = ()
        chosen = replace(chosen, log=skewed)
    if scale != "auto":
        return chosen
    varying = {name: each for name, each in samples.items() if len(each) and each[0] < each[-1]}
    if len(varying) + len(chosen.columns) - len(samples) < 2:
        return replace(chosen, scale_reason=ScaleReason.ONE_VARIES())
    if one_scale and not chosen.log:
        return replace(chosen, scale_reason=ScaleReason.ONE_SCALE())
    return replace(chosen, scale="zscore", scale_reason=ScaleReason.DIFFERENT())


def loggable(table: Table, chosen: Preparation) -> list[str]:
    """The ticked columns that are plain numbers."""
    places = {name for pair in chosen.places(table) for name in pair}
    columns = (table.column(name) for name in chosen.columns if name not in places)
    return [
        c.name
        for c in columns
        if not is_categorical(c, chosen)
        and not (chosen.role(c) is Role.ORDINAL and (c.kind == "text" or chosen.order(c)))
    ]


def _why_own_units(table: Table, chosen: Preparation, amounts: list[str]) -> Message | None:
    names = chosen.columns
    if table.is_drawn:
        return ScaleReason.DRAWN()
    if len(names) == 2 and chosen.places(table):
        return ScaleReason.PLACES()
    if chosen.distance is Distance.COSINE:
        return ScaleReason.DIRECTIONS()
    if not 0 < len(amounts) == len(names) <= 3:
        return None
    # Such as "pos x" and "pos y", which differ in nothing else.
    stems = {re.sub(r"\b(?:[xyz]|easting|northing)\b", "", hints.words(name)) for name in names}
    named = len(names) > 1 and len(stems) == 1 and all(map(_COORDINATES, names))
    return (
        ScaleReason.COORDINATES() if named or all(map(COORDINATE_NAME.fullmatch, names)) else None
    )


def _samples(table: Table, chosen: Preparation) -> dict[str, Floats]:
    """A sorted sample of each ticked column that is no category or place."""
    rows, samples = included_sample(table.excluded), {}
    places = {name for pair in chosen.places(table) for name in pair}
    for column in map(table.column, chosen.columns):
        activity.checkpoint()
        if not (column.name in places or is_categorical(column, chosen)):
            values = encoder_for(table, chosen, column).read(table, column.name)
            samples[column.name] = sorted_numbers(values[rows]).clip(-LARGEST, LARGEST)
    return samples


def _standardized(samples: Mapping[str, Floats]) -> bool:
    """Whether the columns are z-scores already."""
    return len(samples) > 1 and all(
        len(each) > 2 and abs(each.mean()) < 0.05 and abs(each.std() - 1) < 0.05
        for each in samples.values()
    )


def _on_one_scale(table: Table, chosen: Preparation, samples: Mapping[str, Floats]) -> bool:
    """Answers, pixels or a series of years: where a narrow column is narrow for a good reason."""
    if len(samples) < len(chosen.columns) or not samples or min(map(len, samples.values())) < 2:
        return False
    lows, highs = np.array([each[[0, -1]] for each in samples.values()]).T
    if all(chosen.role(table.column(name)) is Role.ORDINAL for name in samples):
        # Some question may lack an answer at either end.
        return bool(lows.min() >= 0 and np.ptp(lows) <= 2 and highs.max() - np.median(highs) <= 1)
    on_bounds = min((lows == lows.min()).mean(), (highs == highs.max()).mean())
    if len(samples) >= 3 and on_bounds > 0.6:
        return True
    stems = {re.sub(r"\d+", "", hints.words(name)).strip() for name in samples}
    if len(stems) > 1 or table.source.header_row == 0:
        return False
    # Named alike but for a number. Anonymous columns are too, so the values must agree.
    quartiles = np.array([each[[len(each) // 4, -1 - len(each) // 4]] for each in samples.values()])
    widths = np.array(list(map(tails.core_width, samples.values())))
    first, third = np.median(quartiles, axis=0)
    overlap = lows.max() <= third and highs.min() >= first
    return bool(overlap and widths.max() <= 4 * np.quantile(widths, 0.1))
