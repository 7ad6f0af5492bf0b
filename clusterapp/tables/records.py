"""Splitting text into cells, and finding the separator that does it best."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.tables import limits
from clusterapp.tables.numbers import parse_numbers

Record = list[str]
COMMENT = re.compile(r"#(?: |$)|//|@(?:relation|attribute|data)\b", re.IGNORECASE)
_QUOTED = '"[^"]*(?:""[^"]*)*"'
_ONE_COLUMN = "\0"  # No text holds it.
_CANDIDATES = ("\t", ";", " ", ",", _ONE_COLUMN, "|")  # The earlier wins a tie.


def split_records(text: str, separator: str) -> Iterator[Record]:
    """The lenient, slow reading: a quote that does not enclose a whole cell is a character."""
    mark = re.escape(separator)
    if separator == " ":
        cell = re.compile(rf"[ \t]*(?:({_QUOTED})(?=[ \t\r\n]|\Z)|([^ \t\r\n]*))[ \t]*(\r?\n|\Z)?")
    else:
        cell = re.compile(rf"(?: *({_QUOTED}) *|([^{mark}\r\n]*))(?:{mark}|(\r\n|\r|\n|\Z))")
    position = 0
    while position < len(text):
        record, ended = [], False
        while not ended and (found := cell.match(text, position)):
            record.append(found[1][1:-1].replace('""', '"') if found[1] else found[2])
            position, ended = max(found.end(), position + 1), found[3] is not None
            if len(record) > 4 * limits.MAX_COLUMNS:
                position = text.find("\n", position) + 1 or len(text)
                break
        yield record


def split_block(block: bytes, separator: str, width: int) -> pl.DataFrame:
    """A row for each record, blank ones too, in at least `width` columns named "0", "1"..."""
    limits.check_memory(cells=len(block))
    if separator == " ":
        block = _single_spaced(block)
    if b'"' in block and not _is_strict(block, separator):
        return _split_leniently(block.decode(), separator, width)
    try:
        return _split_strictly(block, separator, width)
    except pl.exceptions.ComputeError:
        lines = _as_series(block).str.replace_all(_QUOTED, "").str.split("\n").explode()
        widest = int(lines.str.count_matches(separator, literal=True).to_numpy().max()) + 1
        limits.check_size(len(lines), widest)
        return _split_strictly(block, separator, max(width, widest))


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


def _split_leniently(text: str, separator: str, width: int) -> pl.DataFrame:
    records, frames = split_records(text, separator), []
    while some := list(islice(records, max(20_000 // width, 1))):
        activity.checkpoint()
        width = max(width, *map(len, some))
        limits.check_size(columns=width)
        cells = {
            str(i): [row[i] or None if i < len(row) else None for row in some] for i in range(width)
        }
        frames.append(pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String)))
    return pl.concat(frames, how="diagonal")


def detect_separator(sample: str) -> str:
    """The separator that gives rows of one length, of numbers and of words free of separators."""
    splits = {}
    for separator in _CANDIDATES:
        if separator in sample or separator == _ONE_COLUMN:
            filled = (r for r in split_records(sample, separator) if any(map(str.strip, r)))
            rows = [row for row in islice(filled, 120) if not COMMENT.match(row[0])]
            if separator == _ONE_COLUMN or any(len(row) > 1 for row in rows):
                splits[separator] = rows
    texts = list({cell for rows in splits.values() for row in rows for cell in row[:30]})
    values = parse_numbers(pl.Series(texts, dtype=pl.String), ".")[0]
    numbers = {text for text, value in zip(texts, ~np.isnan(values), strict=True) if value}
    quoted = {found[1:-1].replace('""', '"') for found in re.findall(_QUOTED, sample)}
    best = max(splits, key=lambda mark: _score(splits[mark], mark, numbers, quoted))
    if best != _ONE_COLUMN:
        return best
    unquoted = re.sub(_QUOTED, "", sample)
    return next((mark for mark in ",;\t|" if mark not in unquoted), "\x1f")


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
