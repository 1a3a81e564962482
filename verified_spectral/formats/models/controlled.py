"""Environments and policies in JSON."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flint import fmpq

from verified_spectral.automata.environment import Environment
from verified_spectral.automata.policy import Policy
from verified_spectral.automata.step_model import exact_conditional, from_conditional
from verified_spectral.checker.inputs.environment import PairAutomaton
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import Origin
from verified_spectral.formats.models.documents import (
    ANNOTATIONS,
    require_keys,
    require_known_version,
    require_symbols,
)
from verified_spectral.formats.models.rounding import Rounding, require_non_negative

_KEYS = ("kind", "observations", "actions", "initial", "transitions")


def from_document(document: Mapping[str, Any], *, strict: bool) -> Environment | Policy:
    require_known_version(document)
    if document.get("kind") not in ("environment", "policy"):
        cause = f"expected 'environment' or 'policy', found {document.get('kind')!r:.40}"
        raise InputError(cause, place="kind")
    require_keys(document, _KEYS, ("final",))
    for key in ("observations", "actions"):
        require_symbols(document[key], key)
    conditional = exact_conditional(*(document.get(key) for key in (*_KEYS[1:], "final")))
    annotations = {key: document[key] for key in ANNOTATIONS if key in document}
    rounding, is_policy = Rounding(strict=strict), document["kind"] == "policy"
    if is_policy:
        _require_probabilities(conditional)
    if is_policy or (conditional.model.has_probabilistic_form and not document.get("learned")):
        conditional = _scaled(conditional, rounding, is_policy)
    origin = Origin(None, rounding.notices, rounding.repaired, annotations=annotations)
    if is_policy:
        return from_conditional(Policy, conditional, origin)
    return from_conditional(Environment, conditional, origin)


def _require_probabilities(policy: PairAutomaton) -> None:
    if any(weight != 1 for weight in policy.model.final):
        raise InputError("a policy's final weights are all 1", place="final")
    for name, entries in zip(policy.model.alphabet, policy.model.transitions, strict=True):
        for (source, target), weight in entries.items():
            require_non_negative(weight, f"transitions[{name!r}][{source}][{target}]")


def _scaled(conditional: PairAutomaton, rounding: Rounding, is_policy: bool) -> PairAutomaton:
    """A policy's rows sum to 1 for each observation, and an environment's for each action."""
    model, width = conditional.model, len(conditional.actions)
    conditional = replace(
        conditional, model=replace(model, initial=tuple(rounding.row(model.initial, "initial")))
    )
    given, noun = (
        (conditional.observations, "observation") if is_policy else (conditional.actions, "action")
    )
    totals = {}
    for state in conditional.reachable:
        masses = conditional.masses(state)
        for index, row in enumerate(masses if is_policy else zip(*masses, strict=True)):
            place = f"the row of state {state} for the {noun} {given[index]!r:.40}"
            totals[state, index] = rounding.divisor(sum(row, fmpq(0)), place)
    transitions = tuple(
        {
            move: weight
            / totals.get((move[0], symbol // width if is_policy else symbol % width), 1)
            for move, weight in entries.items()
        }
        for symbol, entries in enumerate(model.transitions)
    )
    return replace(conditional, model=replace(conditional.model, transitions=transitions))
