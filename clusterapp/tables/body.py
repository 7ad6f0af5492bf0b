"""The rows under the header: which are data, and what their columns are called."""

import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from clusterapp.arrays import Indices, Mask
from clusterapp.tables.layout import Layout, quote
from clusterapp.tables.numbers import parse_numbers
from clusterapp.tables.table import free_name
from clusterapp.wording import count

_LONGEST_FOOTER = 40
_NOTE = re.compile(
    r"\s*(?:(?:data )?sources?\b|notes?\b|footnote|generated|exported|last updated|end of|quelle"
    r"|источник|примечани|[*©†¹²³]|# |```|\(?\d\)\s*\w|\(\d+ rows?|\d+ (?:rows|records))",
    re.IGNORECASE,
)
_NO_NAME = re.compile(r":|\d[-./]\d+[-./]\d|^end of (?:report|file|data|table|list)", re.IGNORECASE)
_SMALL_WORDS = frozenset(("of", "the", "and", "de", "la", "del", "da", "du", "van", "von", "и"))


@dataclass
class Body:
    """Rows of a file in columns named "0", "1"..., on their way to being a table."""

    cells: pl.DataFrame
    lines: Indices
    """Each row's number in the file, from 1."""
    notes: list[str] = field(default_factory=list)

    def keep(self, wanted: Mask) -> None:
        if not wanted.all():
            self.cells, self.lines = self.cells.filter(wanted), self.lines[wanted]

    def record(self, row: int) -> list[str]:
        return [cell or "" for cell in self.cells.row(row)]


def trim(body: Body, layout: Layout, separator: str, *, at_end: bool) -> None:
    """Drop the rows that hold no data: blank ones, the header again, and notes under the table."""
    body.keep(~blank_rows(body.cells))
    if len(body.lines) and (gaps := int(body.lines[-1] - body.lines[0]) + 1 - len(body.lines)):
        body.notes.append(f"Skipped {count(gaps, 'empty row')}.")
    if layout.headers and layout.numeric:
        again = _repeated_headers(body.cells, layout)
        if again.any():
            body.notes.append(f"Skipped the header's repeat in {name_rows(body.lines[again])}.")
            body.keep(~again)
    if at_end and (size := _footer_rows(body, layout, separator)):
        first = body.cells.height - size
        body.notes.append(
            f"Skipped {count(size, 'line')} under the table: {quote(body.record(first))}."
        )
        body.cells, body.lines = body.cells[:first], body.lines[:first]
    if separator == "\t" and body.cells.width > layout.width:
        _close_doubled_tabs(body, layout.width)


def name_rows(lines: Indices) -> str:
    more = f" and {len(lines) - 3:,} more" if len(lines) > 3 else ""
    return f"{'row' if len(lines) == 1 else 'rows'} {', '.join(map(str, lines[:3]))}{more}"


def _is_blank(texts: pl.Series) -> Mask:
    return texts.fill_null("").str.strip_chars().eq("").to_numpy()


def blank_rows(cells: pl.DataFrame) -> Mask:
    if not cells.width:
        return np.ones(cells.height, bool)
    # Comparing is far quicker than stripping, and leaves few rows to look at.
    rows = np.flatnonzero((cells.to_series() < "!").fill_null(True).to_numpy())
    for texts in cells:
        if not len(rows):
            break
        rows = rows[_is_blank(texts.gather(rows))]
    blank = np.zeros(cells.height, bool)
    blank[rows] = True
    return blank


def _repeated_headers(cells: pl.DataFrame, layout: Layout) -> Mask:
    named = [(str(i), name) for i, name in enumerate(layout.headers[: cells.width]) if name.strip()]
    again = np.zeros(cells.height, bool)
    if not named:
        return again
    rows = np.flatnonzero(cells[named[-1][0]].eq_missing(named[-1][1]).to_numpy())
    if len(rows) and len(parse_numbers(pl.Series([name for _, name in named]), ".")[1]):
        for column, name in named:
            texts = cells[column].gather(rows).str.strip_chars('\ufeff" ')
            rows = rows[texts.eq_missing(name.strip('" ')).to_numpy()]
        again[rows] = True
    return again


def _footer_rows(body: Body, layout: Layout, separator: str) -> int:
    """How many of the last rows are notes. A row that may be data with gaps is not one."""
    height = body.cells.height
    first = max(height - _LONGEST_FOOTER, 1)
    if not layout.numeric or first >= height:
        return 0
    tail = body.cells[first:]
    flat = pl.concat(tail.get_columns()).str.strip_chars()
    values, strays = parse_numbers(flat, ".")
    numeric = [i for i in layout.numeric if i < tail.width]
    numbers = ~np.isnan(values).reshape(tail.width, -1)[numeric]
    words = np.isin(np.arange(len(flat)), strays).reshape(tail.width, -1)
    gaps = np.diff(body.lines) > 1
    with_numbers = np.flatnonzero(numbers.any(axis=0))
    gaps_in_data = gaps[: first + with_numbers.max(initial=0)].any()
    gaps_are_rare = gaps.sum() <= max(height // 4, 1) or not gaps[0]
    size = 0
    for row in reversed(range(tail.height)):
        record = body.record(first + row)
        cells = [cell.strip() for cell in record if cell.strip()]
        text = " ".join(cells)
        marked = bool(_NOTE.match(text)) and not text.isalpha()
        # Split at its spaces, a note has a year or a count in any column.
        split_up = separator == " " and (len(cells) != layout.width or layout.width < 3)
        keyed = cells[0].endswith(":") or cells[0].startswith("# ")
        found = numbers[:, row].sum()
        if found and not (marked and (split_up or (keyed and 2 * found <= len(numeric)))):
            break
        # In a table of one column, a word is a stray cell unless it is plainly a note.
        alone = len(cells) == 1 and layout.width > 1 and words[:, row].any() and " " in text
        apart = gaps[first + row - 1] and gaps_are_rare
        misplaced = words[numeric, row].any()
        whole = len(cells) == layout.width > 2 and not keyed
        prose = len(text.split()) > 3 and (alone or (misplaced and separator == " " and not whole))
        named = 0 not in numeric and separator != " " and _is_name(record[0].strip())
        if named and (gaps_in_data or not apart) and not (misplaced and _NOTE.fullmatch(cells[0])):
            continue
        if (
            (marked and (len(cells) < layout.width or misplaced))
            or (apart and (alone or misplaced) and not whole)
            or (alone and misplaced)
            or (prose and not _has_prose(body, first + row, record))
        ):
            size = tail.height - row
        elif len(cells) > 2 and not misplaced:
            break
    return size


def _is_name(text: str) -> bool:
    """`Saint Kitts and Nevis` or `Note 10`, as against a sentence or `Source: World Bank`."""
    in_lower_case = {word for word in text.split() if word.islower()}
    return text[:1].isalpha() and not _NO_NAME.search(text) and in_lower_case <= _SMALL_WORDS


def _has_prose(body: Body, row: int, record: list[str]) -> bool:
    """Whether the cells above are about as long, so that this one is no stranger to its column."""
    column = next(i for i, cell in enumerate(record) if cell.strip())
    above = body.cells.to_series(column)[max(row - 200, 0) : row]
    return above.str.contains(r"\S+\s+\S+\s+\S").sum() > 1


def _close_doubled_tabs(body: Body, width: int) -> None:
    """Tabs typed twice to line columns up push a row's cells past the last column."""
    filled = pl.sum_horizontal(pl.all().is_not_null())
    beyond = pl.any_horizontal(pl.col(body.cells.columns[width:]).is_not_null())
    rows = body.cells.select((beyond & (filled == width)).arg_true()).to_series()
    if len(rows):
        closed = body.cells[rows].select(pl.concat_list(pl.all()).list.drop_nulls()).to_series()
        body.cells = pl.DataFrame(
            [
                texts.clone().scatter(rows, closed.list.get(i, null_on_oob=True))
                for i, texts in enumerate(body.cells)
            ]
        )
        body.notes.append(f"Read doubled tabs as one in {name_rows(body.lines[rows.to_numpy()])}.")


def overlong_rows(body: Body, layout: Layout) -> Mask:
    """Rows with a number past the last column. Their cells have probably slipped to the right."""
    overlong = np.zeros(body.cells.height, bool)
    for texts in body.cells.get_columns()[layout.width :]:
        overlong |= ~np.isnan(parse_numbers(texts, ".")[0])
    return overlong


def kept_columns(cells: pl.DataFrame, headers: list[str]) -> list[int]:
    """The columns that have a name or a cell."""
    return [
        i
        for i, texts in enumerate(cells)
        if (i < len(headers) and headers[i].strip())
        or not (_is_blank(texts[:50]).all() and _is_blank(texts.drop_nulls()).all())
    ]


def column_names(headers: list[str]) -> list[str]:
    """Unique names on one line. A name that occurs once in the file stays as it is."""
    wanted = [" ".join(header.replace("\ufeff", "").split()) for header in headers]
    if wanted and len(wanted[0]) > 2 and not re.match("# (?:of|[A-Z])", wanted[0]):
        wanted[0] = wanted[0].removeprefix("# ")  # NumPy writes its header as a comment.
    # polars takes these for patterns that select columns.
    wanted = [f"{name}_" if re.fullmatch(r"\*|\^.*\$", name) else name for name in wanted]
    taken, names = set(wanted), {}
    for position, name in enumerate(wanted, 1):
        if not name or name in names:
            name = free_name(name or f"column{position}", taken)
            taken.add(name)
        names[name] = position
    return list(names)
