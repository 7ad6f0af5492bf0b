"""The largest table that is opened whole."""

import sys
from contextlib import suppress

import numpy as np

from clusterapp.errors import InputError
from clusterapp.messages import tr, trn

MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 250_000_000
MAX_SHEET_CELLS = 40_000_000
MAX_BYTES = 2 * 2**30
MAX_READER_MEMORY = 8 * 2**30
_CELL_BYTES = 32
_SPARE_MEMORY = 512 * 2**20
"""Mostly address space for the threads that polars starts."""


class TooLarge(InputError):
    """The file is beyond a stated limit."""


def check_size(rows: int = 0, columns: int = 0, unpacked: int = 0, *, sheet: bool = False) -> None:
    cells = MAX_SHEET_CELLS if sheet else MAX_CELLS
    if unpacked > MAX_BYTES:
        raise TooLarge(
            tr(
                "The table is over the limit of {size:g} GB unpacked. Open a part of it.",
                size=MAX_BYTES / 2**30,
            )
        )
    if columns > MAX_COLUMNS:
        raise TooLarge(
            trn(
                "The table is over the limit of {n:,} column. Open a part of it.",
                "The table is over the limit of {n:,} columns. Open a part of it.",
                MAX_COLUMNS,
            )
        )
    if rows > MAX_ROWS:
        raise TooLarge(
            trn(
                "The table is over the limit of {n:,} row. Open a part of it.",
                "The table is over the limit of {n:,} rows. Open a part of it.",
                MAX_ROWS,
            )
        )
    if rows * columns > cells:
        raise TooLarge(
            trn(
                "The table is over the limit of {n:,} cell. Open a part of it.",
                "The table is over the limit of {n:,} cells. Open a part of it.",
                cells,
            )
        )


def check_memory(size: int = 0, cells: int = 0) -> None:
    """Raise MemoryError now if there is no room for these. polars would abort instead."""
    # Never written to, so it costs no time.
    np.empty(size + _CELL_BYTES * cells + _SPARE_MEMORY, np.uint8)


def cap_memory() -> None:
    """For a reader's own process: a few bytes of a workbook can ask for any amount."""
    if sys.platform != "win32":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[0]
        if ceiling == resource.RLIM_INFINITY or ceiling > MAX_READER_MEMORY:
            with suppress(ValueError, OSError):  # macOS may refuse.
                resource.setrlimit(resource.RLIMIT_DATA, (MAX_READER_MEMORY, MAX_READER_MEMORY))
