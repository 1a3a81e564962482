"""Certified Σμ of a dense chain, against the same powers and row scans in floats."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from flint import fmpq

from benchmarks._harness import Result, best_time
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.inputs.model import Model
from verified_spectral.checker.inputs.parsing import Node
from verified_spectral.checker.mixing.powers import orthant_decay, parse_powers
from verified_spectral.checker.mixing.rates import sum_bound
from verified_spectral.witnesses.mixing.powers import power_schedule
from verified_spectral.witnesses.search import Search

_UNIT = 10**9


def run() -> Iterator[Result]:
    for states in (200, 1_000):
        weights = (np.random.default_rng(0).dirichlet(np.ones(states), states) * _UNIT).astype(int)
        weights[:, 0] += _UNIT - weights.sum(axis=1)
        entries = {pair: fmpq(int(w), _UNIT) for pair, w in np.ndenumerate(weights) if w}
        ones = (fmpq(1),) * states
        model = Model(("a",), (fmpq(1, states),) * states, ones, (entries,))
        witness = _search(model)
        exponents = [1, *witness["exponents"]]
        certified, estimate = _certified(model, witness), _in_floats(weights / _UNIT, exponents)
        checker = best_time(partial(_certified, model, witness), repeats=5)
        search = best_time(partial(_search, model), repeats=5)
        plain = best_time(partial(_in_floats, weights / _UNIT, exponents), repeats=5)
        label = f"Σμ at {states:,} states"
        detail = f"Σμ ≤ {certified:.6f}, floats {estimate:.6f}"
        yield Result(f"{label}, checker", plain / checker, "×", at_least=1 / 3, detail=detail)
        yield Result(f"{label}, with the choice of powers", plain / (checker + search), "×")


def _search(model: Model) -> dict:
    # `replace` gives a model with nothing cached.
    return power_schedule(replace(model), Search()).witness


def _certified(model: Model, witness: dict) -> float:
    """From the exact transition matrix, so rounding it to fixed point counts too."""
    powers = parse_powers(replace(model), Node(witness["scale"]), Budget())
    return float(sum_bound(orthant_decay(powers, Node(witness["exponents"])).checkpoints))


def _in_floats(kernel: np.ndarray, exponents: list[int]) -> float:
    power, reached, total, mu = kernel, 1, 1.0, 1.0
    for exponent in exponents:
        if exponent > reached:
            total += (exponent - reached) * mu
            power, reached = power @ np.linalg.matrix_power(kernel, exponent - reached), exponent
        mu = 1 - min(
            np.minimum(power[:i], power[i]).sum(axis=1).min() for i in range(1, len(power))
        )
    return float(total / (1 - mu))
