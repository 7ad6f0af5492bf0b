"""A text file as blocks of whole records in UTF-8."""

import codecs
import gzip
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.tables import limits

BLOCK_BYTES = 4 * 2**20
GZIP_MAGIC = b"\x1f\x8b"
_LONGEST_LINE = 16 * 2**20
_NOT_TEXT = "The file holds NUL bytes or other binary data, not plain text."
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")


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
        self.bom = False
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
            # What has shrunk a hundredfold for this long is taken to go on so.
            if unpacked > max(limits.MAX_BYTES // 16, 100 * self._file.tell()):
                limits.check_size(unpacked=int(unpacked / self.fraction))
        self._file.seek(position)

    def __iter__(self) -> Iterator[bytes]:
        rest = b""
        for chunk in self._decoded():
            if len(rest) > _LONGEST_LINE:
                raise InputError("A line is over 16 MB long, so this is not a table.")
            text = rest + chunk
            end = _last_record_end(text)
            rest = text[end:]
            if end:
                yield self._with_newlines(text[:end])
        if rest := rest.rstrip(b"\x1a"):  # Old programs end a file with Ctrl-Z.
            yield self._with_newlines(rest).removesuffix(b"\n") + b"\n"

    def _chunks(self) -> Iterator[bytes]:
        self._file.seek(0)
        stream = gzip.GzipFile(fileobj=self._file, mode="rb") if self._zipped else self._file
        while chunk := stream.read(self._block_bytes):
            activity.checkpoint()
            yield chunk + stream.readline(self._block_bytes // 64)  # Not up to half a character.

    def _decoded(self) -> Iterator[bytes]:
        decoder, first, chunks = None, True, self._chunks()
        try:
            for chunk in chunks:
                if self.encoding is None and (not chunk.isascii() or b"\0" in chunk):
                    chunk += next(chunks, b"")  # The telling letters may be at the very end.
                    self.encoding = _encoding_of(chunk)
                if self.encoding is not None:
                    if self.encoding == "utf-16":
                        big = chunk.startswith(codecs.BOM_UTF16_BE)
                        self.encoding = "utf-16-be" if big else "utf-16-le"
                    decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                    chunk = decoder.decode(chunk).encode()
                if first and chunk.startswith(codecs.BOM_UTF8):
                    self.bom, chunk = True, chunk[len(codecs.BOM_UTF8) :]
                if b"\0" in chunk:
                    raise InputError(_NOT_TEXT)
                first = False
                yield chunk
            if decoder is not None:
                decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise InputError(
                f"The file is not {self.encoding} text throughout. Choose its encoding."
            ) from error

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


def _encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    sample, candidates = _evidence(data)
    matches = from_bytes(sample, cp_isolation=candidates, threshold=10, preemptive_behaviour=False)
    if not matches:
        raise InputError(_NOT_TEXT)
    # Valid UTF-8 is no accident, whatever its letters look like.
    return codecs.lookup(min(matches, key=lambda m: (m.encoding != "utf_8", m.chaos)).encoding).name


def _evidence(data: bytes) -> tuple[bytes, list[str]]:
    """The library judges prose: a table's digits would drown the few words that tell."""
    if b"\0" in data:
        end = data.rfind(b"\0", 0, 2**16) // 2 * 2 if len(data) > 2**16 else None
        return data[:end], ["utf_16", "utf_16_le", "utf_16_be"]
    lines = islice((line for line in data.splitlines() if not line.isascii()), 20_000)
    words = (word for line in lines for word in _WORD.findall(line) if max(word) >= 0xC0)
    prose = b" ".join(islice(words, 300)) + b" "
    # Signs such as € and ° are no letters, and alone they are Western.
    candidates = ["utf_8", "cp1252", "cp1251"] if prose.strip() else ["cp1252"]
    return prose * (1 + 200 // len(prose)), candidates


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
