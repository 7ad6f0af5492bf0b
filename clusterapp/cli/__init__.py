"""The `clusterapp` command. A command's module is imported only once it is chosen."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from clusterapp.cli.arguments import COMMANDS, parse
from clusterapp.cli.terminal import note, progress, tolerate_any_text
from clusterapp.errors import InputError

_MISTAKE, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    tolerate_any_text()
    try:
        options = parse(list(sys.argv[1:] if arguments is None else arguments))
        if options.command not in COMMANDS:
            return _open_window(options.file)
        with progress():
            import_module(f"{__name__}.{COMMANDS[options.command].module}").main(options)
        sys.stdout.flush()
    except InputError as error:
        note(f"clusterapp: {error}")
        return _MISTAKE
    except MemoryError:
        note("clusterapp: There is not enough memory. Use fewer rows or columns.")
        return _MISTAKE
    except KeyboardInterrupt:
        note("clusterapp: Stopped.")
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    return 0


def _open_window(path: Path | None) -> int:
    if path is not None and not os.path.exists(path):  # noqa: PTH110 (it never raises)
        raise InputError(f"{path} is neither a file nor a command ({', '.join(COMMANDS)}).")
    try:
        from clusterapp.gui.launch import main as launch
    except ImportError as error:
        if "shared object" not in str(error):
            raise
        library = str(error).partition(":")[0]
        raise InputError(
            f"The window needs the system library {library}. Install the package that has it."
        ) from error

    return launch(path)
