"""Whatever is done to a file, a reader gives a sound result or an `InputError` that names it."""

import gzip
import io
import json
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from tests.formats.samples import read_words
from tests.formats.test_chain_tables import BARE, NAMED
from tests.formats.test_documents import EVEN, HMM, one_state
from tests.formats.test_pautomac import MODEL, STRINGS
from tests.formats.test_tra import STEPS
from tests.paths import CASES
from verified_spectral import InputError, load
from verified_spectral.core.weighted import model_of
from verified_spectral.formats import source, tables
from verified_spectral.formats.data.loading import StringsFile, open_data
from verified_spectral.formats.models import arrays, documents, normalisation


def packed(save, *arguments, **arrays):
    stream = io.BytesIO()
    save(stream, *arguments, **arrays)
    return stream.getvalue()


MODELS = {
    "automaton.json": json.dumps(EVEN).encode(),
    "hmm.json": json.dumps(HMM).encode(),
    "bare.csv": BARE.encode(),
    "named.csv": ("Title\n" + NAMED + "Total,1,1,1\n").encode(),
    "wide.csv": NAMED.replace(",", ";").encode("utf-16"),
    "chain.csv.gz": gzip.compress(BARE.encode(), mtime=0),
    "prism.tra": ("3 5\n" + STEPS).encode(),
    "storm.tra": ("dtmc\n" + STEPS).encode(),
    "pautomac.txt": MODEL.encode(),
    "edges.csv": b"source,target,weight\na,b,1\nb,a,0.5\nb,b,0.5\n",
    "chain.mtx": (CASES / "faults" / "chain_matrix_market.mtx").read_bytes(),
    "chain.xlsx": (CASES / "faults" / "chain.xlsx").read_bytes(),
    "chain.npy": packed(np.save, np.eye(2)),
    "hmm.npz": packed(np.savez_compressed, **HMM),
    "sparse.npz": packed(sparse.save_npz, sparse.eye_array(2, format="csr"), compressed=False),
}
DATA_FILES = {
    "words.txt": b'# a b\na b "b"\nb, a\n',
    "characters.txt": "abéab".encode(),
    "column.csv": b"x\na\nb\na\nb\n",
    "table.csv": b",x\n0,a\n1,b\n2,a\n3,b\n",
    "genome.fa": b">x\nABab\n>y\nBA\n",
    "strings.txt": STRINGS.encode(),
    "words.gz": gzip.compress(b"a b a", mtime=0),
    "array.npy": packed(np.save, np.array([0, 1, 1], dtype="u1")),
}
PIECES = [b"", b"1e999999999", b"99999999999999999999", b"nan", b"null", b"\xff", "٣²".encode()]
PIECES += [bytes([byte]) for byte in b'\n\r\t ,;:"#>-/.019[]{}()\0']
EDITS = st.lists(
    st.tuples(
        st.integers(0, 10_000),
        st.sampled_from([0, 0, 1, 1, 1, 2, 8, 10_000]),
        st.sampled_from(PIECES) | st.binary(min_size=1, max_size=2),
    ),
    min_size=1,
    max_size=4,
)
JSON_VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, -1, 0.5, "a", "0", "1/2", ""]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab01"), inner, max_size=2)
    ),
    max_leaves=6,
)
EXAMPLES = settings(max_examples=int(os.environ.get("DAMAGED_FILES", 100)))


def read_or_refuse(reader, path, content, edits=()):
    for place, removed, inserted in edits:
        place %= len(content) + 1
        content = content[:place] + inserted + content[place + removed :]
    path.write_bytes(content)
    try:
        return reader(path)
    except InputError as error:
        if error.file != str(path):
            raise
        return None


def assert_usable(automaton):
    if automaton is not None and model_of(automaton).has_probabilistic_form:
        model_of(automaton).require_normalised()


@pytest.mark.parametrize("name", MODELS)
@EXAMPLES
@given(edits=EDITS)
def test_damaged_models(tmp_path_factory, name, edits):
    assert_usable(read_or_refuse(load, tmp_path_factory.getbasetemp() / name, MODELS[name], edits))


@pytest.mark.parametrize("document", [EVEN, HMM, one_state(0.5, 0.25, final=[0.25])])
@EXAMPLES
@given(data=st.data(), value=JSON_VALUES)
def test_any_value_under_any_key(tmp_path_factory, document, data, value):
    keys = [*document, "version", "alphabet", "end_symbol", "states", "model", "name"]
    content = json.dumps(document | {data.draw(st.sampled_from(keys)): value}).encode()
    assert_usable(read_or_refuse(load, tmp_path_factory.getbasetemp() / "any.json", content))


@pytest.mark.parametrize("name", DATA_FILES)
@EXAMPLES
@given(
    edits=EDITS,
    alphabet=st.sampled_from([None, tuple("abé012")]),
    symbols=st.sampled_from(["auto", "auto", "words", "characters"]),
)
def test_damaged_data(tmp_path_factory, name, edits, alphabet, symbols):
    def reader(path):
        return open_data(path, alphabet=alphabet, symbols=symbols)

    data = read_or_refuse(reader, tmp_path_factory.getbasetemp() / name, DATA_FILES[name], edits)
    if data is not None:
        indices = np.concatenate(data.strings) if isinstance(data, StringsFile) else data.read()
        assert set(indices.tolist()) <= set(range(len(data.alphabet)))


@EXAMPLES
@given(edits=EDITS)
def test_damaged_basis_files(tmp_path_factory, edits):
    path = tmp_path_factory.getbasetemp() / "basis.txt"
    words = read_or_refuse(lambda path: read_words(path, "ab"), path, b"\na\nab\nb a\n", edits)
    assert all(set(word) <= {0, 1} for word in words or ())


@pytest.mark.parametrize(
    ("module", "limit", "value", "name"),
    [
        (source, "MAX_BYTES", 30, "chain.csv.gz"),
        (source, "MAX_BYTES", 30, "hmm.npz"),
        (arrays, "MAX_CELLS", 5, "hmm.npz"),
        (tables, "MAX_CELLS", 5, "bare.csv"),
        (documents, "MAX_CELLS", 5, "automaton.json"),
        (normalisation, "MAX_WEIGHTS", 11, "hmm.json"),
        (normalisation, "MAX_WEIGHTS", 4, "storm.tra"),
        (normalisation, "MAX_WEIGHTS", 4, "bare.csv"),
        (normalisation, "MAX_WEIGHTS", 1, "chain.npy"),
    ],
)
def test_each_limit_refuses(saved, refusal, monkeypatch, module, limit, value, name):
    path = saved(MODELS[name], name)
    load(path)
    monkeypatch.setattr(module, limit, value)
    assert f" {value} " in refusal(load, path)
