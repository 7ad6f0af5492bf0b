"""Finding the header among the top rows of a file.

A line that could be data is data: the header is the first line that names the number columns, and
each line under it is a row unless something proves otherwise.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import numpy as np
import polars as pl

from clusterapp.arrays import Floats, Mask
from clusterapp.errors import InputError
from clusterapp.messages import Message, tr, trn
from clusterapp.tables.durations import DURATION
from clusterapp.tables.notes import Aside, ReadingNote
from clusterapp.tables.numbers import has_tail, parse_numbers
from clusterapp.tables.reading.records import COMMENT, Record, reads_as_prose, trimmed

HEAD_ROWS = 300
_LONGEST_GROUP = 40
# What survey tools put under a question that has one column.
_RESPONSE = ("Response", "Open-Ended Response")  # untranslated
_KEY = re.compile(r".*:|.* (?:by|on|at)", re.IGNORECASE)
_RULER = re.compile(r"[ :+]*[-=][ :+]*[-=][-= :+]*")
_UNIT = re.compile(
    r"\(.*\)|\[.*\]|[%°$€].{0,3}|[kcmµμn]?(?:m|g|l|s|hz|pa|v|w|mol)[23²³]?(?:/\w+)?|min|h|deg|ppm"
    r"|[mµμn]?(?:g|mol|u)/[dm]?l|bpm|mmhg|kcal|mph|rpm|lbs?|sec"
    r"|years?|days?|usd|eur|[кмс]?[мгл]|руб\.?|шт\.?|лет|units?|-",
    re.IGNORECASE,
)
# What people write where a number was not to be had. In capitals, (S) is no unit but a secret.
_STAND_IN = re.compile(
    r"[<>≤≥~]=? ?(?:[-.,0-9]+|lo[dq])|absent|unknown|pending|refused|withheld|suppressed|trace"
    r"|tb[ad]|bdl|err|n\.[mrs]\.|(?:not|see) .+|no (?:data|answer|response)"
    r"|\*+|\[[cxz]\]|(?-i:\((?:[DSXZ]|NA)\))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TableLayout:
    header_row: int
    """From 1; 0 if there is none."""
    headers: Record
    header_rows: range
    """The indices of the one or two rows that give the names."""
    aside: Mapping[int, Aside]
    """The rows above the data that are not the header, by index."""
    start: int
    """The index of the first row of data."""
    width: int
    """How many cells a row is meant to have."""
    numeric: tuple[int, ...]
    """The columns that seem to hold numbers."""
    notes: tuple[Message, ...]


class CellKinds:
    """What the cells of some rows hold. Arrays are (rows, columns)."""

    def __init__(self, records: list[Record], separator: str) -> None:
        self.records, self.separator = records, separator
        kept = [trimmed(record) for record in records]
        width = max(1, *map(len, kept))
        flat = [cell.strip() or None for row in kept for cell in row + [""] * (width - len(row))]
        texts = pl.Series(flat, dtype=pl.String)
        values, strays = parse_numbers(texts, ".", {DURATION})
        words = np.zeros(len(flat), bool)
        words[strays] = ~texts.gather(strays).str.contains(r"(?i)^[-+]?inf(inity)?$").to_numpy()
        names = _are_names(texts, values.reshape(-1, width))
        self.values: Floats = np.where(names, np.nan, values.reshape(-1, width))
        self.numbers: Mask = ~np.isnan(self.values)
        self.words: Mask = words.reshape(-1, width) | names
        self.filled: Mask = texts.is_not_null().to_numpy().reshape(-1, width)
        self.fill = self.filled.sum(axis=1)

    def texts(self, row: int, columns: Mask) -> list[str]:
        return [self.records[row][column].strip() for column in np.flatnonzero(columns)]

    def stands_in(self, row: int, numeric: Mask) -> bool:
        """Whether a word of the row stands in for a number, as `<0.1` does, and names nothing."""
        others = self.numbers.any(axis=1) & (np.arange(len(self.records)) != row)
        strays = {
            word
            for other in np.flatnonzero(others & (self.words & numeric).any(axis=1)).tolist()
            for word in self.texts(other, self.words[other] & numeric)
        }
        own = self.texts(row, self.words[row] & numeric)
        return any(word in strays or _STAND_IN.fullmatch(word) for word in own)


def _are_names(texts: pl.Series, values: Floats) -> Mask:
    """`10 cm`, `2020*` or `08:00` in a column of plain numbers may well be its name."""
    numbers = ~np.isnan(values)
    tailed = numbers & has_tail(texts).reshape(values.shape)
    unlike = 2 * tailed.sum(axis=0) <= numbers.sum(axis=0)
    among_plain = (numbers & ~tailed).any(axis=1, keepdims=True)
    return tailed & unlike & ((values == np.rint(values)) | ~among_plain)


class _Head(CellKinds):
    def __init__(self, records: list[Record], separator: str) -> None:
        super().__init__(records, separator)
        lengths = np.array([len(row) for row in records])
        self.comment = np.array([bool(COMMENT.match(row[0])) for row in records])
        # Later rows weigh more, as the top may be all titles.
        self.length = np.bincount(
            lengths, (self.fill > 0) * (1 + self.numbers.any(axis=1) * np.arange(len(records)))
        ).argmax()
        if separator == " ":  # Split at its spaces, a title may well have a number in it.
            wordy = self.words.sum(axis=1) > 2 * self.numbers.sum(axis=1)
            self.numbers[: np.argmin(((lengths != self.length) & wordy) | (self.fill == 0))] = False
        self.numbers[self.comment & (lengths != self.length)] = False
        with_numbers = self.numbers.any(axis=1)
        # Counted over rows that have numbers, so that no header or title takes part.
        self.numeric: Mask = self.numbers.sum(axis=0) >= np.maximum(
            self.words[with_numbers].sum(axis=0), max(1, with_numbers.sum() // 20)
        )
        body = self.filled[with_numbers] if with_numbers.any() else self.filled
        self.used: Mask = body.sum(axis=0) > 0
        self.first = int(self.used.argmax())
        """The first column with content, which a data frame leaves without a name."""

    def is_data(self, row: int) -> bool:
        return 2 * self.numbers[row, self.numeric].sum() > self.numeric.sum()

    def names_by_words(self, row: int) -> bool:
        words = self.words[row, self.numeric].sum()
        values = self.values[row, self.numeric & self.numbers[row]]
        return bool(words > (~_are_years(values)).sum())

    def names_by_numbers(self, row: int) -> bool:
        """Years, wavelengths or a data frame's 0, 1, 2: in order, and unlike what is below."""
        columns = self.numbers[row]
        own, below = self.values[row, columns], self.values[row + 1 :, columns]
        below = below[~np.isnan(below).all(axis=1)]
        steps = np.diff(own.clip(-1e300, 1e300))
        if not len(below) or not ((steps > 0).all() or (steps < 0).all()):
            return False
        whole = (own == np.rint(own)).all()
        if 2 * columns.sum() < self.numeric.sum() - 1:
            return False
        if _are_years(own).all():
            if len(own) > 2 and (steps == steps[0]).all():
                return not (np.diff(below[0].clip(-1e300, 1e300)) == steps).all()
            alike = (below >= 1500) & (below <= 2500) & (below == np.rint(below))
            if len(own) > 2 or (len(own) == 2 and abs(steps[0]) == 1 and len(below) > 2):
                return bool(alike.mean() < 0.3)
            return not alike.any() and len(below) > 1
        even = len(own) > 1 and whole and (steps == steps[0]).all() and (len(own) > 2 or not own[0])
        present = below[~np.isnan(below)]
        fractional = len(below) > 2 and (present != np.rint(present)).mean() > 0.8
        corner = self.filled[row + 1 :, self.first].any() and not self.filled[row, self.first]
        titled = self.words[row, self.first] and self.numeric[self.first]
        return bool(even and (fractional or titled or (corner and own[0] in (0, 1))))

    def covers(self, row: int) -> bool:
        """Whether a row has a name for half of the number columns, and for most of all columns."""
        named = self.filled[row].copy()
        named[self.first] |= self.used.sum() > 1
        return bool(named[self.numeric].mean() >= 0.5 < named[self.used].mean())

    def is_title(self, row: int, below: int) -> bool:
        """Whether a row that could be the header is a title above the true one, `below`."""
        record, fill = self.records[row], self.fill[row]
        apart = not self.fill[row + 1] and self.fill[below + 1 : below + 2].all()
        narrow = fill <= 2 and self.filled[row, self.first]
        return bool(
            (len(record) != self.length == len(self.records[below]) and not 2 < fill < self.length)
            or (reads_as_prose(record) and not reads_as_prose(self.records[below]))
            or (self.separator == " " and (apart or self.comment[row]))
            or (narrow and (apart or _KEY.fullmatch(record[self.first].strip())))
            or (fill == 1 and (self.used.sum() > 1 or len(" ".join(record).split()) > 2))
        )

    def is_preamble(self, row: int) -> bool:
        """A line such as `Year, 2020` above a blank line and the real header."""
        if self.fill[row] != 2 or not self.words[row, self.filled[row].argmax()]:
            return False
        for later in range(row + 1, min(row + 12, len(self.records) - 1)):
            if not self.fill[later - 1] and self.names_by_words(later) and self.is_data(later + 1):
                # In a list of names and numbers, a blank line may just part two groups.
                alike = (self.words[later + 1] == self.words[row]).all() and self.fill[later] <= 2
                keys = [self.records[r][0].strip() for r in range(later) if self.numbers[r].any()]
                listed = alike and sum(not _KEY.fullmatch(key) for key in keys) > 2
                repeated = self.records[later] in self.records[:row]
                return not (listed or repeated or self.stands_in(later, self.numeric))
        return False


def _are_years(values: Floats) -> Mask:
    return (values >= 1800) & (values <= 2100) & (values == np.rint(values))


def find_layout(records: list[Record], header_row: int | None, separator: str) -> TableLayout:
    """`records` are the top rows, blank ones too. A workbook has no `separator`."""
    if not any(cell.strip() for row in records for cell in row):
        raise InputError(tr("The file holds no table: it is empty."))
    if header_row is not None and header_row > len(records):
        raise InputError(
            tr("Row {row} cannot be the header: the file ends before it.", row=header_row)
        )
    head = _Head(records, separator)
    row = _find_header(head) if header_row is None else header_row - 1
    notes: list[Message] = []
    if row < 0:
        top = 0 if header_row == 0 else _first_data_row(head)
        rows = range(top, top)
        notes += [ReadingNote.NO_HEADER()] if header_row is None else []
    else:
        rows = _header_rows(head, row) if header_row is None else range(row, row + 1)
        if header_row is None and head.is_data(row):
            notes.append(ReadingNote.NUMBERS_AS_HEADER(row=row + 1))
    headers = records[row] if rows else []
    if len(rows) == 2:
        headers = _joined(records[rows[0]], records[rows[1]])
        notes.append(ReadingNote.TWO_HEADERS(upper=rows[0] + 1, lower=rows[1] + 1))
    aside, start = dict.fromkeys(range(rows.start), Aside.TITLE), rows.stop
    while rows and header_row is None and (why := _under_header(head, start, headers)):
        aside[start], start = why, start + 1

    lengths = [len(record) for record in records[start:] if any(map(str.strip, record))]
    width = int(np.bincount(lengths).argmax()) if lengths else len(headers)
    headers = headers[: max(width, len(trimmed(headers)))]
    if headers[:1] == ["#"] and separator == " " and len(headers) == width + 1:
        headers = headers[1:]
    elif headers and len(headers) == width - 1 and _has_row_names(head, start, width):
        headers = ["", *headers]
        notes.append(ReadingNote.ROW_NAMES())
    elif headers and separator == ",":
        beyond = head.numbers[start:, len(headers) :].any(axis=1)
        if len(headers) < width and 2 * beyond.sum() > len(lengths):
            raise InputError(
                trn(
                    "Row {row} names {n:,} column, but the rows under it have {cells} cells. Put"
                    " numbers with decimal commas in quotes, or add the names.",
                    "Row {row} names {n:,} columns, but the rows under it have {cells} cells. Put"
                    " numbers with decimal commas in quotes, or add the names.",
                    len(headers),
                    row=row + 1,
                    cells=width,
                )
            )
    width = max(width, len(headers))
    numeric = tuple(np.flatnonzero(head.numeric[:width]).tolist())
    return TableLayout(row + 1, headers, rows, aside, start, width, numeric, tuple(notes))


def _find_header(head: _Head) -> int:
    """-1 if no row names the columns."""
    rows = np.flatnonzero(head.fill).tolist()
    if not head.numeric.any():
        return next(row for row in rows if 2 * head.fill[row] > np.median(head.fill[rows]))
    candidates: list[int] = []
    for row in rows:
        if head.is_data(row) and not head.is_preamble(row):
            if head.names_by_numbers(row) and not _heads_numbers(head, candidates, row):
                candidates.append(row)
            break
        if head.names_by_words(row):
            candidates.append(row)
    covering = [row for row in candidates if head.covers(row)]
    if not covering:
        wide = [row for row in candidates if head.fill[row] > 1]
        if not wide and head.fill[rows[0]] > 1 and head.words[rows[0], head.numeric].any():
            return rows[0]
        return max(wide, key=head.fill.__getitem__, default=-1)
    best = covering[0]
    for row in covering[1:]:
        if head.is_title(best, row) and not head.stands_in(row, head.numeric):
            best = row
    return best


def _heads_numbers(head: _Head, above: list[int], row: int) -> bool:
    """Under a full row of words, numbers in order are just data."""
    only_years = _are_years(head.values[row:][head.numbers[row:] & head.numeric]).all()
    return any(
        head.covers(other) and (only_years or not head.is_title(other, row)) for other in above
    )


def _header_rows(head: _Head, row: int) -> range:
    """Group names in merged cells make a header of two rows."""
    for upper in (row - 1, row):
        if 0 <= upper < len(head.records) - 1 and _are_groups(head, upper, upper == row):
            return range(upper, upper + 2)
    return range(row, row + 1)


def _are_groups(head: _Head, upper: int, lower_may_be_data: bool) -> bool:
    lower = upper + 1

    def tells_apart(names: Record) -> bool:
        padded = names + [""] * len(head.used)
        own = [padded[column].strip() for column in np.flatnonzero(head.used)]
        return "" not in own[1:] and len(set(own)) == len(own)

    if head.fill[upper] < 2 or head.comment[upper] or reads_as_prose(head.records[upper]):
        return False
    if not lower_may_be_data:
        return not tells_apart(head.records[lower])
    if sum(cell.strip() in _RESPONSE for cell in head.records[lower]) > 1:
        return not (head.numbers[lower].any() or head.filled[lower, head.first])
    # A name that spans both rows leaves one of its two cells empty, as no row of data would.
    spanning = not (head.filled[upper, head.first] and head.filled[lower, head.first])
    groups = head.records[upper][head.first : np.flatnonzero(head.used)[-1] + 1]
    return bool(
        spanning
        and sum(not name.strip() or name == left for left, name in pairwise(groups)) > 1
        and tells_apart(_joined(head.records[upper], head.records[lower]))
        and head.words[lower, head.numeric].sum() > 1
        and not head.numbers[lower].any()
        and not head.stands_in(lower, head.numeric)
        and not _is_units(head, lower)
    )


def _joined(upper: Record, lower: Record) -> Record:
    """A merged cell of the upper row has its text in its first column only."""
    names, group = [], ""
    for above, name in zip_longest(upper, lower, fillvalue=""):
        group = above.strip() or (group if name.strip() else "")
        name = "" if group and name.strip() in _RESPONSE else name.strip()
        # After a long question, the part that tells the columns apart would be cut off on screen.
        long = name and len(group) > _LONGEST_GROUP
        names.append(f"{name} ({group})" if long else f"{group} {name}".strip())
    return names


def _under_header(head: _Head, row: int, headers: Record) -> Aside | None:
    """What a row right under the header is, if it cannot be data."""
    if row >= len(head.records) - 1 or head.numbers[row].any():
        return None
    record = head.records[row]
    gaps = head.separator != " " and all(cell.strip() in ("", "-", "--") for cell in record)
    if not gaps and _RULER.fullmatch(" ".join(record)) and head.filled[row, head.used].all():
        return Aside.RULER
    if _is_units(head, row):
        return Aside.UNITS
    # Survey tools repeat the names in other words: StartDate, Start Date, {"Id":"startDate"}.
    letters = [[re.sub(r"[\W_]", "", cell).casefold() for cell in r] for r in (headers, record)]
    restated = sum(len(name) > 3 and name in cell for name, cell in zip(*letters, strict=False))
    return Aside.HEADER_AGAIN if restated > 2 else None


def _is_units(head: _Head, row: int) -> bool:
    """Units over the number columns, and no name of a row beside them."""
    over_numbers = head.texts(row, head.words[row] & head.numeric)
    return bool(
        head.used.sum() > 1
        and 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in over_numbers) > len(over_numbers)
        and all(map(_UNIT.fullmatch, head.texts(row, head.filled[row] & ~head.numeric)[:1]))
        and not head.stands_in(row, head.numeric)
    )


def _first_data_row(head: _Head) -> int:
    for row in np.flatnonzero(head.fill).tolist():
        unlike = len(head.records[row]) != head.length or not head.fill[row + 1 : row + 2].all()
        alone = head.fill[row] == 1 and head.words[row, head.numeric].any()
        if head.numbers[row].any() or not (unlike or alone or head.comment[row]):
            return int(row)
    return 0


def _has_row_names(head: _Head, start: int, width: int) -> bool:
    """R leaves the column of row names out of the header."""
    rows = [row for row in range(start, len(head.records)) if len(head.records[row]) == width]
    names = [head.records[row][0] for row in rows]
    if len(set(names)) < len(names) or not all(head.records[row][-1].strip() for row in rows):
        return False
    numbers = head.values[rows, 0]
    return bool(np.isnan(numbers).all() or (numbers[0] == 1 and (np.diff(numbers) == 1).all()))
