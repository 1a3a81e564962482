"""Theorem 6, about Algorithm 3: as printed, which is false, and as repaired.

Inputs: an environment, ε, and the mixing constants under the policy and under uniform actions.
Shows: ‖Ĥ − H̃_t‖₂ ≤ `sure_radius` ≤ `repaired`, always. Proof: "Algorithm 3 and Theorem 6".
"""

from dataclasses import dataclass

from flint import arb, arb_mat, fmpq

from ..arithmetic import costs
from ..arithmetic.balls import row
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import log_inverse, root_up, upper
from ..inputs.basis import Block
from ..inputs.environment import PairAutomaton
from ..learning.singular_values import average_state
from .backward import Backward

# κε. Any value above 1 is allowed, and the nearer to 1, the more of the data Algorithm 3 uses.
KAPPA_EPSILON = fmpq(101, 100)


def sure_radius(window: int, entries: int, epsilon: fmpq, kappa: fmpq, length: int) -> fmpq:
    """‖Ĥ − H̃‖ on every trajectory: each entry of both is from 0 to 1/(tε^L(1 − 1/(κε)))."""
    return root_up(fmpq(entries)) / (length * epsilon**window * (1 - 1 / (kappa * epsilon)))


@dataclass(frozen=True)
class Theorem6:
    """Its inputs. `entries` is d, `mass` m̃ and `uniform_mass` m̄; each mixing is a (C, θ)."""

    window: int
    entries: int
    epsilon: fmpq
    kappa: fmpq
    length: int
    delta: fmpq
    mixing: tuple[fmpq, fmpq]
    uniform: tuple[fmpq, fmpq]
    mass: fmpq
    uniform_mass: fmpq

    def printed(self) -> fmpq:
        """The value of the printed formula, which is not a valid radius."""
        return self._expectation() + self._deviation()

    def repaired(self) -> fmpq | None:
        """With the factor that the last step drops. The third term then exceeds `sure_radius`."""
        if not 32 * self.length * arb(1 / self.delta).log() >= 1:
            return None
        return self._expectation() + self._deviation() / (1 - 1 / (self.kappa * self.epsilon))

    def _expectation(self) -> fmpq:
        least = self.epsilon**self.window
        constant, theta = self.uniform
        squares = self.mass / (least * (1 - 1 / (self.kappa * self.epsilon) ** 2))
        crossed = 2 * self.uniform_mass / least**2 * (self.window + constant / (1 - theta))
        return root_up(squares / self.length) + root_up(crossed / self.length)

    def _deviation(self) -> fmpq:
        constant, theta = self.mixing
        eta = constant / (theta * (1 - theta))
        spread = root_up(2 * self.entries * log_inverse(self.delta) / self.length)
        return eta / self.epsilon**self.window * spread


@dataclass(frozen=True)
class Targets:
    """Upper bounds on m̃, on m̄, and on ‖H̃_t‖_F, the size of what Algorithm 3 estimates."""

    mass: fmpq
    uniform_mass: fmpq
    signal: fmpq


def targets_of(
    environment: PairAutomaton, block: Block, kappa: fmpq, length: int, budget: Budget
) -> Targets:
    """The sizes of the mean `block` of `environment` at this `length` and `kappa`."""
    budget.spend(costs.theorem6(environment.model.states, block.entries, length), "Theorem 6")
    model, actions = environment.model, len(environment.actions)
    words, counts = list(block.multiplicity), list(block.multiplicity.values())
    vectors = Backward(model.transitions, model.final, words, budget).rows(words)
    kernel = model.dense(model.kernel)

    def averaged(divisor: fmpq) -> list[arb]:
        """The mean of α(A/divisor)^s A_wβ over s < t, for each word."""
        state = average_state(row(model.initial), arb_mat(kernel / divisor), length)
        weights: list[arb] = (vectors * state.transpose()).entries()
        return weights

    def total(per_word: list[arb]) -> fmpq:
        return upper(sum((k * value for k, value in zip(counts, per_word, strict=True)), arb(0)))

    damped = averaged(kappa)
    uniform = [f / actions ** len(w) for f, w in zip(averaged(fmpq(actions)), words, strict=True)]
    return Targets(total(damped), total(uniform), root_up(total([f * f for f in damped])))
