"""The likelihood of lists of words under a chain."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from verified_spectral.common.errors import InputError
from verified_spectral.common.wording import counted
from verified_spectral.core.matrices import FloatArray
from verified_spectral.invite.chain import Chain, chain_origin
from verified_spectral.invite.likelihood import Batch, batch_log_likelihood
from verified_spectral.invite.lists.reading import WordLists, commonest


@dataclass(frozen=True)
class Scores:
    """For each list, the known words, and the two terms of its prefix log-likelihood."""

    lengths: tuple[int, ...]
    first_item: FloatArray
    later_items: FloatArray
    notices: tuple[str, ...]


def score(chain: Chain, data: WordLists) -> Scores:
    """Unknown words are left out, as the rare words were when the chain was fitted."""
    index = {word: state for state, word in enumerate(chain.words)}
    unknown = Counter(word for items in data.lists for word in items if word not in index)
    known = [[index[word] for word in items if word in index] for items in data.lists]
    if not any(known):
        cause = f"none of its words is in the model: {commonest(unknown)}"
        raise InputError(cause, file=data.source)
    notices = [*chain_origin(chain).notices, *data.notices]
    if unknown:
        notices.append(
            f"Left out {counted(len(unknown), 'unknown word')} "
            f"({counted(unknown.total(), 'item')}): {commonest(unknown)}. Fewer items score "
            "higher, so this score is not comparable with one on other words; "
            "`invite fit --words` gives models one vocabulary."
        )
    if short := sum(len(items) < 2 for items in known):
        notices.append(f"{counted(short, 'list')} had fewer than two known words, and scored 0.")
    with np.errstate(divide="ignore"):
        first = np.log([chain.initial[items[0]] if items else 1.0 for items in known])
    later = batch_log_likelihood(chain.matrix, Batch.of(known))
    return Scores(tuple(map(len, known)), first, later, tuple(notices))
