"""A saved file holds nothing that the user removed."""

import json
import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import clusterapp
from clusterapp import algorithms
from clusterapp.cli import main
from clusterapp.errors import InputError
from clusterapp.project.apply import apply_to_file
from clusterapp.project.export.tables import run_as_text
from clusterapp.project.project import Project
from clusterapp.project.report.page import report_html
from clusterapp.project.runs import Settings, execute
from clusterapp.project.storage.files import open_project, save_project
from clusterapp.project.summary import cluster_names, table_labels
from clusterapp.tables.edits import Batch, DeleteRows, InsertRows, MoveRows, SetNumbers, SetTexts
from clusterapp.tables.reading.opening import read_table
from tests.project.saved import all_text

SECRETS = ("Zebulon", "7654321", "hush", "31.4159")


@pytest.fixture
def table(customers):
    """Row 1 has a telling age, row 61 is a far outlier, and row 62 has a stray word."""
    header, _, *rows = customers.read_text().splitlines()
    rows = ["001,31.4159,20000,young", *rows, "061,50,7654321,Zebulon", "062,40,hush,rich"]
    customers.write_text("\n".join([header, *rows]) + "\n")
    return read_table(customers)


@pytest.fixture
def through_file(tmp_path):
    def saved(run, *edits):
        table, _ = Batch(edits).apply(run.prepared.table)
        project = Project(table, run.prepared.preparation, runs=(run,), current=0)
        save_project(project, tmp_path / "p.clusterapp")
        return open_project(tmp_path / "p.clusterapp").runs[0]

    return saved


@pytest.mark.parametrize("scale", ["none", "zscore", "minmax"])
@pytest.mark.parametrize("algorithm", algorithms.CLUSTERING + algorithms.CLASSIFYING)
def test_no_member_has_a_removed_cell(table, run_on, through_file, tmp_path, algorithm, scale):
    run = run_on(table, algorithm, scale=scale, target="kind")
    kept = through_file(run, DeleteRows([60, 61]), SetNumbers([0], {"age": [25]}))
    text = all_text(tmp_path / "p.clusterapp")
    assert not [secret for secret in SECRETS if secret in text]
    assert kept.settings == run.settings and kept.carried_over
    before, after = (np.array([*cluster_names(r), ""])[table_labels(r)] for r in (run, kept))
    assert after.tolist() == before[:60].tolist()
    assert run_as_text(kept, anomaly_fence=3) and "edited after this run" in report_html(kept)


def test_means_of_many_rows_still_assign(customers, run_on, through_file, tmp_path):
    run = replace(run_on(customers), names={1: "Mine"})
    kept = through_file(run, DeleteRows([0, 1]))
    assert kept.names == {1: "Mine"}
    sizes = [apply_to_file(r, customers, tmp_path / "o.csv").sizes.tolist() for r in (run, kept)]
    assert sizes[0] == sizes[1]


def test_a_run_whose_centre_was_deleted_says_why_it_cannot_assign(
    customers, run_on, through_file, tmp_path, capsys
):
    kept = through_file(run_on(customers, "threshold"), DeleteRows([0]))
    with pytest.raises(InputError, match="deleted or overwritten"):
        kept.result.predict(kept.prepared)
    words = ["apply", tmp_path / "p.clusterapp", customers, "--run", "1", "-o", tmp_path / "o.csv"]
    assert main(list(map(str, words))) == 2
    assert "deleted or overwritten" in capsys.readouterr().err


@pytest.mark.parametrize("algorithm", ["maximin", "knn"])
def test_edits_that_spare_a_runs_values_leave_it_whole(customers, run_on, through_file, algorithm):
    run = run_on(customers, algorithm, target="kind")
    added = InsertRows.of_texts(run.prepared.table, 0, [["0", "1", "2"]])
    kept = through_file(run, SetTexts([2], {"code": ["9"]}), added)
    assert not kept.carried_over
    assert np.array_equal(kept.result.predict(run.prepared), run.result.predict(run.prepared))
    moved = through_file(run, MoveRows([0], 9))
    assert table_labels(moved)[9] == table_labels(run)[0] != table_labels(moved)[0]


@pytest.mark.parametrize(
    "command", [*(f"run {name}" for name in algorithms.CLUSTERING), "classify"]
)
def test_a_model_assigns_like_its_project_and_has_no_table(customers, monkeypatch, capsys, command):
    monkeypatch.chdir(customers.parent)
    words = [*command.split(), "customers.csv", "--save", "p.clusterapp", "--model", "m.clusterapp"]
    assert main(words + ["--target", "kind"] * (command == "classify")) == 0
    assert ("made of rows" in capsys.readouterr().err) == algorithms.find(
        command.removeprefix("run ").replace("classify", "knn")
    ).model.holds_rows
    for name in "pm":
        assert main(["apply", f"{name}.clusterapp", "customers.csv", "-o", f"{name}.csv"]) == 0
    assert pl.read_csv("p.csv").equals(pl.read_csv("m.csv"))
    assert not re.search(r"\bcode\b|customers", all_text("m.clusterapp"))
    assert main(["info", "m.clusterapp"]) == 2


def test_apply_reads_numbers_as_training_did_unless_the_file_proves_otherwise(tmp_path, capsys):
    train, new, model = (str(tmp_path / name) for name in ("t.tsv", "n.tsv", "m.clusterapp"))
    rows = [f"{20 + 60 * (i % 2)}.{i + 101}\t{20 + i % 3},5" for i in range(40)]
    (tmp_path / "t.tsv").write_text("\n".join(["income\tage", *rows]))
    assert main(["run", "kmeans", train, "--k", "2", "--model", model]) == 0

    def sizes(cells):
        (tmp_path / "n.tsv").write_text(f"Income\tage\n{cells}\n")
        capsys.readouterr()
        assert main(["apply", model, new, "-o", str(tmp_path / "o.csv"), "--json"]) == 0
        return sorted(json.loads(capsys.readouterr().out)["sizes"])

    assert sizes("80.125\t21\n20.120\t22") == [1, 1]
    assert sizes("80,125\t21.5\n20,120\t22") == [1, 1]
    assert sizes("80.125\t21\n20.5\t22") == [0, 2]


@pytest.mark.parametrize("secret", ["Secretville", "123.456"])
def test_no_removed_level_or_shift_stays_in_an_earlier_runs_space(tmp_path, secret):
    amounts = [0, *range(1, 11), 123.456, *range(200, 3_200, 100)]
    towns = ["Secretville"] * 2 + ["u", "v"] * 20
    prepared = clusterapp.prepare(
        {"amount": amounts, "town": towns}, ["amount", "town"], log="amount"
    )
    run = execute(prepared, Settings.of("kmeans", {"k": 2}))
    assert secret in str(prepared.space.as_dict())
    table, _ = DeleteRows([11] if secret == "123.456" else [0, 1]).apply(prepared.table)
    save_project(Project(table, prepared.preparation, runs=(run,)), tmp_path / "p.clusterapp")
    assert secret not in all_text(tmp_path / "p.clusterapp")
    assert len(open_project(tmp_path / "p.clusterapp").runs) == 1
