"""Writing xlsx, in which text stays text."""

import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.tables.writing.outgoing import Outgoing

MAX_ROWS = 1_048_575
_MAX_COLUMNS = 16_384
_MAX_CHARACTERS = 32_767
_SLICE_CELLS = 5_000


def check_fits(rows: int, columns: int = 0) -> None:
    if rows > MAX_ROWS or columns > _MAX_COLUMNS:
        raise InputError(
            tr(
                "An xlsx sheet holds at most {rows:,} rows and {columns:,} columns, and the table"
                " has more. Export it as CSV or Parquet.",
                rows=MAX_ROWS,
                columns=_MAX_COLUMNS,
            )
        )


def write_xlsx(path: Path, sheets: Mapping[str, list[list[Outgoing]]]) -> None:
    """Each sheet is given as its batches of rows."""
    import xlsxwriter

    # Rows are spooled to disk, so memory stays flat.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as spool:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": spool})
        try:
            bold = book.add_format({"bold": True})
            for name, batches in sheets.items():
                sheet = book.add_worksheet(re.sub(r"[\[\]:*?/\\]", " ", name)[:31])
                _write_sheet(sheet, batches, bold)
            activity.report(None, tr("Packing the workbook"))
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error
        except xlsxwriter.exceptions.FileSizeError as error:
            raise InputError(
                tr("The table is too large for xlsx. Export it as CSV or Parquet.")
            ) from error
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()


def _write_sheet(sheet: Any, batches: list[list[Outgoing]], bold: Any) -> None:
    height = sum(len(batch[0].data) for batch in batches)
    check_fits(height, len(batches[0]))
    sheet.freeze_panes(1, 0)
    for i, column in enumerate(batches[0]):
        sheet.set_column(i, i, min(max(len(column.header) + 2, 10), 40))
        _write_text(sheet, 0, i, column.header, bold)
    row, write_number = 0, sheet.write_number
    for batch in batches:
        numbers = pl.DataFrame({str(i): column.numbers() for i, column in enumerate(batch)})
        texts = pl.DataFrame({str(i): column.texts(".") for i, column in enumerate(batch)})
        step = max(_SLICE_CELLS // len(batch), 1)
        for start in range(0, texts.height, step):
            activity.report(row / height, tr("Writing the workbook"))
            part = slice(start, start + step)
            for values, cells in zip(numbers[part].rows(), texts[part].rows(), strict=True):
                row += 1
                for i, value in enumerate(values):
                    if value is not None:
                        write_number(row, i, value)
                    elif cells[i]:
                        _write_text(sheet, row, i, cells[i])


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if len(text) > _MAX_CHARACTERS:
        raise InputError(
            tr(
                "A cell in row {row:,} is longer than the {limit:,} characters that xlsx holds."
                " Export the table as CSV or Parquet.",
                row=row,
                limit=_MAX_CHARACTERS,
            )
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # The library would put this into the file as markup.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)
