"""A column on an axis of the plot: where its values go, and how they are marked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clusterapp.arrays import Floats
from clusterapp.tables.encoders import Encoder, NumberEncoder, OrdinalEncoder, PlaceEncoder
from clusterapp.wording import shortened

LN10 = math.log(10)
_LONGEST_WORD = 18


@dataclass(frozen=True)
class Axis:
    """Plot coordinates are the user's units, or their logarithm to the base 10."""

    name: str
    encoder: Encoder | None = None

    @property
    def _logarithm(self) -> NumberEncoder | None:
        encoder = self.encoder
        return encoder if isinstance(encoder, NumberEncoder) and encoder.log else None

    @property
    def _globe(self) -> PlaceEncoder | None:
        encoder = self.encoder
        if (
            isinstance(encoder, PlaceEncoder)
            and encoder.crossing
            and self.name == encoder.longitude
        ):
            return encoder
        return None

    @property
    def log(self) -> bool:
        """Whether it is a plain logarithm, on which a step is a factor."""
        return self.is_bent and self.shift is None

    @property
    def shift(self) -> float | None:
        return None if self._logarithm is None else self._logarithm.shift

    @property
    def is_bent(self) -> bool:
        return self._logarithm is not None

    @property
    def margin(self) -> float:
        """The least room beyond the points: the word at an end must fit."""
        return 0.6 if isinstance(self.encoder, OrdinalEncoder) else 0.0

    def plotted(self, values: Floats) -> Floats:
        if self._logarithm is not None:
            return self._logarithm.logged(values) / LN10
        return values if self._globe is None else self._globe.unwrapped(values)

    def values(self, plotted: Floats) -> Floats:
        if self._logarithm is not None:
            return self._logarithm.decode([np.clip(plotted, -300, 300) * LN10])[0]
        return plotted if self._globe is None else self._globe.wrapped(plotted)

    def ticks(self, low: float, high: float, room: int) -> dict[float, str] | None:
        """At most `room` labels between two plot coordinates. None: the usual ones serve."""
        if isinstance(self.encoder, OrdinalEncoder):
            words = enumerate(self.encoder.order, 1)
            return {
                float(rank): shortened(word, _LONGEST_WORD)
                for rank, word in words
                if low <= rank <= high
            }
        if self._globe is None and (self.log or not self.is_bent):
            return None
        ends = self.values(np.array([low, high])) if self.is_bent else np.array([low, high])
        ticks: dict[float, str] = {}
        for values in _round_values(float(ends[0]), float(ends[1]), self.is_bent):
            places = self.plotted(values) if self.is_bent else values
            for place in places[(places >= low) & (places <= high)].tolist():
                if all(abs(place - other) * room >= high - low for other in ticks):
                    ticks[place] = f"{self.values(np.array([place]))[0]:z,.10g}"
            if 2 * len(ticks) >= room:
                break
        return ticks


def _round_values(low: float, high: float, by_decades: bool) -> Iterator[Floats]:
    """Ever finer values to mark, the roundest first."""
    if not 0 < high - low < 1e200:
        return
    if by_decades:
        decades = 10.0 ** (math.ceil(math.log10(max(-low, high))) - np.arange(20))
        for times in (1, 3):
            yield np.concatenate([[0], times * decades, -times * decades])
    power = 10 ** math.floor(math.log10(high - low))
    for step in (power, power / 2, power / 10):
        yield step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
