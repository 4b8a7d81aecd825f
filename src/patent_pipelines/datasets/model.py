"""The classifier that the parameter `model` names."""

from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError

from patent_pipelines.classifier import Classifier
from patent_pipelines.errors import ParameterError
from patent_pipelines.model_folder import MANIFEST


class GivenModelDataset(AbstractDataset):
    """Without a `filepath`, it is the one classifier in the folder `trained`."""

    def __init__(
        self, filepath: str | None, trained: str, metadata: dict[str, Any] | None = None
    ) -> None:
        self._given, self._trained, self.metadata = filepath, Path(trained), metadata

    @cached_property
    def _classifier(self) -> Classifier:
        found = [path.parent for path in sorted(self._trained.glob(f"[!.]*/{MANIFEST}"))]
        if not self._given and len(found) != 1:
            raise ParameterError(
                f"Give model=FOLDER: {self._trained} holds {len(found)} classifiers."
            )
        return Classifier.load(self._given or found[0])

    def load(self) -> Classifier:
        return self._classifier

    def save(self, data: Any) -> None:
        raise DatasetError("A given model is read-only.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._given or self._trained}
