"""Accuracy under a policy: convergence, the width of the radius, and the tiger's predictions."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks._harness import Result, require_data
from verified_spectral import Basis, audit, learn, load, simulate
from verified_spectral.scenarios import LogOptions, data_of

CASE = Path(__file__).resolve().parent.parent / "tests" / "cases" / "controlled"
LENGTHS = (10**3, 10**4, 10**5, 10**6)
SEEDS = 100


def run() -> Iterable[Result]:
    environment, policy = load(CASE / "environment.json"), load(CASE / "policy.json")
    yield from convergence(environment, policy)
    for name, model, controller, lengths in (
        ("two-state case", environment, policy, (1, 1)),
        ("two-state case", environment, policy, (2, 1)),
        ("tiger", load("tiger"), None, (1, 1)),
    ):
        basis = Basis.up_to(model.alphabet, *lengths)
        found = audit(model, policy=controller, basis=basis, length=10**6, runs=200).summary()
        yield Result(
            f"radius ÷ 95% quantile, {name} {lengths}",
            found["radius"] / found["error_q95"],
            at_least=1,
            at_most=1.6 if name == "two-state case" and lengths == (1, 1) else 4,
            detail=f"{found['radius']:.3g} ÷ {found['error_q95']:.3g}",
        )
    yield from tiger()


def traces(environment) -> np.ndarray:
    """tr A_w for the words of one and two steps, which no change of coordinates alters."""
    matrices = environment.to_arrays()[1].reshape(-1, environment.states, environment.states)
    return np.append(np.einsum("aii->a", matrices), np.einsum("aij,bji->ab", matrices, matrices))


def convergence(environment, policy) -> Iterator[Result]:
    basis, truth = Basis.up_to(environment.alphabet, 2, 1), traces(environment)
    errors = {
        name: np.empty((SEEDS, len(LENGTHS))) for name in ("states", "filtered", "algorithm3")
    }
    for seed, (column, length) in product(range(SEEDS), enumerate(LENGTHS)):
        log = simulate(environment, length + basis.window - 1, seed=seed, policy=policy)
        for name, table in errors.items():
            learned = (
                data_of(log, LogOptions(policy, estimator=name))
                .learn(2, basis, lambda _: None)
                .model
            )
            table[seed, column] = np.abs(traces(learned) - truth).max()
    for name, table in errors.items():
        medians = np.median(table, axis=0)
        low, high = (-0.05, 0.05) if name == "algorithm3" else (-0.6, -0.4)
        yield Result(
            f"log-log slope of the error, {name}",
            np.polyfit(np.log(LENGTHS), np.log(medians), 1)[0],
            at_least=low,
            at_most=high,
            detail=", ".join(f"{median:.3g}" for median in medians),
        )
        if name != "algorithm3":
            yield Result(f"error at 10⁶ steps, {name}", medians[-1], at_most=0.01)


def tiger() -> Iterator[Result]:
    graph = require_data("pg/tiger.95-25240.pg")
    environment, policy = load("tiger"), load(graph).exploring(0.3)
    plans = [plan for steps in (1, 2) for plan in product(environment.actions, repeat=steps)]
    openings = list(product(environment.observations, ("open-left", "open-right")))
    worst = []
    for seed in range(20):
        log = simulate(environment, 10**6, seed=seed, policy=policy)
        learned, gaps = learn(log, policy=policy), []
        for opening, plan in product(openings, plans):
            truth, found = (m.predict(plan, history=[opening]) for m in (environment, learned))
            gaps += [abs(found.get(outcome, 0) - chance) for outcome, chance in truth.items()]
        worst.append(max(gaps))
    yield Result(
        "tiger: largest error after opening a door, median of 20",
        float(np.median(worst)),
        at_most=0.015,
        detail=f"worst {max(worst):.3g}",
    )
