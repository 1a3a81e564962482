"""Reading and writing trajectory files."""

import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks._harness import Result, best_time
from verified_spectral.formats.data.loading import open_data
from verified_spectral.formats.data.writing import write_trajectory

LENGTH = 10**7
ALPHABETS = {
    "4 letters": list("acgt"),
    "20 numbers": [str(number) for number in range(20)],
    "1,000 names of 12 bytes": [f"state-{number:06}" for number in range(1000)],
}


def run() -> Iterable[Result]:
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trajectory.txt")
        path.write_bytes(random.choice(np.frombuffer(b"acgt", np.uint8), LENGTH).tobytes())
        yield _reading("4 letters, run together", path)
        for label, alphabet in ALPHABETS.items():
            chunks = [random.integers(len(alphabet), size=LENGTH)]
            seconds = best_time(partial(write_trajectory, path, chunks, alphabet))
            yield Result(f"Writing {label}", seconds / LENGTH * 1e9, "ns a symbol")
            yield _reading(label, path)


def _reading(label: str, path: Path) -> Result:
    data = open_data(path)
    seconds = best_time(lambda: sum(map(len, data.chunks())))
    return Result(f"One pass over {label}", seconds / LENGTH * 1e9, "ns a symbol")
