"""Lengths of time as people and programs write them."""

import numpy as np
import polars as pl

from clusterapp.arrays import Floats
from clusterapp.tables.units import TIME_SPELLINGS

DURATION = "h:m:s"
"""Stands for the unit of a column of durations, whose values are seconds."""
SECONDS = {"wk": 604_800, "d": 86_400, "h": 3_600, "min": 60, "m": 60, "s": 1, "ms": 1e-3}

_AMOUNT = "[0-9]+(?:[.,][0-9]+)?"
_CLOCK = "[0-9]+(?::[0-5][0-9]){1,2}(?:[.,][0-9]+)?"
_WORDS = {name: each.replace(" ", "|") for name, each in TIME_SPELLINGS.items()}
_WORDS["min"] += "|m|м"
_ANY_PART = rf"{_AMOUNT} ?(?:{'|'.join(_WORDS.values())})\.?,? ?"
_PARTS = "".join(rf"(?:({_AMOUNT}) ?(?:{words})\.?,? ?)?" for words in _WORDS.values())
_ISO = rf"P(?:[0-9]+D)?T(?:{_AMOUNT}[HMS]){{1,3}}|P[0-9]+D"
PATTERN = rf"^-?(?:{_CLOCK}|(?i:{_ANY_PART}(?:(?:{_ANY_PART})+|\+?{_CLOCK}))|{_ISO})$"
"""A lone `45 min` is not among them: it is a number with a unit."""


def seconds(texts: pl.Series) -> Floats:
    """Of cells that match `PATTERN`. `3:45` is minutes and seconds."""
    negative = texts.str.starts_with("-").to_numpy()
    texts = texts.str.strip_prefix("-")
    if not texts.str.contains("[^0-9:.,]").any():
        return np.where(negative, -1, 1) * _clock(texts)
    texts = texts.str.replace("DT", "D", literal=True)
    *parts, clock = texts.str.extract_groups(
        rf"(?i)^(?:PT?)?{_PARTS}\+?({_CLOCK})?$"
    ).struct.unnest()
    amounts = np.array([_amount(p) * SECONDS[name] for name, p in zip(_WORDS, parts, strict=True)])
    worded = np.where(np.isnan(amounts).all(axis=0), np.nan, np.nansum(amounts, axis=0))
    # Python writes an hour ago as `-1 day, 23:00:00`, so the clock keeps its own sign.
    signs, rest = np.where(negative, -1, 1), _clock(clock)
    return np.where(np.isnan(worded), signs * rest, signs * worded + np.nan_to_num(rest))


def _amount(texts: pl.Series) -> Floats:
    return texts.str.replace(",", ".", literal=True).cast(pl.Float64).to_numpy()


def _clock(texts: pl.Series) -> Floats:
    first, second, third = map(_amount, texts.str.split_exact(":", 2).struct.unnest())
    return np.where(np.isnan(third), first * 60 + second, (first * 60 + second) * 60 + third)
