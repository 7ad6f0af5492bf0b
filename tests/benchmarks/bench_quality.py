"""How often the default answer is right: adjusted Rand against known groups and classes.

CLUSTERAPP_TABLES names another folder of tables that have a column `class`.
"""

import os
from pathlib import Path

import numpy as np
import polars as pl
from scipy.spatial import KDTree

import clusterapp
from clusterapp.tables.reading.frames import table_of
from tests.analysis.shapes import clouds, shapes

LABELLED = Path(__file__).resolve().parents[3] / "shared" / "data" / "labelled"
UNSEEN_SEEDS = range(1001, 1005)
REAL = ("clear", "weak")
SEEDS = range(3)
MASKED_SHARE = 0.15


def score(prepared, classes):
    """Rows that are left out count as one group."""
    labels, scores = np.full(len(classes), classes.max() + 1), []
    for seed in SEEDS:
        labels[prepared.rows] = clusterapp.cluster(prepared, k=classes.max() + 1, seed=seed).labels
        scores.append(clusterapp.adjusted_rand(labels, classes))
    return np.mean(scores)


def kept_through_gaps(prepared, k):
    """Of the rows that lose some cells, the share that keeps its cluster, by each rule."""
    random, table = np.random.default_rng(0), prepared.table
    lost = random.random((table.n_rows, len(prepared.space.columns))) < MASKED_SHARE
    holed = {
        name: table.cells[name].clone().scatter(np.flatnonzero(rows), None)
        for name, rows in zip(prepared.space.columns, lost.T, strict=True)
    }
    whole, shares = clusterapp.cluster(prepared, k=k), []
    truth = whole.predict(table)
    for rule in ("fill", "median"):
        options = prepared.preparation.settled | {"missing": rule}
        filled = clusterapp.prepare(table_of(holed), **options)
        values = {name: filled.original(name) for name in filled.space.columns}
        again = whole.model.assign(prepared.space.embed(list(values.values())))
        counted = lost[filled.rows].any(axis=1) & (lost[filled.rows].mean(axis=1) <= 1 / 3)
        shares.append((again == truth[filled.rows])[counted].mean())
    return shares


def auto_score(points, truths):
    """Against the best of several labellings, without the rows that it calls noise."""
    result = clusterapp.cluster(points, "auto")
    return max(clusterapp.adjusted_rand(result.labels[t >= 0], t[t >= 0]) for t in truths)


def public_shapes():
    for path in sorted((LABELLED.parent / "shapes").glob("*.csv.gz")):
        table = pl.read_csv(path, infer_schema_length=None)
        yield table.select("^x.*$").to_numpy(), table.select("^label.*$").to_numpy().T - 1


def say(title, value, target, form=".3f", most=False):
    short = ", SHORT" * bool(value > target if most else value < target)
    print(
        f"{title}: {value:{form}} ({'limit' if most else 'target'} {target:{form}}{short})",
        flush=True,
    )


def with_nothing_given():
    if public := list(public_shapes()):
        say(
            f"auto on {len(public)} public sets of shapes",
            np.mean([auto_score(*p) for p in public]),
            0.8,
        )
    made = [each for seed in UNSEEN_SEEDS for each in shapes(seed)]
    say(
        f"auto on {len(made)} generated sets",
        np.mean([auto_score(p, [t]) for _, p, t in made]),
        0.9,
    )
    plain = [(p, t) for _, p, t in made] + [
        (p, t) for p, ts in public for t in ts if is_plain(p, t)
    ]
    missed = np.mean([clusterapp.verdict(p, t).level not in REAL for p, t in plain])
    say(f"of {len(plain)} plainly separated groupings, not called real", missed, 0.05, ".1%", True)
    noises = [points for seed in UNSEEN_SEEDS for _, points in clouds(seed)]
    fooled = np.mean(
        [clusterapp.verdict(p, clusterapp.cluster(p, "auto")).level in REAL for p in noises]
    )
    say(f"of {len(noises)} clouds of noise, called real under auto", fooled, 0.05, ".1%", True)


def is_plain(points, truth):
    """Nearly every row's five nearest neighbours are of its own group."""
    points, truth = points[truth >= 0], truth[truth >= 0]
    return (truth[KDTree(points).query(points, 6)[1]] == truth[:, None]).all(axis=1).mean() >= 0.98


def main():
    with_nothing_given()
    folder = Path(os.environ.get("CLUSTERAPP_TABLES") or LABELLED)
    if not folder.is_dir():
        print(f"Skipped: there is no {folder}.")
        return
    scores, unaided, kept = [], [], []
    print(
        f"{'table':16}{'rows':>7}{'left out':>10}{'columns':>9}{'logged':>8}  {'scale':8}"
        "with k  auto"
    )
    for path in sorted(folder.iterdir()):
        table = clusterapp.read_table(path)
        classes = np.unique(table.cells["class"].to_numpy(), return_inverse=True)[1]
        prepared = clusterapp.prepare(table)
        chosen = prepared.preparation
        scores.append(score(prepared, classes))
        labels = np.full(len(classes), -1)
        labels[prepared.rows] = clusterapp.cluster(prepared, "auto").labels
        unaided.append(clusterapp.adjusted_rand(labels, classes))
        if len(chosen.columns) >= 3 and not prepared.space.categories:
            kept.append(kept_through_gaps(prepared, classes.max() + 1))
        print(
            f"{path.name.split('.')[0]:16}{table.n_rows:7,}{prepared.n_incomplete:10,}"
            f"{len(chosen.columns):9}{len(chosen.log):8}  {chosen.scale:8}"
            f"{scores[-1]:z6.2f}{unaided[-1]:z6.2f}",
            flush=True,
        )
    say("k-means with k given", np.mean(scores), 0.42)
    say("auto", np.mean(unaided), 0.36)
    filled, median = np.mean(kept, axis=0)
    print(
        f"with {MASKED_SHARE:.0%} of the cells of {len(kept)} tables of numbers removed, rows stay"
        f" in their cluster: {filled:.1%} filled from similar rows, {median:.1%} with the median"
    )
