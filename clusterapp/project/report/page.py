"""A run as one self-contained HTML page: the values for resources/report.html.jinja."""

import math
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from clusterapp import activity
from clusterapp.analysis.anomalies import FENCE
from clusterapp.analysis.makeup import makeup
from clusterapp.errors import InputError
from clusterapp.messages import catalogue, tr, trn
from clusterapp.project.analyses import (
    CLASSIFICATION,
    PROFILES,
    SCORE_READINGS,
    SCORES,
    STABILITY,
    VERDICT,
    anomalies_of,
)
from clusterapp.project.export.tables import protect
from clusterapp.project.report import figures
from clusterapp.project.runs import Run
from clusterapp.project.summary import (
    anomaly_reason,
    cluster_color,
    cluster_name,
    column_codes,
    methods_paragraph,
    preparation_list,
)
from clusterapp.tables.categories import category_columns
from clusterapp.tables.changes import Changes
from clusterapp.tables.roles import Role
from clusterapp.tables.writing.atomic import atomic_write
from clusterapp.wording import number

if TYPE_CHECKING:
    from jinja2 import Template

_MOST_CLUSTERS = 30
_MOST_COLUMNS = 40
_MOST_TEXT_COLUMNS = 4
_MOST_ANOMALIES = 15


def write_report(
    run: Run, path: Path | str, *, anomaly_fence: float | None = FENCE, force: bool = False
) -> None:
    protect(path, run.prepared.table.source.path, force=force)
    page = report_html(run, anomaly_fence)
    with atomic_write(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def report_html(run: Run, anomaly_fence: float | None = FENCE) -> str:
    """With no fence, anomalies are left out."""
    result, table = run.result, run.prepared.table
    classified = CLASSIFICATION.applies_to(run)
    clusters = sorted(np.argsort(-result.sizes, kind="stable")[:_MOST_CLUSTERS].tolist())
    edits = [changes.sentence] if (changes := Changes.of(table)) else []

    activity.report(0.0, tr("Drawing the report's figures"))
    values: dict[str, Any] = {
        "file_name": table.source.path and table.source.path.name,
        "algorithm": run.settings.algorithm.title,
        "cluster_count": result.model.count(result.n_clusters),
        "has_classes": bool(result.model.names),
        "n_rows": len(result.labels),
        "n_columns": len(run.prepared.space.columns),
        "n_unclustered": len(result.labels) - int(result.sizes.sum()),
        "clusters": clusters,
        "sizes": result.sizes,
        "name_of": partial(cluster_name, run),
        "color_of": partial(cluster_color, run),
        "verdict": result.stopped if classified else VERDICT.of(run).text,
        "notes": [*edits, *result.notes],
        "scatters": figures.scatter_figures(run),
        "numbered": figures.numbered_clusters(result.n_clusters),
        "preparation": [decision.text for decision in preparation_list(run.prepared)],
        "methods": methods_paragraph(run),
    }
    values |= dict.fromkeys(("profiles", "makeups", "accuracy", "quality", "anomalies"))
    activity.report(0.3, tr("Describing the clusters"))
    if clusters:
        values["profiles"] = profiles = PROFILES.of(run)
        values["profile_columns"] = profiles.most_telling[:_MOST_COLUMNS]
        values["makeups"] = _makeups(run)
        if classified:
            values["accuracy"] = _accuracy(run)
        else:
            values["quality"] = _quality(run, clusters)
        if anomaly_fence is not None:
            values["anomalies"] = _anomalies(run, anomaly_fence)
    return _template().render(values)


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined  # Slow to load, and only a report needs it.

    resources = files("clusterapp.resources")
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(formatted=_formatted, number=number)
    environment.globals.update(
        tr=tr,
        trn=trn,
        language=catalogue().info().get("language", "en").replace("_", "-"),
        style=Markup((resources / "report.css").read_text("utf-8")),
        score_readings=SCORE_READINGS,
    )
    return environment.from_string((resources / "report.html.jinja").read_text("utf-8"))


def _formatted(value: float, form: str) -> str:
    return format(value, form) if math.isfinite(value) else "–"


def _makeups(run: Run) -> dict[str, Any]:
    """Only columns of a few categories: names and addresses stay out of a page that gets shared."""
    prepared, table = run.prepared, run.prepared.table
    texts = (
        c.name
        for c in table.columns
        if c.name not in (*prepared.space.columns, prepared.preparation.target)
        and (c.kind == "text" or prepared.preparation.role(c) is Role.CATEGORY)
    )
    names = list(category_columns(table, texts))[:_MOST_TEXT_COLUMNS]
    return {name: makeup(run.result.labels, *column_codes(prepared, name), top=3) for name in names}


def _quality(run: Run, clusters: list[int]) -> dict[str, Any]:
    activity.report(0.5, tr("Scoring the clusters"))
    scores = SCORES.of(run)
    try:
        stability = STABILITY.of(run)
        remark = stability.text
    except InputError as error:
        stability, remark = None, str(error)
    silhouette = scores.silhouette
    figure = figures.silhouette_figure(run, silhouette, clusters) if len(silhouette.rows) else None
    return {
        "scores": scores,
        "sse": run.result.sse,
        "stability": stability,
        "remark": remark,
        "figure": figure,
    }


def _accuracy(run: Run) -> dict[str, Any] | None:
    knn = CLASSIFICATION.of(run)
    if np.isnan(knn.accuracy):
        return None
    confusion = knn.confusion
    return {
        "confusion": confusion,
        "shares": confusion / confusion.sum(axis=1, keepdims=True),
        "figure": figures.accuracy_figure(knn.ks, knn.accuracies, knn.k),
    }


def _anomalies(run: Run, fence: float) -> dict[str, Any]:
    found = anomalies_of(run, fence)
    listed = [
        {
            "row": run.prepared.rows[point] + 1,
            "score": found.scores[point],
            "nearest": int(found.nearest[point]),
            "reason": anomaly_reason(run, found, point),
        }
        for point in found.ranked[:_MOST_ANOMALIES]
    ]
    return {"summary": found.summary, "total": len(found.ranked), "listed": listed}
