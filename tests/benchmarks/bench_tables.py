"""Opening, editing and exporting a million rows of eight six-decimal numbers."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.edits import SetNumbers
from clusterapp.tables.prepared import prepare
from clusterapp.tables.reading.opening import ReadOptions, read_table
from clusterapp.tables.writing.formats import write_table
from tests.benchmarks.harness import compare, median_seconds


def main():
    values = np.random.default_rng(0).normal(50, 20, (1_000_000, 8)).round(6)
    frame = pl.DataFrame(values, schema=list("abcdefgh"))
    with tempfile.TemporaryDirectory() as folder:
        source, ours, theirs = (Path(folder) / f"{name}.csv" for name in ("in", "ours", "theirs"))
        frame.write_csv(source, float_precision=6)
        compare(
            "open 1M×8 CSV",
            lambda: read_table(source),
            {"polars.read_csv": lambda: pl.read_csv(source)},
            target=1 / 3,
            agree=lambda table, peer: np.array_equal(table.numbers("h"), peer["h"]),
            rounds=5,
        )
        table, peer = read_table(source), pd.DataFrame(values, columns=frame.columns)
        compare(
            "export 1M×8 to CSV",
            lambda: write_table(ours, table),
            {"pandas to_csv": lambda: peer.to_csv(theirs, index=False)},
            target=10,
            agree=lambda *_: pl.read_csv(ours).equals(pl.read_csv(theirs)),
            rounds=1,
        )
        for dragged in (read_table(source, ReadOptions(max_rows=5_000)), table):
            print(f"drag a point among {dragged.n_rows:,}×8: {drag_seconds(dragged) * 1e3:.1f} ms")


def drag_seconds(table):
    preparation = choose_preparation(table, scale="zscore")
    edit = SetNumbers([7], {"a": [1.5], "b": [2.5]})
    table, _ = edit.apply(table)
    return median_seconds(lambda: prepare(edit.apply(table)[0], preparation))


if __name__ == "__main__":
    main()
