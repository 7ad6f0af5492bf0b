"""Each column's role: from its values first, and from its name second."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.arrays import Floats, Indices
from clusterapp.tables.encoders import MOST_LEVELS
from clusterapp.tables.levels import Levels, level_key, levels_of
from clusterapp.tables.meaning import names
from clusterapp.tables.meaning.answer_scales import NUMBERED, Scale, scale_of
from clusterapp.tables.meaning.missing_codes import find_missing_codes
from clusterapp.tables.roles import PLACES, Role
from clusterapp.tables.roles import RoleReason as Why
from clusterapp.tables.sampling import distinct, included_sample, sorted_numbers
from clusterapp.tables.table import COORDINATE_NAME, Column, Table, without_codes

_FEW_VALUES = 7
_LONGEST_SCALE = 11
"""Answers from 0 to 10 are ordinal where several columns share them."""
_LEAST_ROWS = 20
"""In fewer rows, any column has few values."""
_WORD_ROWS = 2_000
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|янв|фев|мар|апр|ма|июн|июл|авг|сен|окт|ноя|дек)"  # noqa: E501  # untranslated
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:\d{{1,4}}([-./])\d{{1,2}}\1\d{{1,4}}|(?:19|20)\d\d[-/ ]?(?:[qmw]\d\d?|[-/][01]\d)"
    rf"|(?:\d{{1,2}}[-. ])?{_MONTH}[^\W\d]*\.?[-, ]+(?:\d{{1,2}},? )?\d{{2,4}})(?:[ t,]+{_TIME})?"
    rf"|{_TIME}",
    re.IGNORECASE,
)
_CONTACT = re.compile(r"\+?\(?\d[-\d() ]{5,}\d")


class Guess(NamedTuple):
    role: Role
    reason: Why
    scale: Scale | None = None
    steps: tuple[float, ...] = ()
    """The values, where they are few."""
    like_codes: bool = False


def with_roles(table: Table) -> Table:
    """The table with each column's missing codes, role and order."""
    codes, rows = find_missing_codes(table), included_sample(table.excluded)
    columns = [c.judged(missing_codes=codes[c.name]) if codes[c.name] else c for c in table.columns]
    guesses = {}
    for column in columns:
        activity.checkpoint()
        guesses[column.name] = _guess(table, column, rows)
    _settle_places(guesses)
    _settle_few_numbers(guesses)
    orders = _orders(guesses)
    judged = (
        column.judged(
            role=guesses[column.name].role,
            role_reason=guesses[column.name].reason(),
            order=column.declared.levels or orders.get(column.name, ()),
        )
        for column in columns
    )
    return replace(table, columns=tuple(judged))


def _guess(table: Table, column: Column, rows: Indices) -> Guess:
    if column.values is None:
        guess = _of_words(table, column, rows)
    else:
        guess = _of_numbers(table, column, rows)
    name, last = column.name, column.name == table.columns[-1].name
    if guess.role is Role.CONSTANT or guess.reason is Why.COORDINATE:
        return guess
    names_rows = guess.role in (Role.IDENTIFIER, Role.TEXT) and table.n_rows >= _LEAST_ROWS
    if names.CLASS(name) and not names_rows:
        return Guess(Role.CLASS, Why.CLASS_NAME)
    if names.RESULT(name) and any(map(names.CLUSTER, table.names)):
        return Guess(Role.CLASS, Why.RESULT)
    if last and guess.role in (Role.CATEGORY, Role.ORDINAL) and names.OUTCOME(name):
        return Guess(Role.CLASS, Why.OUTCOME)
    declared = column.declared.role
    # A file has no type for an identifier or a date in digits, and calls both nominal.
    if declared is None or (
        declared is Role.CATEGORY and guess.role in (Role.IDENTIFIER, Role.DATE)
    ):
        return guess
    if declared is Role.CATEGORY and guess.scale is not None:
        return guess
    return Guess(declared, Why.DECLARED)


def _of_words(table: Table, column: Column, rows: Indices) -> Guess:
    texts = table.cells.get_column(column.name)
    some = rows[:: 1 + len(rows) // (_WORD_ROWS + 1)]
    levels = Levels.of(texts.gather(some))
    gaps = levels.gaps(column.missing_codes)
    if len(some) < table.n_rows and (~gaps).sum() <= 1:  # The sample may have missed a rare value.
        levels = levels_of(table, column.name)
        gaps = levels.gaps(column.missing_codes)
    known = [name for name, gap in zip(levels.names, gaps, strict=True) if not gap]
    present = int(levels.counts[~gaps].sum())
    if len(known) <= 1 and (present != 1 or table.n_rows > 1):
        return Guess(Role.CONSTANT, Why.ONE_VALUE if known else Why.EMPTY)
    if levels.is_tick_box:
        return Guess(Role.CATEGORY, Why.TICK_BOX)
    if len(known) <= _LONGEST_SCALE + 3 and (scale := scale_of(known)):
        every = levels_of(table, column.name)
        kept = np.flatnonzero(~every.gaps(column.missing_codes))
        if len(kept) < 2 * _LONGEST_SCALE:
            scale = scale_of(every.names[level] for level in kept) or scale
        return Guess(Role.ORDINAL, Why.SCALE_WORDS, scale)
    few = known[:: 1 + len(known) // 40]
    if _mostly(_DATE, few):
        return Guess(Role.DATE, Why.DATES)
    if names.CONTACT(column.name) and any(letter.isdigit() for letter in few[0]):
        return Guess(Role.IDENTIFIER, Why.CONTACT)
    if 2 * len(known) <= present or len(known) == 2 < present:
        return Guess(Role.CATEGORY, Why.FLAG if len(known) == 2 else Why.FEW_WORDS)
    if _mostly(_CONTACT, few):
        return Guess(Role.IDENTIFIER, Why.CONTACT)
    if names.IDENTIFIER(column.name):
        return Guess(Role.IDENTIFIER, Why.IDENTIFIER_NAME)
    if len(known) == present and max(text.count(" ") for text in few) < 5:
        return Guess(Role.IDENTIFIER, Why.UNIQUE)
    return Guess(Role.TEXT, Why.MANY_WORDS)


def _mostly(pattern: re.Pattern[str], texts: list[str]) -> bool:
    return sum(bool(pattern.fullmatch(text)) for text in texts) >= 0.8 * len(texts)


def _of_numbers(table: Table, column: Column, rows: Indices) -> Guess:
    name = column.name
    values = sorted_numbers(without_codes(table.numbers(name)[rows], column.missing_codes))
    if len(distinct(values)) <= 1 < table.n_rows - len(rows):
        values = sorted_numbers(column.known()[~table.excluded])
    steps = distinct(values)
    if not len(steps):
        return Guess(Role.CONSTANT, Why.EMPTY)
    if steps.tolist() == [1] and table.n_rows >= _LEAST_ROWS and levels_of(table, name).is_tick_box:
        return Guess(Role.CATEGORY, Why.TICK_BOX)
    if table.n_rows > 1 and _is_constant(steps, column):
        return Guess(Role.CONSTANT, Why.ONE_VALUE if len(steps) == 1 else Why.ROUNDING)
    if COORDINATE_NAME.fullmatch(name) and (name not in "yY" or {"x", "X"} & {*table.names}):
        return Guess(Role.MEASURE, Why.COORDINATE)
    if names.LATITUDE(name) and -90 <= steps[0] <= steps[-1] <= 90:
        return Guess(Role.LATITUDE, Why.DEGREES)
    if names.LONGITUDE(name) and -180 <= steps[0] <= steps[-1] <= 360:
        return Guess(Role.LONGITUDE, Why.DEGREES)
    texts = table.cells.get_column(name)
    whole = bool((steps == np.rint(steps)).all())
    if whole and _counts_rows(table, column, values, steps):
        return Guess(Role.IDENTIFIER, Why.COUNTS_UP)
    if not names.AMOUNT(name):
        if why := _why_date(table, name, steps, whole, texts):
            return Guess(Role.DATE, why)
        if whole and (why := _why_identifier(table, column, values, steps, texts)):
            return Guess(Role.IDENTIFIER, why)
        if whole and 2 * len(steps) <= len(values) and names.CODE(name):
            return Guess(Role.CATEGORY, Why.CODES)
    if steps.tolist() == [0, 1] and len(values) >= _LEAST_ROWS / 2:
        return Guess(Role.CATEGORY, Why.FLAG)
    if len(steps) <= _LONGEST_SCALE and len(values) >= max(_LEAST_ROWS, 4 * len(steps)):
        if steps.tolist() in ([1, 2], [-1, 1]):
            return Guess(Role.CATEGORY, Why.FLAG)
        if whole or len(steps) <= _FEW_VALUES:
            return Guess(
                Role.ORDINAL,
                Why.FEW_NUMBERS,
                None,
                tuple(steps.tolist()),
                _like_codes(values, steps),
            )
    return Guess(Role.MEASURE, Why.NUMBERS)


def _like_codes(values: Floats, steps: Floats) -> bool:
    """1, 2, 3 or 0, 1, 2. Counts run from 0 too, but rise to one peak and fall."""
    if steps[0] not in (0, 1) or (np.diff(steps) != 1).any():
        return False
    counts = np.diff(np.searchsorted(values, steps), append=len(values))
    lower_peak = np.minimum(
        np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
    )
    return bool(steps[0] == 1 or (lower_peak - counts > 3 * np.sqrt(lower_peak)).any())


def _is_constant(steps: Floats, column: Column) -> bool:
    low, high = column.extent
    if column.missing_codes or len(steps) == 1:
        low, high = float(steps[0]), float(steps[-1])
    size = max(abs(low), abs(high))
    # The last digits of a 64-bit number, or of a 32-bit one that takes only a few values.
    single = len(steps) <= _FEW_VALUES and size < 1e5
    if high - low <= (3e-7 if single else 1e-13) * size:
        return True
    # Shares that were rounded before they were summed.
    slack = 3e-3 if len(steps) <= _FEW_VALUES else 1e-6
    if any(
        whole * (1 - slack) <= low <= whole <= high <= whole * (1 + slack) for whole in (1, 100)
    ):
        return True
    # What is left where equal sums cancel: small multiples of a power of two.
    return size < 1e-9 and not (np.frexp(steps)[0] * 2**10 % 1).any()


def _why_date(table: Table, name: str, steps: Floats, whole: bool, texts: pl.Series) -> Why | None:
    def within(low: float, high: float) -> bool:
        return bool(low <= steps[0] and steps[-1] <= high)

    many = table.n_rows >= _LEAST_ROWS
    if colons := texts[:20].str.count_matches(":").max():
        # Seconds were read from 13:30 or 13:30:00: a time of day, unless they are a length of time.
        hours = steps[-1] / (60 if colons == 1 else 3_600)
        earliest = 6 if names.CLOCK(name) else 12
        return Why.DATES if earliest <= hours <= 24 and not names.LENGTH(name) else None
    by_values = table.n_rows >= _LEAST_ROWS / 2 and within(1_900, 2_040)
    if whole and within(1e3, 2_200) and (by_values or names.YEAR(name)):
        return Why.YEARS
    named = names.DATE(name) or names.CALENDAR(name)
    months, days = steps // 100 % 100, steps % 100
    by_day = within(19000101, 21001231) or (named and within(101, 991231) and steps[-1] > 1e5)
    if whole and by_day and ((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all():
        return Why.DAY_NUMBERS
    if whole and within(190001, 210012) and ((days >= 1) & (days <= 12)).all():
        return Why.DAY_NUMBERS
    if named and any(within(*ends) for ends in ((1e4, 7e4), (3e8, 4e9), (3e11, 4e12))):
        return Why.DAY_NUMBERS
    # A spreadsheet's days from 2015 to 2030. An amount seldom keeps to so narrow a band.
    if many and whole and within(42_005, 47_848) and (steps % 10).any():
        return Why.DAY_NUMBERS
    return Why.CALENDAR if whole and within(0, 366) and names.CALENDAR(name) else None


def _counts_rows(table: Table, column: Column, values: Floats, steps: Floats) -> bool:
    if not len(steps) == len(values) > 2 or steps[0] < 0:
        return False
    many, amount = (
        len(values) >= _LEAST_ROWS,
        names.AMOUNT(column.name) or names.GRADED(column.name),
    )
    if many and not amount and np.ptp(column.extent) + 1 == table.n_rows:
        return True  # In any order.
    # A first column may skip the numbers of rows that were removed.
    may_skip = many and not amount and column.name == table.names[0] and not 3 < steps[0] < 100
    in_order = column.known()[~table.excluded] if table.excluded.any() else column.known()
    rises = (np.diff(part[~np.isnan(part)]) for part in (in_order[:64], in_order))
    return all(
        (each == 1).all() or (may_skip and (each > 0).all() and np.median(each) <= 2)
        for each in rises
    )


def _why_identifier(
    table: Table, column: Column, values: Floats, steps: Floats, texts: pl.Series
) -> Why | None:
    name, unique = column.name, len(steps) == len(values) > 1
    if steps[0] < 0:
        return None
    varied = 2 * len(steps) > len(values) > 2 or len(steps) > 3 * MOST_LEVELS
    if names.IDENTIFIER(name) and (unique or (varied and (steps[-1] >= 1_000 or names.CODE(name)))):
        return Why.IDENTIFIER_NAME
    if (
        unique
        and name == table.names[0]
        and column.header is not None
        and not column.header.strip()
    ):
        return Why.UNIQUE
    if steps[-1] < 1_000:
        return None
    if names.CONTACT(name) or texts[:200].str.contains(r"^\s*(?:0\d{4,}|\+\d{10,})\s*$").any():
        return Why.CONTACT
    # As long as a phone or card number in every row, and neither a timestamp nor a round sum.
    digits = np.floor(np.log10(steps[[0, -1]].clip(1))) + 1
    alike = digits[0] == digits[1] in range(10, 17) and len(values) >= _LEAST_ROWS
    like_time = digits[0] in (10, 13, 16) and steps[-1] < 0.21 * 10 ** digits[0]
    return Why.CONTACT if alike and not like_time and (steps % 100).any() else None


def _settle_places(guesses: dict[str, Guess]) -> None:
    """One half of a place alone is a measure."""
    halves = [[name for name, guess in guesses.items() if guess.role is role] for role in PLACES]
    for half in halves:
        for name in half[min(map(len, halves)) :]:
            guesses[name] = Guess(Role.MEASURE, Why.NUMBERS)


def _settle_few_numbers(guesses: dict[str, Guess]) -> None:
    """Few numbers are answers if other columns share them, and codes if they just run 1, 2, 3."""
    few = {name: guess.steps for name, guess in guesses.items() if guess.steps}
    ends = [guess.steps and (guess.steps[0] == 0, guess.steps[-1]) for guess in guesses.values()]
    # The questions of one scale are most of these columns, or stand side by side.
    shared = {
        top for top, n in Counter(s[-1] for s in few.values()).items() if n >= max(4, len(few) / 2)
    }
    shared |= {a[1] for a, b, c in zip(ends, ends[1:], ends[2:], strict=False) if a and a == b == c}
    # Two or three such columns with nothing else beside them are more likely a grid of points.
    coded = len(few) > 3 or any(guess.role is Role.MEASURE for guess in guesses.values())
    for name, steps in few.items():
        if steps[-1] in shared or steps[-1] + 1 in shared:
            guesses[name] = Guess(Role.ORDINAL, Why.ANSWERS)
        elif len(steps) > _FEW_VALUES:
            guesses[name] = Guess(Role.MEASURE, Why.NUMBERS)
        elif coded and guesses[name].like_codes and not names.GRADED(name):
            guesses[name] = Guess(Role.CATEGORY, Why.CODES)


def _orders(guesses: dict[str, Guess]) -> dict[str, tuple[str, ...]]:
    """Columns on one scale share its levels, though some lack an answer that others have."""
    families: dict[str, dict[str, tuple[float, str]]] = defaultdict(dict)
    scales = {name: guess.scale for name, guess in guesses.items() if guess.scale}
    for scale in scales.values():
        for level, rank in scale.ranks.items():
            families[scale.family].setdefault(level_key(level), (rank, level))
    orders = {}
    for name, scale in scales.items():
        ranked = sorted(families[scale.family].values())
        if scale.family == NUMBERED:  # A number that nobody chose still has its place.
            own = {int(rank): level for level, rank in scale.ranks.items()}
            numbers = range(min(1, *own), max(own) + 1) if max(own) <= MOST_LEVELS else sorted(own)
            ranked = [(number, own.get(number, str(number))) for number in numbers]
        elif len({rank for rank, _ in ranked}) < len(ranked):  # They word it in different ways.
            ranked = sorted((rank, level) for level, rank in scale.ranks.items())
        if len(ranked) > 2:
            orders[name] = tuple(level for _, level in ranked)
        else:
            guesses[name] = Guess(Role.CATEGORY, Why.FLAG)
    return orders
