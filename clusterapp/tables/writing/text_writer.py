"""Writing separated text in a given dialect."""

import codecs
import gzip
import io
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path

import polars as pl

from clusterapp import activity
from clusterapp.arrays import Indices
from clusterapp.tables.source import Dialect
from clusterapp.tables.writing.outgoing import Outgoing, formula_rows

_SLICE_CELLS = 1_000_000
_CHUNK = 2**22


class TextEncoder:
    """Turns columns into UTF-8 lines, and counts the cells that it keeps from being formulas."""

    def __init__(self, dialect: Dialect, verbatim: bool) -> None:
        self._dialect = dialect
        self._verbatim = verbatim
        self.guarded = 0

    def header(self, columns: list[Outgoing]) -> bytes:
        headers = pl.Series([column.header or None for column in columns], dtype=pl.String)
        headers = self._guard(headers, lambda: formula_rows(headers))
        dialect = self._dialect
        first = f"sep={dialect.separator}{dialect.line_end}" if dialect.sep_line else ""
        return first.encode() + self._lines(headers.to_frame().transpose())

    def rows(self, columns: list[Outgoing]) -> Iterator[tuple[bytes, float]]:
        """Pieces of the text, each with the fraction of the rows that is then done."""
        texts = {}
        for i, column in enumerate(columns):
            activity.checkpoint()
            texts[str(i)] = self._guard(column.texts(self._dialect.decimal), column.formula_rows)
        frame = pl.DataFrame(texts)
        step = max(_SLICE_CELLS // frame.width, 1)
        for start in range(0, frame.height, step):
            activity.checkpoint()
            yield self._lines(frame[start : start + step]), min((start + step) / frame.height, 1)

    def _guard(self, texts: pl.Series, find: Callable[[], Indices]) -> pl.Series:
        if self._verbatim or not len(rows := find()):
            return texts
        self.guarded += len(rows)
        return texts.clone().scatter(rows, "'" + texts.gather(rows))

    def _lines(self, frame: pl.DataFrame) -> bytes:
        # Between spaces, an empty cell would vanish and a tab would split one.
        spaced = self._dialect.separator == " "
        tabs = spaced and any(texts.str.contains("\t", literal=True).any() for texts in frame)
        buffer = io.BytesIO()
        (frame.fill_null("") if spaced else frame).write_csv(
            buffer,
            include_header=False,
            separator=self._dialect.separator,
            line_terminator=self._dialect.line_end,
            quote_style="always" if tabs else "necessary",
        )
        return buffer.getvalue()


def recode(path: Path, dialect: Dialect, *, is_ascii: bool, zipped: bool) -> bool:
    """Turn a UTF-8 file into the dialect's encoding. False: it became UTF-8 with a BOM instead.

    Whether the encoding can hold the text is known only once the last row is written.
    """
    bom = not is_ascii and dialect.encoding == "utf-8" if dialect.bom is None else dialect.bom
    if not (bom or zipped) and (dialect.encoding == "utf-8" or (is_ascii and _is_8_bit(dialect))):
        return True
    try:
        _recode(path, dialect.encoding, bom, zipped)
    except UnicodeEncodeError:
        _recode(path, "utf-8", True, zipped)
        return False
    return True


def _is_8_bit(dialect: Dialect) -> bool:
    return "a".encode(dialect.encoding) == b"a"


def _recode(path: Path, encoding: str, bom: bool, zipped: bool) -> None:
    encode = codecs.getincrementalencoder(encoding)().encode
    with tempfile.TemporaryFile(dir=path.parent) as spool:
        with (
            path.open(encoding="utf-8", newline="") as old,
            gzip.GzipFile("", "wb", 4, spool, mtime=0) if zipped else nullcontext(spool) as new,
        ):
            new.write(encode("\ufeff" if bom else ""))
            while text := old.read(_CHUNK // 4):
                activity.checkpoint()
                new.write(encode(text))
        spool.seek(0)
        with path.open("wb") as final:
            shutil.copyfileobj(spool, final, _CHUNK)
