"""Synthetic point sets to experiment on."""

from collections.abc import Callable

import numpy as np

from clusterapp.arrays import Floats
from clusterapp.messages import term
from clusterapp.tables.table import Table

Shape = Callable[[np.random.Generator, int, float], Floats]


def _scatter(
    random: np.random.Generator, size: int, shares: list[float], spreads: list[float]
) -> Floats:
    """Gaussian groups whose centres stand unevenly on a ring."""
    turns = (np.arange(len(shares)) + random.uniform(-0.15, 0.15, len(shares))) / len(shares)
    centers = 3.5 * _on_circle(2 * np.pi * (turns + random.random()))
    groups = random.choice(len(shares), size, p=shares)
    return centers[groups] + random.normal(size=(size, 2)) * np.array(spreads)[groups, None]


def _on_circle(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _blobs(random: np.random.Generator, size: int, noise: float) -> Floats:
    return _scatter(random, size, [0.25] * 4, [0.5 * noise] * 4)


def _unequal_blobs(random: np.random.Generator, size: int, noise: float) -> Floats:
    return _scatter(random, size, [0.75, 0.18, 0.07], [1.1 * noise, 0.45 * noise, 0.2 * noise])


def _stretched(random: np.random.Generator, size: int, noise: float) -> Floats:
    along = random.normal(0, 2.2, size)
    across = 1.9 * random.integers(-1, 2, size) + random.normal(0, 0.2 * noise, size)
    return np.column_stack([0.88 * along - 0.48 * across, 0.48 * along + 0.88 * across])


def _rings(random: np.random.Generator, size: int, noise: float) -> Floats:
    radii = random.choice([1.5, 4.2], size, p=[0.3, 0.7]) + random.normal(0, 0.18 * noise, size)
    return radii[:, None] * _on_circle(random.uniform(0, 2 * np.pi, size))


def _moons(random: np.random.Generator, size: int, noise: float) -> Floats:
    arcs = 3 * _on_circle(random.uniform(0, np.pi, size)) - (1.5, 0.75)
    return arcs * random.choice([-1, 1], (size, 1)) + random.normal(0, 0.2 * noise, (size, 2))


def _uniform(random: np.random.Generator, size: int, noise: float) -> Floats:
    return random.uniform(-5, 5, (size, 2))


def _blobs_with_outliers(random: np.random.Generator, size: int, noise: float) -> Floats:
    points = _blobs(random, size, noise)
    far = random.choice(size, max(1, size // 40), replace=False)
    directions = _on_circle(random.uniform(0, 2 * np.pi, len(far)))
    points[far] = directions * random.uniform(7, 10, (len(far), 1))
    return points


GENERATORS: dict[str, Shape] = {
    term("Blobs"): _blobs,
    term("Unequal blobs"): _unequal_blobs,
    term("Stretched"): _stretched,
    term("Rings"): _rings,
    term("Moons"): _moons,
    term("Uniform"): _uniform,
    term("Blobs with outliers"): _blobs_with_outliers,
}


def generate(shape: str, size: int = 300, noise: float = 1.0, seed: int = 0) -> Table:
    """Points about (5, 5). `noise` multiplies the shape's usual scatter."""
    points = 5 + GENERATORS[shape](np.random.default_rng(seed), size, noise)
    # Few digits are easy to check by hand; many rows need more to stay distinct.
    x, y = points.round(2 if size <= 1000 else 5).T
    return Table.from_numbers({"x": x.copy(), "y": y.copy()})
