"""Probabilistic automata with symbolic weights, and their bounds in closed form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import sympy

from verified_spectral.automata.automaton import Automaton
from verified_spectral.checker.inputs.model import Word
from verified_spectral.common.arguments import exact, whole
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, block_of, checked_basis
from verified_spectral.core.words import checked_alphabet
from verified_spectral.symbolic import formulas, kernels
from verified_spectral.symbolic.formulas import Expression
from verified_spectral.symbolic.kernels import Matrix

_RADII = {
    "theorem3": formulas.theorem3_radius,
    "sharpened": formulas.sharpened_radius,
    "entry": formulas.entry_radius,
}
# The bounds are written in these, so a weight that used one would be confused with it.
_RESERVED = {formulas.t.name, formulas.delta.name, formulas.error.name}
_LARGEST_POWER = 64


@dataclass(frozen=True)
class Mixing:
    """μ_k ≤ Cθ^k for every k, and Σμ_k ≤ `sum_mu`, wherever all of `conditions` hold."""

    C: Expression
    theta: Expression
    sum_mu: Expression
    conditions: tuple[Expression, ...]

    def latex(self) -> str:
        sides = {"C": self.C, r"\theta": self.theta, "S": self.sum_mu}
        rows = [f"{name} = {sympy.latex(value)}" for name, value in sides.items()]
        where = ", ".join(map(sympy.latex, self.conditions))
        return r", \quad ".join(rows) + (rf" \quad \text{{if }} {where}" if where else "")

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"


class Family:
    """An automaton with symbolic weights. Results hold where no weight is negative.

    Args:
        alphabet: The symbols.
        initial: The probability of each state at the start.
        transitions: `transitions[symbol][from][to]`. Rows sum to 1 for all parameters.
    """

    def __init__(
        self, *, alphabet: Iterable[object], initial: object, transitions: Mapping[Any, object]
    ) -> None:
        self.alphabet = checked_alphabet(alphabet)
        self._initial = _weights([initial], "initial")
        states = self._initial.cols
        given = (
            {str(s): m for s, m in transitions.items()} if isinstance(transitions, Mapping) else {}
        )
        if given.keys() != set(self.alphabet):
            raise InputError("expected a matrix for each symbol, by name", place="transitions")
        self._matrices = [_weights(given[s], f"transitions[{s!r}]", states) for s in self.alphabet]
        self._kernel = sum(self._matrices, sympy.zeros(states))
        self._action = kernels.on_differences(self._kernel)
        _require_unit_rows(self._initial, "initial")
        _require_unit_rows(self._kernel, "transitions")
        symbols = set().union(*(part.free_symbols for part in (self._initial, *self._matrices)))
        self.parameters = tuple(sorted(symbols, key=str))
        if taken := _RESERVED & set(map(str, symbols)):
            raise InputError(f"the bounds use the name {min(taken)}; rename that parameter")

    @classmethod
    def two_state(cls, p: Expression, q: Expression) -> "Family":
        """The chain that leaves state a with probability p and b with q, and emits its state."""
        transitions = {"a": [[1 - p, p], [0, 0]], "b": [[0, 0], [q, 1 - q]]}
        return cls(alphabet="ab", initial=[1, 0], transitions=transitions)

    def at(self, values: Mapping[Expression, object]) -> Automaton:
        """The automaton in which each parameter has its exact number from `values`."""
        if missing := [str(symbol) for symbol in self.parameters if symbol not in values]:
            raise InputError(f"no value for {', '.join(missing)}", place="values")
        point = {s: sympy.Rational(str(exact(values[s], str(s)))) for s in self.parameters}
        initial, *matrices = (part.xreplace(point) for part in (self._initial, *self._matrices))
        if not all(w.is_Rational and w >= 0 for part in (initial, *matrices) for w in part):
            raise InputError("they make a weight negative, irrational or undefined", place="values")
        return Automaton(
            alphabet=self.alphabet,
            initial=list(initial),
            transitions={s: m.tolist() for s, m in zip(self.alphabet, matrices, strict=True)},
        )

    def mixing_coefficient(self, k: Expression) -> Expression | None:
        """μ_k for a whole number k; or for a symbol k, if the eigenvalues have a closed form.

        With a symbol it holds for k ≥ 1, where the distinct eigenvalues stay distinct.
        """
        if not isinstance(k, sympy.Symbol):
            power = whole(k, "k", least=0, most=_LARGEST_POWER)
            return kernels.dobrushin(self._kernel**power) if power else sympy.Integer(1)
        if self._spectrum is not None and len(self._spectrum) <= 1:
            return self.mixing_coefficient(1) ** k
        if self._spectrum is not None:
            terms = (value**k * part for value, part in self._spectrum if value != 0)
            return kernels.dobrushin(sum(terms, sympy.zeros(self._kernel.rows)))
        if self._eigenvalues is None or 0 in self._eigenvalues:
            return None
        return kernels.dobrushin(kernels.as_row_differences(self._action**k))

    def mixing(self, *, power: int | None = None) -> Mixing:
        """C, θ and Σμ, from the eigenvalues if they have a closed form and no Jordan block.

        Otherwise θ^K = μ_K, where K is `power`, or the least at which any two rows of A^K overlap.
        """
        if power is None and self._spectrum is not None:
            return self._spectral_mixing(self._spectrum)
        if power is None:
            power = kernels.scrambling_power(self._kernel, _LARGEST_POWER)
        steps = whole(power, "power", least=1, most=_LARGEST_POWER)
        *early, last = (self.mixing_coefficient(k) or sympy.Integer(0) for k in range(steps + 1))
        theta = last ** sympy.Rational(1, steps)
        constant = kernels.largest({mu / theta**k for k, mu in enumerate(early)})
        conditions = [last < 1, *([last > 0] if steps > 1 else [])]
        return _mixing(constant, theta, sum(early) / (1 - last), conditions)

    def radius(
        self, basis: Basis | None = None, *, kind: str = "sharpened", power: int | None = None
    ) -> Expression:
        """The radius, in `formulas.t` and `formulas.delta`.

        Args:
            basis: The prefixes and suffixes; by default, those of `certify`.
            kind: theorem3, sharpened or entry.
            power: As for `mixing`.
        """
        return _formula(kind).xreplace(self._quantities(basis, kind, power))

    def sample_size(
        self, basis: Basis | None = None, *, kind: str = "sharpened", power: int | None = None
    ) -> Expression:
        """The leading term of the t at which `radius` is `formulas.error`, as that vanishes."""
        length = sympy.Dummy("length", positive=True)
        terms = sympy.Add.make_args(_formula(kind).subs(formulas.t, length))
        scaled = sympy.Add(*(term * sympy.sqrt(length) for term in terms))
        size = (scaled.subs(length, sympy.oo) / formulas.error) ** 2
        return size.xreplace(self._quantities(basis, kind, power))

    def _quantities(
        self, basis: Basis | None, kind: str, power: int | None
    ) -> dict[Expression, Expression]:
        block = block_of(checked_basis(basis, self.alphabet))
        mixing = self.mixing(power=power)
        if mixing.theta == 0 and kind != "sharpened":
            raise InputError("θ is 0, and this radius divides by it; use sharpened", place="kind")
        backward: dict[Word, Matrix] = {(): sympy.ones(self._kernel.rows, 1)}

        def vector(word: Word) -> Matrix:
            if word not in backward:
                backward[word] = self._matrices[word[0]] * vector(word[1:])
            return backward[word]

        # m is an average of these totals over the start state, so the largest holds for every t.
        totals = sum((count * vector(w) for w, count in block.multiplicity.items()), 0 * vector(()))
        return {
            formulas.C: mixing.C,
            formulas.theta: mixing.theta,
            formulas.S: mixing.sum_mu,
            formulas.L: sympy.Integer(block.window),
            formulas.d: sympy.Integer(block.dimension),
            formulas.m: kernels.largest(set(map(sympy.cancel, totals))),
        }

    @cached_property
    def _eigenvalues(self) -> list[Expression] | None:
        return kernels.eigenvalues(self._action) if self._action.rows else []

    @cached_property
    def _spectrum(self) -> list[tuple[Expression, Matrix]] | None:
        values = self._eigenvalues
        parts = None if values is None else kernels.components(self._action, values)
        if values is None or parts is None:
            return None
        return list(zip(values, map(kernels.as_row_differences, parts), strict=True))

    def _spectral_mixing(self, spectrum: list[tuple[Expression, Matrix]]) -> Mixing:
        moduli = {kernels.magnitude(value) for value, _ in spectrum}
        theta = kernels.largest(moduli)
        constant = kernels.dobrushin(*(part for _, part in spectrum)) if spectrum else 1
        apart = [sympy.Ne(one, other) for (one, _), (other, _) in combinations(spectrum, 2)]
        return _mixing(sympy.sympify(constant), theta, constant / (1 - theta), [theta < 1, *apart])

    def __repr__(self) -> str:
        size = f"{self._kernel.rows} states, {len(self.alphabet)} symbols"
        return f"<Family: {size}, parameters {', '.join(map(str, self.parameters)) or 'none'}>"


def _mixing(
    constant: Expression, theta: Expression, sum_mu: Expression, conditions: list[Expression]
) -> Mixing:
    if sympy.false in conditions:
        raise InputError(
            "no θ below 1 is found: the chain does not mix, or `power` does not suit it"
        )
    return Mixing(constant, theta, sum_mu, tuple(c for c in conditions if c is not sympy.true))


def _formula(kind: str) -> Expression:
    if not isinstance(kind, str) or kind not in _RADII:
        raise InputError(f"expected one of {', '.join(_RADII)}, found {kind!r:.40}", place="kind")
    return _RADII[kind]


def _weights(rows: Any, place: str, states: int | None = None) -> Matrix:
    def weight(entry: Any) -> Expression:
        if isinstance(entry, sympy.Expr):
            return entry.xreplace({f: sympy.Rational(str(f)) for f in entry.atoms(sympy.Float)})
        return sympy.Rational(str(exact(entry, place)))

    try:
        table = rows.tolist() if hasattr(rows, "tolist") else rows
        matrix = sympy.Matrix([[weight(entry) for entry in row] for row in table])
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError("expected rows of equal length", place=place) from None
    if not matrix.cols or (states is not None and matrix.shape != (states, states)):
        raise InputError("expected a weight for each state, in each row", place=place)
    if any(entry.is_negative for entry in matrix):
        raise InputError("a weight is negative; a family must be probabilistic", place=place)
    return matrix


def _require_unit_rows(matrix: Matrix, place: str) -> None:
    for index in range(matrix.rows):
        if (total := sympy.simplify(sum(matrix.row(index)))) != 1:
            raise InputError(f"row {index} sums to {total}, not to 1", place=place)
