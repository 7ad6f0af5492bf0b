"""The map between the user's units and the space that is clustered."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterapp.arrays import Floats, Mask

UNITS = {"none": "data units", "zscore": "SD", "minmax": "ranges", "robust": "IQR"}


@dataclass(frozen=True, eq=False)
class Transform:
    """scaled = (value - offset) / spread, after filling and after the natural logarithm."""

    columns: tuple[str, ...]
    log: Mask
    fill: Floats | None
    """Each column's median in the user's units, if missing values are filled."""
    offset: Floats
    spread: Floats
    unit: str = UNITS["none"]
    """What a distance between scaled points is measured in."""

    def forward(self, values: Floats) -> Floats:
        """(n, d) values to points. NaN stands for a gap, or a value that has no logarithm."""
        points = np.array(values, dtype=np.float64, order="C")
        if self.fill is not None:
            np.copyto(points, self.fill, where=np.isnan(points))
        if self.log.any():
            logged = points[..., self.log]
            points[..., self.log] = np.log(np.where(logged > 0, logged, np.nan))
        points -= self.offset
        points /= self.spread
        return points

    def inverse(self, points: Floats) -> Floats:
        values = np.asarray(points, dtype=np.float64) * self.spread + self.offset
        if self.log.any():
            values[..., self.log] = np.exp(np.minimum(values[..., self.log], 709))
        return values

    def as_dict(self) -> dict[str, Any]:
        return {
            "columns": list(self.columns),
            "log": self.log.tolist(),
            "fill": None if self.fill is None else self.fill.tolist(),
            "offset": self.offset.tolist(),
            "spread": self.spread.tolist(),
            "unit": self.unit,
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Transform":
        return cls(
            tuple(saved["columns"]),
            np.array(saved["log"], bool),
            None if saved["fill"] is None else np.array(saved["fill"], float),
            np.array(saved["offset"], float),
            np.array(saved["spread"], float),
            saved["unit"],
        )


def moments(values: Floats) -> tuple[float, float]:
    """Mean and standard deviation (divided by n). Equal values give exactly 0."""
    shifted = values - values[0]
    mean = shifted.mean()
    shifted -= mean
    return float(values[0] + mean), float(np.sqrt(np.einsum("i,i", shifted, shifted) / len(values)))


def offset_and_spread(values: Floats, scale: str) -> tuple[float, float]:
    offset, spread = 0.0, 1.0
    if scale == "zscore":
        offset, spread = moments(values)
    elif scale == "minmax":
        offset = values.min()
        spread = values.max() - offset
    elif scale == "robust":
        low, offset, high = np.quantile(values, [0.25, 0.5, 0.75])
        spread = high - low or moments(values)[1]  # A mostly constant column has no IQR.
    return offset, spread or 1.0
