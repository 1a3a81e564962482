"""A quantum model given by Kraus operators alone: the symbol σ takes ρ to Σ KρK†.

A complex matrix X + iY is held as the real one [[X, −Y], [Y, X]], so that the checker's cone of
real density matrices serves both kinds.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Complex, Real
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat

from verified_spectral.automata.automaton import Automaton
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.cones.algebra import Algebra, identity
from verified_spectral.checker.cones.semidefinite import cells, channel
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import Origin, with_origin
from verified_spectral.core.words import checked_alphabet
from verified_spectral.formats.models.rounding import TOLERANCE, Rounding, shown

MAX_KRAUS_ROWS = 12

# The imaginary part starts at the last sign that is not an exponent's.
_COMPLEX = re.compile(r"\(?(.*?)((?:(?<![eE])[-+]|^)(?:[^-+]|(?<=[eE])[-+])*?)\*?(?:[ijI]|im)\)?")


class _Parts(NamedTuple):
    real: fmpq_mat
    imaginary: fmpq_mat


def kraus_automaton(fields: Mapping[str, Any], origin: Origin, rounding: Rounding) -> Automaton:
    """From `kraus`, and optionally `alphabet` and `initial`, a density matrix or a state vector."""
    given = _operators(fields["kraus"], fields.get("alphabet"))
    everything = [operator for operators in given.values() for operator in operators]
    size = everything[0].real.nrows()
    start = _start(fields.get("initial"), size)
    is_complex = any(any(parts.imaginary.entries()) for parts in everything)
    order = size * (1 + is_complex)
    if order > MAX_KRAUS_ROWS:
        cause = f"the limit is {MAX_KRAUS_ROWS} rows, or {MAX_KRAUS_ROWS // 2} if they are complex"
        raise InputError(cause, place="kraus")
    # Real operators never see the imaginary part of ρ.
    state = _density(_real_form(start), rounding) if is_complex else _real_part(start, rounding)
    operators = _trace_preserving(
        {s: [_real_form(k) if is_complex else k.real for k in ks] for s, ks in given.items()},
        rounding,
    )
    if is_complex:
        # K(1 ± i)/2 together act as K does, and erase the real matrices that stand for no ρ.
        half = identity(size) / 2
        phases = [_real_form(_Parts(half, half * sign)) for sign in (1, -1)]
        operators = {s: [k * phase for k in ks for phase in phases] for s, ks in operators.items()}
    automaton = Automaton(
        alphabet=operators,
        initial=[state[cell] for cell in cells(order)],
        final=[int(i == j) for i, j in cells(order)],
        transitions={
            s: channel(choi_matrix(ks, order), order).tolist() for s, ks in operators.items()
        },
    )
    written = {
        s: [[list(map(str, row)) for row in k.tolist()] for k in ks] for s, ks in operators.items()
    }
    annotations = {**origin.annotations, "kraus": written}
    origin = replace(origin, annotations=annotations, notices=rounding.notices)
    return with_origin(automaton, replace(origin, repaired=rounding.repaired))


def choi_matrix(operators: Iterable[fmpq_mat], order: int) -> fmpq_mat:
    flat = fmpq_mat([matrix.transpose().entries() for matrix in operators] or [[0] * order**2])
    return flat.transpose() * flat


def _operators(kraus: object, alphabet: Any) -> dict[str, list[_Parts]]:
    if not isinstance(kraus, Mapping):
        raise InputError("expected a list of matrices for each symbol, by name", place="kraus")
    named = {str(symbol): operators for symbol, operators in kraus.items()}
    symbols = checked_alphabet(named if alphabet is None else alphabet)
    if strays := named.keys() ^ set(symbols):
        raise InputError(f"only one of it and the alphabet has {min(strays)!r:.40}", place="kraus")
    found: dict[str, list[_Parts]] = {}
    size = None
    for symbol in symbols:
        place, found[symbol] = f"kraus[{symbol!r:.40}]", []
        items = _items(named[symbol], place)
        # One operator may stand for the list of it alone.
        for index, item in enumerate([items] if _depth(items) == 2 else items):
            size = size or len(_items(item, f"{place}[{index}]"))
            found[symbol].append(_matrix(item, size, size, f"{place}[{index}]"))
    if not size:
        raise InputError("there is no operator", place="kraus")
    return found


def _start(initial: Any, size: int) -> _Parts:
    """ρ, of trace about 1. By default nothing is known of the state."""
    if initial is None:
        return _Parts(identity(size) / size, fmpq_mat(size, size))
    if size > 1 and _depth(initial) > 1 and all(_depth(x) and len(x) == 1 for x in initial):
        initial = [row[0] for row in initial]  # A ket is a column.
    elif _depth(initial) > 1:
        return _matrix(initial, size, size, "initial")
    x, y = _matrix([initial], 1, size, "initial")
    return _Parts(x.transpose() * x + y.transpose() * y, y.transpose() * x - x.transpose() * y)


def _real_part(start: _Parts, rounding: Rounding) -> fmpq_mat:
    size, whole = start.real.nrows(), _density(_real_form(start), rounding)
    return fmpq_mat([row[:size] for row in whole.tolist()[:size]]) * 2


def _density(matrix: fmpq_mat, rounding: Rounding) -> fmpq_mat:
    """The real form of ρ, scaled to trace 1. A rounded pure state needs a little of I as well."""
    unit, symmetric = identity(matrix.nrows()), (matrix + matrix.transpose()) / 2
    if max(map(abs, (matrix - symmetric).entries())) > TOLERANCE:
        raise InputError("a density matrix equals its conjugate transpose", place="initial")
    for lift in (0, *(TOLERANCE / 10**digits for digits in range(15, -1, -1))):
        lifted = symmetric + unit * lift
        if Algebra(Budget()).is_semidefinite(lifted):
            trace = sum(lifted[i, i] for i in range(lifted.nrows()))
            return lifted / (2 * rounding.divisor(trace / 2, "initial"))
    raise InputError("a density matrix has no negative eigenvalue", place="initial")


def _trace_preserving(
    operators: dict[str, list[fmpq_mat]], rounding: Rounding
) -> dict[str, list[fmpq_mat]]:
    """With M = ΣKᵀK near I, the operators 2K(I + M)⁻¹ and (I − M)(I + M)⁻¹ have exactly M = I.

    The extra one is as small as the rounding, and its probability is the square of that.
    """
    first, *others = (k.transpose() * k for ks in operators.values() for k in ks)
    total, unit = sum(others, first), identity(first.nrows())
    if not (miss := max((total - unit).entries(), key=abs)):
        return operators
    if abs(miss) > TOLERANCE:
        cause = f"ΣK†K over all symbols must be the identity, and an entry is off by {shown(miss)}"
        products = (k * k.transpose() for ks in operators.values() for k in ks)
        if max(map(abs, sum(products, -unit).entries())) <= TOLERANCE:
            cause += "; ΣKK† is the identity, so these may be the adjoints"
        raise InputError(cause, place="kraus")
    rounding.divisor(1 + miss, "the Kraus operators' ΣK†K")
    inverse = (unit + total).inv()
    scaled = {symbol: [k * inverse * 2 for k in ks] for symbol, ks in operators.items()}
    next(filter(None, scaled.values())).append((unit - total) * inverse)
    return scaled


def _real_form(parts: _Parts) -> fmpq_mat:
    halves = ((parts.real, -parts.imaginary), (parts.imaginary, parts.real))
    return fmpq_mat(
        [
            a + b
            for left, right in halves
            for a, b in zip(left.tolist(), right.tolist(), strict=True)
        ]
    )


def _matrix(value: object, height: int, width: int, place: str) -> _Parts:
    rows = [_items(row, f"{place}[{i}]") for i, row in enumerate(_items(value, place))]
    if len(rows) != height or any(len(row) != width for row in rows):
        raise InputError(f"expected {height} × {width} numbers", place=place)
    entries = [
        _complex(entry, f"{place}[{i}][{j}]")
        for i, row in enumerate(rows)
        for j, entry in enumerate(row)
    ]
    return _Parts(*(fmpq_mat(height, width, [z[part] for z in entries]) for part in (0, 1)))


def _complex(value: object, place: str) -> tuple[fmpq, fmpq]:
    """A real number, Python's complex one, text such as "1/2-0.3i", or a pair [real, imaginary]."""
    real: object = value
    imaginary: object = 0
    if isinstance(value, Complex) and not isinstance(value, Real):
        real, imaginary = value.real, value.imag
    elif isinstance(value, str) and (match := _COMPLEX.fullmatch(value.replace(" ", ""))):
        real, imaginary = match[1] or 0, match[2] + "1" * (match[2] in ("", "+", "-"))
    elif _depth(value) == 1 and len(pair := _items(value, place)) == 2:
        real, imaginary = pair
    return exact(real, place), exact(imaginary, place)


def _depth(value: Any) -> int:
    """How deeply lists are nested, along their first items."""
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        return 0
    return 1 + _depth(next(iter(value), None))


def _items(value: Any, place: str) -> list[Any]:
    if not _depth(value):
        raise InputError(f"expected a list, found {value!r:.40}", place=place)
    return list(value)
