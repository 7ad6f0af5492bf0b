"""The `clusterapp` command. A command's module is imported only once it is chosen."""

import errno
import os
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import cast

from clusterapp.activity import Activity
from clusterapp.cli.arguments import COMMANDS, parse
from clusterapp.cli.terminal import OutputFailed, flush, note, progress, set_up_streams
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.runtime import load_polars

_MISTAKE, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    set_up_streams()
    try:
        try:
            return _run(parse(list(sys.argv[1:] if arguments is None else arguments)))
        finally:
            flush()
    except InputError as error:
        note(f"clusterapp: {error}")
    except MemoryError:
        note("clusterapp: " + tr("There is not enough memory. Use fewer rows or columns."))
    except KeyboardInterrupt:
        note("clusterapp: " + tr("Stopped."))
        return _INTERRUPTED
    except OutputFailed as failure:
        cause = cast(OSError, failure.__cause__)
        if cause.errno in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as either.
            return _PIPE_CLOSED
        note("clusterapp: " + tr("Cannot print the result: {cause}.", cause=cause.strerror))
    return _MISTAKE


def _run(options: Namespace) -> int:
    if options.command not in COMMANDS:
        return _open_window(options.file)
    with _interruptible() as activity, progress(activity):
        load_polars()
        import_module(f"{__name__}.{COMMANDS[options.command].module}").main(options)
    return 0


@contextmanager
def _interruptible() -> Iterator[Activity]:
    """Compiled code may turn Ctrl-C into another error, and a destructor may swallow it."""
    activity = Activity()

    def interrupt(*_: object) -> None:
        activity.cancelled = True
        sys.unraisablehook = lambda _: None
        raise KeyboardInterrupt

    in_charge = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGINT, interrupt) if in_charge else None
    try:
        yield activity
    except BaseException:
        if activity.cancelled:
            raise KeyboardInterrupt from None
        raise
    finally:
        if before is not None:  # A second Ctrl-C ends the wait for a kernel that is compiling.
            signal.signal(signal.SIGINT, signal.SIG_DFL if activity.cancelled else before)


def _open_window(path: Path | None) -> int:
    if path is not None and not os.path.exists(path):  # noqa: PTH110 (it never raises)
        raise InputError(
            tr(
                "{path} is neither a file nor a command ({commands}).",
                path=path,
                commands=", ".join(COMMANDS),
            )
        )
    try:
        from clusterapp.gui.launch import main as launch
    except ImportError as error:
        if "shared object" not in str(error):  # untranslated
            raise
        library = str(error).partition(":")[0]
        raise InputError(
            tr(
                "The window needs the system library {library}. Install the package that has it.",
                library=library,
            )
        ) from error

    return launch(path)
