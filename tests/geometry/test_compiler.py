import os
import subprocess
import sys
from pathlib import Path

import pytest

CALLER = """
from clusterapp.geometry.compiler import kernel
from callee import piece

@kernel
def whole(value):
    return piece(value) + 1
"""
CALLEE = """
from clusterapp.geometry.compiler import inline

@inline
def piece(value):
    return value * {}
"""
MAIN = """
import sys
{}
import caller
assert "numba" not in sys.modules
print(caller.whole(10), "cached" if caller.whole._dispatcher.stats.cache_hits else "compiled")
"""


@pytest.fixture
def launch(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(2))

    def launch(prelude="", folder=tmp_path):
        path = os.pathsep.join([str(tmp_path), str(Path(__file__).parents[2])])
        environment = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
        environment |= {"XDG_CACHE_HOME": str(tmp_path / "home"), "NUMBA_CACHE_DIR": ""}
        command = [sys.executable, "-c", MAIN.format(prelude)]
        return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()

    return launch


def test_an_edit_to_a_called_kernel_in_another_file_is_noticed(launch, tmp_path):
    assert [launch(), launch()] == ["21 compiled", "21 cached"]
    (tmp_path / "callee.py").write_text(CALLEE.format(3))
    assert launch() == "31 compiled"


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache by XDG_CACHE_HOME")
def test_an_install_that_cannot_be_written_uses_the_users_cache_or_none(launch, tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert launch() == "21 compiled"
    (tmp_path / "home").unlink()
    assert [launch(), launch()] == ["21 compiled", "21 cached"]


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache by XDG_CACHE_HOME")
def test_a_frozen_bundle_finds_its_cache_from_any_folder(launch, tmp_path):
    prelude = (
        "sys.frozen = True; import caller; function = caller.whole.__wrapped__;"
        " function.__code__ = function.__code__.replace(co_filename='caller.py')"
    )
    (tmp_path / "elsewhere").mkdir()
    assert [launch(prelude), launch(prelude, tmp_path / "elsewhere")] == [
        "21 compiled",
        "21 cached",
    ]


def test_a_run_can_be_stopped_while_its_kernel_compiles(launch):
    prelude = """
import caller, contextlib
from clusterapp.activity import Activity, Cancelled
with contextlib.suppress(Cancelled), Activity(cancelled=True).current():
    caller.whole(10)
print("stopped", bool(caller.whole._ready))
sys.exit()
"""
    assert launch(prelude) == "stopped False"


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", ["empty", "cut", "flipped"])
def test_a_damaged_cache_is_a_miss_and_is_mended(launch, tmp_path, pattern, damage):
    launch()
    (path,) = tmp_path.rglob(pattern)
    whole = path.read_bytes()
    middle = len(whole) // 2
    flipped = (
        whole[:middle] + bytes(byte ^ 255 for byte in whole[middle:][:9]) + whole[middle + 9 :]
    )
    path.write_bytes({"empty": b"", "cut": whole[:middle], "flipped": flipped}[damage])
    assert [launch(), launch()] == ["21 compiled", "21 cached"]


def test_code_that_was_cached_for_other_types_is_a_miss(launch, tmp_path):
    launch("from caller import whole; whole(10); whole(0.5); sys.exit()")
    whole, real = sorted(tmp_path.rglob("*.nbc"))
    whole.write_bytes(real.read_bytes())
    assert [launch(), launch()] == ["21 compiled", "21 cached"]


def test_without_numbas_private_names_kernels_are_compiled_plainly(launch):
    prelude = """
import numba.core.caching
del numba.core.caching.CompileResultCacheImpl
import caller
print(caller.whole(10))
sys.exit()
"""
    assert launch(prelude) == "21"
