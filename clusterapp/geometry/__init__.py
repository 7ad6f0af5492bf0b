"""Compiled (numba) kernels over arrays of points.

- k-means assignment: `partition`, done by `hamerly`, `kanungo` or `screening` as `search` chooses.
- Other algorithms: `leaders`, `cover` (farthest-first), `macqueen`, `rolling` and `balls` (FOREL),
  `pairs` (merging), `neighbours` and `voting` (k-NN), `gaussians` (EM), `prominence` (modes).
- On the index `bvh`: `density` (DBSCAN), `reachability` and `spanning` (HDBSCAN), and `ward`.
- Trees of joins: `linkage`, and `lance_williams` on a matrix of distances.
- Building blocks: `distance`, `nearest`, `simd`, `totals` (compensated sums), `tree`, `cells`,
  `duplicates`, `sampling` and `union_find`.
- Running them: `compiler`, `kernel_cache` and `pool`.
"""
