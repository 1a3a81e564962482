"""The series behind the moment radius, built from their definitions. Weights may be signed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import factorial

from flint import fmpq, fmpq_poly

from proofs_check.exact.automata import Polytope, Weighted, Word
from proofs_check.exact.matrices import identity, rows, stacked, total
from proofs_check.exact.poisson import Block, Move, Pair, Solution, following

Function = Mapping[Pair, fmpq]


def on_its_states(model: Weighted) -> Weighted:
    """The same process in the basis of its cone's first states, where β = 1."""
    basis = stacked(rows(model.cone.states)[: model.size])
    inverse = basis.inv()
    tables = tuple(basis * table * inverse for table in model.matrices)
    cone = Polytope(model.cone.states * inverse)
    return Weighted(model.initial * inverse, tables, basis * model.final, cone)


def corrected(solution: Solution) -> Solution:
    """p(I − R)⁻¹ and G(I − R)⁻¹."""
    inverse = (identity(solution.model.size) - solution.residual).inv()
    return replace(solution, row=solution.row * inverse, potential=solution.potential * inverse)


def exponential(value: fmpq, order: int) -> fmpq_poly:
    """exp(λ·value), up to λ^order."""
    return fmpq_poly([value**i / factorial(i) for i in range(order + 1)])


@dataclass(frozen=True)
class Chain:
    """The chain Z of an automaton with β = 1, seen in one fixed direction ξ."""

    solution: Solution

    @cached_property
    def pairs(self) -> list[Pair]:
        """Those that end a path of non-zero weights, even where the weights of paths cancel."""
        found: set[Pair] = {("", state) for state in range(self.solution.model.size)}
        for _ in range(self.solution.window - 1):
            found = {(z[0] + label, to) for z in found for _, (label, to) in self.solution.moves(z)}
        return sorted(found)

    def edges(self, pair: Pair) -> Iterator[tuple[fmpq, Move, Pair]]:
        return ((p, move, following(pair, *move)) for p, move in self.solution.moves(pair))

    def seen(self, block: Block) -> fmpq:
        """ξ·X, for a ξ with no pattern."""
        return total((index**2 - 2) * block[word] for index, word in enumerate(sorted(block)))

    def increment(self, pair: Pair, move: Move) -> fmpq:
        """ξ·D, where D = φ − h + g(z′) − g(z)."""
        solution, after = self.solution, following(pair, *move)
        gained = self.seen(solution.potential_at(after)) - self.seen(solution.potential_at(pair))
        return self.seen(solution.added(pair[0] + move[0])) + gained

    def step(self, values: Function) -> Function:
        """Pu."""
        return {z: total(p * values[to] for p, _, to in self.edges(z)) for z in self.pairs}

    def solve(self, values: Function) -> tuple[Function, fmpq]:
        """𝒢u and π(u)."""
        solution, sums = self.solution, dict.fromkeys(self.pairs, fmpq(0))
        for _ in range(solution.window - 1):
            sums, values = {z: sums[z] + values[z] for z in sums}, self.step(values)
        by_state = {state: value for (_, state), value in values.items()}.items()
        later = {z: total(solution.potential[z[1], q] * u for q, u in by_state) for z in sums}
        return {z: sums[z] + later[z] for z in sums}, total(
            solution.row[0, q] * u for q, u in by_state
        )

    def series(
        self, order: int, cross_terms: bool = True
    ) -> tuple[dict[Pair, fmpq_poly], fmpq_poly]:
        """χ(z) = exp(λξ·g(z))·ψ(z) and κ, up to λ^order."""
        psi: list[Function] = [dict.fromkeys(self.pairs, fmpq(value)) for value in (1, 0)]
        kappa = [fmpq(0), fmpq(0)]
        edges = {z: [(p, self.increment(z, m), to) for p, m, to in self.edges(z)] for z in psi[0]}
        for j in range(2, order + 1):
            source = {
                z: total(
                    p * y**i / factorial(i) * psi[j - i][to]
                    for p, y, to in edges[z]
                    for i in range(1, j + 1)
                )
                - int(cross_terms) * total(kappa[i] * psi[j - i][z] for i in range(2, j - 1))
                for z in self.pairs
            }
            solved, mean = self.solve(source)
            psi.append(solved)
            kappa.append(mean)
        chi = {
            z: exponential(self.seen(self.solution.potential_at(z)), order)
            * fmpq_poly([values[z] for values in psi])
            for z in self.pairs
        }
        return chi, fmpq_poly(kappa)

    def counted(self, labels: Word) -> Block:
        """Σ(φ − h) over the whole windows of `labels`."""
        size = self.solution.window
        windows = (labels[start : start + size] for start in range(len(labels) - size + 1))
        return self.solution.combined(*((1, self.solution.added(window)) for window in windows))
