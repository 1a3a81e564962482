"""Poisson's equation, and the variance radius."""

from functools import cache

from flint import fmpq, fmpq_mat
from sympy import MatrixSymbol, Rational, sqrt, symbols

from proofs_check import (
    Claim,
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
from proofs_check.exact.automata import Word
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import root, rows, scalar, summed, total
from proofs_check.exact.poisson import Solution, plain, solutions
from proofs_check.statements import cited
from proofs_check.statements.spectral.matrix_symbols import (
    UNIT,
    A,
    P,
    alpha,
    alpha_1,
    beta,
    effect,
    n,
)
from proofs_check.statements.symbols import frobenius_square, quantile
from verified_spectral.checker.radii.variance import variance_of
from verified_spectral.symbolic.formulas import (
    boundary,
    delta,
    offset,
    rate,
    residual,
    t,
    variance_radius,
    variance_root,
)

G = MatrixSymbol("G", n, n)
# The row p is written α₁.
RESIDUAL = UNIT - beta * alpha_1 + (A - UNIT) * G
# V = t²·E‖Ĥ − h‖²_F.
_V = symbols("V", real=True)
_REST = residual * t**2 + rate * t + offset
_SIGNS = [_V >= 0, residual >= 0, rate >= 0, offset >= 0, boundary >= 0, t >= 1]


@cache
def witnesses() -> list[Solution]:
    models = (*grids.probabilistic()[::5], *grids.signed()[::6])
    return [found for m in models for basis in grids.BASES for found in solutions(plain(m), basis)]


DECOMPOSITION = Claim(
    id="project.poisson.decomposition",
    source="Theory: equation (1)",
    reading="For any p and G, with R = I − βp + (A − I)G, every y is β(py) + (I − A)Gy + Ry.",
    evidence=Identity(
        left=effect, right=beta * alpha_1 * effect + (UNIT - A) * G * effect + RESIDUAL * effect
    ),
    mutants=[Scale(by=2)],
)

_TELESCOPE = Claim(
    id="project.poisson.telescope",
    source="Theory: equation (2)",
    reading="With P = A^s, the terms xP(I − A)Gy add up: the sum to s, xGy − xPGy, grows to "
    "xGy − xPAGy.",
    evidence=Identity(
        left=alpha * G * effect - alpha * P * G * effect + alpha * P * (UNIT - A) * G * effect,
        right=alpha * G * effect - alpha * P * A * G * effect,
    ),
    mutants=[Substitute(A, A.T)],
)


def _bias_is_bounded(solution: Solution, length: int, ends: int = 2) -> bool:
    model = solution.model
    passing, lasting = solution.sizes(solution.potential), solution.sizes(solution.residual)
    starts = (model.started_at(state).averaged(length) for state in rows(model.cone.states))
    return all(
        abs(start.weight(word) - centre) <= ends * passing[word] / length + lasting[word]
        for start in starts
        for word, centre in solution.centres.items()
    )


BIAS = Claim(
    id="project.poisson",
    source="Theory: equation (2)",
    reading="From every start, |f̄_t(w) − h_w| ≤ 2‖g_w‖_β/t + ‖r_w‖_β.",
    evidence=Enumeration(cases=every(solution=witnesses, length=[1, 5]), holds=_bias_is_bounded),
    steps=[DECOMPOSITION, _TELESCOPE],
    mutants=[Vary("without the factor 2", ends=1)],
)


def _covariances(solution: Solution, word: Word, overlaps: bool = True) -> fmpq_mat:
    """y_w, the vector whose mean is the word's asymptotic variance."""
    model, size = solution.model, len(word)
    centre, backward = solution.centres[word], solution.backward(word)
    terms = [(1 - 2 * size * centre) * backward, (2 * size - 1) * centre**2 * model.final]
    for lag in range(1, size):
        terms.append(-2 * centre * model.kernel**lag * backward)
        if overlaps and word[lag:] == word[:-lag]:
            terms.append(2 * model.along(word[:lag]) * backward)
    ahead = model.along(word) - centre * model.kernel**size
    return summed([*terms, 2 * ahead * solution.potential * backward])


def _expansion_is_exact(solution: Solution, length: int, overlaps: bool = True) -> bool:
    """Each x·y is taken in expectation, as the unnormalised state αA_past times y."""
    model = solution.model

    def holds(word: Word) -> bool:
        size, centre = len(word), solution.centres[word]
        future, left = (
            m * solution.backward(word) for m in (solution.potential, solution.residual)
        )

        def partial(past: Word, starts: range) -> fmpq:
            return total(past.startswith(word, start) - centre for start in starts)

        def ahead(steps: int, starts: range, vector: fmpq_mat) -> fmpq:
            return total(
                partial(past, starts) * scalar(model.initial * model.along(past) * vector)
                for past in model.law(steps)
            )

        early, late = range(length), range(length, length + size)
        law = model.law(length + 2 * size - 1).items()
        square = total(p * partial(x, early) ** 2 for x, p in law)
        edge = total(p * partial(x, early) * partial(x, late) for x, p in law)
        edge += ahead(length + size, early, future)
        missed = total(ahead(s + size, range(s + 1), left) for s in early)
        main = summed(map(model.state_after, early)) * _covariances(solution, word, overlaps)
        return bool(square == scalar(main) - 2 * edge + 2 * missed)

    return all(holds(word) for word in solution.counts if 0 < len(word) <= 2)


_EXPANSION = Claim(
    id="project.variance.expansion",
    source="Theory: the variance radius",
    reading="For each word, E T² = Σ_s E x_s·y_w − 2E[T(F + x_{t+l}g_w)] + 2Σ_s E[X_s·Σ x_s′r_w].",
    evidence=Enumeration(cases=every(solution=witnesses, length=[2]), holds=_expansion_is_exact),
    steps=[DECOMPOSITION, _TELESCOPE],
    mutants=[Vary("overlaps of a word with itself ignored", overlaps=False)],
)


def _constants(solution: Solution, length: int) -> Point:
    model, counts, norm = solution.model, solution.counts, solution.model.cone.norm
    vector = summed(count * _covariances(solution, word) for word, count in counts.items() if word)
    sizes = solution.sizes(solution.residual)
    window = root(fmpq(processes.layers(solution.basis))) + solution.norm(solution.centres)
    return {
        _V: length**2 * _square_about_centres(solution, length),
        residual: 2
        * total(c * (1 + abs(solution.centres[w])) * sizes[w] for w, c in counts.items()),
        rate: max(fmpq(0), scalar(solution.row * vector) + norm(solution.residual * vector)),
        offset: 2 * norm(solution.potential * vector),
        boundary: solution.window * window + solution.norm(solution.sizes(solution.potential)),
        frobenius_square: processes.mean_square_error(model, solution.basis, length),
        t: length,
    }


@cache
def _square_about_centres(solution: Solution, length: int) -> fmpq:
    def square(trajectory: Word) -> fmpq:
        counted = {
            w: sum(trajectory.startswith(w, s) for s in range(length)) for w in solution.counts
        }
        gaps = {w: fmpq(count, length) - solution.centres[w] for w, count in counted.items()}
        return solution.square(gaps | {"": fmpq(0)})

    law = solution.model.law(length + solution.window - 1)
    return total(chance * square(trajectory) for trajectory, chance in law.items())


_CASES = every(solution=witnesses, length=[1, 4])

_SELF_BOUND = Claim(
    id="project.variance.self-bound",
    source="Theory: the variance radius",
    reading="V = t²·E‖Ĥ − h‖²_F satisfies V ≤ ϱt² + at + e + 2B√V.",
    evidence=Enumeration(
        cases=_CASES, show=_REST + 2 * boundary * sqrt(_V) >= _V, measure=_constants
    ),
    steps=[_EXPANSION, BIAS],
    mutants=[Substitute(boundary, 0)],
)

_ABOUT_THE_MEAN = Claim(
    id="project.variance.centre",
    source="Theory: the variance radius",
    reading="A variance is at most the mean square about any point: E‖Ĥ − H̄_t‖²_F ≤ V/t².",
    evidence=Enumeration(cases=_CASES, show=frobenius_square <= _V / t**2, measure=_constants),
    mutants=[Scale(by=Rational(99, 100))],
)

_QUADRATIC = Claim(
    id="project.variance.quadratic",
    source="Theory: the variance radius",
    reading="So √V ≤ B + √(B² + ϱt² + at + e).",
    evidence=RealInequality(given=_SIGNS, using=[_SELF_BOUND], show=sqrt(_V) <= variance_root),
    mutants=[Scale(by=Rational(9, 10))],
)


def _checker_is_no_smaller(solution: Solution, scale: fmpq | int = 1) -> Observation | None:
    if solution.model.cone.states != solution.model.along(""):
        return None
    ours, found = _constants(solution, 1), variance_of(solution.in_checker[0])
    theirs = {
        residual: found.floor,
        rate: found.rate,
        offset: found.offset,
        boundary: found.boundary,
    }
    short = [str(name) for name, bound in theirs.items() if scale * bound < ours[name]]
    return observed(not short, too_small=short)


_IN_CHECKER = Claim(
    id="project.variance.checker",
    source="Theory: the variance radius",
    reading="For any witness, good or poor, the checker's ϱ, a, e and B are at least the "
    "theorem's.",
    evidence=Enumeration(cases=every(solution=witnesses), holds=_checker_is_no_smaller),
    mutants=[Vary("each less by a millionth", scale=fmpq(999_999, 1_000_000))],
)

VARIANCE = Claim(
    id="project.variance",
    source="Theory: the variance radius",
    reading="For any stochastic automaton and any p and G, (B + √(B² + ϱt² + at + e))/(t√δ) is a "
    "radius.",
    evidence=RealInequality(
        given=[*_SIGNS, delta > 0],
        using=[cited.MARKOV, cited.FROBENIUS, _ABOUT_THE_MEAN, _QUADRATIC],
        show=quantile <= variance_radius,
    ),
    steps=[_IN_CHECKER],
    mutants=[Substitute(delta, 1), Weaken(_QUADRATIC)],
)

CLAIMS = (BIAS, VARIANCE)
