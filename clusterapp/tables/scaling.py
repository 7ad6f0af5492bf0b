"""The ways to put columns on one scale."""

import numpy as np

from clusterapp.arrays import Floats
from clusterapp.messages import tr

SCALES = ("none", "zscore", "minmax", "robust")


def unit_of(scale: str) -> str:
    units = {"zscore": tr("SD"), "minmax": tr("ranges"), "robust": tr("IQR")}
    return units.get(scale) or tr("data units")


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
