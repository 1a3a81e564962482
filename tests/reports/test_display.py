import pytest

import verified_spectral as vs
from tests.reports.pages import HOSTILE, Page, shown
from verified_spectral import invite


def displayed(thing):
    page = Page(thing._repr_html_())
    page.assert_self_contained()
    return page


def test_a_certificate_and_an_audit_give_their_answer_first():
    certificate = displayed(vs.certify("sticky"))
    assert certificate.text.startswith("Certified")
    assert ["steps that it remembers its start, in all", "9.999 to 10", "Σμ"] in certificate.rows[
        None
    ]
    audit = displayed(vs.audit("sticky", length=2000, runs=5))
    assert audit.text.startswith("Passed: in 0 of 5")


def test_a_refutation_shows_its_witness():
    split = vs.Automaton(alphabet="a", initial=["1/2"] * 2, transitions={"a": [[1, 0], [0, 1]]})
    for result in (vs.certify(split), vs.audit(split)):
        assert "closed classes are {0}, {1}" in displayed(result).text


def test_weights_are_exact_or_marked():
    transitions = {"a": [["1/3", "0.123456789"], [0, "0.0001"]]}
    model = vs.Automaton(alphabet="a", initial=[1, 0], transitions=transitions)
    assert displayed(model).rows[None][-2:] == [["0", "1/3", "≈0.1234"], ["1", "0", "0.0001"]]


def test_large_objects_stay_small():
    symbols = [f"s{i}" for i in range(100)]
    model = vs.Automaton(
        alphabet=symbols, initial=[1] * 500, transitions={symbol: {} for symbol in symbols}
    )
    assert "first 12 of 500 states" in displayed(model).text
    assert len(model._repr_html_()) < 100_000
    assert "and 89 more" in displayed(vs.Basis.up_to(symbols, 1, 1)).text


def test_an_environment_has_a_matrix_for_each_pair():
    page = displayed(vs.load("tiger"))
    assert page.tags.count("table") == 1 + 6
    assert ["0", "17/20", "0"] in page.rows[None]


def _coin():
    return vs.Automaton(alphabet=HOSTILE, initial=[1], transitions={s: [["1/4"]] for s in HOSTILE})


@pytest.mark.parametrize(
    "build",
    [
        _coin,
        lambda: vs.Basis.up_to(HOSTILE, 1, 1),
        lambda: vs.Policy.uniform(["o"], HOSTILE),
        lambda: vs.audit(_coin(), basis=vs.Basis.up_to(HOSTILE, 1, 0), data=[0] * 1000),
        lambda: invite.Chain([["1/4"] * 4] * 4, words=HOSTILE),
        lambda: invite.fit([HOSTILE, HOSTILE[::-1]], penalty=1),
    ],
)
def test_names_stay_text(build):
    page = displayed(build())
    assert all(shown(name) in page.text for name in HOSTILE)
    # A notebook would typeset whatever stands between two bare dollar signs.
    assert page.source.count("$") == page.source.count("<span>$</span>") > 0
