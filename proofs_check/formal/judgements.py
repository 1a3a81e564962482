"""Running the proved checker, and its replies as records.

The checker gets a certificate's text and nothing else. Every model, query and claim here is the
one that it read, and Checker/Checker.v proves that a verified claim is true.
"""

import json
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flint import fmpq

from proofs_check.formal.build import checker_program
from verified_spectral.checker.inputs.parsing import printable
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.formats.source import Source

# The checker holds the text as a list, at 24 bytes for each of its bytes.
MAX_BYTES = 32_000_000

Word = tuple[int, ...]


@dataclass(frozen=True)
class Bound:
    """A `claim` of the Coq specification: its constructor, and its numbers. None is a null."""

    kind: str
    values: tuple[fmpq | None, ...]


@dataclass(frozen=True)
class Problem:
    """The probabilistic automaton and the query. Symbols are indices into `alphabet`."""

    alphabet: tuple[str, ...]
    initial: tuple[fmpq, ...]
    transitions: tuple[list[list[fmpq]], ...]
    prefixes: tuple[Word, ...]
    suffixes: tuple[Word, ...]
    length: int
    delta: fmpq


@dataclass(frozen=True)
class Unjustified:
    """A claim, and all that the witnesses show where it should have followed."""

    claimed: Bound
    shown: tuple[Bound, ...]


@dataclass(frozen=True)
class Judgement:
    """What became of each claim that is not null, by its path, such as "radius.best"."""

    # None if the certificate is of a kind that is not covered, or if `model_is_faulty`.
    problem: Problem | None
    model_is_faulty: bool
    verified: dict[str, Bound]
    not_covered: tuple[str, ...]
    unjustified: dict[str, Unjustified]

    @property
    def accepted(self) -> bool:
        """No fault was found. That says nothing of the claims which are not covered."""
        return not (self.model_is_faulty or self.unjustified)


def judge_file(path: PathLike, notify: Callable[[str], object] | None = None) -> Judgement:
    """The judgement of a certificate's file. Raises `InputError` if it is malformed.

    Args:
        path: The file.
        notify: Receives a sentence if the checker must be built first.
    """
    text = Source(path).text()
    [judgement] = judge_all(checker_program(notify), [text])
    if isinstance(judgement, InputError):
        raise judgement.in_file(path)
    return judgement


def judge_all(program: Path, texts: Iterable[str]) -> Iterator[Judgement | InputError]:
    """A judgement of each text, or the error that makes it malformed, all from one process.

    Args:
        program: The proved checker.
        texts: The certificates, as JSON.
    """
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as checker:
        assert checker.stdin
        assert checker.stdout
        try:
            for text in texts:
                content = text.encode(errors="surrogatepass")
                if len(content) > MAX_BYTES:
                    yield InputError(f"the proved checker takes at most {MAX_BYTES:,} bytes")
                    continue
                checker.stdin.write(b"%d\n%b" % (len(content), content))
                checker.stdin.flush()
                if not (reply := checker.stdout.readline()):
                    raise RuntimeError(f"the proved checker stopped with status {checker.wait()}")
                yield _judgement(json.loads(reply.decode(errors="replace")))
        finally:
            checker.kill()


def _judgement(reply: Any) -> Judgement | InputError:
    if "malformed" in reply:
        return InputError(printable(reply["malformed"]), place=printable(reply["place"]))
    verified, not_covered, unjustified = {}, [], {}
    for finding in reply.get("findings", ()):
        path = ".".join(map(_key, finding["path"]))
        if "verified" in finding:
            verified[path] = _bound(finding["verified"])
        elif "unjustified" in finding:
            shown = tuple(map(_bound, finding["shown"]))
            unjustified[path] = Unjustified(_bound(finding["unjustified"]), shown)
        else:
            not_covered.append(path)
    problem = _problem(reply["problem"]) if "problem" in reply else None
    return Judgement(
        problem, "not_probabilistic" in reply, verified, tuple(not_covered), unjustified
    )


def _key(key: str) -> str:
    """An odd key is quoted, so that it cannot pass for another path or for a line of output."""
    return key if key.replace("_", "").isalnum() else json.dumps(key)


def _bound(claim: Any) -> Bound:
    return Bound(claim["kind"], tuple(value and fmpq(value) for value in claim["values"]))


def _problem(read: Any) -> Problem:
    return Problem(
        tuple(read["alphabet"]),
        tuple(map(fmpq, read["initial"])),
        tuple([list(map(fmpq, row)) for row in matrix] for matrix in read["transitions"]),
        tuple(map(tuple, read["prefixes"])),
        tuple(map(tuple, read["suffixes"])),
        read["length"],
        fmpq(read["delta"]),
    )
