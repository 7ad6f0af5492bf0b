"""Where a table came from, and how it was read."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

from clusterapp.errors import InputError

Kind = Literal["number", "text"]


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
    max_rows: int | None = None
    """Read only the top of the table, for a preview."""

    def __post_init__(self) -> None:
        if self.separator is not None and not _can_separate(self.separator):
            raise InputError(
                f"{self.separator!r} cannot be the separator. Give one character, such as , or ;"
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark is . or , and cannot be {self.decimal!r}.")
        row = self.header_row
        if row is not None and not (isinstance(row, Integral) and row >= 0):
            raise InputError("The header row counts from 1. Give 0 if there is none.")
        for name, kind in self.kinds.items():
            if kind not in ("number", "text"):
                raise InputError(f"Column {name!r} can be number or text, not {kind!r}.")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Try utf-8, utf-16, cp1251 or cp1252."
            ) from None


def _can_separate(text: str) -> bool:
    return len(text) == 1 and text.isascii() and not text.isalnum() and text not in '"\r\n\0'


@dataclass(frozen=True)
class Source:
    path: Path | None = None
    format: Literal["drawn", "text", "workbook", "parquet"] = "drawn"
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    dialect: Dialect = Dialect()
    header_row: int = 1
    """As in `ReadOptions`."""
    notes: tuple[str, ...] = ()
    """What was skipped or assumed, a sentence each."""
    schema: str = ""
    """The column types of a Parquet file, as an empty Parquet file in base64."""

    def as_dict(self) -> dict[str, Any]:
        return {
            **asdict(self),
            "path": None if self.path is None else str(self.path),
            "sheets": list(self.sheets),
            "notes": list(self.notes),
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Source":
        typed = {
            "path": None if saved["path"] is None else Path(saved["path"]),
            "sheets": tuple(saved["sheets"]),
            "notes": tuple(saved["notes"]),
            "dialect": Dialect(**saved["dialect"]),
        }
        fields: dict[str, Any] = {**saved, **typed}
        return cls(**fields)
