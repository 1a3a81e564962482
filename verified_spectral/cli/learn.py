"""`learn`: a model from a trajectory, strings or a log."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verified_spectral.cli import controlled
from verified_spectral.cli.options import (
    COUNT,
    BasisChoice,
    basis_options,
    json_option,
    symbols_option,
)
from verified_spectral.cli.output import (
    print_json,
    print_notices,
    print_sentence,
    print_table,
    progress,
)
from verified_spectral.cli.reading_options import column_option, encoding_option, group_by_option
from verified_spectral.common.arguments import DEFAULT_DELTA
from verified_spectral.common.destinations import require_writable
from verified_spectral.common.wording import counted
from verified_spectral.core.basis import describe
from verified_spectral.core.matrices import to_float
from verified_spectral.formats import load_environment
from verified_spectral.formats.text import naming

if TYPE_CHECKING:
    from verified_spectral.learning.confidence import Confidence
    from verified_spectral.learning.pipeline import Validation
    from verified_spectral.scenarios.base import Data, Learned

_VALUES_SHOWN = 12


@click.command("learn")
@click.argument("data")
@click.option("--rank", type=COUNT, help="The number of states; by default, chosen from the data.")
@basis_options
@click.option(
    "--assume-sum-mu",
    metavar="S",
    help="Assume that the source forgets its state within about S steps (Σμ ≤ S), and bound the "
    "error and the number of states.",
)
@click.option(
    "--delta", metavar="D", help=f"The chance that they fail.  [default: {DEFAULT_DELTA}]"
)
@controlled.learning_policy_options
@symbols_option
@click.option("--out", metavar="MODEL", required=True, help="The model file to write.")
@column_option
@group_by_option
@encoding_option
@json_option
def command(
    data: str,
    rank: int | None,
    basis: BasisChoice,
    assume_sum_mu: str | None,
    delta: str | None,
    policy: controlled.PolicyChoice,
    symbols: str,
    out: str,
    as_json: bool,
) -> None:
    """Learn an automaton from DATA, a trajectory or strings; or an environment, from a log.

    With a rank and a basis, this is Balle and Maillard's spectral learner. What is not given is
    chosen on a held-out tail of the data.
    """
    from verified_spectral.learning.confidence import Assumption, confidence  # loads numba
    from verified_spectral.scenarios import LogOptions, data_of

    if delta is not None and assume_sum_mu is None:
        raise click.UsageError("--delta needs --assume-sum-mu.")
    assumed = (
        None if assume_sum_mu is None else Assumption.of(assume_sum_mu, delta or DEFAULT_DELTA)
    )
    require_writable(out, inputs=[data, policy.policy, policy.environment, *basis.files])
    names = None if policy.environment is None else load_environment(policy.environment)
    options = LogOptions(policy.load(), names, policy.estimator, policy.kappa)
    with progress("Checking the data", None):
        recorded = data_of(Path(data), options, symbols=symbols)
    sample = assumed and recorded.trajectory("--assume-sum-mu")
    words, bounds = basis.over(recorded.alphabet), None
    print_notices(recorded.notices)
    # The bar stops short of its end while the model is chosen.
    with naming(data), progress("Learning", recorded.symbols * 5 // 4) as advance:
        learned = recorded.learn(rank, words, advance)
        if assumed and sample:
            bounds = confidence(sample, learned.basis, assumed, chosen=words is None)
    learned.model.save(out)
    print_notices(notice for notice in learned.model.notices if notice not in recorded.notices)
    if as_json:
        print_json(_document(learned, recorded, bounds) | {"out": out})
    else:
        _print(learned, recorded, bounds, out)


def _document(learned: "Learned", data: "Data", bounds: "Confidence | None") -> dict[str, Any]:
    tried = learned.validation
    return {
        "rank": learned.model.states,
        "symbols": data.symbols,
        "estimator": learned.weighting and learned.weighting.estimator,
        "prefixes": len(learned.basis.prefixes),
        "suffixes": len(learned.basis.suffixes),
        "singular_values": learned.singular_values,
        "refined": tried is not None and tried.refined_loss is not None,
        "ngram": tried is not None and tried.kept_ngram is not None,
        "held_out": tried
        and {
            "symbols": tried.symbols,
            "loss": tried.loss,
            "repairs": 0 if tried.refined_loss or tried.kept_ngram else tried.spectral_repairs,
            "spectral_rank": tried.spectral_rank,
            "spectral_loss": tried.spectral_loss,
            "ngram_order": tried.ngram.order,
            "ngram_loss": tried.ngram.loss,
        },
        "confidence": bounds
        and {
            "radius": bounds.radius,
            "least_states": bounds.least_states,
            "vacuous": bounds.vacuous,
            "prefix_length": bounds.prefix_length,
            "suffix_length": bounds.suffix_length,
            "length": bounds.windows,
        },
        "notices": list(learned.model.notices),
    }


def _print(learned: "Learned", data: "Data", bounds: "Confidence | None", out: str) -> None:
    model, weighting = learned.model, learned.weighting
    print_sentence(
        f"Learned an {type(model).__name__.lower()} with {counted(model.states, 'state')} from "
        f"{data.extent}, and wrote it to {out}."
    )
    if learned.validation is not None:
        _print_validation(learned.validation, model.states, len(model.alphabet))
    values = [f"{value:.3g}" for value in learned.singular_values]
    rows = [
        ("basis", describe(learned.basis)),
        ("singular values", " ".join(values[:_VALUES_SHOWN]) + " …" * bool(values[_VALUES_SHOWN:])),
    ]
    if weighting is not None:
        radius = "see `certify`" if weighting.certified else "none for this estimator"
        rows.append(("estimator", controlled.ESTIMATORS[weighting.estimator]))
        rows.append(("certified radius", radius))
    print_table(["word frequencies", "(the Hankel block)"], [row for row in rows if row[1]])
    if bounds is not None:
        _print_confidence(bounds)


def _print_validation(tried: "Validation", states: int, size: int) -> None:
    spectral = f"spectral, rank {tried.spectral_rank}"
    rows = [(spectral, f"{tried.spectral_loss:.5f}", f"{tried.spectral_repairs:,}")]
    if tried.refined_loss is not None:
        rows.insert(0, (f"refined, {counted(states, 'state')}", f"{tried.refined_loss:.5f}", "0"))
    if kept := tried.kept_ngram:
        rows.insert(0, (f"n-gram, n = {kept.order}", f"{kept.loss:.5f}", "0"))
    rows[0] = (f"{rows[0][0]} (written)", *rows[0][1:])
    if kept != tried.ngram:
        rows.append((f"best n-gram, n = {tried.ngram.order}", f"{tried.ngram.loss:.5f}", ""))
    rows.append(("uniform guess", f"{math.log(size):.5f}", ""))
    heading = f"on {counted(tried.symbols, 'held-out symbol')}"
    print_table([heading, "loss, nats a symbol", "repaired predictions"], rows)
    if tried.ngram_is_better(tried.ngram):
        print_sentence(
            "\nThe best n-gram predicts the held-out data better. It was not written, because it "
            "is too large or because a rank or a basis was given."
        )


def _print_confidence(bounds: "Confidence") -> None:
    # Four digits of a number this much larger are never below the radius.
    radius = f"{bounds.radius * 1.0005:.4g}"
    assumed = bounds.assumption
    conclusion = (
        "That is above every singular value, so it says nothing of the number of states."
        if bounds.vacuous
        else f"Then the source has at least {counted(bounds.least_states, 'state')}."
    )
    print_sentence(
        f"\nIf Σμ ≤ {to_float(assumed.sum_mu):g}, then except with probability "
        f"{to_float(assumed.delta):g} the error of every Hankel block with prefixes up to length "
        f"{bounds.prefix_length} and suffixes up to length {bounds.suffix_length} is at most "
        f"{radius}.\n{conclusion}"
    )
