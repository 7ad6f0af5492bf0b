"""A look inside a workbook before it is read. A tiny one can describe a huge sheet."""

import io
import re
import zipfile

from clusterapp.errors import InputError
from clusterapp.tables import limits

_CHUNK = 2**19
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^>]*)?>")
_ODS_REPEAT = re.compile(rb"-repeated=[\"']([0-9]{1,18})")


def checked_content(content: bytes) -> bytes:
    """The bytes to give the reader, which trusts them: it would try to hold a sheet of any size."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check_size(unpacked=sum(entry.file_size for entry in archive.infolist()))
            if "content.xml" in archive.namelist():
                return _ods_without_indentation(archive)
            sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
            if not sheets:
                raise InputError("The file is a zip archive, not a workbook. Unpack it first.")
            for name in sheets:
                _check_extent(archive, name)
    return content


def _check_extent(archive: zipfile.ZipFile, name: str) -> None:
    """One cell in the far corner makes a sheet huge, as the reader fills in all the others."""
    rows = columns = 0
    with archive.open(name) as sheet:
        rest = b""
        while chunk := sheet.read(_CHUNK):
            # Up to column Z, a sheet is within the limits whatever its length.
            for letters in set(re.findall(rb'c r="([A-Z]{2,3})\d+"[^>/]*>', rest + chunk)):
                column = sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))
                columns = max(columns, column)
            if columns:
                rows = int([rows, *re.findall(rb'c r="[A-Z]+(\d{1,9})"[^>/]*>', rest + chunk)][-1])
            limits.check_size(rows, columns, sheet=True)
            rest = chunk[-200:]


def _ods_without_indentation(archive: zipfile.ZipFile) -> bytes:
    """Some programs put line breaks between the cells, which the reader takes for damage."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in {"mimetype", "META-INF/manifest.xml"} & set(archive.namelist()):
            copy.writestr(name, archive.read(name))
        with archive.open("content.xml") as old, copy.open("content.xml", "w") as new:
            rest, extent = b"", _OdsExtent()
            while chunk := old.read(_CHUNK):
                text = rest + chunk
                end = max(text.rfind(b">"), 0)
                extent.check(text[: end + 1])
                new.write(re.sub(rb">\s+(?=</?table:|<text:p\b)", b">", text[:end]))
                rest = text[end:]
            new.write(rest)
    return packed.getvalue()


class _OdsExtent:
    """Follows the position through the sheets, in which one tag may stand for a million cells."""

    def __init__(self) -> None:
        self._row = self._column = self._width = self._height = self._earlier_cells = 0

    def check(self, xml: bytes) -> None:
        for tag, attributes in _ODS_TAG.findall(xml):
            repeat = _ODS_REPEAT.search(attributes)
            times = int(repeat[1]) if repeat else 1
            if tag == b"table":
                self._earlier_cells += self._height * self._width  # All sheets are loaded at once.
                self._row = self._width = self._height = 0
            elif tag == b"table-row":
                self._row, self._column = self._row + times, 0
            else:
                self._column += times
                if b"value" in attributes or b"formula" in attributes:
                    self._width, self._height = max(self._width, self._column), self._row
        earlier_rows = self._earlier_cells // max(self._width, 1)
        limits.check_size(self._height + earlier_rows, max(self._width, 1), sheet=True)
