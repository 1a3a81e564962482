"""From a signed model and its witness `cones` to a `Geometry`.

Inputs: a space, a cone of one of three kinds, a probe vector, and hints for some powers.
Shows: the model is stochastic, with bounds on ‖·‖_β and on those μ_k. Proof: "Cones".
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Protocol

from flint import arb, arb_mat, fmpq, fmpq_mat

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import lower, precision, round_down, round_up, upper
from ..inputs.model import Model
from ..inputs.parsing import Node
from ..mixing.geometry import Decay, Geometry
from .algebra import Algebra, Dense, column, require
from .lorentz import LorentzCone
from .polyhedral import PolyhedralCone
from .semidefinite import SemidefiniteCone
from .spaces import verify_space

MAX_POWER = 2**62
MAX_POWERS = 10_000
# The matrices are dense here, however few weights the certificate lists.
MAX_DENSE_STATES = 1_000
_CACHED_POWERS = 512
# Sums of μ_k are exact, and smaller terms would only make them long.
_NEGLIGIBLE = fmpq(1, 10**60)
_PRECISION = 256
# Each squaring widens a ball by a factor that depends on the basis.
_PRECISION_PER_SQUARING = 16
_DIGITS = 30


class Cone(Protocol):
    """Constructing one proves that its states hold α and that each A_σ keeps their cone."""

    def support(self, vector: fmpq_mat) -> tuple[fmpq, fmpq]:
        """Lower and upper bounds on the largest x·v over the states x."""

    def contraction(self, power: fmpq_mat | arb_mat, hint: Node) -> fmpq:
        """An upper bound on μ_k, given A^k."""


_KINDS: dict[str, type[PolyhedralCone | LorentzCone | SemidefiniteCone]] = {
    "polyhedral": PolyhedralCone,
    "lorentz": LorentzCone,
    "semidefinite": SemidefiniteCone,
}


def verify_cones(model: Model, witness: Node, budget: Budget) -> Geometry:
    """What the `witness` shows of `model`. Raises `Rejected` if any condition fails."""
    fields = witness.fields("space", "cone", "probe", "powers", optional=("probabilistic",))
    if model.states > MAX_DENSE_STATES:
        witness.fail(f"a cone takes a model of at most {MAX_DENSE_STATES:,} states")
    algebra = Algebra(budget)
    algebra.spend(costs.dense_model(len(model.alphabet), model.states))
    original = Dense.of(model)
    reduced, kind, cone = _verify_cone(original, fields, algebra)
    decay = _verify_decay(reduced, kind, cone, fields, algebra)

    polyhedral = cone
    if not fields["probabilistic"].is_null:
        second = fields["probabilistic"].fields("space", "cone")
        polyhedral = _verify_cone(original, second, algebra)[2]
        require(isinstance(polyhedral, PolyhedralCone), "the second cone is not polyhedral")
    lifted = polyhedral.probabilistic if isinstance(polyhedral, PolyhedralCone) else None

    def exact_norm(vector: fmpq_mat) -> fmpq:
        return max(cone.support(vector)[1], cone.support(-vector)[1])

    @cache
    def unit_norm(index: int) -> fmpq:
        return exact_norm(column([int(i == index) for i in range(reduced.size)]))

    def beta_norm(balls: Sequence[arb]) -> fmpq:
        with precision(_PRECISION):
            corner = [lower(ball) for ball in balls]
            widths = [upper(ball) - low for ball, low in zip(balls, corner, strict=True)]
            spread = sum(width * unit_norm(index) for index, width in enumerate(widths))
            return exact_norm(column(corner)) + spread

    probabilistic = None if lifted is None else lifted.named_like(model)
    return Geometry(reduced.named_like(model), beta_norm, decay, probabilistic)


def _verify_cone(
    original: Dense, fields: dict[str, Node], algebra: Algebra
) -> tuple[Dense, str, Cone]:
    model = verify_space(original, fields["space"], algebra)
    # No cone implies these two.
    require(algebra.product(model.initial, model.final)[0, 0] == 1, "αβ is not 1")
    total = algebra.product(algebra.total(model.matrices), model.final)
    require(total == model.final, "Aβ is not β: the weights do not sum to 1")
    kind = fields["cone"].members().get("kind", Node(None)).value
    if not isinstance(kind, str) or kind not in _KINDS:
        fields["cone"].fail(f"expected a 'kind' among {', '.join(_KINDS)}")
    return model, kind, _KINDS[kind](model, fields["cone"], algebra)


def _verify_decay(
    model: Dense, kind: str, cone: Cone, fields: dict[str, Node], algebra: Algebra
) -> Decay | None:
    hints: dict[int, Node] = {}
    last = 0
    for item in fields["powers"].items():
        number, hint = item.items(2)
        last = number.integer(last + 1, MAX_POWER if last else 1)
        hints[last] = hint
    if not 1 <= len(hints) <= MAX_POWERS:
        fields["powers"].fail(f"expected 1 to {MAX_POWERS:,} powers")
    kernel = algebra.total(model.matrices)

    @lru_cache(_CACHED_POWERS)
    def power(exponent: int) -> arb_mat:
        if exponent == 1:
            return arb_mat(kernel)
        # By halves, since a chain of k products would widen the balls k times.
        return algebra.ball_product(power(exponent // 2), power(exponent - exponent // 2))

    def width(vector: fmpq_mat) -> list[fmpq]:
        return [a + b for a, b in zip(cone.support(vector), cone.support(-vector), strict=True)]

    with precision(_PRECISION + _PRECISION_PER_SQUARING * last.bit_length()):
        checkpoints, bound = [], fmpq(1)
        for exponent, hint in hints.items():
            found = cone.contraction(kernel if exponent == 1 else power(exponent), hint)
            bound = min(bound, round_up(max(found, _NEGLIGIBLE), _DIGITS) if found > 0 else fmpq(0))
            checkpoints.append((exponent, bound))
        probe = column(fields["probe"].vector(model.size))
        before, after = width(probe)[1], width(algebra.product(kernel, probe))[0]
    attained = round_down(after / before, _DIGITS) if after > 0 else fmpq(0)
    return Decay(kind, (attained, checkpoints[0][1]), checkpoints) if bound < 1 else None
