"""Data rows that look like headers, notes or totals."""

import numpy as np
import pytest

HEADER = "name,a,b\n"
ROWS = "Al,1.5,20\nBo,2.5,31\nCy,3.1,45\nDi,4.7,52\n"
FIVE = ROWS + "Ed,1.5,22\n"


@pytest.mark.parametrize(
    "last",
    [
        "United States Virgin Islands,,",
        "Saint Vincent and the Grenadines,,",
        "*NSYNC,3.2,",
        "Source Inc,,44",
        "Note 10 Pro,3.3,pending",
        "Note 9,,",
        "Source: the lab,,",
        "Source water",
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
        (ROWS + ",11.8,148\n", []),
        (FIVE + ",13.3,170\n", [5]),
        (FIVE + "الإجمالي,13.3,170\n", [5]),
        (FIVE + "Moyenne,2.7,34\n", [5]),
        (f"{FIVE}Razem,13.3,170\n{FIVE}Razem,13.3,170\nOgółem,26.6,340\n", [5, 11, 12]),
        (FIVE + "Razem,13.3,9\n", []),
        (FIVE + "Total,13.3,9\n", [5]),
        ("a,1,2\nb,2,1\nc,3,3\nd,1,1\ne,2,2\nf,9,9\n", []),
        ("a,0,0\nb,0,8\nc,8,0\nd,8,8\ne,4,4\nf,4,4\n", []),
        (f"{ROWS}East total,11.8,148\nEd,1,2\nFi,3,4\nWest total,4,6\nTotal,15.8,154\n", [4, 7, 8]),
        (ROWS + "Total,9,70\n", []),
        ("Al,1,2\nTotal Recall,1,7\n" + ROWS, []),
    ],
)
def test_rows_that_sum_up_others_are_kept_but_excluded(read, rows, excluded):
    table = read(HEADER + rows)
    assert table.n_rows == rows.count("\n")
    assert np.flatnonzero(table.excluded).tolist() == excluded


def test_a_total_above_a_blank_line_ends_its_block(read):
    block = FIVE + "Media,2.66,34\n"
    table = read(f"{HEADER}{block}\n{block}")
    assert np.flatnonzero(table.excluded).tolist() == [5, 11]
    assert not read(f"{HEADER}{block}\n{block}", keep_excluded=True).excluded.any()


def test_a_respondent_who_always_answers_the_middle_is_no_mean(read):
    answers = np.random.default_rng(0).integers(1, 6, (200, 25))
    answers[-1] = 3
    assert not read("\n".join(",".join(map(str, row)) for row in answers)).excluded.any()
