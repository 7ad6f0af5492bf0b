"""The lines under the header that are no rows. Each needs proof: a word alone is never enough."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Indices, Mask
from clusterapp.messages import tr
from clusterapp.tables.notes import Aside
from clusterapp.tables.numbers import parse_numbers
from clusterapp.tables.reading.body import Body, under_blank_lines
from clusterapp.tables.reading.header import CellKinds, TableLayout
from clusterapp.tables.reading.records import Record, reads_as_prose, trimmed
from clusterapp.tables.source import MOST_SET_ASIDE, SetAside
from clusterapp.tables.table import Table

LONGEST_FOOTER = 40
_LONGEST_HEADING = 4
_SEARCHED_GAPS = 200
_LISTED_CHARACTERS = 300
_NO_NAME = re.compile(r":|\d[-./]\d+[-./]\d|^end of (?:report|file|data|table|list)", re.IGNORECASE)


class LineSorter:
    """Tells rows from other lines, in the batches of one file in turn."""

    def __init__(self, layout: TableLayout, separator: str) -> None:
        self._layout, self._separator = layout, separator
        self._in_other_table = False

    def set_aside(self, body: Body, at_end: bool, short: int) -> dict[Aside, Indices]:
        """The rows of `body` that are no data, by reason. It has no blank ones and no header.

        At the end of the file, its last `short` lines have the wrong number of separators.
        """
        layout, height = self._layout, len(body.lines)
        first = int(np.searchsorted(body.lines, layout.start, "right"))
        above = [layout.aside[line - 1] for line in body.lines[:first].tolist()]
        found = {why: np.flatnonzero([each is why for each in above]) for why in set(above)}
        data = Body(body.cells[first:], body.lines[first:])
        again = _repeated_headers(data.cells, layout)
        end = 0 if self._in_other_table else self._other_table(data, again)
        if end < len(data.lines):
            self._in_other_table = True
            found[Aside.OTHER_TABLE] = np.arange(first + end, height)
        elif at_end:
            end = self._footer(data, short)
            found[Aside.FOOTNOTE] = np.arange(first + end, height)
        restated = found.get(Aside.HEADER_AGAIN, body.lines[:0])
        found[Aside.HEADER_AGAIN] = np.append(restated, first + np.flatnonzero(again[:end]))
        return found

    def listed(self, body: Body, found: dict[Aside, Indices]) -> tuple[SetAside, ...]:
        first = [
            (row, why) for why, rows in found.items() for row in rows[:MOST_SET_ASIDE].tolist()
        ]
        first = sorted(first, key=lambda pair: pair[0])[:MOST_SET_ASIDE]
        cells = body.cells[[row for row, _ in first]].iter_rows() if first else ()
        join = (self._separator or ", ").join
        return tuple(
            SetAside(
                int(body.lines[row]),
                why,
                join(trimmed([c or "" for c in own]))[:_LISTED_CHARACTERS],
            )
            for (row, why), own in zip(first, cells, strict=True)
        )

    def _other_table(self, data: Body, again: Mask) -> int:
        """Where a second table starts, after a blank line and under a header of its own."""
        if self._layout.headers and self._layout.numeric:
            for start in self._wordy_blocks(data):
                activity.checkpoint()
                top = max(start - 30, 0)
                grid = CellKinds(data.records(top, start + 30), self._separator)
                for row in range(start, min(start + _LONGEST_HEADING, len(data.lines) - 1)):
                    if again[row]:
                        break
                    if self._is_header(grid, row - top):
                        return start
                    if grid.fill[row - top] > 1:
                        break
        return len(data.lines)

    def _wordy_blocks(self, data: Body) -> Iterator[int]:
        """The rows under a blank line that do not simply go on with the numbers."""
        starts = under_blank_lines(data.lines)
        if not len(starts) or 2 * len(starts) > len(data.lines):  # The file is double spaced.
            return
        numeric, first = self._layout.numeric, self._layout.headers[0].strip()
        cells = data.cells[starts]
        values = parse_numbers(pl.concat([cells.to_series(i) for i in numeric]), ".")[0]
        no_number = np.isnan(values).reshape(len(numeric), -1).all(axis=0)
        same_name = cells.to_series().str.strip_chars().eq_missing(first).to_numpy()
        yield from starts[no_number | same_name][:_SEARCHED_GAPS].tolist()

    def _is_header(self, grid: CellKinds, row: int) -> bool:
        numeric = np.isin(np.arange(grid.words.shape[1]), self._layout.numeric)
        below = grid.numbers[row + 1 : row + 3]
        if grid.fill[row] < 2 or not below.any():
            return False
        name = self._layout.headers[0].strip()
        if name and grid.records[row][0].strip() == name and grid.words[row, 0]:
            return True
        names = grid.texts(row, grid.filled[row])
        over_numbers = below.any(axis=0)
        other_columns = (grid.filled[row] != grid.filled[:row].any(axis=0)).any()
        return bool(
            grid.words[row].sum() == len(set(names)) == len(names)
            and grid.words[row, over_numbers].all()
            and (over_numbers.sum() > 1 or other_columns)
            and not grid.stands_in(row, numeric)
        )

    def _footer(self, data: Body, short: int) -> int:
        """Where the notes start: prose under a blank line, or on lines that have no cells."""
        height = len(data.lines)
        top = max(height - LONGEST_FOOTER, 0)
        if not self._layout.numeric or height < 2:
            return height
        grid = CellKinds(data.records(top, height), self._separator)
        end = height
        while end > top + 1 and self._is_prose(grid, end - 1 - top):
            end -= 1
        gaps = under_blank_lines(data.lines)
        spaced_data = len(gaps) and gaps[0] < end
        for row in range(end, height):
            rest = [" ".join(record).strip() for record in grid.records[row - top :]]
            apart = row in gaps and not spaced_data and any(" " in text for text in rest)
            if apart or (height - row <= short and not _is_name(rest[0])):
                return row
        return height

    def _is_prose(self, grid: CellKinds, row: int) -> bool:
        record = trimmed(grid.records[row])
        if self._separator == " ":
            return bool(grid.words[row].sum() > grid.numbers[row].sum()) and not (
                len(record) == self._layout.width and grid.numbers[row].any()
            )
        if grid.fill[row] == 1:
            return bool(grid.words[row, : grid.filled[0].argmax() + 1].any())
        keyed = grid.fill[row] == 2 and record[0].strip().endswith(":")
        split_up = reads_as_prose(record) and not reads_as_prose(trimmed(grid.records[0]))
        return keyed or (split_up and self._separator in (",", ";"))


def _is_name(text: str) -> bool:
    """`Saint Kitts and Nevis` or `Source water`, as against a sentence or `Source: World Bank`."""
    in_lower_case = sum(word.islower() for word in text.split())
    return text[:1].isalnum() and not _NO_NAME.search(text) and in_lower_case < 3


def _repeated_headers(cells: pl.DataFrame, layout: TableLayout) -> Mask:
    named: list[tuple[str, str]] = [
        (str(i), name) for i, name in enumerate(layout.headers[: cells.width]) if name.strip()
    ]
    again = np.zeros(cells.height, bool)
    if not (named and layout.numeric):
        return again
    rows = np.flatnonzero(cells[named[-1][0]].eq_missing(named[-1][1]).to_numpy())
    if len(rows) and len(parse_numbers(pl.Series([name for _, name in named]), ".")[1]):
        for column, name in named:
            texts = cells[column].gather(rows).str.strip_chars('\ufeff" ')
            rows = rows[texts.eq_missing(name.strip('" ')).to_numpy()]
        again[rows] = True
    return again


def short_lines(records: list[Record], width: int) -> int:
    """How many of the last records with content have another number of cells than a row."""
    fitting = [len(record) == width for record in records if any(map(str.strip, record))]
    return [*fitting[::-1], True].index(True)


class LeftOut(NamedTuple):
    line: int
    why: str
    text: str


def left_out_lines(table: Table, most: int) -> list[LeftOut]:
    """The first lines that were set aside and the first excluded rows, in the file's order."""
    lines = [LeftOut(each.line, each.reason(), each.text) for each in table.source.set_aside[:most]]
    join = table.source.dialect.separator.join
    for row in np.flatnonzero(table.excluded & (table.row_ids > 0))[:most].tolist():
        text = join(trimmed([cell or "" for cell in table.cells.row(row)]))[:_LISTED_CHARACTERS]
        lines.append(LeftOut(int(table.row_ids[row]), tr("an excluded row"), text))
    return sorted(lines)
