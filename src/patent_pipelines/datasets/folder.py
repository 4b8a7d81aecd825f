"""A dataset that is one fingerprinted folder, replaced all at once."""

import json
from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from kedro.io import AbstractDataset
from kedro_datasets._typing import TablePreview

from patent_pipelines.errors import StorageError
from patent_pipelines.storage import settled, stored_fingerprint, writing


class FolderDataset(AbstractDataset):
    """It saves an object with a `save(folder)` method, or a function that fills a folder.

    Nodes whose output is larger than memory return such a function.
    """

    resumes: ClassVar[bool] = False

    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self.folder = self._filepath = Path(filepath)
        self.metadata = metadata
        self._expected: str | None = None
        self._command = "kedro run"

    def expect(self, fingerprint: str, command: str) -> None:
        """From now on, only a result with `fingerprint` exists. `command` makes one."""
        self._expected, self._command = fingerprint, command

    @abstractmethod
    def read(self, folder: Path) -> Any: ...

    def write(self, data: Any) -> Callable[[Path], None]:
        return data if callable(data) else data.save

    def load(self) -> Any:
        return self.read(self.current())

    def current(self) -> Path:
        """The stored folder, if it is whole and was made from what is expected."""
        if not self._exists():
            state = "was made from other inputs" if settled(self.folder).exists() else "is missing"
            raise StorageError(f"{self.folder} {state}. First run: {self._command}")
        return settled(self.folder)

    def save(self, data: Any) -> None:
        with writing(self.folder, self._expected or "", self.resumes) as draft:
            self.write(data)(draft)

    def _exists(self) -> bool:
        stored = stored_fingerprint(settled(self.folder))
        return stored is not None and self._expected in (None, stored)

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.folder}


def table_preview(frame: pd.DataFrame) -> TablePreview:
    """The first rows, with long cells cut short."""
    rows = frame.head(20).map(
        lambda cell: str(cell)[:120] if pd.api.types.is_list_like(cell) or pd.notna(cell) else ""
    )
    return TablePreview(json.loads(rows.to_json(orient="split")))
