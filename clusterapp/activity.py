"""Progress and cancelling for long work, without passing a token through every call."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class Cancelled(Exception):
    """Raised inside work whose activity was cancelled."""


@dataclass
class Activity:
    """Shared by the thread that works and the thread that watches it."""

    cancelled: bool = False
    fraction: float | None = None
    text: str = ""

    @contextmanager
    def current(self) -> Iterator[None]:
        """Make `checkpoint` and `report` refer to this activity inside the block."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Activity | None] = ContextVar("activity", default=None)


def checkpoint() -> None:
    """Raise `Cancelled` if the work was stopped. Long work calls this about every 50 ms."""
    activity = _current.get()
    if activity is not None and activity.cancelled:
        raise Cancelled


def report(fraction: float | None, text: str = "") -> None:
    """Publish progress (None: unknown). Only the outermost loop of a job reports."""
    checkpoint()
    activity = _current.get()
    if activity is not None:
        activity.fraction = fraction
        activity.text = text
