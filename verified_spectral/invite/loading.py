"""Chains from model files, and the three toy graphs of the paper."""

import os
from collections.abc import Callable, Sequence

from flint import fmpq

from verified_spectral.automata.automaton import Automaton
from verified_spectral.automata.structure import source_indices
from verified_spectral.checker.inputs.model import Entries, Model
from verified_spectral.checker.inputs.parsing import Rejected
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import Origin, model_of, origin_of
from verified_spectral.formats import load_automaton
from verified_spectral.formats.options import reading_options, require_changed_as_chosen
from verified_spectral.formats.text import naming
from verified_spectral.invite.chain import MAX_WORDS, Chain, chain_origin, with_chain_origin

_SIDE = 5
_STATES = _SIDE**2

# Whether two states are neighbours.
TOY_GRAPHS: dict[str, Callable[[int, int], bool]] = {
    "ring": lambda i, j: (i - j) % _STATES in (1, _STATES - 1),
    "star": lambda i, j: (i == 0) != (j == 0),
    "grid": lambda i, j: abs(i // _SIDE - j // _SIDE) + abs(i % _SIDE - j % _SIDE) == 1,
}

Sparse = dict[int, fmpq]


def load(
    source: object,
    *,
    encoding: str | None = None,
    labels: str | Sequence[str] | None = None,
    restart: bool = False,
    ctmc: str | None = None,
) -> Chain:
    """Reads a chain.

    Args:
        source: The graph "ring", "star" or "grid", or a Markov chain that `verified_spectral.load`
            reads.
        encoding: The encoding of a text file; by default it is detected.
        labels, restart, ctmc: As for `verified_spectral.load`.
    """
    with reading_options(encoding=encoding, labels=labels, restart=restart, ctmc=ctmc):
        if isinstance(source, str) and source in TOY_GRAPHS and not os.path.isfile(source):
            source = _uniform_walk(TOY_GRAPHS[source])
        if isinstance(source, Chain):
            require_changed_as_chosen(chain_origin(source))
            return source
        automaton = load_automaton(source)
    with naming(origin_of(automaton).source):
        return _as_chain(automaton)


def _uniform_walk(adjacent: Callable[[int, int], bool]) -> Chain:
    neighbours = [[j for j in range(_STATES) if adjacent(i, j)] for i in range(_STATES)]
    return Chain([dict.fromkeys(row, fmpq(1, len(row))) for row in neighbours])


def _as_chain(automaton: Automaton) -> Chain:
    model, origin = model_of(automaton), origin_of(automaton)
    if not model.has_probabilistic_form:
        raise InputError("INVITE needs a Markov chain, but the weights are not probabilities")
    try:
        model.require_normalised()
    except Rejected as error:
        raise InputError(str(error)) from None
    if (size := max(model.states, len(model.alphabet))) > MAX_WORDS:
        raise InputError(f"it has {size:,} states or words, and the limit is {MAX_WORDS:,}")
    chain = _chain_of_states(automaton) or _chain_of_symbols(model)
    notices = origin.notices
    if unused := len(model.alphabet) - len(chain.words):
        notices += (f"Left out {unused:,} of the model's words, which it never emits.",)
    return with_chain_origin(chain, Origin(origin.source, notices, changes=origin.changes))


def _chain_of_states(automaton: Automaton) -> Chain | None:
    """A transition matrix is read as emitting the state entered, but a list starts at the start."""
    model, symbols = model_of(automaton), source_indices(automaton)
    if max(symbols) >= len(model.alphabet) or any(
        symbols[target] != symbol
        for symbol, entries in enumerate(model.transitions)
        for _, target in entries
    ):
        return None
    rows: list[Sparse] = [{} for _ in symbols]
    for (source, target), weight in model.kernel.items():
        rows[source][target] = weight
    return Chain(rows, initial=model.initial, words=[model.alphabet[s] for s in symbols])


def _chain_of_symbols(model: Model) -> Chain:
    """With A_σ = u_σ v_σᵀ and v_σ a law, the symbols are a chain: π_σ = α·u_σ, P_στ = v_σ·u_τ."""
    used = {w: m for w, m in zip(model.alphabet, model.transitions, strict=True) if m}
    factors = [_factors(word, entries) for word, entries in used.items()]
    emissions: list[Sparse] = [{} for _ in range(model.states)]
    for symbol, (column, _) in enumerate(factors):
        for state, weight in column.items():
            emissions[state][symbol] = weight

    def next_symbol(law: Sparse) -> list[fmpq]:
        row = [fmpq(0)] * len(used)
        for state, mass in law.items():
            for symbol, weight in emissions[state].items():
                row[symbol] += mass * weight
        return row

    initial = next_symbol(dict(enumerate(model.initial)))
    return Chain([next_symbol(law) for _, law in factors], initial=initial, words=used)


def _factors(word: str, entries: Entries) -> tuple[Sparse, Sparse]:
    """The chance of the word in each state, and the law of the state after it."""
    rows: dict[int, Sparse] = {}
    for (source, target), weight in entries.items():
        rows.setdefault(source, {})[target] = weight
    totals = {source: sum(row.values(), fmpq(0)) for source, row in rows.items()}
    first, *others = (
        {target: weight / totals[source] for target, weight in row.items()}
        for source, row in rows.items()
    )
    if any(law != first for law in others):
        raise InputError(
            f"INVITE needs a Markov chain on the words, but what follows {word!r:.40} "
            "depends on a hidden state"
        )
    return totals, first
