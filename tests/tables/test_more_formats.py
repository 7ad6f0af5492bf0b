"""ARFF, SPSS, Stata and zip archives."""

import datetime as dt
import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

from clusterapp.errors import InputError
from clusterapp.tables import limits
from clusterapp.tables.edits import SetNumbers
from clusterapp.tables.reading import arff
from clusterapp.tables.reading.opening import ReadOptions, read_batches, read_table
from clusterapp.tables.reading.rereading import original_of
from clusterapp.tables.roles import Declared, Role
from clusterapp.tables.writing.formats import write_table

HERE = Path(__file__).parent
FAULTS = HERE / "faults"
NAN = np.nan
CSV = "a,b\n1,2\n3,4\n"
ARFF = """% Ann's "survey
@RELATION 'a survey'

@attribute\t'the name'\tstring
@ATTRIBUTE depth REAL [0, 10]
@attribute day date "dd/MM/yyyy"
@attribute kind{'b, c', a}  % a comment
@data
'O\\'Neil', 1.250, 05/01/2020, a
% a comment
"Тверь",?,?,'b, c',{2}
'50%'\t3\t06/02/2021\ta % a comment
"""


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("weka.arff", "arff"),
        ("survey.sav", "spss"),
        ("survey.dta", "stata"),
        ("one_csv.zip", "text"),
    ],
)
def test_the_content_decides_the_format(read, tmp_path, name, form):
    table = read((FAULTS / name).read_bytes(), "данные.txt")
    assert (table.source.format, table.n_rows) == (form, 60)
    assert table.numbers("a").sum() == pytest.approx(2962.3)
    edited = SetNumbers([0], {"a": [1]}).apply(table)[0]
    assert original_of(edited).cells.equals(table.cells)
    assert read_table(write_table(tmp_path / "out.csv", table).path).cells.equals(table.cells)
    assert read_table(FAULTS / name, ReadOptions(max_rows=7)).n_rows == 7


@pytest.mark.parametrize(
    "content",
    [ARFF, ARFF.replace("\n", "\r\n"), ARFF.encode("utf-16"), gzip.compress(ARFF.encode())],
    ids=["plain", "crlf", "utf-16", "gzip"],
)
def test_arff(read, content):
    table = read(content)
    assert table.cells.to_dict(as_series=False) == {
        "the name": ["O'Neil", "Тверь", "50%"],
        "depth": ["1.250", None, "3"],
        "day": ["2020-01-05", None, "2021-02-06"],
        "kind": ["a", "b, c", "a"],
    }
    np.testing.assert_array_equal(table.numbers("depth"), [1.25, NAN, 3])
    assert [c.declared.role for c in table.columns] == [None, None, Role.DATE, Role.CATEGORY]


def test_sparse_arff_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(arff, "_BATCH_CELLS", 4)
    path = tmp_path / "in.arff"
    header = "@relation r\n@attribute x numeric\n@attribute y {no,yes}\n@data\n"
    path.write_text(header + "{0 5}\n{1 yes}\n{}\n")
    batches = [each.cells.rows() for each in read_batches(path)]
    assert batches == [[("5", "no"), ("0", "yes")], [("0", "no")]]


def test_a_short_arff_row_is_named(read):
    with pytest.raises(InputError, match="13"):
        read(ARFF + "a,1\n")


def test_spss(tmp_path):
    data = {
        "agree": [3, 1, 9, None],
        "town": [2, 1, 1, 2],
        "age": [30, 99, -1, 40],
        "score": [1.5, 2, 3, 4],
        "region": [1, 2, 1, 2],
        "sex": ["f", "m", "x", ""],
        "day": [dt.date(2020, 1, 5), None, dt.date(1900, 2, 3), None],
        "at": [dt.datetime(2020, 1, 5, 10, 30), None, None, None],
        "took": [108_000, 1.5, None, 0],
    }
    pyreadstat.write_sav(
        pl.DataFrame(data, strict=False),
        path := tmp_path / "in.zsav",
        compress=True,
        column_labels={"agree": "Вы согласны?"},
        variable_value_labels={
            "agree": {3: "Yes", 1: "No", 2: "Partly", 9: "Refused", 8: "Unsure"},
            "town": {1: "Tver", 2: "Omsk"},
            "age": {99: "Refused", 40: "Forty"},
            "sex": {"f": "Female", "m": "Male"},
        },
        missing_ranges={"agree": [8, 9], "age": [{"lo": -9, "hi": -1}, 99], "sex": ["x"]},
        variable_measure={"agree": "ordinal", "age": "scale"}
        | dict.fromkeys(["score", "region"], "nominal"),
        variable_format={"took": "TIME11.2"},
    )
    table = read_table(path)
    assert {column.name: column.declared for column in table.columns} == {
        "agree": Declared(Role.ORDINAL, ("No", "Partly", "Yes"), ("Refused",), "Вы согласны?"),
        "town": Declared(Role.CATEGORY, ("Tver", "Omsk")),
        "age": Declared(missing_codes=(-1, 99)),
        "score": Declared(),
        "region": Declared(Role.CATEGORY),
        "sex": Declared(Role.CATEGORY, ("Female", "Male"), ("x",)),
        "day": Declared(Role.DATE),
        "at": Declared(Role.DATE),
        "took": Declared(),
    }
    first = ("Yes", "Omsk", "30", "1.5", "1", "Female", "2020-01-05", "2020-01-05 10:30:00")
    assert table.cells.row(0) == (*first, "30:00:00")
    assert table.cells["agree"].to_list() == ["Yes", "No", "Refused", None]
    assert table.numbers("age").tolist() == data["age"]
    np.testing.assert_array_equal(table.numbers("took"), [108_000, 1.5, NAN, 0])
    exported = pl.read_parquet(write_table(tmp_path / "out.parquet", table).path)
    assert [exported[name].to_list() for name in ("day", "at")] == [data["day"], data["at"]]
    assert read_table(path, ReadOptions(kinds={"town": "number"})).numbers("town")[0] == 2


@pytest.mark.parametrize("version", [114, 118])
def test_stata(tmp_path, version):
    days = pd.to_datetime(["2020-02-01", "1959-07-01"])
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["large", "small"], ["small", "large"]),
            "x": np.array([5.1, NAN], np.float32),
            **dict.fromkeys(["td", "tm", "tq", "tc"], days),
        }
    )
    forms = {name: name for name in frame.columns[2:]}
    frame.to_stata(
        path := tmp_path / "in.dta", write_index=False, convert_dates=forms, version=version
    )
    table = read_table(path)
    assert table.cells.rows() == [
        ("large", "5.1", "2020-02-01", "2020-02-01", "2020-01-01", "2020-02-01 00:00:00"),
        ("small", None, "1959-07-01", "1959-07-01", "1959-07-01", "1959-07-01 00:00:00"),
    ]
    assert table.column("size").declared == Declared(Role.CATEGORY, ("small", "large"))


def test_stata_says_why_a_value_is_missing(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"x": [1.5, "a", 3.5], "agree": [1, "b", 2]}),
        path := tmp_path / "in.dta",
        missing_user_values={"x": ["a"], "agree": ["b"]},
        variable_value_labels={"agree": {1: "No", 2: "Yes", "b": "Refused"}},
    )
    table = read_table(path)
    assert (table.cells.row(1), table.notes) == ((".a", "Refused"), ())
    np.testing.assert_array_equal(table.numbers("x"), [1.5, NAN, 3.5])
    assert table.column("agree").declared == Declared(Role.CATEGORY, ("No", "Yes"), ("Refused",))


@pytest.mark.parametrize("name", ["survey.sav", "survey.dta", "one_csv.zip"])
def test_a_file_that_is_cut_short(read, name):
    with pytest.raises(InputError, match="damaged"):
        read((FAULTS / name).read_bytes()[:-300])


def test_parquet_keeps_the_order_of_its_categories():
    table = read_table(HERE / "ordered.parquet")  # Written by pandas, through pyarrow.
    assert table.column("s").declared == Declared(Role.ORDINAL, ("low", "unused", "mid", "high"))
    assert table.column("t").declared == Declared(Role.CATEGORY)


def test_what_is_no_table_in_an_archive_is_ignored(read):
    others = ["d/", "__MACOSX/d/._a.csv", ".hidden/b.csv", "d/.c.csv", "README.txt", "map.png"]
    table = read(zipped(dict.fromkeys(others, "") | {"d/a.csv": CSV}), "in.zip")
    assert (table.names, table.source.path.name) == (("a", "b"), "in.zip")


@pytest.mark.parametrize("name", ["period.parquet", "hidden_sheet.xlsx", "weka.arff"])
def test_any_format_may_be_zipped(read, name):
    table = read(zipped({"data": (FAULTS / name).read_bytes()}))
    assert table.cells.equals(read_table(FAULTS / name).cells)


@pytest.mark.parametrize(
    ("members", "message"),
    [({"a.csv": CSV, "b.txt": CSV}, "'a.csv', 'b.txt'"), ({}, "no table")],
)
def test_an_archive_needs_one_table(read, members, message):
    with pytest.raises(InputError, match=message):
        read(zipped(members))


def test_the_limit_is_on_what_is_unpacked(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(limits.TooLarge):
        read(zipped({"a.csv": CSV * 1000}))
