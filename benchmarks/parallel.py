"""A whole audit with two jobs against one, by the clock. It needs two idle cores."""

import time

import joblib

import verified_spectral
from benchmarks._harness import Result, Skipped, random_hmm

LENGTH, RUNS = 1_000_000, 1_000


def run():
    if joblib.cpu_count() < 2:
        raise Skipped("it needs two cores")
    _, model = random_hmm()

    def seconds(jobs, runs=RUNS):
        start = time.perf_counter()
        verified_spectral.audit(model, length=LENGTH, runs=runs, seed=0, jobs=jobs)
        return time.perf_counter() - start

    seconds(1, runs=20)  # compiles
    rounds = [(seconds(1), seconds(2)) for _ in range(2)]
    one, two = map(min, zip(*rounds, strict=True))
    detail = f"{two:.2f} against {one:.2f} s, for {RUNS:,} runs of {LENGTH:,} symbols"
    yield Result("audit, jobs=2 against jobs=1", one / two, "times", at_least=1.7, detail=detail)
    # Certifying and starting the workers take the same time however many runs follow.
    one, two = seconds(1, 10 * RUNS), seconds(2, 10 * RUNS)
    detail = f"{two:.2f} against {one:.2f} s"
    yield Result("the same, with ten times the runs", one / two, "times", detail=detail)
