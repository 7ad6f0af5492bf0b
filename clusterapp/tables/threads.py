"""Sharing the work on a long table among threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import reduce
from typing import TypeVar

import numpy as np
import polars as pl

from clusterapp import activity

Item = TypeVar("Item")
Done = TypeVar("Done")

_LONG_TABLE = 20_000
_QUIET_PRODUCT = 250_000


def side_by_side(work: Callable[[Item], Done], items: Iterable[Item], rows: int) -> list[Done]:
    """polars and NumPy use one core for a column, but let other threads run meanwhile."""

    def step(item: Item) -> Done:
        activity.checkpoint()
        return work(item)

    if rows < _LONG_TABLE:
        return list(map(step, items))
    with ThreadPoolExecutor(min(pl.thread_pool_size(), 8)) as pool:
        jobs = [pool.submit(copy_context().run, step, item) for item in items]
        return [job.result() for job in jobs]


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right`, in pieces too small to wake the threads of BLAS.

    Once woken they spin for a tenth of a second, and halve the speed of all that follows.
    """
    (rows, inner), columns = left.shape, right.shape[1]
    step = _QUIET_PRODUCT * max(inner, columns) // max(rows * inner * columns, 1)
    if step >= max(inner, columns) or step < 16:
        return left @ right
    if columns >= inner:
        return np.hstack([left @ right[:, at : at + step] for at in range(0, columns, step)])
    pieces = (left[:, at : at + step] @ right[at : at + step] for at in range(0, inner, step))
    return reduce(np.add, pieces)
