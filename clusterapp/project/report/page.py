"""A run as one self-contained HTML page."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

import numpy as np

from clusterapp import activity
from clusterapp.analysis.anomalies import FENCE, anomalies
from clusterapp.analysis.profiles import Profiles, makeup
from clusterapp.errors import InputError
from clusterapp.project.analyses import CLASSIFICATION, PROFILES, SCORES, STABILITY, VERDICT
from clusterapp.project.export.tables import protect
from clusterapp.project.report import figures
from clusterapp.project.runs import Run
from clusterapp.project.summary import (
    anomaly_reason,
    cluster_color,
    cluster_name,
    column_codes,
    methods_paragraph,
)
from clusterapp.tables.categories import category_columns
from clusterapp.tables.changes import Changes
from clusterapp.tables.writing.atomic import atomic_write
from clusterapp.wording import count, number

_MOST_CLUSTERS = 30
_MOST_COLUMNS = 40
_MOST_TEXT_COLUMNS = 4
_MOST_ANOMALIES = 15


class _Cell(str):
    """A table cell's content that is already HTML. A plain string is escaped."""

    attributes: str

    def __new__(cls, html: str, attributes: str = "") -> "_Cell":
        cell = super().__new__(cls, html)
        cell.attributes = attributes
        return cell


def write_report(
    run: Run, path: Path | str, *, anomaly_fence: float | None = FENCE, force: bool = False
) -> None:
    protect(path, run.prepared.table.source.path, force=force)
    page = report_html(run, anomaly_fence)
    with atomic_write(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def report_html(run: Run, anomaly_fence: float | None = FENCE) -> str:
    """With no fence, anomalies are left out."""
    result, source = run.result, run.prepared.table.source
    supervised = CLASSIFICATION.applies_to(run)
    shown = sorted(np.argsort(-result.sizes, kind="stable")[:_MOST_CLUSTERS].tolist())
    found = result.model.count(result.n_clusters)
    title = f"{found} in {source.path.name if source.path else count(len(result.labels), 'row')}"
    columns = count(run.prepared.points.shape[1], "column")

    edits = [changes.sentence] if (changes := Changes.of(run.prepared.table)) else []

    activity.report(0.0, "Drawing the report's figures")
    body = [
        f"<h1>{escape(title)}</h1>",
        _paragraph(
            f"{run.settings.algorithm.title} · {count(len(result.labels), 'row')} · {columns}",
            "quiet",
        ),
        _paragraph(
            result.stopped if supervised else VERDICT.of(run).text,
            "verdict",
        ),
        *(_paragraph(note, "note") for note in (*edits, *result.notes)),
        f'<div class="row">{"".join(figures.scatter_figures(run))}</div>',
        figures.key(run),
    ]
    activity.report(0.3, "Describing the clusters")
    if shown:
        profiles = PROFILES.of(run)
        body += ["<h2>Classes</h2>" if supervised else "<h2>Clusters</h2>"]
        body += [_clusters(run, profiles, shown), _profiles(run, profiles, shown)]
        body += _makeups(run, shown)
        body += _accuracy(run, shown) if supervised else _quality(run, shown)
        body += [] if anomaly_fence is None else _anomalies(run, anomaly_fence)
    body += ["<h2>Methods</h2>", _paragraph(methods_paragraph(run))]
    style = files("clusterapp.resources").joinpath("report.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>\n{style}</style></head>\n<body>\n"
        + "\n".join(body)
        + "\n</body></html>\n"
    )


def _paragraph(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{escape(text)}</p>' if kind else f"<p>{escape(text)}</p>"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str], tag: str) -> str:
        made = (cell if isinstance(cell, _Cell) else _Cell(escape(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag} {c.attributes}>{c}</{tag}>' for c in made)}</tr>\n"

    lines = line(header, "th") + "".join(line(row, "td") for row in rows)
    return f'<div class="table"><table>{lines}</table></div>'


def _words(text: str) -> _Cell:
    return _Cell(escape(text), 'class="words"')


def _badge(run: Run, cluster: int) -> _Cell:
    swatch = f'<i style="background:{escape(cluster_color(run, cluster))}"></i>'
    return _Cell(swatch + escape(cluster_name(run, cluster)), 'class="name"')


def _shaded(html: str, strength: float) -> _Cell:
    color = "213,94,0" if strength > 0 else "0,114,178"
    return _Cell(html, f'style="background:rgba({color},{0.55 * min(abs(strength), 1):.2f})"')


def _figure(value: float, form: str = "z.2f") -> str:
    return format(value, form) if np.isfinite(value) else "–"


def _clusters(run: Run, profiles: Profiles, shown: list[int]) -> str:
    sizes, total = run.result.sizes, len(run.result.labels)
    rows = (
        [_badge(run, c), f"{sizes[c]:,}", f"{sizes[c] / total:.1%}", _words(profiles.sentence(c))]
        for c in shown
    )
    remarks = []
    if len(shown) < len(sizes):
        remarks.append(f"The tables show the {len(shown)} largest of {len(sizes):,}.")
    if loose := total - int(sizes.sum()):
        remarks.append(f"In no cluster, and grey in the figures: {count(loose, 'row')}.")
    table = _table(["", "Rows", "Share", _words("What sets it apart")], rows)
    return table + "".join(_paragraph(remark, "quiet") for remark in remarks)


def _profiles(run: Run, profiles: Profiles, shown: list[int]) -> str:
    explained = profiles.explained
    columns = np.argsort(-explained.round(2), kind="stable")[:_MOST_COLUMNS]

    def spread(mean: float, deviation: float, column: int) -> str:
        """To about a hundredth of the column's own spread."""
        places = 1 - int(np.floor(np.log10(profiles.overall_spread[column] / 2 or 1)))
        form = f"z,.{max(places, 0)}f" if -12 < places < 9 else "z.5g"
        return f"{mean:{form}} <small>±&nbsp;{deviation:{form}}</small>"

    rows = (
        [
            profiles.columns[j],
            *(
                _shaded(
                    spread(profiles.means[c, j], profiles.spreads[c, j], j),
                    profiles.deviations[c, j] / 2,
                )
                for c in shown
            ),
            _Cell(spread(profiles.overall_mean[j], profiles.overall_spread[j], j)),
            f"{explained[j]:.0%}",
        ]
        for j in columns
    )
    cut = f" The first {len(columns)} are shown." if len(columns) < len(explained) else ""
    return (
        "<h2>Profiles</h2>"
        + _table(["", *(_badge(run, c) for c in shown), "All", "Between"], rows)
        + _paragraph(
            "Mean ± standard deviation in the original units: orange is above the overall mean and"
            " blue below it. Columns are in order of Between, the share of their variance that"
            f" lies between the groups.{cut}",
            "quiet",
        )
    )


def _makeups(run: Run, shown: list[int]) -> list[str]:
    """Only columns of a few categories: names and addresses stay out of a page that gets shared."""
    prepared, table = run.prepared, run.prepared.table
    texts = (
        c.name for c in table.columns if c.kind == "text" and c.name != prepared.preparation.target
    )
    names = list(category_columns(table, texts))[:_MOST_TEXT_COLUMNS]
    if not names:
        return []
    shares = [makeup(run.result.labels, *column_codes(prepared, name), top=3) for name in names]
    rows = (
        [
            _badge(run, c),
            *(_words(", ".join(f"{s.name[:40]} {s.share:.0%}" for s in of[c])) for of in shares),
        ]
        for c in shown
    )
    return ["<h2>Make-up</h2>", _table(["", *map(_words, names)], rows)]


def _quality(run: Run, shown: list[int]) -> list[str]:
    activity.report(0.5, "Scoring the clusters")
    found = SCORES.of(run)
    summary = found.silhouette
    scores = [
        ("Silhouette", _figure(summary.mean), "up to 1; higher is better"),
        ("Calinski–Harabasz", _figure(found.calinski_harabasz, ",.1f"), "higher is better"),
        ("Davies–Bouldin", _figure(found.davies_bouldin), "lower is better"),
    ]
    if run.result.sse is not None:
        scores.append(("J", number(run.result.sse), "sum of squares"))
    try:
        stable = STABILITY.of(run)
        remark = stable.text
        overlaps = [f"{_figure(stable.jaccard[c])} {stable.word(c)}" for c in shown]
    except InputError as error:
        remark, overlaps = str(error), ["–"] * len(shown)
    each = (
        [_badge(run, c), _figure(summary.cluster_means[c]), _words(overlap)]
        for c, overlap in zip(shown, overlaps, strict=True)
    )
    tables = _table(["Score", "", ""], ((n, v, _words(hint)) for n, v, hint in scores))
    tables += _table(["", "Silhouette", _words("Stability")], each) + _paragraph(remark, "quiet")
    figure = figures.silhouette_figure(run, summary, shown) if len(summary.rows) else ""
    return ["<h2>Quality</h2>", f'<div class="row">{figure}<div>{tables}</div></div>']


def _accuracy(run: Run, shown: list[int]) -> list[str]:
    knn = CLASSIFICATION.of(run)
    if np.isnan(knn.accuracy):
        return []
    confusion = knn.confusion
    shares = confusion / confusion.sum(axis=1, keepdims=True)
    rows = (
        [
            _badge(run, known),
            *(
                _shaded(f"{confusion[known, c]:,}", shares[known, c] * (-1 if c == known else 2))
                for c in shown
            ),
        ]
        for known in shown
    )
    table = _table(["Known \\ voted", *(_badge(run, c) for c in shown)], rows)
    figure = figures.accuracy_figure(knn.ks, knn.accuracies, knn.k)
    remark = _paragraph("Each row of known class was classified without itself.", "quiet")
    return ["<h2>Accuracy</h2>", f'<div class="row">{figure}<div>{table}{remark}</div></div>']


def _anomalies(run: Run, fence: float) -> list[str]:
    found = anomalies(run.prepared.points, run.result, fence)
    rows = [
        [
            f"{run.prepared.rows[point] + 1:,}",
            _figure(found.scores[point], ",.2f"),
            _badge(run, int(found.nearest[point])),
            _words(anomaly_reason(run, found, point)),
        ]
        for point in found.ranked[:_MOST_ANOMALIES]
    ]
    cut = f" The {len(rows)} highest scores follow." if len(rows) < len(found.ranked) else ""
    header = ["Row", "Score", _words("Nearest"), _words("Where it is unusual")]
    return [
        "<h2>Anomalies</h2>",
        _paragraph(found.summary + cut),
        _table(header, rows) * bool(rows),
    ]
