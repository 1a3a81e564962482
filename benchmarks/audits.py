"""The cost of auditing data, against scoring them; a large model; and long data."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import sparse

import verified_spectral as vs
from benchmarks._harness import Result, Skipped, best_time, random_hmm
from benchmarks.streaming import measured

LENGTH, STATES, LONG = 2_000_000, 10_000, 10**8


def run():
    _, model = random_hmm()
    data = vs.simulate(model, LENGTH, seed=0)
    scoring = best_time(lambda: model.log_probability(data))
    auditing = best_time(lambda: vs.audit(model, data=data), repeats=1)
    detail = f"{auditing / LENGTH * 1e9:,.0f} against {scoring / LENGTH * 1e9:.0f} ns a symbol"
    yield Result(
        "auditing against scoring", auditing / scoring, "times", at_most=100, detail=detail
    )

    rows = np.repeat(np.arange(STATES), 4)
    columns = np.random.default_rng(0).integers(STATES, size=len(rows))
    columns[::4] = np.roll(np.arange(STATES), -1)
    chain = vs.load(sparse.csr_array((np.full(len(rows), 0.25), (rows, columns))))
    data = vs.simulate(chain, 10**6, seed=0)
    seconds = best_time(lambda: vs.audit(chain, data=data), repeats=1)
    yield Result("10⁶ symbols of a sparse chain of 10⁴ states", seconds, "s")

    if sys.platform != "linux":
        raise Skipped("it reads Linux's account of a process's memory")
    with tempfile.TemporaryDirectory() as folder:
        path, data = Path(folder, "hmm.json"), Path(folder, "data.txt")
        model.save(path)
        measured("simulate", path, "--length", LONG, "--out", data)
        seconds, peak = measured("audit", path, "--data", data, "--delta", 0.001)
    yield Result("peak memory on 10⁸ symbols", peak, "MB", at_most=500, detail=f"{seconds:.0f} s")
