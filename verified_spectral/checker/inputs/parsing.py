"""Strict reading of JSON, with exact numbers and the place of every fault."""

import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, NoReturn

import numpy as np
from flint import fmpq, fmpq_mat, fmpz
from numpy.typing import NDArray

from .limits import MAX_BYTES, MAX_DIGITS, MAX_EXPONENT, MAX_NESTING

_FRACTION = re.compile(r"([+-]?[0-9]+)(?:/([0-9]+))?")
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:[eE]([+-]?[0-9]+))?")
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)


class Malformed(Exception):
    """The text is not a certificate, or is past a limit."""

    def __init__(self, cause: str, place: str | None = None) -> None:
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause, self.place = cause, place


class Rejected(Exception):
    """The certificate is well formed, but its witnesses do not justify its claims."""


def printable(text: str) -> str:
    """Text from a certificate, escaped if it could break a message or forge a line of output."""
    return text if text.isprintable() else ascii(text)


def parse_number(text: str) -> fmpq:
    """An integer, a fraction such as 1/3, or a decimal such as 2.5e-3, read exactly."""
    if len(text) > MAX_DIGITS:
        raise Malformed(f"a number has more than {MAX_DIGITS:,} digits")
    if match := _FRACTION.fullmatch(text):
        try:
            return fmpq(_integer(match[1]), _integer(match[2] or "1"))
        except ZeroDivisionError:
            raise Malformed(f"{text!r:.40} divides by zero") from None
    if match := _DECIMAL.fullmatch(text):
        sign, units, decimals, written_exponent = match.groups("0")
        exponent = _integer(written_exponent)
        if abs(exponent) > MAX_EXPONENT:
            raise Malformed(f"the exponent of {text!r:.40} is past ±{MAX_EXPONENT:,}")
        size = _integer(units + decimals) * fmpq(10) ** (int(exponent) - len(decimals))
        return -size if sign == "-" else size
    raise Malformed(f"{text!r:.40} is not a number")


def _integer(digits: str) -> int | fmpz:
    """Python's own conversion is quicker, but refuses long numbers."""
    return int(digits) if len(digits) < 600 else fmpz(digits.lstrip("+"))


class Node(NamedTuple):
    """A JSON value and the path that leads to it."""

    value: object
    place: str = ""

    def fail(self, cause: str) -> NoReturn:
        raise Malformed(cause, self.place)

    @property
    def is_null(self) -> bool:
        return self.value is None

    def members(self) -> dict[str, "Node"]:
        if not isinstance(self.value, dict):
            self.fail("expected an object")
        prefix = f"{self.place}." if self.place else ""
        return {key: Node(value, prefix + printable(key[:40])) for key, value in self.value.items()}

    def fields(self, *required: str, optional: Iterable[str] = ()) -> dict[str, "Node"]:
        """The members of an object that has no others. An absent optional one is null."""
        members = self.members()
        for key in required:
            if key not in members:
                self.fail(f"the field {key!r} is missing")
        absent = Node(dict.fromkeys(optional), self.place).members()
        if unknown := members.keys() - absent.keys() - set(required):
            self.fail(f"unknown field {min(unknown)!r:.40}")
        return absent | members

    def split(self, key: str) -> tuple["Node", "Node"]:
        """The member `key`, which is null if absent, and the object without it."""
        rest = {name: member.value for name, member in self.members().items()}
        return Node(rest.pop(key, None), f"{self.place}.{key}"), Node(rest, self.place)

    def items(self, count: int | None = None) -> list["Node"]:
        if not isinstance(self.value, list):
            self.fail("expected a list")
        if count is not None and len(self.value) != count:
            self.fail(f"expected {count} items, found {len(self.value)}")
        return [Node(item, f"{self.place}[{index}]") for index, item in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            self.fail("expected a string")
        return self.value

    def number(self) -> fmpq:
        if not isinstance(self.value, str):
            if type(self.value) not in (fmpq, int):
                self.fail("expected a number")
            return fmpq(self.value)
        try:
            return parse_number(self.value)
        except Malformed as error:
            self.fail(str(error))

    def integer(self, least: int, most: int) -> int:
        number = self.number()
        if number.q != 1 or not least <= number <= most:
            self.fail(f"expected a whole number from {least} to {fmpz(most)!s:.80}")
        return int(number.p)

    def vector(self, size: int | None = None) -> list[fmpq]:
        return [item.number() for item in self.items(size)]

    def integer_matrix(self, size: int, most: int) -> list[list[int]]:
        """A square matrix of this `size`, of whole numbers from −`most` to `most`."""
        rows = []
        for row in self.items(size):
            values = row.value if isinstance(row.value, list) else []
            # A matrix may have 10⁶ entries, so a row of plain whole numbers is read at once.
            whole = [int(value) for value in values if type(value) in (int, fmpq)]
            if len(whole) != size or whole != values or max(map(abs, whole)) > most:
                whole = [item.integer(-most, most) for item in row.items(size)]
            rows.append(whole)
        return rows

    def matrix(self, rows: int | None, columns: int) -> fmpq_mat:
        entries = [row.vector(columns) for row in self.items(rows)]
        return fmpq_mat(len(entries), columns, [entry for row in entries for entry in row])

    def packed(self, count: int) -> NDArray[np.signedinteger[Any]]:
        """`count` signed little-endian integers of 1, 2, 4 or 8 bytes each, from base64."""
        try:
            data = b64decode(self.text(), validate=True)
        except ValueError:
            self.fail("expected base64")
        width = next((size for size in (1, 2, 4, 8) if len(data) == size * count), None)
        if width is None:
            self.fail(f"expected {count:,} integers of 1, 2, 4 or 8 bytes, not {len(data):,} bytes")
        return np.frombuffer(data, dtype=f"<i{width}")

    def indices(self, count: int, below: int) -> NDArray[np.int64]:
        """`count` packed integers, each from 0 to `below` − 1."""
        values = self.packed(count).astype(np.int64)
        if ((values < 0) | (values >= below)).any():
            self.fail(f"expected whole numbers from 0 to {below - 1}")
        return values


def parse_json(text: str, decimal: Callable[[str], object] = parse_number) -> Node:
    """Refuses duplicate keys, NaN, infinities and deep nesting in the `text`.

    `decimal` reads each number that has a point or an exponent.
    """
    if len(text) > MAX_BYTES:
        raise Malformed(f"it is longer than {MAX_BYTES:,} characters")
    depth = 0
    for bracket in re.finditer(r"[][{}]", _STRING.sub("", text)):
        depth += 1 if bracket[0] in "[{" else -1
        if depth > MAX_NESTING:
            raise Malformed(f"it is nested more than {MAX_NESTING} deep")
    try:
        return Node(
            json.loads(
                text,
                object_pairs_hook=_without_duplicates,
                parse_constant=parse_number,
                parse_float=decimal,
                parse_int=parse_number,
            )
        )
    except json.JSONDecodeError as error:
        raise Malformed(error.msg, f"line {error.lineno}, column {error.colno}") from None


def _without_duplicates(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for key, value in pairs:
        if key in members:
            raise Malformed(f"the key {key!r:.40} appears twice")
        members[key] = value
    return members
