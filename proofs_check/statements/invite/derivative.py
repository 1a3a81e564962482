"""Section A: the derivative of one step's log-probability by β.

The chain is P_ij = w_ij / Σ_l w_il with w = e^β off the diagonal, so ∂/∂β_ij is w_ij ∂/∂w_ij and
everything is a rational function of w. The list is 0, 1, 2, …, which loses nothing, since the
weights are symbols.
"""

from collections.abc import Iterator
from functools import cache
from itertools import permutations
from typing import Any

import sympy
from sympy.polys.matrices import DomainMatrix

from proofs_check import (
    Claim,
    Counterexample,
    Enumeration,
    Identity,
    Scale,
    Substitute,
    Vary,
    observed,
)
from proofs_check.evidence import Expression
from proofs_check.evidence.cases import Observation

k, m = sympy.symbols("k m")
Q, N, Q2, N2 = (sympy.MatrixSymbol(name, k, k) for name in ("Q", "N", "Q'", "N'"))
R, R2 = (sympy.MatrixSymbol(name, k, m) for name in ("R", "R'"))
_INVERSES = [(Q * N, N - sympy.Identity(k)), (N2 * Q2, N2 - sympy.Identity(k))]
_INSTANCE = {
    Q: sympy.Matrix([[0, 1], [0, 0]]),
    N: sympy.Matrix([[1, 1], [0, 1]]),
    Q2: sympy.Matrix([[0, 0], [1, 0]]),
    N2: sympy.Matrix([[1, 0], [1, 1]]),
}

INVERSE = Claim(
    id="invite.gradient.inverse",
    source="Section A, first display",
    reading="For N = (I − Q)⁻¹ and N′ = (I − Q′)⁻¹, N′ − N = N′(Q′ − Q)N.",
    evidence=Identity(left=N2 - N, right=N2 * (Q2 - Q) * N, rules=_INVERSES, instance=_INSTANCE),
    mutants=[Scale(by=-1), Substitute(Q2, Q2.T)],
    note="As Q′ tends to Q along one entry, this is ∂N_kl/∂Q_ij = N_ki N_jl.",
)

PRODUCT = Claim(
    id="invite.gradient.product",
    source="Section A, the derivative of NR",
    reading="N′R′ − NR = N′((Q′ − Q)NR + R′ − R), whose two terms are the section's two sums.",
    evidence=Identity(
        left=N2 * R2 - N * R,
        right=N2 * ((Q2 - Q) * N * R + R2 - R),
        rules=_INVERSES,
        instance=_INSTANCE,
    ),
    mutants=[Substitute(R2, R), Substitute(N2, N)],
)

w_j, w_c, rest = sympy.symbols("w_j w_c rest", real=True)
_TOTAL = w_j + w_c + rest
_ROW = sympy.ImmutableMatrix([w_j, w_c]) / _TOTAL

SOFTMAX = Claim(
    id="invite.gradient.softmax",
    source="Section A, second display",
    reading="∂P_ic/∂β_ij = P_ic(1{j = c} − P_ij), for c = j and for any other c. `rest` is the "
    "weight of the row's remaining entries.",
    evidence=Identity(
        given=[w_j > 0, w_c > 0, rest >= 0],
        left=w_j * _ROW.diff(w_j),
        right=sympy.ImmutableMatrix([_ROW[0] * (1 - _ROW[0]), -_ROW[1] * _ROW[0]]),
    ),
    mutants=[Scale(by=-1), Substitute(rest, 0)],
)

# The symbols of the last two lines, for a state i that is among the first k items.
N_ki, P_ij, P_ia, step, QNR_i, NR_j, j_visited, j_next = _TERMS = sympy.symbols(
    "N_ki P_ij P_ia step QNR_i NR_j j_visited j_next", real=True
)
_COLLECTED = N_ki / step * (-P_ij * QNR_i + j_visited * P_ij * NR_j - P_ia * P_ij + j_next * P_ia)
_LAST_LINE = N_ki * P_ij / step * (-QNR_i + j_visited * NR_j * P_ia * (j_next / P_ij - 1))
_REPAIRED = N_ki * P_ij / step * (-QNR_i + j_visited * NR_j + P_ia * (j_next / P_ij - 1))


@cache
def _symbolic_step(states: int, visited: int) -> dict[tuple[int, int], tuple[Any, list[Any]]]:
    """For each edge from a visited state: the true derivative, and the values of `_TERMS`."""
    edges = [(i, j) for i, j in permutations(range(states), 2) if i < visited]
    field = sympy.QQ.frac_field(*(sympy.Symbol(f"w{i}{j}", real=True) for i, j in edges))
    w = dict(zip(edges, field.gens, strict=True))
    totals = [sum(w[i, j] for j in range(states) if j != i) for i in range(visited)]
    rows = [[w.get((i, j), field.zero) / totals[i] for j in range(states)] for i in range(visited)]
    block = DomainMatrix(rows, (visited, states), field)
    inside = block[:, :visited]
    fundamental = (DomainMatrix.eye(visited, field).to_dense() - inside).inv()
    absorbed = fundamental * block[:, visited : visited + 1]
    last_row = fundamental.to_list()[-1]
    nr, qnr = absorbed.to_list_flat(), (inside * absorbed).to_list_flat()
    return {
        (i, j): (
            w[i, j] * nr[-1].diff(w[i, j]) / nr[-1],
            [
                *(last_row[i], rows[i][j], rows[i][visited], nr[-1], qnr[i]),
                *(nr[j] if j < visited else field.zero, int(j < visited), int(j == visited)),
            ],
        )
        for i, j in edges
    }


@cache
def _evaluator(line: Expression) -> Any:
    return sympy.lambdify(_TERMS, line, modules=[])


def _edges() -> Iterator[dict[str, Any]]:
    for states, visited in ((3, 1), (3, 2), (4, 1), (4, 2), (5, 2)):
        for edge in _symbolic_step(states, visited):
            yield {"states": states, "visited": visited, "edge": edge}


def _line_is_derivative(
    states: int, visited: int, edge: tuple[int, int], line: Expression = _COLLECTED
) -> Observation:
    derivative, terms = _symbolic_step(states, visited)[edge]
    printed = _evaluator(line)(*terms)
    return observed(not (derivative - printed), derivative=derivative, line=printed)


def _last_line_at_uniform(states: int, edge: tuple[int, int], plus: bool = False) -> Observation:
    derivative, terms = _symbolic_step(states, 1)[edge]
    line = _evaluator(_REPAIRED if plus else _LAST_LINE)
    uniform = dict.fromkeys(derivative.field.symbols, 1)
    true, printed = (value.as_expr().subs(uniform) for value in (derivative, line(*terms)))
    return observed(true == printed, derivative=true, last_line=printed)


LAST_LINE_REPAIRED = Claim(
    id="invite.gradient.last-line.repaired",
    source="Section A, last line",
    reading="With a “+” before P_{i,a_{k+1}}, the last line equals the one before it.",
    evidence=Identity(given=[step > 0, P_ij > 0], left=_COLLECTED, right=_REPAIRED),
    mutants=[Substitute(_REPAIRED, _LAST_LINE)],
)

LAST_LINE = Claim(
    id="invite.gradient.last-line",
    source="Section A, last line, as transcribed",
    reading="The derivative is N_{kσ(i)} P_ij / P(a_{k+1} | a_{1:k}) times −(QNR)_{σ(i)1} + "
    "1{σ(j) ≤ k} (NR)_{σ(j)1} P_{i,a_{k+1}} (1{a_{k+1} = j}/P_ij − 1).",
    evidence=Counterexample(
        at={"states": 3, "edge": (0, 1)},
        control={"plus": True},
        holds=_last_line_at_uniform,
    ),
    repair=LAST_LINE_REPAIRED,
    note="A “+” is missing. The witness is the uniform chain on three states and the list (0, 1). "
    "The line before it is right.",
)

GRADIENT = Claim(
    id="invite.gradient",
    source="Section A",
    reading="The second-to-last line is ∂ log P(a_{k+1} | a_{1:k})/∂β_ij. Each case is an identity "
    "of rational functions, so it holds for all weights on that number of states.",
    evidence=Enumeration(cases=_edges, holds=_line_is_derivative),
    steps=[INVERSE, SOFTMAX, PRODUCT, LAST_LINE, LAST_LINE_REPAIRED],
    mutants=[
        Vary("the last line, as transcribed", line=_LAST_LINE),
        Vary("returns to visited states are ignored", line=_COLLECTED.subs(j_visited, 0)),
    ],
)

CLAIMS = (GRADIENT,)
