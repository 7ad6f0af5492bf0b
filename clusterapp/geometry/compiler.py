"""The decorators that turn functions into compiled code, importing numba only on first use."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from threading import Thread
from typing import Any, TypeVar, cast

from clusterapp.activity import checkpoint
from clusterapp.geometry import kernel_cache

Function = TypeVar("Function", bound=Callable[..., Any])

_INLINE: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}

kernel_cache.note_source(__name__)


class Kernel:
    """A numba function that is compiled, or loaded from the cache, at its first call."""

    def __init__(self, function: Callable[..., Any], cached: bool, **options: Any) -> None:
        self.__wrapped__ = function
        self._cached = cached
        self._options = options
        self._ready: set[bool] = set()
        kernel_cache.note_source(function.__module__)

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        dispatcher = numba.njit(
            self.__wrapped__, error_model="numpy", no_cfunc_wrapper=True, **self._options
        )
        if self._cached:
            kernel_cache.attach(dispatcher)
        elif hasattr(dispatcher, "get_call_template"):
            dispatcher.get_call_template = partial(_widened, dispatcher.get_call_template)
        return dispatcher

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        return self._dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        # A last argument that may be None, such as a norm, makes two kernels of one.
        if (variant := arguments[-1] is None) not in self._ready:
            self._wait_until_compiled(arguments)
            self._ready.add(variant)
        return self._dispatcher(*arguments)

    def _wait_until_compiled(self, arguments: tuple[Any, ...]) -> None:
        """Compile on another thread: it takes seconds, and only the wait can be cancelled."""

        def compile_for_arguments() -> None:
            # The call itself will raise any error again, where it belongs.
            with suppress(Exception):
                self._dispatcher.compile(tuple(map(self._dispatcher.typeof_pyval, arguments)))

        compiler = Thread(target=compile_for_arguments, name="clusterapp-compiler")
        compiler.start()
        while compiler.is_alive():
            checkpoint()
            compiler.join(0.02)


def _widened(resolve: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
    """Type all integers as int64, so that an inline function is not compiled for each kind."""
    from numba import types

    whole = types.Integer
    return resolve([types.int64 if isinstance(a, whole) else a for a in arguments], keywords)


class Intrinsic:
    """An operation that kernels can use, defined as `numba.extending.intrinsic` asks."""

    def __init__(self, definition: Callable[..., Any]) -> None:
        self.__wrapped__ = definition
        kernel_cache.note_source(definition.__module__)

    @cached_property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target
        from numba.extending import intrinsic

        self._operation = intrinsic(self.__wrapped__)
        cpu_target.typing_context.refresh()
        return cpu_target.typing_context.resolve_value_type(self._operation)

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError("Only a kernel can call an intrinsic.")


def kernel(function: Function) -> Function:
    """Compile `function` on first call, release the GIL while it runs, and cache it on disk."""
    return cast(Function, Kernel(function, cached=True, nogil=True))


def lean_kernel(function: Function) -> Function:
    """A kernel that makes no arrays. With no references to count, it compiles and runs faster."""
    return cast(Function, Kernel(function, cached=True, nogil=True, _nrt=False))


def inline(function: Function) -> Function:
    """A function inlined into kernels. It makes no arrays, and Python must not call it."""
    return cast(Function, Kernel(function, cached=False, **_INLINE))


def loose_inline(function: Function) -> Function:
    """`inline` with fast-math: it may add in any order, so its sums are only estimates."""
    options = _INLINE | {"fastmath": {"reassoc", "contract"}}
    return cast(Function, Kernel(function, cached=False, **options))


def compiling() -> bool:
    """Whether some thread is compiling a kernel, as happens on the first launch only."""
    return kernel_cache.missed.is_set()
