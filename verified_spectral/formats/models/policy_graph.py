"""pomdp-solve's policy graphs (.pg), with the value vectors (.alpha) that choose the start."""

from collections.abc import Iterator

from flint import fmpq

from verified_spectral.automata.policy import Policy, graph_policy
from verified_spectral.automata.policy_graph import PolicyGraph
from verified_spectral.checker.inputs.limits import MAX_CONTROLLED_STATES, MAX_SYMBOLS
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import beside
from verified_spectral.formats.models.rounding import Rounding
from verified_spectral.formats.source import Source
from verified_spectral.formats.text import naming, natural, numbered_lines

_IMPOSSIBLE = ("X", "x", "-")


def read_policy_graph(source: Source, _: Rounding) -> Policy:
    actions, successors = _parse_graph(source.text())
    values = None
    if alpha := beside(source.name, ".alpha"):
        with naming(alpha):
            values = _parse_values(Source(alpha).text(), actions)
    return graph_policy(PolicyGraph(actions, successors, values), source.name)


def _records(text: str) -> Iterator[tuple[str, list[str]]]:
    for number, line in numbered_lines(text):
        if words := line.partition("#")[0].split():
            yield f"line {number}", words


def _parse_graph(text: str) -> tuple[tuple[int, ...], tuple[tuple[int | None, ...], ...]]:
    records = list(_records(text))
    if not 1 <= len(records) <= MAX_CONTROLLED_STATES:
        raise InputError(
            f"expected 1 to {MAX_CONTROLLED_STATES:,} lines 'node action next-node ...'"
        )
    width = max(3, len(records[0][1]))
    nodes: dict[int, tuple[int, tuple[int | None, ...]]] = {}
    for place, words in records:
        if len(words) != width:
            raise InputError(
                "expected a node, its action and a next node for each observation: "
                f"{width} entries, not {len(words)}",
                place=place,
            )
        node = natural(words[0], "a node", len(records), place)
        if node in nodes:
            raise InputError(f"node {node} appears twice", place=place)
        nodes[node] = (
            natural(words[1], "an action", MAX_SYMBOLS, place),
            tuple(
                None if word in _IMPOSSIBLE else natural(word, "a next node", len(records), place)
                for word in words[2:]
            ),
        )
    actions, successors = zip(*(nodes[node] for node in range(len(nodes))), strict=True)
    return actions, successors


def _parse_values(text: str, actions: tuple[int, ...]) -> tuple[tuple[fmpq, ...], ...]:
    """For each node, a line with its action and a line with its value in each state."""
    records = list(_records(text))
    if len(records) != 2 * len(actions):
        raise InputError(
            f"expected two lines for each of the graph's {len(actions)} nodes, found {len(records)}"
        )
    for node, (place, words) in enumerate(records[::2]):
        if words != [str(actions[node])]:
            cause = f"expected the action {actions[node]}, which node {node} of the graph takes"
            raise InputError(cause, place=place)
    states = len(records[1][1])
    for place, words in records[1::2]:
        if len(words) != states:
            raise InputError(f"expected {states} values, found {len(words)}", place=place)
    return tuple(tuple(exact(word, place) for word in words) for place, words in records[1::2])
