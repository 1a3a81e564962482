"""The fitted network for other tools: an edge list and GraphML."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np

from verified_spectral.common.files import PathLike, write_text
from verified_spectral.formats.cells import csv_text
from verified_spectral.invite.chain import Chain

_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
# XML 1.0 cannot hold most of these even as references, and parsers rewrite a carriage return.
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def edges(chain: Chain, min_weight: float) -> Iterator[tuple[int, int, float]]:
    """Word by word, the strongest edge first."""
    for source, row in enumerate(chain.matrix):
        for target in np.argsort(-row, kind="stable").tolist():
            if row[target] > 0 and row[target] >= min_weight:
                yield source, target, float(row[target])


def write_edge_list(path: PathLike, chain: Chain, min_weight: float) -> None:
    words = chain.words
    rows = [(words[i], words[j], weight) for i, j, weight in edges(chain, min_weight)]
    write_text(path, csv_text([("source", "target", "weight"), *rows]))


def write_graphml(path: PathLike, chain: Chain, min_weight: float) -> None:
    add = ElementTree.SubElement
    root = ElementTree.Element("graphml", xmlns=_GRAPHML)
    for name, owner, kind in (
        ("label", "node", "string"),
        ("initial", "node", "double"),
        ("weight", "edge", "double"),
    ):
        add(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind})
    graph = add(root, "graph", edgedefault="directed")
    for state, word in enumerate(chain.words):
        node = add(graph, "node", id=f"n{state}")
        add(node, "data", key="label").text = _NOT_XML.sub(lambda c: ascii(c[0])[1:-1], word)
        add(node, "data", key="initial").text = repr(float(chain.initial[state]))
    for source, target, weight in edges(chain, min_weight):
        edge = add(graph, "edge", source=f"n{source}", target=f"n{target}")
        add(edge, "data", key="weight").text = repr(weight)
    ElementTree.indent(root, space=" ")
    body = ElementTree.tostring(root, encoding="unicode")
    write_text(path, f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n')
