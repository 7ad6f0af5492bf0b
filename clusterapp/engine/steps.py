"""One decision of an algorithm, as data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from clusterapp.arrays import Floats, Labels
from clusterapp.engine.result import Result
from clusterapp.engine.shapes import Shape


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    """A step owns its arrays: they stay as they are while the run goes on."""

    caption: str
    """A sentence with the real numbers."""
    line: int | None
    """Index of the line of `Algorithm.rule` that acted."""
    labels: Labels
    """(rows,) -1 for a row in no cluster so far."""
    centers: Floats | None = None
    """(clusters, coordinates), where the algorithm has any."""
    n_clusters: int = 0
    """Needed only without centres."""
    firmness: np.ndarray | None = None
    """(rows,) from 0 to 1, how firmly each is in its cluster. Its marker is filled that much."""
    shapes: tuple[Shape, ...] = ()
    facts: Mapping[str, float | int | str] = field(default_factory=dict)
    """The numbers behind the caption, each a column of the exported steps table.

    A key or a value that is words is a `term`, as is a key of `curve`.
    """
    curve: Mapping[str, float] = field(default_factory=dict)
    """Values to plot against the step number, such as J."""
    cells: bool = False
    """The borders between the centres' cells explain this step."""
    trails: bool = False
    """The centres are those of the step before, moved."""
    progress: float | None = None
    position: int | None = None
    """Where a `Change` made after seeing this step takes effect, whatever the budget."""
    result: Result | None = None
    """Set on the last step only."""

    def __post_init__(self) -> None:
        if self.centers is not None:
            object.__setattr__(self, "n_clusters", len(self.centers))


Draft = Callable[[], Step]
"""What an algorithm yields. It builds the step if called before the algorithm goes on."""
