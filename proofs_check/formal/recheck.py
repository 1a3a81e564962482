"""What `--formal` does: it builds the proofs from clean, audits them, and compares with the lock.

A theorem counts as re-checked only if all of that succeeds in this run.
"""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from proofs_check.formal import build, coq
from proofs_check.formal.theorems import Theorem, theorems
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import write_text


@dataclass(frozen=True)
class Recheck:
    """The theorems that passed, and what is wrong with the others."""

    passed: Sequence[Theorem]
    problems: Sequence[str]


@dataclass(frozen=True)
class _Entry:
    claims: list[str]
    # Hashes, which follow every definition that is reached.
    statement: str
    example: str
    # Another version may print the same definitions differently.
    coq: str


def recheck(chosen: Sequence[Theorem] | None = None, *, update_lock: bool = False) -> Recheck:
    """Has Coq check theorems again. Raises `InputError` if Coq is missing.

    Args:
        chosen: Only these, and only the files that they need. By default, the whole library.
        update_lock: Record what they say, in place of comparing it with the lock.
    """
    build.require_tools()
    lock, existing = _read_lock(), theorems()
    wanted = existing if chosen is None else chosen
    if not wanted:
        return Recheck((), ())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        try:
            modules = _build(folder, chosen)
            with coq.toplevel(folder, modules) as top:
                if faults := [*coq.kernel_faults(folder, modules), *_faults(top, wanted)]:
                    return Recheck((), faults)
                found = {theorem.name: _entry(top, theorem) for theorem in wanted}
        except build.CoqError as error:
            return Recheck((), [str(error)])
        if chosen is None:
            # `--certificate` then needs no build of its own.
            with suppress(OSError):
                build.keep_checker(folder)
    names = [theorem.name for theorem in existing]
    if update_lock:
        lock = {name: entry for name, entry in (lock | found).items() if name in names}
        _write_lock(lock)
    departures = {name: list(_departures(name, lock, entry)) for name, entry in found.items()}
    problems = [f"{name} is in the lock, but not in Spec.v" for name in lock if name not in names]
    problems += [problem for listed in departures.values() for problem in listed]
    return Recheck([theorem for theorem in wanted if not departures[theorem.name]], problems)


def _build(folder: Path, chosen: Sequence[Theorem] | None) -> list[str]:
    """Builds in an empty folder, and returns the modules that were compiled."""
    compiled = {module: path.with_suffix(".vo") for module, path in build.modules().items()}
    if chosen is None:
        build.make(folder, "all", build.PROGRAM)
    else:
        build.make(folder, *(str(compiled[name.rpartition(".")[0]]) for name in _names(chosen)))
    return [module for module, path in compiled.items() if (folder / path).exists()]


def _names(chosen: Sequence[Theorem]) -> list[str]:
    return [name for theorem in chosen for name in (theorem.proof, theorem.example) if name]


def _faults(top: coq.Toplevel, chosen: Sequence[Theorem]) -> Iterator[str]:
    for assumption in top.assumptions(_names(chosen)):
        yield f"the proofs assume more than the four axioms: {assumption}"
    for theorem in chosen:
        name = theorem.name
        if top.statement(theorem.proof).split()[0].lstrip("@") != f"Spec.{name}_statement":
            yield f"{theorem.proof} does not prove {name}_statement"
        if not (theorem.example and top.applies(theorem.example, theorem.proof)):
            yield f"the Coq theorem {name} has no `Example {name}_example` that applies it"


def _entry(top: coq.Toplevel, theorem: Theorem) -> _Entry:
    statement, example = map(top.fingerprint, _names([theorem]))
    return _Entry(list(theorem.claims), statement, example, coq.version())


def _departures(name: str, lock: Mapping[str, _Entry], found: _Entry) -> Iterator[str]:
    if name not in lock:
        yield f"the Coq theorem {name} is not in the lock"
        return
    was = lock[name]
    doubt = f" (or Coq {found.coq} prints it unlike Coq {was.coq})" if was.coq != found.coq else ""
    if was.statement != found.statement:
        yield f"the Coq theorem {name} has a changed statement or definition{doubt}"
    elif was.example != found.example:
        yield f"the Coq theorem {name} has a changed example{doubt}"
    if was.claims != found.claims:
        yield f"the Coq theorem {name} is listed for other claims than in the lock"


def _read_lock() -> dict[str, _Entry]:
    path = build.LIBRARY / "lock.json"
    try:
        return {name: _Entry(**entry) for name, entry in json.loads(path.read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError, AttributeError):
        cause = "it cannot be read as a lock file; delete it and update the lock"
        raise InputError(cause, file=path) from None


def _write_lock(lock: Mapping[str, _Entry]) -> None:
    lines = (f" {json.dumps(name)}: {json.dumps(vars(lock[name]))}" for name in sorted(lock))
    write_text(build.LIBRARY / "lock.json", "{\n" + ",\n".join(lines) + "\n}\n")
