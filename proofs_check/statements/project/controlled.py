"""The window-weighted estimator, when the log has the policy's state."""

from functools import cache

from proofs_check import Claim, Enumeration, Vary
from proofs_check.exact import control
from proofs_check.exact.automata import Word
from proofs_check.exact.cases import every
from proofs_check.exact.control import Coupled, couplings
from proofs_check.exact.matrices import total
from proofs_check.exact.poisson import Solution, logged, plain, solutions
from proofs_check.statements.project.martingale import martingale_radius
from proofs_check.statements.spectral.control import CANCELLATION, CAUSAL_PRODUCT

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

CLAIMS = (MARTINGALE,)
