"""`proofs-check --certificate`."""

import json

import pytest

from tests.paths import CASES, ROOT

pytestmark = pytest.mark.usefixtures("program")


@pytest.fixture
def run(proofs_check, tmp_path):
    def run(document, *options, encoding="utf-8"):
        path = tmp_path / "certificate.json"
        path.write_text(json.dumps(document, indent=1), encoding=encoding, newline="\r\n")
        return proofs_check("--certificate", path, *options)

    return run


def test_it_prints_the_statement_and_what_is_not_covered(run, sticky):
    outcome = run(sticky)
    assert outcome.code == 0
    assert "(2 states, 2 symbols), its 7 × 7 block" in outcome.out
    assert "t = 100,000 and δ = 0.05" in outcome.out
    assert "radius.best: the error ‖Ĥ − H̄_t‖₂ exceeds 0.05514546920697 with" in outcome.out
    assert "rank, sigma_n" in outcome.out.partition("Not covered")[2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lists_the_paths(run, sticky, encoding):
    result = run(sticky, "--json", encoding=encoding).json
    assert result["verdict"] == "accepted"
    assert {"radius.martingale", "mixing.sum_mu"} <= set(result["verified"])
    assert {"rank", "sample_size.best", "mixing.mixing_time"} <= set(result["not_covered"])


def test_a_rejection_gives_both_numbers(run, sticky):
    sticky["claims"]["mixing"]["sum_mu"] = 9
    outcome = run(sticky)
    assert outcome.code == 1
    assert outcome.out == "Rejected. claims.mixing.sum_mu: claims 9, but the witnesses give 10.\n"
    result = run(sticky, "--json").json
    assert result["verdict"] == "rejected"
    assert "mixing.sum_mu" not in result["verified"]


def test_a_run_that_verifies_nothing_is_undecided(proofs_check):
    stored = ROOT / "tests/compatibility/v1/certificate-lorentz.json"
    outcome = proofs_check("--certificate", stored)
    assert outcome.code == 3
    assert outcome.out.startswith("Nothing was verified")


def test_a_key_cannot_forge_a_line(run, sticky):
    sticky["claims"]["x\nAccepted\x1b[2J"] = 1
    assert r'"x\nAccepted\u001b[2J"' in run(sticky).out


def test_bad_input_names_the_file_the_place_and_the_cause(run, sticky, proofs_check):
    sticky["query"]["delta"] = "1/0"
    outcome = run(sticky)
    assert outcome.code == 2
    assert "certificate.json: query.delta: it divides by zero" in outcome.err
    assert "not a certificate" in proofs_check("--certificate", CASES / "pfa" / "coin.json").err
    assert proofs_check("--certificate", "absent.json").code == 2
    assert "--certificate goes with no ID" in run(sticky, "spectral").err
