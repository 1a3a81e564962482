import pytest

from proofs_check.cli import main
from tests.reports.pages import HOSTILE, Page, shown

CLAIMS = f"""
import sympy
from proofs_check import Argument, Claim, RealInequality, Scale, Weaken

names = {HOSTILE!r}
x = sympy.Symbol(names[0], real=True)
repair = Claim(
    id="mine.repair", source="", reading="",
    evidence=RealInequality(given=[x >= 1], show=x <= x**2),
    mutants=[Weaken(x >= 1), Scale(by=2)],
)
false = Claim(
    id="mine.false", source=names[1], reading=names[2], note=names[3], repair=repair,
    evidence=RealInequality(given=[x > 0], show=x <= x**2),
)
top = Claim(
    id="mine.top", source="", reading="", steps=[false, repair], evidence=Argument(text=names[0])
)
"""


@pytest.fixture
def claims(tmp_path):
    (tmp_path / "mine.py").write_text(CLAIMS, encoding="utf-8")
    return tmp_path / "mine.py"


def report(path, *arguments):
    code = main([*map(str, arguments), "--report", str(path)])
    page = Page(path)
    page.assert_self_contained()
    return code, page


def test_each_claim_has_its_verdict_formula_tree_and_witness(claims, tmp_path):
    code, page = report(tmp_path / "page.html", "--file", claims)
    assert code == 1
    assert "3 claims: 1 proved, 1 open, 1 refuted." in page.texts[None]
    assert "was not refuted" in page.texts["problems"]
    for name, verdict in (("repair", "proved"), ("false", "refuted"), ("top", "open")):
        assert name in page.texts[None]
        assert page.texts[f"mine.{name}"].split()[0] == verdict
    assert "msup" in page.tags_in["mine.false"]
    assert f"Witness\n{HOSTILE[0]} = " in page.texts["mine.false"]
    assert all(shown(name) in page.texts["mine.false"] for name in HOSTILE)
    assert "replaced by its repair" in page.texts["mine.top"]
    assert ": not refuted" in page.texts["mine.repair"]


def test_one_claim_of_the_ledger_brings_its_steps(tmp_path):
    _, page = report(tmp_path / "page.html", "spectral.lemma2")
    assert "Their steps and repairs" in page.text
    assert page.tags.count("article") > 1


def test_the_claims_file_is_not_overwritten(claims, capsys):
    assert main(["--file", str(claims), "--report", str(claims)]) == 2
    assert "also uses that file" in capsys.readouterr().err
    assert claims.read_text(encoding="utf-8") == CLAIMS
