"""A small weighted automaton with a polyhedral backward cone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, product
from string import ascii_lowercase

from flint import fmpq, fmpq_mat

from proofs_check.engine.counterexample_text import text
from proofs_check.exact.matrices import identity, matrix, ones, rank, rows, scalar, stacked, summed
from verified_spectral.automata.automaton import Automaton

# Symbols are the letters a, b, …, so that a word is a string.
Word = str
Law = Mapping[Word, fmpq]


@dataclass(frozen=True, eq=False)
class Polytope:
    """The cone {v : states·v ≥ 0}, where states·β = 1. The identity gives the orthant."""

    states: fmpq_mat

    @cached_property
    def corners(self) -> list[fmpq_mat]:
        """The vertices of the unit ball −β ≤ v ≤ β."""
        size = self.states.ncols()
        faces = (stacked(chosen) for chosen in combinations(rows(self.states), size))
        points = (
            face.solve(fmpq_mat(size, 1, signs))
            for face in faces
            if face.det()
            for signs in product((1, -1), repeat=size)
        )
        return list({str(point): point for point in points if self.norm(point) <= 1}.values())

    def contains(self, column: fmpq_mat) -> bool:
        return all(entry >= 0 for entry in (self.states * column).entries())

    def admits(self, row: fmpq_mat, final: fmpq_mat) -> bool:
        """Whether the row is non-negative on the cone, which the points β + corner generate."""
        return all(scalar(row * (final + corner)) >= 0 for corner in self.corners)

    def norm(self, column: fmpq_mat) -> fmpq:
        return fmpq(max(map(abs, (self.states * column).entries())))

    def dual_norm(self, row: fmpq_mat) -> fmpq:
        return max(scalar(row * corner) for corner in self.corners)

    def induced_norm(self, table: fmpq_mat) -> fmpq:
        return max(self.norm(table * corner) for corner in self.corners)

    def contraction(self, table: fmpq_mat) -> fmpq:
        """The largest ‖νM‖/‖ν‖ with νβ = 0. Halved differences of states span those ν's ball."""
        pairs = combinations(rows(self.states), 2)
        return max((self.dual_norm((a - b) * table) / 2 for a, b in pairs), default=fmpq(0))


@dataclass(frozen=True, eq=False)
class Weighted:
    initial: fmpq_mat
    matrices: tuple[fmpq_mat, ...]
    final: fmpq_mat
    cone: Polytope
    _products: dict[Word, fmpq_mat] = field(default_factory=dict, init=False)
    _mu: dict[int, fmpq] = field(default_factory=dict, init=False)
    _laws: dict[int, Law] = field(default_factory=dict, init=False)

    @property
    def size(self) -> int:
        return int(self.initial.ncols())

    @property
    def alphabet(self) -> str:
        return ascii_lowercase[: len(self.matrices)]

    @cached_property
    def kernel(self) -> fmpq_mat:
        return summed(self.matrices)

    def along(self, word: Word) -> fmpq_mat:
        """A_w."""
        if not word:
            return identity(self.size)
        if word not in self._products:
            self._products[word] = self.along(word[:-1]) * self.matrices[ord(word[-1]) - ord("a")]
        return self._products[word]

    def weight(self, word: Word) -> fmpq:
        return scalar(self.initial * self.along(word) * self.final)

    def state_after(self, steps: int) -> fmpq_mat:
        return self.initial * self.kernel**steps

    def weight_after(self, steps: int, word: Word) -> fmpq:
        """f(Σ^steps w)."""
        return scalar(self.state_after(steps) * self.along(word) * self.final)

    def words(self, length: int) -> list[Word]:
        return words(self.alphabet, length)

    def words_up_to(self, length: int) -> list[Word]:
        return list(words_up_to(self.alphabet, length))

    def law(self, length: int) -> Law:
        if length not in self._laws:
            self._laws[length] = {w: p for w in self.words(length) if (p := self.weight(w))}
        return self._laws[length]

    def started_at(self, initial: fmpq_mat) -> "Weighted":
        return replace(self, initial=initial)

    def averaged(self, length: int) -> "Weighted":
        """The Cesàro average over t = `length` steps."""
        return self.started_at(summed(map(self.state_after, range(length))) / length)

    def hankel(self, prefixes: Iterable[Word], suffixes: Sequence[Word]) -> fmpq_mat:
        return fmpq_mat([[self.weight(u + v) for v in suffixes] for u in prefixes])

    @cached_property
    def hankel_rank(self) -> int:
        """The rank of the whole Hankel matrix, which words shorter than n already attain."""
        short = self.words_up_to(self.size - 1)
        return rank(self.hankel(short, short))

    def mu(self, steps: int) -> fmpq:
        """μ_k, with μ₀ = 1 even for one state."""
        if steps not in self._mu:
            self._mu[steps] = self.cone.contraction(self.kernel**steps) if steps else fmpq(1)
        return self._mu[steps]

    @cached_property
    def has_backward_cone(self) -> bool:
        """Whether `cone` meets the three conditions of Section 4.1."""
        images = (state * table for state in rows(self.cone.states) for table in self.matrices)
        normalised = self.cone.states * self.final == ones(self.cone.states.nrows())
        return bool(normalised) and all(
            self.cone.admits(row, self.final) for row in (self.initial, *images)
        )

    def as_automaton(self) -> Automaton:
        return Automaton(
            alphabet=self.alphabet,
            initial=self.initial.entries(),
            final=self.final.entries(),
            transitions={s: m.tolist() for s, m in zip(self.alphabet, self.matrices, strict=True)},
        )

    def __str__(self) -> str:
        parts = {"α": self.initial.entries()}
        parts |= {f"A_{s}": m for s, m in zip(self.alphabet, self.matrices, strict=True)}
        if self.final != ones(self.size):
            parts["β"] = self.final.entries()
        return "⟨" + ", ".join(f"{name} = {text(value)}" for name, value in parts.items()) + "⟩"


def words(alphabet: str, length: int) -> list[Word]:
    return ["".join(letters) for letters in product(alphabet, repeat=length)]


def words_up_to(alphabet: str, length: int) -> tuple[Word, ...]:
    return tuple(word for size in range(length + 1) for word in words(alphabet, size))


def weighted(
    initial: str | fmpq_mat,
    *matrices: str | fmpq_mat,
    final: str | None = None,
    states: str | fmpq_mat | None = None,
) -> Weighted:
    """β is all ones, and the cone is the orthant, unless they are given."""
    start, *tables = _parsed((initial, *matrices))
    size = start.ncols()
    (vertices,) = _parsed([identity(size) if states is None else states])
    stop = ones(size) if final is None else matrix(final).transpose()
    return Weighted(start, tuple(tables), stop, Polytope(vertices))


def chain(kernel: str | fmpq_mat) -> Weighted:
    """A kernel as an automaton with one symbol, started uniformly."""
    (table,) = _parsed([kernel])
    return weighted(ones(table.nrows()).transpose() / table.nrows(), table)


def _parsed(tables: Iterable[str | fmpq_mat]) -> Iterator[fmpq_mat]:
    return (matrix(table) if isinstance(table, str) else table for table in tables)
