"""Opening, editing and exporting a million rows of eight six-decimal numbers."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import clusterapp
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.edits import SetNumbers
from clusterapp.tables.meaning.ticking import judged
from clusterapp.tables.preparation import Preparation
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
        for name, columns in kinds_of_table(len(values)).items():
            pl.DataFrame(columns, nan_to_null=True).write_csv(source, float_precision=6)
            time_preparation(name, source)


def kinds_of_table(rows):
    random = np.random.default_rng(1)
    groups = random.integers(0, 5, rows)

    def numbers(count=8):
        return {f"m{n}x": random.normal(n * groups, 1 + n) for n in range(count)}

    def words(levels):
        chosen = np.where(random.random(rows) < 0.7, groups, random.integers(0, levels, rows))
        return np.array([f"level {n}" for n in range(levels)])[chosen % levels]

    def lose(values, gap):
        return np.where(random.random(rows) < 0.03, gap, values)

    return {
        "numbers": numbers(),
        "names, words and numbers": {
            "name": np.char.add("n", np.arange(rows).astype(str)),
            "town": words(12),
            "sex": words(2),
            **numbers(5),
        },
        "skewed amounts with zeros": {
            n: lose(random.lognormal(4, 1.2, rows), 0) for n in "abcdefgh"
        },
        "3% gaps and codes": {
            n: lose(v, 9999 if n < "m4" else np.nan) for n, v in numbers().items()
        },
        "six categories": {f"c{n}": words(2 + n % 4) for n in range(6)} | numbers(2),
    }


def time_preparation(name, path):
    """Against opening as it would be with no roles: reading, and z-scores of the complete rows."""
    table = read_table(path)
    numbers = [column.name for column in table.columns if column.kind == "number"]
    plain = Preparation(tuple(numbers), "zscore")
    judging = median_seconds(lambda: judged(table))
    bare = median_seconds(lambda: prepare(read_table(path), plain)) - judging
    whole = median_seconds(lambda: clusterapp.prepare(read_table(path)))
    added = whole / bare - 1
    print(
        f"open and prepare 1M×8, {name}: {whole * 1e3:,.0f} ms;"
        f" roles and preparation add {added:z.0%} (limit 50%{', OVER' * (added > 0.5)})"
    )


def drag_seconds(table):
    preparation = choose_preparation(table, scale="zscore")
    edit = SetNumbers([7], {"a": [1.5], "b": [2.5]})
    table, _ = edit.apply(table)
    return median_seconds(lambda: prepare(edit.apply(table)[0], preparation))


if __name__ == "__main__":
    main()
