"""What was done to a table, in plain words, and how to undo each part of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clusterapp import activity
from clusterapp.distance import Distance
from clusterapp.messages import NO_MESSAGE, Message, tr, trn
from clusterapp.tables.encoders import OTHER, OrdinalEncoder
from clusterapp.tables.levels import level_key, levels_of
from clusterapp.tables.meaning.ticking import why_role_is_unused
from clusterapp.tables.notes import Unused
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.prepared import Prepared
from clusterapp.tables.roles import Code, Role
from clusterapp.tables.sampling import sample_places
from clusterapp.tables.table import Column, Table
from clusterapp.wording import first_few

_NAMED = 4
_NEARLY_THE_SAME = 0.97
_COMPARED_ROWS, _COMPARED_COLUMNS = 2_000, 300
_LISTED_ORDERS = 3


@dataclass(frozen=True)
class Decision:
    text: str
    undo: Mapping[str, Any] = field(default_factory=dict)
    """The options of `choose_preparation` that take it back, if any do."""
    flag: str = ""
    """What does so on the command line."""
    action: str = tr("Undo")


def decisions(prepared: Prepared) -> list[Decision]:
    makers = (_unused, _categories, _orders, _places, _codes, _gaps, _logs, _wild, _scale, _twins)
    return [decision for make in makers for decision in make(prepared)]


def _listed(names: Iterable[str]) -> str:
    short = [name if len(name) <= 40 else f"{name[:24]}…{name[-15:]}" for name in names]
    if len(short) <= _NAMED + 1:
        return ", ".join(short)
    return tr("{rows} and {more:,} more", rows=", ".join(short[:_NAMED]), more=len(short) - _NAMED)


def why_unused(column: Column, chosen: Preparation) -> Message:
    """Why an unticked column does not form clusters, if that is not just the user's wish."""
    if column.name in chosen.columns or column.name == chosen.target:
        return NO_MESSAGE
    role = chosen.roles.get(column.name)
    return column.unused_reason if role is None else why_role_is_unused(role)


def _unused(prepared: Prepared) -> Iterator[Decision]:
    chosen, groups = prepared.preparation, defaultdict(list)
    for column in prepared.table.columns:
        if why := why_unused(column, chosen):
            groups[why].append(column.name)
    for why, names in groups.items():
        text = trn(
            "Not used, as it is {reason}: {columns}.",
            "Not used, as each is {reason}: {columns}.",
            len(names),
            reason=why,
            columns=_listed(names),
        )
        if why.reason is Unused.EMPTY:
            yield Decision(text)
        else:
            yield Decision(text, {"columns": (*chosen.columns, *names)}, "--columns", tr("Use"))


def _without(chosen: Preparation, names: Iterable[str]) -> dict[str, Any]:
    gone = set(names)
    return {"columns": tuple(name for name in chosen.columns if name not in gone)}


def _categories(prepared: Prepared) -> Iterator[Decision]:
    if not (categories := prepared.space.categories):
        return
    sentences = [
        trn(
            "{n:,} category helps to form the clusters: {columns}.",
            "{n:,} categories help to form the clusters: {columns}.",
            len(categories),
            columns=_listed(categories),
        )
    ]
    if pooled := [name for name, encoder in categories.items() if encoder.pooled]:
        sentences.append(tr("Rare values count as one in {columns}.", columns=_listed(pooled)))
    undo = _without(prepared.preparation, categories)
    yield Decision(" ".join(sentences), undo if undo["columns"] else {}, "--columns")


def _orders(prepared: Prepared) -> Iterator[Decision]:
    groups = defaultdict(list)
    for name, encoder in prepared.space.numbers.items():
        if isinstance(encoder, OrdinalEncoder):
            groups[encoder.order].append(name)
    for order, names in list(groups.items())[:_LISTED_ORDERS]:
        text = tr(
            "In {columns}, the words count as 1 to {top}: {order}.",
            columns=_listed(names),
            top=len(order),
            order=" < ".join(level[:30] for level in order),
        )
        roles = {**prepared.preparation.roles, **dict.fromkeys(names, Role.CATEGORY)}
        yield Decision(text, {"roles": roles, "columns": prepared.space.columns}, "--order-of")


def _places(prepared: Prepared) -> Iterator[Decision]:
    for place in prepared.space.places:
        text = tr(
            "{latitude} and {longitude} are a place on the globe.",
            latitude=place.latitude,
            longitude=place.longitude,
        )
        roles = {**prepared.preparation.roles, **dict.fromkeys(place.columns, Role.MEASURE)}
        yield Decision(text, {"roles": roles, "columns": prepared.space.columns}, "--role")


def code_text(code: Code) -> str:
    return code if isinstance(code, str) else f"{code:.15g}"


def coded_cells(table: Table, name: str, code: Code) -> int:
    if (values := table.column(name).values) is not None:
        return 0 if isinstance(code, str) else int(np.count_nonzero(values == code))
    levels = levels_of(table, name)
    return int(levels.counts[[key == level_key(code) for key in levels.keys]].sum())


def missing_count(table: Table, column: Column, chosen: Preparation) -> int:
    """The cells that are gaps, missing codes included."""
    codes = chosen.codes(column.name)
    if column.kind == "text" and chosen.role(column) in (Role.CATEGORY, Role.ORDINAL, Role.CLASS):
        levels = levels_of(table, column.name)
        return int(levels.counts[levels.gaps(codes)].sum())
    return int(column.missing) + sum(coded_cells(table, column.name, code) for code in codes)


def _codes(prepared: Prepared) -> Iterator[Decision]:
    own, found = prepared.preparation.missing_codes, defaultdict[Code, dict[str, int]](dict)
    for name, codes in own.items():
        activity.checkpoint()
        for code in codes:
            if cells := coded_cells(prepared.table, name, code):
                found[code][name] = cells
    for code, counts in found.items():
        text = trn(
            "{code} is taken to mean missing, in {n:,} cell of {columns}.",
            "{code} is taken to mean missing, in {n:,} cells of {columns}.",
            sum(counts.values()),
            code=code_text(code),
            columns=_listed(counts),
        )
        others = {name: [each for each in codes if each != code] for name, codes in own.items()}
        yield Decision(text, {"missing_codes": others}, "--missing-codes none")


def _gaps(prepared: Prepared) -> Iterator[Decision]:
    rule = prepared.preparation.missing
    if prepared.filled is not None:
        text = trn(
            "The gaps in {n:,} row were filled from similar rows.",
            "The gaps in {n:,} rows were filled from similar rows.",
            int(np.count_nonzero(prepared.filled)),
        )
        yield Decision(text, {"missing": "drop"}, "--missing drop")
    if rule == "median":
        text = tr("Missing values were filled with their column's median.")
        yield Decision(text, {"missing": "fill"}, "--missing fill")
    if not (left_out := prepared.n_incomplete):
        return
    if rule == "fill":
        text = trn(
            "Left out for lacking over a third of its values: {n:,} row.",
            "Left out for lacking over a third of their values: {n:,} rows.",
            left_out,
        )
    else:
        text = trn(
            "Left out for missing values: {n:,} row.",
            "Left out for missing values: {n:,} rows.",
            left_out,
        )
    if rule == "median" or prepared.space.distance is Distance.GREAT_CIRCLE:
        yield Decision(text)
    else:
        other = "fill" if rule == "drop" else "median"
        yield Decision(text, {"missing": other}, f"--missing {other}")


def _logs(prepared: Prepared) -> Iterator[Decision]:
    chosen, numbers = prepared.preparation, prepared.space.numbers
    if not chosen.log:
        return
    columns = _listed(chosen.log)
    if "log" in chosen.automatic:
        sentences = [tr("Skewed, so the logarithm was taken: {columns}.", columns=columns)]
    else:
        sentences = [tr("The natural logarithm was taken of {columns}.", columns=columns)]
    if shifted := [name for name in chosen.log if numbers[name].shift is not None]:
        sentences.append(
            trn(
                "It was shifted in {n:,} column, which has zeros or negatives.",
                "It was shifted in {n:,} columns, which have zeros or negatives.",
                len(shifted),
            )
        )
    yield Decision(" ".join(sentences), {"log": ()}, "--log none")


def _wild(prepared: Prepared) -> Iterator[Decision]:
    counts = {}
    for encoder in prepared.space.caps:
        activity.checkpoint()
        wild = encoder.is_wild(list(map(prepared.observed, encoder.columns)))
        counts[", ".join(encoder.columns)] = int(np.count_nonzero(wild))
    if cells := sum(counts.values()):
        text = trn(
            "{n:,} wild value in {columns} counts as less extreme, except as an anomaly.",
            "{n:,} wild values in {columns} count as less extreme, except as anomalies.",
            cells,
            columns=_listed(name for name, count in counts.items() if count),
        )
        yield Decision(text, {"wild": "keep"}, "--wild keep")


def _scale(prepared: Prepared) -> Iterator[Decision]:
    chosen = prepared.preparation
    other = "zscore" if chosen.scale == "none" else "none"
    text = scaling_sentence(chosen.scale, chosen.scale_reason)
    if prepared.space.quantities:
        yield Decision(
            text, {"scale": other if chosen.scale_reason else "auto"}, f"--scale {other}"
        )
    if used := {name: w for name, w in chosen.weights.items() if name in chosen.columns}:
        weights = first_few([f"{name} × {weight:g}" for name, weight in used.items()], 12)
        yield Decision(tr("Weights: {weights}.", weights=weights), {"weights": {}})
    if chosen.distance is not Distance.EUCLIDEAN:
        text = tr("Rows are compared by {distance}.", distance=chosen.distance.words)
        yield Decision(text, {"distance": Distance.EUCLIDEAN})


def scaling_sentence(scale: str, reason: str) -> str:
    if not reason:
        return {
            "none": tr("The columns were not scaled."),
            "zscore": tr("Each column was scaled to z-scores."),
            "minmax": tr("Each column was scaled to the range 0 to 1."),
            "robust": tr("Each column was scaled by its median and interquartile range."),
        }[scale]
    if scale == "none":
        return tr("The columns were not scaled, because {reason}.", reason=reason)
    return tr("Each column was scaled to z-scores, because {reason}.", reason=reason)


def near_duplicates(prepared: Prepared) -> dict[str, str]:
    """Each ticked column that all but repeats an earlier one, and that one."""
    space, rows = prepared.space, sample_places(len(prepared.rows), _COMPARED_ROWS)
    if len(rows) < 20 or len(space.columns) < 3:
        return {}
    twins: dict[str, str] = {}
    if len(names := list(space.numbers)[:_COMPARED_COLUMNS]) > 1:
        columns = [space.numbers[n].encode([prepared.original(n, rows)])[0] for n in names]
        with np.errstate(all="ignore"):
            close = np.tril(np.abs(np.corrcoef(columns)) >= _NEARLY_THE_SAME, -1)
        twins = {names[at]: names[close[at].argmax()] for at in np.flatnonzero(close.any(axis=1))}
    partitions: dict[bytes, str] = {}
    for name in list(space.categories)[:_COMPARED_COLUMNS]:
        levels = np.nan_to_num(prepared.observed(name)[rows], nan=OTHER)
        _, firsts, places = np.unique(levels, return_index=True, return_inverse=True)
        if (earlier := partitions.setdefault(firsts[places].tobytes(), name)) != name:
            twins[name] = earlier
    # In a series of years all columns are alike, so none counts for more than another.
    return twins if 3 * len(twins) <= 2 * min(len(space.columns), _COMPARED_COLUMNS) else {}


def _twins(prepared: Prepared) -> Iterator[Decision]:
    if prepared.space.distance is Distance.MAHALANOBIS or not (twins := near_duplicates(prepared)):
        return
    later, earlier = next(iter(twins.items()))
    sentences = [
        tr(
            "{later} nearly repeats {earlier}, so what they say counts twice.",
            later=_listed([later]),
            earlier=_listed([earlier]),
        )
    ]
    if others := list(twins)[1:]:
        sentences.append(tr("Others that repeat a column: {columns}.", columns=_listed(others)))
    undo = _without(prepared.preparation, twins)
    yield Decision(" ".join(sentences), undo, action=tr("Untick"))
