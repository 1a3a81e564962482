"""Finding out what kind of model a source holds, and handing it to its reader."""

import difflib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from verified_spectral import examples
from verified_spectral.automata.automaton import Automaton
from verified_spectral.automata.environment import Environment
from verified_spectral.automata.policy import Policy
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import beside
from verified_spectral.core.weighted import origin_of, with_origin
from verified_spectral.formats.models import arrays, documents
from verified_spectral.formats.models.chain import chain_automaton
from verified_spectral.formats.models.chain_table import read_chain_table
from verified_spectral.formats.models.controlled import from_document
from verified_spectral.formats.models.hmm import fitted_fields
from verified_spectral.formats.models.labels import with_label_file
from verified_spectral.formats.models.pautomac import read_pautomac
from verified_spectral.formats.models.policy_graph import read_policy_graph
from verified_spectral.formats.models.pomdp import parse_pomdp
from verified_spectral.formats.models.rounding import Rounding
from verified_spectral.formats.models.storm import read_with_storm
from verified_spectral.formats.models.tra import read_tra
from verified_spectral.formats.models.written_chain import WrittenChain
from verified_spectral.formats.options import (
    chosen,
    inapplicable,
    reading_options,
    require_changed_as_chosen,
)
from verified_spectral.formats.recognition import Format, recognise
from verified_spectral.formats.source import Source
from verified_spectral.formats.spreadsheet import Frame, is_frame
from verified_spectral.formats.text import naming

Loaded = Automaton | Environment | Policy
Kind = TypeVar("Kind")


def load(
    source: object,
    *,
    strict: bool = False,
    encoding: str | None = None,
    counts: bool = False,
    labels: str | Sequence[str] | None = None,
    restart: bool = False,
    ctmc: str | None = None,
    constants: str | None = None,
) -> Loaded:
    """Reads a model: an `Automaton`, or else an environment or a `Policy`.

    Args:
        source: A path, the name of an example, a dictionary like a model file, a Markov chain's
            matrix (numpy, scipy, pandas or lists), a fitted hmmlearn model, or a model, which is
            returned as it is.
        strict: Whether to refuse a row that misses 1 by at most 0.005, which is otherwise scaled.
        encoding: The encoding of a text file; by default it is detected.
        counts: Whether the rows are counts, each of which is divided by its sum.
        labels: Names, or "a,b". A step of a Markov chain then emits the set of these labels that
            hold in the state that it enters.
        restart: Whether a Markov chain starts again on absorption.
        ctmc: If a Markov chain's weights are rates, "embedded" or "uniformised".
        constants: The values that a PRISM program or a JANI model leaves open, as "N=5,p=0.1".
    """
    with reading_options(
        counts=counts,
        encoding=encoding,
        labels=labels,
        restart=restart,
        ctmc=ctmc,
        constants=constants,
    ):
        model = _finished(_load(source, strict), strict)
        with naming(origin_of(model).source):
            require_changed_as_chosen(origin_of(model))
    return model


def _finished(found: Loaded | WrittenChain, strict: bool) -> Loaded:
    if isinstance(found, WrittenChain):
        return chain_automaton(found, Rounding(strict=strict))
    return found


def _load(source: object, strict: bool) -> Loaded | WrittenChain:
    if isinstance(source, Loaded):
        return source
    if isinstance(source, str | os.PathLike):
        return _load_named(os.fsdecode(source), strict)
    _require_no_constants()
    if isinstance(source, Mapping):
        return _from_document(source, strict)
    if is_frame(source):
        return read_chain_table(Frame(source))
    if isinstance(source, list | tuple | np.ndarray) or hasattr(source, "tocoo"):
        return arrays.matrix_chain(source)
    if hasattr(source, "transmat_") or hasattr(source, "n_components"):
        return _from_document(fitted_fields(source), strict)
    raise InputError(
        "expected a model, a path, an example's name, a dictionary, a matrix or an hmmlearn "
        f"model, found {type(source).__name__}"
    )


def load_automaton(source: object, *, strict: bool = False) -> Automaton:
    """As `load`, where only an automaton will do."""
    return _of_kind(load(source, strict=strict), Automaton, "an automaton")


def load_environment(source: object, *, strict: bool = False) -> Environment:
    """As `load`, where only an environment will do."""
    return _of_kind(load(source, strict=strict), Environment, "an environment with actions")


def load_policy(source: object, *, strict: bool = False) -> Policy | None:
    """As `load`, where only a policy will do. None stays None."""
    return None if source is None else _of_kind(load(source, strict=strict), Policy, "a policy")


def _of_kind(model: Loaded, kind: type[Kind], wanted: str) -> Kind:
    if isinstance(model, kind):
        return model
    cause = f"expected {wanted}, found this {type(model).__name__.lower()}"
    if kind is Automaton:
        cause += "; it needs " + ("an environment" if isinstance(model, Policy) else "a policy")
    raise InputError(cause, file=origin_of(model).source)


def _load_named(name: str, strict: bool) -> Loaded:
    """A file comes before an example of the same name."""
    if name in examples.names() and not os.path.isfile(name):
        _require_no_constants()
        return examples.example(name)
    if not os.path.lexists(name):
        close = difflib.get_close_matches(name[:80], examples.names(), n=1)
        known = ", ".join(examples.names())
        advice = f"did you mean {close[0]}?" if close else f"the examples are {known}"
        raise InputError(f"there is no such file or example; {advice}", file=name)
    with naming(name), chosen().showing(name):
        source, found = recognise(name, is_data=False)
        if not source.start.strip():
            raise InputError("it is empty")
        if found not in _READERS:
            raise found.refusal("a model")
        if found not in (Format.PRISM, Format.JANI):
            _require_no_constants()
        read = _READERS[found](source, Rounding(strict=strict))
        # A chain in a format of any other tool may have a label file too.
        if isinstance(read, WrittenChain) and read.labels is None and chosen().labels:
            read = with_label_file(read, name) if beside(name, ".lab") else read
        model = _finished(read, strict)
    origin = origin_of(model)
    notices = () if found in (Format.NPY, Format.NPZ) else source.notices
    return with_origin(model, replace(origin, source=name, notices=(*notices, *origin.notices)))


def _require_no_constants() -> None:
    if chosen().constants:
        raise inapplicable("constants", "it applies to a PRISM program or a JANI model")


def _read_json(source: Source, rounding: Rounding) -> Loaded | WrittenChain:
    document = documents.parse_document(source.text())
    if isinstance(document, list):
        return arrays.matrix_chain(document)
    return _from_document(document, rounding.strict)


_READERS: dict[Format, Callable[[Source, Rounding], Loaded | WrittenChain]] = {
    Format.NPY: arrays.read_arrays,
    Format.NPZ: arrays.read_arrays,
    Format.POLICY_GRAPH: read_policy_graph,
    Format.JSON: _read_json,
    Format.MATRIX_MARKET: lambda source, _: arrays.read_matrix_market(source),
    Format.TRA: lambda source, _: read_tra(source),
    Format.PRISM: lambda source, _: read_with_storm(Format.PRISM, source),
    Format.JANI: lambda source, _: read_with_storm(Format.JANI, source),
    Format.DRN: lambda source, _: read_with_storm(Format.DRN, source),
    Format.PAUTOMAC: read_pautomac,
    Format.POMDP: lambda source, rounding: parse_pomdp(source.text(), strict=rounding.strict),
    # A chain's states may be called "observation" and "action", or ">5".
    Format.LOG: lambda source, _: read_chain_table(source),
    Format.FASTA: lambda source, _: read_chain_table(source),
    Format.TEXT: lambda source, _: read_chain_table(source),
}


def _from_document(document: Any, strict: bool) -> Loaded:
    # A certificate speaks of its model exactly as it stands there.
    certified = isinstance(document, Mapping) and documents.is_certificate(document)
    changes = None
    if certified:
        documents.require_known_version(document)
        changes = documents.recorded_changes(document)
        document = document["model"]
    if not isinstance(document, Mapping):
        raise InputError("expected a JSON object", place="model" if certified else None)
    if "kind" in document or "actions" in document:
        return from_document(documents.plain(document), strict=strict)
    model = documents.document_automaton(document, Rounding(strict=strict), as_written=certified)
    return with_origin(model, replace(origin_of(model), changes=changes))
