"""Runs kernels over fixed chunks on several threads, with results that ignore the thread count."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache, reduce
from operator import add
from typing import Any, TypeVar

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.errors import InputError
from clusterapp.messages import tr

Part = TypeVar("Part")
Array = TypeVar("Array", bound=np.ndarray)

_CHUNK_WORK = 1 << 21
"""Multiply-adds in a chunk: about a millisecond, which dwarfs the cost of handing it over."""

_forced_threads: int | None = None


def thread_count() -> int:
    """CLUSTERAPP_THREADS, or else the number of CPUs that this process may use."""
    if _forced_threads is not None:
        return _forced_threads
    if setting := os.environ.get("CLUSTERAPP_THREADS", "").strip():
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(
                tr(
                    "CLUSTERAPP_THREADS must be a whole number from 1, not {setting!r}.",
                    setting=setting,
                )
            )
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Use `count` threads inside the block, in the whole process."""
    global _forced_threads
    before, _forced_threads = _forced_threads, count
    try:
        yield
    finally:
        _forced_threads = before


def chunk_size(cost: float) -> int:
    """How many items make a chunk when each takes about `cost` multiply-adds."""
    return max(1, int(_CHUNK_WORK / max(cost, 1)))


def map_chunks(work: Callable[[int, int], Part], total: int, size: int) -> list[Part]:
    """`work(start, stop)` for each run of `size` items in `range(total)`, listed in order.

    `work` should spend its time in a kernel, and take well under 50 ms. The calling thread works
    too, so a single chunk runs inline, and calls may nest or come from several threads.
    """
    if total <= size:
        checkpoint()
        return [work(0, total)]
    starts = range(0, total, size)
    parts: list[Any] = [None] * len(starts)
    waiting = list(enumerate(starts))[::-1]

    def take_chunks() -> None:
        try:
            while True:
                try:
                    index, start = waiting.pop()
                except IndexError:
                    return
                checkpoint()
                parts[index] = work(start, min(start + size, total))
        finally:
            waiting.clear()

    spare = thread_count() - 1
    helpers = [
        _executor(spare, os.getpid()).submit(copy_context().run, take_chunks)
        for _ in range(min(spare, len(starts) - 1))
    ]
    try:
        take_chunks()
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return parts


def sum_chunks(work: Callable[[int, int], Part], total: int, size: int) -> Part:
    """The parts of `map_chunks`, numbers or arrays, added in order."""
    return reduce(add, map_chunks(work, total, size))


def touched(array: Array) -> Array:
    """Touch each page of a new array, so that its page faults do not come in one long stall."""
    flat = array.reshape(-1)
    map_chunks(lambda start, stop: flat[start:stop:512].fill(0), flat.size, 1 << 20)
    return array


def copy(array: Array) -> Array:
    """A copy that can be cancelled part of the way."""
    copied = np.empty_like(array)
    map_chunks(
        lambda start, stop: np.copyto(copied[start:stop], array[start:stop]),
        len(array),
        chunk_size(2 * array[:1].size),
    )
    return copied


def take(array: Array, indices: np.ndarray) -> Array:
    """`array[indices]`, which can be cancelled part of the way."""
    taken = np.empty_like(array, shape=(len(indices), *array.shape[1:]))
    map_chunks(
        lambda start, stop: array.take(indices[start:stop], 0, taken[start:stop], "clip"),
        len(indices),
        chunk_size(2 * array[:1].size + 8),
    )
    return taken


@cache
def _executor(workers: int, process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(workers, thread_name_prefix="clusterapp-pool")
