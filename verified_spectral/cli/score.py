"""`score`: the log-likelihood of data under a model."""

import math
from typing import TYPE_CHECKING, Any

import click

from verified_spectral.cli import controlled
from verified_spectral.cli.data_options import symbols_option
from verified_spectral.cli.options import json_option
from verified_spectral.cli.output import (
    print_json,
    print_notices,
    print_sentence,
    print_table,
    progress,
)
from verified_spectral.common.numbers import finite_or_none
from verified_spectral.common.wording import counted
from verified_spectral.core.weighted import model_of

if TYPE_CHECKING:
    from verified_spectral.numerics.scoring import Scores


@click.command("score")
@click.argument("model")
@click.argument("data")
@controlled.policy_options
@symbols_option
@json_option
def command(
    model: str, data: str, policy: controlled.PolicyChoice, symbols: str, as_json: bool
) -> None:
    """Give the log-likelihood of DATA, a trajectory or a file of strings, under MODEL."""
    from verified_spectral.automata import Automaton
    from verified_spectral.formats import load
    from verified_spectral.formats.data.loading import StringsFile, open_data
    from verified_spectral.formats.models.controlled import is_log
    from verified_spectral.numerics.scoring import score_strings, score_trajectory
    from verified_spectral.numerics.trajectories import reporting

    loaded = load(model)
    if policy.given or not isinstance(loaded, Automaton) or is_log(data):
        controlled.score(loaded, data, policy, as_json=as_json)
        return
    file = open_data(data, alphabet=loaded.alphabet, symbols=symbols)
    notices = [*loaded.notices, *file.notices]
    if isinstance(file, StringsFile):
        scores = score_strings(loaded, file.strings)
        if model_of(loaded).end_symbol is None:
            notices.append("The model never stops, so each string is scored as a prefix.")
    else:
        with progress("Scoring", file.length) as advance:
            scores = score_trajectory(
                loaded, lambda: reporting(file.chunks(), advance), file.length
            )
    if scores.repairs:
        notices.append(
            f"At {scores.repairs:,} of {counted(scores.predictions, 'position')}, the model's "
            "predictions were not positive probabilities, and were repaired."
        )
    print_notices(notices)
    strings = isinstance(file, StringsFile)
    if as_json:
        print_json(_document(scores, strings) | {"notices": notices})
    else:
        _print(scores, strings)


def _document(scores: "Scores", strings: bool) -> dict[str, Any]:
    return {
        "log_likelihood": finite_or_none(scores.log_likelihood),
        "symbols": scores.symbols,
        "per_sequence": [finite_or_none(value) for value in scores.per_sequence],
        "normalised": scores.normalised if strings else None,
        "repairs": scores.repairs,
    }


def _print(scores: "Scores", strings: bool) -> None:
    total, extent = scores.log_likelihood, counted(scores.symbols, "symbol")
    if strings:
        extent += f" in {counted(len(scores.per_sequence), 'string')}"
    impossible = [n for n, value in enumerate(scores.per_sequence, start=1) if value == -math.inf]
    if impossible:
        which = f"{len(impossible):,} of the strings, first number {impossible[0]:,},"
        print_sentence(
            f"The log-likelihood of {extent} is -inf: "
            f"the model gives {which if strings else 'them'} probability zero."
        )
        return
    print_sentence(f"The log-likelihood of {extent} is {total:.4f}.")
    loss = abs(total) / max(scores.predictions, 1)
    unit = "symbol" if scores.predictions == scores.symbols else "symbol or end of string"
    rows = [
        (f"nats a {unit}", f"{loss:.6f}"),
        (f"bits a {unit}", f"{loss / math.log(2):.6f}"),
        ("repaired predictions", f"{scores.repairs:,}"),
    ]
    print_table(["measure", "value"], rows)
