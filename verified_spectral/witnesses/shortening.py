"""A shorter basis in place of a default one whose radius would pass the work limit."""

from collections.abc import Callable
from dataclasses import replace

from verified_spectral.checker import Query, TooMuchWork
from verified_spectral.core.basis import Basis, block_of
from verified_spectral.witnesses.search import Search

_SHORTER_LENGTHS = ((2, 1), (1, 1), (1, 0))


def first_affordable(
    add: Callable[[Query, Search], None],
    query: Query,
    search: Search,
    alphabet: tuple[str, ...],
    shorten: bool,
) -> Basis | None:
    """Runs `add` on the query's basis, or else on the longest shorter one within the limit.

    Only with `shorten` is a shorter one tried; it is over the `alphabet`, and is returned.
    """
    shorter = [pair for pair in _SHORTER_LENGTHS if shorten and sum(pair) < query.block.window]
    left, bits, basis = search.budget.left, search.precision, None
    while True:
        try:
            add(replace(query, block=block_of(basis)) if basis else query, search)
            break
        except TooMuchWork:
            # The checker will not repeat an attempt that was given up.
            search.budget.left, search.precision = left, bits
            if not shorter:
                raise
            basis = Basis.up_to(alphabet, *shorter.pop(0))
    if basis:
        search.notices.append(
            "The default basis is shortened, since a longer one's radius would pass the work limit."
        )
    return basis
