"""Independent runs, in this process, in worker processes or on a Dask cluster.

A run's seed depends on its number alone, and its linear algebra uses one thread everywhere, so
the results do not depend on where or how often it is run.
"""

import pickle
import signal
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import cloudpickle
import numpy as np
from threadpoolctl import threadpool_limits

from verified_spectral.common.arguments import whole
from verified_spectral.common.errors import InputError
from verified_spectral.numerics.samplers import Seed, seed_sequence

Result = TypeVar("Result")
# Each batch's results, by the number of the run.
Finished = Generator[dict[int, Any], None, None]

# Enough batches to keep the workers evenly busy, and few enough that messages cost nothing.
_BATCHES_PER_WORKER = 40
# The task is blamed after this many pools in a row die with no batch finished.
_MOST_FAILED_POOLS = 4
# Just under 32 MiB, past which glibc does not adapt.
_KEPT_BYTES = 30 * 2**20
_CONNECTION_SECONDS = 10
_WORKER_WAIT_SECONDS = 60
_KILLS_WORKERS = "a run keeps killing its worker process; it may crash, or run out of memory"


class _NotPortable(Exception):
    """Another process cannot be given the task."""


@dataclass(frozen=True)
class _Job:
    task: Callable[[np.random.SeedSequence], Any]
    root: np.random.SeedSequence

    def run(self, numbers: Sequence[int]) -> dict[int, Any]:
        entropy, key = self.root.entropy, self.root.spawn_key
        with threadpool_limits(1):
            return {
                number: self.task(np.random.SeedSequence(entropy, spawn_key=(*key, number)))
                for number in numbers
            }


def run_all(
    task: Callable[[np.random.SeedSequence], Result],
    runs: int,
    *,
    seed: Seed,
    first: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    advance: Callable[[int], None] | None = None,
) -> list[Result]:
    """Calls `task` once a run, with that run's seed, and lists the results in order of run.

    The runs before `first` are left out.
    `jobs` is the number of processes, or −1 for one a core. `scheduler` is the address of a Dask
    scheduler, whose workers are used instead. `advance(k)` is told when k more runs have finished.
    """
    from joblib import cpu_count

    workers = cpu_count() if jobs == -1 else whole(jobs, "jobs", least=1, most=1024)
    job, numbers = _Job(task, seed_sequence(seed)), range(first, whole(runs, "runs", least=0))
    if scheduler is None and workers == 1 and advance is None:
        # Limiting the threads takes milliseconds a batch, which is more than a short run.
        return list(job.run(numbers).values())
    if scheduler is None:
        finished = _on_this_machine(job, numbers, min(workers, len(numbers)))
    else:
        finished = _on_cluster(job, numbers, scheduler)
    results: dict[int, Result] = {}
    with closing(finished):
        for batch in finished:
            results |= batch
            if advance is not None:
                advance(len(batch))
    return [results[number] for number in numbers]


def _batches(numbers: Sequence[int], workers: int) -> list[Sequence[int]]:
    size = max(1, len(numbers) // (workers * _BATCHES_PER_WORKER))
    return [numbers[start : start + size] for start in range(0, len(numbers), size)]


def _on_this_machine(job: _Job, numbers: range, workers: int) -> Finished:
    """A pool that loses a worker is replaced, and the new one takes over the unfinished runs."""
    waiting, failed = set(numbers), 0
    try:
        while waiting and workers > 1:
            if (failed := failed + 1) > _MOST_FAILED_POOLS:
                raise InputError(_KILLS_WORKERS)
            with suppress(BrokenExecutor), closing(_in_pool(job, sorted(waiting), workers)) as pool:
                for batch in pool:
                    yield batch
                    waiting, failed = waiting - batch.keys(), 0
    except _NotPortable as error:
        warnings.warn(
            f"The runs use one process, since no other can take them: {error}", stacklevel=1
        )
    yield from map(job.run, _batches(sorted(waiting), 1))


def _in_pool(job: _Job, numbers: Sequence[int], workers: int) -> Finished:
    """The workers are new processes: a fork would inherit the locks of the caller's threads."""
    from joblib import Parallel, delayed

    try:
        pickled = cloudpickle.dumps(job)
    except Exception as error:
        raise _NotPortable(error) from None
    pool = Parallel(
        workers,
        backend="loky",
        batch_size=1,
        return_as="generator_unordered",
        initializer=_start_worker,
        initargs=(pickled,),
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"\d+ tasks .* (cancelled|not used)")
        yield from pool(map(delayed(_run_in_worker), _batches(numbers, workers)))


_workers_job = b""


def _start_worker(pickled: bytes) -> None:
    global _workers_job
    _workers_job = pickled
    # Ctrl-C reaches the whole process group. The parent answers it, and ends the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # glibc keeps freed blocks only up to the largest size it has seen freed. Without this, each
    # run's arrays go back to the system, and the next run spends a third of its time on new pages.
    np.empty(_KEPT_BYTES, dtype=np.uint8)


def _run_in_worker(numbers: Sequence[int]) -> dict[int, Any]:
    return _load(_workers_job).run(numbers)


@lru_cache(maxsize=1)
def _load(pickled: bytes) -> _Job:
    try:
        job: _Job = pickle.loads(pickled)
    except Exception as error:
        raise _NotPortable(error) from None
    return job


def _on_cluster(job: _Job, numbers: range, address: str) -> Finished:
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
        shared = client.submit(_load, cloudpickle.dumps(job), pure=False)
        batches = _batches(numbers, max(1, sum(client.nthreads().values())))
        futures = [client.submit(_Job.run, shared, batch, pure=False) for batch in batches]
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
        except distributed.KilledWorker:
            raise InputError(_KILLS_WORKERS) from None
        except _NotPortable as error:
            raise InputError(f"a worker cannot load the task: {error}", place="scheduler") from None
        except CancelledError:
            raise InputError(f"lost the connection to {address}", place="scheduler") from None
