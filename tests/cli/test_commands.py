import json
import os
import signal
import subprocess
import sys
import types
from pathlib import Path

import polars as pl
import pytest

from clusterapp import __version__, algorithms, open_project
from clusterapp.analysis.sweep import Sweep, SweepRow
from clusterapp.cli import main
from tests.project.conftest import customers  # noqa: F401

COMMAND = [sys.executable, "-m", "clusterapp"]


@pytest.fixture(autouse=True)
def in_folder(customers, monkeypatch):  # noqa: F811
    monkeypatch.chdir(customers.parent)


@pytest.fixture
def printed(capsys):
    def run(line):
        assert main([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return run


def test_info_describes_each_column(printed):
    info = printed("info customers.csv")
    assert info["rows"] == 60
    facts = [(c["name"], c["kind"], c["used"], c["missing"]) for c in info["columns"][1:]]
    assert facts == [
        ("age", "number", True, 0),
        ("income", "number", True, 1),
        ("kind", "text", False, 6),
    ]
    assert info["columns"][1]["mean"] == pytest.approx(46.7, abs=0.5)
    assert printed("info customers.csv --as-text age")["columns"][1]["kind"] == "text"


@pytest.mark.parametrize("algorithm", algorithms.CLUSTERING)
def test_each_algorithm_runs_with_no_parameter_and_has_help(printed, capsys, algorithm):
    summary = printed(f"run {algorithm} customers.csv -o out.csv --compare kind")
    assert (summary["algorithm"], summary["scale"]) == (algorithm, "zscore")
    assert summary["compare"]["adjusted_rand"] > 0.9
    assert pl.read_csv("out.csv")["cluster"].max() == summary["n_clusters"] == len(summary["means"])
    with pytest.raises(SystemExit):
        main(["run", algorithm, "--help"])
    shown = capsys.readouterr().out
    assert all(f"--{name.replace('_', '-')} " in shown for name in summary["parameters"])


def test_analyses_are_added_on_request(printed):
    flags = "--scores --verdict --stability --profiles --anomalies"
    summary = printed(f"run kmeans customers.csv --k 3 {flags}")
    assert summary["scores"]["silhouette"] > 0.7
    assert summary["verdict"]["level"] == "clear"
    assert min(summary["stability"]["jaccard"]) > 0.9
    assert len(summary["profiles"]["sentences"]) == 3
    assert summary["anomalies"]["count"] == 0
    assert printed(f"run kmeans customers.csv --k 1 {flags}")["scores"]["silhouette"] is None


def test_rows_are_counted_from_one_over_the_whole_table(printed):
    summary = printed("run maximin customers.csv --mu 0.5 --start 5")
    age = pl.read_csv("customers.csv")["age"][4]
    assert (summary["parameters"]["start"], summary["centers"][0][0]) == (5, pytest.approx(age))


def test_a_wanted_number_of_clusters_is_found_and_can_be_repeated(printed):
    found = printed("run forel customers.csv --clusters 2")
    again = printed(
        f"run forel customers.csv --scale zscore --radius {found['parameters']['radius']}"
    )
    assert found["n_clusters"] == 2
    assert again["sizes"] == found["sizes"]


def test_sweep_marks_the_best_value(printed):
    found = printed("sweep kmeans customers.csv --vary k=2:5")
    assert [row["n_clusters"] for row in found["rows"]] == [2, 3, 4, 5]
    assert found["best"] == 3


def test_sweep_leaves_j_out_for_a_model_without_centres(monkeypatch, capsys):
    row = SweepRow(2, n_clusters=2, silhouette=0.5, sse=None, left_out=0)
    monkeypatch.setattr("clusterapp.cli.sweep.sweep", lambda *_: Sweep("k", (row,)))
    assert main(["sweep", "kmeans", "customers.csv"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split() == ["2", "2", "0.500", "-", "0"]


def test_classify_fills_in_the_rows_without_a_class(printed):
    summary = printed("classify customers.csv --target kind -o out.csv")
    assert (summary["k"], summary["accuracy"], summary["rows_classified"]) == (1, 1, 6)
    assert pl.read_csv("out.csv")["predicted"][19] == "rich"


def test_a_project_is_a_file_to_run_on_add_to_and_apply(printed):
    first = printed("run kmeans customers.csv --k 3 --log income --save p.clusterapp")
    second = printed("run kmeans p.clusterapp --k 2 --save p.clusterapp --force")
    assert (second["log"], second["scale"]) == (["income"], first["scale"])
    assert [run["n_clusters"] for run in printed("info p.clusterapp")["runs"]] == [3, 2]
    assert printed("apply p.clusterapp customers.csv -o out.csv")["sizes"] == second["sizes"]
    assert printed("apply p.clusterapp customers.csv -o out.csv --run 1")["sizes"] == first["sizes"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rnu kmeans customers.csv", "no command 'rnu'"),
        ("absent.csv", "neither a file nor a command"),
        ("run", "required"),
        ("run absent customers.csv", "invalid choice"),
        ("run knn customers.csv", "classify"),
        ("run kmeans absent.csv", "absent.csv"),
        ("run kmeans customers.csv --mu 1", "--mu"),
        ("run kmeans customers.csv --k many", "k must be a whole number"),
        ("run kmeans customers.csv --k 99", "59"),
        ("run kmeans customers.csv --k 2 --clusters 3", "only one"),
        ("run kmeans customers.csv --centers 1,2;3", "list of points"),
        ("run kmeans customers.csv --columns age,incom", "'income'"),
        ("run kmeans customers.csv --columns age --log income", "not among"),
        ("run kmeans customers.csv --compare absent", "no column"),
        ("run kmeans customers.csv --fence -1", "fence"),
        ("run kmeans customers.csv -o customers.csv", "--force"),
        ("run kmeans customers.csv --save customers.csv", "--force"),
        ("run kmeans customers.csv -o out.csv --report absent/r.html", "does not exist"),
        ("run kmeans customers.csv -o out.csv --steps out.csv", "two outputs"),
        ("run kmeans customers.csv -o out.csv --centers-out c.xls", "End the name"),
        ("run kmeans customers.csv -o -", "End the name"),
        ("run kmeans customers.csv --save model", ".clusterapp"),
        ("run maximin customers.csv --start 0", "start must be"),
        ("run maximin customers.csv --start 4", "Row 4"),
        ("run sequential customers.csv --changes [1]", "list of changes"),
        ("run forel customers.csv --radius 2", "--scale"),
        ("sweep forel customers.csv --vary radius=1:2", "--scale"),
        ("sweep kmeans customers.csv --vary k=a:b", "2:12"),
        ("classify customers.csv --target kind --k 60", "53 rows"),
        ("apply customers.csv customers.csv -o out.csv", "not a clusterapp project"),
    ],
)
def test_a_mistake_exits_2_with_one_line_and_writes_nothing(capsys, line, cause):
    before = Path("customers.csv").read_bytes()
    assert main(line.split()) == 2
    captured = capsys.readouterr()
    out, err = captured.out, captured.err
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_without_a_command_the_window_opens(monkeypatch):
    opened = []
    launch = types.SimpleNamespace(main=lambda path: opened.append(path) or 0)
    monkeypatch.setitem(sys.modules, "clusterapp.gui.launch", launch)
    assert main([]) == main(["customers.csv"]) == 0
    assert opened == [None, Path("customers.csv")]


@pytest.mark.parametrize(
    ("line", "unwanted", "shown"),
    [
        ("--help", "PySide6 numba polars numpy", "classify"),
        ("--version", "numpy", __version__),
        ("run kmeans --help", "PySide6 numba polars", "--k N"),
        ("run kmeans customers.csv --k 2", "PySide6 jinja2", "2 clusters"),
    ],
)
def test_only_what_is_needed_is_loaded(line, unwanted, shown):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *line.split()]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {each.rpartition("|")[2].strip() for each in ended.stderr.splitlines()}
    assert shown in ended.stdout
    assert not loaded & set(unwanted.split())


def test_any_text_can_go_to_an_ascii_terminal_without_its_escape_codes():
    Path("t.csv").write_text("рост,\x1b[2Jb\n1,2\n3,5\n", encoding="utf-8")
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    shown = subprocess.check_output([*COMMAND, "info", "t.csv"], env=ascii_only)
    assert rb"\u0440\u043e" in shown
    assert b"\x1b" not in shown


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX pipes and signals")
def test_a_closed_pipe_and_ctrl_c_give_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run(
        [*COMMAND, "info", "customers.csv"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, b"")

    os.mkfifo("slow.csv")
    with subprocess.Popen(
        [*COMMAND, "info", "slow.csv"],
        stderr=subprocess.PIPE,
        # A test run in the background would otherwise pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        with Path("slow.csv").open("w"):
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"clusterapp: Stopped.\n", 130)


def test_auto_names_a_run_that_can_be_repeated_and_its_alternatives(printed, capsys):
    found = printed("run auto customers.csv --verdict -o auto.csv")
    assert found["algorithm"] in algorithms.CLUSTERING and found["reason"].endswith(".")
    for each in (found, *found["alternatives"]):
        given = {name: value for name, value in each["parameters"].items() if value is not None}
        flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in given.items())
        flags += f" --scale {found['scale']}" * ("radius" in given and each is not found)
        again = printed(f"run {each['algorithm']} customers.csv {flags}")
        assert again["n_clusters"] == each["n_clusters"]
        assert each is not found or again["sizes"] == found["sizes"]
    assert main(["run", "auto", "customers.csv"]) == 0
    assert found["reason"] in capsys.readouterr().out
    assert main(["run", "auto", "customers.csv", "--clusters", "3"]) != 0


def test_a_mixture_exports_each_rows_probabilities(printed):
    found = printed("run mixture customers.csv --k 2 -o out.csv --model m.clusterapp")
    printed("apply m.clusterapp customers.csv -o again.csv")
    names = ["cluster", "probability", "probability_1", "probability_2"]
    table, again = (pl.read_csv(name)[names].drop_nulls() for name in ("out.csv", "again.csv"))
    assert table.equals(again) and found["bic"] > found["log_likelihood"]
    assert table["probability"].equals(table.select(pl.max_horizontal(names[2:])).to_series())


@pytest.mark.parametrize("algorithm", ["hdbscan", "modes", "hierarchical"])
def test_a_tree_is_saved_whole_and_its_model_gives_the_rows_their_clusters(printed, algorithm):
    printed(f"run {algorithm} customers.csv -o out.csv --model m.clusterapp --save p.clusterapp")
    for saved in ("m", "p"):
        printed(f"apply {saved}.clusterapp customers.csv -o {saved}.csv")
        assert pl.read_csv(f"{saved}.csv")["cluster"].equals(pl.read_csv("out.csv")["cluster"])
    result = open_project("p.clusterapp").runs[0].result
    assert result.linkage.shape == (len(result.labels) - 1, 4)
