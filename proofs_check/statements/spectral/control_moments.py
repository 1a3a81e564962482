"""Step 2 of Theorem 6's proof, in Appendix E: the mean error of Algorithm 3."""

from itertools import combinations

from flint import fmpq

from proofs_check import Claim, Counterexample, Enumeration, RealInequality, Vary, Weaken, observed
from proofs_check.evidence.cases import Observation
from proofs_check.exact.automata import Word
from proofs_check.exact.cases import every
from proofs_check.exact.control import Coupled, couplings, memoryless
from proofs_check.exact.matrices import total
from proofs_check.exact.processes import sum_of_mu
from proofs_check.statements import cited
from proofs_check.statements.spectral import control_algebra
from proofs_check.statements.spectral.control import ACTIONS, EXPECTATION, WORDS, smoothing
from proofs_check.statements.symbols import frobenius_square, mean

_LENGTH = 3
_PLACES = list(combinations(range(_LENGTH), 2))
_PRODUCTS = (fmpq(101, 100), fmpq(2))

_JENSEN = Claim(
    id="spectral.theorem6.step2.1",
    source="Appendix E, step 2.1",
    reading="(E‖Ĥ − H̃_t‖₂)² is at most the sum of the entries' variances.",
    evidence=RealInequality(
        using=[cited.JENSEN, cited.FROBENIUS], show=mean**2 <= frobenius_square
    ),
    steps=[EXPECTATION],
    mutants=[Weaken(cited.FROBENIUS)],
)


def _cauchy_schwarz_holds(weight: fmpq, least: fmpq, kappa: fmpq) -> Observation:
    """At t = 1 and |w| = 1, where f_A(w) is `weight`."""
    left, right = weight / least, weight**2 / ((1 - 1 / (kappa * least) ** 2) * least)
    return observed(left <= right, left=left, right=right)


def _squares_are_bounded(pair: Coupled, word: Word, product: fmpq, power: int = 1) -> bool:
    kappa = smoothing(pair, product)
    squares = total(pair.moment(word, kappa, start, start) for start in range(_LENGTH))
    bound = _LENGTH * pair.target(word, _LENGTH, kappa) / pair.exploration ** (power * len(word))
    return bool(squares <= bound)


_SQUARES = Claim(
    id="spectral.theorem6.step2.2.repaired",
    source="Appendix E, step 2.2, repaired",
    reading="Since κε > 1, Σ_s E φ²_{s,w} ≤ t·f̃_t(w)/ε^|w| directly. That is less than the bound "
    "with which the step ends.",
    evidence=Enumeration(
        cases=every(pair=couplings, word=WORDS, product=_PRODUCTS), holds=_squares_are_bounded
    ),
    steps=[control_algebra.SQUARES],
    mutants=[Vary("without ε^|w|", power=0)],
)

_CAUCHY_SCHWARZ = Claim(
    id="spectral.theorem6.step2.2",
    source="Proof of Theorem 6, step 2.2",
    reading="Σ_s f_A(Σ^s w)/(κ^s(κε)^s·ε^|w|) ≤ Σ_s (f_A(Σ^s w)/κ^s)²/((1 − 1/(κε)²)·ε^|w|).",
    evidence=Counterexample(
        at={"weight": fmpq(1, 2), "least": fmpq(1, 2), "kappa": fmpq(4)},
        control={"weight": fmpq(1)},
        holds=_cauchy_schwarz_holds,
    ),
    note="Here t = 1, |w| = 1, `weight` is f_A(w) and `least` is ε. The Cauchy–Schwarz inequality "
    "gives the square roots of both factors.",
    repair=_SQUARES,
)


def _product_is_bounded(
    pair: Coupled, word: Word, places: tuple[int, int], product: fmpq, power: int = 1
) -> bool:
    (start, later), kappa = places, smoothing(pair, product)
    both = total(
        pair.environment.weight(x)
        for x in pair.environment.words(later + len(word))
        if x.startswith(word, start) and x.startswith(word, later)
    )
    least = pair.exploration ** (power * (start + len(word)))
    return bool(pair.moment(word, kappa, *places) <= both / (kappa ** sum(places) * least))


_GRID = every(pair=couplings, word=WORDS, places=_PLACES, product=_PRODUCTS)

_CROSS_MOMENT = Claim(
    id="spectral.theorem6.step2.3",
    source="Appendix E, step 2.3",
    reading="E φ_{s,w}φ_{s′,w} is at most the environment's weight of both windows, over "
    "κ^(s+s′)·ε^(s+|w|).",
    evidence=Enumeration(cases=_GRID, holds=_product_is_bounded),
    steps=[control_algebra.FACTORED],
    mutants=[Vary("without ε", power=0)],
)


def _printed_scale(pair: Coupled, word: Word, start: int, kappa: fmpq) -> fmpq:
    """f̄_s(w)/(κ^s·ε^(s+2|w|)), under the uniform policy."""
    least = pair.exploration ** (start + 2 * len(word))
    return pair.uniform.weight_after(start, word) / (kappa**start * least)


def _mixing_bounds_covariance(
    pair: Coupled, word: Word, places: tuple[int, int], kappa: fmpq, rate: fmpq
) -> Observation | None:
    """An environment with one state mixes with C̄ = 1 at any rate θ̄."""
    gap = places[1] - places[0] - len(word)
    if pair.environment.size > 1 or gap < 0 or kappa * pair.exploration <= 1:
        return None
    found = pair.covariance(word, kappa, *places)
    bound = rate**gap * _printed_scale(pair, word, places[0], kappa)
    return observed(found <= bound, covariance=found, bound=bound)


def _smoothing_bounds_covariance(
    pair: Coupled, word: Word, places: tuple[int, int], product: fmpq, power: int = 1
) -> bool:
    kappa = smoothing(pair, product)
    decay = (pair.actions / kappa) ** (power * places[1])
    found = pair.covariance(word, kappa, *places)
    return bool(found <= decay * _printed_scale(pair, word, places[0], kappa))


_DECAY = Claim(
    id="spectral.theorem6.step2.4.repaired",
    source="Appendix E, step 2.4, repaired",
    reading="The covariance of φ_{s,w} and φ_{s′,w} is at most "
    "(|A|/κ)^s′·f̄_s(w)/(κ^s·ε^(s+2|w|)). "
    "It falls with the smoothing, not with the mixing.",
    evidence=Enumeration(cases=_GRID, holds=_smoothing_bounds_covariance),
    steps=[_CROSS_MOMENT, ACTIONS, control_algebra.POWERS],
    mutants=[Vary("(|A|/κ)^(5s′)", power=5)],
)

_FAR = Claim(
    id="spectral.theorem6.step2.4",
    source="Proof of Theorem 6, step 2.4",
    reading="For disjoint windows, the covariance of φ_{s,w} and φ_{s′,w} is at most "
    "μ̄_{s′−s−|w|}·f̄_s(w)/(κ^s·ε^(s+2|w|)).",
    evidence=Counterexample(
        at={
            "pair": memoryless("1 1", "1/3 2/3"),
            "word": "a",
            "places": (0, 2),
            "kappa": fmpq(4),
            "rate": fmpq(1, 100),
        },
        control={"rate": fmpq(1, 2)},
        holds=_mixing_bounds_covariance,
    ),
    note="There is one state and one observation, so μ̄_k ≤ `rate`^k. Both terms carry the weight "
    "of "
    "the same early actions, however fast the environment forgets them.",
    repair=_DECAY,
)


def _overlap_is_bounded(
    pair: Coupled, word: Word, places: tuple[int, int], product: fmpq, scale: int = 1
) -> bool | None:
    if places[1] - places[0] >= len(word):
        return None
    kappa = smoothing(pair, product)
    found = scale * pair.covariance(word, kappa, *places)
    return bool(found <= _printed_scale(pair, word, places[0], kappa))


_NEAR = Claim(
    id="spectral.theorem6.step2.5",
    source="Appendix E, step 2.5",
    reading="For overlapping windows, the covariance is at most f̄_s(w)/(κ^s·ε^(s+2|w|)).",
    evidence=Enumeration(cases=_GRID, holds=_overlap_is_bounded),
    steps=[_CROSS_MOMENT, ACTIONS, control_algebra.POWERS],
    mutants=[Vary("a hundredth of the bound", scale=100)],
)


def _mixing_bounds_sum(
    actions: int, least: fmpq, product: fmpq, length: int, rate: fmpq
) -> Observation:
    """One state and one observation, w = ε, and every action but one has probability ε.

    Then φ_{s+1}/φ_s is independent of the past, with these first two moments.
    """
    kappa = product / least
    first = actions / kappa
    second = ((actions - 1) / least + 1 / (1 - (actions - 1) * least)) / kappa**2
    found = total(
        (second**start - first ** (2 * start)) * first ** (later - start)
        for start, later in combinations(range(length), 2)
    )
    bound = length / (1 - rate)
    return observed(found <= bound, **{"sum of covariances": found, "bound": bound})


def _smoothing_bounds_sum(pair: Coupled, word: Word, product: fmpq, power: int = 2) -> bool:
    kappa = smoothing(pair, product)
    found = total(pair.covariance(word, kappa, *places) for places in _PLACES)
    mass = _LENGTH * pair.uniform.averaged(_LENGTH).weight(word)
    ratio = pair.actions / kappa
    return bool(found <= mass * ratio / (1 - ratio) / pair.exploration ** (power * len(word)))


_SUM = Claim(
    id="spectral.theorem6.step2.6",
    source="Proof of Theorem 6, step 2.6",
    reading="The covariances of the φ_{s,w} sum to at most (L + C̄/(1 − θ̄))·t·m̄/ε^(2L).",
    evidence=Counterexample(
        at={
            "actions": 100,
            "least": fmpq(19, 2000),
            "product": fmpq(1001, 1000),
            "length": 40,
            "rate": fmpq(1, 100),
        },
        control={"actions": 2},
        holds=_mixing_bounds_sum,
    ),
    note="There is one state and one observation, and U = V = {ε}. Every action but one has "
    "probability ε (`least`), `product` is κε, C̄ = 1, and θ̄ is `rate`. The step rests on 2.4.",
    repair=Claim(
        id="spectral.theorem6.step2.6.repaired",
        source="Appendix E, step 2.6, repaired",
        reading="The same holds with |A|/(κ − |A|) in place of L + C̄/(1 − θ̄).",
        evidence=Enumeration(
            cases=every(pair=couplings, word=WORDS, product=_PRODUCTS), holds=_smoothing_bounds_sum
        ),
        steps=[_DECAY],
        mutants=[Vary("times ε^(2L), not over it", power=-2)],
    ),
)


def _variance_is_bounded(pair: Coupled, word: Word, product: fmpq, scale: int = 1) -> bool:
    kappa, least = smoothing(pair, product), pair.exploration ** len(word)
    starts = range(_LENGTH)
    variance = (
        total(pair.covariance(word, kappa, a, b) for a in starts for b in starts) / _LENGTH**2
    )
    squares = pair.target(word, _LENGTH, kappa) / (least * (1 - 1 / product**2))
    mixing = len(word) + sum_of_mu(pair.uniform, _LENGTH)
    crosses = 2 * pair.uniform.averaged(_LENGTH).weight(word) * mixing / least**2
    return bool(scale * variance <= (squares + crosses) / _LENGTH)


MEAN_SQUARE = Claim(
    id="spectral.theorem6.step2.7",
    source="Section 5.1; Appendix E, step 2.7",
    reading="(E‖Ĥ − H̃_t‖₂)² ≤ m̃/(tε^L(1 − 1/(κε)²)) + (2m̄/(tε^(2L)))·(L + C̄/(1 − θ̄)).",
    evidence=Enumeration(
        cases=every(pair=couplings, word=WORDS, product=_PRODUCTS), holds=_variance_is_bounded
    ),
    steps=[_JENSEN, _CAUCHY_SCHWARZ, _SQUARES, _FAR, _NEAR, _SUM],
    mutants=[Vary("a hundredth of the bound", scale=100)],
    note="No counterexample is known, but the proof rests on steps 2.4 and 2.6, whose repairs give "
    "a different bound. The repaired theorem does not use it.",
)
