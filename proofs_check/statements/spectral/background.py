"""Section 2: minimality, and Algorithm 1."""

from collections.abc import Sequence

import sympy

from proofs_check import (
    Citation,
    Claim,
    Counterexample,
    Enumeration,
    Identity,
    Substitute,
    Vary,
    Weaken,
    observed,
)
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids
from proofs_check.exact.automata import Weighted, Word, weighted
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import (
    independent_columns,
    is_irreducible,
    left_inverse,
    rank,
    stacked,
)
from proofs_check.statements import cited
from proofs_check.statements.spectral.matrix_symbols import (
    ONE,
    STOCHASTIC,
    UNIT,
    A,
    A_w,
    alpha,
    beta,
    n,
)

# Emits its state, which is then drawn afresh. Only the start tells the two states apart.
FORGETFUL = weighted("1 0", "1/2 1/2; 0 0", "0 0; 1/2 1/2")
STICKY = weighted("1 0", "3/4 1/4; 0 0", "0 0; 1/4 3/4")

KERNEL = Claim(
    id="spectral.section2.kernel",
    source="Section 2",
    reading="If Aβ = β, a step of the kernel keeps the total weight of a state at 1.",
    evidence=Identity(
        left=alpha * A * beta,
        right=ONE,
        rules=[(A * beta, beta), (alpha * beta, ONE)],
        instance=STOCHASTIC,
    ),
    mutants=[Weaken((A * beta, beta))],
)

DENSITY = Claim(
    id="spectral.section2.density",
    source="Section 2",
    reading="Irreducible weighted automata are dense among all weighted automata.",
    evidence=Citation(reference="Balle, Gourdeau and Panangaden (2017), as quoted in the paper"),
)


def irreducible_is_minimal(model: Weighted, length: int = 1) -> Observation | None:
    if not is_irreducible(model.kernel):
        return None
    found = model.averaged(length).hankel_rank
    return observed(found == model.size, states=model.size, rank=found)


def _spans_decide_minimality(model: Weighted, backward_too: bool = True) -> bool:
    tables = [model.along(word) for word in model.words_up_to(model.size - 1)]
    forward = rank(stacked(model.initial * table for table in tables))
    backward = rank(stacked(table * model.final for table in tables))
    spanning = forward == model.size and (backward == model.size or not backward_too)
    return spanning == (model.hankel_rank == model.size)


MINIMAL = Claim(
    id="spectral.section2.minimal",
    source="Section 2",
    reading="An automaton whose graph is strongly connected is minimal.",
    evidence=Counterexample(
        at={"model": weighted("1 0", "1/2 1/2; 1/2 1/2")},
        control={"model": STICKY},
        holds=irreducible_is_minimal,
    ),
    note="Both states behave alike, so one suffices. The concentration bounds do not use this.",
    repair=Claim(
        id="spectral.section2.minimal.repaired",
        source="Section 2, repaired",
        reading="An automaton is minimal exactly when both its forward vectors αA_w and its "
        "backward vectors A_wβ span ℝⁿ.",
        evidence=Enumeration(
            cases=every(model=grids.probabilistic), holds=_spans_decide_minimality
        ),
        steps=[cited.FLIESS],
        mutants=[Vary("forward vectors alone", backward_too=False)],
    ),
)

# H_ε = FB and H_σ = F·A_σ·B, for the forward vectors F and backward vectors B. The SVD gives
# X = D⁻¹Uᵀ and V with X·H_ε·V = I; as XF and BV are square, BV·XF = I too.
_prefixes, _suffixes = sympy.symbols("p s")
_F, _X = sympy.MatrixSymbol("F", _prefixes, n), sympy.MatrixSymbol("X", n, _prefixes)
_B, _V = sympy.MatrixSymbol("B", n, _suffixes), sympy.MatrixSymbol("V", _suffixes, n)
_INVERSE = (_B * _V * _X * _F, UNIT)
_FACTORS = {
    _F: sympy.ImmutableMatrix([[1, 1], [0, 1]]),
    _X: sympy.ImmutableMatrix([[1, -1], [0, 1]]),
    _B: sympy.ImmutableMatrix([[1, 0], [2, 1]]),
    _V: sympy.ImmutableMatrix([[1, 0], [-2, 1]]),
}

_SIMILARITY = Claim(
    id="spectral.algorithm1.similarity",
    source="Algorithm 1",
    reading="If the learned state after w is αA_w·BV, the learned matrix of σ takes it to "
    "αA_wA_σ·BV.",
    evidence=Identity(
        left=(alpha * A_w * _B * _V) * (_X * _F * A * _B * _V),
        right=alpha * A_w * A * _B * _V,
        rules=[_INVERSE],
        instance=_FACTORS,
    ),
    mutants=[Weaken(_INVERSE), Substitute(A, A.T)],
)

_READ_OUT = Claim(
    id="spectral.algorithm1.read-out",
    source="Algorithm 1",
    reading="The learned final vector takes the state αA_w·BV to f(w).",
    evidence=Identity(
        left=(alpha * A_w * _B * _V) * (_X * _F * beta),
        right=alpha * A_w * beta,
        rules=[_INVERSE],
        instance=_FACTORS,
    ),
    mutants=[Weaken(_INVERSE)],
)


def learned(model: Weighted, inner: Sequence[Word], suffixes: Sequence[Word]) -> Weighted:
    """Algorithm 1 on exact blocks. A rational rank factorisation stands for the SVD."""
    block = model.hankel(inner, suffixes)
    right = independent_columns(block)
    left = left_inverse(block * right)
    shifted = (model.hankel([u + symbol for u in inner], suffixes) for symbol in model.alphabet)
    tables = tuple(left * table * right for table in shifted)
    start = model.hankel([""], suffixes) * right
    return Weighted(start, tables, left * model.hankel(inner, [""]), model.cone)


def _recovers(
    model: Weighted, inner: Sequence[Word], suffixes: Sequence[Word], on_inner: bool = False
) -> Observation | None:
    prefixes = [*inner, *(u + symbol for u in inner for symbol in model.alphabet)]
    ranks = [rank(model.hankel(side, suffixes)) for side in (prefixes, inner)]
    if ranks[on_inner] != model.hankel_rank:
        return None
    result = learned(model, inner, suffixes)
    # Two automata that agree on words shorter than their sizes' sum agree on all.
    short = model.words_up_to(model.size + result.size - 1)
    agrees = all(result.weight(word) == model.weight(word) for word in short)
    return observed(agrees, **{"rank on U × V": ranks[0], "rank on U′ × V": ranks[1]})


RECOVERY = Claim(
    id="spectral.algorithm1.repaired",
    source="Algorithm 1, repaired",
    reading="If the block on U′ × V has the rank of the whole Hankel matrix, Algorithm 1 "
    "recovers the function from exact entries.",
    evidence=Enumeration(
        cases=every(
            model=grids.probabilistic,
            inner=[[""], ["", "a", "b"]],
            suffixes=[["", "a"], ["", "a", "b", "ab"]],
        ),
        holds=_recovers,
        options={"on_inner": True},
    ),
    steps=[_SIMILARITY, _READ_OUT],
    mutants=[Vary("full rank on U × V only", on_inner=False)],
)

ALGORITHM_1 = Claim(
    id="spectral.algorithm1",
    source="Section 2 and Algorithm 1",
    reading="From the exact Hankel block of a complete basis, Algorithm 1 recovers the function.",
    evidence=Counterexample(
        at={"model": FORGETFUL, "inner": [""], "suffixes": ["", "a"]},
        control={"inner": ["", "a"]},
        holds=_recovers,
    ),
    note="Completeness asks for full rank on U × V, but the SVD is taken on U′ × V (`inner` is "
    "U′). Here that block has one row, so it has no SVD of rank 2.",
    repair=RECOVERY,
)

CLAIMS = (KERNEL, DENSITY, MINIMAL, ALGORITHM_1)
