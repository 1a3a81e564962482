"""A deterministic controller that numbers its observations and actions, as pomdp-solve's do."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from verified_spectral.automata.step_model import checked_pairs
from verified_spectral.checker.inputs.environment import PairAutomaton
from verified_spectral.checker.inputs.model import Entries, Model, dot
from verified_spectral.common.errors import InputError


@dataclass(frozen=True)
class PolicyGraph:
    """Each node takes its action, and then follows the edge of the observation."""

    actions: tuple[int, ...]
    # None where the node's own action cannot give the observation.
    successors: tuple[tuple[int | None, ...], ...]
    # Each node's value in each state of the environment, if known.
    values: tuple[tuple[fmpq, ...], ...] | None

    def start(self, belief: Sequence[fmpq] | None) -> tuple[int, list[str]]:
        """The best node for the belief, and a notice if something had to be assumed."""
        if len(self.actions) == 1:
            return 0, []
        if self.values is None:
            return 0, ["The policy graph has no .alpha file beside it, so it starts in node 0."]
        states = len(self.values[0])
        known = belief is not None and len(belief) == states
        weights = belief if belief is not None and known else [fmpq(1)] * states
        worth = [dot(weights, row) for row in self.values]
        node = worth.index(max(worth))
        assumed = (
            f"No start belief over the .alpha file's {states} states is known, so the policy "
            f"graph starts in node {node}, the best for a uniform one."
        )
        return node, [] if known else [assumed]

    def conditional(
        self, observations: tuple[str, ...], actions: tuple[str, ...], start: int
    ) -> PairAutomaton:
        """The policy under these names. An edge that the graph lacks leads to the start node."""
        if len(observations) != len(self.successors[0]):
            raise InputError(
                f"its nodes have edges for {len(self.successors[0])} observations, "
                f"but there are {len(observations)}"
            )
        if max(self.actions) >= len(actions):
            raise InputError(
                f"it takes action {max(self.actions)}, but the actions are 0 to {len(actions) - 1}"
            )
        nodes = len(self.actions)
        alphabet = checked_pairs(observations, actions, nodes)
        transitions: tuple[Entries, ...] = tuple({} for _ in alphabet)
        for node, (action, edges) in enumerate(zip(self.actions, self.successors, strict=True)):
            for observation, target in enumerate(edges):
                entries = transitions[observation * len(actions) + action]
                entries[node, start if target is None else target] = fmpq(1)
        initial = tuple(fmpq(int(node == start)) for node in range(nodes))
        model = Model(alphabet, initial, (fmpq(1),) * nodes, transitions)
        return PairAutomaton(observations, actions, model)
