import os
import signal
import threading
import time

import pytest

from clusterapp.activity import Activity, Cancelled
from clusterapp.tables import limits
from clusterapp.tables.reading.isolation import ReaderFailed, isolated


def test_the_answer_comes_from_another_process():
    assert isolated(os.getpid) != os.getpid()


def test_an_input_error_keeps_its_kind():
    with pytest.raises(limits.TooLarge, match="rows"):
        isolated(limits.check_size, 10**9)


def test_a_reader_that_dies_takes_only_itself_down():
    with pytest.raises(ReaderFailed):
        isolated(signal.raise_signal, signal.SIGTERM)


def test_a_cancel_ends_the_reader():
    activity = Activity()
    threading.Timer(0.2, setattr, (activity, "cancelled", True)).start()
    with activity.current(), pytest.raises(Cancelled):
        isolated(time.sleep, 3600)
