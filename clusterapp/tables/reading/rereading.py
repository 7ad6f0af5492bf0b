"""Reading a table's file again, the way that it was read before."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables.changes import same_rows
from clusterapp.tables.reading.opening import ReadOptions, read_table
from clusterapp.tables.table import Table


def rereadings(table: Table) -> Iterator[tuple[dict[str, Any], Table]]:
    """Options for `read_table`, plainest first, each with the table that it gives now."""
    if (path := table.source.path) is not None and path.is_file():
        for options in _options(table):
            with suppress(InputError):
                yield options, read_table(path, ReadOptions(**options))


def _options(table: Table) -> Iterator[dict[str, Any]]:
    source, dialect = table.source, table.source.dialect
    options: dict[str, Any] = {"sheet": source.sheet} if len(source.sheets) > 1 else {}
    options |= {flag: True for flag in ("keep_lines", "keep_excluded") if getattr(source, flag)}
    yield options
    if source.format == "text":
        spelling = ("separator", "decimal", "encoding")
        yield (options := options | {name: getattr(dialect, name) for name in spelling})
    kinds = {"kinds": {c.name: c.kind for c in table.columns if not c.added}}
    if source.format in ("arff", "spss", "stata"):
        yield options | kinds
        yield (options := options | {"encoding": dialect.encoding})
    if source.format in ("text", "workbook"):
        yield options | {"header_row": source.header_row}
        yield options | kinds
        options |= {"header_row": source.header_row}
    yield options | kinds


def original_of(table: Table) -> Table:
    """The table before its edits, from its file, which must still have every unedited cell."""
    for _, read in rereadings(table):
        if read.source.rows == table.source.rows and _agrees(table, read):
            return read
    raise InputError(
        tr(
            "A project does not keep the cells that were overwritten, and the file that had them"
            " is gone or has changed."
        )
    )


def _agrees(table: Table, read: Table) -> bool:
    own = [column for column in table.columns if not column.added]
    places, from_file = same_rows(table, read), table.row_ids > 0
    if [(c.name, c.kind, c.decimal) for c in own] != [
        (c.name, c.kind, c.decimal) for c in read.columns
    ] or (places[from_file] < 0).any():
        return False
    for column in own:
        rows = np.setdiff1d(np.flatnonzero(from_file), column.edited, assume_unique=True)
        ours, theirs = (t.cells.get_column(column.name).fill_null("") for t in (table, read))
        if not ours.gather(rows).equals(theirs.gather(places[rows])):
            return False
    return True
