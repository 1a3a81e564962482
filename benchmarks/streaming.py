"""Time and peak memory of the `learn` command on 10⁸ and 10⁹ symbols. It needs 2 GB of disk."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks._harness import Result, Skipped, random_hmm

COMMAND = [sys.executable, "-c", "from verified_spectral.cli import main; exit(main())"]
# A process inherits its parent's peak memory, so a small one starts the command.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""
MODES = {
    "chosen rank and basis": [],
    "given rank and basis": ["--rank=10", "--prefix-length=4", "--suffix-length=3"],
}


def measured(*arguments):
    """CPU seconds and peak megabytes of one command."""
    command = [sys.executable, "-c", LAUNCHER, *COMMAND, *map(str, arguments)]
    seconds, kilobytes = map(float, subprocess.check_output(command).split())
    return seconds, kilobytes * 1024 / 1e6


def run(lengths=(10**8, 10**9)):
    if sys.platform != "linux":
        raise Skipped("it reads Linux's account of a process's memory")
    with tempfile.TemporaryDirectory() as folder:
        model, data, out = (Path(folder, name) for name in ("hmm.json", "data.txt", "out.json"))
        random_hmm()[1].save(model)
        figures = {mode: [] for mode in MODES}
        for length in (10**6, *lengths):  # the first compiles
            measured("simulate", model, "--length", length, "--out", data)
            for mode, options in MODES.items():
                figures[mode].append(measured("learn", data, *options, "--out", out))
    for mode, (_, (short, short_peak), (long, peak)) in figures.items():
        detail = f"{short_peak:.0f} MB on the shorter"
        yield Result(f"peak memory, {mode}", peak, "MB", at_most=500, detail=detail)
        detail = f"{long:.1f} against {short:.1f} s"
        yield Result(
            f"growth of the time, {mode}", long / short, "times", at_most=12, detail=detail
        )
