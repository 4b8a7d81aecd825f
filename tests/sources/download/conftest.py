import pytest
from pydantic import SecretStr

from patent_pipelines.cache import NO_CACHE
from patent_pipelines.sources.download.fetch import download
from patent_pipelines.sources.download.options import DownloadOptions
from tests.sources.download.hosts import KEY, Host, host  # noqa: F401


@pytest.fixture
def other():
    with Host() as server:
        yield server


@pytest.fixture
def raw(tmp_path):
    return tmp_path / "raw"


@pytest.fixture
def waits(monkeypatch):
    """The pauses before retries, which take no time."""
    monkeypatch.setattr("urllib3.util.retry.time.sleep", (seconds := []).append)
    return seconds


@pytest.fixture
def fetch(host, raw, waits):  # noqa: F811
    def run(sources, paths=None, key=KEY, cache=NO_CACHE, **options):
        urls = host.urls(**paths or {})
        chosen = DownloadOptions(sources=sources, urls=urls, **options)
        return download(chosen, raw, key and SecretStr(key), cache)

    return run
