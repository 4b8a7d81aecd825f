import time

import pytest

from patent_pipelines.parallel import WORKERS_VARIABLE, run_jobs


def test_results_come_in_order_and_shards_are_drawn_lazily(monkeypatch):
    monkeypatch.setenv(WORKERS_VARIABLE, "3")
    shards = iter(range(100))
    results = run_jobs(lambda n: time.sleep(0.01 * (n == 0)) or n, shards)
    assert [next(results) for _ in range(3)] == [0, 1, 2]
    assert next(shards) < 10


def test_a_failed_job_fails_the_whole():
    with pytest.raises(ZeroDivisionError):
        list(run_jobs(lambda n: 1 / n, [2, 1, 0]))
