"""Files saved before columns had roles. `expected.json` has what that version made of them."""

import json
from pathlib import Path

import polars as pl
import pytest

from clusterapp.cli import main
from clusterapp.project.runs import execute
from clusterapp.project.storage.files import open_project, save_project
from clusterapp.project.summary import summarize, table_labels
from clusterapp.tables.prepared import prepare
from clusterapp.tables.roles import Role
from tests.project.test_format1 import rounded

FOLDER = Path(__file__).with_name("format2")
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


def clusters(run):
    return [str(label + 1) if label >= 0 else "" for label in table_labels(run)]


@pytest.mark.parametrize("saved_again", [False, True])
def test_runs_keep_their_preparation_and_come_out_again(tmp_path, saved_again):
    project = open_project(FOLDER / "shops.clusterapp")
    if saved_again:
        save_project(project, tmp_path / "p.clusterapp")
        project = open_project(tmp_path / "p.clusterapp")
    for run, expected in zip(project.runs, EXPECTED, strict=True):
        again = execute(prepare(project.table, run.prepared.preparation), run.settings)
        for each in (run, again):
            summary = {key: summarize(each)[key] for key in expected["summary"]}
            assert rounded(summary) == rounded(expected["summary"])
            assert clusters(each) == expected["clusters"]
    roles = {column.name: column.role for column in project.table.columns}
    assert (roles["region"], roles["lat"]) == (Role.MEASURE, Role.MEASURE)
    assert (roles["shop"], roles["kind"]) == (Role.IDENTIFIER, Role.CATEGORY)
    assert not project.preparation.scale_reason


def test_a_model_assigns_as_it_did(tmp_path):
    paths = FOLDER / "model.clusterapp", FOLDER / "shops.csv", tmp_path / "out.csv"
    assert main(["apply", str(paths[0]), str(paths[1]), "-o", str(paths[2])]) == 0
    out = pl.read_csv(paths[2], infer_schema=False)
    assert out["cluster"].fill_null("").to_list() == EXPECTED[0]["clusters"]
