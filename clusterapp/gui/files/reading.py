"""What to read, and how."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from clusterapp.messages import tr
from clusterapp.tables.reading.opening import ReadOptions, read_pasted, read_table
from clusterapp.tables.table import Table


@dataclass(frozen=True)
class Reading:
    origin: Path | str
    """A file, or pasted text."""
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def name(self) -> str:
        return self.origin.name if isinstance(self.origin, Path) else tr("Pasted cells")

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
