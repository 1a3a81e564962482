"""Sparse chains of 10⁴ and 10⁵ states: time, memory, tightness, and Storm and scipy beside them."""

import json
import math
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np

from benchmarks._chains import write_chain
from benchmarks._harness import Result, Skipped, in_peer
from benchmarks.streaming import measured
from verified_spectral import Basis, load
from verified_spectral.scenarios import scenario_of

LENGTHS = {"random": 10**5, "tandem": 10**6, "grid": 10**7, "network": 10**6}
# The most that Σμ's upper end may be, as a multiple of its lower end.
WIDTHS = {("random", 10**4): 3, ("tandem", 10**4): 3, ("tandem", 10**5): 3, ("grid", 10**4): 15}
RUNS = 100
MOST_PEER_SECONDS = 60
VERSIONS = {"stormpy": "==2.0.0", "scipy": "==1.17.1"}

# Each peer reads the files and gives one long-run probability, in a process that a limit may end.
STORM = """
    import stormpy
    def job():
        chain = stormpy.build_model_from_explicit(path, path[:-3] + "lab")
        query = stormpy.parse_properties('LRA=? ["a"]')[0]
        return stormpy.model_checking(chain, query).get_value(0)
"""
SCIPY = """
    from scipy import sparse
    from scipy.sparse.linalg import spsolve
    def job():
        sources, targets, chances = np.loadtxt(path, skiprows=1, unpack=True)
        flows = sparse.csc_array((chances, (targets.astype(int), sources.astype(int))))
        system = (sparse.eye_array(flows.shape[0]) - flows).tocsc()
        law = np.r_[1, spsolve(system[1:, 1:], flows[1:, [0]].toarray().ravel())]
        with open(path[:-3] + "lab") as labels:
            holds = [int(line.split()[0]) for line in list(labels)[3:] if line.endswith("a\\n")]
        return float(law[holds].sum() / law.sum())
"""
LIMITED = """
    import multiprocessing, resource
    path, most = str(inputs["path"]), int(inputs["most"])
    figures = multiprocessing.Array("d", [most, float("nan")])
    def limited():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (most, most))
        value = job()
        figures[:] = time.process_time(), value
    process = multiprocessing.get_context("fork").Process(target=limited)
    process.start()
    process.join()
    assert process.exitcode in (0, -9, -24), process.exitcode
    result = list(figures)
"""


def certified(family, states, folder):
    """The chain's file, its certificate's, and the CPU seconds and megabytes of each command."""
    chain = write_chain(family, states, Path(folder, f"{family}.tra"))
    certificate = chain.with_suffix(".json")
    options = "--labels=a", "--prefix-length=1", "--suffix-length=1", f"--length={LENGTHS[family]}"
    certifying = measured("certify", chain, *options, "--out", certificate)
    return chain, certificate, certifying, measured("check", certificate)


def quantile(certificate, length):
    """The 95% quantile of the error in simulated runs, about their mean."""
    model = load(certificate)
    basis = Basis.up_to(model.alphabet, 1, 1)
    scenario = scenario_of(model)
    blocks = np.array([scenario.fresh_block(basis, length, seed) for seed in range(RUNS)])
    return np.quantile(np.linalg.norm(blocks - blocks.mean(axis=0), 2, axis=(1, 2)), 0.95)


def against_peers(family, chain, seconds, interval):
    low, high = (float(Fraction(end)) for end in interval)
    for name, package, script in (("Storm", "stormpy", STORM), ("scipy", "scipy", SCIPY)):
        inputs = {"path": np.array(str(chain)), "most": np.array(MOST_PEER_SECONDS)}
        theirs, value = in_peer(package, [package + VERSIONS[package]], script + LIMITED, **inputs)
        answer = "stopped there" if np.isnan(value) else f"giving {value:.12f}"
        detail = f"{seconds:.1f} s for {low:.12f} to {high:.12f}; {theirs:.1f} s, {answer}"
        most = 1 if name == "Storm" else None
        yield Result(f"{family}, our time ÷ {name}'s", seconds / theirs, "", None, most, detail)


def costs(family, sizes, folder):
    """Yields the rows for each of the two `sizes`, and returns the larger's files and time."""
    if sys.platform != "linux":
        raise Skipped("it reads Linux's account of a process's memory")
    times = []
    for states in sizes:
        chain, certificate, certifying, checking = certified(family, states, folder)
        name = f"{family}, {states:,} states"
        times.append(certifying[0] + checking[0])
        size = certificate.stat().st_size / 1e6
        detail = f"certify {certifying[0]:.1f} s, check {checking[0]:.1f} s, {size:.1f} MB"
        peak, most = max(certifying[1], checking[1]), 1_500 if states <= 10**5 else 6_000
        yield Result(f"{name}, peak memory", peak, "MB", at_most=most, detail=detail)
        if mixing := claims_of(certificate)["mixing"]:
            low, high = (float(Fraction(mixing[k])) for k in ("sum_mu_lower", "sum_mu"))
            most, detail = WIDTHS.get((family, states)), f"{low:,.1f} to {high:,.1f}"
            yield Result(f"{name}, Σμ's ends", high / low, "times", None, most, detail)
        elif (family, states) in WIDTHS:
            yield Result(f"{name}, Σμ's ends", math.inf, "times", at_most=WIDTHS[family, states])
    yield Result(f"{family}, growth of the time", times[1] / times[0], "times", at_most=20)
    return chain, certificate, certifying[0]


def claims_of(certificate):
    return json.loads(certificate.read_text())["claims"]


def learned_and_certified(family, folder):
    """A fully observed chain of 2,025 states, learned from its own trajectory."""
    chain = write_chain(family, 2_025, Path(folder, "observed.tra"))
    data, model, certificate = (Path(folder, name) for name in ("data.txt", "m.json", "c.json"))
    measured("simulate", chain, "--length=1e6", "--out", data)
    learning = measured("learn", data, "--out", model)
    certifying = measured("certify", model, "--length=1e6", "--out", certificate)
    claims = claims_of(certificate)
    detail = (
        f"{claims['states']:,} states; learn {learning[0]:.1f} s, certify {certifying[0]:.1f} s"
    )
    radius = float(Fraction(claims["radius"]["best"]))
    return Result(f"{family}, observed and learned, radius", radius, detail=detail)


def run(sizes=(10**4, 10**5)):
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory is at least its parent's, so this process simulates only afterwards.
        largest = {}
        for family in LENGTHS:
            largest[family] = yield from costs(family, sizes, folder)
        for family, (chain, certificate, seconds) in largest.items():
            claims, length = claims_of(certificate), LENGTHS[family]
            ratio = float(Fraction(claims["radius"]["best"])) / quantile(certificate, length)
            yield Result(f"{family}, radius ÷ quantile", ratio, "", 1, 4, f"t = {length:,}")
            if family in ("tandem", "grid"):
                yield from against_peers(family, chain, seconds, claims["stationary"]["a"])
        yield learned_and_certified("random", folder)
