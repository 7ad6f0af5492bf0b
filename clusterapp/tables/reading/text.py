"""Reading separated text."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

import polars as pl

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables import limits
from clusterapp.tables.notes import ReadingNote
from clusterapp.tables.reading import blocks
from clusterapp.tables.reading.aside import LONGEST_FOOTER, short_lines
from clusterapp.tables.reading.builder import TableBuilder
from clusterapp.tables.reading.header import HEAD_ROWS, TableLayout, find_layout
from clusterapp.tables.reading.records import (
    Shape,
    detect_separator,
    split_block,
    split_records,
    trimmed,
)
from clusterapp.tables.source import Dialect, ReadOptions, Source
from clusterapp.tables.table import Table

_SEP_LINE = re.compile(rb'"?sep=([^\w"\r\n])"?[,;\t]*(?=\r?\n)', re.IGNORECASE)
_HEAD_CELLS = 30_000


class TextFile:
    def __init__(self, file: IO[bytes], path: Path | None, options: ReadOptions) -> None:
        self._path, self._options = path, options
        self._text = blocks.TextBlocks(file, options.encoding, blocks.BLOCK_BYTES)
        self._blocks = iter(self._text)
        first = b""
        for block in self._blocks:
            first += block
            if len(first) >= blocks.BLOCK_BYTES // 2:
                break
        _refuse_markup(first)
        declared = _SEP_LINE.match(first)
        self._sep_line = declared is not None
        self._first = first[declared.end() :] if declared else first
        self._separator = (
            options.separator
            or (declared and declared[1].decode())
            or detect_separator(_top(self._first, 16_000))
        )
        self._layout = self._find_layout(None)
        self._shape = Shape(self._layout.width, self._layout.numeric)
        if b'"' in self._first:  # Stray quotes may have swallowed rows, or changed their length.
            width = len(trimmed(self._layout.headers)) or self._layout.width
            numeric = tuple(column for column in self._layout.numeric if column < width)
            self._layout = self._find_layout(Shape(width, numeric))
            self._shape = Shape(self._layout.width, self._layout.numeric)
        self._builder = TableBuilder(self._layout, options, self._separator)

    def _find_layout(self, shape: Shape | None) -> TableLayout:
        head, cells = [], 0
        above = self._options.header_row or 0
        top = _top(self._first, 500_000 + 1000 * above)
        for record in islice(split_records(top, self._separator, shape), HEAD_ROWS + above):
            limits.check_size(columns=len(trimmed(record)))
            head.append(record)
            cells += len(record)
            if cells > _HEAD_CELLS and len(head) > above + 20:
                break
        return find_layout(head, self._options.header_row, self._separator)

    def table(self) -> Table:
        wanted = self._options.max_rows
        if wanted is None:
            self._text.check_size(self._first, self._layout.width)
        grids, height, width, size, at_end = [], 0, 0, 0, True
        for block in chain([self._first], self._blocks):
            activity.report(0.7 * self._text.fraction, tr("Reading the file"))
            grids.append(split_block(block, self._separator, self._shape))
            height, width = height + grids[-1].height, max(width, grids[-1].width)
            size += len(block)
            limits.check_size(height - self._layout.start, width, size)
            if wanted is not None and height > self._layout.start + 2 * wanted + HEAD_ROWS:
                at_end = False
                break
        limits.check_memory(cells=height * width)
        grid = pl.concat(grids, how="diagonal")
        activity.report(0.7, tr("Reading the numbers"))
        table = self._build(grid, block if at_end else None)
        if table is None:
            raise InputError(tr("The top of the file holds no data."))
        return table

    def batches(self) -> Iterator[Table]:
        block: bytes | None = self._first
        while block is not None:
            activity.report(self._text.fraction, tr("Reading the file"))
            following = next(self._blocks, None)
            if following is not None and len(following) < blocks.BLOCK_BYTES // 64:
                block += following  # Notes under the table are told from the rows above them.
                continue
            grid = split_block(block, self._separator, self._shape)
            table = self._build(grid, block if following is None else None)
            if table is not None:
                yield table
            block = following

    def _build(self, grid: pl.DataFrame, last_block: bytes | None) -> Table | None:
        if last_block is None:
            return self._builder.build(grid, self._source(), at_end=False)
        tail = b"\n".join(last_block.rsplit(b"\n", LONGEST_FOOTER)[-LONGEST_FOOTER:]).decode()
        short = short_lines(
            list(split_records(tail, self._separator, self._shape)), self._shape.width
        )
        return self._builder.build(grid, self._source(), at_end=True, short=short)

    def _source(self) -> Source:
        text = self._text
        dialect = Dialect(
            self._separator,
            encoding=text.encoding or "utf-8",
            bom=text.bom if text.encoding and self._path else None,
            line_end=text.line_end or "\n",
            sep_line=self._sep_line,
        )
        # Text in another encoding is almost never valid UTF-8.
        guessed = text.guessed and text.encoding != "utf-8"
        notes = (ReadingNote.ENCODING(encoding=text.encoding),) if guessed else ()
        return Source(self._path, "text", dialect=dialect, notes=notes)


def _top(block: bytes, size: int) -> str:
    """Whole lines of about `size` bytes, and at least a few lines of a very wide table."""
    end = 0
    for _ in range(8):
        end = block.find(b"\n", end) + 1 or len(block)
    end = max(end, block.find(b"\n", size) + 1 or len(block))
    return block[:end].decode()


def _refuse_markup(block: bytes) -> None:
    start = block[:200].lstrip().lower()
    if start.startswith((b"<!doctype", b"<html", b"<?xml", b"<table")):
        what = tr("The file is a web page or XML, not a table.")
    elif start.startswith((b'{"', b"[{", b"[[", b"{\n", b"[\n", b"{\r", b"[\r")):
        what = tr("The file is JSON, not a table.")
    elif start.startswith(b"%pdf"):
        what = tr("The file is a PDF, not a table.")
    elif start.startswith(b"version https://git-lfs"):
        what = tr("The file is a Git LFS pointer, not a table.")
    else:
        return
    raise InputError(" ".join([what, tr("Save the data as CSV or xlsx.")]))
