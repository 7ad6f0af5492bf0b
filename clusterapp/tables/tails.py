"""The long tail of a column: skew that a logarithm mends, and a few wild values.

Each function takes a sorted sample with no gaps.
"""

import math

import numpy as np

from clusterapp.arrays import Floats, Indices, Mask
from clusterapp.tables.sampling import distinct

_LEAST_ROWS = 20
_SKEWED = 0.9
_VALLEY_ERRORS = 3.7
_BINS = np.array([6, 12, 24, 48])
_LONG_TAIL = 3.4
_APART = 3.0


def _few(ordered: Floats) -> int:
    """3 of 60, and 15 of 1,000."""
    return int(math.sqrt(len(ordered)) / 2) if len(ordered) >= _LEAST_ROWS else 0


def _core(ordered: Floats) -> Floats:
    return ordered[_few(ordered) : len(ordered) - _few(ordered)]


def core_width(ordered: Floats) -> float:
    return float(np.ptp(_core(ordered))) if len(ordered) else 0.0


def fences(ordered: Floats, width: float) -> tuple[float, float]:
    """A value more than `width` beyond the core is wild."""
    if not width or len(ordered) < _LEAST_ROWS:
        return -math.inf, math.inf
    core = _core(ordered)
    return float(core[0] - width), float(core[-1] + width)


def limits(ordered: Floats, width: float) -> tuple[float, float]:
    """Where wild values are put. Among few rows, one at the fence would still take a cluster."""
    return fences(ordered, width * min(max(len(ordered) / 150, 0.3), 1))


def has_stray_negatives(values: Floats, ordered: Floats) -> bool:
    """One in a thousand at most, well below values that stop short at zero: a tenure of -10."""
    rest = ordered[np.searchsorted(ordered, 0) :]
    if len(rest) < max(100, 0.99 * len(ordered)):
        return False
    negatives = values[values < 0]
    lone = 0 < len(negatives) <= max(1, len(values) / 1000)
    return bool(lone and -negatives.max() > 2 * rest[len(rest) // 20])


def least_spread(ordered: Floats) -> float:
    """Where most rows have one value, z-scores would blow the others up to ten and more."""
    middle = ordered[len(ordered) // 2]
    others = np.abs(ordered[ordered != middle] - middle)
    return float(np.quantile(others, 0.9)) / 3 if 0 < 2 * len(others) < len(ordered) else 0.0


def log_shift(ordered: Floats) -> float:
    """The size below which a shifted logarithm is nearly straight, in the column's own unit."""
    sizes = np.sort(np.abs(ordered[ordered != 0]))
    return float(sizes[len(sizes) // 4]) if len(sizes) else 1.0


def shifted_log(values: Floats, shift: float) -> Floats:
    return np.copysign(np.log1p(np.abs(values) / shift), values)


def shifted_exp(logs: Floats, shift: float) -> Floats:
    return np.copysign(shift * np.expm1(np.minimum(np.abs(logs), 700 - math.log1p(shift))), logs)


def is_skewed(ordered: Floats) -> bool:
    """Away from zero, and within the modes: groups that lie far apart are no skew."""
    if len(ordered) < _LEAST_ROWS:
        return False
    if _leans_right(ordered):
        return True
    # Debts, or gains and losses. Each side of plain noise leans too, but not so far.
    losses, gains = -ordered[ordered < 0][::-1], ordered[ordered > 0]
    if len(losses) < _LEAST_ROWS / 2:
        return False
    sides = [side for side in (losses, gains) if len(side) >= _LEAST_ROWS / 2]
    middles, tails = np.array([side[[len(side) // 2, len(side) * 9 // 10]] for side in sides]).T
    long_tailed = (tails > _LONG_TAIL * middles).all() and tails.min() > 2 * middles.max()
    return bool(long_tailed) and _leans_right(max(sides, key=len))


def _leans_right(ordered: Floats) -> bool:
    # Without the top few, but with the lowest: a mode that lost those would lean to the right.
    lowest, _ = fences(ordered, core_width(ordered) / 4)
    core = ordered[np.searchsorted(ordered, lowest) : len(ordered) - _few(ordered)]
    if (skew := _skew(core)) < _SKEWED / 2 or len(distinct(core)) <= 10:
        return False
    logs = np.log(core) if ordered[0] > 0 else shifted_log(core, log_shift(ordered))
    mended = abs(_skew(logs[_few(ordered) :])) < 0.9 * skew
    if not len(cuts := _valleys(core, logs)):
        return skew >= _SKEWED and mended
    # Groups that widen as they rise are told apart only by their logarithms.
    apart = _separation(core, cuts)
    if apart < _APART and _separation(logs, cuts) > max(1.5 * apart, _APART):
        return True
    modes = [part for part in np.split(core, cuts) if part[0] < part[-1]] or [core[:1]]
    within = np.average(list(map(_skew, modes)), weights=list(map(len, modes)))
    return mended and bool(within >= max(_SKEWED / 2, 2 * math.sqrt(6 / len(core))))


def _separation(ordered: Floats, cuts: Indices) -> float:
    """The least gap between the means of neighbouring large modes, in their pooled deviation."""
    modes = np.split((ordered - ordered[0]) / (ordered[-1] - ordered[0]), cuts)
    deviation = math.sqrt(sum(len(mode) * mode.var() for mode in modes) / len(ordered))
    means = [mode.mean() for mode in modes if 15 * len(mode) >= len(ordered)]
    return float(np.diff(means).min(initial=math.inf) / (deviation + 1e-12))


def _skew(ordered: Floats) -> float:
    if not 0 < (width := float(ordered[-1]) - float(ordered[0])) < math.inf:
        return 0.0
    centered = (ordered - ordered[0]) / width
    centered -= centered.sum() / len(centered)
    squares = centered * centered
    return float((squares * centered).sum() / squares.sum() ** 1.5 * math.sqrt(len(centered)))


def _valleys(ordered: Floats, logs: Floats) -> Indices:
    """The places where a new mode begins, in the values or in their logarithms.

    Each distinct value counts once, or every round sum of money would be a mode.
    """
    firsts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
    steps, log_steps = ordered[firsts], logs[firsts]
    gaps = np.diff(steps)
    # A gap as wide as all that lies below it needs no count beyond it.
    sparse = (gaps > steps[:-1] - steps[0]) & (np.arange(len(gaps)) >= 7)
    sparse |= _in_troughs(steps) | _in_troughs(log_steps)
    if not sparse.any():
        return firsts[:0]
    stretches = np.flatnonzero(np.diff(sparse, prepend=False, append=False)).reshape(-1, 2)
    return firsts[[start + 1 + gaps[start:stop].argmax() for start, stop in stretches.tolist()]]


def _in_troughs(steps: Floats) -> Mask:
    """For each gap between two values, whether a histogram is clearly higher on both sides."""
    bins = _BINS[: np.searchsorted(_BINS, len(steps) / 4, "right"), None]
    # A row for each histogram, with empty bins after its last.
    shares = np.arange(_BINS[-1] + 1) / bins
    edges = np.searchsorted(steps, steps[0] + (steps[-1] - steps[0]) * shares)
    edges[shares >= 1] = len(steps)
    counts = edges[:, 1:] - edges[:, :-1]
    highest = np.maximum.accumulate
    peaks = np.minimum(highest(counts, axis=1), highest(counts[:, ::-1], axis=1)[:, ::-1])
    # The root of a count has a standard error of ½, and more bins give chance more tries.
    errors = 2 * (np.sqrt(peaks) - np.sqrt(counts))
    low = (errors >= _VALLEY_ERRORS + bins / 16) & (2.5 * counts < peaks)
    troughs = np.zeros(len(steps) - 1, bool)
    for start, stop in zip(edges[:, :-1][low], edges[:, 1:][low], strict=True):
        troughs[start - 1 : stop] = True
    return troughs
