"""All that assigning new rows needs of a run, which is not its table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from clusterapp.analysis.anomalies import FENCE, Spreads
from clusterapp.engine.models.base import Model
from clusterapp.messages import tr, trn
from clusterapp.project.runs import Run, Settings
from clusterapp.project.summary import cluster_names
from clusterapp.tables.numbers import units_of
from clusterapp.tables.space import Space
from clusterapp.tables.table import Table
from clusterapp.wording import first_few


@dataclass(frozen=True, eq=False)
class Predictor:
    settings: Settings
    space: Space
    decimals: Mapping[str, str]
    """The decimal mark of each column whose cells showed one."""
    spreads: Spreads
    names: tuple[str, ...]
    named: bool
    """The user gave some of the names."""
    fence: float = FENCE
    source: Path | None = None
    """The file that it learnt from, which an output must not overwrite. It is not saved."""
    units: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Of each column whose cells showed one."""

    @property
    def model(self) -> Model:
        return self.spreads.model

    @classmethod
    def of(cls, run: Run, fence: float = FENCE) -> "Predictor":
        prepared = run.prepared
        run.result.model.assign(prepared.points[:1])  # A lost model says so now.
        return cls(
            run.settings,
            prepared.space,
            _decimals(prepared.table, prepared.space.quantities),
            Spreads.of(prepared.points, run.result),
            tuple(cluster_names(run)),
            any(run.names.values()),
            fence,
            prepared.table.source.path,
            _units(prepared.table, prepared.space.quantities),
        )


def _units(table: Table, names: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    numbers = (column for column in map(table.column, names) if column.kind == "number")
    found = {c.name: units_of(table.cells[c.name], c.decimal) for c in numbers}
    return {name: tuple(sorted(units)) for name, units in found.items() if units}


def _decimals(table: Table, names: tuple[str, ...]) -> dict[str, str]:
    """Numbers that a file stores as numbers were in no format."""
    return {
        name: table.column(name).decimal
        for name in names
        if (table.source.format == "text" or table.column(name).decimal == ",")
        and table.cells.get_column(name).str.contains("[.,]").any()
    }


def disclosure(run: Run) -> str:
    """What a model file tells of the table, for whoever is about to hand it on."""
    if not (categories := list(run.prepared.space.categories)):
        return _rows_disclosed(run)
    named = tr("It names the commoner values of {columns}.", columns=first_few(categories, 12))
    return f"{_rows_disclosed(run)} {named}"


def _rows_disclosed(run: Run) -> str:
    result, columns = run.result, first_few(run.prepared.space.columns, 12)
    if result.model.holds_rows:
        return tr(
            "This model is made of rows, so the file holds their clusters or classes and their"
            " values in {columns}, and no other column.",
            columns=columns,
        )
    singles = result.sizes == 1
    if result.distances is not None:
        singles[result.labels[result.distances == 0]] = True
    if not singles.any():
        return tr("It holds the clusters' centres and spreads, and no row.")
    return trn(
        "It holds no table, but {n:,} centre is a row, with its values in {columns}.",
        "It holds no table, but {n:,} centres are rows, with their values in {columns}.",
        int(singles.sum()),
        columns=columns,
    )
