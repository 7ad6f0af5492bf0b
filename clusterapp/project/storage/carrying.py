"""An earlier run on the present table, so that a file holds nothing that the user removed."""

from dataclasses import replace

import numpy as np

from clusterapp.analysis.groups import cluster_sizes
from clusterapp.arrays import Floats, Indices, Mask
from clusterapp.engine.models.base import LostModel, renumber
from clusterapp.engine.result import Outcome, conclude
from clusterapp.geometry.nearest import nearest_labels
from clusterapp.messages import Reason, template
from clusterapp.project.project import Project
from clusterapp.project.runs import Run, Settings, problem_of
from clusterapp.project.summary import cluster_name
from clusterapp.tables.changes import cells_differ, same_rows
from clusterapp.tables.levels import level_key, levels_of
from clusterapp.tables.prepared import LARGEST, Prepared, prepare
from clusterapp.tables.space import Space
from clusterapp.tables.table import Table


class CarriedNote(Reason):
    EDITED_SINCE = template(
        "The table was edited after this run, and its old cells were not saved. These are the"
        " labels that the remaining rows had then."
    )


def holds_removed_cells(project: Project) -> bool:
    """Whether an earlier run still has rows or values that the table no longer has."""
    now = project.table
    for old in {run.prepared.table for run in project.runs} - {now}:
        places = same_rows(old, now)
        if (places < 0).any() or any(_edited(old, now, places, n).any() for n in old.names):
            return True
    return False


def carried_over(run: Run, table: Table) -> Run | None:
    """`run` with the cells of `table`. None if no row of it is left."""
    old = run.prepared
    if old.table is table:
        return run
    places = same_rows(old.table, table)
    preparation, used = old.preparation, list(old.preparation.columns)
    if run.result.model.supervised:
        used.append(str(preparation.target))
    if preparation.target not in table.names:
        preparation = replace(preparation, target=None)
    edited = np.any([_edited(old.table, table, places, name) for name in used], axis=0)
    changed, rows = edited[old.rows], places[old.rows]
    gone = (rows < 0) | ~_have_points(old, table, rows, changed)
    if gone.all():
        return None
    order = np.flatnonzero(~gone)[np.argsort(rows[~gone])]

    # Rows that lacked a value then, and still do, are left out and not excluded.
    excluded = np.ones(table.n_rows, bool)
    excluded[places[~edited]] = old.table.excluded[~edited]
    excluded[rows[order]] = False
    own = table if np.array_equal(excluded, table.excluded) else replace(table, excluded=excluded)
    settings = _with_rows_at(run.settings, places)

    labels = run.result.labels[order]
    kept = cluster_sizes(labels, run.result.n_clusters) > 0
    lost = not kept.all() or (changed.any() and _gives_away(run, changed, table))
    prepared = prepare(own, preparation, None if lost else old.space)
    if not changed.any() and (np.diff(order) > 0).all():
        return replace(run, prepared=prepared, settings=settings)
    # Trees and the like follow the order of the rows, and only a classification can be reordered.
    details = run.result.details if run.result.model.supervised and not changed.any() else {}
    outcome = Outcome(
        labels=renumber(labels, kept),
        model=LostModel() if lost else run.result.model.unordered(),
        n_iter=run.result.n_iter,
        stopped=run.result.stopped,
        converged=run.result.converged,
        notes=(CarriedNote.EDITED_SINCE(),),
        details={n: v[order] if n == "predicted" else v for n, v in details.items()},
    )
    result = conclude(settings.name, settings.parameters, problem_of(prepared), outcome)
    return _with_looks(Run(prepared, settings, result, carried_over=True), run, kept)


def _edited(old: Table, now: Table, places: Indices, name: str) -> Mask:
    """The rows of `old` whose cell in a column is gone, or is now another."""
    if name not in now.names or not now.n_rows:
        return np.ones(old.n_rows, bool)
    if old.column(name) is now.column(name):
        return places < 0
    before, after = old.cells.get_column(name), now.cells.get_column(name).gather(places.clip(0))
    return (places < 0) | cells_differ(before, after)


def _have_points(old: Prepared, table: Table, rows: Indices, changed: Mask) -> Mask:
    """An edit may have emptied a cell, or given it a value with no point."""
    usable = np.ones(len(rows), bool)
    if (edited := changed & (rows >= 0)).any():
        values = [column[rows[edited]] for column in old.space.values_of(table)]
        usable[edited] = (np.abs(old.space.embed(values)) <= LARGEST).all(axis=1) & ~(
            np.abs(values) > LARGEST
        ).any(axis=0)
    return usable


def _with_rows_at(settings: Settings, places: Indices) -> Settings:
    stated = settings.parameters.as_dict()
    rows = {n: stated[n] for n, spec in settings.parameters.specs().items() if spec.or_row}
    moved = {n: int(places[r]) for n, r in rows.items() if isinstance(r, int) and r < len(places)}
    return settings.changed(**{name: row for name, row in moved.items() if row >= 0})


def _gives_away(run: Run, changed: Mask, table: Table) -> bool:
    """Whether the model or the scaling has a figure that is a removed row or value."""
    old, model = run.prepared, run.result.model
    if model.holds_rows:
        return True
    space, removed = old.space, old.points[changed]
    if len(held := model.points) and _among(removed, held):
        return True
    if space.filler is not None:
        scaled = space.scaled([old.observed(name)[changed] for name in space.columns])
        complete = scaled[~np.isnan(scaled).any(axis=1)]
        if len(complete) and _among(complete, space.filler.prototypes):
            return True
    if _lost_levels(space, table):
        return True
    ends = np.outer([0, 1], space.spread) + space.offset
    for name, encoder in space.numbers.items():
        figures = [each for each in (encoder.fill, encoder.shift) if each is not None]
        if space.scale in ("minmax", "robust"):
            figures += list(encoder.decode([ends[:, space.coordinates.index(name)]])[0])
        values, now = encoder.read(old.table, name)[old.rows[changed]], encoder.read(table, name)
        if any(
            _same(abs(values), abs(f)).any() and not _same(abs(now), abs(f)).any() for f in figures
        ):
            return True
    return False


def _among(rows: Floats, held: Floats) -> bool:
    return bool(_same(held[nearest_labels(rows, held)], rows).all(axis=1).any())


def _lost_levels(space: Space, table: Table) -> bool:
    """Whether the space names a value of a category that the table no longer has."""
    return any(
        not {*map(level_key, encoder.levels)} <= {*levels_of(table, name).keys}
        for name, encoder in space.categories.items()
    )


def _same(values: Floats, others: Floats | float) -> Mask:
    return np.isclose(values, others, rtol=1e-12, atol=1e-12)


def _with_looks(new: Run, old: Run, kept: Mask) -> Run:
    """Clusters keep their names and colours, though the loss of one renumbers the later ones."""
    formers = np.flatnonzero(kept).tolist()
    classes = new.prepared.classes[1] if new.prepared.classes else ()
    names = {}
    for cluster, former in enumerate(formers):
        name = cluster_name(old, former)
        # The name of a class is a cell, and may have been overwritten.
        if name != cluster_name(new, cluster) and (name in classes or not old.result.model.names):
            names[cluster] = name
    colors = {c: old.colors[former] for c, former in enumerate(formers) if former in old.colors}
    styles = tuple(old.styles[former] if old.styles else former for former in formers)
    return replace(new, names=names, colors=colors, styles=styles)
