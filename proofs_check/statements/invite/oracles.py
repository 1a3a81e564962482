"""Two ways to the probability of a list that share nothing with the library's elimination."""

from functools import cache
from itertools import combinations

from flint import fmpq, fmpq_mat

from proofs_check.statements.invite.theta import Theta
from verified_spectral.automata import Automaton
from verified_spectral.checker.arithmetic.graph import distances
from verified_spectral.checker.inputs.model import Word
from verified_spectral.core.weighted import model_of


def escape_matrix(chain: Theta, visited: Word) -> fmpq_mat:
    """I − Q, where Q is the block of P on the visited states."""
    return fmpq_mat([[int(i == j) - chain.matrix[i][j] for j in visited] for i in visited])


def step_probability(chain: Theta, visited: Word, following: int, *, row: int = -1) -> fmpq:
    """Formula (3): the last row of (I − Q)⁻¹R, or 0 without the inverse."""
    escape = escape_matrix(chain, visited)
    if escape.det() == 0:
        return fmpq(0)
    absorbed = escape.solve(fmpq_mat([[chain.matrix[i][following]] for i in visited]))
    return absorbed.entries()[row]


def printed_probability(chain: Theta, items: Word, *, complete: bool, row: int = -1) -> fmpq:
    """Equation (1) if `complete`, and otherwise equation (5)."""
    others = (state for state in chain.states if state not in items)
    if complete and any(step_probability(chain, items, state, row=row) for state in others):
        return fmpq(0)
    probability = chain.initial[items[0]]
    for k in range(1, len(items)):
        probability *= step_probability(chain, items[:k], items[k], row=row)
    return probability


@cache
def walk_automata(chain: Theta) -> tuple[Automaton, Automaton]:
    """The walk on (visited set, current state), as automata for prefixes and for complete lists.

    A step to a visited state is silent. With E the silent steps between nodes that can still
    emit, and M_σ the steps that emit σ, A_σ = Σ_k E^k M_σ. A list ends with the remaining mass.
    """
    nodes = [(frozenset[int](), -1)] + [
        (frozenset(visited), current)
        for size in chain.states
        for visited in combinations(chain.states, size + 1)
        for current in visited
    ]
    size, number = len(nodes), {node: index for index, node in enumerate(nodes)}
    emitting = [fmpq_mat(size, size) for _ in chain.states]
    silent_into: list[dict[int, fmpq]] = [{} for _ in nodes]
    emitters = set()
    for source, (visited, current) in enumerate(nodes):
        for state, weight in enumerate(chain.matrix[current] if visited else chain.initial):
            target = number[visited | {state}, state]
            if weight and state in visited:
                silent_into[target][source] = weight
            elif weight:
                emitting[state][source, target] = weight
                emitters.add(source)
    escape = fmpq_mat([[int(i == j) for j in range(size)] for i in range(size)])
    for target in distances(silent_into, emitters):
        for source, weight in silent_into[target].items():
            escape[source, target] -= weight
    closure = escape.inv()
    matrices = [(closure * step).tolist() for step in emitting]
    ending = [1 - sum(sum(matrix[node]) for matrix in matrices) for node in range(size)]
    sparse = [[{j: w for j, w in enumerate(row) if w} for row in matrix] for matrix in matrices]
    prefixes, lists = (
        Automaton(
            alphabet=chain.states,
            initial=[int(node == 0) for node in range(size)],
            transitions=dict(enumerate(sparse)),
            final=final,
        )
        for final in (None, ending)
    )
    return prefixes, lists


@cache
def walk_law(chain: Theta) -> dict[Word, fmpq]:
    """The law of the complete lists, from the walk's definition alone."""
    model = model_of(walk_automata(chain)[1])
    return {items: weight for items in chain.orderings() if (weight := model.weight(items))}
