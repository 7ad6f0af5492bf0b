"""Results go to standard output; notes and progress go to standard error."""

import io
import json
import math
import os
import re
import shutil
import sys
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from clusterapp.activity import Activity
from clusterapp.messages import tr

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_PROGRESS_SECONDS = 0.4

_screen = threading.Lock()
_progress_width = 0


class OutputFailed(Exception):
    """Standard output takes no more. Its cause is an OSError."""


def set_up_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # It is closed, or the program has no console.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            # A file or a pipe would get the system's code page, which lacks most letters.
            own = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if own else "utf-8", errors="backslashreplace")


def _plain(text: str) -> str:
    """A cell's line breaks and escape codes must not reach the terminal."""
    return _CONTROLS.sub(" ", text)


def _show_progress(text: str) -> None:
    global _progress_width
    if text or _progress_width:
        print(f"\r{text:{_progress_width}}\r", end="", file=sys.stderr, flush=True)
    _progress_width = len(text)


def _write(text: str, stream: Any, end: str = "\n") -> None:
    try:
        with _screen:
            _show_progress("")
            print(text, file=stream, end=end, flush=True)
    except OSError as error:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if stream is sys.stdout:
            raise OutputFailed from error


def flush() -> None:
    _write("", sys.stdout, end="")


def say(*lines: str) -> None:
    _write("\n".join(map(_plain, lines)), sys.stdout)


def note(*lines: str) -> None:
    for line in lines:
        _write(_plain(line), sys.stderr)


def say_json(value: Any) -> None:
    _write(json.dumps(_finite(value), indent=2), sys.stdout)


def _finite(value: Any) -> Any:
    """JSON has null, and no NaN."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def say_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: Collection[int] = (0,)
) -> None:
    """Numbers are aligned to the right, and the `text_columns` to the left."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    forms = [
        f"{'<' if place in text_columns else '>'}{width}" for place, width in enumerate(widths)
    ]
    say(*("  ".join(map(format, line, forms)).rstrip() for line in lines))


def figure(value: float | None, form: str = "z.3f") -> str:
    return "-" if value is None or math.isnan(value) else format(value, form)


@contextmanager
def progress(activity: Activity) -> Iterator[None]:
    """Show how long work is going, if a person is watching."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_PROGRESS_SECONDS):
            share = "" if activity.fraction is None else f" {activity.fraction:.0%}"
            doing = activity.text or tr("Working")
            with _screen:
                line = _plain(f"{doing}...{share}")
                _show_progress(line[: shutil.get_terminal_size().columns - 1])

    if sys.stderr.isatty():
        threading.Thread(target=watch, daemon=True).start()
    try:
        with activity.current():
            yield
    finally:
        done.set()
        with _screen:
            _show_progress("")
