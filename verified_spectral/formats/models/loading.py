"""Finding out what kind of model a source holds, and handing it to its reader."""

import difflib
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from verified_spectral import examples
from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import model_of, origin_of
from verified_spectral.formats.data.strings import is_strings
from verified_spectral.formats.models import arrays, documents
from verified_spectral.formats.models.chain_table import read_chain_table
from verified_spectral.formats.models.hmm import fitted_fields
from verified_spectral.formats.models.pautomac import is_pautomac, read_pautomac
from verified_spectral.formats.models.rounding import Rounding
from verified_spectral.formats.models.tra import is_tra, read_tra
from verified_spectral.formats.text import decode, naming, read_bytes

if TYPE_CHECKING:
    from verified_spectral.automata.environment import Environment
    from verified_spectral.automata.policy import Policy

    Loaded = Automaton | Environment | Policy

_JSON_START = re.compile(r"\s*(\{|\[\s*\[)")
_POMDP_LINE = re.compile(r"^[ \t]*observations[ \t]*:", re.MULTILINE)


def load(source: object, *, strict: bool = False) -> "Loaded":
    """Reads a model: an `Automaton`, or else an environment or a `Policy`.

    `source` is a path, the name of an example, a dictionary like a model file, a Markov chain's
    matrix (numpy, scipy or lists), a fitted hmmlearn model, or a model, which is returned as it
    is. A row that misses 1 by at most 0.005 is scaled, with a notice; `strict` refuses it.
    """
    if isinstance(source, Automaton):
        return source
    if isinstance(source, str | os.PathLike):
        return _load_named(os.fsdecode(source), strict)
    if isinstance(source, Mapping):
        return _from_document(source, None, strict)
    if isinstance(source, list | tuple | np.ndarray) or hasattr(source, "tocoo"):
        return arrays.matrix_chain(source, Rounding(strict=strict))
    if hasattr(source, "transmat_") or hasattr(source, "n_components"):
        return _from_document(fitted_fields(source), None, strict)
    from verified_spectral.automata.environment import Environment
    from verified_spectral.automata.policy import Policy

    if isinstance(source, Environment | Policy):
        return source
    raise InputError(
        "expected a model, a path, an example's name, a dictionary, a matrix or an hmmlearn "
        f"model, found {type(source).__name__}"
    )


def load_automaton(source: object, *, strict: bool = False) -> Automaton:
    """As `load`, where only an automaton will do."""
    model = load(source, strict=strict)
    if isinstance(model, Automaton):
        return model
    kind = type(model).__name__.lower()
    advice = "it needs a policy" if kind == "environment" else "it goes with an environment"
    raise InputError(
        f"expected an automaton, found this {kind}; {advice}",
        file=source if isinstance(source, str | os.PathLike) else None,
    )


def _load_named(name: str, strict: bool) -> "Loaded":
    """A file comes before an example of the same name."""
    if name in examples.names() and not os.path.isfile(name):
        return examples.example(name)
    if not os.path.lexists(name):
        close = difflib.get_close_matches(name[:80], examples.names(), n=1)
        known = ", ".join(examples.names())
        advice = f"did you mean {close[0]}?" if close else f"the examples are {known}"
        raise InputError(f"there is no such file or example; {advice}", file=name)
    with naming(name):
        model = _load_file(name, strict)
    if isinstance(model, Automaton):
        return automaton_of(model_of(model), replace(origin_of(model), source=name))
    return model


def _load_file(path: str, strict: bool) -> "Loaded":
    suffix = os.path.splitext(path.lower().removesuffix(".gz"))[1]
    if suffix == ".pomdp":
        return _read_pomdp(path, strict)
    if suffix == ".pg":
        from verified_spectral.formats.models.policy_graph import read_policy_graph

        return read_policy_graph(path)
    content, rounding = read_bytes(path), Rounding(strict=strict)
    if content.startswith(arrays.NPY_MAGIC):
        return arrays.read_npy(content, rounding)
    if content.startswith(arrays.ZIP_MAGIC):
        return arrays.read_npz(content, rounding)
    text = decode(content)
    del content
    if not text or text.isspace():
        raise InputError("it is empty")
    if suffix == ".json" or _JSON_START.match(text):
        document = documents.parse_document(text)
        if isinstance(document, list):
            return arrays.matrix_chain(document, rounding)
        return _from_document(document, path, strict)
    if suffix == ".tra" or is_tra(text):
        return read_tra(text, path, rounding)
    if is_pautomac(text):
        return read_pautomac(text, rounding)
    if _POMDP_LINE.search(text):
        return _read_pomdp(path, strict)
    try:
        return read_chain_table(text, rounding)
    except InputError:
        if is_strings(text, ""):
            raise InputError("it holds strings, not a model; are the arguments in order?") from None
        raise


def _read_pomdp(path: str, strict: bool) -> "Environment":
    from verified_spectral.formats.models.pomdp import read_pomdp  # loads lark

    return read_pomdp(path, strict=strict)


def _from_document(document: Any, source: str | None, strict: bool) -> "Loaded":
    # A certificate speaks of its model exactly as it stands there.
    certified = isinstance(document, Mapping) and documents.is_certificate(document)
    if certified:
        documents.require_known_version(document)
        document = document["model"]
    if not isinstance(document, Mapping):
        raise InputError("expected a JSON object", place="model" if certified else None)
    if "kind" in document or "actions" in document:
        from verified_spectral.formats.models.controlled import from_document

        return from_document(documents.plain(document), source=source, strict=strict)
    return documents.document_automaton(document, Rounding(strict=strict), as_written=certified)
