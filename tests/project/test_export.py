import csv
from dataclasses import replace

import pandas as pd
import polars as pl
import pytest

from clusterapp.engine.trace import record
from clusterapp.project.export.tables import (
    OverwritesInput,
    export_centers,
    export_run,
    export_steps,
    run_as_text,
)
from clusterapp.project.runs import engine_parameters, problem_of
from clusterapp.project.summary import table_labels


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_every_row_keeps_its_cells_and_gets_its_own_label(customers, run_on, tmp_path):
    run = replace(run_on(customers), names={0: "=Savers"})
    written = export_run(run, tmp_path / "out.csv", anomaly_fence=3)
    rows = rows_of(written.path)
    assert list(rows[0])[4:] == ["cluster", "distance", "cluster_name", "anomaly", "anomaly_score"]
    assert [dict(list(row.items())[:4]) for row in rows] == rows_of(customers)
    assert [int(row["cluster"] or 0) - 1 for row in rows] == table_labels(run).tolist()
    assert list(rows[3].values())[4:] == [""] * 5
    assert {row["cluster_name"] for row in rows if row["cluster"] == "1"} == {"'=Savers"}
    assert written.guarded == run.result.sizes[0]


def test_a_classification_exports_predictions_and_probabilities(customers, run_on, tmp_path):
    export_run(run_on(customers, "knn", target="kind"), tmp_path / "out.csv")
    rows = rows_of(tmp_path / "out.csv")
    assert (rows[9]["kind"], rows[9]["predicted"]) == ("", "young")
    shares = [float(rows[9][f"probability_{name}"]) for name in ("retired", "rich", "young")]
    assert shares == [0, 0, 1]
    assert rows[3]["predicted"] == ""


def test_a_workbook_has_data_clusters_and_settings(customers, run_on, tmp_path):
    export_run(run_on(customers), tmp_path / "out.xlsx")
    sheets = pl.read_excel(tmp_path / "out.xlsx", sheet_id=0, infer_schema_length=0)
    assert list(sheets) == ["data", "clusters", "settings"]
    assert sorted(sheets["clusters"]["rows"]) == ["19", "20", "20"]
    assert dict(sheets["settings"].rows())["k"] == "3"


def test_the_input_is_overwritten_only_by_force_under_any_name(customers, run_on, tmp_path):
    run, before = run_on(customers), customers.read_bytes()
    (tmp_path / "other").mkdir()
    for write in (export_run, export_centers):
        with pytest.raises(OverwritesInput):
            write(run, tmp_path / "other" / ".." / customers.name)
    assert customers.read_bytes() == before
    export_run(run, customers, force=True)
    assert "cluster" in rows_of(customers)[0]


def test_centres_are_in_the_users_units(customers, run_on, tmp_path):
    export_centers(run_on(customers), tmp_path / "centres.csv")
    ages = sorted(pd.read_csv(tmp_path / "centres.csv")["age"])
    assert ages == pytest.approx([25, 45, 70], abs=1.5)


def test_clipboard_text_can_be_a_selection(customers, run_on):
    header, *rows = run_as_text(run_on(customers), [0, 3]).splitlines()
    assert header.split("\t")[-2:] == ["cluster", "distance"]
    assert [row.split("\t")[0] for row in rows] == ["001", "004"]


def test_steps_hold_what_homework_needs(run_on, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n0,0\n3,8\n2,2\n1,1\n5,3\n4,8\n6,3\n5,4\n6,4\n7,5\n")
    run = run_on(tmp_path / "a.csv", "maximin", {"mu": 0.5})
    parameters = engine_parameters(run.prepared, run.settings)
    trace = record(run.settings.algorithm, problem_of(run.prepared), parameters)
    export_steps(run, trace, tmp_path / "steps.csv")
    rows = rows_of(tmp_path / "steps.csv")
    assert len(rows) == len(trace)
    assert any("2.8284" in row["caption"] for row in rows)
    assert rows[-1]["members"] == "{1, 3, 4} {2, 6} {5, 7, 8, 9, 10}"
    assert (float(rows[-1]["centre 2 x"]), float(rows[-1]["centre 2 y"])) == (4, 8)
