"""Section 4.1 and Appendix B: backward cones, and Lemma 3."""

from collections.abc import Iterator
from dataclasses import replace

from flint import fmpq, fmpq_mat
from sympy import ImmutableMatrix, MatrixSymbol, Symbol

from proofs_check import (
    Citation,
    Claim,
    Counterexample,
    Enumeration,
    Identity,
    RealInequality,
    Vary,
    Weaken,
    observed,
)
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids, processes
from proofs_check.exact.automata import Polytope, Weighted, weighted
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import identity, matrix, rows, scalar, stacked, total
from proofs_check.statements.spectral.background import STICKY
from proofs_check.statements.spectral.matrix_symbols import (
    STOCHASTIC,
    UNIT,
    A,
    A_w,
    P,
    beta,
    n,
)
from proofs_check.statements.symbols import u, v

EXISTENCE = Claim(
    id="spectral.section4.existence",
    source="Section 4.1",
    reading="A minimal stochastic automaton has a proper cone K with β ∈ K, A_σK ⊆ K and α ≥ 0 on "
    "K; β's order interval is the unit ball of a norm.",
    evidence=Citation(
        reference="Jaeger (2000) and Berman and Plemmons (1994), as quoted in the paper"
    ),
)


def _is_stochastic(model: Weighted, start: fmpq_mat | None = None) -> bool:
    model = model.started_at(start) if start is not None and model.size == start.ncols() else model
    laws = [model.law(length) for length in range(6)]
    return all(min(law.values()) >= 0 and total(law.values()) == 1 for law in laws)


WEIGHTS = Claim(
    id="spectral.section4.weights",
    source="Section 4.1, (i) and (ii)",
    reading="An automaton with a backward cone, αβ = 1 and Aβ = β gives no word a negative weight, "
    "and the words of each length sum to 1.",
    evidence=Enumeration(cases=every(model=grids.signed), holds=_is_stochastic),
    mutants=[Vary("α outside the cone", start=matrix("1 9 0"))],
)


def _final_is_fixed(model: Weighted) -> Observation | None:
    """(i) holds where no weight is negative; n + 1 lengths give (ii), by Cayley and Hamilton."""
    parts = (model.initial, model.final, *model.matrices)
    positive = all(entry >= 0 for part in parts for entry in part.entries())
    sums = [model.weight_after(length, "") for length in range(model.size + 1)]
    if not positive or set(sums) != {1} or model.hankel_rank < model.size:
        return None
    image = model.kernel * model.final
    values = {"Aβ": image.entries(), "f(b)": model.weight("b")}
    values["f(ba) + f(bb)"] = model.weight("ba") + model.weight("bb")
    return observed(image == model.final, **values)


_words = Symbol("p")
_forward, _inverse = MatrixSymbol("F", _words, n), MatrixSymbol("X", n, _words)

FIXED_FINAL = Claim(
    id="spectral.section4.eigenvector.repaired",
    source="Section 4.1, repaired",
    reading="If the forward vectors F have a left inverse X, as in a minimal automaton, then Aβ − "
    "β is X times the defects of f(w) = Σ_σ f(wσ). So Aβ = β where that equation holds, "
    "as it does for a process.",
    evidence=Identity(
        left=A * beta - beta,
        right=_inverse * (_forward * A * beta - _forward * beta),
        rules=[(_inverse * _forward, UNIT)],
        instance={
            _forward: ImmutableMatrix([[1, 0], [1, 1], [0, 2]]),
            _inverse: ImmutableMatrix([[1, 0, 0], [-1, 1, 0]]),
        },
    ),
    mutants=[Weaken((_inverse * _forward, UNIT))],
)

EIGENVECTOR = Claim(
    id="spectral.section4.eigenvector",
    source="Section 4.1, read without its assumption of a process",
    reading="For a minimal automaton that need not be stochastic, (i) f ≥ 0 and (ii) αA^tβ = 1 for "
    "all t imply Aβ = β.",
    evidence=Counterexample(
        at={"model": weighted("1 1", "1/2 0; 1/2 0", "0 1/2; 0 1/2", final="1 0")},
        control={"model": STICKY},
        holds=_final_is_fixed,
    ),
    note="The paper assumes a minimal stochastic automaton, for which its conclusion is true. This "
    "shows only that (i) and (ii) alone do not suffice: each length has a probability law, but the "
    "laws are not those of one process.",
    repair=FIXED_FINAL,
)


def _with_cone(model: Weighted, states: fmpq_mat) -> Weighted | None:
    other = replace(model, cone=Polytope(states))
    return other if other.has_backward_cone else None


def _cones_agree(model: Weighted, states: fmpq_mat) -> Observation | None:
    other = _with_cone(model, states)
    if other is None or not model.has_backward_cone or model.hankel_rank < model.size:
        return None
    values = {"μ₁ for the orthant": model.mu(1), "μ₁ for {v : states·v ≥ 0}": other.mu(1)}
    return observed(model.mu(1) == other.mu(1), **values)


def _other_cones() -> Iterator[dict[str, object]]:
    """Simplices that keep all the orthant's states but one."""
    for model in (_TWO_CONES, *grids.probabilistic()[100:]):
        corners = rows(identity(model.size))
        for moved in range(model.size):
            for shares in (*grids.laws(model.size, 2), *grids.laws(model.size, 5)):
                states = stacked([*corners[:moved], fmpq_mat([shares]), *corners[moved + 1 :]])
                if states.det():
                    yield {"model": model, "states": states}


def _cone_bounds_eta(model: Weighted, states: fmpq_mat, any_cone: bool = False) -> bool | None:
    other = replace(model, cone=Polytope(states)) if any_cone else _with_cone(model, states)
    if other is None:
        return None
    return all(processes.pair_coefficient(model, 4, 1, 2 + k) <= other.mu(k) for k in range(3))


_TWO_CONES = weighted("1 0 0", "0 1/2 0; 0 0 0; 1/2 0 0", "1/2 0 0; 0 1/2 1/2; 0 1/2 0")

UNIQUENESS = Claim(
    id="spectral.section4.cone",
    source="Section 4.1, read as saying that the cone is unique",
    reading="Only one cone meets conditions 1) to 3) for a minimal automaton, so μ_k depends on "
    "the automaton alone.",
    evidence=Counterexample(
        at={"model": _TWO_CONES, "states": matrix("1 0 0; 0 1 0; 0 1/2 1/2")},
        control={"states": identity(3)},
        holds=_cones_agree,
    ),
    note="The paper does not claim this: it says that one can take a certain cone. Both cones here "
    "meet the three conditions, so a certificate must name its cone.",
    repair=Claim(
        id="spectral.section4.cone.repaired",
        source="Section 4.1, repaired",
        reading="Name the cone. Every cone that meets the three conditions gives coefficients μ_k "
        "that bound η_{i,j}, so the one with the least may be used.",
        evidence=Enumeration(cases=_other_cones, holds=_cone_bounds_eta),
        mutants=[Vary("a cone that is not invariant", any_cone=True)],
    ),
)


def _norms_are_classical(vector: list[fmpq], states: fmpq_mat | None = None) -> bool:
    cone, row = (
        Polytope(identity(3) if states is None else states),
        fmpq_mat([vector]) - matrix("1/2 0 1/4"),
    )
    sizes = [abs(entry) for entry in row.entries()]
    return bool(cone.norm(row.transpose()) == max(sizes) and cone.dual_norm(row) == total(sizes))


ORTHANT = Claim(
    id="spectral.section4.orthant",
    source="Section 4.1",
    reading="On the orthant, ‖·‖_β is the ℓ∞ norm, and its dual is the ℓ₁ norm.",
    evidence=Enumeration(cases=every(vector=grids.laws(3, 6)), holds=_norms_are_classical),
    mutants=[Vary("another cone", states=matrix("1 0 0; 0 1 0; 0 1/2 1/2"))],
)

_COMPLEMENT = Claim(
    id="spectral.lemma3.complement",
    source="Appendix B",
    reading="With P the kernel's power |w|, β − A_wβ is (P − A_w)β, the sum of the other words' "
    "backward vectors.",
    evidence=Identity(
        left=beta - A_w * beta,
        right=(P - A_w) * beta,
        rules=[(P * beta, beta)],
        instance=STOCHASTIC,
    ),
    mutants=[Weaken((P * beta, beta))],
)

_INTERVAL = Claim(
    id="spectral.lemma3.interval",
    source="Appendix B",
    reading="A state gives A_wβ and its complement non-negative values u and v that sum to 1, so "
    "|u| ≤ 1.",
    evidence=RealInequality(given=[u >= 0, v >= 0, u + v <= 1], show=abs(u) <= 1),
    mutants=[Weaken(v >= 0)],
)


def _falls_short(model: Weighted, length: int, scale: int = 1) -> bool:
    return all(
        scalar(model.initial * table * (model.final - scale * corner)) >= 0
        for table in map(model.along, model.words(length))
        for corner in model.cone.corners
    )


_SHORTFALL = Claim(
    id="spectral.lemma3.shortfall",
    source="Appendix B",
    reading="αA_wv ≤ αA_wβ for every v in the unit ball, since A_w keeps β − v in the cone.",
    evidence=Enumeration(cases=every(model=grids.signed, length=range(4)), holds=_falls_short),
    mutants=[Vary("a ball twice as large", scale=2)],
)


def _norms_of_words(model: Weighted, length: int, orthant: bool = False) -> bool:
    cone = Polytope(identity(model.size)) if orthant else model.cone
    return all(
        cone.norm(table * model.final) <= 1
        and cone.dual_norm(model.initial * table) == scalar(model.initial * table * model.final)
        for table in map(model.along, model.words(length))
    )


LEMMA_3 = Claim(
    id="spectral.lemma3",
    source="Lemma 3",
    reading="For any backward cone and any word, ‖A_wβ‖_β ≤ 1 and ‖αA_w‖_{β,*} = αA_wβ.",
    evidence=Enumeration(cases=every(model=grids.signed, length=range(5)), holds=_norms_of_words),
    steps=[_COMPLEMENT, _INTERVAL, _SHORTFALL],
    mutants=[Vary("the ℓ∞ and ℓ₁ norms", orthant=True)],
)

CLAIMS = (EXISTENCE, WEIGHTS, EIGENVECTOR, UNIQUENESS, ORTHANT, LEMMA_3)
