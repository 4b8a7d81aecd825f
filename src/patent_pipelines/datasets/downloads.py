"""The folder of input files, as the place that downloads go to."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset
from pydantic import SecretStr

from patent_pipelines.cache import Cache

Fetch = Callable[[Path, SecretStr | None, Cache], object]
"""Fills a folder, given the USPTO's key and a place for what is not input."""


class DownloadsDataset(AbstractDataset):
    """It alone holds the key, which is thus no parameter and no input of a node."""

    def __init__(
        self,
        source: str | None,
        default: str,
        cache: str,
        credentials: Mapping[str, SecretStr | None],
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self._folder, self._key = Path(source or default), credentials["api_key"]
        self._cache, self.metadata = Cache(Path(cache)), metadata

    def load(self) -> Path:
        return self._folder

    def save(self, data: Fetch) -> None:
        data(self._folder, self._key, self._cache)

    def _exists(self) -> bool:
        """Every run looks for what is missing, file by file."""
        return False

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._folder}
