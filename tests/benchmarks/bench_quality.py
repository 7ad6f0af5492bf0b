"""How often the default answer is right: adjusted Rand against known classes, with only k given.

CLUSTERAPP_TABLES names another folder of tables that have a column `class`.
"""

import os
from pathlib import Path

import numpy as np

import clusterapp
from clusterapp.tables.reading.frames import table_of

LABELLED = Path(__file__).resolve().parents[3] / "shared" / "data" / "labelled"
TARGET = 0.42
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


def main():
    folder = Path(os.environ.get("CLUSTERAPP_TABLES") or LABELLED)
    if not folder.is_dir():
        print(f"Skipped: there is no {folder}.")
        return
    scores, kept = [], []
    print(f"{'table':16}{'rows':>7}{'left out':>10}{'columns':>9}{'logged':>8}  {'scale':8}score")
    for path in sorted(folder.iterdir()):
        table = clusterapp.read_table(path)
        classes = np.unique(table.cells["class"].to_numpy(), return_inverse=True)[1]
        prepared = clusterapp.prepare(table)
        chosen = prepared.preparation
        scores.append(score(prepared, classes))
        if len(chosen.columns) >= 3 and not prepared.space.categories:
            kept.append(kept_through_gaps(prepared, classes.max() + 1))
        print(
            f"{path.name.split('.')[0]:16}{table.n_rows:7,}{prepared.n_incomplete:10,}"
            f"{len(chosen.columns):9}{len(chosen.log):8}  {chosen.scale:8}{scores[-1]:z5.2f}",
            flush=True,
        )
    mean = float(np.mean(scores))
    print(
        f"mean {mean:.3f}"
        + f" (target {TARGET}{', SHORT' * (mean < TARGET)})" * (folder == LABELLED)
    )
    filled, median = np.mean(kept, axis=0)
    print(
        f"with {MASKED_SHARE:.0%} of the cells of {len(kept)} tables of numbers removed, rows stay"
        f" in their cluster: {filled:.1%} filled from similar rows, {median:.1%} with the median"
    )
