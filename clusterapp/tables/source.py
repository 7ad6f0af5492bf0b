"""Where a table came from, and how it was read."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

Kind = Literal["number", "text"]


@dataclass(frozen=True)
class Dialect:
    """How a text file is spelled. An export is spelled the same way."""

    separator: str = ","
    """One character; a space stands for any run of spaces and tabs."""
    decimal: str = "."
    encoding: str = "utf-8"
    bom: bool = False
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
