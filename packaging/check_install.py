"""`python check_install.py PROGRAM` uses an installed or bundled clusterapp, away from any Python.

It clusters with each algorithm, writes and reads each format, and opens the window.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ALGORITHMS = (
    "threshold",
    "maximin",
    "kmeans",
    "isodata",
    "forel",
    "pulsar",
    "sequential",
    "dbscan",
)
ROWS = 60
SAMPLES = Path(__file__).absolute().parents[1] / "tests" / "tables" / "faults"


def check(program: Path, folder: Path) -> None:
    home = {"HOME": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}
    home["CLUSTERAPP_HOME"] = str(folder / "data")
    kept = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    environment = kept | home | {"PATH": "", "QT_QPA_PLATFORM": "offscreen"}

    def run(*arguments: str, cwd: Path = folder, **variables: str) -> str:
        print("clusterapp", *arguments, flush=True)
        return subprocess.check_output(
            [program, *arguments], cwd=cwd, env=environment | variables, text=True, timeout=600
        )

    rows = "".join(
        f"Северный район;{i % 3 * 9},{i};{i % 3 * 7},{i * 7 % 10}\n" for i in range(ROWS)
    )
    (folder / "in.csv").write_text(f"название;x;y\n{rows}", encoding="cp1251")
    for algorithm in ALGORITHMS:
        assert sum(json.loads(run("run", algorithm, "in.csv", "--json"))["sizes"]) == ROWS
    for name in ("out.csv", "out.xlsx", "out.parquet"):
        run("run", "kmeans", "in.csv", "--k", "3", "-o", name, "--save", "saved.clusterapp")
        names = [column["name"] for column in json.loads(run("info", name, "--json"))["columns"]]
        assert names == ["название", "x", "y", "cluster", "distance"], names
    for name in ("weka.arff", "survey.sav", "survey.dta", "one_csv.zip"):
        assert json.loads(run("info", str(SAMPLES / name), "--json"))["rows"] == ROWS
    run("apply", "saved.clusterapp", "in.csv", "-o", "applied.csv")
    run("run", "kmeans", "in.csv", "--k", "3", "--report", "report.html")
    assert "Cluster 3" in (folder / "report.html").read_text("utf-8")

    (elsewhere := folder / "elsewhere").mkdir()
    log = run("run", "kmeans", "../in.csv", "--k", "3", cwd=elsewhere, NUMBA_DEBUG_CACHE="1")
    assert "data loaded" in log and "data saved" not in log, "kernels were compiled again"

    window = subprocess.Popen(
        [program, "saved.clusterapp"], cwd=folder, env=environment, stderr=subprocess.PIPE
    )
    try:
        complaints = window.communicate(timeout=10)[1]
        sys.exit(f"The window closed by itself: {complaints.decode()}")
    except subprocess.TimeoutExpired:
        window.kill()
        complaints = window.communicate()[1]
    assert b"Traceback" not in complaints, complaints.decode()
    print("The installation works.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(sys.argv[1]).absolute(), Path(scratch))
