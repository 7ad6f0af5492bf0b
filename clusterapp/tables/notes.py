"""What the reader can say about a file. None of it quotes a row, which the user may yet delete."""

from clusterapp.arrays import Indices
from clusterapp.messages import Reason, template, templates, tr


class ReadingNote(Reason):
    SHEET = template("Read sheet {sheet!r}, one of {sheets}.")
    ENCODING = template(
        "The encoding was guessed to be {encoding}. If letters look wrong, choose another."
    )
    NO_HEADER = template("No row names the columns, so they are numbered.")
    NUMBERS_AS_HEADER = template("Took the numbers in row {row} for the names of the columns.")
    TWO_HEADERS = template("Joined rows {upper} and {lower} into the names of the columns.")
    ROW_NAMES = template("The header is one name short, so the first column is taken as row names.")
    EMPTY_ROWS = templates("Skipped {n:,} empty row.", "Skipped {n:,} empty rows.")
    DOUBLED_TABS = templates(
        "Read doubled tabs as one in row {rows}.", "Read doubled tabs as one in rows {rows}."
    )
    OVERLONG = templates(
        "Excluded row {rows} of the file: too many cells, so the numbers may be in the wrong"
        " columns.",
        "Excluded rows {rows} of the file: too many cells, so the numbers may be in the wrong"
        " columns.",
    )
    TOTALS = templates(
        "Excluded row {rows} of the file: it holds the totals or means of others.",
        "Excluded rows {rows} of the file: they hold the totals or means of others.",
    )
    MIXED_UNITS = template(
        "Column {column!r} has mixed units ({units}). Its numbers are not converted."
    )
    UNCALCULATED = template(
        "Column {column!r} holds formulas with no stored value, which count as missing. Open the"
        " file in a spreadsheet program and save it again."
    )


class Aside(Reason):
    """Why a line is neither header nor row."""

    TITLE = template("above the table")
    UNITS = template("units")
    RULER = template("a ruled line")
    HEADER_AGAIN = template("the header again")
    FOOTNOTE = template("a note under the table")
    OTHER_TABLE = template("another table")


class Unused(Reason):
    """Why a column starts unticked."""

    TEXT = template("text")
    EMPTY = template("empty")
    MOSTLY_EMPTY = template("mostly empty")
    MIXED_UNITS = template("mixed units ({units})")
    CONSTANT = template("constant")
    IDENTIFIER = template("an identifier")
    CLASS = template("a class or an earlier result")
    RESULT = template("an earlier result")
    DATE = template("a date")
    GAPS = template("so often empty that many rows would be left out")
    MANY_LEVELS = template("a category with too many values")
    OUTNUMBERED = template("a category among mostly numbers")
    UNRELATED = template("a column of few values, barely linked to the others")
    BESIDE_ANSWERS = template("not one of the survey's answers")


def row_list(rows: Indices) -> str:
    """The first few row numbers, and how many more there are."""
    first = ", ".join(map(str, rows[:3]))
    return (
        first if len(rows) <= 3 else tr("{rows} and {more:,} more", rows=first, more=len(rows) - 3)
    )
