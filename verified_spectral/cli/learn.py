"""`learn`: an automaton from a trajectory or from strings."""

import math
from typing import TYPE_CHECKING, Any

import click

from verified_spectral.cli import controlled
from verified_spectral.cli.data_options import symbols_option
from verified_spectral.cli.options import COUNT, BasisChoice, basis_options, json_option
from verified_spectral.cli.output import (
    print_json,
    print_notices,
    print_sentence,
    print_table,
    progress,
)
from verified_spectral.common.destinations import require_writable
from verified_spectral.common.errors import InputError
from verified_spectral.common.wording import counted
from verified_spectral.core.basis import describe
from verified_spectral.core.matrices import to_float

if TYPE_CHECKING:
    from verified_spectral.learning.confidence import Confidence
    from verified_spectral.learning.pipeline import Learned, Validation
    from verified_spectral.learning.sample import Sample


@click.command("learn")
@click.argument("data")
@click.option("--rank", type=COUNT, help="The number of states; by default, chosen from the data.")
@basis_options
@click.option(
    "--assume-sum-mu",
    metavar="S",
    help="Assume Σμ ≤ S, and give a confidence radius and a lower bound on the number of states.",
)
@click.option("--delta", metavar="D", help="The chance that those two fail.  [default: 0.05]")
@controlled.learning_policy_options
@symbols_option
@click.option("--out", metavar="MODEL", required=True, help="The model file to write.")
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
    """Learn an automaton from DATA, a trajectory or a file of strings.

    With a rank and a basis, this is the paper's Algorithms 1 and 2. What is not given is chosen on
    a held-out tail of the data.
    """
    from verified_spectral.formats.data.loading import open_data
    from verified_spectral.formats.models.controlled import is_log
    from verified_spectral.formats.text import naming
    from verified_spectral.learning.confidence import Assumption, confidence
    from verified_spectral.learning.pipeline import fit
    from verified_spectral.learning.sample import sample_of

    if delta is not None and assume_sum_mu is None:
        raise click.UsageError("--delta needs --assume-sum-mu.")
    assumption = None if assume_sum_mu is None else Assumption.of(assume_sum_mu, delta or "0.05")
    require_writable(out, inputs=[data, policy.policy, policy.environment, *basis.files])
    if policy.given or is_log(data):
        if assumption is not None:
            raise click.UsageError("--assume-sum-mu does not apply to a log of actions.")
        controlled.learn(data, policy, rank=rank, basis=basis, out=out, as_json=as_json)
        return
    with progress("Checking the data", None):
        sample = sample_of(open_data(data, symbols=symbols))
    if assumption is not None and sample.strings is not None:
        raise InputError("--assume-sum-mu is for one trajectory, not for strings", file=data)
    print_notices(sample.notices)
    words = basis.over(sample.plain_alphabet) if basis.given else None
    # The bar stops short of its end while the model is chosen.
    with naming(data), progress("Learning", sample.length * 5 // 4) as advance:
        learned = fit(sample, rank=rank, basis=words, advance=advance)
        bounds = None
        if assumption is not None:
            bounds = confidence(sample, learned.basis, assumption, chosen=words is None)
    learned.automaton.save(out)
    if as_json:
        print_json(_document(learned, sample, bounds) | {"out": out})
    else:
        _print(learned, sample, bounds, out)


def _document(learned: "Learned", sample: "Sample", bounds: "Confidence | None") -> dict[str, Any]:
    tried = learned.validation
    return {
        "rank": learned.automaton.states,
        "symbols": sample.symbols,
        "prefixes": len(learned.basis.prefixes),
        "suffixes": len(learned.basis.suffixes),
        "singular_values": learned.singular_values,
        "refined": tried is not None and tried.refined_loss is not None,
        "held_out": tried
        and {
            "symbols": tried.symbols,
            "loss": tried.loss,
            "repairs": tried.spectral_repairs if tried.refined_loss is None else 0,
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
        "notices": list(sample.notices),
    }


def _print(learned: "Learned", sample: "Sample", bounds: "Confidence | None", out: str) -> None:
    extent = counted(sample.symbols, "symbol")
    if sample.strings is not None:
        extent += f" in {counted(sample.strings, 'string')}"
    print_sentence(
        f"Learned an automaton with {counted(learned.automaton.states, 'state')} from {extent}, "
        f"and wrote it to {out}."
    )
    values = " ".join(f"{value:.3g}" for value in learned.singular_values)
    rows = [("basis", describe(learned.basis)), ("singular values", values)]
    print_table(["Hankel block", ""], rows)
    if learned.validation is not None:
        _print_validation(learned.validation, learned.automaton.states, len(sample.alphabet))
    if bounds is not None:
        _print_confidence(bounds)


def _print_validation(tried: "Validation", states: int, size: int) -> None:
    spectral = f"spectral, rank {tried.spectral_rank}"
    rows = [(spectral, f"{tried.spectral_loss:.5f}", f"{tried.spectral_repairs:,}")]
    if tried.refined_loss is not None:
        rows.insert(0, (f"refined, {counted(states, 'state')}", f"{tried.refined_loss:.5f}", "0"))
    rows[0] = (f"{rows[0][0]} (written)", *rows[0][1:])
    rows.append((f"best n-gram, n = {tried.ngram.order}", f"{tried.ngram.loss:.5f}", ""))
    rows.append(("uniform guess", f"{math.log(size):.5f}", ""))
    heading = f"on {counted(tried.symbols, 'held-out symbol')}"
    print_table([heading, "nats a symbol", "repaired predictions"], rows)
    if round(tried.ngram.loss, 5) < round(tried.loss, 5):
        print_sentence("\nThe n-gram predicts the held-out data better.")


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
