"""From lists of words to a fitted chain, and its held-out loss beside the baselines."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import astuple, dataclass
from numbers import Real

from verified_spectral.automata.step_model import checked_names
from verified_spectral.common.arguments import whole
from verified_spectral.common.display import Table, card
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.common.wording import counted
from verified_spectral.core.matrices import FloatArray, decimal_law
from verified_spectral.core.weighted import Origin
from verified_spectral.invite.bootstrap import (
    FEWEST_RESAMPLES,
    Intervals,
    bootstrap_intervals,
    require_room,
)
from verified_spectral.invite.chain import MAX_WORDS, Chain, with_chain_origin
from verified_spectral.invite.display import successor_table
from verified_spectral.invite.estimators import first_item_law
from verified_spectral.invite.likelihood import Batch
from verified_spectral.invite.lists.reading import WordLists, as_word_lists, commonest
from verified_spectral.invite.methods import BASELINES, maximum_likelihood
from verified_spectral.invite.validation import Folds, Interval, TooLittleData, Validation

OPTIMISERS = ("lbfgs", "sgd")
_MOST_PENALTY = 1e12
# One fold to test, one to choose C, and one to train.
_FEWEST_PARTICIPANTS = 3
_DEFAULT_PENALTY = 1.0
_PLACES = 12


@dataclass(frozen=True)
class HeldOut:
    """A method's negative log-likelihood per unseen list, and its excess over INVITE's."""

    loss: Interval
    excess: Interval


@dataclass(frozen=True, repr=False)
class Fit:
    chain: Chain
    penalty: float
    # By method: "invite", "rw_no_repeats", "rw" and "fe". Empty if no comparison was made.
    held_out: dict[str, HeldOut]
    notices: tuple[str, ...]
    # None without `bootstrap`.
    intervals: Intervals | None = None

    def save(self, path: PathLike) -> None:
        """Writes the chain as an ordinary model file."""
        self.chain.to_automaton().save(path)

    def _repr_html_(self) -> str:
        chain = self.chain
        losses = [
            [name, *(f"{value:.2f}" for value in astuple(row.loss))]
            for name, row in self.held_out.items()
        ]
        return card(
            repr(self)[1:-1],
            successor_table(chain.words, chain.initial, chain.matrix),
            Table(["method", "held-out loss", "95% from", "to"], losses),
            notes=self.notices,
        )

    def __repr__(self) -> str:
        own = self.held_out.get("invite")
        loss = f", held-out loss {own.loss.mean:.1f} a list" if own else ""
        return f"<Fit: {len(self.chain.words)} words, C = {self.penalty:g}{loss}>"


def fit(
    lists: WordLists | Iterable[Sequence[object]],
    *,
    participants: Iterable[Hashable] | None = None,
    penalty: float | None = None,
    shrink: bool = False,
    min_lists: int = 1,
    optimiser: str = "lbfgs",
    compare: bool = False,
    words: Iterable[object] | None = None,
    bootstrap: int = 0,
    seed: int = 0,
    advance: Callable[[int], None] | None = None,
) -> Fit:
    """The regularised maximum-likelihood chain of the paper's equation (6).

    Args:
        lists: What `read_lists` returns, or lists of words.
        participants: Each list's author; by default every list has its own.
        penalty: C; by default it is cross-validated.
        shrink: Pull each row towards the words' frequencies, not towards the uniform law.
        min_lists: Words that are in fewer lists are left out.
        optimiser: "lbfgs" or "sgd".
        compare: Add the held-out losses of the baselines, by nested cross-validation.
        words: The vocabulary, in this order, so that fits to different lists can be compared.
        bootstrap: The number of resamples of the participants, which give `intervals`.
        seed: It fixes the folds, the resamples and the order of SGD.
        advance: Called with 1 after each fit.
    """
    data = as_word_lists(lists, participants)
    min_lists, seed = whole(min_lists, "min_lists", least=1), whole(seed, "seed", least=0)
    if optimiser not in OPTIMISERS:
        raise InputError(f"expected 'lbfgs' or 'sgd', found {optimiser!r:.40}", place="optimiser")
    if penalty is not None and not (isinstance(penalty, Real) and 0 < penalty <= _MOST_PENALTY):
        raise InputError(f"must be above 0 and at most 1e12, found {penalty!r}", place="penalty")
    advance = advance or (lambda _: None)
    if words is None:
        words, notices = _vocabulary(data, min_lists)
    else:
        words, notices = _fixed_vocabulary(data, words, min_lists)
        min_lists = 0
    if bootstrap := whole(bootstrap, "bootstrap", least=0):
        require_room(whole(bootstrap, "bootstrap", least=FEWEST_RESAMPLES), len(words))
    index = {word: state for state, word in enumerate(words)}
    batch = Batch.of([[index[word] for word in items if word in index] for items in data.lists])
    if not batch.starts(least=2).size:
        raise InputError("no list has two words, so there is nothing to fit", file=data.source)

    method = maximum_likelihood(shrink=shrink, optimiser=optimiser, seed=seed)
    held_out: dict[str, HeldOut] = {}
    unconverged = 0
    if penalty is None or compare:
        try:
            units = _units(data, notices)
            folds = Folds(batch, units, states=len(words), min_lists=min_lists, seed=seed)
            validation = Validation(folds, method, advance)
            given, penalty = penalty, penalty or validation.best_constant()
            held_out = _comparison(validation, given) if compare else {}
            unconverged = validation.unconverged
        except TooLittleData as error:
            fallback = "" if penalty else f" C is {_DEFAULT_PENALTY:g}."
            notices.append(f"Too little data to cross-validate: {error}.{fallback}")
    penalty = float(penalty or _DEFAULT_PENALTY)
    estimate = method.estimate(batch, len(words), penalty)
    advance(1)

    def refit(resample: Batch) -> FloatArray:
        matrix = method.estimate(resample, len(index), chosen).matrix
        advance(1)
        return matrix

    chosen, intervals = penalty, None
    if bootstrap:
        units = _units(data, notices)
        intervals = bootstrap_intervals(refit, batch, units, resamples=bootstrap, seed=seed)
    if unconverged := unconverged + (not estimate.converged):
        notices.append(f"{counted(unconverged, 'fit')} stopped at the limit on iterations.")

    chain = Chain(
        [decimal_law(row, _PLACES, keep_zeros=True) for row in estimate.matrix],
        initial=decimal_law(first_item_law(batch, len(words)), _PLACES, keep_zeros=True),
        words=words,
    )
    description = (
        f"INVITE, fitted to {counted(len(batch), 'list')} with C = {penalty:g}"
        f"{', shrunk towards word frequency' if shrink else ''}"
    )
    chain = with_chain_origin(chain, Origin(annotations={"description": description}))
    return Fit(chain, penalty, held_out, tuple(dict.fromkeys([*data.notices, *notices])), intervals)


def _vocabulary(data: WordLists, min_lists: int) -> tuple[list[str], list[str]]:
    counts = Counter(word for items in data.lists for word in items)
    # Numbers sort by value, so that lists of state indices give a matrix in that order.
    words = sorted(
        (word for word, count in counts.items() if count >= min_lists),
        key=lambda word: (len(word) if word.isdecimal() else math.inf, word),
    )
    if len(words) > MAX_WORDS:
        cause = f"there are {len(words):,} words, and the limit is {MAX_WORDS:,}; raise --min-lists"
        raise InputError(cause, file=data.source)
    if len(words) < 2 <= len(counts):
        cause = f"fewer than two words are in {min_lists} lists; lower --min-lists"
        raise InputError(cause, file=data.source)
    rare = Counter({word: count for word, count in counts.items() if count < min_lists})
    notice = (
        f"Left out {counted(len(rare), 'word')} found in fewer than {min_lists} lists "
        f"({counted(rare.total(), 'item')}): {commonest(rare)}."
    )
    return words, [notice] if rare else []


def _fixed_vocabulary(
    data: WordLists, given: Iterable[object], min_lists: int
) -> tuple[list[str], list[str]]:
    if min_lists != 1:
        raise InputError(
            "it does not go with --words, which fixes the vocabulary", place="min_lists"
        )
    words = list(checked_names(given, "words"))
    if not 2 <= len(words) <= MAX_WORDS:
        raise InputError(f"expected 2 to {MAX_WORDS:,}, found {len(words):,}", place="words")
    counts, notices = Counter(word for items in data.lists for word in items), []
    if unused := [word for word in words if counts.pop(word, None) is None]:
        notices.append(
            f"No list has {len(unused):,} of the given words, so the data say nothing of what "
            f"follows them: {commonest(Counter(unused))}."
        )
    if counts:
        notices.append(
            f"Left out {counted(len(counts), 'word')} not among the given ones "
            f"({counted(counts.total(), 'item')}): {commonest(counts)}."
        )
    return words, notices


def _units(data: WordLists, notices: list[str]) -> Sequence[Hashable]:
    """What folds and resamples keep together: a participant, if there are enough of them."""
    people = len(set(data.participants))
    if people >= _FEWEST_PARTICIPANTS:
        return data.participants
    if len(data.lists) < _FEWEST_PARTICIPANTS:
        raise TooLittleData(f"it takes {_FEWEST_PARTICIPANTS} lists to split or resample them")
    notices.append(
        f"With only {counted(people, 'participant')}, the data are split by list. "
        "Held-out losses and intervals then describe new lists by the same people."
    )
    return range(len(data.lists))


def _comparison(validation: Validation, penalty: float | None) -> dict[str, HeldOut]:
    folds = validation.folds
    losses = {"invite": validation.held_out(penalty)}
    for name, baseline in BASELINES.items():
        losses[name] = Validation(folds, baseline, validation.advance).held_out()
    return {
        name: HeldOut(folds.interval(loss, least=0.0), folds.interval(loss - losses["invite"]))
        for name, loss in losses.items()
    }
