"""`compare`: two models brought to one alphabet, the exact answer, and what it means for data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from verified_spectral.automata.environment import Environment
from verified_spectral.automata.policy import Policy
from verified_spectral.common.arguments import whole
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import directed_text, finite_or_none, to_fraction
from verified_spectral.common.wording import counted
from verified_spectral.comparison.equivalence import first_difference
from verified_spectral.core.weighted import Weighted, holding, model_of, origin_of
from verified_spectral.formats import load
from verified_spectral.formats.models.loading import Loaded
from verified_spectral.formats.options import reading_options, without_changes
from verified_spectral.formats.text import listed

# At a false-alarm rate of 0.001 no test needs less than about ln(1000) ÷ the rate, and ours needs
# about twice that.
_NATS_TO_NOTICE = 2 * math.log(1000)
_SYMBOLS_SHOWN = 60
# A relative difference that single precision could cause.
_ROUNDING = 1e-6


class Witness(NamedTuple):
    word: tuple[str, ...]
    values: tuple[Fraction, Fraction]


@dataclass(frozen=True, repr=False)
class Comparison:
    """True if the models are equivalent.

    Attributes:
        witness: A shortest `word` whose two exact `values` differ; None if there is none.
        divergence_rate: An estimate of the nats a symbol that the first model loses on data from
            the second. It is infinite if they hold an impossible step, and None if unknown.
        audit_length: About how many such symbols an audit of the first model needs to notice.
    """

    equivalent: bool
    witness: Witness | None = None
    divergence_rate: float | None = None
    audit_length: int | None = None
    notices: tuple[str, ...] = ()

    def summary(self) -> dict[str, Any]:
        """The document that `compare --json` prints."""
        found = self.witness
        return {
            "equivalent": self.equivalent,
            "witness": found and {"word": list(found.word), "values": list(map(str, found.values))},
            "divergence_rate": finite_or_none(self.divergence_rate),
            "audit_length": self.audit_length,
            "notices": list(self.notices),
        }

    def __bool__(self) -> bool:
        return self.equivalent

    def __repr__(self) -> str:
        if self.witness is None:
            return "Equivalent: the two models give every word exactly the same probability."
        word, values = self.witness
        shown = " ".join(word[:_SYMBOLS_SHOWN]) + (" …" if len(word) > _SYMBOLS_SHOWN else "")
        shown = f"'{shown}'" if word else "the empty one"
        ours, theirs = map(_number, values)
        lines = [
            f"Different. A shortest word that tells them apart is {shown}: "
            f"the first model gives it {ours} and the second {theirs}, "
            f"which is {_number(abs(values[0] - values[1]))} apart."
        ]
        if abs(values[0] - values[1]) < _ROUNDING * abs(values[0]):
            lines.append("The comparison is exact, so a rounded weight is enough to cause that.")
        if self.audit_length is not None:
            cause = "hold a step that the first forbids"
            if self.divergence_rate != math.inf:
                cause = f"cost the first about {self.divergence_rate:.2g} nats a symbol more"
            lines.append(
                f"By simulation, data from the second {cause}. At a false-alarm rate of 0.001, an "
                f"audit would notice after about {counted(self.audit_length, 'symbol')}."
            )
        return "\n".join(lines)


def compare(
    first: object,
    second: object,
    *,
    seed: int = 0,
    encoding: str | None = None,
    labels: str | Sequence[str] | None = None,
    restart: bool = False,
    ctmc: str | None = None,
) -> Comparison:
    """Decides exactly whether two models, each from its own start, give every word one weight.

    Symbols are matched by name, and one that a model lacks has weight 0 there.

    Args:
        first, second: Anything that `load` takes: two automata, environments or policies.
        seed: The seed of the simulation that estimates how fast different models diverge.
        encoding: The encoding of the text files; by default it is detected.
        labels, restart, ctmc: As for `load`. Each must apply to at least one of the models.
    """
    with reading_options(encoding=encoding, labels=labels, restart=restart, ctmc=ctmc):
        ones, others = _load_as_far_as_options_apply(first), _load_as_far_as_options_apply(second)
    models = ones.model, others.model
    for option in sorted(ones.refusals.keys() & others.refusals.keys()):
        raise ones.refusals[option]
    seed = whole(seed, "seed", least=0)
    kinds = [type(model).__name__.lower() for model in models]
    if kinds[0] != kinds[1]:
        raise InputError(f"the first model is of the kind {kinds[0]}, and the second {kinds[1]}")
    notices = [*dict.fromkeys(notice for model in models for notice in model.notices)]
    for which, read in (("second", ones), ("first", others)):
        notices += [f"{option} applies only to the {which} model." for option in read.refusals]
    if any(origin_of(model).learned for model in models):
        notices.append("A learned model's weights are compared as stored, before any repair.")
    if set(models[0].alphabet).isdisjoint(models[1].alphabet):
        notices.append(
            "Symbols are matched by name, and the models share none: the first has "
            f"{listed(models[0].alphabet)}, and the second {listed(models[1].alphabet)}."
        )
    ours, theirs = map(model_of, _on_one_alphabet(*models))
    word = first_difference(ours, theirs)
    if word is None:
        return Comparison(True, notices=tuple(notices))
    values = to_fraction(ours.weight(word)), to_fraction(theirs.weight(word))
    witness = Witness(tuple(ours.alphabet[symbol] for symbol in word), values)
    rate, length = (None, None) if isinstance(models[0], Policy) else _pace(models, seed, notices)
    return Comparison(False, witness, rate, length, tuple(notices))


class _Read(NamedTuple):
    model: Loaded
    # Why each option that was left out does not apply.
    refusals: dict[str, InputError]


def _load_as_far_as_options_apply(source: object) -> _Read:
    """A chain may be compared with a model that has its labels or its restart built in."""
    refusals: dict[str, InputError] = {}
    while True:
        try:
            with without_changes(option.removeprefix("--") for option in refusals):
                return _Read(load(source), refusals)
        except InputError as error:
            if error.place not in ("--labels", "--restart", "--ctmc", "--constants"):
                raise
            refusals[error.place] = error


def _on_one_alphabet(first: Weighted, second: Weighted) -> list[Weighted]:
    """The end of a string is one symbol, whatever each model calls it."""
    end, other_end = (model_of(model).end_symbol for model in (first, second))
    if end is None or end in second.alphabet:
        other_end = None
    names = [first.alphabet, [str(end) if s == other_end else s for s in second.alphabet]]
    alphabet = tuple(dict.fromkeys([*names[0], *names[1]]))
    aligned = []
    for weighted, own in zip((first, second), names, strict=True):
        model = model_of(weighted)
        matrices = dict(zip(own, model.transitions, strict=True))
        model = replace(
            model,
            alphabet=alphabet,
            transitions=tuple(matrices.get(symbol, {}) for symbol in alphabet),
            end_symbol=model.end_symbol and own[weighted.alphabet.index(model.end_symbol)],
        )
        aligned.append(holding(Weighted, model, origin_of(weighted)))
    return aligned


def _pace(
    models: tuple[Weighted, Weighted], seed: int, notices: list[str]
) -> tuple[float | None, int | None]:
    """The divergence rate and the length of an audit. A notice says why they are unknown."""
    from verified_spectral.comparison.divergence import divergence  # loads numba

    try:
        first, second = (m.under() if isinstance(m, Environment) else m for m in models)
        model, source = _on_one_alphabet(first, second)
        found = divergence(source, model, seed)
    except InputError as error:
        notices.append(f"The divergence rate could not be simulated: {error}.")
        return None, None
    if isinstance(models[0], Environment):
        notices.append("The divergence rate is that under uniformly random actions.")
    if found.rate is None:
        notices.append(
            f"Runs of {found.length:,} symbols show no divergence: the models differ only early "
            "in a run, or too little for an audit of about that length to notice."
        )
        return None, None
    if found.rate == math.inf:
        return found.rate, found.length
    return found.rate, int(float(f"{math.ceil(_NATS_TO_NOTICE / found.rate):.2g}"))


def _number(value: Fraction) -> str:
    """Exact if it is short."""
    if max(abs(value.numerator), value.denominator) < 10**6:
        return str(value)
    return "≈" + directed_text(fmpq(value.numerator, value.denominator), False, 6)
