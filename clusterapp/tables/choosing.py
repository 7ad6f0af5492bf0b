"""Deciding what the user left open: the columns, the logarithms and the scale."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from clusterapp import activity
from clusterapp.arrays import Floats
from clusterapp.distance import Distance
from clusterapp.errors import InputError
from clusterapp.messages import Message, tr
from clusterapp.tables import tails
from clusterapp.tables.fitting import encoder_for, is_categorical
from clusterapp.tables.levels import level_key, levels_of
from clusterapp.tables.meaning import names as hints
from clusterapp.tables.meaning.ticking import unticked
from clusterapp.tables.preparation import Preparation, ScaleReason, as_codes
from clusterapp.tables.prepared import prepare
from clusterapp.tables.roles import Code, Role
from clusterapp.tables.sampling import included_sample, sorted_numbers
from clusterapp.tables.table import COORDINATE_NAME, Table

_AMBIGUOUS_RATIO = 5
_COORDINATES = hints.Hint(r"[xyz]|easting|northing")


def choose_preparation(
    table: Table,
    columns: Iterable[str] | None = None,
    scale: str = "auto",
    missing: str = "fill",
    log: Iterable[str] | None = None,
    target: str | None = None,
    *,
    wild: str = "auto",
    distance: Distance | str = Distance.EUCLIDEAN,
    roles: Mapping[str, Role | str] | None = None,
    orders: Mapping[str, Iterable[str]] | None = None,
    missing_codes: Any = None,
    weights: Mapping[str, float] | None = None,
) -> Preparation:
    """Check the user's choices, and decide those that are None or "auto".

    `missing_codes` is a list for all columns, or a list for each of some columns.
    """
    left_open = {"columns": columns, "log": log, "missing_codes": missing_codes}
    automatic = {name for name, given in left_open.items() if given is None}
    if target is not None:
        table.column(target)
    own_roles = {name: Role.named(role) for name, role in (roles or {}).items()}
    chosen = Preparation(
        (),
        "none" if scale == "auto" else scale,
        missing=missing,
        target=target,
        wild=wild if wild != "auto" else "keep" if scale != "auto" or table.is_drawn else "cap",
        distance=Distance.named(distance),
        roles={
            name: role for name, role in own_roles.items() if role is not table.column(name).role
        },
        orders=_orders(table, orders or {}),
        missing_codes=_missing_codes(table, missing_codes),
        weights=_weights(table, weights or {}),
        automatic=frozenset(automatic | ({"wild"} if wild == "auto" else set())),
    )
    ordered = {name: Role.ORDINAL for name in chosen.orders if name not in own_roles}
    ordered = {name: role for name, role in ordered.items() if table.column(name).role is not role}
    chosen = replace(chosen, roles={**chosen.roles, **ordered})
    if columns is None:
        columns = default_columns(table, chosen, {**own_roles, **ordered})
    chosen = _with_columns(table, chosen, columns)
    if chosen.distance is Distance.COSINE and wild == "auto":
        chosen = replace(chosen, wild="keep")
    return _with_scale(table, chosen, scale, log)


def for_typed_distance(table: Table, chosen: Preparation, flag: str) -> Preparation:
    """A distance that is typed before anything is seen must be in units that the user knows."""
    options = chosen.options
    if "columns" in chosen.automatic:
        options["columns"] = [
            n for n in chosen.columns if not is_categorical(table.column(n), chosen)
        ]
        if chosen.columns and not options["columns"]:
            raise InputError(
                tr(
                    "With --{flag}, categories are used only if --columns names them, and the table"
                    " has nothing else.",
                    flag=flag,
                )
            )
    options |= {"log": options["log"] or (), "wild": options["wild"].replace("auto", "keep")}
    chosen = choose_preparation(table, **options)
    if not chosen.scale_reason or chosen.distance is Distance.MAHALANOBIS:
        return chosen
    own_units = chosen.scale_reason.reason not in (ScaleReason.DIFFERENT, ScaleReason.ONE_SCALE)
    unscaled = replace(chosen, scale="none", scale_reason=ScaleReason.TYPED_DISTANCE())
    if own_units:
        return chosen
    shares = prepare(table, unscaled).variance_shares()
    varying = sorted(
        (share, name) for share, name in zip(shares, chosen.columns, strict=True) if share
    )
    if varying and (ratio := float(np.sqrt(varying[-1][0] / varying[0][0]))) > _AMBIGUOUS_RATIO:
        times = round(ratio, 1 if ratio < 10 else 0)
        raise InputError(
            tr(
                "The unit of --{flag} is ambiguous, as {reason}. Add --scale none for the file's"
                " units, or --scale zscore for standard deviations.",
                flag=flag,
                reason=ScaleReason.UNEQUAL(wide=varying[-1][1], times=times, narrow=varying[0][1]),
            )
        )
    return unscaled


def default_columns(table: Table, chosen: Preparation, roles: Mapping[str, Role]) -> list[str]:
    if chosen.target is not None:
        roles = {**roles, chosen.target: Role.CLASS}
    if table.is_drawn or not (roles or "missing_codes" not in chosen.automatic):
        fit = (c for c in table.columns if not c.unused_reason)
        return [c.name for c in fit if roles.get(c.name, Role.MEASURE) is Role.MEASURE]
    coded = (c.judged(missing_codes=chosen.codes(c.name)) for c in table.columns)
    reasons = unticked(replace(table, columns=tuple(coded)), roles)
    return [name for name in table.names if name not in reasons]


def _orders(table: Table, orders: Mapping[str, Iterable[str]]) -> dict[str, tuple[str, ...]]:
    own = {}
    for name, levels in orders.items():
        order = tuple(map(str, levels))
        keys = set(map(level_key, order))
        if len(keys) < len(order) or len(keys & {*levels_of(table, name).keys}) < 2:
            raise InputError(
                tr(
                    "The order of {name!r} must name two or more of its values, each once.",
                    name=name,
                )
            )
        if order != table.column(name).order:
            own[name] = order
    return own


def _missing_codes(table: Table, given: Any) -> dict[str, tuple[Code, ...]]:
    if given is None:
        codes = {column.name: column.missing_codes for column in table.columns}
    elif isinstance(given, Mapping):
        codes = {table.column(name).name: as_codes(each) for name, each in given.items()}
    else:
        codes = dict.fromkeys(table.names, as_codes(given))
    return {name: each for name, each in codes.items() if each}


def _weights(table: Table, weights: Mapping[str, float]) -> dict[str, float]:
    try:
        own = {table.column(name).name: float(weight) for name, weight in weights.items()}
    except (TypeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(tr("A weight must be a number.")) from None
    return {name: weight for name, weight in own.items() if weight != 1}


def _with_columns(table: Table, chosen: Preparation, columns: Iterable[str]) -> Preparation:
    """The two halves of a place go side by side, as the space has them."""
    names = [table.column(name).name for name in dict.fromkeys(columns) if name != chosen.target]
    for pair in replace(chosen, columns=tuple(names)).places(table):
        first, second = sorted(pair, key=names.index)
        names.remove(second)
        names.insert(names.index(first) + 1, second)
    return replace(chosen, columns=tuple(names))


def _with_scale(
    table: Table, chosen: Preparation, scale: str, log: Iterable[str] | None
) -> Preparation:
    amounts = loggable(table, chosen)
    if log is not None:
        wanted = {table.column(name).name for name in log}
        chosen = replace(chosen, log=tuple(name for name in amounts if name in wanted))
    if why := _why_own_units(table, chosen, amounts):
        return replace(chosen, scale_reason=why) if scale == "auto" else chosen
    if scale != "auto" and (log is not None or scale == "none"):
        return chosen
    samples = _samples(table, chosen)
    if log is None:
        measures = (name for name in amounts if chosen.role(table.column(name)) is Role.MEASURE)
        skewed = tuple(name for name in measures if tails.is_skewed(samples[name]))
        # Where a few pixels of an image are skewed, it is still an image.
        if _standardized(samples) or (
            2 * len(skewed) <= len(samples) and _on_one_scale(table, chosen, samples)
        ):
            skewed = ()
        chosen = replace(chosen, log=skewed)
    if scale != "auto":
        return chosen
    varying = {name: each for name, each in samples.items() if len(each) and each[0] < each[-1]}
    if len(varying) + len(chosen.columns) - len(samples) < 2:
        return replace(chosen, scale_reason=ScaleReason.ONE_VARIES())
    if not chosen.log and (_standardized(samples) or _on_one_scale(table, chosen, samples)):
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
            samples[column.name] = sorted_numbers(values[rows]).clip(-1e140, 1e140)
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
        return bool(lows.min() >= 0 and highs.max() - np.median(highs) <= 1 >= np.ptp(lows) / 2)
    if len(samples) >= 3 and (lows == lows.min()).mean() > 0.6 < (highs == highs.max()).mean():
        return True
    series = Counter(re.sub(r"\d+", "", hints.words(name)).strip() for name in samples)
    if len(series) > 1 or table.source.header_row == 0:
        return False
    # Named alike but for a number. Anonymous columns are too, so the values must agree.
    quartiles = np.array([each[[len(each) // 4, -1 - len(each) // 4]] for each in samples.values()])
    widths = np.array(list(map(tails.core_width, samples.values())))
    overlap = (lows.max() <= np.median(quartiles[:, 1])) & (
        highs.min() >= np.median(quartiles[:, 0])
    )
    return bool(overlap and widths.max() <= 4 * np.quantile(widths, 0.1))
