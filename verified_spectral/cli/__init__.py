"""The command line: parsing and printing only."""

from importlib import import_module

import click

from verified_spectral.cli.running import run

# Each command is `command` in the module of its name, imported only when it is called.
_COMMANDS = {
    "certify": "Certify a model's mixing constants, error radii and sample sizes.",
    "check": "Verify a certificate exactly.",
    "simulate": "Draw a trajectory from a model.",
    "learn": "Learn an automaton from a trajectory.",
    "score": "Give the log-likelihood of data under a model.",
    "audit": "Test data, or a learner, against a model.",
    "compare": "Decide whether two models are the same process.",
    "invite": "Fit, score, simulate and audit the censored random walk.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="verified-spectral")
def group() -> None:
    """Certified bounds and audits for learning sequence models from one trajectory."""


def main(arguments: list[str] | None = None) -> int:
    return run(group, arguments, "verified-spectral")
