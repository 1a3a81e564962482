"""Automata with symbolic weights, and their bounds in closed form."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import sympy

from verified_spectral.automata.automaton import Automaton
from verified_spectral.checker.inputs.model import Word
from verified_spectral.common import arguments, latex
from verified_spectral.common.arguments import exact, whole
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, block_of, checked_basis
from verified_spectral.core.words import checked_alphabet
from verified_spectral.symbolic import formulas, kernels
from verified_spectral.symbolic.budget import time_limit
from verified_spectral.symbolic.formulas import Expression
from verified_spectral.symbolic.kernels import Matrix
from verified_spectral.symbolic.mean_square import mean_square_constant

_RADII = {
    "theorem3": formulas.theorem3_radius,
    "sharpened": formulas.sharpened_radius,
    "entry": formulas.entry_radius,
}
# The tight radii tend to √(V·factor/t), where V is the mean-square constant.
_TIGHT_FACTORS = {
    "variance": 1 / formulas.delta,
    "martingale": 2 * sympy.log(2 / formulas.delta),
    # Without its matrices, which only narrow it.
    "moment": (sympy.factorial2(formulas.order - 1) / formulas.delta) ** (2 / formulas.order),
}
# The bounds are written in these, so a weight that used one would be confused with it.
_RESERVED = {formulas.t.name, formulas.delta.name, formulas.error.name}
_LARGEST_POWER = 64
# In characters of Python; about what fits on a line of the table.
_LONGEST_FRACTION = 60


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
    """An automaton with symbolic weights. Results hold where its members are stochastic.

    Args:
        alphabet: The symbols.
        initial: α, the weight of each state at the start.
        transitions: `transitions[symbol][from][to]`, with Aβ = β for all parameters.
        final: β, by default ones. Giving it, or a negative weight, makes the family signed.
        seconds: The CPU time that one method may take.
        max_terms: The most terms in a mean-square constant, over all its factors.
    """

    def __init__(
        self,
        *,
        alphabet: Iterable[object],
        initial: object,
        transitions: Mapping[Any, object],
        final: object = None,
        seconds: float = 30,
        max_terms: int = 200,
    ) -> None:
        self._seconds = arguments.seconds(seconds, "seconds")
        self._max_terms = whole(max_terms, "max_terms", least=1)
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
        self._final = sympy.ones(states, 1) if final is None else _weights([final], "final").T
        if self._final.rows != states:
            raise InputError("expected a weight for each state", place="final")
        _require_row_sums(self._initial * self._final, [1], "initial")
        _require_row_sums(self._kernel * self._final, self._final, "transitions")
        self._parts = (self._initial, self._final, *self._matrices)
        self._is_signed = final is not None or any(w.is_negative for p in self._parts for w in p)
        symbols = set().union(*(part.free_symbols for part in self._parts))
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
        initial, final, *matrices = parts = [part.xreplace(point) for part in self._parts]
        if not all(w.is_Rational for part in parts for w in part):
            raise InputError("they make a weight irrational or undefined", place="values")
        if not self._is_signed and any(w < 0 for part in parts for w in part):
            cause = "they make a weight negative; give the family `final` if it is signed"
            raise InputError(cause, place="values")
        return Automaton(
            alphabet=self.alphabet,
            initial=list(initial),
            final=list(final),
            transitions={s: m.tolist() for s, m in zip(self.alphabet, matrices, strict=True)},
        )

    def mean_square_constant(self, basis: Basis | None = None) -> Expression:
        """V, the limit of t·E‖Ĥ − H̄_t‖²_F, factored. It holds where 1 is a simple eigenvalue of A.

        Args:
            basis: The prefixes and suffixes; by default, those of `certify`.
        """
        with time_limit(self._seconds):
            block = block_of(checked_basis(basis, self.alphabet))
            initial, final, *matrices = self._parts
            return mean_square_constant(initial, matrices, final, block, self._max_terms)

    def mixing_coefficient(self, k: Expression) -> Expression | None:
        """μ_k for a whole number k; or for a symbol k, if the eigenvalues have a closed form.

        With a symbol it holds for k ≥ 1, where the distinct eigenvalues stay distinct.
        """
        with time_limit(self._seconds):
            self._require_probabilistic()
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
        with time_limit(self._seconds):
            self._require_probabilistic()
            if power is None and self._spectrum is not None:
                return self._spectral_mixing(self._spectrum)
            if power is None:
                power = kernels.scrambling_power(self._kernel, _LARGEST_POWER)
            steps = whole(power, "power", least=1, most=_LARGEST_POWER)
            *early, last = (
                self.mixing_coefficient(k) or sympy.Integer(0) for k in range(steps + 1)
            )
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
            kind: theorem3, sharpened or entry; or variance, martingale or moment, for the
                leading term as t grows. That of moment has an even `formulas.order` too.
            power: As for `mixing`.
        """
        if _checked_kind(kind) in _TIGHT_FACTORS:
            return sympy.sqrt(self.mean_square_constant(basis) * _TIGHT_FACTORS[kind] / formulas.t)
        return _RADII[kind].xreplace(self._quantities(basis, kind, power))

    def sample_size(
        self, basis: Basis | None = None, *, kind: str = "sharpened", power: int | None = None
    ) -> Expression:
        """The leading term of the t at which `radius` is `formulas.error`, as that vanishes."""
        if _checked_kind(kind) in _TIGHT_FACTORS:
            return self.mean_square_constant(basis) * _TIGHT_FACTORS[kind] / formulas.error**2
        length = sympy.Dummy("length", positive=True)
        terms = sympy.Add.make_args(_RADII[kind].subs(formulas.t, length))
        scaled = sympy.Add(*(term * sympy.sqrt(length) for term in terms))
        size = (scaled.subs(length, sympy.oo) / formulas.error) ** 2
        return size.xreplace(self._quantities(basis, kind, power))

    def latex(self, basis: Basis | None = None) -> str:
        """V and the leading terms of the tight radii and sample sizes, as a LaTeX table.

        Args:
            basis: As for `mean_square_constant`.
        """
        constant = sympy.Symbol("V")
        rows = {}
        for kind, factor in _TIGHT_FACTORS.items():
            rows[f"Radius, {kind}"] = sympy.sqrt(constant * factor / formulas.t)
            rows[f"Sample size, {kind}"] = constant * factor / formulas.error**2
        cells = [("Mean-square constant $V$", _breakable(self.mean_square_constant(basis)))]
        cells += [(name, _displayed(value)) for name, value in rows.items()]
        return latex.table(("Quantity", "Leading term"), cells, widths=(0.4, 0.6))

    def _require_probabilistic(self) -> None:
        if self._is_signed:
            raise InputError(
                "a signed family mixes in the norm of a cone, which has no closed form here; use "
                "`mean_square_constant`, or the kind variance"
            )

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


def _displayed(value: Expression) -> str:
    return rf"$\displaystyle {sympy.latex(value, symbol_names={formulas.order: 'm'})}$"


def _breakable(value: Expression) -> str:
    """TeX breaks no fraction and no tall bracket, so a long formula gets neither."""
    if len(str(value)) <= _LONGEST_FRACTION:
        return _displayed(value)
    parts = (f"({sympy.latex(part)})" for part in sympy.fraction(value) if part != 1)
    return re.sub(r"\\(left|right)(?=[()])", "", f"${' / '.join(parts)}$")


def _checked_kind(kind: str) -> str:
    if kind not in (kinds := [*_RADII, *_TIGHT_FACTORS]):
        raise InputError(f"expected one of {', '.join(kinds)}, found {kind!r:.40}", place="kind")
    return kind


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
    return matrix


def _require_row_sums(totals: Matrix, expected: Matrix, place: str) -> None:
    for index, (total, wanted) in enumerate(zip(totals, expected, strict=True)):
        if sympy.simplify(total - wanted) != 0:
            cause = f"row {index} sums to {sympy.simplify(total)}, not to {wanted}"
            raise InputError(cause, place=place)
