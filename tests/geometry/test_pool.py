import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from clusterapp.activity import Activity, Cancelled
from clusterapp.errors import InputError
from clusterapp.geometry import pool


@pytest.mark.parametrize("count", [1, 2, 5])
def test_chunks_are_fixed_and_in_order(count):
    with pool.threads(count):
        assert pool.map_chunks(lambda *span: span, 10, 4) == [(0, 4), (4, 8), (8, 10)]
        assert pool.map_chunks(lambda *span: span, 0, 4) == [(0, 0)]


def test_sums_ignore_the_thread_count_and_the_calling_thread():
    values = np.random.default_rng(0).normal(size=100_000)

    def total(_=None):
        return pool.sum_chunks(lambda start, stop: values[start:stop].sum(), len(values), 999)

    with pool.threads(1):
        alone = total()
    with pool.threads(3), ThreadPoolExecutor(4) as callers:
        assert set(callers.map(total, range(12))) == {alone}


def test_calls_nest():
    with pool.threads(2):
        assert pool.sum_chunks(lambda *_: pool.sum_chunks(lambda a, b: b - a, 9, 2), 6, 1) == 54


@pytest.mark.parametrize("count", [1, 2])
def test_cancelling_skips_the_remaining_chunks(count):
    activity, done = Activity(), []

    def work(start, stop):
        activity.cancelled = True
        done.append(start)

    with pool.threads(count), activity.current(), pytest.raises(Cancelled):
        pool.map_chunks(work, 100, 1)
    assert len(done) <= count


def test_an_error_in_any_chunk_reaches_the_caller():
    def work(start, stop):
        time.sleep(0.001)
        return 1 / (start - 3)

    with pool.threads(2), pytest.raises(ZeroDivisionError):
        pool.map_chunks(work, 8, 1)


def test_thread_count_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("CLUSTERAPP_THREADS", "3")
    assert pool.thread_count() == 3
    monkeypatch.setenv("CLUSTERAPP_THREADS", "none")
    with pytest.raises(InputError, match="CLUSTERAPP_THREADS"):
        pool.thread_count()
