"""The analyses that flags add to a run, each as JSON values and as text."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from clusterapp.analysis.anomalies import anomalies
from clusterapp.analysis.compare import OTHERS, agreement
from clusterapp.cli.terminal import figure
from clusterapp.project.analyses import PROFILES, SCORES, STABILITY, VERDICT
from clusterapp.project.runs import Run
from clusterapp.project.summary import anomaly_reason, cluster_name, column_codes

_LISTED_ANOMALIES, _ANOMALIES_IN_JSON = 20, 1000


@dataclass(frozen=True)
class Finding:
    values: Any
    text: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    words: tuple[int, ...] = (0,)


def asked_for(run: Run, options: Namespace) -> dict[str, Finding]:
    asked = (name for name in _FINDINGS if getattr(options, name, None))
    return {name: _FINDINGS[name](run, options) for name in asked}


def _scores(run: Run, options: Namespace) -> Finding:
    found = SCORES.of(run)
    summary, harabasz, bouldin = found.silhouette, found.calinski_harabasz, found.davies_bouldin
    return Finding(
        {
            "silhouette": summary.mean,
            "silhouette_sampled": summary.sampled,
            "silhouette_by_cluster": summary.cluster_means.tolist(),
            "calinski_harabasz": harabasz,
            "davies_bouldin": bouldin,
        },
        f"Silhouette {figure(summary.mean)} ({summary.basis}),"
        f" Calinski-Harabasz {figure(harabasz, '.1f')}, Davies-Bouldin {figure(bouldin)}.",
    )


def _verdict(run: Run, options: Namespace) -> Finding:
    found = VERDICT.of(run)
    return Finding({"level": found.level, "text": found.text}, found.text)


def _stability(run: Run, options: Namespace) -> Finding:
    found = STABILITY.of(run)
    rows = [[str(c + 1), figure(value), found.word(c)] for c, value in enumerate(found.jaccard)]
    values = {"jaccard": found.jaccard.tolist(), "resamples": found.resamples, "rows": found.rows}
    return Finding(values, found.text, ["cluster", "overlap", ""], rows, (0, 2))


def _profiles(run: Run, options: Namespace) -> Finding:
    found = PROFILES.of(run)
    sentences = [found.sentence(cluster) for cluster in range(run.result.n_clusters)]
    values = {
        "sentences": sentences,
        "spreads": found.spreads.tolist(),
        "between": found.between.tolist(),
        "within": found.within.tolist(),
    }
    rows = [[cluster_name(run, cluster), text] for cluster, text in enumerate(sentences)]
    return Finding(values, "Profiles:", ["", "what sets it apart"], rows, (0, 1))


def _compare(run: Run, options: Namespace) -> Finding:
    codes, names = column_codes(run.prepared, options.compare)
    found = agreement(run.result.labels, codes)
    special, table = {-1: "none", OTHERS: "others"}, found.table
    classes = [special.get(code) or names[code] for code in table.column_labels.tolist()]
    clusters = [special.get(label) or str(label + 1) for label in table.row_labels.tolist()]
    counts = table.counts.tolist()
    return Finding(
        {
            "column": options.compare,
            "adjusted_rand": found.adjusted_rand,
            "clusters": clusters,
            "classes": classes,
            "counts": counts,
        },
        f"Agreement with {options.compare}: adjusted Rand {figure(found.adjusted_rand)}.",
        ["cluster", *classes],
        [[name, *(f"{n:,}" for n in row)] for name, row in zip(clusters, counts, strict=True)],
    )


def _anomalies(run: Run, options: Namespace) -> Finding:
    found = anomalies(run.prepared.points, run.result, options.fence)
    names = run.prepared.space.coordinates
    ranked: list[dict[str, Any]] = [
        {
            "row": int(run.prepared.rows[point]) + 1,
            "score": float(found.scores[point]),
            "columns": [names[column] for column, _ in found.responsible(point)],
            "reason": anomaly_reason(run, found, point),
        }
        for point in found.ranked[:_ANOMALIES_IN_JSON]
    ]
    return Finding(
        {"fence": found.fence, "count": len(found.ranked), "text": found.summary, "ranked": ranked},
        found.summary,
        ["row", "score", "where it is unusual"],
        [[str(a["row"]), f"{a['score']:.2f}", a["reason"]] for a in ranked[:_LISTED_ANOMALIES]],
        (2,),
    )


_FINDINGS: dict[str, Callable[[Run, Namespace], Finding]] = {
    "scores": _scores,
    "verdict": _verdict,
    "stability": _stability,
    "profiles": _profiles,
    "compare": _compare,
    "anomalies": _anomalies,
}
