"""Everything that a project file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from clusterapp.analysis.anomalies import FENCE
from clusterapp.project.runs import Run, Settings
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.table import Table


@dataclass(frozen=True, eq=False)
class Project:
    table: Table
    """With the user's edits."""
    preparation: Preparation
    settings: Settings | None = None
    """What the form shows."""
    runs: tuple[Run, ...] = ()
    """Oldest first. Until it is saved, a run made before an edit keeps the table as it then was."""
    current: int | None = None
    """Index of the run on show."""
    anomaly_fence: float = FENCE
    note: str = ""
    """What to notice, shown above the canvas."""
    view: Mapping[str, Any] = field(default_factory=dict)
    """The window's own state, as JSON values."""
