"""The one executor of shard jobs.

A job is a function of its arguments alone and draws its randomness from `job_random`, so results
depend neither on the number of workers nor on where they are. By default jobs run on threads: their
work is in numba, Arrow and lxml, which release the interpreter lock, and threads share the
memory-mapped matrices.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from threading import Lock, local
from typing import Any, Protocol, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from patent_pipelines.errors import ParameterError

Shard = TypeVar("Shard")
Result = TypeVar("Result")

WORKERS_VARIABLE = "PATENT_PIPELINES_WORKERS"
_LIMITING = Lock()
_limits: list[Any] = []
_thread = local()


class Executor(Protocol):
    def map(
        self, job: Callable[[Shard], Result], shards: Iterator[Shard], ahead: int
    ) -> Iterator[Result]: ...


_clusters: list[Executor] = []


def workers() -> int:
    """The number of jobs that run at once: every core that this process may use, by default."""
    if asked := os.environ.get(WORKERS_VARIABLE):
        if not asked.isdecimal() or int(asked) < 1:
            raise ParameterError(f"{WORKERS_VARIABLE} must be 1 or more, not {asked!r}.")
        return int(asked)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_jobs(
    job: Callable[[Shard], Result],
    shards: Iterable[Shard],
    ahead: int = 2,
    spare: int = 0,
    portable: bool = False,
    wide: bool = False,
) -> Iterator[Result]:
    """Yield `job(shard)` in order, drawing at most `ahead` shards per worker in advance.

    A `portable` job goes to the cluster, if one is in use. It must pickle, and may run twice.
    A `wide` job has jobs of its own that fill this machine, so here it runs one shard at a time.
    The jobs within any other run on its own thread. `spare` threads keep the cores busy when jobs
    take turns at something.
    """
    shards = iter(shards)
    first = list(islice(shards, 2))
    alone, shards = len(first) < 2, chain(first, shards)
    if getattr(_thread, "in_job", False):
        yield from map(job, shards)
    elif portable and _clusters and not alone:
        yield from _clusters[-1].map(job, shards, ahead)
    else:
        with serial_blas():
            yield from map(job, shards) if alone or wide else Threads(spare).map(job, shards, ahead)


class Threads:
    def __init__(self, spare: int) -> None:
        self.count = workers() + spare * (workers() > 1)

    def map(
        self, job: Callable[[Shard], Result], shards: Iterator[Shard], ahead: int
    ) -> Iterator[Result]:
        pool = ThreadPoolExecutor(self.count)
        try:
            started = (pool.submit(as_job, job, shard) for shard in shards)
            yield from (future.result() for future in drawn_ahead(started, ahead * self.count))
        finally:
            pool.shutdown(cancel_futures=True)


def as_job(job: Callable[[Shard], Result], shard: Shard) -> Result:
    """How any executor calls a job, on a thread that does nothing else."""
    _thread.in_job = True
    return job(shard)


def drawn_ahead(items: Iterator[Shard], count: int) -> Iterator[Shard]:
    pending: deque[Shard] = deque()
    for item in items:
        pending.append(item)
        if len(pending) >= count:
            yield pending.popleft()
    while pending:
        yield pending.popleft()


@contextmanager
def using(cluster: Executor) -> Iterator[None]:
    _clusters.append(cluster)
    try:
        yield
    finally:
        _clusters.remove(cluster)


@contextmanager
def serial_blas() -> Iterator[None]:
    """Matrix products get no threads of their own, whose number would change their rounding."""
    with _LIMITING:
        _limits.append(None if _limits else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _LIMITING:
            if limit := _limits.pop():
                limit.restore_original_limits()


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  It has a BLAS of its own.

    return ThreadpoolController().select(user_api="blas")


def job_random(seed: int, *shard: int) -> np.random.Generator:
    """An independent stream of random numbers for one shard."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=shard))


def batched(
    items: Iterable[Shard], size_of: Callable[[Shard], int], size: int
) -> Iterator[list[Shard]]:
    """Consecutive lists of `items`, each closed as soon as it reaches `size`."""
    batch, held = [], 0
    for item in items:
        batch.append(item)
        if (held := held + size_of(item)) >= size:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def spans(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into consecutive slices of `size`; one empty slice if there is nothing."""
    return [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]
