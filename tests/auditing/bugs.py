"""Realistic bugs. `python -m tests.auditing.bugs` prints the table in docs/guides/auditing.md."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from tests.brute_force import exact_arrays
from tests.reference import reference_model
from verified_spectral import Automaton, Basis, audit, hankel, learn, simulate

LENGTH = 1_000_000


def sampler_of(name, change):
    """Samples the model after `change` has had its matrices; rows are scaled to sum to 1."""
    model = reference_model(name)
    initial, matrices, _ = exact_arrays(model)
    matrices = change(np.array(matrices))
    matrices = matrices / matrices.sum(axis=(0, 2))[None, :, None]
    transitions = dict(zip(model.alphabet, matrices, strict=True))
    wrong = Automaton(alphabet=model.alphabet, initial=initial, transitions=transitions)
    return lambda length, seed: simulate(wrong, length, seed=seed)


def transposed(matrices):
    return matrices.transpose(0, 2, 1)


def leaving_too_soon(matrices):
    """State 0 moves to state 1 with a probability that is 0.02 too high."""
    emitted, matrices = matrices[:, 0].sum(axis=1), matrices.copy()
    matrices[:, 0, 0] -= emitted * Fraction(1, 50)
    matrices[:, 0, 1] += emitted * Fraction(1, 50)
    return matrices


def chunk_borders_lost(trajectory, basis):
    """Counts each 100 symbols on their own, and divides by the true number of windows."""
    window, size = basis.window, len(basis.alphabet)
    chunks = trajectory[: len(trajectory) // 100 * 100].reshape(-1, 100)
    windows = np.lib.stride_tricks.sliding_window_view(chunks, window, axis=1)
    codes = windows @ size ** np.arange(window)[::-1]
    counts = np.bincount(codes.ravel(), minlength=size**window).reshape((size,) * window)
    block = [[counts[u + v].sum() for v in basis.suffixes] for u in basis.prefixes]
    return np.array(block) / (len(trajectory) - window + 1)


def chunk_borders_lost_and_renormalised(trajectory, basis):
    block = chunk_borders_lost(trajectory, basis)
    return block / block[0, 0]


def swapped(trajectory, basis):
    return hankel(trajectory, basis).T


def divided_by_words(trajectory, basis):
    """Divides by the count of all words of every length, not by the number of windows."""
    return hankel(trajectory, basis) / (basis.window + 1)


def divided_by_symbols(trajectory, basis):
    return hankel(trajectory, basis) * (len(trajectory) - basis.window + 1) / len(trajectory)


def of_rank(rank):
    return lambda trajectory, basis: learn(trajectory, rank=rank, basis=basis)


@dataclass
class Case:
    title: str
    model: str
    caught: bool
    options: dict
    side: int = 2

    def audit(self, runs):
        model = reference_model(self.model)
        basis = Basis.up_to(model.alphabet, self.side, self.side)
        return audit(model, basis=basis, length=LENGTH, runs=runs, tests="hankel", **self.options)


def _sampler(title, name, change):
    return Case(title, name, True, {"sampler": sampler_of(name, change)})


def _learner(title, name, learner, caught=True):
    return Case(title, name, caught, {"learner": learner})


GALLERY = [
    _learner("None: our counter", "casino", hankel, caught=False),
    _learner("None: our learner", "sticky", of_rank(2), caught=False),
    *(_sampler("Sampler, matrices transposed", n, transposed) for n in ("casino", "random5")),
    *(
        _sampler("Sampler, a transition off by 0.02", n, leaving_too_soon)
        for n in ("sticky", "casino")
    ),
    *(
        _learner("Windows lost between chunks of 100", n, chunk_borders_lost)
        for n in ("sticky", "casino")
    ),
    _learner(
        "The same, divided by its own count", "sticky", chunk_borders_lost_and_renormalised, False
    ),
    _learner("Prefixes and suffixes swapped", "random5", swapped),
    _learner("Prefixes and suffixes swapped", "sticky", swapped),
    _learner("Divided by the count of all words", "sticky", divided_by_words),
    _learner("Divided by symbols, not windows", "sticky", divided_by_symbols, caught=False),
    *(_learner("Rank 1 in place of 2", n, of_rank(1)) for n in ("sticky", "even", "casino")),
]

if __name__ == "__main__":
    for case in GALLERY:
        result = case.audit(runs=20)
        error, radii = np.median(result.errors), result.certificate.summary()["radius"]
        by = [name for name, radius in radii.items() if name != "best" and error > radius]
        if result.judged == "predictions":
            by = [f"predictions, bound {result.radius}"]
        print(
            f"| {case.title} | `{case.model}` | {error:.2g} | {result.verdict} | {', '.join(by)} |"
        )
