import numpy as np
import pytest

from clusterapp.project.runs import Settings, execute
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.prepared import prepare
from clusterapp.tables.reading.opening import read_table


@pytest.fixture
def customers(tmp_path):
    """Three groups of 20. Row 4 lacks its income, and every tenth row its kind."""
    random = np.random.default_rng(0)
    lines = ["code,age,income,kind"]
    for row in range(60):
        age, income = [(25, 20_000), (45, 90_000), (70, 30_000)][row % 3]
        income = "NA" if row == 3 else round(random.normal(income, 2000))
        kind = "" if row % 10 == 9 else ["young", "rich", "retired"][row % 3]
        lines.append(f"{row + 1:03},{random.normal(age, 2):.1f},{income},{kind}")
    path = tmp_path / "customers.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture
def run_on():
    def run(source, algorithm="kmeans", values=None, **choices):
        table = source if hasattr(source, "cells") else read_table(source)
        values = {"k": 3} if values is None and algorithm == "kmeans" else values or {}
        prepared = prepare(table, choose_preparation(table, **choices))
        return execute(prepared, Settings.of(algorithm, values))

    return run
