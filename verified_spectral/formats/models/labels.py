"""The label files of PRISM and Storm, and the symbols that sets of labels become."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from verified_spectral.checker.inputs.edges import Indices
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import beside
from verified_spectral.core.words import checked_alphabet
from verified_spectral.formats.models.written_chain import WrittenChain
from verified_spectral.formats.options import chosen
from verified_spectral.formats.source import Source
from verified_spectral.formats.text import listed, naming, natural, numbered_lines


def with_label_file(chain: WrittenChain, path: str) -> WrittenChain:
    """With the labels, and so the start, that the `.lab` file beside `path` gives."""
    if (found := beside(path, ".lab")) is None:
        name = Path(path.removesuffix(".gz")).stem
        notice = f"There is no {name}.lab, so the chain starts uniformly."
        return replace(chain, notices=[*chain.notices, notice])
    with naming(found):
        source = Source(found)
        chain = replace(chain, labels=_read_labels(source.text(), chain.states))
        if not chain.starts and not chosen().labels:
            raise InputError("no state is labelled 'init'")
    starts, name = sorted(set(chain.starts)), Path(found).name
    where = "in state" if len(starts) == 1 else "uniformly on the states"
    notice = f"The chain starts {where} {listed(starts)}, as {name} says."
    if not starts:
        notice = f"No state is labelled 'init' in {name}, so the chain starts uniformly."
    return replace(chain, notices=[*chain.notices, *source.notices, notice])


def _read_labels(text: str, states: int) -> dict[str, list[int]]:
    # PRISM numbers its labels in the first line; Storm declares their names between comments.
    numbered = dict(re.findall(r'\b(\d+)="([^"\n]*)"', text))
    labels: dict[str, list[int]] = {name: [] for name in numbered.values()}
    declaring = False
    for number, line in numbered_lines(text):
        if line.startswith("#"):
            declaring = line.upper().startswith("#DECLARATION")
        elif declaring:
            labels |= {name: [] for name in line.split()}
        elif not (numbered and "=" in line):
            state, *tokens = line.replace(":", " ").split() or [line]
            index = natural(state, "a state", states, f"line {number}")
            for token in tokens:
                labels.setdefault(numbered.get(token, token), []).append(index)
    return labels


def label_symbols(chain: WrittenChain, wanted: Sequence[str]) -> tuple[tuple[str, ...], Indices]:
    """A symbol for each set of the `wanted` labels that some state has, and each state's symbol."""
    labels = _own_names(chain) if chain.labels is None else chain.labels
    if unknown := [name for name in wanted if name not in labels]:
        known = f"its labels are {listed(sorted(labels), most=30)}" if labels else "it has none"
        if chain.labels is None:
            known = f"without a .lab file beside it, its labels are its states: {listed(labels)}"
        raise InputError(f"it has no label {unknown[0]!r:.40}; {known}")
    # Each label splits the sets found so far into the states with it and those without.
    sets: list[tuple[str, ...]] = [()]
    symbols = np.zeros(chain.states, dtype=np.int64)
    for name in wanted:
        holds = np.array(labels[name], dtype=np.int64)
        split, places = np.unique(symbols[holds], return_inverse=True)
        symbols[holds] = len(sets) + places
        sets += [(*sets[symbol], name) for symbol in split]
    empty = "other"
    while empty in wanted:
        empty += "_"
    used, symbols = np.unique(symbols, return_inverse=True)
    return checked_alphabet("+".join(sets[symbol]) or empty for symbol in used), symbols


def _own_names(chain: WrittenChain) -> Mapping[str, Sequence[int]]:
    return {str(name): (state,) for state, name in enumerate(chain.names or range(chain.states))}
