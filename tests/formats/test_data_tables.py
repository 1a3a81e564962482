"""Trajectories and logs as pandas, R, spreadsheets and neighbouring tools save them."""

import csv
import math
import unicodedata

import numpy as np
import pandas as pd
import pytest

import verified_spectral as vs
from tests.paths import CASES
from verified_spectral.formats.data.loading import StringsFile, open_data
from verified_spectral.formats.data.logs import read_log
from verified_spectral.formats.options import reading_options

FAULTS = CASES / "faults"
DRAWS = np.random.default_rng(0).integers(0, 3, 60)
ALPHABETS = {
    "numbers": ["0", "1", "2"],
    "letters": ["a", "b", "c"],
    "words": ["fog", "rain", "sun"],
    "names": ["heavy rain", "light rain", "sun"],
    "commas": ["dry, warm", "wet; cold", "-"],
}
DATES = pd.date_range("2024-01-01", periods=len(DRAWS))


def opened(path, alphabet=None, symbols="auto", **options):
    with reading_options(**options):
        return open_data(path, alphabet=alphabet, symbols=symbols)


def spelled(data):
    if isinstance(data, StringsFile):
        return [[data.alphabet[index] for index in string] for string in data.strings]
    return [data.alphabet[index] for index in data.read()]


def in_r(values, path, separator, corner):
    rows = [f'"{number}"{separator}"{value}"' for number, value in enumerate(values, start=1)]
    path.write_text("\n".join([f'{corner}"x"', *rows, ""]))


WRITERS = {
    "series.csv": lambda s, p: s.to_csv(p),
    "named.csv": lambda s, p: s.rename("state").to_csv(p),
    "header.csv": lambda s, p: s.rename("state").to_csv(p, index=False),
    "bare.csv": lambda s, p: s.to_csv(p, index=False, header=False),
    "numbered.csv": lambda s, p: s.to_csv(p, header=False),
    "reset.csv": lambda s, p: s.reset_index().to_csv(p),
    "filtered.csv": lambda s, p: s.set_axis(3 * s.index).to_csv(p),
    "dated.csv": lambda s, p: s.set_axis(DATES).to_csv(p),
    "time.csv": lambda s, p: s.rename("state").to_csv(p, sep=";", index_label="t"),
    "row.csv": lambda s, p: s.to_frame().T.to_csv(p, index=False, header=False),
    "titled.csv": lambda s, p: p.write_text("My study\n\n" + s.rename("state").to_csv(index=False)),
    "tabs.tsv.gz": lambda s, p: s.rename("state").to_csv(p, sep="\t"),
    "tabs.txt": lambda s, p: s.rename("state").to_csv(p, sep="\t", encoding="utf-16"),
    "quoted.txt": lambda s, p: s.rename("state").to_csv(p, index=False, quoting=csv.QUOTE_ALL),
    "sheet.xlsx": lambda s, p: s.rename("state").to_excel(p),
    "column.xlsx": lambda s, p: s.rename("state").to_excel(p, index=False),
    "margin.xlsx": lambda s, p: s.rename("state").to_excel(p, index=False, startrow=2, startcol=1),
    "write_csv.csv": lambda s, p: in_r(s, p, ",", '"",'),
    "write_csv2.csv": lambda s, p: in_r(s, p, ";", '"";'),
    "write_table.txt": lambda s, p: in_r(s, p, " ", ""),
    "write_table.csv": lambda s, p: in_r(s, p, " ", ""),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_header_or_an_index_is_never_data(tmp_path, name):
    for alphabet in ALPHABETS.values():
        values = [alphabet[index] for index in DRAWS]
        WRITERS[name](pd.Series(values), tmp_path / name)
        assert spelled(opened(tmp_path / name)) == values
        assert spelled(opened(tmp_path / name, alphabet)) == values


@pytest.mark.parametrize(
    ("name", "length", "alphabet", "notice"),
    [
        ("names_with_spaces.csv", 200, ("heavy rain", "light rain", "sun"), None),
        ("pandas_series_with_index.csv", 200, ("0", "1"), "index in column 1"),
        ("comment_first.fa", 300, tuple("ACGT"), None),
        ("one_word_a_line.txt", 100, ("fog", "rain", "sun"), None),
        ("mixed_nfc_nfd.txt", 4, ("café", "thé"), None),
        ("missing_values.txt", 400, ("NA", "a", "b"), "'NA' as a symbol"),
        ("minus_one.npy", 400, ("-1", "0", "1"), "'-1' as a symbol"),
        ("float_array.npy", 12, ("0", "1", "2"), None),
    ],
)
def test_stored_cases(name, length, alphabet, notice):
    data = opened(FAULTS / f"trajectory_{name}")
    assert (data.length, data.alphabet) == (length, alphabet)
    assert notice in " ".join(data.notices) if notice else not data.notices


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (
            "trajectory_event_log.csv",
            "'timestamp', 'user', 'event'. Choose the symbols with --column",
        ),
        ("log_columns_observations_actions.csv", "'observations', 'actions'"),
        ("trajectory_genbank.gb", "GenBank"),
        ("trajectory_one_hot.txt", "one-hot"),
        ("lists_as_json.json", "JSON"),
    ],
)
def test_stored_cases_that_are_refused(cli, tmp_path, name, words):
    outcome = cli("learn", FAULTS / name, "--out", tmp_path / "model.json")
    assert outcome.code == 2
    assert words in outcome.err


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(("name", "separator"), [("e.csv", ","), ("e.txt", "\t"), ("e.dat", " ")])
def test_several_columns_need_a_choice(tmp_path, refusal, name, separator, header):
    events = [ALPHABETS["words"][index] for index in DRAWS]
    frame = pd.DataFrame({"day": DATES, "user": ["u0", "u1"] * 30, "event": events})
    frame.to_csv(path := tmp_path / name, sep=separator, index=False, header=header)
    column, group = ("Event", "user") if header else (3, 2)
    assert "--column" in refusal(opened, path)
    assert "'speed'" in refusal(opened, path, column="speed")
    assert spelled(whole := opened(path, column=column)) == events
    assert "--group-by" in whole.notices[0]
    assert spelled(opened(path, column=column, group_by=group)) == [events[::2], events[1::2]]


def test_the_keywords_take_a_file_or_a_frame():
    path, chosen = FAULTS / "trajectory_event_log.csv", {"column": "event", "group_by": "user"}
    strings = spelled(opened(path, **chosen))
    assert len(strings) == 2
    expected = vs.learn(strings, rank=1)
    assert vs.learn(path, rank=1, **chosen) == expected
    assert vs.learn(pd.read_csv(path), rank=1, **chosen) == expected
    assert vs.learn(pd.Series(strings), rank=1) == expected


@pytest.mark.parametrize(
    ("content", "name", "options", "expected"),
    [
        ("heavy rain\nsun\n" * 9, "a.txt", {}, ["heavy rain", "sun"] * 9),
        ("big x\nold x\n" * 9, "a.txt", {"alphabet": ["big x", "old x"]}, ["big x", "old x"] * 9),
        ("weather\n" + "sun\nrain\n" * 9, "a.txt", {}, ["sun", "rain"] * 9),
        ("# Rolls of a die\n" + "1 6 6 2 1 2 6 1\n" * 2, "a.txt", {}, list("16621261" * 2)),
        ("go left,go right," * 9, "a.txt", {}, ["go left", "go right"] * 9),
        (
            "sun sun fog sun\nfog sun fog fog\n",
            "a.csv",
            {},
            [*["sun"] * 2, *["fog", "sun"] * 2, *["fog"] * 2],
        ),
        ("sun fog\nfog fog\n", "a.csv", {"alphabet": ["fog", "sun"]}, ["sun", *["fog"] * 3]),
        ("ab" * 20 + "\n" + "ba" * 20, "a.csv", {}, list("ab" * 20 + "ba" * 20)),
        ("0\n" + "1\n2\n" * 9, "a.txt", {}, list("0" + "12" * 9)),
        ("a,b,b\nb\n", "a.txt", {"alphabet": "ab"}, list("abbb")),
        ("s\n" + "a\nb\n" * 9, "a.txt", {}, list("s" + "ab" * 9)),
        ("0\n" + "1\n2\n" * 9, "a.csv", {}, ["1", "2"] * 9),
        ("0\n" + "1\n0\n" * 9, "a.csv", {"column": 0}, ["1", "0"] * 9),
        ('"x"\n' + '"a"\n"b"\n' * 9, "a.txt", {}, list("ab" * 9)),
        ("# run 1\nweather\n" + "sun\nrain\n" * 9, "a.txt", {}, ["sun", "rain"] * 9),
        ("```\nweather\n" + "no sun\nrain\n" * 9 + "```\n", "a.csv", {}, ["no sun", "rain"] * 9),
        ("s0\n" + "s1\ns2\n" * 9, "a.csv", {}, ["s0"] + ["s1", "s2"] * 9),
        ("sun\nrain\nfog\n", "a.csv", {"column": 1}, ["sun", "rain", "fog"]),
        ("# t x\n0 a\n1 b\n2 a\n3 a\n", "a.txt", {}, list("abaa")),
        ("# t x\n0 a\n1 b\n2 a\n3 a\n", "a.txt", {"symbols": "words"}, list("0a1b2a3a")),
        ('x\na\n""\nb\n  \nb\na\n', "a.csv", {}, list("abba")),
        ("a,b\nb,a\n", "a.csv", {"symbols": "words"}, list("abba")),
        (unicodedata.normalize("NFD", "ébé"), "a.txt", {}, list("ébé")),
        (unicodedata.normalize("NFD", "é b é"), "a.txt", {"alphabet": "bé"}, list("ébé")),
    ],
)
def test_other_forms(saved, content, name, options, expected):
    assert spelled(opened(saved(content, name), **options)) == expected


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        ("sun\nrain\nfog\n", "a.csv", "may be a header or a symbol"),
        (",state\n0,\n1,\n2,\n", "a.csv", "--column"),
        ("a,b\nb,a\na,a\n", "a.csv", "--symbols words"),
        ("big x\nold x\n" * 9, "a.txt", "one column of a .csv file"),
        ("a,b,c\n" + "True,False,False\nFalse,False,True\n" * 3, "a.txt", "one-hot"),
        ("Rolls of a die\n" + "1 6 6 2 1 2 6 1\n" * 2, "a.txt", "seems to be a title"),
        ("sequence\n" + "\n".join(base * 40 for base in "ACGT"), "a.txt", "seems to be a title"),
        ("sequence\n" + "01" * 30 + "\n" + "10" * 30, "a.csv", "do not repeat"),
        ("".join(f"{n / 7}\n" for n in range(30)), "a.txt", "bin them"),
        (pd.Series(DATES, name="day").to_csv(), "a.csv", "do not repeat"),
        ("1.000e+00 0.000e+00\n0.000e+00 1.000e+00\n" * 3, "a.txt", "one-hot"),
        ("t,x\n" + "".join(f"{n},a\n" for n in range(2000)) + "Total,9\n", "a.csv", "line 2002"),
        ("x\n" + "a\nb\n" * 2000 + "a,b\n", "a.csv", "line 4002"),
        ('[1] "a" "b"\n[3] "a"\n', "a.txt", "brackets"),
        ("00\n01\n11\n10\n" * 9, "a.txt", "two ways"),
        ('{"symbol": "a"}\n{"symbol": "b"}\n', "a.jsonl", "JSON"),
        ("@relation w\n@attribute x {a,b}\n@data\na\nb\n", "a.arff", "ARFF"),
    ],
    ids=lambda value: value[:20],
)
def test_what_stays_ambiguous_is_refused(saved, refusal, content, name, words):
    assert words in refusal(opened, saved(content, name))


@pytest.mark.parametrize("mark", ["NA", "nan", "NULL", "None", "?", "-1", "#N/A"])
@pytest.mark.parametrize("row", ["{1}", "{0},{1}"])
def test_a_mark_for_a_missing_value_gets_a_notice(saved, mark, row):
    text = "\n".join(row.format(*pair) for pair in enumerate(["0", "1", mark] * 9))
    assert any("missing values" in notice for notice in opened(saved(text, "a.csv")).notices)


def test_abbadingo(saved):
    lines = (FAULTS / "strings_abbadingo.dat").read_text().splitlines()[1:]
    data = opened(FAULTS / "strings_abbadingo.dat")
    assert (data.alphabet, spelled(data)) == (("0", "1"), [line.split()[2:] for line in lines])
    mixed = opened(saved("3 2\n1 2 0 1\n0 0\n0 1 1\n"))
    assert spelled(mixed) == [["0", "1"], [], ["1"]]
    assert "labels" in mixed.notices[0]


def test_no_window_spans_two_episodes():
    frame = pd.read_csv(path := FAULTS / "log_two_episodes.csv")
    assert "--group-by" in read_log(path).notices[0]
    basis = vs.Basis.up_to(read_log(path).alphabet, 1, 1)
    parts = [part for _, part in frame.groupby("episode")]
    windows = [len(part) - 1 for part in parts]
    expected = np.average([vs.hankel(part, basis) for part in parts], axis=0, weights=windows)
    interleaved = frame.iloc[np.argsort(frame.groupby("episode").cumcount(), kind="stable")]
    for source in (path, frame, interleaved):
        assert vs.hankel(source, basis, group_by="episode") == pytest.approx(expected)
    assert vs.hankel(path, basis) != pytest.approx(expected)


def test_each_episode_starts_afresh(cli, tmp_path):
    environment, policy = (CASES / "controlled" / f"{n}.json" for n in ("environment", "policy"))
    under, frames, alone = ("--policy", policy), [], []
    for seed in range(6):
        cli(
            "simulate", environment, *under, "--length", 40, "--seed", seed, "--out", tmp_path / "a"
        )
        alone += cli("score", environment, tmp_path / "a", *under, "--json").json["per_sequence"]
        frames.append(pd.read_csv(tmp_path / "a").assign(run=seed))
    pd.concat(frames).to_csv(log := tmp_path / "log.csv")
    grouped = (*under, "--group-by", "run")
    scores = cli("score", environment, log, *grouped, "--json").json
    assert scores["per_sequence"] == pytest.approx(alone)
    assert scores["log_likelihood"] == pytest.approx(math.fsum(alone))
    assert cli("learn", log, *grouped, "--out", tmp_path / "m.json").code == 0
    assert "several episodes" in cli("audit", environment, "--data", log, *grouped).err


def test_a_log_from_r(saved):
    log = read_log(saved('"observation" "action"\n"1" "lo" "stay"\n"2" "hi" "go on"\n'))
    assert [log.pair(step) for step in range(2)] == [("lo", "stay"), ("hi", "go on")]
