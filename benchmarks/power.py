"""How soon the e-process, the Hankel test and a G test catch a fault, and false alarms."""

import math
from functools import partial

import numpy as np
from scipy import stats
from scipy.special import xlogy

import verified_spectral as vs
from benchmarks._harness import Result
from tests.auditing.faults import FAULTS, hmm3
from verified_spectral.auditing.eprocess.forecasts import forecaster
from verified_spectral.auditing.eprocess.process import EProcess
from verified_spectral.core.weighted import model_of
from verified_spectral.numerics.samplers import sampler
from verified_spectral.scenarios.expectation import average_weights

DELTA, TRUE_SETS = 0.001, 2_000
# The data sets for each size of fault.
RUNS = {0.02: 101, 0.002: 21}


def leaving(model, amount):
    """The first state moves to the second more often by `amount`."""
    initial, matrices, _ = model.to_arrays()
    moved = amount * matrices[:, 0].sum(axis=1)
    matrices[:, 0, :2] += np.outer(moved, [-1, 1])
    transitions = dict(zip(model.alphabet, matrices.round(15).tolist(), strict=True))
    return vs.load(
        {"alphabet": list(model.alphabet), "initial": initial.tolist(), "transitions": transitions}
    )


def alarm(model, data):
    """Where the default audit's e-process, which has half of δ, raises its alarm."""
    process = EProcess(model, math.log(2 / DELTA))
    process.add_sequence((c for c in np.array_split(data, 40) if not process.alarm), burn_in=1)
    return process.evidence().alarm or math.inf


def g_statistic(expected, size, data):
    """Of the words of three symbols."""
    counts = np.bincount((data[:-2] * size + data[1:-1]) * size + data[2:], minlength=size**3)
    return 2 * xlogy(counts, counts / (expected * counts.sum())).sum()


def g_test(model):
    """Words overlap, so the critical value is that of a Gamma law fitted to 300 true data sets."""
    size, draw = len(model.alphabet), sampler(model).sample
    expected = average_weights(model_of(model), 10**9)(list(np.ndindex(size, size, size)))
    statistic = partial(g_statistic, expected, size)
    null = [statistic(draw(50_000, seed)) for seed in range(1_000, 1_300)]
    critical = stats.gamma.isf(DELTA, *stats.gamma.fit(null, method="MM"))
    return lambda data, length: statistic(data[:length]) > critical


def hankel_test(model):
    def rejects(datasets, length):
        certificate = vs.certify(model, length=length, delta=DELTA)
        basis, radius = certificate.basis, certificate.summary()["any_start_radius"]
        words = [u + v for u in basis.prefixes for v in basis.suffixes]
        target = average_weights(model_of(model), length)(words).reshape(basis.shape)
        blocks = (vs.hankel(data[: length + basis.window - 1], basis) for data in datasets)
        return [np.linalg.norm(block - target, 2) > radius for block in blocks]

    return rejects


def half_power(rejects, unit):
    """The least multiple of `unit`, on a grid, at which one test rejects most data sets."""
    grid = (m for m in 2 ** np.arange(0, 3.1, 0.25) if np.mean(rejects(int(m * unit))) > 0.5)
    return f"{found:.1f}" if (found := next(grid, None)) else "over 8"


def divergence_rate(wrong, model, length=500_000):
    """The mean divergence of the two models' predictions, along one trajectory."""
    data, total = vs.simulate(wrong, length, seed=10**6), 0.0
    filters = forecaster(wrong), forecaster(model)
    for piece in np.split(data, length // 10_000):
        p, q = (
            f.chances[: f.firsts[-1]] for f in (each.predict(piece, piece[:0]) for each in filters)
        )
        total += xlogy(p, p / q).sum()
    return total / length


def small_fault(name, amount):
    model = vs.load(name)
    wrong = leaving(model, amount)
    unit = math.log(1 / DELTA) / divergence_rate(wrong, model)
    sets = [
        vs.simulate(wrong, int(8 * unit) + 9, seed=seed).astype(np.int16)
        for seed in range(RUNS[amount])
    ]
    median = np.median([alarm(model, data[: int(4 * unit)]) for data in sets])
    old, g = hankel_test(model), g_test(model)
    detail = (
        f"1 is {unit:,.0f} symbols; Hankel test {half_power(partial(old, sets), unit)}, "
        f"G test {half_power(lambda length: [g(data, length) for data in sets], unit)}"
    )
    return Result(
        f"{name}, off by {amount}", median / unit, "× ln 1000 ÷ KL", at_most=2.5, detail=detail
    )


def false_alarms():
    models = [*map(vs.load, ("coin", "sticky", "casino", "even", "clock")), hmm3()]
    draws, alarms = [sampler(model).sample for model in models], 0
    for seed in range(TRUE_SETS):
        process = EProcess(models[seed % len(models)], math.log(20))
        # Dropping the first symbols gives another start each time.
        process.add_sequence([draws[seed % len(models)](5_020, seed)[20:]], burn_in=1)
        alarms += process.evidence().alarm is not None
    return Result(
        "false alarms at δ = 0.05",
        alarms / TRUE_SETS,
        at_most=0.05,
        detail=f"{alarms} of {TRUE_SETS:,}",
    )


def caught(name, runs=16):
    model, draw, length = FAULTS[name]
    count = sum(vs.audit(model(), data=draw(length, s)).verdict == "violated" for s in range(runs))
    return Result(name, count, f"of {runs}", at_least=runs // 2 + 1, detail=f"{length:,} symbols")


def run():
    for amount in RUNS:
        yield from (small_fault(name, amount) for name in ("sticky", "casino"))
    yield false_alarms()
    yield from map(caught, FAULTS)
