"""numba's disk cache, made to notice edits in other files and to work in a frozen bundle."""

import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from threading import Event
from types import ModuleType
from typing import Any

missed = Event()
"""Set while a kernel that the cache lacks is being compiled."""

_sources: dict[str, bytes] = {}


def attach(dispatcher: Any) -> None:
    """Cache `dispatcher` beside its source or, failing that, in the user's cache folder."""
    # With no folder to write to, or a numba that has other private names, each launch compiles.
    with suppress(RuntimeError, AttributeError, ImportError, TypeError):
        dispatcher._cache = _cache_class()(dispatcher.py_func)
    with suppress(AttributeError):
        dispatcher._compiler.compile = _announced()(dispatcher._compiler.compile)


@contextmanager
def _announced() -> Iterator[None]:
    outermost = not missed.is_set()
    missed.set()
    try:
        yield
    finally:
        if outermost:
            missed.clear()


def note_source(module_name: str) -> None:
    """Call as a module is imported: by the time it is compiled, the file may have been replaced."""
    if module_name not in _sources:
        _sources[module_name] = b""
        with suppress(OSError, AttributeError, KeyError):
            _sources[module_name] = Path(sys.modules[module_name].__file__ or "").read_bytes()


@cache
def fingerprint(module_name: str) -> str:
    """A hash of the source and constants of a module, and of each with kernels that it reaches."""
    digest = sha256()
    reached = [module_name]
    for name in reached:
        digest.update(_sources[name])
        for key, value in list(vars(sys.modules[name]).items()):
            if key.isupper() and isinstance(value, int | float):
                digest.update(repr(value).encode())
            elif (home := _home(value)) in _sources and home not in reached:
                reached.append(home)
    return digest.hexdigest()[:12]


def _home(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    return getattr(getattr(value, "__wrapped__", value), "__module__", None) or ""


@cache
def _cache_class() -> type:
    from numba.core import caching, serialize

    frozen = getattr(sys, "frozen", False)

    def locator(base: Any) -> type:
        class Locator(base):
            def __init__(self, function: Any, file: str) -> None:
                # A bundle's files have relative names, which would tie the cache to the folder
                # that it was started from. numba stamps that cache with the executable's hash.
                super().__init__(function, sys.executable if frozen else file)
                self._module = function.__module__

            def get_disambiguator(self) -> str:
                return self._module if frozen else fingerprint(self._module)

        return Locator

    places = [caching.UserProvidedCacheLocator, caching.InTreeCacheLocator] * (not frozen)

    class Files(caching.CompileResultCacheImpl):
        _locator_classes = tuple(map(locator, [*places, caching.UserWideCacheLocator]))

        def reduce(self, compiled: Any) -> tuple[bytes, bytes]:
            content = serialize.dumps(super().reduce(compiled))
            return sha256(content).digest(), content

        def rebuild(self, context: Any, saved: tuple[bytes, bytes]) -> Any:
            # Damaged machine code would load, and then crash or give wrong answers.
            if sha256(saved[1]).digest() != saved[0]:
                raise ValueError
            return super().rebuild(context, pickle.loads(saved[1]))

    class Cache(caching.FunctionCache):
        _impl_class = Files

        def load_overload(self, signature: Any, context: Any) -> Any:
            try:
                found = super().load_overload(signature, context)
            except Exception:
                with suppress(Exception):
                    self.flush()  # Saving reads the index too, so a damaged one must go.
                return None
            # Two processes that save a kernel under different norms at once may take one file.
            return found if found and found.signature.args == tuple(signature) else None

        def save_overload(self, signature: Any, compiled: Any) -> None:
            # A full disk must not fail the run.
            with suppress(Exception):
                super().save_overload(signature, compiled)

    return Cache
