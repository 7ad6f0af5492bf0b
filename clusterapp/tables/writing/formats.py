"""Exporting tables. The suffix decides the format, and every write is atomic."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Indices
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn
from clusterapp.tables import parquet_types
from clusterapp.tables.numbers import NOTED_GAP
from clusterapp.tables.source import Dialect, Source
from clusterapp.tables.table import Table
from clusterapp.tables.writing import outgoing, xlsx_writer
from clusterapp.tables.writing.atomic import atomic_write
from clusterapp.tables.writing.outgoing import Outgoing
from clusterapp.tables.writing.text_writer import TextEncoder, recode

Extra = Mapping[str, pl.Series]
_PLAIN = Dialect()
_UNWRITABLE = (
    *(".xls", ".xlsm", ".xlsb", ".ods", ".arff", ".sav", ".zsav", ".dta"),
    *(".json", ".zip", ".pdf", ".html", ".clusterapp"),
)


@dataclass(frozen=True)
class Written:
    path: Path
    rows: int
    guarded: int = 0
    """Cells that got a leading apostrophe, so that no spreadsheet runs them."""
    notes: tuple[str, ...] = ()
    """What the user should know, a sentence each; the guarded cells are among it."""


@dataclass(frozen=True)
class _Batch:
    columns: list[Outgoing]
    source: Source

    @property
    def rows(self) -> int:
        return len(self.columns[0].data)


def write_table(
    path: Path | str,
    table: Table,
    extra: Extra | None = None,
    *,
    verbatim: bool = False,
    sheets: Mapping[str, pl.DataFrame] | None = None,
) -> Written:
    """Every row and column of `table`, then `extra`. Only xlsx has room for the `sheets`."""
    columns = outgoing.of_table(table, extra or {})
    written = _write(Path(path), [_Batch(columns, table.source)], verbatim, sheets or {})
    renamed = [
        tr(
            "The table already has a column {wanted!r}, so the new one is {column!r}.",
            wanted=wanted,
            column=column.name,
        )
        for wanted, column in zip(extra or {}, columns[len(table.columns) :], strict=True)
        if column.name != wanted
    ]
    return replace(written, notes=(*renamed, *written.notes))


def write_batches(
    path: Path | str, batches: Iterable[tuple[Table, Extra]], *, verbatim: bool = False
) -> Written:
    """`write_table` for the pieces of `read_batches`, holding one at a time (xlsx aside)."""
    pieces = (_Batch(outgoing.of_table(table, extra), table.source) for table, extra in batches)
    return _write(Path(path), pieces, verbatim, {})


def write_frame(
    path: Path | str, frame: pl.DataFrame, dialect: Dialect = _PLAIN, *, verbatim: bool = False
) -> Written:
    """A small computed table, such as the centres."""
    batch = _Batch(outgoing.of_frame(frame), Source(dialect=dialect))
    return _write(Path(path), [batch], verbatim, {})


def as_text(table: Table, extra: Extra | None = None, rows: Indices | None = None) -> str:
    """Tab-separated with a header, for the clipboard. Formulas are guarded as in a file."""
    columns = outgoing.of_table(table, extra or {})
    if rows is not None:
        chosen = np.asarray(rows, np.int64)
        columns = [replace(c, data=c.data.gather(chosen), column=None) for c in columns]
    return _tabbed(columns, table.source.dialect.decimal)


def text_for_clipboard(rows: Sequence[Sequence[str]]) -> str:
    """`as_text` for rows of texts, of which the first is the header."""
    columns = [
        Outgoing(header, header, pl.Series([cell or None for cell in cells], dtype=pl.String))
        for header, *cells in zip(*rows, strict=True)
    ]
    return _tabbed(columns, ".") if columns else ""


def _tabbed(columns: list[Outgoing], decimal: str) -> str:
    encoder = TextEncoder(Dialect("\t", decimal), verbatim=False)
    return b"".join([encoder.header(columns), *(t for t, _ in encoder.rows(columns))]).decode()


def table_format(path: Path) -> tuple[str, bool]:
    """The suffix that decides how a table is written, and whether it is then gzipped."""
    zipped = path.suffix.lower() == ".gz"
    suffix = Path(path.stem if zipped else path.name).suffix.lower()
    if suffix in _UNWRITABLE or str(path) == "-" or (zipped and suffix in (".xlsx", ".parquet")):
        raise InputError(
            tr(
                "Cannot write a table as {name}. End the name in .csv, .tsv, .xlsx or .parquet.",
                name=path.name,
            )
        )
    return suffix, zipped


def _write(
    path: Path, batches: Iterable[_Batch], verbatim: bool, sheets: Mapping[str, pl.DataFrame]
) -> Written:
    suffix, zipped = table_format(path)
    with atomic_write(path) as temporary:
        if suffix == ".xlsx":
            return Written(path, _write_xlsx(temporary, batches, sheets))
        if suffix == ".parquet":
            return Written(path, _write_parquet(temporary, batches))
        return replace(_write_text(temporary, batches, suffix, zipped, verbatim), path=path)


def _write_text(
    path: Path, batches: Iterable[_Batch], suffix: str, zipped: bool, verbatim: bool
) -> Written:
    pieces = iter(batches)
    batch = next(pieces)
    encoder = TextEncoder(_dialect_for(batch.source, suffix), verbatim)
    header = encoder.header(batch.columns)
    rows, is_ascii = 0, header.isascii()
    with path.open("wb") as file:
        file.write(header)
        for batch in chain([batch], pieces):  # noqa: B020
            for text, fraction in encoder.rows(batch.columns):
                if isinstance(batches, list):  # A stream's reader reports for it.
                    activity.report(fraction, tr("Writing the file"))
                file.write(text)
                is_ascii = is_ascii and text.isascii()
            rows += batch.rows
    notes = []
    # The last batch knows the encoding best: the first may have been all ASCII.
    dialect = batch.source.dialect
    if not recode(path, dialect, is_ascii=is_ascii, zipped=zipped):
        notes.append(
            tr(
                "The file is in UTF-8, as {encoding} cannot hold all of its text.",
                encoding=dialect.encoding,
            )
        )
    if encoder.guarded:
        notes.append(
            trn(
                "Put an apostrophe before {n:,} cell that a spreadsheet would run as a formula.",
                "Put an apostrophe before {n:,} cells that a spreadsheet would run as a formula.",
                encoder.guarded,
            )
        )
    return Written(path, rows, encoder.guarded, tuple(notes))


def _dialect_for(source: Source, suffix: str) -> Dialect:
    dialect = source.dialect
    if suffix in (".tsv", ".tab"):
        return replace(dialect, separator="\t", sep_line=False)
    pasted = source.format == "text" and source.path is None
    if suffix == ".csv" and pasted and dialect.separator == "\t":
        return replace(dialect, separator=";" if dialect.decimal == "," else ",")
    return dialect


def _write_xlsx(path: Path, batches: Iterable[_Batch], sheets: Mapping[str, pl.DataFrame]) -> int:
    data, rows = [], 0
    for batch in batches:
        rows += batch.rows
        xlsx_writer.check_fits(rows)
        data.append(batch.columns)
    others = {name: [outgoing.of_frame(frame)] for name, frame in sheets.items() if frame.width}
    xlsx_writer.write_xlsx(path, {"data": data, **others})
    return rows


def _write_parquet(path: Path, batches: Iterable[_Batch]) -> int:
    rows = 0
    try:
        if isinstance(batches, list):
            activity.report(None, tr("Writing the file"))
            frame = pl.DataFrame(list(_typed(batches[0])))
            frame.write_parquet(path.absolute(), metadata=_metadata(batches[0], frame.schema))
            return frame.height
        with tempfile.TemporaryDirectory(prefix=".saving-", dir=path.parent) as folder:
            parts: list[pl.LazyFrame] = []
            for batch in batches:
                part = Path(folder).absolute() / f"{len(parts)}.parquet"
                pl.DataFrame(list(_typed(batch))).write_parquet(part, compression="lz4")
                parts.append(pl.scan_parquet(part, glob=False, hive_partitioning=False))
                rows += batch.rows
            whole = pl.concat(parts, how="vertical_relaxed")
            whole.sink_parquet(path.absolute(), metadata=_metadata(batch, whole.collect_schema()))
    except pl.exceptions.PolarsError as error:  # It wraps the system's errors in its own.
        raise OSError(str(error).partition("\n")[0]) from error
    return rows


def _metadata(batch: _Batch, schema: pl.Schema) -> dict[str, str]:
    types = parquet_types.original_types(batch.source)
    retyped = [c.header for c in batch.columns if schema.get(c.header) != types.get(c.name)]
    return parquet_types.export_metadata(batch.source, schema, retyped)


def _typed(batch: _Batch) -> Iterator[pl.Series]:
    types = parquet_types.original_types(batch.source)
    for column in batch.columns:
        activity.checkpoint()
        if column.column is not None and column.name in types:
            series = parquet_types.restored(column.data, types[column.name])
            yield (_lossless(column) if series is None else series).alias(column.header)
        else:
            yield _lossless(column).alias(column.name)


def _lossless(column: Outgoing) -> pl.Series:
    """Numbers, if every cell is a number and nothing more, or missing; otherwise the texts."""
    own = column.column
    if own is None or own.values is None or len(own.strays):
        return column.data
    numbers = column.numbers()
    if numbers.null_count() > own.missing:
        return column.data
    if own.missing and column.data.str.contains(rf"^\s*(?:{NOTED_GAP})\s*$").any():
        return column.data
    whole = column.data.cast(pl.Int64, strict=False)
    return whole if whole.null_count() == own.missing else numbers
