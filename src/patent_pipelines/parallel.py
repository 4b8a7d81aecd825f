"""The one executor of shard jobs.

A job is a function of its arguments alone and draws its randomness from `job_random`, so results
do not depend on the number of workers. Jobs run on threads: their work is in numba, Arrow and
lxml, which release the interpreter lock, and threads share the memory-mapped matrices.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from patent_pipelines.errors import ParameterError

Shard = TypeVar("Shard")
Result = TypeVar("Result")

WORKERS_VARIABLE = "PATENT_PIPELINES_WORKERS"
_LIMITING = Lock()
_limits: list[Any] = []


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
    job: Callable[[Shard], Result], shards: Iterable[Shard], ahead: int = 2, spare: int = 0
) -> Iterator[Result]:
    """Yield `job(shard)` in order, drawing at most `ahead` shards per worker in advance.

    `spare` threads keep the cores busy when jobs take turns at something.
    """
    shards = iter(shards)
    first = list(islice(shards, 2))
    if len(first) < 2:
        yield from map(job, first)
        return
    count = workers() + spare * (workers() > 1)
    pending: deque[Future[Result]] = deque()
    executor = ThreadPoolExecutor(count)
    with _serial_blas():
        try:
            for shard in chain(first, shards):
                pending.append(executor.submit(job, shard))
                if len(pending) >= ahead * count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            executor.shutdown(cancel_futures=True)


@contextmanager
def _serial_blas() -> Iterator[None]:
    """While any jobs run, their matrix products get no threads of their own."""
    with _LIMITING:
        _limits.append(_blas().limit(limits=1))
    try:
        yield
    finally:
        with _LIMITING:
            _limits.pop().restore_original_limits()


@cache
def _blas() -> ThreadpoolController:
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
