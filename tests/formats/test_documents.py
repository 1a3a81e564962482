import json
import math
from fractions import Fraction

import numpy as np
import pytest
from hmmlearn import hmm

from tests.paths import CASES
from verified_spectral import Automaton, InputError, load
from verified_spectral.core.weighted import model_of, origin_of
from verified_spectral.formats import load_automaton

EVEN = {
    "alphabet": ["a", "b"],
    "initial": [1, 0],
    "transitions": {"a": [["1/2", 0], [0, 0]], "b": [[0, 0.5], [1, 0]]},
}
HMM = {
    "startprob": [0.6, 0.4],
    "transmat": [[0.7, 0.3], [0.4, 0.6]],
    "emissionprob": [[0.1, 0.4, 0.5], [0.6, 0.3, 0.1]],
}


def one_state(a, b, **more):
    return {"alphabet": ["a", "b"], "initial": [1], "transitions": {"a": [[a]], "b": [[b]]}} | more


@pytest.fixture
def written(saved):
    return lambda document: saved(json.dumps(document), "model.json")


def test_decimals_are_read_exactly(saved):
    text = json.dumps(one_state("A", "B")).replace('"A"', "1e-30").replace('"B"', "0." + "9" * 30)
    model = load(saved(text), strict=True)
    assert model.weight("a") == Fraction(1, 10**30)


def test_files_dictionaries_and_sparse_matrices_agree(written):
    sparse = EVEN | {"transitions": {"a": {"0": {"0": 0.5}}, "b": {"0": {"1": 0.5}, "1": [1, 0]}}}
    path = written(sparse)
    assert load(path) == load(EVEN) == load(CASES / "pfa" / "even.json") == Automaton(**EVEN)
    assert origin_of(load(path)).source == str(path)


def test_annotations_survive_saving_with_exact_numbers(written, tmp_path):
    extra = {"name": "even", "states": ["x", "y"], "cone": {"rays": [[0.1, 2]], "open": True}}
    load(written(EVEN | extra)).save(tmp_path / "again.json")
    again = load(tmp_path / "again.json")
    assert again == load(EVEN)
    assert origin_of(again).annotations == extra | {"cone": {"rays": [["1/10", "2"]], "open": True}}


def test_a_certificate_yields_its_model(written):
    assert load(written({"version": 1, "model": EVEN, "query": {}, "claims": {}})) == load(EVEN)


def test_an_unreachable_row_need_not_sum_to_one():
    model = load(
        {
            "alphabet": ["a"],
            "states": ["lost", "kept"],
            "initial": [0, 1],
            "transitions": {"a": [[7, 0], [0, 1]]},
        },
        strict=True,
    )
    assert (model.states, origin_of(model).state_indices) == (1, (1,))
    assert origin_of(model).annotations["states"] == ["kept"]
    assert "unreachable" in model.notices[0]
    assert not origin_of(model).repaired


def test_rounded_rows_and_start_are_scaled():
    model = load(one_state(0.333, 0.666, initial=[0.999]))
    assert model.weight("a") == Fraction(1, 3)
    assert origin_of(model).repaired
    assert "2 rounded rows" in model.notices[0]


@pytest.mark.parametrize(
    "document",
    [one_state(1.5, -0.501), one_state(0.5, 0.499, final=[2]), one_state(0.5, 0.2, learned=True)],
    ids=["signed", "other final weights", "learned"],
)
def test_other_kinds_load_as_written(document):
    model = load(document, strict=True)
    document = {key: value for key, value in document.items() if key != "learned"}
    assert (model, model.notices) == (Automaton(**document), ())


def test_a_model_that_stops_is_restarted(tmp_path):
    model = load(one_state(0.5, 0.3, final=[0.2]))
    assert (model.alphabet, model_of(model).end_symbol) == (("a", "b", "$"), "$")
    assert model.weight("ab$a") == Fraction(5 * 3 * 2 * 5, 10**4)
    assert "restarted" in model.notices[0]
    model.save(tmp_path / "again.json")
    assert load(tmp_path / "again.json", strict=True) == model


def test_the_end_symbol_is_a_new_one():
    document = {"alphabet": ["$"], "initial": [1], "final": [0.5], "transitions": {"$": [[0.5]]}}
    assert load(document).alphabet == ("$", "$$")


def test_an_hmm_means_what_hmmlearn_means(written):
    peer = hmm.CategoricalHMM(n_components=2)
    for key, value in HMM.items():
        setattr(peer, f"{key}_", np.array(value))
    model = load(written(HMM), strict=True)
    assert model == load(peer)
    for word in ([0], [2, 0], [1, 0, 0, 2, 1]):
        assert math.log(model.weight(word)) == pytest.approx(peer.score(np.array([word]).T))


def test_a_fitted_hmm_loads():
    data = np.random.default_rng(0).integers(0, 3, (200, 1))
    peer = hmm.CategoricalHMM(n_components=2, n_iter=3, random_state=0).fit(data)
    assert math.log(load(peer).weight(data[:20, 0])) == pytest.approx(peer.score(data[:20]))
    with pytest.raises(InputError, match="not fitted"):
        load(hmm.CategoricalHMM())
    with pytest.raises(InputError, match="GaussianHMM has no emissionprob_"):
        load(hmm.GaussianHMM(n_components=2, n_iter=1).fit(data))


def test_an_hmm_drops_unreachable_states():
    model = load(HMM | {"startprob": [1, 0], "transmat": [[1, 0], [0, 0]], "alphabet": list("xyz")})
    assert (model.states, model.weight("z")) == (1, 0.5)


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (EVEN | {"finals": [1, 1]}, "unknown key 'finals'; did you mean 'final'?"),
        (EVEN | {"version": 2}, "version: 2 is newer"),
        (EVEN | {"version": 0}, "version: expected 1"),
        (EVEN | {"end_symbol": "$"}, "end_symbol: '$' is not in the alphabet"),
        (EVEN | {"alphabet": "ab"}, "alphabet: expected a list"),
        (EVEN | {"alphabet": ["a", None]}, "alphabet[1]"),
        (EVEN | {"states": ["x"]}, "states: expected 2 names"),
        (EVEN | {"initial": [0.5, 0.4]}, "initial: the probabilities sum to 0.9"),
        ({"alphabet": ["a"], "initial": [1]}, "'transitions' is missing"),
        (one_state(0.5, 0.6), "state 0, over all symbols: the probabilities sum to 1.1"),
        (one_state(0.5, True), "transitions['b'][0][0]: expected a number"),
        (one_state(0.5, "1/0"), "divides by zero"),
        (one_state(0.5, "__import__('os')"), "is not a number"),
        (EVEN | {"transitions": {"a": [[0.9, 0.5], [0, 0]], "b": [[0, 0], [0.1, 0.5]]}}, "columns"),
        (HMM | {"transmat": [[0.9, 0.5], [0.1, 0.5]]}, "columns sum to 1"),
        (HMM | {"transmat": [[1.1, -0.1], [0, 1]]}, "transmat[0][1]: the probability -0.1"),
        (HMM | {"emissionprob": [[1.1, -0.1], [0, 1]]}, "emissionprob[0][1]"),
        (HMM | {"emissionprob": [[1, 0], [0.5, 0.4]]}, "emissionprob[1]: the probabilities sum"),
        (HMM | {"emissionprob": [[1, 0], [1]]}, "emissionprob[1]: expected 2 items"),
        (HMM | {"emissionprob": [[1, 0]] * 3}, "expected 2 rows"),
        (HMM | {"alphabet": ["a"]}, "expected 3 symbols"),
        (3, "expected a JSON object"),
    ],
)
def test_a_faulty_document_is_refused_with_its_cause(written, refusal, document, words):
    assert words in refusal(load, written(document))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"initial": [1], "initial": [1]}', "'initial' appears twice"),
        ('{"name": "1e9999",\n"initial": [1e999999999]}', "line 2: the exponent"),
        ('{\n\n"initial": [NaN]}', "line 3: 'NaN' is not a number"),
        ('{"initial": [1,]}', "it is not valid JSON"),
        ("[" * 100_000, "nested"),
        ('{"initial": [' + "1" * 30_000 + "]}", "digits"),
    ],
    ids=lambda value: value[:20],
)
def test_faulty_json_is_refused(saved, refusal, text, words):
    assert words in refusal(load, saved(text, "model.json"))


def test_names_that_are_no_file(tmp_path, refusal):
    assert load("casino").states == 2
    assert "did you mean casino?" in refusal(load, "casin")
    assert "cannot read it" in refusal(load, tmp_path)
    with pytest.raises(InputError, match="found float"):
        load(0.5)


@pytest.mark.parametrize("kind", ["environment", "policy"])
def test_only_an_automaton_will_do(refusal, kind):
    path = CASES / "controlled" / f"{kind}.json"
    model = load(path)
    assert load(model) is model
    assert kind in refusal(load_automaton, path)
