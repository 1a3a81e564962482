"""An environment, a finite-state policy, and the process that they generate together."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from flint import fmpq, fmpz

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..arithmetic.graph import distances
from .limits import MAX_CONTROLLED_STATES, MAX_SYMBOLS
from .model import Entries, Model, apply, dot, parse_entries, parse_names
from .parsing import Malformed, Node, Rejected

MAX_PRODUCT_ENTRIES = 4_000_000

Label = TypeVar("Label", bound=Hashable)
Pair = tuple[int, int]
# For one state, the (target, weight) of each symbol that leaves it.
Outgoing = dict[int, list[tuple[int, fmpq]]]


@dataclass(frozen=True)
class PairAutomaton:
    """An environment or a policy. The pair (o, a) is the symbol o·|actions| + a."""

    observations: tuple[str, ...]
    actions: tuple[str, ...]
    model: Model

    @cached_property
    def reachable(self) -> list[int]:
        starts = [state for state, weight in enumerate(self.model.initial) if weight]
        return sorted(distances(self.model.successors, starts))

    @cached_property
    def moves(self) -> list[Outgoing]:
        moves: list[Outgoing] = [{} for _ in self.model.initial]
        for symbol, entries in enumerate(self.model.transitions):
            for (source, target), weight in entries.items():
                moves[source].setdefault(symbol, []).append((target, weight))
        return moves

    def mass(self, state: int, symbol: int) -> fmpq:
        """(A_σβ)(state): P(o | state, a) in an environment, and P(a | state, o) in a policy."""
        steps = self.moves[state].get(symbol, ())
        return sum((weight * self.model.final[target] for target, weight in steps), fmpq(0))

    def masses(self, state: int) -> list[list[fmpq]]:
        """`mass` by observation, then by action."""
        width, flat = len(self.actions), [fmpq(0)] * len(self.model.alphabet)
        for symbol in self.moves[state]:
            flat[symbol] = self.mass(state, symbol)
        return [flat[first : first + width] for first in range(0, len(flat), width)]

    def ignores_action(self, state: int) -> bool:
        return all(mass == row[0] for row in self.masses(state) for mass in row)

    def ignores_observation(self, state: int) -> bool:
        first, *others = self.masses(state)
        return all(row == first for row in others)


def pair_names(observations: Sequence[str], actions: Sequence[str]) -> tuple[str, ...]:
    """The name of each pair of one of the `observations` and one of the `actions`."""
    return tuple(f"{observation}/{action}" for observation in observations for action in actions)


def require_environment(environment: PairAutomaton) -> None:
    """αβ = 1 and Σ_o A_{o,a}β = β. That no word has a negative weight needs a cone."""
    model = environment.model
    if dot(model.initial, model.final) != 1:
        raise Rejected("the empty word's weight is not 1")
    for state in environment.reachable:
        by_action = zip(*environment.masses(state), strict=True)
        for action, masses in zip(environment.actions, by_action, strict=True):
            if sum(masses) != model.final[state]:
                raise Rejected(
                    f"the weights leaving state {state} under the action {action!r:.40} "
                    "do not sum to 1"
                )


def require_policy(policy: PairAutomaton) -> None:
    """Raises unless `policy` has a distribution of actions for each state and observation."""
    if not policy.model.has_probabilistic_form or sum(policy.model.initial) != 1:
        raise Rejected("a policy needs an initial distribution and no negative weight")
    for state in policy.reachable:
        for observation, masses in zip(policy.observations, policy.masses(state), strict=True):
            if sum(masses) != 1:
                raise Rejected(
                    f"the policy's weights leaving state {state} on the observation "
                    f"{observation!r:.40} do not sum to 1"
                )


def exploration(policy: PairAutomaton) -> fmpq:
    """ε, the least P(a | q, o). It holds for each step, and so after every history."""
    return min(mass for state in policy.reachable for row in policy.masses(state) for mass in row)


def uniform_policy(observations: tuple[str, ...], actions: tuple[str, ...]) -> PairAutomaton:
    """The policy that takes all `actions` equally often, whatever the `observations`."""
    alphabet = pair_names(observations, actions)
    transitions = tuple({(0, 0): fmpq(1, len(actions))} for _ in alphabet)
    return PairAutomaton(
        observations, actions, Model(alphabet, (fmpq(1),), (fmpq(1),), transitions)
    )


@dataclass(frozen=True)
class Coupling:
    """B_σ = A_σ ⊗ Π_σ, on the pairs of states that the start reaches."""

    environment: PairAutomaton
    policy: PairAutomaton

    @cached_property
    def pairs(self) -> list[Pair]:
        """The (environment's state, policy's state) that each state of the product stands for."""
        hidden, memory = (
            [state for state, weight in enumerate(part.model.initial) if weight]
            for part in (self.environment, self.policy)
        )
        _require_size(len(hidden) * len(memory), 0)
        queue = [(x, q) for x in hidden for q in memory]
        seen, entries = set(queue), 0
        for x, q in queue:
            for symbol, steps in self.environment.moves[x].items():
                choices = self.policy.moves[q].get(symbol, ())
                entries += max(1, len(steps) * len(choices))
                _require_size(len(seen), entries)
                fresh = {(y, r) for y, _ in steps for r, _ in choices} - seen
                seen |= fresh
                queue.extend(fresh)
        return sorted(seen)

    @cached_property
    def epsilon(self) -> fmpq:
        return exploration(self.policy)

    @cached_property
    def order(self) -> str:
        """Which of a step's observation and action may depend on the other."""
        observed = all(self.environment.ignores_action(x) for x in {x for x, _ in self.pairs})
        acted = all(self.policy.ignores_observation(q) for q in {q for _, q in self.pairs})
        if observed:
            return "either" if acted else "observation-first"
        return "action-first" if acted else "mixed"

    @cached_property
    def product(self) -> Model:
        by_symbol = self._entries(lambda _, symbol: symbol)
        alphabet = self.environment.model.alphabet
        return self._model(alphabet, [by_symbol.get(s, {}) for s in range(len(alphabet))])

    def labelled(self, label: Callable[[int, int], Label]) -> tuple[Model, list[Label]]:
        """The product that emits label(policy's state, symbol), and its labels in order."""
        by_label = self._entries(label)
        names = tuple(map(str, range(len(by_label))))
        return self._model(names, list(by_label.values())), list(by_label)

    def charge(self, budget: Budget) -> None:
        """Two small models with long numbers can have an enormous product."""
        parts = self.environment.model, self.policy.model
        sizes = zip(*(map(len, part.transitions) for part in parts), strict=True)
        count = min(MAX_PRODUCT_ENTRIES, sum(max(*size, size[0] * size[1]) for size in sizes))
        count += min(MAX_CONTROLLED_STATES, parts[0].states * parts[1].states)
        bits = max(term.height_bits() for part in parts for _, term in _terms(part))
        rows, limbs = sum(len(part.alphabet) * part.states for part in parts), 0
        budget.require(costs.coupling(count, rows, bits, limbs), "the product")
        # A row's common denominator can be far longer than its weights, so check it as it grows.
        for part in parts:
            common = [fmpz(1)] * (part.states + 1)
            for row, term in _terms(part):
                common[row] = common[row].lcm(term.q)
                if common[row].bit_length() // 64 > limbs:
                    limbs = int(common[row].bit_length()) // 64
                    budget.require(costs.coupling(count, rows, bits, limbs), "the product")
        budget.spend(costs.coupling(count, rows, bits, limbs), "the product")

    def require_stochastic(self) -> None:
        """Bβ = β. Either causal order gives it; without one, the product may gain or lose mass."""
        require_environment(self.environment)
        require_policy(self.policy)
        product = self.product
        totals = apply(product.kernel, product.final)
        for (x, q), total, final in zip(self.pairs, totals, product.final, strict=True):
            if total != final:
                raise Rejected(
                    f"the product of the environment and the policy is not stochastic: in the "
                    f"environment's state {x} the observation depends on the action, and in the "
                    f"policy's state {q} the action depends on the same step's observation, so "
                    f"neither can come first; the step's weights sum to {total!s:.40}, "
                    f"not {final!s:.40}"
                )

    def _entries(self, label: Callable[[int, int], Label]) -> dict[Label, Entries]:
        index = {pair: state for state, pair in enumerate(self.pairs)}
        by_label: dict[Label, Entries] = {}
        for (x, q), source in index.items():
            for symbol, steps in self.environment.moves[x].items():
                if choices := self.policy.moves[q].get(symbol):
                    entries = by_label.setdefault(label(q, symbol), {})
                    for y, weight in steps:
                        for r, chance in choices:
                            key = source, index[y, r]
                            entries[key] = entries.get(key, 0) + weight * chance
        return by_label

    def _model(self, alphabet: tuple[str, ...], transitions: Sequence[Entries]) -> Model:
        environment, policy = self.environment.model, self.policy.model
        return Model(
            alphabet,
            tuple(environment.initial[x] * policy.initial[q] for x, q in self.pairs),
            tuple(environment.final[x] for x, _ in self.pairs),
            tuple(transitions),
        )


def _terms(model: Model) -> Iterator[tuple[int, fmpq]]:
    """Each weight with its row; α and β together count as the row −1."""
    yield from ((-1, weight) for weight in (*model.initial, *model.final))
    for entries in model.transitions:
        yield from ((source, weight) for (source, _), weight in entries.items())


def _require_size(states: int, entries: int) -> None:
    if states > MAX_CONTROLLED_STATES or entries > MAX_PRODUCT_ENTRIES:
        raise Malformed(
            f"the product of the environment and the policy has more than "
            f"{MAX_CONTROLLED_STATES:,} states or {MAX_PRODUCT_ENTRIES:,} transitions"
        )


def parse_conditional(node: Node, kind: str) -> PairAutomaton:
    """Reads an environment or a policy, as `kind` says, from `node`."""
    fields = node.fields(
        "kind", "observations", "actions", "initial", "transitions", optional=("final", "version")
    )
    if fields["kind"].text() != kind:
        fields["kind"].fail(f"expected {kind!r}")
    if not fields["version"].is_null:
        fields["version"].integer(1, 1)
    observations, actions = parse_names(fields["observations"]), parse_names(fields["actions"])
    initial = fields["initial"].vector()
    states, symbols = len(initial), len(observations) * len(actions)
    if not 1 <= states <= MAX_CONTROLLED_STATES:
        fields["initial"].fail(f"expected 1 to {MAX_CONTROLLED_STATES:,} states")
    if symbols > MAX_SYMBOLS or symbols * states > MAX_PRODUCT_ENTRIES:
        node.fail("it has too many pairs of observation and action")
    alphabet = pair_names(observations, actions)
    if len(set(alphabet)) < symbols:
        node.fail("two pairs of observation and action have one name")
    final = [fmpq(1)] * states if fields["final"].is_null else fields["final"].vector(states)
    by_observation = fields["transitions"].fields(*observations)
    tables = [by_observation[observation].fields(*actions) for observation in observations]
    transitions = tuple(parse_entries(table[a], states) for table in tables for a in actions)
    return PairAutomaton(
        observations, actions, Model(alphabet, tuple(initial), tuple(final), transitions)
    )


def parse_coupling(environment: Node, policy: Node) -> Coupling:
    """Reads an `environment` and a `policy` over the same pairs."""
    first = parse_conditional(environment, "environment")
    second = parse_conditional(policy, "policy")
    if (first.observations, first.actions) != (second.observations, second.actions):
        policy.fail("its observations and actions are not the environment's, in the same order")
    return Coupling(first, second)
