"""Mixing coefficients and Hankel estimates, by summing over every trajectory."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations

from flint import fmpq, fmpq_mat

from proofs_check.exact.automata import Law, Weighted, Word, words
from proofs_check.exact.grids import Basis
from proofs_check.exact.matrices import frobenius_square, summed, total


def total_variation(first: Law, second: Law) -> fmpq:
    zero = fmpq(0)
    return total(abs(first.get(w, zero) - second.get(w, zero)) for w in {*first, *second}) / 2


def rival_futures(model: Weighted, horizon: int, now: int, later: int) -> Iterator[tuple[Law, Law]]:
    """The laws of x_later … x_T after two pasts that differ only in their last symbol, x_now."""
    futures: dict[Word, dict[Word, fmpq]] = defaultdict(lambda: defaultdict(fmpq))
    for word, weight in model.law(horizon).items():
        futures[word[:now]][word[later - 1 :]] += weight
    laws = {
        past: {future: weight / model.weight(past) for future, weight in joint.items()}
        for past, joint in futures.items()
    }
    return ((laws[a], laws[b]) for a, b in combinations(laws, 2) if a[:-1] == b[:-1])


@cache
def pair_coefficient(model: Weighted, horizon: int, now: int, later: int) -> fmpq:
    """η_{s,t}."""
    rivals = rival_futures(model, horizon, now, later)
    return max((total_variation(*pair) for pair in rivals), default=fmpq(0))


def eta(model: Weighted, horizon: int, *, first: int = 1) -> fmpq:
    def influence(now: int) -> fmpq:
        return total(pair_coefficient(model, horizon, now, k) for k in range(now + 1, horizon + 1))

    return 1 + max(map(influence, range(first, horizon + 1)))


def sum_of_mu(model: Weighted, terms: int) -> fmpq:
    return total(map(model.mu, range(terms)))


def window(basis: Basis) -> int:
    return sum(max(map(len, side)) for side in basis)


def multiplicity(basis: Basis) -> Counter[Word]:
    return Counter(u + v for u in basis[0] for v in basis[1])


def layers(basis: Basis) -> int:
    return len(set(map(len, basis[0]))) * len(set(map(len, basis[1])))


@cache
def estimate(trajectory: Word, basis: Basis, length: int) -> fmpq_mat:
    """Algorithm 2's Ĥ."""
    counts = [
        [sum(trajectory.startswith(u + v, start) for start in range(length)) for v in basis[1]]
        for u in basis[0]
    ]
    return fmpq_mat(counts) / length


def expected_estimate(model: Weighted, basis: Basis, length: int) -> fmpq_mat:
    law = model.law(length + window(basis) - 1)
    return summed(weight * estimate(word, basis, length) for word, weight in law.items())


def square_errors(model: Weighted, basis: Basis, length: int) -> list[tuple[fmpq, fmpq]]:
    """For each trajectory, its probability and ‖Ĥ − H̄_t‖²_F."""
    target = model.averaged(length).hankel(*basis)
    law = model.law(length + window(basis) - 1)
    return [(p, frobenius_square(estimate(w, basis, length) - target)) for w, p in law.items()]


@cache
def mean_square_error(model: Weighted, basis: Basis, length: int) -> fmpq:
    return total(weight * square for weight, square in square_errors(model, basis, length))


def mass(model: Weighted, basis: Basis, length: int) -> fmpq:
    return total(model.averaged(length).hankel(*basis).entries())


@cache
def covariance(model: Weighted, word: Word, start: int, later: int) -> fmpq:
    """The covariance of reading the word after `start` symbols and after `later` symbols."""
    both = total(
        weight
        for trajectory, weight in model.law(later + len(word)).items()
        if trajectory.startswith(word, start) and trajectory.startswith(word, later)
    )
    return both - model.weight_after(start, word) * model.weight_after(later, word)


def neighbours(alphabet: str, horizon: int) -> Iterator[tuple[Word, Word]]:
    """Every pair of words that differ in one place."""
    for word in words(alphabet, horizon):
        for place, symbol in enumerate(word):
            for other in alphabet[alphabet.index(symbol) + 1 :]:
                yield word, word[:place] + other + word[place + 1 :]


@cache
def lipschitz_square(alphabet: str, basis: Basis, length: int) -> fmpq:
    """The largest ‖Ĥ − Ĥ′‖²_F over trajectories that differ in one symbol."""
    pairs = neighbours(alphabet, length + window(basis) - 1)
    gaps = (estimate(one, basis, length) - estimate(other, basis, length) for one, other in pairs)
    return max(map(frobenius_square, gaps))
