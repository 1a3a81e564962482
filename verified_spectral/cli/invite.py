"""`invite`: the commands of the censored random walk."""

from collections.abc import Callable
from typing import Any

import click

from verified_spectral.cli import invite_output
from verified_spectral.cli.options import COUNT, json_option, seed_option
from verified_spectral.cli.output import progress
from verified_spectral.cli.reading_options import (
    column_option,
    encoding_option,
    group_by_option,
    model_options,
)
from verified_spectral.common.arguments import whole
from verified_spectral.common.destinations import require_writable

_MOST_SIMULATED_LISTS = 1_000_000


@click.group("invite")
def command() -> None:
    """Fit, score, simulate and audit the censored random walk.

    A random walk that emits a state only on its first visit models lists such as "all the animals
    you can name". LISTS is SNAFU's CSV (columns id, listnum and item), or has one list a line.
    MODEL is a fitted model, any Markov chain, or one of the graphs ring, star and grid.
    """


def _list_options(callback: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--spelling", metavar="FILE", help="Rows of correct,incorrect."),
        click.option("--group", multiple=True, help="Use only this group; may be repeated."),
        click.option("--category", multiple=True, help="Use only this category; may be repeated."),
        encoding_option,
        group_by_option,
        column_option,
    ):
        callback = option(callback)
    return callback


_length_option = click.option(
    "--length", type=COUNT, help="Stop each list after this many words.  [default: complete lists]"
)


@command.command()
@click.argument("lists")
@click.option("--out", required=True, metavar="MODEL", help="Write the fitted chain here.")
@_list_options
@click.option(
    "--min-lists", type=COUNT, default=1, show_default=True, help="Leave out words in fewer lists."
)
@click.option("--words", metavar="FILE", help="Fix the vocabulary: a word a line.")
@click.option(
    "--bootstrap",
    type=COUNT,
    default=0,
    metavar="N",
    help="Resample the participants N times, for an interval on each exported edge.",
)
@click.option("--shrink", is_flag=True, help="Shrink towards word frequency.")
@click.option("--penalty", type=float, metavar="C", help="[default: cross-validated]")
@click.option(
    "--optimiser", type=click.Choice(["lbfgs", "sgd"]), default="lbfgs", show_default=True
)
@click.option("--no-compare", is_flag=True, help="Skip the held-out losses, which take longest.")
@click.option("--edges", metavar="FILE", help="Also write the network as a CSV edge list.")
@click.option("--graphml", metavar="FILE", help="Also write the network as GraphML.")
@click.option(
    "--min-weight", type=float, default=0.0, help="Export only edges at least this probable."
)
@seed_option
@json_option
def fit(
    lists: str,
    out: str,
    category: tuple[str, ...],
    group: tuple[str, ...],
    spelling: str | None,
    words: str | None,
    no_compare: bool,
    edges: str | None,
    graphml: str | None,
    min_weight: float,
    as_json: bool,
    **settings: Any,
) -> None:
    """Fit a chain to lists, and compare it with the baselines."""
    if not 0 <= min_weight <= 1:
        raise click.BadParameter("expected a number from 0 to 1", param_hint="--min-weight")
    require_writable(out, edges, graphml, inputs=[lists, spelling, words])
    from verified_spectral import invite
    from verified_spectral.invite import export
    from verified_spectral.invite.lists.vocabulary import read_vocabulary

    vocabulary = None if words is None else read_vocabulary(words)
    data = invite.read_lists(
        lists, category=category, group=group, spelling=spelling, words=vocabulary or ()
    )
    with progress("Fitting", None) as advance:
        fitted = invite.fit(
            data, compare=not no_compare, words=vocabulary, advance=advance, **settings
        )
    fitted.save(out)
    if edges is not None:
        export.write_edge_list(edges, fitted, min_weight)
    if graphml is not None:
        export.write_graphml(graphml, fitted, min_weight)
    invite_output.print_fit(fitted, data, out=out, min_weight=min_weight, as_json=as_json)


@command.command()
@click.argument("model")
@click.argument("lists")
@_list_options
@model_options
@json_option
def score(model: str, lists: str, as_json: bool, **selection: Any) -> None:
    """Give the log-likelihood of each list under a chain."""
    from verified_spectral import invite
    from verified_spectral.invite import scoring

    chain = invite.load(model)
    data = invite.read_lists(lists, words=chain.words, **selection)
    invite_output.print_scores(scoring.score(chain, data), data, as_json=as_json)


@command.command()
@click.argument("model")
@click.option("--out", required=True, metavar="FILE", help="SNAFU's CSV if it ends in .csv.")
@click.option("--lists", type=COUNT, default=100, show_default=True, help="How many lists.")
@_length_option
@model_options
@encoding_option
@seed_option
@json_option
def simulate(
    model: str, out: str, lists: int, length: int | None, seed: int, as_json: bool
) -> None:
    """Draw lists from a chain."""
    whole(lists, "--lists", least=1, most=_MOST_SIMULATED_LISTS)
    require_writable(out, inputs=[model])
    from verified_spectral import invite
    from verified_spectral.invite.chain import chain_origin
    from verified_spectral.invite.lists.writing import write_lists

    chain = invite.load(model)
    with progress("Simulating", lists) as advance:
        drawn = chain.sample(lists, seed=seed, length=length, advance=advance)
    write_lists(out, [[chain.words[state] for state in items] for items in drawn])
    invite_output.print_simulation(drawn, chain_origin(chain).notices, out=out, as_json=as_json)


@command.command()
@click.argument("models", metavar="[MODEL]...", nargs=-1)
@click.option("--lists", type=COUNT, default=640, show_default=True, help="The most lists to fit.")
@_length_option
@model_options
@encoding_option
@click.option("--runs", type=COUNT, default=1, show_default=True, help="Samples to average over.")
@click.option("--jobs", type=int, default=1, show_default=True, help="Processes for the runs.")
@seed_option
@json_option
def audit(models: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Measure the error against the number of lists, beside the baselines.

    Without MODEL, this is the paper's study of the ring, the star and the grid.
    """
    from verified_spectral import invite
    from verified_spectral.invite.loading import TOY_GRAPHS
    from verified_spectral.invite.study import sizes_up_to

    chains = {name: invite.load(name) for name in models or TOY_GRAPHS}
    total = len(chains) * settings["runs"] * len(sizes_up_to(settings["lists"]))
    with progress("Auditing", total) as advance:
        studies = {
            name: invite.audit(chain, advance=advance, **settings) for name, chain in chains.items()
        }
    invite_output.print_studies(studies, as_json=as_json)
