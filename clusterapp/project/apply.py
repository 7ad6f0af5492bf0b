"""Assigning the rows of another table with a finished run, its columns and its scaling."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from clusterapp.analysis.groups import cluster_sizes
from clusterapp.arrays import Indices
from clusterapp.engine.inputs import NewPoints
from clusterapp.engine.models.base import Assignment
from clusterapp.messages import tr, trn
from clusterapp.project.export.tables import anomaly_columns, assignment_columns, protect
from clusterapp.project.predictor import Predictor
from clusterapp.project.runs import Run
from clusterapp.tables.reading.opening import ReadOptions, read_batches
from clusterapp.tables.table import Table
from clusterapp.tables.writing.formats import write_batches

_MOST_NOTES = 10


@dataclass(frozen=True, eq=False)
class Applied:
    names: tuple[str, ...]
    rows: int
    sizes: Indices
    """(clusters,) the rows assigned to each."""
    incomplete: int
    """Rows left unassigned because a value is missing or unusable."""
    misfits: int
    """Rows that fit no cluster: their anomaly score is above 1."""
    notes: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        assigned = int(self.sizes.sum())
        sentences = [
            trn(
                "Assigned {assigned:,} of {n:,} row.",
                "Assigned {assigned:,} of {n:,} rows.",
                self.rows,
                assigned=assigned,
            )
        ]
        if self.misfits:
            sentences.append(
                tr("Fitting no cluster, and marked as anomalies: {rows:,}.", rows=self.misfits)
            )
        if loose := self.rows - self.incomplete - assigned:
            sentences.append(tr("In no cluster: {rows:,}.", rows=loose))
        if self.incomplete:
            sentences.append(
                tr("Left out for a missing or unusable value: {rows:,}.", rows=self.incomplete)
            )
        return " ".join(sentences)


class Assigner:
    """Assigns tables, or the pieces of one, and keeps count in `applied`."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        nothing = predictor.spreads.score(predictor.spreads.means[:0], predictor.fence)
        notes = filter(None, ["" if nothing.scored else nothing.summary, predictor.model.caveat])
        self.applied = Applied(
            predictor.names, 0, np.zeros(len(predictor.names), np.int64), 0, 0, tuple(notes)
        )

    def assign(self, table: Table) -> dict[str, pl.Series]:
        """The columns to put beside `table`."""
        predictor = self._predictor
        new = NewPoints.usable_of(predictor.space.points_of(table), ~table.excluded)
        found = predictor.model.assign_in_full(new.points)
        scores = predictor.spreads.score(new.points, predictor.fence).scores
        before = self.applied
        self.applied = Applied(
            before.names,
            before.rows + table.n_rows,
            before.sizes + cluster_sizes(found.labels, len(before.sizes)),
            before.incomplete + table.n_rows - len(new.points),
            before.misfits + int((scores > 1).sum()),
            tuple(dict.fromkeys((*before.notes, *table.notes)))[:_MOST_NOTES],
        )
        measures = {name: new.spread(each, np.nan) for name, each in found.measures.items()}
        found = Assignment(new.spread(found.labels, -1), measures)
        columns = assignment_columns(predictor.model, found, predictor.names, predictor.named)
        return columns | anomaly_columns(new.spread(scores, np.nan))


def apply_to_file(
    learnt: Run | Predictor,
    source: Path | str,
    path: Path | str,
    options: ReadOptions | None = None,
    *,
    fence: float | None = None,
    verbatim: bool = False,
    force: bool = False,
) -> Applied:
    """Write `source` to `path` with the result beside it, a piece at a time."""
    predictor = Predictor.of(learnt) if isinstance(learnt, Run) else learnt
    protect(path, Path(source), predictor.source, force=force)
    assigner = Assigner(predictor if fence is None else replace(predictor, fence=fence))
    reading = replace(options or ReadOptions(), decimals=predictor.decimals)

    def pieces() -> Generator[tuple[Table, dict[str, pl.Series]], None, None]:
        for table in read_batches(source, reading):
            yield table, assigner.assign(table)

    with closing(pieces()) as stream:
        written = write_batches(path, stream, verbatim=verbatim)
    return replace(assigner.applied, notes=(*assigner.applied.notes, *written.notes))
