"""A judgement of the proved checker in words and as JSON. Numbers are rounded outward."""

from collections.abc import Iterator

from flint import fmpq

from proofs_check.formal.judgements import Bound, Judgement, Problem, Unjustified
from verified_spectral.common.numbers import directed_text
from verified_spectral.common.wording import counted

# Each kind of claim, as `claim_holds` defines it. The fields are its numbers.
_MEANINGS = {
    "Gamma": "one step keeps between {} and {} of the difference between two starts, at worst (γ)",
    "Rate": "k steps keep at most C·θ^k of the difference between two starts (μ_k), "
    "for C = {} and θ = {}",
    "SumMu": "what is kept of the start, summed over all steps (Σμ_k), is at most {}",
    "Eta": "the dependence of later symbols on one symbol (η) is at most {}, at every length",
    "EntryRadius": "a given entry exceeds its mean by more than {} with probability at most δ; "
    "likewise below",
    "Radius": "the error ‖Ĥ − H̄_t‖₂ exceeds {} with probability at most δ",
    "AnyStartRadius": "from any start, the error exceeds {} with probability at most δ",
}
_NULLS = {"Gamma": ("0", "1"), "Rate": ("some number", "some number below 1")}
# Certificates hold at most this many digits, so their numbers are shown exactly.
_DIGITS = 14


def document(judgement: Judgement) -> dict[str, object]:
    """What `--json` prints."""
    return {
        "verdict": "accepted" if judgement.accepted else "rejected",
        "verified": list(judgement.verified),
        "not_covered": list(judgement.not_covered),
        "reason": _reason(judgement),
        "statement": _statement(judgement),
    }


def summary(judgement: Judgement) -> str:
    """The verdict, the statement that was accepted, and the claims that are not covered."""
    if reason := _reason(judgement):
        return f"Rejected. {reason}."
    if statement := _statement(judgement):
        claims = counted(len(judgement.verified), "claim")
        parts = [f"Accepted: a checker that is proved sound in Coq verified {claims}.", statement]
    else:
        parts = [
            "Nothing was verified, and no fault was found. The proved checker covers the mixing "
            "and the radii of a probabilistic automaton, from one trajectory, if the file lists "
            "its transitions and has no field in the model or the query that is new to it."
        ]
    if judgement.not_covered:
        parts.append(
            f"Not covered, so not verified here: {', '.join(judgement.not_covered)}.\n"
            "`verified-spectral check` checks those."
        )
    return "\n\n".join(parts)


def _statement(judgement: Judgement) -> str | None:
    if judgement.problem is None or not judgement.verified:
        return None
    paths: dict[Bound, list[str]] = {}
    for path, bound in judgement.verified.items():
        paths.setdefault(bound, []).append(path)
    lines = [f"  {', '.join(names)}: {_meaning(bound)}." for bound, names in paths.items()]
    return "\n".join([_setting(judgement.problem), *lines])


def _setting(problem: Problem) -> str:
    window = sum(max(map(len, words)) for words in (problem.prefixes, problem.suffixes))
    return (
        f"For the file's probabilistic automaton ({counted(len(problem.initial), 'state')}, "
        f"{counted(len(problem.alphabet), 'symbol')}), its {len(problem.prefixes)} × "
        f"{len(problem.suffixes)} block of words up to length {window}, "
        f"length t = {problem.length:,} and δ = {directed_text(problem.delta, True, _DIGITS)}:"
    )


def _meaning(bound: Bound) -> str:
    return _MEANINGS[bound.kind].format(*_numbers(bound))


def _numbers(bound: Bound) -> Iterator[str]:
    for index, value in enumerate(bound.values):
        is_lower_end = bound.kind == "Gamma" and index == 0
        if value is None:
            yield _NULLS[bound.kind][index]
        else:
            yield directed_text(value, not is_lower_end, _DIGITS)


def _reason(judgement: Judgement) -> str | None:
    if judgement.model_is_faulty:
        return "model: its weights are not probabilities that sum to 1"
    for path, failure in judgement.unjustified.items():
        return f"claims.{path}: claims {' and '.join(_numbers(failure.claimed))}, {_but(failure)}"
    return None


def _but(failure: Unjustified) -> str:
    kind = failure.claimed.kind
    # A radius from any start is a radius too.
    alike = [bound for bound in failure.shown if bound.kind in (kind, f"AnyStart{kind}")]
    if not alike:
        return "but the witnesses show nothing of this"
    best = min(alike, key=lambda bound: bound.values[-1] or fmpq(0))
    return f"but the witnesses give {' and '.join(_numbers(best))}"
