"""Faulty data for audits. Each function takes a length and a seed."""

import numpy as np

from verified_spectral import load, simulate
from verified_spectral.numerics.samplers import sampler

START = [0.8, 0.1, 0.1]
MOVES = np.array([[0.9, 0.07, 0.03], [0.1, 0.8, 0.1], [0, 0.15, 0.85]])
EMISSIONS = np.array([[0.6, 0.3, 0.1, 0], [0.1, 0.5, 0.3, 0.1], [0, 0.1, 0.3, 0.6]])


def hmm3(start=START, moves=MOVES, emissions=EMISSIONS):
    arrays = {"startprob": start, "transmat": moves, "emissionprob": emissions}
    return load({name: np.round(array, 12).tolist() for name, array in arrays.items()})


def ring(size):
    return load((2 * np.eye(size) + np.roll(np.eye(size), 1, 1) + np.roll(np.eye(size), -1, 1)) / 4)


def forbidden_steps(length, seed):
    trajectory = simulate(MOVES, length, seed=seed)
    after_last = np.flatnonzero(trajectory[:-1] == 2) + 1
    trajectory[np.random.default_rng(seed).choice(after_last, length // 500)] = 0
    return trajectory


def white_noise(length, seed):
    return np.random.default_rng(seed).integers(65, size=length)


def periodic(period):
    return lambda length, seed: np.resize(simulate("coin", period, seed=seed), length)


def biased_generator(length, seed):
    def biased(rows):
        return np.diff(rows.cumsum(axis=1) ** 1.02, prepend=0).clip(0)

    return simulate(hmm3(START, biased(MOVES), biased(EMISSIONS)), length, seed=seed)


def moved_transition(length, seed):
    moves = MOVES.copy()
    moves[0, :2] += -0.002, 0.002
    return simulate(hmm3(moves=moves), length, seed=seed)


def echo(lag):
    """A coin that copies an earlier flip, one time in ten."""

    def draw(length, seed):
        flips = simulate("coin", length, seed=seed)
        for step in np.flatnonzero(np.random.default_rng(seed).random(length - lag) < 0.1):
            flips[step + lag] = flips[step]
        return flips

    return draw


def drifting(length, seed):
    """Heads at 0.48, then at 0.52."""
    chances = np.repeat([0.48, 0.52], length // 2)
    return (np.random.default_rng(seed).random(length) < chances).astype(int)


def burst(length, seed):
    """For 400 rolls late in the data, every second one shows the same face."""
    rolls = simulate("casino", length, seed=seed)
    rolls[length * 7 // 10 :][:400:2] = 2
    return rolls


def parity(length, seed):
    """One flip in four is the sum of the flips 3 and 7 places back."""
    flips = simulate("coin", length, seed=seed)
    for step in np.flatnonzero(np.random.default_rng(seed).random(length - 7) < 0.25):
        flips[step + 7] = flips[step] ^ flips[step + 4]
    return flips


def short_runs(length, seed):
    """No run is longer than 9."""
    runs = np.random.default_rng(seed).geometric(0.5, length).clip(max=9)
    return np.repeat(np.arange(length) % 2, runs)[:length]


def restarting(length, seed):
    """It forgets its state between chunks of 1,000."""
    runs = sampler(hmm3()).sample
    return np.concatenate([runs(1_000, 10**6 * seed + k) for k in range(length // 1_000)])


# The model, the faulty source, and a length at which it is caught.
FAULTS = {
    "200 forbidden steps in 100,000": (lambda: MOVES, forbidden_steps, 100_000),
    "white noise against a ring of 65": (lambda: ring(65), white_noise, 200),
    "a coin that repeats every 8 flips": (lambda: "coin", periodic(8), 200),
    "hmm3 with a biased generator": (hmm3, biased_generator, 128_000),
    "hmm3 with 0.002 moved": (hmm3, moved_transition, 4_000_000),
    "a coin that repeats every 5,000 flips": (lambda: "coin", periodic(5_000), 5_400),
    "a coin that echoes lag 13": (lambda: "coin", echo(13), 8_000),
    "a coin that echoes lag 60": (lambda: "coin", echo(60), 8_000),
    "a coin that drifts from 0.48 to 0.52": (lambda: "coin", drifting, 100_000),
    "a coin that follows a parity": (lambda: "coin", parity, 10_000),
    "a coin with no run above 9": (lambda: "coin", short_runs, 50_000),
    "200 wrong rolls among 200,000": (lambda: "casino", burst, 200_000),
    "hmm3 restarted every 1,000 symbols": (hmm3, restarting, 200_000),
}
