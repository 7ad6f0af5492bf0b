"""A look inside a workbook before it is read. A tiny one can describe a huge sheet.

The reading library also fails on some cells and drops others, so those are rewritten for it.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator

from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables import limits

UNCALCULATED = "\ufdd0formula"
"""The text given to a formula with no stored value. It starts with a non-character."""

_CHUNK = 2**19
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^>]*)?>")
_ODS_REPEAT = re.compile(rb"-repeated=[\"']([0-9]{1,18})")
_ODS_TIME = re.compile(
    rb'office:time-value="(-?)P(?:(\d+)D)?T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?"'
)
_ODS_BARE_FORMULA = re.compile(rb"<table:table-cell(?=[^>]*:formula=)(?![^>]*:value-type=)")
_ERROR = re.compile(rb'( t="e"[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>)#(?!N/A<)[^<]*')
_BARE_FORMULA = re.compile(
    rb'<c( r="\w+")?(?![^>]* t="str")[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def checked_content(content: bytes) -> bytes:
    """The bytes to give the reader, which trusts them: it would try to hold a sheet of any size."""
    if not content.startswith(b"PK"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_size(unpacked=sum(entry.file_size for entry in archive.infolist()))
        if "content.xml" in archive.namelist():
            extent = _OdsExtent()
            return _rewritten(archive, ["content.xml"], lambda xml: _mended_ods(extent.check(xml)))
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        if not sheets:
            raise InputError(tr("The file is no xlsx or ods workbook. Save it as one, or as CSV."))
        odd = [name for name in sheets if _checked_sheet_is_odd(archive, name)]
        return _rewritten(archive, odd, _mended_xlsx) if odd else content


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A part's XML in pieces that end where a row starts or, failing that, a tag."""
    with archive.open(name) as part:
        rest = b""
        while chunk := part.read(_CHUNK):
            text = rest + chunk
            end = max(text.rfind(b"<row "), text.rfind(b"<table:table-row"))
            end = end if end > 0 else max(text.rfind(b"<"), len(text) - _CHUNK, 0)
            yield text[:end]
            rest = text[end:]
        yield rest


def _rewritten(archive: zipfile.ZipFile, names: list[str], mend: Callable[[bytes], bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in dict.fromkeys(archive.namelist()):
            if name.endswith((".xml", ".rels", "mimetype")):
                with copy.open(name, "w") as part:
                    for piece in _pieces(archive, name):
                        part.write(mend(piece) if name in names else piece)
    return packed.getvalue()


def _checked_sheet_is_odd(archive: zipfile.ZipFile, name: str) -> bool:
    """One cell in the far corner makes a sheet huge, as the reader fills in all the others."""
    rows, columns, odd = 0, 0, False
    for xml in _pieces(archive, name):
        # Up to column Z, a sheet is within the limits whatever its length.
        for letters in set(re.findall(rb'c r="([A-Z]{2,3})\d+"[^>/]*>', xml)):
            column = sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))
            columns = max(columns, column)
        if columns:
            rows = int([rows, *re.findall(rb'c r="[A-Z]+(\d{1,9})"[^>/]*>', xml)][-1])
        limits.check_size(rows, columns, sheet=True)
        odd = odd or _mended_xlsx(xml) != xml
    return odd


def _mended_xlsx(xml: bytes) -> bytes:
    if b' t="e"' in xml:
        xml = _ERROR.sub(rb"\1#N/A", xml)  # Newer errors, such as #SPILL!, are taken for damage.
    if b"<f" in xml:
        marked = rb'<c\1 t="inlineStr"><is><t>%s</t></is></c>' % UNCALCULATED.encode()
        xml = _BARE_FORMULA.sub(marked, xml)
    return xml


def _mended_ods(xml: bytes) -> bytes:
    def as_text(time: re.Match[bytes]) -> bytes:
        days, hours, minutes = (int(part or 0) for part in time.group(2, 3, 4))
        seconds = f"{float(time[5] or 0):09.6f}".rstrip("0").removesuffix(".").encode()
        clock = b"%s%02d:%02d:%s" % (time[1], 24 * days + hours, minutes, seconds)
        return b'office:string-value="%s"' % clock

    # Some programs put line breaks between the cells, which are taken for damage.
    xml = re.sub(rb">\s+(?=</?table:|<text:p\b|\Z)", b">", xml)
    if b":formula=" in xml:
        marked = rb'\g<0> office:string-value="%s"' % UNCALCULATED.encode()
        xml = _ODS_BARE_FORMULA.sub(marked, xml)
    return _ODS_TIME.sub(as_text, xml)


class _OdsExtent:
    """Follows the position through the sheets, in which one tag may stand for a million cells."""

    def __init__(self) -> None:
        self._row = self._column = self._width = self._height = self._earlier_cells = 0

    def check(self, xml: bytes) -> bytes:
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
        return xml
