"""Loading polars, which crashes or hangs in a few settings where a message serves better."""

import os
import sys
import threading
import warnings
from importlib import import_module

from clusterapp.errors import InputError
from clusterapp.messages import tr

_forked_with_polars = False


def load_polars() -> None:
    """Call before anything imports polars, and before any work with it in a forked process."""
    if _forked_with_polars:
        raise InputError(
            tr(
                "Tables cannot be read in a forked process once its parent has loaded polars, which"
                ' would hang. Use threads, or multiprocessing.get_context("spawn").'
            )
        )
    if "polars" in sys.modules:
        return
    if sys.platform != "win32" or threading.current_thread() is threading.main_thread():
        _import_polars()
        return
    from concurrent.futures import Future

    # On Windows its allocator crashes once the thread that loaded it has ended, so this never does.
    loaded: Future[None] = Future()

    def load_and_stay() -> None:
        try:
            loaded.set_result(_import_polars())
        except Exception as error:
            loaded.set_exception(error)
        threading.Event().wait()

    threading.Thread(target=load_and_stay, name="clusterapp-polars", daemon=True).start()
    loaded.result()


def _import_polars() -> None:
    with warnings.catch_warnings():
        # It warns just before it would run an instruction that the processor lacks.
        warning = "Missing required CPU features"  # untranslated
        warnings.filterwarnings("error", warning, RuntimeWarning)
        try:
            import_module("polars")
        except RuntimeWarning:
            raise InputError(
                tr('This processor has no AVX2, so first run: pip install "polars[rtcompat]"')
            ) from None


def _note_fork() -> None:
    global _forked_with_polars
    _forked_with_polars = "polars" in sys.modules


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_note_fork)
