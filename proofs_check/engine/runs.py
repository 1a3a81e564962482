"""One run of the ledger: which claims, their judgements, and what is wrong."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from proofs_check.engine import ledger
from proofs_check.engine.claims import Claim, closure
from proofs_check.engine.judging import Judgement, judge
from proofs_check.engine.lock import departures, family_lock, read_lock, write_lock
from proofs_check.engine.verdicts import Verdict
from proofs_check.formal.recheck import Recheck, recheck
from proofs_check.formal.theorems import Theorem, theorems


@dataclass(frozen=True)
class Selection:
    chosen: Sequence[Claim]
    # For each lock file, all the claims that belong in it, chosen or not.
    locks: Mapping[Path, Mapping[str, Claim]]
    is_shipped: bool
    # Whether it is all of the shipped ledger.
    is_whole: bool

    @property
    def size(self) -> int:
        return len(closure(self.chosen))


@dataclass(frozen=True)
class Run:
    chosen: Sequence[Judgement]
    # The chosen claims with their steps and repairs, by id.
    judged: Mapping[str, Judgement]
    problems: Sequence[str]
    notices: Sequence[str]
    # Whether a lock says which verdicts to expect.
    is_locked: bool
    # The Coq theorem that states a judged claim, by the claim's id.
    theorems: Mapping[str, Theorem]
    # None if Coq was not run.
    recheck: Recheck | None

    def is_rechecked(self, theorem: Theorem) -> bool:
        return self.recheck is not None and theorem in self.recheck.passed

    @property
    def counts(self) -> dict[Verdict, int]:
        counts = Counter(judgement.verdict for judgement in self.chosen)
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}


def selection(names: Sequence[str] = (), file: Path | None = None) -> Selection:
    if file is not None:
        claims = ledger.file_claims(file)
        locks = {file.with_suffix(".lock.json"): claims}
    else:
        claims = ledger.shipped_claims(ledger.families_of(names))
    chosen = ledger.select(claims, names) if names else list(claims.values())
    if file is None:
        reached = {claim.family for claim in closure(chosen).values()}
        locks = {family_lock(family): ledger.family_claims(family) for family in sorted(reached)}
    return Selection(chosen, locks, file is None, file is None and not names)


def run_ledger(
    selected: Selection,
    *,
    update_lock: bool = False,
    formal: bool = False,
    advance: Callable[[int], None] | None = None,
) -> Run:
    reached = closure(selected.chosen)
    stated = {name: found for found in theorems() for name in found.claims if name in reached}
    checked = None
    if formal:
        wanted = None if selected.is_whole else list(dict.fromkeys(stated.values()))
        checked = recheck(wanted, update_lock=update_lock and selected.is_shipped)
    recorded = {path: read_lock(path) for path in selected.locks}
    judged = judge(selected.chosen, advance=advance)
    problems = [problem for judgement in judged.values() for problem in _survivors(judgement)]
    omissions = [omission for judgement in judged.values() for omission in _omissions(judgement)]
    notices = [] if selected.is_shipped else omissions
    problems += omissions if selected.is_shipped else []
    is_locked = selected.is_shipped or update_lock or any(map(Path.exists, selected.locks))
    if update_lock:
        problems += [
            f"{name}: {j.outcome.detail}" for name, j in judged.items() if j.outcome.crashed
        ]
    if update_lock and problems:
        problems.append("the lock was left as it was")
    for path, claims in selected.locks.items():
        own = [judgement for name, judgement in judged.items() if name in claims]
        if not update_lock:
            problems += departures(recorded[path], own, claims) if is_locked else []
        elif not problems:
            write_lock(path, own, claims)
    problems += checked.problems if checked else []
    chosen = [judged[claim.id] for claim in selected.chosen]
    return Run(chosen, judged, problems, notices, is_locked, stated, checked)


def _survivors(judgement: Judgement) -> Iterator[str]:
    for mutant in judgement.mutants:
        if not mutant.refuted:
            yield (
                f"{judgement.claim.id}: the mutant '{mutant.description}' was not refuted "
                f"({mutant.outcome.detail})"
            )


def _omissions(judgement: Judgement) -> Iterator[str]:
    claim = judgement.claim
    if judgement.verdict is Verdict.REFUTED:
        if claim.repair is None:
            yield f"{claim.id} is refuted and has no repair"
    elif claim.evidence.needs_mutant and not claim.mutants:
        yield f"{claim.id} has no mutant, so nothing shows that its check can fail"
