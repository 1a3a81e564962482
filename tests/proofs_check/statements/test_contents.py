"""What the ledger holds. `proofs-check` itself holds the lock true, so it is not run again here."""

import re

import pytest

from proofs_check import claim
from proofs_check.engine.claims import closure
from proofs_check.engine.fingerprints import fingerprint
from proofs_check.engine.ledger import FAMILIES, shipped_claims
from proofs_check.engine.lock import family_lock, read_lock
from proofs_check.exact import cones, control, grids
from proofs_check.output import pages
from proofs_check.statements import defects
from tests.paths import ROOT

VERDICTS = pages.locked_verdicts()
STANDING = {"proved", "conditional", "cited", "checked", "tested"}


def test_the_lock_has_every_statement():
    entries = {name: e for family in FAMILIES for name, e in read_lock(family_lock(family)).items()}
    claims = shipped_claims()
    assert closure(claims.values()).keys() == claims.keys()
    assert {name: entry.statement for name, entry in entries.items()} == {
        name: fingerprint(found) for name, found in claims.items()
    }


def test_every_id_that_a_certificate_can_assume_stands():
    sources = (ROOT / "verified_spectral" / "checker").rglob("*.py")
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    named = set(re.findall(r'"((?:spectral|project|cited)\.[\w.-]+)"', text))
    assert len(named) > 10
    assert {VERDICTS.get(name) for name in named} <= STANDING


@pytest.mark.parametrize("model", ["pfa/casino.json", "signed/clock_slack.json"])
def test_a_certificate_assumes_only_what_stands(model):
    from tests.paths import CASES
    from verified_spectral import certify

    assumed = certify(CASES / model).summary()["assumes"]
    assert "spectral.theorem1" in assumed
    assert {VERDICTS.get(name) for name in assumed} <= STANDING


def test_every_numbered_statement_of_the_paper_has_an_entry():
    counts = {
        "lemma": 8,
        "theorem": 6,
        "remark": 4,
        "algorithm": 3,
        "corollary": 1,
        "assumption": 1,
    }
    expected = {f"spectral.{kind}{n + 1}" for kind, count in counts.items() for n in range(count)}
    assert expected <= VERDICTS.keys()


def test_each_refuted_claim_is_counted_under_one_finding():
    """If this fails, say in statements/defects.py what the new refutation shows."""
    refuted = sorted(name for name, verdict in VERDICTS.items() if verdict == "refuted")
    assert sorted(name for finding in defects.FINDINGS for name in finding.ids) == refuted
    assert "1 defect in the papers and 1 reading of our own" in defects.tally(
        ["spectral.remark2", "spectral.remark4", "spectral.section4.cone", "mine.other"]
    )


def test_each_refuted_claim_has_a_repair_that_stands():
    refuted = [claim(name) for name, verdict in VERDICTS.items() if verdict == "refuted"]
    assert {VERDICTS[found.repair.id] for found in refuted} <= STANDING


@pytest.mark.parametrize(
    ("name", "citations"),
    [
        ("spectral.theorem2", {"spectral.theorem1"}),
        ("spectral.theorem3", {"spectral.theorem1", "cited.jensen"}),
        ("spectral.theorem5", {"spectral.theorem1", "spectral.section4.existence"}),
        ("project.martingale", {"cited.pinelis", "cited.freedman"}),
    ],
)
def test_the_main_theorems_are_traced_to_citations(name, citations):
    assert claim(name).evidence.using
    assert citations <= closure([claim(name)]).keys()


# Worked out separately from the ledger's code.
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("section2.minimal", ["1"]),
        ("remark1.learning", ["2", "1"]),
        ("algorithm1", ["2", "1"]),
        ("theorem1.supplement-range", ["1/2", "≈ 0.444858"]),
        ("remark2", ["0", "1/2"]),
        ("remark2.jordan", ["[2, 11, 101, 301]"]),
        ("corollary1.mu", ["4/5", "12/25"]),
        ("corollary1", ["3619/4000", "≈ 20.97", "≈ 20.09"]),
        ("corollary1.l2", ["1/9", "0"]),
        ("corollary1.l2-transposed", ["13/25", "4/25"]),
        ("theorem2.last-display", ["≈ 0.3596", "897/2097152"]),
        ("theorem3.step3", ["≈ 0.888", "8/9", "3"]),
        ("section4.eigenvector", ["0", "1/2"]),
        ("section4.cone", ["1/2", "1"]),
        ("lemma7", ["1/2", "2/3"]),
        ("lemma8.contraction", ["2", "0"]),
        ("section5.product", ["4/3"]),
        ("assumption1", ["1/6"]),
        ("lemma5", ["3/4"]),
        ("theorem6.step2.2", ["1", "2/3"]),
        ("theorem6.step2.4", ["1/8", "9/200"]),
        ("theorem6", ["≈ 0.870", "≈ 0.896", "≈ 42.19"]),
        ("theorem6.usual-delta", ["≈ 0.513", "≈ 0.567", "≈ 1.65"]),
    ],
)
def test_counterexamples_reproduce_the_reference_values(name, values):
    outcome = claim(f"spectral.{name}").evidence.examine()
    assert outcome.verdict == "refuted"
    computed = list(outcome.witness.values())[-len(values) :]
    for found, value in zip(computed, values, strict=True):
        assert found.startswith(value) if value.startswith("≈") else found == value


def test_the_grids_are_as_documented():
    families = (
        grids.probabilistic,
        grids.kernels,
        grids.signed,
        cones.candidates,
        control.couplings,
    )
    assert [len(family()) for family in families] == [131, 341, 52, 58, 8]
    assert all(model.has_backward_cone for model in (*grids.probabilistic(), *grids.signed()))
    for kind in ("polyhedral", "lorentz", "semidefinite"):
        verdicts = {bool(c.geometry) for c in cones.candidates() if c.cone["kind"] == kind}
        assert verdicts == {True, False}


def test_the_generated_pages_are_current():
    """If this fails, run `python -m proofs_check.output.pages`."""
    errata, ledger = (
        (ROOT / "docs" / f"{n}.md").read_text("utf-8") for n in ("theory/errata", "guides/ledger")
    )
    assert errata == pages.errata()
    assert ledger == pages.with_counts(ledger)
    assert all(f"`{name}`" in errata for name, verdict in VERDICTS.items() if verdict == "refuted")
