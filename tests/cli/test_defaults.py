"""What a user gets with nothing typed, and the flags that overrule it."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import clusterapp
from clusterapp.cli import main
from clusterapp.tables.reading import blocks
from tests.project.saved import all_text
from tests.tables.made_up import GROUPS, ROWS, random, three_groups

FAULTS = Path(__file__).parents[1] / "tables" / "faults"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(*words, status=0):
        assert main([*map(str, words), "--json"]) == status
        out, run.said = capsys.readouterr()
        return json.loads(out or "null")

    return run


def exported():
    return pl.read_csv("out.csv", infer_schema=False)


def columns(info):
    return {each["name"]: each for each in info["columns"]}


@pytest.mark.parametrize(
    "name",
    [
        *("sentinel_9999.csv", "one_wild_cell.csv", "zip_phone.csv", "region_code.csv"),
        *("code_like_exponent.csv", "near_constant.csv", "multi_select.csv", "units_in_cells.csv"),
        *("durations.csv", "true_false.csv", "likert_words.csv", "qualtrics_3_headers.csv"),
        *("weka.arff", "survey.sav", "survey.dta", "one_csv.zip"),
    ],
)
def test_three_groups_are_found(run, name):
    assert run("run", "kmeans", FAULTS / name, "-o", "out.csv")["n_clusters"] == 3
    out = exported().with_row_index().drop_nulls("cluster")[1:]
    groups = out["index"] // 200 if name == "one_wild_cell.csv" else out["index"] % 3
    assert clusterapp.adjusted_rand(out["cluster"].to_list(), groups) == 1 and out.height >= 54


def test_missing_codes_are_named_kept_in_the_export_and_can_be_overruled(run):
    path = FAULTS / "sentinel_9999.csv"
    a = columns(run("info", path))["a"]
    assert (a["missing"], round(a["mean"], 2), a["missing_codes"]) == (5, 48.19, [9999])
    assert run("run", "kmeans", path, "-o", "out.csv")["rows_incomplete"] == 5
    assert "9999 is taken to mean missing, in 5 cells of a" in run.said
    assert exported()["a"].to_list().count("9999") == 5
    assert columns(run("info", path, "--missing-codes", "none"))["a"]["missing"] == 0
    assert columns(run("info", path, "--missing-codes", "-1,20"))["a"]["missing"] >= 1
    assert columns(run("info", path, "--missing-codes", "b=9999"))["a"]["missing"] == 0


def test_roles_orders_and_weights_are_flags(run):
    path = FAULTS / "region_code.csv"
    assert [c["role"] for c in run("info", path)["columns"]] == [
        *("identifier", "category", "category", "measure", "measure")
    ]
    found = run("run", "kmeans", path, "--role", "Region=measure", "--role", "age=identifier")
    assert found["columns"] == ["Region", "spend"]
    assert run("run", "kmeans", path, "--weight", "age=2")["weights"] == {"age": 2}
    words = "Q1=Strongly agree,Agree,Neutral,Disagree,Strongly disagree"
    plain, turned = (
        run("run", "kmeans", FAULTS / "likert_words.csv", "--k", 1, *flags)["means"][0]
        for flags in ([], ["--order-of", words])
    )
    assert turned == pytest.approx([6 - plain[0], *plain[1:]])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--role age", "COLUMN=VALUE"),
        ("--role agee=date", "Did you mean 'age'"),
        ("--role age=size", "no role"),
        ("--weight Region=2", "not among the columns"),
        ("--columns age,Region --log Region", "no logarithm"),
        ("--distance manhattan", "takes means"),
    ],
)
def test_a_wrong_choice_is_named(run, flags, cause):
    run("run", "kmeans", FAULTS / "region_code.csv", *flags.split(), status=2)
    assert cause in run.said


def test_a_typed_distance_is_in_the_files_units(run):
    skewed = random().lognormal(2, 0.9, ROWS)
    words = {f"c{n}": np.array(["u", "v", "w"])[GROUPS] for n in range(4)}
    pl.DataFrame(three_groups(skewed=skewed, **words)).write_csv("t.csv")
    default = run("run", "threshold", "t.csv")
    assert (default["scale"], default["log"], len(default["columns"])) == ("zscore", ["skewed"], 7)
    typed = run("run", "threshold", "t.csv", "--threshold", 30)
    assert (typed["scale"], typed["log"], len(typed["columns"])) == ("none", [], 3)
    scaled = run("run", "threshold", "t.csv", "--threshold", 1, "--scale", "zscore")
    assert (scaled["log"], scaled["columns"]) == ([], typed["columns"])
    asked = run(
        "run",
        "threshold",
        "t.csv",
        *["--threshold", "1", "--scale", "zscore", "--log", "skewed", "--columns", "skewed,c0"],
    )
    assert (asked["log"], asked["columns"]) == (["skewed"], ["skewed", "c0"])
    pl.DataFrame(three_groups(c=skewed * 30)).write_csv("wide.csv")
    run("run", "threshold", "wide.csv", "--threshold", 30, status=2)
    assert "c varies" in run.said


def test_categories_are_shown_by_their_commonest_value_everywhere(run):
    path = FAULTS / "true_false.csv"
    found = run(
        "run",
        "kmeans",
        path,
        *[
            "--centers-out",
            "c.csv",
            "--report",
            "r.html",
            "--steps",
            "s.csv",
            "--profiles",
            "--anomalies",
        ],
    )
    assert sorted(found["means"])[0] == ["FALSE", "FALSE", "TRUE", "TRUE"]
    assert found["shares"]["p1"] == [1, 1, 1]
    assert pl.read_csv("c.csv").columns[2:4] == ["p1", "p1_share"]
    page = Path("r.html").read_text(encoding="utf-8")
    assert "4 categories help to form the clusters" in page
    assert "p1 = " not in page + Path("s.csv").read_text(encoding="utf-8")


def test_filled_rows_are_marked_in_the_export_and_by_apply(run, monkeypatch):
    table = three_groups(3_000, c=np.array(["u", "v", "w"] * 1_000))
    pl.DataFrame(table).write_csv("whole.csv")
    run(
        "run",
        "kmeans",
        "whole.csv",
        *["--columns", "a,b,c", "--model", "m.clusterapp", "-o", "out.csv"],
    )
    clusters = exported()["cluster"]
    assert "filled" not in exported().columns
    table["a"][2_990], table["c"][2_991] = np.nan, "z"
    pl.DataFrame(table, nan_to_null=True).write_csv("gaps.csv")
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 4_096)
    assert run("apply", "m.clusterapp", "gaps.csv", "-o", "out.csv")["rows_filled"] == 1
    assert "never saw" in run.said and exported()["cluster"].equals(clusters)
    assert exported()["filled"].to_list() == ["0"] * 2_990 + ["1"] + ["0"] * 9
    assert (
        run("run", "kmeans", "gaps.csv", "--columns", "a,b,c", "-o", "out.csv")["rows_filled"] == 1
    )
    assert exported().row(2_990, named=True).items() >= {"a": None, "filled": "1"}.items()
    assert run("run", "kmeans", "out.csv")["columns"] == ["a", "b"]


def test_apply_refuses_another_unit(run):
    run("run", "kmeans", FAULTS / "units_in_cells.csv", "--model", "m.clusterapp")
    Path("new.csv").write_text("weight,b\n44 lb,60.6\n112 lb,18.6\n")
    run("apply", "m.clusterapp", "new.csv", "-o", "out.csv", status=2)
    assert "in kg" in run.said and not Path("out.csv").exists()
    Path("new.csv").write_text("weight,b\n20 kg,60.6\n51,18.6\n")
    assert run("apply", "m.clusterapp", "new.csv", "-o", "out.csv")["rows_fitting_no_cluster"] == 0


def test_a_model_names_no_rare_value(run):
    towns = ["Secretville", *np.array(["u", "v", "w"])[GROUPS[1:]]]
    pl.DataFrame(three_groups(town=towns)).write_csv("t.csv")
    run("run", "kmeans", "t.csv", "--columns", "a,b,town", "--model", "m.clusterapp")
    assert "Secretville" not in all_text("m.clusterapp") and "commoner values of town" in run.said


def test_a_project_keeps_its_own_preparation(run):
    flags = "--role Region=ordinal --weight age=2 --missing-codes 20 --distance cosine --k 3"
    first = run(
        "run", "kmeans", FAULTS / "region_code.csv", *flags.split(), "--save", "p.clusterapp"
    )
    assert run("run", "kmeans", "p.clusterapp", "--k", 3) == first


def test_real_tables(run, shared_data):
    def info(name):
        return columns(run("info", shared_data / "analyst" / name))

    def used(name):
        return [each["name"] for each in info(name).values() if each["used"]]

    telco, air = info("telco.csv.gz"), info("air-quality.csv.gz")
    assert telco["Churn"]["role"] == "class" and len(used("telco.csv.gz")) >= 17
    assert (air["T"]["missing"], round(air["T"]["mean"], 2)) == (366, 18.32)
    assert not air["NMHC_GT"]["used"] and air["Time"]["role"] == "date"
    assert len(used("personality-survey.csv.gz")) == 25 and len(used("film-survey.csv.gz")) == 20
    assert used("pickups.csv.gz") == ["Lat", "Lon"] and "column8" not in used("auto-mpg.data")
    wholesale = shared_data / "analyst" / "wholesale.csv"
    assert len(used("wholesale.csv")) == 6
    assert (
        run("run", "kmeans", wholesale, "--k", 2, "--compare", "Channel")["compare"][
            "adjusted_rand"
        ]
        > 0.5
    )
    logged = run("info", shared_data / "analyst" / "credit-cards.csv.gz")["log"]
    assert {"BALANCE", "PURCHASES", "CASH_ADVANCE", "PAYMENTS"} <= {*logged}
    countries = clusterapp.read_table(shared_data / "analyst" / "countries.csv")
    shares = clusterapp.prepare(countries, ["child_mort", "life_expec"]).variance_shares()
    assert shares == pytest.approx([0.5, 0.5], abs=0.03)
