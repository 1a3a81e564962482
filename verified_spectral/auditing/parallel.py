"""Independent runs, in this process, in worker processes or on a Dask cluster.

A run's seed depends on its number alone, and its linear algebra uses one thread everywhere, so
the results do not depend on where or how often it is run.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from verified_spectral.common.arguments import whole
from verified_spectral.common.errors import InputError
from verified_spectral.numerics.samplers import Seed, seed_sequence

Result = TypeVar("Result")
Finished = Generator[tuple[range, list[Any]], None, None]

# Enough batches to keep the workers evenly busy, and few enough that messages cost nothing.
_BATCHES_PER_WORKER = 40
# Pools in a row that may die with no batch finished, before the task itself is blamed.
_MOST_FRUITLESS_POOLS = 4
# A forked worker inherits the imports and the compiled code, which saves it a second or two. Only
# on Linux do the system's libraries allow that.
_FORKS = sys.platform == "linux"
_CONNECTION_SECONDS = 10
_WORKER_WAIT_SECONDS = 60
_KILLS_WORKERS = "a run keeps killing its worker process; it may crash, or run out of memory"


@dataclass(frozen=True)
class _Job(Generic[Result]):
    task: Callable[[np.random.SeedSequence], Result]
    root: np.random.SeedSequence

    def run(self, number: int) -> Result:
        key = (*self.root.spawn_key, number)
        return self.task(np.random.SeedSequence(self.root.entropy, spawn_key=key))


def run_all(
    task: Callable[[np.random.SeedSequence], Result],
    runs: int,
    *,
    seed: Seed,
    jobs: int = 1,
    scheduler: str | None = None,
    advance: Callable[[int], None] | None = None,
) -> list[Result]:
    """Calls `task` once a run, with that run's seed, and lists the results in order of run.

    `jobs` is the number of processes, or −1 for one a core. `scheduler` is the address of a Dask
    scheduler, whose workers are used instead. `advance(k)` is told when k more runs have finished.
    """
    runs = whole(runs, "runs", least=0)
    workers = min(_worker_count(jobs), runs)
    job = _Job(task, seed_sequence(seed))
    if scheduler is not None:
        finished = _on_cluster(job, runs, scheduler)
    elif workers > 1:
        finished = _in_processes(job, runs, workers)
    else:
        finished = _in_this_process(job, runs)
    results: dict[int, Result] = {}
    with closing(finished):
        for batch, values in finished:
            results.update(zip(batch, values, strict=True))
            if advance is not None:
                advance(len(batch))
    return [results[number] for number in range(runs)]


def _worker_count(jobs: int) -> int:
    if jobs != -1:
        return whole(jobs, "jobs", least=1, most=1024)
    from joblib import cpu_count

    return int(cpu_count())


def _batches(runs: int, workers: int) -> list[range]:
    size = max(1, runs // (workers * _BATCHES_PER_WORKER))
    return [range(start, min(start + size, runs)) for start in range(0, runs, size)]


def _in_this_process(job: _Job[Any], runs: int) -> Finished:
    with threadpool_limits(1):
        for number in range(runs):
            yield range(number, number + 1), [job.run(number)]


def _in_processes(job: _Job[Any], runs: int, workers: int) -> Finished:
    """A pool that loses a worker is replaced, and the new one takes over the unfinished runs."""
    waiting = dict.fromkeys(_batches(runs, workers))
    fruitless = 0
    while waiting:
        if fruitless == _MOST_FRUITLESS_POOLS:
            raise InputError(_KILLS_WORKERS)
        fruitless += 1
        with suppress(BrokenExecutor), closing(_in_one_pool(job, list(waiting), workers)) as pool:
            for batch, values in pool:
                yield batch, values
                del waiting[batch]
                fruitless = 0


def _in_one_pool(job: _Job[Any], batches: list[range], workers: int) -> Finished:
    """Hands over no more batches than the pool can queue: with a backlog, killing it fails."""
    pool, unsent = _new_pool(job, workers), iter(batches)
    sent: dict[Future[list[Any]], range] = {}
    try:
        while True:
            with _forking() if _FORKS else nullcontext():
                for batch in islice(unsent, 2 * workers - len(sent)):
                    sent[pool.submit(_run_adopted, batch)] = batch
            if not sent:
                return
            for future in wait(sent, return_when=FIRST_COMPLETED).done:
                yield sent.pop(future), future.result()
    finally:
        # A batch that was handed over a moment ago is a backlog too, until the pool has queued it.
        wait([future for future in sent if not future.running()], timeout=0.1)
        pool.shutdown(kill_workers=bool(sent))


@contextmanager
def _forking() -> Iterator[None]:
    """Workers start with Ctrl-C blocked, or one that is caught starting would print a traceback."""
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        with warnings.catch_warnings():
            # The only other thread draws the progress bar, which no worker touches.
            warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
            yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def _new_pool(job: _Job[Any], workers: int) -> Any:
    from joblib import wrap_non_picklable_objects
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        workers,
        context=multiprocessing.get_context("fork") if _FORKS else None,
        initializer=_adopt,
        initargs=(job if _FORKS else wrap_non_picklable_objects(job, keep_wrapper=False),),
    )


_adopted: _Job[Any]


def _adopt(job: _Job[Any]) -> None:
    global _adopted
    _adopted = job
    threadpool_limits(1)
    # Collecting the inherited objects would copy every page that they lie on.
    gc.freeze()
    # Ctrl-C reaches the whole process group. The parent answers it, and ends the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _run_adopted(batch: range) -> list[Any]:
    return [_adopted.run(number) for number in batch]


def _on_cluster(job: _Job[Any], runs: int, address: str) -> Finished:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "Dask is missing; run: pip install 'verified-spectral[cluster]'",
            place="scheduler",
        ) from None
    try:
        client = distributed.Client(address, timeout=_CONNECTION_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"cannot connect to {address}: {error}", place="scheduler") from None
    # Closing the client cancels whatever is unfinished.
    with closing(client):
        try:
            client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise InputError(f"{address} has no workers", place="scheduler") from None
        # Submitted, not scattered: the scheduler can make it again when its holder is lost.
        shared = client.submit(_load, distributed.protocol.pickle.dumps(job), pure=False)
        batches = _batches(runs, max(1, sum(client.nthreads().values())))
        futures = {client.submit(_run_remote, shared, b, pure=False): b for b in batches}
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield futures[future], future.result()
        except distributed.KilledWorker:
            raise InputError(_KILLS_WORKERS) from None
        except CancelledError:
            raise InputError(f"lost the connection to {address}", place="scheduler") from None


def _load(pickled: bytes) -> Any:
    try:
        return pickle.loads(pickled)
    except ImportError as error:
        raise InputError(f"a worker cannot import the task: {error}", place="scheduler") from None


def _run_remote(job: _Job[Any], batch: range) -> list[Any]:
    with threadpool_limits(1):
        return [job.run(number) for number in batch]
