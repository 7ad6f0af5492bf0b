import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from clusterapp import algorithms
from clusterapp.cli import main
from clusterapp.project.export.commands import NeedsProject, as_command, as_python
from clusterapp.project.export.shells import SHELLS, Shell
from clusterapp.project.project import Project
from clusterapp.project.runs import Settings, execute
from clusterapp.project.storage.files import open_project, save_project
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.edits import SetNumbers
from clusterapp.tables.prepared import prepare
from clusterapp.tables.reading.opening import ReadOptions, read_table
from clusterapp.tables.table import Table


@pytest.fixture
def check(tmp_path):
    def reproduces(run, project_path=None):
        again = tmp_path / "again.clusterapp"
        assert (
            main(
                [*shlex.split(as_command(run, project_path, Shell.POSIX))[1:], "--save", str(again)]
            )
            == 0
        )
        repeated = open_project(again).runs[-1]
        assert repeated.settings == run.settings
        assert np.array_equal(repeated.result.labels, run.result.labels)
        names = {}
        exec(as_python(run, project_path), names)
        assert np.array_equal(names["labels"], run.result.labels)
        assert np.array_equal(names["data"].points, run.prepared.points)

    return reproduces


@pytest.mark.parametrize(
    ("algorithm", "values"),
    [
        *((name, {}) for name in algorithms.CLUSTERING),
        ("maximin", {"mu": 1 / 3, "start": 7}),
        ("kmeans", {"centers": [(0.1, 1e4), (50, 5e4)]}),
        ("kmeans", {"k": 9, "start": "random", "seed": 5}),
        ("sequential", {"changes": [{"at": 20, "values": {"max_distance": 0.3}}]}),
    ],
)
def test_both_forms_give_the_same_labels(customers, run_on, check, algorithm, values):
    check(run_on(customers, algorithm, values, log=["income"], scale="zscore"))


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"missing_codes": (), "wild": "keep", "missing": "drop"},
        {"missing_codes": [999, 7], "distance": "mahalanobis"},
        {"missing_codes": {"staff": [999], "sales": [-1]}, "weights": {"sales": 2.5}},
        {"columns": ["lon", "sales", "lat", "region", "kind"], "missing": "median"},
        {"roles": {"region": "measure", "lat": "measure"}, "distance": "cosine"},
        {"orders": {"kind": ["c", "a", "b"]}},
    ],
)
def test_every_choice_of_preparation_is_reproduced(tmp_path, check, choices):
    table = read_table(shutil.copy(Path(__file__).with_name("format2") / "shops.csv", tmp_path))
    run = execute(
        prepare(table, choose_preparation(table, **choices)), Settings.of("kmeans", {"k": 4})
    )
    check(run)
    # From a project, whose own choices the command must override.
    other = choose_preparation(
        table, roles={"region": "ordinal"}, weights={"lat": 3}, missing_codes=[5], distance="cosine"
    )
    save_project(Project(table, other), tmp_path / "p.clusterapp")
    (tmp_path / "shops.csv").unlink()
    check(run, tmp_path / "p.clusterapp")


def test_a_classification_is_reproduced(customers, run_on, check):
    check(run_on(customers, "knn", target="kind", missing="median"))


def test_reading_overrides_are_carried(tmp_path, run_on, check):
    (tmp_path / "t.txt").write_text(
        "a\tb\n1,234\t5,678\n2,500\t1,000\n9,125\t7,750\n4,000\t3,000\n"
    )
    for decimal in ".,":
        table = read_table(tmp_path / "t.txt", ReadOptions(decimal=decimal, header_row=2))
        check(run_on(table, values={"k": 2}))


@pytest.mark.parametrize(
    "header",
    [
        '"-a, ""b""",$(touch made) `x` ё',
        '"price, EUR",5" disk & more',
        "%PATH% (%),[mm]",
        '"a], b",c\\',
    ],
)
def test_names_stay_text_in_a_real_shell(tmp_path, run_on, header):
    """On Windows, that is cmd.exe."""
    path = tmp_path / "it's $HOME; x.csv"
    path.write_text(f"{header}\n1,5\n2,7\n9,1\n8,3\n", encoding="utf-8")
    run = run_on(path, values={"centers": [(-1, 5), (9, 1)]})
    command = as_command(run, shell=SHELLS[-1]).removeprefix("clusterapp")
    program = SHELLS[-1].join([sys.executable, "-m", "clusterapp"])
    printed = subprocess.check_output(f"{program}{command} --json", shell=True, cwd=tmp_path)
    assert json.loads(printed)["columns"] == list(run.prepared.table.names)
    assert not (tmp_path / "made").exists()


def test_powershell_gets_no_quote_that_it_would_drop(tmp_path, run_on):
    (path := tmp_path / "t.csv").write_text('"price, EUR",it\'s $x\n1,5\n2,7\n9,1\n8,3\n')
    assert " --columns '[price, EUR],it''s $x' " in as_command(run_on(path), shell=Shell.POWERSHELL)
    assert Shell.POWERSHELL.join(['5" disk']) == """'"5"" disk"'"""


def test_an_edited_table_goes_through_a_saved_project(customers, run_on, check, tmp_path):
    path = tmp_path / "p.clusterapp"
    first, _ = SetNumbers(np.array([0]), {"age": np.array([71.0])}).apply(read_table(customers))
    second, _ = SetNumbers(np.array([1]), {"age": np.array([20.0])}).apply(first)
    old, new = run_on(first), run_on(second, log=["age"], missing="median")
    with pytest.raises(NeedsProject, match="Save the project"):
        as_command(old)
    save_project(Project(second, new.prepared.preparation, runs=(new,)), path)
    with pytest.raises(NeedsProject):
        as_python(old, path)
    save_project(Project(second, new.prepared.preparation, runs=(old, new)), path)
    with pytest.raises(NeedsProject):
        as_python(old, path)
    for run in (new, run_on(second)):
        check(run, path)


def test_drawn_points_need_a_project(run_on):
    with pytest.raises(NeedsProject, match="drawn or pasted"):
        as_python(run_on(Table.from_numbers({"x": [0, 1, 5, 9]})))
