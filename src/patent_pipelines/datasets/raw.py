"""The user's input files. Loading lists them and opens none whole."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset, DatasetError
from kedro_datasets._typing import TablePreview

from patent_pipelines.datasets.folder import table_preview
from patent_pipelines.sources.files import GivenFiles, PatentFiles


class PatentFilesDataset(AbstractDataset):
    files: Any = PatentFiles

    def __init__(
        self, paths: dict[str, str | None], metadata: dict[str, Any] | None = None
    ) -> None:
        self._paths = {name: Path(path) if path else None for name, path in paths.items()}
        self.metadata = metadata

    @cached_property
    def _found(self) -> Any:
        """Listed once, so that a run reads the files that it fingerprinted."""
        return self.files.find(**self._paths)

    def load(self) -> Any:
        return self._found

    def save(self, data: Any) -> None:
        raise DatasetError("Input files are read-only.")

    def preview(self) -> TablePreview:
        listing = self._found.listing()
        rows = [(role, p.name, p.stat().st_size) for role, paths in listing.items() for p in paths]
        return table_preview(pd.DataFrame(rows, columns=["role", "file", "bytes"]))

    def _describe(self) -> dict[str, Any]:
        return {name: str(path) for name, path in self._paths.items() if path}


class GivenFilesDataset(PatentFilesDataset):
    files = GivenFiles
