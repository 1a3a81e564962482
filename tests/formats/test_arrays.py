import io
import zipfile
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from tests.paths import CASES
from verified_spectral import InputError, load

MATRIX = np.array([[0.7, 0.2, 0.1], [0.25, 0.5, 0.25], [0, 0.375, 0.625]])


@pytest.fixture
def chain(saved):
    return load(saved("0.7,0.2,0.1\n0.25,0.5,0.25\n0,0.375,0.625\n"))


@pytest.mark.parametrize(
    "matrix", [MATRIX, np.asfortranarray(MATRIX), MATRIX.astype("f4"), MATRIX.astype(">f8")]
)
def test_floats_stand_for_their_shortest_decimals(tmp_path, chain, matrix):
    np.save(tmp_path / "chain.npy", matrix)
    np.savez_compressed(tmp_path / "chain.npz", P=matrix)
    for source in (matrix, tmp_path / "chain.npy", tmp_path / "chain.npz"):
        assert load(source, strict=True) == chain


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "dia", "bsr"])
def test_sparse_matrices(tmp_path, chain, layout):
    matrix = sparse.coo_matrix(MATRIX).asformat(layout)
    sparse.save_npz(tmp_path / "chain.npz", matrix)
    assert load(matrix) == load(tmp_path / "chain.npz") == chain


@pytest.mark.parametrize("options", [{"legacy": "1.13"}, {"precision": 3, "suppress": True}])
def test_print_options_do_not_change_a_model(options):
    third = np.array([[1 / 3, 2 / 3], [0.123456789012345, 0.876543210987655]])
    for matrix in (third, third.astype("f4"), [list(row) for row in third]):
        with np.printoptions(**options):
            loaded = load(matrix)
        assert loaded == load(matrix)
    with np.printoptions(**options):
        chain = load(third)
    assert chain.weight("10") / chain.weight("1") == Fraction("0.123456789012345")


def test_archives_of_named_arrays(tmp_path):
    even = load(CASES / "pfa" / "even.json")
    initial, transitions, final = even.to_arrays()
    path = tmp_path / "model.npz"
    np.savez(path, initial=initial, transitions=transitions, final=final, alphabet=["a", "b"])
    assert load(path) == even
    fields = {"startprob_": [1.0, 0, 0], "transmat_": MATRIX, "emissionprob_": np.eye(3)}
    np.savez(path, **fields)
    assert load(path).weight("01") == load(fields).weight("01") == pytest.approx(0.2)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize(("save", "name"), [(np.save, "a.npy"), (np.savez, "a.npz")])
def test_nothing_is_unpickled(tmp_path, refusal, save, name):
    save(tmp_path / name, np.array([[Trap(tmp_path / "sprung")]]))
    assert "pickle" in refusal(load, tmp_path / name)
    assert not (tmp_path / "sprung").exists()


def test_a_header_cannot_ask_for_memory(saved, refusal):
    stream = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 10**9)}
    np.lib.format.write_array_header_1_0(stream, header)
    assert "cannot read it" in refusal(load, saved(stream.getvalue(), "a.npy"))


def test_another_archive_is_named_as_one(tmp_path, refusal):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("notes.txt", "")
    assert "zip archive" in refusal(load, tmp_path / "a.zip")


def test_sparse_indices_are_checked(tmp_path, refusal):
    arrays = {"data": [1.0, 1.0], "indices": [0, 99], "indptr": [0, 1, 2]}
    np.savez(tmp_path / "a.npz", format=b"csr", shape=[2, 2], **arrays)
    assert "cannot read it" in refusal(load, tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("matrix", "words"),
    [
        (np.ones((2, 3)), "square"),
        (np.ones(()), "square"),
        (np.ones((0, 0)), "expected 1 to"),
        (np.array([[np.nan, 1], [0, 1]]), "row 0, column 0"),
        (np.array([[2, -1], [0, 1]]), "negative"),
        (np.eye(2, dtype=complex), "expected a number"),
        (MATRIX.T, "columns sum to 1"),
        ([[1], [0, 1]], "expected 2 items"),
    ],
)
def test_a_faulty_matrix_is_refused(matrix, words):
    with pytest.raises(InputError, match=words):
        load(matrix)
