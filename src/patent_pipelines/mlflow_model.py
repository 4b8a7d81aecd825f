"""What MLflow imports to serve a registered classifier."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from patent_pipelines.classifier import Classifier


@dataclass(frozen=True)
class Model:
    classifier: Classifier

    def predict(self, documents: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        return self.classifier.predict(pd.DataFrame(documents), **(params or {}))


def _load_pyfunc(path: str) -> Model:
    """MLflow calls this by name."""
    return Model(Classifier.load(path))
