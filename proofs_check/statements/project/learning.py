"""From the Hankel block to the model: the rank, and learned probabilities."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from flint import fmpq
from sympy import Eq, ImmutableMatrix, MatrixSymbol, sqrt, symbols

from proofs_check import (
    Claim,
    Enumeration,
    Identity,
    Property,
    RealInequality,
    Scale,
    Substitute,
    Vary,
    Weaken,
    observed,
)
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids
from proofs_check.exact.automata import Weighted
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import rank, stacked
from proofs_check.statements import cited
from proofs_check.statements.cited import noise, sigma, sigma_hat
from proofs_check.statements.project.variance import BIAS
from proofs_check.statements.spectral.background import RECOVERY
from proofs_check.statements.symbols import r, u
from verified_spectral.checker.learning.singular_values import Spectrum
from verified_spectral.core.basis import Basis
from verified_spectral.symbolic.formulas import kappa

_RANK = "Theory: the rank"
_PREDICTION = "Theory: learned probabilities"
# σ_n(h), and b(t), which bounds ‖H̄_t − h‖.
_stationary, _bias = symbols("sigma_h bias", real=True)


def _spans_bound_rank(model: Weighted, length: int, depth: int | None = None) -> bool:
    short = model.words_up_to(model.size - 1 if depth is None else depth)
    forward = stacked(model.initial * model.along(word) for word in short)
    backward = stacked(model.along(word) * model.final for word in short)
    return model.averaged(length).hankel_rank <= rank(forward * backward.transpose())


_UPPER = Claim(
    id="project.rank.upper",
    source=_RANK,
    reading="If F and B span invariant spaces that hold α and β, no block of H̄_t has a rank above "
    "rank(FBᵀ).",
    evidence=Enumeration(
        cases=every(model=grids.probabilistic, length=[1, 4]), holds=_spans_bound_rank
    ),
    mutants=[Vary("spaces that are not invariant", depth=0)],
)

_THRESHOLD = Claim(
    id="project.rank.threshold",
    source=_RANK,
    reading="If the error is at most r, a singular value of 0 stays at most r, and one above 2r "
    "stays above r.",
    evidence=RealInequality(
        given=[noise <= r],
        using=[cited.WEYL],
        show=(Eq(sigma, 0) >> (sigma_hat <= r)) & ((sigma > 2 * r) >> (sigma_hat > r)),
    ),
    mutants=[Substitute(2 * r, r), Weaken(noise <= r)],
)

_LOWER = Claim(
    id="project.rank.lower",
    source=_RANK,
    reading="If H̄_t is within the bias of h, and σ_n(h) exceeds the bias, then σ_n(H̄_t) > 0: "
    "the rank is at least n.",
    evidence=RealInequality(
        given=[_bias >= 0, sigma >= _stationary - _bias, _stationary > _bias], show=sigma > 0
    ),
    steps=[cited.WEYL],
    mutants=[Weaken(_stationary > _bias, to=_stationary > 0)],
    note="σ_n(h) > 0 alone does not show it, since p is any row.",
)

RANK = Claim(
    id="project.rank",
    source=_RANK,
    reading="Once 2r(t) + b(t) < σ_n(h), exactly n singular values of Ĥ are above r(t), whenever "
    "the error is at most r(t).",
    evidence=RealInequality(
        given=[
            noise <= r,
            2 * r + _bias < _stationary,
            Eq(sigma, 0) | (sigma >= _stationary - _bias),
        ],
        using=[_THRESHOLD],
        show=(Eq(sigma, 0) >> (sigma_hat <= r)) & ((sigma_hat <= r) >> Eq(sigma, 0)),
    ),
    steps=[_UPPER, _LOWER, BIAS],
    mutants=[Weaken(2 * r + _bias < _stationary, to=2 * r < _stationary)],
)

_rows, _columns = symbols("p s")
_H, _H_s, _E, _E_s = (MatrixSymbol(name, _rows, _columns) for name in ("H", "H_s", "E", "E_s"))
_K, _H_plus = (MatrixSymbol(name, _columns, _rows) for name in ("K", "H_plus"))
_z, _z_s, _e = (MatrixSymbol(name, _columns, 1) for name in ("z", "z_s", "e"))
# KĤ fixes z_σw, where Ĥ = H + E.
_FIXED = (_K * _H * _z_s, _z_s - _K * _E * _z_s)
_INSTANCE = {
    _H: ImmutableMatrix([[2, 0], [0, 0]]),
    _H_plus: ImmutableMatrix([[1, 0], [0, 0]]) / 2,
    _H_s: ImmutableMatrix([[6, 0], [0, 0]]),
    _E: ImmutableMatrix([[-1, 0], [0, 1]]),
    _K: ImmutableMatrix([[1, 0], [0, 0]]),
    _z: ImmutableMatrix([1, 0]) / 3,
    _z_s: ImmutableMatrix([1, 0]),
    _e: ImmutableMatrix([1, 5]),
}


def _identity(name: str, reading: str, left: Any, right: Any, *rules: tuple[Any, Any]) -> Claim:
    return Claim(
        id=f"project.prediction.{name}",
        source=_PREDICTION,
        reading=reading,
        evidence=Identity(left=left, right=right, rules=rules, instance=_INSTANCE),
        mutants=[Weaken(rule) for rule in rules],
    )


_IDENTITIES = (
    _identity(
        "start",
        "KĤe − z_ε = KE(e − z_ε), since He = Hz_ε and KĤ fixes z_ε.",
        _K * (_H + _E) * _e - _z_s,
        _K * _E * (_e - _z_s),
        (_H * _e, _H * _z_s),
        _FIXED,
    ),
    _identity(
        "step",
        "KĤ_σz_w − z_σw = K(E_σz_w − Ez_σw), since H_σz_w = Hz_σw and KĤ fixes z_σw.",
        _K * (_H_s + _E_s) * _z - _z_s,
        _K * (_E_s * _z - _E * _z_s),
        (_H_s * _z, _H * _z_s),
        _FIXED,
    ),
    _identity(
        "forward",
        "Ĥ_σK = H_σH⁺(ĤK − EK) + E_σK, since H_σ has its rows in the span of H's.",
        (_H_s + _E_s) * _K,
        _H_s * _H_plus * ((_H + _E) * _K - _E * _K) + _E_s * _K,
        (_H_s * _H_plus * _H, _H_s),
    ),
)

_TILT = Claim(
    id="project.prediction.tilt",
    source=_PREDICTION,
    reading="r < σ/2 gives κ = r/(σ − r) < 1.",
    evidence=RealInequality(given=[r >= 0, r < sigma / 2], show=r / (sigma - r) < 1),
    mutants=[Weaken(r < sigma / 2, to=r < sigma)],
)

_cosine = sqrt(1 - kappa**2)

_REMAINDER = Claim(
    id="project.prediction.remainder",
    source=_PREDICTION,
    reading="For 0 ≤ u ≤ 1, 0 ≤ κ < 1 and c = √(1 − κ²), √(1 − u²) + uκ/c ≤ 1/c.",
    evidence=RealInequality(
        given=[u >= 0, u <= 1, kappa >= 0, kappa < 1],
        show=sqrt(1 - u**2) + u * kappa / _cosine <= 1 / _cosine,
    ),
    mutants=[Scale(by=_cosine)],
    note="With u = ‖z⁰_ε‖, the left side bounds ‖e − z_ε‖.",
)


def _perturbed_blocks() -> Mapping[str, Any]:
    from hypothesis import strategies as st

    models = [*grids.probabilistic()[100:], *grids.signed()[::4]]
    return {
        "model": st.sampled_from([model for model in models if model.hankel_rank > 1]),
        "seed": st.integers(0, 2**32 - 1),
        "share": st.floats(0.001, 0.499),
    }


def _predictions_are_close(
    model: Weighted, seed: int, share: float, scale: float = 1
) -> Observation | None:
    """The error has norm `share`·σ_n: at random, against σ_n's vectors, or in one early entry."""
    from verified_spectral.learning.spectral import spectral_automaton

    basis, prefixes, suffixes = Basis.up_to("ab", 3, 2), model.words_up_to(3), model.words_up_to(2)
    block = np.array(model.hankel(prefixes, suffixes).tolist(), dtype=float)
    inner, size = block[: len(suffixes)], model.hankel_rank
    lefts, values, rights = np.linalg.svd(inner)
    inverse = (rights[:size].T / values[:size]) @ lefts[:, :size].T
    shifted = [block[[prefixes.index(u + symbol) for u in suffixes]] for symbol in "ab"]
    growth = [
        max(np.linalg.norm(product, 2) for product in products)
        for products in ([inverse @ m for m in shifted], [m @ inverse for m in shifted])
    ]
    generator = np.random.default_rng(seed)
    error = generator.normal(size=(len(prefixes), 1)) * generator.normal(size=len(suffixes))
    if seed % 3 == 1:
        error[: len(inner)] -= 30 * np.outer(lefts[:, size - 1], rights[size - 1])
    if seed % 3 == 2:
        error[generator.integers(3), generator.integers(3)] += 30
    radius = share * values[size - 1]
    learned = spectral_automaton(block + radius * error / np.linalg.norm(error, 2), basis, size)
    least, nu, tau, radius = (
        fmpq(*float(x).as_integer_ratio()) for x in (values[size - 1], *growth, radius)
    )
    bounds = Spectrum(size, least, None, (nu, tau)).prediction_radii(radius) or {}
    ratios = [
        abs(float(learned.weight(word)) - float(model.weight(word))) / float(bound)
        for length, bound in bounds.items()
        for word in model.words(length)
    ]
    return observed(max(ratios) <= scale, error_over_bound=max(ratios)) if ratios else None


PREDICTION = Claim(
    id="project.prediction",
    source=_PREDICTION,
    reading="If the error is at most r < σ/2, Algorithm 1 at rank n predicts each word of length k "
    "within (r/√(1 − κ²))·(λ^k + (1 + ν)·Σ_{i<k} λ^i·ν^(k−1−i)), where κ = r/(σ − r) and "
    "λ = τ(1 + κ) + κ.",
    evidence=Property(strategies=_perturbed_blocks, holds=_predictions_are_close, trials=100),
    steps=[*_IDENTITIES, _TILT, _REMAINDER, cited.WEYL, RECOVERY],
    mutants=[Vary("a thirtieth of the bound", scale=1 / 30)],
    note="A truncated SVD is irrational, so the whole statement is tested in floating point.",
)

CLAIMS = (RANK, PREDICTION)
