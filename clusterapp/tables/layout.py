"""Finding the header among the top rows of a file."""

import re
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import polars as pl

from clusterapp.arrays import Floats, Mask
from clusterapp.errors import InputError
from clusterapp.tables.numbers import parse_numbers
from clusterapp.tables.records import COMMENT, Record
from clusterapp.wording import count

HEAD_ROWS = 300
_KEY = re.compile(r".*:|.* (?:by|on|at)|(?:data )?source|title|report|источник", re.IGNORECASE)
_RULER = re.compile(r"[ :+]*[-=][ :+]*[-=][-= :+]*")
_UNIT = re.compile(
    r"\(.*\)|\[.*\]|[%°$€].{0,3}|[kcmµμn]?(?:m|g|l|s|hz|pa|v|w|mol)[23²³]?(?:/\w+)?|min|h|deg|ppm"
    r"|[mµμn]?(?:g|mol|u)/[dm]?l|bpm|mmhg|kcal|mph|rpm|lbs?|sec"
    r"|years?|days?|usd|eur|[кмс]?[мгл]|руб\.?|шт\.?|лет|",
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
class Layout:
    header_row: int
    """From 1; 0 if there is none."""
    headers: Record
    start: int
    """The index of the first row under the header."""
    width: int
    """How many cells a row is meant to have."""
    numeric: tuple[int, ...]
    """The columns that seem to hold numbers."""
    notes: tuple[str, ...]


class _Head:
    """What the cells of the top rows hold. Arrays are (rows, columns)."""

    def __init__(self, records: list[Record], spaced: bool) -> None:
        self.records = records
        width = max(map(len, records))
        flat = [cell.strip() or None for row in records for cell in row + [""] * (width - len(row))]
        texts = pl.Series(flat, dtype=pl.String)
        values, strays = parse_numbers(texts, ".")
        words = np.zeros(len(flat), bool)
        words[strays] = ~texts.gather(strays).str.contains(r"(?i)^[-+]?inf(inity)?$").to_numpy()
        self.values: Floats = values.reshape(-1, width)
        self.words: Mask = words.reshape(-1, width)
        self.filled: Mask = texts.is_not_null().to_numpy().reshape(-1, width)
        self.fill = self.filled.sum(axis=1)
        self.comment = np.array([bool(COMMENT.match(row[0])) for row in records])
        self.numbers = ~np.isnan(self.values) & ~self.comment[:, None]
        if spaced:  # Split at its spaces, a title is a long row that may well have a number in it.
            lengths = np.array([len(row) for row in records])
            usual = np.bincount(
                lengths, self.numbers.any(axis=1) * np.arange(len(records))
            ).argmax()
            prose = (lengths != usual) & (self.words.sum(axis=1) > 2 * self.numbers.sum(axis=1))
            self.numbers[: np.argmin(prose | (self.fill == 0))] = False
        with_numbers = self.numbers.any(axis=1)
        # Counted over rows that have numbers, so that no header or title takes part.
        self.numeric: Mask = self.numbers.sum(axis=0) >= np.maximum(
            self.words[with_numbers].sum(axis=0), max(1, with_numbers.sum() // 20)
        )
        body = self.filled[with_numbers] if with_numbers.any() else self.filled
        self.used: Mask = body.sum(axis=0) > 0

    def is_data(self, row: int) -> bool:
        return 2 * self.numbers[row, self.numeric].sum() > self.numeric.sum()

    def names_by_words(self, row: int) -> bool:
        words = self.words[row, self.numeric].sum()
        wide = self.fill[row] > 1 or 2 * words > self.numeric.sum()
        values = self.values[row, self.numeric & self.numbers[row]]
        return bool(wide and words > (~_are_years(values)).sum())

    def lacks_its_numbers(self, row: int) -> bool:
        """Whether a row's words stand in for numbers, as `<0.1` does, and so name nothing."""
        rows, columns = np.nonzero(self.words & self.numeric & self.numbers.any(axis=1)[:, None])
        strays = {self.records[r][c].strip() for r, c in zip(rows, columns, strict=True) if r > row}
        own = [self.records[row][c].strip() for c in np.flatnonzero(self.words[row] & self.numeric)]
        crossed_out = len(own) > 1 and set(own) == {"x"}
        return crossed_out or all(word in strays or _STAND_IN.fullmatch(word) for word in own)

    def names_by_numbers(self, row: int) -> bool:
        """Years, wavelengths or a data frame's 0, 1, 2: in order, and unlike what is below."""
        columns = self.numbers[row]
        own, below = self.values[row, columns], self.values[row + 1 :, columns]
        below = below[~np.isnan(below).all(axis=1)]
        steps = np.diff(own)
        if not len(below) or not ((steps > 0).all() or (steps < 0).all()):
            return False
        whole = (own == np.rint(own)).all()
        if 2 * columns.sum() < self.numeric.sum() - 1:
            return False
        if _are_years(own).all():
            if len(own) > 2 and (steps == steps[0]).all():
                return not (np.diff(below[0]) == steps).all()
            alike = (below >= 1500) & (below <= 2500)
            return bool(alike.mean() < 0.3 if len(own) > 2 else not alike.any() and len(below) > 1)
        even = len(own) > 1 and whole and (steps == steps[0]).all() and (len(own) > 2 or not own[0])
        present = below[~np.isnan(below)]
        fractional = len(below) > 2 and (present != np.rint(present)).mean() > 0.8
        first = self.used.argmax()
        corner = self.filled[row + 1 :, first].any() and not self.filled[row, first]
        titled = self.words[row, first] and self.numeric[first]
        return bool(even and (fractional or titled or (corner and own[0] in (0, 1))))

    def fit(self, row: int) -> int:
        """How well a row covers the columns that hold data, and no others."""
        filled = self.filled[row]
        if self.records[row][0] == "#":
            filled = np.append(filled[1:], False)
        return int((filled & self.used).sum() * 2 - min((filled & ~self.used).sum(), 1))


def _are_years(values: Floats) -> Mask:
    return (values >= 1800) & (values <= 2100) & (values == np.rint(values))


def find_layout(records: list[Record], header_row: int | None, separator: str) -> Layout:
    """`records` are the top rows, blank ones too. A workbook has no `separator`."""
    if not any(cell.strip() for row in records for cell in row):
        raise InputError("The file holds no table: it is empty.")
    if header_row is not None and header_row > len(records):
        raise InputError(f"Row {header_row} cannot be the header: the file ends before it.")
    head = _Head(records, separator == " ")
    row = _find_header(head, separator) if header_row is None else header_row - 1
    notes: list[str] = []
    if row < 0:
        headers: Record = []
        top = start = 0 if header_row == 0 else _first_data_row(head)
        if header_row is None:
            notes.append("No row names the columns, so they are numbered.")
    else:
        headers, top, start = records[row], row, row + 1
        if header_row is None:
            headers, top, start = _with_neighbours(head, row, separator, notes)
            if head.is_data(row):
                notes.append(f"Took the numbers in row {row + 1} for the names of the columns.")
    if above := [record for record in records[:top] if any(map(str.strip, record))]:
        notes.insert(0, f"Skipped {count(len(above), 'line')} above the table: {quote(above[0])}.")

    lengths = [len(record) for record in records[start:] if any(map(str.strip, record))]
    width = int(np.bincount(lengths).argmax()) if lengths else len(headers)
    if headers[:1] == ["#"] and separator == " " and len(headers) == width + 1:
        headers = headers[1:]
    elif headers and len(headers) == width - 1 and _has_row_names(head, start, width):
        headers = ["", *headers]
        notes.append("The header is one name short, so the first column is taken as row names.")
    elif headers and separator == ",":
        beyond = head.numbers[start:, len(headers) :].any(axis=1)
        if len(headers) < width and 2 * beyond.sum() > len(lengths):
            raise InputError(
                f"Row {row + 1} names {count(len(headers), 'column')}, but the rows under it have "
                f"{width} cells. Put numbers with decimal commas in quotes, or add the names."
            )
    numeric = tuple(np.flatnonzero(head.numeric).tolist())
    return Layout(row + 1, headers, start, max(width, len(headers)), numeric, tuple(notes))


def quote(record: Record) -> str:
    text = " ".join(" ".join(record).split())
    return repr(text if len(text) <= 60 else text[:59] + "…")


def _find_header(head: _Head, separator: str) -> int:
    rows = np.flatnonzero(head.fill).tolist()
    if not head.numeric.any():
        return next(row for row in rows if 2 * head.fill[row] > np.median(head.fill[rows]))
    best = -1
    for row in rows:
        if head.is_data(row) and not _is_preamble(head, row):
            # Under a full row of words, numbers in order are just data.
            covered = best >= 0 and (head.fit(best) >= head.fit(row) or _heads_years(head, best))
            return row if not covered and head.names_by_numbers(row) else best
        if head.names_by_words(row):
            if best >= 0 and head.words[best, head.numeric].any() and head.lacks_its_numbers(row):
                continue
            if best < 0 or head.fit(row) > head.fit(best):
                best = row
            elif head.fit(row) == head.fit(best) and not _is_units(head, row):
                # Of two equals the first is the header, unless it stands apart like a title.
                apart = not head.fill[row - 1] and head.words[row, head.numeric].all()
                keyed = head.fill[best] < 3 and _KEY.fullmatch(head.records[best][0].strip())
                titled = head.comment[best] or keyed
                if apart or titled or separator == " " or head.used.sum() == 1:
                    best = row
        elif best >= 0 and head.numbers[row].any():
            # A data frame leaves its index without a name.
            spare = 3 if head.fill[best] > 1 and head.words[best, head.numeric].all() else 1
            complete = head.fit(best) >= 2 * head.used.sum() - spare
            if complete and not _is_preamble(head, row):
                break
    if best < 0 and head.fill[rows[0]] > 1 and head.words[rows[0], head.numeric].any():
        return int(rows[0])
    return best


def _heads_years(head: _Head, row: int) -> bool:
    """Whether a row names every number column, and these hold nothing but years."""
    return bool(
        head.words[row, head.numeric].all()
        and _are_years(head.values[row:][head.numbers[row:] & head.numeric]).all()
    )


def _is_preamble(head: _Head, row: int) -> bool:
    """A line such as `Year, 2020` above a blank line and the real header."""
    if head.fill[row] != 2 or not head.words[row, head.filled[row].argmax()]:
        return False
    for later in range(row + 1, min(row + 12, len(head.records) - 1)):
        if not head.fill[later - 1] and head.names_by_words(later) and head.is_data(later + 1):
            # In a list of names and numbers, a blank line may just part two groups.
            alike = head.fill[later + 1] == 2 and (head.words[later + 1] == head.words[row]).all()
            above = [head.records[r][0].strip() for r in range(later) if head.numbers[r].any()]
            listed = alike and sum(not _KEY.fullmatch(key) for key in above) > 2
            repeated = head.records[later] in head.records[:row]
            return not (listed or repeated or head.lacks_its_numbers(later))
    return False


def _is_units(head: _Head, row: int) -> bool:
    cells = [cell.strip() for cell in head.records[row]]
    units = sum(bool(cell and _UNIT.fullmatch(cell)) for cell in cells)
    return not head.numbers[row].any() and 2 * units > head.fill[row] and head.used.sum() > 1


def _is_ruler(record: Record, separator: str) -> bool:
    gaps = separator != " " and all(cell.strip() in ("", "-", "--") for cell in record)
    return not gaps and bool(_RULER.fullmatch(" ".join(record)))


def _with_neighbours(
    head: _Head, row: int, separator: str, notes: list[str]
) -> tuple[Record, int, int]:
    """The names, where a header takes two rows; its first row; and the row after its last."""
    names, below = head.records[row], row + 1
    if below + 1 < len(head.records) and _is_ruler(head.records[below], separator):
        notes.append(f"Skipped the dashes in row {below + 1}.")
        return names, row, below + 1
    if (
        below < len(head.records)
        and head.names_by_words(below)
        and not head.lacks_its_numbers(below)
    ):
        if _is_units(head, below):
            notes.append(f"Skipped the units in row {below + 1}: {quote(head.records[below])}.")
            return names, row, below + 1
        if _is_partial(head, row) and not head.numbers[below].any():
            return _joined(names, head.records[below]), row, below + 1
    if row and head.fill[row - 1] > 1 and not head.comment[row - 1] and _is_partial(head, row):
        return _joined(head.records[row - 1], names), row - 1, below
    return names, row, below


def _is_partial(head: _Head, row: int) -> bool:
    """Whether a row alone fails to tell the number columns apart."""
    cells = [
        c.strip() for c, numeric in zip(head.records[row], head.numeric, strict=False) if numeric
    ]
    return "" in cells[1:] or len(set(cells)) < len(cells)


def _joined(upper: Record, lower: Record) -> Record:
    """A merged cell of the upper row has its text in its first column only."""
    names, group = [], ""
    for above, name in zip_longest(upper, lower, fillvalue=""):
        group = above.strip() or (group if name.strip() else "")
        names.append(f"{group} {name.strip()}".strip())
    return names


def _first_data_row(head: _Head) -> int:
    for row in np.flatnonzero(head.fill).tolist():
        alone = head.fill[row] == 1 and head.words[row].any()
        in_words = head.words[row, head.numeric].any() and not head.numbers[row].any()
        titled = alone and (len(head.records[row]) == 1 or " " in "".join(head.records[row]))
        if not (titled or in_words or head.comment[row]):
            return int(row)
    return 0


def _has_row_names(head: _Head, start: int, width: int) -> bool:
    """R leaves the column of row names out of the header."""
    rows = [row for row in range(start, len(head.records)) if len(head.records[row]) == width]
    names = [head.records[row][0] for row in rows]
    if len(set(names)) < len(names) or not head.filled[rows, width - 1].all():
        return False
    numbers = head.values[rows, 0]
    return bool(np.isnan(numbers).all() or (numbers[0] == 1 and (np.diff(numbers) == 1).all()))
