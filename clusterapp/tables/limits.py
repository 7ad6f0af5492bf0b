"""The largest table that is opened whole."""

from clusterapp.errors import InputError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 250_000_000
MAX_SHEET_CELLS = 40_000_000
MAX_BYTES = 2 * 2**30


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
