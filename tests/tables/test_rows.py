"""Data rows that look like headers, notes or totals."""

import numpy as np
import pytest

HEADER = "name,a,b\n"
ROWS = "Al,1.5,20\nBo,2.5,31\nCy,3.1,45\nDi,4.7,52\n"


@pytest.mark.parametrize(
    "last",
    [
        "United States Virgin Islands,,",
        "Saint Vincent and the Grenadines,,",
        "*NSYNC,3.2,",
        "Source Inc,,44",
        "Note 10 Pro,3.3,pending",
        "Note 9,,",
        "\nGus,absent,absent",
        "\nEd,1,2\n\nNew Zealand,,",
    ],
)
def test_a_last_row_with_gaps_is_no_footnote(read, last):
    table = read(f"{HEADER}{ROWS}{last}\n")
    assert table.cells["name"][-1] == last.split("\n")[-1].split(",")[0]


@pytest.mark.parametrize("cells", ["<0.1,<5", "absent,absent", "(D),(D)", "x,x", "-,-"])
@pytest.mark.parametrize("header", [HEADER, HEADER + "\n", ",a,b\n", "source,a,b\n"])
def test_a_first_row_without_numbers_is_no_header(read, header, cells):
    table = read(f"{header}Zed,{cells}\n{ROWS}")
    assert (table.names[1:], table.n_rows) == (("a", "b"), 5)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a,b\n-,-\n1.5,2\n3,7\n", 3),
        ("a\n<0.1\n1.5\n3\n8\n", 4),
        ("name a b\nZed <0.1 <5\n" + ROWS.replace(",", " "), 5),
        ("name,a\nA,1\nB,5\nC,3\n\nD,off\nE,5\nF,6\n", 6),
        (",a,b,c\nAl,1950,1980,2010\nBo,1941,1966,2003\n", 2),
    ],
)
def test_no_row_is_lost_to_the_header(read, text, rows):
    table = read(text)
    assert ("a" in table.names, table.n_rows) == (True, rows)


@pytest.mark.parametrize(
    ("rows", "excluded"),
    [
        (ROWS + "Total,11.8,148\nMean,2.95,37\n", [4, 5]),
        ("Total (4 people),11.8,148\n" + ROWS, [0]),
        (ROWS + ",11.8,148\n", [4]),
        (f"{ROWS}East total,11.8,148\nEd,1,2\nFi,3,4\nWest total,4,6\nTotal,15.8,154\n", [4, 7, 8]),
        (ROWS + "Total,9,70\n", []),
        ("Al,1,2\nTotal Recall,1,7\n" + ROWS, []),
    ],
)
def test_rows_that_sum_up_others_are_kept_but_excluded(read, rows, excluded):
    table = read(HEADER + rows)
    assert table.n_rows == rows.count("\n")
    assert np.flatnonzero(table.excluded).tolist() == excluded
