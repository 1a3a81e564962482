"""All the witnesses for learning an environment from one trajectory under a policy."""

from dataclasses import replace
from functools import partial

from verified_spectral.automata.automaton import automaton_of
from verified_spectral.automata.coupling import couple
from verified_spectral.automata.environment import Environment
from verified_spectral.automata.policy import Policy
from verified_spectral.automata.step_model import conditional_document
from verified_spectral.checker import Coupling, Model, Node, Query, TooMuchWork, precision
from verified_spectral.checker.radii.rule import Inputs
from verified_spectral.checker.radii.theorem6 import KAPPA_EPSILON, targets_of
from verified_spectral.checker.radii.variance import variance_of
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.checker.scenarios.controlled import (
    uniform_coupling,
    weighted_poisson,
    weighted_product,
)
from verified_spectral.core.basis import block_of
from verified_spectral.core.weighted import Origin, model_of, origin_of
from verified_spectral.witnesses.document import Certified, certified, query_document
from verified_spectral.witnesses.learning.singular_vectors import spectrum_witness
from verified_spectral.witnesses.mixing.process import FoundProcess, process_witnesses
from verified_spectral.witnesses.radii.martingale import martingale_witness
from verified_spectral.witnesses.radii.poisson import poisson_witness
from verified_spectral.witnesses.radii.quantile import quantile_witness
from verified_spectral.witnesses.radii.table import radius_witnesses
from verified_spectral.witnesses.search import NoAnswer, Refutation, Search, Witness
from verified_spectral.witnesses.shortening import first_affordable


def certify_controlled(
    environment: Environment, policy: Policy | None, query: Query, search: Search, *, shorten: bool
) -> Certified:
    """The certificate of `environment` under `policy`, or under uniform actions for None.

    With `shorten`, the basis of `query` gives way to a shorter one if only that gets a radius.
    """
    coupled = couple(environment, policy)
    coupling = coupled.coupling
    search.notices += [notice for notice in coupled.origin.notices if notice not in search.notices]
    coupling.charge(search.budget)
    product, labels = weighted_product(coupling)
    process, uniform = _processes(environment, coupling, product, query, search)
    witnesses = dict(process.witnesses)
    if uniform is not None and uniform is not process:
        witnesses["uniform"] = uniform.witnesses
    # Balls widen by a few bits at each squaring on the way to A^t.
    search.need_extra_bits(4 * query.length.bit_length())
    shortened = None
    if labels is None:
        search.notices.append(
            "The policy gives some action probability zero (ε = 0), so no estimator has a "
            "certified radius. --explore mixes in random actions."
        )
    else:
        with search.unless_too_costly("the martingale radius"):
            add = partial(_add_radii, witnesses, coupling, process, labels)
            shortened = first_affordable(add, query, search, environment.alphabet, shorten)
            query = replace(query, block=block_of(shortened)) if shortened else query
        if "poisson" not in witnesses and process.geometry.probabilistic:
            with search.unless_too_costly("the variance radius"):
                _add_radii(witnesses, coupling, process, labels, query, search, contexts=False)
        if uniform and "rate" in uniform.witnesses and "rate" in witnesses:
            kappa = KAPPA_EPSILON / coupling.epsilon
            with search.unless_too_costly("Theorem 6"), precision(search.precision):
                targets_of(coupling.environment, query.block, kappa, query.length, search.budget)
                witnesses["theorem6"] = {}
    if not witnesses.keys() & {"rate", "poisson", "variance", "moment"}:
        raise NoAnswer("Neither mixing constants nor a radius were found.")
    model = conditional_document(coupling.environment, "environment")
    question = query_document(query, environment.alphabet)
    question["policy"] = conditional_document(coupling.policy, "policy")
    return replace(
        certified(model, question, witnesses, search, origin=coupled.origin), shortened=shortened
    )


def _processes(
    environment: Environment, coupling: Coupling, product: Model, query: Query, search: Search
) -> tuple[FoundProcess, FoundProcess | None]:
    """The product's witnesses, and the uniformly driven environment's."""
    uniformly = uniform_coupling(coupling)
    if uniformly is None:
        process = _process(environment, coupling, product, query, search)
        return process, process
    uniform_search = Search(search.seconds, search.budget)
    uniform = None
    # A signed environment comes first: a negative word of its own is the plainest refutation.
    signed = not model_of(environment).has_probabilistic_form
    found = None if signed else _process(environment, coupling, product, query, search)
    try:
        uniform = _process(environment, uniformly, uniformly.product, query, uniform_search)
    except Refutation as refutation:
        if "word" in refutation.witness:
            raise
        uniform_search.notices.append(str(refutation))
    search.notices += [f"Under the uniform policy: {notice}" for notice in uniform_search.notices]
    search.precision = max(search.precision, uniform_search.precision)
    return found or _process(environment, coupling, product, query, search), uniform


def _process(
    environment: Environment, coupling: Coupling, product: Model, query: Query, search: Search
) -> FoundProcess:
    memory = coupling.policy.model.states
    numbers = tuple(x * memory + q for x, q in coupling.pairs)
    # A cone in the file is written in the environment's own coordinates.
    given = origin_of(environment).annotations
    same_space = memory == 1 and product.states == environment.states
    hints = {"cone": given["cone"]} if same_space and "cone" in given else {}
    origin = Origin(origin_of(environment).source, state_indices=numbers, annotations=hints)
    try:
        return process_witnesses(automaton_of(product, origin), query, search)
    except Refutation as refutation:
        if "word" in refutation.witness and product.alphabet == environment.alphabet:
            model = coupling.environment.model
            word = tuple(map(model.alphabet.index, refutation.witness["word"]))
            refutation.witness["value"] = str(model.weight(word))
        elif memory > 1:
            search.notices.append(
                f"The product's state {memory}·x + q is the environment's x with the policy's q."
            )
        raise


def _add_radii(
    witnesses: Witness,
    coupling: Coupling,
    process: FoundProcess,
    labels: Labels,
    query: Query,
    search: Search,
    *,
    contexts: bool = True,
) -> None:
    """Without `contexts`, only what needs no table of them: the variance radius and σ_n."""
    chain = process.geometry.probabilistic
    words = len(query.block.multiplicity)
    solution = chain and poisson_witness(chain, words, query.length, search)
    # The weights multiply every table, whose entries must stay exact to the last unit.
    heaviest = int((max(labels.weights) ** query.block.window).ceil())
    search.precision += heaviest.bit_length()
    inputs = Inputs("controlled", query, process.geometry, search.budget, labels=labels)
    if chain is None or solution is None:
        search.notices.append(
            "No equivalent probabilistic automaton with one closed class, so no martingale radius."
        )
        with precision(search.precision):
            witnesses |= radius_witnesses(inputs, search, found=["martingale"])
        return
    with precision(search.precision):
        poisson = weighted_poisson(chain, labels, query, Node(solution), search.budget)
        inputs = replace(inputs, poisson=poisson)
        if contexts:
            # Here the checker derives the martingale radius whenever `poisson` is given.
            try:
                martingale = martingale_witness(inputs, search) or {}
            except TooMuchWork as error:
                raise TooMuchWork(f"{error}; shorter prefixes or suffixes cost far less") from None
            witnesses |= {"poisson": solution, "psi": martingale.get("psi")}
            witnesses |= radius_witnesses(inputs, search, found=["martingale"])
            witnesses |= quantile_witness(poisson, labels, query, search)
        with search.unless_too_costly("the variance radius"):
            variance_of(poisson, labels, search.budget)
            witnesses["variance"] = {} if contexts else solution
        if witnesses.keys() & {"poisson", "variance"}:
            witnesses |= spectrum_witness(poisson, query.length, search, coupling.environment.model)
