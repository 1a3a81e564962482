"""Whether a claim is true, by enumeration. The file is read here without either checker."""

import json
from fractions import Fraction
from functools import cache, cached_property
from types import SimpleNamespace

import numpy as np

from proofs_check.formal.judgements import Bound
from tests import brute_force
from verified_spectral import load

# How many μ_k are computed, and the horizon of η.
POWERS, HORIZON = 60, 4

KINDS = {
    "mixing.sum_mu": "SumMu",
    "mixing.eta": "Eta",
    "entry_radius": "EntryRadius",
    "any_start_radius": "AnyStartRadius",
}


def exact(number):
    return None if number is None else Fraction(str(number))


def read(text):
    return json.loads(text, parse_float=Fraction)


def stated_problem(document):
    """The model and the query, as nested tuples in the order of a `Problem`'s fields."""
    model, query = document["model"], document["query"]
    alphabet, states = tuple(model["alphabet"]), range(len(model["initial"]))

    def by_state(items, zero):
        return [items.get(str(i), zero) for i in states] if isinstance(items, dict) else items

    def matrix(rows):
        return tuple(tuple(map(exact, by_state(row, 0))) for row in by_state(rows, {}))

    def words(name):
        return tuple(tuple(map(alphabet.index, word)) for word in query[name])

    return (
        alphabet,
        tuple(map(exact, model["initial"])),
        tuple(matrix(model["transitions"][symbol]) for symbol in alphabet),
        words("prefixes"),
        words("suffixes"),
        int(exact(query["length"])),
        exact(query["delta"]),
    )


def reported_problem(problem):
    """The same tuples, from the proved checker's reply."""
    return (
        problem.alphabet,
        tuple(map(exact, problem.initial)),
        tuple(tuple(tuple(map(exact, row)) for row in matrix) for matrix in problem.transitions),
        problem.prefixes,
        problem.suffixes,
        problem.length,
        exact(problem.delta),
    )


def stated_claim(document, path):
    claims = document["claims"]
    if path == "mixing.gamma":
        return Bound("Gamma", tuple(map(exact, claims["mixing"]["gamma"])))
    if path in ("mixing.C", "mixing.theta"):
        return Bound("Rate", tuple(exact(claims["mixing"].get(key)) for key in ("C", "theta")))
    for key in path.split("."):
        claims = claims[key]
    return Bound(KINDS.get(path, "Radius"), (exact(claims),))


def in_fractions(bound):
    return Bound(bound.kind, tuple(map(exact, bound.values)))


@cache
def is_false(problem, claim):
    """Whether enumeration refutes a `Bound` in fractions, about a `stated_problem`."""
    *model, prefixes, suffixes, length, delta = problem
    truth = _truth(*model)
    first, last = claim.values[0], claim.values[-1]
    match claim.kind:
        case "Gamma":
            return not (first or 0) <= truth.mu[1] <= (1 if last is None else last)
        case "Rate":
            constant, theta = (1 if value is None else value for value in claim.values)
            too_small = any(mu > constant * theta**k for k, mu in enumerate(truth.mu))
            return (last is not None and not 0 < theta < 1) or (first is not None and too_small)
        case "SumMu":
            return sum(truth.mu) > first
        case "Eta":
            return truth.eta > first
    laws = truth.errors(prefixes, suffixes, length, any_start=claim.kind == "AnyStartRadius")
    radius = float(min(max(first, -10), 10))
    if claim.kind == "EntryRadius":
        [(errors, _, chances)] = laws
        sides = np.concatenate([errors, -errors], axis=1).reshape(len(errors), -1)
        return any(chances[side > radius].sum() > delta for side in sides.T)
    return any(chances[norms > radius].sum() > delta for _, norms, chances in laws)


class _Truth:
    def __init__(self, alphabet, initial, transitions):
        assert min(initial) >= 0
        assert np.min(transitions) >= 0
        assert {sum(initial), *np.sum(transitions, axis=(0, 2))} == {1}
        self.automaton = load(
            {
                "alphabet": list(alphabet),
                "initial": list(map(str, initial)),
                "transitions": dict(
                    zip(alphabet, np.array(transitions).astype(str).tolist(), strict=True)
                ),
            }
        )
        self.errors = cache(self._errors)
        self._blocks = cache(self._block_law)

    @cached_property
    def mu(self):
        return brute_force.mixing_coefficients(self.automaton, POWERS)

    @cached_property
    def eta(self):
        return brute_force.eta(self.automaton, HORIZON)

    def _block_law(self, prefixes, suffixes, length, state):
        window = max(map(len, prefixes)) + max(map(len, suffixes))
        shape = (len(prefixes), len(suffixes))
        basis = SimpleNamespace(prefixes=prefixes, suffixes=suffixes, window=window, shape=shape)
        start = None if state is None else np.eye(self.automaton.states, dtype=object)[state]
        return brute_force.block_law(self.automaton, basis, length, start)

    def _errors(self, prefixes, suffixes, length, any_start):
        """For each start: the values of Ĥ − H̄_t, their norms, and their probabilities."""
        mean = brute_force.mean_block(self._blocks(prefixes, suffixes, length, None), length)
        laws = []
        for state in range(self.automaton.states) if any_start else [None]:
            counts, chances = zip(*self._blocks(prefixes, suffixes, length, state), strict=True)
            errors = np.array(counts) / length - mean.astype(float)
            laws.append((errors, np.linalg.norm(errors, 2, axis=(1, 2)), np.array(chances)))
        return laws


_truth = cache(_Truth)
