"""The two entry points: derive a certificate's claims, and verify the ones that it makes."""

from dataclasses import replace

from .arithmetic.budget import Budget, Progress
from .arithmetic.rounding import precision
from .claims import file_table, justify
from .derived import Derived
from .inputs.changes import parse_changes
from .inputs.limits import MAX_PRECISION
from .inputs.model import parse_model
from .inputs.parsing import Node
from .inputs.query import parse_query
from .scenarios.controlled import derive_controlled
from .scenarios.strings import derive_strings
from .scenarios.trajectory import derive_trajectory

VERSION = 1


def derive(model: Node, query: Node, witnesses: Node, progress: Progress | None = None) -> Derived:
    """The best claims that `witnesses` justify about `model` and `query`.

    `progress` is called with the name of each costly step, before it starts.
    """
    bits, witnesses = witnesses.split("precision")
    budget = Budget(progress=progress)
    with precision(bits.integer(64, MAX_PRECISION)):
        if "kind" in model.members():
            return derive_controlled(model, query, witnesses, budget)
        automaton = parse_model(model)
        question = parse_query(query, automaton.alphabet)
        scenario = derive_strings if question.strings else derive_trajectory
        return scenario(automaton, question, witnesses, budget)


def verify(certificate: Node, progress: Progress | None = None) -> Derived:
    """Raises `Malformed` or `Rejected` unless every claim of `certificate` follows."""
    version = certificate.members().get("version")
    if version is not None and version.number() != VERSION:
        version.fail(f"this release reads version {VERSION} only")
    fields = certificate.fields(
        "version", "model", "query", "witnesses", "claims", optional=("repaired", "changes")
    )
    if not isinstance(fields["repaired"].value, bool | None):
        fields["repaired"].fail("expected true or false")
    changes = parse_changes(fields["changes"])
    claimed = fields["claims"].members()
    derived = derive(fields["model"], fields["query"], fields["witnesses"], progress)
    justify(file_table(derived.claims), fields["claims"])
    best = claimed["radius"] if claimed["radius"].is_null else claimed["radius"].members()["best"]
    radius = None if best.is_null else best.number()
    repaired = bool(fields["repaired"].value)
    return replace(derived, claimed_radius=radius, repaired=repaired, changes=changes)
