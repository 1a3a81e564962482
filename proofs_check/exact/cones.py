"""Automata with a cone of each kind, built with their witnesses, so that no search is needed."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, combinations_with_replacement, product
from typing import Any

from flint import fmpq, fmpq_mat

from proofs_check.exact import grids
from proofs_check.exact.automata import Weighted, weighted
from proofs_check.exact.matrices import as_text, diagonal, matrix, rows, stacked
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.cones import verify_cones
from verified_spectral.checker.inputs.parsing import Node, Rejected
from verified_spectral.checker.mixing.geometry import Geometry
from verified_spectral.core.weighted import model_of

POWERS = 4
_FORM = matrix("1 0 0; 0 -1 0; 0 0 -1")
_TURN = matrix("1 0 0; 0 3/5 4/5; 0 -4/5 3/5")
_BOOST = matrix("5/4 3/4 0; 3/4 5/4 0; 0 0 1")
_ORTHOGONAL = (matrix("1 2 2; 2 1 -2; 2 -2 1") / 3, _TURN)
_CELLS = list(combinations_with_replacement(range(3), 2))


@dataclass(frozen=True, eq=False)
class Witnessed:
    """A model and a cone witness for the checker to read. `model.cone` is not used."""

    model: Weighted
    cone: dict[str, Any]
    hint: Any = None

    @cached_property
    def geometry(self) -> Geometry | None:
        """What the checker concludes, or None if it rejects the witness."""
        witness = {
            "space": {},
            "cone": self.cone,
            "probe": [str(index) for index in range(self.model.size)],
            "powers": [[power, self.hint] for power in range(1, POWERS + 1)],
        }
        try:
            return verify_cones(model_of(self.model.as_automaton()), Node(witness), Budget())
        except Rejected:
            return None

    def mu(self, steps: int) -> fmpq:
        """The checker's upper bound on μ_k."""
        decay = self.geometry.decay if self.geometry else None
        return dict(decay.checkpoints)[steps] if decay and steps else fmpq(1)

    def __str__(self) -> str:
        return f"{self.model} with a {self.cone['kind']} cone"


def polyhedral(model: Weighted) -> Witnessed:
    states = rows(model.cone.states)
    frames = [list(frame) for frame in combinations(range(len(states)), model.size)]

    def mixture(row: fmpq_mat) -> fmpq_mat:
        """The row as a mixture of states, if it is one; otherwise some weight is negative."""
        for frame in frames:
            shares = (row * stacked(states[i] for i in frame).inv()).entries()
            if min(shares) >= 0:
                break
        placed = dict(zip(frame, shares, strict=True))
        return fmpq_mat([[placed.get(index, 0) for index in range(len(states))]])

    cone = {
        "kind": "polyhedral",
        "states": as_text(model.cone.states),
        "initial": as_text(mixture(model.initial))[0],
        "multipliers": [as_text(stacked(mixture(x * m) for x in states)) for m in model.matrices],
    }
    return Witnessed(model, cone, frames)


def lorentz(scale: fmpq, motion: fmpq_mat, reset: fmpq_mat) -> Witnessed:
    """A probability clock: a moves the state over a disc, and b resets it."""
    moving, final = scale * motion, matrix("1; 0; 0")
    model = weighted("1 4/5 0", moving, (final - moving * final) * reset, final="1 0 0")
    cone = {"kind": "lorentz", "form": as_text(_FORM), "multipliers": [str(scale**2), "0"]}
    return Witnessed(model, cone)


def semidefinite(start: str, operators: Iterable[fmpq_mat]) -> Witnessed:
    """A hidden quantum model of order 3, in which the symbol of K takes ρ to KᵀρK."""

    def image(cell: tuple[int, int], kraus: fmpq_mat) -> list[fmpq]:
        unit = fmpq_mat(3, 3)
        unit[cell] = unit[cell[::-1]] = 1
        moved = kraus.transpose() * unit * kraus
        return [moved[place] for place in _CELLS]

    krauses = list(operators)
    tables = (fmpq_mat([image(cell, kraus) for cell in _CELLS]) for kraus in krauses)
    flat = (stacked([kraus]) for kraus in krauses)
    cone = {"kind": "semidefinite", "choi": [as_text(row.transpose() * row) for row in flat]}
    return Witnessed(weighted(start, *tables, final="1 0 0 1 0 1"), cone)


@cache
def candidates() -> tuple[Witnessed, ...]:
    """For each kind of cone, automata that are stochastic and automata that nearly are."""
    square = grids.signed()[:36:5]
    outside = [model.started_at(matrix("1 -6/5 0")) for model in square[:2]]
    scales = [fmpq(n, 10) for n in (-2, 3, 5, 6, 9, 11)]
    resets = (matrix("1 0 1"), matrix("1 -1/2 0"), matrix("1 3 0"))
    cosines, sines = (diagonal(matrix(row).entries()) for row in ("1 3/5 5/13", "0 4/5 12/13"))
    starts = ("1 0 0 0 0 0", "1/3 1/3 1/3 1/3 1/3 1/3", "2 0 0 -1 0 0")
    return (
        *map(polyhedral, (*square, *outside, *grids.signed()[36:39])),
        *(lorentz(*chosen) for chosen in product(scales, (_TURN, _BOOST * _TURN), resets)),
        *(
            semidefinite(start, (cosines * first, sines * second))
            for start, (first, second) in product(
                starts, combinations_with_replacement(_ORTHOGONAL, 2)
            )
        ),
    )


def accepted() -> list[Witnessed]:
    return [candidate for candidate in candidates() if candidate.geometry]
