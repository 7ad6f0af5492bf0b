"""From the rows of a text file or a sheet to a table."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Indices, Mask
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables.meaning.ticking import judged
from clusterapp.tables.notes import ReadingNote, Unused, row_list
from clusterapp.tables.reading import body as rows
from clusterapp.tables.reading.aside import LineSorter
from clusterapp.tables.reading.body import Body
from clusterapp.tables.reading.columns import ColumnReader
from clusterapp.tables.reading.header import TableLayout
from clusterapp.tables.reading.totals import summary_rows
from clusterapp.tables.source import Kind, ReadOptions, Source
from clusterapp.tables.table import Column, Table


class TableBuilder:
    """Builds the table of a file, or its batches in order, which then share their columns."""

    def __init__(self, layout: TableLayout, options: ReadOptions, separator: str) -> None:
        self._layout = layout
        self._options = options
        self._reader = ColumnReader(separator, options)
        self._sorter = LineSorter(layout, separator)
        self._rows_seen = 0
        self.kept: list[int] = []
        """The file's columns that the table has."""

    def build(
        self, grid: pl.DataFrame, source: Source, *, at_end: bool, short: int = 0
    ) -> Table | None:
        """`grid` holds the next rows of the file, from its very first on. None: no data in them.

        At the end of a text file, its last `short` lines have the wrong number of separators.
        """
        layout, first_batch = self._layout, not self.kept
        body = self._lines_of(grid)
        if not self._options.keep_lines:
            source = self._set_aside(body, source, at_end, short)
        if self._reader.separator == "\t" and body.cells.width > layout.width:
            rows.close_doubled_tabs(body, layout.width)
        if self._options.max_rows is not None:
            body.keep(np.arange(len(body.lines)) < self._options.max_rows)
        if first_batch and not len(body.lines):
            if at_end:
                raise InputError(tr("The file holds no table: there is no row under the header."))
            return None
        activity.checkpoint()

        cells, columns = self._read_columns(body)
        excluded = np.zeros(len(body.lines), bool)
        if not self._options.keep_excluded:
            excluded = self._doubtful_rows(body, columns, whole=first_batch and at_end)
        source = replace(
            source,
            dialect=replace(source.dialect, decimal=self._reader.common_mark),
            header_row=layout.header_row,
            notes=(*source.notes, *(layout.notes if first_batch else ()), *body.notes),
            keep_lines=self._options.keep_lines,
            keep_excluded=self._options.keep_excluded,
        )
        table = finished(cells, columns, source, self._options.kinds, excluded, body.lines)
        known = {c.name: c.kind for c in columns if c.missing < cells.height}
        self._reader.kinds = {**known, **self._reader.kinds}
        return table

    def _lines_of(self, grid: pl.DataFrame) -> Body:
        """All but the header and the blank lines."""
        wanted = max(self._layout.width, max(self.kept, default=0) + 1)
        grid = grid.with_columns(
            pl.lit(None, pl.String).alias(str(i)) for i in range(grid.width, wanted)
        )
        body = Body(grid, np.arange(self._rows_seen + 1, self._rows_seen + 1 + grid.height))
        self._rows_seen += grid.height
        header = self._layout.header_rows
        body.keep(
            ~rows.blank_rows(grid) & ((body.lines <= header.start) | (body.lines > header.stop))
        )
        return body

    def _set_aside(self, body: Body, source: Source, at_end: bool, short: int) -> Source:
        found = self._sorter.set_aside(body, at_end, short)
        aside = np.zeros(len(body.lines), bool)
        for each in found.values():
            aside[each] = True
        listed = self._sorter.listed(body, found)
        lines = body.lines[rows.span(~aside)]
        if len(lines) and (gaps := int(lines[-1] - lines[0] + 1 - len(lines))):
            body.notes.append(ReadingNote.EMPTY_ROWS(n=gaps))
        body.keep(~aside)
        return replace(source, set_aside=listed, n_set_aside=int(aside.sum()))

    def _read_columns(self, body: Body) -> tuple[pl.DataFrame, list[Column]]:
        given = self._layout.headers
        headers = given + [""] * (body.cells.width - len(given))
        kept = rows.kept_columns(body.cells, headers)
        self.kept = self.kept or kept
        if unexpected := set(kept) - set(self.kept):
            row = body.lines[rows.blank_rows(body.cells[:, sorted(unexpected)]).argmin()]
            raise InputError(tr("Row {row} has more cells than the table has columns.", row=row))
        names = rows.column_names([headers[i] for i in self.kept])
        cells = pl.DataFrame(
            [body.cells.to_series(i).alias(name) for i, name in zip(self.kept, names, strict=True)]
        )
        cells, columns = self._reader.read(cells, body.lines)
        return cells, [
            replace(column, header=headers[i]) if given and headers[i] != column.name else column
            for i, column in zip(self.kept, columns, strict=True)
        ]

    def _doubtful_rows(self, body: Body, columns: list[Column], *, whole: bool) -> Mask:
        """Rows that stay in the table, but would give a wrong result if they were clustered."""
        excluded = rows.overlong_rows(body, self._layout.width)
        if len(lines := body.lines[excluded]):
            body.notes.append(ReadingNote.OVERLONG(n=len(lines), rows=row_list(lines)))
        cells = body.cells[:, self.kept]
        if whole and len(totals := summary_rows(cells, columns, body.lines)):
            excluded[totals] = True
            body.notes.append(ReadingNote.TOTALS(n=len(totals), rows=row_list(body.lines[totals])))
        return excluded


def finished(
    cells: pl.DataFrame,
    columns: list[Column],
    source: Source,
    kinds: Mapping[str, Kind],
    excluded: Mask,
    lines: Indices,
) -> Table:
    """The table, with what each column means."""
    mixed = (
        ReadingNote.MIXED_UNITS(column=column.name, **column.unused_reason.values)
        for column in columns
        if column.unused_reason.reason is Unused.MIXED_UNITS
    )
    source = replace(source, notes=(*source.notes, *mixed), rows=cells.height)
    table = Table(cells, tuple(columns), source, excluded, lines)
    for name in kinds:
        table.column(name)
    return judged(table)
