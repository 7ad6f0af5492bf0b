"""Files that version 0.1.0 saved open whole. `expected.json` has what that version made of them."""

import json
from pathlib import Path

import polars as pl
import pytest

from clusterapp.project.apply import apply_to_file
from clusterapp.project.storage.carrying import holds_removed_cells
from clusterapp.project.storage.files import open_project, save_project
from clusterapp.project.summary import summarize
from clusterapp.tables.notes import Unused
from clusterapp.tables.preparation import ScaleReason
from tests.project.saved import all_text

FOLDER = Path(__file__).with_name("format1")
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def project():
    return open_project(FOLDER / "everything.clusterapp")


def test_the_first_fixture_opens():
    project = open_project(FOLDER / "maximin.clusterapp")
    (run,) = project.runs
    assert run.result.labels.tolist() == [0, 1, 0, 0, 2, 1, 2, 2, 2, 2]
    assert summarize(run)["names"] == ["Near", "Cluster 2", "Cluster 3"]
    assert project.table.text(0, "code") == "007"


def rounded(value):
    return json.loads(json.dumps(value), parse_float=lambda text: float(f"{float(text):.9g}"))


@pytest.mark.parametrize("place", range(len(EXPECTED)))
def test_each_run_is_what_it_was_and_assigns_as_it_did(project, place, tmp_path):
    run, expected = project.runs[place], EXPECTED[place]
    assert run.result.labels.tolist() == expected["labels"]
    summary = summarize(run)
    assert rounded({key: summary[key] for key in expected["summary"]}) == rounded(
        expected["summary"]
    )
    apply_to_file(run, FOLDER / "customers.csv", tmp_path / "out.csv")
    out = pl.read_csv(tmp_path / "out.csv", separator=";", infer_schema=False)
    assert out[:, 4].fill_null("").to_list() == expected["applied"]


def test_the_edits_the_looks_and_the_view_come_back(project):
    table, run = project.table, project.runs[project.current]
    assert (table.n_rows, table.text(0, "age"), table.excluded.argmax()) == (29, "26,25", 5)
    assert (run.names, run.colors, run.styles) == ({1: "<Ёж>"}, {2: "#aabbcc"}, (4, 0, 2))
    assert (project.anomaly_fence, project.note, project.view["tab"]) == (
        2.5,
        "Look here",
        "profiles",
    )
    assert project.runs[0].prepared.table.n_rows == 31
    assert table.column("code").unused_reason.reason is Unused.IDENTIFIER
    assert project.preparation.scale_reason.reason is ScaleReason.UNEQUAL


def test_saving_again_drops_the_removed_cells_and_keeps_the_runs(project, tmp_path):
    assert holds_removed_cells(project)
    assert "withheld-4471" in all_text(FOLDER / "everything.clusterapp")
    save_project(project, tmp_path / "new.clusterapp")
    text = all_text(tmp_path / "new.clusterapp")
    assert "withheld-4471" not in text and "987654" not in text
    again = open_project(tmp_path / "new.clusterapp")
    assert not holds_removed_cells(again)
    assert again.runs[0].result.labels.tolist() == EXPECTED[0]["labels"][:-1]
    assert again.runs[0].names == {0: "Earlier"}
    assert list(map(summarize, again.runs[2:])) == list(map(summarize, project.runs[2:]))
