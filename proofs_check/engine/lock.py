"""Lock files: each claim's fingerprint and verdict, so that neither changes unnoticed."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from proofs_check.engine.fingerprints import fingerprint
from proofs_check.engine.judging import Judgement
from proofs_check.engine.verdicts import Verdict
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import write_text

_FOLDER = Path(__file__).parent.with_name("locks")


@dataclass(frozen=True)
class Entry:
    verdict: Verdict
    statement: str


def family_lock(family: str) -> Path:
    return _FOLDER / f"{family}.json"


def read_lock(path: Path) -> dict[str, Entry]:
    try:
        entries = json.loads(path.read_bytes())
        return {
            name: Entry(Verdict(entry["verdict"]), entry["statement"])
            for name, entry in entries.items()
        }
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", file=path) from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            "it is not a lock file; delete it and update the lock", file=path
        ) from None


def write_lock(path: Path, judgements: Iterable[Judgement], existing: Iterable[str]) -> None:
    """Records these judgements, and keeps the entries of the other claims that still exist."""
    old = read_lock(path)
    entries = {name: old[name] for name in existing if name in old}
    entries |= {j.claim.id: Entry(j.verdict, fingerprint(j.claim)) for j in judgements}
    lines = (f" {json.dumps(name)}: {json.dumps(vars(entries[name]))}" for name in sorted(entries))
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def departures(
    lock: Mapping[str, Entry], judgements: Iterable[Judgement], existing: Iterable[str]
) -> Iterator[str]:
    for name in sorted(lock.keys() - set(existing)):
        yield f"{name} is in the lock, but no longer in the ledger"
    for judgement in judgements:
        name = judgement.claim.id
        if name not in lock:
            yield f"{name} is not in the lock"
            continue
        if lock[name].verdict is not judgement.verdict:
            was, detail = lock[name].verdict, judgement.outcome.detail
            cause = detail if judgement.outcome.verdict is judgement.verdict else "through a step"
            yield f"{name} was {was} and is now {judgement.verdict} ({cause})"
        if lock[name].statement != fingerprint(judgement.claim):
            yield f"{name} has a changed statement or check"
