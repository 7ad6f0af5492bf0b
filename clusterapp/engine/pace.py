"""How much work an algorithm does between two yields."""

from collections.abc import Iterator
from time import perf_counter

_SLICE_SECONDS = 0.03
_FIRST_BUDGET = 64


class Pace:
    """A fixed budget for stepping, or one that adapts so that a slice takes about 30 ms."""

    def __init__(self, budget: int | None = None) -> None:
        self._fixed = budget
        self._budget = _FIRST_BUDGET
        self._asked = 0.0

    @property
    def stepping(self) -> bool:
        """Whether somebody is reading every step."""
        return self._fixed is not None

    def budget(self) -> int:
        """How many units of work (rows, or moves of a ball) to do before the next yield."""
        if self._fixed is not None:
            return self._fixed
        now = perf_counter()
        if self._asked:
            growth = min(4.0, _SLICE_SECONDS / max(now - self._asked, 1e-9))
            self._budget = max(1, min(int(self._budget * growth), 1 << 24))
        self._asked = now
        return self._budget

    def slices(self, total: int) -> Iterator[slice]:
        """`range(total)` in pieces of the budget."""
        start = 0
        while start < total:
            stop = min(total, start + self.budget())
            yield slice(start, stop)
            start = stop
