"""The decorator that turns a function into a compiled kernel."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class Kernel:
    """A numba function that imports numba only when first used, which keeps start-up quick."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        return numba.njit(self._function, nogil=True, cache=True, error_model="numpy")

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        return self._dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self._dispatcher(*arguments)


def kernel(function: Function) -> Function:
    """Compile `function` on first call, release the GIL while it runs, and cache it on disk."""
    return cast(Function, Kernel(function))
