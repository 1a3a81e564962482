"""Cones that need no search: the orthant, and those that the model file gives."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from flint import fmpq_mat

from verified_spectral.automata import Automaton
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.cones.algebra import Algebra, Dense, identity
from verified_spectral.checker.cones.spaces import restricted
from verified_spectral.checker.inputs.parsing import Malformed, Node
from verified_spectral.common.errors import InputError
from verified_spectral.cones.search.candidates import Candidate
from verified_spectral.cones.search.coordinates import Space
from verified_spectral.cones.search.lorentz.witness import ellipsoid
from verified_spectral.cones.search.polyhedral.witness import Polytope, polytope
from verified_spectral.cones.search.rational import pivot_columns, rows_of, written
from verified_spectral.cones.search.semidefinite.witness import from_kraus, from_weights
from verified_spectral.core.weighted import origin_of
from verified_spectral.formats.models.kraus import MAX_KRAUS_ROWS

Supplier = tuple[str, Callable[[], Candidate | None]]


def orthant(model: Dense) -> Polytope | None:
    """For non-negative weights with Aβ = β: the states with β_i > 0, each scaled by it."""
    if not is_normalised(model):
        return None
    scaling = identity(model.size)
    for state, weight in enumerate(model.final.entries()):
        scaling[state, state] = weight
    live = rows_of(scaling, [state for state in range(model.size) if scaling[state, state]])
    space = Space(model) if live == identity(model.size) else Space(model).rebased(live)
    return polytope(space, identity(space.size))


def is_non_negative(model: Dense) -> bool:
    return all(min(part.entries()) >= 0 for part in (model.initial, model.final, *model.matrices))


def is_normalised(model: Dense) -> bool:
    return bool(
        (model.initial * model.final)[0, 0] == 1 and model.kernel * model.final == model.final
    )


def supplied_cones(automaton: Automaton, model: Dense) -> list[Supplier]:
    """A name and a test for each cone in the file. One that cannot be read is bad input."""
    try:
        return list(_read(Node(dict(origin_of(automaton).annotations)), automaton.alphabet, model))
    except Malformed as error:
        raise InputError(str(error), file=origin_of(automaton).source) from None


def annotations_for(witness: dict[str, Any]) -> dict[str, Any]:
    """The "cone" of a model file, from the witness of a model that is minimal."""
    cone = witness["cone"]
    rows = cone["form" if cone["kind"] == "lorentz" else "states"]
    size = len(rows[0])
    given = Node(rows).matrix(None, size)
    change = Node(witness["space"].get("backward", written(identity(size)))).matrix(size, size)
    if cone["kind"] == "lorentz":
        return {"cone": {"type": "lorentz", "J": written(change.transpose() * given * change)}}
    return {"cone": {"type": "polyhedral", "states": written(given * change.transpose().inv())}}


def _read(annotations: Node, alphabet: tuple[str, ...], model: Dense) -> Iterator[Supplier]:
    given = {key: node for key, node in annotations.members().items() if not node.is_null}
    if "kraus" in given:
        yield _kraus(given["kraus"], alphabet, model)
    if "cone" not in given:
        return
    cone = given["cone"]
    for node in cone.items() if isinstance(cone.value, list) else [cone]:
        members = node.members()

        def member(key: str, node: Node = node) -> Node:
            return node.members().get(key) or node.fail(f"the field {key!r} is missing")

        kind = member("type").text()
        if kind == "polyhedral":
            states = member("states").matrix(None, model.size)
            yield "the polyhedral cone in the file", partial(_polyhedral, model, states)
        elif kind == "lorentz":
            form = member("J").matrix(model.size, model.size)
            if form != form.transpose():
                member("J").fail("expected a symmetric matrix")
            yield "the Lorentz cone in the file", partial(ellipsoid, Space(model), form)
        elif kind not in ("psd", "semidefinite"):
            member("type").fail("expected 'polyhedral', 'lorentz' or 'psd'")
        elif "kraus" in members:
            yield _kraus(members["kraus"], alphabet, model)
        elif "kraus" not in given:
            yield "the semidefinite cone in the file", partial(from_weights, model)


def _kraus(node: Node, alphabet: tuple[str, ...], model: Dense) -> Supplier:
    fields = node.fields(*alphabet)
    lists = [fields[symbol].items() for symbol in alphabet]
    order = next((len(items[0].items()) for items in lists if items), 0)
    if not 1 <= order <= MAX_KRAUS_ROWS:
        node.fail(f"expected square matrices with 1 to {MAX_KRAUS_ROWS} rows")
    operators = [[item.matrix(order, order) for item in items] for items in lists]
    return "the cone of the Kraus operators", partial(from_kraus, model, operators, order)


def _polyhedral(model: Dense, states: fmpq_mat) -> Polytope | None:
    masses = (states * model.final).entries()
    if not masses or min(masses) <= 0:
        return None
    rows = [[x / mass for x in row] for row, mass in zip(states.tolist(), masses, strict=True)]
    # Coordinates on some of the states suit floating point better than the file's.
    echelon, rank = fmpq_mat(rows).transpose().rref()
    frame = rows_of(fmpq_mat(rows), pivot_columns(echelon, rank))
    space = Space(restricted(model, frame, Algebra(Budget())), frame)
    return polytope(space, rows_of(echelon, range(rank)).transpose())
