"""Limits on symbolic work, which can take any time and give results of any length."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from verified_spectral.common.errors import InputError

REMEDY = "give some parameters numbers, use a basis of shorter words"
_CALLS_BETWEEN_CHECKS = 200


class _OutOfTime(BaseException):
    """Not an `Exception`, which sympy would catch in places."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Stops the block after this much CPU time. sympy has no limit, so its calls are watched."""
    deadline, calls = time.thread_time() + seconds, 0

    def watch(*_event: object) -> None:
        nonlocal calls
        calls += 1
        if not calls % _CALLS_BETWEEN_CHECKS and time.thread_time() > deadline:
            raise _OutOfTime

    # An outer limit stays in force, and a profiler is not disturbed.
    is_free = sys.getprofile() is None
    try:
        if is_free:
            sys.setprofile(watch)
        yield
    except _OutOfTime:
        if not is_free:
            raise
        cause = f"no closed form was found in {seconds:g} s; {REMEDY}, or raise `seconds`"
        raise InputError(cause) from None
    finally:
        if is_free:
            sys.setprofile(None)


def require_readable(terms: int, most: int) -> None:
    if terms > most:
        raise InputError(
            f"the closed form has {terms:,} terms, too many to read (the limit is {most:,}); "
            f"{REMEDY}, or raise `max_terms`"
        )
