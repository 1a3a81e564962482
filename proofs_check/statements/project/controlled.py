"""The window-weighted estimator, when the log has the policy's state."""

from dataclasses import replace
from functools import cache

from flint import fmpq

from proofs_check import Claim, Enumeration, Vary
from proofs_check.exact import control
from proofs_check.exact.automata import Word
from proofs_check.exact.cases import every
from proofs_check.exact.control import Coupled, couplings
from proofs_check.exact.matrices import identity, rows, total
from proofs_check.exact.poisson import Solution, logged, plain, solutions
from proofs_check.statements.project.martingale import martingale_radius
from proofs_check.statements.spectral.control import CANCELLATION, CAUSAL_PRODUCT
from verified_spectral.checker.radii.variance import variance_of

_SOURCE = "The controlled case"


def _is_unbiased(pair: Coupled, word: Word, length: int, weighted: bool = True) -> bool:
    process = logged(pair) if weighted else plain(pair.joint)
    found = total(
        chance * process.credit(labels[start:], word)
        for start in range(length)
        for labels, chance in process.chain.law(start + len(word)).items()
    )
    averaged = pair.environment.started_at(control.marginal_start(pair, length))
    return bool(found / length == averaged.weight(word))


UNBIASED = Claim(
    id="project.controlled.unbiased",
    source=_SOURCE,
    reading="With each window weighted by 1/∏P(a_i | q_i, o_i), the estimate's mean is α̂_t·A_wβ, "
    "even where the policy's next state depends on its action.",
    evidence=Enumeration(
        cases=every(pair=couplings, word=["", "a", "b", "ab", "bb"], length=[1, 2]),
        holds=_is_unbiased,
    ),
    steps=[CANCELLATION, CAUSAL_PRODUCT],
    mutants=[Vary("no weights", weighted=False)],
)


@cache
def _witnesses() -> list[Solution]:
    bases = ((("",), ("a", "b")), (("", "b"), ("", "a")))
    chosen = (*couplings()[:2], couplings()[-1])
    return [found for pair in chosen for basis in bases for found in solutions(logged(pair), basis)]


MARTINGALE = martingale_radius(
    "project.controlled.martingale",
    _SOURCE,
    "The martingale radius holds for the window-weighted estimate, on the chain of environment "
    "and policy, with each label weighted by 1/P(a | q, o).",
    _witnesses,
    [UNBIASED],
)


def _mean_square_is_bounded(
    solution: Solution, length: int, squared: bool = True, boundary: int = 1
) -> bool:
    """With the checker's own constants, from each hidden state."""
    poisson, labels = solution.in_checker
    bound = variance_of(poisson, labels if squared else None)
    bound = replace(bound, boundary=boundary * bound.boundary)
    model, windows = solution.model, range(length)

    def square(labels: Word) -> fmpq:
        parts = ((1, solution.added(labels[s : s + solution.window])) for s in windows)
        return solution.square(solution.combined(*parts))

    laws = (
        model.started_at(state).law(length + solution.window - 1).items()
        for state in rows(identity(model.size))
    )
    most = (length * bound.root_mean_square(length)) ** 2
    return all(total(p * square(labels) for labels, p in law if p) <= most for law in laws)


def _rate_is_the_long_run_variance(solution: Solution, squared: bool = True) -> bool:
    """With an exact witness, the martingale's increments give the same limit another way."""
    if any(solution.residual.entries()):
        return True
    poisson, labels = solution.in_checker
    limit = total(
        (solution.row * solution.model.along(context))[0, state]
        * solution.variance_at((context, state))
        for context, state in solution.pairs
    )
    return bool(
        abs(variance_of(poisson, labels if squared else None).rate - limit) < fmpq(1, 10**9)
    )


def _overlapping() -> list[Solution]:
    basis = ("b", "ba"), ("b",)
    return [
        *_witnesses(),
        *solutions(logged(couplings()[0]), basis),
        *solutions(logged(couplings()[-1]), basis),
    ]


_RATE = Claim(
    id="project.controlled.variance.rate",
    source=_SOURCE,
    reading="With the squares of the weights on the symbols that two windows share, py is the "
    "limit of t·E‖Ĥ − h‖²_F.",
    evidence=Enumeration(cases=every(solution=_overlapping), holds=_rate_is_the_long_run_variance),
    mutants=[Vary("without the squares", squared=False)],
)

VARIANCE = Claim(
    id="project.controlled.variance",
    source=_SOURCE,
    reading="The variance radius's bound on t²·E‖Ĥ − h‖²_F holds for the window-weighted estimate, "
    "from every start.",
    evidence=Enumeration(
        cases=every(solution=_witnesses, length=[1, 2]), holds=_mean_square_is_bounded
    ),
    steps=[UNBIASED, _RATE],
    mutants=[Vary("without the squares or the boundary", squared=False, boundary=0)],
)

CLAIMS = (MARTINGALE, VARIANCE)
