"""Models and bases as notebooks display them."""

from collections.abc import Iterable, Sequence

from flint import fmpq

from verified_spectral.checker.inputs.model import Entries, Model, Word
from verified_spectral.common.display import MOST_SHOWN, Table, card
from verified_spectral.common.numbers import directed_text
from verified_spectral.common.wording import counted
from verified_spectral.core.words import spell

_SHORT_FRACTION_BITS = 10


def model_card(
    sentence: str, model: Model, *, names: object = None, notices: Iterable[str] = ()
) -> str:
    """α, β and a matrix for each symbol. `names`, if it is a list of one a state, names them."""
    states = range(min(model.states, MOST_SHOWN))
    labels = names if isinstance(names, list) and len(names) == model.states else states

    def matrix(symbol: str, entries: Entries) -> Table:
        rows = [[labels[i], *(_short(entries.get((i, j))) for j in states)] for i in states]
        return Table(["from ╲ to", *(labels[j] for j in states)], rows, f"symbol {symbol}")

    ends = [[labels[i], _short(model.initial[i]), _short(model.final[i])] for i in states]
    matrices = map(matrix, model.alphabet[:MOST_SHOWN], model.transitions)
    cut = [
        f"The first {MOST_SHOWN} of {counted(count, noun)} are shown."
        for count, noun in ((model.states, "state"), (len(model.alphabet), "symbol"))
        if count > MOST_SHOWN
    ]
    first = Table(["state", "initial", "final"], ends, "α and β")
    return card(sentence, first, *matrices, notes=[*cut, *notices])


def basis_card(
    sentence: str, alphabet: Sequence[str], prefixes: Sequence[Word], suffixes: Sequence[Word]
) -> str:
    def listed(words: Sequence[Word]) -> str:
        rest = f", and {len(words) - MOST_SHOWN:,} more" if len(words) > MOST_SHOWN else ""
        return ", ".join(spell(word, alphabet) for word in words[:MOST_SHOWN]) + rest

    rows = [["prefixes", listed(prefixes)], ["suffixes", listed(suffixes)]]
    return card(sentence, Table(["", "words"], rows))


def _short(weight: fmpq | None) -> str:
    if not weight or weight.height_bits() <= _SHORT_FRACTION_BITS:
        return str(weight or 0)
    text = directed_text(weight, False)
    return text if text == directed_text(weight, True) else f"≈{text}"
