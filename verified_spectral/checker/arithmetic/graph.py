"""Reachability, closed classes and period of a directed graph."""

from collections.abc import Iterable, Sequence
from math import gcd

Successors = Sequence[Iterable[int]]


def distances(successors: Successors, sources: Iterable[int]) -> dict[int, int]:
    """The least number of steps to each node that the sources reach."""
    found = dict.fromkeys(sources, 0)
    queue = list(found)
    for node in queue:
        for target in successors[node]:
            if target not in found:
                found[target] = found[node] + 1
                queue.append(target)
    return found


def closed_classes(successors: Successors) -> list[list[int]]:
    """The strongly connected components that no edge leaves, in order of their least node."""
    predecessors: list[list[int]] = [[] for _ in successors]
    for node, targets in enumerate(successors):
        for target in targets:
            predecessors[target].append(node)
    # Search backwards from each unseen node in turn. A root reaches no earlier root, so the
    # last root is in a closed class, and so is each earlier one that reaches no later class.
    seen: set[int] = set()
    roots = [node for node in range(len(successors)) if _mark_reachable(predecessors, node, seen)]
    seen.clear()
    return sorted(
        sorted(distances(successors, [root]))
        for root in reversed(roots)
        if _mark_reachable(predecessors, root, seen)
    )


def _mark_reachable(neighbours: Successors, start: int, seen: set[int]) -> bool:
    """Marks all that `start` leads to through unseen nodes; false if it was seen already."""
    if start in seen:
        return False
    seen.add(start)
    stack = [start]
    while stack:
        for node in neighbours[stack.pop()]:
            if node not in seen:
                seen.add(node)
                stack.append(node)
    return True


def period(successors: Successors, closed_class: Sequence[int]) -> int:
    """The greatest common divisor of the lengths of the cycles in a closed class."""
    depth = distances(successors, closed_class[:1])
    return gcd(*{depth[node] + 1 - depth[to] for node in closed_class for to in successors[node]})
