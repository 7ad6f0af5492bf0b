"""Whatever becomes of the terminal or the processor, there is no traceback."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

COMMAND = [sys.executable, "-m", "clusterapp"]
posix_only = pytest.mark.skipif(os.name == "nt", reason="it needs POSIX signals or devices")


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "t.csv").write_text("рост,вес\n1,2\n3,5\n9,4\n", encoding="utf-8")
    return path


def test_redirected_output_is_utf8(table):
    plain = {k: v for k, v in os.environ.items() if not k.startswith("PYTHONIO")}
    plain |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "рост" in subprocess.check_output([*COMMAND, "info", table], env=plain).decode()


def test_a_closed_pipe_is_no_error(table):
    with subprocess.Popen([*COMMAND, "info", table], stdout=-1, stderr=-1) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)


@pytest.mark.parametrize(("name", "status"), [("t.csv", 0), ("absent.csv", 2)])
def test_a_program_with_no_console(table, name, status):
    script = "import sys; sys.stdout = sys.stderr = None; import clusterapp.__main__"
    assert subprocess.call([sys.executable, "-c", script, "info", table.with_name(name)]) == status


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_full_disk_is_named(table):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        ended = subprocess.run([*COMMAND, "info", table], stdout=full, stderr=-1, text=True)
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert "No space left" in ended.stderr


@posix_only
@pytest.mark.parametrize("delay", [0.0, 0.3, 0.6, 1.0])
def test_ctrl_c_during_a_classification(tmp_path, delay):
    rows = np.random.default_rng(0).integers(0, 9, (100_000, 30))
    np.savetxt(tmp_path / "t.csv", rows, "%d", ",")
    script = (
        "import signal, sys; from clusterapp.cli import main;"
        " signal.signal(signal.SIGINT, signal.default_int_handler);"  # A background job ignores it.
        " print(flush=True); sys.exit(main())"
    )
    words = ["classify", tmp_path / "t.csv", "--target", "column1"]
    with subprocess.Popen([sys.executable, "-c", script, *words], stdout=-1, stderr=-1) as child:
        child.stdout.readline()
        time.sleep(0.02 + delay)
        child.send_signal(signal.SIGINT)
        assert (b"Traceback" in child.stderr.read(), child.wait()) == (False, 130)


def test_a_processor_that_polars_would_crash_on_gets_one_sentence(table, tmp_path):
    (tmp_path / "polars.py").write_text(
        "import warnings; warnings.warn('Missing required CPU features.', RuntimeWarning)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    ended = subprocess.run([*COMMAND, "info", table], env=environment, stderr=-1, text=True)
    assert ended.returncode == 2 and "polars[rtcompat]" in ended.stderr
