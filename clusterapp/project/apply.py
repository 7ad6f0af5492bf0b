"""Assigning the rows of another table with a finished run, its columns and its scaling."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from clusterapp.analysis.anomalies import FENCE, Spreads
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.engine.problem import LARGEST_COORDINATE, as_points
from clusterapp.errors import InputError
from clusterapp.project.export import anomaly_columns, class_columns, cluster_columns, protect
from clusterapp.project.runs import Run
from clusterapp.project.summary import classifier_of
from clusterapp.tables.numbers import parse_numbers
from clusterapp.tables.reading import ReadOptions, read_batches
from clusterapp.tables.table import Table
from clusterapp.tables.writing import write_batches
from clusterapp.wording import count

_MOST_NOTES = 10


@dataclass(frozen=True, eq=False)
class Applied:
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
        others = {
            "Fitting no cluster, and marked as anomalies": self.misfits,
            "Outside every ball": self.rows - self.incomplete - assigned,
            "Left out for a missing or unusable value": self.incomplete,
        }
        return f"Assigned {assigned:,} of {count(self.rows, 'row')}." + "".join(
            f" {what}: {rows:,}." for what, rows in others.items() if rows
        )


class Assigner:
    """Assigns tables, or the pieces of one, and keeps count in `applied`."""

    def __init__(self, run: Run, fence: float = FENCE) -> None:
        self._run, self._fence = run, fence
        self._spreads = Spreads.of(run.prepared.points, run.result)
        self._knn = classifier_of(run) if run.settings.algorithm.supervised else None
        nothing = self._spreads.score(run.prepared.points[:0], fence)
        notes = [] if nothing.scored else [nothing.summary]
        result = run.result
        if not (self._knn or result.cells or result.balls):
            notes.append(
                f"New rows go to the nearest centre. Under {run.settings.name}, that may not be"
                " the cluster that the same row joined during the run."
            )
        self.applied = Applied(0, np.zeros(result.n_clusters, np.int64), 0, 0, tuple(notes))

    def assign(self, table: Table) -> dict[str, pl.Series]:
        """The columns to put beside `table`."""
        run = self._run
        with np.errstate(over="ignore"):
            points = run.prepared.transform.forward(self._values(table))
        usable = (np.abs(points) <= LARGEST_COORDINATE).all(axis=1) & ~table.excluded
        labels = np.full(table.n_rows, -1, np.int32)
        scores = np.full(table.n_rows, np.nan)
        measures = np.full((table.n_rows, run.result.n_clusters if self._knn else 1), np.nan)
        if usable.any():
            points = as_points(points if usable.all() else points[usable])
            labels[usable], measures[usable] = (self._knn.vote if self._knn else self._place)(
                points
            )
            scores[usable] = self._spreads.score(points, self._fence).scores
        before = self.applied
        self.applied = Applied(
            before.rows + table.n_rows,
            before.sizes + np.bincount(labels + 1, minlength=len(before.sizes) + 1)[1:],
            before.incomplete + int((~usable).sum()),
            before.misfits + int((scores > 1).sum()),
            tuple(dict.fromkeys((*before.notes, *table.source.notes)))[:_MOST_NOTES],
        )
        if self._knn:
            return class_columns(run, labels, measures) | anomaly_columns(scores)
        return cluster_columns(run, labels, measures[:, 0]) | anomaly_columns(scores)

    def _place(self, points: Floats) -> tuple[Labels, Floats]:
        """Each point's cluster, and (points, 1) its distance to the centre."""
        result = self._run.result
        labels = result.predict(points)
        centers = np.vstack([result.centers, np.full(points.shape[1], np.nan)])
        gaps = points - centers[labels]
        return labels, np.sqrt(np.einsum("ij,ij->i", gaps, gaps))[:, None]

    def _values(self, table: Table) -> Floats:
        wanted = self._run.prepared.transform.columns
        names = [_counterpart(name, table, wanted) for name in wanted]
        if absent := [repr(name) for name, found in zip(wanted, names, strict=True) if not found]:
            raise InputError(
                f"The result needs the {'columns' if len(absent) > 1 else 'column'}"
                f" {', '.join(absent[:12])}{', …' * (len(absent) > 12)}, which the new table lacks."
            )
        return np.column_stack([_numbers(table, name) for name in names])


def _counterpart(name: str, table: Table, wanted: tuple[str, ...]) -> str:
    """The column of that name, or the only one that differs from it just in letter case."""
    if name in table.names:
        return name
    alike = [n for n in table.names if n.casefold() == name.casefold() and n not in wanted]
    return alike[0] if len(alike) == 1 else ""


def _numbers(table: Table, name: str) -> Floats:
    """A short table may have so many gaps or stray words that the column was read as text."""
    if (values := table.column(name).values) is not None:
        return values
    values, strays = parse_numbers(table.cells.get_column(name), table.source.dialect.decimal)
    if len(strays) and np.isnan(values).all():
        raise InputError(f"Column {name!r} of the new table holds text, and must hold numbers.")
    return values


def apply_to_file(
    run: Run,
    source: Path | str,
    path: Path | str,
    options: ReadOptions | None = None,
    *,
    fence: float = FENCE,
    verbatim: bool = False,
    force: bool = False,
) -> Applied:
    """Write `source` to `path` with the result beside it, a piece at a time."""
    protect(path, Path(source), run.prepared.table.source.path, force=force)
    assigner = Assigner(run, fence)

    def pieces() -> Generator[tuple[Table, dict[str, pl.Series]], None, None]:
        for table in read_batches(source, options or ReadOptions()):
            yield table, assigner.assign(table)

    with closing(pieces()) as stream:
        written = write_batches(path, stream, verbatim=verbatim)
    return replace(assigner.applied, notes=(*assigner.applied.notes, *written.notes))
