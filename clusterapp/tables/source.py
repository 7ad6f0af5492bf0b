"""Where a table came from, and how it was read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Literal

from clusterapp.errors import InputError
from clusterapp.messages import Message, tr
from clusterapp.tables.notes import Aside

Kind = Literal["number", "text"]
MOST_SET_ASIDE = 1_000


@dataclass(frozen=True)
class Dialect:
    """How a text file is spelled. An export is spelled the same way."""

    separator: str = ","
    """One character; a space stands for any run of spaces and tabs."""
    decimal: str = "."
    encoding: str = "utf-8"
    bom: bool | None = None
    """Whether a byte-order mark leads. None: once the text is more than ASCII, as Excel needs."""
    line_end: str = "\n"
    sep_line: bool = False
    """The file starts with Excel's `sep=` line."""


@dataclass(frozen=True)
class ReadOptions:
    """The user's overrides. None means: detect it."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    """The row of the file that names the columns, from 1; 0 if none does."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    keep_lines: bool = False
    """Set no line aside: all but the header and the blank lines are rows."""
    keep_excluded: bool = False
    """Exclude no row as a total, or for having too many cells."""
    decimals: Mapping[str, str] = field(default_factory=dict)
    """The decimal mark of a column, unless one of its cells proves the other."""
    units: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The units that a column had in training: `45m` among durations is 2,700 seconds."""
    max_rows: int | None = None
    """Read only the top of the table, for a preview."""

    def __post_init__(self) -> None:
        if self.separator is not None and not _can_separate(self.separator):
            raise InputError(
                tr(
                    "{separator!r} cannot be the separator. Give one character, such as , or ;",
                    separator=self.separator,
                )
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(
                tr("The decimal mark is . or , and cannot be {decimal!r}.", decimal=self.decimal)
            )
        row = self.header_row
        if row is not None and not (isinstance(row, Integral) and row >= 0):
            raise InputError(tr("The header row counts from 1. Give 0 if there is none."))
        for name, kind in self.kinds.items():
            if kind not in ("number", "text"):
                raise InputError(
                    tr("Column {name!r} can be number or text, not {kind!r}.", name=name, kind=kind)
                )
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                tr(
                    "Unknown encoding {encoding!r}. Try utf-8, utf-16, cp1251 or cp1252.",
                    encoding=self.encoding,
                )
            ) from None

    def picklable(self) -> "ReadOptions":
        """The caller's mappings may be of any kind."""
        units = {name: tuple(each) for name, each in self.units.items()}
        return replace(self, kinds=dict(self.kinds), decimals=dict(self.decimals), units=units)


def _can_separate(text: str) -> bool:
    return len(text) == 1 and text.isascii() and not text.isalnum() and text not in '"\r\n\0'


@dataclass(frozen=True)
class SetAside:
    """A line that is neither header nor row."""

    line: int
    """From 1."""
    reason: Aside
    text: str


@dataclass(frozen=True)
class Source:
    path: Path | None = None
    format: Literal["drawn", "text", "workbook", "parquet", "frame", "arff", "spss", "stata"] = (
        "drawn"
    )
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    dialect: Dialect = Dialect()
    header_row: int = 1
    """As in `ReadOptions`."""
    keep_lines: bool = False
    keep_excluded: bool = False
    notes: tuple[Message, ...] = ()
    """What was assumed, a sentence each."""
    rows: int = 0
    """How many rows were read."""
    set_aside: tuple[SetAside, ...] = ()
    """The first `MOST_SET_ASIDE` of them."""
    n_set_aside: int = 0
    schema: str = ""
    """The types that a Parquet export gives back, as an empty Parquet file in base64."""
