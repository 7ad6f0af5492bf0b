"""What to read and how, and the questions that a failed reading leads to."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QMessageBox, QWidget

from clusterapp.errors import InputError
from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.dialogs import Role
from clusterapp.tables.reading.opening import AmbiguousNumbers, ReadOptions, read_pasted, read_table
from clusterapp.tables.table import Table


@dataclass(frozen=True)
class Reading:
    origin: Path | str
    """A file, or pasted text."""
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def name(self) -> str:
        return self.origin.name if isinstance(self.origin, Path) else "Pasted cells"

    @property
    def size(self) -> int:
        """0 where there is nothing to read."""
        if isinstance(self.origin, str):
            return 0 if self.origin.isspace() else len(self.origin)
        try:
            return self.origin.stat().st_size if self.origin.is_file() else 0
        except OSError:
            return 0

    def changed(self, **options: Any) -> "Reading":
        return Reading(self.origin, replace(self.options, **options))

    def table(self) -> Table:
        if isinstance(self.origin, Path):
            return read_table(self.origin, self.options)
        return read_pasted(self.origin, self.options)


Retry = Callable[[Reading], Any]


def without_flags(error: InputError) -> str:
    """The window has its own way of choosing the decimal mark."""
    return str(error).partition(" (--decimal")[0].removesuffix(".") + "."


def preview(window: QWidget, reading: Reading, accepted: Retry) -> None:
    from clusterapp.gui.files.preview import Preview

    Preview(window, reading, accepted).open()


def explain(window: QWidget, reading: Reading, error: InputError, retry: Retry) -> None:
    """Say why `reading` failed, with the ways to put it right."""
    choose = ("Choose &How to Read It…", Role.ActionRole, partial(preview, window, reading, retry))
    if isinstance(error, AmbiguousNumbers):
        sign = "," if "," in error.value else "."
        word, other = ("comma", ".") if sign == "," else ("point", ",")
        dialogs.offer(
            window,
            f"In {reading.name}, what does the {word} in {error.value} mark?",
            ("&Thousands", Role.ActionRole, lambda: retry(reading.changed(decimal=other))),
            ("&Decimals", Role.ActionRole, lambda: retry(reading.changed(decimal=sign))),
            ("&Preview…", *choose[1:]),
            dialogs.CANCEL,
            detail=without_flags(error).removesuffix(" Choose the decimal mark."),
        )
    elif reading.size:
        dialogs.offer(window, str(error), choose, dialogs.CLOSE, icon=QMessageBox.Icon.Warning)
    else:
        dialogs.complain(window, error)
