"""Every claim about learning an environment from one trajectory under a policy."""

from functools import cache, partial

from flint import fmpq

from ..arithmetic.budget import Budget, multiplication_cost
from ..arithmetic.rounding import round_up
from ..claims import AtLeast, Claims, Lower, Upper, upper_claim
from ..inputs.environment import Coupling, parse_coupling, uniform_policy
from ..inputs.model import Model
from ..inputs.parsing import Node, Rejected
from ..inputs.query import Query, parse_query
from ..learning.singular_values import spectrum_of
from ..mixing.process import PROCESS_WITNESSES, Process, verify_process
from ..mixing.rates import Mixing
from ..radii.formulas import Radius
from ..radii.martingale import Steps, martingale_of, steps_of
from ..radii.poisson import Poisson
from ..radii.table import TRAJECTORY_RADII, radius_claims
from ..radii.theorem6 import KAPPA_EPSILON, Theorem6, sure_radius, targets_of
from ..radii.windows import Labels, WindowChain
from .trajectory import learning_claims

CONTROLLED_WITNESSES = (*PROCESS_WITNESSES, "uniform", "poisson", "psi", "spectrum", "theorem6")

_SHORT_WEIGHT_BITS = 1_024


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
    observed = labels.observed(chain, query.block.symbols)
    return Poisson(chain, query.block, witness, budget, observed=observed)


def weighted_steps(poisson: Poisson, labels: Labels, budget: Budget) -> Steps:
    """`steps_of`, charged also for multiplying long weights along every window."""
    window = poisson.block.window
    bits = window * max(weight.height_bits() for weight in labels.weights)
    if bits > _SHORT_WEIGHT_BITS:
        width = 20 * window * multiplication_cost(bits) + len(poisson.words) * bits // 8
        WindowChain(poisson.model, window, width, budget)
    return steps_of(poisson, labels, budget)


def controlled_claims(model: Node, query: Node, witnesses: Node, budget: Budget) -> Claims:
    coupling, question = _parse(model, query)
    fields = witnesses.fields(optional=CONTROLLED_WITNESSES)
    coupling.charge(budget)
    coupling.require_stochastic()
    product, labels = weighted_product(coupling)
    process = verify_process(product, fields, budget)
    uniform = _uniform_process(coupling, process, fields["uniform"], budget)
    uniform_mixing = uniform.mixing if uniform else None
    radius, learning = _window_claims(coupling, process, labels, question, fields, budget)
    theorem6 = None
    if not fields["theorem6"].is_null:
        fields["theorem6"].fields()
        theorem6 = _theorem6_claims(coupling, process.mixing, uniform_mixing, question, budget)
    radii = dict.fromkeys(TRAJECTORY_RADII) | {"martingale": radius}
    ids = {
        "project.cones": process.signed or (uniform and uniform.signed),
        "project.mixing": process.mixing or uniform_mixing,
        "spectral.lemma4" if process.signed else "spectral.lemma2": process.mixing,
        "spectral.theorem6.repaired": theorem6,
        **dict.fromkeys(("project.controlled.martingale", "project.martingale"), radius),
        **dict.fromkeys(("cited.pinelis", "cited.freedman"), radius),
        **dict.fromkeys(("project.rank", "cited.weyl"), learning["rank"]),
        "project.prediction": learning["prediction_radius"],
    }
    return {
        "states": process.geometry.model.states,
        "period": process.period,
        "mixing": process.mixing and process.mixing.claims(),
        **radius_claims(radii, question, _trivial_square(question, coupling.epsilon)),
        "entry_radius": None,
        "any_start_radius": upper_claim(radius and radius(question.length)),
        **learning,
        "controlled": {
            "order": coupling.order,
            "epsilon": Lower(coupling.epsilon),
            "uniform_mixing": uniform_mixing and uniform_mixing.claims(),
            "theorem6": theorem6,
        },
        "assumes": AtLeast(tuple(sorted(name for name, used in ids.items() if used))),
    }


def _parse(model: Node, query: Node) -> tuple[Coupling, Query]:
    members = query.members()
    if "policy" not in members:
        query.fail("the field 'policy' is missing")
    coupling = parse_coupling(model, members.pop("policy"))
    rest = Node({name: member.value for name, member in members.items()}, query.place)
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


def _window_claims(
    coupling: Coupling,
    process: Process,
    labels: Labels | None,
    query: Query,
    fields: dict[str, Node],
    budget: Budget,
) -> tuple[Radius | None, Claims]:
    """The radius of the estimator with logged states, and what it says of learning."""
    learning: Claims = dict.fromkeys(("rank", "sigma_n", "rank_length", "prediction_radius"))
    if fields["poisson"].is_null:
        for name in ("psi", "spectrum"):
            if not fields[name].is_null:
                fields[name].fail("it needs the witness `poisson`")
        return None, learning
    chain = process.geometry.probabilistic
    if labels is None:
        raise Rejected("query.policy: some action has probability zero, so no radius applies")
    if chain is None:
        raise Rejected(f"{fields['poisson'].place}: no equivalent probabilistic automaton is shown")
    poisson = weighted_poisson(chain, labels, query, fields["poisson"], budget)
    martingale = martingale_of(weighted_steps(poisson, labels, budget), fields["psi"])
    radius = partial(martingale.radius, delta=query.delta)
    if not fields["spectrum"].is_null:
        ranked = coupling.environment.model
        if spectrum := spectrum_of(poisson, query.length, fields["spectrum"], budget, ranked):
            learning = learning_claims(spectrum, poisson, radius, query.length)
    return radius, learning


def _trivial_square(query: Query, epsilon: fmpq) -> fmpq:
    """Of each pair of lengths (i, j), the block and its mean each sum to at most ε^−(i+j)."""
    prefixes, suffixes = (set(map(len, w)) for w in (query.block.prefixes, query.block.suffixes))
    square = round_up(1 / (epsilon or fmpq(1))) ** 2
    left, right = (sum((square**k for k in lengths), fmpq(0)) for lengths in (prefixes, suffixes))
    return 2 * left * right


def _theorem6_claims(
    coupling: Coupling, mixing: Mixing | None, uniform: Mixing | None, query: Query, budget: Budget
) -> Claims:
    epsilon, block = coupling.epsilon, query.block
    if epsilon == 0 or mixing is None or uniform is None:
        raise Rejected("witnesses.theorem6: it needs exploration, and both mixing rates")
    kappa = KAPPA_EPSILON / epsilon
    targets = targets_of(coupling.environment, block, kappa, query.length, budget)
    sizes = block.window, block.entries, epsilon, kappa, query.length
    rates = (mixing.constant, mixing.theta), (uniform.constant, uniform.theta)
    theorem = Theorem6(*sizes, query.delta, *rates, targets.mass, targets.uniform_mass)
    return {
        "kappa": str(kappa),
        "printed": Upper(theorem.printed()),
        "printed_status": "refuted",
        "repaired": upper_claim(theorem.repaired()),
        "sure": Upper(sure_radius(*sizes)),
        "signal": Upper(targets.signal),
    }
