"""`python -m checker CERT`: this folder alone checks a certificate."""

import sys
from pathlib import Path

from .certificate import verify
from .inputs.limits import MAX_BYTES
from .inputs.parsing import Malformed, Rejected, parse_json


def main(arguments: list[str]) -> int:
    """Checks the file that `arguments` names, and returns the exit code."""
    if len(arguments) != 1:
        print("usage: python -m checker CERT", file=sys.stderr)
        return 2
    try:
        with Path(arguments[0]).open(encoding="utf-8-sig") as stream:
            verify(parse_json(stream.read(MAX_BYTES + 1)))
    except Rejected as error:
        print(f"rejected: {error}")
        return 1
    except (Malformed, OSError, UnicodeError) as error:
        print(f"{arguments[0]}: {error}", file=sys.stderr)
        return 2
    print("accepted")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
