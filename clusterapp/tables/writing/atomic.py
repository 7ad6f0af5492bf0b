"""Writing a file so that it is either whole or untouched."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from clusterapp.errors import InputError
from clusterapp.messages import tr

_IN_USE = (5, 32, 33)
"""Windows refuses to replace an open file with any of these errors."""


@contextmanager
def atomic_write(path: Path | str) -> Iterator[Path]:
    """Give a temporary path beside `path`, which replaces it once the block has succeeded."""
    target = Path(os.path.realpath(path))  # Write through a link, not over it.
    # The suffix is kept for writers that take the format from it.
    temporary = target.parent / f".saving-{secrets.token_hex(6)}{target.suffix[:20]}"
    try:
        if not target.parent.is_dir():
            raise InputError(
                tr(
                    "Cannot write {path}: the folder {folder} does not exist.",
                    path=path,
                    folder=target.parent,
                )
            )
        if target.exists() and not target.is_file():
            raise InputError(
                tr("Cannot write {path}: it is a folder or a device. Name a file.", path=path)
            )
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(tr("Cannot write {path}: the file is read-only.", path=path))
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    except OSError as error:
        if getattr(error, "winerror", None) in _IN_USE and temporary.exists():
            raise InputError(
                tr(
                    "Cannot write {path}: it is open in another program, such as Excel. Close it"
                    " there, or choose another name.",
                    path=path,
                )
            ) from error
        raise InputError(
            tr("Cannot write {path}: {cause}.", path=path, cause=error.strerror or error)
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
