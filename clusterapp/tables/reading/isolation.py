"""Calls a file reader in a process of its own.

The libraries behind the readers hold the GIL, cannot be stopped, and abort when an allocation
fails. multiprocessing is no help here: it would run the script of whoever uses the package again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from clusterapp import activity
from clusterapp.errors import InputError

T = TypeVar("T")

ARGUMENTS = ["-P", "-m", "clusterapp.tables.reading.isolation"]
"""What the child is started with. A bundle's entry point answers them by calling `serve`."""


class ReaderFailed(Exception):
    """The reader crashed, or raised what is no InputError."""


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    """`function(*arguments)`, which a cancel ends at once. All three must survive pickling."""
    child = subprocess.Popen(
        [sys.executable, *ARGUMENTS],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    with child, ThreadPoolExecutor(2) as pool:
        try:
            answer = pool.submit(_ask, child, (function, arguments))
            complaints = pool.submit(_rest_of, child.stderr)
            while not wait([answer], timeout=0.03).done:
                activity.checkpoint()
        finally:
            child.kill()
    outcome = answer.result()
    if outcome is None:
        if b"memory allocation" in complaints.result():
            raise MemoryError
        raise ReaderFailed(complaints.result().decode(errors="replace"))
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _ask(child: Any, call: Any) -> Any:
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        with child.stdin:
            pickle.dump(call, child.stdin)
        return pickle.load(child.stdout)
    return None


def _rest_of(pipe: Any) -> bytes:
    return pipe.read()


def serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        outcome = function(*arguments)
    except (InputError, MemoryError) as error:
        outcome = error
    pickle.dump(outcome, answers, pickle.HIGHEST_PROTOCOL)
    answers.flush()


if __name__ == "__main__":
    serve()
