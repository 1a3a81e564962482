"""The law of the lists: Theorems 1 to 5, and the algorithms that the library uses for them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import sympy
from flint import fmpq

from proofs_check import Claim, Enumeration, Identity, Mutant, Substitute, Vary, Weaken, observed
from proofs_check.evidence.cases import Observation
from proofs_check.statements.invite import chains, oracles
from proofs_check.statements.invite.chains import small_chains
from proofs_check.statements.invite.theta import Theta
from verified_spectral.checker.arithmetic.graph import distances
from verified_spectral.checker.inputs.model import Word
from verified_spectral.core.weighted import model_of
from verified_spectral.invite import exact


def _decomposes(chain: Theta, returns: Any = all) -> Observation:
    graph = [[j for j in chain.states if row[j]] for row in chain.matrix]
    reach = [distances(graph, [state]).keys() for state in chain.states]
    recurrent = [i for i in chain.states if returns(i in reach[j] for j in reach[i])]
    classes = sorted({tuple(sorted(reach[i])) for i in recurrent})
    found = chain.decomposition
    parts = sorted(state for part in (found.transient, *classes) for state in part)
    return observed(
        list(found.closed_classes) == classes and parts == list(chain.states), classes=classes
    )


THEOREM_1 = Claim(
    id="invite.theorem1",
    source="Theorem 1",
    reading="The states split into the transient ones and disjoint closed irreducible classes; "
    "`Chain.decomposition` finds them.",
    evidence=Enumeration(cases=small_chains, holds=_decomposes),
    mutants=[Vary("a state is recurrent if some path returns to it", returns=any)],
)


def _ends_in_one_class(chain: Theta, allow_transient: bool = True) -> Observation:
    parts = chain.decomposition
    for items in oracles.walk_law(chain):
        passing = sum(state in parts.transient for state in items) * allow_transient
        if tuple(sorted(items[passing:])) not in parts.closed_classes:
            return observed(False, items=items)
    return observed(True)


THEOREM_2 = Claim(
    id="invite.theorem2",
    source="Theorem 2",
    reading="With probability 1, a list is some transient states and then all of one closed class.",
    evidence=Enumeration(cases=small_chains, holds=_ends_in_one_class),
    mutants=[Vary("no transient state is listed", allow_transient=False)],
    note="It holds almost surely, not for every path. Step (iv) of the proof follows from (ii), "
    "where the text has (iii).",
)


def _formula_is_the_walk(chain: Theta, row: int = -1) -> Observation:
    prefixes = model_of(oracles.walk_automata(chain)[0])
    law = oracles.walk_law(chain)
    for items in chain.orderings():
        walk = [prefixes.weight(items), law.get(items, fmpq(0))]
        formula = [
            oracles.printed_probability(chain, items, complete=complete, row=row)
            for complete in (False, True)
        ]
        if walk != formula:
            return observed(False, items=items, walk=walk, formula=formula)
    return observed(True)


THEOREM_3 = Claim(
    id="invite.theorem3",
    source="Theorem 3, equations (1), (3) and (5)",
    reading="With each step given by the last row of (I − Q)⁻¹R, or 0 without the inverse, a "
    "prefix and a complete list have the weights that the walk gives them as a weighted automaton "
    "on (visited set, current state).",
    evidence=Enumeration(cases=small_chains, holds=_formula_is_the_walk),
    mutants=[Vary("the walk resumes from the first item", row=0)],
)


def _sums_to_one(chain: Theta, complete: bool = True) -> Observation:
    probability = exact.list_probability if complete else exact.prefix_probability
    total = sum(probability(chain.initial, chain.matrix, items) for items in chain.orderings())
    return observed(total == 1, total=total)


NORMALISATION = Claim(
    id="invite.normalisation",
    source="Equation (1)",
    reading="The probabilities of the complete lists sum to exactly 1, in reducible chains too.",
    evidence=Enumeration(cases=small_chains, holds=_sums_to_one),
    mutants=[Vary("lists that can be extended count too", complete=False)],
)


def _elimination_agrees(chain: Theta, order: int = 1) -> Observation:
    for items in chain.orderings():
        for complete, fast in ((False, exact.prefix_probability), (True, exact.list_probability)):
            found = fast(chain.initial, chain.matrix, (items[0], *items[1:][::order]))
            if found != (printed := oracles.printed_probability(chain, items, complete=complete)):
                return observed(False, items=items, elimination=found, formula=printed)
    return observed(True)


ELIMINATION = Claim(
    id="invite.elimination",
    source="This project, for formula (3)",
    reading="One elimination of the states in list order gives every step of formula (3).",
    evidence=Enumeration(cases=small_chains, holds=_elimination_agrees),
    mutants=[Vary("the later states are eliminated in reverse", order=-1)],
)


def _dropping_is_censoring(chain: Theta, reroute: bool = True) -> Observation | None:
    last = chain.states[-1]
    if (stay := chain.matrix[last][last]) == 1:
        return None
    onward = [weight / (1 - stay) * int(reroute) for weight in chain.matrix[last][:last]]
    initial, *matrix = (
        [row[j] + row[last] * onward[j] for j in range(last)]
        for row in (chain.initial, *chain.matrix[:last])
    )
    shortened: dict[Word, fmpq] = defaultdict(fmpq)
    for items, probability in chain.law.items():
        shortened[tuple(state for state in items if state != last)] += probability
    censored = dict(exact.complete_lists(initial, matrix))
    return observed(censored == shortened, censored=censored, shortened=shortened)


DROPPING = Claim(
    id="invite.dropping",
    source="This project, for rare and unknown words",
    reading="Deleting a state d that is not absorbing from every list leaves the lists of the "
    "chain P_ij + P_id P_dj/(1 − P_dd) on the other states.",
    evidence=Enumeration(cases=small_chains, holds=_dropping_is_censoring),
    mutants=[Vary("paths through d are lost", reroute=False)],
)

k, m = sympy.symbols("k m")
Q, N, D = (sympy.MatrixSymbol(name, k, k) for name in "QND")
R, I = sympy.MatrixSymbol("R", k, m), sympy.Identity(k)  # noqa: E741
_INVERSE = (Q * N, N - I)

THEOREM_4_BLOCKS = Claim(
    id="invite.theorem4.blocks",
    source="Proof of Theorem 4",
    reading="With D = diag(q), Q′ = D + (I − D)Q and N = (I − Q)⁻¹, the matrix NR solves "
    "(I − Q′)X = (I − D)R, which is R′.",
    evidence=Identity(
        left=(I - D - (I - D) * Q) * N * R,
        right=(I - D) * R,
        rules=[_INVERSE],
        instance={Q: sympy.Matrix([[0, 1], [0, 0]]), N: sympy.Matrix([[1, 1], [0, 1]])},
    ),
    mutants=[Weaken(_INVERSE), Substitute(D, D * D)],
)


def _lazy_cases(most: fmpq) -> Iterator[dict[str, Any]]:
    for chain in (*chains.loopless(2), *chains.with_loops(2), *chains.loopless(3)):
        for laziness in product((most, fmpq(1, 3), fmpq(0)), repeat=len(chain.states)):
            yield {"chain": chain, "q": laziness}


def _laziness_is_invisible(chain: Theta, q: tuple[fmpq, ...]) -> Observation:
    rows = [
        [q[i] * int(i == j) + (1 - q[i]) * weight for j, weight in enumerate(row)]
        for i, row in enumerate(chain.matrix)
    ]
    lazy = Theta.of(chain.initial, rows)
    return observed(lazy.law == chain.law, law=chain.law, lazy_law=lazy.law)


THEOREM_4 = Claim(
    id="invite.theorem4",
    source="Theorem 4",
    reading="For q in [0, 1)ⁿ, diag(q) + (I − diag(q))P gives the lists the same law as P.",
    evidence=Enumeration(cases=partial(_lazy_cases, fmpq(9, 10)), holds=_laziness_is_invisible),
    steps=[THEOREM_4_BLOCKS],
    mutants=[Mutant("q may reach 1", cases=partial(_lazy_cases, fmpq(1)))],
)


def _is_recovered(chain: Theta, backwards: bool = False) -> Observation | None:
    if not all(chain.initial):
        return None
    law = {items[::-1] if backwards else items: p for items, p in oracles.walk_law(chain).items()}
    if len({items[0] for items in law}) < len(chain.states):
        return observed(False, law=law)
    recovered = Theta.of(*exact.recover(law, len(chain.states)))
    expected = Theta.of(chain.initial, exact.without_self_loops(chain.matrix))
    return observed(recovered == expected, recovered=recovered)


THEOREM_5_RECOVERY = Claim(
    id="invite.theorem5.recovery",
    source="Proof of Theorem 5, made constructive",
    reading="If π > 0, then π_i is the mass of the lists that start with i, and π_i P_ij that of "
    "the lists that start with (i, j), once self-loops are removed. `Chain.from_law` does this.",
    evidence=Enumeration(cases=small_chains, holds=_is_recovered),
    mutants=[Vary("the last two items are used", backwards=True)],
)


def _laws_differ(truth: Theta, rival: Theta) -> Observation:
    return observed(truth == rival or truth.law != rival.law, law=truth.law)


def _identifiable_pairs() -> Iterator[dict[str, Theta]]:
    return (pair for pair in chains.pairs() if all(pair["truth"].initial))


THEOREM_5 = Claim(
    id="invite.theorem5",
    source="Theorem 5",
    reading="Chains with π > 0 and a zero diagonal that differ give the lists different laws.",
    evidence=Enumeration(cases=_identifiable_pairs, holds=_laws_differ),
    steps=[THEOREM_5_RECOVERY],
    mutants=[
        Mutant("self-loops are allowed", cases=lambda: chains.pairs_among(chains.with_loops(2))),
        Mutant("π may have zeros", cases=lambda: chains.pairs_among(chains.with_fixed_start())),
    ],
)

CLAIMS = (
    THEOREM_1,
    THEOREM_2,
    THEOREM_3,
    NORMALISATION,
    ELIMINATION,
    DROPPING,
    THEOREM_4,
    THEOREM_5,
)
