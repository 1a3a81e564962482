"""The two discrete-time chains of a continuous-time one."""

from dataclasses import replace

from flint import fmpq

from verified_spectral.checker.arithmetic.graph import distances
from verified_spectral.checker.inputs.edges import Edges
from verified_spectral.checker.inputs.model import Model
from verified_spectral.common.errors import InputError
from verified_spectral.formats.models.normalisation import divided, row_sums
from verified_spectral.formats.models.rounding import is_nearly_one, shown
from verified_spectral.formats.models.written_chain import WrittenChain, only, with_loops

RATES_ADVICE = "give --ctmc embedded to follow its jumps, or --ctmc uniformised to follow its time"
# A clock faster than every state leaves each a step to itself, so the chain has no period.
_CLOCK_MARGIN = fmpq(102, 100)


def discrete_chain(chain: WrittenChain, reading: str) -> WrittenChain:
    """The "embedded" or the "uniformised" chain. A state without rates stays where it is."""
    edges = _without_generator_diagonal(chain)
    if reading == "embedded":
        model = _as_model(with_loops(edges, chain.states), chain.states)
        edges = divided(model, row_sums(model)).edges
        notice = "A step is a jump of the CTMC, so frequencies are shares of jumps, not of time."
    else:
        edges = only(edges, edges.sources != edges.targets)
        exits = row_sums(_as_model(edges, chain.states))
        reached = distances(edges.successors(chain.states), chain.starts or range(chain.states))
        clock = _CLOCK_MARGIN * max(exits[state] for state in reached) or fmpq(1)
        # A faster state is out of reach, and is dropped whatever its row sums to.
        edges = with_loops(edges, chain.states, [max(clock - rate, fmpq(0)) for rate in exits])
        edges = replace(edges, weights=edges.weights / clock)
        notice = (
            f"The CTMC is uniformised, at {shown(clock)} steps a unit of time, so long-run "
            "frequencies are shares of time."
        )
    return replace(chain, edges=edges, notices=[*chain.notices, notice])


def _without_generator_diagonal(chain: WrittenChain) -> Edges:
    """A generator has minus the sum of a row's rates on its diagonal, which adds nothing."""
    edges = chain.edges
    negative = (edges.weights < 0)[edges.codes]
    if not negative.any():
        return edges
    rates = only(edges, ~negative)
    exits = row_sums(_as_model(rates, chain.states))
    written = zip(edges.sources[negative], edges.weights[edges.codes[negative]], strict=True)
    for state, diagonal in written:
        if not is_nearly_one(exits[state] / -diagonal):
            raise InputError(
                f"the diagonal is {shown(diagonal)}, but the rates sum to {shown(exits[state])}; "
                "a row of a generator holds the rates from a state, and sums to 0",
                place=chain.place(int(state)),
            )
    return rates


def _as_model(edges: Edges, states: int) -> Model:
    return Model(("step",), (fmpq(0),) * states, (fmpq(1),) * states, edges)
