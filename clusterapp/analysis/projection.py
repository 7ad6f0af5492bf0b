"""Principal component analysis (PCA), for drawing many columns in a plane."""

from dataclasses import dataclass

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.arrays import Floats
from clusterapp.geometry.pool import chunk_size, map_chunks

_DIRECT_COLUMNS = 300
"""Up to this many columns, the whole covariance matrix is cheap to decompose."""
_SPARE_AXES = 10
_MOST_ROUNDS = 12
_BLOCK_CELLS = 1 << 18


@dataclass(frozen=True, eq=False)
class Components:
    mean: Floats
    axes: Floats
    """(components, columns): orthonormal, widest first, the largest loading of each positive."""
    shares: Floats
    """Each component's share of the total variance."""

    def project(self, points: Floats) -> Floats:
        """(rows, components) coordinates."""

        def block(start: int, stop: int) -> Floats:
            return (points[start:stop] - self.mean) @ self.axes.T

        return np.concatenate(map_chunks(block, len(points), chunk_size(8 * len(self.mean))))


def principal_components(points: Floats, count: int = 2) -> Components:
    """The first `count` components, or as many as there are columns."""
    rows, width = points.shape
    count = min(count, width)
    if rows == 0:
        return Components(np.zeros(width), np.eye(count, width), np.zeros(count))
    step = max(1, _BLOCK_CELLS // width)
    blocks = [points[start : start + step] for start in range(0, rows, step)]
    mean = points[0] + sum(np.ones(len(b)) @ (b - points[0]) for b in blocks) / rows

    def scatter_times(basis: Floats | None) -> Floats:
        """The scatter matrix times `basis`, or the matrix itself, with no centred copy."""
        product = np.zeros((width, width) if basis is None else basis.shape)
        for block in blocks:
            checkpoint()
            centred = block - mean
            product += centred.T @ (centred if basis is None else centred @ basis)
        return product

    if width <= max(_DIRECT_COLUMNS, count + _SPARE_AXES):
        scatter = scatter_times(None)
        spreads, axes = np.linalg.eigh(scatter)
        total = np.trace(scatter)
    else:
        # Randomised subspace iteration finds the leading components alone.
        total = sum(np.vdot(centred := block - mean, centred) for block in blocks)
        product = np.random.default_rng(0).standard_normal((width, count + _SPARE_AXES))
        held = 0.0
        for _ in range(_MOST_ROUNDS):
            basis = np.linalg.qr(product)[0]
            product = scatter_times(basis)
            spreads, rotation = np.linalg.eigh(basis.T @ product)
            before, held = held, spreads[-count:].sum()
            if held - before <= 1e-5 * total:
                break
        axes = basis @ rotation
    if not total > 0:
        return Components(mean, np.eye(count, width), np.zeros(count))
    axes, spreads = axes.T[::-1][:count], spreads[::-1][:count]
    # Rounding keeps a tie between loadings, as two z-scored columns give, from flipping the sign.
    leading = np.abs(axes).round(9).argmax(axis=1)
    signs = np.sign(axes[np.arange(count), leading])
    return Components(mean, axes * signs[:, None], np.maximum(spreads, 0.0) / total)
