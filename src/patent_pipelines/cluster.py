"""Run portable jobs on a Dask cluster whose workers share this machine's files.

A job is pickled once into a shared folder, with its memory-mapped arrays as references to their
files. Dask carries only shards and results, and gives a lost worker's shards to another.
"""

import io
import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any
from uuid import uuid4

import cloudpickle
import dask
import numpy as np
from distributed import Client, Future, KilledWorker

from patent_pipelines.arrays import reference_to
from patent_pipelines.cache import Cache
from patent_pipelines.errors import ClusterError
from patent_pipelines.parallel import Result, Shard, as_job, drawn_ahead, serial_blas, using
from patent_pipelines.storage import code_fingerprint, scratch_in

logger = logging.getLogger(__name__)

CONNECTING_SECONDS, PATIENCE_SECONDS = 10, 120
_LOADING = Lock()


@contextmanager
def on_cluster(address: str, shared: Path) -> Iterator[None]:
    """Until the block ends. The caller holds the folder `shared`, which the workers can see."""
    try:
        client = Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise ClusterError(f"No Dask scheduler answers at {address}. {error}") from error
    with (
        client,
        scratch_in(shared) as folder,
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}),
        using(cluster := Cluster(client, folder)),
    ):
        logger.info("Jobs run on %d threads of the cluster at %s.", cluster.threads(), address)
        yield


class Cluster:
    def __init__(self, client: Client, folder: Path) -> None:
        self._client, self._folder = client, folder

    def threads(self) -> int:
        try:
            self._client.wait_for_workers(1, PATIENCE_SECONDS)
        except TimeoutError:
            raise ClusterError(f"The cluster has had no worker for {PATIENCE_SECONDS} s.") from None
        return max(sum(self._client.nthreads().values()), 1)

    def map(
        self, job: Callable[[Shard], Result], shards: Iterator[Shard], ahead: int
    ) -> Iterator[Result]:
        (file := self._folder / uuid4().hex).write_bytes(_pickled(job))

        def submit(shard: Shard) -> Future:
            arguments = code_fingerprint(), str(file), _pickled(shard)
            return self._client.submit(run_shard, *arguments, pure=False)

        try:
            yield from map(self._result, drawn_ahead(map(submit, shards), ahead * self.threads()))
        finally:
            file.unlink(missing_ok=True)

    def _result(self, future: Future) -> Any:
        try:
            while not future.done():
                with suppress(TimeoutError):
                    return future.result(CONNECTING_SECONDS)
                self.threads()
            return future.result()
        except KilledWorker as error:
            raise ClusterError(
                "Several workers died on the same job, most likely for lack of memory. "
                "Give each fewer threads, and --memory-limit 0."
            ) from error
        except (CancelledError, ConnectionError) as error:
            raise ClusterError("The scheduler is gone. Run the same command to go on.") from error


def run_shard(code: str, file: str, shard: bytes) -> Any:
    """On a worker."""
    if code != code_fingerprint():
        raise ClusterError("A worker has another version of patent-pipelines. Install this one.")
    if not Path(file).exists():
        raise ClusterError(f"A worker cannot see {Path(file).parents[1]}. Mount it at that path.")
    with _LOADING:
        job = _job(file)
    with serial_blas():
        return as_job(job, pickle.loads(shard))


@lru_cache(1)
def _job(file: str) -> Callable[[Any], Any]:
    return pickle.loads(Path(file).read_bytes())


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Cache):  # SQLite must not be written from several machines.
            return Cache, ()
        if isinstance(value, np.ndarray) and (reference := reference_to(value)):
            return reference
        return super().reducer_override(value)


def _pickled(value: Any) -> bytes:
    _Pickler(stream := io.BytesIO()).dump(value)
    return stream.getvalue()
