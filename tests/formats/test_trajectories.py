import gzip
import lzma
import os
import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.samples import read_words
from tests.paths import DATA, needs_data
from verified_spectral import InputError
from verified_spectral.formats import source as source_module
from verified_spectral.formats.data.loading import open_data
from verified_spectral.formats.data.writing import write_trajectory

DOZEN = tuple(map(str, range(12)))
LONG = 2 * source_module.BLOCK + 1000


def spelled(data):
    return [data.alphabet[index] for index in data.read()]


@pytest.mark.parametrize(
    "content",
    [
        "b a a b é",
        "baabé\n",
        "  baabé \r\n\r\n",
        "b,a, a ,b,\r\né,",
        "b\na\na\n\nb\né\n",
        "b\ra\ra\rb\ré\r",
        "b\ta\ta\tb\té",
        '"b","a","a","b","é"',
        "baabé".encode("utf-8-sig"),
        lzma.compress("baabé".encode()),
        gzip.compress("baabé".encode(), mtime=0),
    ],
)
def test_each_way_of_saving_gives_the_same_trajectory(saved, content):
    data = open_data(saved(content))
    assert (data.alphabet, data.length, data.notices) == (("a", "b", "é"), 5, ())
    assert data.read().tolist() == data.read().tolist() == [1, 0, 0, 1, 2]
    assert open_data(saved(content), alphabet=("é", "x", "b", "a")).read().tolist() == [
        2,
        3,
        3,
        2,
        0,
    ]


def test_integers_are_sorted_by_value(saved):
    assert open_data(saved("10 9 -1 2")).alphabet == ("-1", "2", "9", "10")
    assert open_data(saved("10 9 x")).alphabet == ("10", "9", "x")


@pytest.mark.parametrize(
    ("content", "options", "expected", "notice"),
    [
        ("10\n11\n3\n", {"symbols": "words"}, "10 11 3", None),
        ("10\n11\n3\n", {"symbols": "characters"}, "1 0 1 1 3", None),
        ("10\n11\n3\n", {"alphabet": DOZEN}, "10 11 3", "each line as one symbol"),
        ("10\n11\n", {"alphabet": ("0", "1")}, "1 0 1 1", None),
        ("0110", {"alphabet": DOZEN}, "0 1 1 0", "each character"),
        ("sun\nrain\n", {"alphabet": ("rain", "sun")}, "sun rain", None),
        ("abab\nbbab\na\n", {}, "a b a b b b a b a", "each character"),
        ("ab ba", {"symbols": "characters"}, "a b b a", "white space"),
        ("a;b;a", {}, "a b a", "semicolons"),
        ("a,,b", {}, "a b", "empty cells"),
        ("a,b\nb,a\n", {}, "a b b a", "row after row"),
        ("# my data\nabb\n", {}, "a b b", "comments"),
        ("#..#\n", {}, "# . . #", None),
        ("a A", {}, "a A", "look alike"),
        ("a B", {"alphabet": ("a", "b")}, "a b", "Read 'B' as"),
        ("1.000e+00\n0.000e+00\n", {"alphabet": ("0", "1")}, "1 0", "Read '1.000e+00'"),
        ("state" + "\na" * 10, {"symbols": "words"}, "state" + " a" * 10, "header"),
        (">x y\r\nAC\r\nGT\r\n", {}, "A C G T", None),
        (">x\nAc\ngT\n", {}, "A C G T", "lower-case"),
        (">x\nAC\n;remark\n>y >z\nGT\n", {}, "A C G T", "Joined 2 FASTA records"),
        (">x\nACNT\n", {}, "A C N T", "ambiguity codes or marks 'N'"),
        (">x\nMKNLE\n", {}, "M K N L E", None),
        (">x\nAC\n", {"alphabet": tuple("acgt")}, "a c", "Read 'A', 'C' as"),
    ],
)
def test_no_choice_is_made_silently(saved, content, options, expected, notice):
    data = open_data(saved(content), **options)
    assert spelled(data) == expected.split()
    assert [notice in text for text in data.notices] == ([True] if notice else [])


def test_a_space_is_a_character_if_the_model_says_so(saved):
    data = open_data(saved("a b\nb"), alphabet=(" ", "a", "b"), symbols="characters")
    assert spelled(data) == list("a bb")


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("10\n11\n3\n", {}, "can be read in two ways; choose --symbols"),
        ("sun\nrain\nsun\n", {}, "can be read in two ways"),
        ("0 1\n0 2", {"alphabet": ("0", "1")}, "line 2, position 4: the symbol '2' is not"),
        ("10\n11\n99\n", {"alphabet": DOZEN}, "line 3, position 3: the symbol '99'"),
        (">x\nAC\nGN\n", {"alphabet": tuple("ACGT")}, "line 3, position 4: the symbol 'N'"),
        ("a\n" * LONG + "c", {"alphabet": ("a",)}, f"line {LONG + 1}, position {LONG + 1}"),
        ("ab ba", {"alphabet": ("a", "b")}, "use --symbols characters"),
        ("a" * LONG + "\na b", {}, "line 2: it has a separator"),
        ("a " + "b" * LONG, {}, "position 2: a symbol is longer than 1,000 bytes"),
        ('a "b c\nd', {}, "line 1: a quotation mark is never closed"),
        ("a b\xa0c", {}, "invisible"),
        (b"a " * LONG + b"\xff", {}, "not utf-8 text"),
        ("[0, 1, 1]", {}, "list in brackets"),
        ('{"alphabet": []}', {}, "JSON"),
        ("@read\nACGT\n+\nIIII\n", {}, "FASTQ"),
        (" \n", {}, "no symbols"),
        (">x\n", {}, "no symbols"),
        (gzip.compress(b"ab" * LONG, mtime=0)[:-20], {}, "cannot read it"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_faulty_file_is_refused_with_its_cause(saved, refusal, content, options, words):
    assert words in refusal(open_data, saved(content), **options)


def test_the_number_of_symbols_is_limited(saved, refusal):
    path = saved(" ".join(map(str, range(100_001))))
    assert "position 100001: there are more than 100,000" in refusal(open_data, path)


SYMBOLS = st.text(st.sampled_from('ab1 ,;"#>[{\t\xa0é😀$'), min_size=1, max_size=20)


@settings(max_examples=150)
@given(st.lists(SYMBOLS, min_size=1, max_size=6, unique=True), st.data())
def test_any_symbols_survive_writing_and_any_cut_into_blocks(tmp_path_factory, alphabet, data):
    indices = data.draw(st.lists(st.integers(0, len(alphabet) - 1), min_size=1, max_size=90))
    cut = data.draw(st.integers(0, len(indices)))
    path = tmp_path_factory.getbasetemp() / data.draw(st.sampled_from(["any.txt", "any.gz"]))
    chunks = [np.array(part, dtype=np.int64) for part in (indices[:cut], indices[cut:])]
    assert write_trajectory(path, chunks, alphabet) == len(indices)
    with pytest.MonkeyPatch.context() as patch:
        opened = open_data(path, alphabet=alphabet)
        patch.setattr(source_module, "BLOCK", data.draw(st.integers(4, 40)))
        assert opened.read().tolist() == indices
    assert spelled(open_data(path)) == [alphabet[index] for index in indices]


@pytest.mark.parametrize("block", [16, 17, 19])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (">a long header\nAC\n>b\nGT\n" * 9, "ACGT" * 9),
        ("# a b\n" + "é😀a" * 99, "é😀a" * 99),
    ],
)
def test_headers_and_characters_may_straddle_blocks(saved, monkeypatch, block, content, expected):
    monkeypatch.setattr(source_module, "BLOCK", block)
    assert "".join(spelled(open_data(saved(content)))) == expected


@pytest.mark.parametrize("pattern", ["{}", "state-number-{:05}"])
def test_large_alphabets_agree_with_splitting(tmp_path, pattern):
    alphabet = [pattern.format(number) for number in range(3000)]
    indices = np.random.default_rng(0).integers(0, len(alphabet), 200_000)
    write_trajectory(tmp_path / "a.txt", [indices], alphabet)
    expected = [alphabet[index] for index in indices]
    assert (tmp_path / "a.txt").read_text().split() == expected
    assert spelled(open_data(tmp_path / "a.txt")) == expected


@pytest.mark.parametrize("unit", [b"ab", b"a bb "])
def test_memory_does_not_grow_with_one_enormous_line(saved, unit):
    def peak(repeats):
        path = saved(unit * repeats)
        tracemalloc.start()
        assert sum(map(len, open_data(path).chunks())) == 2 * repeats
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    open_data(saved(unit))
    assert peak(8_000_000) < 1.2 * peak(800_000)


def test_a_failed_write_leaves_the_old_file(saved):
    path = saved("old")
    with pytest.raises(InputError, match="position 3"):
        write_trajectory(path, [np.array([0, 1]), np.array([2])], ("a", "b"))
    with pytest.raises(InputError, match="control character"):
        write_trajectory(path, [np.array([0])], ("a\nb",))
    assert path.read_text() == "old"
    assert os.listdir(path.parent) == [path.name]


def test_a_file_that_changes_is_noticed(saved, refusal):
    data = open_data(saved("abab"))
    assert "changed" in refusal(lambda _: data.read(), saved("ababab"))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe_can_be_read_twice(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=("a b b",), daemon=True).start()
    data = open_data(pipe)
    assert spelled(data) == spelled(data) == list("abb")


def test_arrays_hold_names_or_indices(tmp_path, refusal):
    path = tmp_path / "a.npy"
    np.save(path, np.array([[10], [2], [10]], dtype="i2"))
    assert spelled(open_data(path)) == spelled(open_data(path, alphabet=DOZEN)) == ["10", "2", "10"]
    assert "position 1: the symbol '10'" in refusal(open_data, path, alphabet=("2",))
    np.save(path, [1.0, 0.0])
    assert spelled(open_data(path, alphabet=("a", "b"))) == ["b", "a"]
    np.save(path, [1.0, 0.5])
    assert "position 2" in refusal(open_data, path)
    np.save(path, np.eye(2))
    assert "one row or column" in refusal(open_data, path)


@needs_data
def test_the_lambda_genome():
    path = DATA / "sequence" / "lambda_virus.fa"
    data = open_data(path)
    assert (data.length, data.notices) == (48_502, ())
    assert "".join(spelled(data)) == "".join(path.read_text().splitlines()[1:])


def test_basis_files(saved, refusal):
    assert read_words(saved("\r\na\r\nab\r\n b, a \r\nε\r\n"), "ab") == [(), (0,), (0, 1), (1, 0)]
    assert read_words(saved("a\n"), "ab") == [(0,)]
    assert read_words(saved('no rain\nsun "no rain"'), ("sun", "no rain")) == [(1,), (0, 1)]
    assert "line 2: the symbol 'c'" in refusal(read_words, saved("a\nac"), "ab")
    assert "the symbol '110'" in refusal(read_words, saved("110"), DOZEN)
    assert "longer than 64" in refusal(read_words, saved("a" * 65), "ab")
    assert "no words" in refusal(read_words, saved(""), "ab")
