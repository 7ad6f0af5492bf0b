"""Checking the user's choices of preparation, and deciding those left open."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from clusterapp.distance import Distance
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables.auto_scale import with_scale
from clusterapp.tables.fitting import is_categorical
from clusterapp.tables.levels import level_key, levels_of
from clusterapp.tables.meaning.ticking import unticked
from clusterapp.tables.preparation import Preparation, ScaleReason, as_codes
from clusterapp.tables.prepared import prepare
from clusterapp.tables.roles import Code, Role
from clusterapp.tables.table import Table

_AMBIGUOUS_RATIO = 5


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
    own_orders, measure = _orders(table, orders or {}), Distance.named(distance)
    own_roles = dict.fromkeys(own_orders, Role.ORDINAL)
    own_roles |= {name: Role.named(role) for name, role in (roles or {}).items()}
    if wild == "auto":
        automatic.add("wild")
        as_given = scale != "auto" or table.is_drawn or measure is Distance.COSINE
        wild = "keep" if as_given else "cap"
    chosen = Preparation(
        (),
        "none" if scale == "auto" else scale,
        missing=missing,
        target=target,
        wild=wild,
        distance=measure,
        roles={
            name: role for name, role in own_roles.items() if role is not table.column(name).role
        },
        orders=own_orders,
        missing_codes=_missing_codes(table, missing_codes),
        weights=_weights(table, weights or {}),
        automatic=frozenset(automatic),
    )
    if columns is None:
        columns = _default_columns(table, chosen, own_roles)
    return with_scale(table, _with_columns(table, chosen, columns), scale, log)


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
    in_doubt = chosen.scale_reason.reason in (ScaleReason.DIFFERENT, ScaleReason.ONE_SCALE)
    if not in_doubt or chosen.distance is Distance.MAHALANOBIS:
        return chosen
    unscaled = replace(chosen, scale="none", scale_reason=ScaleReason.TYPED_DISTANCE())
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


def _default_columns(table: Table, chosen: Preparation, roles: Mapping[str, Role]) -> list[str]:
    if chosen.target is not None:
        roles = {**roles, chosen.target: Role.CLASS}
    if table.is_drawn or (not roles and "missing_codes" in chosen.automatic):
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
