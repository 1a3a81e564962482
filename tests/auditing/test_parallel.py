import multiprocessing
import os
import socket
import threading
import time
from importlib import import_module

import numpy as np
import pytest

from verified_spectral import InputError
from verified_spectral.auditing import parallel
from verified_spectral.auditing.parallel import run_all

RUNS = 24
EXPECTED = [np.random.default_rng(seed).random() for seed in np.random.SeedSequence(5).spawn(RUNS)]


def drawing(marker=None):
    """A task that, given a path, ends its own process at the first attempt of run 7."""

    def task(seed):
        if marker is not None and seed.spawn_key == (7,) and not marker.exists():
            marker.touch()
            os._exit(1)
        return np.random.default_rng(seed).random()

    return task


@pytest.mark.parametrize("jobs", [1, -1])
def test_results_do_not_depend_on_the_workers(jobs):
    steps = []
    assert run_all(drawing(), RUNS, seed=5, jobs=jobs, advance=steps.append) == EXPECTED
    assert sum(steps) == RUNS


def test_a_task_that_has_used_threads_gives_the_same(tmp_path, monkeypatch):
    (tmp_path / "threaded.py").write_text(
        "from concurrent.futures import ThreadPoolExecutor\nimport numpy as np\n"
        "pool = ThreadPoolExecutor(1)\n"
        "def task(seed):\n    return pool.submit(np.random.default_rng(seed).random).result(20)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    task = import_module("threaded").task
    assert run_all(task, RUNS, seed=5) == run_all(task, RUNS, seed=5, jobs=2) == EXPECTED


def test_a_task_that_cannot_be_sent_runs_here():
    lock, draw = threading.Lock(), drawing()
    with pytest.warns(UserWarning, match="one process"):
        assert run_all(lambda seed: lock and draw(seed), RUNS, seed=5, jobs=2) == EXPECTED


def test_a_lost_worker_loses_no_run(tmp_path):
    assert run_all(drawing(tmp_path / "died"), RUNS, seed=5, jobs=2) == EXPECTED
    assert (tmp_path / "died").exists()


def test_a_task_that_always_crashes_is_given_up():
    with pytest.raises(InputError, match="keeps killing"):
        run_all(lambda seed: os._exit(1), 4, seed=0, jobs=2)


def test_an_error_in_a_run_arrives_whole():
    def refuse(seed):
        raise InputError("no", file="learner.py", place="line 3")

    with pytest.raises(InputError, match=r"^learner\.py: line 3: no$"):
        run_all(refuse, 4, seed=0, jobs=2)


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_an_interrupt_ends_the_workers_in_the_middle_of_their_runs():
    def interrupt(steps):
        raise KeyboardInterrupt

    before = set(multiprocessing.active_children())
    with pytest.raises(KeyboardInterrupt):
        run_all(
            lambda seed: time.sleep(600 * seed.spawn_key[0]), 40, seed=0, jobs=2, advance=interrupt
        )
    assert set(multiprocessing.active_children()) <= before


def test_a_dask_cluster_gives_the_same_and_survives_a_lost_worker(tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        task = drawing(tmp_path / "died")
        assert run_all(task, RUNS, seed=5, scheduler=cluster.scheduler_address) == EXPECTED
    assert (tmp_path / "died").exists()


def test_a_scheduler_that_does_not_answer(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "_CONNECTION_SECONDS", 0.2)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot connect"):
            run_all(drawing(), 2, seed=0, scheduler=f"tcp://127.0.0.1:{held.getsockname()[1]}")
