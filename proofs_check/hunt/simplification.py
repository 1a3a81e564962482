"""Changes that may make a candidate easier to read."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from proofs_check.hunt.candidates import DIGITS, Candidate, Scope, significant
from verified_spectral.symbolic.measuring.arrays import Array

_DELTAS = ("1/2", "1/4", "1/10", "1/20", "1/100", "1/1000", "1e-6", "1e-10", "1e-20")


def simplifications(old: Candidate, scope: Scope) -> Iterator[Candidate]:
    """The greatest gains come first. The length comes last, as it uses up the claim's margin."""
    states = np.arange(old.states)
    yield from (old.on_states(np.delete(states, state)) for state in states[::-1])
    yield from map(old.bypassing, states[::-1])
    yield old.with_fewer_symbols()
    yield from (replace(old, sides=sides) for sides in [(0, 1), (1, 1)])
    yield from (replace(old, start=start) for start in np.eye(old.states))
    yield from (replace(old, start=start[0]) for start in _plainer(old.start[None]))
    for emissions in _plainer(old.emissions.reshape(len(old.emissions), -1).T):
        yield replace(old, emissions=emissions.T.reshape(old.emissions.shape))
    yield from (replace(old, flows=flows) for flows in _plainer_flows(old.flows, scope.reversible))
    for delta in map(Fraction, (*_DELTAS, f"{float(old.delta):.1g}")):
        yield replace(old, delta=delta)
    yield from (replace(old, theta_place=place) for place in (0, -1, -2, -3, -4))
    yield from (replace(old, length=length) for length in _smaller(old.length))
    for place, index in enumerate(old.indices):
        for smaller in _smaller(index):
            yield replace(old, indices=(*old.indices[:place], smaller, *old.indices[place + 1 :]))


def _smaller(whole: int) -> list[int]:
    unit = 10 ** (len(str(whole)) - 1)
    options = (0, 1, whole // 10, unit // 2, unit, (whole - 1) // unit * unit)
    return [n for n in options if 0 <= n < whole]


def _plainer_flows(flows: Array, reversible: bool) -> Iterator[Array]:
    if reversible and len(flows) > 2:
        relative = flows / flows[flows > 0].min()
        yield from (significant(relative, digits) for digits in range(1, DIGITS))
        # Holding longer or shorter keeps the balance.
        for factor in (0.1, 0.5):
            yield significant(relative * np.where(np.eye(len(flows)), factor, 1), 1)
    else:
        kernel = flows / flows.sum(axis=1, keepdims=True)
        rows = np.eye(len(flows), dtype=bool)[:, :, None]
        for chosen in (True, *rows):
            for plainer in _plainer(flows):
                mixed = np.where(chosen, plainer, kernel)
                # Two states are in balance if each row is scaled by the other's chance of leaving.
                yield (mixed * mixed[::-1].diagonal()[:, None]).round(15) if reversible else mixed
    for edge in map(tuple, np.argwhere(flows)):
        without = flows.copy()
        without[edge] = without[edge[::-1] if reversible else edge] = 0
        yield without


def _plainer(rows: Array) -> Iterator[Array]:
    """Versions of these laws: certain, uniform, and with few digits that still sum to 1."""
    rows = rows / rows.sum(axis=1, keepdims=True)
    is_largest = np.arange(rows.shape[1]) == rows.argmax(axis=1)[:, None]
    yield is_largest * 1.0
    yield (rows > 0) * 1.0
    rest = rows * ~is_largest
    below = (rest > 0) * 10.0 ** np.floor(np.log10(np.where(rest > 0, rest, 1)) + 1e-9)
    for others in (10 * below, 5 * below, below, *(significant(rest, n) for n in range(1, DIGITS))):
        yield (others + is_largest * (1 - others.sum(axis=1, keepdims=True))).clip(0)
