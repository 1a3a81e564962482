"""Step 2 of Theorem 3's proof, which ends in equation (5). Theorem 5 reuses it, with cones."""

from collections.abc import Sequence
from itertools import combinations

from flint import fmpq
from sympy import Eq, Rational, symbols

from proofs_check import (
    Claim,
    Counterexample,
    Enumeration,
    Identity,
    RealInequality,
    Scale,
    Substitute,
    Vary,
    Weaken,
    observed,
)
from proofs_check.engine.evaluation import Point
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids, processes
from proofs_check.exact.automata import Weighted, Word, words_up_to
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import scalar, total
from proofs_check.statements import cited
from proofs_check.statements.spectral.cesaro import ALGORITHM_2, all_models
from proofs_check.statements.spectral.matrix_symbols import STOCHASTIC, A_w, P, alpha, alpha_1, beta
from proofs_check.statements.spectral.mixing import GEOMETRIC_BOUND, HOLDER, LEMMA_6, Models
from proofs_check.statements.symbols import GEOMETRIC, SUMMABLE, frobenius_square, mean, u, v, w, y
from verified_spectral.symbolic.formulas import L, S, m, mean_square_bound, t

LENGTH = 4
WORDS = ("", "a", "aa", "ab")
PLACES = list(combinations(range(LENGTH), 2))
# The sums, over the block's entries, of the windows' variances and of their covariances.
_diagonal, _cross = symbols("diagonal cross", real=True)
COUNTS = [L >= 1, t >= 1, m >= 0]

JENSEN = Claim(
    id="spectral.theorem3.step2.1",
    source="Appendix D, step 2.1",
    reading="(E‖Ĥ − H̄_t‖₂)² ≤ E‖Ĥ − H̄_t‖²_F.",
    evidence=RealInequality(
        using=[cited.JENSEN, cited.FROBENIUS], show=mean**2 <= frobenius_square
    ),
    mutants=[Weaken(cited.JENSEN)],
)


def _moments(model: Weighted, basis: grids.Basis) -> Point:
    def over(places: Sequence[tuple[int, int]]) -> fmpq:
        return total(
            count * processes.covariance(model, word, *pair)
            for word, count in processes.multiplicity(basis).items()
            for pair in places
        )

    return {
        frobenius_square: processes.mean_square_error(model, basis, LENGTH),
        _diagonal: over([(start, start) for start in range(LENGTH)]),
        _cross: over(PLACES),
        m: processes.mass(model, basis, LENGTH),
        S: processes.sum_of_mu(model, LENGTH - 1),
        L: processes.window(basis),
        t: LENGTH,
    }


_SQUARE = Claim(
    id="spectral.theorem3.step2.2.square",
    source="Appendix D, step 2.2",
    reading="If y² is a sum of squares u plus twice a sum of products v, one more term w adds w² "
    "to the first and yw to the second.",
    evidence=RealInequality(
        given=[Eq(y**2, u + 2 * v)], show=Eq((y + w) ** 2, (u + w**2) + 2 * (v + y * w))
    ),
    mutants=[Scale(by=2)],
)

_EXPANSION = Claim(
    id="spectral.theorem3.step2.2",
    source="Equations (1) and (6)",
    reading="t²·E‖Ĥ − H̄_t‖²_F is the sum of the windows' variances and twice their covariances.",
    evidence=Enumeration(
        cases=every(model=all_models, basis=grids.BASES),
        show=Eq(t**2 * frobenius_square, _diagonal + 2 * _cross),
        measure=_moments,
    ),
    steps=[ALGORITHM_2, _SQUARE],
    mutants=[Substitute(_cross, _cross / 2)],
)

_POINTWISE = Claim(
    id="spectral.theorem3.step2.3.pointwise",
    source="Appendix D, steps 2.3 and 2.4",
    reading="For probabilities u and v, u(1 − v) ≤ u.",
    evidence=RealInequality(given=[u >= 0, v >= 0], show=u * (1 - v) <= u),
    mutants=[Weaken(v >= 0)],
)

_DIAGONAL = Claim(
    id="spectral.theorem3.step2.3",
    source="Equation (7)",
    reading="The windows' variances sum to at most t·m.",
    evidence=Enumeration(
        cases=every(model=all_models, basis=grids.BASES), show=_diagonal <= t * m, measure=_moments
    ),
    steps=[_POINTWISE],
    mutants=[Scale(by=Rational(3, 4))],
)

_FACTORED = Claim(
    id="spectral.theorem3.step2.4.factored",
    source="Equations (2) and (3)",
    reading="For disjoint windows, with P the kernel's power between them, the covariance "
    "αA_wPA_wβ − αA_wβ·α₁A_wβ is αA_w(P − βα₁)A_wβ.",
    evidence=Identity(
        left=alpha * A_w * P * A_w * beta - (alpha * A_w * beta) * (alpha_1 * A_w * beta),
        right=alpha * A_w * (P - beta * alpha_1) * A_w * beta,
    ),
    mutants=[Substitute(P, P.T)],
)

_OVERLAP = Claim(
    id="spectral.theorem3.step2.4.overlap",
    source="Section 3.4, first control",
    reading="Since Pβ = β, αA_w(P − βα₁A_w)β = f_s(w) − f_s(w)·f_s′(w).",
    evidence=Identity(
        left=alpha * A_w * (P - beta * alpha_1 * A_w) * beta,
        right=alpha * A_w * beta - (alpha * A_w * beta) * (alpha_1 * A_w * beta),
        rules=[(P * beta, beta)],
        instance=STOCHASTIC,
    ),
    mutants=[Weaken((P * beta, beta))],
)


def _covariance_is_small(
    model: Weighted, word: Word, places: tuple[int, int], lag: int = 0, near: int = 1
) -> bool:
    start, later = places
    found, gap = processes.covariance(model, word, start, later), later - start - len(word)
    if gap < 0:
        return bool(found <= near * model.weight_after(start, word))
    ahead = model.state_after(start) * model.along(word)
    between = model.kernel**gap - model.final * model.state_after(later)
    # Equations (2) and (4), then the bound that Hölder's inequality gives from them.
    return bool(
        found == scalar(ahead * between * model.along(word) * model.final)
        and model.cone.dual_norm(ahead) == model.weight_after(start, word)
        and found <= 2 * model.mu(gap + lag) * model.weight_after(start, word)
    )


def _overlaps_are_counted(size: int, remaining: int, least: int | None = None) -> Observation:
    count = sum(lag < size for lag in range(1, remaining + 1))
    formula = min(size - 1, remaining)
    formula = formula if least is None else max(formula, least)
    return observed(count == formula, count=count, formula=formula)


_OVERLAPS = Claim(
    id="spectral.theorem3.step2.5.overlaps.repaired",
    source="Appendix D, step 2.5, repaired",
    reading="The number of later windows that overlap one of length l is max(0, min(l − 1, t − "
    "s)).",
    evidence=Enumeration(
        cases=every(size=range(8), remaining=range(8)),
        holds=_overlaps_are_counted,
        options={"least": 0},
    ),
    mutants=[Vary("no floor at 0", least=None)],
)

_OVERLAPS_PRINTED = Claim(
    id="spectral.theorem3.step2.5.overlaps",
    source="Proof of Theorem 3, step 2.5",
    reading="For every l ≥ 0, the number of s′ with 0 < s′ − s < l is min(l − 1, t − s).",
    evidence=Counterexample(
        at={"size": 0, "remaining": 1}, control={"size": 1}, holds=_overlaps_are_counted
    ),
    note="It fails only for the empty word (`size` is l), whose covariances are 0. The step's "
    "conclusion stands.",
    repair=_OVERLAPS,
)


_COLLECT = Claim(
    id="spectral.theorem3.step2.5.collect",
    source="Appendix D, step 2.5",
    reading="For a word of length u ≤ L and mass w, (u − 1 + 2S)·w ≤ (L − 1 + 2S)·w.",
    evidence=RealInequality(
        given=[u <= L, w >= 0], show=(u - 1 + 2 * S) * w <= (L - 1 + 2 * S) * w
    ),
    mutants=[Weaken(w >= 0)],
)


def _splittings_are_few(side: int, spare: int = 1) -> bool:
    short = words_up_to("ab", side)
    counts = processes.multiplicity((short, short))
    return all(count <= len(word) + spare for word, count in counts.items())


SPLITTINGS = Claim(
    id="spectral.theorem3.step2.1.splittings",
    source="Section 3.4",
    reading="A word of length l is uv for at most l + 1 entries of the block.",
    evidence=Enumeration(cases=every(side=range(5)), holds=_splittings_are_few),
    mutants=[Vary("at most l", spare=0)],
)


def mean_square(theorem: str, source: str, models: Models, lemmas: Sequence[Claim]) -> Claim:
    """Steps 2.4 and 2.5 on these models, and the bound in Σμ that they give."""
    covariances = Claim(
        id=f"{theorem}.step2.4",
        source=f"{source}, step 2.4",
        reading="The covariance of two windows of w is at most f_s(w) if they overlap, and at most "
        "2μ_k·f_s(w) if k symbols lie between them.",
        evidence=Enumeration(
            cases=every(model=models, word=WORDS, places=PLACES), holds=_covariance_is_small
        ),
        steps=[_FACTORED, _OVERLAP, _POINTWISE, *lemmas],
        mutants=[Vary("μ_{k+2}", lag=2), Vary("overlaps ignored", near=0)],
    )
    cross = Claim(
        id=f"{theorem}.step2.5",
        source=f"{source}, step 2.5",
        reading="With S = Σμ_k, the covariances sum to at most (L − 1 + 2S)·t·m.",
        evidence=Enumeration(
            cases=every(model=models, basis=grids.BASES),
            show=_cross <= (L - 1 + 2 * S) * t * m,
            measure=_moments,
        ),
        steps=[covariances, _OVERLAPS_PRINTED, _OVERLAPS, _COLLECT],
        mutants=[Substitute(S, S / 10)],
    )
    return Claim(
        id=f"{theorem}.step2",
        source=f"{source}, step 2",
        reading="With S = Σμ_k, (E‖Ĥ − H̄_t‖₂)² ≤ (2L − 1 + 4S)·m/t.",
        evidence=RealInequality(
            given=COUNTS,
            using=[JENSEN, _EXPANSION, _DIAGONAL, cross],
            show=mean**2 <= (2 * L - 1 + 4 * S) * m / t,
        ),
        mutants=[Weaken(_DIAGONAL), Substitute(S, S / 2)],
    )


MEAN_SQUARE = mean_square("spectral.theorem3", "Appendix D", grids.probabilistic, [HOLDER, LEMMA_6])

EQUATION_5 = Claim(
    id="spectral.equation5",
    source="Equation (5)",
    reading="For a (C, θ)-mixing probabilistic automaton, (E‖Ĥ − H̄_t‖₂)² ≤ "
    "(2L − 1 + 4C/(1 − θ))·m/t.",
    evidence=RealInequality(
        given=[*COUNTS, *GEOMETRIC, SUMMABLE],
        using=[MEAN_SQUARE],
        show=mean**2 <= mean_square_bound,
    ),
    steps=[GEOMETRIC_BOUND],
    mutants=[Weaken(SUMMABLE), Scale(by=Rational(9, 10))],
)
