"""Workbooks and Parquet, whose cells have types of their own."""

import datetime as dt
import zipfile
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

from clusterapp.errors import InputError
from clusterapp.tables import limits
from clusterapp.tables.edits import SetNumbers
from clusterapp.tables.reading import parquet
from clusterapp.tables.reading.archives import checked_content
from clusterapp.tables.reading.opening import ReadOptions, read_batches, read_table
from clusterapp.tables.table import Table
from clusterapp.tables.writing import xlsx_writer
from clusterapp.tables.writing.formats import write_batches, write_table


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i + 1, 1, row)
    return path


def test_workbook_cells_keep_their_digits(tmp_path):
    rows = [
        ["code", "small", "mixed", "day"],
        ["007", 1.23456789e-12, 1.234, dt.date(2020, 1, 2)],
        ["0420", 123456789.123456, "2,5", dt.date(2020, 1, 3)],
        ["9", 0.12345678901234, "1 200", dt.date(2020, 1, 4)],
    ]
    table = read_table(workbook(tmp_path / "a.XLSX", data=rows))
    assert table.cells["code"].to_list() == ["007", "0420", "9"]
    assert table.cells["small"][1] == "123456789,123456"
    assert table.numbers("small").tolist() == [row[1] for row in rows[1:]]
    assert table.numbers("mixed").tolist() == [1.234, 2.5, 1200]
    assert (table.column("day").kind, table.text(0, "day")) == ("text", "2020-01-02")
    assert table.source.header_row == 2


def test_a_time_or_a_duration_gets_no_date(tmp_path):
    rows = [["at", "depth"], [dt.time(1, 30), 2.5], [dt.timedelta(hours=28, seconds=9), 4]]
    table = read_table(workbook(tmp_path / "a.xlsx", data=rows))
    assert table.cells["at"].to_list() == ["01:30:00", "28:00:09"]


def test_a_typed_1_234_is_told_from_a_true_one(tmp_path):
    rows = [["typed", "true", "mark"], ["1.234", 1.234, "0,5"], ["7", 7, "1,5"]]
    table = read_table(workbook(tmp_path / "a.xlsx", data=rows))
    assert (table.numbers("typed")[0], table.numbers("true")[0]) == (1234, 1.234)


def test_sheet_choice(tmp_path):
    contents = [["no", "title"], [1, "First"], [2, "Second"], [3, "Third"]]
    path = workbook(
        tmp_path / "a.xlsx", blank=[], contents=contents, real=[["x", "y"], [1, 5], [7, 2]]
    )
    assert read_table(path).source.sheet == "real"
    assert read_table(path, ReadOptions(sheet="Contents")).n_rows == 3
    with pytest.raises(InputError, match="blank, contents, real"):
        read_table(path, ReadOptions(sheet="other"))


def test_a_cell_in_the_far_corner_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(1_048_575, 4000, 1)
    with pytest.raises(limits.TooLarge):
        read_table(tmp_path / "a.xlsx")


def test_a_workbook_that_unpacks_huge_is_refused(tmp_path, monkeypatch):
    path = workbook(tmp_path / "a.xlsx", data=[["x"], [1]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2**20))
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    with pytest.raises(limits.TooLarge, match="unpacked"):
        checked_content(path.read_bytes())


def test_xlsx_export_keeps_text_as_text(read, tmp_path):
    table = read("code;v;note\n007;1,5;=1+1\n90071992547409931;NA;<r>&</r>\n5;2;http://a.b\n")
    extra = {"cluster": pl.Series([1, None, 2])}
    write_table(tmp_path / "o.xlsx", table, extra, sheets={"clusters": pl.DataFrame({"n": [1]})})
    back = read_table(tmp_path / "o.xlsx")
    assert back.source.sheets == ("data", "clusters")
    assert back.cells.rows() == [
        ("007", "1.5", "=1+1", "1"),
        ("90071992547409931", "NA", "<r>&</r>", None),
        ("5", "2", "http://a.b", "2"),
    ]
    with zipfile.ZipFile(tmp_path / "o.xlsx") as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet and b"<v>1.5</v>" in sheet


def test_xlsx_refuses_what_it_cannot_hold(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="longer than"):
        write_table(tmp_path / "o.xlsx", read(f"v,t\n1,{'a' * 40_000}\n"))
    monkeypatch.setattr(xlsx_writer, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="at most 1 rows"):
        write_table(tmp_path / "o.xlsx", read("v\n1\n2\n"))
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.fixture
def typed():
    moments = pl.Series([dt.datetime(2020, 1, 2, 3, 4, 5, 678), None])
    return pl.DataFrame(
        {
            "i8": pl.Series([1, None], dtype=pl.Int8),
            "big": [2**62 + 1, 5],
            "f32": pl.Series([5.1, float("nan")], dtype=pl.Float32),
            " f64": [0.1 + 0.2, float("inf")],
            "money": [Decimal("1.10"), None],
            "text": ["", None],
            "digits": ["007", "1,5"],
            "flag": [True, None],
            "day": [dt.date(2020, 1, 2), None],
            "moment": moments,
            "zoned": moments.dt.replace_time_zone("Europe/Berlin"),
            "time": [dt.time(1, 2, 3, 4), None],
            "span": [dt.timedelta(seconds=1.5), None],
            "kind": pl.Series(["a", None], dtype=pl.Enum(["b", "a"])),
            "bytes": [b"\0\xff", None],
            "list": [[1, 2], None],
            "record": [{"a": 1.5}, None],
        }
    )


def test_parquet_keeps_its_types(typed, tmp_path, monkeypatch):
    typed.write_parquet(tmp_path / "in[1].parquet")
    table = read_table(tmp_path / "in[1].parquet")
    assert table.numbers("f32")[0] == 5.1
    assert table.column("f64").strays.tolist() == [1]
    write_table(tmp_path / "whole.parquet", table)
    monkeypatch.setattr(parquet, "_BATCH_CELLS", typed.width)
    batches = ((batch, {}) for batch in read_batches(table.source.path))
    assert write_batches(tmp_path / "streamed.parquet", batches).rows == 2
    for name in ("whole", "streamed"):
        back = pl.read_parquet(tmp_path / f"{name}.parquet")
        assert back.schema == typed.schema
        assert back.equals(typed)


def test_an_edit_widens_a_parquet_type(typed, tmp_path):
    typed.write_parquet(tmp_path / "in.parquet")
    edit = SetNumbers([0], {"i8": [1.5], "money": [1.2345]})
    write_table(tmp_path / "out.parquet", edit.apply(read_table(tmp_path / "in.parquet"))[0])
    assert pl.read_parquet(tmp_path / "out.parquet")["i8", "money"].row(0) == (1.5, 1.2345)


def test_parquet_from_text_makes_numbers_where_nothing_is_lost(read, tmp_path):
    write_table(tmp_path / "o.parquet", read("a;b;c;d\n1;1,5;007;1\nNA;2;8;oops\n3;3;9;2\n"))
    assert pl.read_parquet(tmp_path / "o.parquet").rows()[:2] == [
        (1, 1.5, "007", "1"),
        (None, 2.0, "8", "oops"),
    ]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_over_a_thousand_columns(tmp_path, suffix):
    table = Table.from_numbers({f"c{i}": [i + 0.5, 1] for i in range(1001)})
    write_table(tmp_path / f"o.{suffix}", table)
    back = read_table(tmp_path / f"o.{suffix}")
    assert (back.names, back.numbers("c1000").tolist()) == (table.names, [1000.5, 1])


def test_ods_repeats_count_only_where_there_are_values(tmp_path):
    def ods(rows, columns):
        row = '<table:table-row table:number-rows-repeated="{}">\n<table:table-cell {} '
        row += 'table:number-columns-repeated="{}"/>\n</table:table-row>'
        filled = row.format(rows, 'office:value-type="float" office:value="1.5"', columns)
        sheet = f'<table:table table:name="a">{filled}{row.format(10**6, "", 16_384)}</table:table>'
        with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr("content.xml", f"<office:spreadsheet>{sheet}</office:spreadsheet>")
        return read_table(tmp_path / "a.ods")

    assert ods(3, 2).cells.rows() == [("1.5", "1.5")] * 3
    with pytest.raises(limits.TooLarge):
        ods(10**6, 4000)


def test_xls():
    table = read_table(Path(__file__).with_name("survey.xls"))
    assert (table.source.sheet, table.source.header_row) == ("Данные", 3)
    assert table.cells.row(0) == ("Тверь", "007", "2.5", "6.9", "2020-04-01")
    assert table.numbers("глубина").tolist() == [2.5, 4, 0.123456789012, 12]
    assert table.column("pH").missing == 1
