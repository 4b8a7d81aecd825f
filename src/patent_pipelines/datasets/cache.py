"""The folder of vectors, translations and translators that every pipeline shares."""

from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError

from patent_pipelines.cache import Cache


class CacheDataset(AbstractDataset):
    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self._folder, self.metadata = Path(filepath), metadata

    def load(self) -> Cache:
        return Cache(self._folder)

    def save(self, data: Any) -> None:
        raise DatasetError("Nodes fill the cache as they work.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._folder}
