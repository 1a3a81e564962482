"""`score`: the log-likelihood of data under a model."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verified_spectral.api.certificate import loaded_model
from verified_spectral.cli import controlled
from verified_spectral.cli.options import json_option, symbols_option
from verified_spectral.cli.output import (
    print_json,
    print_notices,
    print_sentence,
    print_table,
    progress,
)
from verified_spectral.cli.reading_options import (
    column_option,
    encoding_option,
    group_by_option,
    model_options,
)
from verified_spectral.common.numbers import finite_or_none
from verified_spectral.common.wording import counted

if TYPE_CHECKING:
    from verified_spectral.scenarios.base import Data, Scored


@click.command("score")
@click.argument("model")
@click.argument("data")
@controlled.policy_options
@symbols_option
@model_options
@column_option
@group_by_option
@encoding_option
@json_option
def command(
    model: str, data: str, policy: controlled.PolicyChoice, symbols: str, as_json: bool
) -> None:
    """Give the log-likelihood of DATA, a trajectory, strings or a log, under MODEL."""
    from verified_spectral.scenarios import LogOptions, data_of  # loads numba

    loaded = loaded_model(model)
    recorded = data_of(Path(data), LogOptions(policy.load()), model=loaded, symbols=symbols)
    with progress("Scoring", recorded.symbols) as advance:
        scored = recorded.score(loaded, advance)
    scores, notices = scored.scores, list(scored.notices)
    if scores.repairs:
        notices.append(
            f"At {scores.repairs:,} of {counted(scores.predictions, 'position')}, the model's "
            "predictions were not positive probabilities, and were repaired."
        )
    print_notices(notices)
    if not as_json:
        _print(scored, recorded)
        return
    print_json(
        {
            "log_likelihood": finite_or_none(scores.log_likelihood),
            "symbols": scores.symbols,
            "per_sequence": [finite_or_none(value) for value in scores.per_sequence],
            "normalised": scores.normalised if recorded.strings else None,
            "repairs": scores.repairs,
            "policy_log_likelihood": scored.of_policy,
            "notices": notices,
        }
    )


def _print(scored: "Scored", data: "Data") -> None:
    scores, total = scored.scores, scored.scores.log_likelihood
    impossible = [n for n, value in enumerate(scores.per_sequence, start=1) if value == -math.inf]
    if impossible:
        which = f"{len(impossible):,} of the strings, first number {impossible[0]:,},"
        print_sentence(
            f"The log-likelihood of {data.extent} is -inf: "
            f"the model gives {which if data.strings else 'them'} probability zero."
        )
        return
    print_sentence(f"The log-likelihood of {data.extent} is {total:.4f}.{scored.remark}")
    loss = abs(total) / max(scores.predictions, 1)
    unit = data.unit + " or end of string" * (scores.predictions > scores.symbols)
    rows = [
        (f"nats a {unit}", f"{loss:.6f}"),
        (f"bits a {unit}", f"{loss / math.log(2):.6f}"),
        ("repaired predictions", f"{scores.repairs:,}"),
    ]
    print_table(["measure", "value"], rows)
