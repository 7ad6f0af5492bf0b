"""Text files as people save them."""

import copy
import gzip

import numpy as np
import polars as pl
import pytest

from clusterapp.activity import Activity, Cancelled
from clusterapp.errors import InputError
from clusterapp.tables import limits
from clusterapp.tables.reading import blocks
from clusterapp.tables.reading.opening import AmbiguousNumbers, read_batches, read_pasted

CLEAN = "site,depth,ph\na,2.5,6.9\nb,4,7.2\nc,1.25,7\n"
SAME_AS_CLEAN = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'site,depth,ph\na,"2,5","6,9"\nb,4,"7,2"\nc,"1,25",7\n',
    "a mark for each column": "site;depth;ph\na;2,5;6.9\nb;4;7.2\nc;1,25;7\n",
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": " site   depth  ph\n  a\t 2.5   6.9 \n  b     4   7.2\n  c   1.25    7\n",
    "doubled tabs": "site\tdepth\tph\na\t\t2.5\t6.9\nb\t4\t7.2\nc\t1.25\t7\n",
    "padded": CLEAN.replace(",", " , "),
    "space before quotes": '"site", "depth", "ph"\n"a", "2.5", 6.9\n"b", 4, 7.2\n"c", 1.25, 7',
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "crcrlf": CLEAN.replace("\n", "\r\r\n"),
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "ctrl-z": CLEAN + "\x1a",
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "utf-32": CLEAN.encode("utf-32"),
    "utf-16 big endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Spring survey\n" + CLEAN,
    "padded title": "Spring survey,,\n,,\n" + CLEAN,
    "title with commas": "Survey, spring, 2020\n" + CLEAN.replace(",", ";").replace(".", ","),
    "title over spaces": "The spring survey of 2020\n" + CLEAN.replace(",", " "),
    "preamble": "Source,Lab\nYear,2020\n\n" + CLEAN,
    "comments": "# made by hand, in spring, 2020\n# v2\n" + CLEAN,
    "commented header": "# " + CLEAN.replace(",", " "),
    "ruled": CLEAN.replace("ph\n", "ph\n----,-----,--\n"),
    "units row": CLEAN.replace("ph\n", "ph\n,(m),(pH)\n"),
    "empty rows and columns": "\n,,\n,site,depth,,ph,\n,a,2.5,,6.9\n,,\n,b,4,,7.2,\n,c,1.25,,7,",
    "trailing separators": CLEAN.replace("9\n", "9,\n").replace("2\n", "2,,\n"),
    "header again": CLEAN.replace("b,", "site,depth,ph\nb,"),
    "source below": CLEAN + "Source: the lab\n",
    "padded source below": CLEAN + ",,\nSource: the lab,,\n",
    "source with commas below": CLEAN + "\nSource: the lab, 2020\n",
    "title with commas over commas": "Survey, spring, north\n" + CLEAN,
    "second table": CLEAN + "\nAutumn\nplace,area,mass\nq,10,20\nr,30,40\n",
    "second table of years": CLEAN + "\nsite,2020,2021\nq,10,20\n",
    "narrower second table": CLEAN + "\nstatistic,value\nleast,1.25\n",
    "a row of commas": CLEAN.replace("7.2", "7.2" + "," * 6000),
    "a header of commas": CLEAN.replace("ph", "ph" + "," * 4900),
    "notes below": CLEAN + "\nMeasured twice\n* provisional\n",
    "end mark below": CLEAN + "End of Report\n",
    "date below": CLEAN + "Generated 2020-01-05\n",
    "row count below": CLEAN + "(3 rows)\n",
    "sentence below": CLEAN + "All depths were taken at low tide\n",
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_other_forms_read_like_the_clean_file(read, form):
    table = read(SAME_AS_CLEAN[form], "IN.CSV")
    assert table.names == ("site", "depth", "ph")
    assert table.numbers("depth").tolist() == [2.5, 4, 1.25]
    assert table.numbers("ph").tolist() == [6.9, 7.2, 7]
    assert not table.excluded.any()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,234.5|12", [1234.5, 12]),
        ("1.234,5|1.200", [1234.5, 1200]),
        ("1,234,567|1,234", [1234567, 1234]),
        ("1,234|0,125", [1.234, 0.125]),
        ("950|1,200", [950, 1200]),
        ("950|1.200", [950, 1200]),
        ("1 234,5|12\u00a0345|1\u202f000", [1234.5, 12345, 1000]),
        ("1'234.5|12,34,567", [1234.5, 1234567]),
        ("−1.5|–2|(3.5)|4-|+5|1E-3", [-1.5, -2, -3.5, -4, 5, 0.001]),
        ("12%|7.5 %", [12, 7.5]),
        ("$1,200.50|-$3|($4.25)", [1200.5, -3, -4.25]),
        ("1.200,50 €|3 €", [1200.5, 3]),
        ("2,5|3.5", [2.5, 3.5]),
        ("1|NA|n/a|#N/A|…|-|?| |NaN|null", [1] + [np.nan] * 9),
    ],
)
def test_spellings_of_numbers(read, cells, values):
    table = read("name;v\n" + "".join(f"r;{cell}\n" for cell in cells.split("|")))
    np.testing.assert_array_equal(table.numbers("v"), values)
    assert not len(table.column("v").strays)


@pytest.mark.parametrize(
    "text", ["a\tv\nx\t5\ny\t1,234\n", "a;v\nx;5\ny;1.234\n", 'a,v\nx,\ny,"1,234"\n']
)
def test_an_ambiguous_number_is_a_question(read, text):
    with pytest.raises(AmbiguousNumbers, match=r"'1[.,]234' in line 3.*decimal"):
        read(text)
    assert {read(text, decimal=mark).numbers("v")[1] for mark in ".,"} == {1234, 1.234}


def test_the_doubt_about_a_number_crosses_processes(read):
    with pytest.raises(AmbiguousNumbers) as raised:
        read("a\tv\nx\t5\ny\t1,234\n")
    error = copy.copy(raised.value)  # It is rebuilt as pickle would rebuild it.
    assert error.doubt == "'1,234' in line 3 (column 'v') can mean 1234 or 1.234."
    assert (error.value, str(error)) == ("1,234", str(raised.value))


def test_the_file_settles_an_ambiguous_number(read):
    assert read("v;w\n1,234;0,5\n").numbers("v")[0] == 1.234
    assert read("v;w\n1.234;0,5\n").numbers("v")[0] == 1234
    assert read("v\tw\n1,234\t0.5\n").numbers("v")[0] == 1234
    assert read('v,w\n"1,234",1\n"12,345",2\n').numbers("v")[0] == 1234
    assert read("v;w\n" + "1,234;1\n" * 9000 + "1,5;1\n").numbers("v")[0] == 1.234


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n3,4\n", ["column1", "column2"], 2),
        ("1,5;2,5\n3,5;4,5\n", ["column1", "column2"], 2),
        ("1,5 2,5 7,1\n3,5 4,5 8,2\n", ["column1", "column2", "column3"], 2),
        ("5.1,3.5,setosa\n4.9,3,setosa\n", ["column1", "column2", "column3"], 2),
        ("My points\n1.5,2\n3,4\n", ["column1", "column2"], 2),
        ("1990,2000\n1985,2010\n1970,1999\n", ["column1", "column2"], 3),
        ("7\n", ["column1"], 1),
        ("weight\n1,5\n2,25\n", ["weight"], 2),
        ("Annual income\n1 200\n950\n", ["Annual income"], 2),
        ("x,y\n1,5\n2,25\n", ["x", "y"], 2),
        ("x y\n1 200\n3 400\n", ["x", "y"], 2),
        ("land,2019,2020\nA,5,6\nB,7,8\n", ["land", "2019", "2020"], 2),
        ("land,2020\nA,5\nB,7\n", ["land", "2020"], 2),
        ("2018,2019,2020\n1900,1950,1930\n5,6,7\n", ["2018", "2019", "2020"], 2),
        (",0,1\n0,0.5,1.5\n1,2.5,3.5\n2,4.5,5.5\n", ["column1", "0", "1"], 3),
        ("0,1\n0.5,1.5\n2.5,3.5\n4.5,5.5\n", ["0", "1"], 3),
        ('"x" "y"\n"a b" 1 2\n"c" 3 4\n', ["column1", "x", "y"], 2),
        ('a,a,,"b\nc",a_2\n1,2,3,4,5\n', ["a", "a_3", "column3", "b c", "a_2"], 1),
        (",A,,B,\nsite,t,h,t,h\na,1,2,3,4\n", ["site", "A t", "A h", "B t", "B h"], 1),
        ("site,A,,B,\n,t,h,t,h\na,1,2,3,4\n", ["site", "A t", "A h", "B t", "B h"], 1),
        ("site,A,A,B,B\n,t,h,t,h\na,1,2,3,4\n", ["site", "A t", "A h", "B t", "B h"], 1),
        ("name,v\na,oops\nb,1\nc,2\n", ["name", "v"], 3),
        ("name,x,y\na,,\nb,1,2\nc,NA,NA\nd,,\n", ["name", "x", "y"], 4),
        ("Year,2020\n\nname,v\na,1\nb,2\n", ["name", "v"], 2),
        ("id,tags\n1,a;2;3;4\n2,b;5;6;7\n", ["id", "tags"], 2),
        ("when,v\n2020-01-01 10:00,5\n2020-01-02 11:00,6\n", ["when", "v"], 2),
        ("a,b\nx,y\nz,w\n", ["a", "b"], 2),
        ("Exported by,Ann\nx,y\n1,2\n3,4\n", ["x", "y"], 2),
        ("land,mean,2021\nA,1,2\nB,3,4\n", ["land", "mean", "2021"], 2),
        ("id,x,y\na,1,2\nb,3,4\n\nc,,\n", ["id", "x", "y"], 3),
        ("@relation a\n@data\n1,2\n3,4\n", ["column1", "column2"], 2),
        ("Na,K\n1,2\n3,5\n", ["Na", "K"], 2),
        ("x^2,*,^a$\n1,2,3\n", ["x^2", "*_", "^a$_"], 1),
    ],
)  # fmt: skip
def test_headers(read, text, names, rows):
    table = read(text)
    assert (list(table.names), table.n_rows) == (names, rows)


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *[(w, "cp1251") for w in ("Тверь", "Київ", "Расход воды", "ИВАНОВ")],
        *[(w, e) for w in ("Тверь", "участок") for e in ("cp866", "koi8-r")],
        *[
            (w, "cp1252")
            for w in ("Köln", "café", "São Paulo", "5 €", "Größe", "°C", "µg", "Ñandú")
        ],
        *[(w, "cp1252") for w in ("été à Nîmes", "£", "m²", "“so”", "Århus", "år", "Zürich")],
        *[(w, "utf-8") for w in ("Тверь", "é", "東京", "°C", "€", "🙂", "ʤ", "a\u00a0b")],
        *[(w, "utf-16") for w in ("Тверь", "東京", "🙂")],
    ],
)
def test_encodings(read, monkeypatch, word, encoding):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1252")
    assert read(f"name;v\n{word};1\nb;2\n".encode(encoding)).text(0, "name") == word


def test_a_letter_far_down_decides_the_encoding(read, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 4096)
    table = read(("name,v\n" + "a,1\n" * 5000 + "Тверь,2\n").encode("cp1251"))
    assert (table.text(5000, "name"), table.source.dialect.encoding) == ("Тверь", "cp1251")


def test_stray_words_are_shown_and_do_not_make_text(read):
    table = read("v,w\n" + "1,1\n" * 9000 + "oops,inf\n,1e999\n")
    assert table.column("v").strays.tolist() == [9000]
    assert table.column("w").strays.tolist() == [9000, 9001]
    assert table.column("v").missing == table.column("w").missing == 2
    assert "'oops' (row 9002" in table.notes[0]


def test_the_kind_comes_from_all_rows(read):
    table = read("a,b,c\n" + ",1,1\n" * 5000 + "".join(f"1,w{i},1\n" for i in range(6000)))
    assert [column.kind for column in table.columns] == ["number", "text", "number"]


def test_dates_stay_text(read):
    table = read("a;b;c;d;v\n2020-01-02;02.01.2020;1/2/2020;1 Jan;1\n")
    assert [column.kind for column in table.columns] == ["text"] * 4 + ["number"]


def test_ragged_rows_lose_nothing(read):
    table = read("x,y\n1,2\n3\n4,5,checked\n6,7,8\n9,1\n2,2\n")
    assert table.cells.rows()[1:4] == [("3", None, None), ("4", "5", "checked"), ("6", "7", "8")]
    assert np.flatnonzero(table.excluded).tolist() == [3]


def test_stray_quotes_swallow_no_rows(read):
    table = read('name,v\n5" disk,1\n"a" b,2\n3" pipe,3\n"open,4\nlast,5\n')
    assert table.cells["name"].to_list() == ['5" disk', '"a" b', '3" pipe', '"open', "last"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('c,d,a\nRome,IT,1\n",",2\n', [("Rome", "IT", "1"), ('"', '"', "2")]),
        ('c,a\n"x,1\ny,\nz",3\n', [('"x', "1"), ("y", None), ('z"', "3")]),
        ('a,c\n1,"x\n2,y"\n3,z\n', [("1", '"x'), ("2", 'y"'), ("3", "z")]),
        ('a,c\n1,"x\nyes, y"\n3,z\n', [("1", "x\nyes, y"), ("3", "z")]),
        ('c,a\n"x\ny",1\nz,3\n', [("x\ny", "1"), ("z", "3")]),
    ],
)  # fmt: skip
@pytest.mark.parametrize("above", [0, 400])
def test_quotes_are_stray_if_each_line_between_them_is_a_row(read, text, rows, above):
    header, rest = text.split("\n", 1)
    filler = (header.replace("a", "7") + "\n") * above
    assert read(f"{header}\n{filler}{rest}").cells.rows()[above:] == rows


def test_one_overlong_row_does_not_widen_the_table(read):
    table = read("x,y\n" + "1,2\n" * 400 + "3,4" + ",w" * 4900 + "\n5,6\n")
    assert len(table.columns) == 22
    assert ",".join(table.cells.row(400)) == "3,4" + ",w" * 4900


def test_a_row_of_totals_is_kept_but_excluded(read):
    assert read("n,v\na,1\nb,2\nTotal,3\n").excluded.tolist() == [False, False, True]
    assert not read("n,v\nBP,1\nShell,2\nTotal,7\n").excluded.any()


def test_why_columns_start_unticked(read):
    table = read(
        "CustomerID,n,name,same,gaps,Class,cluster,distance,height,blank\n"
        "17,1,a,5,,1,1,0.5,170,\n4,2,b,5,,2,2,0.1,165,\n9,3,c,5,2,1,1,0.2,181,\n"
    )
    assert [column.unused_reason for column in table.columns] == [
        *("an identifier", "an identifier", "an identifier", "constant", "mostly empty"),
        *("a class or an earlier result", "a class or an earlier result", "an earlier result"),
        *("", "empty"),
    ]


def test_overrides(read):
    table = read(
        "a:b\nx:y\n1:2\n3:4\n5:6", separator=":", header_row=2, kinds={"y": "text"}, max_rows=2
    )
    assert table.cells.rows() == [("1", "2"), ("3", "4")]
    assert [column.kind for column in table.columns] == ["number", "text"]
    assert (table.source.header_row, table.source.dialect.separator) == (2, ":")
    assert read("x,y\n1,2\n", header_row=0).n_rows == 2
    assert read("x\né\n".encode("cp1252"), encoding="cp1251").text(0, "x") == "й"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        ("\n \n", {}, "empty"),
        ("x,y\n", {}, "no row under the header"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", {}, "names 2 columns"),
        (bytes(range(256)) * 9, {}, "binary|not text"),
        (gzip.compress(CLEAN.encode())[:-12], {}, "cut short"),
        (b"PK\x03\x04 broken", {}, "damaged"),
        (b"PAR1 broken", {}, "damaged"),
        (CLEAN.encode("utf-16-le"), {}, "UTF-16"),
        ("<html><table>", {}, "web page"),
        (CLEAN, {"header_row": 9}, "ends before"),
        (CLEAN, {"kinds": {"dept": "text"}}, "Did you mean 'depth'"),
        (CLEAN, {"encoding": "klingon"}, "Unknown encoding"),
        ("é\n1".encode("cp1252"), {"encoding": "utf-8"}, "not utf-8"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_input_names_its_cause(read, content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **options)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_BYTES"])
def test_limits(read, monkeypatch, limit, pack):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(limits.TooLarge):
        read(pack((b"1," * 11 + b"1\n") * 12))


def test_loading_can_be_cancelled(read):
    with Activity(cancelled=True).current(), pytest.raises(Cancelled):
        read(CLEAN)


def test_pasted_cells():
    table = read_pasted('name\tv\r\n"a\nb"\t1,5\r\nc\t\r\n')
    assert table.cells.rows() == [("a\nb", "1,5"), ("c", None)]
    assert table.numbers("v")[0] == 1.5


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_batches_add_up_to_the_table(read, monkeypatch, pack):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(limits, "MAX_ROWS", 2000)
    rows = "".join(f'"a\n""{i}"";é";{i if i else "0,5"};1,{i:03}\r\n' for i in range(999))
    whole = read(pack(f"Title\r\nname;v;w\r\n{rows}".encode()))
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    batches = list(read_batches(whole.source.path))
    assert len(batches) > 5 and whole.n_rows == 999
    assert pl.concat([batch.cells for batch in batches]).equals(whole.cells)
    assert np.concatenate([b.numbers("w") for b in batches]).tolist() == whole.numbers("w").tolist()


def test_a_column_of_mixed_currencies_starts_unticked(read):
    table = read("mixed;same;v\n$5;5 €;1\n7 €;EUR 7;5\n£2;9;2\n")
    assert [column.unused_reason for column in table.columns] == ["mixed units ($, £, €)", "", ""]
    assert table.numbers("mixed").tolist() == [5, 7, 2]
    assert "not converted" in table.source.notes[0]


@pytest.mark.parametrize(
    ("word", "code_page"), [("вес", "cp1251"), ("Доход, руб.", "cp1251"), ("Łódź", "cp1250")]
)
def test_the_systems_code_page_settles_a_close_guess(read, monkeypatch, word, code_page):
    monkeypatch.setattr("locale.getencoding", lambda: code_page)
    assert read(f"name;v\n{word};1\nb;2\n".encode(code_page)).text(0, "name") == word
