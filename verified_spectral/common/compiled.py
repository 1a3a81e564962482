"""The one decorator for hot loops. Importing this module loads numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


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
        try:
            return cast(Function, numba.njit(cache=True, **options)(loop))
        except RuntimeError:
            # Neither the installation nor the user's cache folder is writable.
            return cast(Function, numba.njit(**options)(loop))

    return decorate if function is None else decorate(function)
