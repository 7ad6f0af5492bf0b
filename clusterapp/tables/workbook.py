"""Reading xlsx, xls and ods."""

import io
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal
from zipfile import BadZipFile

import polars as pl

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.tables import limits
from clusterapp.tables.archives import checked_content
from clusterapp.tables.builder import TableBuilder
from clusterapp.tables.decimals import EITHER, AmbiguousNumbers
from clusterapp.tables.isolation import ReaderFailed, isolated
from clusterapp.tables.layout import HEAD_ROWS, find_layout
from clusterapp.tables.numbers import number_texts
from clusterapp.tables.source import ReadOptions, Source
from clusterapp.tables.table import Table

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_MAY_GROUP_BY_POINTS = r"[0-9],[0-9]|\.[0-9]{3}\.[0-9]{3}|\.[0-9]{2}0$"
_DAMAGED = (
    "The file is damaged, protected by a password, or not a workbook. Save it again as xlsx or CSV."
)


def read_workbook(file: IO[bytes], path: Path, options: ReadOptions) -> Table:
    activity.report(None, "Reading the workbook")
    limits.check_size(unpacked=file.seek(0, io.SEEK_END))
    file.seek(0)
    try:
        return isolated(_read, file.read(), path, replace(options, kinds=dict(options.kinds)))
    except ReaderFailed as error:
        raise InputError(_DAMAGED) from error
    except MemoryError as error:
        raise InputError(
            f"There is not enough memory to open {path}. If it is a small file, it is damaged."
        ) from error


def _read(content: bytes, path: Path, options: ReadOptions) -> Table:
    import fastexcel

    limits.cap_memory()
    try:
        book = fastexcel.read_excel(checked_content(content))
        source = Source(path, "workbook", sheets=tuple(book.sheet_names))
        if options.sheet is not None:
            return _read_sheet(book, replace(source, sheet=_named(source, options.sheet)), options)
        return _first_real_table(book, source, options)
    except (fastexcel.FastExcelError, BadZipFile) as error:
        raise InputError(_DAMAGED) from error


def _named(source: Source, wanted: str) -> str:
    if wanted in source.sheets:
        return wanted
    for name in source.sheets:
        if name.strip().lower() == wanted.strip().lower():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(source.sheets):
        return source.sheets[int(wanted) - 1]
    raise InputError(f"There is no sheet {wanted!r}. The sheets are: {', '.join(source.sheets)}.")


def _first_real_table(book: "ExcelReader", source: Source, options: ReadOptions) -> Table:
    """Pass over covers, contents pages and notes: they have few numbers or none."""
    best, best_rank, failure = None, -1, InputError("The workbook has no sheets.")
    for sheet in source.sheets:
        try:
            table = _read_sheet(book, replace(source, sheet=sheet), options)
        except (AmbiguousNumbers, limits.TooLarge):
            raise
        except InputError as error:
            failure = error
            continue
        used = sum(not column.unused_reason for column in table.columns)
        numeric = any(column.kind == "number" for column in table.columns)
        rank = numeric + (used > 0) + (table.n_rows >= (2 if used > 1 else 6) and used > 0)
        if rank > best_rank:
            best, best_rank = table, rank
        if rank == 3:
            break
    if best is None:
        raise failure
    if len(source.sheets) == 1:
        return best
    note = f"Read sheet {best.source.sheet!r}, one of {len(source.sheets)}."
    return replace(best, source=replace(best.source, notes=(note, *best.source.notes)))


def _read_sheet(book: "ExcelReader", source: Source, options: ReadOptions) -> Table:
    def load(dtype: Literal["string", "float", "boolean"]) -> pl.DataFrame:
        sheet = book.load_sheet(source.sheet or 0, header_row=None, skip_rows=0, dtypes=dtype)
        limits.check_size(sheet.height, sheet.width, sheet=True)
        return sheet.to_polars()

    # As text, numbers come rounded to nine decimals; as numbers, 007 comes as 7.
    texts, numbers = load("string"), load("float")
    columns = [_exact(text, number) for text, number in zip(texts, numbers, strict=True)]
    if options.decimal or any(
        column.str.contains(_MAY_GROUP_BY_POINTS).any() for column in columns
    ):
        # Only true numbers have a truth value. A further zero tells their 1.234 from a typed one.
        truths = load("boolean")
        columns = [
            (column + "0").zip_with(truth.is_not_null() & column.str.contains(EITHER), column)
            for column, truth in zip(columns, truths, strict=True)
        ]
    grid = pl.DataFrame({str(i): column for i, column in enumerate(columns)})
    height = min(HEAD_ROWS, max(30_000 // max(grid.width, 1), 20)) + (options.header_row or 0)
    head = [[cell or "" for cell in row] for row in grid[:height].iter_rows()]
    layout = find_layout(head, options.header_row, "")
    table = TableBuilder(layout, options, "").build(grid, source, at_end=True)
    assert table is not None
    if table.source.dialect.decimal == ",":
        dialect = replace(table.source.dialect, separator=";")
        return replace(table, source=replace(table.source, dialect=dialect))
    return table


def _exact(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    rounded = texts.cast(pl.Float64, strict=False)
    noisy = texts.str.contains(r"^-?[1-9][0-9]{6,}\.[0-9]{1,8}[1-9]$")
    inexact = (rounded.is_finite() & ((rounded != numbers) | noisy)).fill_null(False)
    texts = number_texts(numbers.to_numpy(), ".").zip_with(inexact & numbers.is_not_null(), texts)
    if texts.str.contains(r"^1899-12-31 \d\d:").any():
        texts = _as_times(texts)
    times = texts.str.extract(r"^\d{4}-\d\d-\d\d (\d\d:\d\d:\d\d)$").drop_nulls()
    if len(times) and (times == "00:00:00").all():
        return texts.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}")
    return texts


def _as_times(texts: pl.Series) -> pl.Series:
    """A time of day or a duration is stored as a date, counted from the last day of 1899."""
    parts = texts.str.extract_groups(r"^(?:1899-12-31|1900-01-(\d\d)) (\d\d)(:.*)$").struct
    days, hours, rest = parts.unnest()
    total = days.cast(pl.Int32).fill_null(0) * 24 + hours.cast(pl.Int32)
    return (total.cast(pl.String).str.zfill(2) + rest).fill_null(texts)
