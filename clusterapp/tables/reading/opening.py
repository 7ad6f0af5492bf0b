"""Opening a table. The content decides the format, whatever the file is called."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from gzip import BadGzipFile
from pathlib import Path
from typing import IO

import polars as pl

from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.runtime import load_polars
from clusterapp.tables.limits import check_memory
from clusterapp.tables.reading import zipped
from clusterapp.tables.reading.arff import ArffFile, is_arff
from clusterapp.tables.reading.decimals import AmbiguousNumbers
from clusterapp.tables.reading.labelled import package_of, read_labelled
from clusterapp.tables.reading.parquet import ParquetFile
from clusterapp.tables.reading.text import TextFile
from clusterapp.tables.reading.workbook import read_workbook
from clusterapp.tables.source import ReadOptions
from clusterapp.tables.table import Table

__all__ = [  # untranslated
    "SUFFIXES",
    "AmbiguousNumbers",
    "ReadOptions",
    "read_batches",
    "read_pasted",
    "read_table",
]

SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".gz", ".zip"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".arff", ".sav", ".zsav", ".dta"),
)
_DETECT = ReadOptions()
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_XLS = b"\xd0\xcf\x11\xe0"
_Opened = Table | TextFile | ParquetFile | ArffFile


def read_table(path: Path | str, options: ReadOptions = _DETECT) -> Table:
    with _opened(Path(path), options) as opened:
        return opened if isinstance(opened, Table) else opened.table()


def read_batches(path: Path | str, options: ReadOptions = _DETECT) -> Iterator[Table]:
    """The table in pieces of bounded size, however long it is.

    A workbook, or a file of SPSS or Stata, is one piece.
    The first piece decides a column's kind: name the columns that must be numbers in `kinds`.
    """
    with _opened(Path(path), options) as opened:
        yield from [opened] if isinstance(opened, Table) else opened.batches()


def read_pasted(text: str, options: ReadOptions = _DETECT) -> Table:
    """Cells copied from a spreadsheet, or any other separated text."""
    if not text.strip():
        raise InputError(tr("There is nothing to paste. Copy some cells first."))
    separator = options.separator or ("\t" if "\t" in text else None)
    options = replace(options, encoding="utf-8", separator=separator)
    return TextFile(io.BytesIO(text.encode(errors="replace")), None, options).table()


@contextmanager
def _opened(path: Path, options: ReadOptions) -> Iterator[_Opened]:
    load_polars()
    try:
        with path.open("rb") as raw:
            file: IO[bytes] = raw if raw.seekable() else io.BytesIO(raw.read())
            check_memory()
            if file.read(4) in _ZIP and zipped.is_archive(file):
                with zipped.unpacked(file, SUFFIXES) as inner, inner.open("rb") as file:
                    yield _reader(file, inner, path, options)
            else:
                yield _reader(file, path, path, options)
    except (BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            tr("Cannot read {path}: the archive is damaged or cut short.", path=path)
        ) from error
    except OSError as error:
        raise InputError(
            tr("Cannot read {path}: {cause}.", path=path, cause=error.strerror or error)
        ) from error
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            tr("Cannot read {path}: the file seems damaged ({cause}).", path=path, cause=cause)
        ) from error
    except MemoryError as error:
        raise InputError(tr("There is not enough memory to open {path}.", path=path)) from error


def _reader(file: IO[bytes], path: Path, shown: Path, options: ReadOptions) -> _Opened:
    """`shown` is the file that the user opened: `path` itself, or the archive it came from."""
    file.seek(0)
    start = file.read(16)
    if start.startswith((*_ZIP, _XLS)):
        return read_workbook(file, shown, options)
    if options.sheet is not None:
        raise InputError(tr("{name} is not a workbook, so it has no sheets.", name=shown.name))
    if start.startswith(b"PAR1"):
        return ParquetFile(path, shown, options)
    if package := package_of(start):
        return read_labelled(file, shown, package, options)
    return (ArffFile if is_arff(file, options) else TextFile)(file, shown, options)
