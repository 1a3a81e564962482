"""The two entry points: derive a certificate's claims, and verify the ones that it makes."""

from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

from .arithmetic.budget import Budget
from .claims import Claims, justify
from .inputs.limits import MAX_PRECISION
from .inputs.model import parse_model
from .inputs.parsing import Node
from .inputs.query import parse_query
from .scenarios.strings import string_claims
from .scenarios.trajectory import TRAJECTORY_WITNESSES, trajectory_claims

VERSION = 1


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """The working precision of the balls. It affects how tight they are, never their truth."""
    with ctx.workprec(bits):
        yield


def derive(model: Node, query: Node, witnesses: Node) -> Claims:
    """The best claims that the witnesses justify."""
    members = witnesses.members()
    bits = members.pop("precision", Node(None, f"{witnesses.place}.precision"))
    rest = Node({name: member.value for name, member in members.items()}, witnesses.place)
    with precision(bits.integer(64, MAX_PRECISION)):
        budget = Budget()
        if "kind" in model.members():
            from .scenarios.controlled import controlled_claims

            return controlled_claims(model, query, rest, budget)
        automaton = parse_model(model)
        question = parse_query(query, automaton.alphabet)
        if question.strings:
            rest.fields()
            return string_claims(automaton, question, budget)
        fields = rest.fields(optional=TRAJECTORY_WITNESSES)
        return trajectory_claims(automaton, question, fields, budget)


def verify(certificate: Node) -> Claims:
    """Raises `Malformed` or `Rejected` unless every claim follows. Returns what was derived."""
    version = certificate.members().get("version")
    if version is not None and version.number() != VERSION:
        version.fail(f"this release reads version {VERSION} only")
    fields = certificate.fields(
        "version", "model", "query", "witnesses", "claims", optional=("repaired",)
    )
    if not isinstance(fields["repaired"].value, bool | None):
        fields["repaired"].fail("expected true or false")
    fields["claims"].members()
    derived = derive(fields["model"], fields["query"], fields["witnesses"])
    justify(derived, fields["claims"])
    return derived
