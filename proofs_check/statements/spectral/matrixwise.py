"""Theorem 3 and Remark 3, from Appendix D. Step 2 of the proof is in `variance`."""

from flint import fmpq
from sympy import Eq, Min, Rational, sqrt, symbols

from proofs_check import (
    Claim,
    Counterexample,
    Enumeration,
    RealInequality,
    Scale,
    Summation,
    Vary,
    Weaken,
    observed,
)
from proofs_check.engine.evaluation import Point, value
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids, processes
from proofs_check.exact.automata import weighted, words_up_to
from proofs_check.exact.cases import every
from proofs_check.statements import cited
from proofs_check.statements.spectral.concentration import INVERTED, SCALES
from proofs_check.statements.spectral.entrywise import HORIZON, WINDOWS
from proofs_check.statements.spectral.mixing import GEOMETRIC_BOUND, LEMMA_2
from proofs_check.statements.spectral.variance import COUNTS, EQUATION_5, MEAN_SQUARE, SPLITTINGS
from proofs_check.statements.symbols import (
    DEVIATION,
    GEOMETRIC,
    SIZES,
    SUMMABLE,
    eta,
    in_exponent,
    k,
    lipschitz,
    mean,
    quantile,
    r,
    u,
    v,
    w,
)
from verified_spectral.symbolic import formulas
from verified_spectral.symbolic.formulas import C, L, S, d, delta, eta_bound, m, t, theta

# |U||V|, n_U·n_V, and the square of the Lipschitz constant.
_entries, _layers, _square = symbols("entries layers c_2", real=True)
_SPREAD = (sqrt(L) + sqrt(2 * C / (1 - theta))) * sqrt(2 * m / t)
_TAIL = sqrt(d) * in_exponent(formulas.entry_radius)
DIMENSION = [Eq(d, Min(_entries, 2 * _layers)), Eq(_square, lipschitz**2)]


_BASES = (
    *grids.BASES,
    (("",), ("a", "b")),
    (("a", "b"), ("a", "b")),
    (words_up_to("ab", 2), words_up_to("ab", 1)),
    (words_up_to("ab", 2), words_up_to("ab", 2)),
)


def _sensitivity(alphabet: str, basis: grids.Basis, length: int) -> Point | None:
    if len(alphabet) ** (length + processes.window(basis) - 1) > 2**8:
        return None
    return {
        _square: processes.lipschitz_square(alphabet, basis, length),
        _entries: len(basis[0]) * len(basis[1]),
        _layers: processes.layers(basis),
        L: processes.window(basis),
        t: length,
    }


_TRAJECTORIES = every(alphabet=["ab", "abc"], basis=_BASES, length=[1, 2, 3, 5])

_TRIANGLE = Claim(
    id="spectral.theorem3.step1.triangle",
    source="Appendix D, step 1.1",
    reading="By the triangle inequality, the errors u and v of two estimates differ by at most the "
    "distance w between the estimates.",
    evidence=RealInequality(given=[u <= v + w, v <= u + w], show=abs(u - v) <= w),
    mutants=[Weaken(v <= u + w)],
)

_BLOCK = Claim(
    id="spectral.theorem3.step1.2.block",
    source="Appendix D, step 1.2",
    reading="Two blocks with u ≤ 1 and v ≤ 1 ones, w of them shared, differ by at most √2.",
    evidence=RealInequality(
        given=[w >= 0, w <= u, w <= v, u <= 1, v <= 1], show=sqrt(u + v - 2 * w) <= sqrt(2)
    ),
    mutants=[Scale(by=Rational(9, 10))],
)

_BY_ENTRIES = Claim(
    id="spectral.theorem3.step1.1",
    source="Appendix D, step 1.1",
    reading="Changing one symbol moves Ĥ by at most L·√(|U||V|)/t in the Frobenius norm.",
    evidence=Enumeration(
        cases=_TRAJECTORIES, show=_square <= L**2 * _entries / t**2, measure=_sensitivity
    ),
    steps=[WINDOWS],
    mutants=[Scale(by=Rational(9, 10))],
)

_BY_LAYERS = Claim(
    id="spectral.theorem3.step1.2",
    source="Appendix D, step 1.2",
    reading="Changing one symbol moves Ĥ by at most L·√(2n_U·n_V)/t in the Frobenius norm.",
    evidence=Enumeration(
        cases=_TRAJECTORIES, show=_square <= 2 * L**2 * _layers / t**2, measure=_sensitivity
    ),
    steps=[WINDOWS, _BLOCK],
    mutants=[Scale(by=Rational(1, 2))],
)

LIPSCHITZ = Claim(
    id="spectral.theorem3.step1",
    source="Appendix D, step 1",
    reading="‖Ĥ − H̄_t‖₂ has Lipschitz constant at most L·√d/t, with d = min(|U||V|, 2n_U·n_V).",
    evidence=RealInequality(
        given=[L >= 1, t >= 1, d >= 1, *DIMENSION],
        using=[_BY_ENTRIES, _BY_LAYERS],
        show=lipschitz <= L * sqrt(d) / t,
    ),
    steps=[_TRIANGLE, cited.FROBENIUS],
    mutants=[Weaken(_BY_LAYERS)],
)

_MEAN = Claim(
    id="spectral.theorem3.step3.mean",
    source="Appendix D, step 3",
    reading="The root of equation (5) is at most (√L + √(2C/(1 − θ)))·√(2m/t).",
    evidence=RealInequality(
        given=[*COUNTS, *GEOMETRIC, SUMMABLE, mean**2 <= (2 * L - 1 + 4 * S) * m / t],
        show=mean <= _SPREAD,
    ),
    mutants=[Scale(by=Rational(1, 2))],
)

_DEVIATION = Claim(
    id="spectral.theorem3.step3.repaired",
    source="Appendix D, step 3, repaired",
    reading="Given c ≤ L√d/t and Lemma 2's bound on η, Theorem 1 adds at most (LC/(θ(1 − "
    "θ)))·√((1 + (L − 1)/t)·d·ln(1/δ)/(2t)) to the mean. That is half of the theorem's "
    "second term.",
    evidence=RealInequality(
        given=[
            *SCALES,
            *SIZES,
            *GEOMETRIC,
            HORIZON,
            lipschitz <= L * sqrt(d) / t,
            eta <= eta_bound,
        ],
        show=DEVIATION <= _TAIL,
    ),
    mutants=[Scale(by=theta)],
)


def _last_line_holds(p: fmpq, length: int, rate: fmpq) -> Observation:
    """States are drawn afresh, 1 with probability p, and a is emitted on the edge 1 → 1."""
    model = weighted(f"{p} {1 - p}", f"{p} 0; 0 0", f"0 {1 - p}; {p} {1 - p}")
    basis, failure = (("",), ("a",)), p ** (length + 2)
    mass = processes.mass(model, basis, length)
    point = {L: 1, d: 1, C: 1, theta: rate, t: length, m: mass, delta: failure}
    threshold = value(_SPREAD + theta * sqrt(d) * formulas.entry_radius, point)
    # The largest deviation is that of the trajectory a^t.
    deviation, chance = 1 - mass, model.weight("a" * length)
    return observed(
        not (model.mu(1) == 0 and deviation > threshold and chance > failure),
        threshold=threshold,
        **{"deviation of a^t": deviation, "its probability over δ": chance / failure},
    )


_LAST_LINE = Claim(
    id="spectral.theorem3.step3",
    source="Proof of Theorem 3, last display",
    reading="Theorem 3's bound holds with LC/(1 − θ) in place of 2LC/(θ(1 − θ)), as transcribed.",
    evidence=Counterexample(
        at={"p": fmpq(1, 3), "length": 77, "rate": fmpq(1, 100)},
        control={"rate": fmpq(1, 2)},
        holds=_last_line_holds,
    ),
    note="Each of two states is drawn afresh, the first with probability p, and a is emitted on "
    "its loop; U = {ε}, V = {a}, C = 1, θ is `rate` and δ = p^(t+2). The display drops 1/θ. The "
    "theorem has it, and a spare factor 2 as well.",
    repair=_DEVIATION,
)


def matrix_radius(eta_lemma: Claim, mean_square: Claim) -> RealInequality:
    return RealInequality(
        given=[*SCALES, *SIZES, *GEOMETRIC, SUMMABLE, HORIZON, *DIMENSION],
        using=[INVERTED, eta_lemma, LIPSCHITZ, mean_square, _MEAN, _DEVIATION],
        show=quantile < in_exponent(formulas.theorem3_radius),
    )


THEOREM_3 = Claim(
    id="spectral.theorem3",
    source="Theorem 3",
    reading="For a (C, θ)-mixing probabilistic automaton, ‖Ĥ − H̄_t‖₂ reaches (√L + √(2C/(1 − θ)))·"
    "√(2m/t) + (2LC/(θ(1 − θ)))·√((1 + (L − 1)/t)·d·ln(1/δ)/(2t)) with probability at most δ.",
    evidence=matrix_radius(LEMMA_2, MEAN_SQUARE),
    steps=[GEOMETRIC_BOUND, _LAST_LINE],
    mutants=[Weaken(LEMMA_2), Weaken(MEAN_SQUARE)],
)

_COUNT = Claim(
    id="spectral.remark3.count",
    source="Remark 3",
    reading="Over r > 1 symbols there are (r^N − 1)/(r − 1) words shorter than N.",
    evidence=Summation(term=r**k, index=k, total=(r**k - 1) / (r - 1), given=[r > 1]),
    mutants=[Scale(by=r)],
)


def _sizes_grow_as_stated(symbols: int, side: int, most: int = 4) -> bool:
    basis = (words_up_to("abcd"[:symbols], side),) * 2
    entries, power = len(basis[0]) ** 2, symbols ** (2 * side)
    return power <= entries <= most * power and processes.layers(basis) == (side + 1) ** 2


REMARK_3 = Claim(
    id="spectral.remark3",
    source="Remark 3",
    reading="For all words up to length L/2 over two or more symbols, |U||V| is between |Σ|^L and "
    "4|Σ|^L, while n_U·n_V = (L/2 + 1)².",
    evidence=Enumeration(
        cases=every(symbols=[2, 3, 4], side=range(6)), holds=_sizes_grow_as_stated
    ),
    steps=[_COUNT],
    mutants=[Vary("at most 2|Σ|^L", most=2)],
)

CLAIMS = (THEOREM_3, SPLITTINGS, EQUATION_5, REMARK_3)
