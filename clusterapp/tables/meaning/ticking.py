"""Which columns form the clusters unless the user says otherwise."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from clusterapp.arrays import Indices, Labels
from clusterapp.messages import NO_MESSAGE, Message, Reason
from clusterapp.tables.encoders import MOST_LEVELS, OrdinalEncoder
from clusterapp.tables.levels import Levels, levels_of
from clusterapp.tables.meaning import association, names
from clusterapp.tables.meaning.answer_scales import are_brackets
from clusterapp.tables.meaning.guessing import with_roles
from clusterapp.tables.notes import Unused
from clusterapp.tables.numbers import missing_mask
from clusterapp.tables.roles import PLACES, QUANTITIES, Role, RoleReason
from clusterapp.tables.sampling import included_sample
from clusterapp.tables.table import Column, Table

_TESTED_ROWS, _TESTED_CELLS = 3_000, 1_000_000
_LEAST_TESTED_ROWS = 20
_BY_ROLE = {
    Role.DATE: Unused.DATE,
    Role.IDENTIFIER: Unused.IDENTIFIER,
    Role.CLASS: Unused.CLASS,
    Role.CONSTANT: Unused.CONSTANT,
    Role.TEXT: Unused.TEXT,
}
_BY_REASON: dict[Reason, Unused] = {
    RoleReason.EMPTY: Unused.EMPTY,
    RoleReason.RESULT: Unused.RESULT,
}


def judged(table: Table) -> Table:
    """The table with its roles, and the reason for each column that starts unticked."""
    table = with_roles(table)
    reasons = unticked(table, {})
    columns = (c.judged(unused_reason=reasons.get(c.name, NO_MESSAGE)) for c in table.columns)
    return replace(table, columns=tuple(columns))


def unticked(table: Table, chosen: Mapping[str, Role]) -> dict[str, Message]:
    """Why each column that does not form clusters does not, given the roles that the user chose."""
    size = min(_TESTED_ROWS, max(_TESTED_CELLS // len(table.columns), 300))
    rows = included_sample(table.excluded, size)
    reasons: dict[str, Message] = {}
    fit: dict[Role, list[Column]] = {role: [] for role in Role}
    levels: dict[str, Labels] = {}
    for column in table.columns:
        name, role = column.name, chosen.get(column.name, column.role)
        if role is Role.CATEGORY:
            levels[name] = Levels.of(table.cells[name].gather(rows)).known(column.missing_codes)
        if reason := _why_unfit(table, column, role, name in chosen, levels.get(name)):
            reasons[name] = reason
        else:
            fit[role].append(column)
    if fit[Role.CATEGORY] or fit[Role.ORDINAL]:
        few = _few_valued(table, fit, levels, rows)
        reasons |= {name: why for name, why in few.items() if chosen.get(name) not in QUANTITIES}
    ticked = [name for name in table.names if name not in reasons]
    costly = _costing_rows(table, ticked, rows)
    return reasons | {name: why for name, why in costly.items() if name not in chosen}


def why_role_is_unused(role: Role) -> Message:
    return _BY_ROLE[role]() if role in _BY_ROLE else NO_MESSAGE


def _why_unfit(
    table: Table, column: Column, role: Role, chosen: bool, levels: Labels | None
) -> Message:
    if role is Role.CONSTANT and not chosen and table.n_rows > column.missing > table.n_rows / 2:
        return Unused.MOSTLY_EMPTY()
    if role in _BY_ROLE:
        detail = None if chosen else _BY_REASON.get(column.role_reason.reason)
        return detail() if detail else why_role_is_unused(role)
    if chosen and role in QUANTITIES:
        return NO_MESSAGE
    if column.unused_reason.reason is Unused.MIXED_UNITS:
        return column.unused_reason
    if levels is None:
        coded = column.missing_codes and column.kind == "number"
        gaps = np.isnan(column.known()).sum() if coded else column.missing
        return Unused.MOSTLY_EMPTY() if 2 * gaps > table.n_rows else NO_MESSAGE
    if 2 * (levels < 0).sum() > len(levels) or not len(levels):
        return Unused.MOSTLY_EMPTY()
    commonest = np.sort(np.bincount(levels[levels >= 0]))[-MOST_LEVELS:]
    return Unused.MANY_LEVELS() if 2 * commonest.sum() < (levels >= 0).sum() else NO_MESSAGE


def _few_valued(
    table: Table, fit: Mapping[Role, list[Column]], levels: Mapping[str, Labels], rows: Indices
) -> dict[str, Message]:
    """A column of few values is a clean place to cut, so it must not do so alone."""
    categories, ordinals, measures = (
        [column.name for column in fit[role]]
        for role in (Role.CATEGORY, Role.ORDINAL, Role.MEASURE)
    )
    places = [column.name for role in PLACES for column in fit[role]]
    outnumber = len(categories) > len(measures) + len(ordinals) + len(places)
    reasons = {} if outnumber else dict.fromkeys(categories, Unused.OUTNUMBERED())
    if not (tested := ordinals + categories * outnumber):
        return reasons
    bins = association.bin_count(len(rows))
    binned = [
        association.by_frequency(levels[name], bins)
        if name in levels
        else association.by_size(_ranks(table, name)[rows], bins)
        for name in dict.fromkeys([*tested, *categories, *measures, *places])
    ]
    found = association.associations(binned, len(tested), bins)
    likely, real, strong = ({n for n, yes in zip(tested, m, strict=True) if yes} for m in found)

    def linked(group: list[str]) -> bool:
        # Two alone may be one column twice, as a city and its country are.
        count = len(real.intersection(group))
        return count >= max(len(group) / 2, 3) or count > len(measures) + len(places)

    few_rows = len(rows) < _LEAST_TESTED_ROWS
    amounts = [name for name in measures if not names.DURATION(name)]
    if len(ordinals) >= max(3, 2 * len(amounts)) and (not amounts or few_rows or linked(ordinals)):
        brackets = [c.name for c in fit[Role.ORDINAL] if are_brackets(c.order)]
        beside = [*measures, *places, *(brackets if 2 * len(brackets) < len(ordinals) else ())]
        reasons |= dict.fromkeys(beside, Unused.BESIDE_ANSWERS())
        kept = {*ordinals, *(likely if linked(categories) else ())}
    elif len(ordinals) + len(categories) > len(measures) + len(places) and linked(tested):
        kept = likely
    else:
        kept = strong.intersection(ordinals)
    if not (measures or places) and len(kept) < 2:
        return reasons  # There is nothing else to go by.
    return reasons | {name: Unused.UNRELATED() for name in tested if name not in kept}


def _costing_rows(table: Table, names: list[str], rows: Indices) -> dict[str, Message]:
    """Better to lose a few columns that have many gaps than the rows that lack them all."""
    gappy = [name for name in names if 3 * table.column(name).missing > table.n_rows]
    if not gappy or 2 * len(gappy) >= len(names):
        return {}

    def lost(columns: list[str]) -> float:
        gaps = (missing_mask(table.cells.get_column(name).gather(rows)) for name in columns)
        return float((3 * sum(gaps, np.zeros(len(rows))) > len(columns)).mean())

    saved = lost(names) - lost([name for name in names if name not in gappy])
    return dict.fromkeys(gappy, Unused.GAPS()) if saved > 0.1 else {}


def _ranks(table: Table, name: str) -> np.ndarray:
    column = table.column(name)
    if column.values is not None:
        return column.known()
    if column.order:
        return OrdinalEncoder((name,), order=column.order).read(table, name)
    return levels_of(table, name).codes.astype(np.float64)
