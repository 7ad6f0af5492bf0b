"""Compiled (numba) kernels over arrays of points.

- k-means assignment: `partition`, done by `hamerly`, `kanungo` or `screening` as `search` chooses.
- Other algorithms: `leaders`, `cover` (farthest-first), `macqueen`, `rolling` and `balls` (FOREL),
  `pairs` (merging), `density` (DBSCAN), `neighbours` and `voting` (k-NN).
- Building blocks: `distance`, `nearest`, `simd`, `totals` (compensated sums), `tree` and `cells`.
- Running them: `compiler`, `kernel_cache` and `pool`.
"""
