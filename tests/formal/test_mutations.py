"""The proved checker on mutated certificates, against enumeration and the Python checker.

`pytest -s` prints the counts.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest

from proofs_check.formal.judgements import Judgement, judge_all
from tests.formal import enumeration as truth
from tests.formal.mutants import documents, mutants
from verified_spectral.checker import Malformed, Rejected, parse_json, verify
from verified_spectral.common.errors import InputError

COUNT = 5_000


@dataclass(frozen=True)
class Trial:
    mutation: str
    text: str
    proved: Judgement | InputError
    # What the Python checker objects to, if anything.
    objection: str | None

    @property
    def accepted(self):
        return isinstance(self.proved, Judgement) and self.proved.accepted


def objection_to(text):
    try:
        verify(parse_json(text))
    except (Malformed, Rejected) as error:
        return str(error)
    return None


@pytest.fixture(scope="module")
def trials(program, tmp_path_factory):
    source, different = mutants(documents(tmp_path_factory.mktemp("originals")), seed=0), {}
    while len(different) < COUNT:
        mutation, text = next(source)
        different.setdefault(text, mutation)
    judged = zip(different.items(), judge_all(program, different), strict=True)
    return [Trial(name, text, proved, objection_to(text)) for (text, name), proved in judged]


def judged_problems(trials):
    for trial in trials:
        if isinstance(trial.proved, Judgement) and trial.proved.problem:
            document = truth.read(trial.text)
            yield trial, document, truth.stated_problem(document)


def test_the_problem_and_the_claims_that_are_judged_are_the_files(trials):
    for trial, document, problem in judged_problems(trials):
        assert truth.reported_problem(trial.proved.problem) == problem, trial.text
        for path, claim in trial.proved.verified.items():
            assert truth.in_fractions(claim) == truth.stated_claim(document, path), trial.text


def test_no_false_claim_is_verified(trials):
    verified, caught = 0, Counter()
    for trial, _, problem in judged_problems(trials):
        failures = trial.proved.unjustified.values()
        # What the witnesses show is the best that would have been verified, so it must hold too.
        best = [bound for failure in failures for bound in failure.shown]
        for claim in (*trial.proved.verified.values(), *best):
            assert not truth.is_false(problem, truth.in_fractions(claim)), (claim, trial.text)
        verified += len(trial.proved.verified)
        for failure in failures:
            caught[failure.claimed.kind] += truth.is_false(
                problem, truth.in_fractions(failure.claimed)
            )
    print(f"\n{verified} verified claims hold; false claims that were rejected: {dict(caught)}")
    # Enumeration can refute each kind of claim, and had the chance to.
    assert len(caught) == 7
    assert min(caught.values()) >= 10
    assert verified > 3 * COUNT


@pytest.mark.parametrize("mutation", ["negative_denominator", "zero_denominator"])
def test_a_bad_denominator_is_malformed_wherever_it_is_read(trials, mutation):
    chosen = [trial for trial in trials if trial.mutation == mutation]
    refused = [trial for trial in chosen if isinstance(trial.proved, InputError)]
    print(f"\n{mutation}: {len(refused)} of {len(chosen)} are malformed; the rest are never read")
    assert len(refused) >= 50
    for trial in chosen:
        assert trial in refused or explanation(trial) in (NOT_READ, NOT_COVERED), trial.text


NOT_COVERED = "the fault is in a claim that is listed as not covered"
NOT_READ = "the fault is in a field on which no verified claim rests"
UNREAD_PLACES = (
    r"witnesses\.(precision|spectrum|quantile|powers\.stationary)|query\.target_error|repaired"
    r"|model\.end_symbol"
)
FIELDS = {
    "model": "version alphabet initial final transitions end_symbol",
    "query": "prefixes suffixes length delta target_error",
    "witnesses.powers": "scale exponents stationary",
    "witnesses.rate": "power theta",
    "witnesses.poisson": "stationary potential",
    "witnesses.moment": "orders shape poisson",
}
NEEDLESS_DEMANDS = (
    r"model: it has \d+ closed classes|witnesses: they give no radius"
    r"|witnesses: no power is shown to contract"
    r"|witnesses\.moment\.orders: expected one or more even numbers, in increasing order"
)


def explanation(trial):
    """Why the two checkers differ on this trial, or None if no reason is known."""
    if trial.objection is None and needs_a_smaller_residual(trial):
        return "for the moment radius, Coq asks that R's absolute row sums be below 1"
    if trial.objection is None or not trial.accepted:
        return None
    judgement = trial.proved
    place, _, cause = trial.objection.partition(": ")
    path = re.sub(r"\[\d+\]", "", place).removeprefix("claims.")
    if "unknown field" in trial.objection or is_renamed(trial.text, place, cause):
        return "a field is unknown: it may be a later addition, and what rests on it is not covered"
    if re.match(UNREAD_PLACES, place) or re.search("'(precision|stationary)' is missing", cause):
        return NOT_READ
    if re.match(NEEDLESS_DEMANDS, trial.objection):
        return "the Python checker asks for more than the verified claims need"
    if place.startswith("claims"):
        if any(f"{name}.".startswith(f"{path}.") for name in judgement.not_covered):
            return NOT_COVERED
        if path not in judgement.verified or "is missing" in cause:
            return "a claim is absent, null or empty, and so claims nothing"
        if "but the witnesses give" in cause:
            return tighter(path, cause)
    return None


def needs_a_smaller_residual(trial):
    """Whether the moment radius is refused, and an absolute row sum of R is at least 1."""
    if not isinstance(trial.proved, Judgement) or "radius.moment" not in trial.proved.unjustified:
        return False
    document, exact = truth.read(trial.text), np.vectorize(truth.exact, otypes=[object])
    solution = document["witnesses"]["moment"].get("poisson") or document["witnesses"]["poisson"]
    p, potential = exact(solution["stationary"]), exact(solution["potential"])
    kernel, identity = np.sum(truth.stated_problem(document)[2], axis=0), np.eye(len(p), dtype=int)
    return abs(identity - p + (kernel - identity) @ potential).sum(axis=1).max() >= 1


def is_renamed(text, place, cause):
    """Whether a required field is missing from an object that holds an unknown one instead."""
    holder = truth.read(text)
    if place not in FIELDS or "is missing" not in cause:
        return False
    for key in place.split("."):
        holder = holder[key]
    return not set(holder) <= set(FIELDS[place].split())


def tighter(path, cause):
    """A verified claim that the Python checker does not reach. Enumeration has confirmed it."""
    claimed, derived = map(truth.exact, re.fullmatch(r"claims (\S+), .* (\S+)", cause).groups())
    if abs(claimed - derived) <= abs(derived) / 10**7:
        return "the proved checker rounds less, past the seventh digit"
    if path == "mixing.gamma" and claimed > derived:
        return "γ's lower end allows for the deficits of two rows, not twice the largest"
    if path in ("radius.moment", "radius.best", "any_start_radius"):
        return "the Python checker widens the moment radius, and runs one recursion for all orders"
    if path == "radius.variance":
        return "in Coq the variance radius leaves the empty word out of B, as the theorem allows"
    return None


def test_each_disagreement_with_the_python_checker_is_explained(trials):
    counts, unexplained = Counter(), []
    for trial in trials:
        if trial.accepted == (trial.objection is None):
            counts["both accept" if trial.accepted else "both refuse"] += 1
        elif reason := explanation(trial):
            counts[reason] += 1
        else:
            unexplained.append(trial)
    print("", *(f"{count:5}  {reason}" for reason, count in counts.most_common()), sep="\n")
    assert not unexplained, [(t.mutation, t.objection, t.accepted) for t in unexplained]
    assert min(counts["both accept"], counts["both refuse"]) > COUNT / 5
