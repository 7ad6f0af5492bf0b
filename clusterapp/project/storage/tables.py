"""Tables in a project file. A table or a column that several runs share is stored once."""

import codecs
import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from clusterapp.messages import Message
from clusterapp.project.storage.archive import Archive, require, typed
from clusterapp.tables.limits import check_size
from clusterapp.tables.notes import Aside
from clusterapp.tables.preparation import as_codes
from clusterapp.tables.roles import Declared, Role
from clusterapp.tables.source import Dialect, SetAside, Source
from clusterapp.tables.table import Column, Table

_SCHEMAS: dict[str, dict[str, Any]] = {
    "text": {"text": pl.String},
    "number": {"text": pl.String, "value": pl.Float64},
}
_MARKS = ("strays", "edited")


class TableWriter:
    def __init__(self, archive: Archive, folder: Path) -> None:
        self._archive, self._folder = archive, folder
        self._places: dict[Table | Column, int] = {}
        self._row_ids: dict[int, str] = {}
        self.entries: dict[str, list[dict[str, Any]]] = {"tables": [], "columns": []}

    def add(self, table: Table) -> int:
        """The table's place in `entries["tables"]`."""
        if table not in self._places:
            place = self._places[table] = len(self.entries["tables"])
            self._archive.write_array(
                f"tables/{place}/excluded.npy", np.flatnonzero(table.excluded)
            )
            if id(table.row_ids) not in self._row_ids:
                self._row_ids[id(table.row_ids)] = f"tables/{place}/row_ids.npy"
                self._archive.write_array(f"tables/{place}/row_ids.npy", table.row_ids)
            self.entries["tables"].append(
                {
                    "rows": table.n_rows,
                    "columns": [self._add_column(table, column) for column in table.columns],
                    "source": self._source(table.source),
                    "row_ids": self._row_ids[id(table.row_ids)],
                }
            )
        return self._places[table]

    def _add_column(self, table: Table, column: Column) -> int:
        # An edit of a column's text always makes a new `Column`, so identity is enough.
        if column not in self._places:
            place = self._places[column] = len(self.entries["columns"])
            parts: dict[str, Any] = {"text": table.cells.get_column(column.name)}
            if column.values is not None:
                parts["value"] = column.values
            self._archive.write_frame(f"columns/{place}.parquet", pl.DataFrame(parts))
            for key in _MARKS:
                if len(rows := getattr(column, key)):
                    self._archive.write_array(f"columns/{place}.{key}.npy", rows.astype("<i8"))
            self.entries["columns"].append(
                {
                    "name": column.name,
                    "header": column.header,
                    "kind": column.kind,
                    "decimal": column.decimal,
                    "missing": int(column.missing),
                    "strays": len(column.strays),
                    "edited": len(column.edited),
                    "added": column.added,
                    "unused_reason": column.unused_reason.as_dict(),
                    "role": column.role.value,
                    "role_reason": column.role_reason.as_dict(),
                    "order": column.order,
                    "missing_codes": column.missing_codes,
                    "declared": vars(column.declared)
                    | {"role": column.declared.role and column.declared.role.value},
                }
            )
        return self._places[column]

    def _source(self, source: Source) -> dict[str, Any]:
        path = self._relative(source.path)
        return vars(source) | {
            "path": path and path.as_posix(),
            "dialect": vars(source.dialect),
            "notes": [note.as_dict() for note in source.notes],
            "set_aside": [[e.line, e.reason.name.lower(), e.text] for e in source.set_aside],
        }

    def _relative(self, path: Path | None) -> Path | None:
        """A project gets handed on, and should not tell where its author's home folder is."""
        if path is None:
            return None
        try:
            return Path(os.path.relpath(path.parent.resolve() / path.name, self._folder))
        except ValueError:  # It is on another drive.
            return Path(path.name)


def _texts(entry: Any) -> tuple[str, ...]:
    return tuple(typed(text, str) for text in entry)


def _declared(entry: Any) -> Declared:
    role, codes = entry["role"] and Role(entry["role"]), as_codes(entry["missing_codes"])
    return Declared(role, _texts(entry["levels"]), codes, typed(entry["label"], str))


class TableReader:
    def __init__(self, archive: Archive, manifest: Any, folder: Path) -> None:
        self._archive, self._manifest, self._folder = archive, manifest, folder
        self._row_ids = cache(self._read_row_ids)
        self._columns: dict[tuple[int, int], tuple[Column, pl.Series]] = {}

    def table(self, place: int) -> Table:
        entry = self._manifest["tables"][place]
        rows, places = typed(entry["rows"], int), typed(entry["columns"], list)
        require(places and rows >= 0, "a table is empty")
        check_size(rows, len(places))
        columns, texts = zip(*(self._column(each, rows) for each in places), strict=True)
        excluded = np.zeros(rows, bool)
        excluded[self._rows(f"tables/{place}/excluded.npy", rows)] = True
        cells = pl.DataFrame({c.name: each for c, each in zip(columns, texts, strict=True)})
        require(cells.width == len(columns), "two columns have one name")
        row_ids = self._row_ids(entry["row_ids"], rows)
        return Table(cells, columns, self._source(entry["source"]), excluded, row_ids)

    def _read_row_ids(self, member: str | None, rows: int) -> np.ndarray:
        if member is None:
            return np.arange(rows) + 1
        return self._archive.read_array(member, np.int64, (rows,))

    def _column(self, place: int, rows: int) -> tuple[Column, pl.Series]:
        if (place, rows) not in self._columns:
            entry = self._manifest["columns"][place]
            name = f"columns/{place}"
            frame = self._archive.read_frame(f"{name}.parquet", _SCHEMAS[entry["kind"]], rows)
            values, missing = None, typed(entry["missing"], int)
            if entry["kind"] == "number":
                values = frame["value"].to_numpy()
                require(not np.isinf(values).any(), "a number is infinite")
                missing = int(np.isnan(values).sum())
            require(entry["decimal"] in (".", ","), "unknown decimal mark")
            column = Column(
                typed(entry["name"], str),
                entry["kind"],
                values,
                missing,
                unused_reason=Message.from_dict(entry["unused_reason"]),
                added=typed(entry["added"], bool),
                header=None if entry["header"] is None else typed(entry["header"], str),
                decimal=entry["decimal"],
                declared=_declared(entry["declared"]),
                role=Role(entry["role"]),
                role_reason=Message.from_dict(entry["role_reason"]),
                order=_texts(entry["order"]),
                missing_codes=as_codes(entry["missing_codes"]),
            )
            marks: dict[str, Any] = {
                k: self._rows(f"{name}.{k}.npy", rows) for k in _MARKS if entry[k]
            }
            column = replace(column, **marks)
            self._columns[place, rows] = column, frame["text"]
        return self._columns[place, rows]

    def _rows(self, name: str, rows: int) -> np.ndarray:
        indices = self._archive.read_array(name, np.int64, (None,))
        require(((indices >= 0) & (indices < rows)).all(), f"{name} names a row that is not there")
        return indices

    def _source(self, entry: Any) -> Source:
        aside = (
            SetAside(int(n), Aside[why.upper()], typed(text, str))
            for n, why, text in entry["set_aside"]
        )
        decoded = {
            "path": entry["path"] and Path(entry["path"]),
            "sheets": tuple(entry["sheets"]),
            "dialect": Dialect(**entry["dialect"]),
            "notes": tuple(map(Message.from_dict, entry["notes"])),
            "set_aside": tuple(aside),
        }
        source = Source(**entry | decoded)
        dialect = source.dialect
        for text in (
            *source.sheets,
            source.sheet or "",
            source.format,
            source.schema,
        ):
            typed(text, str)
        for number in (source.header_row, source.rows, source.n_set_aside):
            typed(number, int)
        codecs.lookup(dialect.encoding)
        require(
            len(typed(dialect.separator, str)) == 1
            and dialect.decimal in (".", ",")
            and dialect.line_end in ("\n", "\r\n", "\r"),
            "unknown separator, decimal mark or line end",
        )
        if not source.path:
            return replace(source, path=None)
        return replace(source, path=Path(os.path.normpath(self._folder / source.path)))
