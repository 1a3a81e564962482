"""From a sample to a model, in one pass over the data and in bounded memory."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from verified_spectral.automata.automaton import Automaton, learned_automaton
from verified_spectral.common.arguments import whole
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis
from verified_spectral.learning.estimators import Estimator, FrequentWords, GivenBasis, restarting
from verified_spectral.learning.ngram import Baseline, NgramCounter
from verified_spectral.learning.ngram_automaton import ngram_automaton
from verified_spectral.learning.refinement import probabilistic_automaton
from verified_spectral.learning.sample import Sample
from verified_spectral.learning.selection import (
    WORTHWHILE,
    HeldOut,
    best_candidate,
    best_refinement,
    highest_rank,
)
from verified_spectral.learning.spectral import Factorisation, require_learnable
from verified_spectral.numerics.trajectories import in_chunks, reporting
from verified_spectral.numerics.weights import MAX_DENSE_WEIGHTS

# Data up to this length are also held in memory, and the model is refined on them.
_LONGEST_REFINED = 1 << 22
_VOCABULARY_SYMBOLS = 1 << 20
_FEWEST_SYMBOLS = 10
_SINGULAR_VALUES_SHOWN = 10


@dataclass(frozen=True)
class Validation:
    """Losses, in nats a symbol, on the held-out tail, of models that had not seen it."""

    symbols: int
    spectral_rank: int
    spectral_loss: float
    spectral_repairs: int
    # None unless the refined model was kept.
    refined_loss: float | None
    ngram: Baseline
    # The n-gram that was kept, if it beat both. It is `ngram` unless that is too large.
    kept_ngram: Baseline | None = None

    @property
    def loss(self) -> float:
        if self.kept_ngram is not None:
            return self.kept_ngram.loss
        return self.spectral_loss if self.refined_loss is None else self.refined_loss

    def ngram_is_better(self, ngram: Baseline) -> bool:
        """A gain within the noise of the held-out data is a tie, which the fewer states win."""
        return (self.loss - ngram.loss) * self.symbols > WORTHWHILE


@dataclass(frozen=True)
class Learned:
    automaton: Automaton
    basis: Basis
    # The leading ones of H on U′ × V; of the scaled block, if the basis was chosen.
    singular_values: tuple[float, ...]
    # None if rank and basis were both given.
    validation: Validation | None


def fit(
    sample: Sample,
    *,
    rank: int | None = None,
    basis: Basis | None = None,
    advance: Callable[[int], None] = lambda symbols: None,
) -> Learned:
    """Chooses whatever is not given. `advance` is told how many more symbols are counted."""
    if rank is not None:
        rank = whole(rank, "rank", least=1)
        if len(sample.alphabet) * rank**2 > MAX_DENSE_WEIGHTS:
            raise InputError(f"the model would pass {MAX_DENSE_WEIGHTS:,} weights", place="rank")
    if rank is None or basis is None:
        return _validated(sample, rank, basis, advance)
    estimator = GivenBasis(sample, basis)
    require_learnable(estimator.basis(0), rank)
    for chunk in reporting(sample.chunks(), advance):
        estimator.add(chunk)
    factorisation = estimator.factorise(0, rank)
    automaton = _spectral_model(factorisation, rank, sample)
    return Learned(automaton, estimator.basis(0), _leading(factorisation, rank), None)


def _validated(
    sample: Sample, rank: int | None, basis: Basis | None, advance: Callable[[int], None]
) -> Learned:
    size, long = len(sample.alphabet), sample.length > _LONGEST_REFINED
    most_rank, split = highest_rank(size), _training_length(sample)
    estimator: Estimator = (
        FrequentWords(sample, sample.first(min(split, _VOCABULARY_SYMBOLS)), prefer_speed=long)
        if basis is None
        else GivenBasis(sample, basis)
    )
    ngrams = NgramCounter(size, sample.end, prefer_speed=long)
    position, tail = 0, []
    for chunk in reporting(sample.chunks(), advance):
        training, rest = np.split(chunk, [max(0, split - position)])
        estimator.add(training)
        ngrams.add(training)
        if len(rest):
            tail.append(rest)
        position += len(chunk)
    held_out = HeldOut(np.concatenate(tail), sample.end)
    baselines = ngrams.baselines(held_out.symbols)
    ngrams.shorten(baselines[0].order)
    ngrams.add(held_out.symbols, least_order=baselines[0].order)
    del tail

    best = best_candidate(estimator, held_out, rank, most_rank)
    for chunk in in_chunks(held_out.symbols):
        estimator.add(chunk)
    final = estimator.factorise(best.choice, rank or most_rank)
    refinement = None
    if rank is None and basis is None and not long:
        symbols = sample.first(sample.length)
        refinement = best_refinement(best, symbols[:split], held_out, most_rank)
    if refinement is None:
        automaton = _spectral_model(final, rank or min(best.rank, final.rank), sample)
    else:
        weights = refinement.counts.polished(symbols).weights(refinement.prior)
        automaton = probabilistic_automaton(weights, sample.alphabet, sample.end)

    count = len(held_out.symbols)
    refined_loss = None if refinement is None else refinement.loss / count
    validation = Validation(
        count, best.rank, best.loss / count, best.repairs, refined_loss, baselines[0]
    )
    # A rank or a basis asks for the spectral model.
    for baseline in (
        filter(validation.ngram_is_better, baselines) if rank is None and basis is None else ()
    ):
        if ngram := ngram_automaton(ngrams, baseline.strengths, sample.alphabet, sample.end):
            automaton = ngram
            validation = replace(validation, refined_loss=None, kept_ngram=baseline)
            break
    return Learned(automaton, estimator.basis(best.choice), _leading(final, best.rank), validation)


def _training_length(sample: Sample) -> int:
    """All but a tenth; less is held out of long data, and where scoring it would be slow."""
    if sample.length < _FEWEST_SYMBOLS or sample.strings == 1:
        raise InputError(
            f"choosing a rank or a basis takes {_FEWEST_SYMBOLS} symbols at least, and two "
            "strings if there are strings; give both, or more data"
        )
    plenty = min(max(100_000, sample.length // 1000), 500_000)
    affordable = max(2_000, 20_000_000 // len(sample.alphabet))
    split = sample.length - min(sample.length // 10, plenty, affordable)
    if sample.strings is None:
        return split
    ends = np.flatnonzero(sample.first(sample.length) == sample.end)
    return int(ends[np.clip(np.searchsorted(ends, split), 1, len(ends) - 2)]) + 1


def _spectral_model(factorisation: Factorisation, rank: int, sample: Sample) -> Automaton:
    weights = restarting(factorisation.truncated(rank), sample.end)
    return learned_automaton(weights, sample.alphabet, sample.end_symbol)


def _leading(factorisation: Factorisation, rank: int) -> tuple[float, ...]:
    shown = max(_SINGULAR_VALUES_SHOWN, rank + 3)
    return tuple(factorisation.singular_values[:shown].tolist())
