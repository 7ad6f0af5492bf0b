"""Reading Weka's ARFF.

The library splits the rows. It knows no dates and is strict about the header, so it is told that
every attribute is a string, which also leaves the cells as the file has them.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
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
from clusterapp.tables.reading.body import column_names
from clusterapp.tables.reading.typed import TypedBuilder
from clusterapp.tables.roles import Declared, Role
from clusterapp.tables.source import Dialect, ReadOptions, Source
from clusterapp.tables.table import Table

_FIRST_WORD = re.compile(rb"^[ \t]*([^%\s]\S*)", re.MULTILINE)
_PEEK_BYTES = 2**18
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|[a-z]+)(.*)", re.IGNORECASE)
_FIRST_VALUE = re.compile(rf"\s*({_QUOTED}|[^,}}%]*)")
_WEIGHT = re.compile(r",\s*\{[0-9.]+\}$")
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
_JAVA_TIME = {"HH": "%H", "H": "%H", "hh": "%I", "mm": "%M", "ss": "%S", "SSS": "%3f", "a": "%p"}
_BATCH_CELLS = 200_000


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str
    """In lower case; a brace for a nominal one."""
    detail: str
    """The first nominal value, or the form of a date."""

    @property
    def declared(self) -> Declared:
        return Declared({"{": Role.CATEGORY, "date": Role.DATE}.get(self.type))


def is_arff(file: IO[bytes], options: ReadOptions) -> bool:
    """Whether the first lines that are no comments declare a relation and an attribute."""
    words: list[bytes] = []
    for block in blocks.TextBlocks(file, options.encoding, _PEEK_BYTES):
        words += [found[1].lower() for found in islice(_FIRST_WORD.finditer(block), 2)]
        if len(words) > 1:
            break
    return words[:2] == [b"@relation", b"@attribute"]


class ArffFile:
    def __init__(self, file: IO[bytes], path: Path, options: ReadOptions) -> None:
        self._options, self._path = options, path
        self._text = blocks.TextBlocks(file, options.encoding, blocks.BLOCK_BYTES)
        self._line = self._size = 0
        self._lines = self._content()
        self._attributes: list[_Attribute] = []
        for line in self._lines:
            if line.lower().startswith("@data"):
                break
            if line.lower().startswith("@attribute"):
                self._attributes.append(self._attribute(line))
                limits.check_size(columns=len(self._attributes))
        self._names = column_names([each.name for each in self._attributes])

    def table(self) -> Table:
        frames, height = [], 0
        wanted = self._options.max_rows
        for frame in self._frames():
            frames.append(frame)
            height += frame.height
            limits.check_size(height, frame.width, self._size)
            if wanted is not None and height >= wanted:
                break
        cells = pl.concat(frames)[:wanted]
        return self._builder().build(pl.DataFrame(), cells)

    def batches(self) -> Iterator[Table]:
        builder, start = None, 0
        for cells in self._frames():
            builder = builder or self._builder()
            yield builder.build(pl.DataFrame(), cells, start)
            start += cells.height

    def _builder(self) -> TypedBuilder:
        text, attributes = self._text, dict(zip(self._names, self._attributes, strict=True))
        encoding = text.encoding or "utf-8"
        guessed = text.guessed and encoding != "utf-8"
        notes = (ReadingNote.ENCODING(encoding=encoding),) if guessed else ()
        return TypedBuilder(
            {
                name: pl.Date() if a.type == "date" else pl.String()
                for name, a in attributes.items()
            },
            [each.name for each in self._attributes],
            Source(self._path, "arff", dialect=Dialect(encoding=encoding), notes=notes),
            self._options,
            {name: each.declared for name, each in attributes.items()},
            separator=",",
        )

    def _content(self) -> Iterator[str]:
        for block in self._text:
            self._size += len(block)
            for line in block.decode().removesuffix("\n").split("\n"):
                self._line += 1
                if (line := line.strip()) and line[0] != "%":
                    yield line

    def _attribute(self, line: str) -> _Attribute:
        if not (found := _ATTRIBUTE.match(line)):
            raise InputError(tr("Line {line:,} declares no ARFF attribute.", line=self._line))
        name, kind = _unquoted(found[1]), found[2].lower()
        if kind == "relational":
            raise InputError(
                tr("Attribute {name!r} holds tables of its own, which cannot be read.", name=name)
            )
        first = _FIRST_VALUE.match(found[3])
        return _Attribute(name, kind, _unquoted(first[1].strip()) if first else "")

    def _frames(self) -> Iterator[pl.DataFrame]:
        rows, schema = self._rows(), dict.fromkeys(self._names, pl.String)
        while some := list(islice(rows, max(_BATCH_CELLS // len(schema), 1))):
            activity.report(self._text.fraction, tr("Reading the file"))
            limits.check_memory()
            frame = pl.DataFrame(some, schema=schema, orient="row")
            yield frame.with_columns(
                _iso_dates(frame[name], each.detail)
                for name, each in zip(self._names, self._attributes, strict=True)
                if each.type == "date" and each.detail
            )

    def _rows(self) -> Iterator[list[str | None]]:
        import arff

        if not (first := next(self._lines, "")) or not self._names:
            raise InputError(tr("The file holds no table: it has no rows."))
        strings = (f"@attribute {i} string" for i in range(len(self._names)))
        header = ["@relation r", *strings, "@data"]  # untranslated
        lines = chain(header, map(_plain_row, chain([first], self._lines)))
        # What a sparse row leaves out is 0, which of a nominal attribute is the first value.
        zeros = [each.detail if each.type == "{" else "0" for each in self._attributes]
        try:
            if first.startswith("{"):
                for row in arff.load(lines, return_type=arff.LOD_GEN)["data"]:
                    yield [row.get(i, zero) for i, zero in enumerate(zeros)]
            else:
                yield from arff.load(lines, return_type=arff.DENSE_GEN)["data"]
        except InputError:
            raise
        except (arff.ArffException, ValueError, OverflowError, csv.Error) as error:
            raise InputError(
                tr("Line {line:,} does not have one value for each attribute.", line=self._line)
            ) from error


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text


def _plain_row(line: str) -> str:
    """Weka also allows a comment or a weight at the end, and spaces in place of commas."""
    if "%" in line:
        line = re.sub(rf"({_QUOTED})|\s%.*", r"\1", line).rstrip()
    if line.endswith("}"):
        line = _WEIGHT.sub("", line)
    if "," not in line and not line.startswith("{"):
        line = ",".join(re.findall(rf"{_QUOTED}|\S+", line))
    return line.removesuffix(",")


def _iso_dates(texts: pl.Series, form: str) -> pl.Series:
    """`form` is Java's. A cell that does not follow it stays as it is."""
    codes = _JAVA_DATE | _JAVA_TIME
    pattern = re.sub(r"'([^']*)'|([A-Za-z])\2*", lambda m: m[1] or codes.get(m[0], m[0]), form)
    with suppress(pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError):
        moments = texts.str.to_datetime(pattern, strict=False)
        iso = "%Y-%m-%d %H:%M:%S%.f" if re.search("%[HI]", pattern) else "%Y-%m-%d"
        return moments.dt.to_string(iso).fill_null(texts)
    return texts
