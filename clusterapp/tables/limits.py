"""The largest table that is opened whole."""

import sys
from contextlib import suppress

import numpy as np

from clusterapp.errors import InputError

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
    for size, limit, wording in (
        (unpacked, MAX_BYTES, f"{MAX_BYTES / 2**30:g} GB unpacked"),
        (columns, MAX_COLUMNS, f"{MAX_COLUMNS:,} columns"),
        (rows, MAX_ROWS, f"{MAX_ROWS:,} rows"),
        (rows * columns, cells, f"{cells:,} cells"),
    ):
        if size > limit:
            raise TooLarge(f"The table is over the limit of {wording}. Open a part of it.")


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
