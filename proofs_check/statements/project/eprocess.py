"""The e-process of the audits: bets against the model's predictions, from any start."""

from collections.abc import Callable
from functools import cache

from flint import fmpq, fmpq_mat
from sympy import exp, symbols

from proofs_check import Claim, Enumeration, RealInequality, Substitute, Vary
from proofs_check.exact import grids
from proofs_check.exact.automata import Weighted, Word
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import rows, scalar
from verified_spectral.checker.inputs.model import apply
from verified_spectral.core.weighted import model_of

_LENGTH = 4
_Z = symbols("Z", real=True)


def _probabilistic() -> tuple[Weighted, ...]:
    return grids.probabilistic()[::4]


def _models() -> tuple[Weighted, ...]:
    return (*_probabilistic(), *grids.signed()[::4])


@cache
def _from_each_state(model: Weighted, word: Word) -> list[fmpq]:
    return list((model.cone.states * model.along(word) * model.final).entries())


def _tilted(model: Weighted, word: Word, peeks: bool) -> fmpq:
    """A bet that tilts each prediction by (n + 1)/(e + 1), from the counts before that step."""
    seen, due = (dict.fromkeys(model.alphabet, fmpq(1)) for _ in range(2))
    total = fmpq(1)
    for step, symbol in enumerate(word):
        chances = {s: sum(_from_each_state(model, word[:step] + s)) for s in model.alphabet}
        seen[symbol] += int(peeks)
        bets = {s: chance * seen[s] / due[s] for s, chance in chances.items()}
        total *= bets[symbol] / sum(bets.values())
        seen[symbol] += int(not peeks)
        due = {s: due[s] + chance / sum(chances.values()) for s, chance in chances.items()}
    return total


def _alarm_is_rare(
    model: Weighted,
    sure_of: Word | None,
    peeks: bool = False,
    over_starts: Callable[[list[fmpq]], fmpq] = max,
) -> bool:
    """The bet is the tilt, or stakes everything on the word `sure_of`."""

    @cache
    def value(word: Word) -> fmpq:
        bet = _tilted(model, word, peeks) if sure_of is None else int(sure_of.startswith(word))
        return bet / over_starts(_from_each_state(model, word))

    for start in rows(model.cone.states):
        law = model.started_at(start).law(_LENGTH)
        peaks = {w: max(value(w[:step]) for step in range(_LENGTH + 1)) for w in law}
        if sum(chance * value(word) for word, chance in law.items()) > 1:
            return False
        # The chance of an alarm changes only at these levels.
        for level in set(peaks.values()):
            if level * sum(chance for word, chance in law.items() if peaks[word] >= level) > 1:
                return False
    return True


def _mean(values: list[fmpq]) -> fmpq:
    return sum(values, fmpq(0)) / len(values)


def _one_filter_serves(model: Weighted, head: Word, rescaled: bool = False) -> bool | None:
    reached = [row for row in rows(model.along(head)) if scalar(row * model.final)]
    if not reached:
        return None
    laws = [row / scalar(row * model.final) for row in reached]
    bound = fmpq_mat([[max(law[0, state] for law in laws) for state in range(model.size)]])
    bound /= scalar(bound * model.final) if rescaled else 1
    return all(
        scalar((bound - law) * model.along(word) * model.final) >= 0
        for law in laws
        for word in model.words_up_to(3)
    )


def _reachable_states_serve(model: Weighted, rescaled: bool = False) -> bool:
    """Runs the audit's own change of basis."""
    from verified_spectral.auditing.eprocess.starts import on_reachable_states  # loads numba

    based, bounds = on_reachable_states(model_of(model.as_automaton()), None)
    bounds = [bound / (sum(bounds) if rescaled else 1) for bound in bounds]
    for word in model.words_up_to(3):
        weights = list(based.final)
        for letter in reversed(word):
            weights = apply(based.transitions[model.alphabet.index(letter)], weights)
        most = sum(bound * weight for bound, weight in zip(bounds, weights, strict=True))
        if any(
            model.weight(past + word) > most * model.weight(past) for past in model.words_up_to(3)
        ):
            return False
    return True


_COUNTS = Claim(
    id="project.eprocess.counts",
    source="Theory: the e-process",
    reading="A step's factor g(σ)·exp(1 − Z), where Z is the mean of g, has the mean Z·exp(1 − Z), "
    "which is at most 1.",
    evidence=RealInequality(given=[_Z >= 0], show=_Z * exp(1 - _Z) <= 1),
    mutants=[Substitute(exp(1 - _Z), exp((1 - _Z) / 2))],
)

_START = Claim(
    id="project.eprocess.start",
    source="Theory: the e-process",
    reading="After some symbols, let u_j be the largest probability of state j over all starts. "
    "Then no start gives a further word w more than uA_wβ.",
    evidence=Enumeration(
        cases=every(model=_probabilistic, head=["a", "b", "ab", "bba"]), holds=_one_filter_serves
    ),
    mutants=[Vary("with u scaled to sum to 1", rescaled=True)],
)

_SIGNED = Claim(
    id="project.eprocess.signed",
    source="Theory: the e-process",
    reading="In a basis of reachable states with the bounds C_i, no past gives a further word w "
    "more than Σ C_i·f_i(w), whatever the signs of the weights.",
    evidence=Enumeration(cases=every(model=_models), holds=_reachable_states_serve),
    mutants=[Vary("with the C_i scaled to sum to 1", rescaled=True)],
)

EPROCESS = Claim(
    id="project.eprocess",
    source="Theory: the e-process",
    reading="Let q be a law on sequences, and M(w) at least the probability of w from any start. "
    "From every start, q/M has mean at most 1, and ever reaches 1/δ with probability at most δ.",
    evidence=Enumeration(
        cases=every(model=_models, sure_of=[None, "aaaa", "abab", "bbab"]), holds=_alarm_is_rare
    ),
    steps=[_COUNTS, _START, _SIGNED],
    mutants=[
        Vary("with the mean over starts for M", over_starts=_mean),
        Vary("with a bet that has seen its own symbol", peeks=True),
    ],
)

CLAIMS = (EPROCESS,)
