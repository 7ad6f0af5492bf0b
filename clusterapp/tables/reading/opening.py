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
from clusterapp.tables.reading.decimals import AmbiguousNumbers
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
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".gz"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".parquet"),
)
_DETECT = ReadOptions()
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(path: Path | str, options: ReadOptions = _DETECT) -> Table:
    with _opened(Path(path), options) as opened:
        return opened if isinstance(opened, Table) else opened.table()


def read_batches(path: Path | str, options: ReadOptions = _DETECT) -> Iterator[Table]:
    """The table in pieces of bounded size, however long it is. A workbook is one piece.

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
def _opened(path: Path, options: ReadOptions) -> Iterator[Table | TextFile | ParquetFile]:
    load_polars()
    try:
        with path.open("rb") as raw:
            file: IO[bytes] = raw if raw.seekable() else io.BytesIO(raw.read())
            magic = file.read(4)
            check_memory()
            if magic in _WORKBOOK_MAGIC:
                yield read_workbook(file, path, options)
            elif options.sheet is not None:
                raise InputError(
                    tr("{name} is not a workbook, so it has no sheets.", name=path.name)
                )
            elif magic == b"PAR1":
                yield ParquetFile(path, options)
            else:
                yield TextFile(file, path, options)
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
