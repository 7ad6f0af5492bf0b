"""A table: the text of every cell, and the numbers read from it."""

import re
import secrets
from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from clusterapp.arrays import Floats, Indices, Mask
from clusterapp.errors import InputError
from clusterapp.messages import NO_MESSAGE, Message, tr, trn
from clusterapp.tables.notes import Aside, row_list
from clusterapp.tables.numbers import number_texts
from clusterapp.tables.roles import Code, Declared, Role
from clusterapp.tables.source import Dialect, Kind, SetAside, Source
from clusterapp.wording import first_few

__all__ = [  # untranslated
    "COORDINATE_NAME",
    "Column",
    "Dialect",
    "Kind",
    "Source",
    "Table",
    "free_name",
]

COORDINATE_NAME = re.compile("[xyz]|x[123]", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    """Unique, on one line, as shown."""
    kind: Kind
    values: Floats | None = None
    """NaN where a number is missing; None for text."""
    missing: int = 0
    """Cells that are empty or marked as missing, and the strays."""
    strays: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    """Rows of a number column that hold words or infinities."""
    unused_reason: Message = NO_MESSAGE
    """Why the column starts unticked. Like the role, it is decided on reading, once."""
    header: str | None = None
    """The header cell as the file has it, if that is not `name`."""
    decimal: str = "."
    edited: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    """Rows whose cell is no longer the file's."""
    added: bool = False
    """The user made the column, so the file has nothing to compare it with."""
    declared: Declared = field(default_factory=Declared)
    role: Role = Role.MEASURE
    role_reason: Message = NO_MESSAGE
    order: tuple[str, ...] = ()
    """The levels of an ordinal column of words, lowest first."""
    missing_codes: tuple[Code, ...] = ()
    """As found on reading. `values` and `missing` know nothing of them."""

    def __post_init__(self) -> None:
        if self.values is not None:
            self.values.flags.writeable = False

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest number; NaN if there is none."""
        if self.values is None or not len(self.values):
            return np.nan, np.nan
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    def judged(self, **meaning: Any) -> "Column":
        """The same cells with another meaning, which need not be measured again."""
        column = replace(self, **meaning)
        if "extent" in vars(self):
            vars(column)["extent"] = self.extent
        return column

    def known(self, codes: Collection[Code] | None = None) -> Floats:
        """A number column's values, with NaN for these missing codes or else for its own."""
        assert self.values is not None
        return without_codes(self.values, self.missing_codes if codes is None else codes)

    def mean(self, codes: Collection[Code] | None = None) -> float | None:
        """Over the `known` numbers; None if there is none."""
        if self.values is None or (gaps := np.isnan(values := self.known(codes))).all():
            return None
        present, size = values[~gaps] if gaps.any() else values, max(map(abs, self.extent))
        return float((present / size).mean() * size if size > 1e290 else present.mean())


@dataclass(frozen=True, eq=False)
class Table:
    """Immutable. An edit makes a new table that shares the columns it does not touch."""

    cells: pl.DataFrame
    """A String column for each `Column.name`. An empty cell may be null."""
    columns: tuple[Column, ...]
    source: Source
    excluded: Mask
    """Rows that the user keeps out of the clustering."""
    row_ids: Indices
    """Follows a row through edits: its row in the file, from 1, or negative if it was added."""

    @property
    def n_rows(self) -> int:
        return len(self.excluded)

    @property
    def is_drawn(self) -> bool:
        return self.source.format == "drawn"

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column:
        if name in self._by_name:
            return self._by_name[name]
        if close := get_close_matches(str(name), self.names, n=1):
            raise InputError(
                tr(
                    "There is no column {name!r}. Did you mean {close!r}?",
                    name=name,
                    close=close[0],
                )
            )
        listed = first_few(self.names, 12)
        raise InputError(
            tr(
                "There is no column {name!r}. The columns are: {columns}.",
                name=name,
                columns=listed,
            )
        )

    def numbers(self, name: str) -> Floats:
        """The values of a number column."""
        values = self.column(name).values
        if values is None:
            raise InputError(
                tr("Column {name!r} holds text, not numbers. Choose another column.", name=name)
            )
        return values

    @property
    def notes(self) -> tuple[str, ...]:
        """All that there is to say of the reading. Strays are quoted as the table now has them."""
        return (*self.source.notes, *self._set_aside_notes(), *self._stray_notes())

    def _set_aside_notes(self) -> list[str]:
        first: dict[Aside, SetAside] = {}
        for line in self.source.set_aside:
            first.setdefault(line.reason, line)
        listed = "; ".join(
            tr("{reason} (line {line}: {text!r})", reason=why(), line=e.line, text=e.text[:40])
            for why, e in first.items()
        )
        total = self.source.n_set_aside
        sentence = trn(
            "Set aside {n:,} line: {why}.", "Set aside {n:,} lines: {why}.", total, why=listed
        )
        return [sentence] if total else []

    def _stray_notes(self) -> list[str]:
        columns = [column for column in self.columns if len(column.strays)]
        more = len(columns) - 5 if len(columns) > 6 else 0
        notes = [
            trn(
                "Column {column!r} has {n:,} cell with no usable number, taken as missing:"
                " {text!r} (row {rows} of the file).",
                "Column {column!r} has {n:,} cells with no usable number, taken as missing:"
                " {text!r} (rows {rows} of the file).",
                len(column.strays),
                column=column.name,
                text=self.text(column.strays[0], column.name)[:30],
                rows=row_list(self.row_ids[column.strays]),
            )
            for column in columns[: len(columns) - more]
        ]
        rest = trn("{n:,} more column has such cells.", "{n:,} more columns have such cells.", more)
        return [*notes, rest] if more else notes

    def text(self, row: int, name: str) -> str:
        return self.cells.get_column(name)[int(row)] or ""

    @classmethod
    def from_numbers(cls, numbers: Mapping[str, ArrayLike]) -> "Table":
        """Drawn points. There may be no rows, and every column starts ticked."""
        columns, cells = [], {}
        for name, given in numbers.items():
            values = finite_or_missing(given)
            columns.append(Column(name, "number", values, int(np.isnan(values).sum())))
            cells[name] = number_texts(values, ".")
        frame = pl.DataFrame(cells)
        return cls(
            frame, tuple(columns), Source(), np.zeros(frame.height, bool), new_row_ids(frame.height)
        )


def without_codes(values: Floats, codes: Collection[Code]) -> Floats:
    """`values` itself, unless some of them are missing codes."""
    for code in codes:
        if not isinstance(code, str) and (coded := values == code).any():
            values = np.where(coded, np.nan, values)
    return values


def new_row_ids(size: int) -> Indices:
    """Drawn at random, so that they are new to every earlier state of the table, saved ones too."""
    return np.arange(size) - size - secrets.randbits(62)


def finite_or_missing(given: ArrayLike) -> Floats:
    values = np.array(given, dtype=np.float64, ndmin=1)
    if np.isinf(values).any():
        raise InputError(tr("Infinity is not a usable number."))
    return values


def free_name(name: str, taken: Container[str]) -> str:
    """`name`, or the first of `name_2`, `name_3`... that is not taken."""
    free, suffix = name, 1
    while free in taken:
        suffix += 1
        free = f"{name}_{suffix}"
    return free
