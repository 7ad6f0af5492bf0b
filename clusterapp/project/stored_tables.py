"""Tables in a project file. A table or a column that several runs share is stored once."""

import codecs
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from clusterapp.project.archive import Archive, require, typed
from clusterapp.tables.limits import check_size
from clusterapp.tables.table import Column, Source, Table

_SCHEMAS: dict[str, dict[str, Any]] = {
    "text": {"text": pl.String},
    "number": {"text": pl.String, "value": pl.Float64},
}


class TableWriter:
    def __init__(self, archive: Archive, folder: Path) -> None:
        self._archive, self._folder = archive, folder
        self._places: dict[Table | Column, int] = {}
        self.entries: dict[str, list[dict[str, Any]]] = {"tables": [], "columns": []}

    def add(self, table: Table) -> int:
        """The table's place in `entries["tables"]`."""
        if table not in self._places:
            place = self._places[table] = len(self.entries["tables"])
            self._archive.write_array(
                f"tables/{place}/excluded.npy", np.flatnonzero(table.excluded)
            )
            source = replace(table.source, path=self._relative(table.source.path))
            self.entries["tables"].append(
                {
                    "rows": table.n_rows,
                    "columns": [self._add_column(table, column) for column in table.columns],
                    "source": source.as_dict() | {"path": source.path and source.path.as_posix()},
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
            if len(column.strays):
                self._archive.write_array(
                    f"columns/{place}.strays.npy", column.strays.astype("<i8")
                )
            self.entries["columns"].append(
                {
                    "name": column.name,
                    "header": column.header,
                    "kind": column.kind,
                    "decimal": column.decimal,
                    "missing": int(column.missing),
                    "strays": len(column.strays),
                    "unused_reason": column.unused_reason,
                }
            )
        return self._places[column]

    def _relative(self, path: Path | None) -> Path | None:
        """A project gets handed on, and should not tell where its author's home folder is."""
        if path is None:
            return None
        try:
            return Path(os.path.relpath(path.parent.resolve() / path.name, self._folder))
        except ValueError:  # It is on another drive.
            return Path(path.name)


class TableReader:
    def __init__(self, archive: Archive, manifest: Any, folder: Path) -> None:
        self._archive, self._manifest, self._folder = archive, manifest, folder
        self._tables: dict[int, Table] = {}
        self._columns: dict[tuple[int, int], tuple[Column, pl.Series]] = {}

    def table(self, place: int) -> Table:
        if place not in self._tables:
            entry = self._manifest["tables"][place]
            rows, places = typed(entry["rows"], int), typed(entry["columns"], list)
            require(places and rows >= 0, "a table is empty")
            check_size(rows, len(places))
            columns, texts = zip(*(self._column(each, rows) for each in places), strict=True)
            excluded = np.zeros(rows, bool)
            excluded[self._rows(f"tables/{place}/excluded.npy", rows)] = True
            cells = pl.DataFrame({c.name: each for c, each in zip(columns, texts, strict=True)})
            require(cells.width == len(columns), "two columns have one name")
            self._tables[place] = Table(cells, columns, self._source(entry["source"]), excluded)
        return self._tables[place]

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
                unused_reason=typed(entry["unused_reason"], str),
                header=None if entry["header"] is None else typed(entry["header"], str),
                decimal=entry["decimal"],
            )
            if entry["strays"]:
                column = replace(column, strays=self._rows(f"{name}.strays.npy", rows))
            self._columns[place, rows] = column, frame["text"]
        return self._columns[place, rows]

    def _rows(self, name: str, rows: int) -> np.ndarray:
        indices = self._archive.read_array(name, np.int64, (None,))
        require(((indices >= 0) & (indices < rows)).all(), f"{name} names a row that is not there")
        return indices

    def _source(self, entry: Any) -> Source:
        source = Source.from_dict(entry)
        dialect = source.dialect
        for text in (
            *source.notes,
            *source.sheets,
            source.sheet or "",
            source.format,
            source.schema,
        ):
            typed(text, str)
        typed(source.header_row, int)
        codecs.lookup(dialect.encoding)
        require(
            len(typed(dialect.separator, str)) == 1
            and dialect.decimal in (".", ",")
            and dialect.line_end in ("\n", "\r\n", "\r"),
            "unknown separator, decimal mark or line end",
        )
        if source.path is None:
            return source
        return replace(source, path=Path(os.path.normpath(self._folder / source.path)))
