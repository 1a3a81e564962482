"""Bootstrap intervals on edges, and a vocabulary that is fixed beforehand."""

import csv
from xml.etree import ElementTree

import numpy as np
import pytest

from verified_spectral import InputError, invite

CHAIN = invite.Chain([[0, "3/4", "1/4"], ["1/2", 0, "1/2"], ["1/5", "4/5", 0]], words="abc")


def test_an_interval_is_as_wide_as_the_binomial_one():
    # With three words a list's only choice is its first step, so each row is a binomial share.
    lists = CHAIN.sample(900, seed=0)
    fitted = invite.fit(lists, penalty=0.01, bootstrap=200)
    low, high = fitted.intervals
    share, count = fitted.chain.matrix[0, 1], sum(items[0] == 0 for items in lists)
    width = 2 * 1.96 * np.sqrt(share * (1 - share) / count)
    assert high[0, 1] - low[0, 1] == pytest.approx(width, rel=0.2)
    assert ((low <= fitted.chain.matrix) & (fitted.chain.matrix <= high)).all()


def test_one_person_s_repeated_lists_are_no_more_evidence():
    lists = CHAIN.sample(60, seed=1)

    def width(participants):
        low, high = invite.fit(
            lists * 9, participants=participants, penalty=0.1, bootstrap=100
        ).intervals
        return (high - low).mean()

    assert width([*range(60)] * 9) / width(None) == pytest.approx(3, rel=0.3)


def test_the_exports_carry_the_intervals(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lists = CHAIN.sample(200, seed=0)
    (tmp_path / "l.txt").write_text("".join(" ".join("abc"[i] for i in x) + "\n" for x in lists))
    options = "--penalty 1 --no-compare --bootstrap 40 --min-weight 0.45 --json"
    exports = "--out m.json --edges e.csv --graphml g.xml"
    result = cli("invite", "fit", "l.txt", *options.split(), *exports.split()).json
    rows = list(csv.DictReader((tmp_path / "e.csv").read_text().splitlines()))
    assert all(float(row["low"]) < float(row["weight"]) < float(row["high"]) for row in rows)
    firm = [row["source"] + row["target"] for row in rows if float(row["low"]) >= 0.45]
    assert {"ab", "cb"} <= set(firm)
    assert result["bootstrap"] == {"min_weight": 0.45, "edges": len(rows), "firm_edges": len(firm)}
    lows = ElementTree.parse("g.xml").findall(".//{*}data[@key='low']")
    assert [low.text for low in lows] == [row["low"] for row in rows]


def test_a_word_without_data_has_no_strong_edge(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "l.txt").write_text("cat dog\n" * 5)
    (tmp_path / "w.txt").write_text("cat\ndog\nox\nyak\n")
    options = "--words w.txt --penalty 1 --no-compare --bootstrap 40 --json --edges e.csv"
    result = cli("invite", "fit", "l.txt", "--out", "m.json", *options.split()).json
    assert (result["bootstrap"]["edges"], result["bootstrap"]["firm_edges"]) == (1, 1)
    for row in csv.DictReader((tmp_path / "e.csv").read_text().splitlines()):
        assert float(row["low"]) <= float(row["weight"]) <= float(row["high"])


def test_two_groups_get_one_vocabulary_and_a_score_warns(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text('word\nPolar Bear\ndog\n"cat"\n\nox\ndog\n')
    (tmp_path / "one.txt").write_text("dog,cat,eel\ncat,dog\npolar bear,dog\n")
    (tmp_path / "two.txt").write_text("ox,cat\ncat,ox\ndog,ox\n")
    for name in ("one", "two"):
        options = ["--words", "words.txt", "--no-compare", "--out", f"{name}.json"]
        assert cli("invite", "fit", f"{name}.txt", *options).code == 0
        assert invite.load(f"{name}.json").words == ("polar bear", "dog", "cat", "ox")
    assert "not comparable" in cli("invite", "score", "two.json", "one.txt").err
    assert "not comparable" not in cli("invite", "score", "one.json", "two.txt").err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bootstrap": 5}, "bootstrap: must be at least 40"),
        ({"bootstrap": 10**8}, "3 words allow"),
        ({"words": ["0", "1"], "min_lists": 2}, "does not go with --words"),
        ({"words": ["0", "0"]}, "appears twice"),
        ({"words": ["x", "y"]}, "no list has two words"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        invite.fit(CHAIN.sample(10, seed=0), **options)


def test_the_interval_of_a_loss_stays_above_zero():
    held_out = invite.fit([list("ab"), list("ba"), list("abcdef")], compare=True).held_out
    assert all(row.loss.low == 0 < row.loss.mean for row in held_out.values())
    assert held_out["rw"].excess.low < 0
