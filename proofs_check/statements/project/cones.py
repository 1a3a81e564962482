"""The soundness of cone witnesses."""

from flint import arb
from sympy import And, ImmutableMatrix, MatrixSymbol, Rational, Symbol, sqrt, symbols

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
from proofs_check.evidence.cases import Observation
from proofs_check.exact.cases import every
from proofs_check.exact.cones import Witnessed, accepted, candidates
from proofs_check.exact.matrices import identity, rows, scalar, total
from proofs_check.statements.spectral import on_cones
from proofs_check.statements.spectral.matrix_symbols import UNIT, ZERO, A, P, Q, alpha, beta, n, nu
from proofs_check.statements.symbols import r, u, v, w, y

_SOURCE = "Cones: soundness"
_LONGEST_WORD = 7

_count = Symbol("p")
_V, _M = MatrixSymbol("V", _count, n), MatrixSymbol("M", _count, _count)
_a = MatrixSymbol("a", 1, _count)
_LIFT = (_V * A, _M * _V)

_LIFTING = Claim(
    id="project.cones.lifting",
    source=_SOURCE,
    reading="If VA_σ = M_σV, a state aV moves to (aM_σ)V.",
    evidence=Identity(
        left=_a * _V * A,
        right=_a * _M * _V,
        rules=[_LIFT],
        instance={
            _V: ImmutableMatrix([[1, 0], [1, 1]]),
            A: ImmutableMatrix([[1, 2], [0, 1]]),
            _M: ImmutableMatrix([[-1, 2], [-2, 3]]),
        },
    ),
    mutants=[Weaken(_LIFT)],
    note="So a change of space keeps every weight, and with a ≥ 0 and M_σ ≥ 0 a polyhedral "
    "cone keeps every state.",
)

_J = MatrixSymbol("J", n, n)

_FORM = Claim(
    id="project.cones.lorentz.form",
    source=_SOURCE,
    reading="The form at the image xA_σ is x(A_σJA_σᵀ − λJ)xᵀ + λ·xJxᵀ; r stands for λ.",
    evidence=Identity(
        left=(alpha * A) * _J * (alpha * A).T,
        right=alpha * (A * _J * A.T - r * _J) * alpha.T + r * alpha * _J * alpha.T,
    ),
    mutants=[Substitute(A, A.T)],
)

_SIGN = Claim(
    id="project.cones.lorentz.sign",
    source=_SOURCE,
    reading="Both terms are non-negative when λ is, so the image has a non-negative form.",
    evidence=RealInequality(given=[u >= 0, v >= 0, r >= 0], show=u + r * v >= 0),
    steps=[_FORM],
    mutants=[Weaken(r >= 0)],
)

_ORIENTATION = Claim(
    id="project.cones.lorentz.orientation",
    source=_SOURCE,
    reading="In round coordinates, a state (1, z) with ‖z‖ = u ≤ 1 gives A_σβ = (w, v) the value "
    "w + y, where y² ≤ u²‖v‖². If w ≥ 0 and w² ≥ ‖v‖², that is non-negative, so the image is in "
    "the cone and not in its negative.",
    evidence=RealInequality(
        given=[u >= 0, u <= 1, y**2 <= u**2 * v**2, w >= 0, w**2 >= v**2], show=w + y >= 0
    ),
    mutants=[Weaken(w >= 0), Weaken(w**2 >= v**2)],
)

_K = ImmutableMatrix(2, 2, symbols("k_11 k_12 k_21 k_22", real=True))
_IMAGE = _K.T * ImmutableMatrix([[u, v], [v, w]]) * _K

_KRAUS = Claim(
    id="project.cones.semidefinite",
    source=_SOURCE,
    reading="At order 2, if ρ = [[u, v], [v, w]] is positive semidefinite, then so is KᵀρK for "
    "every real K: its diagonal and its determinant are non-negative.",
    evidence=RealInequality(
        given=[u >= 0, w >= 0, u * w >= v**2],
        show=And(_IMAGE[0, 0] >= 0, _IMAGE[1, 1] >= 0, _IMAGE.det().factor() >= 0),
    ),
    mutants=[Weaken(u * w >= v**2)],
    note="A semidefinite Choi matrix is a sum of such operators' terms. Order 3 is checked on "
    "cases, by the claim that this is a step of.",
)


_FRAME = MatrixSymbol("W", n, _count)

_FRAMES = Claim(
    id="project.cones.frame",
    source=_SOURCE,
    reading="If W is a left inverse of a frame V of states, any row x is the combination xW of "
    "those states.",
    evidence=Identity(
        left=(alpha * _FRAME) * _V,
        right=alpha,
        rules=[(_FRAME * _V, UNIT)],
        instance={
            _V: ImmutableMatrix([[1, 0], [1, 1]]),
            _FRAME: ImmutableMatrix([[1, 0], [-1, 1]]),
        },
    ),
    mutants=[Weaken((_FRAME * _V, UNIT))],
    note="So its dual norm is at most ‖xW‖₁.",
)

_TRACELESS = Claim(
    id="project.cones.semidefinite.traceless",
    source=_SOURCE,
    reading="If the positive and the negative eigenvalues each sum to w in size, their squares sum "
    "to u ≤ w² and v ≤ w². So the Frobenius norm is at most the trace norm 2w over √2.",
    evidence=RealInequality(
        given=[w >= 0, u >= 0, v >= 0, u <= w**2, v <= w**2], show=sqrt(u + v) <= 2 * w / sqrt(2)
    ),
    mutants=[Scale(by=Rational(99, 100))],
)

_SPLITTING = Claim(
    id="project.cones.semidefinite.splitting",
    source=_SOURCE,
    reading="For νβ = 0 and any Q = P₊ − P₋, νP = νQ + νE with E = (I − ββᵀ/d)(P − Q).",
    evidence=Identity(
        left=nu * P,
        right=nu * Q + nu * (UNIT - r * beta * beta.T) * (P - Q),
        rules=[(nu * beta, ZERO)],
        instance={nu: ImmutableMatrix([[1, -1]]), beta: ImmutableMatrix([1, 1])},
    ),
    mutants=[Weaken((nu * beta, ZERO))],
)


def _brackets_exact_mu(subject: Witnessed, shift: int = 0) -> bool | None:
    decay = subject.geometry.decay if subject.geometry else None
    if decay is None or decay.cone != "polyhedral":
        return None
    exact = subject.model.mu
    return decay.gamma[0] <= exact(1) and all(
        exact(k - shift) <= bound for k, bound in decay.checkpoints
    )


_CONTRACTION = Claim(
    id="project.cones.contraction",
    source=_SOURCE,
    reading="For a polyhedral cone, the checker's bounds are on the right sides of the μ_k that "
    "the vertices of the unit ball give.",
    evidence=Enumeration(cases=every(subject=accepted), holds=_brackets_exact_mu),
    steps=[_FRAMES],
    mutants=[Vary("each bound claimed one power early", shift=1)],
)


def _norm_covers_states(subject: Witnessed, share: int = 1) -> bool | None:
    model, geometry = subject.model, subject.geometry
    if geometry is None:
        return None
    states = [model.initial * model.along(word) / p for word, p in model.law(4).items()]
    units = rows(identity(model.size))
    vectors = [(a - 2 * b).transpose() for a, b in zip(units, [*units[1:], units[0]], strict=True)]
    return all(
        share * max(abs(scalar(state * vector)) for state in states)
        <= geometry.beta_norm([arb(entry) for entry in vector.entries()])
        for vector in vectors
    )


_NORM = Claim(
    id="project.cones.norm",
    source=_SOURCE,
    reading="The checker's ‖v‖_β is at least |x·v| for every state x that the automaton reaches.",
    evidence=Enumeration(cases=every(subject=accepted), holds=_norm_covers_states),
    mutants=[Vary("half the norm", share=2)],
)


def _accepted_is_stochastic(subject: Witnessed, checked: bool = True) -> Observation | None:
    if checked and subject.geometry is None:
        return None
    laws = [subject.model.law(length) for length in range(_LONGEST_WORD + 1)]
    least = min(min(law.values()) for law in laws)
    return observed(
        least >= 0 and all(total(law.values()) == 1 for law in laws), least_weight=least
    )


CONES = Claim(
    id="project.cones",
    source=_SOURCE,
    reading="If the checker accepts a polyhedral, Lorentz or semidefinite witness, the automaton "
    "is stochastic, and the checker's norm and μ_k are upper bounds for that cone.",
    evidence=Enumeration(cases=every(subject=candidates), holds=_accepted_is_stochastic),
    steps=[
        _LIFTING,
        _SIGN,
        _ORIENTATION,
        _KRAUS,
        _TRACELESS,
        _SPLITTING,
        _NORM,
        _CONTRACTION,
        on_cones.PAIRS,
    ],
    mutants=[Vary("rejected witnesses too", checked=False)],
)

CLAIMS = (CONES,)
