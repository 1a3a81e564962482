"""How far each certified radius is from the true 95% quantile, and what certifying costs."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks._harness import Result
from tests.paths import CASES
from tests.reference import EXPECTED, reference_basis, reference_certificate, reference_model
from verified_spectral import Basis, audit, certify, load

SIGNED = (
    "clock_slack",
    "clock_tangent_hidden",
    "hidden_hmm3",
    "hidden_lazy_cycle5",
    "hidden_sparse4",
    "hqmm_d3_r2",
    "square_rank3",
)


def run() -> Iterator[Result]:
    yield from probabilistic()
    yield from signed()


def probabilistic() -> Iterator[Result]:
    found = {name: _timed(reference_model(name), reference_basis(name)) for name in EXPECTED}
    summaries = [(found[name][0].summary(), EXPECTED[name]["error_q95"]) for name in EXPECTED]
    for radius in ("theorem3", "sharpened", "variance", "martingale", "moment"):
        yield _spread(f"{radius} ÷ true quantile", [s["radius"][radius] / q for s, q in summaries])
    best = [summary["radius"]["best"] / quantile for summary, quantile in summaries]
    yield _spread("best ÷ true quantile", best, at_most=1.45)
    yield Result("best ÷ true quantile, greatest", max(best), "×", at_most=1.7)
    yield Result("best ÷ true quantile, least", min(best), "×", at_least=1)
    lows = [s["quantile_lower_bound"] / q for s, q in summaries if s["quantile_lower_bound"]]
    yield _spread(f"lower bound ÷ true quantile, on {len(lows)} small chains", lows, at_most=1)
    widening = [
        reference_certificate(name, length=10**6, delta=1e-6).radius
        / reference_certificate(name, length=10**6).radius
        for name in EXPECTED
    ]
    yield _spread("best at δ = 1e-6 ÷ best at δ = 0.05", widening)
    yield from _costs("probabilistic", found)


def signed() -> Iterator[Result]:
    found, ratios, widening = {}, [], []
    for name in SIGNED:
        model = load(CASES / "signed" / f"{name}.json")
        basis = Basis.up_to(model.alphabet, 2, 2)
        found[name] = _timed(model, basis)
        radius = found[name][0].radius
        ratios.append(radius / audit(model, basis=basis, runs=400, tests="hankel").error_q95)
        widening.append(certify(model, basis=basis, delta=1e-6).radius / radius)
    yield _spread("signed: best ÷ quantile of 400 runs", ratios, at_most=2.3)
    detail = f"from {min(widening):.2f}"
    yield Result("signed: widening at δ = 1e-6", max(widening), "×", at_most=4, detail=detail)
    yield from _costs("signed", found)


def _timed(model, basis):
    """The certificate, with the CPU seconds that finding and saving it take, and its megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        path, start = Path(folder, "certificate.json"), time.process_time()
        certificate = certify(model, basis=basis)
        certificate.save(path)
        return certificate, time.process_time() - start, path.stat().st_size / 1e6


def _costs(kind: str, found: dict) -> Iterator[Result]:
    for index, (what, unit) in enumerate([("slowest", "s"), ("largest", "MB")], 1):
        name = max(found, key=lambda name: found[name][index])
        yield Result(
            f"{kind}: {what} certificate", found[name][index], unit, at_most=10, detail=name
        )


def _spread(label: str, ratios: list[float], at_most: float | None = None) -> Result:
    detail = f"from {min(ratios):.2f} to {max(ratios):.2f}"
    return Result(
        f"{label}, median", statistics.median(ratios), "×", at_most=at_most, detail=detail
    )
