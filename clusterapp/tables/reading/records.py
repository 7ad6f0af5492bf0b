"""Splitting text into cells, and finding the separator that does it best."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Indices
from clusterapp.tables import limits
from clusterapp.tables.durations import DURATION
from clusterapp.tables.numbers import could_be_number, has_tail, parse_numbers

Record = list[str]
COMMENT = re.compile(r"#(?: |$)|//|@(?:relation|attribute|data)\b", re.IGNORECASE)
_QUOTED = '"[^"]*(?:""[^"]*)*"'
_MOST_SURPLUS = 20
"""Columns for the cells of overlong rows. The last one takes all that are left."""
_ONE_COLUMN = "\0"  # No text holds it.
_CANDIDATES = ("\t", ";", " ", ",", _ONE_COLUMN, "|")  # The earlier wins a tie.


@dataclass(frozen=True)
class Shape:
    """What a row of the table looks like, which tells stray quotes from true ones."""

    width: int
    numeric: tuple[int, ...]

    def fits(self, record: Record) -> bool:
        return len(record) == self.width and all(could_be_number(record[i]) for i in self.numeric)


def trimmed(record: Record) -> Record:
    """Without the empty cells at its end."""
    end = len(record)
    while end and not record[end - 1].strip():
        end -= 1
    return record[:end]


def reads_as_prose(record: Record) -> bool:
    """Whether the separators are followed by spaces, as the commas of a sentence are."""
    cells = trimmed(record)[1:]
    return bool(cells) and all(cell.startswith(" ") for cell in cells)


def split_records(text: str, separator: str, shape: Shape | None = None) -> Iterator[Record]:
    """The lenient, slow reading: a quote that does not enclose a whole cell is a character."""
    mark = re.escape(separator)
    if separator == " ":
        cell = re.compile(rf"[ \t]*(?:({_QUOTED})(?=[ \t\r\n]|\Z)|([^ \t\r\n]*))[ \t]*(\r?\n|\Z)?")
    else:
        cell = re.compile(rf"(?: *({_QUOTED}) *|([^{mark}\r\n]*))(?:{mark}|(\r\n|\r|\n|\Z))")
    position = 0
    while position < len(text):
        start, record, ended = position, [], False
        while not ended and (found := cell.match(text, position)):
            record.append(found[1][1:-1].replace('""', '"') if found[1] else found[2])
            position, ended = max(found.end(), position + 1), found[3] is not None
            if len(record) > 4 * limits.MAX_COLUMNS:
                end = text.find("\n", position) + 1 or len(text)
                record += [] if ended else [text[position:end].rstrip(f"{separator}\r\n")]
                position, ended = position if ended else end, True
        yield from (shape and _without_strays(text[start:position], separator, shape)) or [record]


def _without_strays(text: str, separator: str, shape: Shape) -> list[Record] | None:
    """The lines of one record, if with its quotes taken as characters each is a whole row."""
    if '"' not in text or shape.width < 2:
        return None
    records = []
    for line in re.split(r"\r?\n", text.removesuffix("\n").removesuffix("\r")):
        record = next(split_records(line, separator), [""])
        if len(record) < shape.width:  # Two ditto marks in one line enclose its separators.
            record = line.split(None if separator == " " else separator) or [""]
        if line.strip() and not shape.fits(record):
            return None
        records.append(record)
    return records


def split_block(block: bytes, separator: str, shape: Shape) -> pl.DataFrame:
    """A row for each record, blank ones too, in columns named "0", "1"..."""
    limits.check_memory(cells=len(block))
    if separator == " ":
        block = _single_spaced(block)
    quoted = b'"' in block
    if not quoted or _is_strict(block, separator):
        grid = _split_evenly(block, separator, shape.width)
        if grid is not None and not (quoted and _may_have_strays(block, grid, separator, shape)):
            return grid
    return _split_leniently(block.decode(), separator, shape)


def _split_evenly(block: bytes, separator: str, width: int) -> pl.DataFrame | None:
    """None if a row is so long that giving every row its length would fill the memory."""
    try:
        return _split_strictly(block, separator, width)
    except pl.exceptions.ComputeError:
        lines = _as_series(block).str.replace_all(_QUOTED, "").str.split("\n").explode()
        widest = int(lines.str.count_matches(separator, literal=True).to_numpy().max()) + 1
        if widest > width + _MOST_SURPLUS:
            return None
        limits.check_size(len(lines), widest)
        return _split_strictly(block, separator, max(width, widest))


def _may_have_strays(block: bytes, grid: pl.DataFrame, separator: str, shape: Shape) -> bool:
    """Whether some record's quotes hide line ends or separators that whole rows would need."""
    if grid.height == block.count(b"\n") and not grid.to_series(shape.width - 1).has_nulls():
        return False
    lines = _as_series(block).str.split("\n").explode()

    def counts(texts: pl.Series, character: str) -> Indices:
        return texts.str.count_matches(character, literal=True).to_numpy().astype(np.int64)

    full = counts(lines, separator) >= shape.width - 1
    short = counts(lines.str.replace_all(_QUOTED, ""), separator) < shape.width - 1
    still_open = np.cumsum(counts(lines, '"')) % 2 == 1
    record = np.cumsum(np.append(True, ~still_open[:-1]))
    unfit = record[~full & (lines.str.strip_chars() != "").to_numpy()]
    return not np.isin(record[still_open | (full & short)], unfit).all()


def _as_series(block: bytes) -> pl.Series:
    return pl.Series([block.decode()])


def _split_strictly(block: bytes, separator: str, width: int) -> pl.DataFrame:
    # A header of our own fixes the width, and keeps polars from taking the text for an archive.
    header = separator.join(map(str, range(width))).encode() + b"\n"
    return pl.read_csv(header + block, separator=separator, infer_schema=False)


def _is_strict(block: bytes, separator: str) -> bool:
    mark = rf"\x{ord(separator):02x}"
    cell = rf'(?:{_QUOTED}|[^"{mark}\n]*)'
    return bool(_as_series(block).str.contains(rf"\A(?:{cell}(?:{mark}|\r?\n))*\z").item())


def _single_spaced(block: bytes) -> bytes:
    text = _as_series(block)
    if b'"' in block:
        cell = rf"{_QUOTED}[^ \t\r\n]*|[^ \t\r\n]+"
        text = text.str.replace_all(rf"[ \t]*({cell})[ \t]*", "${1}\0")
        text = text.str.replace_all(r"\x00\r?\n", "\n").str.replace_all("\0", " ", literal=True)
    else:
        text = text.str.replace_all(r"[ \t]{2,}|\t", " ").str.replace_all(r" ?\r?\n ?", "\n")
    return str(text.item()).lstrip(" ").encode()


def _split_leniently(text: str, separator: str, shape: Shape) -> pl.DataFrame:
    records, frames = split_records(text, separator, shape), []
    width, last = shape.width, shape.width + _MOST_SURPLUS - 1
    while some := list(islice(records, max(20_000 // width, 1))):
        activity.checkpoint()
        for i, row in enumerate(some):
            if len(row) > last + 1:
                some[i] = trimmed([*row[:last], separator.join(trimmed(row[last:]))])
        width = max(width, *map(len, some))
        limits.check_size(columns=width)
        cells = {
            str(i): [row[i] or None if i < len(row) else None for row in some] for i in range(width)
        }
        frames.append(pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String)))
    return pl.concat(frames, how="diagonal")


def detect_separator(sample: str) -> str:
    """The separator that gives rows of one length, of numbers and of words free of separators."""
    splits, lines = {}, [line for line in sample.splitlines()[:120] if line.strip()]
    for separator in _CANDIDATES:
        if separator in sample or separator == _ONE_COLUMN:
            filled = (r for r in split_records(sample, separator) if any(map(str.strip, r)))
            rows = [row for row in islice(filled, 120) if not COMMENT.match(row[0])]
            if separator == " " and 2 * sum(" " in line for line in lines) < len(lines):
                continue  # A few titles have spaces, and tabs part the cells.
            if separator == _ONE_COLUMN or any(len(row) > 1 for row in rows):
                splits[separator] = rows
    # Cells such as "1 - Agree" have numbers between their spaces, but give ragged rows.
    marked = [_evenness(splits[mark]) for mark in "\t;,|" if mark in splits]
    if " " in splits and max(marked, default=0) > max(_evenness(splits[" "]), 0.9):
        del splits[" "]
    texts = list({cell for rows in splits.values() for row in rows for cell in row[:30]})
    series = pl.Series(texts, dtype=pl.String)
    read = ~np.isnan(parse_numbers(series, ".", {DURATION})[0])
    numbers = {mark: set(series.filter(read)) for mark in splits}
    if len({len(row) for row in splits.get(" ", ())}) == 1:  # `1 b` under `x y` is two cells.
        numbers[_ONE_COLUMN] = set(series.filter(read & ~has_tail(series)))
    quoted = {found[1:-1].replace('""', '"') for found in re.findall(_QUOTED, sample)}
    best = max(splits, key=lambda mark: _score(splits[mark], mark, numbers[mark], quoted))
    if best != _ONE_COLUMN:
        return best
    unquoted = re.sub(_QUOTED, "", sample)
    return next((mark for mark in ",;\t|" if mark not in unquoted), "\x1f")


def _evenness(rows: list[Record]) -> float:
    """The share of the rows that have the usual number of cells, if that is more than one."""
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return count / len(rows) * (width > 1)


def _score(rows: list[Record], separator: str, numbers: set[str], quoted: set[str]) -> float:
    def worth(cell: str) -> float:
        if cell in numbers:
            # The 05 of 1,05 and the 000 of 1 000 are pieces of numbers.
            return 0.9 if separator in ", " and re.fullmatch("0[0-9]+", cell) else 1.0
        if cell in quoted or not re.search(r'[\t;|"]|,(?! [^\W\d])|[0-9] +[-0-9]', cell):
            return 0.6
        return 0.0

    if not rows:
        return -1.0
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    if separator != _ONE_COLUMN and width == 1:
        width = max(map(len, rows))
    worths = [[worth(cell) for cell in row[:30] if cell.strip()] or [0.6] for row in rows]
    fits = [1.0 if len(row) == width else 0.7 if len(row) > 1 else 0.3 for row in rows]
    score = sum(fit * sum(w) / len(w) for fit, w in zip(fits, worths, strict=True)) / len(rows)
    has_number = [any(cell in numbers for cell in row[:30]) for row in rows]
    if separator == " " and not any(has_number):
        return -1.0
    for row, cells, own, below in zip(rows, worths, has_number, has_number[1:], strict=False):
        if below and not own:  # A header that fits its columns is strong evidence.
            named = len(row) == width and min(cells) > 0
            if named:
                return score + (0.25 if separator == _ONE_COLUMN or separator == " " else 0.3)
    return score
