"""Whether each column of cell texts holds numbers or words."""

from dataclasses import replace

import numpy as np
import polars as pl

from clusterapp.arrays import Indices
from clusterapp.messages import NO_MESSAGE, tr
from clusterapp.tables.meaning import names
from clusterapp.tables.notes import Unused
from clusterapp.tables.numbers import missing_mask, parse_numbers
from clusterapp.tables.reading import codes, decimals
from clusterapp.tables.source import Kind, ReadOptions
from clusterapp.tables.table import Column, Table
from clusterapp.tables.threads import side_by_side


class ColumnReader:
    """Reads the columns of a file. Given batches, it keeps to what the earlier ones showed."""

    def __init__(self, separator: str, options: ReadOptions) -> None:
        self.separator = separator
        """Empty for a workbook, whose true numbers come with a decimal point in any locale."""
        self.decimal, self.kinds = options.decimal, options.kinds
        self.marks: dict[str, str] = {}
        """The decimal mark of each column that has shown one."""
        self._expected = {name.casefold(): mark for name, mark in options.decimals.items()}
        self._units = {name.casefold(): set(units) for name, units in options.units.items()}

    @property
    def common_mark(self) -> str:
        marks = list(self.marks.values())
        usual = "," if self.separator == ";" and not marks else "."
        return self.decimal or ("," if marks.count(",") > marks.count(".") else usual)

    def read(self, cells: pl.DataFrame, lines: Indices) -> tuple[pl.DataFrame, list[Column]]:
        typed = not self.separator
        clues = decimals.top_clues(cells, typed)
        units: dict[str, set[str]] = {}

        def reading(texts: pl.Series, mark: str, kind: Kind | None) -> Column:
            units[texts.name] = set(self._units.get(texts.name.casefold(), ()))
            return _read_column(texts, mark, kind, units[texts.name])

        def first_reading(texts: pl.Series) -> Column:
            name = texts.name
            mark = self.decimal or self.marks.get(name) or clues[name].mark or "."
            return reading(texts, mark, self.kinds.get(name))

        columns = side_by_side(first_reading, cells, cells.height)
        for column, texts in zip(columns, cells, strict=True):
            name = column.name
            if column.kind == "number" and not (clues[name].mark or name in self.marks):
                clues[name] = decimals.all_clues(texts, typed)
        for i in self._lists(cells, columns, clues):
            columns[i] = _read_column(cells.to_series(i), ".", "text", set())
        for column in columns:
            if column.kind == "number" and not self.decimal and (mark := clues[column.name].mark):
                self.marks.setdefault(column.name, mark)
        elsewhere = decimals.file_mark(self.marks.values())
        for column in columns:
            name, found = column.name, clues[column.name]
            open_question = name not in self.marks or (found.dots and found.commas)
            doubt = column.kind == "number" and found.doubtful is not None and not self.decimal
            if doubt and open_question:
                self.marks[name] = self._expected_mark(name) or decimals.settle(
                    cells[name], found, elsewhere, self.separator, lines
                )

        cells, common = cells.clone(), self.common_mark
        for i, column in enumerate(columns):
            mark, texts = self.marks.get(column.name, common), cells.to_series(i)
            if column.kind == "number":
                retyped = typed and mark == ","
                if retyped:
                    texts = _with_decimal_commas(texts)
                    cells.replace_column(i, texts)
                if retyped or (mark != column.decimal and column.name in self.marks):
                    column = reading(texts, mark, "number")
                columns[i] = replace(column, decimal=mark)
                self._units[column.name.casefold()] = units[column.name]
        return cells, columns

    def _lists(
        self, cells: pl.DataFrame, columns: list[Column], clues: dict[str, decimals.Clues]
    ) -> list[int]:
        """The number columns that hold lists of answers, such as `1,2`."""
        numbers = [(i, c) for i, c in enumerate(columns) if c.kind == "number"]
        points = any(clues[column.name].mark == "." for _, column in numbers)
        return [
            i
            for i, column in numbers
            if (clues[column.name].commas or len(column.strays))
            and not clues[column.name].dots
            and column.name not in self.kinds
            and column.name.casefold() not in self._expected
            and codes.are_lists(cells.to_series(i), points)
        ]

    def _expected_mark(self, name: str) -> str:
        """Nothing, if a column has shown that this file writes its numbers in another way."""
        own = self._expected.get(name.casefold(), "")
        kept = all(self._expected.get(n.casefold(), own) == mark for n, mark in self.marks.items())
        return own if kept and name not in self.marks else ""


def _with_decimal_commas(texts: pl.Series) -> pl.Series:
    """Spell a workbook's true numbers like those that the column stores as text."""
    plain = decimals.true_numbers(texts)
    return texts.str.replace(".", ",", literal=True).zip_with(plain, texts)


def _read_column(texts: pl.Series, decimal: str, kind: Kind | None, units: set[str]) -> Column:
    if kind == "text" or (kind is None and _plainly_text(texts, decimal, units)):
        return Column(texts.name, "text", missing=int(missing_mask(texts).sum()))
    values, strays = parse_numbers(texts, decimal, units)
    missing = int(np.count_nonzero(np.isnan(values)))
    listed = ", ".join(sorted(units)[:5])
    mixed = Unused.MIXED_UNITS(units=listed) if len(units) > 1 else NO_MESSAGE
    column = Column(texts.name, "number", values, missing, strays, mixed, decimal=decimal)
    if kind == "number" or (
        _mostly_numbers(texts, column)
        and not _long_codes(texts, column)
        and not codes.are_codes(texts, column)
    ):
        return column
    return Column(texts.name, "text", missing=missing - len(strays))


def _plainly_text(texts: pl.Series, decimal: str, units: set[str]) -> bool:
    """A sample with many words and no number saves trying every cell of a long column."""
    if len(texts) < 20_000:
        return False
    sample = texts.gather(np.random.default_rng(0).integers(len(texts), size=1_000))
    values, strays = parse_numbers(sample, decimal, set(units))
    return len(strays) >= 50 and bool(np.isnan(values).all())


def _mostly_numbers(texts: pl.Series, column: Column) -> bool:
    numbers = len(texts) - column.missing
    if not numbers or 4 * len(column.strays) <= numbers:
        return numbers > 0
    strays = texts.gather(column.strays)
    words = strays.filter(strays.cast(pl.Float64, strict=False).is_null())  # Not the infinities.
    return len(words) < numbers and words.n_unique() <= 3


def _long_codes(texts: pl.Series, column: Column) -> bool:
    """Account numbers and the like, with more digits than a number can keep."""
    if column.extent[1] <= 2**53 or not texts.str.contains("^[0-9]{16,}$").any():
        return False
    return names.IDENTIFIER(column.name) or texts.str.contains("^0[0-9]").any()


def explained_reason(table: Table, column: Column) -> str:
    """`unused_reason`, with a word to blame where the user may well have expected numbers."""
    if column.kind == "text" and column.unused_reason:
        values, words = parse_numbers(table.cells.get_column(column.name)[:2_000], ".")
        if 0 < len(words) <= np.count_nonzero(~np.isnan(values)):
            text = table.text(words[0], column.name)[:20]
            return tr("text, such as {text!r} in row {row:,}", text=text, row=words[0] + 1)
    return column.unused_reason
