"""A zip archive that holds one table."""

import lzma
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables import limits
from clusterapp.wording import first_few

_OF_A_WORKBOOK = re.compile(r"xl/.*|content\.xml|\[Content_Types\]\.xml")
_HIDDEN = re.compile(r"(?:^|/)(?:__MACOSX/|\.[^./]|~\$|thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
_ABOUT = re.compile(r"read_?me|licen[cs]e|citation|changelog|copying", re.IGNORECASE)
_CHUNK = 2**20


def is_archive(file: IO[bytes]) -> bool:
    """Whether a zip file is more than the wrapping of a workbook."""
    with _unpacking(), zipfile.ZipFile(file) as archive:
        return not any(map(_OF_A_WORKBOOK.fullmatch, archive.namelist()))


@contextmanager
def unpacked(file: IO[bytes], suffixes: tuple[str, ...]) -> Iterator[Path]:
    """The table, as a temporary file. Among several files, `suffixes` tell the tables."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "table"
        with _unpacking(), zipfile.ZipFile(file) as archive:
            entry = _only_table(archive.infolist(), suffixes)
            limits.check_size(unpacked=entry.file_size)  # No more than that is ever read.
            with archive.open(entry) as packed, path.open("wb") as copy:
                while chunk := packed.read(_CHUNK):
                    activity.report(None, tr("Unpacking the archive"))
                    copy.write(chunk)
        yield path


def _only_table(entries: list[zipfile.ZipInfo], suffixes: tuple[str, ...]) -> zipfile.ZipInfo:
    tables = [e for e in entries if not (e.filename.endswith("/") or _HIDDEN.search(e.filename))]
    if len(tables) > 1:
        tables = [entry for entry in tables if entry.filename.lower().endswith(suffixes)]
    if len(tables) > 1:
        tables = [e for e in tables if not _ABOUT.match(PurePosixPath(e.filename).name)] or tables
    if not tables:
        raise InputError(tr("The archive holds no table."))
    if len(tables) > 1:
        names = first_few([repr(entry.filename) for entry in tables], 8)
        raise InputError(
            tr("The archive holds several tables: {names}. Unpack it, and open one.", names=names)
        )
    if tables[0].flag_bits & 1:
        raise InputError(tr("The archive is protected by a password. Unpack it first."))
    return tables[0]


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except NotImplementedError as error:
        raise InputError(
            tr("The archive is packed in a way that cannot be read here. Unpack it first.")
        ) from error
    except (zipfile.BadZipFile, lzma.LZMAError, ValueError) as error:
        raise InputError(tr("The zip archive or workbook is damaged or cut short.")) from error
