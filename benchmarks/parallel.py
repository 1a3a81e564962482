"""A whole audit with two jobs against one, by the clock. It needs two idle cores."""

import itertools
import time

import joblib

import verified_spectral
from benchmarks._harness import Result, Skipped, random_hmm

LENGTH = 1_000_000
# By the number of runs. The longer audit dilutes the fixed costs: certifying and starting workers.
TARGETS = {1_000: 1.7, 10_000: None}


def run():
    if joblib.cpu_count() < 2:
        raise Skipped("it needs two cores")
    _, model = random_hmm()

    # Each audit has its own seed, since a repeated one would find its workers already started.
    seeds = itertools.count()

    def seconds(jobs, runs):
        start = time.perf_counter()
        verified_spectral.audit(model, length=LENGTH, runs=runs, seed=next(seeds), jobs=jobs)
        return time.perf_counter() - start

    seconds(1, runs=20)  # compiles
    for runs, target in TARGETS.items():
        rounds = [(seconds(1, runs), seconds(2, runs)) for _ in range(2)]
        one, two = map(min, zip(*rounds, strict=True))
        detail = f"{two:.2f} against {one:.2f} s, for runs of {LENGTH:,} symbols"
        measure = f"{runs:,} runs, jobs=2 against jobs=1"
        yield Result(measure, one / two, "times", at_least=target, detail=detail)
