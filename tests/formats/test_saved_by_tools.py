"""Indices, headers and float-coded numbers, as pandas, numpy and R leave them in files."""

import pickle

import numpy as np
import pandas as pd
import pytest

import verified_spectral as vs
from verified_spectral import InputError, invite
from verified_spectral.automata.log import renamed
from verified_spectral.formats.data.loading import open_data
from verified_spectral.formats.data.logs import read_log
from verified_spectral.invite.lists.vocabulary import read_vocabulary

DRAWS = pd.Series(np.random.default_rng(1).integers(0, 3, 120))
STEPS = np.arange(len(DRAWS))
WORDS = DRAWS.map(dict(enumerate(["fog", "rain", "sun"]))).rename("state")
RUNS = pd.MultiIndex.from_product([[0, 1], range(60)])


def cases(*rows):
    return pytest.mark.parametrize(
        ("name", "write", "expected"), rows, ids=[row[0] for row in rows]
    )


def spelled(data):
    return [data.alphabet[index] for index in data.read()]


@cases(
    ("savetxt.txt", lambda p: np.savetxt(p, np.c_[STEPS, DRAWS]), DRAWS),
    ("savetxt.csv", lambda p: np.savetxt(p, np.c_[STEPS, DRAWS], delimiter=","), DRAWS),
    ("floats.csv", lambda p: WORDS.set_axis(1.0 * STEPS).to_csv(p, index_label="t"), WORDS),
    ("spaces.csv", lambda p: WORDS.to_csv(p, sep=" "), WORDS),
    ("bars.txt", lambda p: WORDS.to_csv(p, sep="|"), WORDS),
    ("filtered.txt", lambda p: (DRAWS + 1).set_axis(2 * STEPS).to_csv(p), DRAWS + 1),
    ("margin.xlsx", lambda p: DRAWS.rename("state").to_excel(p, startcol=1), DRAWS),
)
def test_an_index_is_skipped_and_named(tmp_path, name, write, expected):
    write(tmp_path / name)
    data = open_data(tmp_path / name)
    assert spelled(data) == list(map(str, expected))
    assert "Skipped the index in column" in data.notices[0]


@cases(
    ("levels.txt", lambda p: DRAWS.set_axis(RUNS).to_csv(p), "--column"),
    ("times.txt", lambda p: np.savetxt(p, np.c_[STEPS / 10, DRAWS]), "--column"),
    ("row.txt", lambda p: WORDS.to_frame().T.to_csv(p), "transpose"),
    ("dput.txt", lambda p: p.write_text(f"c{tuple(DRAWS)}"), "brackets"),
    ("series.pkl", lambda p: p.write_bytes(pickle.dumps([0, 1])), "pickle"),
    ("objects.npy", lambda p: np.save(p, WORDS.to_numpy(object)), "astype(str)"),
)
def test_what_is_no_trajectory_is_refused(tmp_path, refusal, name, write, expected):
    write(tmp_path / name)
    assert expected in refusal(open_data, tmp_path / name)


@cases(
    ("letter.txt", lambda p: WORDS.rename("y").to_csv(p, index=False), "'y' as a symbol"),
    ("appended.csv", lambda p: p.write_text(2 * WORDS.to_csv(index=False)), "'state' as a symbol"),
    ("label.csv", lambda p: WORDS.to_frame().T.to_csv(p, header=False), "'state' as a symbol"),
    ("unnamed.txt", lambda p: DRAWS.to_csv(p, index=False), "--column 0"),
    ("arrows.txt", lambda p: p.write_text(" -> ".join(WORDS)), "'->' as a symbol"),
    ("mixed.txt", lambda p: p.write_text("1 2 1.0 2 1"), "'1', '1.0' look alike"),
)
def test_what_may_be_no_symbol_is_pointed_out(tmp_path, name, write, expected):
    write(tmp_path / name)
    assert expected in " ".join(open_data(tmp_path / name).notices)


def test_other_spellings_of_symbols(tmp_path, saved):
    assert spelled(open_data(saved("1 2"), alphabet=("1.0", "2.0"))) == ["1.0", "2.0"]
    assert open_data(saved("1.0 0.5")).alphabet == ("0.5", "1.0")
    np.save(tmp_path / "bytes.npy", WORDS.to_numpy("S"))
    assert spelled(open_data(tmp_path / "bytes.npy")) == list(WORDS)


def test_a_chain_keeps_its_weights(tmp_path):
    matrix = np.array([[0.5, 0.25, 0.25], [0.1, 0.9, 0], [0, 0.3, 0.7]])
    np.savetxt(path := tmp_path / "chain.csv", np.c_[np.arange(3), matrix])
    assert vs.load(path, strict=True) == vs.load(matrix)
    frame = pd.DataFrame(matrix, list("abc"), list("abc"))
    frame.reset_index().to_csv(path)
    assert vs.load(path).weight("ab") == vs.load(matrix).weight([0, 1])


def test_a_data_frame_is_a_chain_whose_columns_go_by_name():
    frame = pd.DataFrame([[0.1, 0.9], [0.6, 0.4]], ["sun", "rain"], ["rain", "sun"], dtype="f4")
    chain = vs.load(frame, strict=True)
    assert chain.alphabet == ("sun", "rain")
    assert chain.weight([0, 1]) == vs.load([[0.9, 0.1], [0.4, 0.6]]).weight([0, 1])


def test_a_data_frame_of_data_names_its_fault():
    with pytest.raises(InputError, match="among its columns: 'index', 'state'"):
        vs.learn(WORDS.reset_index())
    with pytest.raises(InputError, match="row 2: the observation is missing"):
        vs.learn(pd.DataFrame({"observation": pd.array([0, None], dtype="Int64"), "action": "go"}))


def test_the_margins_of_a_crosstab_are_no_states(tmp_path, refusal):
    counts = pd.crosstab(WORDS[:-1].to_numpy(), WORDS[1:].to_numpy(), margins=True)
    counts.to_csv(path := tmp_path / "chain.csv")
    chain = vs.load(path, counts=True)
    assert chain.alphabet == ("fog", "rain", "sun")
    step = chain.weight(["fog", "sun"]) / chain.weight(["fog"])
    assert float(step) == counts.loc["fog", "sun"] / counts.loc["fog", "All"]
    path.write_text(",a,b\na,0,1\nb,1,0\nAll,0.5,0.5\n")
    assert "3 rows" in refusal(vs.load, path)


def test_logs(tmp_path):
    frame = pd.DataFrame({"observation": DRAWS, "action": STEPS % 2, "state": STEPS % 3})
    pairs = [(str(seen), str(step % 2)) for step, seen in enumerate(DRAWS)]
    np.savetxt(path := tmp_path / "log.txt", frame, header=" ".join(frame))
    log = read_log(path)
    assert ([log.pair(step) for step in STEPS], list(log.states)) == (pairs, list(frame.state))
    frame.astype(float).set_axis(RUNS).to_csv(path)
    log = renamed(read_log(path), tuple("012"), tuple("01"), "model")
    assert [log.pair(step) for step in STEPS] == pairs
    assert "--group-by" in log.notices[0]


def test_lines_are_counted_through_repeats_and_quoted_line_ends(saved, refusal):
    rows = "lo,go\n" * 254 + 'lo,"a\nb\nc"\n' + "lo,go\n" * 900
    assert "line 1159" in refusal(read_log, saved(f"observation,action\n{rows}lo,\n"))


LISTS = [["dog", "cat", "yak"], ["cat", "dog"], ["ox", "dog", "cat", "pig"], ["dog", "pig"]] * 2
WIDE = pd.DataFrame([words + [np.nan] * (4 - len(words)) for words in LISTS])
LONG = pd.DataFrame(
    [("ann" if n < 4 else "bo", n, word) for n, words in enumerate(LISTS) for word in words],
    columns=["id", "listnum", "item"],
)
CODES = [[1, 2, 3], [3, 1], [2, 3, 1]]


@cases(
    ("index.txt", lambda p: WIDE.to_csv(p, header=False, sep=" "), LISTS),
    ("nan.csv", lambda p: np.savetxt(p, WIDE, fmt="%s", delimiter=","), LISTS),
    ("order.csv", lambda p: LONG.assign(itemnum=1.0 * LONG.index).to_csv(p), LISTS),
    ("codes.csv", lambda p: p.write_text("1,2,3.0\n3,1,\n2,3,1.0\n"), CODES),
)
def test_lists(tmp_path, name, write, expected):
    write(tmp_path / name)
    assert invite.read_lists(tmp_path / name).lists == tuple(tuple(map(str, x)) for x in expected)


@cases(
    ("index.csv", lambda p: LONG.to_csv(p, header=False), "hold no words"),
    ("spaces.txt", lambda p: LONG.to_csv(p, header=False, index=False, sep=" "), "hold no words"),
    ("turned.csv", lambda p: LONG.iloc[:, ::-1].to_csv(p, header=False, index=False), "column 2"),
    ("named.csv", lambda p: WIDE.to_csv(p, header=list("wxyz"), index=False), "a header"),
    ("cells.csv", lambda p: pd.Series(LISTS).to_csv(p), "a whole list"),
    ("colons.txt", lambda p: p.write_text("P1: ox, cat\nP2: cat, ox\n" * 2), "hold no words"),
    ("people.csv", lambda p: WIDE.set_axis(list("abcdefgh")).to_csv(p, header=False), "column 1"),
    ("named.txt", lambda p: WIDE.to_csv(p, header=list("wxyz"), index=False), "a header"),
    ("codes.csv", lambda p: pd.Series(CODES * 2).to_csv(p), "a whole list"),
)
def test_what_are_no_lists_is_refused(tmp_path, name, write, expected):
    write(tmp_path / name)
    with pytest.raises(InputError, match=expected):
        invite.read_lists(tmp_path / name)


def test_lists_in_a_data_frame():
    assert (
        invite.read_lists(WIDE).lists == invite.read_lists(LONG).lists == tuple(map(tuple, LISTS))
    )
    assert invite.fit(WIDE.to_numpy(), penalty=1).chain.words == ("cat", "dog", "ox", "pig", "yak")
    with pytest.raises(InputError, match="found no header"):
        invite.read_lists(WIDE.set_axis(list("wxyz"), axis=1))


def test_a_cover_sheet_is_no_data(tmp_path, refusal):
    sheets = {"lists": LONG, "notes": pd.Series(["my study"])}
    for name, order in (("first.xlsx", sheets), ("later.xlsx", reversed(sheets))):
        with pd.ExcelWriter(tmp_path / name) as workbook:
            for title in order:
                sheets[title].to_excel(workbook, sheet_name=title)
    assert invite.read_lists(tmp_path / "first.xlsx").lists == tuple(map(tuple, LISTS))
    assert "sheets 'notes', 'lists'" in refusal(invite.read_lists, tmp_path / "later.xlsx")


def test_a_first_line_of_rare_words_is_a_list_in_plain_text(saved):
    data = invite.read_lists(saved("ox yak\n" + "cat dog\ndog cat\n" * 2))
    assert data.lists[0] == ("ox", "yak")
    assert "header" in data.notices[0]


@pytest.mark.parametrize("left_out", ["header", "index"])
def test_numbered_words_beside_a_numbering_are_pointed_out(tmp_path, left_out):
    pd.DataFrame([[7, 5, 6], [5, 1, 7], [6, 0, 2]]).to_csv(tmp_path / "a.csv", **{left_out: False})
    assert "counts up" in invite.read_lists(tmp_path / "a.csv").notices[0]


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("header", [True, False])
def test_a_vocabulary_from_pandas(tmp_path, index, header):
    words = ["dog", "bear, polar", "ox", "yak"]
    pd.Series(words).to_csv(tmp_path / "words.csv", index=index, header=header)
    assert read_vocabulary(tmp_path / "words.csv") == words
