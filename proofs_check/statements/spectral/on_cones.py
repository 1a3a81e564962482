"""Section 4 on polyhedral, Lorentz and semidefinite cones, through the library and its checker."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

from flint import fmpq_mat

from proofs_check import Claim, Enumeration, Property, Substitute, Vary, observed
from proofs_check.engine.evaluation import Point
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids, processes
from proofs_check.exact.automata import Word
from proofs_check.exact.cases import every
from proofs_check.exact.cones import POWERS, Witnessed, accepted
from proofs_check.exact.matrices import as_text, total
from proofs_check.statements.symbols import frobenius_square
from verified_spectral.symbolic.formulas import L, S, m, t

KINDS = ("polyhedral", "lorentz", "semidefinite")
# The norms come from conic solvers.
_TOLERANCE = 1e-5
_TRIALS = 12


def _pairs_are_bounded(subject: Witnessed, places: tuple[int, int], lag: int = 1) -> Observation:
    found = processes.pair_coefficient(subject.model, POWERS + 1, *places)
    bound = subject.mu(places[1] - places[0] - lag)
    return observed(found <= bound, eta_ij=found, mu=bound)


PAIRS = Claim(
    id="spectral.lemma4.on-cones",
    source="Lemma 4, on each kind of cone",
    reading="η_{i,j} is at most the bound on μ_{j−i−1} that the checker verifies.",
    evidence=Enumeration(
        cases=every(subject=accepted, places=list(combinations(range(1, POWERS + 2), 2))),
        holds=_pairs_are_bounded,
    ),
    mutants=[Vary("μ_{j−i}", lag=0)],
)


def _mean_square(subject: Witnessed, basis: grids.Basis) -> Point:
    return {
        frobenius_square: processes.mean_square_error(subject.model, basis, POWERS),
        m: processes.mass(subject.model, basis, POWERS),
        S: total(map(subject.mu, range(POWERS))),
        L: processes.window(basis),
        t: POWERS,
    }


MEAN_SQUARE = Claim(
    id="spectral.theorem5.on-cones",
    source="Equation (5), on each kind of cone",
    reading="E‖Ĥ − H̄_t‖²_F ≤ (2L − 1 + 4S)·m/t, where S sums the checker's bounds on μ_k.",
    evidence=Enumeration(
        cases=every(subject=accepted, basis=grids.BASES),
        show=frobenius_square <= (2 * L - 1 + 4 * S) * m / t,
        measure=_mean_square,
    ),
    mutants=[Substitute(S, 0)],
)


def _one_of_each_kind() -> Mapping[str, Any]:
    from hypothesis import strategies as st

    of_kind = ([found for found in accepted() if found.cone["kind"] == kind] for kind in KINDS)
    return {
        "subjects": st.tuples(*map(st.sampled_from, of_kind)),
        "word": st.text("ab", min_size=1, max_size=6),
        "steps": st.integers(1, POWERS),
    }


def _cone_of(subject: Witnessed) -> Any:
    from verified_spectral import cones  # loads cvxpy

    return subject.geometry and cones.Found({"cone": subject.cone}, (), subject.geometry).cone


def _flat(vector: fmpq_mat) -> list[str]:
    return [str(entry) for entry in vector.entries()]


def _word_norms(subjects: tuple[Witnessed, ...], word: Word, steps: int, scale: int = 1) -> bool:
    from verified_spectral.cones import beta_norm, dual_norm

    def holds(subject: Witnessed) -> bool:
        model, cone = subject.model, _cone_of(subject)
        backward = beta_norm(cone, _flat(model.along(word[:steps]) * model.final))
        forward = dual_norm(cone, _flat(model.initial * model.along(word)))
        gap = abs(forward - float(model.weight(word)))
        return scale * backward <= 1 + _TOLERANCE and gap <= _TOLERANCE

    return all(map(holds, subjects))


def _differences_shrink(
    subjects: tuple[Witnessed, ...], word: Word, steps: int, more: int = 0
) -> bool:
    from verified_spectral.cones import dual_norm

    def holds(subject: Witnessed) -> bool:
        model, cone = subject.model, _cone_of(subject)
        gap = model.initial * model.along(word) - model.weight(word) * model.initial
        before, after = (dual_norm(cone, _flat(gap * model.kernel**k)) for k in (0, steps))
        return after <= float(subject.mu(1)) ** (steps + more) * before * (1 + _TOLERANCE)

    return all(map(holds, subjects))


def _near_rank_one(
    subjects: tuple[Witnessed, ...], word: Word, steps: int, factor: float = 2
) -> bool:
    from verified_spectral.cones import induced_norm

    def holds(subject: Witnessed) -> bool:
        model = subject.model
        gap = model.kernel**steps - model.final * model.state_after(steps + len(word) - 1)
        attained, _ = induced_norm(_cone_of(subject), as_text(gap))
        return attained <= factor * float(subject.mu(steps)) + _TOLERANCE

    return all(map(holds, subjects))


def _on_cones(lemma: str, source: str, reading: str, holds: Any, mutant: Vary) -> Claim:
    return Claim(
        id=f"spectral.{lemma}.on-cones",
        source=f"{source}, on each kind of cone",
        reading=reading,
        evidence=Property(strategies=_one_of_each_kind, holds=holds, trials=_TRIALS),
        mutants=[mutant],
    )


CLAIMS = (
    PAIRS,
    MEAN_SQUARE,
    _on_cones(
        "lemma3",
        "Lemma 3",
        "With the library's norms, ‖A_wβ‖_β ≤ 1 and ‖αA_w‖_{β,*} = αA_wβ.",
        _word_norms,
        Vary("‖A_wβ‖_β ≤ ½", scale=2),
    ),
    _on_cones(
        "lemma7.repaired",
        "Lemma 7, repaired",
        "With the library's dual norm and the checker's γ_β, ‖νA^k‖ ≤ γ_β^k·‖ν‖ when νβ = 0.",
        _differences_shrink,
        Vary("γ_β^(k+2)", more=2),
    ),
    _on_cones(
        "lemma8",
        "Lemma 8",
        "With the library's induced norm and the checker's μ_s′, ‖A^s′ − βαA^s‖_β ≤ 2μ_s′.",
        _near_rank_one,
        Vary("without the factor 2", factor=1),
    ),
)
