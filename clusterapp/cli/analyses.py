"""The analyses that flags add to a run, each as JSON values and as text."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from clusterapp.analysis.compare import OTHERS, agreement
from clusterapp.cli.terminal import figure
from clusterapp.messages import shown, term, tr
from clusterapp.project.analyses import (
    PROFILES,
    SCORE_READINGS,
    SCORES,
    STABILITY,
    VERDICT,
    anomalies_of,
)
from clusterapp.project.runs import Run
from clusterapp.project.summary import anomaly_reason, cluster_name, column_codes, unusual_columns

_LISTED_ANOMALIES, _ANOMALIES_IN_JSON = 20, 1000


@dataclass(frozen=True)
class Section:
    """One analysis in the output: `values` for JSON, or else `text` and a table."""

    values: Any
    text: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    text_columns: tuple[int, ...] = (0,)


def asked_for(run: Run, options: Namespace) -> dict[str, Section]:
    asked = (name for name in _SECTIONS if getattr(options, name, None))
    return {name: _SECTIONS[name](run, options) for name in asked}


def _scores(run: Run, options: Namespace) -> Section:
    found = SCORES.of(run)
    silhouette = found.silhouette
    # A terminal may have no en dash.
    parts = [
        f"{each.title.replace('–', '-')} {figure(each.value(found), each.terminal_form)}"
        for each in SCORE_READINGS
    ]
    parts[0] += f" ({silhouette.basis})"
    values = {each.key: each.value(found) for each in SCORE_READINGS} | {
        "silhouette_sampled": silhouette.sampled,
        "silhouette_by_cluster": silhouette.cluster_means.tolist(),
    }
    return Section(values, ", ".join(parts) + ".")


def _verdict(run: Run, options: Namespace) -> Section:
    found = VERDICT.of(run)
    return Section({"level": found.level, "text": found.text}, found.text)


def _stability(run: Run, options: Namespace) -> Section:
    found = STABILITY.of(run)
    rows = [[str(c + 1), figure(value), found.word(c)] for c, value in enumerate(found.jaccard)]
    values = {"jaccard": found.jaccard.tolist(), "resamples": found.resamples, "rows": found.rows}
    return Section(values, found.text, [tr("cluster"), tr("overlap"), ""], rows, (0, 2))


def _profiles(run: Run, options: Namespace) -> Section:
    found = PROFILES.of(run)
    sentences = [found.sentence(cluster) for cluster in range(run.result.n_clusters)]
    values = {
        "sentences": sentences,
        "spreads": found.spreads.tolist(),
        "between": found.between.tolist(),
        "within": found.within.tolist(),
    }
    rows = [[cluster_name(run, cluster), text] for cluster, text in enumerate(sentences)]
    return Section(values, tr("Profiles:"), ["", tr("what sets it apart")], rows, (0, 1))


def _compare(run: Run, options: Namespace) -> Section:
    codes, names = column_codes(run.prepared, options.compare)
    found = agreement(run.result.labels, codes)
    special, table = {-1: term("none"), OTHERS: term("others")}, found.table
    classes = [special.get(code) or names[code] for code in table.column_labels.tolist()]
    clusters = [special.get(label) or str(label + 1) for label in table.row_labels.tolist()]
    counts = table.counts.tolist()
    return Section(
        {
            "column": options.compare,
            "adjusted_rand": found.adjusted_rand,
            "clusters": clusters,
            "classes": classes,
            "counts": counts,
        },
        tr(
            "Agreement with {column}: adjusted Rand {rand}.",
            column=options.compare,
            rand=figure(found.adjusted_rand),
        ),
        [tr("cluster"), *map(shown, classes)],
        [
            [shown(name), *(f"{n:,}" for n in row)]
            for name, row in zip(clusters, counts, strict=True)
        ],
    )


def _anomalies(run: Run, options: Namespace) -> Section:
    found = anomalies_of(run, options.fence)
    ranked: list[dict[str, Any]] = [
        {
            "row": int(run.prepared.rows[point]) + 1,
            "score": float(found.scores[point]),
            "columns": unusual_columns(run, found, point),
            "reason": anomaly_reason(run, found, point),
        }
        for point in found.ranked[:_ANOMALIES_IN_JSON]
    ]
    return Section(
        {"fence": found.fence, "count": len(found.ranked), "text": found.summary, "ranked": ranked},
        found.summary,
        [tr("row"), tr("score"), tr("where it is unusual")],
        [[str(a["row"]), f"{a['score']:.2f}", a["reason"]] for a in ranked[:_LISTED_ANOMALIES]],
        (2,),
    )


_SECTIONS: dict[str, Callable[[Run, Namespace], Section]] = {
    "scores": _scores,
    "verdict": _verdict,
    "stability": _stability,
    "profiles": _profiles,
    "compare": _compare,
    "anomalies": _anomalies,
}
