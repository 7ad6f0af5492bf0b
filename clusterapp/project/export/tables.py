"""A run's results as files and as clipboard text."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from clusterapp.activity import checkpoint
from clusterapp.analysis.makeup import Shares
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.engine.models.base import Assignment, Model
from clusterapp.engine.steps import Step
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.project.analyses import anomalies_of
from clusterapp.project.runs import Run
from clusterapp.project.summary import (
    by_table_row,
    cluster_names,
    original_centers,
    original_means,
    preparation_list,
    stated_parameters,
    typical_values,
)
from clusterapp.tables.changes import Changes, edited_rows
from clusterapp.tables.table import free_name
from clusterapp.tables.writing.formats import Written, as_text, write_frame, write_table
from clusterapp.version import VERSION

_STEP_COORDINATES = 400
_LISTED_ROWS = 100


class OverwritesInput(InputError):
    """The output is the file that was read. The user may confirm it with `force`."""


def protect(path: Path | str, *inputs: Path | None, force: bool = False) -> None:
    """Refuse to write over one of `inputs`, under whatever name, unless `force` is set."""
    for source in () if force else filter(None, inputs):
        with suppress(OSError):
            if source.samefile(path):
                raise OverwritesInput(
                    tr(
                        "{path} is the input file. Choose another name, or overwrite it with"
                        " --force.",
                        path=path,
                    )
                )


def export_run(
    run: Run,
    path: Path | str,
    *,
    verbatim: bool = False,
    force: bool = False,
    anomaly_fence: float | None = None,
) -> Written:
    """The user's table with the result beside it. With a fence, the anomalies too."""
    table = run.prepared.table
    protect(path, table.source.path, force=force)
    sheets = {}
    if Path(path).suffix.lower() == ".xlsx":
        means = _per_cluster(run, original_means(run))
        sheets = {"clusters": means, "settings": _settings(run, anomaly_fence)}
    extra = result_columns(run, anomaly_fence)
    return write_table(path, table, extra, verbatim=verbatim, sheets=sheets)


def run_as_text(run: Run, rows: Indices | None = None, anomaly_fence: float | None = None) -> str:
    """What `export_run` writes, or some table rows of it, for pasting into a spreadsheet."""
    return as_text(run.prepared.table, result_columns(run, anomaly_fence), rows)


def export_centers(
    run: Run, path: Path | str, *, verbatim: bool = False, force: bool = False
) -> Written:
    """One row a cluster: its number, size and centre in the user's units."""
    source = run.prepared.table.source
    protect(path, source.path, force=force)
    frame = _per_cluster(run, original_centers(run))
    return write_frame(path, frame, source.dialect, verbatim=verbatim)


def result_columns(run: Run, anomaly_fence: float | None = None) -> dict[str, pl.Series]:
    """The columns that an export adds, with a value for each row of the table."""
    prepared = run.prepared
    found = run.result.model.describe(prepared.points, run.result.labels)
    spread = Assignment(
        by_table_row(prepared, found.labels, -1),
        {name: by_table_row(prepared, each, np.nan) for name, each in found.measures.items()},
    )
    columns = assignment_columns(
        run.result.model, spread, cluster_names(run), any(run.names.values())
    )
    if anomaly_fence is not None:
        scores = anomalies_of(run, anomaly_fence).scores
        columns |= anomaly_columns(by_table_row(prepared, scores, np.nan))
    if prepared.filled is not None:
        columns["filled"] = pl.Series(by_table_row(prepared, prepared.filled > 0, 0)).cast(pl.Int8)
    if Changes.of(prepared.table):
        columns["edited"] = pl.Series(edited_rows(prepared.table)).cast(pl.Int8)
    return columns


def assignment_columns(
    model: Model, found: Assignment, names: Sequence[str], named: bool
) -> dict[str, pl.Series]:
    """`named`: the user gave some of the clusters' `names`."""
    index = pl.Series(found.labels).replace(-1, None)
    measures = {name: pl.Series(each, nan_to_null=True) for name, each in found.measures.items()}
    if model.names:
        return {"predicted": pl.Series(names).gather(index)} | measures
    by_name = {"cluster_name": pl.Series(names).gather(index)} if named else {}
    return {"cluster": index + 1} | measures | by_name


def anomaly_columns(scores: Floats) -> dict[str, pl.Series]:
    series = pl.Series(scores, nan_to_null=True)
    return {"anomaly": (series > 1).cast(pl.Int8), "anomaly_score": series}


def _per_cluster(run: Run, values: Floats) -> pl.DataFrame:
    own: dict[str, Any] = {"cluster": np.arange(1, run.result.n_clusters + 1)}
    if any(run.names.values()) or run.result.model.names:
        own["cluster_name"] = cluster_names(run)
    own["rows"] = run.result.sizes
    columns = run.prepared.space.columns
    named = {free_name(name, columns): each for name, each in own.items()}
    for name, each in typical_values(run, values).items():
        named[name] = each.levels if isinstance(each, Shares) else each
        if isinstance(each, Shares):
            named[free_name(f"{name}_share", {*named, *columns})] = each.shares
    return pl.DataFrame(named)


def _settings(run: Run, anomaly_fence: float | None) -> pl.DataFrame:
    prepared, source = run.prepared, run.prepared.table.source
    settings = {  # untranslated
        "file": source.path and source.path.name,
        "sheet": source.sheet,
        "columns": ", ".join(prepared.preparation.columns),
        "class column": prepared.preparation.target if run.result.model.names else None,
        "logarithm of": ", ".join(prepared.preparation.log),
        "missing values": prepared.preparation.missing,
        "scale": prepared.preparation.scale,
        "distance": prepared.space.distance.value,
        "preparation": " ".join(decision.text for decision in preparation_list(prepared)),
        "edits": Changes.of(prepared.table).summary,
        "rows clustered": len(prepared.rows),
        "rows left out": prepared.table.n_rows - len(prepared.rows),
        "algorithm": run.settings.name,
        **stated_parameters(run.settings),
        "anomaly fence": anomaly_fence,
        "J": run.result.sse,
        "stopped": run.result.stopped,
        "clusterapp version": VERSION,
    }
    rows = [
        (name, value if isinstance(value, str) else json.dumps(value))
        for name, value in settings.items()
        if value not in (None, "", [])
    ]
    return pl.DataFrame(rows, ["setting", "value"], orient="row")


def export_steps(
    run: Run,
    steps: Iterable[Step],
    path: Path | str,
    *,
    verbatim: bool = False,
    force: bool = False,
) -> Written:
    """One row a step: its caption, its numbers, and the centres after it in the user's units."""
    space, source = run.prepared.space, run.prepared.table.source
    protect(path, source.path, force=force)
    most = max(1, _STEP_COORDINATES // len(space.columns))
    records: list[dict[str, Any]] = []
    centers, notes = [], []
    for step in steps:
        checkpoint()
        rule = None if step.line is None else run.settings.algorithm.rule[step.line]
        record = {"step": len(records) + 1, "rule": rule, "caption": step.caption}
        if len(step.labels) <= _LISTED_ROWS:
            record["members"] = _members(step.labels, run.prepared.rows)
        records.append(record | {free_name(n, record): fact for n, fact in step.facts.items()})
        own = run.prepared.points[:0] if step.centers is None else step.centers
        centers.append(space.inverse(own[:most]))
        if len(own) > most:
            notes = [tr("Only the first {most} centres are listed.", most=most)]
    columns = _by_column(records)
    padded = np.full((max(map(len, centers)), len(space.columns), len(records)), np.nan)
    for place, each in enumerate(centers):
        padded[: len(each), :, place] = each
    for cluster, coordinates in enumerate(padded, 1):
        for name, values in zip(space.columns, coordinates, strict=True):
            series = pl.Series(values, nan_to_null=True)
            if category := space.categories.get(name):
                series = pl.Series([None if v is None else category.text(v) for v in series])
            columns[f"centre {cluster} {name}"] = series
    written = write_frame(path, pl.DataFrame(columns), source.dialect, verbatim=verbatim)
    return replace(written, notes=(*written.notes, *notes))


def _members(labels: Labels, rows: Indices) -> str:
    """The clusters as sets of row numbers, such as "{1, 3} {2}"."""
    groups = (rows[labels == cluster] + 1 for cluster in range(labels.max() + 1))
    return " ".join(f"{{{', '.join(map(str, group))}}}" for group in groups)


def _by_column(records: Sequence[Mapping[str, Any]]) -> dict[str, pl.Series]:
    names = dict.fromkeys(name for record in records for name in record)
    return {name: pl.Series([r.get(name) for r in records], strict=False) for name in names}
