"""Fitting a space to a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from clusterapp import activity
from clusterapp.arrays import Floats
from clusterapp.distance import Distance
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables import tails
from clusterapp.tables.encoders import (
    MOST_LEVELS,
    CategoryEncoder,
    Encoder,
    NumberEncoder,
    OrdinalEncoder,
    PlaceEncoder,
)
from clusterapp.tables.filling import Filler
from clusterapp.tables.levels import levels_of
from clusterapp.tables.limits import MAX_CELLS, TooLarge
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.roles import QUANTITIES, Code, Role
from clusterapp.tables.sampling import sample_places, sorted_numbers
from clusterapp.tables.scaling import moments, offset_and_spread
from clusterapp.tables.space import Space
from clusterapp.tables.table import Column, Table
from clusterapp.tables.threads import side_by_side

_RARE_SHARE = 0.005
_FILLER_ROWS, _FILLER_CELLS = 2_000, 400_000
_WILD_PLACE = 10
_SCALED_ROWS = 100_000
MOST_WHITENED = 500


def encoders_for(table: Table, preparation: Preparation) -> tuple[Encoder, ...]:
    """Enough to read each column's values. `fitted_space` completes them."""
    places = {name: pair for pair in preparation.places(table) for name in pair}
    known = {code for codes in preparation.missing_codes.values() for code in codes}
    worded = (n for n in preparation.columns if is_categorical(table.column(n), preparation))
    side_by_side(partial(levels_of, table), worded, table.n_rows)
    encoders: dict[object, Encoder] = {}
    for name in preparation.columns:
        activity.checkpoint()
        if (pair := places.get(name)) is None:
            encoders[name] = encoder_for(table, preparation, table.column(name), known)
        elif pair not in encoders:
            encoders[pair] = _place_encoder(table, preparation, pair, name == pair[0])
    width = sum(len(encoder.coordinates) for encoder in encoders.values())
    if table.n_rows * width > MAX_CELLS:
        raise TooLarge(
            tr(
                "With the levels of its categories, the table is over the limit of {limit:,} cells."
                " Untick some categories.",
                limit=MAX_CELLS,
            )
        )
    return tuple(encoders.values())


def is_categorical(column: Column, preparation: Preparation) -> bool:
    """Whether it goes by its levels. A ticked column of names does, and one of years does not."""
    role = preparation.role(column)
    return role is Role.CATEGORY or (column.kind == "text" and role not in QUANTITIES)


def encoder_for(
    table: Table, preparation: Preparation, column: Column, known: set[Code] | None = None
) -> Encoder:
    """`known` are the missing codes of all columns."""
    name, codes = column.name, preparation.codes(column.name)
    if is_categorical(column, preparation):
        return _category_encoder(table, name, codes)
    if preparation.role(column) is Role.ORDINAL and (
        order := ordinal_order(table, preparation, name)
    ):
        return OrdinalEncoder((name,), codes=codes, order=order)
    # New rows may have another column's code here too.
    low, high = column.extent
    numbers = sorted(code for code in known or () if not isinstance(code, str))
    far = (code for code in numbers if max(low - code, code - high) > high - low > 0)
    return NumberEncoder((name,), codes=tuple(dict.fromkeys((*codes, *far))))


def ordinal_order(table: Table, preparation: Preparation, name: str) -> tuple[str, ...]:
    """The levels of an ordinal column of words, lowest first. Numbers order themselves."""
    column = table.column(name)
    if (order := preparation.order(column)) or column.kind == "number":
        return order
    levels = levels_of(table, name)
    kept = np.flatnonzero(~levels.gaps(preparation.codes(name)))
    if len(kept) > MOST_LEVELS:
        raise InputError(
            tr(
                "Column {name!r} has over {most} different words, too many to put in order.",
                name=name,
                most=MOST_LEVELS,
            )
        )
    return tuple(levels.names[level] for level in kept)


def _category_encoder(table: Table, name: str, codes: tuple[Code, ...]) -> CategoryEncoder:
    levels = levels_of(table, name)
    counts = levels.counts
    if table.excluded.any():
        counts = np.bincount(levels.codes[~table.excluded], minlength=len(counts))
    counts = np.where(levels.gaps(codes), 0, counts)
    if not counts.any():
        raise InputError(tr("Column {name!r} has no values. Leave it out.", name=name))
    commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
    least = 1 if np.count_nonzero(counts) == 2 else max(2, _RARE_SHARE * counts.sum())
    kept = np.sort(commonest[: max(1, np.count_nonzero(counts[commonest] >= least))])
    pooled = bool(len(kept) < np.count_nonzero(counts))
    return CategoryEncoder((name,), None, codes, tuple(levels.names[i] for i in kept), pooled)


def _place_encoder(
    table: Table, preparation: Preparation, pair: tuple[str, str], latitude_first: bool
) -> PlaceEncoder:
    codes = tuple(dict.fromkeys(code for name in pair for code in preparation.codes(name)))
    longitudes = _sample(Encoder(pair, codes=codes).read(table, pair[1]))
    low, high = longitudes[[0, -1]] if len(longitudes) else (0, 0)
    columns, west = pair if latitude_first else pair[::-1], 0.0 if high > 180 else -180.0
    place = PlaceEncoder(columns, None, codes, latitude_first, west, crossing=True)
    crossing = high > low and np.ptp(place.unwrapped(longitudes)) < 0.75 * (high - low)
    return replace(place, crossing=bool(crossing))


def fitted_space(
    table: Table, preparation: Preparation, encoders: Sequence[Encoder], values: Sequence[Floats]
) -> Space:
    """`values` has an array for each of the encoders' columns, over the rows to be clustered."""
    by_name = dict(zip(preparation.columns, values, strict=True))
    fitted = [_fitted(encoder, preparation, by_name[encoder.columns[0]]) for encoder in encoders]
    if preparation.wild == "cap":
        fitted = _with_limits(fitted, table, preparation, by_name)

    def weighted(encoder: Encoder) -> list[tuple[float, float]]:
        weights = [preparation.weights.get(name, 1.0) for name in encoder.columns]
        own = _scalings(encoder, preparation, [by_name[name] for name in encoder.columns])
        return [(at, spread * len(weights) / sum(weights)) for at, spread in own]

    scalings = [each for own in side_by_side(weighted, fitted, len(values[0])) for each in own]
    offset, spread = np.array(scalings).T.copy()
    space = Space(tuple(fitted), offset, spread, preparation.scale)
    if preparation.missing == "fill" and len(values) >= 3:
        most = min(_FILLER_ROWS, max(_FILLER_CELLS // len(offset), 100))
        rows = sample_places(len(values[0]), most)
        space = replace(space, filler=Filler.fitted(space.scaled([each[rows] for each in values])))
    distance = preparation.distance
    if distance is Distance.EUCLIDEAN and [type(each) for each in fitted] == [PlaceEncoder]:
        distance = Distance.GREAT_CIRCLE if (spread == 1).all() else distance
    return _with_distance(space, distance, values)


def _fitted(encoder: Encoder, preparation: Preparation, values: Floats) -> Encoder:
    activity.checkpoint()
    name = encoder.columns[0]
    if isinstance(encoder, PlaceEncoder):
        return encoder
    if np.isnan(values[0]) and np.isnan(values).all():
        raise InputError(tr("Column {name!r} has no values. Leave it out.", name=name))
    if preparation.missing == "median":
        present = values[~np.isnan(values)]
        if isinstance(encoder, CategoryEncoder):
            return replace(encoder, fill=encoder.commonest(present))
        encoder = replace(encoder, fill=float(np.median(present, overwrite_input=True)))
    if isinstance(encoder, NumberEncoder) and name in preparation.log:
        shift = tails.log_shift(_sample(values)) if np.fmin.reduce(values) <= 0 else None
        encoder = replace(encoder, log=True, shift=shift)
    return encoder


def _sample(values: Floats) -> Floats:
    return sorted_numbers(values[sample_places(len(values))])


def _with_limits(
    encoders: list[Encoder], table: Table, preparation: Preparation, values: dict[str, Floats]
) -> list[Encoder]:
    measures = {
        name: (encoder, encoder.logged(_sample(values[name])))
        for encoder, name in ((each, each.columns[0]) for each in encoders)
        if type(encoder) is NumberEncoder
    }
    widths = {name: tails.core_width(sample) for name, (_, sample) in measures.items()}
    if preparation.scale == "none":  # In one unit, a value is wild only if it is so for all.
        widths = dict.fromkeys(widths, max(widths.values(), default=0.0))
    limited: dict[str, Encoder] = {}
    for name, (encoder, sample) in measures.items():
        low, high = tails.fences(sample, widths[name])
        own = values[name]
        ends = table.column(name).extent
        if own is not table.column(name).values:
            ends = np.fmin.reduce(own), np.fmax.reduce(own)
        least, greatest = encoder.logged(np.array(ends))
        if encoder.log and encoder.shift is None and np.isfinite(low):
            encoder = replace(encoder, floor=low)
        if ends[0] < 0 < high < np.inf and tails.has_stray_negatives(own, _sample(own)):
            encoder, low = replace(encoder, never_negative=True), 0.0
        wild = least < low or greatest > high
        if wild and not encoder.never_negative:
            low, high = tails.limits(sample, widths[name])
        limited[name] = replace(encoder, limits=(low, high)) if wild else encoder
    for place in (each for each in encoders if isinstance(each, PlaceEncoder)):
        limited[place.columns[0]] = _limited_place(place, values)
    return [limited.get(encoder.columns[0], encoder) for encoder in encoders]


def _limited_place(place: PlaceEncoder, values: dict[str, Floats]) -> PlaceEncoder:
    """Outskirts are no mistake, so only a place that is very far out sets limits."""
    halves = values[place.latitude], place.unwrapped(values[place.longitude])
    samples = list(map(_sample, halves))
    width = max(map(tails.core_width, samples))
    for half, sample in zip(halves, samples, strict=True):
        low, high = tails.fences(sample, _WILD_PLACE * width)
        if np.fmin.reduce(half) < low or np.fmax.reduce(half) > high:
            return replace(
                place, limits=tails.limits(samples[0], width) + tails.limits(samples[1], width)
            )
    return place


def _scalings(
    encoder: Encoder, preparation: Preparation, values: list[Floats]
) -> list[tuple[float, float]]:
    """The offset and the spread of each coordinate."""
    if preparation.scale == "none":
        return [(0.0, 1.0)] * len(encoder.coordinates)
    if isinstance(encoder, CategoryEncoder):
        # Two levels are √2 apart, as two random rows are in a column of z-scores.
        return [(0.0, 0.5**0.5 if encoder.is_flag else 1.0)] * len(encoder.coordinates)
    if (
        preparation.wild == "cap"
        and preparation.scale == "zscore"
        and len(values[0]) > 2 * _SCALED_ROWS
    ):
        # With no wild value to sway them, a sample gives the mean and the spread within 1%.
        values = [each[sample_places(len(each), _SCALED_ROWS)] for each in values]
    if isinstance(encoder, NumberEncoder | PlaceEncoder) and encoder.limits:
        tame = ~encoder.is_wild(values)
        values = [each[tame] for each in values]
    coordinates = [_known(each) for each in encoder.encode(values)]
    if not isinstance(encoder, NumberEncoder):
        # One spread for a place keeps the map's proportions. It weighs as much as two columns.
        means, deviations = zip(*map(moments, coordinates), strict=True)
        return [(mean, float(np.linalg.norm(deviations)) / 2**0.5 or 1.0) for mean in means]
    [own] = coordinates
    offset, spread = offset_and_spread(own, preparation.scale)
    if preparation.wild == "cap" and preparation.scale == "zscore":
        spread = max(spread, tails.least_spread(_sample(own)))
    return [(offset, spread)]


def _known(values: Floats) -> Floats:
    gaps = np.isnan(values)
    return np.zeros(1) if gaps.all() else values[~gaps] if gaps.any() else values


def space_of_points(points: Floats, names: Sequence[str], distance: Distance) -> Space:
    """For an array that is taken as it is, apart from its distance."""
    width = points.shape[1]
    names = names if len(set(names)) == width else [str(place) for place in range(width)]
    encoders = tuple(NumberEncoder((name,)) for name in names)
    return _with_distance(
        Space(encoders, np.zeros(width), np.ones(width)), distance, list(points.T)
    )


def _with_distance(space: Space, distance: Distance, values: Sequence[Floats]) -> Space:
    """`space`, fitted so that `distance` is the Euclidean one between its points."""
    if distance is Distance.MANHATTAN and space.places:
        raise InputError(
            tr(
                "Manhattan distance has no meaning on the globe. Choose another distance, or make"
                " {name!r} a measure.",
                name=space.places[0].latitude,
            )
        )
    if distance is Distance.COSINE:
        rows = sample_places(len(values[0]))
        lengths = np.linalg.norm(space.embed([each[rows] for each in values]), axis=1)
        space = replace(space, length=float(lengths.mean()) or 1.0)
    if distance is Distance.MAHALANOBIS:
        if len(space.offset) > MOST_WHITENED:
            raise TooLarge(
                tr(
                    "Mahalanobis distance takes at most {most} columns, counting each level of a"
                    " category.",
                    most=MOST_WHITENED,
                )
            )
        space = replace(space, whitening=_whitening(space.embed(values)))
    return replace(space, distance=distance)


def _whitening(points: Floats) -> Floats:
    """Of all whitenings, the one whose coordinates stay closest to the columns (ZCA-cor)."""
    points -= points[0].copy()
    points -= points.mean(axis=0)
    covariance = np.einsum("ij,ik->jk", points, points) / max(len(points) - 1, 1)
    deviations = np.sqrt(np.diag(covariance))
    deviations[deviations == 0] = 1
    variances, axes = np.linalg.eigh(covariance / np.outer(deviations, deviations))
    # A column that is the sum of others, as a category's last level is, adds no direction.
    kept = variances > 1e-10 * variances.max()
    roots, axes = np.sqrt(variances[kept]), axes[:, kept]
    there, back = (axes / roots) @ axes.T, (axes * roots) @ axes.T
    return np.array([there / deviations[:, None], back * deviations])
