"""Every claim about learning an environment from one trajectory under a policy.

Inputs: an environment, a query with a policy, and the witnesses of their product.
Shows: the radii hold for windows weighted by 1/P(a | q, o). Proof: "Under a policy".
"""

from dataclasses import replace
from functools import cache

from flint import fmpq

from ..arithmetic.budget import Budget
from ..arithmetic.rounding import round_up
from ..claims import AtLeast, ControlledClaims, Lower, Theorem6Claims, Upper, upper_claim
from ..derived import Derived
from ..inputs.environment import Coupling, parse_coupling, uniform_policy
from ..inputs.model import Model
from ..inputs.parsing import Node, Rejected
from ..inputs.query import Query, parse_query
from ..mixing.process import PROCESS_WITNESSES, Process, verify_process
from ..mixing.rates import Mixing
from ..radii.poisson import Poisson
from ..radii.rule import Inputs
from ..radii.table import witness_names
from ..radii.theorem6 import KAPPA_EPSILON, Theorem6, sure_radius, targets_of
from ..radii.windows import Labels
from .trajectory import derive_process


def weighted_product(coupling: Coupling) -> tuple[Model, Labels | None]:
    """The product, emitting each step's pair with its weight 1/P(a | q, o).

    q is the controller's state before the step. Without exploration there are no weights.
    """
    policy = coupling.policy
    if coupling.epsilon == 0:
        return coupling.product, None
    if len(policy.reachable) == 1:
        symbols = range(len(policy.model.alphabet))
        weights = [1 / policy.mass(policy.reachable[0], symbol) for symbol in symbols]
        return coupling.product, Labels(symbols, weights)
    labels: dict[tuple[int, fmpq], int] = {}

    # A weight may be long, so each is worked out and compared once.
    @cache
    def label(q: int, symbol: int) -> int:
        return labels.setdefault((symbol, 1 / policy.mass(q, symbol)), len(labels))

    model, _ = coupling.labelled(label)
    return model, Labels([symbol for symbol, _ in labels], [weight for _, weight in labels])


def uniform_coupling(coupling: Coupling) -> Coupling | None:
    """The uniformly driven environment, unless that is the given product."""
    environment = coupling.environment
    uniform = uniform_policy(environment.observations, environment.actions)
    return None if uniform == coupling.policy else Coupling(environment, uniform)


def weighted_poisson(
    chain: Model, labels: Labels, query: Query, witness: Node, budget: Budget
) -> Poisson:
    """The solution `witness` for the counts of `chain`, weighted as its `labels` say."""
    observed = labels.observed(chain, query.block.symbols)
    return Poisson(chain, query.block, witness, budget, observed=observed)


def derive_controlled(model: Node, query: Node, witnesses: Node, budget: Budget) -> Derived:
    """What `witnesses` show of the environment `model` under the policy in `query`."""
    coupling, question = _parse(model, query)
    fields = _witness_fields(witnesses)
    coupling.charge(budget)
    coupling.require_stochastic()
    product, labels = weighted_product(coupling)
    process = verify_process(product, fields, budget)
    uniform = _uniform_process(coupling, process, fields["uniform"], budget)
    uniform_mixing = uniform.mixing if uniform else None
    if labels is None and not all(fields[name].is_null for name in witness_names("controlled")):
        raise Rejected("query.policy: some action has probability zero, so no radius applies")
    poisson = _poisson(process, labels, question, fields["solution"], budget)
    inputs = Inputs("controlled", question, process.geometry, budget, None, poisson, labels)
    trivial_square = _trivial_square(question, coupling.epsilon)
    derived = derive_process(coupling.environment.model, process, inputs, fields, trivial_square)
    theorem6 = None
    if not fields["theorem6"].is_null:
        fields["theorem6"].fields()
        theorem6 = _theorem6_claims(coupling, process.mixing, uniform_mixing, question, budget)
    used = {
        "project.cones": uniform and uniform.signed,
        "project.mixing": uniform_mixing,
        "project.sparse": uniform and uniform.sparse,
        "spectral.theorem6.repaired": theorem6,
        "project.controlled.martingale": derived.bounds.keys() - {"variance"},
        "project.controlled.variance": "variance" in derived.bounds,
    }
    ids = {*derived.claims.assumes.names, *(name for name in used if used[name])}
    uniform_claims = uniform_mixing.claims() if uniform_mixing else None
    controlled = ControlledClaims(coupling.order, Lower(coupling.epsilon), uniform_claims, theorem6)
    claims = replace(derived.claims, controlled=controlled, assumes=AtLeast(tuple(sorted(ids))))
    return replace(derived, coupling=coupling, claims=claims, work=budget.spent)


def _witness_fields(witnesses: Node) -> dict[str, Node]:
    """The witnesses under the names that the table of radii has, and the Poisson `solution`.

    In the file, `poisson` itself asks for the martingale radius, with `psi` beside it. `variance`
    asks for the variance radius, and holds the solution if `poisson` is absent.
    """
    radii = set(witness_names("controlled")) - {"martingale"}
    own = ("uniform", "variance", "psi", "spectrum", "quantile", "theorem6")
    fields = witnesses.fields(optional=(*PROCESS_WITNESSES, *own, *radii))
    solution, variance, martingale = fields["poisson"], fields["variance"], Node(None)
    if solution.is_null:
        solution = variance
        if not fields["psi"].is_null:
            fields["psi"].fail("it needs the witness `poisson`")
    else:
        martingale = Node({"psi": fields["psi"].value}, witnesses.place)
        if not variance.is_null:
            variance.fields()
    return fields | {"solution": solution, "poisson": variance, "martingale": martingale}


def _parse(model: Node, query: Node) -> tuple[Coupling, Query]:
    policy, rest = query.split("policy")
    if policy.is_null:
        query.fail("the field 'policy' is missing")
    coupling = parse_coupling(model, policy)
    question = parse_query(rest, coupling.environment.model.alphabet)
    if question.strings:
        query.fail("an environment has no strings")
    return coupling, question


def _uniform_process(
    coupling: Coupling, process: Process, witness: Node, budget: Budget
) -> Process | None:
    uniform = uniform_coupling(coupling)
    if witness.is_null:
        return process if uniform is None else None
    if uniform is None:
        witness.fail("the policy is uniform already")
    return verify_process(uniform.product, witness.fields(optional=PROCESS_WITNESSES), budget)


def _poisson(
    process: Process, labels: Labels | None, query: Query, witness: Node, budget: Budget
) -> Poisson | None:
    if witness.is_null or labels is None:
        return None
    chain = process.geometry.probabilistic
    if chain is None:
        raise Rejected(f"{witness.place}: no equivalent probabilistic automaton is shown")
    return weighted_poisson(chain, labels, query, witness, budget)


def _trivial_square(query: Query, epsilon: fmpq) -> fmpq:
    """Of each pair of lengths (i, j), the block and its mean each sum to at most ε^−(i+j)."""
    prefixes, suffixes = (set(map(len, w)) for w in (query.block.prefixes, query.block.suffixes))
    square = round_up(1 / (epsilon or fmpq(1))) ** 2
    left, right = (sum((square**k for k in lengths), fmpq(0)) for lengths in (prefixes, suffixes))
    return 2 * left * right


def _theorem6_claims(
    coupling: Coupling, mixing: Mixing | None, uniform: Mixing | None, query: Query, budget: Budget
) -> Theorem6Claims:
    epsilon, block = coupling.epsilon, query.block
    if epsilon == 0 or mixing is None or uniform is None:
        raise Rejected("witnesses.theorem6: it needs exploration, and both mixing rates")
    kappa = KAPPA_EPSILON / epsilon
    targets = targets_of(coupling.environment, block, kappa, query.length, budget)
    sizes = block.window, block.entries, epsilon, kappa, query.length
    rates = (mixing.constant, mixing.theta), (uniform.constant, uniform.theta)
    theorem = Theorem6(*sizes, query.delta, *rates, targets.mass, targets.uniform_mass)
    return Theorem6Claims(
        kappa=str(kappa),
        printed=Upper(theorem.printed()),
        printed_status="refuted",
        repaired=upper_claim(theorem.repaired()),
        sure=Upper(sure_radius(*sizes)),
        signal=Upper(targets.signal),
    )
