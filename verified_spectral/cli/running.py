"""Exit codes, and the one place where errors become messages."""

import os
import sys
import traceback
from contextlib import suppress
from enum import IntEnum

import click

from verified_spectral.cli.streams import spell_missing_letters, write_line
from verified_spectral.common.errors import InputError


class Exit(IntEnum):
    OK = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERNAL_ERROR = 70
    INTERRUPTED = 130


VERDICT_EXITS = {
    "certified": Exit.OK,
    "passed": Exit.OK,
    "violated": Exit.REFUTED,
    "refuted": Exit.REFUTED,
    "undecided": Exit.UNDECIDED,
}


def run(command: click.Command, arguments: list[str] | None, name: str) -> int:
    """Runs a command, whose callback returns an `Exit` or None."""
    arguments = sys.argv[1:] if arguments is None else arguments
    spell_missing_letters()
    try:
        return int(command.main(arguments, name, standalone_mode=False) or Exit.OK)
    except click.ClickException as error:
        error.show()
        return _failed(error.format_message(), arguments, Exit.BAD_INPUT)
    except InputError as error:
        write_line(f"Error: {error}", err=True)
        return _failed(str(error), arguments, Exit.BAD_INPUT)
    except (click.Abort, KeyboardInterrupt):
        write_line("Interrupted.", err=True)
        return Exit.INTERRUPTED
    except Exception as error:
        if os.environ.get("VERIFIED_SPECTRAL_DEBUG"):
            traceback.print_exc()
        message = f"{type(error).__name__}: {error}"
        write_line(
            f"Internal error: {message}\nThis is a bug. VERIFIED_SPECTRAL_DEBUG=1 shows where.",
            err=True,
        )
        return _failed(message, arguments, Exit.INTERNAL_ERROR)


def _failed(message: str, arguments: list[str], code: Exit) -> int:
    if "--json" in arguments:
        from verified_spectral.cli.output import print_json

        with suppress(InputError):
            print_json({"error": message})
    return code
