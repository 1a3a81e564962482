"""`learn` with no options, on four PAutomaC problems and on the genome of phage lambda."""

import time

import numpy as np

import verified_spectral
from benchmarks._harness import Result, require_data
from verified_spectral.formats.data.loading import open_data
from verified_spectral.numerics.scoring import score_strings

# scikit-splearn 1.2.1's perplexities, at ranks 30, 15, 7 and 6, with its trigram fallback.
SPLEARN = {1: 30.585, 3: 50.362, 14: 116.915, 24: 38.782}


def run():
    yield from pautomac(require_data("pautomac"))
    genome = open_data(require_data("sequence/lambda_virus.fa")).read()
    training = genome[: len(genome) * 9 // 10]
    model = verified_spectral.learn(training)
    rest = genome[len(training) :]
    loss = -model.log_probability(rest) / len(rest)
    detail = f"{loss:.5f}, with {model.states} states"
    yield Result("lambda, loss on the last tenth", loss, "nats", at_most=1.379, detail=detail)


def pautomac(folder):
    ours, theirs, impossible = [], [], 0
    for problem, peer in SPLEARN.items():
        start = time.process_time()
        model = verified_spectral.learn(folder / f"{problem}.pautomac.train")
        seconds = time.process_time() - start
        scores = score_strings(model, open_data(folder / f"{problem}.pautomac.test").strings)
        impossible += np.isinf(scores.per_sequence).sum()
        truth = np.loadtxt(folder / f"{problem}.pautomac_solution.txt", skiprows=1)
        target, perplexity = (np.exp(-truth @ np.log(q)) for q in (truth, scores.normalised))
        ours.append(perplexity - target)
        theirs.append(peer - target)
        detail = f"splearn {theirs[-1]:.3f}; {model.states} states, {seconds:.0f} s"
        yield Result(f"PAutomaC {problem}, excess perplexity", ours[-1], detail=detail)
    yield Result("mean excess perplexity", np.mean(ours), at_most=np.mean(theirs))
    yield Result("test strings of probability zero", impossible, at_most=0)
