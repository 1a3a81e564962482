"""From a spectral estimate to a probabilistic automaton of higher likelihood.

The spectral model's states along the data are clustered, the clusters become the states of a
probabilistic automaton, and expectation–maximisation improves that. Early steps use small batches
(stepwise EM), which leave a poor start much sooner than passes over all the data do.
"""

from dataclasses import dataclass
from itertools import cycle, islice, pairwise

import numpy as np
from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.checker.inputs.model import Model
from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray, decimal_law
from verified_spectral.core.weighted import FITTED, Origin
from verified_spectral.numerics.filtering import Filter, repaired_states
from verified_spectral.numerics.trajectories import IndexArray
from verified_spectral.numerics.weights import Weights

# Each stage's symbols in a batch, number of batches, and share of the counts that a batch replaces.
_STAGES = ((1 << 12, 256, 0.5), (1 << 14, 64, 0.6), (1 << 16, 16, 0.7))
_FULL_PASSES = 3
# With more states than this, the stages are shortened, to keep their time about the same.
_STATES_AT_FULL_LENGTH = 48
_SEGMENT = 1 << 12
_CLUSTERED_SYMBOLS = 30_000
_CLUSTERING_STEPS = 15
# Imagined visits to each state, spread over all its edges: during EM, and the choices at its end.
_PRIOR = 0.1
PRIORS = (0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
# A state whose share of the mass is below this is left out, which saves most of the work.
_NEGLIGIBLE = 1e-8
_PLACES = 15


@dataclass(frozen=True)
class EdgeCounts:
    """How often each edge [symbol, from, to] is expected to be taken."""

    counts: FloatArray
    end: int

    def weights(self, prior: float = _PRIOR) -> Weights:
        """All positive. The start is that of a string, or else the long-run law of the states."""
        states = self.counts.shape[1]
        occurrences = self.counts.sum(axis=(1, 2), keepdims=True) + 0.5
        counts = self.counts + prior * occurrences / (occurrences.sum() * states)
        arrivals = counts[self.end].sum(axis=0) if self.end >= 0 else counts.sum(axis=(0, 1))
        initial = arrivals / arrivals.sum()
        if self.end >= 0:
            counts[self.end] = np.outer(counts[self.end].sum(axis=1), initial)
        return Weights(initial, counts / counts.sum(axis=(0, 2), keepdims=True), np.ones(states))

    def improved(self, segments: list[IndexArray], length: int, share: float = 1) -> "EdgeCounts":
        """One step of EM on some segments of a trajectory of `length` symbols."""
        weights = self.weights()
        gradient = np.zeros_like(self.counts)
        for segment in segments:
            # Only a segment that begins a string begins in the initial law.
            starts = int(segment[0] == self.end and len(segment) > 1)
            visits = weights.initial if starts else self.counts.sum(axis=(0, 2)) + _PRIOR
            _add_gradient(weights.transitions, visits / visits.sum(), segment[starts:], gradient)
        expected = gradient * weights.transitions
        expected *= length / expected.sum()
        return EdgeCounts((1 - share) * self.counts + share * expected, self.end)

    def polished(self, symbols: IndexArray) -> "EdgeCounts":
        """A few steps of EM on all the symbols."""
        counts, segments = self, _segments(symbols, self.end)
        for _ in range(_FULL_PASSES):
            counts = counts.improved(segments, len(symbols))
        return counts


def refined(spectral: Weights, states: int, symbols: IndexArray, end: int) -> EdgeCounts:
    generator = np.random.default_rng(0)
    counts = _clustered_counts(spectral, states, symbols, end, generator)
    segments = _segments(symbols, end)
    shuffled = cycle([segments[index] for index in generator.permutation(len(segments))])
    effort = min(1.0, _STATES_AT_FULL_LENGTH / states) ** 2
    for batch, batches, share in _STAGES:
        size = min(batch // _SEGMENT, len(segments))
        for _ in range(round(batches * effort)):
            counts = counts.improved(list(islice(shuffled, size)), len(symbols), share)
    return counts.polished(symbols)


def _segments(symbols: IndexArray, end: int) -> list[IndexArray]:
    """Pieces of about equal length. Where it can, one ends with the `end` that begins the next."""
    cuts = np.linspace(0, len(symbols), max(1, len(symbols) // _SEGMENT) + 1).astype(np.int64)
    for index, cut in enumerate(cuts[1:-1], start=1):
        cuts[index] += np.argmax(symbols[cut : cut + _SEGMENT // 2] == end)
    return [symbols[first : stop + 1] for first, stop in pairwise(cuts)]


def _clustered_counts(
    spectral: Weights, states: int, symbols: IndexArray, end: int, generator: np.random.Generator
) -> EdgeCounts:
    head = symbols[int(end >= 0) : _CLUSTERED_SYMBOLS]
    points = repaired_states(Filter.of(spectral), head, end)
    labels = _clusters(points / np.linalg.norm(points, axis=1, keepdims=True), states, generator)
    counts = np.zeros((len(spectral.transitions), states, states))
    np.add.at(counts, (head[:-1], labels[:-1], labels[1:]), 1)
    # EM cannot revive an edge that has no weight, nor tell apart two states that start alike.
    blurred = counts.mean(axis=1, keepdims=True) + counts.mean(axis=2, keepdims=True)
    counts += 0.1 * blurred * generator.uniform(0.5, 1.5, counts.shape)
    return EdgeCounts(counts * len(symbols) / len(head), end)


def _clusters(points: FloatArray, count: int, generator: np.random.Generator) -> IndexArray:
    """k-means++ on unit vectors. Points with fewer than `count` values leave clusters empty."""
    centres = np.empty((count, points.shape[1]))
    distances = np.full(len(points), 2.0)
    for centre in centres:
        centre[:] = points[generator.choice(len(points), p=distances / distances.sum())]
        distances = np.minimum(distances, np.maximum(1 - points @ centre, 1e-12))
    for _ in range(_CLUSTERING_STEPS):
        labels = np.argmax(points @ centres.T, axis=1)
        sums = 1e-6 * centres
        np.add.at(sums, labels, points)
        centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return np.asarray(labels)


@compiled(reorder_sums=True)
def _add_gradient(
    transitions: FloatArray, initial: FloatArray, symbols: IndexArray, gradient: FloatArray
) -> None:
    """Adds the gradient of the log-likelihood, by the forward–backward algorithm."""
    states = len(initial)
    forward, scales = np.zeros((len(symbols) + 1, states)), np.empty(len(symbols))
    for state in range(states):
        forward[0, state] = initial[state]
    for position, symbol in enumerate(symbols):
        following = forward[position + 1]
        for source in range(states):
            share, row = forward[position, source], transitions[symbol, source]
            if share > _NEGLIGIBLE:
                for target in range(states):
                    following[target] += share * row[target]
        mass = 0.0
        for target in range(states):
            mass += following[target]
        scale = scales[position] = 1 / mass
        for target in range(states):
            following[target] *= scale
    backward, earlier = np.ones(states), np.empty(states)
    for position in range(len(symbols) - 1, -1, -1):
        symbol, scale = symbols[position], scales[position]
        for source in range(states):
            share, total = forward[position, source], 0.0
            if share > _NEGLIGIBLE:
                row, slopes = transitions[symbol, source], gradient[symbol, source]
                for target in range(states):
                    total += row[target] * backward[target]
                for target in range(states):
                    slopes[target] += share * scale * backward[target]
            earlier[source] = total * scale
        backward, earlier = earlier, backward


def probabilistic_automaton(weights: Weights, alphabet: tuple[str, ...], end: int) -> Automaton:
    """Positive decimals next to the weights, whose rows sum to exactly 1."""
    states = len(weights.initial)
    initial = decimal_law(weights.initial, _PLACES, keep_zeros=False)
    matrices: tuple[dict[tuple[int, int], fmpq], ...] = tuple({} for _ in alphabet)
    for source in range(states):
        row = decimal_law(weights.transitions[:, source].ravel(), _PLACES, keep_zeros=False)
        for symbol, matrix in enumerate(matrices):
            edges = row[symbol * states : (symbol + 1) * states]
            if symbol == end:
                stop = sum(edges, fmpq(0))
                edges = [stop * start for start in initial]
            matrix.update(((source, target), edge) for target, edge in enumerate(edges))
    end_symbol = alphabet[end] if end >= 0 else None
    model = Model(alphabet, tuple(initial), (fmpq(1),) * states, matrices, end_symbol)
    return automaton_of(model, Origin(annotations={"description": FITTED}))
