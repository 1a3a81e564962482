"""Each documented format through each command that takes it, and what the commands write."""

import csv
import gzip
import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

import verified_spectral as vs
from tests.paths import CASES
from verified_spectral.formats.data.loading import open_data
from verified_spectral.formats.data.logs import read_log
from verified_spectral.formats.data.writing import write_trajectory

MATRIX = np.array([[0.25, 0.75], [0.5, 0.5]])
EDGES = [(i, j, MATRIX[i, j]) for i in range(2) for j in range(2)]
STEPS = "".join(f"{i} {j} {p}\n" for i, j, p in EDGES)
START = [0.375, 0.625]
HMM = {"startprob": START, "transmat": MATRIX.tolist(), "emissionprob": np.eye(2).tolist()}
DRAWN = vs.simulate(MATRIX, 300, seed=0)
TEXT = " ".join(map(str, DRAWN))

MODELS = {
    "automaton.json": lambda p: vs.load(MATRIX).save(p),
    "certificate.json": lambda p: vs.certify(MATRIX).save(p),
    "hmm.json": lambda p: p.write_text(json.dumps(HMM)),
    "hmm.npz": lambda p: np.savez(p, **HMM),
    "rows.json": lambda p: p.write_text(json.dumps(MATRIX.tolist())),
    "chain.csv.xz": lambda p: pd.DataFrame(MATRIX).to_csv(p),
    "counts.csv": lambda p: p.write_text("1,3\n7,7\n"),
    "edges.csv": lambda p: pd.DataFrame(EDGES, columns=["from", "to", "p"]).to_csv(p),
    "chain.xlsx": lambda p: pd.DataFrame(MATRIX).to_excel(p),
    "chain.mtx": lambda p: io.mmwrite(p, sparse.coo_array(MATRIX)),
    "dense.mtx": lambda p: io.mmwrite(p, MATRIX),
    "chain.npy": lambda p: np.save(p, MATRIX),
    "sparse.npz": lambda p: sparse.save_npz(p, sparse.dia_array(MATRIX)),
    "prism.tra": lambda p: p.write_text("2 4\n" + STEPS),
    "storm.tra": lambda p: p.write_text("dtmc\n" + STEPS),
}
TRAJECTORIES = {
    "words.txt": lambda p: p.write_text(TEXT),
    "characters.txt.gz": lambda p: p.write_bytes(gzip.compress(TEXT.replace(" ", "").encode())),
    "lines.txt": lambda p: np.savetxt(p, DRAWN, fmt="%d"),
    "record.fa": lambda p: p.write_text(">x\n" + TEXT.replace(" ", "")),
    "array.npy": lambda p: np.save(p, DRAWN),
    "floats.npy": lambda p: np.save(p, DRAWN.astype("f4")[:, None]),
    "names.npy": lambda p: np.save(p, DRAWN.astype(str)),
    "table.csv": lambda p: pd.Series(DRAWN).to_csv(p),
    "table.xlsx": lambda p: pd.Series(DRAWN).to_excel(p),
}


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").write_text(TEXT)

    def succeeding(line):
        outcome = cli(*line.split(), "--json")
        assert outcome.code in ((0, 3) if line.startswith("audit") else (0,)), outcome.err
        return outcome.json

    return succeeding


def log_likelihood(symbols):
    return np.log(START[symbols[0]]) + np.log(MATRIX[symbols[:-1], symbols[1:]]).sum()


@pytest.mark.parametrize("name", MODELS)
def test_a_chain(run, tmp_path, name):
    MODELS[name](tmp_path / name)
    model = name + " --counts" * (name == "counts.csv")
    assert run(f"certify {model} --out c.json")["mixing"]["gamma"] == pytest.approx([0.25, 0.25])
    assert run(f"check c.json --model {model}")["verdict"] == "accepted"
    assert run(f"score {model} data")["log_likelihood"] == pytest.approx(log_likelihood(DRAWN))
    assert run(f"simulate {model} --length 9 --out out")["symbols"] == 9
    assert run(f"audit {model} --data data")["runs"] == 1
    run(f"invite simulate {model} --lists 3 --out lists")
    run(f"invite score {model} lists")


@pytest.mark.parametrize("name", TRAJECTORIES)
def test_a_trajectory(run, tmp_path, name):
    TRAJECTORIES[name](tmp_path / name)
    np.save("chain.npy", MATRIX)
    assert run(f"score chain.npy {name}")["log_likelihood"] == pytest.approx(log_likelihood(DRAWN))
    assert (
        run(f"learn {name} --rank 2 --prefix-length 2 --suffix-length 1 --out m")["symbols"] == 300
    )
    basis = vs.Basis.up_to("01", 2, 1)
    assert vs.load("m") == vs.learn(DRAWN, rank=2, basis=basis)
    assert np.array_equal(vs.hankel(name, basis), vs.hankel(DRAWN, basis))
    assert vs.audit(MATRIX, data=tmp_path / name).errors == vs.audit(MATRIX, data=TEXT).errors
    assert run(f"audit chain.npy --data {name}")["runs"] == 1


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("3 2\n2 0 1\n1 1\n3 1 1 0\n", ""),
        ("3 2\n1 2 0 1\n1 1 1\n1 3 1 1 0\n", ""),
        ("k,x\na,0\nb,1\na,1\nc,1\nc,1\nc,0\n", "--column x --group-by k"),
    ],
)
def test_strings_and_a_model_that_stops(run, saved, content, options):
    saved("I:\n(0) 1\nF:\n(0) 0.5\nS:\n(0,0) 0.5\n(0,1) 0.5\nT:\n(0,0,0) 1\n(0,1,0) 1\n", "m")
    saved(content, "s")
    assert run(f"score m s {options}")["per_sequence"] == pytest.approx(
        np.log(2.0 ** -np.array([5, 3, 7]))
    )
    assert run(f"learn s {options} --rank 1 --out learned")["symbols"] == 6
    assert run(f"audit m --strings --data s {options}")["runs"] == 1
    run("certify m --strings --out c.json")
    run("check c.json --model m")
    run("simulate m --length 9 --out out")


@pytest.mark.parametrize("name", ["log.csv", "log.tsv.bz2", "log.xlsx"])
def test_an_environment_a_graph_and_a_log(run, saved, name):
    saved("states: 1 actions: a b observations: x y T: * identity O: * uniform", "m.pomdp")
    saved("0 0 0 0\n", "g.pg")
    under = "--policy g.pg --explore 0.5"
    run(f"simulate m.pomdp {under} --length 99 --out {name.replace('xlsx', 'csv')}")
    if name == "log.xlsx":
        pd.read_csv("log.csv").to_excel(name)
    assert run(f"score m.pomdp {name}")["log_likelihood"] == pytest.approx(99 * np.log(0.5))
    assert run(f"learn {name} {under} --environment m.pomdp --out learned")["symbols"] == 99
    assert run(f"audit m.pomdp {under} --data {name}")["runs"] == 1
    run(f"certify m.pomdp {under} --out c.json")
    run(f"check c.json --model m.pomdp {under}")


@pytest.mark.parametrize("name", ["long.csv", "long.xlsx", "wide.csv", "lines.txt"])
def test_lists(run, saved, name):
    lists = [["a", "b", "c"], ["c", "a"], ["b", "c", "a"]]
    long = pd.DataFrame([(n, 0, w) for n, words in enumerate(lists) for w in words])
    long.columns = ["id", "listnum", "item"]
    long.to_csv("long.csv")
    long.to_excel("long.xlsx")
    pd.DataFrame(lists).to_csv("wide.csv")
    saved("\n".join(map(" ".join, lists)), "lines.txt")
    assert vs.invite.read_lists(name).lists == tuple(map(tuple, lists))
    run(f"invite fit {name} --no-compare --penalty 1 --out m.json")
    run(f"invite score m.json {name}")


@pytest.mark.parametrize("length", [1, 2, 39, 40, 41, 80, 200])
def test_a_simulated_csv_file_reads_as_it_was_written(tmp_path, length):
    alphabets = [("0", "1"), ("heavy rain", "sun"), ("=1+1", "a,b", "a|b"), ("start", "x", "y")]
    for alphabet in alphabets:
        drawn = np.r_[0, np.random.default_rng(0).integers(1, len(alphabet), length - 1)]
        write_trajectory(path := tmp_path / "x.csv", [drawn], alphabet)
        data = open_data(path)
        assert [data.alphabet[index] for index in data.read()] == [alphabet[n] for n in drawn]
        assert not path.read_text().startswith("=")


def test_a_formula_in_a_log_stays_text(run):
    model = CASES / "faults" / "environment_formula_names.json"
    run(f"simulate {model} --length 50 --out log.csv")
    with open("log.csv") as file:
        assert not any(cell[0] in "=+-@" for row in csv.reader(file) for cell in row)
    log, drawn = read_log("log.csv"), vs.simulate(model, 50, seed=0)
    assert list(map(log.pair, range(50))) == list(map(drawn.pair, range(50)))


@pytest.mark.parametrize("name", ["x.npz", "x.xlsx", "x.json.gz", "x.parquet"])
@pytest.mark.parametrize("command", ["simulate coin", "simulate tiger", "invite simulate ring"])
def test_no_text_is_written_under_the_name_of_another_format(cli, tmp_path, command, name):
    outcome = cli(*command.split(), "--length", 5, "--out", tmp_path / name)
    assert (outcome.code, os.listdir(tmp_path)) == (2, [])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot catch a termination")
def test_a_terminated_simulation_leaves_nothing(tmp_path):
    main = "from verified_spectral.cli import main; main()"
    arguments = ["simulate", "coin", "--length", "1e15", "--out", tmp_path / "x.gz"]
    with subprocess.Popen([sys.executable, "-c", main, *arguments]) as process:
        while process.poll() is None and not os.listdir(tmp_path):
            time.sleep(0.05)
        process.terminate()
    assert (process.returncode, os.listdir(tmp_path)) == (-signal.SIGTERM, [])
