"""A run in the user's terms: names, colours, table rows and original units."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from clusterapp.analysis.anomalies import Anomalies
from clusterapp.analysis.auto import Choice
from clusterapp.analysis.groups import moments
from clusterapp.analysis.makeup import Shares
from clusterapp.arrays import Floats, Labels
from clusterapp.engine.result import Result
from clusterapp.messages import tr, trn
from clusterapp.palette import color_of
from clusterapp.project.analyses import CLASSIFICATION
from clusterapp.project.runs import Run, Settings
from clusterapp.tables.changes import Changes
from clusterapp.tables.decisions import Decision, decisions
from clusterapp.tables.prepared import Prepared
from clusterapp.tables.table import without_codes
from clusterapp.version import VERSION
from clusterapp.wording import first_few, number

Value = TypeVar("Value")

_NAMED_COLUMNS = 60


def _once_for_each_result(compute: Callable[[Run], Value]) -> Callable[[Run], Value]:
    """So that a job can work out what the window will ask for."""
    known: WeakKeyDictionary[Result, Value] = WeakKeyDictionary()

    @wraps(compute)
    def remembered(run: Run) -> Value:
        if run.result not in known:
            known[run.result] = compute(run)
        return known[run.result]

    return remembered


def cluster_name(run: Run, cluster: int) -> str:
    """The name that the user gave, or else the class, or else "Cluster 3"."""
    if given := run.names.get(cluster):
        return given
    if own := run.result.model.names:
        return own[cluster]
    return tr("Cluster {number}", number=cluster + 1)


def cluster_names(run: Run) -> list[str]:
    return [cluster_name(run, cluster) for cluster in range(run.result.n_clusters)]


def cluster_color(run: Run, cluster: int) -> str:
    return run.colors.get(cluster) or color_of(run.styles[cluster] if run.styles else cluster)


@_once_for_each_result
def original_means(run: Run) -> Floats:
    """(clusters, columns) in the user's units. For a category, see `category_shares`."""
    prepared, result = run.prepared, run.result
    space, means = prepared.space, prepared.space.inverse(result.means)
    for name, encoder in space.numbers.items():
        # The plain mean of the values that are there, whatever was done to them for clustering.
        if encoder.log or encoder.limits or space.is_turned or prepared.filled is not None:
            values = prepared.observed(name)
            labels = np.where(np.isnan(values), 0, result.labels + 1)
            sums, counts = (np.bincount(labels, w, len(means) + 1)[1:] for w in (values, None))
            np.divide(sums, counts, out=means[:, space.columns.index(name)], where=counts > 0)
    return means


@_once_for_each_result
def category_shares(run: Run) -> dict[str, Shares]:
    """What each cluster holds of each category that was clustered."""
    labels, prepared = run.result.labels, run.prepared
    return {name: Shares.of(labels, *prepared.levels(name)) for name in prepared.space.categories}


def typical_values(run: Run, values: Floats) -> dict[str, Floats | Shares]:
    """For each column: its `values` (means or centres), or a category's commonest level."""
    return {**dict(zip(run.prepared.space.columns, values.T, strict=True)), **category_shares(run)}


def original_centers(run: Run) -> Floats:
    """Where the model has no centres, the means stand in for them."""
    centers = run.result.centers
    return run.prepared.space.inverse(run.result.means if centers is None else centers)


def by_table_row(prepared: Prepared, values: np.ndarray, left_out: float) -> np.ndarray:
    """Values of the points, spread over the rows of the table."""
    if len(values) == prepared.table.n_rows:
        return values
    spread = np.full((prepared.table.n_rows, *values.shape[1:]), left_out, values.dtype)
    spread[prepared.rows] = values
    return spread


def table_labels(run: Run) -> Labels:
    """One label for each row of the table; -1 for a row left out or in no cluster."""
    return by_table_row(run.prepared, run.result.labels, -1)


def stated_parameters(settings: Settings) -> dict[str, Any]:
    """The parameters as the command line takes them: a row is counted from 1."""
    values = settings.parameters.as_dict()
    for name, spec in settings.parameters.specs().items():
        if spec.or_row and isinstance(values[name], int):
            values[name] += 1
    return values


def parameter_text(settings: Settings) -> str:
    """Each parameter that has a value, short enough for a sentence."""
    texts = {}
    for name, value in stated_parameters(settings).items():
        spec = settings.parameters.specs()[name]
        if value is None or value == []:
            continue
        if spec.kind in ("centers", "changes"):
            texts[name] = trn("{n:,} given", "{n:,} given", len(value))
        elif spec.or_row and isinstance(value, int):
            texts[name] = tr("row {row}", row=value)
        else:
            texts[name] = str(value).removesuffix(".0")
    return ", ".join(f"{name} = {text}" for name, text in texts.items())


def short_title(settings: Settings) -> str:
    """The algorithm with its main parameter, and any choice that is not the default."""
    algorithm, parameters = settings.algorithm, settings.parameters
    parts = [algorithm.title]
    for name, spec in parameters.specs().items():
        value = getattr(parameters, name)
        if name == algorithm.main_parameter and value is not None:
            parts.append(f"{spec.symbol or name} = {number(value)}")
        elif spec.kind == "choice" and value != spec.default:
            parts.append(f"{name} {value + 1 if isinstance(value, int) else value}")
    return ", ".join(parts)


def tally(run: Run) -> str:
    """Such as "3 clusters, J = 37.7"."""
    clusters, sse = run.result.model.count(run.result.n_clusters), run.result.sse
    return clusters if sse is None else tr("{clusters}, J = {sse}", clusters=clusters, sse=sse)


def headline(run: Run) -> str:
    if CLASSIFICATION.applies_to(run):
        return f"{run.settings.algorithm.title}: {tally(run)}. {run.result.stopped}"
    return f"{short_title(run.settings)}: {tally(run)}"


def preparation_list(prepared: Prepared) -> list[Decision]:
    """Which rows were left out, and what was done to the columns."""
    listed = [Decision(changes.sentence)] if (changes := Changes.of(prepared.table)) else []
    if excluded := prepared.n_excluded:
        text = trn(
            "Left out as excluded: {n:,} row.", "Left out as excluded: {n:,} rows.", excluded
        )
        listed.append(Decision(text))
    return listed + decisions(prepared)


def _by_cluster(run: Run, values: Floats) -> list[list[Any]]:
    typical = typical_values(run, values).values()
    columns = (each.levels if isinstance(each, Shares) else each.tolist() for each in typical)
    return [list(row) for row in zip(*columns, strict=True)]


def preparation_summary(prepared: Prepared) -> dict[str, Any]:
    """The preparation as JSON values."""
    chosen, space = prepared.preparation, prepared.space
    return {
        "columns": list(chosen.columns),
        "roles": {name: chosen.role(prepared.table.column(name)).value for name in chosen.columns},
        "scale": chosen.scale,
        "missing": chosen.missing,
        "missing_codes": {name: list(codes) for name, codes in chosen.missing_codes.items()},
        "log": list(chosen.log),
        "wild": chosen.wild,
        "weights": dict(chosen.weights),
        "distance": space.distance.value,
    }


def choice_summary(choice: Choice) -> dict[str, Any]:
    """What `auto` adds to a run's JSON. The alternatives' figures are those of its sample."""
    alternatives = [
        {
            "algorithm": each.algorithm.name,
            "parameters": stated_parameters(Settings.offered(each)),
            "n_clusters": each.clusters,
            "verdict": each.verdict.level,
        }
        for each in choice.alternatives
    ]
    return {"reason": choice.reason, "alternatives": alternatives}


def summarize(run: Run) -> dict[str, Any]:
    """The run as JSON values."""
    prepared, result, chosen = run.prepared, run.result, run.prepared.preparation
    summary = {
        "algorithm": run.settings.name,
        "parameters": stated_parameters(run.settings),
        **preparation_summary(prepared),
        "rows": prepared.table.n_rows,
        "rows_incomplete": prepared.n_incomplete,
        "rows_filled": 0 if prepared.filled is None else int(np.count_nonzero(prepared.filled)),
        "rows_excluded": prepared.n_excluded,
        "rows_in_no_cluster": len(result.labels) - int(result.sizes.sum()),
        "n_clusters": result.n_clusters,
        "names": cluster_names(run),
        "sizes": result.sizes.tolist(),
        "means": _by_cluster(run, original_means(run)),
        "shares": {name: each.shares.tolist() for name, each in category_shares(run).items()},
        "centers": None if result.centers is None else _by_cluster(run, original_centers(run)),
        "sse": result.sse,
        "n_iter": int(result.n_iter),
        "converged": bool(result.converged),
        "stopped": result.stopped,
        "notes": list(result.notes),
        "version": VERSION,
    }
    if result.bic is not None:
        summary |= {"log_likelihood": result.log_likelihood, "bic": result.bic}
    if CLASSIFICATION.applies_to(run):
        knn = CLASSIFICATION.of(run)
        centers = prepared.space.inverse(moments(knn.points, knn.codes).means)
        summary |= {
            "centers": _by_cluster(run, centers),
            "sse": float(moments(prepared.points, result.labels).within.sum()),
            "target": chosen.target,
            "classes": knn.classes.tolist(),
            "k": knn.k,
            "accuracy": None if np.isnan(knn.accuracy) else knn.accuracy,
            "accuracy_by_k": {
                str(k): accuracy
                for k, accuracy in zip(knn.ks.tolist(), knn.accuracies.tolist(), strict=True)
                if not np.isnan(accuracy)
            },
            "confusion": knn.confusion.tolist(),
            "rows_classified": int((knn.codes < 0).sum()),
        }
    return summary


def column_codes(prepared: Prepared, name: str) -> tuple[Labels, tuple[str, ...]]:
    """Any column read as classes: each point's code (-1: empty), and the names."""
    classes = replace(prepared, preparation=replace(prepared.preparation, target=name)).classes
    assert classes is not None
    return classes


def unusual_columns(run: Run, found: Anomalies, point: int) -> list[str]:
    """The columns that make up the bulk of a row's distance."""
    owners = (run.prepared.space.owners[coordinate] for coordinate, _ in found.responsible(point))
    return list(dict.fromkeys(name for encoder in owners for name in encoder.columns))


def anomaly_reason(run: Run, found: Anomalies, point: int) -> str:
    """The columns responsible, in the user's units: "mass 9,100 (usually 3,700)"."""
    table, space, row = run.prepared.table, run.prepared.space, run.prepared.rows[point]
    usual = dict(
        zip(space.columns, space.texts(space.inverse(found.usual(point)[None])[0]), strict=True)
    )
    parts = []
    for name in unusual_columns(run, found, point):
        encoder, numbers, text = (
            space.encoder_of[name],
            table.column(name).values,
            table.text(row, name),
        )
        if numbers is not None and name not in space.categories:
            known = without_codes(numbers[row : row + 1], encoder.codes)[0]
            text = "" if np.isnan(known) else encoder.text(known)
        if text.strip():
            values = {"column": name, "value": text[:40], "usual": usual[name]}
            parts.append(tr("{column} {value} (usually {usual})", **values))
        else:
            parts.append(tr("{column} missing (usually {usual})", column=name, usual=usual[name]))
    return "; ".join(parts)


def methods_paragraph(run: Run) -> str:
    """With `preparation_list`, what a reader needs to repeat the run."""
    prepared, algorithm = run.prepared, run.settings.algorithm
    sentences = [_data_sentence(prepared)]
    if algorithm.supervised:
        sentences.append(
            tr("The classes are those of {column}.", column=prepared.preparation.target)
        )
    sentences.append(_method_sentence(run))
    if "seed" not in algorithm.parameters.specs():
        sentences.append(tr("It uses no random seed."))
    sentences += [
        run.result.stopped,
        tr("Source of the method: {source}.", source=algorithm.source.rstrip(".")),
        tr("Computed with clusterapp {version}.", version=VERSION),
    ]
    return " ".join(filter(None, sentences))


def _data_sentence(prepared: Prepared) -> str:
    source, columns = prepared.table.source, prepared.preparation.columns
    origin = source.path.name if source.path else tr("a table made in clusterapp")
    if source.sheet:
        origin = tr("{file}, sheet {sheet}", file=origin, sheet=source.sheet)
    return trn(
        "The data are {used:,} of the {n:,} row of {origin}, in {columns}: {names}.",
        "The data are {used:,} of the {n:,} rows of {origin}, in {columns}: {names}.",
        prepared.table.n_rows,
        used=len(prepared.rows),
        origin=origin,
        columns=trn("{n:,} column", "{n:,} columns", len(columns)),
        names=first_few(columns, _NAMED_COLUMNS),
    )


def _method_sentence(run: Run) -> str:
    method, distance = run.settings.algorithm.title, run.prepared.space.distance.words
    if parameters := parameter_text(run.settings):
        return tr(
            "The method was {method}, with {distance} and {parameters}.",
            method=method,
            distance=distance,
            parameters=parameters,
        )
    return tr("The method was {method}, with {distance}.", method=method, distance=distance)
