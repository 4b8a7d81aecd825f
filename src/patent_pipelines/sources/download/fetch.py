"""Download the named sources."""

from pathlib import Path

from pydantic import SecretStr

from patent_pipelines.cache import NO_CACHE, Cache
from patent_pipelines.sources.download.options import DownloadOptions


def download(
    options: DownloadOptions,
    folder: Path,
    uspto_key: SecretStr | None = None,
    cache: Cache = NO_CACHE,
) -> list[Path]:
    raise NotImplementedError
