"""The migration from format 1, which had a table for each run, centres for all, and sentences."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from clusterapp.arrays import Indices
from clusterapp.messages import NO_MESSAGE, Message, Plain
from clusterapp.tables.notes import ReadingNote, Unused
from clusterapp.tables.preparation import ScaleReason
from clusterapp.tables.table import Table, new_row_ids

# The words as format 1 has them, whatever the program says today.
_UNUSED = {  # untranslated
    "": NO_MESSAGE.reason,
    "text.*": Unused.TEXT,
    "empty": Unused.EMPTY,
    "mostly empty": Unused.MOSTLY_EMPTY,
    r"mixed units \((?P<units>.*)\)": Unused.MIXED_UNITS,
    "constant": Unused.CONSTANT,
    "an identifier": Unused.IDENTIFIER,
    "a class or an earlier result": Unused.CLASS,
    "an earlier result": Unused.RESULT,
}
_SCALE_REASONS = {  # untranslated
    "": NO_MESSAGE.reason,
    "drawn points keep their own units": ScaleReason.DRAWN,
    "the columns are coordinates": ScaleReason.COORDINATES,
    "fewer than two columns vary": ScaleReason.ONE_VARIES,
    "(?P<wide>.*) varies (?P<times>.*) times as widely as (?P<narrow>.*)": ScaleReason.UNEQUAL,
    "the columns vary about equally widely": NO_MESSAGE.reason,
}
_NOTES = {  # untranslated
    r"Read sheet '(?P<sheet>.*)', one of (?P<sheets>\d+)\.": ReadingNote.SHEET,
}
_ABOUT_STRAYS = re.compile("with no usable number|more columns have such cells")


def upgraded(manifest: Any) -> dict[str, Any]:
    """The manifest as format 2 would have it. Only `with_row_ids` is left to do."""
    view = manifest["view"]
    tab = {"tab": view["tab"].lower()} if isinstance(view.get("tab"), str) else {}
    return manifest | {
        "preparation": _preparation(manifest["preparation"]),
        "view": view | tab,
        "columns": list(map(_column, manifest["columns"])),
        "tables": list(map(_table, manifest["tables"])),
        "runs": [_run(f"runs/{place}", run) for place, run in enumerate(manifest["runs"])],
    }


def _coded(sentence: str, reasons: dict[str, Any]) -> dict[str, Any]:
    for pattern, reason in reasons.items():
        if found := re.fullmatch(pattern, sentence, re.DOTALL):
            return Message(reason, found.groupdict()).as_dict()
    return Plain.TEXT(text=sentence).as_dict()


def _preparation(entry: Any) -> dict[str, Any]:
    return entry | {"scale_reason": _coded(entry["scale_reason"], _SCALE_REASONS)}


def _column(entry: Any) -> dict[str, Any]:
    reason = _coded(entry["unused_reason"], _UNUSED)
    return entry | {"unused_reason": reason, "edited": 0, "added": False}


def _table(entry: Any) -> dict[str, Any]:
    source = entry["source"]
    notes = [_coded(note, _NOTES) for note in source["notes"] if not _ABOUT_STRAYS.search(note)]
    source = source | {"notes": notes, "rows": entry["rows"], "set_aside": []}
    return entry | {"source": source, "row_ids": None}


def _run(folder: str, entry: Any) -> dict[str, Any]:
    result, transform = entry["result"], entry["transform"]
    fills = transform["fill"] or [None] * len(transform["columns"])
    encoders = zip(transform["columns"], fills, transform["log"], strict=True)
    details = {name: f"{folder}/details/{name}.npy" for name in result["details"]}
    arrays = {name: f"{folder}/{name}.npy" for name in ["centers"] + ["radii"] * result["radii"]}
    if "k" in details:
        model = {"kind": "neighbours", "arrays": {"k": details.pop("k")}}
    elif result["balls"]:
        arrays |= {f"ball_{n}": f"{folder}/balls/{n}.npy" for n in ("centers", "radii", "clusters")}
        model = {"kind": "balls", "arrays": arrays}
    else:
        model = {"kind": "nearest_center", "arrays": arrays}
    return entry | {
        "preparation": _preparation(entry["preparation"]),
        "space": {
            "distance": "euclidean",
            "scale": entry["preparation"]["scale"],
            "encoders": [
                {"kind": "number", "columns": [name], "fill": fill, "log": log}
                for name, fill, log in encoders
            ],
            "offset": transform["offset"],
            "spread": transform["spread"],
        },
        "carried_over": False,
        "labels": f"{folder}/labels.npy",
        "model": model,
        "result": result
        | {
            "stopped": _coded(result["stopped"], {}),
            "notes": [_coded(note, {}) for note in result["notes"]],
            "details": details,
        },
    }


def with_row_ids(tables: list[Table], current: int) -> list[Table]:
    """Format 1 did not follow rows through edits, so an older table's are known by their cells."""
    now = tables[current]
    now = replace(now, row_ids=np.arange(now.n_rows) + now.source.header_row + 1)
    return [
        now if place == current else replace(table, row_ids=_ids(table, now), source=now.source)
        for place, table in enumerate(tables)
    ]


def _ids(old: Table, now: Table) -> Indices:
    shared = [i for i, name in enumerate(old.names) if now.names[i : i + 1] == (name,)]

    def keys(table: Table) -> pl.DataFrame:
        hashes = table.cells[:, shared].fill_null("").hash_rows().to_frame("hash")
        return hashes.with_columns(repeat=pl.int_range(pl.len()).over("hash"))

    found = keys(old).join(
        keys(now).with_row_index(), ["hash", "repeat"], "left", maintain_order="left"
    )
    places = found["index"].cast(pl.Int64).fill_null(-1).to_numpy().copy()
    # Unmatched rows were edited if the same number stands between the same neighbours now.
    matched = np.concatenate([[-1], np.flatnonzero(places >= 0), [old.n_rows]])
    partners = np.concatenate([[-1], places[places >= 0], [now.n_rows]])
    unmatched = np.flatnonzero(places < 0)
    gap = np.searchsorted(matched, unmatched) - 1
    guesses = partners[gap] + unmatched - matched[gap]
    edited = (np.diff(matched) == np.diff(partners))[gap] & ~np.isin(guesses, places)
    places[unmatched[edited]] = guesses[edited]
    ids = new_row_ids(old.n_rows)
    ids[places >= 0] = now.row_ids[places[places >= 0]]
    return ids
