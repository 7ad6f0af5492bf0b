"""The distinct values of a column, as a category has them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from clusterapp.arrays import Indices, Labels, Mask
from clusterapp.messages import tr
from clusterapp.tables.numbers import MISSING_MARKS
from clusterapp.tables.roles import Code
from clusterapp.tables.table import Column, Table

# Beside numbers these mark a gap. Beside Mild and Severe, or NY and TX, they do not.
GAP_WORDS = frozenset(MISSING_MARKS) - {"none", "nil", "nd"}
_SHORT_WORDS = frozenset({"y", "n", "t", "f", "m", "no", "да", "м", "ж"})  # untranslated
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(?:\.[0-9]+)?")
_FIRST_ROWS = 10_000
_KNOWN: "WeakKeyDictionary[Column, Levels]" = WeakKeyDictionary()


def level_key(value: Code) -> str:
    """The same for Yes and YES, and for 1 and 1.0. Short codes, such as Aa and aa, keep case."""
    if not isinstance(value, str) or _NUMBER.fullmatch(value := " ".join(value.split())):
        return repr(float(value) + 0.0)
    folded = value.casefold()
    return folded if len(folded) > 2 or folded in _SHORT_WORDS or folded in GAP_WORDS else value


@dataclass(frozen=True, eq=False)
class Levels:
    """In order of their keys, numbers by size. The ways to write a gap are among them."""

    keys: tuple[str, ...]
    names: tuple[str, ...]
    """The commonest spelling of each."""
    counts: Indices
    codes: Labels
    """Each row's level."""

    @classmethod
    def of(cls, texts: pl.Series) -> "Levels":
        spellings, spelt = _spellings(texts.fill_null(""))
        times = np.bincount(spelt, minlength=len(spellings))
        written = spellings.to_list()
        keys = list(map(level_key, written))
        names = {keys[i]: written[i].strip() for i in np.argsort(times, kind="stable").tolist()}
        order = sorted(names, key=lambda k: (float(k) if _NUMBER.fullmatch(k) else np.inf, k))
        ranks = {key: place for place, key in enumerate(order)}
        merged = np.array([ranks[key] for key in keys], np.int32)
        counts = np.bincount(merged, times, len(order)).astype(np.int64)
        return cls(tuple(order), tuple(names[key] for key in order), counts, merged.take(spelt))

    @property
    def is_tick_box(self) -> bool:
        """One value or a blank, as a survey saves "select all that apply"."""
        if len(self.keys) != 2 or "" not in self.keys or GAP_WORDS.issuperset(self.keys):
            return False
        return bool(10 * self.counts[self.keys.index("")] >= len(self.codes))

    def gaps(self, codes: Collection[Code] = ()) -> Mask:
        """Which levels stand for a missing value."""
        marks = GAP_WORDS - {"-" if "+" in self.keys else None, "" if self.is_tick_box else None}
        marks |= set(map(level_key, codes))
        return np.array([key in marks for key in self.keys], bool)

    def known(self, codes: Collection[Code] = ()) -> Labels:
        """Each row's level, or -1 for a gap."""
        return np.where(self.gaps(codes), -1, np.arange(len(self.keys), dtype=np.int32)).take(
            self.codes
        )

    @property
    def shown(self) -> tuple[str, ...]:
        return tuple(name or tr("(empty)") for name in self.names)


def _spellings(texts: pl.Series) -> tuple[pl.Series, Indices]:
    """The different texts, and each cell's place among them."""
    # The first rows nearly always have them all, and a look-up by hash is far quicker than a cast.
    spellings = texts[:_FIRST_ROWS].unique().sort()
    if len(texts) > _FIRST_ROWS:
        known, hashes = spellings.hash().to_numpy(), texts.hash().to_numpy()
        by_low_bits = np.zeros(2**16, np.int64)
        by_low_bits[known.astype(np.uint16)] = np.arange(len(known))
        places = by_low_bits.take(hashes.astype(np.uint16))
        if np.array_equal(known.take(places), hashes):
            return spellings, places
        spellings = texts.unique().sort()
    return spellings, texts.cast(pl.Enum(spellings)).to_physical().to_numpy().astype(np.int64)


def levels_of(table: Table, name: str) -> Levels:
    """Found once for each column. An edit of its cells makes a new `Column`."""
    column = table.column(name)
    if (known := _KNOWN.get(column)) is None:
        known = _KNOWN[column] = Levels.of(table.cells.get_column(name))
    return known
