"""From witnesses, through the checker, to a whole certificate."""

from collections.abc import Sequence
from dataclasses import dataclass

from verified_spectral.checker import VERSION, Derived, Node, Query, derive, publish
from verified_spectral.core.basis import Basis
from verified_spectral.core.weighted import Origin
from verified_spectral.witnesses.search import Search, Witness


@dataclass(frozen=True)
class Certified:
    # The certificate's file, with its claims.
    document: Witness
    derived: Derived
    # The basis, if it is shorter than the one asked for.
    shortened: Basis | None = None


def query_document(query: Query, alphabet: Sequence[str]) -> Witness:
    """`query` as a certificate holds it, with its words spelt in the `alphabet`."""
    document: Witness = {
        "prefixes": [[alphabet[symbol] for symbol in word] for word in query.block.prefixes],
        "suffixes": [[alphabet[symbol] for symbol in word] for word in query.block.suffixes],
        "length": query.length,
        "delta": str(query.delta),
        "target_error": None if query.target_error is None else str(query.target_error),
    }
    return document | ({"data": "strings"} if query.strings else {})


def certified(
    model: Witness, query: Witness, witnesses: Witness, search: Search, *, origin: Origin
) -> Certified:
    """Hands the three parts to the checker, and adds the claims that it derives from them."""
    witnesses = {"precision": search.precision, **witnesses}
    nodes = Node(model, "model"), Node(query, "query"), Node(witnesses, "witnesses")
    derived = derive(*nodes, search.progress)
    changes = origin.changes and origin.changes.document()
    document = {
        "version": VERSION,
        "model": model,
        "repaired": origin.repaired,
        **({"changes": changes} if changes else {}),
        "query": query,
        "witnesses": witnesses,
        "claims": publish(derived.claims),
    }
    return Certified(document, derived)
