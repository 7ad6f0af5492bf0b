import json
import random
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from clusterapp import algorithms
from clusterapp.errors import InputError
from clusterapp.project.export.tables import OverwritesInput, export_run, run_as_text
from clusterapp.project.project import Project
from clusterapp.project.storage.files import open_project, save_project
from clusterapp.project.summary import cluster_color, summarize
from clusterapp.tables import limits
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.edits import SetExcluded, SetNumbers
from clusterapp.tables.reading.opening import read_table
from clusterapp.tables.table import Table


def project_of(*runs, **rest):
    last = runs[-1]
    prepared = last.prepared
    return Project(prepared.table, prepared.preparation, last.settings, runs, len(runs) - 1, **rest)


@pytest.fixture
def saved(customers, run_on, tmp_path):
    table = read_table(customers)
    named = replace(run_on(table, "forel"), names={0: "Young"}, colors={0: "#112233"})
    save_project(project_of(named, run_on(table, "knn", target="kind")), tmp_path / "p.clusterapp")
    return tmp_path / "p.clusterapp"


def rewrite(path, change):
    with ZipFile(path) as file:
        members = {name: file.read(name) for name in file.namelist()}
    change(members)
    with ZipFile(path, "w", ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)


def test_every_kind_of_run_comes_back_equal(customers, run_on, tmp_path):
    table = read_table(customers)
    runs = [run_on(table, name) for name in algorithms.CLUSTERING]
    runs[0] = replace(runs[0], names={1: "<Ёж>"}, colors={2: "#aabbcc"}, styles=(4, 0, 2))
    runs.append(run_on(table, "knn", target="kind", missing="median", log=["income"]))
    project = project_of(*runs, anomaly_fence=2.5, note="Look", view={"x": "age"})
    save_project(project, tmp_path / "p.clusterapp")
    opened = open_project(tmp_path / "p.clusterapp")
    for name in ("preparation", "settings", "current", "anomaly_fence", "note", "view"):
        assert getattr(opened, name) == getattr(project, name)
    assert opened.table.source == table.source
    for before, after in zip(runs, opened.runs, strict=True):
        assert after.prepared.table is opened.table
        assert summarize(after) == summarize(before)
        assert run_as_text(after, anomaly_fence=3) == run_as_text(before, anomaly_fence=3)
        points = {name: before.prepared.original(name) * 1.1 for name in ("age", "income")}
        assert (after.result.predict(points) == before.result.predict(points)).all()
    assert (opened.runs[0].colors, opened.runs[0].styles) == ({2: "#aabbcc"}, (4, 0, 2))


def test_an_older_run_shares_the_columns_of_the_table(customers, run_on, tmp_path):
    table = read_table(customers)
    edited, _ = SetNumbers(np.array([0]), {"age": np.array([1 / 3])}).apply(table)
    edited, _ = SetExcluded(np.array([5]), True).apply(edited)
    save_project(project_of(run_on(table), run_on(edited)), tmp_path / "p.clusterapp")
    opened = open_project(tmp_path / "p.clusterapp")
    assert opened.table.numbers("age")[0] == 1 / 3
    assert np.flatnonzero(opened.table.excluded).tolist() == [5]
    assert opened.runs[0].prepared.table.cells.equals(edited.cells)
    assert not opened.runs[0].prepared.table.excluded.any()
    with ZipFile(tmp_path / "p.clusterapp") as file:
        assert sum(name.endswith(".parquet") for name in file.namelist()) == 4


def test_an_empty_drawing_can_be_saved(tmp_path):
    table = Table.from_numbers({"x": [], "y": []})
    save_project(Project(table, choose_preparation(table)), tmp_path / "p.clusterapp")
    opened = open_project(tmp_path / "p.clusterapp")
    assert (opened.table.n_rows, opened.table.names, opened.runs) == (0, ("x", "y"), ())


def test_the_input_stays_protected_though_its_folder_is_not_stored(saved, customers):
    with ZipFile(saved) as file:
        assert customers.parent.name not in file.read("project.json").decode()
    with pytest.raises(OverwritesInput):
        export_run(open_project(saved).runs[0], customers)


def test_a_newer_version_is_refused_as_such(saved):
    def advance(members):
        members["project.json"] = json.dumps(json.loads(members["project.json"]) | {"version": 99})

    rewrite(saved, advance)
    with pytest.raises(InputError, match="newer version"):
        open_project(saved)


def test_a_small_archive_that_unpacks_huge_is_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1 << 20)
    rewrite(saved, lambda members: members.update({"columns/0.parquet": bytes(2 << 20)}))
    with pytest.raises(InputError, match="over the limit"):
        open_project(saved)


def test_other_files_get_a_clear_message(customers, tmp_path):
    with pytest.raises(InputError, match="not a clusterapp project"):
        open_project(customers)
    with pytest.raises(InputError, match="No such file"):
        open_project(tmp_path / "absent.clusterapp")


def test_damaged_bytes_give_the_same_project_or_a_clear_message(saved):
    whole, chance = saved.read_bytes(), random.Random(0)
    expected = run_as_text(open_project(saved).runs[0])
    for _ in range(150):
        damaged = bytearray(whole if chance.random() < 0.9 else whole[: chance.randrange(1, 9000)])
        damaged[chance.randrange(len(damaged))] ^= 1 << chance.randrange(8)
        saved.write_bytes(damaged)
        with suppress(InputError):
            assert run_as_text(open_project(saved).runs[0]) == expected


def test_a_wrong_value_in_the_manifest_gives_a_usable_project_or_a_clear_message(saved):
    with ZipFile(saved) as file:
        text = file.read("project.json")
    chance, refused = random.Random(0), 0
    for _ in range(150):
        manifest = holder = json.loads(text)
        while True:
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], dict | list) and holder[key]) or chance.random() < 0.1:
                break
            holder = holder[key]
        holder[key] = chance.choice([None, -1, 0, 10**30, 0.5, "", "age", [], {}, [[]], True])
        rewrite(saved, lambda members, m=manifest: members.update({"project.json": json.dumps(m)}))
        try:
            project = open_project(saved)
        except InputError:
            refused += 1
            continue
        for run in project.runs:
            assert summarize(run) and run_as_text(run) and cluster_color(run, 0)
    assert refused > 50


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX resource limits")
@pytest.mark.parametrize(
    "fault",
    [
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))",
        "import os; storage.Archive.write_json = lambda *_: os._exit(9)",
    ],
    ids=["no room", "killed"],
)
def test_a_failed_save_leaves_the_previous_file_whole(saved, fault):
    before = saved.read_bytes()
    script = (
        "import sys; from clusterapp.project.storage import files as storage\n"
        f"project = storage.open_project(sys.argv[1])\n{fault}\n"
        "storage.save_project(project, sys.argv[1])"
    )
    ended = subprocess.run([sys.executable, "-c", script, saved], capture_output=True, text=True)
    assert ended.returncode == 9 or "InputError: Cannot write" in ended.stderr
    assert saved.read_bytes() == before


@pytest.mark.parametrize(
    "spoil",
    [lambda tree: tree[:-1], lambda tree: tree[::-1], lambda tree: tree + 0.5, lambda tree: -tree],
)
def test_a_damaged_tree_is_refused(customers, run_on, tmp_path, spoil):
    run = run_on(read_table(customers), "hierarchical")
    result = replace(run.result, details={"linkage": spoil(run.result.linkage)})
    save_project(project_of(replace(run, result=result)), tmp_path / "p.clusterapp")
    with pytest.raises(InputError):
        open_project(tmp_path / "p.clusterapp")
