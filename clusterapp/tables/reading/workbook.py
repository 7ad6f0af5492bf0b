"""Reading xlsx, xls and ods."""

import io
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING
from zipfile import BadZipFile

import polars as pl

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables import limits
from clusterapp.tables.notes import ReadingNote
from clusterapp.tables.numbers import number_texts
from clusterapp.tables.reading.archives import UNCALCULATED, checked_content
from clusterapp.tables.reading.builder import TableBuilder
from clusterapp.tables.reading.decimals import EITHER, AmbiguousNumbers
from clusterapp.tables.reading.header import HEAD_ROWS, find_layout
from clusterapp.tables.reading.isolation import ReaderFailed, isolated
from clusterapp.tables.source import ReadOptions, Source
from clusterapp.tables.table import Table

if TYPE_CHECKING:
    from fastexcel import DType, ExcelReader, ExcelSheet

_MAY_GROUP_BY_POINTS = r"[0-9],[0-9]|\.[0-9]{3}\.[0-9]{3}|\.[0-9]{2}0$"
_DATE = r"\d{4}-\d\d-\d\d"
_EARLY_DATE = r"^(?:1899-12-3[01]|190[04]-\d\d-\d\d) \d\d:"
_DAMAGED = tr(
    "The file is damaged, protected by a password, or not a workbook. Save it again as xlsx or CSV."
)


def read_workbook(file: IO[bytes], path: Path, options: ReadOptions) -> Table:
    activity.report(None, tr("Reading the workbook"))
    limits.check_size(unpacked=file.seek(0, io.SEEK_END))
    file.seek(0)
    try:
        return isolated(_read, file.read(), path, options.picklable())
    except ReaderFailed as error:
        raise InputError(_DAMAGED) from error
    except MemoryError as error:
        raise InputError(
            tr(
                "There is not enough memory to open {path}. If it is a small file, it is damaged.",
                path=path,
            )
        ) from error


def _read(content: bytes, path: Path, options: ReadOptions) -> Table:
    import fastexcel

    limits.cap_memory()
    try:
        book = fastexcel.read_excel(checked_content(content))
        source = Source(path, "workbook", sheets=tuple(book.sheet_names))
        if options.sheet is not None:
            name = _named(source, options.sheet)
            return _read_sheet(
                book, _load(book, name, "string"), replace(source, sheet=name), options
            )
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
    raise InputError(
        tr(
            "There is no sheet {wanted!r}. The sheets are: {sheets}.",
            wanted=wanted,
            sheets=", ".join(source.sheets),
        )
    )


def _first_real_table(book: "ExcelReader", source: Source, options: ReadOptions) -> Table:
    """Pass over covers, contents pages and notes: they have few numbers or none."""
    best, best_rank, failure = None, -1, InputError(tr("The workbook has no sheets."))
    hidden: list[str] = []
    for sheet in chain(source.sheets, hidden):
        if best is not None and best_rank > 0 and sheet in hidden:
            break
        try:
            loaded = _load(book, sheet, "string")
            if loaded.visible != "visible" and sheet not in hidden:
                hidden.append(sheet)  # It is read only if no visible sheet has numbers.
                continue
            table = _read_sheet(book, loaded, replace(source, sheet=sheet), options)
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
    note = ReadingNote.SHEET(sheet=best.source.sheet, sheets=len(source.sheets))
    return replace(best, source=replace(best.source, notes=(note, *best.source.notes)))


def _load(book: "ExcelReader", name: str, dtype: "DType") -> "ExcelSheet":
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _read_sheet(
    book: "ExcelReader", as_text: "ExcelSheet", source: Source, options: ReadOptions
) -> Table:
    limits.check_size(as_text.height, as_text.width, sheet=True)

    @cache
    def load(dtype: "DType") -> pl.DataFrame:
        return _load(book, as_text.name, dtype).to_polars()

    # As text, numbers come rounded to nine decimals; as numbers, 007 comes as 7.
    columns = [_exact(*pair) for pair in zip(as_text.to_polars(), load("float"), strict=True)]
    uncalculated = [i for i, column in enumerate(columns) if (column == UNCALCULATED).any()]
    for i, column in enumerate(columns):
        column = column.replace(UNCALCULATED, None) if i in uncalculated else column
        timed = _holds_times(column)
        columns[i] = _with_times(column, load("duration")[:, i]) if timed else _with_dates(column)
    if (
        options.decimal
        or options.decimals
        or any(column.str.contains(_MAY_GROUP_BY_POINTS).any() for column in columns)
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
    builder = TableBuilder(find_layout(head, options.header_row, ""), options, "")
    table = builder.build(grid, source, at_end=True)
    assert table is not None
    source = table.source
    if source.dialect.decimal == ",":
        source = replace(source, dialect=replace(source.dialect, separator=";"))
    names = [name for i, name in zip(builder.kept, table.names, strict=True) if i in uncalculated]
    notes = [ReadingNote.UNCALCULATED(column=name) for name in names[:5]]
    return replace(table, source=replace(source, notes=(*source.notes, *notes)))


def _exact(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    rounded = texts.cast(pl.Float64, strict=False)
    noisy = texts.str.contains(r"^-?[1-9][0-9]{6,}\.[0-9]{1,8}[1-9]$")
    inexact = (rounded.is_finite() & ((rounded != numbers) | noisy)).fill_null(False)
    return number_texts(numbers.to_numpy(), ".").zip_with(inexact & numbers.is_not_null(), texts)


def _with_dates(texts: pl.Series) -> pl.Series:
    times = texts.str.extract(rf"^{_DATE} (\d\d:\d\d:\d\d)$").drop_nulls()
    if len(times) and (times == "00:00:00").all():
        return texts.str.replace(rf"^({_DATE}) 00:00:00$", "${1}")
    return texts


def _holds_times(texts: pl.Series) -> bool:
    """A time of day or a duration is stored as a date just after the workbook's first day."""
    early = texts.filter(texts.str.contains(_EARLY_DATE))
    if not len(early) or early.str.starts_with("1899").any():
        return bool(len(early))
    only_early = texts.str.contains(rf"^{_DATE} \d").sum() == len(early)
    return only_early and not early.str.ends_with(" 00:00:00").all()


def _with_times(texts: pl.Series, durations: pl.Series) -> pl.Series:
    total = durations.dt.total_milliseconds()
    hours = (total // 3_600_000).cast(pl.String).str.zfill(2)
    rest = (total % 3_600_000 * 1_000_000).cast(pl.Time).dt.to_string(":%M:%S%.f")
    return (hours + rest).zip_with(texts.str.contains(_EARLY_DATE).fill_null(False), texts)
