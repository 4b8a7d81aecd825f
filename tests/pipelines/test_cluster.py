"""Real Dask processes on the loopback address."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import Client
from huggingface_hub import try_to_load_from_cache

from patent_pipelines import assembly, cluster
from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.cache import NO_CACHE
from patent_pipelines.corpus import corpus
from patent_pipelines.errors import ClusterError, StorageError
from patent_pipelines.evaluation import evaluate
from patent_pipelines.parallel import run_jobs
from patent_pipelines.translation.prompts import Passage
from patent_pipelines.translation.translator import Translator
from tests.builders import PROGRAMS
from tests.pipelines.test_reliability import results

pytestmark = pytest.mark.filterwarnings("ignore:::distributed.*")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    address, folder = free_address(), tmp_path_factory.mktemp("workers")
    with ExitStack() as stack:

        def start(*arguments):
            command = [PROGRAMS / "dask", *arguments, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder))
            stack.callback(process.kill)

        def add_worker():
            count = len(client.nthreads())
            start("worker", address, "--nthreads", "1", "--no-nanny", "--memory-limit", "0")
            client.wait_for_workers(count + 1, 60)

        start("scheduler", "--port", address.rpartition(":")[2])
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        add_worker()
        add_worker()
        yield SimpleNamespace(address=address, add_worker=add_worker, client=client)


@pytest.fixture
def sent(monkeypatch):
    """The pickles of the jobs that go to the cluster. A small corpus is cut into many shards."""
    jobs, original = [], cluster.Cluster.map

    def spy(self, job, shards, ahead):
        jobs.append(cluster._pickled(job))
        return original(self, job, shards, ahead)

    monkeypatch.setattr(cluster.Cluster, "map", spy)
    monkeypatch.setattr(corpus, "BATCH_BYTES", 50_000)
    for module in (assembly, evaluate):
        monkeypatch.setattr(module, "DOCUMENTS_PER_JOB", 25)
    return jobs


def test_a_run_gives_the_same_bytes_on_a_cluster_that_loses_a_worker(
    project, dask, sent, french_documents, encoder, monkeypatch
):
    for start in range(0, 300, 100):
        french_documents[start : start + 100].to_parquet(
            project.data / "01_raw" / f"{start}.parquet"
        )
    params = {"lightxml__encoders": encoder, "lightxml__epochs": 2, "lightxml__fine_tune": False}
    params |= {"split__folds": 0, "tree__width": 16, "hierarchy__enabled": True}
    project.run("--pipeline", "ipc_subgroup", **params)
    expected = results(project)
    assert not sent
    shutil.copytree(project.data, project.folder / "local")
    for folder in [*project.data.glob("0[2-8]_*"), project.data / "cache"]:
        shutil.rmtree(folder)

    pids, wait, killed = dask.client.run(os.getpid), cluster.Cluster._result, []

    def kill_a_busy_worker(self, future):
        if not killed and any(b"_solve_siblings" in job for job in sent):
            killed.extend([each for each, tasks in dask.client.processing().items() if tasks][:1])
            for address in killed:
                os.kill(pids[address], signal.SIGKILL)
        return wait(self, future)

    monkeypatch.setattr(cluster.Cluster, "_result", kill_a_busy_worker)
    project.run("--pipeline", "ipc_subgroup", scheduler=dask.address, **params)
    assert results(project) == expected
    assert len(killed) == len(dask.client.nthreads()) == 1
    for work in (b"_parse", b"Analyser", b"_weigh_shard", b"_solve_siblings", b"predictions_for"):
        assert any(work in job for job in sent), work
    dask.add_worker()


def test_translations_are_the_same_on_a_cluster(dask, sent, t5, tmp_path):
    folder = Path(try_to_load_from_cache(t5, "config.json")).parent
    translator = Translator.load(folder, tmp_path, beam=1)
    passages = [Passage(f"A pump with {n} valves.", "title", "F") for n in range(2, 70)]
    expected = translator.translate(passages, NO_CACHE)
    with cluster.on_cluster(dask.address, tmp_path):
        assert translator.translate(passages, NO_CACHE) == expected
    assert sent and "pompe" in expected[0]


def test_a_mapped_array_travels_as_a_reference_to_the_file_that_was_mapped(dask, sent, tmp_path):
    save_arrays(tmp_path, numbers=np.arange(1_000_000))
    tail = load_array(tmp_path, "numbers")[10:]
    with cluster.on_cluster(dask.address, tmp_path):
        assert list(run_jobs(lambda n: tail[n], [0, 5], portable=True)) == [10, 15]
        assert len(sent[0]) < 10_000
        os.utime(tmp_path / "numbers.npy", (time.time() + 5,) * 2)
        with pytest.raises(StorageError, match="replaced"):
            list(run_jobs(lambda n: tail[n], [0, 5], portable=True))


def test_a_worker_with_other_code_or_without_the_folder_is_named(dask, tmp_path, monkeypatch):
    with pytest.raises(ClusterError, match="cannot see"):
        cluster.run_shard(cluster.code_fingerprint(), str(tmp_path / "absent" / "job"), b"")
    monkeypatch.setattr(cluster, "code_fingerprint", lambda: "older")
    with cluster.on_cluster(dask.address, tmp_path), pytest.raises(ClusterError, match="version"):
        list(run_jobs(abs, [1, 2], portable=True))


@pytest.mark.parametrize("address", [free_address(), "nonsense://x"], ids=["closed", "no protocol"])
def test_an_absent_scheduler_is_one_message(project, monkeypatch, address):
    monkeypatch.setattr(cluster, "CONNECTING_SECONDS", 0.2)
    (line,) = project.run(scheduler=address, fails=True).splitlines()
    assert f"No Dask scheduler answers at {address}" in line
