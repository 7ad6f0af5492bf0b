"""Small files that describe huge tables, and large ones where memory is short."""

import gzip
import io
import struct
import subprocess
import sys
import textwrap
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest

from clusterapp.errors import InputError
from clusterapp.project.storage.archive import Archive
from clusterapp.tables import limits
from clusterapp.tables.parquet_pages import unpacked_sizes
from clusterapp.tables.reading.opening import read_table

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's memory caps")


def test_a_gzip_bomb_is_refused_from_its_start(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**27)
    member = gzip.compress((b"1," + b"a" * 2**20 + b"\n") * 8)
    # Were it unpacked up to the limit, the damage would be met first.
    with pytest.raises(limits.TooLarge):
        read(gzip.compress(b"x,y\n") + member * 12 + b"damage" + member * 100)


def parquet_of(texts, **options):
    pl.DataFrame({"text": texts}).write_parquet(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def test_parquet_pages_are_measured():
    texts = [f"{i}".ljust(10_000) for i in range(300)]
    assert unpacked_sizes(parquet_of(texts, row_group_size=100)) == pytest.approx([1e6] * 3, 0.01)


@pytest.mark.parametrize("distinct", [1, 100])
def test_parquet_that_unpacks_huge_is_refused(read, monkeypatch, distinct):
    content = parquet_of([f"{i % distinct}".ljust(50_000) for i in range(100)], statistics=False)
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    with pytest.raises(limits.TooLarge):
        read(content)
    with ZipFile(io.BytesIO(), "w") as project, pytest.raises(limits.TooLarge):
        project.writestr("column", content)
        Archive(project).read_frame("column", {"text": pl.String}, 100)


@linux_only
def test_an_xls_with_a_cell_far_outside_the_sheet_is_refused(read):
    content = Path(__file__).with_name("survey.xls").read_bytes()
    number_at = b"\x03\x02\x0e\x00" + struct.pack("<HH", 5, 2)
    assert content.count(number_at) == 1
    with pytest.raises(InputError):
        read(content.replace(number_at, number_at[:4] + b"\xff" * 4))


@linux_only
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_memory_cap_gives_a_message_and_no_abort(tmp_path, suffix):
    path = tmp_path / f"in.{suffix}"
    frame = pl.DataFrame(np.arange(4_000_000).reshape(-1, 8) % 97)
    getattr(frame, f"write_{suffix}")(path)
    assert read_table(path).n_rows == 500_000
    script = """
        import resource, sys
        from clusterapp.cli import main
        import clusterapp.cli.info
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 150 * 2**20,) * 2)
        sys.exit(main(["info", sys.argv[1]]))
    """
    command = [sys.executable, "-c", textwrap.dedent(script), path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "not enough memory" in done.stderr
