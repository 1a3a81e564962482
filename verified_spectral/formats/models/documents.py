"""JSON model files, and the dictionaries that mirror them."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from numbers import Integral
from typing import Any

from flint import fmpq

from verified_spectral.automata.automaton import FORMAT_VERSION, Automaton, automaton_of
from verified_spectral.checker.inputs.changes import Changes, parse_changes
from verified_spectral.checker.inputs.limits import MAX_NESTING
from verified_spectral.checker.inputs.model import Model, parse_model
from verified_spectral.checker.inputs.parsing import Malformed, Node, parse_json, parse_number
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import Origin, model_of
from verified_spectral.core.words import checked_alphabet
from verified_spectral.formats.limits import MAX_CELLS
from verified_spectral.formats.models.hmm import HMM_KEYS, hmm_automaton
from verified_spectral.formats.models.kraus import kraus_automaton
from verified_spectral.formats.models.normalisation import settled
from verified_spectral.formats.models.rounding import Rounding

ANNOTATIONS = ("name", "description", "states", "cone", "kraus", "learned")

_LARGE_TEXT = 1_000_000
_AUTOMATON_KEYS = ("alphabet", "initial", "transitions")
_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*+"?|(NaN|-?Infinity|-?[0-9][-+.eE0-9]*)')


def parse_document(text: str) -> Any:
    """JSON with exact numbers."""
    if text.count(",") > MAX_CELLS:
        raise InputError(f"it has more than {MAX_CELLS:,} values; write its matrices sparsely")
    try:
        # An HMM may have a million chances, which are several times quicker to read as decimals.
        is_large_hmm = len(text) > _LARGE_TEXT and '"transmat' in text
        return parse_json(text, Decimal if is_large_hmm else parse_number).value
    except InvalidOperation:
        _require_numbers(text)
        raise
    except Malformed as error:
        if error.place:
            raise InputError(f"it is not valid JSON: {error.cause}", place=error.place) from None
        _require_numbers(text)
        raise InputError(error.cause) from None


def is_certificate(document: Mapping[str, Any]) -> bool:
    return "model" in document and bool(document.keys() & {"query", "witnesses", "claims"})


def recorded_changes(certificate: Mapping[str, Any]) -> Changes | None:
    try:
        node = Node(certificate.get("changes"), "changes")
        return None if node.is_null else parse_changes(node)
    except Malformed as error:
        raise InputError(str(error)) from None


def is_model(document: Mapping[str, Any]) -> bool:
    return "model" not in document and bool(
        {"transitions", "packed", "kraus", *HMM_KEYS} & {*map(_plain_key, document)}
    )


def document_automaton(
    document: Mapping[str, Any], rounding: Rounding, *, as_written: bool = False
) -> Automaton:
    require_known_version(document)
    # hmmlearn's attributes end in an underscore.
    fields = {_plain_key(key): value for key, value in document.items()}
    if len(fields) < len(document):
        raise InputError("a key appears both with and without a final underscore")
    is_quantum = "kraus" in fields and "transitions" not in fields
    noted = [key for key in ANNOTATIONS if key in fields and not (is_quantum and key == "kraus")]
    origin = Origin(annotations={key: plain(fields[key]) for key in noted})
    if "alphabet" in fields:
        require_symbols(fields["alphabet"])
    if is_quantum:
        require_keys(fields, (), ("alphabet", "initial"))
        return kraus_automaton(fields, origin, rounding)
    if fields.keys() & set(HMM_KEYS):
        require_keys(fields, HMM_KEYS, ("alphabet",))
        _require_state_names(origin, fields["startprob"])
        return hmm_automaton(fields, origin, rounding)
    model = _packed_model(fields) if "packed" in fields else _written_model(fields)
    _require_state_names(origin, model.initial)
    if (end_symbol := fields.get("end_symbol")) is not None:
        if str(end_symbol) not in model.alphabet:
            raise InputError(f"{end_symbol!r:.40} is not in the alphabet", place="end_symbol")
        model = replace(model, end_symbol=str(end_symbol))
    automaton = automaton_of(model, origin)
    return automaton if as_written else settled(automaton, rounding)


def _written_model(fields: Mapping[str, Any]) -> Model:
    require_keys(fields, _AUTOMATON_KEYS, ("final", "end_symbol"))
    return model_of(Automaton(**{key: fields.get(key) for key in (*_AUTOMATON_KEYS, "final")}))  # type: ignore[arg-type]


def _packed_model(fields: Mapping[str, Any]) -> Model:
    require_keys(fields, ("alphabet", "packed"), ("end_symbol",))
    alphabet = list(checked_alphabet(fields["alphabet"]))
    try:
        return parse_model(Node({"alphabet": alphabet, "packed": fields["packed"]}))
    except Malformed as error:
        raise InputError(str(error)) from None


def require_known_version(document: Mapping[str, Any]) -> None:
    version = exact(document.get("version", FORMAT_VERSION), "version")
    if version > FORMAT_VERSION:
        cause = f"{version!s:.40} is newer than this release reads; upgrade verified-spectral"
        raise InputError(cause, place="version")
    if version != FORMAT_VERSION:
        raise InputError(f"expected {FORMAT_VERSION}, found {version!s:.40}", place="version")


def plain(value: Any, depth: int = 0) -> Any:
    """Plain JSON, with each number as a string that keeps it exact."""
    if depth > MAX_NESTING:
        raise InputError(f"it is nested more than {MAX_NESTING} deep")
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    if _is_list(value):
        return [plain(item, depth + 1) for item in value]
    return str(exact(value))


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0


def _plain_key(key: object) -> str:
    return str(key)[:-1] if str(key)[:-1] in HMM_KEYS and str(key)[-1] == "_" else str(key)


def require_keys(
    fields: Mapping[str, Any], required: Sequence[str], optional: Sequence[str]
) -> None:
    known = [*required, *optional, "version", *ANNOTATIONS]
    for key in fields:
        if key not in known:
            close = difflib.get_close_matches(key[:40].lower(), [*known, *HMM_KEYS], n=1)
            advice = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}"
            raise InputError(f"unknown key {key!r:.40}; {advice}")
    for key in required:
        if key not in fields:
            raise InputError(f"the key {key!r} is missing")


def require_symbols(alphabet: Any, place: str = "alphabet") -> None:
    if isinstance(alphabet, str | Mapping) or not _is_list(alphabet):
        raise InputError("expected a list of symbols", place=place)
    for index, symbol in enumerate(alphabet):
        is_whole = isinstance(symbol, Integral) or (isinstance(symbol, fmpq) and symbol.q == 1)
        if isinstance(symbol, bool) or not (is_whole or isinstance(symbol, str)):
            raise InputError("expected a string or a whole number", place=f"{place}[{index}]")
        if re.search("[\ud800-\udfff]", str(symbol)):
            raise InputError("it is not valid Unicode", place=f"{place}[{index}]")


def _require_state_names(origin: Origin, initial: Any) -> None:
    names = origin.annotations.get("states")
    is_sized = _is_list(initial) and isinstance(initial, Sized)
    if isinstance(names, list) and is_sized and len(names) != len(initial):
        raise InputError(f"expected {len(initial)} names, found {len(names)}", place="states")


def _require_numbers(text: str) -> None:
    """Names the line of the first faulty number, which the JSON parser does not know."""
    for token in _STRING_OR_NUMBER.finditer(text):
        try:
            parse_number(token[1] or "0")
        except Malformed as error:
            line = text.count("\n", 0, token.start()) + 1
            raise InputError(error.cause, place=f"line {line}") from None
