"""The migration from format 2, which had no roles, and clustered every column as a number."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

from clusterapp.messages import NO_MESSAGE
from clusterapp.tables.meaning.ticking import judged
from clusterapp.tables.roles import Role, RoleReason
from clusterapp.tables.table import Column, Table

_NO_MEANING = {
    "role": Role.MEASURE.value,
    "role_reason": NO_MESSAGE.as_dict(),
    "order": [],
    "missing_codes": [],
    "declared": {"role": None, "levels": [], "missing_codes": [], "label": ""},
}


def upgraded(manifest: Any) -> dict[str, Any]:
    """The manifest as format 3 would have it. Only `with_roles` is left to do."""
    return manifest | {
        "preparation": _preparation(manifest["preparation"]),
        "columns": [column | _NO_MEANING for column in manifest["columns"]],
        "runs": [r | {"preparation": _preparation(r["preparation"])} for r in manifest["runs"]],
    }


def _preparation(entry: Any) -> dict[str, Any]:
    # That the columns varied about equally was often untrue, so such a scale now counts as chosen.
    if entry["scale_reason"]["code"] == "scale_reason.equal":
        entry = entry | {"scale_reason": NO_MESSAGE.as_dict()}
    empty: dict[str, Any] = {key: {} for key in ("roles", "orders", "missing_codes", "weights")}
    return entry | empty | {"wild": "keep", "distance": "euclidean", "automatic": []}


def with_roles(tables: list[Table], current: int, used: Iterable[str]) -> list[Table]:
    """A column that the project has clustered stays a measure, so that its runs come out again."""
    if tables[current].is_drawn:
        meant = {c.name: c for c in tables[current].columns}
    else:
        meant = {c.name: c for c in judged(tables[current]).columns}
    measures = set(used)

    @cache  # Tables that share a column must still share it.
    def with_role(column: Column) -> Column:
        like = meant.get(column.name, column)
        if column.added or (like.kind == "text" and like.role is Role.MEASURE):
            return column.judged(role=Role.CLASS)
        if column.name in measures and like.role is not Role.MEASURE:
            return column.judged(role_reason=RoleReason.SAVED())
        keys = "role", "role_reason", "order", "unused_reason"
        return column.judged(**{key: getattr(like, key) for key in keys})

    return [replace(t, columns=tuple(map(with_role, t.columns))) for t in tables]
