"""Assigning the rows of another table with a finished run, its columns and its scaling."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from clusterapp.analysis.groups import cluster_sizes
from clusterapp.arrays import Floats, Indices
from clusterapp.engine.inputs import NewPoints
from clusterapp.engine.models.base import Assignment
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn
from clusterapp.project.export.tables import anomaly_columns, assignment_columns, protect
from clusterapp.project.predictor import Predictor
from clusterapp.project.runs import Run
from clusterapp.tables.encoders import OTHER
from clusterapp.tables.levels import level_key, levels_of
from clusterapp.tables.notes import Unused
from clusterapp.tables.prepared import LARGEST
from clusterapp.tables.reading.opening import ReadOptions, read_batches
from clusterapp.tables.space import Space, gap_counts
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
    filled: int = 0
    """Rows that were assigned with estimates for their gaps."""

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
        if self.filled:
            sentences.append(tr("With gaps filled, and marked: {rows:,}.", rows=self.filled))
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

    def __init__(self, predictor: Predictor, marks_filled: bool = False) -> None:
        self._predictor = predictor
        self.marks_filled = marks_filled
        """Whether there is a column for it. There is from the first row whose gaps are filled."""
        nothing = predictor.spreads.score(predictor.spreads.means[:0], predictor.fence)
        notes = filter(None, ["" if nothing.scored else nothing.summary, predictor.model.caveat])
        self.applied = Applied(
            predictor.names, 0, np.zeros(len(predictor.names), np.int64), 0, 0, tuple(notes)
        )

    def assign(self, table: Table) -> dict[str, pl.Series]:
        """The columns to put beside `table`."""
        predictor = self._predictor
        space, values = predictor.space, _values(predictor, table)
        new = NewPoints.usable_of(space.embed(values), ~table.excluded)
        found = predictor.model.assign_in_full(new.points)
        uncapped = new.points
        if space.caps:
            uncapped = space.embed(values, capped=False)[new.usable].clip(-LARGEST, LARGEST)
        scores = predictor.spreads.score(uncapped, predictor.fence).scores
        filled = (gap_counts(values) > 0) & np.asarray(new.usable) & (space.filler is not None)
        self.marks_filled |= bool(filled.any())
        notes = (*table.notes, *_unseen_levels(space, values))
        before = self.applied
        self.applied = Applied(
            before.names,
            before.rows + table.n_rows,
            before.sizes + cluster_sizes(found.labels, len(before.sizes)),
            before.incomplete + table.n_rows - len(new.points),
            before.misfits + int((scores > 1).sum()),
            tuple(dict.fromkeys((*before.notes, *notes)))[:_MOST_NOTES],
            before.filled + int(filled.sum()),
        )
        measures = {name: new.spread(each, np.nan) for name, each in found.measures.items()}
        found = Assignment(new.spread(found.labels, -1), measures)
        columns = assignment_columns(predictor.model, found, predictor.names, predictor.named)
        columns |= anomaly_columns(new.spread(scores, np.nan))
        return columns | ({"filled": pl.Series(filled).cast(pl.Int8)} if self.marks_filled else {})


def _values(predictor: Predictor, table: Table) -> list[Floats]:
    """The space's columns, without what the new file itself declares to be missing."""
    values, own = predictor.space.values_of(table), predictor.space.columns_in(table)
    for place, (name, column) in enumerate(own.items()):
        units = predictor.units.get(name, ())
        if len(units) == 1 and column.unused_reason.reason is Unused.MIXED_UNITS:
            raise InputError(
                tr(
                    "The result has {column!r} in {unit}, and the new table in other units, which"
                    " are not converted.",
                    column=name,
                    unit=units[0],
                )
            )
        if codes := column.declared.missing_codes:
            levels = levels_of(table, column.name)
            declared = np.isin(levels.keys, list(map(level_key, codes)))[levels.codes]
            values[place] = np.where(declared, np.nan, values[place])
    return values


def _unseen_levels(space: Space, values: list[Floats]) -> Iterator[str]:
    for name, column in zip(space.columns, values, strict=True):
        category = space.categories.get(name)
        if category and not category.pooled and (column == OTHER).any():
            yield tr(
                "Column {name!r} has values that the result never saw. They favour no cluster.",
                name=name,
            )


class _LateGaps(Exception):
    """The first row with a filled gap came after a piece was written with no column to mark it."""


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
    predictor = predictor if fence is None else replace(predictor, fence=fence)
    reading = replace(options or ReadOptions(), decimals=predictor.decimals, units=predictor.units)

    def pieces(assigner: Assigner) -> Generator[tuple[Table, dict[str, pl.Series]], None, None]:
        for table in read_batches(source, reading):
            unmarked = assigner.applied.rows > 0 and not assigner.marks_filled
            columns = assigner.assign(table)
            if unmarked and assigner.marks_filled:
                raise _LateGaps
            yield table, columns

    def applied(marks_filled: bool) -> Applied:
        assigner = Assigner(predictor, marks_filled)
        with closing(pieces(assigner)) as stream:
            written = write_batches(path, stream, verbatim=verbatim)
        return replace(assigner.applied, notes=(*assigner.applied.notes, *written.notes))

    try:
        # A pipe cannot be read a second time.
        return applied(predictor.space.filler is not None and not Path(source).is_file())
    except _LateGaps:
        return applied(marks_filled=True)
