"""A text file as blocks of whole records in UTF-8."""

import codecs
import gzip
import io
import locale
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

import chardetng_py

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables import limits

BLOCK_BYTES = 4 * 2**20
GZIP_MAGIC = b"\x1f\x8b"
_LONGEST_LINE = 16 * 2**20
_DECODED_BYTES = 2**18
"""The encoding is guessed from one such piece, and no thread runs meanwhile."""
_COUNTRIES = {"cp1250": b"pl", "cp1251": b"ru", "cp1254": b"tr"}
"""The library's hint, by the code page in which this system's Excel saves. Any other is Western:
with no hint, a lone £ is taken for a Polish Ł."""
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class TextBlocks:
    """Iterates over the blocks, and learns the encoding and the line end on the way."""

    def __init__(self, file: IO[bytes], encoding: str | None, block_bytes: int) -> None:
        self._file = file
        self._block_bytes = block_bytes
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)
        self._zipped = file.read(2) == GZIP_MAGIC
        self.encoding = encoding and codecs.lookup(encoding).name.removesuffix("-sig")
        """None as long as the text is ASCII."""
        self.guessed = self.bom = False
        self.line_end = ""

    @property
    def fraction(self) -> float:
        return self._file.tell() / max(self._size, 1)

    def check_size(self, first_block: bytes, columns: int) -> None:
        """Refuse an oversized table before it fills the memory. Reading goes on where it was."""
        limits.check_size(columns=columns, unpacked=self._size)
        likely_lines = first_block.count(b"\n") * self._size / max(len(first_block), 1)
        if not self._zipped and likely_lines * max(columns, 12) < limits.MAX_CELLS / 4:
            return
        position, lines, unpacked = self._file.tell(), 0, 0
        if self._zipped:
            self._file.seek(-4, io.SEEK_END)
            declared = int.from_bytes(self._file.read(4), "little")
            # In a file that was cut short these bytes are noise, so the start must bear them out.
            likely = len(first_block) * self._size / position
            limits.check_size(unpacked=declared if declared < 50 * likely else 0)
        line_end = b"\r" if self.line_end == "\r" else b"\n"
        for chunk in self._chunks():
            lines += chunk.count(line_end)
            unpacked += len(chunk)
            limits.check_size(lines - 1, columns, unpacked)
            # If a long start has shrunk a hundredfold, assume that the rest has too.
            if unpacked > max(limits.MAX_BYTES // 16, 100 * self._file.tell()):
                limits.check_size(unpacked=int(unpacked / self.fraction))
        self._file.seek(position)

    def __iter__(self) -> Iterator[bytes]:
        rest, chunks = b"", self._decoded()
        while joined := list(islice(chunks, max(self._block_bytes // _DECODED_BYTES, 1))):
            if len(rest) > _LONGEST_LINE:
                raise InputError(tr("A line is over 16 MB long, so this is not a table."))
            text = b"".join([rest, *joined])
            end = _last_record_end(text)
            rest = text[end:]
            if end:
                yield self._with_newlines(text[:end])
        if rest := rest.rstrip(b"\x1a"):  # Old programs end a file with Ctrl-Z.
            yield self._with_newlines(rest).removesuffix(b"\n") + b"\n"

    def _chunks(self) -> Iterator[bytes]:
        self._file.seek(0)
        stream = gzip.GzipFile(fileobj=self._file, mode="rb") if self._zipped else self._file
        size = min(self._block_bytes, _DECODED_BYTES)
        while chunk := stream.read(size):
            activity.checkpoint()
            yield chunk + stream.readline(size // 4)  # Do not cut a character in two.

    def _decoded(self) -> Iterator[bytes]:
        decoder = None
        try:
            for place, chunk in enumerate(self._chunks()):
                if not place and self.encoding in (None, "utf-16", "utf-32"):
                    marks = (e for mark, e in _BYTE_ORDER_MARKS.items() if chunk.startswith(mark))
                    self.encoding = next(marks, self.encoding and f"{self.encoding}-le")
                if self.encoding is None and not chunk.isascii() and b"\0" not in chunk:
                    country = _COUNTRIES.get(locale.getencoding(), b"uk")
                    guess = chardetng_py.detect(chunk, allow_utf8=True, tld=country)
                    self.encoding, self.guessed = codecs.lookup(guess).name, True
                if self.encoding is not None:
                    decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                    chunk = decoder.decode(chunk).encode()
                if not place and chunk.startswith(codecs.BOM_UTF8):
                    self.bom, chunk = True, chunk[len(codecs.BOM_UTF8) :]
                if b"\0" in chunk:
                    raise InputError(self._about_nul(place, chunk))
                yield chunk
            if decoder is not None:
                decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise InputError(
                tr(
                    "The file is not {encoding} text throughout. Choose its encoding.",
                    encoding=self.encoding,
                )
            ) from error

    def _about_nul(self, place: int, chunk: bytes) -> str:
        above = sum(each.count(b"\n") for each in islice(self._chunks(), place))
        return tr(
            "Line {line:,} holds a NUL byte, so the file is binary or damaged, or is UTF-16 with no"
            " byte-order mark. If it is UTF-16, choose the encoding utf-16-le or utf-16-be.",
            line=above + chunk.count(b"\n", 0, chunk.index(b"\0")) + 1,
        )

    def _with_newlines(self, block: bytes) -> bytes:
        """Every record ends in LF or CRLF. Line ends inside quotes are left alone."""
        if not self.line_end:
            first = re.search(rb"\r*\n|\r", re.sub(rb'"[^"]*"', b"", block[:200_000]))
            self.line_end = first[0][-2:].decode() if first else ""
        if b"\r" not in block or block.count(b"\r") == block.count(b"\r\n"):
            return block
        parts = block.split(b'"') if block.count(b'"') % 2 == 0 else [block]
        parts[::2] = [
            part.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            for part in parts[::2]
        ]
        return b'"'.join(parts)


def _last_record_end(text: bytes) -> int:
    """Just past the last line end that is not inside quotes."""

    def line_start(before: int) -> int:
        newline = text.rfind(b"\n", 0, before)
        return max(newline, text.rfind(b"\r", newline + 1, min(before, len(text) - 2))) + 1

    end = last = line_start(len(text))
    if b'"' not in text:
        return end
    quotes = text.count(b'"', 0, end)
    for _ in range(10_000):
        if quotes % 2 == 0:
            break
        earlier = line_start(text.rfind(b'"', 0, end))
        quotes -= text.count(b'"', earlier, end)
        end = earlier
    # A quote that stays open for this long is a stray one.
    return last if quotes % 2 or last - end > BLOCK_BYTES else end
