"""Section 5: the product, Assumption 1, Lemma 5 and Algorithm 3."""

from itertools import product

from flint import fmpq
from sympy import Eq

from proofs_check import (
    Claim,
    Counterexample,
    Enumeration,
    RealInequality,
    Scale,
    Vary,
    Weaken,
    observed,
)
from proofs_check.evidence.cases import Observation
from proofs_check.exact import control
from proofs_check.exact.automata import Weighted, Word, weighted
from proofs_check.exact.cases import every
from proofs_check.exact.control import Coupled, couplings, memoryless
from proofs_check.exact.matrices import total
from proofs_check.statements.symbols import k, u, v, w
from verified_spectral.symbolic.formulas import epsilon, kappa

WORDS = ("", "a", "b", "ab", "bb")
COIN = memoryless("1 1", "1/2 1/2")


def _product_has_unit_mass(pair: Coupled) -> Observation:
    mass = total(pair.law(1).values())
    return observed(mass == 1, **{"total weight of one step": mass})


def _product_is_a_process(pair: Coupled, ordered_only: bool = True) -> bool | None:
    if ordered_only and not control.has_causal_order(pair):
        return None
    joint = pair.joint
    return joint.kernel * joint.final == joint.final and all(
        joint.weight(word) == pair.environment.weight(word) * pair.policy.weight(word)
        for word in joint.words_up_to(3)
    )


CAUSAL_PRODUCT = Claim(
    id="spectral.section5.product.repaired",
    source="Section 5, repaired",
    reading="The product is stochastic, and computes f_A·f_π, under either causal order: the "
    "observation does not depend on this step's action, or the action does not depend on this "
    "step's observation.",
    evidence=Enumeration(cases=every(pair=control.all_couplings), holds=_product_is_a_process),
    mutants=[Vary("no causal order", ordered_only=False)],
)

PRODUCT = Claim(
    id="spectral.section5.product",
    source="Section 5",
    reading="The product of a conditional environment and a conditional policy is stochastic.",
    evidence=Counterexample(
        at={"pair": memoryless("1 0; 0 1", "2/3 1/3; 1/3 2/3")},
        control={"pair": COIN},
        holds=_product_has_unit_mass,
    ),
    note="The letters a to d are the pairs (o, a) in order. The observation copies the action "
    "while the action follows the observation. The paper means the observation to come first, "
    "but its definitions do not require that.",
    repair=CAUSAL_PRODUCT,
)


def _each_step_explores(policy: Weighted, least: fmpq) -> Observation | None:
    """A state with α_q·Π_σ(q, q) ≥ ε for every σ gives π(w) ≥ ε^|w| for every w."""
    staying = (min(table[q, q] for table in policy.matrices) for q in range(policy.size))
    if (
        max(start * stay for start, stay in zip(policy.initial.entries(), staying, strict=True))
        < least
    ):
        return None
    chance = policy.weight("ab") / policy.weight("a")
    return observed(chance >= least, **{"P(b after a)": chance})


_ONE_MORE_STEP = Claim(
    id="spectral.assumption1.repaired",
    source="Assumption 1, repaired",
    reading="Assume the bound for each step. It implies the bound for words: a word of probability "
    "at least ε^k, and then an action of probability at least ε, have at least ε^(k+1).",
    evidence=RealInequality(
        given=[epsilon > 0, u >= epsilon**k, v >= epsilon], show=u * v >= epsilon**k * epsilon
    ),
    mutants=[Weaken(v >= epsilon, to=v > 0)],
)

ASSUMPTION_1 = Claim(
    id="spectral.assumption1",
    source="Assumption 1, “in particular”",
    reading="If π(w) ≥ ε^|w| for every word, then each action has probability at least ε at every "
    "step.",
    evidence=Counterexample(
        at={"policy": weighted("1/2 1/2", "1 0; 0 1/2", "0 0; 0 1/2"), "least": fmpq(1, 4)},
        control={"policy": COIN.policy},
        holds=_each_step_explores,
    ),
    note="The policy is a mixture of “always a” and the uniform one, and `least` is ε. After s "
    "a's, b has probability 1/(2(2^s + 1)). Appendix E uses only the bound for words.",
    repair=_ONE_MORE_STEP,
)

ACTIONS = Claim(
    id="spectral.assumption1.actions",
    source="Section 5.1",
    reading="If ε > 0, kε ≤ 1 and κε > 1, then κ > k.",
    note="k is the number of actions. Their probabilities sum to 1, which is why kε ≤ 1.",
    evidence=RealInequality(
        given=[epsilon > 0, k * epsilon <= 1, kappa * epsilon > 1], show=kappa > k
    ),
    mutants=[Weaken(kappa * epsilon > 1, to=kappa > 1)],
)

CANCELLATION = Claim(
    id="spectral.lemma5.cancellation",
    source="Appendix E",
    reading="A trajectory's probability uv, for u = f_A and v = f_π, times its weight k = "
    "1/(κ^s·v), "
    "with w = κ^s, leaves u/κ^s.",
    evidence=RealInequality(given=[v > 0, w > 0, Eq(k, 1 / (w * v))], show=Eq(u * v * k, u / w)),
    mutants=[Scale(by=v)],
)


def smoothing(pair: Coupled, product: fmpq) -> fmpq:
    """The κ at which κε is `product`."""
    return product / pair.exploration


def _expectation_is_damped(pair: Coupled, word: Word, length: int, shift: int = 0) -> bool:
    damping = smoothing(pair, fmpq(101, 100))
    law = pair.law(length + len(word) - 1)
    found = total(p * pair.estimate(x, word, length, damping) for x, p in law.items())
    return bool(found == pair.target(word, length, damping + shift))


EXPECTATION = Claim(
    id="spectral.lemma5.repaired",
    source="Lemma 5, repaired",
    reading="E Ĥ is the Hankel block of the automaton started at α̃_t = (1/t)·Σ_{s<t} α(A/κ)^s. "
    "That "
    "automaton is not stochastic: its weights fall like 1/t.",
    evidence=Enumeration(
        cases=every(pair=couplings, word=WORDS, length=[1, 2, 3]), holds=_expectation_is_damped
    ),
    steps=[CANCELLATION, CAUSAL_PRODUCT],
    mutants=[Vary("κ + 1", shift=1)],
)


def _target_has_unit_mass(pair: Coupled, kappa: fmpq, length: int) -> Observation | None:
    mass = pair.target("", length, kappa)
    return observed(mass == 1, **{"f̃_t(ε)": mass}) if kappa * pair.exploration > 1 else None


LEMMA_5 = Claim(
    id="spectral.lemma5",
    source="Lemma 5",
    reading="E Ĥ is the Hankel block of a stochastic automaton, the one started at α̃_t.",
    evidence=Counterexample(
        at={"pair": COIN, "kappa": fmpq(4), "length": 2},
        control={"length": 1},
        holds=_target_has_unit_mass,
    ),
    note="The formula for the expectation is right; only the word “stochastic” is not.",
    repair=EXPECTATION,
)

_FIRST_SYMBOL = Claim(
    id="spectral.algorithm3.first-symbol",
    source="Algorithm 3, a counterexample",
    reading="If weights sum to v ≤ 1/(1 − 1/κ), and those of one symbol to u ≥ 1, its share u/v "
    "is at least 1 − 1/κ.",
    evidence=RealInequality(
        given=[kappa > 1, u >= 1, v > 0, v <= 1 / (1 - 1 / kappa)], show=u / v >= 1 - 1 / kappa
    ),
    mutants=[Weaken(u >= 1, to=u > 0)],
    note="With one action the weights are κ^−s, and the first is 1. So this holds of the first "
    "symbol at every t.",
)


def _can_converge(chance: fmpq, kappa: fmpq, length: int) -> Observation:
    """One action, and independent observations: a with this chance, or else b.

    At rank 1 on U′ = V = {ε}, Algorithm 1 learns Ĥ(a)/Ĥ(ε) as the probability of a.
    """
    pair = memoryless(f"{chance}; {1 - chance}", "1; 1")
    starting_with_a = (x for x in pair.law(length) if x.startswith("a"))
    lowest = min(
        pair.estimate(x, "a", length, kappa) / pair.estimate(x, "", length, kappa)
        for x in starting_with_a
    )
    floor = 1 - 1 / kappa
    values = {"least learned P(a) if a comes first": lowest, "its floor at every t": floor}
    return observed(not lowest >= floor > chance, **values)


def _window_weights_are_unbiased(
    pair: Coupled, word: Word, length: int, filtered: bool = True
) -> bool:
    policy = pair.policy

    def weight(trajectory: Word, start: int) -> fmpq:
        past = trajectory[:start] if filtered else ""
        return policy.weight(past) / policy.weight(past + word)

    found = total(
        chance * weight(trajectory, start)
        for (trajectory, chance), start in product(
            pair.law(length + len(word)).items(), range(length)
        )
        if trajectory.startswith(word, start)
    )
    averaged = pair.environment.started_at(control.marginal_start(pair, length))
    return bool(found / length == averaged.weight(word))


WINDOW_WEIGHTS = Claim(
    id="spectral.algorithm3.repaired",
    source="Algorithm 3, repaired",
    reading="Weight each window by its own actions alone, f_π(past)/f_π(past·w), with no κ. The "
    "estimate's mean is then α̂_t·A_wβ, where α̂_t is the environment's average state under the "
    "policy, and late windows count as much as early ones.",
    evidence=Enumeration(
        cases=every(pair=couplings, word=WORDS, length=[1, 3]), holds=_window_weights_are_unbiased
    ),
    steps=[CANCELLATION, CAUSAL_PRODUCT],
    mutants=[Vary("the policy's past ignored", filtered=False)],
)

ALGORITHM_3 = Claim(
    id="spectral.algorithm3",
    source="Algorithm 3, read as consistent on one long trajectory",
    reading="As t grows, the automaton that Algorithm 3 learns converges to the environment.",
    evidence=Counterexample(
        at={"chance": fmpq(1, 2), "kappa": fmpq(4), "length": 8},
        control={"chance": fmpq(1)},
        holds=_can_converge,
    ),
    steps=[_FIRST_SYMBOL],
    note="There is one action, and the observations are a fair coin. The paper claims consistency "
    "in expectation, which Lemma 5 gives. But the weights are summable, so t·Ĥ tends to a random "
    "limit, and the first symbols decide the model however long the trajectory is.",
    repair=WINDOW_WEIGHTS,
)

CLAIMS = (PRODUCT, ASSUMPTION_1, ACTIONS, LEMMA_5, ALGORITHM_3)
