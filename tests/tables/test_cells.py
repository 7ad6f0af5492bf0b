"""Units, footnote marks and durations, and the codes that only look like them."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from clusterapp.tables.edits import SetTexts
from clusterapp.tables.notes import ReadingNote, Unused
from clusterapp.tables.numbers import parse_numbers, units_of
from clusterapp.tables.reading import blocks
from clusterapp.tables.reading.opening import ReadOptions, read_batches, read_table
from clusterapp.tables.writing.formats import write_table

FAULTS = Path(__file__).with_name("faults")
NAN = np.nan


def column_of(cells):
    return "name;v\n" + "".join(f"r;{cell}\n" for cell in cells.split("|"))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("20.0 kg|3kg|4 Kg|5 кг|6|7 kgs.|8 kg*|9 kg p", [20, 3, 4, 5, 6, 7, 8, 9]),
        ("15 км|1 200,5 км|0,5км", [15, 1200.5, 0.5]),
        ("1,200 km|950 km", [1200, 950]),
        ("37°C|−3.5 °C|2℃|4 ºC", [37, -3.5, 2, 4]),
        ("3 m²|4 m2|5 кв. м|6 sq m", [3, 4, 5, 6]),
        ("5 mg/dL|1.5e3 mg/dL", [5, 1500]),
        ("100m|400m", [100, 400]),
        ("142 min|90 min", [142, 90]),
        ("1 year|2 years", [1, 2]),
        ("1 room|3 rooms|0", [1, 3, 0]),
        ("23.4 kmpl|17 kmpl", [23.4, 17]),
        ("290 K|300 K", [290, 300]),
        ("5 Nm|6 Nm|7 Nm|8 Nm|9 Nm|4", [5, 6, 7, 8, 9, 4]),
        ("120円|80円", [120, 80]),
        ("17.3*|2**|12†|3.1 [1]|4[note 2]|5¹|6.5ᵃ|7 (p)|*8", [17.3, 2, 12, 3.1, 4, 5, 6.5, 7, 8]),
        ("80.2 e|12 p|4.5 bep|: c|:|3 s|4 d|2.5r", [80.2, 12, 4.5, NAN, NAN, 3, 4, 2.5]),
        ("339108003p|76177|120b", [339_108_003, 76_177, 120]),
        ("12%*|13% p|14%", [12, 13, 14]),
        ("１２．５|－３|１，２３４．５ kg|٤٢", [12.5, -3, 1234.5, 42]),
        ("1:19:12|30:00:00|-0:00:01.5|3:45", [4752, 108_000, -1.5, 225]),
        ("1h 20m|45m|2h|30 s|1h20m5s|0:10", [4800, 2700, 7200, 30, 4805, 10]),
        ("2 days 03:00:00|1 day, 0:00:01|3 days|-1 days +23:00:00", [183600, 86401, 259200, -3600]),
        ("1 ч 20 мин|1,5 часа|2 hours, 1 minute", [4800, 5400, 7260]),
        ("PT1H20M|P1DT1S|PT0.5S", [4800, 86_401, 0.5]),
        ("45 min|2 h", [2700, 7200]),
        ("58.1|59.5|1:02.5", [58.1, 59.5, 62.5]),
    ],
)
def test_numbers(read, cells, values):
    table = read(column_of(cells))
    np.testing.assert_array_equal(table.numbers("v"), values)
    assert table.notes == ()
    assert table.cells["v"].to_list() == cells.split("|")


@pytest.mark.parametrize(
    "cells",
    [
        "12A|7b|3C",
        "12A|14A|3A",
        "7а|7б|8в|8г",
        "7 a|7 b|8 b|8 c|9 a|9 c|9 d",
        "1|2|3|4|5|6|7|8|9|10|11|12|12A|7b",
        "1st|2nd|3rd",
        "4th|5th|6th",
        "18-29|30-44|60+",
        "18-29 years|30-44 years",
        "12 Main Street|14 Main Street",
        "12 Broadway|14 Broadway",
        "5 may|12 may",
        "1 low|2 medium|3 high",
        "1.2 million|2 million|3 million|4 million|5 million|900000",
        "9 am|1 pm|5 pm",
        "10⁵|10³",
        "4E07|5E02|3E07|1E09|2E02|1D03",
        "4E07|5E02|3E11",
        "2020-01-05 10:00|2020-01-06 11:00",
        "2:1|3:0",
        "1,2|1|2|3|1,2,3|2,3,4|1|2|3|4|1|2",
        "1,2|1|2|3|2,3|1,3|1,2|2",
        "1,2|1,3|1,4|2,3|2,4|3,4|1,2|2,4|3|4|other",
        "1, 2|1|2|3|2, 3|1",
    ],
)
def test_text(read, cells):
    table = read(column_of(cells))
    assert table.column("v").kind == "text"


@pytest.mark.parametrize(
    "cells",
    [
        "1,2|1,3|2,4",
        "1|1,5|2|2,5|3|3,5|4|4,5|5",
        "1|1,3|1,7|2|2,3|2,7|1|2",
        "1,2|1,3|1,4|1,5|2,6|2,7|2,8|2,9|3",
        "1,2|2,3|2,2|1,3|1|2|3|1,2",
    ],
)
def test_decimal_commas_are_no_lists(read, cells):
    expected = [float(cell.replace(",", ".")) for cell in cells.split("|")]
    assert read(column_of(cells)).numbers("v").tolist() == expected


def test_a_list_has_no_say_in_the_decimal_mark(read):
    table = read_table(FAULTS / "multi_select.csv")
    assert (table.column("channels").kind, table.source.dialect.decimal) == ("text", ".")
    lists = ["1,2", "1", "2", "3", "2,3", "1,3", "1,2"]
    table = read("a\tb\tc\n" + "".join(f"{each}\t1,250\t0.5\n" for each in lists))
    assert table.numbers("b")[0] == 1250


@pytest.mark.parametrize("odd", ["12:30", "12A", "5 apples", "3 million", "1.2k"])
def test_one_odd_cell_is_a_stray(read, odd):
    assert read(column_of(f"70|80|90|75|{odd}")).column("v").strays.tolist() == [4]


@pytest.mark.parametrize(
    ("cells", "units"),
    [
        ("2 kg|500 g", "g, kg"),
        ("2 m|50 cm|1", "cm, m"),
        ("2kg|5 lbs", "kg, lb"),
        ("5°C|41°F", "°C, °F"),
    ],
)
def test_mixed_units(read, cells, units):
    assert read(column_of(cells)).column("v").unused_reason == Unused.MIXED_UNITS(units=units)


@pytest.mark.parametrize(
    ("name", "column", "total"),
    [
        ("eurostat_flags.tsv", "2021", 2962.3),
        ("star_notes.csv", "a", 2962.3),
        ("units_in_cells.csv", "weight", 2962.3),
        ("durations.csv", "run_time", 177_737),
    ],
)
def test_files(name, column, total):
    table = read_table(FAULTS / name)
    assert table.n_rows == 60
    assert table.numbers(column).sum() == pytest.approx(total)
    assert not any(column.missing for column in table.columns)


def test_codes_like_exponents():
    assert read_table(FAULTS / "code_like_exponent.csv").column("well").kind == "text"


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("site,10 cm,20 cm\na,1.5,2\nb,3,4\n", ["site", "10 cm", "20 cm"], 2),
        ("0.5 h,1.5 h\n1.5,2\n3,4\n", ["0.5 h", "1.5 h"], 2),
        ("day,08:00,09:00\na,1,2\n", ["day", "08:00", "09:00"], 1),
        ("land,2020,2020*\nA,5,6\nB,7,8\n", ["land", "2020", "2020*"], 2),
        ("17.3*,56.4\n20,60.6\n50.9,18.6\n", ["column1", "column2"], 3),
        ("2 kg,170 cm\n3 kg,180 cm\n", ["column1", "column2"], 2),
        ("Spring survey\nmass,height\n2 kg,170 cm\n3 kg,180 cm\n", ["mass", "height"], 2),
        ("mass\n2,5 kg\n3 kg\n", ["mass"], 2),
        ("took\n2 days 03:00:00\n1 days 00:10:00\n", ["took"], 2),
        ("x kind\n1 b\n2 c\n", ["x", "kind"], 2),
        ("id,Fan?,Age\n,Response,Response\n1,Yes,18-29\n2,No,30-44\n", ["id", "Fan?", "Age"], 2),
    ],
)
def test_headers(read, text, names, rows):
    table = read(text)
    assert (list(table.names), table.n_rows) == (names, rows)


def test_an_item_comes_before_its_long_question(read):
    question = "Please rank these films in your order of preference"
    table = read(f"id,Fan?,{question},,\n,Response,One,Two,Three\n7,Yes,1,2,3\n9,No,3,2,1\n")
    assert table.names[:3] == ("id", "Fan?", f"One ({question})")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_exports_keep_the_cells(read, tmp_path, suffix):
    table = read("a,b,c,d,e,f\n17.3*,80.2 e,-2 kg,1:19:12,: c,１２\n1.5,3 (e),3 kg,45m,4,5\n")
    assert {column.kind for column in table.columns} == {"number"}
    written = write_table(tmp_path / f"out{suffix}", table)
    assert read_table(written.path).cells.equals(table.cells)


def test_typed_cells(read):
    table = read("a,b\n2 kg,0:10:00\n3 kg,0:20:00\n")
    table, _ = SetTexts([0, 1], {"a": ["7.5 kg*", ": c"], "b": ["1h 20m", "90"]}).apply(table)
    np.testing.assert_array_equal(
        [table.numbers("a"), table.numbers("b")], [[7.5, NAN], [4800, 90]]
    )


@pytest.mark.parametrize(
    ("column", "cell", "value"),
    [("1h 20m", "45m", 2700), ("45 min", "1h 20m", 80), ("3 rooms", "1 room", 1)],
)
def test_a_further_cell_is_read_in_the_unit_of_its_column(read, column, cell, value):
    units = units_of(pl.Series([column]), ".")
    assert read(column_of(cell), units={"V": units}).numbers("v").tolist() == [value]
    assert parse_numbers(pl.Series([cell]), ".", units)[0].tolist() == [value]
    assert len(units) == 1


def test_batches_keep_to_the_first_units(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1024)
    path = tmp_path / "in.csv"
    path.write_text("took,mass\n1h 20m,2 kg\n" + "45m,2 kg\n" * 500 + "45m,5 lb\n" * 500)
    batches = list(read_batches(path, ReadOptions()))
    assert len(batches) > 3
    assert set(np.concatenate([each.numbers("took") for each in batches])) == {4800, 2700}
    assert ReadingNote.MIXED_UNITS(column="mass", units="kg, lb") in batches[-1].notes
