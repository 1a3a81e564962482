"""The theorems of the Coq library, read from its sources. This needs no Coq, and checks nothing."""

import re
from dataclasses import dataclass

from proofs_check.formal import build
from verified_spectral.common.errors import InputError

# A comment, and the definition below it up to the full stop that ends it.
_STATEMENT = re.compile(
    r"^(\(\*\*(?:(?!\*\)).)*\*\)\n)?Definition (\w+)_statement\b(?:\(\*.*?\*\)|.)*?\.$",
    re.MULTILINE | re.DOTALL,
)
_CLAIM = re.compile(r"\[([a-z]+(?:\.[\w-]+)+)\]")
_PROVED = re.compile(r"^(?:Theorem|Example) (\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Theorem:
    """A statement of Spec.v. Its proof and its example are given by their full names in Coq."""

    name: str
    # The text in Spec.v, with the comment above it.
    statement: str
    # The ids of the ledger's claims that it states.
    claims: tuple[str, ...]
    proof: str
    example: str | None


def theorems() -> list[Theorem]:
    """Every statement of Spec.v, in its order. Raises `InputError` if one has no theorem."""
    full_names = {
        name: f"{module}.{name}"
        for module, source in build.modules().items()
        for name in _PROVED.findall((build.LIBRARY / source).read_text(encoding="utf-8"))
    }
    specification = build.LIBRARY / "Spec.v"
    found = []
    for match in _STATEMENT.finditer(specification.read_text(encoding="utf-8")):
        comment, name = match[1] or "", match[2]
        if name not in full_names:
            cause = f"no file has `Theorem {name}`"
            raise InputError(cause, file=specification, place=f"{name}_statement")
        claims = tuple(_CLAIM.findall(comment))
        example = full_names.get(f"{name}_example")
        found.append(Theorem(name, match[0], claims, full_names[name], example))
    return found
