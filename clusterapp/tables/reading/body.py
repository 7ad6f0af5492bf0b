"""The rows of a file on their way to being a table, and what their columns are called."""

import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from clusterapp.arrays import Indices, Mask
from clusterapp.messages import Message
from clusterapp.tables.notes import ReadingNote, row_list
from clusterapp.tables.numbers import parse_numbers
from clusterapp.tables.reading.records import Record
from clusterapp.tables.table import free_name


@dataclass
class Body:
    """Rows of a file in columns named "0", "1"..."""

    cells: pl.DataFrame
    lines: Indices
    """Each row's number in the file, from 1."""
    notes: list[Message] = field(default_factory=list)

    def keep(self, wanted: Mask) -> None:
        part = span(wanted)
        if wanted[part].all():  # A slice copies nothing.
            self.cells, self.lines = self.cells[part], self.lines[part]
        else:
            self.cells, self.lines = self.cells.filter(wanted), self.lines[wanted]

    def records(self, start: int, stop: int) -> list[Record]:
        return [[cell or "" for cell in row] for row in self.cells[start:stop].iter_rows()]


def under_blank_lines(lines: Indices) -> Indices:
    """The rows whose line does not follow that of the row above."""
    if not len(lines) or lines[-1] - lines[0] + 1 == len(lines):
        return lines[:0]
    return np.flatnonzero(np.diff(lines) > 1) + 1


def span(mask: Mask) -> slice:
    """From the first true place to the last."""
    marks = mask.tobytes()
    return slice(max(marks.find(1), 0), marks.rfind(1) + 1)


def _is_blank(texts: pl.Series) -> Mask:
    return texts.fill_null("").str.strip_chars().eq("").to_numpy()


def blank_rows(cells: pl.DataFrame) -> Mask:
    if not cells.width:
        return np.ones(cells.height, bool)
    # Comparing is far quicker than stripping, and leaves few rows to look at.
    rows = np.flatnonzero((cells.to_series() < "!").fill_null(True).to_numpy())
    for texts in cells:
        if not len(rows):
            break
        rows = rows[_is_blank(texts.gather(rows))]
    blank = np.zeros(cells.height, bool)
    blank[rows] = True
    return blank


def close_doubled_tabs(body: Body, width: int) -> None:
    """Tabs typed twice to line columns up push a row's cells past the last column."""
    filled = pl.sum_horizontal(pl.all().is_not_null())
    beyond = pl.any_horizontal(pl.col(body.cells.columns[width:]).is_not_null())
    rows = body.cells.select((beyond & (filled == width)).arg_true()).to_series()
    if len(rows):
        closed = body.cells[rows].select(pl.concat_list(pl.all()).list.drop_nulls()).to_series()
        body.cells = pl.DataFrame(
            [
                texts.clone().scatter(rows, closed.list.get(i, null_on_oob=True))
                for i, texts in enumerate(body.cells)
            ]
        )
        lines = row_list(body.lines[rows.to_numpy()])
        body.notes.append(ReadingNote.DOUBLED_TABS(n=len(rows), rows=lines))


def overlong_rows(body: Body, width: int) -> Mask:
    """Rows with a number past the last column. Their cells have probably slipped to the right."""
    overlong = np.zeros(body.cells.height, bool)
    for texts in body.cells.get_columns()[width:]:
        overlong |= ~np.isnan(parse_numbers(texts, ".")[0])
    return overlong


def kept_columns(cells: pl.DataFrame, headers: list[str]) -> list[int]:
    """The columns that have a name or a cell."""
    return [
        i
        for i, texts in enumerate(cells)
        if (i < len(headers) and headers[i].strip())
        or not (_is_blank(texts[:50]).all() and _is_blank(texts.drop_nulls()).all())
    ]


def column_names(headers: list[str]) -> list[str]:
    """Unique names on one line. A name that occurs once in the file stays as it is."""
    wanted = [" ".join(header.replace("\ufeff", "").split()) for header in headers]
    if wanted and len(wanted[0]) > 2 and not re.match("# (?:of|[A-Z])", wanted[0]):
        wanted[0] = wanted[0].removeprefix("# ")  # NumPy writes its header as a comment.
    # polars takes these for patterns that select columns.
    wanted = [f"{name}_" if re.fullmatch(r"\*|\^.*\$", name) else name for name in wanted]
    taken, names = set(wanted), {}
    for position, name in enumerate(wanted, 1):
        if not name or name in names:
            name = free_name(name or f"column{position}", taken)
            taken.add(name)
        names[name] = position
    return list(names)
