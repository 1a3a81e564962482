"""Whole theorems, end to end: `certify`, the closed forms and simulation against each other."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from proofs_check import Claim, Property, Vary, observed
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids
from proofs_check.exact.automata import Weighted
from proofs_check.statements.project.derivations import p, q, two_state, two_state_at
from verified_spectral.automata import Automaton, Basis
from verified_spectral.symbolic import formulas

_BASIS = Basis.up_to("ab", 1, 1)
_DELTA = Fraction(1, 20)
_RUNS = 200
# If a radius is right, this many of the runs pass it with probability below 10⁻⁹.
_TOO_MANY = 36


def _errors(automaton: Automaton, target: Any, length: int, seed: int) -> Any:
    """A sampler of its own, which needs no compiler and shares nothing with the library's."""
    initial, transitions, _ = automaton.to_arrays()
    size, generator = automaton.states, np.random.default_rng(seed)
    cumulative = np.cumsum(np.hstack(list(transitions)), axis=1)[:, :-1]
    states, symbols = generator.choice(size, _RUNS, p=initial), []
    for draws in generator.random((length + 1, _RUNS, 1)):
        symbol, states = np.divmod((cumulative[states] <= draws).sum(axis=1), size)
        symbols.append(symbol)
    # The words ε, a and b, at each place of each run.
    starts = np.array([np.ones_like(symbols), np.equal(symbols, 0), np.equal(symbols, 1)], float)
    blocks = np.einsum("usr,vsr->ruv", starts[:, :-1], starts[:, 1:])
    blocks[:, 0] = blocks[:, :, 0]
    return np.linalg.norm(blocks / length - np.array(target.tolist(), float), 2, axis=(1, 2))


def _target(model: Weighted, length: int) -> Any:
    short = model.words_up_to(1)
    return model.averaged(length).hankel(short, short)


def _summary(automaton: Automaton, length: int) -> dict[str, Any]:
    from verified_spectral.api.certification import certify

    return certify(automaton, basis=_BASIS, length=length, delta=_DELTA).summary()


def _models() -> Mapping[str, Any]:
    from hypothesis import strategies as st

    mixing = [model for model in grids.probabilistic()[100:] if model.mu(2) < 1]
    return {
        "model": st.sampled_from(mixing),
        "length": st.sampled_from([30, 500]),
        "seed": st.integers(0, 2**32 - 1),
    }


def _radius_covers(
    model: Weighted, length: int, seed: int, kind: str, shrink: int = 1
) -> Observation:
    automaton = model.as_automaton()
    radius = _summary(automaton, length)["radius"][kind] / shrink
    beyond = int((_errors(automaton, _target(model, length), length, seed) > radius).sum())
    return observed(beyond < _TOO_MANY, radius=radius, runs_beyond=beyond)


def _simulated(kind: str, shrink: int) -> Claim:
    return Claim(
        id=f"project.simulated.{kind}",
        source="Simulation",
        reading=f"Simulated errors pass the certified `{kind}` radius no more often than δ allows.",
        evidence=Property(
            strategies=_models, holds=_radius_covers, options={"kind": kind}, trials=15
        ),
        mutants=[Vary(f"the radius over {shrink}", shrink=shrink)],
    )


def _chains() -> Mapping[str, Any]:
    from hypothesis import strategies as st

    chance = st.integers(1, 19).map(lambda step: Fraction(step, 20))
    return {"leave": chance, "back": chance, "seed": st.integers(0, 2**32 - 1)}


def _closed_form_agrees(
    leave: Fraction, back: Fraction, seed: int, scale: float = 1
) -> Observation:
    length, values = 300, {p: leave, q: back}
    automaton = two_state().at(values)
    model = two_state_at(leave, back)
    closed = two_state().radius(_BASIS).subs({**values, formulas.t: length, formulas.delta: _DELTA})
    radius, certified = scale * float(closed), _summary(automaton, length)["radius"]["sharpened"]
    beyond = int((_errors(automaton, _target(model, length), length, seed) > radius).sum())
    agrees = radius * (1 - 1e-9) <= certified <= radius * 1.02
    return observed(agrees and beyond < _TOO_MANY, closed_form=radius, certified=certified)


_CLOSED_FORM = Claim(
    id="project.symbolic.numeric",
    source="Symbolic derivations",
    reading="For the two-state chain, the certified sharpened radius is within 2% above the closed "
    "form, and simulated errors pass neither more often than δ allows.",
    evidence=Property(strategies=_chains, holds=_closed_form_agrees, trials=20),
    mutants=[Vary("the closed form 5% smaller", scale=0.95)],
)

CLAIMS = (
    _CLOSED_FORM,
    _simulated("theorem3", 500),
    _simulated("sharpened", 200),
    _simulated("variance", 10),
    _simulated("martingale", 5),
)
