"""What a certificate is about, beside its model."""

from dataclasses import dataclass
from typing import Literal

from flint import fmpq

from .basis import Block, parse_block
from .limits import MAX_LENGTH
from .parsing import Node

# How the data arise: one trajectory, independent strings, or one trajectory under a policy.
Data = Literal["trajectory", "strings", "controlled"]


@dataclass(frozen=True)
class Query:
    block: Block
    # The number of window positions, or of strings.
    length: int
    delta: fmpq
    target_error: fmpq | None
    # Whether the data are independent strings rather than one trajectory.
    strings: bool = False


def parse_query(node: Node, alphabet: tuple[str, ...]) -> Query:
    """Reads a certificate's `query` from `node`; its words are over the `alphabet`."""
    fields = node.fields(
        "prefixes", "suffixes", "length", "delta", optional=("target_error", "data")
    )
    delta = fields["delta"].number()
    if not 0 < delta < 1:
        fields["delta"].fail("expected a number strictly between 0 and 1")
    target_error = None if fields["target_error"].is_null else fields["target_error"].number()
    if target_error is not None and target_error <= 0:
        fields["target_error"].fail("expected a positive number")
    if not fields["data"].is_null and fields["data"].text() != "strings":
        fields["data"].fail('expected "strings" or null')
    return Query(
        parse_block(fields["prefixes"], fields["suffixes"], alphabet),
        fields["length"].integer(1, MAX_LENGTH),
        delta,
        target_error,
        strings=not fields["data"].is_null,
    )
