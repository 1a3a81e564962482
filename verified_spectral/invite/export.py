"""The fitted network for other tools: an edge list and GraphML."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np

from verified_spectral.common.files import PathLike, write_text
from verified_spectral.core.matrices import FloatArray
from verified_spectral.formats.cells import csv_text
from verified_spectral.invite.fitting import Fit

_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
# XML 1.0 cannot hold most of these even as references, and parsers rewrite a carriage return.
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def edge_columns(fitted: Fit) -> dict[str, FloatArray]:
    """What is exported of each edge, by name."""
    ends = {} if fitted.intervals is None else fitted.intervals._asdict()
    return {"weight": fitted.chain.matrix, **ends}


def edges(fitted: Fit, min_weight: float) -> Iterator[tuple[int, int, list[float]]]:
    """Word by word, the strongest edge first, each with its `edge_columns`."""
    columns = edge_columns(fitted).values()
    for source, row in enumerate(fitted.chain.matrix):
        for target in np.argsort(-row, kind="stable").tolist():
            if row[target] > 0 and row[target] >= min_weight:
                yield source, target, [float(column[source, target]) for column in columns]


def write_edge_list(path: PathLike, fitted: Fit, min_weight: float) -> None:
    words = fitted.chain.words
    rows: list[list[str | float]] = [
        [words[i], words[j], *values] for i, j, values in edges(fitted, min_weight)
    ]
    write_text(path, csv_text([("source", "target", *edge_columns(fitted)), *rows]))


def write_graphml(path: PathLike, fitted: Fit, min_weight: float) -> None:
    add, chain, names = ElementTree.SubElement, fitted.chain, list(edge_columns(fitted))
    root = ElementTree.Element("graphml", xmlns=_GRAPHML)
    for name, owner, kind in (
        ("label", "node", "string"),
        ("initial", "node", "double"),
        *((name, "edge", "double") for name in names),
    ):
        add(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind})
    graph = add(root, "graph", edgedefault="directed")
    for state, word in enumerate(chain.words):
        node = add(graph, "node", id=f"n{state}")
        add(node, "data", key="label").text = _NOT_XML.sub(lambda c: ascii(c[0])[1:-1], word)
        add(node, "data", key="initial").text = repr(float(chain.initial[state]))
    for source, target, values in edges(fitted, min_weight):
        edge = add(graph, "edge", source=f"n{source}", target=f"n{target}")
        for name, value in zip(names, values, strict=True):
            add(edge, "data", key=name).text = repr(value)
    ElementTree.indent(root, space=" ")
    body = ElementTree.tostring(root, encoding="unicode")
    write_text(path, f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n')
