import csv
import gzip
import io
import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterapp.errors import InputError
from clusterapp.tables.reading import blocks
from clusterapp.tables.reading.opening import read_batches
from clusterapp.tables.table import Dialect
from clusterapp.tables.writing.formats import (
    as_text,
    text_for_clipboard,
    write_batches,
    write_frame,
    write_table,
)


@pytest.mark.parametrize(
    ("text", "encoding", "added"),
    [
        ("code,,a,a\n007,NA, x ,1.50\n", "ascii", [",distance", ",0.5"]),
        ("\ufeffГород;v\r\nТверь;1,50\r\n", "utf-8", [";distance", ";0,5"]),
        ("Город;v\r\nТверь;1 200,5\r\n", "cp1251", [";distance", ";0,5"]),
        ("\ufeffимя\tv\rа\t1.5\r", "utf-16-le", ["\tdistance", "\t0.5"]),
        ("sep=|\na|v\né|1\n", "utf-8", ["", "|distance", "|0.5"]),
        ('a b v\n"x y" "" 1,5\n', "ascii", [" distance", " 0,5"]),
    ],
)
def test_export_is_the_file_with_more_columns(read, tmp_path, text, encoding, added):
    table = read(text.encode(encoding))
    end = table.source.dialect.line_end
    expected = "".join(a + b + end for a, b in zip(text.split(end), added, strict=False))
    for name, unpack in [("o.csv", bytes), ("o.csv.gz", gzip.decompress)]:
        write_table(tmp_path / name, table, {"distance": pl.Series([0.5])})
        assert unpack((tmp_path / name).read_bytes()) == expected.encode(encoding)


@pytest.mark.parametrize(("word", "encoding"), [("Größe", "cp1252"), ("size", "ascii")])
def test_text_that_the_encoding_cannot_hold_gives_utf_8(read, tmp_path, word, encoding):
    table = read(f"{word}\n1\n".encode(encoding))
    write_table(tmp_path / "o.csv", table, {"name": pl.Series(["малый"])})
    assert (tmp_path / "o.csv").read_bytes() == f"{word},name\n1,малый\n".encode("utf-8-sig")


def test_formulas_are_guarded_and_counted(read, tmp_path):
    table = read("=h,v\n=1+1,-1\n@a,-2+3\n-,+4\n-5%,5\nok,6\n")
    extra = {"name": pl.Series(["+x", "a", "a", "a", "a"], dtype=pl.Categorical)}
    written = write_table(tmp_path / "o.csv", table, extra)
    expected = "'=h,v,name\n'=1+1,-1,'+x\n'@a,'-2+3,a\n-,+4,a\n-5%,5,a\nok,6,a\n"
    assert ((tmp_path / "o.csv").read_text(), written.guarded) == (expected, 5)
    assert write_table(tmp_path / "o.csv", table, extra, verbatim=True).guarded == 0
    assert (tmp_path / "o.csv").read_text() == expected.replace("'", "")
    assert as_text(table, {}, np.array([1])) == "'=h\tv\n'@a\t'-2+3\n"


def test_rows_of_texts_for_the_clipboard():
    rows = [["name", "v"], ["=a", "-1,200"], ["b\tc", ""]]
    assert text_for_clipboard(rows) == 'name\tv\n\'=a\t-1,200\n"b\tc"\t\n'


def test_a_taken_name_gets_a_suffix(read, tmp_path):
    write_table(tmp_path / "o.csv", read("cluster,cluster_2\n1,2\n"), {"cluster": pl.Series([3])})
    assert (tmp_path / "o.csv").read_text() == "cluster,cluster_2,cluster_3\n1,2,3\n"


def test_a_frame_follows_the_dialect(tmp_path):
    write_frame(tmp_path / "o.csv", pl.DataFrame({"n": [1], "x": [-0.25]}), Dialect(";", ","))
    assert (tmp_path / "o.csv").read_text() == "n;x\n1;-0,25\n"


def test_streaming_gives_the_same_file(read, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1000)
    content = ("name;v\n" + "a;1,5\n" * 900 + "Тверь;2\n").encode("cp1251")
    batches = read_batches(read(content).source.path)
    assert write_batches(tmp_path / "o.csv", ((batch, {}) for batch in batches)).rows == 901
    assert (tmp_path / "o.csv").read_bytes() == content


WORDS = st.text("abcXYZ ,;\t\"\n|'", max_size=6).map(lambda text: f"w{text}")
NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-999, 99_999) | st.none()


@given(
    rows=st.lists(st.tuples(WORDS, NUMBERS, NUMBERS), max_size=8),
    separator=st.sampled_from(",;\t |"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1251", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_dialect_reads_back_equal(
    read, tmp_path, rows, separator, decimal, encoding, line_end, quoting
):
    rows = [("Größe" if encoding == "cp1252" else "Тверь", 0.5, -0.25), *rows]
    texts = [
        (word, *("NA" if v is None else repr(v).replace(".", decimal) for v in values))
        for word, *values in rows
    ]
    file = io.StringIO()
    quoting = csv.QUOTE_ALL if separator == " " else quoting
    writer = csv.writer(file, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([("name", "a", "b"), *texts])
    table = read(file.getvalue().encode(encoding))
    assert table.cells.rows() == texts
    np.testing.assert_array_equal(table.numbers("a"), np.array([row[1] for row in rows], float))

    labels = pl.Series([None if row[1] is None else i for i, row in enumerate(rows)])
    write_table(tmp_path / "o.csv", table, {"cluster": labels})
    back = read((tmp_path / "o.csv").read_bytes())
    assert back.cells.drop("cluster").rows() == texts
    np.testing.assert_array_equal(back.numbers("cluster"), labels.to_numpy())


@pytest.mark.parametrize("name", ["nowhere/o.csv", ".", "o.xls"])
def test_an_unwritable_place_is_an_input_error(read, tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"):
        write_table(tmp_path / name, read("v\n1\n"))


SAVE = """
import os, resource, signal, sys
import numpy as np
from clusterapp.errors import InputError
from clusterapp.tables.table import Table
from clusterapp.tables.writing.formats import write_batches, write_table
table = Table.from_numbers({"x": np.random.default_rng(0).random(5000)})
"""
KILLED = """
def batches():
    yield table, {}
    os.kill(os.getpid(), signal.SIGKILL)
write_batches(sys.argv[1], batches())
"""
FULL = """
resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
for path in sys.argv[1:]:
    try:
        write_table(path, table)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
def test_a_kill_or_a_full_disk_leaves_the_previous_file_whole(tmp_path):
    paths = [tmp_path / name for name in ("o.csv", "o.parquet", "o.xlsx")]
    for path in paths:
        path.write_text("previous")
    full = subprocess.run([sys.executable, "-c", SAVE + FULL, *paths], capture_output=True)
    assert (full.stdout.count(b"Cannot write"), full.stderr) == (3, b"")
    assert sorted(tmp_path.iterdir()) == paths
    assert subprocess.run([sys.executable, "-c", SAVE + KILLED, paths[0]]).returncode == -9
    assert [path.read_text() for path in paths] == ["previous"] * 3


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks a file that is open")
def test_a_file_that_another_program_holds_open_is_named(read, tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with path.open(), pytest.raises(InputError, match="open in another program"):
        write_table(path, read("x\n1\n"))
    assert path.read_text() == "old"
