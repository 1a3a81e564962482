"""The claims that ship with the package, and those in a user's own file."""

import difflib
import runpy
import sys
import traceback
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path

from proofs_check.engine.claims import Claim, closure
from verified_spectral.common.errors import InputError

# Each is a module with a tuple `CLAIMS`, and has a lock file of its name.
FAMILIES = ("spectral", "invite", "project", "cited")


@cache
def family_claims(family: str) -> dict[str, Claim]:
    """A family's own claims, each followed by those that extend its id."""
    found = closure(import_module(f"proofs_check.statements.{family}").CLAIMS)
    return _grouped(claim for claim in found.values() if claim.family == family)


def shipped_claims(families: Iterable[str] = FAMILIES) -> dict[str, Claim]:
    return {name: found for family in families for name, found in family_claims(family).items()}


def claim(name: str, /) -> Claim:
    """A claim of the ledger, to use as a step of one's own.

    Args:
        name: Its id, such as `spectral.lemma2.sum`.
    """
    claims = shipped_claims(families_of([name]))
    if name not in claims:
        raise _unknown(name, claims)
    return claims[name]


def families_of(names: Iterable[str]) -> list[str]:
    """The families that must be loaded to find these ids."""
    wanted = {str(name).partition(".")[0] for name in names}
    return [f for f in FAMILIES if f in wanted or not wanted or wanted - set(FAMILIES)]


def select(claims: Mapping[str, Claim], names: Iterable[str]) -> list[Claim]:
    """The claim with each id or, where there is none, all whose ids start with it."""
    chosen: list[Claim] = []
    for name in names:
        below = [found for key, found in claims.items() if key.startswith(f"{name}.")]
        if name not in claims and not below:
            raise _unknown(name, claims)
        chosen += [claims[name]] if name in claims else below
    return list(dict.fromkeys(chosen))


def file_claims(path: Path) -> dict[str, Claim]:
    """Runs a Python file, and takes every claim at its top level, alone or in a list."""
    if not path.is_file():
        raise InputError("there is no such file", file=path)
    sys.path.insert(0, str(path.resolve().parent))
    try:
        values = list(runpy.run_path(str(path), run_name=path.stem).values())
    except (Exception, SystemExit) as error:
        raise _failure_in(path, error) from None
    finally:
        sys.path.pop(0)
    values += [item for value in values if isinstance(value, list | tuple) for item in value]
    try:
        found = closure(value for value in values if isinstance(value, Claim))
    except InputError as error:
        raise error.in_file(path) from None
    own = [c for c in found.values() if c.family not in FAMILIES or not _is_shipped(c, path)]
    if not own:
        raise InputError("it defines no Claim at its top level", file=path)
    return _grouped(own)


def _is_shipped(found: Claim, path: Path) -> bool:
    if family_claims(found.family).get(found.id) is not found:
        cause = f"ids that start with '{found.family}.' are the ledger's; choose another first word"
        raise InputError(cause, file=path, place=found.id)
    return True


def _failure_in(path: Path, error: BaseException) -> InputError:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    if isinstance(error, SyntaxError):
        lines.append(error.lineno)
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return InputError(cause, file=path, place=f"line {lines[-1]}" if lines and lines[-1] else None)


def _grouped(claims: Iterable[Claim]) -> dict[str, Claim]:
    groups: dict[tuple[str, ...], list[Claim]] = {}
    for found in claims:
        groups.setdefault(tuple(found.id.split(".")[:2]), []).append(found)
    ordered = (sorted(group, key=lambda c: c.id.split(".")) for group in groups.values())
    return {found.id: found for group in ordered for found in group}


def _unknown(name: str, claims: Mapping[str, Claim]) -> InputError:
    close = difflib.get_close_matches(str(name), claims, n=3)
    hint = f"; the closest are {', '.join(close)}" if close else ""
    return InputError(f"no claim has this id{hint}", place=f"{name!s:.80}")
