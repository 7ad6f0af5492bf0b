"""From the rows of a text file or a sheet to a table."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Mask
from clusterapp.errors import InputError
from clusterapp.tables import body as rows
from clusterapp.tables.body import Body
from clusterapp.tables.columns import ColumnReader, column_notes, unused_reason
from clusterapp.tables.layout import Layout
from clusterapp.tables.source import Kind, ReadOptions, Source
from clusterapp.tables.table import Column, Table
from clusterapp.tables.totals import summary_rows


class TableBuilder:
    """Builds the table of a file, or its batches in order, which then share their columns."""

    def __init__(self, layout: Layout, options: ReadOptions, separator: str) -> None:
        self._layout = layout
        self._options = options
        self._reader = ColumnReader(separator, options.decimal, options.kinds)
        self._kept: list[int] = []
        self._rows_seen = 0

    def build(self, grid: pl.DataFrame, source: Source, *, at_end: bool) -> Table | None:
        """`grid` holds the next rows of the file, from its very first on. None: no data in them."""
        layout, first_batch = self._layout, not self._kept
        grid = grid.with_columns(
            pl.lit(None, pl.String).alias(str(i))
            for i in range(grid.width, max(self._kept, default=0) + 1)
        )
        skip = max(layout.start - self._rows_seen, 0)
        body = Body(grid[skip:], np.arange(skip, grid.height) + self._rows_seen + 1)
        self._rows_seen += grid.height
        rows.trim(body, layout, self._reader.separator, at_end=at_end)
        if self._options.max_rows is not None:
            body.keep(np.arange(len(body.lines)) < self._options.max_rows)
        if not len(body.lines):
            if at_end and first_batch:
                raise InputError("The file holds no table: there is no row under the header.")
            return None
        activity.checkpoint()

        headers = layout.headers + [""] * (body.cells.width - len(layout.headers))
        kept = rows.kept_columns(body.cells, headers)
        self._kept = self._kept or kept
        if unexpected := set(kept) - set(self._kept):
            row = rows.blank_rows(body.cells[:, sorted(unexpected)]).argmin()
            raise InputError(f"Row {body.lines[row]} has more cells than the table has columns.")
        names = rows.column_names([headers[i] for i in self._kept])
        cells = pl.DataFrame(
            [body.cells.to_series(i).alias(name) for i, name in zip(self._kept, names, strict=True)]
        )
        cells, columns = self._reader.read(cells, body.lines)
        if layout.headers:
            columns = [
                column if headers[i] == column.name else replace(column, header=headers[i])
                for i, column in zip(self._kept, columns, strict=True)
            ]

        notes = [*source.notes, *(layout.notes if first_batch else ()), *body.notes]
        excluded = self._doubtful_rows(body, columns, notes, whole=first_batch and at_end)
        notes += column_notes(cells, columns, body.lines)
        source = replace(
            source,
            dialect=replace(source.dialect, decimal=self._reader.common_mark),
            header_row=layout.header_row,
            notes=tuple(notes),
        )
        table = finished(cells, columns, source, self._options.kinds, excluded)
        known = {c.name: c.kind for c in columns if c.missing < cells.height}
        self._reader.kinds = {**known, **self._reader.kinds}
        return table

    def _doubtful_rows(
        self, body: Body, columns: list[Column], notes: list[str], *, whole: bool
    ) -> Mask:
        """Rows that stay in the table, but would give a wrong result if they were clustered."""
        excluded = rows.overlong_rows(body, self._layout)
        if excluded.any():
            notes.append(
                f"Excluded {rows.name_rows(body.lines[excluded])} of the file: too many cells, "
                "so the numbers may be in the wrong columns."
            )
        if whole and len(totals := summary_rows(body.cells, columns)):
            excluded[totals] = True
            notes.append(
                f"Excluded {rows.name_rows(body.lines[totals])} of the file: "
                f"{'it holds' if len(totals) == 1 else 'they hold'} the totals or means of others."
            )
        return excluded


def finished(
    cells: pl.DataFrame,
    columns: list[Column],
    source: Source,
    kinds: Mapping[str, Kind],
    excluded: Mask,
) -> Table:
    """The table, with the reason for each column that starts unticked."""
    names, judged = cells.columns, []
    for column in columns:
        activity.checkpoint()
        judged.append(replace(column, unused_reason=unused_reason(column, cells.height, names)))
    table = Table(cells, tuple(judged), source, excluded)
    for name in kinds:
        table.column(name)
    return table
