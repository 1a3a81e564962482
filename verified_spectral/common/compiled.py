"""The one decorator for hot loops. Importing this module loads numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast, overload

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache stops the program at a damaged file or a full disk. This one compiles."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, code)


@overload
def compiled(function: Function, /) -> Function: ...
@overload
def compiled(*, reorder_sums: bool = ..., inline: bool = ...) -> Callable[[Function], Function]: ...
def compiled(function: Any = None, /, *, reorder_sums: bool = False, inline: bool = False) -> Any:
    """Compiles on the first call, caches the machine code, and runs without the GIL.

    Division by zero gives inf or NaN, as in numpy. `reorder_sums` lets sums be vectorised and
    fused with products; infinities and NaN keep their meaning. The cache notices a change only in
    the function's own file, so a compiled function should call none from another file.
    """
    options = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract"} if reorder_sums else False,
        "inline": "always" if inline else "never",
    }

    def decorate(loop: Function) -> Function:
        dispatcher = numba.njit(**options)(loop)
        # It fails if neither the installation nor the user's cache folder is writable.
        with suppress(RuntimeError):
            dispatcher._cache = _Cache(loop)
        return cast(Function, dispatcher)

    return decorate if function is None else decorate(function)
